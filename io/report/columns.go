package report

import (
	"encoding/binary"
	"math"
	"strings"
)

// Long columns travel as bytes, which JSON writes in base64: that is smaller
// and several times faster than decimals, and it carries NaN and infinities.
type (
	// integers holds non-negative whole numbers as varints.
	integers []byte
	// shares holds numbers from 0 to 1 as varints, in millionths.
	shares []byte
	// reals holds little-endian float64s.
	reals []byte
)

func (c *integers) add(n int) { *c = binary.AppendUvarint(*c, uint64(n)) }

func (c *shares) add(share float64) {
	millionths := uint64(0)
	if share > 0 {
		millionths = uint64(math.Round(min(share, 1) * 1e6))
	}
	*c = binary.AppendUvarint(*c, millionths)
}

func (c *reals) add(numbers ...float64) {
	for _, x := range numbers {
		*c = binary.LittleEndian.AppendUint64(*c, math.Float64bits(x))
	}
}

// clip shortens a user's text to what a page can show.
func clip(text string) string {
	if len(text) <= maxTextBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxTextBytes], "") + "…"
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
