// Package regression fits the coefficients that all block pairs share, with
// each pair's own parameter profiled out, and selects among them.
package regression

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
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
	// The items are those edges. known lists them, unless they are all.
	edges, items int
	known        []int32
	columns      []column
}

// column is one covariate, with an entry or else a level for each of a design's edges.
// An edge has one level, so a pass over a column costs the same however many there are.
type column struct {
	entries []float64 // standardised
	levels  []int32
	// termOf holds the term of each level, or none. A numeric column has one.
	termOf []int
}

const none = -1

// NewDesign makes a design from covariates that are finite wherever the value is known.
func NewDesign(values []float64, covariates []graph.Column) (*Design, error) {
	d := &Design{edges: len(values), items: len(values)}
	if floats.HasNaN(values) {
		d.known = slices.DeleteFunc(bulk.Indices(d.edges), func(edge int32) bool { return math.IsNaN(values[edge]) })
		d.items = len(d.known)
	}
	for _, covariate := range covariates {
		numbers, before := slices.Clone(byItem(d, covariate.Numbers)), len(d.Terms)
		switch {
		case floats.Min(numbers) == floats.Max(numbers):
			d.Constant = append(d.Constant, covariate.Name)
		case covariate.Levels == nil:
			centre, scale := standardise(numbers)
			d.Terms = append(d.Terms, Term{Column: covariate.Name, Centre: centre, Scale: scale})
			d.columns = append(d.columns, column{entries: numbers, termOf: []int{before}})
		default:
			d.addLevels(covariate, numbers)
		}
		if len(d.Terms) > MaxTerms {
			return nil, fmt.Errorf("with %q the covariates need more than the limit of %d coefficients", covariate.Name, MaxTerms)
		}
	}
	return d, nil
}

func (d *Design) addLevels(covariate graph.Column, numbers []float64) {
	c := column{levels: make([]int32, len(numbers)), termOf: slices.Repeat([]int{none}, len(covariate.Levels))}
	counts := make([]int, len(covariate.Levels))
	var used []int
	for item, number := range numbers {
		level := int(number)
		if c.levels[item] = int32(level); counts[level] == 0 {
			used = append(used, level)
		}
		counts[level]++
	}
	slices.SortFunc(used, func(a, b int) int { return strings.Compare(covariate.Levels[a], covariate.Levels[b]) })
	for _, level := range used[1:] {
		share := float64(counts[level]) / float64(len(numbers))
		c.termOf[level] = len(d.Terms)
		d.Terms = append(d.Terms, Term{
			Column: covariate.Name, Level: covariate.Levels[level], Reference: covariate.Levels[used[0]],
			Centre: share, Scale: math.Sqrt(share * (1 - share)),
		})
	}
	d.columns = append(d.columns, c)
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

// predict returns what some coefficients add to each item's predictor. It reuses dst.
func (d *Design) predict(dst, coefficients []float64) []float64 {
	dst = bulk.Zeroed(dst, d.items)
	for _, c := range d.columns {
		if c.levels == nil {
			floats.AddScaled(dst, coefficients[c.termOf[0]], c.entries)
			continue
		}
		effects, mean := make([]float64, len(c.termOf)), 0.0
		for level, j := range c.termOf {
			if j != none {
				effects[level] = coefficients[j] / d.Terms[j].Scale
				mean += effects[level] * d.Terms[j].Centre
			}
		}
		for item, level := range c.levels {
			dst[item] += effects[level] - mean
		}
	}
	return dst
}

// sum sets dst to each term's weighted sum over the items.
func (d *Design) sum(dst, weights []float64) {
	for _, c := range d.columns {
		if c.levels == nil {
			dst[c.termOf[0]] = floats.Dot(c.entries, weights)
			continue
		}
		sums := make([]float64, len(c.termOf))
		for item, level := range c.levels {
			sums[level] += weights[item]
		}
		total := floats.Sum(sums)
		for level, j := range c.termOf {
			if j != none {
				dst[j] = (sums[level] - d.Terms[j].Centre*total) / d.Terms[j].Scale
			}
		}
	}
}

// sumSquares is sum for the terms' squares.
func (d *Design) sumSquares(dst, weights []float64) {
	d.sum(dst, weights)
	total := floats.Sum(weights)
	for j, term := range d.Terms {
		dst[j] = total + dst[j]*(1-2*term.Centre)/term.Scale // a level takes two values, so its square is linear in it
	}
	for _, c := range d.columns {
		if c.levels == nil {
			squares := 0.0
			for item, entry := range c.entries {
				squares += weights[item] * entry * entry
			}
			dst[c.termOf[0]] = squares
		}
	}
}

// byItem returns the items' part of a table by edge, which may be nil. It must not be changed.
func byItem[T any](d *Design, byEdge []T) []T {
	if d.known == nil || byEdge == nil {
		return byEdge
	}
	return pick(nil, byEdge, d.known)
}

// byEdge undoes byItem, with 0 for the other edges.
func (d *Design) byEdge(byItem []float64) []float64 {
	if d.known == nil {
		return byItem
	}
	all := make([]float64, d.edges)
	for item, edge := range d.known {
		all[edge] = byItem[item]
	}
	return all
}

// Effects returns what some coefficients add to each edge's predictor.
func (d *Design) Effects(coefficients []float64) []float64 {
	return d.byEdge(d.predict(nil, coefficients))
}

// Column returns one term's entry for each edge.
func (d *Design) Column(term int) []float64 {
	unit := make([]float64, len(d.Terms))
	unit[term] = 1
	return d.Effects(unit)
}

// subset returns the design of the given terms alone, which are in ascending order.
func (d *Design) subset(terms []int) *Design {
	if len(terms) == len(d.Terms) {
		return d
	}
	sub := &Design{edges: d.edges, items: d.items, known: d.known, Terms: pick(nil, d.Terms, terms)}
	for _, c := range d.columns {
		c.termOf = slices.Clone(c.termOf)
		for level, j := range c.termOf {
			c.termOf[level] = none
			if place, kept := slices.BinarySearch(terms, j); kept {
				c.termOf[level] = place
			}
		}
		if slices.Max(c.termOf) != none {
			sub.columns = append(sub.columns, c)
		}
	}
	return sub
}

// take makes the design's columns those of some of another's items.
func (d *Design) take(from *Design, items []int32) {
	d.Terms, d.items, d.columns = from.Terms, len(items), bulk.Resized(d.columns, len(from.columns))
	for i, c := range from.columns {
		taken := &d.columns[i]
		if taken.termOf = c.termOf; c.levels == nil {
			taken.entries = pick(taken.entries, c.entries, items)
		} else {
			taken.levels = pick(taken.levels, c.levels, items)
		}
	}
}

// pick returns the elements at some indices, in the storage of dst if they fit.
func pick[T any, I int | int32](dst, all []T, indices []I) []T {
	dst = bulk.Resized(dst, len(indices))
	for i, index := range indices {
		dst[i] = all[index]
	}
	return dst
}
