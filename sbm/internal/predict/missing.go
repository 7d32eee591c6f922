package predict

import (
	"container/heap"
	"context"
	"errors"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

const (
	// spareCandidates is how many pairs each draw proposes beyond twice those asked for.
	spareCandidates = 4096
	// leadingBlocks bounds the blocks among which pairs with no edge at all are searched.
	leadingBlocks = 512
)

// pairKey packs a pair so that keys sort as pairs do.
func pairKey(pair graph.Edge) uint64 { return uint64(pair.From)<<32 | uint64(pair.To) }

// candidates returns, in order and once each, the best unjoined pairs of every view and of the closure.
func (p *Predictor) candidates(ctx context.Context, depth int) []graph.Edge {
	weights := [2][]float64{p.Out, p.In}
	if p.PairsGiven {
		weights = [2][]float64{}
		for node := range int32(len(p.Block)) {
			activities := p.activitiesOf(node)
			weights[0], weights[1] = append(weights[0], activities[0]), append(weights[1], activities[1])
		}
	}
	senders, receivers := highest(weights[0], len(p.Block)), highest(weights[1], len(p.Block))
	keys := p.closure.candidates(ctx, depth)
	for views := range slices.Chunk(append([]*blockView{p.likeliest}, p.further...), p.Pool.Workers()) {
		found := make([][]uint64, len(views))
		p.Pool.Run(len(views), func(_, i int) {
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

// pairQueue yields a view's pairs of nodes from the highest rate down. With each
// block's members sorted by propensity, or by activity where values rank the pairs, a pair's successors are its neighbours
// in the grid of its two blocks.
type pairQueue struct {
	*Predictor
	senders, receivers [][]int32
	cells              []gridCell
}

// gridCell is the pair of the row-th sender of one block and the column-th receiver of another.
type gridCell struct {
	score, rate float64
	row, column int32
	from, to    uint16
}

func (p *Predictor) newPairQueue(view *blockView, senders, receivers []int) *pairQueue {
	q := &pairQueue{Predictor: p, senders: view.members(senders), receivers: view.members(receivers)}
	oneWay, sides := fitted.RunsOneWay(p.Graph), view.table.sides
	start := func(from, to int32) {
		if view.table.bipartite && sides[from] == sides[to] || oneWay && sides[from] == 1 {
			return
		}
		q.offer(gridCell{from: uint16(from), to: uint16(to), rate: float64(view.rate(uint16(from), uint16(to)))}, 0, 0)
	}
	for _, pair := range view.table.edges.Pairs {
		start(pair.From, pair.To)
	}
	peaks := make([]float64, view.table.blocks())
	for node, block := range view.labels {
		peaks[block] = max(peaks[block], p.Out[node], p.In[node])
	}
	leading := highest(peaks, leadingBlocks)
	for _, from := range leading {
		for _, to := range leading {
			if (view.table.Directed || from <= to) && view.table.edges.Find(int32(from), int32(to)) < 0 {
				start(int32(from), int32(to))
			}
		}
	}
	return q
}

// members deals nodes into their blocks, keeping their order.
func (v *blockView) members(nodes []int) [][]int32 {
	members := make([][]int32, v.table.blocks())
	for _, node := range nodes {
		members[v.labels[node]] = append(members[v.labels[node]], int32(node))
	}
	return members
}

func (q *pairQueue) pairOf(c gridCell) graph.Edge {
	return graph.Edge{From: q.senders[c.from][c.row], To: q.receivers[c.to][c.column]}
}

func (q *pairQueue) offer(c gridCell, row, column int32) {
	if int(row) < len(q.senders[c.from]) && int(column) < len(q.receivers[c.to]) {
		c.row, c.column = row, column
		if pair := q.pairOf(c); q.PairsGiven {
			c.score = q.Values.Mean(int(c.from), int(c.to), q.activitiesOf(pair.From)[0]+q.activitiesOf(pair.To)[1])
		} else {
			c.score = c.rate * q.product(pair)
		}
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

// Missing returns the n likeliest pairs that the graph does not join.
func (p *Predictor) Missing(ctx context.Context, n int) (*Predictions, error) {
	if p.Layers != nil {
		return p.missingInLayers(ctx, n)
	}
	byValue := p.PairsGiven
	if byValue && (p.Values == nil || p.Values.Labels() != nil) {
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
	return p.Predict(ctx, pairs, nil)
}
