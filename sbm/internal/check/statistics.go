package check

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm/internal/fitted"
)

// The statistics of a check.
const (
	meanDegree = iota
	degreeSD
	maxDegree
	clustering
	assortativity
	reciprocity
	valueMean
	valueSD
	statisticCount
)

var statisticNames = [statisticCount]string{
	"mean_degree", "degree_sd", "max_degree", "clustering", "assortativity", "reciprocity", "value_mean", "value_sd",
}

func statisticName(r *fitted.Model, statistic int) string {
	if statistic < statisticCount {
		return statisticNames[statistic]
	}
	return "same:" + r.Attributes[statistic-statisticCount].Name
}

// maxTestedPaths bounds the paths tested for closure. Past it, an evenly spread sample stands for all.
const maxTestedPaths = 100_000

// graphMeasures describes one graph. A statistic that does not apply is NaN.
type graphMeasures struct {
	// statistics ends with one for each of the fit's attributes.
	statistics []float64
	blocks     []DisconnectedBlock
}

func measure(ctx context.Context, r *fitted.Model, g *graph.Graph, stream random.Stream, pool *parallel.Pool) graphMeasures {
	s := slices.Concat(slices.Repeat([]float64{math.NaN()}, statisticCount), r.Attributes.Sameness(g))
	m := graphMeasures{statistics: s}
	if column := g.Values(); r.Values != nil && column != nil && column.Levels == nil {
		s[valueMean], s[valueSD] = stat.PopMeanStdDev(slices.DeleteFunc(slices.Clone(column.Numbers), math.IsNaN), nil)
	}
	if r.PairsGiven {
		return graphMeasures{statistics: s[:statisticCount]} // the pairs are given, not modelled
	}
	simple := newSimpleGraph(ctx, g)
	degrees := make([]float64, g.NodeCount())
	for _, edge := range g.Edges() {
		if edge.From != edge.To { // twins have no loops
			degrees[edge.From]++
			degrees[edge.To]++
		}
	}
	s[meanDegree], s[degreeSD] = stat.PopMeanStdDev(degrees, nil)
	s[maxDegree] = slices.Max(degrees)
	tasks := []func(){
		func() { s[clustering] = simple.clustering(g.Bipartite(), stream) },
		func() { s[assortativity], s[reciprocity] = simple.assortativity(), reciprocityOf(g, simple) },
	}
	if !g.Bipartite() {
		tasks = append(tasks, func() { m.blocks = simple.pieces(r.Block, r.Blocks) })
	}
	pool.Run(len(tasks), func(_, task int) {
		if ctx.Err() == nil {
			tasks[task]()
		}
	})
	return m
}

// simpleGraph is a graph without direction, loops or repeats.
type simpleGraph struct {
	starts     []uint32
	neighbours []int32
	firstSide  int32
}

// newSimpleGraph leaves the rest of the nodes without edges once the context has ended.
func newSimpleGraph(ctx context.Context, g *graph.Graph) simpleGraph {
	adjacency := g.Adjacency()
	s := simpleGraph{starts: make([]uint32, g.NodeCount()+1), neighbours: make([]int32, 0, len(adjacency.Neighbours)), firstSide: int32(g.SideCounts()[0])}
	for node := range g.NodeCount() {
		first := len(s.neighbours)
		if ctx.Err() == nil {
			run := append(s.neighbours, adjacency.Of(node)...)[first:]
			if g.Directed() {
				slices.Sort(run)
			}
			run = slices.DeleteFunc(slices.Compact(run), func(neighbour int32) bool { return int(neighbour) == node })
			s.neighbours = s.neighbours[:first+len(run)]
		}
		s.starts[node+1] = uint32(len(s.neighbours))
	}
	return s
}

func (s simpleGraph) nodes() int32 { return int32(len(s.starts) - 1) }

func (s simpleGraph) of(node int32) []int32 { return s.neighbours[s.starts[node]:s.starts[node+1]] }

// clustering returns the share of paths of two edges whose ends are joined. A
// bipartite graph has no triangles, so there it is the share of paths of three
// edges (Robins and Alexander's coefficient).
func (s simpleGraph) clustering(bipartite bool, stream random.Stream) float64 {
	// A path's middle is a node, or an edge, and it has one end in each list.
	middles := func(yield func(left, right int32) bool) {
		for node := range s.firstSide {
			if !bipartite {
				yield(node, node)
				continue
			}
			for _, neighbour := range s.of(node) {
				yield(node, neighbour)
			}
		}
	}
	// Each list leaves one neighbour out: the other end, or the other middle node.
	choices := func(left, right int32) (int, int) {
		if bipartite {
			return len(s.of(left)) - 1, len(s.of(right)) - 1
		}
		return len(s.of(left)), len(s.of(left)) - 1
	}
	paths := 0.0
	for left, right := range middles {
		rows, columns := choices(left, right)
		paths += float64(rows) * float64(columns)
	}
	stride := math.Ceil(paths / maxTestedPaths)
	var tested, closed, passed float64
	next := math.Floor(stride * stream.Float64())
	for left, right := range middles {
		rows, columns := choices(left, right)
		here := float64(rows) * float64(columns)
		for ; next < passed+here; next = math.Floor(stride * (tested + stream.Float64())) {
			place := min(int64(next-passed), int64(rows)*int64(columns)-1)
			row, column := int(place/int64(columns)), int(place%int64(columns))
			var first, last int32
			if bipartite {
				first, last = otherThan(s.of(left), row, right), otherThan(s.of(right), column, left)
			} else {
				first = s.of(left)[row]
				last = otherThan(s.of(left), column, first)
			}
			if _, joined := slices.BinarySearch(s.of(first), last); joined {
				closed++
			}
			tested++
		}
		passed += here
	}
	return closed / tested
}

// otherThan returns the i-th of a sorted list's nodes, less one that it holds.
func otherThan(nodes []int32, i int, skipped int32) int32 {
	if nodes[i] >= skipped {
		i++
	}
	return nodes[i]
}

// assortativity returns the correlation of the degrees at an edge's two ends.
// In a bipartite graph each end keeps to its side.
func (s simpleGraph) assortativity() float64 {
	ends := s.starts[s.firstSide]
	near, far := make([]float64, 0, ends), make([]float64, 0, ends)
	for node := range s.firstSide {
		for _, neighbour := range s.of(node) {
			near, far = append(near, float64(len(s.of(node)))), append(far, float64(len(s.of(neighbour))))
		}
	}
	return stat.Correlation(near, far, nil)
}

// reciprocityOf returns the share of a directed graph's joined pairs that have their reverse too.
func reciprocityOf(g *graph.Graph, simple simpleGraph) float64 {
	if !g.Directed() {
		return math.NaN()
	}
	ordered, last := 0.0, graph.Edge{}
	for _, edge := range g.Edges() {
		if edge.From != edge.To && edge != last {
			ordered++
		}
		last = edge
	}
	return (2*ordered - float64(len(simple.neighbours))) / ordered
}

// pieces counts the connected components within each block.
func (s simpleGraph) pieces(blockOf []int32, count int) []DisconnectedBlock {
	blocks := make([]DisconnectedBlock, count)
	seen := make([]bool, s.nodes())
	var piece []int32
	for root, block := range blockOf {
		if seen[root] {
			continue
		}
		seen[root], piece = true, append(piece[:0], int32(root))
		for i := 0; i < len(piece); i++ {
			for _, neighbour := range s.of(piece[i]) {
				if !seen[neighbour] && blockOf[neighbour] == block {
					seen[neighbour], piece = true, append(piece, neighbour)
				}
			}
		}
		b := &blocks[block]
		b.Block, b.Nodes, b.Pieces, b.Largest = int(block), b.Nodes+len(piece), b.Pieces+1, max(b.Largest, len(piece))
	}
	return blocks
}
