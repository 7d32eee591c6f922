// Command generate writes the vector forms of package kernel.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unit is a vector width for which combine is written.
type unit struct {
	name     string
	lanes    int
	register func() reg.VecVirtual
}

const (
	lanes = 8
	// With the weight, a product and the maximum, these fill 15 of the 16 registers.
	accumulators = 12
	less         = operand.U8(0x11) // a comparison
)

func main() {
	build.ConstraintExpr("!purego")
	unit{"AVX2", lanes, build.YMM}.combine()
	unit{"AVX512", 2 * lanes, build.ZMM}.combine()
	above()
	aboveWide()
	countLabels()
	multiply()
	multiplySparse()
	normalise()
	product()
	quotients()
	pause()
	prefetch()
	build.Generate()
}

func slice(name string) (base, length reg.Register) {
	return build.Load(build.Param(name).Base(), build.GP64()), build.Load(build.Param(name).Len(), build.GP64())
}

func (u unit) combine() {
	build.TEXT("combine"+u.name, build.NOSPLIT, "func(dst, table []float32, terms []struct{Offset uint32; Weight float32}) float32")
	dst, left := slice("dst")
	table, _ := slice("table")
	terms, termsEnd := slice("terms")
	build.LEAQ(operand.Mem{Base: terms, Index: termsEnd, Scale: 8}, termsEnd)

	top := u.register()
	build.VPCMPEQD(top.AsX(), top.AsX(), top.AsX())
	build.VPSLLD(operand.U8(23), top.AsX(), top.AsX()) // minus infinity
	build.VBROADCASTSS(top.AsX(), top)

	// One pass over the terms for each strip of columns that fits in registers.
	for vectors := accumulators; vectors > 0; vectors-- {
		build.Label(fmt.Sprint("strip", vectors))
		build.CMPQ(left, operand.U32(vectors*u.lanes))
		build.JB(operand.LabelRef(fmt.Sprint("strip", vectors-1)))
		u.strip(vectors, dst, table, terms, termsEnd, top)
		if vectors < accumulators {
			build.JMP(operand.LabelRef("strip0"))
			continue
		}
		build.ADDQ(operand.U32(vectors*4*u.lanes), dst)
		build.ADDQ(operand.U32(vectors*4*u.lanes), table)
		build.SUBQ(operand.U32(vectors*u.lanes), left)
		build.JMP(operand.LabelRef(fmt.Sprint("strip", vectors)))
	}

	build.Label("strip0")
	if u.lanes > lanes {
		upper := build.YMM()
		build.VEXTRACTF64X4(operand.U8(1), top, upper)
		build.VMAXPS(upper, top.AsY(), top.AsY())
	}
	half := build.XMM()
	build.VEXTRACTF128(operand.U8(1), top.AsY(), half)
	build.VMAXPS(half, top.AsX(), top.AsX())
	for _, swap := range []operand.U8{0x4e, 0xb1} {
		build.VPERMILPS(swap, top.AsX(), half)
		build.VMAXPS(half, top.AsX(), top.AsX())
	}
	build.VZEROUPPER()
	build.Store(top.AsX(), build.ReturnIndex(0))
	build.RET()
}

func (u unit) strip(vectors int, dst, table, terms, termsEnd reg.Register, top reg.VecVirtual) {
	sums := make([]reg.VecVirtual, vectors)
	for i := range sums {
		sums[i] = u.register()
		build.VXORPS(sums[i], sums[i], sums[i])
	}
	term, offset, weight, product := build.GP64(), build.GP64(), u.register(), u.register()
	next, test := fmt.Sprint("term", vectors), fmt.Sprint("test", vectors)
	build.MOVQ(terms, term)
	build.JMP(operand.LabelRef(test))
	build.Label(next)
	build.MOVL(operand.Mem{Base: term}, offset.As32())
	build.VBROADCASTSS(operand.Mem{Base: term, Disp: 4}, weight)
	build.LEAQ(operand.Mem{Base: table, Index: offset, Scale: 4}, offset)
	for i, sum := range sums {
		build.VMULPS(operand.Mem{Base: offset, Disp: i * 4 * u.lanes}, weight, product)
		build.VADDPS(product, sum, sum)
	}
	build.ADDQ(operand.U8(8), term)
	build.Label(test)
	build.CMPQ(term, termsEnd)
	build.JB(operand.LabelRef(next))
	for i, sum := range sums {
		build.VMOVUPS(sum, operand.Mem{Base: dst, Disp: i * 4 * u.lanes})
		build.VMAXPS(sum, top, top)
	}
}

// above gathers 64 comparisons in a word before it looks at any, to spare branches.
func above() {
	build.TEXT("aboveAVX2", build.NOSPLIT, "func(dst []int32, scores []float32, floor float32) int")
	dst, _ := slice("dst")
	scores, length := slice("scores")
	floor, hits := build.YMM(), build.YMM()
	build.Load(build.Param("floor"), floor.AsX())
	build.VBROADCASTSS(floor.AsX(), floor)
	found, first, at, word, mask := build.GP64(), build.GP64(), build.GP64(), build.GP64(), build.GP64()
	build.XORQ(found, found)
	build.XORQ(first, first)

	build.Label("word")
	build.CMPQ(first, length)
	build.JAE(operand.LabelRef("done"))
	build.LEAQ(operand.Mem{Base: first, Disp: 64}, at)
	build.CMPQ(at, length)
	build.CMOVQHI(length, at)
	build.XORQ(word, word)
	build.Label("vector")
	build.SUBQ(operand.U8(lanes), at)
	build.VCMPPS(less, operand.Mem{Base: scores, Index: at, Scale: 4}, floor, hits)
	build.VMOVMSKPS(hits, mask.As32())
	build.SHLQ(operand.U8(lanes), word)
	build.ORQ(mask, word)
	build.CMPQ(at, first)
	build.JA(operand.LabelRef("vector"))

	build.Label("bit")
	build.TESTQ(word, word)
	build.JZ(operand.LabelRef("next"))
	build.TZCNTQ(word, mask)
	build.ADDQ(first, mask)
	build.MOVL(mask.As32(), operand.Mem{Base: dst, Index: found, Scale: 4})
	build.INCQ(found)
	build.BLSRQ(word, word)
	build.JMP(operand.LabelRef("bit"))
	build.Label("next")
	build.ADDQ(operand.U8(64), first)
	build.JMP(operand.LabelRef("word"))

	build.Label("done")
	build.VZEROUPPER()
	build.Store(found, build.ReturnIndex(0))
	build.RET()
}

// aboveWide packs each vector's hits in a register, and stores all of that, so it has no branch that depends on them.
func aboveWide() {
	const wideLanes = 2 * lanes
	first := build.GLOBL("firstIndices", build.RODATA|build.NOPTR)
	for i := range wideLanes {
		build.DATA(4*i, operand.U32(i))
	}
	build.TEXT("aboveAVX512", build.NOSPLIT, "func(dst []int32, scores []float32, floor float32) int")
	dst, found, count := base("dst"), build.GP64(), build.GP64()
	at, end := span("scores")
	floor, indices, step, packed, hits := build.ZMM(), build.ZMM(), build.ZMM(), build.ZMM(), build.K()
	build.Load(build.Param("floor"), floor.AsX())
	build.VBROADCASTSS(floor.AsX(), floor)
	build.VMOVDQU32(first, indices)
	build.MOVQ(operand.U32(wideLanes), count)
	build.VPBROADCASTD(count.As32(), step)
	build.XORQ(found, found)
	loop("vector", at, end, operand.U8(4*wideLanes), func() {
		build.VCMPPS(less, operand.Mem{Base: at}, floor, hits)
		build.VPCOMPRESSD_Z(indices, hits, packed)
		build.VMOVDQU32(packed, operand.Mem{Base: dst, Index: found, Scale: 4})
		build.KMOVW(hits, count.As32())
		build.POPCNTQ(count, count)
		build.ADDQ(count, found)
		build.VPADDD(step, indices, indices)
	})
	build.VZEROUPPER()
	build.Store(found, build.ReturnIndex(0))
	build.RET()
}

// countLabels has no vectors, but the compiler runs out of registers for its loop.
func countLabels() {
	build.TEXT("countLabels", build.NOSPLIT, "func(counts, touched []int32, used int, neighbours []int32, labels []uint16, node, own, shift, direction int32) int")
	counts, touched, used, labels := base("counts"), base("touched"), integer("used"), base("labels")
	word := func(name string) reg.Register { return build.Load(build.Param(name), build.GP32()) }
	node, own, direction := word("node"), word("own"), word("direction")
	build.Load(build.Param("shift"), reg.ECX)
	at, end := span("neighbours")
	loop("next", at, end, operand.U8(4), func() {
		neighbour, key, count := build.GP64(), build.GP64(), build.GP32()
		build.MOVL(operand.Mem{Base: at}, neighbour.As32())
		build.MOVWLZX(operand.Mem{Base: labels, Index: neighbour, Scale: 2}, key.As32())
		build.CMPL(neighbour.As32(), node)
		build.CMOVLEQ(own, key.As32())
		build.SHLL(reg.CL, key.As32())
		build.ORL(direction, key.As32())
		cell := operand.Mem{Base: counts, Index: key, Scale: 4}
		build.MOVL(cell, count)
		build.MOVL(key.As32(), operand.Mem{Base: touched, Index: used, Scale: 4})
		build.CMPL(count, operand.U8(1))
		build.ADCQ(operand.U8(0), used)
		build.INCL(count)
		build.MOVL(count, cell)
	})
	build.Store(used, build.ReturnIndex(0))
	build.RET()
}

func pause() {
	build.TEXT("pause", build.NOSPLIT, "func()")
	build.PAUSE()
	build.RET()
}

func prefetch() {
	build.TEXT("prefetch", build.NOSPLIT, "func(base *byte, size uintptr, indices []int32)")
	base, size := build.Load(build.Param("base"), build.GP64()), build.Load(build.Param("size"), build.GP64())
	index, end := span("indices")
	loop("next", index, end, operand.U8(4), func() {
		offset := build.GP64()
		build.MOVL(operand.Mem{Base: index}, offset.As32())
		build.IMULQ(size, offset)
		build.PREFETCHT0(operand.Mem{Base: base, Index: offset, Scale: 1})
	})
	build.RET()
}
