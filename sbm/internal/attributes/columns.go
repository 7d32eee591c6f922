// Package attributes lets what is known of the nodes inform their blocks. It
// codes attributes and features, weighs each against the network, describes
// the blocks by them, and fills their gaps.
package attributes

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

// Kind says how an attribute is read.
type Kind string

// The kinds.
const (
	Category Kind = "category"
	Number   Kind = "number"
	Features Kind = "features"
)

const (
	// maxLevels is the most categories or features of one attribute that are modelled, the commonest.
	maxLevels = 10_000
	// Numbers with up to fewNumbers values are categories. Others are cut into at most mostRanges ranges of equal counts.
	fewNumbers, mostRanges = 12, 16
	// asCategory, after a name, says that its numbers are codes.
	asCategory = ":category"
)

// Use says what part an attribute has in a fit.
type Use struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Ranges is the number of ranges that numbers are cut into, or fewer where they tie.
	Ranges int `json:"ranges,omitempty"`
	// Strength is the weight, in observations, of the prior that holds each block's
	// shares to those of all nodes. It is 0 where the attribute was left out of the model.
	Strength float64 `json:"strength"`
	// Overlap is the share of its observations that only repeat what a node's others say, and are discounted.
	Overlap float64 `json:"overlap"`
	// Saving is the nats by which the blocks shorten the attribute's description.
	Saving float64 `json:"saving"`
}

// Column is one attribute of a graph's nodes, or all their features, as counts of levels.
type Column struct {
	Use
	counts.Traits
	// levels names the categories or features; cuts holds where each range of numbers but the first starts.
	levels []string
	cuts   []float64
	// numbers holds each node's, or NaN, for the kind Number.
	numbers []float64
	// unweighed says that the edges follow it, but that no blocks have given it a strength.
	unweighed bool
}

// Set holds the attributes of a fit.
type Set []*Column

// Read codes the named attributes, and the features unless they are nil.
func Read(g *graph.Graph, names []string, features *graph.Features) (Set, error) {
	var uses []Use
	for _, name := range names {
		name, isCoded := strings.CutSuffix(name, asCategory)
		a, err := graph.FindAttribute(g.Attributes(), name)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(uses, func(u Use) bool { return u.Name == a.Name }) {
			return nil, fmt.Errorf("the attribute %.60q is named twice", a.Name)
		}
		use, numbers := Use{Name: a.Name, Kind: Category}, known(a.Numbers())
		if ranges := min(2+int(math.Cbrt(float64(len(numbers)))), mostRanges); !isCoded && len(slices.Compact(numbers)) > fewNumbers {
			use.Kind, use.Ranges = Number, ranges
		}
		uses = append(uses, use)
	}
	if features != nil {
		uses = append(uses, Use{Name: string(Features), Kind: Features})
	}
	return Restore(g, uses, features)
}

// known returns the numbers that are not NaN, in order.
func known(numbers []float64) []float64 {
	return slices.Sorted(slices.Values(slices.DeleteFunc(slices.Clone(numbers), math.IsNaN)))
}

// Restore codes attributes as a fit did.
func Restore(g *graph.Graph, uses []Use, features *graph.Features) (set Set, err error) {
	for _, use := range uses {
		c := &Column{Use: use}
		if c.Traits, err = c.code(g, features, true); err != nil {
			return nil, err
		}
		set = append(set, c)
	}
	return set, nil
}

// code counts the levels of a graph's nodes. It first chooses the levels, if asked to.
func (c *Column) code(g *graph.Graph, features *graph.Features, choose bool) (counts.Traits, error) {
	if c.Kind == Features {
		return c.codeFeatures(g.NodeCount(), features, choose)
	}
	a, err := graph.FindAttribute(g.Attributes(), c.Name)
	if err != nil {
		return counts.Traits{}, err
	}
	if c.Kind == Number {
		return c.codeNumbers(a, choose)
	}
	return c.codeCategories(a.Categories(), choose), nil
}

func (c *Column) codeCategories(categories []string, choose bool) counts.Traits {
	if choose {
		holders := map[string]int{}
		for _, category := range categories {
			holders[category]++
		}
		delete(holders, "")
		c.levels = commonest(holders)
	}
	levelOf := c.levelNumbers()
	return singleLevels(len(categories), len(c.levels), func(node int) (int32, bool) {
		level, ok := levelOf[categories[node]]
		return level, ok
	})
}

func (c *Column) codeNumbers(a graph.Attribute, choose bool) (counts.Traits, error) {
	numbers := a.Numbers()
	if numbers == nil {
		return counts.Traits{}, fmt.Errorf("the attribute %.60q must hold numbers, as it did in the fit", a.Name)
	}
	if sorted := known(numbers); choose && len(sorted) > 0 {
		ranges, starts := min(max(c.Ranges, 1), mostRanges), []float64(nil)
		for i := range ranges {
			starts = append(starts, sorted[i*len(sorted)/ranges])
		}
		if starts = slices.Compact(starts); len(starts) == 1 { // most nodes have the least number
			starts = slices.Compact(sorted)
			starts = starts[:min(2, len(starts))]
		}
		c.numbers, c.cuts = numbers, starts[1:]
	}
	return singleLevels(len(numbers), len(c.cuts)+1, func(node int) (int32, bool) {
		level, atCut := slices.BinarySearch(c.cuts, numbers[node])
		return int32(level + bulk.OneIf(atCut)), !math.IsNaN(numbers[node])
	}), nil
}

func singleLevels(nodes, levels int, levelOf func(node int) (int32, bool)) counts.Traits {
	t := counts.Traits{Starts: make([]uint32, nodes+1), Keys: levels}
	for node := range nodes {
		if level, ok := levelOf(node); ok {
			t.Tallies = append(t.Tallies, counts.Tally{Key: level, Count: 1})
		}
		t.Starts[node+1] = uint32(len(t.Tallies))
	}
	return t
}

// codeFeatures leaves out those of a single node, which liken it to no other. A
// word that comes once tends to come again, so a count of n is taken as 1 + ⌊log₂ n⌋.
func (c *Column) codeFeatures(nodes int, f *graph.Features, choose bool) (counts.Traits, error) {
	if f == nil {
		return counts.Traits{}, fmt.Errorf("the fit's %s are missing", c.Name)
	}
	if err := f.Check(nodes); err != nil {
		return counts.Traits{}, err
	}
	if choose {
		holders := map[string]int{}
		for _, feature := range f.Held {
			holders[f.Names[feature]]++
		}
		maps.DeleteFunc(holders, func(_ string, nodes int) bool { return nodes < 2 })
		c.levels = commonest(holders)
	}
	t, levelOf := counts.Traits{Starts: make([]uint32, nodes+1), Keys: len(c.levels)}, c.levelNumbers()
	for node := range nodes {
		for at := f.Starts[node]; at < f.Starts[node+1]; at++ {
			if level, ok := levelOf[f.Names[f.Held[at]]]; ok {
				t.Tallies = append(t.Tallies, counts.Tally{Key: level, Count: 1 + int32(max(0, math.Ilogb(float64(f.Counts[at]))))})
			}
		}
		t.Starts[node+1] = uint32(len(t.Tallies))
	}
	return t, nil
}

func commonest(holders map[string]int) []string {
	levels := slices.SortedFunc(maps.Keys(holders), func(a, b string) int { return cmp.Or(holders[b]-holders[a], strings.Compare(a, b)) })
	return levels[:min(len(levels), maxLevels)]
}

func (c *Column) levelNumbers() map[string]int32 {
	numbers := make(map[string]int32, len(c.levels))
	for level, name := range c.levels {
		numbers[name] = int32(level)
	}
	return numbers
}

func (c *Column) attribute() model.Attribute {
	return model.Attribute{Traits: c.Traits, Strength: c.Strength, Overlap: c.Overlap}
}

// used returns the columns that are in the model.
func (s Set) used() Set {
	return slices.DeleteFunc(slices.Clone(s), func(c *Column) bool { return c.Strength == 0 })
}

// Model returns the model of the attributes that are in use, or nil if none is.
func (s Set) Model() *model.Attributes {
	var list []model.Attribute
	for _, c := range s.used() {
		list = append(list, c.attribute())
	}
	return model.NewAttributes(list...)
}
