package spectral

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kmeans"
)

const (
	// BulkMargin is how far past the bulk's radius an eigenvalue must lie to count.
	BulkMargin = 1.02
	// maxTilt is the sine of the widest angle between a block's eigenvalue and its axis.
	maxTilt = 0.1
	// maxStretch is how far the first column may outgrow the last before they
	// are made orthogonal again; float32 loses the last one beyond that.
	maxStretch = 100
)

// NonBacktracking is the walk that never turns straight back, on a graph without
// loops or repeats. Noise keeps its eigenvalues within a disc, the bulk, and each
// dimension of the block matrix that can be detected puts one outside, on the real
// axis (Krzakala et al., PNAS 110, 20935). Hubs and short cycles throw out others, at any angle.
type NonBacktracking struct {
	Walk
	// Branching is the mean number of ways to go on, and the square of the bulk's radius.
	Branching float64
	// Flow counts a step against an edge's direction negatively. The walk then
	// sees only net flows between blocks, which lie on the imaginary axis.
	Flow bool
	// Positive leaves out negative eigenvalues.
	Positive bool
}

// Outliers follows width eigenvalues for so many steps, and returns the eigenvectors
// of blocks as the first count columns. It also returns the lengths of all outliers
// on the axis, as multiples of the bulk's radius and the longest first.
func (w NonBacktracking) Outliers(ctx context.Context, width, steps int) (vectors kmeans.Points, count int, lengths []float64) {
	var eigen mat.Eigen
	s, operator := w.iterate(ctx, width, steps)
	if operator == nil || !eigen.Factorize(operator, mat.EigenRight) {
		return vectors, 0, nil
	}
	values, branching := eigen.Values(nil), w.Branching
	if !w.Flow { // a lone hub raises the branching, but not the leading eigenvalue
		branching = min(branching, cmplx.Abs(cmplxs.MaxAbs(values)))
	}
	radius := math.Sqrt(max(1, branching))
	var all mat.CDense
	eigen.VectorsTo(&all)
	order := bulk.Indices(width)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(cmplx.Abs(values[b]), cmplx.Abs(values[a])) })
	chosen, signals := mat.NewDense(width, width, nil), make([]float64, width)
	for _, j := range order {
		length, offAxis := cmplx.Abs(values[j]), imag(values[j])
		if w.Flow {
			offAxis = real(values[j])
		}
		if length < BulkMargin*radius || math.Abs(offAxis) > maxTilt*length {
			continue
		}
		if lengths = append(lengths, length/radius); w.Positive && real(values[j]) < 0 {
			continue
		}
		// A vector near the bulk is mostly noise, and must not steer the clustering.
		signals[count] = math.Sqrt(1 - branching/(length*length))
		for i := range width {
			// A conjugate pair gives the sum and the difference, which span the same plane.
			chosen.Set(i, count, real(all.At(i, int(j)))+imag(all.At(i, int(j))))
		}
		count++
	}
	var qr mat.QR
	var basis mat.Dense
	qr.Factorize(chosen)
	qr.QTo(&basis)
	basis.Mul(&basis, mat.NewDiagDense(width, signals))
	s.transform(&basis, s.before)
	return kmeans.Points{Rows: s.before, Width: width}, count, lengths
}

// iterate turns random columns towards the leading invariant subspace, and returns
// the operator as it acts there, with its basis left in before. The operator is nil
// if no column grows, as on a forest, or the context ends. It takes the form
// x′ = A·x − (D − I)·x_before, which needs one row for each node instead of two for each edge.
func (w NonBacktracking) iterate(ctx context.Context, width, steps int) (*subspace, *mat.Dense) {
	against := float32(1)
	if w.Flow {
		against = -1
		for run := range len(w.Starts) - 1 {
			for range w.Run(run) {
				w.Weights = append(w.Weights, float32(1-2*(run%2)))
			}
		}
	}
	s := newSubspace(ctx, w.Walk, width)
	multiples := func(_, degree int) (neighbours, own float32) { return 1, -against * float32(max(degree-1, 0)) }
	for done, stride := 0, 1; done < steps; {
		for range stride {
			s.step(multiples)
		}
		done += stride
		stretch := s.orthonormalise(s.before)
		if stretch == nil {
			return s, nil
		}
		if floats.Max(stretch) < float64(stride)*math.Log(BulkMargin) {
			return s, nil
		}
		gap := max(floats.Max(stretch)-floats.Min(stretch), floats.Max(stretch)/2, 0.01) / float64(stride)
		stride = max(1, min(stride+1, steps-done, int(math.Log(maxStretch)/gap)))
	}
	s.step(multiples)
	return s, mat.NewDense(width, width, s.cross(s.before, s.now))
}
