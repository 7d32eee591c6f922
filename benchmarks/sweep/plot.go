package sweep

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/chart"
)

// Held lists the parts of the setting that the study does not vary.
func (s Study) Held() string {
	parts := []string{
		fmt.Sprint("nodes=", s.Nodes), fmt.Sprintf("alpha0=%.3g", s.Alpha0),
		fmt.Sprint("spread=", s.Spread), fmt.Sprint("epsilon=", s.Epsilon),
	}
	varied := slices.Index(variables(), s.Vary)
	return strings.Join(slices.Delete(parts, varied, varied+1), " ")
}

// plot draws a row of panels, one for each measure, for each start of each study of the variable.
func (r *Result) plot(variable Variable) []byte {
	figure := chart.Figure{Note: "Means over replicates. The legends give fitted slopes; the dashed line has the theory's slope " +
		"(for work, an upper bound) at an arbitrary height. A hollow mark is a lower bound: a run there missed ε."}
	for number, study := range r.Studies {
		if study.Vary != variable {
			continue
		}
		for _, start := range starts() {
			row := chart.Row{Title: fmt.Sprintf("From wrong %s, with %s", start, study.Held())}
			for _, measure := range measures() {
				row.Panels = append(row.Panels, r.panel(number, start, measure))
			}
			figure.Rows = append(figure.Rows, row)
		}
	}
	return figure.SVG()
}

func (r *Result) panel(number int, start Start, measure Measure) chart.Panel {
	study := r.Studies[number]
	panel := chart.Panel{
		Title: map[Measure]string{
			Work: "Edge ends to reach ε", Seconds: "Seconds to reach ε",
			ParameterError: "RMS error of the log affinities", PosteriorDistance: "Posterior distance from the true blocks",
		}[measure],
		XLabel: map[Variable]string{Nodes: "n", Degree: "d_min", Spread: "d_max/d_min", Tolerance: "1/ε"}[study.Vary],
		XTicks: study.Values, LinearX: study.decays(measure), Guide: study.theory(measure),
	}
	if !math.IsNaN(panel.Guide) {
		panel.GuideLabel = fmt.Sprintf("theory %.2f", panel.Guide)
	}
	for _, curve := range curves(number, start, measure) {
		line := chart.Line{Label: string(curve.Method)}
		if slope, ok := r.Slope(curve); ok {
			line.Label += fmt.Sprintf(" %.2f", slope.Fitted)
		}
		for _, p := range r.points(curve) {
			line.Points = append(line.Points, chart.Point{X: p.value, Y: p.mean, Hollow: p.missed})
		}
		panel.Lines = append(panel.Lines, line)
	}
	return panel
}
