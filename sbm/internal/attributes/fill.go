package attributes

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/internal/random"
)

const (
	// maxFillCells bounds the nodes times the levels.
	maxFillCells = 50_000_000
	// The known nodes are hidden in folds parts, and about mostTrialCells of their guesses are kept to weigh the views.
	folds, mostTrialCells = 5, 100_000
	// weightSpread is the prior's standard deviation for a view's weight.
	weightSpread = 0.5
)

// Guess is the value of an attribute for a node that lacks it.
type Guess struct {
	Node int
	// Category is the likeliest one, with its Probability. For numbers it is empty, and Number is the one expected.
	Category    string
	Probability float64
	Number      float64
}

// Filling is a fit, as far as filling gaps needs it.
type Filling struct {
	Graph       *graph.Graph
	Memberships *model.Memberships
	Blocks      int
	Stream      random.Stream
	Pool        *parallel.Pool
}

// Fill guesses an attribute, which need not be in the set, for the nodes that lack it. Its views of a node are the shares in its
// blocks, what its other attributes say, and what a short walk from it meets of each. It weighs them by how well they guess known values that are hidden.
func (s Set) Fill(ctx context.Context, name string, fit Filling) ([]Guess, error) {
	c, err := s.column(fit.Graph, name)
	if err != nil {
		return nil, err
	}
	switch nodes := fit.Graph.NodeCount(); {
	case len(c.Tallies) == 0:
		return nil, fmt.Errorf("no node has a value of %.60q to learn from", c.Name)
	case c.Keys == maxLevels || c.Keys > maxFillCells/nodes:
		return nil, fmt.Errorf("%.60q has too many different values to guess: the limit for this graph is %s", c.Name, prose.Grouped(min(maxLevels-1, maxFillCells/nodes)))
	}
	f := newFiller(s, c, fit)
	weights := f.weighViews(ctx)
	return f.guesses(f.views(ctx, f.known, nil), weights), ctx.Err()
}

// column returns the fit's own categories, or a fresh reading: the fit may have cut numbers coarsely.
func (s Set) column(g *graph.Graph, name string) (*Column, error) {
	own, err := Read(g, []string{name}, nil)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(s, func(c *Column) bool { return c.Name == own[0].Name && c.Kind == Category }); at >= 0 {
		return s[at], nil
	}
	return own[0], nil
}

type filler struct {
	*Column
	Filling
	// Gaps go together. A trial hides the attributes that most of the wanted nodes are lacking, and may use the others.
	lacking, others Set
	known, wanted   []int32
	overall         []float64
}

func newFiller(s Set, c *Column, fit Filling) *filler {
	f := &filler{Column: c, Filling: fit}
	f.overall, _ = c.attribute().Shares()
	nodes := bulk.Indices(fit.Graph.NodeCount())
	f.known = c.holders(nodes)
	// In a two-sided graph, an attribute may be for one side only.
	first, last := fit.Graph.Side(int(f.known[0])), fit.Graph.Side(int(f.known[len(f.known)-1]))
	f.wanted = slices.DeleteFunc(nodes, func(node int32) bool {
		side := fit.Graph.Side(int(node))
		return len(c.TraitsOf(node)) > 0 || side != first && side != last
	})
	for _, other := range s {
		if 2*len(other.holders(f.wanted)) <= len(f.wanted) {
			f.lacking = append(f.lacking, other)
		} else if other.Keys <= maxFillCells/c.Keys {
			f.others = append(f.others, other)
		}
	}
	return f
}

// holders returns those of some nodes that have an observation.
func (c *Column) holders(nodes []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool { return len(c.TraitsOf(node)) == 0 })
}

func (f *filler) levelOf(node int32) int { return int(f.TraitsOf(node)[0].Key) }

func (f *filler) row(table []float64, node int32) []float64 { return table[int(node)*f.Keys:][:f.Keys] }

// logViews returns, for each view, by how much it raises the levels' log probabilities above those over all nodes.
func (f *filler) logViews(views [][]float64, node int32) (logs [][]float64) {
	for _, view := range views {
		row := floats.DivTo(make([]float64, f.Keys), f.row(view, node), f.overall)
		for level := range row {
			row[level] = math.Log(row[level])
		}
		logs = append(logs, row)
	}
	return logs
}

// blend sets the log probabilities of the levels under some weights of the views.
func (f *filler) blend(dst []float64, logs [][]float64, weights []float64) {
	for level, share := range f.overall {
		dst[level] = math.Log(share)
	}
	for view, weight := range weights {
		floats.AddScaled(dst, weight, logs[view])
	}
	floats.AddConst(-floats.LogSumExp(dst), dst)
}

// trial is a guess at a known value.
type trial struct {
	level int
	logs  [][]float64
}

// weighViews maximises the likelihood of hidden values, under a normal prior about equal weights.
func (f *filler) weighViews(ctx context.Context) []float64 {
	order := slices.Clone(f.known)
	rand.New(&f.Stream).Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	var trials []trial
	for fold := 0; fold < folds && len(trials)*f.Keys < mostTrialCells; fold++ {
		from := fold * len(order) / folds
		to := min((fold+1)*len(order)/folds, from+mostTrialCells/f.Keys)
		views := f.views(ctx, slices.Concat(order[:from], order[to:]), order[from:to])
		for _, node := range order[from:to] {
			trials = append(trials, trial{f.levelOf(node), f.logViews(views, node)})
		}
	}
	count := len(trials[0].logs)
	start, logChances := slices.Repeat([]float64{1 / float64(count)}, count), make([]float64, f.Keys)
	loss := func(weights []float64) float64 {
		nats := math.Pow(floats.Distance(weights, start, 2)/weightSpread, 2) / 2
		for _, t := range trials {
			f.blend(logChances, t.logs, weights)
			nats -= logChances[t.level]
		}
		return nats
	}
	const evaluationsPerView = 40
	best, _ := optimize.Minimize(optimize.Problem{Func: loss}, start, &optimize.Settings{FuncEvaluations: evaluationsPerView * count}, &optimize.NelderMead{SimplexSize: 0.5}) // a finite loss cannot fail
	return best.X
}

func (f *filler) guesses(views [][]float64, weights []float64) (guesses []Guess) {
	means, logChances := make([]float64, f.Keys), make([]float64, f.Keys)
	for _, node := range f.known {
		if level := f.levelOf(node); f.Kind == Number {
			means[level] += f.numbers[node] / (f.overall[level] * float64(len(f.known)))
		}
	}
	for _, node := range f.wanted {
		f.blend(logChances, f.logViews(views, node), weights)
		guess := Guess{Node: int(node)}
		if best := floats.MaxIdx(logChances); f.Kind == Category {
			guess.Category, guess.Probability = f.levels[best], math.Exp(logChances[best])
		}
		for level, mean := range means {
			guess.Number += mean * math.Exp(logChances[level])
		}
		guesses = append(guesses, guess)
	}
	return guesses
}
