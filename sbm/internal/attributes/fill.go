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
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/internal/random"
)

const (
	// maxFillCells bounds the nodes times the levels.
	maxFillCells = 50_000_000
	// A node's view of its neighbourhood is that of a walk of walkSteps, which goes on with the chance walkOn.
	walkSteps, walkOn = 12, 0.9
	// The known nodes are hidden in folds parts, and about mostTrialCells of their guesses are kept to weigh the views.
	folds, mostTrialCells = 5, 100_000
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

// Fill guesses an attribute, which need not be in the set, for the nodes that lack it. It has two views of a node: the shares
// in its blocks, and what a short walk from it meets. It weighs them by how well they guess known values that are hidden.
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
	f := newFiller(c, fit)
	weights := f.weighViews(ctx)
	byBlock, byWalk := f.views(ctx, f.known, nil)
	return f.guesses(byBlock, byWalk, weights), ctx.Err()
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
	known   []int32
	overall []float64
}

func newFiller(c *Column, fit Filling) *filler {
	f := &filler{Column: c, Filling: fit}
	f.overall, _ = c.attribute().Shares()
	for node := range int32(fit.Graph.NodeCount()) {
		if len(c.TraitsOf(node)) > 0 {
			f.known = append(f.known, node)
		}
	}
	return f
}

func (f *filler) levelOf(node int32) int { return int(f.TraitsOf(node)[0].Key) }

func (f *filler) row(table []float64, node int32) []float64 { return table[int(node)*f.Keys:][:f.Keys] }

// blindMemberships returns the probabilities as they would be had the fit not seen the values of some nodes.
func (f *filler) blindMemberships(hidden []int32) *model.Memberships {
	blind := *f.Memberships
	if f.Strength == 0 {
		return &blind
	}
	blind.Probabilities = slices.Clone(blind.Probabilities)
	held, totals := f.expectedCounts(f.Memberships, f.Blocks)
	for _, node := range hidden {
		level, sum := f.levelOf(node), float32(0)
		blocks, chances := blind.Of(int(node))
		for i, block := range blocks {
			own := float64(chances[i])
			chances[i] *= float32((f.Strength + totals[block] - own) / (f.Strength*f.overall[level] + held[level*f.Blocks+int(block)] - own))
			sum += chances[i]
		}
		for i := range chances {
			chances[i] /= sum
		}
	}
	return &blind
}

// views returns each node's probabilities of the levels, by its blocks and by a walk, from the values of the shown nodes alone.
func (f *filler) views(ctx context.Context, shown, hidden []int32) (byBlock, byWalk []float64) {
	nodes, memberships := f.Graph.NodeCount(), f.blindMemberships(hidden)
	shares, isShown := slices.Repeat(f.overall, f.Blocks), make([]bool, nodes)
	for _, node := range shown {
		blocks, chances := memberships.Of(int(node))
		for i, block := range blocks {
			f.row(shares, int32(block))[f.levelOf(node)] += float64(chances[i])
		}
		isShown[node] = true
	}
	for row := range slices.Chunk(shares, f.Keys) {
		floats.Scale(1/floats.Sum(row), row)
	}
	byBlock = make([]float64, nodes*f.Keys)
	for node := range int32(nodes) {
		row := f.row(byBlock, node)
		if isShown[node] {
			row[f.levelOf(node)] = 1
			continue
		}
		blocks, chances := memberships.Of(int(node))
		for i, block := range blocks {
			floats.AddScaled(row, float64(chances[i]), f.row(shares, int32(block)))
		}
		floats.Scale(1/floats.Sum(row), row)
	}
	return byBlock, f.walk(ctx, byBlock, isShown)
}

// walk returns the mean of the rows at which walks from each node end. A walk ends at any node whose value is shown.
func (f *filler) walk(ctx context.Context, rows []float64, isShown []bool) []float64 {
	adjacency, now, next := f.Graph.Adjacency(), slices.Clone(rows), slices.Clone(rows)
	for step := 0; step < walkSteps && ctx.Err() == nil; step++ {
		f.Pool.Chunks(len(isShown), 512, func(_, from, to int) {
			for node := int32(from); node < int32(to); node++ {
				if neighbours := adjacency.Of(int(node)); len(neighbours) > 0 && !isShown[node] {
					row := floats.ScaleTo(f.row(next, node), 1-walkOn, f.row(rows, node))
					for _, other := range neighbours {
						floats.AddScaled(row, walkOn/float64(len(neighbours)), f.row(now, other))
					}
				}
			}
		})
		now, next = next, now
	}
	return now
}

// trial is a guess at a known value.
type trial struct {
	level int
	logs  [][2]float64
}

// logViews returns, for each level, by how much each view raises its log probability above that over all nodes.
func (f *filler) logViews(byBlock, byWalk []float64, node int32) [][2]float64 {
	logs := make([][2]float64, f.Keys)
	for level, share := range f.overall {
		logs[level] = [2]float64{math.Log(f.row(byBlock, node)[level] / share), math.Log(f.row(byWalk, node)[level] / share)}
	}
	return logs
}

// blend sets the log probabilities of the levels under some weights of the views.
func (f *filler) blend(dst []float64, logs [][2]float64, weights []float64) {
	for level, pair := range logs {
		dst[level] = math.Log(f.overall[level]) + weights[0]*pair[0] + weights[1]*pair[1]
	}
	floats.AddConst(-floats.LogSumExp(dst), dst)
}

// weighViews maximises the likelihood of hidden values, under a standard normal prior about the blocks' view alone.
func (f *filler) weighViews(ctx context.Context) []float64 {
	order := slices.Clone(f.known)
	rand.New(&f.Stream).Shuffle(len(order), func(a, b int) { order[a], order[b] = order[b], order[a] })
	var trials []trial
	for fold := 0; fold < folds && len(trials)*f.Keys < mostTrialCells; fold++ {
		from := fold * len(order) / folds
		to := min((fold+1)*len(order)/folds, from+mostTrialCells/f.Keys)
		byBlock, byWalk := f.views(ctx, slices.Concat(order[:from], order[to:]), order[from:to])
		for _, node := range order[from:to] {
			trials = append(trials, trial{f.levelOf(node), f.logViews(byBlock, byWalk, node)})
		}
	}
	start, logChances := []float64{1, 0}, make([]float64, f.Keys)
	loss := func(weights []float64) float64 {
		nats := math.Pow(floats.Distance(weights, start, 2), 2) / 2
		for _, t := range trials {
			f.blend(logChances, t.logs, weights)
			nats -= logChances[t.level]
		}
		return nats
	}
	const evaluations = 80
	best, _ := optimize.Minimize(optimize.Problem{Func: loss}, start, &optimize.Settings{FuncEvaluations: evaluations}, &optimize.NelderMead{SimplexSize: 0.5}) // a finite loss cannot fail
	return best.X
}

func (f *filler) guesses(byBlock, byWalk, weights []float64) (guesses []Guess) {
	means, logChances := make([]float64, f.Keys), make([]float64, f.Keys)
	for _, node := range f.known {
		if level := f.levelOf(node); f.Kind == Number {
			means[level] += f.numbers[node] / (f.overall[level] * float64(len(f.known)))
		}
	}
	for node := range int32(f.Graph.NodeCount()) {
		if len(f.TraitsOf(node)) > 0 || !f.sideHasAny(node) {
			continue
		}
		f.blend(logChances, f.logViews(byBlock, byWalk, node), weights)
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

// sideHasAny is false for the kind of node, in a two-sided graph, to which the attribute does not apply.
func (f *filler) sideHasAny(node int32) bool {
	side := f.Graph.Side(int(node))
	return side == f.Graph.Side(int(f.known[0])) || side == f.Graph.Side(int(f.known[len(f.known)-1]))
}
