package values

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
)

// Distribution is the fitted law of an edge's value, given its ends'
// blocks and an offset for its covariates and their activities; offset 0 stands for average ones. A
// pair of blocks without estimates follows the whole column. It is safe for
// concurrent use.
type Distribution struct {
	model   *Model
	law     family.Distribution
	holds   func(value float64) bool
	index   *counts.PairIndex
	pairs   [][]float64
	overall []float64
	// activities is indexed as the runs of an adjacency with this shift are.
	activities []Activity
	shift      uint
}

// NewDistribution returns the law of the edge values that a fit's pairs give, or nil without a model of them.
func NewDistribution(m *Model, pairs []model.PairEstimate, activities []Activity, blocks int, directed bool) (*Distribution, error) {
	if m == nil || m.Family == Multiplicities {
		return nil, nil
	}
	law, err := family.Load(m.Spec)
	if err != nil {
		return nil, err
	}
	d := &Distribution{
		model: m, law: law, holds: m.Range(), activities: activities, shift: uint(bulk.OneIf(directed)),
		index: counts.NewPairIndex(blocks, directed), overall: law.Parameters(nil),
	}
	reported := map[int]map[string]float64{}
	for _, row := range pairs {
		number := d.index.Add(int32(row.From), int32(row.To))
		if reported[number] == nil {
			reported[number] = map[string]float64{}
		}
		reported[number][row.Parameter] = row.Value
	}
	for number := range len(reported) {
		d.pairs = append(d.pairs, law.Parameters(reported[number]))
	}
	return d, nil
}

func (d *Distribution) parameters(from, to int) []float64 {
	if number := d.index.Find(int32(from), int32(to)); number >= 0 {
		return d.pairs[number]
	}
	return d.overall
}

// Activity returns a node's part of the offset as a sender (end 0) or receiver (1), with its standard error.
// Both are 0 for a fit without activities.
func (d *Distribution) Activity(node int32, end int) (offset, se float64) {
	if d.activities == nil {
		return 0, 0
	}
	a := d.activities[int(node)<<d.shift+end&int(d.shift)]
	return a.Value / d.model.Activity.Unit, a.SE / d.model.Activity.Unit
}

// ActivityPrior returns the law of the activities on one side at one end, or zeros for a fit without them.
func (d *Distribution) ActivityPrior(side, end int) activity.Prior {
	if d.activities == nil {
		return activity.Prior{}
	}
	return d.model.Activity.Priors[activity.Role(side, end&int(d.shift))]
}

// Mean returns the expected value, or NaN where values are text.
func (d *Distribution) Mean(from, to int, offset float64) float64 {
	return d.law.Mean(d.parameters(from, to), offset)
}

// Likeliest returns the most probable value of a categorical column, and NaN for any other.
func (d *Distribution) Likeliest(from, to int, offset float64) float64 {
	likeliest, best, parameters := math.NaN(), math.Inf(-1), d.parameters(from, to)
	for _, level := range d.model.Levels {
		if density := d.law.LogDensity(parameters, offset, level); density > best {
			likeliest, best = level, density
		}
	}
	return likeliest
}

// LogDensity returns a value's log probability, per step of the column's
// resolution where the family is continuous. It is 0 for an unknown value and
// minus infinity for one out of range.
func (d *Distribution) LogDensity(from, to int, offset, value float64) float64 {
	if !isKnown(value) {
		return 0
	}
	if !d.holds(value) {
		return math.Inf(-1)
	}
	return d.law.LogDensity(d.parameters(from, to), offset, value)
}

// Draw returns a random value.
func (d *Distribution) Draw(from, to int, offset float64, source rand.Source) float64 {
	return d.law.Draw(d.parameters(from, to), offset, source)
}

// Labels returns the texts that values index, or nil where they are numbers.
func (d *Distribution) Labels() []string { return d.model.Labels }

// Encode returns a column's values as the other methods take them. A text
// that the fit never saw becomes -1, which is out of range.
func (d *Distribution) Encode(column *graph.Column) ([]float64, error) {
	if err := sameKind(column, d.model.Labels != nil); err != nil || column.Levels == nil {
		return column.Numbers, err
	}
	numbers := slices.Clone(column.Numbers)
	for row, number := range numbers {
		if isKnown(number) {
			numbers[row] = float64(slices.Index(d.model.Labels, column.Levels[int(number)]))
		}
	}
	return numbers, nil
}

func sameKind(column *graph.Column, text bool) error {
	switch {
	case text && column.Levels == nil && slices.ContainsFunc(column.Numbers, isKnown):
		return fmt.Errorf("column %q holds numbers, but held text in the fit", column.Name)
	case !text && column.Levels != nil:
		return fmt.Errorf("column %q holds text, but held numbers in the fit", column.Name)
	}
	return nil
}

// Offsets returns the covariates' effect on each row of the columns, which are
// matched by name. An unknown entry, or a level that the fit never saw, counts
// as average. It returns nil for a fit without covariates.
func (d *Distribution) Offsets(columns []graph.Column) ([]float64, error) {
	var offsets []float64
	for _, effect := range d.model.Effects {
		at := slices.IndexFunc(columns, func(c graph.Column) bool { return c.Name == effect.Column })
		if at < 0 {
			return nil, fmt.Errorf("the fit has the covariate %q, which is missing here", effect.Column)
		}
		column := columns[at]
		if err := sameKind(&column, effect.IsLevel()); err != nil {
			return nil, err
		}
		if offsets == nil {
			offsets = make([]float64, len(column.Numbers))
		}
		if len(column.Numbers) != len(offsets) {
			return nil, fmt.Errorf("covariate %q has %d rows, and others have %d", column.Name, len(column.Numbers), len(offsets))
		}
		read, fitted := effect.Read(column), d.fittedLevels(column)
		for row, number := range column.Numbers {
			if math.IsInf(number, 0) || column.Levels != nil && (number < 0 || number >= float64(len(column.Levels))) {
				return nil, fmt.Errorf("covariate %q is out of range in row %d", column.Name, row)
			}
			if isKnown(number) && (column.Levels == nil || fitted[int(number)]) {
				offsets[row] += effect.Slope * (read(row) - effect.Centre) / effect.Scale
			}
		}
	}
	return offsets, nil
}

// fittedLevels tells which of a covariate's levels the fit saw.
func (d *Distribution) fittedLevels(column graph.Column) []bool {
	seen := map[string]bool{}
	for _, effect := range d.model.Effects {
		if effect.Column == column.Name {
			seen[effect.Level], seen[effect.Reference] = true, true
		}
	}
	fitted := make([]bool, len(column.Levels))
	for level, label := range column.Levels {
		fitted[level] = seen[label]
	}
	return fitted
}
