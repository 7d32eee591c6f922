package family

import (
	"iter"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/entropy"
)

// negativeBinomial models counts with variance mean + mean²/size. All pairs
// share the size, which is the Spec's Dispersion.
type negativeBinomial struct {
	counts
	// freeSize tells that the size is fitted, and adjusted that offsets have
	// weighted the sums, which then say nothing of the size.
	freeSize, adjusted bool
	logSizeError       float64
	// The search's prior on size/(size + mean) is Beta(stops, 1).
	stops, both rising
}

func negativeBinomialKind() kind {
	return kind{
		name: "negative-binomial", needs: countRange, holds: holdsCount, suits: (*Column).isSmallCounts, check: checkCounts,
		fit: func(spec Spec, column *Column) Family { return fitNegativeBinomial(spec, column, true) },
		load: func(spec Spec) Distribution {
			n := &negativeBinomial{}
			n.Spec = spec
			return n
		},
	}
}

func fitNegativeBinomial(spec Spec, column *Column, freeSize bool) Family {
	n := &negativeBinomial{freeSize: freeSize}
	n.describe(spec, column)
	n = n.withSize(1)
	n.attach(n, Predictor{})
	if !freeSize {
		return n
	}
	known := float64(column.known)
	return n.retune([]pairSums{{known, known * n.Average}})
}

// withSize returns a copy with another size, and the prior that goes with it.
func (n *negativeBinomial) withSize(size float64) *negativeBinomial {
	sized := *n
	sized.Dispersion = size
	stops := max(1, size/n.reach()) // as the size grows, the prior becomes the Poisson family's
	sized.stops, sized.both = newRising(stops, size), newRising(stops+1, 1)
	return &sized
}

func (n *negativeBinomial) reduce(value, offset float64) (weight, statistic float64) {
	if offset == 0 {
		return 1, n.Statistic(value)
	}
	exposure := math.Exp(offset)
	damping := (n.Dispersion + n.Average) / (n.Dispersion + n.Average*exposure)
	return damping * exposure, damping * n.Statistic(value)
}

func (n *negativeBinomial) WithOffsets(a Predictor) Regression {
	size, logSizeError := n.Dispersion, 0.0
	if n.freeSize {
		size, logSizeError = n.bestSizeAt(a)
	}
	adjusted := n.withSize(size)
	adjusted.adjusted, adjusted.logSizeError = true, logSizeError
	adjusted.attach(adjusted, a)
	if n.freeSize {
		adjusted.base += n.column.parameterPrice()
	}
	return adjusted
}

func (n *negativeBinomial) bestSizeAt(a Predictor) (size, logError float64) {
	means := make([]float64, len(a.Offsets))
	for edge := range means {
		means[edge] = math.Exp(a.At(edge))
	}
	size, logError = bestSize(n.Dispersion, func(size float64) float64 {
		length := -n.withSize(size).totalLogWays()
		for edge, count := range n.Statistics() {
			if !math.IsNaN(count) {
				total := size + means[edge]
				length += (size+count)*entropy.LogOf(total) + size*means[edge]/total*a.variance(edge)/2
			}
		}
		return length - float64(n.column.known)*size*math.Log(size)
	})
	// The predictors' variances enter to first order, so the square of the shift that they cause is an error too.
	shift := 0.0
	for edge, value := range n.column.values {
		if !math.IsNaN(value) {
			shift += square(logError*means[edge]/(size+means[edge])) * size * a.variance(edge) / 2
		}
	}
	return size, math.Hypot(logError, min(square(shift), 1))
}

func (n *negativeBinomial) Cost(sums []float64) float64 {
	return logGamma(n.both.shape+n.Dispersion*sums[0]+sums[1]) - n.both.logNorm - n.stops.at(sums[0]) - logGamma(1+sums[1])
}

func (n *negativeBinomial) Row(sums, row []float64) {
	stops, steps := n.stops.shape+n.Dispersion*sums[0], 1+sums[1]
	row[0], row[1] = n.Dispersion*math.Log(stops/(stops+steps)), math.Log(steps/(stops+steps))
}

func (n *negativeBinomial) Retune(pairs iter.Seq[[]float64]) Evidence {
	if !n.freeSize || n.adjusted {
		return n
	}
	return n.retune(collect(pairs))
}

func (n *negativeBinomial) retune(pairs []pairSums) *negativeBinomial {
	at := func(size float64) *negativeBinomial {
		trial := n.withSize(size)
		trial.base = n.column.parameterPrice() - trial.totalLogWays()
		return trial
	}
	size, logSizeError := bestSize(n.Dispersion, func(size float64) float64 {
		trial := at(size)
		length := trial.base
		for i := range pairs {
			length += trial.Cost(pairs[i][:])
		}
		return length
	})
	tuned := at(size)
	tuned.logSizeError = logSizeError
	const tableSize = 1024 // small, since every cycle makes a new one
	tuned.stops = tuned.stops.tabulated(tableSize)
	return tuned
}

// bestSize minimises a length by bounded Newton steps in the size's logarithm,
// and returns that logarithm's standard error too.
func bestSize(start float64, length func(size float64) float64) (size, logError float64) {
	const (
		lowest, highest = -7.0, 12.0 // beyond e¹² the family is Poisson
		probe, longest  = 0.01, 1.5
		negligible      = 1e-3 // nats
		widestError     = 5.0
	)
	at, curvature := math.Log(start), 0.0
	for range 30 {
		below, here, above := length(math.Exp(at-probe)), length(math.Exp(at)), length(math.Exp(at+probe))
		slope := (above - below) / (2 * probe)
		curvature = max((above-2*here+below)/(probe*probe), 1/(widestError*widestError))
		next := min(max(at-slope/curvature, at-longest, lowest), at+longest, highest)
		gain := slope * (at - next)
		if at = next; gain < negligible {
			break
		}
	}
	return math.Exp(at), 1 / math.Sqrt(curvature)
}

func (n *negativeBinomial) Score(parameter, weight, value float64) (gradient, curvature float64) {
	mean := math.Exp(parameter)
	damping := n.Dispersion / (n.Dispersion + mean)
	return damping * (value - weight*mean), damping * weight * mean
}

func (n *negativeBinomial) RowAt(parameters, row []float64) {
	row[0], row[1] = n.rowAt(parameters[0])
}

func (n *negativeBinomial) rowAt(logMean float64) (perWeight, perCount float64) {
	logOdds := logMean - math.Log(n.Dispersion)
	logTotal := softplus(logOdds)
	return -n.Dispersion * logTotal, logOdds - logTotal
}

func (n *negativeBinomial) Report(parameters, errors []float64) []Parameter {
	reported := n.counts.Report(parameters, errors)
	if n.freeSize {
		reported = append(reported, exponentiated("size", math.Log(n.Dispersion), n.logSizeError, 0))
	}
	return reported
}

// logWays returns the logarithm of the density's binomial coefficient.
func (n *negativeBinomial) logWays(count float64) float64 {
	return logGamma(count+n.Dispersion) - logGamma(n.Dispersion) - logGamma(count+1)
}

func (n *negativeBinomial) totalLogWays() (total float64) {
	for value, count := range n.column.tally() {
		total += count * n.logWays(n.Statistic(value))
	}
	return total
}

func (n *negativeBinomial) LogDensity(parameters []float64, offset, value float64) float64 {
	count := n.Statistic(value)
	perWeight, perCount := n.rowAt(parameters[0] + offset)
	return n.logWays(count) + perWeight + count*perCount
}

func (n *negativeBinomial) Draw(parameters []float64, offset float64, source rand.Source) float64 {
	rate := distuv.Gamma{Alpha: n.Dispersion, Beta: 1, Src: source}.Rand() * math.Exp(parameters[0]+offset) / n.Dispersion
	return n.Shift + distuv.Poisson{Lambda: rate, Src: source}.Rand()
}
