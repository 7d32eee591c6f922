package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/modeltest"
	"github.com/netfit/netfit/internal/model/planted"
)

// checkGroups returns the sorted members of all groups, and compares their totals with a recount.
func checkGroups(t *testing.T, s *searcher) (all [][]int32) {
	t.Helper()
	for r, groups := range s.groups.byBlock {
		for _, g := range groups {
			members, ends := slices.Sorted(slices.Values(s.groups.members(g))), 0
			for _, node := range members {
				for _, other := range s.Of(int(node)) {
					ends += bulk.OneIf(other != node && slices.Contains(members, other))
				}
			}
			strays := slices.ContainsFunc(members, func(node int32) bool { return int(s.Labels[node]) != r })
			if strays || len(slices.Compact(slices.Clone(members))) != max(len(members), 2) || ends != int(g.innerEnds) {
				t.Fatalf("block %d has the group %v with %d inner ends, want %d", r, members, g.innerEnds, ends)
			}
			all = append(all, members)
		}
	}
	return all
}

func TestClustersAreDistinctAndNested(t *testing.T) {
	for seed := range uint64(8) {
		rng := rand.New(rand.NewPCG(seed, 1))
		s := searcherOf(t, modeltest.MessyGraph(t, rng, 300, 900, seed%2 == 0))
		s.rebuildBySide(modeltest.EveryLabelUsed(rng, s.NodeCount, 3), 3)
		s.clusterBlocks(&s.groups)
		all, nested := checkGroups(t, s), 0
		for i, small := range all {
			for _, large := range all[:i] { // a block's higher levels come first
				shared := len(slices.DeleteFunc(slices.Clone(small), func(node int32) bool { return !slices.Contains(large, node) }))
				if nested += bulk.OneIf(shared > 0); shared > 0 && (shared < len(small) || shared == len(large)) {
					t.Fatalf("seed %d: %v is no proper part of %v", seed, small, large)
				}
			}
		}
		if nested == 0 {
			t.Errorf("seed %d: none of %d groups lies in another", seed, len(all))
		}
	}
}

func TestCellsAreWhatBothPartitionsKeepTogether(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	s := searcherOf(t, modeltest.MessyGraph(t, rng, 200, 1500, false))
	s.rebuildBySide(modeltest.EveryLabelUsed(rng, s.NodeCount, 6), 6)
	for _, blocks := range []int{20, 2} {
		rival, cells, want := modeltest.EveryLabelUsed(rng, s.NodeCount, blocks), map[[2]int32][]int32{}, []string(nil)
		for node, theirs := range rival {
			key := [2]int32{int32(s.Labels[node]), theirs}
			cells[key] = append(cells[key], int32(node))
		}
		for key, cell := range cells {
			if len(cell) > 1 && 2*len(cell) <= int(s.Blocks[key[0]].Size) {
				want = append(want, fmt.Sprint(cell))
			}
		}
		s.groupCells(&s.groups.grouping, rival)
		var got []string
		for _, cell := range checkGroups(t, s) {
			got = append(got, fmt.Sprint(cell))
		}
		if slices.Sort(want); len(want) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Errorf("with %d blocks the cells are %v, want %v", blocks, got, want)
		}
	}
}

func TestNodesSleepInsideOnlyWhileAllNeighboursAreAtHome(t *testing.T) {
	g, _ := planted.Spec{Nodes: 2000, Blocks: 20, Degree: 5, Noise: 0.1, Seed: 1}.Graph()
	s, asleep := searcherOf(t, g), 0
	s.clustered = true
	startAfresh(s)
	scatter := step{name: "new labels", run: func(s *searcher) {
		s.rebuildBySide(modeltest.EveryLabelUsed(rand.New(rand.NewPCG(1, 1)), s.NodeCount, 4), 4)
	}}
	for _, step := range append(slices.Repeat(s.cycle[1:], 2), scatter) {
		step.run(s)
		for node, w := range s.waits {
			away := slices.ContainsFunc(s.Of(node), func(other int32) bool { return s.Labels[other] != s.Labels[node] })
			if asleep += bulk.OneIf(w&inside != 0); w&inside != 0 && away {
				t.Fatalf("after %s, node %d sleeps with a neighbour in another block", step.name, node)
			}
		}
	}
	if asleep == 0 {
		t.Error("no node ever slept")
	}
}

// A cell need not hang together, so one of its nodes may leave all its neighbours behind.
func TestANodeThatLeavesWithItsGroupWakes(t *testing.T) {
	s := searcherOf(t, cliques(t, 2, 6, true))
	s.rebuildBySide([]int32{0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1}, 2)
	s.sweeper.moveNodes(sweep{})
	asleep, cell := s.waits[2]&inside != 0, &grouping{nodes: []int32{2}, offered: []group{{end: 1}}}
	move := proposal{Profile: *s.workers[0].Gather(2, s.Labels), to: 1, allowance: math.Inf(1)}
	if _, made := s.sweeper.commit(&sweep{groups: cell}, &move); !asleep || !made || !s.waits[2].active() {
		t.Errorf("asleep before: %t; moved: %t; active after: %t", asleep, made, s.waits[2].active())
	}
}
