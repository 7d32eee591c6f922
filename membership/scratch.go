package membership

// oneIf compiles to a flag-setting instruction, not a branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// cacheLinePad is the distance at which two threads' writes stop slowing each other.
const cacheLinePad = 128

// private makes a slice that shares no cache line with another, as small
// allocations made one after the other would.
func private[T any](length int) []T {
	const pad = cacheLinePad / 2 // elements have two bytes or more
	return make([]T, length+2*pad)[pad : pad+length : pad+length]
}
