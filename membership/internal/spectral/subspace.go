// Package spectral places nodes by the leading eigenvectors of a walk on their
// graph, which it finds by subspace iteration: power iteration on several vectors at once.
package spectral

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// ridge keeps the Gram matrix positive definite when columns coincide.
const ridge = 1e-5

// Walk steps along a graph's edges, in both directions.
type Walk struct {
	graph.Adjacency
	// Weights, unless nil, holds the weight of a step to each entry of Neighbours.
	Weights []float32
	// SecondSide counts the last nodes of a two-sided graph, which are joined to the others alone.
	SecondSide int
	Stream     random.Stream
	Pool       *parallel.Pool
}

// subspace holds some vectors over the nodes, as a row of width columns for each node.
type subspace struct {
	Walk
	ctx                 context.Context //nolint:containedctx // lives as long as one iteration
	nodes, width, chunk int
	now, before         []float32
	scratch             []*Multiplier // by worker
}

// newSubspace starts from random vectors.
func newSubspace(ctx context.Context, w Walk, width int) *subspace {
	nodes := (len(w.Starts) - 1) >> w.Shift()
	s := &subspace{Walk: w, ctx: ctx, nodes: nodes, width: width, chunk: max(nodes/256, 512)}
	s.now, s.before = make([]float32, nodes*width), bulk.Zeroed([]float32{}, nodes*width)
	for range w.Pool.Workers() {
		s.scratch = append(s.scratch, NewMultiplier(width))
	}
	s.inChunks(func(_ *Multiplier, from, to int) {
		stream := w.Stream.Fork(uint64(from))
		for i := from * width; i < to*width; i++ {
			s.now[i] = float32(stream.Float64() - 0.5)
		}
	})
	return s
}

func (s *subspace) inChunks(do func(m *Multiplier, from, to int)) {
	s.Pool.Chunks(s.nodes, s.chunk, func(worker, from, to int) {
		if s.ctx.Err() == nil {
			do(s.scratch[worker], from, to)
		}
	})
}

// total adds up the sums of all chunks, in an order that no thread changes.
func (s *subspace) total(length int, add func(m *Multiplier, sums []float64, from, to int)) []float64 {
	parts, total := make([][]float64, s.nodes/s.chunk+1), make([]float64, length)
	s.inChunks(func(m *Multiplier, from, to int) {
		parts[from/s.chunk] = make([]float64, length)
		add(m, parts[from/s.chunk], from, to)
	})
	for _, part := range parts {
		floats.Add(total[:len(part)], part)
	}
	return total
}

// step replaces each node's row by a multiple of the weighted sum of its
// neighbours' rows, plus a multiple of its own row of the step before.
func (s *subspace) step(multiples func(node, degree int) (neighbours, own float32)) {
	s.inChunks(func(m *Multiplier, from, to int) {
		m.sparse = bulk.Resized(m.sparse, to-from)
		shift, rows := s.Shift(), m.sparse
		starts := s.Starts[from<<shift:]
		for i := range rows {
			end := starts[(i+1)<<shift]
			sum, own := multiples(from+i, int(end-starts[i<<shift]))
			rows[i] = kernel.SparseRow{End: end, Sum: sum, Own: own}
		}
		kernel.MultiplySparse(s.before[from*s.width:], &kernel.Sparse{Rows: rows, First: starts[0], Columns: s.Neighbours, Weights: s.Weights}, s.now, s.width)
	})
	s.now, s.before = s.before, s.now
}

// orthonormalise makes the present columns so, and changes the given sets of
// rows alike. It returns the log of the length that each column had, apart from
// the columns before it, or nil if one had none or the context has ended.
func (s *subspace) orthonormalise(alike ...[]float32) (stretch []float64) {
	gram := s.cross(s.now, s.now)
	for r := range s.width {
		gram[r*s.width+r] *= 1 + ridge
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if s.ctx.Err() != nil || !cholesky.Factorize(mat.NewSymDense(s.width, gram)) || inverse.InverseTri(cholesky.RawU()) != nil {
		return nil
	}
	s.transform(&inverse, append(alike, s.now)...)
	for r := range s.width {
		stretch = append(stretch, -math.Log(inverse.At(r, r)))
	}
	return stretch
}

// cross returns leftᵀ·right.
func (s *subspace) cross(left, right []float32) []float64 {
	return s.total(s.width*s.width, func(m *Multiplier, sums []float64, from, to int) {
		m.AddCross(sums, s.width, left[from*s.width:to*s.width], right[from*s.width:])
	})
}

// transform multiplies each of the sets of rows by a change of basis.
func (s *subspace) transform(change mat.Matrix, sets ...[]float32) {
	table := make([]float32, s.width*s.width)
	for i := range table {
		table[i] = float32(change.At(i/s.width, i%s.width))
	}
	s.inChunks(func(m *Multiplier, from, to int) {
		for _, set := range sets {
			m.transform(set[from*s.width:to*s.width], table)
		}
	})
}
