package spectral

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/kmeans"
)

// Embed places nodes that connect alike near each other, apart from what their
// blocks already say, and reports whether that is more than noise. Each node takes
// the mean of its neighbours' places again and again, while each block is kept centred
// and the axes uncorrelated. That shows communities and roles alike, and many more
// of them than there are axes.
func (w Walk) Embed(ctx context.Context, labels []uint16, blocks int) (places kmeans.Points, patterned bool) {
	// These are rises in the log length of the means, over that of noise.
	const plateau, faint, strong = 0.005, 0.05, 0.3
	const echoShare = 0.97 // what scaling to length 1 leaves of a small change, on eight axes
	s, roots := newSubspace(ctx, w, kernel.Lanes), 0.0
	for node := range s.nodes {
		roots += math.Sqrt(float64(len(s.Of(node))))
	}
	var noise, rise, echo float64
	signals := make([]float64, s.width)
	// A pattern starts as one part in √nodes.
	for step := range 2 + int(2.5*math.Log(float64(s.nodes))) {
		// Rows of equal length keep the pattern from gathering on small clumps.
		s.normalise()
		s.step(func(degree int) (neighbours, own float32) { return 1 / float32(max(degree, 1)), float32(-echo) })
		s.centre(labels, blocks)
		stretch, last := s.orthonormalise(), rise
		if stretch == nil {
			break
		}
		if step == 0 {
			noise = stat.Mean(stretch, nil)
		}
		for axis, x := range stretch {
			signals[axis] = max(math.Expm1(x-noise), plateau)
		}
		if rise = stat.Mean(stretch, nil) - noise; rise > strong && rise < last+plateau {
			break
		}
		// A node hears its own last place in that of each neighbour, by 1/√degree on noise. Taking
		// this echo out is the Onsager correction, without which noise would freeze into a pattern.
		echo = echoShare * roots / float64(len(s.Neighbours)) / math.Exp(rise)
	}
	s.transform(mat.NewDiagDense(s.width, signals), s.now) // an axis of noise must not steer a clustering
	s.normalise()
	return kmeans.Points{Rows: s.now, Width: s.width}, slices.Max(signals) > faint
}

func (s *subspace) normalise() {
	s.inChunks(func(_ *Multiplier, from, to int) { Normalise(s.now[from*s.width:to*s.width], s.width) })
}

// centre takes each block's mean out of its nodes' rows.
func (s *subspace) centre(labels []uint16, blocks int) {
	const width, stride = kernel.Lanes, kernel.Lanes + 1 // each block's sums, and its size
	sums := s.total(blocks*stride, func(_ *Multiplier, sums []float64, from, to int) {
		for node := from; node < to; node++ {
			sum := (*[stride]float64)(sums[int(labels[node])*stride:])
			for axis, x := range (*[width]float32)(s.now[node*width:]) {
				sum[axis] += float64(x)
			}
			sum[width]++
		}
	})
	means := make([][width]float32, blocks)
	for r := range means {
		for axis := range width {
			means[r][axis] = float32(sums[r*stride+axis] / max(sums[r*stride+width], 1))
		}
	}
	s.inChunks(func(_ *Multiplier, from, to int) {
		for node := from; node < to; node++ {
			row := (*[width]float32)(s.now[node*width:])
			for axis, mean := range &means[labels[node]] {
				row[axis] -= mean
			}
		}
	})
}

// Normalise scales each row that is not zero to length 1, so that a node's degree does not matter.
func Normalise(rows []float32, width int) {
	for row := range slices.Chunk(rows, width) {
		squares := float32(1e-36)
		for _, x := range row {
			squares += float32(x * x)
		}
		scale := 1 / float32(math.Sqrt(float64(squares)))
		for i := range row {
			row[i] *= scale
		}
	}
}
