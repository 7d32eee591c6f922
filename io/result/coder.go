package result

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

const flushBytes = 1 << 15

var errMalformed = errors.New("its content is malformed")

// coder moves values to or from a binary file, so that one function gives a
// file's layout for both directions. Whole numbers and lengths are varints, and
// arrays are little-endian. Values are only read while saving.
type coder struct {
	w io.Writer // nil while loading
	// data is what is not yet written, or not yet read.
	data []byte
	err  error
}

func newSaver(w io.Writer) *coder {
	return &coder{w: w, data: make([]byte, 0, 2*flushBytes)}
}

func (c *coder) saving() bool { return c.w != nil }

// finish returns the first error, once all is written or read.
func (c *coder) finish() error {
	if c.saving() {
		c.flush()
	} else if len(c.data) > 0 {
		c.fail()
	}
	return c.err
}

func (c *coder) flush() {
	if c.err == nil {
		_, c.err = c.w.Write(c.data)
	}
	c.data = c.data[:0]
}

func (c *coder) put(data []byte) {
	if c.data = data; len(data) >= flushBytes {
		c.flush()
	}
}

func (c *coder) fail() { c.data, c.err = nil, errMalformed }

func (c *coder) take(n int) []byte {
	if n > len(c.data) {
		c.fail()
		return make([]byte, n)
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// whole codes a number that is not negative, and returns it.
func (c *coder) whole(n int) int {
	if c.saving() {
		c.put(binary.AppendUvarint(c.data, uint64(n)))
		return n
	}
	x, size := binary.Uvarint(c.data)
	if size <= 0 || x > math.MaxInt32 {
		c.fail()
		return 0
	}
	c.data = c.data[size:]
	return int(x)
}

// length codes a count of items, and refuses one that the rest of the file cannot hold.
func (c *coder) length(n, itemBytes int) int {
	if n = c.whole(n); !c.saving() && n > len(c.data)/itemBytes {
		c.fail()
		return 0
	}
	return n
}

func (c *coder) integer(n *int) {
	if x := c.whole(*n); !c.saving() {
		*n = x
	}
}

func (c *coder) float(x *float64) {
	if c.saving() {
		c.put(binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*x)))
	} else {
		*x = math.Float64frombits(binary.LittleEndian.Uint64(c.take(8)))
	}
}

func (c *coder) text(s *string) {
	if n := c.length(len(*s), 1); c.saving() {
		c.put(append(c.data, *s...))
	} else {
		*s = string(c.take(n))
	}
}

// list codes a slice item by item. An empty one loads as nil.
func list[T any](c *coder, items *[]T, code func(*T)) {
	if n := c.length(len(*items), 1); !c.saving() && n > 0 {
		*items = make([]T, n)
	}
	for i := 0; i < len(*items) && c.err == nil; i++ {
		code(&(*items)[i])
	}
}

// array codes a slice of numbers in bulk. An empty one loads as nil.
func array[T uint16 | int32 | uint32 | float32 | float64](c *coder, numbers *[]T) {
	size := binary.Size(T(0))
	n := c.length(len(*numbers), size)
	if n == 0 {
		return
	}
	if !c.saving() {
		*numbers = make([]T, n)
		_, c.err = binary.Decode(c.take(n*size), binary.LittleEndian, *numbers)
		return
	}
	for chunk := range slices.Chunk(*numbers, flushBytes/size) {
		data, _ := binary.Append(c.data, binary.LittleEndian, chunk) // fails only for other types
		if c.put(data); c.err != nil {
			return
		}
	}
}
