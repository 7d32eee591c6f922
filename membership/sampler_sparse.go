package membership

import (
	"math"
	"slices"

	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/random"
)

// probes is the number of neighbours through which a node is offered blocks.
const probes = 3

// sparseScorer serves when there are too many blocks for whole tables. A node
// is offered its own block and those of a few fixed nodes one and two steps
// away, which covers both communities and roles.
type sparseScorer struct {
	*census
	*Parameters
	absences []float32
	fields   [2][]float64
}

func (s *sparseScorer) set(p *Parameters) {
	s.Parameters, s.absences = p, s.absences[:0]
	if s.structure == None {
		return
	}
	var factors [2][]float64
	var unlistedMass [2][2]float64 // by end and side
	for end := range factors {
		for r, logRate := range p.Unlisted[end] {
			factors[end] = append(factors[end], math.Exp(logRate))
			unlistedMass[end][s.sides[r]] += factors[end][r] * s.masses[end&int(s.net.shift)][r]
		}
	}
	for direction := range s.net.directions() {
		s.fields[direction] = s.fields[direction][:0]
		for r, side := range s.sides {
			if s.net.bipartite() {
				side = 1 - side
			}
			s.fields[direction] = append(s.fields[direction], factors[direction][r]*unlistedMass[1-direction][side])
		}
	}
	in := int(s.net.shift)
	for number, logRate := range p.LogRates {
		pair, absence := s.index.Pairs[number], s.absence(logRate)
		s.absences = append(s.absences, absence)
		excess := float64(absence) - factors[0][pair.From]*factors[1][pair.To]
		s.fields[0][pair.From] += excess * s.masses[in][pair.To]
		if s.net.Directed || pair.From != pair.To {
			s.fields[in][pair.To] += excess * s.masses[0][pair.From]
		}
	}
}

// shift follows a block's own mass only, which is what lets it swallow others.
// The rest waits for the next parameters.
func (s *sparseScorer) shift(m *massShifts) {
	if s.structure == None {
		return
	}
	for _, column := range m.columns {
		r := s.net.blockOf(column)
		s.fields[s.net.directionOf(column)][r] += float64(m.gains[column]) * s.absenceOf(BlockPair{r, r})
	}
}

func (s *sparseScorer) absenceOf(pair BlockPair) float64 {
	if !s.canJoin(pair.From, pair.To) {
		return 0
	}
	if number := s.index.Find(pair.From, pair.To); number >= 0 && number < len(s.absences) {
		return float64(s.absences[number])
	}
	return math.Exp(s.Unlisted[0][pair.From] + s.Unlisted[1][pair.To])
}

func (s *sparseScorer) score(v *voter, node int32, p *profile) float32 {
	s.offer(v, node)
	v.scores = v.scores[:kernel.Pad(len(v.offered))]
	for i := range v.scores {
		v.scores[i] = impossible
	}
	v.scores[0] = 0
	if len(v.offered) > 1 {
		for i, block := range v.offered {
			v.scores[i] = float32(s.scoreBlock(p, int32(block)))
		}
	}
	return slices.Max(v.scores)
}

func (s *sparseScorer) offer(v *voter, node int32) {
	v.offered = append(v.offered[:0], s.labels[node])
	neighbours, stream := s.net.Of(int(node)), random.Stream(node)
	for probe := range min(probes, len(neighbours)) {
		near := neighbours[probe*len(neighbours)/min(probes, len(neighbours))]
		beyond := s.net.Of(int(near))
		for _, other := range [2]int32{near, beyond[stream.IntN(len(beyond))]} {
			if s.net.side(other) == s.net.side(node) && !slices.Contains(v.offered, s.labels[other]) {
				v.offered = append(v.offered, s.labels[other])
			}
		}
	}
}

func (s *sparseScorer) scoreBlock(p *profile, block int32) float64 {
	score := s.LogPriors[s.classOf(p.ends)*len(s.sizes)+int(block)]
	if s.structure != None {
		for direction := range s.net.directions() {
			mass, farMass := s.massOf(p, direction), s.massOf(p, direction^int(s.net.shift))
			own := s.absenceOf(s.net.pairAt(block, p.links[homeLink+direction].key))
			score -= float64(mass) * (s.fields[direction][block] - float64(farMass)*own)
		}
		score -= float64(s.loopExposure(p)) * s.absenceOf(BlockPair{block, block})
	}
	for link, l := range p.links {
		if l.count > 0 {
			score += s.scoreLink(p, link, block)
		}
	}
	return score
}

func (s *sparseScorer) scoreLink(p *profile, link int, block int32) (score float64) {
	pair, width := BlockPair{block, block}, s.net.width
	if link != innerLink {
		pair = s.net.pairAt(block, p.links[link].key)
	}
	number := s.index.Find(pair.From, pair.To)
	switch edges := float64(p.links[link].count); {
	case s.structure == None || s.bernoulli && link == innerLink:
	case number >= 0 && number < len(s.LogRates):
		score = edges * s.LogRates[number]
	default:
		score = edges * (s.Unlisted[0][pair.From] + s.Unlisted[1][pair.To])
	}
	row := s.UnlistedRow
	if number >= 0 && number*width < len(s.ValueRows) {
		row = s.ValueRows[number*width:][:width]
	}
	for _, a := range p.linkAmounts(link) {
		score += row[a.Slot] * a.Value
	}
	return score
}
