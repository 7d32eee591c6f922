package search

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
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
	returns   []float32 // how much of its target's vote an edge brings back
	// These are by member.
	leanings, echoes []float32
	votes            []float32 // by target, and zero between calls
	means            []float32 // by column
}

// pickByValues is pickHalf for the members that lean one way. It returns nil,
// and leaves the cut to the wiring, where values show none.
func (s *searcher) pickByValues(v *valueSeeder, members []int32, stream *random.Stream) []int32 {
	if s.Values == nil {
		return nil
	}
	block := int32(s.Labels[members[0]])
	lead := s.valuesLead(block)
	// Unless values lead, they take turns with the wiring, which a pattern in them must not shut out.
	if first := s.Occupied <= 2; !lead && first != (s.Blocks[block].Failures%2 == 0) {
		return nil
	}
	// On noise, a vector's growth rises to about twice that of a random one.
	const clearRise = 2.2
	v.load(s.State, members, stream)
	if rise := v.converge(stream); !lead && rise < clearRise {
		return nil
	}
	chosen := v.ends // spent by now
	for member, leaning := range v.leanings {
		chosen[member] = int32(bulk.OneIf(leaning > 0))
	}
	return chosen
}

// converge finds the leanings by power iteration, and returns how many times
// faster they grow than a random vector.
func (v *valueSeeder) converge(stream *random.Stream) (rise float64) {
	v.leanings = bulk.Resized(v.leanings, len(v.ends))
	for i := range v.leanings {
		v.leanings[i] = float32(stream.Float64() - 0.5)
	}
	v.normalise()
	v.weigh()
	first := v.iterate()
	// A random start holds one part in √n of the answer.
	for range 1 + int(math.Log(float64(len(v.ends)))) {
		rise = v.iterate() / first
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
func (v *valueSeeder) load(st *model.State, members []int32, stream *random.Stream) {
	// Random loadings turn the levels of a categorical value into one number.
	loadings, block := make([]float32, st.Width), int32(st.Labels[members[0]])
	for slot := 1; slot < st.Width; slot++ {
		loadings[slot] = float32(2*stream.Float64() - 1)
	}
	v.means = bulk.Resized(v.means, len(st.Blocks)<<st.DirectionBits)
	for column := range st.Rows[block].Columns() {
		sums, total := st.SumsAt(block, column), 0.0
		for slot, sum := range sums {
			total += float64(loadings[slot]) * sum
		}
		v.means[column] = float32(total / max(sums[0], 1e-9))
	}
	ends := int(st.Blocks[block].Ends[0]) + int(st.Blocks[block].Ends[1])
	targets, residuals, at := bulk.Resized(v.targets, ends), bulk.Resized(v.residuals, ends), 0
	v.ends, v.targets, v.residuals = v.ends[:0], targets, residuals
	squares := 0.0
	for _, node := range members {
		for direction := range st.Directions() {
			from, to := st.Span(node, direction)
			for i, neighbour := range st.Neighbours[from:to] {
				o, column := st.Observations[int(from)+i], st.Column(int32(st.Labels[neighbour]), direction)
				residual := loadings[o.Slot]*o.Value - o.Weight*v.means[column]
				targets[at], residuals[at] = st.Column(neighbour, direction), residual
				at++
				squares += float64(residual) * float64(residual)
			}
		}
		v.ends = append(v.ends, int32(at))
	}
	const clip = 2
	scale := float32(1 / math.Sqrt(max(squares/float64(len(v.targets)+1), 1e-30)))
	for i, residual := range v.residuals {
		v.residuals[i] = min(max(residual*scale, -clip), clip)
	}
	if v.votes == nil {
		v.votes = make([]float32, st.NodeCount<<st.DirectionBits)
	}
}

// weigh works out what each step needs. Hubs are damped, or the vector would
// gather on them, and a member's own vote must not return to it.
func (v *valueSeeder) weigh() {
	const damping = 4
	for i, target := range v.targets {
		v.votes[target] += v.residuals[i] * v.residuals[i]
	}
	v.returns, v.echoes = bulk.Resized(v.returns, len(v.targets)), bulk.Resized(v.echoes, len(v.ends))
	from := int32(0)
	for member, to := range v.ends {
		weight, echo := float32(damping), float32(0)
		for _, residual := range v.residuals[from:to] {
			weight += residual * residual
		}
		for i := from; i < to; i++ {
			v.returns[i] = v.residuals[i] / ((v.votes[v.targets[i]] + damping) * weight)
			echo += v.returns[i] * v.residuals[i]
		}
		v.echoes[member], from = echo, to
	}
	v.clearVotes()
}

func (v *valueSeeder) clearVotes() {
	if len(v.votes) < 8*len(v.targets) {
		clear(v.votes)
		return
	}
	for _, target := range v.targets {
		v.votes[target] = 0
	}
}

// iterate passes the leanings to the neighbours and back.
func (v *valueSeeder) iterate() (growth float64) {
	votes, from := v.votes, int32(0)
	for member, to := range v.ends {
		leaning, residuals := v.leanings[member], v.residuals[from:to]
		for i, target := range v.targets[from:to] {
			votes[target] += residuals[i] * leaning
		}
		from = to
	}
	from = 0
	for member, to := range v.ends {
		leaning, returns := -v.echoes[member]*v.leanings[member], v.returns[from:to]
		for i, target := range v.targets[from:to] {
			leaning += returns[i] * votes[target]
		}
		v.leanings[member], from = leaning, to
	}
	v.clearVotes()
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

// valuesLead reports whether the blocks so far say more about a block's values
// than about where its edges go.
func (s *searcher) valuesLead(block int32) bool {
	if !s.Structure.ModelsEdges() {
		return true
	}
	row, pooled := &s.Rows[block], make([]float64, s.Width)
	var byValues, byWiring float64
	// An edge may end on the far side only, and in the direction opposite to its own.
	reach := float64(s.EdgeCount) * float64(2-bulk.OneIf(s.Directed || s.Bipartite()))
	for column, slot := range row.Columns() {
		sums := s.SumsAt(block, column)
		floats.Add(pooled, sums)
		byValues -= s.ValuesCost(sums)
		direction, edges := s.DirectionOf(column), float64(row.Counts[slot])
		near, far := s.Blocks[block].Ends[direction], s.Blocks[s.BlockOf(column)].Ends[direction^int(s.DirectionBits)]
		byWiring += edges * math.Log(edges*reach/float64(near)/float64(far))
	}
	return byValues+s.ValuesCost(pooled) > byWiring+1
}
