// Package codec writes and reads the binary files of a result.
package codec

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"
)

const flushBytes = 1 << 15

var errMalformed = errors.New("its content is malformed")

// Coder moves values to or from a binary file, so that one function gives a
// file's layout for both directions. Whole numbers and lengths are varints, and
// arrays are little-endian. Values are only read while saving.
type Coder struct {
	w io.Writer // nil while loading
	// data is what is not yet written, or not yet read.
	data []byte
	err  error
}

// NewSaver returns a Coder that writes.
func NewSaver(w io.Writer) *Coder {
	return &Coder{w: w, data: make([]byte, 0, 2*flushBytes)}
}

// NewLoader returns a Coder that reads.
func NewLoader(data []byte) *Coder { return &Coder{data: data} }

// Failed reports whether there has been an error.
func (c *Coder) Failed() bool { return c.err != nil }

// Put writes bytes as they are.
func (c *Coder) Put(text string) { c.put(append(c.data, text...)) }

func (c *Coder) saving() bool { return c.w != nil }

// Finish returns the first error, once all is written or read.
func (c *Coder) Finish() error {
	if c.saving() {
		c.flush()
	} else if len(c.data) > 0 {
		c.Fail()
	}
	return c.err
}

func (c *Coder) flush() {
	if c.err == nil {
		_, c.err = c.w.Write(c.data)
	}
	c.data = c.data[:0]
}

func (c *Coder) put(data []byte) {
	if c.data = data; len(data) >= flushBytes {
		c.flush()
	}
}

// Fail marks the content as malformed. All that is read afterwards is zero.
func (c *Coder) Fail() { c.data, c.err = nil, errMalformed }

// Take reads so many bytes, or none if there are too few.
func (c *Coder) Take(n int) []byte {
	if n > len(c.data) {
		c.Fail()
		return nil
	}
	taken := c.data[:n]
	c.data = c.data[n:]
	return taken
}

// Whole codes a number that is not negative, and returns it.
func (c *Coder) Whole(n int) int {
	if c.saving() {
		c.put(binary.AppendUvarint(c.data, uint64(n)))
		return n
	}
	x, size := binary.Uvarint(c.data)
	if size <= 0 || x > math.MaxInt32 {
		c.Fail()
		return 0
	}
	c.data = c.data[size:]
	return int(x)
}

// Length codes a count of items, and refuses one that the rest of the file cannot hold.
func (c *Coder) Length(n, itemBytes int) int {
	if n = c.Whole(n); !c.saving() && n > len(c.data)/itemBytes {
		c.Fail()
		return 0
	}
	return n
}

// Integer codes a number that is not negative.
func (c *Coder) Integer(n *int) {
	if x := c.Whole(*n); !c.saving() {
		*n = x
	}
}

// Float codes a number with all its bits.
func (c *Coder) Float(x *float64) {
	if c.saving() {
		c.put(binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*x)))
	} else if bits := c.Take(8); bits != nil {
		*x = math.Float64frombits(binary.LittleEndian.Uint64(bits))
	}
}

// Text codes a string.
func (c *Coder) Text(s *string) {
	if n := c.Length(len(*s), 1); c.saving() {
		c.Put(*s)
	} else {
		*s = string(c.Take(n))
	}
}

// List codes a slice item by item. An empty one loads as nil.
func List[T any](c *Coder, items *[]T, code func(*T)) {
	if n := c.Length(len(*items), 1); !c.saving() && n > 0 {
		*items = make([]T, n)
	}
	for i := 0; i < len(*items) && c.err == nil; i++ {
		code(&(*items)[i])
	}
}

type number interface {
	uint16 | int32 | uint32 | float32 | float64
}

// Array codes a slice of numbers in bulk. An empty one loads as nil.
func Array[T number](c *Coder, numbers *[]T) {
	if n := c.Length(len(*numbers), binary.Size(T(0))); n > 0 {
		Numbers(c, numbers, n)
	}
}

// Numbers is Array for a slice whose length both sides know.
func Numbers[T number](c *Coder, numbers *[]T, n int) {
	size := binary.Size(T(0))
	if !c.saving() {
		data := c.Take(n * size)
		*numbers = make([]T, len(data)/size)
		_, _ = binary.Decode(data, binary.LittleEndian, *numbers) // they fit the data
		return
	}
	for chunk := range slices.Chunk(*numbers, flushBytes/size) {
		data, _ := binary.Append(c.data, binary.LittleEndian, chunk) // fails only for other types
		if c.put(data); c.err != nil {
			return
		}
	}
}
