package report

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strings"

	"github.com/netfit/netfit/sbm"
)

// Long columns travel as bytes, which JSON writes in base64: that is smaller
// and several times faster than decimals, and it carries NaN and infinities.
type (
	// integers holds whole numbers as varints.
	integers []byte
	// reals holds float64s, each as a count and that many of its leading bytes. The rest are zero.
	reals []byte
)

// probabilityUnits is what a probability of 1 is written as.
const probabilityUnits = 10_000

func (c *integers) add(numbers ...int) {
	for _, n := range numbers {
		*c = binary.AppendUvarint(*c, uint64(n))
	}
}

func (c *integers) addProbability(p float32) { c.add(int(p*probabilityUnits + 0.5)) }

func (c *integers) addSigned(n int) { *c = binary.AppendVarint(*c, int64(n)) }

func (c *reals) add(numbers ...float64) {
	for _, x := range numbers {
		c.addBits(math.Float64bits(x))
	}
}

func (c *reals) addBits(word uint64) {
	zeros := bits.TrailingZeros64(word) / 8
	whole := binary.BigEndian.AppendUint64(append(*c, byte(8-zeros)), word)
	*c = whole[:len(whole)-zeros]
}

// addEstimate keeps six digits, or all of them where the interval is narrow.
func (c *reals) addEstimate(e sbm.Estimate) {
	if e.Upper-e.Lower > math.Abs(e.Value)/100 {
		c.addRounded(e.Value, e.Lower, e.Upper)
	} else {
		c.add(e.Value, e.Lower, e.Upper)
	}
}

// addRounded keeps six digits.
func (c *reals) addRounded(numbers ...float64) {
	const dropped = 1<<32 - 1
	for _, x := range numbers {
		c.addBits((math.Float64bits(x) + dropped/2) &^ dropped)
	}
}

// pageBytes is the room that some columns take in the page.
func pageBytes(columns ...[]byte) (bytes int) {
	for _, column := range columns {
		bytes += len(column) * 4 / 3
	}
	return bytes
}

// clip shortens a user's text to what a page can show. Long texts often differ only at one end, so it keeps both.
func clip(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextBytes/2]+"…"+text[len(text)-maxTextBytes/2:], "")
}

// largestFirst returns 0 … n-1 in descending order of a non-negative size, ties
// in their own order. It is a counting sort.
func largestFirst(n int, size func(item int) int) []int32 {
	largest := 0
	for item := range n {
		largest = max(largest, size(item))
	}
	next := make([]int32, largest+2)
	for item := range n {
		next[largest-size(item)+1]++
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	order := make([]int32, n)
	for item := range n {
		slot := &next[largest-size(item)]
		order[*slot] = int32(item)
		*slot++
	}
	return order
}
