package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/netfit/netfit/sbm"
)

const (
	maxMoves       = 20_000
	maxTransitions = 5_000
)

// timeColumns follows the nodes through the windows that have edges, each named by its place among those.
// Between two windows in which it has edges, a node rests in the block in which it was last seen.
type timeColumns struct {
	Windows []int `json:"windows"`
	// Starts holds their times, if those are known.
	Starts []string `json:"starts"`
	// Totals holds, for each window and block, the nodes that are seen, that rest, and that stay from the window before.
	Totals integers `json:"totals"`
	// Moves holds the window, from, to and nodes of the largest moves, and Changes counts the nodes of all.
	Moves   integers `json:"moves"`
	Changes int      `json:"changes"`
	// Spells holds each listed node's last window and number of spells, and then each spell's first window and block.
	Spells integers `json:"spells"`
	// Transitions holds the likeliest of so many, as pairs with no edges.
	Transitions     pairColumns `json:"transitions"`
	TransitionCount int         `json:"transitionCount"`
}

func listTime(r *sbm.Result, listed []int32) *timeColumns {
	t := r.Timeline
	if t == nil {
		return nil
	}
	c := &timeColumns{Transitions: listTransitions(t.Transitions), TransitionCount: len(t.Transitions)}
	for _, l := range r.Layering.Layers {
		c.Windows = append(c.Windows, l.Window)
	}
	slices.Sort(c.Windows)
	c.Windows = slices.Compact(c.Windows)
	c.addFlows(r)
	for _, node := range listed {
		starts := spellStarts(t, int(node))
		c.Spells.add(c.placeOf(t.Windows[t.First[node+1]-1]))
		c.Spells.add(len(starts))
		for _, entry := range starts {
			c.Spells.add(c.placeOf(t.Windows[entry]))
			c.Spells.add(int(t.Block[entry]))
		}
	}
	return c
}

func (c *timeColumns) placeOf(window int32) int {
	place, _ := slices.BinarySearch(c.Windows, int(window))
	return place
}

// spellStarts returns the entries at which a node is in another block than before.
func spellStarts(t *sbm.Timeline, node int) (entries []int32) {
	for entry := t.First[node]; entry < t.First[node+1]; entry++ {
		if entry == t.First[node] || t.Block[entry] != t.Block[entry-1] {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (c *timeColumns) addFlows(r *sbm.Result) {
	type total struct{ seen, resting, staying int }
	t, totals, moves := r.Timeline, make([]total, len(c.Windows)*r.Blocks), map[[3]int]int{}
	for node := range r.Block {
		last, from := -1, -1
		for entry := t.First[node]; entry < t.First[node+1] && r.Graph.Degree(node) > 0; entry++ {
			window, to := c.placeOf(t.Windows[entry]), int(t.Block[entry])
			for gap := last + 1; from >= 0 && gap < window; gap++ {
				totals[gap*r.Blocks+from].resting++
				totals[gap*r.Blocks+from].staying++
			}
			if totals[window*r.Blocks+to].seen++; from == to {
				totals[window*r.Blocks+to].staying++
			} else if from >= 0 {
				moves[[3]int{window, from, to}]++
				c.Changes++
			}
			last, from = window, to
		}
	}
	for _, own := range totals {
		c.Totals.add(own.seen, own.resting, own.staying)
	}
	largest := slices.SortedFunc(maps.Keys(moves), func(a, b [3]int) int { return cmp.Or(moves[b]-moves[a], slices.Compare(a[:], b[:])) })
	for _, move := range largest[:min(len(largest), maxMoves)] {
		c.Moves.add(move[0], move[1], move[2], moves[move])
	}
}

func listTransitions(all []sbm.Transition) pairColumns {
	rows := make([]sbm.Pair, len(all))
	for i, t := range all {
		rows[i] = sbm.Pair{From: t.From, To: t.To, Parameter: "chance", Estimate: t.Estimate}
	}
	slices.SortStableFunc(rows, func(a, b sbm.Pair) int { return cmp.Compare(b.Value, a.Value) })
	return listPairs(rows[:min(len(rows), maxTransitions)], maxTransitions, maxTransitions)
}

// countedByCommonest returns the pooled pairs of a timed fit, with each edge counted between its
// ends' commonest blocks, where the figures draw it. The fit counts it between their blocks of the time.
func countedByCommonest(r *sbm.Result) []sbm.Pair {
	edges := map[[2]int]int{}
	for _, e := range r.Graph.Edges() {
		edges[pairKey(r, int(r.Block[e.From]), int(r.Block[e.To]))]++
	}
	rows, each := slices.Clone(r.Pairs), rowsPerPair(r.Pairs)
	for own := range slices.Chunk(rows, each) {
		key := pairKey(r, own[0].From, own[0].To)
		for i := range own {
			own[i].Edges = edges[key]
		}
		delete(edges, key)
	}
	for _, key := range slices.SortedFunc(maps.Keys(edges), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		for _, first := range r.Pairs[:each] {
			rows = append(rows, sbm.Pair{From: key[0], To: key[1], Parameter: first.Parameter, Edges: edges[key], Estimate: unknown})
		}
	}
	return rows
}

func pairKey(r *sbm.Result, from, to int) [2]int {
	if from > to && !r.Graph.Directed() {
		return [2]int{to, from}
	}
	return [2]int{from, to}
}
