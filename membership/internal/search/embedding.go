package search

import (
	"math"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/random"
)

// A bearing is a unit vector with a byte for each of eight axes, so that one
// load fetches all of a neighbour's.
type bearing uint64

const (
	axes        = kernel.Lanes
	bearingZero = 128
	bearingUnit = 127
)

// vector is a bearing, or a sum of them, unpacked.
type vector [axes]float32

// embed gives nodes of one block like bearings. Each node takes the mean of its
// neighbours' bearings again and again, as in diffuse, but along eight axes that
// are kept uncorrelated, so that many blocks show at once. It returns nil if none do.
func (s *searcher) embed() []bearing {
	const (
		leastRise = 1.5 // in agreement, over that of noise
		plateau   = 1.04
	)
	bearings, next := make([]bearing, s.NodeCount), make([]bearing, s.NodeCount)
	stream := s.nextStream()
	s.pool.Chunks(s.NodeCount, 1<<14, func(_, from, to int) {
		stream := stream.Fork(uint64(from))
		for node := from; node < to; node++ {
			bearings[node] = bearing(stream.Uint64())
		}
	})
	var history []float64
	for step := 0; step <= int(1.8*entropy.Log(s.NodeCount)) && !s.stopped(); step++ {
		w, agreement := s.newWhitening(bearings, stream)
		history = append(history, agreement)
		s.pool.Chunks(s.NodeCount, max(s.NodeCount/64, 256), func(_, from, to int) {
			for node := from; node < to; node++ {
				counts.PrefetchBeyond(s.Network, bearings, node)
				next[node] = w.apply(meanBearing(bearings, s.Of(node)))
			}
		})
		bearings, next = next, bearings
		// A pattern that has not risen yet gets two steps to show that it is growing.
		if step > 2 && agreement < plateau*history[step-1-bulk.OneIf(agreement < leastRise*history[1])] {
			break
		}
	}
	if len(history) < 2 || history[len(history)-1] < leastRise*history[1] {
		return nil
	}
	return bearings
}

func meanBearing(bearings []bearing, neighbours []int32) (mean vector) {
	const (
		evenBytes = 0x00ff00ff00ff00ff
		run       = 256 // so many bytes add up within 16 bits
	)
	share := 1 / float32(max(len(neighbours), 1))
	for len(neighbours) > 0 {
		var even, odd bearing
		count := min(run, len(neighbours))
		for _, neighbour := range neighbours[:count] {
			b := bearings[neighbour]
			even, odd = even+b&evenBytes, odd+b>>8&evenBytes
		}
		for axis := 0; axis < axes; axis += 2 {
			mean[axis] += float32(float32(int(uint16(even))-count*bearingZero) * share)
			mean[axis+1] += float32(float32(int(uint16(odd))-count*bearingZero) * share)
			even, odd = even>>16, odd>>16
		}
		neighbours = neighbours[count:]
	}
	return mean
}

// whitening is the affine map, a row for each axis and one for the origin,
// after which the nodes' mean bearings are centred and uncorrelated.
type whitening [(axes + 1) * axes]float32

// newWhitening works from a sample of edge ends. It also returns how far
// neighbours agree: the geometric mean of the variances that it evens out.
func (s *searcher) newWhitening(bearings []bearing, stream random.Stream) (w *whitening, agreement float64) {
	const samples, mostNeighbours = 256, 1024
	sample := mat.NewDense(samples, axes, nil)
	for i := range samples {
		neighbours := s.Of(int(s.RandomEnd(&stream)))
		for axis, x := range meanBearing(bearings, neighbours[:min(len(neighbours), mostNeighbours)]) {
			sample.Set(i, axis, float64(x))
		}
	}
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, sample, nil)
	for axis := range axes {
		covariance.SetSym(axis, axis, covariance.At(axis, axis)+1) // rounding's share keeps it definite
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	cholesky.Factorize(&covariance)
	_ = inverse.InverseTri(cholesky.RawU()) // its condition is bounded by the above
	w = new(whitening)
	for from := range axes {
		mean := stat.Mean(mat.Col(nil, from, sample), nil)
		for to := range axes {
			w[from*axes+to] = float32(inverse.At(from, to))
			w[axes*axes+to] -= float32(mean * inverse.At(from, to))
		}
	}
	return w, math.Exp(cholesky.LogDet() / axes)
}

func (w *whitening) apply(mean vector) (b bearing) {
	var white vector
	terms := [axes + 1]kernel.Term{axes: {Offset: axes * axes, Weight: 1}}
	for axis, x := range mean {
		terms[axis] = kernel.Term{Offset: uint32(axis * axes), Weight: x}
	}
	kernel.Combine(white[:], w[:], terms[:])
	scale := bearingUnit / white.length()
	for axis, x := range white {
		b |= bearing(int(float32(x*scale)+bearingZero+0.5)) << (8 * axis)
	}
	return b
}

func (v *vector) length() float32 {
	squares := float32(1e-12)
	for _, x := range v {
		squares += float32(x * x)
	}
	return float32(math.Sqrt(float64(squares)))
}

func (b bearing) vector() (v vector) {
	for axis := range v {
		v[axis] = float32(int(uint8(b>>(8*axis))) - bearingZero)
	}
	return v
}
