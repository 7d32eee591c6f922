package read

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/netfit/netfit/internal/bulk"
)

const graphToolSignature = "⛾ gt"

// The types of property that the format numbers, and the items that a property may be of.
const (
	gtBool = iota
	gtInt16
	gtInt32
	gtInt64
	gtDouble
	gtLongDouble
	gtString
	gtVectors // then follows a vector of each type above
	gtObject  = 2 * gtVectors

	gtVertex, gtEdge = 1, 2
)

// graphTool reads graph-tool's binary format, version 1: a header, each vertex's
// neighbours, and then properties of the graph, its vertices and its edges. After an error it gives zeros.
type graphTool struct {
	*document
	source *bufio.Reader
	order  binary.ByteOrder
	buffer []byte
	err    error
}

func (j *job) readGraphTool(source *bufio.Reader) (*listing, error) {
	g := &graphTool{document: j.newDocument(), source: source, order: binary.LittleEndian}
	if string(g.take(uint64(len(graphToolSignature)))) != graphToolSignature || g.number(1) != 1 {
		return nil, errors.New("the file is not in version 1 of graph-tool's format")
	}
	if g.number(1) == 1 {
		g.order = binary.BigEndian
	}
	g.take(g.number(8)) // a comment
	if g.declared = undirected; g.number(1) == 1 {
		g.declared = directed
	}
	g.readNeighbours(g.number(8))
	for left := g.number(8); left > 0 && g.err == nil; left-- {
		g.readProperty()
	}
	return g.finish(g.err)
}

func (g *graphTool) fail(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short")
	}
	if g.err == nil {
		g.err = err
	}
}

// take returns the next bytes, which hold until it is called again.
func (g *graphTool) take(n uint64) []byte {
	if n > MaxLine {
		g.fail(fmt.Errorf("a text is longer than the limit of %d MiB", MaxLine>>20))
	}
	if g.err != nil {
		return make([]byte, 16)
	}
	g.buffer = bulk.Resized(g.buffer, int(n))
	_, err := io.ReadFull(g.source, g.buffer)
	g.fail(err)
	return g.buffer
}

func (g *graphTool) number(size uint64) uint64 {
	switch data := g.take(size); {
	case g.err != nil:
		return 0
	case size == 1:
		return uint64(data[0])
	case size == 2:
		return uint64(g.order.Uint16(data))
	case size == 4:
		return uint64(g.order.Uint32(data))
	default:
		return g.order.Uint64(data)
	}
}

func (g *graphTool) readNeighbours(nodes uint64) {
	g.fail(checkSize(0, int(min(nodes, uint64(maxCount))), 0))
	size := uint64(1) // of the smallest integer that holds the count
	for size < 8 && nodes >= 1<<(8*size) {
		size *= 2
	}
	for from := uint64(0); from < nodes && g.err == nil; from++ {
		g.names = append(g.names, strconv.FormatUint(from, 10))
		for left := g.number(8); left > 0 && g.err == nil; left-- {
			to := g.number(size)
			if to >= nodes {
				g.fail(fmt.Errorf("an edge leads to vertex %d, but there are %d", to, nodes))
			}
			g.fail(g.add(0, int32(from), int32(to)))
		}
		g.fail(g.job.runner.Err())
	}
}

func (g *graphTool) readProperty() {
	owner, name, kind := g.number(1), g.value(gtString), g.number(1)
	items := 1
	switch owner {
	case gtVertex:
		items = len(g.names)
	case gtEdge:
		items = len(g.edges)
	}
	for item := 0; item < items && g.err == nil; item++ {
		switch text := g.value(kind); {
		case kind >= gtVectors:
		case owner == gtVertex:
			g.fail(g.setNode(0, int32(item), name, text))
		case owner == gtEdge:
			g.fail(g.setEdge(0, item, name, text))
		}
	}
}

// value spells the next value. It passes over vectors and Python's objects.
func (g *graphTool) value(kind uint64) string {
	switch {
	case kind <= gtInt64:
		unused := 64 - 8<<kind
		return strconv.FormatInt(int64(g.number(1<<kind))<<unused>>unused, 10)
	case kind == gtDouble:
		return strconv.FormatFloat(math.Float64frombits(g.number(8)), 'g', -1, 64)
	case kind == gtLongDouble:
		return strconv.FormatFloat(g.longDouble(), 'g', -1, 64)
	case kind == gtString:
		return strings.ToValidUTF8(string(g.take(g.number(8))), string(utf8.RuneError))
	case kind < gtObject:
		for left := g.number(8); left > 0 && g.err == nil; left-- {
			g.value(kind - gtVectors)
		}
	case kind == gtObject:
		_, err := g.source.Discard(int(min(g.number(8), uint64(maxCount))))
		g.fail(err)
	default:
		g.fail(fmt.Errorf("a property has the unknown type %d", kind))
	}
	return ""
}

// longDouble reads x86's 80-bit number, padded to 16 bytes.
func (g *graphTool) longDouble() float64 {
	const bias, sign = 16383, 1 << 15
	digits, exponent := g.number(8), int(uint16(g.number(8)))
	if digits != 0 && digits>>63 == 0 {
		g.fail(errors.New("a long double is not in x86's form; save the property as a double"))
	}
	return math.Copysign(math.Ldexp(float64(digits), exponent&^sign-bias-63), float64(sign-1-exponent))
}
