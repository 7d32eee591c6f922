package model

import (
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
)

// Trajectories moves all of a node's copies at once, to their likeliest sequence of blocks under the wiring. A
// spell of several windows can so move, where each of its copies alone would cost two changes of block.
type Trajectories struct {
	*layerFactor
	rows         []kernel.Term
	scores, best []float32
	stays        []bool
	path         []int32
}

// NewTrajectories starts from a partition of the copies.
func NewTrajectories(g *graph.Graph, m Model, p Partition) *Trajectories {
	y := Model{prepared: m.prepared}.evidence(g).(*layering)
	l := newEmptyLikelihood(g, Model{}, y, p, tableRoom(g), nil)
	f := newLayerFactor(l, y, true) // the windows that the start does not suit have most to learn
	l.factors = []Factor{f}
	f.rates[f.layers] = nil
	return &Trajectories{layerFactor: f, scores: make([]float32, kernel.Pad(p.Count))}
}

// Run is some copies of one node, From one up To another.
type Run struct{ From, To int32 }

// Sweep visits each run that is not pinned, at the rates of the present blocks, and returns how many
// copies moved. A node changes with the given chance at each step, and none gets the barred block.
func (t *Trajectories) Sweep(runs []Run, chance float64, barred int32, pinned []bool) (moved int) {
	totals := t.Totals()
	byLayer := pairsByLayer(t.Pairs().Pairs, len(t.rates))
	for layer, rates := range t.rates {
		if rates != nil {
			rates.masses = massesIn(totals, t.Pairs().Pairs, byLayer.Members(int32(layer)))
		}
	}
	t.SetParameters(totals, counts.Totals{})
	entries := [2][]float32{slices.Repeat([]float32{Barred}, totals.Blocks), slices.Repeat([]float32{Barred}, totals.Blocks)}
	for r, size := range totals.Sizes() {
		if int32(r) != barred && size > 0 {
			entries[t.Sides[r]][r] = float32(math.Log(size / float64(len(t.Labels))))
		}
	}
	change := float32(math.Log(chance / (1 - chance)))
	for _, run := range runs {
		from := run.From
		if pinned != nil && pinned[from] {
			continue
		}
		for i, block := range t.likeliestPath(from, run.To, entries[t.Net.Side(from)], change) {
			if at := from + int32(i); block != int32(t.Labels[at]) {
				t.Move(at, block)
				moved++
			}
		}
	}
	return moved
}

// likeliestPath is Viterbi's algorithm for a run of copies, given the log chances of entering each block and of a change.
func (t *Trajectories) likeliestPath(from, to int32, entries []float32, change float32) []int32 {
	t.best, t.stays, t.path = append(t.best[:0], entries...), t.stays[:0], t.path[:0]
	leader := slices.Max(entries)
	for at := from; at < to; at++ {
		t.scoreCopy(at)
		leading := 0
		for r, entry := range entries {
			score := t.best[r] - leader
			stays := score >= change+entry
			if !stays {
				score = change + entry
			}
			if t.best[r], t.stays = score+t.scores[r], append(t.stays, stays); t.best[r] > t.best[leading] {
				leading = r
			}
		}
		leader, t.path = t.best[leading], append(t.path, int32(leading))
	}
	for i := len(t.path) - 1; i > 0; i-- {
		if t.stays[i*len(entries)+int(t.path[i])] {
			t.path[i-1] = t.path[i]
		}
	}
	return t.path
}

// scoreCopy sets the scores. Without a table it looks at the blocks that the copy is joined to, and rates the rest below those.
func (t *Trajectories) scoreCopy(at int32) {
	p := t.Gatherers[0].Gather(at, t.Labels)
	if t.table != nil {
		t.rows = t.appendRows(append(t.rows[:0], kernel.Term{Offset: t.table.ones}), at, p)
		kernel.Combine(t.scores, t.table.cells, t.rows)
		return
	}
	const mostLinks = 8
	clear(t.scores)
	var scores [mostLinks]float32
	links := p.Links[counts.HomeLink:min(len(p.Links), counts.HomeLink+mostLinks)]
	blockOf := func(i int) int32 {
		if block := t.Net.BlockOf(links[i].Key); links[i].Count > 0 && t.Sides[block] == t.Net.Side(at) {
			return block
		}
		return int32(t.Labels[at])
	}
	for i := range links {
		scores[i] = float32(t.score(at, p, blockOf(i)))
	}
	rest := slices.Min(scores[:len(links)]) - 1
	for i := range links {
		t.scores[blockOf(i)] = scores[i] - rest
	}
}
