package sbm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
)

// The choices for Options.Values besides a family's name.
const (
	// AutoValues picks the family by description length.
	AutoValues = "auto"
	// NoValues ignores the edge values.
	NoValues = "none"
)

// ValueFamilies lists the families that Options.Values may name.
func ValueFamilies() []string { return family.Names() }

// ValueModel describes how the edge values were modelled.
type ValueModel struct {
	// Spec holds the name of the Family, and what all block pairs share.
	family.Spec
	// RunnerUp is the next best family where the choice was automatic, and
	// Margin is how many nats longer its description was.
	RunnerUp string  `json:"runner_up,omitempty"`
	Margin   float64 `json:"margin,omitempty"`
	// L1 is the penalty that selected the covariates, given or chosen.
	L1 float64 `json:"l1,omitempty"`
	// Effects holds what prediction needs of each coefficient.
	Effects []Effect `json:"effects,omitempty"`
}

// valueFit is the part of a fit that deals with edge values.
type valueFit struct {
	// graph is the graph to fit: without the edges that a zero rules out, and
	// without values that are ignored.
	graph *graph.Graph
	notes []string
	// column is nil where there are no values to model.
	column     *family.Column
	candidates []string
	covariates *covariateFit
	pool       *parallel.Pool

	chosen, runnerUp *valueChoice
	// settled tells that a search has chosen the family and the coefficients.
	settled bool
}

// prepareValues checks a graph's values against the options, and fills in the
// defaults that depend on them.
func prepareValues(g *graph.Graph, options *Options) (*valueFit, error) {
	if options.Values == "" {
		options.Values = AutoValues
	}
	if err := checkValueOptions(g, options); err != nil {
		return nil, err
	}
	v := &valueFit{graph: g}
	if g.Values() != nil && options.Values != NoValues {
		if err := v.readColumn(options); err != nil {
			return nil, err
		}
	}
	if v.column != nil {
		return v, v.listCandidates(options)
	}
	switch {
	case options.Structure == None:
		return nil, errors.New("structure none needs edge values that vary, since it leaves nothing else to carry the blocks")
	case len(g.Covariates()) > 0 && options.Values == NoValues:
		return nil, errors.New("covariates explain edge values, which the options ignore")
	case len(g.Covariates()) > 0:
		return nil, errors.New("covariates explain edge values, and there are none that vary; " +
			"zeros are read as no edge unless you pass --structure none")
	case options.Structure == "":
		options.Structure = DegreeCorrected
	}
	if g.Values() != nil {
		v.graph = v.graph.WithoutValues()
	}
	return v, nil
}

func checkValueOptions(g *graph.Graph, options *Options) error {
	named := options.Values != AutoValues && options.Values != NoValues
	switch {
	case named && !slices.Contains(family.Names(), options.Values):
		return fmt.Errorf("values must be auto, none or one of %v, not %q", family.Names(), options.Values)
	case named && g.Values() == nil:
		return fmt.Errorf("the %s family needs edge values, and the graph has none", options.Values)
	case options.L1 < 0 || math.IsNaN(options.L1) || math.IsInf(options.L1, 0):
		return fmt.Errorf("the L1 penalty must be a finite number that is not negative, not %v", options.L1)
	case (options.L1 > 0 || options.AutoL1) && len(g.Covariates()) == 0:
		return errors.New("the L1 penalty selects among covariates, and there are none")
	}
	return nil
}

// readColumn defaults the structure, drops the zeros that mean no edge, and
// sets the column unless it is constant.
func (v *valueFit) readColumn(options *Options) error {
	values := v.graph.Values()
	if err := checkFinite(v.graph, *values, "value"); err != nil {
		return err
	}
	if varies(values.Numbers) {
		if options.Structure == "" {
			options.Structure = v.defaultStructure(options)
		}
		if options.Structure != None {
			v.dropZeros()
		}
	}
	if options.Values == AutoValues && values.Levels == nil {
		v.dropWildValues()
	}
	numbers, err := v.usableValues()
	if err != nil {
		return err
	}
	shift := 1.0
	if options.Structure == None || values.ZeroIsValue && slices.Contains(numbers, 0) {
		shift = 0
	}
	if !varies(numbers) {
		v.note("The values are constant, so they were ignored.")
		return v.checkRange(family.NewColumn(numbers, values.Levels, shift), options.Values)
	}
	v.column = family.NewColumn(numbers, values.Levels, shift)
	if len(v.graph.Covariates()) > 0 {
		err = v.prepareCovariates(numbers, options)
	}
	return err
}

func (v *valueFit) defaultStructure(options *Options) Structure {
	if options.Nested || !listsEveryPair(v.graph) { // a hierarchy describes wiring
		return DegreeCorrected
	}
	values := v.graph.Values()
	if options.Values == AutoValues && values.ZeroMeansNoEdge() && family.NewColumn(values.Numbers, values.Levels, 0).ZeroInflated() {
		v.note("Every pair is listed, but no family fits measurements with so many exact zeros, so the wiring describes those.")
		return DegreeCorrected
	}
	v.note("Every pair is listed, so only the values carry the blocks (--structure changes this).")
	return None
}

func varies(numbers []float64) bool {
	first := slices.IndexFunc(numbers, isKnown)
	return first >= 0 && slices.ContainsFunc(numbers, func(x float64) bool { return isKnown(x) && x != numbers[first] })
}

func isKnown(number float64) bool { return !math.IsNaN(number) }

// listsEveryPair reports whether all nodes that could be joined are, loops aside.
func listsEveryPair(g *graph.Graph) bool {
	pairs := g.NodeCount() * (g.NodeCount() - 1)
	if g.Bipartite() {
		// Either direction lists a pair of different kinds.
		pairs = g.SideCounts()[0] * g.SideCounts()[1]
	} else if !g.Directed() {
		pairs /= 2
	}
	if g.EdgeCount() < pairs {
		return false
	}
	listed, last := 0, graph.Edge{From: -1}
	for _, edge := range g.Edges() {
		reversed := g.Bipartite() && edge.From > edge.To && g.HasEdge(int(edge.To), int(edge.From))
		if edge.From != edge.To && edge != last && !reversed {
			listed++
		}
		last = edge
	}
	return listed == pairs
}

func (v *valueFit) dropZeros() {
	values := v.graph.Values()
	if !values.ZeroMeansNoEdge() {
		return
	}
	v.graph = v.graph.Filter(func(edge int) bool { return values.Numbers[edge] != 0 })
	v.note("A value of 0 was read as no edge, for %s (--structure none keeps zeros as values).",
		prose.Count(len(values.Numbers)-v.graph.EdgeCount(), "listed pair"))
}

// usableValues returns the values, with those unknown that lack a covariate.
func (v *valueFit) usableValues() ([]float64, error) {
	numbers, incomplete := v.graph.Values().Numbers, 0
	if len(v.graph.Covariates()) > 0 {
		numbers = slices.Clone(numbers)
	}
	for _, column := range v.graph.Covariates() {
		if err := checkFinite(v.graph, column, "covariate "+strconv.Quote(column.Name)); err != nil {
			return nil, err
		}
		if len(column.Numbers) > 0 && !slices.ContainsFunc(column.Numbers, isKnown) {
			return nil, fmt.Errorf("the covariate %q is unknown on every edge; leave it out", column.Name)
		}
		for edge, number := range column.Numbers {
			if !isKnown(number) && isKnown(numbers[edge]) {
				numbers[edge] = math.NaN()
				incomplete++
			}
		}
	}
	if incomplete > 0 {
		v.note("A covariate is unknown on %s, whose value was therefore treated as unknown.", prose.Count(incomplete, "edge"))
	}
	return numbers, nil
}

func (v *valueFit) listCandidates(options *Options) error {
	v.candidates = []string{options.Values}
	if options.Values == AutoValues {
		v.candidates = family.Candidates(v.column)
	}
	if len(v.candidates) == 1 {
		return v.checkRange(v.column, v.candidates[0])
	}
	return nil
}

// checkRange returns an error for the first line that the named family does not hold.
func (v *valueFit) checkRange(column *family.Column, name string) error {
	if name == AutoValues {
		return nil
	}
	err := family.Check(name, column, v.graph.Line)
	outside, ok := errors.AsType[*family.RangeError](err)
	if !ok {
		return err
	}
	values := v.graph.Values()
	text := strconv.FormatFloat(values.Numbers[outside.Edge], 'g', -1, 64)
	if values.Levels != nil {
		text = strconv.Quote(values.Levels[int(values.Numbers[outside.Edge])])
	}
	return fmt.Errorf("%s: the value is %s, but %w", locate(v.graph, outside.Edge), text, err)
}

func checkFinite(g *graph.Graph, column graph.Column, what string) error {
	first := -1
	for edge, number := range column.Numbers {
		if math.IsInf(number, 0) && (first < 0 || g.Line(edge) < g.Line(first)) {
			first = edge
		}
	}
	if first < 0 {
		return nil
	}
	return fmt.Errorf("%s: the %s is infinite", locate(g, first), what)
}

// locate names an edge by its line, or by its ends if it came from no file.
func locate(g *graph.Graph, number int) string {
	if line := g.Line(number); line > 0 {
		return "line " + strconv.Itoa(line)
	}
	var ends graph.Edge
	for at, edge := range g.Edges() {
		if ends = edge; at == number {
			break
		}
	}
	return fmt.Sprintf("edge %q–%q", g.Name(int(ends.From)), g.Name(int(ends.To)))
}

func (v *valueFit) note(format string, arguments ...any) {
	v.notes = append(v.notes, fmt.Sprintf(format, arguments...))
}

// finish adds the values' part to a result whose blocks have their final
// numbers. Tuned is the family as the estimator left it.
func (v *valueFit) finish(ctx context.Context, result *Result, tuned family.Likelihood) error {
	result.Notes = append(result.Notes, v.notes...)
	if v.column == nil {
		return nil
	}
	result.Values = v.describe(tuned.(family.Family))
	if v.covariates == nil {
		return nil
	}
	return v.covariates.report(ctx, result, tuned.(family.Regression), v.chosen.regression)
}

func (v *valueFit) describe(tuned family.Family) *ValueModel {
	model := &ValueModel{Spec: tuned.Describe()}
	if v.runnerUp != nil {
		model.RunnerUp, model.Margin = v.runnerUp.name, v.runnerUp.length-v.chosen.length
	}
	return model
}
