// Package prose writes counts as sentences need them.
package prose

import (
	"fmt"
	"strconv"
)

// Count gives "1 node" or "12,345 nodes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped writes a number that is not negative with commas between its thousands.
func Grouped(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Grouped(n/1000), n%1000)
}
