package planted

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

// Shape says which blocks a block's edges go to, noise apart.
type Shape string

// The shapes.
const (
	// Community keeps a block's edges inside it.
	Community Shape = "community"
	// Roles sends them to up to three other blocks.
	Roles Shape = "roles"
	// Bipartite sends them to up to three blocks of the other side.
	Bipartite Shape = "bipartite"
)

// maxPropensity caps the heavy tail, as a multiple of the smallest propensity.
const maxPropensity = 60

// Spec describes a model with blocks of equal size.
type Spec struct {
	// Shape defaults to Community. The others need two blocks or more.
	Shape         Shape
	Nodes, Blocks int
	// Degree is the mean number of edge ends at a node, in and out together.
	Degree float64
	// Noise is the share of edges placed without regard to blocks. Between
	// communities the rate is ε = Noise/(Noise + Blocks·(1 − Noise)) times that within.
	Noise float64
	// Tail, unless 0, is the exponent of a Pareto law for the propensities; 1.8
	// is heavy. With 0 the model is plain and its rates are edge probabilities.
	Tail float64
	// Groups gathers communities into a hierarchy, and holds the falling numbers of
	// groups at its levels. Each level takes half as many edges as the one below.
	Groups   []int
	Directed bool
	// Labels, unless nil, holds the nodes' blocks, which are then not drawn.
	Labels []int32
	Seed   uint64
}

// Graph draws the spec's graph, and returns it with each node's true block.
func (s Spec) Graph() (*graph.Graph, []int32) {
	m := s.Model()
	return m.Graph(s.Seed), m.Blocks
}

// Model draws the labels and propensities, and works out the rates.
func (s Spec) Model() Model {
	stream := random.Stream(s.Seed)
	m := Model{Directed: s.Directed, Blocks: evenLabels(s.Nodes, s.Blocks)}
	if s.Shape == Bipartite {
		m.FirstSide, _ = slices.BinarySearch(m.Blocks, int32(s.Blocks/2))
	}
	shuffle(m.Blocks[:m.FirstSide], stream.Fork(labelKey).Fork(0))
	shuffle(m.Blocks[m.FirstSide:], stream.Fork(labelKey).Fork(1))
	if s.Labels != nil {
		m.Blocks = s.Labels
	}
	if s.Tail > 0 {
		m.Out = s.propensities(stream.Fork(propensityKey))
	}
	s.setRates(&m, stream.Fork(partnerKey))
	return m
}

// Redrawn returns labels in which each node has, with some chance, been given any block of its side.
func (s Spec) Redrawn(labels []int32, chance float64, stream random.Stream) []int32 {
	labels = slices.Clone(labels)
	for node, block := range labels {
		first, end := 0, s.Blocks
		if s.Shape == Bipartite && int(block) < s.Blocks/2 {
			end = s.Blocks / 2
		} else if s.Shape == Bipartite {
			first = s.Blocks / 2
		}
		if stream.Float64() < chance {
			labels[node] = int32(first + stream.IntN(end-first))
		}
	}
	return labels
}

func (s Spec) propensities(stream random.Stream) []float64 {
	weights := make([]float64, s.Nodes)
	for i := range weights {
		weights[i] = min(math.Pow(stream.Float64(), -1/s.Tail), maxPropensity)
	}
	return weights
}

// setRates shares the edges among blocks in proportion to their propensity.
func (s Spec) setRates(m *Model, stream random.Stream) {
	mass, squares := make([]float64, s.Blocks), make([]float64, s.Blocks)
	for i, r := range m.Blocks {
		weight := weightOf(m.Out, i)
		mass[r] += weight
		squares[r] += weight * weight
	}
	total := floats.Sum(mass)
	orderedPairs := total*total - floats.Sum(squares)
	if s.Shape == Bipartite {
		first := floats.Sum(mass[:s.Blocks/2])
		orderedPairs = 2 * first * (total - first)
	}
	edges := s.Degree * float64(s.Nodes) / 2
	m.Background = s.Noise * edges / orderedPairs
	if !s.Directed {
		m.Background *= 2
	}
	position := map[[2]int]int{}
	for r := range s.Blocks {
		partners := s.partners(r, &stream)
		for _, p := range s.apportion(r, partners) {
			to := p.block
			pair, pairs := [2]int{r, to}, mass[r]*mass[to]
			if r == to {
				pairs -= squares[r]
			}
			if !s.Directed {
				pair = [2]int{min(r, to), max(r, to)}
				if r == to {
					pairs /= 2
				}
			}
			if _, ok := position[pair]; !ok {
				position[pair] = len(m.Rates)
				m.Rates = append(m.Rates, Rate{int32(pair[0]), int32(pair[1]), m.Background})
			}
			if pairs > 0 {
				m.Rates[position[pair]].Value += (1 - s.Noise) * edges * mass[r] / total / p.parts / pairs
			}
		}
	}
}

// portion says that one of so many parts of a block's structured edges goes to a block.
type portion struct {
	block int
	parts float64
}

// apportion shares a block's structured edges among its partners and its groups.
func (s Spec) apportion(block int, partners []int) []portion {
	var portions []portion
	parts := 2 - math.Exp2(-float64(len(s.Groups)))
	for _, to := range partners {
		portions = append(portions, portion{to, parts * float64(len(partners))})
	}
	first, end := block, block+1
	for level := range s.Groups {
		group := s.ancestor(block, level)
		for first > 0 && s.ancestor(first-1, level) == group {
			first--
		}
		for end < s.Blocks && s.ancestor(end, level) == group {
			end++
		}
		parts *= 2
		for to := first; to < end; to++ {
			portions = append(portions, portion{to, parts * float64(end-first)})
		}
	}
	return portions
}

// ancestor returns a block's group at one level of Groups.
func (s Spec) ancestor(block, level int) int {
	count := s.Blocks
	for _, groups := range s.Groups[:level+1] {
		block, count = block*groups/count, groups
	}
	return block
}

// Parents returns the hierarchy: Parents[0][r] is the group of block r, Parents[1] groups those, and so on.
func (s Spec) Parents() [][]int32 {
	parents, count := make([][]int32, len(s.Groups)), s.Blocks
	for level, groups := range s.Groups {
		parents[level], count = evenLabels(count, groups), groups
	}
	return parents
}

// evenLabels cuts so many items into runs of nearly equal length.
func evenLabels(items, runs int) []int32 {
	labels := make([]int32, items)
	for i := range labels {
		labels[i] = int32(i * runs / items)
	}
	return labels
}

// partners returns the blocks that a block's structured edges go to. The first
// is different for each block, and there are fewer than three where the choice
// is small, so that blocks do not look alike.
func (s Spec) partners(block int, stream *random.Stream) []int {
	var first, count, next int // the choices start at first, and wrap round
	switch half := s.Blocks / 2; {
	case s.Shape == Bipartite && block < half:
		first, count, next = half, s.Blocks-half, block
	case s.Shape == Bipartite:
		first, count, next = 0, half, (block-half)%half
	case s.Shape == Roles:
		first, count, next = block+1, s.Blocks-1, s.Blocks/2-1
	default:
		return []int{block}
	}
	var partners []int
	for ; len(partners) < min(3, max(1, count/3)); next = stream.IntN(count) {
		if to := (first + next) % s.Blocks; !slices.Contains(partners, to) {
			partners = append(partners, to)
		}
	}
	return partners
}
