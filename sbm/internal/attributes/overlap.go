package attributes

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
)

const (
	// decisiveOverlap is how many standard errors from none an overlap must be.
	decisiveOverlap = 3
	// About mostVotes of the nodes' levels are looked at, and those of leastVoters nodes in any case.
	mostVotes, leastVoters = 30_000, 1000
)

// setOverlaps measures how far a node's observations say the same thing twice, as town and postcode do, or the
// words of one phrase. It reports whether any do. Each observation votes for the blocks with its log shares in them.
// Within a block, a node's summed votes vary more than independent ones would, by a design effect that is 1/(1 − overlap).
func (s Set) setOverlaps(p model.Partition) (overlapping bool) {
	used := s.used()
	ballots, votes := make([]*ballot, len(used)), 0
	for i, c := range used {
		ballots[i], votes = c.newBallot(p), votes+len(c.Tallies)
	}
	voters := make([][]int32, p.Count)
	for node := 0; node < len(p.Blocks); node += 1 + min(votes/mostVotes, len(p.Blocks)/leastVoters) {
		voters[p.Blocks[node]] = append(voters[p.Blocks[node]], int32(node))
	}
	all := make([]float64, p.Count)
	for block, members := range voters {
		for _, b := range ballots {
			b.open(block, members)
		}
		for _, node := range members {
			clear(all)
			for _, b := range ballots {
				floats.Add(all, b.cast(node))
			}
			for _, b := range ballots {
				excess := floats.Dot(b.sum, all) - b.spread
				b.independent, b.excess, b.squares = b.independent+b.spread, b.excess+excess, b.squares+excess*excess
			}
		}
	}
	for i, b := range ballots {
		if used[i].Overlap = 0; b.excess > decisiveOverlap*math.Sqrt(b.squares)+1e-6 {
			used[i].Overlap, overlapping = b.excess/(b.independent+b.excess), true
		}
	}
	return overlapping
}

// ballot holds the votes of one attribute, for the nodes of one block at a time.
type ballot struct {
	*Column
	// held and logs are at level·blocks + block.
	held, logs, totals, overall []float64
	block                       int
	// mean is the block's mean vote. Sum adds up a node's votes less that, and spread their squares.
	mean, sum, vote []float64
	spread          float64
	// These are sums over the nodes: of spread, of what the votes' products add to it, and of the squares of that.
	independent, excess, squares float64
}

func (c *Column) newBallot(p model.Partition) *ballot {
	b := &ballot{Column: c, mean: make([]float64, p.Count), sum: make([]float64, p.Count), vote: make([]float64, p.Count)}
	b.held, b.totals = c.countsUnder(p)
	b.overall, _ = c.attribute().Shares()
	b.logs = c.logShares(b.held, b.totals)
	return b
}

func (b *ballot) open(block int, members []int32) {
	b.block = block
	clear(b.mean)
	sum, votes := make([]float64, len(b.mean)), 0.0
	for _, node := range members {
		floats.Add(sum, b.cast(node))
		votes += observations(b.TraitsOf(node))
	}
	floats.ScaleTo(b.mean, 1/max(votes, 1), sum)
}

// cast sets and returns a node's sum. Its own observations are left out of its block's shares.
func (b *ballot) cast(node int32) []float64 {
	clear(b.sum)
	b.spread = 0
	size, blocks := observations(b.TraitsOf(node)), len(b.sum)
	for _, own := range b.TraitsOf(node) {
		count, row := float64(own.Count), int(own.Key)*blocks
		copy(b.vote, b.logs[row:])
		b.vote[b.block] = logShare(b.Strength, b.overall[own.Key], b.held[row+b.block]-count, b.totals[b.block]-size)
		floats.AddConst(-floats.Sum(b.vote)/float64(blocks), b.vote)
		floats.Sub(b.vote, b.mean)
		floats.AddScaled(b.sum, count, b.vote)
		b.spread += count * floats.Dot(b.vote, b.vote)
	}
	return b.sum
}

func observations(tallies []counts.Tally) (sum float64) {
	for _, t := range tallies {
		sum += float64(t.Count)
	}
	return sum
}
