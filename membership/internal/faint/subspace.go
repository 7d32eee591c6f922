package faint

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

const (
	// maxStretch is how far the first column may outgrow the last before they
	// are made orthogonal again; float32 loses the last one beyond that.
	maxStretch = 100
	// ridge keeps the Gram matrix positive definite when columns coincide.
	ridge         = 1e-5
	nodesPerChunk = 1 << 11
)

// subspace follows the leading eigenvectors of the non-backtracking operator, in
// the form x′ = A·x − (D − I)·x_before, which needs one row for each node
// instead of two for each edge.
type subspace struct {
	*wiring
	// against is the weight of a step against an edge's direction. With 1 the walk
	// ignores direction; with −1 it sees only the net flow between blocks.
	against float32
	width   int
	// now and before hold a row of width columns for each node.
	now, before []float32

	pool    *parallel.Pool
	scratch []*multiplier
}

func newSubspace(w *wiring, against float32, width int, pool *parallel.Pool, stream random.Stream) *subspace {
	s := &subspace{wiring: w, against: against, width: width, pool: pool}
	s.now, s.before = make([]float32, w.nodes*width), make([]float32, w.nodes*width)
	for range pool.Workers() {
		s.scratch = append(s.scratch, newMultiplier(width))
	}
	pool.Chunks(len(s.now), nodesPerChunk*width, func(_, from, to int) {
		own := stream.Fork(uint64(from))
		for i := from; i < to; i++ {
			s.now[i] = float32(own.Float64() - 0.5)
		}
	})
	return s
}

// iterate turns the columns towards the leading invariant subspace, and returns
// the operator as it acts there, with its basis left in before. It returns nil
// if the columns die out, as on a forest, or the context ends.
func (s *subspace) iterate(ctx context.Context, steps int) *mat.Dense {
	for done, stride := 0, 1; done < steps; {
		for range stride {
			s.step(ctx)
		}
		done += stride
		stretch := s.orthonormalise(ctx)
		if stretch == nil || ctx.Err() != nil {
			return nil
		}
		gap := max(floats.Max(stretch)-floats.Min(stretch), floats.Max(stretch)/2, 0.01) / float64(stride)
		stride = max(1, min(stride+1, steps-done, int(math.Log(maxStretch)/gap)))
	}
	s.step(ctx)
	return mat.NewDense(s.width, s.width, s.cross(ctx, s.before, s.now))
}

func (s *subspace) inChunks(ctx context.Context, do func(m *multiplier, from, to int)) {
	s.pool.Chunks(s.nodes, nodesPerChunk, func(worker, from, to int) {
		if ctx.Err() == nil {
			do(s.scratch[worker], from, to)
		}
	})
}

func (s *subspace) step(ctx context.Context) {
	s.inChunks(ctx, s.advance)
	s.now, s.before = s.before, s.now
}

// advance overwrites rows of before with those of the next step.
func (s *subspace) advance(m *multiplier, from, to int) {
	width := uint32(s.width)
	for node := from; node < to; node++ {
		neighbours, next := s.Of(node), s.before[node*s.width:][:s.width]
		if len(neighbours) == 0 {
			clear(next)
			continue
		}
		if len(neighbours) > len(m.terms) {
			m.terms = make([]kernel.Term, 2*len(neighbours))
		}
		terms := m.terms[:len(neighbours)]
		for i, other := range neighbours {
			terms[i] = kernel.Term{Offset: uint32(other) * width, Weight: 1}
		}
		for i := len(s.Run(node << s.Shift())); i < len(terms); i++ {
			terms[i].Weight = s.against
		}
		kernel.Combine(m.rows[:s.width], s.now, terms)
		back := s.against * float32(len(neighbours)-1)
		for i, x := range m.rows[:len(next)] {
			next[i] = x - float32(back*next[i])
		}
	}
}

// orthonormalise returns the log of the length that each column had, apart from
// the columns before it, or nil if one had none.
func (s *subspace) orthonormalise(ctx context.Context) []float64 {
	gram := s.cross(ctx, s.now, s.now)
	for r := range s.width {
		gram[r*s.width+r] *= 1 + ridge
	}
	var cholesky mat.Cholesky
	var factor, inverse mat.TriDense
	if !cholesky.Factorize(mat.NewSymDense(s.width, gram)) {
		return nil
	}
	cholesky.UTo(&factor)
	if inverse.InverseTri(&factor) != nil {
		return nil
	}
	s.transform(ctx, &inverse, s.now, s.before)
	stretch := make([]float64, s.width)
	for r := range stretch {
		stretch[r] = math.Log(factor.At(r, r))
	}
	return stretch
}

// cross returns leftᵀ·right.
func (s *subspace) cross(ctx context.Context, left, right []float32) []float64 {
	cells := s.width * s.width
	parts := make([]float64, (s.nodes/nodesPerChunk+1)*cells)
	s.inChunks(ctx, func(m *multiplier, from, to int) {
		m.addCross(parts[from/nodesPerChunk*cells:], s.width, left[from*s.width:to*s.width], right[from*s.width:])
	})
	for at := cells; at < len(parts); at += cells {
		floats.Add(parts[:cells], parts[at:at+cells])
	}
	return parts[:cells]
}

// transform multiplies each of the row sets by a change of basis.
func (s *subspace) transform(ctx context.Context, change mat.Matrix, sets ...[]float32) {
	table := make([]float32, s.width*s.width)
	for i := range table {
		table[i] = float32(change.At(i/s.width, i%s.width))
	}
	s.inChunks(ctx, func(m *multiplier, from, to int) {
		for _, set := range sets {
			m.transform(set[from*s.width:to*s.width], table)
		}
	})
}
