package search

import "math"

// A plan is all the heuristics of a search. The ablation benchmark leaves out each in turn.
type plan struct {
	// starts are tried in order, until one beats a single block.
	starts []step
	// settle follows a start that was given.
	settle []step
	// cycle is repeated until stop says otherwise, and finish then works on the best partition.
	cycle, finish []step
	// Each split takes the first of the seedings that suits its block.
	seedings []seeding
	stop     stopping
}

// A step changes the partition, if it is due. A nil due always is.
type step struct {
	name string
	run  func(*searcher)
	due  func(*searcher) bool
}

func (st step) isDue(s *searcher) bool { return st.due == nil || st.due(s) }

// nodePlan is for a graph's own nodes.
func nodePlan(nested bool, nodes int, effort float64) plan {
	const spareVisits, mostSpare = 3000, 6 // further cycles on a small graph cost next to nothing
	spare := int(min(effort, 1)*float64(min(spareVisits/max(nodes, 1), mostSpare)) + 2*math.Log2(max(effort, 1)))
	p := plan{
		starts: []step{
			{"louvain start", startFromLouvain, isClustered},
			{"spectral start", startFromEmbedding, nil},
			{"annealed start", startFromFaintEdges, isLoose},
			{"value start", startFromFaintValues, hasValues},
		},
		settle: []step{{"first descent", descend, nil}, {"first merges", mergeBlocks, nil}},
		cycle: []step{
			{"reconsider", reconsiderValues, hasTakenShape},
			{"split", splitBlocks, nil},
			{"anneal", anneal, isUnsettled},
			{"move groups", moveGroups, groupsMayPay},
			{"descend", descend, isUnsettled},
			{"merge", mergeBlocks, isUnsettled},
		},
		finish: []step{{"last descent", descendAll, nil}},
		seedings: []seeding{
			{name: "value seeds", prepare: cutByValues, suits: valuesMayCut},
			{name: "spectral seeds", prepare: cutByEdges, suits: edgesMayCut},
			{name: "hub seeds", prepare: cutByDegree, suits: degreeMayCut, free: true},
			{name: "breadth-first seeds", prepare: cutByGrowth},
		},
		stop: stopping{share: 0.025 / effort, patience: 1 + spare, coarsePatience: 3},
	}
	if nested { // a cycle costs several flat ones, and a last descent would need one more
		p.stop.share *= 4
		p.finish = nil
	}
	return p
}

// upperPlan is for the upper levels of a hierarchy. It is light, since they are searched again after each cycle below.
func upperPlan() plan {
	return plan{
		cycle: []step{
			{"split", splitBlocks, nil},
			{"descend", descendAll, nil},
			{"merge", mergeBlocks, nil},
		},
		seedings: []seeding{
			{name: "hub seeds", prepare: cutByDegree, suits: degreeMayCut, free: true},
			{name: "breadth-first seeds", prepare: cutByGrowth},
		},
		stop: stopping{share: 0.3, patience: 1},
	}
}

// stopping ends the cycles once several in a row have stalled.
type stopping struct {
	// A cycle stalls if it gains less than this share of the price of all blocks.
	share float64
	// patience is the number of stalls. It is at least coarsePatience where a missed split would be a costly miss.
	patience, coarsePatience int
	stalls                   int
}

func (st *stopping) note(l *level, gain float64) {
	const natsPerEdge = 0.05
	scale := l.BlockPrice() * float64(l.Occupied)
	if l.isCapped() { // a few blocks cost next to nothing beside the edges
		scale = max(scale, natsPerEdge*float64(l.EdgeCount))
	}
	st.stalls++
	if gain >= 1+st.share*scale {
		st.stalls = 0
	}
}

// tries is the number of stalls that end the search, and of failures that end a block's splits.
func (st *stopping) tries(l *level) int {
	if l.isCoarse() {
		return max(st.patience, st.coarsePatience)
	}
	return st.patience
}

// reached waits for the number of blocks that was asked for.
func (st *stopping) reached(l *level) bool {
	return l.onTarget() && (l.stopped() || st.stalls >= st.tries(l))
}
