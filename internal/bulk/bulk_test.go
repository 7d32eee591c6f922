package bulk

import (
	"slices"
	"testing"
)

func TestRenumberCountsSmallAndLargeLabelsAlike(t *testing.T) {
	labels := []int32{1 << 30, 3, -1, 0, 3, 9, 1 << 30, 8, 9}
	originals := Renumber(labels)
	if !slices.Equal(labels, []int32{0, 1, -1, 2, 1, 3, 0, 4, 3}) || !slices.Equal(originals, []int32{1 << 30, 3, 0, 9, 8}) {
		t.Errorf("the labels became %v, which stand for %v", labels, originals)
	}
}
