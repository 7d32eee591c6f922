package attributes

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/random"
)

// An attribute can have groups of its own that the network knows nothing of, and a joint model
// would follow them. So each is weighed against the blocks that the edges give alone.
const (
	// decisiveNats is the saving, odds of about 150 to 1, that an attribute must show.
	decisiveNats = 5
	// shuffles is the number of shuffled partitions that show what chance saves.
	shuffles = 8
	// decisiveLikeness is how many standard errors more alike than chance the edges' ends must be.
	decisiveLikeness = 3.5
)

// Weigh sets each attribute's strength and overlap from a partition that was found without any. It leaves
// out those that go neither with those blocks nor with the edges. Unless the weights are settled, Reweigh should follow.
func (s Set) Weigh(g *graph.Graph, alone model.Partition) (settled bool) {
	for _, c := range s {
		c.weigh(g, alone)
	}
	return !s.setOverlaps(alone) && !slices.ContainsFunc(s, func(c *Column) bool { return c.unweighed })
}

func (c *Column) weigh(g *graph.Graph, alone model.Partition) {
	if c.Keys < 2 {
		return
	}
	readings := append(Set{new(*c)}, c.otherReadings(g)...)
	strength, saving := c.tabulate(alone).bestStrength()
	for _, other := range readings[1:] {
		// Codes must win clearly, since categories can mimic any pattern in numbers.
		if itsStrength, itsSaving := other.tabulate(alone).bestStrength(); itsSaving > saving && (other.Kind == Number || itsSaving > 2*saving+decisiveNats) {
			*c, strength, saving = *other, itsStrength, itsSaving
		}
	}
	if saving > decisiveNats && saving > c.chanceSaving(alone, strength) {
		c.Strength = strength
		return
	}
	// The blocks may be too faint for the edges alone.
	if at := slices.IndexFunc(readings, func(c *Column) bool { return c.likeness(g) > decisiveLikeness }); at >= 0 {
		*c = *readings[at]
		c.Strength, c.unweighed = float64(c.Keys), true
	}
}

// Reweigh takes blocks that were found with the attributes. The edges alone mix blocks
// up, which passes for overlap, and give no strength to an attribute whose blocks they miss.
func (s Set) Reweigh(g *graph.Graph, joint model.Partition) {
	for _, c := range s {
		if c.unweighed && joint.Count > model.FewestBlocks(g) {
			c.Strength, _ = c.tabulate(joint).bestStrength()
		} else if c.Strength == 0 {
			c.weigh(g, joint)
		}
	}
	s.setOverlaps(joint)
}

// otherReadings returns numbers in two ranges, and whole numbers as categories, since they may stand for schools or towns.
func (c *Column) otherReadings(g *graph.Graph) Set {
	if c.Kind != Number {
		return nil
	}
	uses := []Use{{Name: c.Name, Kind: Number, Ranges: 2}}
	if !slices.ContainsFunc(c.numbers, func(x float64) bool { return math.Abs(x-math.Trunc(x)) > 0 }) {
		uses = append(uses, Use{Name: c.Name, Kind: Category})
	}
	readings, _ := Restore(g, uses, nil) // the attribute was read before
	return readings
}

// Uses says what part each attribute has under a partition.
func (s Set) Uses(p model.Partition) (uses []Use) {
	for _, c := range s {
		if uses = append(uses, c.Use); c.Strength > 0 {
			uses[len(uses)-1].Saving = (1 - c.Overlap) * c.tabulate(p).saving(c.Strength)
		}
	}
	return uses
}

// table holds an attribute's counts by block and level.
type table struct {
	totals []float64 // by block
	cells  []cell
	// unaided is the nats that the attribute takes at its shares over all nodes.
	unaided float64
}

// cell is a count that is not zero, with its level's share over all nodes.
type cell struct {
	count int
	share float64
}

func (c *Column) tabulate(p model.Partition) table {
	shares, _ := c.attribute().Shares()
	held, totals := c.countsUnder(p)
	t := table{totals: totals}
	for at, count := range held {
		if share := shares[at/p.Count]; count > 0 {
			t.cells, t.unaided = append(t.cells, cell{int(count), share}), t.unaided-count*entropy.LogOf(share)
		}
	}
	return t
}

// saving is the negative of the model's term for the attribute.
func (t table) saving(strength float64) float64 {
	nats := t.unaided
	for _, total := range t.totals {
		nats -= entropy.LogRisingOf(strength, int(total))
	}
	for _, c := range t.cells {
		nats += entropy.LogRisingOf(strength*c.share, c.count)
	}
	return nats
}

// bestStrength tries the powers of two, up to where the prior outweighs every block many times.
func (t table) bestStrength() (best, saving float64) {
	saving = math.Inf(-1)
	for strength := 1.0; strength <= 64*(1+slices.Max(t.totals)); strength *= 2 {
		if nats := t.saving(strength); nats > saving {
			best, saving = strength, nats
		}
	}
	return best, saving
}

// chanceSaving is well above what shuffled blocks save. That can be much where a node's words come in bursts.
func (c *Column) chanceSaving(p model.Partition, strength float64) float64 {
	var stream random.Stream
	p.Blocks = slices.Clone(p.Blocks)
	savings := make([]float64, shuffles)
	for i := range savings {
		rand.New(&stream).Shuffle(len(p.Blocks), func(a, b int) { p.Blocks[a], p.Blocks[b] = p.Blocks[b], p.Blocks[a] })
		savings[i] = c.tabulate(p).saving(strength)
	}
	return 2*slices.Max(savings) - slices.Min(savings)
}
