package graph

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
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
)

const flushSize = 1 << 16

var errDamaged = errors.New("graph: the encoding is damaged, or is not a netfit graph of this version")

// WriteTo writes the graph in a compact form that Decode reads. Line numbers
// and gonum nodes are left out, so equal graphs give equal bytes.
func (g *Graph) WriteTo(w io.Writer) (int64, error) {
	e := &encoder{w: w, pending: append(make([]byte, 0, 2*flushSize), magic...)}
	columns := (&EdgeList{Values: g.values, Covariates: g.covariates}).columns()
	e.count(flag(g.Directed(), directedFlag) | flag(g.bipartite, bipartiteFlag) | flag(g.values != nil, valuesFlag) |
		flag(g.values != nil && g.values.ZeroIsValue, zeroIsValueFlag))
	e.texts(g.NodeCount(), g.Name)
	e.count(g.firstSide)
	e.count(g.EdgeCount())
	for node := range g.NodeCount() {
		ends, last := g.ownedBy(node), int32(0)
		for _, to := range ends {
			e.pending, last = binary.AppendUvarint(e.pending, uint64(to-last)+1), to
		}
		e.count(0)
	}
	e.count(len(columns))
	for _, c := range columns {
		e.text(c.Name)
		e.texts(len(c.Levels), func(i int) string { return c.Levels[i] })
		for _, x := range c.Numbers {
			e.pending = binary.LittleEndian.AppendUint64(e.pending, math.Float64bits(x))
			e.flushPast(flushSize)
		}
	}
	e.count(len(g.attributes))
	for _, a := range g.attributes {
		e.text(a.Name)
		e.texts(len(a.Texts), func(i int) string { return a.Texts[i] })
	}
	e.flushPast(0)
	e.pending = binary.LittleEndian.AppendUint32(e.pending, e.sum)
	e.flushPast(0)
	return e.written, e.err
}

func flag(set bool, bit int) int {
	if set {
		return bit
	}
	return 0
}

type encoder struct {
	w       io.Writer
	pending []byte
	sum     uint32
	written int64
	err     error
}

func (e *encoder) flushPast(size int) {
	if len(e.pending) <= size {
		return
	}
	if e.err == nil {
		var n int
		n, e.err = e.w.Write(e.pending)
		e.written += int64(n)
		e.sum = crc32.Update(e.sum, crc32.IEEETable, e.pending)
	}
	e.pending = e.pending[:0]
}

func (e *encoder) count(n int) {
	e.pending = binary.AppendUvarint(e.pending, uint64(n))
	e.flushPast(flushSize)
}

func (e *encoder) text(s string) {
	e.count(len(s))
	e.pending = append(e.pending, s...)
}

// texts writes all lengths before all bytes, so that Decode makes one string of them.
func (e *encoder) texts(n int, at func(int) string) {
	e.count(n)
	for i := range n {
		e.count(len(at(i)))
	}
	for i := range n {
		e.pending = append(e.pending, at(i)...)
		e.flushPast(flushSize)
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
	d := &decoder{data: data[len(magic):end]}
	flags := d.upTo(directedFlag | bipartiteFlag | valuesFlag | zeroIsValueFlag)
	list := EdgeList{Directed: flags&directedFlag != 0, Names: d.texts()}
	if firstSide := d.upTo(len(list.Names)); flags&bipartiteFlag != 0 {
		list.Sides = make([]uint8, len(list.Names))
		for node := firstSide; node < len(list.Sides); node++ {
			list.Sides[node] = 1
		}
	}
	list.Edges = d.edges(len(list.Names))
	for n := d.count(); n > 0 && !d.failed; n-- {
		list.Covariates = append(list.Covariates, d.column(len(list.Edges)))
	}
	if flags&valuesFlag != 0 && len(list.Covariates) > 0 {
		list.Values, list.Covariates = &list.Covariates[0], list.Covariates[1:]
		list.Values.ZeroIsValue = flags&zeroIsValueFlag != 0
	}
	for n := d.count(); n > 0 && !d.failed; n-- {
		list.Attributes = append(list.Attributes, Attribute{string(d.take(d.count())), d.texts()})
	}
	if d.failed || len(d.data) > 0 {
		return nil, errDamaged
	}
	return Build(context.Background(), list, 0)
}

// decoder gives zeros once it has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) fail() { d.data, d.failed = nil, true }

func (d *decoder) upTo(limit int) int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n > uint64(limit) {
		d.fail()
		return 0
	}
	d.data = d.data[size:]
	return int(n)
}

// count reads the number of some things that take at least a byte each.
func (d *decoder) count() int { return d.upTo(len(d.data)) }

func (d *decoder) take(n int) []byte {
	if n > len(d.data) {
		d.fail()
		return nil
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) texts() []string {
	ends, size := make([]int, d.count()), 0
	for i := range ends {
		size += d.upTo(max(0, len(d.data)-size))
		ends[i] = size
	}
	table := nameTable{string(d.take(size)), ends}
	if d.failed || len(ends) == 0 {
		return nil
	}
	texts := make([]string, len(ends))
	for i := range texts {
		texts[i] = table.at(i)
	}
	return texts
}

func (d *decoder) edges(nodes int) []Edge {
	count := d.count()
	edges := make([]Edge, 0, count)
	for node := range nodes {
		to := 0
		for step := d.upTo(nodes); step > 0; step = d.upTo(nodes - to) {
			to += step - 1
			edges = append(edges, Edge{int32(node), int32(to)})
		}
	}
	if len(edges) != count {
		d.fail()
	}
	return edges
}

func (d *decoder) column(edges int) Column {
	c := Column{Name: string(d.take(d.count())), Levels: d.texts()}
	data := d.take(8 * edges)
	c.Numbers = make([]float64, len(data)/8)
	for i := range c.Numbers {
		c.Numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return c
}
