package search

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
)

// wait keeps a settled node out of the active set. It says how many neighbours must
// move before the node is active again, and in its lowest bit whether one has since its profile was gathered.
type wait uint8

const (
	stale   wait = 1
	oneMove wait = 2

	// natsPerMove is what one neighbour's move is taken to cost a node's lead.
	natsPerMove = 4
	// A node with no candidate waits until one in so many of its neighbours has moved.
	neighboursPerMove = 8
	// A node whose lead is under so many temperatures stays active.
	temperaturesInDoubt = 6
)

func waitFor(moves int) wait { return wait(min(moves, math.MaxUint8/2)) * oneMove }

func (w wait) active() bool { return w < oneMove }

func (w *wait) wakeIf(condition bool) { *w &= stale | (wait(bulk.OneIf(condition)) - 1) }

func (w *wait) neighbourMoved() { *w = (*w - oneMove*wait(bulk.OneIf(!w.active()))) | stale }

func (l *level) wakeAll() { clear(l.waits) }
