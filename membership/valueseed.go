package membership

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/random"
)

// valueSeeder finds a cut through a block that its edge values suggest, however
// the edges are placed. Take each value's residual from its block pair's mean:
// nodes of one hidden kind have like residuals towards the same neighbours, so
// the residual matrix's leading singular vector tells the kinds apart. Each
// worker has its own.
type valueSeeder struct {
	// The block's edges, member by member. A target is a neighbour's run.
	ends      []int32
	targets   []int32
	residuals []float32
	leanings  []float32 // by member
	// votes and weights are by target, and zero between calls.
	votes, weights []float32
	means          []float32 // by column
}

// pickByValues is pickHalf for the members that lean one way. It returns nil,
// and leaves the cut to the wiring, where values show none.
func (s *searcher) pickByValues(v *valueSeeder, members []int32, stream *random.Stream) []int32 {
	if s.values == nil {
		return nil
	}
	block := int32(s.labels[members[0]])
	lead := s.valuesLead(block)
	if !lead && s.occupied > 2 && s.blocks[block].failures == 0 {
		return nil
	}
	// On noise, a vector's growth rises to about twice that of a random one.
	const clearRise = 2.2
	v.load(s.state, members, stream)
	if rise := v.converge(stream); !lead && rise < clearRise {
		return nil
	}
	chosen := v.ends // spent by now
	for member, leaning := range v.leanings {
		chosen[member] = int32(oneIf(leaning > 0))
	}
	return chosen
}

// valuesLead reports whether the blocks so far say more about a block's values
// than about where its edges go.
func (st *state) valuesLead(block int32) bool {
	if st.wiring == unobserved {
		return true
	}
	row, pooled := &st.rows[block], make([]float64, st.width)
	var byValues, byWiring float64
	// An edge may end on the far side only, and in the direction opposite to its own.
	reach := float64(st.edges) * float64(2-oneIf(st.Directed || st.bipartite()))
	for column, slot := range row.cells() {
		sums := st.sumsAt(block, column)
		floats.Add(pooled, sums)
		byValues -= st.valuesCost(sums)
		direction, edges := st.directionOf(column), float64(row.counts[slot])
		near, far := st.blocks[block].ends[direction], st.blocks[st.blockOf(column)].ends[direction^int(st.shift)]
		byWiring += edges * math.Log(edges*reach/float64(near)/float64(far))
	}
	return byValues+st.valuesCost(pooled) > byWiring+1
}

// converge finds the leanings by power iteration, and returns how many times
// faster they grow than a random vector.
func (v *valueSeeder) converge(stream *random.Stream) (rise float64) {
	v.leanings = resized(v.leanings, len(v.ends))
	for i := range v.leanings {
		v.leanings[i] = float32(stream.Float64() - 0.5)
	}
	v.normalise()
	for i, target := range v.targets {
		v.weights[target] += v.residuals[i] * v.residuals[i]
	}
	first := v.iterate()
	// A random start holds one part in √n of the answer.
	for range 1 + int(math.Log(float64(len(v.ends)))) {
		rise = v.iterate() / first
	}
	for _, target := range v.targets {
		v.weights[target] = 0
	}
	var mean float32
	for _, leaning := range v.leanings {
		mean += leaning / float32(len(v.leanings))
	}
	for i := range v.leanings {
		v.leanings[i] -= mean
	}
	return rise
}

// load lists the block's edges with their residuals, clipped and of variance about 1.
func (v *valueSeeder) load(st *state, members []int32, stream *random.Stream) {
	// Random loadings turn the levels of a categorical value into one number.
	loadings, block := make([]float32, st.width), int32(st.labels[members[0]])
	for slot := 1; slot < st.width; slot++ {
		loadings[slot] = float32(2*stream.Float64() - 1)
	}
	v.means = resized(v.means, len(st.blocks)<<st.shift)
	for column := range st.rows[block].cells() {
		sums, total := st.sumsAt(block, column), 0.0
		for slot, sum := range sums {
			total += float64(loadings[slot]) * sum
		}
		v.means[column] = float32(total / max(sums[0], 1e-9))
	}
	v.ends, v.targets, v.residuals = v.ends[:0], v.targets[:0], v.residuals[:0]
	squares := 0.0
	for _, node := range members {
		for direction := range st.directions() {
			from, to := st.span(node, direction)
			for i, neighbour := range st.Neighbours[from:to] {
				o, column := st.observations[int(from)+i], st.column(int32(st.labels[neighbour]), direction)
				residual := loadings[o.Slot]*o.Value - o.Weight*v.means[column]
				v.targets, v.residuals = append(v.targets, st.column(neighbour, direction)), append(v.residuals, residual)
				squares += float64(residual) * float64(residual)
			}
		}
		v.ends = append(v.ends, int32(len(v.targets)))
	}
	const clip = 2
	scale := float32(1 / math.Sqrt(max(squares/float64(len(v.targets)+1), 1e-30)))
	for i, residual := range v.residuals {
		v.residuals[i] = min(max(residual*scale, -clip), clip)
	}
	if v.votes == nil {
		v.votes, v.weights = make([]float32, st.nodes<<st.shift), make([]float32, st.nodes<<st.shift)
	}
}

// iterate passes the leanings to the neighbours and back. A member's own vote
// does not return to it, and hubs are damped, or the vector would gather on them.
func (v *valueSeeder) iterate() (growth float64) {
	const damping = 4
	from := int32(0)
	for member, to := range v.ends {
		for i := from; i < to; i++ {
			v.votes[v.targets[i]] += v.residuals[i] * v.leanings[member]
		}
		from = to
	}
	from = 0
	for member, to := range v.ends {
		var leaning float32
		weight := float32(damping)
		for i := from; i < to; i++ {
			residual, target := v.residuals[i], v.targets[i]
			leaning += residual * (v.votes[target] - residual*v.leanings[member]) / (v.weights[target] + damping)
			weight += residual * residual
		}
		v.leanings[member], from = leaning/weight, to
	}
	for _, target := range v.targets {
		v.votes[target] = 0
	}
	return v.normalise()
}

func (v *valueSeeder) normalise() (length float64) {
	for _, leaning := range v.leanings {
		length += float64(leaning) * float64(leaning)
	}
	length = math.Sqrt(max(length, 1e-30))
	for member := range v.leanings {
		v.leanings[member] /= float32(length)
	}
	return length
}
