package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/modeltest"
)

func scattered(o *model.Objective, rng *rand.Rand, blocks int) *model.State {
	labels := bulk.Converted[uint16](modeltest.EveryLabelUsed(rng, o.NodeCount, blocks))
	return model.NewState(o, labels, make([]model.Block, blocks), counts.MatrixStorage{}, counts.NewGatherers(o.Network, nil), nil)
}

// endsAmong counts the edge ends within a set of nodes, loops aside.
func endsAmong(net *counts.Network, members []int32) (ends int32) {
	for _, node := range members {
		for at := net.Starts[node<<net.DirectionBits]; at < net.Starts[(node+1)<<net.DirectionBits]; at++ {
			if other := net.Neighbours[at]; other == node || !slices.Contains(members, other) {
				continue
			}
			if ends++; net.Repeats != nil {
				ends += net.Repeats[at] - 1
			}
		}
	}
	return ends
}

// checkMoves moves random nodes, groups and whole blocks, and compares each
// term's change, and the totals that the move leaves, with a count from scratch.
func checkMoves(t *testing.T, st *model.State, rng *rand.Rand) {
	t.Helper()
	gatherers, m := counts.NewGatherers(st.Network, nil), model.NewMove(st.Network)
	gatherers[0].Reserve(len(st.Blocks))
	for move := 0; move < 30 && st.Occupied > 1; move++ {
		node := rng.IntN(st.NodeCount)
		from, to := int32(st.Labels[node]), int32(st.Labels[rng.IntN(st.NodeCount)])
		if from == to {
			continue
		}
		var members []int32
		for other, label := range st.Labels {
			if other == node || int32(label) == from && (move%10 == 9 || move%2 == 1 && rng.IntN(2) == 0) {
				members = append(members, int32(other))
			}
		}
		var p *counts.Profile
		switch {
		case move%10 == 9:
			p = st.BlockProfile(from, gatherers[0])
		case move%2 == 1:
			p = gatherers[0].GatherGroup(members, st.Labels, endsAmong(st.Network, members))
		default:
			p = gatherers[0].Gather(int32(node), st.Labels)
		}
		want := st.TermLengthsAfter(m, p, from, to)
		st.Move(p, from, to)
		for _, member := range members {
			st.Labels[member] = uint16(to)
		}
		recounted := model.NewState(st.Objective, st.Labels, slices.Clone(st.Blocks), counts.MatrixStorage{}, gatherers, nil)
		if got, kept := recounted.TermLengths(), st.TermLengths(); !floats.EqualApprox(got, want, 1e-9) || !floats.EqualApprox(got, kept, 1e-9) {
			t.Fatalf("move %d of %d nodes: the terms are %v recounted, %v by their changes and %v by the totals", move, len(members), got, want, kept)
		}
	}
	before := st.Length()
	if after := st.Compacted(bulk.Indices(len(st.Blocks)), counts.MatrixStorage{}, gatherers, nil).Length(); math.Abs(after-before) > 1e-6 {
		t.Fatalf("dropping empty blocks turned %v into %v", before, after)
	}
}

func TestEveryTermMatchesRecomputation(t *testing.T) {
	for _, directed := range []bool{false, true} {
		for _, structure := range []model.Structure{model.DegreeCorrected, model.Plain, model.Assortative, model.None} {
			for _, values := range []string{"", "gaussian", "poisson", "categorical"} {
				t.Run(fmt.Sprint(structure, " ", values, " directed=", directed), func(t *testing.T) {
					rng := rand.New(rand.NewPCG(2, 2))
					sizes := [][2]int{{12, 2}, {50, 4}, {60, 9}}
					if structure == model.DegreeCorrected && values != "poisson" {
						sizes = append(sizes, [2]int{1300, 1100}) // too many blocks for a dense table
					}
					for _, size := range sizes {
						g := modeltest.MessyGraph(t, rng, size[0], 5*size[0], directed)
						o, err := model.NewObjective(g, model.Model{Structure: structure, Values: modeltest.EvidenceOf(t, g, values)})
						if err != nil {
							t.Fatal(err)
						}
						checkMoves(t, scattered(o, rng, size[1]), rng)
					}
				})
			}
		}
	}
}

func TestTheAttributeTermMatchesRecomputation(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for trial := range 6 {
		attributes := model.NewAttributes(modeltest.RandomAttributes(rng, 80)...)
		o, err := model.NewObjective(modeltest.MessyGraph(t, rng, 80, 300, trial%2 == 0), model.Model{Attributes: attributes})
		if err != nil {
			t.Fatal(err)
		}
		checkMoves(t, scattered(o, rng, 2+2*trial), rng)
	}
}

// Drawn one at a time from Pólya's urn, the observations have the probability that the term gives them.
func TestTheAttributeTermIsThatOfAnUrn(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	g, list := modeltest.MessyGraph(t, rng, 90, 300, false), modeltest.RandomAttributes(rng, 90)
	p, want := model.Partition{Blocks: modeltest.EveryLabelUsed(rng, 90, 3)}, 0.0
	for _, a := range list {
		shares, _ := a.Shares()
		var drawn [3][8]float64
		for node, block := range p.Blocks {
			for _, own := range a.TraitsOf(int32(node)) {
				for range own.Count {
					want -= (1 - a.Overlap) * math.Log((a.Strength*shares[own.Key]+drawn[block][own.Key])/(a.Strength+floats.Sum(drawn[block][:]))/shares[own.Key])
					drawn[block][own.Key]++
				}
			}
		}
	}
	with, _ := model.Measure(g, model.Model{Attributes: model.NewAttributes(list...)}, p)
	without, _ := model.Measure(g, model.Model{}, p)
	if !(math.Abs(with-without-want) < 1e-8) {
		t.Errorf("the attributes add %v nats, want %v", with-without, want)
	}
}

func TestTermsOfAHierarchyMatchRecomputation(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for trial := range 16 {
		o, err := model.NewObjective(modeltest.MessyGraph(t, rng, 150, 700, trial%2 == 0), model.Model{})
		if err != nil {
			t.Fatal(err)
		}
		var levels model.Hierarchy
		for level, blocks := range []int{40, 9, 3} {
			levels = append(levels, scattered(o, rng, blocks))
			o = model.UpperObjective(levels[level].BlockGraph())
		}
		levels[1].PlaceUnder(levels[2])
		levels[0].PlaceUnder(levels[1])
		checkMoves(t, levels[trial/2%3], rng)
	}
}
