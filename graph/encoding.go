package graph

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/netfit/netfit/internal/codec"
)

// The encoding is this line, flags, the names, the edges, the columns, the
// attributes and a CRC-32. Counts are varints. A node's edges are the gaps
// between their far ends, each plus one, and then a zero.
const magic = "netfit graph 1\n"

const (
	directedFlag = 1 << iota
	bipartiteFlag
	valuesFlag
	zeroIsValueFlag
	layersFlag
	windowsFlag
	allFlags = 1<<iota - 1
)

var errDamaged = errors.New("graph: the encoding is damaged, or is not a netfit graph of this version")

// WriteTo writes the graph in a compact form that Decode reads. Line numbers
// and gonum nodes are left out, so equal graphs give equal bytes.
func (g *Graph) WriteTo(w io.Writer) (int64, error) {
	out := &summingWriter{w: w}
	e := codec.NewSaver(out)
	e.Put(magic)
	columns := g.columnList().Columns()
	e.Whole(flag(g.Directed(), directedFlag) | flag(g.bipartite, bipartiteFlag) | flag(g.values != nil, valuesFlag) |
		flag(g.values != nil && g.values.ZeroIsValue, zeroIsValueFlag) | flag(g.layers != nil, layersFlag) | flag(g.windows != nil, windowsFlag))
	saveTexts(e, g.NodeCount(), g.Name)
	e.Whole(g.firstSide)
	e.Whole(g.EdgeCount())
	for node := range g.NodeCount() {
		ends, last := g.ownedBy(node), int32(0)
		for _, to := range ends {
			e.Whole(int(to-last) + 1)
			last = to
		}
		e.Whole(0)
	}
	e.Whole(len(columns))
	for _, c := range columns {
		e.Text(&c.Name)
		saveTexts(e, len(c.Levels), func(i int) string { return c.Levels[i] })
		codec.Numbers(e, &c.Numbers, len(c.Numbers))
	}
	e.Whole(len(g.attributes))
	for _, a := range g.attributes {
		e.Text(&a.Name)
		saveTexts(e, len(a.Texts), func(i int) string { return a.Texts[i] })
	}
	err := e.Finish()
	if err == nil {
		err = binary.Write(out, binary.LittleEndian, out.sum)
	}
	return out.written, err
}

func flag(set bool, bit int) int {
	if set {
		return bit
	}
	return 0
}

// Equal reports whether two graphs have the same encoding: the same nodes, edges and columns.
func (g *Graph) Equal(other *Graph) bool { return g == other || g.digest() == other.digest() }

func (g *Graph) digest() [sha256.Size]byte {
	hash := sha256.New()
	_, _ = g.WriteTo(hash) // a hash takes everything
	return [sha256.Size]byte(hash.Sum(nil))
}

// summingWriter keeps the size and the checksum of what it passes on.
type summingWriter struct {
	w       io.Writer
	sum     uint32
	written int64
}

func (s *summingWriter) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	s.sum, s.written = crc32.Update(s.sum, crc32.IEEETable, p), s.written+int64(n)
	return n, err
}

// saveTexts writes all lengths before all bytes, so that Decode makes one string of them.
func saveTexts(e *codec.Coder, n int, at func(int) string) {
	e.Whole(n)
	for i := range n {
		e.Whole(len(at(i)))
	}
	for i := range n {
		e.Put(at(i))
	}
}

// Decode reads what WriteTo wrote. It checks everything, and its memory is
// bounded by a multiple of the data's length.
func Decode(data []byte) (*Graph, error) {
	end := len(data) - crc32.Size
	if end < len(magic) || string(data[:len(magic)]) != magic ||
		crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, errDamaged
	}
	d := codec.NewLoader(data[len(magic):end])
	flags := upTo(d, allFlags)
	list := EdgeList{Directed: flags&directedFlag != 0, Names: loadTexts(d)}
	if firstSide := upTo(d, len(list.Names)); flags&bipartiteFlag != 0 {
		list.Sides = make([]uint8, len(list.Names))
		for node := firstSide; node < len(list.Sides); node++ {
			list.Sides[node] = 1
		}
	}
	list.Edges = loadEdges(d, len(list.Names))
	for n := loadCount(d); n > 0 && !d.Failed(); n-- {
		list.Covariates = append(list.Covariates, loadColumn(d, len(list.Edges)))
	}
	if list.Values, list.Covariates = takeColumn(list.Covariates, flags&valuesFlag != 0); list.Values != nil {
		list.Values.ZeroIsValue = flags&zeroIsValueFlag != 0
	}
	list.Layers, list.Covariates = takeColumn(list.Covariates, flags&layersFlag != 0)
	list.Windows, list.Covariates = takeColumn(list.Covariates, flags&windowsFlag != 0)
	for n := loadCount(d); n > 0 && !d.Failed(); n-- {
		list.Attributes = append(list.Attributes, Attribute{string(d.Take(loadCount(d))), loadTexts(d)})
	}
	if d.Finish() != nil {
		return nil, errDamaged
	}
	return Build(context.Background(), list, 0)
}

func upTo(d *codec.Coder, limit int) int {
	n := d.Whole(0)
	if n > limit {
		d.Fail()
		return 0
	}
	return n
}

// loadCount reads the number of some things that take at least a byte each.
func loadCount(d *codec.Coder) int { return d.Length(0, 1) }

func loadTexts(d *codec.Coder) []string {
	ends, size := make([]int, loadCount(d)), 0
	for i := range ends {
		size += loadCount(d)
		ends[i] = size
	}
	table := nameTable{string(d.Take(size)), ends}
	if d.Failed() || len(ends) == 0 {
		return nil
	}
	texts := make([]string, len(ends))
	for i := range texts {
		texts[i] = table.at(i)
	}
	return texts
}

func loadEdges(d *codec.Coder, nodes int) []Edge {
	count := loadCount(d)
	edges := make([]Edge, 0, count)
	for node := range nodes {
		to := 0
		for step := upTo(d, nodes); step > 0; step = upTo(d, nodes-to) {
			to += step - 1
			edges = append(edges, Edge{int32(node), int32(to)})
		}
	}
	if len(edges) != count {
		d.Fail()
	}
	return edges
}

func loadColumn(d *codec.Coder, edges int) Column {
	c := Column{Name: string(d.Take(loadCount(d))), Levels: loadTexts(d)}
	codec.Numbers(d, &c.Numbers, edges)
	return c
}
