package mixed

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/entropy"
)

// prior is the law of a node's set of blocks: its size, and then each block in proportion to how many nodes have it.
type prior struct {
	// logSizes is by side, and counts the orders in which the blocks can be picked.
	logSizes    [2][maxShares + 1]float64
	frequencies []float64
}

// openingPrior halves the odds with each further block, since a partition says nothing of them.
func (s *state) openingPrior() prior {
	p := s.fittedPrior()
	for size := range p.logSizes[0] {
		logSize := entropy.LogFactorial(size) - float64(size)*math.Ln2
		p.logSizes[0][size], p.logSizes[1][size] = logSize, logSize
	}
	return p
}

func (s *state) fittedPrior() prior {
	p := prior{frequencies: make([]float64, s.blocks)}
	var sizes [2][maxShares + 1]float64
	var totals [2]float64
	for node := range s.mixes {
		m := &s.mixes[node]
		for _, block := range m.support() {
			p.frequencies[block]++
		}
		if m.count > 0 {
			sizes[s.sides[m.blocks[0]]][m.count]++
		}
	}
	for block, side := range s.sides {
		p.frequencies[block] += 0.5
		totals[side] += p.frequencies[block]
	}
	for block, side := range s.sides {
		p.frequencies[block] /= totals[side]
	}
	for side := range sizes {
		nodes := sum(sizes[side][:])
		for size, count := range sizes[side] {
			p.logSizes[side][size] = entropy.LogFactorial(size) + math.Log((count+math.Exp2(-float64(size)))/(nodes+1))
		}
	}
	return p
}

func (v *solver) logPrior() float64 {
	chance, left := 1.0, 1.0
	for _, p := range v.parts {
		frequency := v.prior.frequencies[p.block]
		chance *= frequency / max(left, frequency)
		left -= frequency
	}
	return v.prior.logSizes[v.sides[v.parts[0].block]][len(v.parts)] + entropy.LogOf(chance)
}

func logGamma(x float64) float64 {
	log, _ := math.Lgamma(x)
	return log
}

// logOccam is what summing out the shares, under a symmetric Dirichlet prior,
// adds to their best log likelihood. It is Cheeseman and Stutz's approximation.
func (v *solver) logOccam(concentration float64) float64 {
	if len(v.parts) == 1 {
		return 0
	}
	n := float64(len(v.parts))
	total := logGamma(n*concentration) - n*logGamma(concentration) - logGamma(v.total+n*concentration)
	for _, p := range v.parts {
		ends := p.share * v.total
		total += logGamma(ends+concentration) - ends*entropy.LogOf(p.share)
	}
	return total
}

// evidence is the log probability of the node's blocks and its edges, up to a constant.
func (v *solver) evidence() float64 { return v.logLikelihood() + v.logOccam(1) + v.logPrior() }

// length approximates the description length up to a constant
// of the graph. The shares' prior has whichever concentration gives the shortest.
func (s *state) length() float64 {
	concentrations := [...]float64{1, 4, 16, 64}
	s.prior = s.fittedPrior()
	// Sums are kept by task, so that they do not depend on the threads.
	tasks := make([][len(concentrations)]float64, len(s.mixes)/nodesPerTask+1)
	ends := make([][2]float64, len(s.mixes))
	s.eachNode(func(v *solver, node int) {
		shared := v.logLikelihood()/2 + v.logPrior() // each edge is seen from both ends
		for i, concentration := range concentrations {
			tasks[node/nodesPerTask][i] -= shared + v.logOccam(concentration)
		}
		ends[node] = v.byDirection()
	})
	var lengths [len(concentrations)]float64
	for _, task := range tasks {
		for i, length := range task {
			lengths[i] += length
		}
	}
	return slices.Min(lengths[:]) + s.wiringLength(ends)
}

// byDirection returns the weight of the node's edges that go out, and that come in.
func (v *solver) byDirection() (weights [2]float64) {
	for row, kind := range v.pureKinds {
		weights[int(kind)/v.blocks] += v.amounts[row]
	}
	for row, n := range v.neighbours {
		weights[int(n.firstKind)/v.blocks] += v.amounts[len(v.pureKinds)+row]
	}
	return weights
}

// wiringLength is the likelihood's term for the edges that the rates expect, plus
// the price of the rates under an exponential prior, by Laplace's approximation.
func (s *state) wiringLength(ends [][2]float64) float64 {
	out, in, incoming := make([]float64, s.blocks), make([]float64, s.blocks), s.adjacency.Shift()
	for node := range s.mixes {
		m := &s.mixes[node]
		for i, block := range m.support() {
			out[block] += ends[node][0] * float64(m.shares[i])
			in[block] += ends[node][incoming] * float64(m.shares[i])
		}
	}
	_, _, leaving := s.margins()
	var length, pairs, total, strays float64
	for from := range s.blocks {
		for to := range s.blocks {
			if !s.joinable(from, to) || leaving[s.sides[from]] == 0 || !s.directed() && from > to {
				continue
			}
			edges, expected := s.edges[from*s.blocks+to], out[from]*in[to]*float64(s.affinities[from*s.kinds+to])/leaving[s.sides[from]]
			if !s.directed() && from == to {
				edges, expected = edges/2, expected/2
			}
			if length, total = length+expected, total+edges; s.shared(from, to) {
				strays += edges
			} else {
				length, pairs = length-math.Log1p(2*math.Pi*edges)/2, pairs+1
			}
		}
	}
	if strays > 0 {
		length, pairs = length-math.Log1p(2*math.Pi*strays)/2, pairs+1
	}
	if pairs == 0 {
		return 0
	}
	return length + logGamma(pairs+total) - logGamma(pairs) - logGamma(total+1)
}
