package membership

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
)

func evidenceOf(t *testing.T, g *graph.Graph, name string) family.Evidence {
	t.Helper()
	if name == "" {
		return nil
	}
	f, err := family.New(name, family.NewColumn(g.Values().Numbers, nil, 0))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func scatter(s *searcher, rng *rand.Rand, blocks int) {
	labels := make([]uint16, s.nodes)
	for node, label := range everyLabelUsed(rng, s.nodes, blocks) {
		labels[node] = uint16(label)
	}
	s.rebuild(labels, make([]block, blocks))
}

// endsAmong counts the edge ends within a set of nodes, loops aside.
func endsAmong(net *network, members []int32) (ends int32) {
	for _, node := range members {
		for at := net.Starts[node<<net.shift]; at < net.Starts[(node+1)<<net.shift]; at++ {
			if other := net.Neighbours[at]; other == node || !slices.Contains(members, other) {
				continue
			}
			if ends++; net.repeats != nil {
				ends += net.repeats[at] - 1
			}
		}
	}
	return ends
}

// checkMoves moves random nodes, groups and whole blocks, and compares each
// gain, and the totals that the move leaves, with a count from scratch.
func checkMoves(t *testing.T, s *searcher, rng *rand.Rand) {
	t.Helper()
	w := s.workers[0]
	for move := 0; move < 30 && s.occupied > 1; move++ {
		node := rng.IntN(s.nodes)
		from, to := int32(s.labels[node]), int32(s.labels[rng.IntN(s.nodes)])
		if from == to {
			continue
		}
		groupOf, members := make([]int32, s.nodes), []int32(nil)
		for other, label := range s.labels {
			if other == node || int32(label) == from && (move%10 == 9 || move%2 == 1 && rng.IntN(2) == 0) {
				groupOf[other], members = 1, append(members, int32(other))
			}
		}
		var p *profile
		switch {
		case move%10 == 9:
			p = s.blockProfile(from, w.gatherer)
		case move%2 == 1:
			c := clustering{grouping{starts: []int32{0, 0, int32(len(members))}, nodes: members}, groupOf, []int32{0, endsAmong(s.network, members)}}
			p = c.gather(w.gatherer, 1, s.labels)
		default:
			p = w.gather(int32(node), s.labels)
		}
		want := s.cost() + s.leaveCost(p, from, w.sums) + s.joinCost(p, from, to, w.sums)
		s.move(p, from, to)
		for _, member := range members {
			s.labels[member] = uint16(to)
		}
		recounted := newState(s.objective, s.labels, slices.Clone(s.blocks), pairStorage{}, nil, s.workers)
		if got, kept := recounted.cost(), s.cost(); math.Abs(got-want) > 1e-6 || math.Abs(got-kept) > 1e-6 {
			t.Fatalf("move %d of %d nodes: recounted %v, by gain %v, by totals %v", move, len(members), got, want, kept)
		}
	}
	before := s.cost()
	s.newMerger().finish()
	if after := s.cost(); math.Abs(after-before) > 1e-6 {
		t.Fatalf("dropping empty blocks turned %v into %v", before, after)
	}
}

func TestEveryGainMatchesRecomputation(t *testing.T) {
	for _, directed := range []bool{false, true} {
		for _, structure := range []Structure{DegreeCorrected, Plain, Assortative, None} {
			for _, values := range []string{"", "gaussian", "poisson", "categorical"} {
				t.Run(fmt.Sprint(structure, " ", values, " directed=", directed), func(t *testing.T) {
					rng := rand.New(rand.NewPCG(2, 2))
					sizes := [][2]int{{12, 2}, {50, 4}, {60, 9}}
					if structure == DegreeCorrected && values != "poisson" {
						sizes = append(sizes, [2]int{1300, 1100}) // too many blocks for a dense table
					}
					for _, size := range sizes {
						g := messyGraph(t, rng, size[0], 5*size[0], directed)
						model := Model{Structure: structure, Values: evidenceOf(t, g, values)}
						o, err := objectiveOf(g, model)
						if err != nil {
							t.Fatal(err)
						}
						s := newSearcher(o, newControl(t.Context(), Settings{}))
						scatter(s, rng, size[1])
						checkMoves(t, s, rng)
					}
				})
			}
		}
	}
}

func TestGainsInAHierarchyMatchRecomputation(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 16 {
		o, err := objectiveOf(messyGraph(t, rng, 150, 700, trial%2 == 0), Model{})
		if err != nil {
			t.Fatal(err)
		}
		levels := []*searcher{newSearcher(o, newControl(t.Context(), Settings{}))}
		for _, blocks := range []int{40, 9, 3} {
			s := levels[len(levels)-1]
			scatter(s, rng, blocks)
			levels = append(levels, upperSearcher(s.state, s.control))
		}
		levels[1].placeUnder(levels[2].state)
		levels[0].placeUnder(levels[1].state)
		checkMoves(t, levels[trial/2%3], rng)
	}
}
