package kernel

// CountLabels counts a node's neighbours under the keys label<<shift | direction, where the node itself has the
// label own. It lists each key whose count leaves zero in touched, from used on, and returns the new number used.
// Every neighbour has a label, counts has room for every key, and touched for one more.
func CountLabels(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int {
	return countLabels(counts, touched, used, neighbours, labels, node, own, shift, direction)
}

func countLabelsPortable(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int {
	for _, neighbour := range neighbours {
		key := int32(labels[neighbour])
		if neighbour == node {
			key = own
		}
		key = key<<(shift&1) | direction
		count := counts[key]
		counts[key], touched[used] = count+1, key
		used += int(uint32(count-1) >> 31) // without a branch
	}
	return used
}
