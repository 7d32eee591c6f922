package search

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kmeans"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership/internal/spectral"
)

// A seeding picks the half of a block that a split starts from.
type seeding struct {
	name string
	// prepare does the work that all blocks share.
	prepare func(*level) cut
	// suits is nil where every block does.
	suits func(l *level, block int32) bool
	// free says that a failure uses up none of the block's tries.
	free bool
}

// A cut sets half[node] to 1 for those of a block's members that go. Different blocks may be cut at once.
type cut func(half []uint8, members []int32, stream random.Stream)

// fewBlocks is a number of blocks below which each split matters much.
const fewBlocks = 20

// seedHalves returns labels that give about half of each splitting block's nodes to its sibling.
// It counts each try as a failure, until it has paid.
func seedHalves(s *searcher, blocks []model.Block, sibling []int32) []uint16 {
	stream, prepared, cuts := s.nextStream(), make([]cut, len(s.seedings)), make([]cut, len(s.Blocks))
	for r := range cuts {
		if sibling[r] < 0 {
			continue
		}
		i := slices.IndexFunc(s.seedings, func(how seeding) bool { return how.suits == nil || how.suits(s.level, int32(r)) })
		if prepared[i] == nil {
			prepared[i] = s.seedings[i].prepare(s.level)
		}
		cuts[r] = prepared[i]
		blocks[r].Failures = min(blocks[r].Failures+uint8(bulk.OneIf(!s.seedings[i].free)), 100)
	}
	byBlock, half, labels := s.listMembers(), make([]uint8, s.NodeCount), slices.Clone(s.Labels)
	s.pool.Run(len(cuts), func(_, r int) {
		if cuts[r] == nil {
			return
		}
		members, moved, free := byBlock.Members(int32(r)), 0, int32(-1)
		cuts[r](half, members, stream.Fork(uint64(r)))
		for _, node := range members {
			if !s.isPinned(node) {
				labels[node] += uint16(half[node]) * uint16(int(sibling[r])-r)
				moved, free = moved+int(half[node]), node
			}
		}
		if moved%len(members) == 0 && free >= 0 {
			labels[free] ^= uint16(r) ^ uint16(sibling[r]) // neither half may be empty
		}
	})
	return labels
}

// cutByGrowth takes half of the block breadth first from a random member, which finds communities.
func cutByGrowth(l *level) cut {
	return func(half []uint8, members []int32, stream random.Stream) {
		home, goal, queue := l.Labels[members[0]], 0, make([]int32, 0, len(members))
		for _, node := range members {
			goal += 1 + len(l.Of(int(node)))
		}
		take := func(node int32) {
			if weight := 1 + len(l.Of(int(node))); goal > weight {
				half[node], goal, queue = 1, goal-2*weight, append(queue, node)
			}
		}
		for first, i, done := stream.IntN(len(members)), 0, 0; i < len(members) && goal > 0; i++ {
			if root := members[(first+i)%len(members)]; half[root] == 0 {
				take(root)
			}
			for ; done < len(queue) && goal > 0; done++ {
				for _, neighbour := range l.Of(int(queue[done])) {
					if l.Labels[neighbour] == home && half[neighbour] == 0 {
						take(neighbour)
					}
				}
			}
		}
	}
}

// degreeMayCut spares tight communities, and waits while blocks are few, when a split by degree traps the hubs together.
func degreeMayCut(l *level, r int32) bool {
	b := &l.Blocks[r]
	return (b.Failures > 0 || l.Occupied > fewBlocks) && 5*l.Inner(r) < 2*b.Volume() && l.stream.IntN(5) == 0
}

// cutByDegree takes the hubs that hold about half of the edge ends, which finds cores and their leaves.
func cutByDegree(l *level) cut {
	return func(half []uint8, members []int32, _ random.Stream) {
		degrees, ends := make([]int, len(members)), 0
		for i, node := range members {
			degrees[i] = len(l.Of(int(node)))
			ends += degrees[i]
		}
		slices.Sort(degrees)
		highestLeaf := 0
		for _, degree := range degrees {
			if ends -= 2 * degree; ends >= 0 {
				highestLeaf = degree
			}
		}
		for _, node := range members {
			half[node] = uint8(bulk.OneIf(len(l.Of(int(node))) > highestLeaf))
		}
	}
}

// edgesMayCut gives every other try to large blocks, where greedy moves from a rough seed freeze.
func edgesMayCut(l *level, r int32) bool {
	return l.Blocks[r].Failures%2 == 1 && l.Blocks[r].Volume()*fewBlocks > 2*l.EdgeCount && l.isCoarse()
}

// cutByEdges follows the strongest pattern in the edges that the blocks do not explain.
func cutByEdges(l *level) cut { return cutByPlaces(embed(l, nil)) }

func valuesMayCut(l *level, r int32) bool {
	return l.Values != nil && l.Blocks[r].Failures%2 == 0 && l.isCoarse()
}

// cutByValues does so for the values, however the edges are placed.
func cutByValues(l *level) cut { return cutByPlaces(embed(l, valueResiduals(l))) }

func cutByPlaces(places kmeans.Points, _ bool) cut {
	plan := kmeans.Plan{SamplesPerCluster: 100, Starts: 2, Rounds: 5}
	return func(half []uint8, members []int32, stream random.Stream) {
		for i, cluster := range plan.Cluster(places, members, members, 2, stream, nil) {
			half[members[i]] = uint8(cluster)
		}
	}
}

// embed remembers the places in the undivided graph, since several steps would look there again.
func embed(l *level, weights []float32) (places kmeans.Points, patterned bool) {
	whole := weights == nil && l.Occupied == l.sides()
	if whole && l.undivided.places.Rows != nil {
		return l.undivided.places, l.undivided.patterned
	}
	places, patterned = spectral.Walk{Adjacency: l.Adjacency, Weights: weights, SecondSide: l.NodeCount - l.FirstSide, Stream: l.nextStream(), Pool: l.pool}.Embed(l.ctx, l.Labels, len(l.Blocks))
	if whole {
		l.undivided = embedding{places, patterned}
	}
	return places, patterned
}

type embedding struct {
	places    kmeans.Points
	patterned bool
}

// valueResiduals returns how far the value at each entry of Neighbours lies from its block
// pair's mean. Nodes of one hidden kind have like residuals towards the same neighbours.
func valueResiduals(l *level) []float32 {
	// Random loadings turn the levels of a categorical value into one number, and a
	// random sign sees what an edge's two directions have in common, or else how they differ.
	stream, loadings := l.nextStream(), make([]float64, l.Width)
	for slot := 1; slot < l.Width; slot++ {
		loadings[slot] = 2*stream.Float64() - 1
	}
	signs := [2]float64{1, math.Copysign(1, stream.Float64()-0.5)}
	ofLayerValues := l.LayerOf != nil && l.Observations != nil && stream.IntN(2) == 0 // else of the layers themselves
	residuals, squares, scratch := make([]float32, len(l.Neighbours)), 0.0, make([]float64, l.Width)
	for node, r := range l.Labels {
		for direction := range l.Directions() {
			for at, end := l.Span(int32(node), direction); at < end; at++ {
				sums, residual := l.SumsAt(int32(r), l.Column(int32(l.Labels[l.Neighbours[at]]), direction), scratch), 0.0
				switch {
				case l.LayerOf == nil:
					o := l.Observations[at]
					residual = loadings[o.Slot]*float64(o.Value) - float64(o.Weight)*floats.Dot(loadings, sums)/max(sums[0], 1e-9)
				case int(l.LayerOf[at]) == l.LinkLayer:
				case ofLayerValues:
					o, first := l.Observations[at], l.FirstValueSum(int(l.LayerOf[at]))
					residual = loadings[first+int(o.Slot)] * (float64(o.Value) - float64(o.Weight)*sums[first+int(o.Slot)]/max(sums[first], 1e-9))
				default:
					residual = loadings[1+l.LayerOf[at]] - floats.Dot(loadings[:1+l.LinkLayer], sums[:1+l.LinkLayer])/sums[0]
				}
				residuals[at], squares = float32(signs[direction]*residual), squares+residual*residual
			}
		}
	}
	const clip = 2 // standard deviations
	scale := float32(1 / math.Sqrt(max(squares/float64(len(residuals)+1), 1e-30)))
	for i, residual := range residuals {
		residuals[i] = min(max(residual*scale, -clip), clip)
	}
	return residuals
}
