// Package rowwise tests the blocks of a full symmetric matrix against noise that runs along its rows.
//
// Sample correlations share their errors: a variable that happens to resemble a module's signal is
// close to all of its members. A model of independent values takes that for further blocks. Here
//
//	x_ij = mean(r_i, r_j) + u(i, r_j) + u(j, r_i) + θ(r_i, r_j)·u(i, r_j)·u(j, r_i) + e_ij,
//
// with normal means, row effects u and errors e, which sum out as in a two-way analysis of variance. θ is Tukey's
// term for effects that multiply, as loadings do. That suits any such matrix. [Correlations] knows more of one that is positive semidefinite.
package rowwise

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
)

// Merge joins blocks one pair at a time, to no fewer than fewest, and returns the partition with the shortest
// description. That is p unless another also beats p under independent values, with a head start in nats.
// The graph lists each pair once, and standard holds each edge's value at mean 0 and variance 1.
func Merge(ctx context.Context, g *graph.Graph, standard []float64, p model.Partition, fewest int, headStart float64) (model.Partition, error) {
	t := newTable(g, standard, p)
	shortest := min(t.length(false)-headStart, t.length(true))
	for len(t.sizes) > fewest && ctx.Err() == nil {
		t.merge(t.closest())
		if length := t.length(true); length < shortest {
			shortest, p = length, model.Partition{Blocks: slices.Clone(t.blocks), Count: len(t.sizes)}
		}
	}
	return p, ctx.Err()
}

// table holds the matrix summed over each block's columns.
type table struct {
	g        *graph.Graph
	standard []float64
	blocks   []int32
	sizes    []float64
	// sums[s][i] adds up node i's values towards block s.
	sums    [][]float64
	squares float64
	// ward[r][s], for s < r, is the sum of squares that joining two blocks loses.
	ward [][]float64
}

func newTable(g *graph.Graph, standard []float64, p model.Partition) *table {
	t := &table{g: g, standard: standard, blocks: slices.Clone(p.Blocks), sizes: make([]float64, p.Count)}
	for range p.Count {
		t.sums = append(t.sums, make([]float64, len(p.Blocks)))
	}
	for _, r := range p.Blocks {
		t.sizes[r]++
	}
	for number, edge := range g.Edges() {
		if edge.From != edge.To {
			x := standard[number]
			t.sums[p.Blocks[edge.To]][edge.From] += x
			t.sums[p.Blocks[edge.From]][edge.To] += x
			t.squares += x * x
		}
	}
	for r, size := range t.sizes {
		t.ward = append(t.ward, make([]float64, r))
		for s, other := range t.sizes[:r] {
			for node, own := range p.Blocks {
				if a, b := t.partners(int(own), r), t.partners(int(own), s); a*b > 0 {
					gap := t.sums[r][node]/a - t.sums[s][node]/b
					t.ward[r][s] += gap * gap * size * other / (size + other)
				}
			}
		}
	}
	return t
}

// partners returns the number of cells in a row of block r that lie in the columns of s.
func (t *table) partners(r, s int) float64 { return t.sizes[s] - float64(bulk.OneIf(r == s)) }

func (t *table) closest() (kept, gone int) {
	gone = 1
	for r, row := range t.ward {
		if r > 0 && floats.Min(row) < t.ward[gone][kept] {
			kept, gone = floats.MinIdx(row), r
		}
	}
	return kept, gone
}

// merge joins a block to an earlier one, with Lance and Williams' update of the distances.
func (t *table) merge(kept, gone int) {
	between := func(r, s int) *float64 { return &t.ward[max(r, s)][min(r, s)] }
	a, b, apart := t.sizes[kept], t.sizes[gone], *between(kept, gone)
	for r, n := range t.sizes {
		if r != kept && r != gone {
			*between(r, kept) = ((n+a)**between(r, kept) + (n+b)**between(r, gone) - n*apart) / (n + a + b)
		}
		if r > gone {
			t.ward[r] = slices.Delete(t.ward[r], gone, gone+1)
		}
	}
	floats.Add(t.sums[kept], t.sums[gone])
	t.sizes[kept] += b
	t.sizes, t.sums, t.ward = slices.Delete(t.sizes, gone, gone+1), slices.Delete(t.sums, gone, gone+1), slices.Delete(t.ward, gone, gone+1)
	for node, r := range t.blocks {
		if t.blocks[node] -= int32(bulk.OneIf(int(r) > gone)); int(r) == gone {
			t.blocks[node] = int32(kept)
		}
	}
}

// component is an eigenspace of the values' covariance, with their sum of squares in it.
// Its variance is that of e, plus rows times that of u, plus cells times that of a mean, which is 1.
type component struct{ freedom, squares, rows, cells float64 }

// components returns those of the means and the rows, and the residual one.
func (t *table) components() (parts []component, residual component) {
	nodes := float64(len(t.blocks))
	residual = component{freedom: nodes * (nodes - 1) / 2, squares: t.squares}
	add := func(c component) {
		if c.freedom > 0 && c.rows > 0 {
			parts = append(parts, c)
			residual.freedom, residual.squares = residual.freedom-c.freedom, residual.squares-c.squares
		}
	}
	for s, other := range t.sizes {
		totals, squares := make([]float64, len(t.sizes)), make([]float64, len(t.sizes))
		for node, sum := range t.sums[s] {
			totals[t.blocks[node]] += sum
			squares[t.blocks[node]] += sum * sum
		}
		for r, size := range t.sizes {
			total, cells, width := totals[r], size*other, other
			if r == s { // each cell is in two rows
				total, cells, width = total/2, size*(size-1)/2, size-2
			}
			add(component{freedom: size - 1, squares: (squares[r] - totals[r]*totals[r]/size) / width, rows: width})
			if r <= s {
				add(component{freedom: 1, squares: total * total / cells, rows: t.partners(r, s) + t.partners(s, r), cells: cells})
			}
		}
	}
	return parts, residual
}

// products returns the squares that Tukey's term takes from the residuals, in the pairs of blocks where
// that is worth stating it, and the nats for doing so.
func (t *table) products(variance float64) (squares, price float64) {
	count := len(t.sizes)
	pairs := make([]struct{ mean, cells, cross, norm float64 }, count*count)
	for s, sums := range t.sums {
		for node, r := range t.blocks {
			pairs[int(r)*count+s].mean += sums[node] / t.sizes[r] / max(t.partners(int(r), s), 1)
		}
	}
	effect := func(node, r, s int32) float64 {
		width := t.sizes[s] - 2*float64(bulk.OneIf(r == s))
		return (t.sums[s][node] - t.partners(int(r), int(s))*pairs[int(r)*count+int(s)].mean) / max(width, 1)
	}
	for number, edge := range t.g.Edges() {
		if r, s := t.blocks[edge.From], t.blocks[edge.To]; edge.From != edge.To {
			a, b, pair := effect(edge.From, r, s), effect(edge.To, s, r), &pairs[int(min(r, s))*count+int(max(r, s))]
			pair.cells, pair.cross, pair.norm = pair.cells+1, pair.cross+a*b*(t.standard[number]-pair.mean-a-b), pair.norm+a*b*a*b
		}
	}
	for _, pair := range pairs {
		if taken := pair.cross * pair.cross / pair.norm; taken > variance*math.Log(pair.cells+1) {
			squares, price = squares+taken, price+math.Log(pair.cells+1)/2
		}
	}
	return squares, price
}

// length returns the nats for the blocks and the values, up to a constant, with or without row effects.
func (t *table) length(rowEffects bool) float64 {
	const leastVariance = 1e-10
	parts, residual := t.components()
	var rows component
	for _, c := range parts {
		if c.cells == 0 {
			rows.freedom, rows.squares, rows.rows = rows.freedom+c.freedom, rows.squares+c.squares, rows.rows+c.freedom*c.rows
		}
	}
	nats := model.PartitionLength(t.sizes)
	ofCell, ofRow := max((residual.squares+rows.squares)/max(residual.freedom+rows.freedom, 1), leastVariance), 0.0
	if rowEffects && residual.freedom > 0 && rows.freedom > 0 {
		squares, price := t.products(max(residual.squares/residual.freedom, leastVariance))
		residual.squares -= squares
		ofCell = max(residual.squares/residual.freedom, leastVariance)
		ofRow = max(rows.squares-rows.freedom*ofCell, 0) / rows.rows
		nats += price + math.Log(rows.freedom)/2
	}
	shared := negativeLogDensity(append(parts, residual), ofCell, ofRow)
	if ofRow == 0 {
		return nats + shared
	}
	// Rows may vary towards some blocks alone, so each pair of blocks may state a spread of its own.
	own := negativeLogDensity([]component{residual}, ofCell, 0)
	for _, c := range parts {
		one, spread := []component{c}, ofRow
		if c.cells == 0 {
			spread = max(c.squares/c.freedom-ofCell, 0) / c.rows
			own += min(negativeLogDensity(one, ofCell, 0), negativeLogDensity(one, ofCell, spread)+math.Log(c.freedom+1))
		} else {
			own += negativeLogDensity(one, ofCell, spread)
		}
	}
	return nats + min(shared, own)
}

func negativeLogDensity(parts []component, ofCell, ofRow float64) (nats float64) {
	for _, c := range parts {
		variance := ofCell + c.rows*ofRow + c.cells
		nats += (c.freedom*math.Log(variance) + c.squares/variance) / 2
	}
	return nats
}
