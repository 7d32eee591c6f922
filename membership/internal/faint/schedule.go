package faint

import "slices"

// A round sees the blocks' totals as they were at its start. It must be a small part
// of the graph, and smaller at a high degree, where each node reacts more to them.
const leastRounds, roundsPerDegree = 32, 2

// schedule is the order in which nodes pass their messages. No two nodes
// of a round are neighbours, so they can do so at once.
type schedule struct {
	rounds [][]int32
	// colours rise with the rounds, and differ between neighbours.
	colours []int32
	// edgeOf holds, for each entry of Neighbours, the number of its edge.
	edgeOf []int32
}

func newSchedule(w *simpleGraph) *schedule {
	s := &schedule{colours: make([]int32, w.nodes), edgeOf: w.numberEdges()}
	var classes [][]int32
	var takenFor []int32 // by colour, the last node with a neighbour of it
	for node := range int32(w.nodes) {
		for _, other := range w.Of(int(node)) {
			if other < node {
				takenFor[s.colours[other]] = node
			}
		}
		colour := slices.IndexFunc(takenFor, func(last int32) bool { return last != node })
		if colour < 0 {
			colour, takenFor, classes = len(classes), append(takenFor, node), append(classes, nil)
		}
		s.colours[node], classes[colour] = int32(colour), append(classes[colour], node)
	}
	size := w.nodes / (leastRounds + roundsPerDegree*len(w.Neighbours)/w.nodes)
	for _, class := range classes {
		s.rounds = slices.AppendSeq(s.rounds, slices.Chunk(class, max(size, 1)))
	}
	return s
}

// later returns the one of two neighbours whose turn comes last.
func (s *schedule) later(a, b int32) int32 {
	if s.colours[a] > s.colours[b] {
		return a
	}
	return b
}
