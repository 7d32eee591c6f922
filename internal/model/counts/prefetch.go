package counts

import "github.com/netfit/netfit/internal/kernel"

// PrefetchBeyond serves a pass over the nodes in order. It draws into cache the
// items of neighbours that lie a little past the node's own.
func PrefetchBeyond[T any](net *Network, items []T, node int) {
	const distance = 64
	if kernel.Outgrows(items) {
		ahead := net.Neighbours[min(distance, len(net.Neighbours)):]
		from, to := int(net.Starts[node<<net.DirectionBits]), int(net.Starts[(node+1)<<net.DirectionBits])
		kernel.Prefetch(items, ahead[min(from, len(ahead)):min(to, len(ahead))])
	}
}

// PrefetchLater serves a pass over listed nodes that is at the first of them. For
// later ones it draws in where the neighbours lie, the neighbours, their labels, and the first values.
func (net *Network) PrefetchLater(nodes []int32, labels []uint16) {
	if net.outgrowsCache {
		net.prefetchLater(nodes, labels)
	}
}

func (net *Network) prefetchLater(nodes []int32, labels []uint16) {
	const step = 3
	if len(nodes) <= step {
		return
	}
	if kernel.Outgrows(net.Observations) {
		const perLine = 5
		first := int32(net.Starts[nodes[step]<<net.DirectionBits])
		kernel.Prefetch(net.Observations, []int32{first, first + perLine, first + 2*perLine, first + 3*perLine})
	}
	if !kernel.Outgrows(net.Neighbours) {
		return
	}
	last := len(nodes) - 1
	run := nodes[min(2*step, last)] << net.DirectionBits
	kernel.Prefetch(net.Neighbours, []int32{int32(net.Starts[run]), int32(net.Starts[run+1<<net.DirectionBits])})
	if kernel.Outgrows(labels) {
		kernel.Prefetch(net.Starts, []int32{nodes[min(3*step, last)] << net.DirectionBits})
		kernel.Prefetch(labels, net.Of(int(nodes[step])))
	}
}

// PrefetchRuns serves a pass over some members that is at the given one. Now and then it draws in the neighbours of
// the next few, and where those of later ones lie. These may be past the members' end, where the next set often is.
func (net *Network) PrefetchRuns(members []int32, at int) {
	if at%runsAhead == 0 && net.outgrowsCache {
		net.prefetchRuns(members[at:cap(members)], min(runsAhead, len(members)-at))
	}
}

const runsAhead = 16

func (net *Network) prefetchRuns(nodes []int32, count int) {
	var starts [runsAhead]int32
	ahead := func(distance int) []int32 { return nodes[min(distance, len(nodes)):min(distance+count, len(nodes))] }
	kernel.PrefetchRows(net.Starts, net.Directions(), ahead(2*runsAhead))
	next := ahead(runsAhead)
	for i, node := range next {
		starts[i] = int32(net.Starts[node<<(net.DirectionBits&1)])
	}
	const perLine = 16
	for line := 0; line <= shortRun; line += perLine { // all that the copy of a short run touches
		kernel.Prefetch(net.Neighbours[min(line, shortRun-1):], starts[:len(next)])
	}
}
