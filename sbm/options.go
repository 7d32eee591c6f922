// Package sbm fits stochastic block models: it finds the groups and roles in a
// network, with membership probabilities and parameters with intervals.
package sbm

import (
	"time"

	"github.com/netfit/netfit/membership"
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
	// Structure defaults to DegreeCorrected, or to None where every pair is
	// listed with a value.
	Structure Structure `json:"structure"`
	// Nested fits a hierarchy of blocks.
	Nested bool `json:"nested"`
	// Values names the family of the edge values, or is "none" to ignore them.
	// The default, "auto", picks by description length.
	Values string `json:"values"`
	// L1 is the weight of the penalty that selects among covariates.
	L1 float64 `json:"l1"`
	// AutoL1 chooses that weight.
	AutoL1 bool `json:"auto_l1"`
	// Init holds a block for each node to start from, or -1 for none. The
	// result keeps its numbering where it can.
	Init []int32 `json:"-"`
	// Fixed holds the block to which each node is pinned, or -1 for a free node.
	Fixed []int32 `json:"-"`
	// Schedule defaults to ClassSchedule.
	Schedule Schedule `json:"schedule"`
	// Chains is the number of independent starts to pool; 0 means 1.
	Chains int `json:"chains"`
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

// Progress reports how far a fit has come.
type Progress struct {
	// Stage is "search", "estimate" or "refine".
	Stage string
	// Done is a rough share of the whole fit, from 0 to 1.
	Done   float64
	Blocks int
}
