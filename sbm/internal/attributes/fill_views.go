package attributes

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model"
)

const (
	// A node's view of its neighbourhood is that of a walk of walkSteps, which goes on with the chance walkOn.
	walkSteps, walkOn = 12, 0.9
	// leastChance keeps a view's logs finite.
	leastChance = 1e-9
)

// blindMemberships returns the probabilities as they would be had the fit not seen what some nodes lack.
func (f *filler) blindMemberships(hidden []int32) *model.Memberships {
	blind := *f.Memberships
	blind.Probabilities = slices.Clone(blind.Probabilities)
	for _, c := range f.lacking.used() {
		held, totals := c.expectedCounts(f.Memberships, f.Blocks)
		overall, _ := c.attribute().Shares()
		for _, node := range hidden {
			blocks, seen := f.Memberships.Of(int(node))
			_, chances := blind.Of(int(node))
			logs, size := make([]float64, len(blocks)), observations(c.TraitsOf(node))
			for i, block := range blocks {
				logs[i] = math.Log(float64(chances[i]))
				for _, own := range c.TraitsOf(node) {
					count, chance := float64(own.Count), float64(seen[i])
					logs[i] -= (1 - c.Overlap) * count * logShare(c.Strength, overall[own.Key], held[int(own.Key)*f.Blocks+int(block)]-count*chance, totals[block]-size*chance)
				}
			}
			total := floats.LogSumExp(logs)
			for i := range chances {
				chances[i] = float32(math.Exp(logs[i] - total))
			}
		}
	}
	return &blind
}

// views returns each node's probabilities of the levels, in each view, from the values of the shown nodes alone.
func (f *filler) views(ctx context.Context, shown, hidden []int32) [][]float64 {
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
	byBlock := make([]float64, nodes*f.Keys)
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
	byWalk := f.walk(ctx, byBlock, isShown)
	if len(f.others) == 0 {
		return [][]float64{byBlock, byWalk}
	}
	byOthers := f.byOthers(byWalk, isShown)
	return [][]float64{byBlock, byWalk, byOthers, f.walk(ctx, byOthers, isShown)}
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

// byOthers returns each node's probabilities of the levels given its other attributes,
// by naive Bayes. It learns from the first guesses at all other nodes, since few may be known.
func (f *filler) byOthers(guessed []float64, isShown []bool) []float64 {
	rows, logOverall := make([]float64, len(guessed)), make([]float64, f.Keys)
	for _, c := range f.others {
		held, totals := make([]float64, c.Keys*f.Keys), make([]float64, f.Keys)
		overall, _ := c.attribute().Shares()
		for node := range int32(len(isShown)) {
			for _, own := range c.TraitsOf(node) {
				floats.AddScaled(f.row(held, own.Key), float64(own.Count), f.row(guessed, node))
				floats.AddScaled(totals, float64(own.Count), f.row(guessed, node))
			}
		}
		f.Pool.Chunks(len(isShown), 512, func(_, from, to int) {
			for node := int32(from); node < int32(to); node++ {
				size, prior, row := observations(c.TraitsOf(node)), float64(c.Keys), f.row(rows, node)
				for _, own := range c.TraitsOf(node) {
					for level, chance := range f.row(guessed, node) {
						count := float64(own.Count)
						row[level] += (1 - c.Overlap) * count * logShare(prior, overall[own.Key], f.row(held, own.Key)[level]-count*chance, totals[level]-size*chance)
					}
				}
			}
		})
	}
	for level, share := range f.overall {
		logOverall[level] = math.Log(share)
	}
	for node, shown := range isShown {
		row := f.row(rows, int32(node))
		if floats.Add(row, logOverall); shown {
			copy(row, f.row(guessed, int32(node)))
			continue
		}
		total := floats.LogSumExp(row)
		for level := range row {
			row[level] = max(math.Exp(row[level]-total), leastChance)
		}
	}
	return rows
}
