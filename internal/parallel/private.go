package parallel

// CacheLinePad is the distance at which two threads' writes stop slowing each other.
const CacheLinePad = 128

// Private makes a slice that shares no cache line with another, as small
// allocations made one after the other would.
func Private[T any](length int) []T {
	const pad = CacheLinePad / 2 // elements have two bytes or more
	return make([]T, length+2*pad)[pad : pad+length : pad+length]
}
