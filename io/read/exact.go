package read

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/sheet"
)

// The exact format carries a graph, pairs or a table of nodes from the Python and R
// packages, with nothing to guess from text. Numbers are little-endian. It holds, in order:
//
//	exactSignature
//	an exactHeader as one line of JSON
//	each node's name: a UTF-8 text ended by a zero byte or, if the header says numbered, an int64
//	each attribute: such a text for each node
//	each node's side as a byte, if the header says that there are sides
//	the sources and then the targets: an int32 for each edge, counting nodes from 0
//	each column: a float64 for each edge, NaN if unknown
const (
	exactSignature = "\x89netfit1"
	exactFormat    = "exact"
)

type exactHeader struct {
	Nodes    int  `json:"nodes"`
	Edges    int  `json:"edges"`
	Sides    bool `json:"sides"`
	Numbered bool `json:"numbered"`
	// Direction is "directed", "undirected", "matrix" for directed unless symmetric, or "" for the rules of a table.
	Direction  string         `json:"direction"`
	Attributes []string       `json:"attributes"`
	Columns    []*exactColumn `json:"columns"`
	// Ends are the names of a table's source and target columns.
	Ends []string `json:"ends"`
	// Zeros says that a matrix's cells of 0 are listed, for the reader to keep or drop as it would in a file.
	Zeros bool `json:"zeros"`
	// Notes say how the sender took the user's data.
	Notes []string `json:"notes"`
}

// exactColumn is a column of the edges. If it has levels, its numbers index them.
type exactColumn struct {
	Name    string   `json:"name"`
	Levels  []string `json:"levels"`
	numbers []float64
}

var errExactDamaged = errors.New("the binary data is damaged or cut short")

// exactReader keeps its first error, after which it reads nothing.
type exactReader struct {
	exactHeader
	job *job
	in  *input
	err error
}

// openExact reads the header. Since the file's size must bear out its counts, they are safe to allocate for.
func (j *job) openExact(in *input) (*exactReader, error) {
	if in.data == nil {
		return nil, errors.New("binary data must be in a plain file")
	}
	r := &exactReader{job: j, in: in}
	line, err := in.ReadBytes('\n')
	if err != nil || json.Unmarshal(line[len(exactSignature):], &r.exactHeader) != nil || min(r.Nodes, r.Edges) < 0 || slices.Contains(r.Columns, nil) {
		return nil, errExactDamaged
	}
	if err := checkSize(0, r.Nodes, r.Edges); err != nil {
		return nil, err
	}
	if max(len(r.Attributes), len(r.Columns)) > MaxAttributes {
		return nil, errManyAttributes(0)
	}
	if int64(r.Nodes)*int64(1+len(r.Attributes))+8*int64(r.Edges)*int64(1+len(r.Columns)) > in.size {
		return nil, errExactDamaged
	}
	return r, nil
}

func (r *exactReader) require(sound bool) {
	if !sound {
		r.err = cmp.Or(r.err, errExactDamaged)
	}
}

// texts reads a text for each node.
func (r *exactReader) texts() []string {
	var packed []byte
	for left := r.Nodes; left > 0 && r.err == nil; {
		part, err := r.in.ReadSlice(0)
		if packed = append(packed, part...); !errors.Is(err, bufio.ErrBufferFull) {
			r.require(err == nil)
			left--
		}
	}
	return r.unpack(packed)
}

// numberNames reads a number for each node, and spells it.
func (r *exactReader) numberNames() []string {
	packed := make([]byte, 0, 8*r.Nodes)
	r.array(r.Nodes, 8, func(_ int, data []byte) {
		for number := range slices.Chunk(data, 8) {
			packed = append(strconv.AppendInt(packed, int64(binary.LittleEndian.Uint64(number)), 10), 0)
		}
	})
	return r.unpack(packed)
}

func (r *exactReader) unpack(packed []byte) []string {
	if r.require(utf8.Valid(packed)); r.err != nil {
		return make([]string, r.Nodes)
	}
	return strings.Split(string(packed), "\x00")[:r.Nodes]
}

// array hands over a number of items of the given size, some at a time, with the place of the first.
func (r *exactReader) array(items, size int, use func(first int, data []byte)) {
	const mostItems = 1 << 15
	buffer := make([]byte, size*min(items, mostItems))
	for first := 0; first < items && r.err == nil; first += mostItems {
		data := buffer[:size*min(items-first, mostItems)]
		_, err := io.ReadFull(r.in, data)
		if r.require(err == nil); r.err == nil {
			use(first, data)
		}
		r.err = cmp.Or(r.err, r.job.runner.Err())
	}
}

// nodes reads the part about the nodes.
func (r *exactReader) nodes() *listing {
	names := r.texts
	if r.Numbered {
		names = r.numberNames
	}
	l := &listing{names: names()}
	for _, name := range r.Attributes {
		l.attributes = append(l.attributes, graph.Attribute{Name: name, Texts: r.texts()})
	}
	if r.Sides {
		l.sides = make([]uint8, r.Nodes)
		r.array(r.Nodes, 1, func(first int, data []byte) {
			r.require(slices.Max(data) <= 1)
			copy(l.sides[first:], data)
		})
	}
	return l
}

func (r *exactReader) edges() []graph.Edge {
	edges := make([]graph.Edge, r.Edges)
	for end := range 2 {
		r.array(r.Edges, 4, func(first int, data []byte) {
			largest := uint32(0)
			for i := range len(data) / 4 {
				node := binary.LittleEndian.Uint32(data[4*i:])
				if largest = max(largest, node); end == 0 {
					edges[first+i].From = int32(node)
				} else {
					edges[first+i].To = int32(node)
				}
			}
			r.require(largest < uint32(r.Nodes))
		})
	}
	return edges
}

func (r *exactReader) column(c *exactColumn) {
	c.numbers = make([]float64, r.Edges)
	r.array(r.Edges, 8, func(first int, data []byte) {
		for i := range len(data) / 8 {
			x := math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
			if math.IsNaN(x) {
				x = math.NaN() // R's NA has other bits
			} else if c.Levels != nil {
				r.require(x >= 0 && x < float64(len(c.Levels)) && x == math.Trunc(x))
			}
			c.numbers[first+i] = x
		}
	})
}

// readExact lists a graph or pairs. Columns are chosen by name, as in any table.
func (j *job) readExact(in *input) (*listing, error) {
	r, err := j.openExact(in)
	if err != nil {
		return nil, err
	}
	l := r.nodes()
	if len(r.Ends) == 2 {
		j.note("Edges join %.60q and %.60q (--source, --target).", r.Ends[0], r.Ends[1])
		l.heedEndNames(r.Ends[0], r.Ends[1], !slices.ContainsFunc(l.names[:min(r.Nodes, sampleRows)], func(name string) bool { return !isNumber(name) }))
	}
	j.account.Format, j.account.Notes = exactFormat, append(j.account.Notes, r.Notes...)
	l.edges, l.declared = r.edges(), directionOf([]byte(r.Direction))
	if r.Direction == matrixFormat {
		l.hint, l.isMatrix = notSymmetric, true
	}
	for _, c := range r.Columns {
		r.column(c)
	}
	if r.require(len(in.head(1)) == 0); r.err != nil {
		return nil, r.err
	}
	if l.sides != nil {
		if err := l.checkSides(); err != nil {
			return nil, err
		}
	}
	return l, r.useColumns(l)
}

// useColumns gives a listing the columns that the options choose.
func (r *exactReader) useColumns(l *listing) error {
	var names []string
	for _, c := range r.Columns {
		names = append(names, c.Name)
	}
	value, covariates, err := r.job.chooseColumns(names)
	if err != nil || len(r.Columns) == 0 {
		return err
	}
	for i, c := range r.Columns {
		if row := slices.IndexFunc(c.numbers, func(x float64) bool { return math.IsInf(x, 0) }); row >= 0 && (i == value || slices.Contains(covariates, i)) {
			e := l.edges[row]
			return fmt.Errorf("%.60q is infinite on the edge %.60q, %.60q", c.Name, l.names[e.From], l.names[e.To])
		}
		if directions := c.directions(); directions != nil && r.Direction == "" {
			l.directions = directions
		}
	}
	if r.Zeros {
		r.require(len(r.Columns) == 1 && r.Direction == matrixFormat && covariates == nil)
		return cmp.Or(r.err, r.job.relistEntries(l, r.Columns[0]))
	}
	if value >= 0 {
		l.value = r.Columns[value].asText()
	}
	for _, i := range covariates {
		l.covariates = append(l.covariates, r.Columns[i].asText())
	}
	l.lines = make([]int32, r.Edges) // all unknown
	return nil
}

// relistEntries spells a matrix's cells with every digit, so that the rule for a file's zeros applies.
func (j *job) relistEntries(l *listing, c *exactColumn) error {
	edges := l.edges
	l.edges, l.value, l.decimalPoint = edges[:0], &textColumn{name: c.Name}, true
	var cell []byte
	for i, e := range edges {
		cell = strconv.AppendFloat(cell[:0], c.numbers[i], 'g', -1, 64)
		if err := j.addEntry(l, 0, e.From, e.To, cell); err != nil {
			return err
		}
	}
	j.settleZeros(l)
	return nil
}

// readExactPairs lists pairs, with their names as one of netfit's own tables would have them.
func (j *job) readExactPairs(in *input) (graph.EdgeList, error) {
	l, err := j.readExact(in)
	if err != nil {
		return graph.EdgeList{}, err
	}
	guardAll(l.names)
	return j.parseColumns(l)
}

// readExact fills the table from the nodes and their attributes. Names that find will unguard must be guarded.
func (l *Labels) readExact(j *job, in *input, guarded bool) error {
	r, err := j.openExact(in)
	if err != nil {
		return err
	}
	nodes := r.nodes()
	if r.require(r.Edges == 0 && len(in.head(1)) == 0); r.err != nil {
		return r.err
	}
	if r.Nodes == 0 {
		return errNoRows
	}
	if guarded {
		guardAll(nodes.names)
	}
	l.names, l.columns, l.lines = nodes.names, nodes.attributes, make([]int, r.Nodes)
	for _, side := range nodes.sides {
		l.sides = append(l.sides, strconv.Itoa(int(side)))
	}
	return nil
}

func guardAll(names []string) {
	for i, name := range names {
		names[i] = sheet.Guard(name)
	}
}

func (c *exactColumn) asText() *textColumn {
	return &textColumn{name: c.Name, cells: len(c.numbers), exact: c}
}

// directions returns what a column like Gephi's Type declares of each edge, or nil if it is no such column.
func (c *exactColumn) directions() []direction {
	var declared []direction
	for _, level := range c.Levels {
		declared = append(declared, directionOf([]byte(level)))
	}
	if !isAmong(strings.ToLower(c.Name), " type direction ") || declared == nil || slices.Contains(declared, undeclared) {
		return nil
	}
	directions := make([]direction, len(c.numbers))
	for i, x := range c.numbers {
		if !math.IsNaN(x) {
			directions[i] = declared[int(x)]
		}
	}
	return directions
}

// reading is what parsing would find, except that text is never taken for a number.
func (c *exactColumn) reading() reading {
	r := reading{numbers: c.numbers}
	for _, x := range c.numbers {
		if math.IsNaN(x) {
			r.missing++
		}
	}
	if c.Levels != nil {
		r.words.count = len(c.numbers) - r.missing
	}
	return r
}

// code returns the texts that are in use, and gives each row the place of its own, or NaN.
func (c *exactColumn) code(rows []float64) (texts []string) {
	codes := map[float64]int{}
	for row, x := range c.numbers {
		if rows[row] = x; math.IsNaN(x) {
			continue
		}
		if _, seen := codes[x]; !seen {
			if codes[x], texts = len(texts), append(texts, strconv.FormatFloat(x, 'f', -1, 64)); c.Levels != nil {
				texts[codes[x]] = c.Levels[int(x)]
			}
		}
		rows[row] = float64(codes[x])
	}
	return texts
}
