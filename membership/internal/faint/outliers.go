package faint

import (
	"cmp"
	"context"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/internal/bulk"
)

const (
	// bulkMargin is how far past the bulk's radius an eigenvalue must lie to count.
	bulkMargin = 1.02
	// maxTilt is the sine of the widest angle between a block's eigenvalue and its axis.
	maxTilt = 0.1
)

// outliers holds the eigenvectors that blocks give the non-backtracking operator.
// Noise keeps its eigenvalues within a disc, the bulk, and each dimension of the
// block matrix that can be detected puts one outside, on the real axis (Krzakala
// et al., PNAS 110, 20935). Net flows put theirs on the imaginary axis. Hubs and
// short cycles throw out others, at any angle.
type outliers struct {
	// rows holds width numbers for each node, of which the first count are the vectors'.
	rows         []float32
	width, count int
	// crowded says that there may be more outliers than were followed.
	crowded bool
}

// outliers iterates the subspace, which it uses up, and picks the eigenvectors of
// blocks. With positive set it leaves out those of negative eigenvalues.
func (s *subspace) outliers(ctx context.Context, steps int, positive bool) outliers {
	var eigen mat.Eigen
	if operator := s.iterate(ctx, steps); operator == nil || !eigen.Factorize(operator, mat.EigenRight) {
		return outliers{}
	}
	values, branching, size := eigen.Values(nil), s.branching(), s.width
	if s.against > 0 { // a lone hub raises the branching, but not the leading eigenvalue
		branching = min(branching, cmplx.Abs(cmplxs.MaxAbs(values)))
	}
	edge := bulkMargin * math.Sqrt(max(1, branching))
	var vectors mat.CDense
	eigen.VectorsTo(&vectors)
	order := bulk.Indices(size)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(cmplx.Abs(values[b]), cmplx.Abs(values[a])) })
	var chosen, signals []float64
	onAxis := 0
	for _, j := range order {
		value := values[j]
		offAxis := imag(value)
		if s.against < 0 {
			offAxis = real(value)
		}
		length := cmplx.Abs(value)
		if length < edge || math.Abs(offAxis) > maxTilt*length {
			continue
		}
		if onAxis++; positive && real(value) < 0 {
			continue
		}
		// A vector near the bulk is mostly noise, and must not steer the clustering.
		signals = append(signals, math.Sqrt(1-branching/(length*length)))
		for i := range size {
			// A conjugate pair gives the sum and the difference, which span the same plane.
			chosen = append(chosen, real(vectors.At(i, int(j)))+imag(vectors.At(i, int(j))))
		}
	}
	found := outliers{rows: s.before, width: s.width, count: len(signals), crowded: onAxis == size}
	if found.count > 0 {
		var qr mat.QR
		var basis mat.Dense
		qr.Factorize(mat.NewDense(found.count, size, chosen).T())
		qr.QTo(&basis)
		basis.Mul(&basis, mat.NewDiagDense(size, append(signals, make([]float64, size-found.count)...)))
		s.transform(ctx, &basis, found.rows)
	}
	return found
}

// embedding places each node by its entries in several sets of outliers.
type embedding []outliers

func (e embedding) dimensions() int {
	total := 0
	for _, o := range e {
		total += o.count
	}
	return total
}

// point appends a node's place to dst[:0], scaled to length 1 so that its degree
// does not matter. It reports whether the node has a place.
func (e embedding) point(dst []float32, node int) ([]float32, bool) {
	dst = dst[:0]
	for _, o := range e {
		dst = append(dst, o.rows[node*o.width:][:o.count]...)
	}
	squares := 0.0
	for _, x := range dst {
		squares += float64(x) * float64(x)
	}
	if !(squares > 0) || math.IsInf(squares, 1) {
		clear(dst)
		return dst, false
	}
	for i, x := range dst {
		dst[i] = float32(float64(x) / math.Sqrt(squares))
	}
	return dst, true
}
