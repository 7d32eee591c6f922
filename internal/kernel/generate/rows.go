package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const vectorBytes = 4 * lanes

// loop emits a body that runs while a register, stepped after each turn, is below a limit.
func loop(name string, at, limit reg.Register, step operand.Op, body func()) {
	build.JMP(operand.LabelRef(name + "Test"))
	build.Label(name)
	body()
	build.ADDQ(step, at)
	build.Label(name + "Test")
	build.CMPQ(at, limit)
	build.JB(operand.LabelRef(name))
}

// span returns where a slice of four-byte numbers starts and ends.
func span(name string) (start, end reg.Register) {
	start, end = slice(name)
	build.LEAQ(operand.Mem{Base: start, Index: end, Scale: 4}, end)
	return start, end
}

// inBytes turns a count of four-byte numbers into bytes.
func inBytes(count reg.Register) reg.Register {
	build.SHLQ(operand.U8(2), count)
	return count
}

func integer(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

// eachVector runs a body for the offset of each vector of a row.
func eachVector(name string, rowBytes reg.Register, body func(offset reg.Register)) {
	offset := build.GP64()
	build.XORQ(offset, offset)
	loop(name, offset, rowBytes, operand.U8(vectorBytes), func() { body(offset) })
}

func copyOf(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func multiply() {
	build.TEXT("multiplyAVX2", build.NOSPLIT, "func(dst, left []float32, rows []int32, rowStep, columnStep int, right []float32, width int)")
	dst, left := build.Load(build.Param("dst").Base(), build.GP64()), build.Load(build.Param("left").Base(), build.GP64())
	row, rowsEnd := span("rows")
	right, rightEnd := span("right")
	rowStep, columnStep, rowBytes := inBytes(integer("rowStep")), inBytes(integer("columnStep")), inBytes(integer("width"))
	loop("row", row, rowsEnd, operand.U8(4), func() {
		eachVector("vector", rowBytes, func(offset reg.Register) {
			sum, term, factor, at := build.YMM(), build.YMM(), build.GP64(), copyOf(right)
			build.VXORPS(sum, sum, sum)
			build.MOVL(operand.Mem{Base: row}, factor.As32())
			build.IMULQ(rowStep, factor)
			build.ADDQ(left, factor)
			loop("term", at, rightEnd, rowBytes, func() {
				build.VBROADCASTSS(operand.Mem{Base: factor}, term)
				build.VMULPS(operand.Mem{Base: at, Index: offset, Scale: 1}, term, term)
				build.VADDPS(term, sum, sum)
				build.ADDQ(columnStep, factor)
			})
			build.VMOVUPS(sum, operand.Mem{Base: dst, Index: offset, Scale: 1})
		})
		build.ADDQ(rowBytes, dst)
	})
	build.VZEROUPPER()
	build.RET()
}

func product() {
	build.TEXT("productAVX2", build.NOSPLIT, "func(dst []float64, rows []float32)")
	dst, width := slice("dst")
	rows, rowsEnd := span("rows")
	rowBytes := inBytes(width)
	eachVector("vector", rowBytes, func(offset reg.Register) {
		halves, factor, at := [2]reg.VecVirtual{build.YMM(), build.YMM()}, build.YMM(), copyOf(rows)
		place := func(half int) operand.Mem {
			return operand.Mem{Base: dst, Index: offset, Scale: 2, Disp: half * vectorBytes}
		}
		for half, product := range halves {
			build.VMOVUPD(place(half), product)
		}
		loop("row", at, rowsEnd, rowBytes, func() {
			for half, product := range halves {
				build.VCVTPS2PD(operand.Mem{Base: at, Index: offset, Scale: 1, Disp: half * vectorBytes / 2}, factor)
				build.VMULPD(factor, product, product)
			}
		})
		for half, product := range halves {
			build.VMOVUPD(product, place(half))
		}
	})
	build.VZEROUPPER()
	build.RET()
}

func quotients() {
	build.TEXT("quotientsAVX2", build.NOSPLIT, "func(rows, numerators, totals []float32)")
	row, rowsEnd := span("rows")
	numerators, width := slice("numerators")
	totals, rowBytes := build.Load(build.Param("totals").Base(), build.GP64()), inBytes(width)
	loop("row", row, rowsEnd, rowBytes, func() {
		total, x := build.YMM(), build.YMM()
		build.VXORPS(total, total, total)
		eachVector("divide", rowBytes, func(offset reg.Register) {
			build.VMOVUPS(operand.Mem{Base: numerators, Index: offset, Scale: 1}, x)
			build.VDIVPS(operand.Mem{Base: row, Index: offset, Scale: 1}, x, x)
			build.VMOVUPS(x, operand.Mem{Base: row, Index: offset, Scale: 1})
			build.VADDPS(x, total, total)
		})
		build.VPERM2F128(operand.U8(1), total, total, x)
		build.VADDPS(x, total, total)
		for _, swap := range []operand.U8{0x4e, 0xb1} {
			build.VPERMILPS(swap, total, x)
			build.VADDPS(x, total, total)
		}
		build.VMOVSS(total.AsX(), operand.Mem{Base: totals})
		build.ADDQ(operand.U8(4), totals)
		eachVector("scale", rowBytes, func(offset reg.Register) {
			build.VMOVUPS(operand.Mem{Base: row, Index: offset, Scale: 1}, x)
			build.VDIVPS(total, x, x)
			build.VMOVUPS(x, operand.Mem{Base: row, Index: offset, Scale: 1})
		})
	})
	build.VZEROUPPER()
	build.RET()
}
