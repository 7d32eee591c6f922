// Package kernel holds the vector loops that score a node against all blocks, and pass its messages.
// Each has an AVX2 or AVX-512 form, chosen at run time, a NEON form, and a portable twin
// that gives the same bits.
package kernel

import (
	"math"
	"unsafe"
)

//go:generate go run -C generate . -out ../kernel_amd64.s -pkg kernel
//go:generate go run -C generate ./neon -out ../kernel_arm64.s

// Lanes is the number of floats in a vector. Rows are padded to a multiple of it.
const Lanes = 8

// shortRow is the length up to which wider vectors gain nothing.
const shortRow = 4 * Lanes

// Pad rounds a row's length up to a multiple of Lanes, and a long one's to whole cache lines.
func Pad(n int) int {
	if n > shortRow {
		return (n + 2*Lanes - 1) &^ (2*Lanes - 1)
	}
	return (n + Lanes - 1) &^ (Lanes - 1)
}

// Term is one weighted row of a table. Offset is the index at which the row starts.
type Term struct {
	Offset uint32
	Weight float32
}

// Combine sets dst to the weighted sum of the terms' rows, and returns its
// largest element. The length of dst is a positive multiple of Lanes, every
// row lies within table, and no sum is NaN.
func Combine(dst, table []float32, terms []Term) float32 { return combine(dst, table, terms) }

// Above appends to dst[:0] the index of every score greater than floor. The
// length of scores is a multiple of Lanes, and dst has room for all of them.
func Above(dst []int32, scores []float32, floor float32) []int32 {
	dst = dst[:len(scores)]
	return dst[:above(dst, scores, floor)]
}

// Highest returns the index of the first score that is as high as top, their largest. It overwrites scratch as Above does.
func Highest(scratch []int32, scores []float32, top float32) int {
	return int(Above(scratch, scores, math.Nextafter32(top, -math.MaxFloat32))[0])
}

// Pause tells the processor that the caller is waiting in a loop, so that a
// thread on the same core gets its share.
func Pause() { pause() }

// Outgrows reports whether items are too many for a core's own cache, and so worth prefetching.
func Outgrows[T any](items []T) bool {
	const cachedBytes = 1 << 19
	var item T
	return uintptr(len(items))*unsafe.Sizeof(item) > cachedBytes
}

// Prefetch starts to draw the items at the given indices into cache, and does not wait for them.
func Prefetch[T any](items []T, indices []int32) { PrefetchRows(items, 1, indices) }

// PrefetchRows is Prefetch for the starts of rows of several items.
func PrefetchRows[T any](items []T, width int, rows []int32) {
	var item T
	prefetch((*byte)(unsafe.Pointer(unsafe.SliceData(items))), uintptr(width)*unsafe.Sizeof(item), rows) //nolint:gosec // nothing is read
}

func combinePortable(dst, table []float32, terms []Term) float32 {
	clear(dst)
	for _, term := range terms {
		for i, x := range table[term.Offset:][:len(dst)] {
			dst[i] += float32(term.Weight * x) // the conversion forbids a fused multiply-add
		}
	}
	top := float32(math.Inf(-1))
	for _, x := range dst {
		if x > top {
			top = x
		}
	}
	return top
}

func abovePortable(dst []int32, scores []float32, floor float32) int {
	n := 0
	for i, x := range scores {
		if x > floor {
			dst[n] = int32(i)
			n++
		}
	}
	return n
}
