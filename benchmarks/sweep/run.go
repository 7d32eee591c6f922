package sweep

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/random"
)

// Result holds a sweep's runs, and the slopes fitted to them.
type Result struct {
	Studies []Study
	Rows    []Row
	Slopes  []Slope
	// Mixed holds the runs on the mixed-membership model, which belong to no study and have no errors.
	Mixed []Row
}

// Row is one run of one method on one graph.
type Row struct {
	// Study indexes Result.Studies, and Value is that of its variable.
	Study int
	Value float64
	Setting
	Replicate int
	Edges     int
	Degrees   graph.DegreeStats
	Start     Start
	Method    Method
	// Step is the factor by which tuning changed the step, or 1.
	Step float64
	Cost
	// ParameterError is the root mean square error of the log affinities, and
	// PosteriorDistance a node's mean probability of a wrong block, when the run ended.
	ParameterError, PosteriorDistance float64
}

// Passes returns the work as a multiple of the graph's edge ends.
func (r *Row) Passes() float64 { return float64(r.Work) / float64(2*r.Edges) }

// Run carries out a plan. All of the result but its times depends on the plan alone.
func Run(ctx context.Context, plan Plan) (*Result, error) {
	if err := plan.validate(); err != nil {
		return nil, err
	}
	var graphs []Row
	size := func(r Row) float64 { return float64(r.Nodes) * r.minDegree() }
	total, done := 0.0, 0.0
	for number, study := range plan.Studies {
		for _, value := range study.Values {
			for replicate := range plan.Replicates {
				row := Row{Study: number, Value: value, Setting: study.at(value), Replicate: replicate}
				graphs, total = append(graphs, row), total+size(row)
			}
		}
	}
	unmixed := len(graphs)
	for _, setting := range plan.Mixed {
		for replicate := range plan.Replicates {
			row := Row{Setting: setting, Replicate: replicate}
			graphs, total = append(graphs, row), total+size(row)
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(cmp.Or(plan.Threads, math.MaxInt), runtime.GOMAXPROCS(0)))
	rows := make([][]Row, len(graphs))
	var progress sync.Mutex
	for i, row := range graphs {
		group.Go(func() (err error) {
			run := compare
			if i >= unmixed {
				run = compareMixed
			}
			if rows[i], err = run(ctx, row, plan.MaxPasses, random.Stream(plan.Seed).Fork(uint64(i))); err != nil {
				return err
			}
			progress.Lock()
			defer progress.Unlock()
			if done += size(row); plan.Progress != nil {
				plan.Progress(done / total)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	result := &Result{Studies: plan.Studies, Rows: slices.Concat(rows[:unmixed]...), Mixed: slices.Concat(rows[unmixed:]...)}
	result.fitSlopes()
	return result, nil
}

// compare draws the row's graph and returns a row for each start and method.
func compare(ctx context.Context, row Row, maxPasses float64, stream random.Stream) ([]Row, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	t, err := newTrial(ctx, row.Setting, maxPasses, stream)
	if err != nil {
		return nil, err
	}
	row.Edges, row.Degrees = t.graph.EdgeCount(), t.graph.Degrees()
	optimum, err := t.findOptimum(ctx)
	if err != nil {
		return nil, err
	}
	rows := []Row{row}
	rows[0].Method = Optimum
	if err := t.judge(ctx, optimum, &rows[0]); err != nil {
		return nil, err
	}
	for _, row.Start = range starts() {
		seed := t.stream.Uint64()
		for _, row.Method = range methods() {
			if err := t.measure(ctx, &row, seed); err != nil {
				return nil, err
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

// measure runs the row's method from its start, and fills in the outcome.
func (t *trial) measure(ctx context.Context, row *Row, seed uint64) (err error) {
	a := attempt{method: row.Method, start: row.Start, step: 1, seed: seed, maxWork: t.maxWork}
	if a.method.tuned() {
		if a.step, err = t.pilot(ctx).tune(a, t.ends, longestStep); err != nil {
			return err
		}
	}
	end, cost, err := t.run(ctx, a)
	if err != nil {
		return err
	}
	row.Step, row.Cost = a.step, cost
	return t.judge(ctx, end, row)
}

func (t *trial) pilot(ctx context.Context) pilot {
	return func(a attempt) (Cost, error) {
		_, cost, err := t.run(ctx, a)
		return cost, err
	}
}

func (t *trial) judge(ctx context.Context, s *state, row *Row) (err error) {
	row.ParameterError = t.parameterError(s)
	row.PosteriorDistance, err = t.posteriorDistance(ctx, s)
	return err
}
