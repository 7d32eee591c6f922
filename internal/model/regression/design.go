// Package regression fits the coefficients that all block pairs share, with
// each pair's own parameter profiled out, and selects among them.
package regression

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/netfit/netfit/graph"
)

// MaxTerms is the most coefficients that a design may have.
const MaxTerms = 1000

// Term is one column of a design: a numeric covariate, or one level of a
// categorical covariate set against its first.
type Term struct {
	Column    string `json:"column"`
	Level     string `json:"level,omitempty"`
	Reference string `json:"reference,omitempty"`
	// Centre and Scale are the term's mean and standard deviation.
	Centre float64 `json:"centre"`
	Scale  float64 `json:"scale"`
}

// IsLevel reports whether the term is a level of a categorical covariate.
func (t Term) IsLevel() bool { return t.Level != t.Reference }

// Name returns the name under which the term's coefficient is reported.
func (t Term) Name() string {
	if t.IsLevel() {
		return t.Column + ":" + t.Level
	}
	return t.Column
}

// Read returns the term's entry for each row of its column.
func (t Term) Read(column graph.Column) func(row int) float64 {
	if !t.IsLevel() {
		return func(row int) float64 { return column.Numbers[row] }
	}
	level := float64(slices.Index(column.Levels, t.Level))
	return func(row int) float64 {
		if column.Numbers[row] == level {
			return 1
		}
		return 0
	}
}

// Design holds the standardised terms of the edges whose value is known.
type Design struct {
	Terms []Term
	// Constant names the covariates that do not vary, and so have no term.
	Constant []string
	values   []float64 // of all edges
	edges    []int32
	entries  []float64 // a row of terms for each of edges
}

// NewDesign makes a design from covariates that are finite wherever the value is known.
func NewDesign(values []float64, covariates []graph.Column) (*Design, error) {
	d := &Design{values: values}
	for edge, value := range values {
		if !math.IsNaN(value) {
			d.edges = append(d.edges, int32(edge))
		}
	}
	var readers []func(int) float64
	for _, column := range covariates {
		terms := d.termsOf(column)
		if len(terms) == 0 {
			d.Constant = append(d.Constant, column.Name)
		}
		if len(d.Terms)+len(terms) > MaxTerms {
			return nil, fmt.Errorf("with %q the covariates need more than the limit of %d coefficients", column.Name, MaxTerms)
		}
		for _, term := range terms {
			d.Terms, readers = append(d.Terms, term), append(readers, term.Read(column))
		}
	}
	d.entries = make([]float64, len(d.edges)*len(d.Terms))
	entries := make([]float64, len(d.edges))
	for j, read := range readers {
		for item, edge := range d.edges {
			entries[item] = read(int(edge))
		}
		d.Terms[j].Centre, d.Terms[j].Scale = standardise(entries)
		for item, entry := range entries {
			d.row(item)[j] = entry
		}
	}
	return d, nil
}

func (d *Design) termsOf(column graph.Column) []Term {
	if column.Levels == nil {
		if slices.ContainsFunc(d.edges, func(edge int32) bool { return column.Numbers[edge] != column.Numbers[d.edges[0]] }) {
			return []Term{{Column: column.Name}}
		}
		return nil
	}
	used := make([]bool, len(column.Levels))
	var levels []string
	for _, edge := range d.edges {
		if level := int(column.Numbers[edge]); !used[level] {
			used[level], levels = true, append(levels, column.Levels[level])
		}
	}
	slices.Sort(levels)
	var terms []Term
	for _, level := range levels[1:] {
		terms = append(terms, Term{Column: column.Name, Level: level, Reference: levels[0]})
	}
	return terms
}

func standardise(entries []float64) (centre, scale float64) {
	for _, entry := range entries {
		centre += entry / float64(len(entries))
	}
	floats.AddConst(-centre, entries)
	scale = floats.Norm(entries, 2) / math.Sqrt(float64(len(entries)))
	floats.Scale(1/scale, entries)
	return centre, scale
}

func (d *Design) row(item int) []float64 {
	return d.entries[item*len(d.Terms) : (item+1)*len(d.Terms)]
}

// Offsets returns what some coefficients add to each edge's predictor.
func (d *Design) Offsets(coefficients []float64) []float64 {
	offsets := make([]float64, len(d.values))
	for item, edge := range d.edges {
		offsets[edge] = floats.Dot(d.row(item), coefficients)
	}
	return offsets
}

// Column returns one term's entry for each edge.
func (d *Design) Column(term int) []float64 {
	unit := make([]float64, len(d.Terms))
	unit[term] = 1
	return d.Offsets(unit)
}

// CheckRank returns an error if a term is a linear function of earlier ones.
func (d *Design) CheckRank() error {
	const leastUnexplained = 1e-9
	var gram mat.SymDense
	gram.SymOuterK(1/float64(len(d.edges)), mat.NewDense(len(d.edges), len(d.Terms), d.entries).T())
	// Gaussian elimination leaves on the diagonal the share that earlier terms do not explain.
	rest := mat.DenseCopyOf(&gram)
	for j, term := range d.Terms {
		if rest.At(j, j) < leastUnexplained {
			return fmt.Errorf("covariate %q is a linear function of those before it, so its effect cannot be told apart; leave it out", term.Name())
		}
		for i := j + 1; i < len(d.Terms); i++ {
			floats.AddScaled(rest.RawRowView(i), -rest.At(i, j)/rest.At(j, j), rest.RawRowView(j))
		}
	}
	return nil
}

// subset returns the design of the given terms alone.
func (d *Design) subset(terms []int) *Design {
	if len(terms) == len(d.Terms) {
		return d
	}
	sub := &Design{values: d.values, edges: d.edges, Terms: pick(d.Terms, terms)}
	sub.entries = make([]float64, 0, len(d.edges)*len(terms))
	for item := range d.edges {
		row := d.row(item)
		for _, j := range terms {
			sub.entries = append(sub.entries, row[j])
		}
	}
	return sub
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for i, index := range indices {
		picked[i] = all[index]
	}
	return picked
}
