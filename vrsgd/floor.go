package vrsgd

import "math"

const (
	minWindow = 3
	maxWindow = 1 << 20
	// noiseMargin is how many times its own noise a squared mean gradient may be.
	noiseMargin = 2
)

// noiseFloor tells when the mean gradient over a window of epochs can no longer
// be told from noise. Differences between successive epochs measure the noise.
type noiseFloor struct {
	window    int
	tolerance float64
	reached   bool

	epochs    int
	sum, last []float64
	jitter    float64
}

func newNoiseFloor(dimension int, epochStep, tolerance float64) *noiseFloor {
	f := &noiseFloor{window: int(min(max(math.Ceil(1/epochStep), minWindow), maxWindow)), tolerance: tolerance}
	f.grow(dimension)
	return f
}

func (f *noiseFloor) grow(dimension int) {
	zeros := make([]float64, dimension-len(f.sum))
	f.sum, f.last = append(f.sum, zeros...), append(f.last, zeros...)
}

// add records an epoch's gradient and returns its norm.
func (f *noiseFloor) add(gradient []float64) float64 {
	var square, jitter, sumSquare float64
	for i, g := range gradient {
		change := g - f.last[i]
		f.last[i] = g
		f.sum[i] += g
		square += g * g
		jitter += change * change
		sumSquare += f.sum[i] * f.sum[i]
	}
	if f.epochs++; f.epochs > 1 {
		f.jitter += jitter
	}
	if f.epochs == f.window {
		epochs := float64(f.epochs)
		variance := f.jitter / (2 * (epochs - 1))
		f.reached = sumSquare/(epochs*epochs) <= max(noiseMargin*variance/epochs, f.tolerance*f.tolerance)
		f.epochs, f.jitter = 0, 0
		clear(f.sum)
	}
	return math.Sqrt(square)
}
