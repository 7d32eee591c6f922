package family

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Distribution is the law of one value, given its pair's parameters and the
// offset that covariates add to the linear predictor. Parameters and offsets
// are in standard units, values in the column's own.
type Distribution interface {
	// Describe returns what Load needs to make the distribution again.
	Describe() Spec
	// Parameters undoes Report. It gives those of the whole column for nil.
	Parameters(reported map[string]float64) []float64
	// Mean returns the expected value, or NaN for text labels.
	Mean(parameters []float64, offset float64) float64
	// LogDensity returns the log probability of a value in the family's range,
	// per step of the column's resolution where the family is continuous.
	LogDensity(parameters []float64, offset, value float64) float64
	// Draw returns a random value.
	Draw(parameters []float64, offset float64, source rand.Source) float64
}

// Family is a column of values under one distribution. Retune returns a Family.
type Family interface {
	Likelihood
	Distribution
}

// Regression is a Family with one linear predictor, which covariates can enter.
type Regression interface {
	Family
	// Statistic returns what Score takes as the value of one edge of weight 1.
	Statistic(value float64) float64
	// Statistics returns that of each edge, or NaN. It must not be changed.
	Statistics() []float64
	// Unit is the size of a standard unit of the predictor, as users measure it.
	Unit() float64
	// WithOffsets returns the family whose observations allow for a predictor's
	// offsets, with the shared dispersion fitted anew.
	WithOffsets(Predictor) Regression
}

// Spec holds what all block pairs share, in a form that can be saved.
type Spec struct {
	Family string `json:"family"`
	// Shift is the least count: 1 where a zero would mean no edge.
	Shift float64 `json:"shift,omitempty"`
	// Centre and Scale turn values, or their logarithms, into standard units.
	Centre float64 `json:"centre,omitempty"`
	Scale  float64 `json:"scale"`
	// Average is the whole column's mean statistic.
	Average float64 `json:"average,omitempty"`
	// Resolution is the step between neighbouring values.
	Resolution float64 `json:"resolution,omitempty"`
	// Whole tells that all values are whole numbers.
	Whole bool `json:"whole,omitempty"`
	// Ceiling, unless 0, cuts off a log-normal tail that is far longer than the values' own.
	Ceiling float64 `json:"ceiling,omitempty"`
	// Dispersion is a variance in standard units, or a negative binomial's size.
	Dispersion float64 `json:"dispersion,omitempty"`
	// Levels holds the values of a categorical column, in ascending order, and
	// Shares their frequencies. Labels, unless nil, holds texts that values index.
	Levels []float64 `json:"levels,omitempty"`
	Shares []float64 `json:"shares,omitempty"`
	Labels []string  `json:"labels,omitempty"`
}

// Describe implements Distribution.
func (s *Spec) Describe() Spec { return *s }

// Range returns a test of whether a value is in the family's range.
func (s *Spec) Range() func(value float64) bool {
	kind, err := find(s.Family)
	return func(value float64) bool { return err == nil && !math.IsInf(value, 0) && kind.holds(s, value) }
}

// kind is what this package knows of a family before it has a column.
type kind struct {
	name string
	// needs says, for an error message, which values the family holds.
	needs string
	holds func(spec *Spec, value float64) bool
	// suits, unless nil, tells whether an automatic choice should try the family.
	suits func(*Column) bool
	// check, unless nil, says why the family cannot take a column whose values it holds.
	check func(*Column) error
	fit   func(Spec, *Column) Family
	load  func(Spec) Distribution
}

// kinds lists the families. Of two that fit equally well, the first is chosen.
func kinds() [9]kind {
	return [...]kind{
		bernoulliKind(), poissonKind(), geometricKind(), negativeBinomialKind(),
		gaussianKind(), lognormalKind(), exponentialKind(), categoricalKind(), discreteLognormalKind(),
	}
}

// Names lists the families.
func Names() []string {
	var names []string
	for _, kind := range kinds() {
		names = append(names, kind.name)
	}
	return names
}

func find(name string) (kind, error) {
	for _, kind := range kinds() {
		if kind.name == name {
			return kind, nil
		}
	}
	return kind{}, fmt.Errorf("unknown value family %q; the families are %s", name, strings.Join(Names(), ", "))
}

// RangeError reports a value that a family does not hold.
type RangeError struct {
	Edge          int
	Family, Needs string
}

func (e *RangeError) Error() string {
	return fmt.Sprintf("the %s family needs %s", e.Family, e.Needs)
}

// Check returns an error if the named family cannot model the column. Where
// values are out of range it is a RangeError for the edge of lowest rank.
func Check(name string, column *Column, rank func(edge int) int) error {
	kind, err := find(name)
	if err != nil {
		return err
	}
	if name == Categorical {
		return kind.check(column)
	}
	spec, first := column.spec(name), -1
	spec.Shift = 0 // zeros remain only beside negative values, which are the fault
	for edge, value := range column.values {
		if math.IsNaN(value) || column.labels == nil && kind.holds(&spec, value) {
			continue
		}
		if first < 0 || rank(edge) < rank(first) {
			first = edge
		}
	}
	if first >= 0 {
		return &RangeError{Edge: first, Family: name, Needs: kind.needs}
	}
	if kind.check == nil || column.Constant() {
		return nil
	}
	return kind.check(column)
}

// Candidates lists the families that an automatic choice should try.
func Candidates(column *Column) []string {
	if column.labels != nil {
		return []string{Categorical}
	}
	var names []string
	for _, kind := range kinds() {
		spec := column.spec(kind.name)
		// Ranges are intervals once suits has seen to whole numbers and levels.
		ends := kind.name == Categorical || kind.holds(&spec, column.least) && kind.holds(&spec, column.most)
		if ends && (kind.suits == nil || kind.suits(column)) && (kind.check == nil || kind.check(column) == nil) {
			names = append(names, kind.name)
		}
	}
	return names
}

// New puts a column under the named family, which must have passed Check or be
// among the Candidates. The column must not be Constant.
func New(name string, column *Column) (Family, error) {
	kind, err := find(name)
	if err != nil {
		return nil, err
	}
	return kind.fit(column.spec(name), column), nil
}

// Load returns the distribution that a Spec describes.
func Load(spec Spec) (Distribution, error) {
	kind, err := find(spec.Family)
	if err != nil {
		return nil, err
	}
	levels := len(spec.Levels)
	unlabelled := func(level float64) bool { return level < 0 || level >= float64(len(spec.Labels)) }
	if spec.Family == Categorical && levels < 2 || len(spec.Shares) != levels || !slices.IsSorted(spec.Levels) ||
		spec.Labels != nil && slices.ContainsFunc(spec.Levels, unlabelled) || spec.Scale <= 0 || spec.Dispersion < 0 {
		return nil, errors.New("the description of the value family is damaged")
	}
	return kind.load(spec), nil
}
