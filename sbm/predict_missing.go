package sbm

import (
	"cmp"
	"container/heap"
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
)

const (
	// MaxMissingEdges is the most pairs that MissingEdges lists.
	MaxMissingEdges = 10_000_000
	// spareCandidates is how many pairs each draw proposes beyond twice those asked for.
	spareCandidates = 4096
	// leadingBlocks bounds the blocks among which pairs with no edge at all are searched.
	leadingBlocks = 512
)

// MissingEdges returns the n likeliest pairs of distinct nodes that the fitted
// graph does not join, likeliest first, or all of them if there are fewer. Under
// the structure None they are the unlisted pairs with the highest expected value.
//
// It does not visit all pairs: each draw of the blocks proposes its best ones
// in order, as do shared neighbours, and those are scored as by [Result.Predict].
func (r *Result) MissingEdges(ctx context.Context, n int, options PredictOptions) (*Predictions, error) {
	if n < 1 || n > MaxMissingEdges {
		return nil, errors.New("the number of missing edges must be from 1 to 10,000,000")
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	p, err := r.newPredictor(ctx, options, pool)
	if err != nil {
		return nil, err
	}
	byValue := r.Options.Structure == None
	if byValue && (p.values == nil || p.values.Labels() != nil) {
		return nil, errors.New("a fit with structure none ranks unlisted pairs by their expected value, and this one has no numeric values")
	}
	candidates := p.candidates(ctx, 2*n+spareCandidates)
	var scores []float64
	if byValue {
		scores = p.expectedValues(ctx, candidates, nil)
	} else {
		scores = p.probabilities(ctx, candidates, nil)
	}
	best := highest(scores, n)
	pairs := make([]graph.Edge, len(best))
	for i, candidate := range best {
		pairs[i] = candidates[candidate]
	}
	return p.predict(ctx, pairs, nil)
}

// pairKey packs a pair so that keys sort as pairs do.
func pairKey(pair graph.Edge) uint64 { return uint64(pair.From)<<32 | uint64(pair.To) }

// candidates returns, in order and once each, the best unjoined pairs of every view and of the closure.
func (p *predictor) candidates(ctx context.Context, depth int) []graph.Edge {
	senders, receivers := byPropensity(p.out), byPropensity(p.in)
	keys := p.closure.candidates(ctx, depth)
	for views := range slices.Chunk(append([]*blockView{p.fitted}, p.further...), p.pool.Workers()) {
		found := make([][]uint64, len(views))
		p.pool.Run(len(views), func(_, i int) {
			found[i] = p.newPairQueue(views[i], senders, receivers).take(ctx, depth)
		})
		keys = append(keys, slices.Concat(found...)...)
		slices.Sort(keys)
		keys = slices.Compact(keys)
	}
	pairs := make([]graph.Edge, len(keys))
	for i, key := range keys {
		pairs[i] = graph.Edge{From: int32(key >> 32), To: int32(key)}
	}
	return pairs
}

func byPropensity(propensities []float32) []int32 {
	nodes := make([]int32, len(propensities))
	for i := range nodes {
		nodes[i] = int32(i)
	}
	slices.SortFunc(nodes, func(a, b int32) int {
		return cmp.Or(cmp.Compare(propensities[b], propensities[a]), cmp.Compare(a, b))
	})
	return nodes
}

// pairQueue yields a view's pairs of nodes from the highest rate down. With each
// block's members sorted by propensity, a pair's successors are its neighbours
// in the grid of its two blocks.
type pairQueue struct {
	*predictor
	senders, receivers [][]int32
	cells              []gridCell
}

// gridCell is the pair of the row-th sender of one block and the column-th receiver of another.
type gridCell struct {
	score, rate float64
	row, column int32
	from, to    uint16
}

func (p *predictor) newPairQueue(view *blockView, senders, receivers []int32) *pairQueue {
	q := &pairQueue{predictor: p, senders: view.members(senders), receivers: view.members(receivers)}
	oneWay, sides := runsOneWay(p.Graph), view.table.sides
	start := func(from, to int32) {
		if view.table.bipartite && sides[from] == sides[to] || oneWay && sides[from] == 1 {
			return
		}
		cell := gridCell{from: uint16(from), to: uint16(to), rate: float64(view.rate(uint16(from), uint16(to)))}
		if p.Options.Structure == None {
			cell.rate = p.values.Mean(int(from), int(to), 0)
		}
		q.offer(cell, 0, 0)
	}
	for _, pair := range view.table.pairs.Pairs {
		start(pair.From, pair.To)
	}
	peaks := make([]float64, view.table.blocks())
	for node, block := range view.labels {
		peaks[block] = max(peaks[block], float64(p.out[node]), float64(p.in[node]))
	}
	leading := highest(peaks, leadingBlocks)
	for _, from := range leading {
		for _, to := range leading {
			if (view.table.directed || from <= to) && view.table.pairs.Find(int32(from), int32(to)) < 0 {
				start(int32(from), int32(to))
			}
		}
	}
	return q
}

// runsOneWay reports whether a graph is directed from its first side to its second,
// as any two-sided edge list is. The reversed pairs are then not candidates for an edge.
func runsOneWay(g *graph.Graph) bool {
	if !g.Directed() || !g.Bipartite() {
		return false
	}
	for node := g.SideCounts()[0]; node < g.NodeCount(); node++ {
		if len(g.Out(node)) > 0 {
			return false
		}
	}
	return true
}

// members deals nodes into their blocks, keeping their order.
func (v *blockView) members(nodes []int32) [][]int32 {
	members := make([][]int32, v.table.blocks())
	for _, node := range nodes {
		members[v.labels[node]] = append(members[v.labels[node]], node)
	}
	return members
}

func (q *pairQueue) pairOf(c gridCell) graph.Edge {
	return graph.Edge{From: q.senders[c.from][c.row], To: q.receivers[c.to][c.column]}
}

func (q *pairQueue) offer(c gridCell, row, column int32) {
	if int(row) < len(q.senders[c.from]) && int(column) < len(q.receivers[c.to]) {
		c.row, c.column = row, column
		c.score = c.rate * q.product(q.pairOf(c))
		heap.Push(q, c)
	}
}

// take returns up to n unjoined pairs, as keys.
func (q *pairQueue) take(ctx context.Context, n int) []uint64 {
	var keys []uint64
	for visited := 0; len(keys) < n && len(q.cells) > 0 && (visited%4096 != 0 || ctx.Err() == nil); visited++ {
		c := heap.Pop(q).(gridCell)
		if c.from == c.to && !q.Graph.Directed() { // the grid is symmetric, so half of it will do
			if c.column == c.row {
				q.offer(c, c.row+1, c.row+1)
			}
		} else if c.column == 0 {
			q.offer(c, c.row+1, 0)
		}
		q.offer(c, c.row, c.column+1)
		pair := q.pairOf(c)
		if !q.Graph.Directed() && pair.From > pair.To {
			pair.From, pair.To = pair.To, pair.From
		}
		if pair.From != pair.To && !q.Graph.HasEdge(int(pair.From), int(pair.To)) {
			keys = append(keys, pairKey(pair))
		}
	}
	return keys
}

func (q *pairQueue) Len() int           { return len(q.cells) }
func (q *pairQueue) Less(i, j int) bool { return q.cells[i].score > q.cells[j].score }
func (q *pairQueue) Swap(i, j int)      { q.cells[i], q.cells[j] = q.cells[j], q.cells[i] }
func (q *pairQueue) Push(cell any)      { q.cells = append(q.cells, cell.(gridCell)) }

func (q *pairQueue) Pop() any {
	last := q.cells[len(q.cells)-1]
	q.cells = q.cells[:len(q.cells)-1]
	return last
}
