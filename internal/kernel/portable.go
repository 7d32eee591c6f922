//go:build !amd64 || purego

package kernel

func combine(dst, table []float32, terms []Term) float32 { return combinePortable(dst, table, terms) }

func above(dst []int32, scores []float32, floor float32) int {
	return abovePortable(dst, scores, floor)
}

func pause() {}

func prefetch(*byte, uintptr, []int32) {}
