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
