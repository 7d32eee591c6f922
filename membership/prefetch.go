package membership

import "github.com/netfit/netfit/internal/kernel"

// cachedBytes is the size up to which an array over the nodes stays in a core's own cache.
const cachedBytes = 1 << 19

// prefetchBeyond serves a pass over the nodes in order. It draws into cache the
// items of neighbours that lie a little past the node's own.
func prefetchBeyond[T any](net *network, items []T, itemBytes, node int) {
	const distance = 64
	if len(items)*itemBytes > cachedBytes {
		ahead := net.Neighbours[min(distance, len(net.Neighbours)):]
		from, to := int(net.Starts[node<<net.shift]), int(net.Starts[(node+1)<<net.shift])
		kernel.Prefetch(items, ahead[min(from, len(ahead)):min(to, len(ahead))])
	}
}

// prefetchLater serves a pass over listed nodes that is at the first of them. For
// later ones it draws in where the neighbours lie, the neighbours, and their labels.
func (net *network) prefetchLater(nodes []int32, labels []uint16) {
	const step = 3
	if len(nodes) <= step || 4*len(net.Neighbours) <= 2*cachedBytes {
		return
	}
	last := len(nodes) - 1
	run := nodes[min(2*step, last)] << net.shift
	kernel.Prefetch(net.Neighbours, []int32{int32(net.Starts[run]), int32(net.Starts[run+1<<net.shift])})
	if 2*len(labels) > cachedBytes {
		kernel.Prefetch(net.Starts, []int32{nodes[min(3*step, last)] << net.shift})
		kernel.Prefetch(labels, net.Of(int(nodes[step])))
	}
}
