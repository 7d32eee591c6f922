package counts

import (
	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
)

// Totals are the sufficient statistics of an assignment of nodes to blocks, or
// the values that a model expects of them. They lie in one vector: the blocks'
// sizes, their masses, and a cell for each numbered pair of blocks.
type Totals struct {
	Numbers []float64
	// Width is the number of value sums in a cell.
	Blocks, Width int
	Directed      bool
}

// blockRows counts the rows of sizes and masses.
const blockRows = 3

// Empty returns zeros of the same kind, for any number of blocks and pairs.
func (t Totals) Empty(blocks, pairs int) Totals {
	t.Blocks, t.Numbers = blocks, bulk.Zeroed([]float64{}, blockRows*blocks+pairs*(1+t.Width))
	return t
}

// Pairs returns the number of cells. Later pairs have no edges.
func (t Totals) Pairs() int { return (len(t.Numbers) - blockRows*t.Blocks) / (1 + t.Width) }

// Sizes counts each block's nodes.
func (t Totals) Sizes() []float64 { return t.Numbers[:t.Blocks] }

// Masses holds the blocks' edge ends where degrees are corrected for, and else their nodes.
func (t Totals) Masses() Masses {
	return Masses{Out: t.Numbers[t.Blocks:][:t.Blocks], In: t.Numbers[2*t.Blocks:][:t.Blocks], Directed: t.Directed}
}

// Cell holds a pair's edges and then its value sums.
func (t Totals) Cell(pair int) []float64 {
	return t.Numbers[blockRows*t.Blocks+pair*(1+t.Width):][:1+t.Width]
}

// Edges counts a pair's edges, less loops where two nodes are joined at most once.
func (t Totals) Edges(pair int) float64 { return t.Cell(pair)[0] }

// Sums holds a pair's sums of the value family.
func (t Totals) Sums(pair int) []float64 { return t.Cell(pair)[1:] }

// Add adds other totals of the same blocks, and gains any pairs that only those have.
func (t *Totals) Add(other Totals) {
	t.Numbers = append(t.Numbers, make([]float64, max(0, len(other.Numbers)-len(t.Numbers)))...)
	floats.Add(t.Numbers[:len(other.Numbers)], other.Numbers)
}

// Renamed returns the totals under other numbers for their blocks and pairs,
// with room for so many pairs. A pair whose number is -1 is left out.
func (t Totals) Renamed(blocks []int32, pairs []int, room int) Totals {
	renamed := t.Empty(t.Blocks, room)
	for row := range blockRows {
		for block, to := range blocks {
			renamed.Numbers[row*t.Blocks+int(to)] = t.Numbers[row*t.Blocks+block]
		}
	}
	for pair, to := range pairs[:t.Pairs()] {
		if to >= 0 {
			copy(renamed.Cell(to), t.Cell(pair))
		}
	}
	return renamed
}

// Masses hold each block's total propensity to send edges and to receive them.
type Masses struct {
	Out, In []float64
	// Own, unless nil, holds the part of each block's Out·In that can have no
	// edge, such as that of each node with itself.
	Own      []float64
	Directed bool
}

// Exposure is the number of edges that a pair of blocks expects at a rate of 1.
func (m Masses) Exposure(pair BlockPair) float64 {
	exposure := m.Out[pair.From] * m.In[pair.To]
	if pair.From != pair.To {
		return exposure
	}
	if m.Own != nil {
		exposure = max(0, exposure-m.Own[pair.From])
	}
	if m.Directed {
		return exposure
	}
	return exposure / 2
}

// AddEdges adds the ends of a pair's edges.
func (m Masses) AddEdges(pair BlockPair, edges float64) {
	m.Out[pair.From] += edges
	m.In[pair.To] += edges
	if !m.Directed {
		m.Out[pair.To] += edges
		m.In[pair.From] += edges
	}
}

// Total is the exposure of all pairs together, each node with itself too.
func (m Masses) Total() float64 {
	whole := Masses{Out: []float64{floats.Sum(m.Out)}, In: []float64{floats.Sum(m.In)}, Directed: m.Directed}
	return whole.Exposure(BlockPair{})
}

// Between is the exposure of all pairs of distinct blocks.
func (m Masses) Between() float64 {
	exposure := m.Total()
	for r := range int32(len(m.Out)) {
		exposure -= m.Exposure(BlockPair{From: r, To: r})
	}
	return exposure
}

// End returns Out for 0 and In for 1.
func (m Masses) End(end int) []float64 { return [2][]float64{m.Out, m.In}[end] }
