package family

import "math"

const priorCounts = 0.25

// censored is the discrete log-normal family under its own likelihood, in which a count says only
// between which ends a normal number lies. No sums suffice for that, so it serves estimates and not the search.
type censored struct {
	*gaussian
	deviation float64
	// tables holds the scores of the small counts, which are most.
	tables []scoreTable
}

// A scoreTable has points that are 1/perDeviation apart, in deviations, about the top of its count's cell.
const tabulatedCounts, tablePoints, perDeviation = 48, 128, 8

type scoreTable struct {
	first  float64
	points [tablePoints][2]float64
}

// Exact returns a family under its own likelihood, or nil if its sums hold that already.
// The result is no Evidence: it scores edges of one value at a time, and WithOffsets only moves its dispersion.
func Exact(f Family) Regression {
	if g, ok := f.(*gaussian); ok && g.counted {
		c := censor(g, g.Dispersion, g.freedom)
		c.bind(g.column, c.Statistic)
		return c
	}
	return nil
}

func censor(g *gaussian, variance, freedom float64) *censored {
	tuned := g.withVariance(variance, freedom)
	c := &censored{tuned, tuned.Scale * math.Sqrt(tuned.Dispersion), make([]scoreTable, int(min(tabulatedCounts, g.column.most-g.Shift+1)))}
	step := c.deviation / c.Scale / perDeviation
	for count := range c.tables {
		t := &c.tables[count]
		t.first = (math.Log(float64(count+1))-c.Centre)/c.Scale - step*tablePoints/2
		for i := range t.points {
			t.points[i][0], t.points[i][1] = c.score(t.first+step*float64(i), float64(count))
		}
	}
	return c
}

func (c *censored) Statistic(value float64) float64 { return value - c.Shift }

// Prior is part of a typical count, but not of the least, which would leave a pair of only those no finite mean.
func (c *censored) Prior() []float64 {
	return []float64{priorCounts, priorCounts * max(1, math.Floor(math.Exp(c.Centre)))}
}

// Solve is only a start.
func (c *censored) Solve(weight, value float64) float64 {
	return (math.Log(value/weight+0.5) - c.Centre - square(c.deviation)/2) / c.Scale
}

func (c *censored) Score(parameter, weight, value float64) (gradient, curvature float64) {
	if count := int(value); weight == 1 && count < len(c.tables) {
		t := &c.tables[count]
		if place := (parameter - t.first) * perDeviation * c.Scale / c.deviation; place >= 0 && place < tablePoints-1 {
			below, above, share := &t.points[int(place)], &t.points[int(place)+1], place-float64(int(place))
			return below[0] + share*(above[0]-below[0]), below[1] + share*(above[1]-below[1])
		}
	}
	gradient, curvature = c.score(parameter, value/weight)
	return weight * gradient, weight * curvature
}

func (c *censored) score(parameter, count float64) (gradient, curvature float64) {
	const leastInformation = 1e-9
	m := c.moments(parameter, count)
	return m[0] * c.Scale / c.deviation, max(m[0]*m[0]-m[1], leastInformation) * c.precision
}

// moments returns (lᵏφ(l) − hᵏφ(h)) / (Φ(h) − Φ(l)) for k from 0 to 3, where l and h are the ends of
// a count's cell. The log-likelihood's derivatives in the mean and the deviation are made of them.
func (c *censored) moments(parameter, count float64) (m [4]float64) {
	const narrow, far = 1e-3, 25
	low, high := countCell(count, c.Centre+c.Scale*parameter, c.deviation)
	if z := min(max(0, low), high); high-low < narrow || math.Abs(z) > far { // all the mass is at one point
		return [4]float64{z, z*z - 1, z*z*z - 2*z, z * z * (z*z - 3)}
	}
	side := math.Copysign(1, low) / math.Sqrt2 // the tail keeps its digits
	mass := math.Abs(math.Erfc(side*low)-math.Erfc(side*high)) * math.Sqrt(math.Pi/2)
	low = max(low, -2*far)
	atLow, atHigh := math.Exp(-low*low/2)/mass, math.Exp(-high*high/2)/mass
	for k := range m {
		m[k], atLow, atHigh = atLow-atHigh, atLow*low, atHigh*high
	}
	return m
}

// WithOffsets takes a Newton step in the logarithm of the deviation. It allows for the
// pairs' parameters, which follow the deviation where most counts are the least.
func (c *censored) WithOffsets(a Predictor) Regression {
	const longest = 0.5
	var score, information float64
	own, shared := make([]float64, len(a.Parameters)), make([]float64, len(a.Parameters))
	for edge, count := range c.Statistics() {
		if math.IsNaN(count) {
			continue
		}
		m, pair := c.moments(a.At(edge), count), a.PairOf[edge]
		curvature := m[0]*m[0] - m[1]
		score += m[1] + curvature*c.precision*a.variance(edge)
		information += m[1]*(1+m[1]) - m[3]
		own[pair] += curvature
		shared[pair] += m[0]*(1+m[1]) - m[2]
	}
	for pair, curvature := range own {
		score += curvature / (curvature + priorCounts) // a fitted mean takes up one residual
		information -= square(shared[pair]) / (curvature + priorCounts)
	}
	step := score / max(information, math.Abs(score)/longest, 1)
	return censor(c.gaussian, c.Dispersion*math.Exp(2*step), information/2)
}
