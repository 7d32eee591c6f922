// Package values chooses how to model the edge values: their family, and the effects of covariates.
package values

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/regression"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
)

// The choices for Options.Family besides a family's name.
const (
	Auto    = "auto"
	Ignored = "none"
	// Multiplicities reads counts as repeated edges.
	Multiplicities = "multiplicities"
)

// Options say how to model the values.
type Options struct {
	// Structure, Family and Activity may be empty, for their defaults.
	Structure model.Structure
	Family    string
	Activity  string
	Nested    bool
	// KeepEdges bars Auto from reading counts as repeated edges.
	KeepEdges bool
	// L1 is the weight of the penalty that selects among covariates, and AutoL1 chooses it.
	L1      float64
	AutoL1  bool
	Seed    uint64
	Threads int
}

// Fit is the part of a fit that deals with edge values.
type Fit struct {
	// Graph is the graph to fit: without the edges that a zero rules out, and
	// without values that are ignored.
	Graph *graph.Graph
	notes []string
	// column is nil where there are no values to model.
	column     *family.Column
	candidates []string
	// design is nil without covariates, and autoL1 tells that the penalty on them is chosen.
	design *regression.Design
	autoL1 bool
	// activities and multiplicities tell whether those are candidates.
	activities, multiplicities bool
	// byDegree tells that the structure corrects for degrees.
	byDegree bool
	seed     uint64
	threads  int
	search   Searcher
	pool     *parallel.Pool
	deadline time.Time
	cutShort bool

	verdict
	// opening is shared with all clones.
	opening *opening
	// chance says why some of the blocks that the search found were given up, or is empty.
	chance string
}

// Prepare checks a graph's values against the options, and fills in the
// defaults that depend on them.
func Prepare(ctx context.Context, g *graph.Graph, options *Options) (*Fit, error) {
	if options.Family == "" {
		options.Family = Auto
	}
	if err := checkValueOptions(g, options); err != nil {
		return nil, err
	}
	v := &Fit{Graph: g, seed: options.Seed, threads: options.Threads, opening: new(opening)}
	unnamed := options.Structure == "" && options.Family == Auto
	var err error
	if options.Family == Multiplicities {
		err = v.readMultiplicities(ctx, options)
	} else {
		err = v.readValues(options)
	}
	v.byDegree = options.Structure.CorrectsDegrees()
	if v.byDegree || unnamed {
		options.Activity = cmp.Or(options.Activity, Auto)
	}
	options.Activity = cmp.Or(options.Activity, Ignored)
	v.activities = options.Activity == Auto
	v.byDegree = v.byDegree && !g.Layered() // the null model has one set of degrees
	v.multiplicities = v.byDegree && options.Family == Auto && !options.KeepEdges
	return v, err
}

// Unfolded is Prepare again, for a graph that has the edges of v's between copies of its nodes.
func (v *Fit) Unfolded(ctx context.Context, g *graph.Graph, options Options) (*Fit, error) {
	if v.column == nil {
		unfolded := *v
		unfolded.Graph = g
		return &unfolded, nil
	}
	unfolded, err := Prepare(ctx, g, &options)
	if err == nil {
		unfolded.notes = v.notes
	}
	return unfolded, err
}

func (v *Fit) readValues(options *Options) error {
	g := v.Graph
	if g.Values() != nil && options.Family != Ignored {
		if err := v.readColumn(options); err != nil {
			return err
		}
	}
	if v.column != nil {
		return v.listCandidates(options)
	}
	switch {
	case options.Structure == model.None:
		return errors.New("structure none needs edge values that vary, since it leaves nothing else to carry the blocks")
	case len(g.Covariates()) > 0 && options.Family == Ignored:
		return errors.New("covariates explain edge values, which the options ignore")
	case len(g.Covariates()) > 0:
		return errors.New("covariates explain edge values, and there are none that vary; zeros are read as no edge unless the structure is none")
	case options.Structure == "":
		options.Structure = model.DegreeCorrected
	}
	if g.Values() != nil {
		v.Graph = v.Graph.WithoutValues()
	}
	return nil
}

// Notes tells what was made of the values as they were read.
func (v *Fit) Notes() []string { return v.notes }

func checkValueOptions(g *graph.Graph, options *Options) error {
	named := options.Family != Auto && options.Family != Ignored && options.Family != Multiplicities
	switch {
	case named && !slices.Contains(family.Names(), options.Family):
		return fmt.Errorf("values must be auto, none, multiplicities or one of %v, not %q", family.Names(), options.Family)
	case !slices.Contains([]string{"", Auto, Ignored}, options.Activity):
		return fmt.Errorf("activity must be auto or none, not %q", options.Activity)
	case named && g.Values() == nil:
		return fmt.Errorf("the %s family needs edge values, and the graph has none", options.Family)
	case options.L1 < 0 || math.IsNaN(options.L1) || math.IsInf(options.L1, 0):
		return fmt.Errorf("the L1 penalty must be a finite number that is not negative, not %v", options.L1)
	case (options.L1 > 0 || options.AutoL1) && len(g.Covariates()) == 0:
		return errors.New("the L1 penalty selects among covariates, and there are none")
	}
	return nil
}

func (v *Fit) readMultiplicities(ctx context.Context, options *Options) error {
	if options.Structure = cmp.Or(options.Structure, model.DegreeCorrected); options.Structure == model.None {
		return errors.New("multiplicities say which pairs are joined, and the structure none does not model that")
	}
	if v.Graph.Values() != nil {
		v.dropZeros()
	}
	repeated, err := Repeated(ctx, v.Graph, options.Threads)
	v.adoptMultiplicities(repeated, 0)
	return err
}

// readColumn defaults the structure, drops the zeros that mean no edge, and
// sets the column unless it is constant.
func (v *Fit) readColumn(options *Options) error {
	values := v.Graph.Values()
	if err := checkFinite(v.Graph, *values, "value"); err != nil {
		return err
	}
	if options.Family == Auto && values.Levels == nil {
		v.dropMissingCodes()
	}
	if varies(v.Graph.Values().Numbers) {
		if options.Structure == "" {
			options.Structure = v.defaultStructure(options)
		}
		if options.Structure != model.None {
			v.dropZeros()
		}
	}
	numbers, err := v.usableValues()
	if err != nil {
		return err
	}
	shift := 1.0
	if options.Structure == model.None || values.ZeroIsValue && slices.Contains(numbers, 0) {
		shift = 0
	}
	if !varies(numbers) {
		v.note("The values are constant, so they were ignored.")
		return v.checkRange(family.NewColumn(numbers, values.Levels, shift), options.Family)
	}
	v.column = family.NewColumn(numbers, values.Levels, shift)
	if len(v.Graph.Covariates()) > 0 {
		err = v.prepareCovariates(numbers, options)
	}
	return err
}

func (v *Fit) defaultStructure(options *Options) model.Structure {
	if options.Nested || v.Graph.Layered() || !listsEveryPair(v.Graph) { // a hierarchy and layers describe wiring
		return model.DegreeCorrected
	}
	values := v.Graph.Values()
	if options.Family == Auto && values.ZeroMeansNoEdge() && family.NewColumn(values.Numbers, values.Levels, 0).ZeroInflated() {
		v.note("Every pair is listed, but no family fits measurements with so many exact zeros, so the wiring describes those.")
		return model.DegreeCorrected
	}
	v.note("Every pair is listed, so only the values carry the blocks (another structure can be named).")
	return model.None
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

func (v *Fit) dropZeros() {
	values := v.Graph.Values()
	if !values.ZeroMeansNoEdge() {
		return
	}
	v.Graph = v.Graph.Filter(func(edge int) bool { return values.Numbers[edge] != 0 })
	v.note("A value of 0 was read as no edge, for %s (the structure none keeps zeros as values).",
		prose.Count(len(values.Numbers)-v.Graph.EdgeCount(), "listed pair"))
}

// usableValues returns the values, with those unknown that lack a covariate.
func (v *Fit) usableValues() ([]float64, error) {
	numbers, incomplete := v.Graph.Values().Numbers, 0
	if len(v.Graph.Covariates()) > 0 {
		numbers = slices.Clone(numbers)
	}
	for _, column := range v.Graph.Covariates() {
		if err := checkFinite(v.Graph, column, "covariate "+strconv.Quote(column.Name)); err != nil {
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

func (v *Fit) listCandidates(options *Options) error {
	v.candidates = []string{options.Family}
	if options.Family == Auto {
		v.candidates = family.Candidates(v.column)
	}
	if len(v.candidates) == 1 {
		return v.checkRange(v.column, v.candidates[0])
	}
	return nil
}

// checkRange returns an error for the first line that the named family does not hold.
func (v *Fit) checkRange(column *family.Column, name string) error {
	if name == Auto {
		return nil
	}
	err := family.Check(name, column, v.Graph.Line)
	outside, ok := errors.AsType[*family.RangeError](err)
	if !ok {
		return err
	}
	values := v.Graph.Values()
	text := strconv.FormatFloat(values.Numbers[outside.Edge], 'g', -1, 64)
	if values.Levels != nil {
		text = strconv.Quote(values.Levels[int(values.Numbers[outside.Edge])])
	}
	return fmt.Errorf("%s: the value is %s, but %w", locate(v.Graph, outside.Edge), text, err)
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

func (v *Fit) note(format string, arguments ...any) {
	v.notes = append(v.notes, fmt.Sprintf(format, arguments...))
}
