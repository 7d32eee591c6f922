package search

import (
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/planted"
)

func TestRivalsCutOffWhatTheyKeepTogether(t *testing.T) {
	start := []int32{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1}
	others := rivals{
		{0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 2, 2},
		{0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 2, 2},
	}
	got := others.cut(Settings{Start: start}, func(int) int { return 1 })
	bulk.Renumber(got)
	// Two blocks allow two cuts, so the smallest cell stays at home.
	if want := []int32{0, 0, 0, 0, 1, 1, 1, 2, 2, 0, 3, 3}; agreement(got, want) < 1-1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCombiningBeatsEveryLightSearch(t *testing.T) {
	valued, _ := blocksInValues(t, 600, 6, 1)
	for i, m := range []model.Model{{}, {Nested: true}, {Structure: model.Plain}, valued.model} {
		g, _ := planted.Spec{Nodes: 2000, Blocks: 40, Degree: 10, Noise: 0.3, Tail: 1.8, Directed: i == 1, Seed: 1}.Graph()
		if m.Values != nil {
			g = valued.graph
		}
		var partitions [][]int32
		var lengths []float64
		for seed := range uint64(3) {
			found := search(t, g, m, Settings{Seed: seed, Effort: 0.02})
			partitions, lengths = append(partitions, found.Blocks), append(lengths, found.DescriptionLength)
		}
		found := search(t, g, m, Settings{Start: partitions[0], Rivals: partitions[1:]})
		if found.DescriptionLength > slices.Min(lengths)+1 {
			t.Errorf("model %d: %v nats, combined from %v", i, found.DescriptionLength, lengths)
		}
		if got := search(t, g, m, Settings{Start: partitions[0], Rivals: partitions[1:], Blocks: 3}).Count; got != 3 {
			t.Errorf("model %d: %d blocks for 3", i, got)
		}
	}
}

func TestRivalsMustBeWholeAndFree(t *testing.T) {
	g := cliques(t, 1, 3, false)
	for _, settings := range []Settings{
		{Rivals: [][]int32{{0, 0, 0}}},
		{Start: []int32{0, 0, 0}, Rivals: [][]int32{{0, 0}}},
		{Start: []int32{0, 0, 0}, Rivals: [][]int32{{0, -1, 0}}},
		{Start: []int32{0, 0, 0}, Rivals: [][]int32{{0, 1, 0}}, Pinned: []bool{true, true, false}},
	} {
		if _, err := Search(t.Context(), g, model.Model{}, settings); err == nil {
			t.Errorf("no error for %+v", settings)
		}
	}
}
