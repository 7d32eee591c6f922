package sweep

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/vrsgd"
)

// Measure is something that a run records.
type Measure string

// The measures, named as the columns of sweep.csv.
const (
	Work              Measure = "work"
	Seconds           Measure = "seconds"
	ParameterError    Measure = "parameter_error"
	PosteriorDistance Measure = "posterior_distance"
)

func measures() []Measure { return []Measure{Work, Seconds, ParameterError, PosteriorDistance} }

func (m Measure) isCost() bool { return m == Work || m == Seconds }

func (m Measure) of(row *Row) float64 {
	switch m {
	case Work:
		return float64(row.Work)
	case Seconds:
		return row.Seconds
	case ParameterError:
		return row.ParameterError
	}
	return row.PosteriorDistance
}

// Curve names one method's measure along a study. The Optimum has no Start.
type Curve struct {
	Study   int
	Start   Start
	Method  Method
	Measure Measure
}

// Slope is the least-squares slope of a curve's logarithm against that of the
// study's variable. For the posterior distance in a study of Degree it is
// against d_min itself, and so is the −c of exp(−c·d_min).
type Slope struct {
	Curve
	Fitted, SE float64
	// Theory is NaN where the theory says nothing.
	Theory float64
	// Points counts the settings fitted. One is left out if a cost is that of a
	// run which missed ε, or if the distance is too small to measure.
	Points int
}

// point is a curve's mean over the replicates of one setting.
type point struct {
	value, mean float64
	// missed marks a cost that is only a lower bound.
	missed bool
}

func (r *Result) points(c Curve) []point {
	var points []point
	for _, value := range r.Studies[c.Study].Values {
		p, sample := point{value: value}, []float64{}
		for i := range r.Rows {
			if row := &r.Rows[i]; row.Study == c.Study && row.Value == value && row.Start == c.Start && row.Method == c.Method {
				sample = append(sample, c.Measure.of(row))
				p.missed = p.missed || c.Measure.isCost() && !row.Reached
			}
		}
		if p.mean = stat.Mean(sample, nil); p.mean > 0 {
			points = append(points, p)
		}
	}
	return points
}

// curves lists those of one measure in a study, from one start.
func curves(study int, start Start, measure Measure) []Curve {
	var list []Curve
	for _, method := range methods() {
		list = append(list, Curve{study, start, method, measure})
	}
	if !measure.isCost() {
		list = append(list, Curve{study, "", Optimum, measure})
	}
	return list
}

// decays reports whether a measure falls exponentially along the study, and not as a power.
func (s Study) decays(measure Measure) bool { return s.Vary == Degree && measure == PosteriorDistance }

// theory returns the slope that the theory gives a measure, or NaN. Those of
// the work are Theorem 5's upper bound for VR-SGD, n^α·d_max/ε.
func (s Study) theory(measure Measure) float64 {
	switch {
	case s.decays(measure):
		return -chernoffRate()
	case measure == Work && s.Vary == Nodes:
		return vrsgd.DefaultAlpha + s.Alpha0
	case measure == Work && s.Vary == Spread:
		return 2 // once through d_max, and once through the step's factor d_min/d_max
	case measure == Work:
		return 1
	case measure == ParameterError && s.Vary == Nodes:
		return -(1 + s.Alpha0) / 2 // one over the root of the edges
	case measure == ParameterError && s.Vary == Degree:
		return -0.5
	}
	return math.NaN()
}

// Slope returns a curve's slope, unless it has under three points to fit.
func (r *Result) Slope(c Curve) (Slope, bool) {
	if i := slices.IndexFunc(r.Slopes, func(s Slope) bool { return s.Curve == c }); i >= 0 {
		return r.Slopes[i], true
	}
	return Slope{}, false
}

func (r *Result) fitSlopes() {
	for study := range r.Studies {
		for _, measure := range measures() {
			for _, start := range starts() {
				for _, curve := range curves(study, start, measure) {
					if _, fitted := r.Slope(curve); !fitted {
						r.fitSlope(curve)
					}
				}
			}
		}
	}
}

func (r *Result) fitSlope(c Curve) {
	study := r.Studies[c.Study]
	var x, y []float64
	for _, p := range r.points(c) {
		if !study.decays(c.Measure) {
			p.value = math.Log(p.value)
		}
		if !p.missed {
			x, y = append(x, p.value), append(y, math.Log(p.mean))
		}
	}
	if len(x) < 3 {
		return
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	unexplained := max(0, stat.Variance(y, nil)/stat.Variance(x, nil)-slope*slope)
	r.Slopes = append(r.Slopes, Slope{c, slope, math.Sqrt(unexplained / float64(len(x)-2)), study.theory(c.Measure), len(x)})
}
