package sbm_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

const plantedDegree = 40

// plantedShares draws each edge by its two blocks and then a node of each.
type plantedShares struct {
	nodes, blocks int
	mixed, noise  float64
	// shift makes roles: block r links to block r+shift.
	shift              int
	directed, twoSided bool
}

func (o plantedShares) draw(seed uint64) (list graph.EdgeList, shares []map[int32]float64) {
	rng := rand.New(rand.NewPCG(seed, 1))
	list.Directed = o.directed
	holders := [2][][]int32{make([][]int32, o.blocks), make([][]int32, o.blocks)}
	for node := range o.nodes {
		own, side := map[int32]float64{int32(node % o.blocks): 1}, 0
		if rng.Float64() < o.mixed {
			share := float64(3+rng.IntN(5)) / 10
			own = map[int32]float64{int32(node % o.blocks): share, int32((node + 1 + rng.IntN(o.blocks-1)) % o.blocks): 1 - share}
		}
		if o.twoSided {
			side = 2 * node / o.nodes
			list.Sides = append(list.Sides, uint8(side))
		}
		for block, share := range own {
			holders[side][block] = append(holders[side][block], slices.Repeat([]int32{int32(node)}, int(math.Round(10*share)))...)
		}
		list.Names, shares = append(list.Names, strconv.Itoa(node)), append(shares, own)
	}
	if !o.twoSided {
		holders[1] = holders[0]
	}
	seen := map[graph.Edge]bool{}
	for range o.nodes * plantedDegree / 2 {
		r := rng.IntN(o.blocks)
		s := (r + o.shift) % o.blocks
		if rng.Float64() < o.noise {
			s = rng.IntN(o.blocks)
		}
		e := graph.Edge{From: holders[0][r][rng.IntN(len(holders[0][r]))], To: holders[1][s][rng.IntN(len(holders[1][s]))]}
		if !o.directed && e.From > e.To {
			e.From, e.To = e.To, e.From
		}
		if e.From != e.To && !seen[e] {
			seen[e], list.Edges = true, append(list.Edges, e)
		}
	}
	return list, shares
}

func fitMixed(t *testing.T, list graph.EdgeList, options sbm.Options) *sbm.Result {
	t.Helper()
	list.Edges = slices.Clone(list.Edges)
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	options.Mixed = true
	r, err := sbm.Fit(t.Context(), g, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// matchBlocks returns the planted block that most of each fitted block's pure nodes have.
func matchBlocks(r *sbm.Result, shares []map[int32]float64) []int32 {
	match := make([]int32, r.Blocks)
	for block := range match {
		votes := make([]int, len(shares))
		for node, own := range r.Block {
			for planted := range shares[node] {
				if int(own) == block && len(shares[node]) == 1 {
					votes[planted]++
				}
			}
		}
		match[block] = int32(slices.Index(votes, slices.Max(votes)))
	}
	return match
}

func TestMixedFindsPlantedShares(t *testing.T) {
	for name, o := range map[string]plantedShares{
		"communities":    {nodes: 1500, blocks: 6, mixed: 1.0 / 3, noise: 0.15},
		"directed roles": {nodes: 1200, blocks: 4, mixed: 1.0 / 3, noise: 0.1, shift: 1, directed: true},
		"two sides":      {nodes: 1600, blocks: 3, mixed: 1.0 / 3, noise: 0.1, twoSided: true},
	} {
		t.Run(name, func(t *testing.T) {
			list, shares := o.draw(1)
			r := fitMixed(t, list, sbm.Options{})
			if o.twoSided {
				o.blocks *= 2
			}
			if r.Blocks != o.blocks {
				t.Fatalf("found %d blocks, want %d", r.Blocks, o.blocks)
			}
			match, truth := matchBlocks(r, shares), make([][]int32, o.nodes)
			var covered, all float64
			for node, own := range shares {
				blocks, _ := r.Memberships.Of(node)
				for block, share := range own {
					truth[node] = append(truth[node], block+int32(o.blocks*r.Graph.Side(node)))
					if len(own) == 1 {
						continue
					}
					all++
					rank := slices.IndexFunc(blocks, func(b uint16) bool { return match[b] == block })
					if i := int(r.Memberships.Starts[node]) + rank; rank >= 0 && float64(r.Mixture.Lower[i]) <= share && share <= float64(r.Mixture.Upper[i]) {
						covered++
					}
				}
			}
			nmi, err := sbm.OverlappingNMI(r.Groups(), truth)
			t.Logf("overlapping NMI %.3f, coverage %.3f, gain %.0f", nmi, covered/all, r.Mixture.Gain)
			if err != nil || nmi < 0.9 || covered/all < 0.9 || covered/all > 0.99 || !r.Converged {
				t.Errorf("want an NMI of 0.9, coverage of 90 to 99%% and convergence (%t, %v)", r.Converged, err)
			}
		})
	}
}

func TestMixedInventsNoMixing(t *testing.T) {
	for noise, blocks := range map[float64]int{0.3: 5, 1: 1} {
		list, _ := plantedShares{nodes: 800, blocks: 5, noise: noise}.draw(2)
		r := fitMixed(t, list, sbm.Options{})
		if extra := len(r.Memberships.Blocks) - len(r.Block); r.Blocks != blocks || extra >= len(r.Block)/50 || r.Mixture.Gain >= 5 {
			t.Errorf("at noise %v: %d blocks, %d second shares and a gain of %.0f", noise, r.Blocks, extra, r.Mixture.Gain)
		}
	}
}

func TestMixedKeepsCirclesWholeUnderTooManyBlocks(t *testing.T) {
	o := plantedShares{nodes: 600, blocks: 3, mixed: 0.3, noise: 0.1}
	list, _ := o.draw(8)
	chosen, right, more := fitMixed(t, list, sbm.Options{}), fitMixed(t, list, sbm.Options{Blocks: 3}), fitMixed(t, list, sbm.Options{Blocks: 6})
	if !reflect.DeepEqual(chosen.Memberships, right.Memberships) {
		t.Error("giving the number that the data choose changes the shares")
	}
	if sizes := more.Sizes(); len(sizes) != 6 || sizes[0]+sizes[1]+sizes[2] < 570 || !more.Mixture.Communities {
		t.Errorf("six blocks have the sizes %v", sizes)
	}
}

func TestMixedIgnoresThreadsAndTheUnitOfCounts(t *testing.T) {
	list, _ := plantedShares{nodes: 600, blocks: 3, mixed: 0.3, noise: 0.1}.draw(3)
	var fits []*sbm.Result
	for threads, unit := range []float64{1, 4} {
		list.Values = &graph.Column{Name: "count"}
		for i := range list.Edges {
			list.Values.Numbers = append(list.Values.Numbers, unit*float64(1+i%3))
		}
		fits = append(fits, fitMixed(t, list, sbm.Options{Threads: threads + 1}))
	}
	if !reflect.DeepEqual(fits[0].Memberships, fits[1].Memberships) || !reflect.DeepEqual(fits[0].Mixture, fits[1].Mixture) {
		t.Error("the fits differ")
	}
}

func TestMixedSharesFollowTheCounts(t *testing.T) {
	o := plantedShares{nodes: 600, blocks: 2, twoSided: true, noise: 0.05}
	list, _ := o.draw(4)
	list.Edges = slices.DeleteFunc(list.Edges, func(e graph.Edge) bool { return e.From == 0 })
	list.Values = &graph.Column{Name: "count", Numbers: slices.Repeat([]float64{1}, len(list.Edges))}
	for word := range int32(40) { // as many words of each topic, those of one three times as often
		list.Edges, list.Values.Numbers = append(list.Edges, graph.Edge{To: 300 + word}), append(list.Values.Numbers, float64(1+2*(word%2)))
	}
	r := fitMixed(t, list, sbm.Options{Blocks: 2})
	if blocks, shares := r.Memberships.Of(0); int32(blocks[0]) != r.Block[1] || math.Abs(float64(shares[0])-0.75) > 0.05 {
		t.Errorf("the document has shares %v of blocks %v, want 0.75 of block %d", shares, blocks, r.Block[1])
	}
	for document := range 2 {
		words := r.Mixture.Telling[r.Block[2+document]]
		if len(words) == 0 || slices.ContainsFunc(words, func(word int32) bool { return word < 300 || int(word%2) != document }) {
			t.Errorf("topic %d has the words %v", document, words)
		}
	}
}

// minorPairs pairs each mixed node with the pure nodes of its smaller block, and gives the edges that they
// should have. Largest shares alone would expect almost none.
func (o plantedShares) minorPairs(shares []map[int32]float64) (pairs []graph.Edge, edges float64) {
	for node, own := range shares {
		for other, theirs := range shares {
			for block, share := range own {
				if share < 0.45 && theirs[block] == 1 {
					pairs = append(pairs, graph.Edge{From: int32(node), To: int32(other)})
					edges -= math.Expm1(-plantedDegree / float64(o.nodes) * (o.noise + (1-o.noise)*float64(o.blocks)*share))
				}
			}
		}
	}
	return pairs, edges
}

func TestMixedFitIsUsedByShares(t *testing.T) {
	o := plantedShares{nodes: 900, blocks: 3, mixed: 0.4, noise: 0.1}
	list, shares := o.draw(5)
	r := fitMixed(t, list, sbm.Options{})
	match := matchBlocks(r, shares)
	pairs, want := o.minorPairs(shares)
	t.Run("predict", func(t *testing.T) {
		p, err := r.Predict(t.Context(), pairs, sbm.PredictOptions{BlocksOnly: true})
		if err != nil {
			t.Fatal(err)
		}
		got := 0.0
		for _, chance := range p.Probabilities {
			got += chance
		}
		if math.Abs(got/want-1) > 0.08 {
			t.Errorf("expects %.0f edges, want %.0f", got, want)
		}
	})
	t.Run("simulate", func(t *testing.T) {
		twin, err := r.Simulate(t.Context(), sbm.TwinOptions{})
		if err != nil {
			t.Fatal(err)
		}
		g, err := twin.Graph(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		got := len(slices.DeleteFunc(slices.Clone(pairs), func(e graph.Edge) bool { return !g.HasEdge(int(e.From), int(e.To)) }))
		if math.Abs(float64(got)/want-1) > 0.08 || g.LoopCount() > 0 {
			t.Errorf("draws %d edges, want %.0f, and %d loops", got, want, g.LoopCount())
		}
	})
	t.Run("assign", func(t *testing.T) {
		fresh := graph.EdgeList{Names: []string{"new"}}
		for planted, wanted := range []int{30, 10} {
			for node, own := range shares {
				if own[int32(planted)] == 1 && wanted > 0 {
					fresh.Edges, fresh.Names = append(fresh.Edges, graph.Edge{To: int32(len(fresh.Names))}), append(fresh.Names, strconv.Itoa(node))
					wanted--
				}
			}
		}
		g, err := graph.New(fresh)
		if err != nil {
			t.Fatal(err)
		}
		a, err := r.Assign(t.Context(), g, sbm.AssignOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if blocks, got := a.Memberships.Of(0); len(blocks) != 2 || match[blocks[0]] != 0 || match[blocks[1]] != 1 || math.Abs(float64(got[0])-0.75) > 0.05 {
			t.Errorf("got shares %v of blocks %v", got, blocks)
		}
	})
}

func TestMixedRefusals(t *testing.T) {
	list, _ := plantedShares{nodes: 60, blocks: 2}.draw(6)
	list.Values = &graph.Column{Name: "sign", Numbers: slices.Repeat([]float64{-1}, len(list.Edges))}
	list.Values.Numbers[0] = 1
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	for want, options := range map[string]sbm.Options{
		"nested": {Nested: true}, "structure": {Structure: sbm.Plain}, "pinned": {Fixed: make([]int32, 60)},
		"at most": {Blocks: sbm.MaxMixedBlocks + 1}, "not positive": {}, "pool": {Chain: 1}, "attributes": {Attributes: []string{"age"}},
	} {
		options.Mixed = true
		if _, err := sbm.Fit(t.Context(), g, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %q", err, want)
		}
	}
}

// Tiny multigraphs have loops, lone nodes and blocks without edges.
func TestMixedTakesAnyTinyGraph(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for trial := range 150 {
		nodes := 2 + rng.IntN(9)
		list := graph.EdgeList{Directed: rng.IntN(2) == 0}
		for node := range nodes {
			if list.Names = append(list.Names, strconv.Itoa(node)); trial%3 == 0 {
				list.Sides = append(list.Sides, uint8(2*node/nodes))
			}
		}
		first := (nodes + 1) / 2
		for range 1 + rng.IntN(20) {
			e := graph.Edge{From: rng.Int32N(int32(nodes)), To: rng.Int32N(int32(nodes))}
			if list.Sides != nil {
				e = graph.Edge{From: rng.Int32N(int32(first)), To: int32(first + rng.IntN(nodes-first))}
			}
			list.Edges = append(list.Edges, e)
		}
		options := sbm.Options{Blocks: rng.IntN(first + 1), Threads: 1, Effort: 0.3}
		r := fitMixed(t, list, options)
		if slices.Min(r.Sizes()) == 0 || options.Blocks > 0 && list.Sides == nil && r.Blocks != options.Blocks || math.IsNaN(r.Mixture.Gain-r.Mixture.Gain) {
			t.Fatalf("trial %d: sizes %v for %d blocks, gain %v", trial, r.Sizes(), options.Blocks, r.Mixture.Gain)
		}
		for node := range nodes {
			blocks, shares := r.Memberships.Of(node)
			total := float32(0)
			for rank, share := range shares {
				if i := int(r.Memberships.Starts[node]) + rank; r.Mixture.Lower[i] >= 0 && r.Mixture.Lower[i] <= share && share <= r.Mixture.Upper[i] {
					total += share
				}
			}
			if int32(blocks[0]) != r.Block[node] || math.Abs(float64(total)-1) > 1e-4 {
				t.Fatalf("trial %d: node %d of block %d has shares %v of %v", trial, node, r.Block[node], shares, blocks)
			}
		}
		if _, err := r.Check(t.Context(), nil, sbm.CheckOptions{Simulations: 2, Threads: 1}); err != nil {
			t.Fatalf("trial %d: %v", trial, err)
		}
	}
}

func TestOverlappingNMI(t *testing.T) {
	// {0,1,2} and {2,3} against {0,1} and {2,3}, of 6 nodes. The entropies are in nats for all nodes.
	a, b := [][]int32{{0}, {0}, {0, 1}, {1}, nil, nil}, [][]int32{{7}, {7}, {5}, {5}, nil, nil}
	half, third := 6*math.Ln2, 2*math.Log(3)+4*math.Log(1.5)
	mutual := half + third - (2*math.Log(3) + math.Log(6) + 3*math.Ln2)
	if got, err := sbm.OverlappingNMI(a, b); err != nil || math.Abs(got-(mutual+third)/(half+third)) > 1e-12 {
		t.Errorf("got %v, %v", got, err)
	}
	if got, _ := sbm.OverlappingNMI([][]int32{{0}, {0}, nil, nil}, [][]int32{nil, nil, {0}, {0}}); got != 0 {
		t.Errorf("a group and its complement have %v", got)
	}
}
