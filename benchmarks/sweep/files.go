package sweep

import (
	"fmt"
	"slices"

	"github.com/netfit/netfit/internal/sheet"
)

// File is one of the files that present a result.
type File struct {
	Name string
	// Opening is how the content always begins. It tells the file from another of its name.
	Opening string
	body    func(*Result) []byte
}

// Content returns the whole file for a result.
func (f File) Content(r *Result) []byte { return append([]byte(f.Opening), f.body(r)...) }

// Files lists the tables of runs, of slopes and of mixed membership, and a plot for each variable that the studies vary.
func Files(studies []Study) []File {
	files := []File{
		{"sweep.csv", "study,varied,nodes,edges,alpha0,d_min,d_max,epsilon,replicate,start,method,step_factor," +
			"reached,work,passes,seconds,parameter_error,posterior_distance\n", (*Result).runTable},
		{"exponents.csv", "study,varied,held,start,method,measure,fitted,se,theory,points\n", (*Result).slopeTable},
		{"mixed.csv", "nodes,edges,d_min,d_max,epsilon,replicate,method,step_factor,reached,work,passes,seconds\n", (*Result).mixedTable},
	}
	for _, variable := range variables() {
		if slices.ContainsFunc(studies, func(s Study) bool { return s.Vary == variable }) {
			files = append(files, File{string(variable) + ".svg", "<!-- netfit sweep -->\n", func(r *Result) []byte { return r.plot(variable) }})
		}
	}
	return files
}

func (r *Result) runTable() (table []byte) {
	for _, row := range r.Rows {
		table = fmt.Appendf(table, "%d,%s,%d,%d,%.4g,%d,%d,%.4g,%d,%s,%s,", row.Study, r.Studies[row.Study].Vary,
			row.Nodes, row.Edges, row.Alpha0, row.Degrees.Min, row.Degrees.Max, row.Epsilon, row.Replicate, row.Start, row.Method)
		if row.Method == Optimum {
			table = append(table, ",,,,,"...)
		} else {
			table = append(row.appendCost(table), ',')
		}
		table = fmt.Appendf(table, "%.4g,%.4g\n", row.ParameterError, row.PosteriorDistance)
	}
	return table
}

func (r *Row) appendCost(table []byte) []byte {
	return fmt.Appendf(table, "%g,%t,%d,%.4g,%.4g", r.Step, r.Reached, r.Work, r.Passes(), r.Seconds)
}

func (r *Result) mixedTable() (table []byte) {
	for _, row := range r.Mixed {
		table = fmt.Appendf(table, "%d,%d,%d,%d,%.4g,%d,%s,", row.Nodes, row.Edges, row.Degrees.Min, row.Degrees.Max, row.Epsilon, row.Replicate, row.Method)
		table = append(row.appendCost(table), '\n')
	}
	return table
}

func (r *Result) slopeTable() (table []byte) {
	for _, s := range r.Slopes {
		study := r.Studies[s.Study]
		table = fmt.Appendf(table, "%d,%s,%s,%s,%s,%s,%.3f,%.3f,%s,%d\n", s.Study, study.Vary, study.Held(),
			s.Start, s.Method, s.Measure, s.Fitted, s.SE, sheet.AppendNumber(nil, s.Theory, 3), s.Points)
	}
	return table
}
