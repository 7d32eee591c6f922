package activity

// Unexplained returns the share of a covariate's information that is left once the activities
// may stand in for it. That is near 1 for one that varies from edge to edge, and small for a
// property of the ends. It overwrites the covariate, which has an entry for each edge.
func (f *Fit) Unexplained(covariate []float64) float64 {
	const sweeps = 5
	d := f.last
	before, after := d.centreInPairs(covariate), 0.0
	absorbed := make([]float64, len(d.members))
	for range sweeps {
		for run, m := range d.members {
			edges, score := d.edgesOf(run), -absorbed[run]/d.priors[m.role].Variance
			for _, edge := range edges {
				score += d.Curvatures[edge] * covariate[edge]
			}
			step := score * f.Variances[run]
			absorbed[run] += step
			for _, edge := range edges {
				covariate[edge] -= step
			}
		}
		after = d.centreInPairs(covariate)
	}
	for run, m := range d.members {
		after += absorbed[run] * absorbed[run] / d.priors[m.role].Variance
	}
	return min(1, (after+leastCurvature)/(before+leastCurvature))
}

// centreInPairs takes each pair's weighted mean from its edges' entries, and returns their weighted squares.
func (d *descent) centreInPairs(entries []float64) (squares float64) {
	means := make([]float64, len(d.PairCurvatures))
	for edge, pair := range d.Grouping.Of {
		means[pair] += d.Curvatures[edge] * entries[edge] / d.PairCurvatures[pair]
	}
	for edge, pair := range d.Grouping.Of {
		entries[edge] -= means[pair]
		squares += d.Curvatures[edge] * entries[edge] * entries[edge]
	}
	return squares
}
