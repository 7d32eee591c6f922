// Package chains accounts for the other divisions of a graph that fit about as
// well. It searches from several starts, combines them into a better partition,
// and lowers the estimator's certainty wherever they dispute that partition.
package chains

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/values"
)

const (
	// An automatic run ends after firstChains if they agree on so large a share of the nodes, and else has mostChains.
	firstChains, mostChains = 2, 4
	closeAgreement          = 0.97
	// Up to fewEdges all chains cost next to nothing, and two may agree by chance.
	fewEdges = 2000
	// lightEffort is enough for the chains of an automatic run, since combining them does the fine work.
	lightEffort = 0.25
	// combinedChains is the most that are combined, the shortest ones.
	combinedChains = 8
)

// Chain is the outcome of one search, with the model of the values that it chose.
type Chain struct {
	*membership.Found
	Values *values.Fit
}

// Search describes the searches of one fit.
type Search struct {
	Graph  *graph.Graph
	Model  membership.Model
	Values *values.Fit
	// Searcher is what each chain runs.
	Searcher values.Searcher
	// Settings are those of the first chain. Progress is called on the caller's goroutine alone.
	Settings membership.Settings
	// Chains is their number, or 0 to choose it.
	Chains int
	// Saved, unless empty, holds chains that were run elsewhere, and no others are run.
	Saved []Saved
}

// Outcome holds the partition to report, and the chains that are not it.
type Outcome struct {
	Best   Chain
	Others []model.Partition
	// BlockCounts holds the number of blocks of each chain that finished.
	BlockCounts []int
	CutShort    bool
}

// Run runs the chains and combines them.
func (s Search) Run(ctx context.Context) (*Outcome, error) {
	all, err := s.chains(ctx)
	if err != nil {
		return nil, err
	}
	out := &Outcome{Best: all[0]}
	finished := slices.DeleteFunc(slices.Clone(all), func(c Chain) bool { return c.Found == nil || c.CutShort })
	for _, c := range finished {
		out.BlockCounts = append(out.BlockCounts, c.Count)
	}
	slices.SortStableFunc(finished, func(a, b Chain) int { return cmp.Compare(a.DescriptionLength, b.DescriptionLength) })
	if out.CutShort = len(finished) < len(all); len(finished) > 0 && !s.startIsGiven() {
		out.Best = finished[0]
	}
	if !out.CutShort && s.Settings.Start == nil && !settled(finished) {
		combined, err := s.combine(ctx, finished[:min(len(finished), combinedChains)])
		if err != nil {
			return nil, err
		}
		if out.CutShort = combined.CutShort; combined.DescriptionLength < out.Best.DescriptionLength {
			combined.Steps = slices.Concat(out.Best.Steps, combined.Steps)
			out.Best = combined
		}
	}
	for _, c := range finished {
		if c.Found != out.Best.Found {
			out.Others = append(out.Others, c.Partition)
		}
	}
	if out.Best.Values == nil {
		out.Best, err = s.revive(ctx, out.Best)
	}
	return out, err
}

// chains returns the saved chains, or else runs as many as are needed.
func (s Search) chains(ctx context.Context) (all []Chain, err error) {
	for _, saved := range s.Saved {
		all = append(all, Chain{Found: saved.Found})
	}
	if all != nil {
		return all, nil
	}
	if s.Chains == 0 && s.Graph.EdgeCount() <= fewEdges {
		s.Chains = mostChains
	}
	// With attributes or layers, light chains dispute up to a quarter of the nodes that full ones agree on.
	if s.Chains == 0 && s.Settings.Start == nil && s.Model.Attributes == nil && s.Graph.Layers() == nil {
		s.Settings.Effort = lightEffort * cmp.Or(s.Settings.Effort, 1)
	}
	if all, err = s.runChains(ctx, 0, cmp.Or(s.Chains, firstChains)); err != nil || s.Chains > 0 || settled(all) {
		return all, err
	}
	most := mostChains
	if s.Settings.CapsAtFew(all[0].Count) { // too few blocks can be chosen in many ways
		most = combinedChains
	}
	more, err := s.runChains(ctx, firstChains, most)
	return append(all, more...), err
}

// combine searches from the first chain, which is the best, with the others as its rivals.
func (s Search) combine(ctx context.Context, all []Chain) (Chain, error) {
	settings := s.Settings
	settings.Start = all[0].Blocks
	for _, c := range all[1:] {
		settings.Rivals = append(settings.Rivals, c.Blocks)
	}
	return s.search(ctx, settings)
}

// startIsGiven reports whether a node that is not pinned has a block to start in.
// The first chain is then the one to report, since the user wants a fit near it.
func (s Search) startIsGiven() bool {
	for node, block := range s.Settings.Start {
		if block >= 0 && (s.Settings.Pinned == nil || !s.Settings.Pinned[node]) {
			return true
		}
	}
	return false
}

// settled reports whether more chains, or combining them, would be of no use.
func settled(all []Chain) bool {
	return !slices.ContainsFunc(all[1:], func(c Chain) bool {
		if c.Found == nil || c.CutShort || all[0].CutShort {
			return false
		}
		if c.Count != all[0].Count {
			return true
		}
		overlaps := counts.AddNodes(counts.NewOverlaps(c.Count, c.Count), c.Blocks, all[0].Blocks)
		return newDivision(c.Blocks, bulk.Indices(c.Count), overlaps).agreement(all[0].Blocks) < closeAgreement
	})
}

// runChains runs a range of chains side by side. One that the deadline kept from starting has no Found.
func (s Search) runChains(ctx context.Context, first, end int) ([]Chain, error) {
	threads := parallel.Threads(s.Settings.Threads)
	lanes := parallel.NewPool(min(threads, end-first))
	defer lanes.Close()
	all, failures := make([]Chain, end-first), make([]error, end-first)
	lanes.Run(len(all), func(lane, i int) {
		settings := s.settingsOf(first + i)
		if settings.Threads = threads / lanes.Workers(); lane > 0 {
			settings.Progress = nil
		}
		if first+i == 0 || settings.Deadline.IsZero() || time.Now().Before(settings.Deadline) {
			all[i], failures[i] = s.search(ctx, settings)
		}
	})
	return all, cmp.Or(failures...)
}

// Seed returns that of one of a fit's chains, which count from 0.
func Seed(fit uint64, number int) uint64 {
	if number == 0 {
		return fit
	}
	return uint64(random.Stream(fit).Fork(uint64(number)))
}

// settingsOf keeps later chains free of a given start, which would hide other divisions from them.
func (s Search) settingsOf(number int) membership.Settings {
	settings := s.Settings
	if number == 0 {
		return settings
	}
	settings.Seed, settings.Start = Seed(settings.Seed, number), nil
	for node, pinned := range settings.Pinned {
		if settings.Start = append(settings.Start, -1); pinned {
			settings.Start[node] = s.Settings.Start[node]
		}
	}
	return settings
}

func (s Search) search(ctx context.Context, settings membership.Settings) (c Chain, err error) {
	c.Values = s.Values.Clone()
	c.Found, err = c.Values.Search(ctx, s.Searcher, s.Model, settings)
	if err == nil {
		c.Partition = c.InNodeOrder()
	}
	return c, err
}
