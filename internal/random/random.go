// Package random gives cheap random streams keyed by a position, such as
// (seed, sweep, node), so that results do not depend on who draws first.
package random

import "math/bits"

// Stream is a SplitMix64 generator. A pointer to one is a math/rand/v2 Source.
type Stream uint64

// Fork returns an independent stream for a key, and leaves s as it is.
func (s Stream) Fork(key uint64) Stream {
	s ^= Stream(key * 0xd1342543de82ef95)
	return Stream(s.Uint64())
}

// Uint64 returns the next 64 random bits.
func (s *Stream) Uint64() uint64 {
	*s += 0x9e3779b97f4a7c15
	x := uint64(*s)
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Float64 returns a uniform number strictly between 0 and 1.
func (s *Stream) Float64() float64 { return (float64(s.Uint64()>>12) + 0.5) / (1 << 52) }

// Pick returns an index with the given probabilities, which sum to 1.
func (s *Stream) Pick(probabilities []float64) int {
	left := s.Float64()
	for i, probability := range probabilities {
		if left -= probability; left < 0 {
			return i
		}
	}
	return len(probabilities) - 1
}

// IntN returns a uniform integer in [0, n).
func (s *Stream) IntN(n int) int {
	high, _ := bits.Mul64(s.Uint64(), uint64(n))
	return int(high)
}
