package mixed

import (
	"math"
	"sync/atomic"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/kernel"
)

const (
	// Every pair of blocks is given floorAffinity times the edges of chance, up to floorEdges, so that no rate is 0.
	floorAffinity, floorEdges = 0.01, 0.1
	// tallyUnits is the number of a tally's units in one edge end.
	tallyUnits = 1 << 24
)

// wiring holds the rates ω between blocks, as affinities: 1 is what chance gives.
//
// A node sees its edges by kind: the far end's block, plus the number of blocks if the edge comes in.
type wiring struct {
	blocks, kinds, stride int
	twoSided              bool
	sides                 []int
	dissolved             []bool
	// communities says that all pairs of distinct blocks share one rate.
	communities bool
	// edges holds those from each block to each. An undirected one stands both ways.
	edges []float64
	// affinities has a row of all kinds for each block, and roots their square roots in a padded row for each kind.
	affinities, roots []float32
}

func newWiring(g *graph.Graph, blocks int) wiring {
	w := wiring{blocks: blocks, kinds: blocks, stride: kernel.Pad(blocks), twoSided: g.Bipartite(), sides: make([]int, blocks), dissolved: make([]bool, blocks)}
	if g.Directed() {
		w.kinds *= 2
	}
	w.affinities, w.roots = make([]float32, blocks*w.kinds), make([]float32, w.kinds*w.stride)
	return w
}

func (w *wiring) directed() bool { return w.kinds > w.blocks }

// joinable reports whether two blocks may have edges.
func (w *wiring) joinable(from, to int) bool {
	return !w.dissolved[from] && !w.dissolved[to] && w.twoSided == (w.sides[from] != w.sides[to])
}

func (w *wiring) shared(from, to int) bool { return w.communities && from != to }

// margins returns the edges that leave and enter each block, and that leave each side.
func (w *wiring) margins() (out, in []float64, leaving [2]float64) {
	out, in = make([]float64, w.blocks), make([]float64, w.blocks)
	for from := range out {
		for to, edges := range w.edges[from*w.blocks:][:w.blocks] {
			out[from] += edges
			in[to] += edges
		}
		leaving[w.sides[from]] += out[from]
	}
	return out, in, leaving
}

// setEdges sets the rates at which so many edges are expected.
func (w *wiring) setEdges(edges []float64) {
	w.edges = edges
	out, in, leaving := w.margins()
	var strays, strayChance float64
	for from := range w.blocks {
		for to := range w.blocks {
			if w.shared(from, to) && w.joinable(from, to) && out[from] > 0 {
				strays, strayChance = strays+edges[from*w.blocks+to], strayChance+out[from]*in[to]/leaving[w.sides[from]]
			}
		}
	}
	for from := range w.blocks {
		for to := range w.blocks {
			var affinity float64
			if w.joinable(from, to) {
				count, chance := edges[from*w.blocks+to], out[from]*in[to]/leaving[w.sides[from]]
				if w.shared(from, to) {
					count, chance = strays, strayChance
				}
				if affinity = floorAffinity; chance > 0 {
					affinity = min(floorAffinity, floorEdges/chance) + count/chance
				}
			}
			root := float32(math.Sqrt(affinity))
			w.affinities[from*w.kinds+to], w.roots[to*w.stride+from] = float32(affinity), root
			if w.directed() {
				w.affinities[to*w.kinds+w.blocks+from], w.roots[(w.blocks+from)*w.stride+to] = float32(affinity), root
			}
		}
	}
}

// tally sums edge ends by their own block and their kind. It holds whole
// numbers, so that the order in which threads add to it does not matter.
type tally []atomic.Int64

// newTallies returns one for each thread while they are so small that threads would contend for one.
func (s *state) newTallies() []tally {
	const maxCells = 1 << 16
	cells := s.blocks * s.kinds
	tallies := make([]tally, min(len(s.solvers), 1+maxCells/cells))
	for i := range tallies {
		tallies[i] = make(tally, cells)
	}
	return tallies
}

// edgesOf takes each edge as the mean of what its two ends say.
func (w *wiring) edgesOf(tallies []tally) []float64 {
	edges, incoming := make([]float64, w.blocks*w.blocks), w.kinds-w.blocks
	for _, t := range tallies {
		for from := range w.blocks {
			for to := range w.blocks {
				edges[from*w.blocks+to] += float64(t[from*w.kinds+to].Load()+t[to*w.kinds+incoming+from].Load()) / (2 * tallyUnits)
			}
		}
	}
	return edges
}

// plainPairs counts each edge once, whatever its value, since predictions and twins are of which pairs are joined.
func (s *state) plainPairs() []Pair {
	s.weights = nil
	var pairs []Pair
	for cell, edges := range s.expectedEdges() {
		pair := Pair{cell / s.blocks, cell % s.blocks, edges}
		if !s.directed() && pair.From == pair.To {
			pair.Edges /= 2
		}
		if edges > 0 && (s.directed() || pair.From <= pair.To) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// setPairs undoes plainPairs.
func (w *wiring) setPairs(pairs []Pair) {
	edges := make([]float64, w.blocks*w.blocks)
	for _, pair := range pairs {
		edges[pair.From*w.blocks+pair.To] += pair.Edges
		if !w.directed() {
			edges[pair.To*w.blocks+pair.From] += pair.Edges
		}
	}
	w.setEdges(edges)
}
