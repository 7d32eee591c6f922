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
	decisiveLikeness = 4.5
	// likenessEdges is about the most edges that are looked at for that.
	likenessEdges = 200_000
)

// Weigh sets each attribute's strength from a partition that was found without
// any. It leaves out those that go neither with those blocks nor with the edges.
func (s Set) Weigh(g *graph.Graph, alone model.Partition) {
	for _, c := range s {
		if c.Keys < 2 {
			continue
		}
		strength, saving := c.tabulate(alone).bestStrength()
		for _, other := range c.otherReadings(g) {
			// Codes must win clearly, since categories can mimic any pattern in numbers.
			if itsStrength, itsSaving := other.tabulate(alone).bestStrength(); itsSaving > saving && (other.Kind == Number || itsSaving > 2*saving+decisiveNats) {
				*c, strength, saving = *other, itsStrength, itsSaving
			}
		}
		if saving > decisiveNats && saving > c.chanceSaving(alone, strength) {
			c.Strength = strength
		} else if c.likeness(g) > decisiveLikeness { // as where the blocks are too faint for the edges alone
			c.Strength = float64(c.Keys)
		}
	}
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
			uses[len(uses)-1].Saving = c.tabulate(p).saving(c.Strength)
		}
	}
	return uses
}

// table holds an attribute's counts by block and level.
type table struct {
	totals []int // by block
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
	t, held := table{totals: make([]int, p.Count)}, make([]int32, p.Count*c.Keys)
	for node, block := range p.Blocks {
		for _, own := range c.TraitsOf(int32(node)) {
			held[int(block)*c.Keys+int(own.Key)] += own.Count
			t.totals[block] += int(own.Count)
		}
	}
	for at, count := range held {
		if share := shares[at%c.Keys]; count > 0 {
			t.cells, t.unaided = append(t.cells, cell{int(count), share}), t.unaided-float64(count)*entropy.LogOf(share)
		}
	}
	return t
}

// saving is the negative of the model's term for the attribute.
func (t table) saving(strength float64) float64 {
	nats := t.unaided
	for _, total := range t.totals {
		nats -= entropy.LogRisingOf(strength, total)
	}
	for _, c := range t.cells {
		nats += entropy.LogRisingOf(strength*c.share, c.count)
	}
	return nats
}

// bestStrength tries the powers of two, up to where the prior outweighs every block many times.
func (t table) bestStrength() (best, saving float64) {
	saving = math.Inf(-1)
	for strength := 1.0; strength <= 64*float64(1+slices.Max(t.totals)); strength *= 2 {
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

// likeness says by how many standard errors the ends of an edge share more levels than
// chance has it. Each pair scores the inner product of its ends' counts less their expected counts.
func (c *Column) likeness(g *graph.Graph) float64 {
	// The shares are those over edge ends, so that a level of hubs is not taken for likeness.
	shares, all := make([]float64, c.Keys), 0.0
	for node := range g.NodeCount() {
		for _, own := range c.TraitsOf(int32(node)) {
			weight := float64(own.Count) * float64(g.Degree(node))
			shares[own.Key], all = shares[own.Key]+weight, all+weight
		}
	}
	chance := 0.0
	for level := range shares {
		shares[level] /= max(all, 1)
		chance += shares[level] * shares[level]
	}
	held, sum, squares := make([]float64, c.Keys), 0.0, 0.0
	for node := 0; node < g.NodeCount(); node += 1 + g.EdgeCount()/likenessEdges {
		size, common := 0.0, 0.0
		for _, own := range c.TraitsOf(int32(node)) {
			held[own.Key], size, common = float64(own.Count), size+float64(own.Count), common+float64(own.Count)*shares[own.Key]
		}
		for _, other := range laterNeighbours(g, node) {
			product := 0.0
			for _, theirs := range c.TraitsOf(other) {
				product += float64(theirs.Count) * (held[theirs.Key] - size*shares[theirs.Key] - common + size*chance)
			}
			sum, squares = sum+product, squares+product*product
		}
		for _, own := range c.TraitsOf(int32(node)) {
			held[own.Key] = 0
		}
	}
	return sum / math.Sqrt(squares+1e-9)
}

// laterNeighbours lists those with a higher number, once each.
func laterNeighbours(g *graph.Graph, node int) []int32 {
	adjacency := g.Adjacency()
	later := slices.DeleteFunc(slices.Clone(adjacency.Of(node)), func(other int32) bool { return int(other) <= node })
	slices.Sort(later)
	return slices.Compact(later)
}
