package search

import "github.com/netfit/netfit/internal/bulk"

// wait keeps a settled node out of the active set. It says how many neighbours must
// move before the node is active again, and has two flags.
type wait uint8

const (
	// stale says that a neighbour has moved since the node's profile was gathered.
	stale   wait = 1
	oneMove wait = 2
	// inside says that all its neighbours are in its own community, so that it sleeps until one of them, or it, has another label.
	inside    wait = 128
	mostMoves      = int(inside/oneMove) - 1

	// natsPerMove is what one neighbour's move is taken to cost a node's lead.
	natsPerMove = 4
	// A node with no candidate waits until one in so many of its neighbours has moved.
	neighboursPerMove = 8
	// A node whose lead is under so many temperatures stays active.
	temperaturesInDoubt = 6
)

func waitFor(moves int) wait { return wait(min(moves, mostMoves)) * oneMove }

func (w wait) active() bool { return w < oneMove }

func (w *wait) wakeIf(condition bool) { *w &= stale | inside | (wait(bulk.OneIf(condition)) - 1) }

func (w *wait) neighbourMoved() {
	*w &^= inside
	*w = (*w - oneMove*wait(bulk.OneIf(!w.active()))) | stale
}

// wakeAll spares only the nodes that are inside.
func (l *level) wakeAll() { l.clearWaits(^inside) }

func (l *level) clearWaits(bits wait) {
	waits := l.waits
	for node := range waits {
		waits[node] &^= bits
	}
}

func (l *level) anyStale(nodes []int32) bool {
	var all wait
	for _, node := range nodes {
		all |= l.waits[node]
	}
	return all&stale != 0
}
