package search

import (
	"math"

	"github.com/netfit/netfit/internal/bulk"
)

// repose says how many neighbours must move before a node is offered a move
// again, and in its lowest bit whether one has since the node was last gathered.
type repose uint8

const (
	awake repose = iota
	touched
	oneMove
)

const (
	// natsPerMove is what one neighbour's move is taken to cost a node's lead.
	natsPerMove = 4
	// A node with no candidate rests until one in so many of its neighbours has moved.
	unrivalledShare = 8
	// A node whose lead is under so many temperatures stays awake.
	temperaturesInDoubt = 4
)

func reposeFor(moves int) repose { return repose(min(moves, math.MaxUint8/2)) * oneMove }

func (r repose) awake() bool { return r < oneMove }

func (r *repose) wakeIf(condition bool) { *r &= touched | (repose(bulk.OneIf(condition)) - 1) }

// disturb counts a neighbour's move.
func (r *repose) disturb() { *r = (*r - oneMove*repose(bulk.OneIf(!r.awake()))) | touched }
