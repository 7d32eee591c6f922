// Package mixed fits the mixed-membership model, in which each end of an edge
// has its own latent block, drawn from its node's shares π. Two nodes are joined at the rate
//
//	d_i·d_j·Σ_rs π_ir·ω_rs·π_js
//
// A search chooses the few blocks that each node has, and dissolves blocks that
// are only blends of others. Variance-reduced descent then estimates π and ω.
package mixed

import (
	"context"
	"fmt"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/vrsgd"
)

// MaxBlocks bounds the tables over pairs of blocks, which are dense.
const MaxBlocks = 3000

// memberShare is what a share's interval must lie above for the node to count as in the block.
const memberShare = 0.1

// Mixture is what a mixed-membership fit has beside the shares themselves.
type Mixture struct {
	// Lower and Upper bound each share's 95% interval, in the order of the shares.
	Lower, Upper []float32
	// Pairs lists the pairs of blocks that edges join, in order.
	Pairs []Pair
	// Telling lists, for each block on the first side of a two-sided graph, the
	// nodes of the second side that most set it apart: a topic's words.
	Telling [][]int32
	// Communities reports whether all pairs of distinct blocks were given one rate.
	Communities bool
	// OrdinaryBlocks is the number of blocks in the ordinary fit that was the start.
	OrdinaryBlocks int
	// Gain estimates how many nats shorter the description is than without mixing: than that fit's, or
	// that of the division by largest share if shorter. It may be negative.
	Gain float64
}

// Pair holds the number of Edges, whatever their values, that are expected to
// have their ends in two blocks. From is at most To in an undirected graph.
type Pair struct {
	From, To int
	Edges    float64
}

// Member reports whether a node counts as in the block of its share of some rank: the
// largest share's, and any whose interval lies above a tenth.
func (m *Mixture) Member(shares *model.Memberships, node, rank int) bool {
	return rank == 0 || m.Lower[int(shares.Starts[node])+rank] > memberShare
}

// Settings steer a fit.
type Settings struct {
	// FewestBlocks is the number below which no block is dissolved.
	FewestBlocks int
	// MayAddBlocks lets communities that are in pieces be parted.
	MayAddBlocks bool
	// Finer, unless nil, divides the nodes into more blocks than the start has, which are then joined into as many
	// communities. Those are kept unless they lose half of what the start's blocks save.
	Finer func() (model.Partition, error)
	// Communities allows no rates of their own between blocks, even where those would shorten the description.
	Communities bool
	Schedule    vrsgd.Schedule
	// Effort scales the passes over the edges that are allowed.
	Effort float64
	Seed   uint64
	// Deadline, unless zero, ends the fit with what it has.
	Deadline time.Time
}

func (s Settings) expired() bool { return !s.Deadline.IsZero() && time.Now().After(s.Deadline) }

// Fitted is the outcome of a fit. Its blocks count from 0, by side and then by the nodes whose largest share they are.
type Fitted struct {
	Mixture
	Blocks int
	// Shares lists each node's blocks with its shares of them, largest first.
	Shares              model.Memberships
	GradientNorms       []float64
	Converged, CutShort bool
}

// Fit starts from a partition of at most MaxBlocks, none empty. Any values of the graph must be positive amounts.
func Fit(ctx context.Context, g *graph.Graph, start model.Partition, settings Settings, pool *parallel.Pool) (*Fitted, error) {
	s, ordinary, err := searched(ctx, g, start, settings, pool)
	if err != nil {
		return nil, err
	}
	run, err := s.descend(settings)
	if err != nil {
		return nil, err
	}
	s.numberBySize()
	fit := &Fitted{Blocks: s.blocks, GradientNorms: run.GradientNorms, Converged: run.Converged, CutShort: settings.expired()}
	ordinary = min(ordinary, s.restarted(s.division(), s.communities).length())
	fit.OrdinaryBlocks, fit.Communities, fit.Gain = start.Count, s.communities, ordinary-s.length()
	fit.Shares = collect(s.mixes)
	fit.Lower, fit.Upper = s.intervals(&fit.Shares)
	fit.Telling, fit.Pairs = s.telling(), s.plainPairs()
	return fit, ctx.Err()
}

// CheckBlocks reports a number of blocks that is past the limit.
func CheckBlocks(blocks int) error {
	if blocks > MaxBlocks {
		return fmt.Errorf("mixed membership allows at most %d blocks, not %d", MaxBlocks, blocks)
	}
	return nil
}
