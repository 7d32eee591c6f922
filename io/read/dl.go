package read

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	dlData = regexp.MustCompile(`(?i)\bdata\s*:`)
	// dlPhrase finds a size, a setting or a kind of labels, and passes over what is in quotes.
	dlPhrase = regexp.MustCompile(`(?i)"[^"]*"|\b(?:(n[rcm]?)[\s=]+(\d+)|(format|diagonal)[\s=]+(\w+)|(?:(row|col|matrix|level)\w*\s+)?labels\s*(embedded|:))`)
	dlWord   = regexp.MustCompile(`"[^"]*"|[^\s,]+`)
)

// dl reads UCINET's data language: phrases that describe a matrix, and after "data:" its cells, edges or lists of neighbours.
type dl struct {
	listing
	job    *job
	format string
	// sizes, labels and embedded are of the rows and the columns, which are the same nodes unless twoMode.
	sizes    [2]int
	labels   [2][]string
	embedded [2]bool
	twoMode  bool
	nodes    nodeIndex
	// cells counts a full matrix's words so far, less the columns' labels.
	cells int
}

func (j *job) readDL(text *bufio.Reader) (*listing, error) {
	d := &dl{listing: listing{value: &textColumn{name: "weight"}, decimalPoint: true, hint: notSymmetric}, job: j}
	var header []byte
	lines := 0
	err := eachLine(text, func(line int, text []byte) error {
		if lines = line; d.format == "" {
			at := dlData.FindIndex(text)
			if at == nil {
				header = append(append(header, text...), '\n')
				return nil
			}
			if err := d.readHeader(line, string(append(header, text[:at[0]]...))); err != nil {
				return err
			}
			text = text[at[1]:]
		}
		if d.format == "fullmatrix" {
			return d.readCells(line, dlWords(string(text)))
		}
		return d.readList(line, dlWords(string(text)))
	})
	if err == nil && d.format == "" {
		err = errors.New(`a DL file needs "data:" below its header`)
	}
	if err = cmp.Or(err, checkClaim(1, max(d.sizes[0], d.sizes[1]), lines+len(d.labels[0]))); err != nil {
		return nil, err
	}
	return &d.listing, d.finish()
}

func dlWords(text string) []string {
	words := dlWord.FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.Trim(word, `"`)
	}
	return words
}

func (d *dl) readHeader(line int, header string) error {
	d.format, d.nodes = "fullmatrix", nodeIndex{{}, {}}
	phrases := slices.DeleteFunc(dlPhrase.FindAllStringSubmatchIndex(header, -1), func(at []int) bool { return header[at[0]] == '"' })
	for i, at := range phrases {
		expand := func(groups string) string {
			return strings.ToLower(string(dlPhrase.ExpandString(nil, groups, header, at)))
		}
		key, value, end := expand("$1$3$5"), expand("$2$4$6"), len(header)
		if i+1 < len(phrases) {
			end = phrases[i+1][0]
		}
		number, _ := strconv.Atoi(value)
		switch {
		case key == "format":
			d.format = value
		case key == "nm" && number > 1:
			return errorAt(line, "the file holds %d matrices; give each a file of its own", number)
		case key == "diagonal" && value != "present":
			return errorAt(line, "a DL matrix without its diagonal is not read; save it as fullmatrix with the diagonal, or as edgelist1")
		}
		for axis, keys := range [2]string{" n nr row ", " n nc col "} {
			switch {
			case key != "" && !isAmong(key, keys):
			case value == "embedded":
				d.embedded[axis] = true
			case value == ":":
				d.labels[axis] = dlWords(header[at[1]:end])
			default:
				d.sizes[axis], d.twoMode = number, key != "n"
			}
		}
	}
	if !isAmong(d.format, " fullmatrix edgelist edgelist1 edgelist2 nodelist nodelist1 nodelist2 ") {
		return errorAt(line, "the DL format %.40q is not read; save the data as fullmatrix or edgelist1", d.format)
	}
	for axis, size := range d.sizes {
		if labels := len(d.labels[axis]); size == 0 || labels > 0 && labels != size {
			return errorAt(line, "the header gives a size of %d and %d labels; it needs N, or NR and NC, and as many labels or none", size, labels)
		}
		if d.embedded[axis] && d.format == "fullmatrix" {
			d.labels[axis] = nil
		}
	}
	if d.twoMode = d.twoMode && !strings.HasSuffix(d.format, "1"); d.twoMode {
		d.sides = []uint8{}
	}
	return checkSize(line, max(d.sizes[0], d.sizes[1]), 0)
}

// rowLength counts the words of a full matrix's row.
func (d *dl) rowLength() int {
	if d.embedded[0] {
		return d.sizes[1] + 1
	}
	return d.sizes[1]
}

func (d *dl) readCells(line int, words []string) (err error) {
	for _, word := range words {
		if d.embedded[1] && len(d.labels[1]) < d.sizes[1] {
			d.labels[1] = append(d.labels[1], word)
			continue
		}
		row, column := d.cells/d.rowLength(), d.cells%d.rowLength()-(d.rowLength()-d.sizes[1])
		if d.cells++; column < 0 {
			d.labels[0] = append(d.labels[0], word)
		} else {
			err = cmp.Or(err, d.job.addEntry(&d.listing, line, int32(row), int32(^column), []byte(word)))
		}
	}
	return err
}

func (d *dl) readList(line int, words []string) error {
	weight, ends := "1", make([]int32, len(words))
	if strings.HasPrefix(d.format, "edge") && len(words) > 0 {
		if len(words) != 2 && len(words) != 3 {
			return errorAt(line, "an edge is a source, a target and perhaps a value")
		}
		weight, words = append(words, weight)[2], words[:2]
	}
	for i, name := range words {
		if axis := min(i, 1); !d.embedded[axis] {
			number, err := strconv.Atoi(name)
			if err != nil || number < 1 || number > d.sizes[axis] {
				return errorAt(line, "%.40q is not a node from 1 to %d", name, d.sizes[axis])
			}
			if name = strconv.Itoa(number); len(d.labels[axis]) > 0 {
				name = d.labels[axis][number-1]
			}
		}
		if ends[i] = d.node(min(i, 1), name); i > 0 {
			d.value.add([]byte(weight))
			if err := d.add(line, ends[0], ends[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dl) node(axis int, name string) int32 {
	if !d.twoMode {
		axis = 0
	}
	return d.declare(d.nodes, name, axis)
}

func (d *dl) finish() error {
	for axis, size := range d.sizes {
		if len(d.labels[axis]) == 0 && !d.embedded[axis] {
			d.labels[axis] = serialNames(size)
		}
	}
	if d.format == "fullmatrix" {
		if d.cells != d.sizes[0]*d.rowLength() {
			return fmt.Errorf("the matrix does not have the %d by %d entries that its header claims", d.sizes[0], d.sizes[1])
		}
		d.job.Bipartite, d.sides = d.job.Bipartite || d.twoMode && !slices.Equal(d.labels[0], d.labels[1]), nil
		return d.job.joinAxes(&d.listing, d.labels[0], d.labels[1], false)
	}
	for axis, labels := range d.labels {
		if err := checkDistinct(labels); err != nil {
			return err
		}
		for _, name := range labels {
			d.node(axis, name)
		}
	}
	d.dropOnes()
	return nil
}
