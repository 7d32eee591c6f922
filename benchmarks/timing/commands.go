package main

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/io/export"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/io/report"
	"github.com/netfit/netfit/io/result"
	"github.com/netfit/netfit/sbm"
)

const smallEdges = 5000

// job is one piece of work, as a command and as a library call.
type job struct {
	name string
	// args is nil for work that is only ever part of a command.
	args []string
	call func() error
}

type timing struct {
	name                        string
	edges                       int
	command, library, python, r float64
}

func (t timing) nanosPerEdge() float64 {
	if math.IsNaN(t.command) {
		return 1e9 * t.library / float64(t.edges)
	}
	return 1e9 * t.command / float64(t.edges)
}

func (b *bench) commands() error {
	for _, edges := range []int{smallEdges, b.edges} {
		timings, err := b.timeJobs(b.communities(edges))
		if err != nil {
			return err
		}
		slices.SortFunc(timings, func(x, y timing) int { return cmp.Compare(y.nanosPerEdge(), x.nanosPerEdge()) })
		printRow("\n%-28s %10s %10s %10s %10s %8s", fmt.Sprint("about ", edges, " edges"), "command s", "library s", "Python s", "R s", "ns/edge")
		for _, t := range timings {
			printRow("%-28s %10.4f %10.4f %10.4f %10.4f %8.0f", t.name, t.command, t.library, t.python, t.r, t.nanosPerEdge())
		}
	}
	return nil
}

func (b *bench) timeJobs(spec planted.Spec) (timings []timing, err error) {
	w := &workload{bench: b, spec: spec}
	bare := w.input("bare.csv", "source,target", drawn(spec), nil, read.Options{})
	jobs := slices.Concat(w.fits(bare), w.labelledFits(bare), w.valuedFits(), w.uses(bare))
	if w.err != nil {
		return nil, w.err
	}
	for _, j := range jobs {
		if !strings.Contains(j.name, b.only) {
			continue
		}
		process := cost{seconds: math.NaN()}
		if j.args != nil {
			if process, err = b.timeCommand(j.args...); err != nil {
				return nil, err
			}
		}
		library, err := medianSeconds(b.clearOutput, j.call)
		python, pythonErr := b.timeInPackage(b.python, "bindings/python/tools/time_call.py", j.args)
		r, rErr := b.timeInPackage(b.r, "bindings/r/tools/time_call.R", j.args)
		if err = cmp.Or(err, pythonErr, rErr); err != nil {
			return nil, fmt.Errorf("%s: %w", j.name, err)
		}
		timings = append(timings, timing{j.name, bare.graph.EdgeCount(), process.seconds, library, python, r})
	}
	return timings, nil
}

// workload prepares the jobs of one size. It does nothing more after its first error.
type workload struct {
	*bench
	spec planted.Spec
	err  error
}

// input is a graph, as a file and as read.
type input struct {
	path  string
	graph *graph.Graph
}

type moreCells = func([]byte, graph.Edge) []byte

func (w *workload) input(name, header string, edges iter.Seq[graph.Edge], more moreCells, options read.Options) (in input) {
	if w.err == nil {
		in.path, w.err = w.writeEdges(name, header, edges, more)
	}
	if w.err == nil {
		in.graph, _, w.err = read.File(w.ctx, in.path, options)
	}
	return in
}

func failure[T any](_ T, err error) error { return err }

func (w *workload) fit(name string, in input, options sbm.Options, flags ...string) job {
	options.Threads = w.threads
	return job{name, append([]string{"fit", in.path, "-o", w.output()}, flags...), func() error {
		return failure(sbm.Fit(w.ctx, in.graph, options))
	}}
}

func (w *workload) fits(bare input) []job {
	directed, twoSided := w.spec, w.spec
	directed.Directed, twoSided.Shape = true, planted.Bipartite
	return []job{
		w.fit("fit", bare, sbm.Options{}),
		w.fit("fit one chain", bare, sbm.Options{Chains: 1}, "--chains", "1"),
		w.fit("fit four blocks", bare, sbm.Options{Blocks: 4}, "-k", "4"),
		w.fit("fit mixed", bare, sbm.Options{Mixed: true}, "--mixed"),
		w.fit("fit plain", bare, sbm.Options{Structure: sbm.Plain}, "--structure", "plain"),
		w.fit("fit assortative", bare, sbm.Options{Structure: sbm.Assortative}, "--structure", "assortative"),
		w.fit("fit nested", bare, sbm.Options{Nested: true}, "--nested"),
		w.fit("fit directed", w.input("directed.csv", "source,target", drawn(directed), nil, read.Options{Directed: true}), sbm.Options{}, "--directed"),
		w.fit("fit bipartite", w.input("sides.csv", "source,target", drawn(twoSided), nil, read.Options{Bipartite: true}), sbm.Options{}, "--bipartite"),
		{"compare (five fits)", []string{"compare", bare.path}, func() error {
			return failure(sbm.Compare(w.ctx, bare.graph, sbm.Options{Threads: w.threads}))
		}},
		{"stats (read)", []string{"stats", bare.path}, func() error {
			_, _, err := read.File(w.ctx, bare.path, read.Options{Threads: w.threads})
			return err
		}},
	}
}

// labelledFits deals the edges into layers and windows at random, and gives each node an attribute that mostly follows its block.
func (w *workload) labelledFits(bare input) []job {
	const steps = 4
	blocks, random := w.spec.Model().Blocks, rand.New(rand.NewPCG(w.seed, 1))
	step := func(row []byte, _ graph.Edge) []byte { return fmt.Appendf(row, ",%d", random.IntN(steps)) }
	layered := w.input("layers.csv", "source,target,kind", drawn(w.spec), step, read.Options{Layer: "kind"})
	timed := w.input("times.csv", "source,target,day", drawn(w.spec), step, read.Options{Time: "day", Window: "1"})
	table, nodes := []byte("node,team\n"), w.path("nodes.csv")
	for node, block := range blocks {
		table = fmt.Appendf(table, "%d,t%d\n", node, int(block)+random.IntN(2))
	}
	if w.err == nil {
		w.err = os.WriteFile(nodes, table, 0o600)
	}
	if w.err == nil {
		bare.graph, _, w.err = read.File(w.ctx, bare.path, read.Options{Nodes: nodes})
	}
	return []job{
		w.fit("fit layers", layered, sbm.Options{}, "--layer", "kind"),
		w.fit("fit time", timed, sbm.Options{}, "--time", "day", "--window", "1"),
		w.fit("fit attributes", bare, sbm.Options{Attributes: []string{"team"}}, "--nodes", nodes, "--attributes", "team"),
	}
}

// valuedFits gives each family values in its range, which are larger inside blocks than between them.
func (w *workload) valuedFits() (jobs []job) {
	blocks, random := w.spec.Model().Blocks, rand.New(rand.NewPCG(w.seed, 0))
	positive := func(e graph.Edge) float64 {
		if blocks[e.From] == blocks[e.To] {
			return 3 * random.ExpFloat64()
		}
		return random.ExpFloat64()
	}
	cell := func(row []byte, x float64) []byte { return sheet.AppendNumber(append(row, ','), x, 5) }
	valued := func(name string, shape func(float64) float64, options read.Options) input {
		return w.input(name, "source,target,weight", drawn(w.spec), func(row []byte, e graph.Edge) []byte { return cell(row, shape(positive(e))) }, options)
	}
	reals, counts := valued("reals.csv", math.Sqrt, read.Options{}), valued("counts.csv", math.Ceil, read.Options{})
	inputs := map[string]input{
		"poisson": counts, "geometric": counts, "negative-binomial": counts, "discrete-lognormal": counts, "multiplicities": counts,
		"bernoulli":   valued("binary.csv", func(x float64) float64 { return min(1, math.Floor(x)) }, read.Options{}),
		"categorical": valued("levels.csv", func(x float64) float64 { return min(4, math.Ceil(x)) }, read.Options{TextValues: true}),
	}
	for _, family := range append(sbm.ValueFamilies(), "auto") {
		jobs = append(jobs, w.fit("fit values "+family, cmp.Or(inputs[family], reals), sbm.Options{Values: family}, "--values", family))
	}
	explained := w.input("covariates.csv", "source,target,weight,a,b", drawn(w.spec), func(row []byte, e graph.Edge) []byte {
		a := random.NormFloat64()
		return cell(cell(cell(row, positive(e)+a), a), random.NormFloat64())
	}, read.Options{Covariates: []string{"a", "b"}})
	return append(jobs,
		w.fit("fit structure none", reals, sbm.Options{Structure: sbm.None}, "--structure", "none"),
		w.fit("fit covariates", explained, sbm.Options{}, "--covariates", "a,b"),
		w.fit("fit covariates l1", explained, sbm.Options{AutoL1: true}, "--covariates", "a,b", "--l1", "auto"),
	)
}

// uses lists the work that follows a fit.
func (w *workload) uses(bare input) []job {
	var fit *sbm.Result
	saved := w.path("saved")
	if w.err == nil {
		fit, w.err = sbm.Fit(w.ctx, bare.graph, sbm.Options{Threads: w.threads})
	}
	if w.err == nil {
		w.err = result.Save(w.ctx, saved, fit, result.Options{Force: true})
	}
	if w.err != nil {
		return nil
	}
	pairs, newcomers := fit.Graph.EdgeList().Edges, w.newcomers()
	generated := sbm.Planted{Nodes: w.spec.Nodes, Blocks: w.spec.Blocks, Degree: meanDegree, Noise: 0.3, Seed: w.seed, Threads: w.threads}
	generate := strings.Fields(fmt.Sprintf("generate --nodes %d --blocks %d --seed %d", generated.Nodes, generated.Blocks, w.seed))
	return []job{
		{"score", []string{"score", bare.path, saved + "/nodes.csv"}, func() error {
			return failure(sbm.Score(w.ctx, fit.Graph, sbm.Options{Threads: w.threads}, fit.Partition))
		}},
		{"predict", []string{"predict", saved, bare.path}, func() error {
			return failure(fit.Predict(w.ctx, pairs, sbm.PredictOptions{Threads: w.threads}))
		}},
		{"predict top 1000", []string{"predict", saved, "--top", "1000"}, func() error {
			return failure(fit.MissingEdges(w.ctx, 1000, sbm.PredictOptions{Threads: w.threads}))
		}},
		{"assign", []string{"assign", saved, newcomers.path}, func() error {
			return failure(fit.Assign(w.ctx, newcomers.graph, sbm.AssignOptions{Threads: w.threads}))
		}},
		{"check", []string{"check", saved, bare.path}, func() error {
			return failure(fit.Check(w.ctx, fit.Graph, sbm.CheckOptions{Threads: w.threads}))
		}},
		{"generate", generate, func() error { return failure(sbm.Generate(w.ctx, generated)) }},
		{"generate twin", []string{"generate", saved}, func() error {
			return failure(fit.Simulate(w.ctx, sbm.TwinOptions{Threads: w.threads}))
		}},
		{"holdout", nil, func() error { return failure(fit.Holdout(w.ctx, 0.1)) }},
		{"report", nil, func() error { return report.Write(io.Discard, fit, report.Options{}) }},
		{"export", nil, func() error { return export.Write(io.Discard, fit, export.GraphML) }},
		{"save", nil, func() error { return result.Save(w.ctx, w.output(), fit, result.Options{}) }},
		{"load", nil, func() error { return failure(result.Load(w.ctx, saved)) }},
	}
}

// newcomers copies the edges, with a new node in place of each one's first end.
func (w *workload) newcomers() input {
	edges := slices.Collect(drawn(w.spec))
	for i := range edges {
		edges[i].From += int32(w.spec.Nodes)
	}
	return w.input("newcomers.csv", "source,target", slices.Values(edges), nil, read.Options{})
}
