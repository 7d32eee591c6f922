// Package sbm fits stochastic block models: it finds the groups and roles in a
// network, with membership probabilities and parameters with intervals.
package sbm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/values"
)

// Structure says how the presence of edges depends on blocks.
type Structure = membership.Structure

// The structures.
const (
	// DegreeCorrected lets degrees vary freely within a block.
	DegreeCorrected = membership.DegreeCorrected
	// Plain gives each pair of blocks one edge probability.
	Plain = membership.Plain
	// Assortative looks for communities only.
	Assortative = membership.Assortative
	// None leaves unlisted pairs unobserved, so that only values carry blocks.
	None = membership.None
)

// Schedule says how the estimator's step and batch follow the degrees.
type Schedule string

// The schedules.
const (
	// ClassSchedule scales by d_min/d_max within classes of similar degree.
	ClassSchedule Schedule = "classes"
	// PaperSchedule scales by the whole graph's d_min/d_max.
	PaperSchedule Schedule = "paper"
)

// Options configure a fit. The zero value is a good default.
type Options struct {
	// Blocks fixes the number of blocks; 0 chooses it.
	Blocks int `json:"blocks"`
	// SideBlocks fixes it for each side of a bipartite graph; zeros choose.
	SideBlocks [2]int `json:"side_blocks"`
	// MinBlocks and MaxBlocks bound a number of blocks that is chosen; 0 leaves an end open.
	MinBlocks int `json:"min_blocks,omitempty"`
	MaxBlocks int `json:"max_blocks,omitempty"`
	// Structure defaults to DegreeCorrected, or to None where every pair is
	// listed with a value.
	Structure Structure `json:"structure"`
	// Nested fits a hierarchy of blocks.
	Nested bool `json:"nested"`
	// Mixed gives each node shares of the blocks. In a two-sided graph, Blocks is then that of the first side: the topics.
	Mixed bool `json:"mixed,omitempty"`
	// Values names the family of the edge values, or is "none" to ignore them or
	// "multiplicities" to read them as repeated edges. The default, "auto", picks by description length.
	Values string `json:"values"`
	// Activity is "auto" to give each node its own effect on its edges' values where that
	// shortens the description, or "none". The default is "auto" where the structure
	// corrects for degrees, or where neither a structure nor a family is named.
	Activity string `json:"activity,omitempty"`
	// L1 is the weight of the penalty that selects among covariates.
	L1 float64 `json:"l1"`
	// AutoL1 chooses that weight.
	AutoL1 bool `json:"auto_l1"`
	// Attributes names those of the graph's node attributes that may inform the blocks.
	// Each does so only if it follows the network more than chance would. The
	// suffix ":category" marks numbers as codes.
	Attributes []string `json:"attributes,omitempty"`
	// Features, unless nil, may inform them likewise.
	Features *graph.Features `json:"-"`
	// Init holds a block for each node to start from, or -1 for none. The
	// result keeps its numbering where it can.
	Init []int32 `json:"-"`
	// Fixed holds the block to which each node is pinned, or -1 for a free node.
	Fixed []int32 `json:"-"`
	// Schedule defaults to ClassSchedule.
	Schedule Schedule `json:"schedule"`
	// Chains is the number of independent starts; 0 runs few where they agree and
	// more where they do not. With 1, probabilities hold within one division only.
	Chains int `json:"chains"`
	// Chain, unless 0, runs only that one of the seed's chains, counting from 1, for [Pool] to join.
	Chain int `json:"chain,omitempty"`
	// Effort trades time for fit, in both directions; 0 means 1.
	Effort float64 `json:"effort"`
	Seed   uint64  `json:"seed"`
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int `json:"-"`
	// TimeLimit, unless zero, returns the best fit so far, marked as cut short.
	TimeLimit time.Duration `json:"time_limit_ns"`
	// Progress, unless nil, is called on the caller's goroutine as the fit goes on.
	Progress func(Progress) `json:"-"`
}

// Limits on the options.
const (
	MaxChains = 1000
	MaxEffort = 1000
)

// Validate reports an option that is wrong whatever the graph.
func (o *Options) Validate() error {
	sides := o.SideBlocks[0] + o.SideBlocks[1]
	switch {
	case min(o.Blocks, o.MinBlocks, o.MaxBlocks) < 0 || o.SideBlocks != [2]int{} && min(o.SideBlocks[0], o.SideBlocks[1]) < 1:
		return errors.New("the number of blocks must be at least 1")
	case max(o.Blocks, o.MinBlocks, sides, o.SideBlocks[0], o.SideBlocks[1]) > membership.MaxBlocks:
		return fmt.Errorf("the number of blocks must be at most %d", membership.MaxBlocks)
	case o.Blocks > 0 && sides > 0 && o.Blocks != sides:
		return fmt.Errorf("the sides' blocks add up to %d, not %d", sides, o.Blocks)
	case o.ImposesBlocks() && o.MinBlocks+o.MaxBlocks > 0:
		return errors.New("give a number of blocks or a range for it, not both")
	case o.MaxBlocks > 0 && o.MinBlocks > o.MaxBlocks:
		return fmt.Errorf("the range of blocks from %d to %d is empty", o.MinBlocks, o.MaxBlocks)
	case o.Structure.Check() != nil:
		return o.Structure.Check()
	case !slices.Contains([]Schedule{"", ClassSchedule, PaperSchedule}, o.Schedule):
		return fmt.Errorf("unknown schedule %q: choose classes or paper", o.Schedule)
	case o.Chain > 0 && (o.Chains > 1 || o.Init != nil || o.Fixed != nil):
		return errors.New("a numbered chain runs alone, and from no given partition")
	case min(o.Chains, o.Chain) < 0 || max(o.Chains, o.Chain) > MaxChains:
		return fmt.Errorf("the number of chains must be from 1 to %d", MaxChains)
	case !(o.Effort >= 0 && o.Effort <= MaxEffort):
		return fmt.Errorf("the effort must be above 0 and at most %d", MaxEffort)
	case o.Threads < 0:
		return errors.New("the number of threads must not be negative")
	case o.TimeLimit < 0:
		return errors.New("the time limit must not be negative")
	}
	return o.validateMixed()
}

// check also reports an option that does not suit the graph.
func (o *Options) check(g *graph.Graph) error {
	if err := o.Validate(); err != nil {
		return err
	}
	nodes := g.SideCounts()
	switch {
	case max(o.Blocks, o.MinBlocks) > g.NodeCount():
		return fmt.Errorf("%d blocks are more than the graph's %d nodes", max(o.Blocks, o.MinBlocks), g.NodeCount())
	case (o.Blocks == 1 || o.MaxBlocks == 1) && g.Bipartite() && !o.HasTopics(g):
		return errors.New("a bipartite graph needs at least 2 blocks, one for each side")
	case o.SideBlocks != [2]int{} && !g.Bipartite():
		return errors.New("a number of blocks for each side needs a bipartite graph")
	case o.SideBlocks[0] > nodes[0] || o.SideBlocks[1] > nodes[1]:
		return fmt.Errorf("%d and %d blocks do not fit sides of %d and %d nodes", o.SideBlocks[0], o.SideBlocks[1], nodes[0], nodes[1])
	}
	return nil
}

// ImposesBlocks reports whether the number of blocks is given, and not left to the data.
func (o *Options) ImposesBlocks() bool { return o.Blocks > 0 || o.SideBlocks != [2]int{} }

func (o *Options) fillDefaults() {
	o.Schedule, o.Effort = cmp.Or(o.Schedule, ClassSchedule), cmp.Or(o.Effort, 1)
	if o.Chain > 0 {
		o.Chains = 1
	}
}

// Progress reports how far a fit has come.
type Progress struct {
	// Stage is "search", "estimate", "mix" or "refine".
	Stage string
	// Done is a rough share of the whole fit, from 0 to 1.
	Done   float64
	Blocks int
}

// The choices for Options.Values besides a family's name.
const (
	// AutoValues picks the family by description length.
	AutoValues = values.Auto
	// NoValues ignores the edge values.
	NoValues = values.Ignored
	// Multiplicities reads counts as so many repeated edges.
	Multiplicities = values.Multiplicities
)

// ValueFamilies lists the families that Options.Values may name.
func ValueFamilies() []string { return family.Names() }

// prepareValues checks a graph's values against the options, and fills in the defaults that depend on them.
func (o *Options) prepareValues(ctx context.Context, g *graph.Graph, keepEdges bool) (*values.Fit, error) {
	if err := o.checkLayers(); err != nil && g.Layered() {
		return nil, err
	}
	if o.Mixed {
		o.Structure, o.Activity = cmp.Or(o.Structure, DegreeCorrected), cmp.Or(o.Activity, values.Ignored)
	}
	own := o.ofValues()
	own.KeepEdges = keepEdges
	v, err := values.Prepare(ctx, g, &own)
	o.Structure, o.Values, o.Activity = own.Structure, own.Family, own.Activity
	return v, err
}

func (o *Options) ofValues() values.Options {
	return values.Options{Structure: o.Structure, Family: o.Values, Activity: o.Activity, Nested: o.Nested, L1: o.L1, AutoL1: o.AutoL1, Seed: o.Seed, Threads: o.Threads}
}
