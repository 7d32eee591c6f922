package membership

import "slices"

// oneIf compiles to a flag-setting instruction, not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// resized returns s with length n and any contents, reusing its storage if it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// cacheLinePad is the distance at which two threads' writes stop slowing each other.
const cacheLinePad = 128

// private makes a slice that shares no cache line with another, as small
// allocations made one after the other would.
func private[T any](length int) []T {
	const pad = cacheLinePad / 2 // elements have two bytes or more
	return make([]T, length+2*pad)[pad : pad+length : pad+length]
}
