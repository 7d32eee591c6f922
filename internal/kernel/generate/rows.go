package main

import (
	"math"
	"strconv"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes    = 4 * lanes
	sparseRowBytes = 12
	rowsAtOnce     = 4
	// entriesAhead is how far a sparse product prefetches.
	entriesAhead = 128
	leastSquare  = 1e-36
)

// loop emits a body that runs while a register, stepped after each turn, is below a limit.
func loop(name string, at, limit reg.Register, step operand.Op, body func()) {
	build.JMP(operand.LabelRef(name + "Test"))
	build.Label(name)
	body()
	build.ADDQ(step, at)
	build.Label(name + "Test")
	build.CMPQ(at, limit)
	build.JL(operand.LabelRef(name)) // signed, since a limit may lie just below a nil slice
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

func base(name string) reg.Register { return build.Load(build.Param(name).Base(), build.GP64()) }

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
	dst, rowBytes, columnStep := base("dst"), inBytes(integer("width")), inBytes(integer("columnStep"))
	row, rowsEnd := span("rows")
	_, rightEnd := span("right")
	// Several rows at once keep the adders busy, since each sum waits for its last term.
	for _, count := range []int{rowsAtOnce, 1} {
		suffix, beyond := strconv.Itoa(count), operand.U8(4*(count-1))
		build.SUBQ(beyond, rowsEnd)
		loop("row"+suffix, row, rowsEnd, operand.U8(4*count), func() {
			factors := make([]reg.GPVirtual, count)
			for i := range factors {
				factors[i] = build.GP64()
				build.MOVL(operand.Mem{Base: row, Disp: 4 * i}, factors[i].As32())
				build.IMULQ(integer("rowStep"), factors[i])
				build.LEAQ(operand.Mem{Base: base("left"), Index: factors[i], Scale: 4}, factors[i])
			}
			eachVector("vector"+suffix, rowBytes, func(offset reg.Register) {
				sums, term, at, column := make([]reg.VecVirtual, count), build.YMM(), base("right"), build.GP64()
				for i := range sums {
					sums[i] = build.YMM()
					build.VXORPS(sums[i], sums[i], sums[i])
				}
				build.XORQ(column, column)
				loop("term"+suffix, at, rightEnd, rowBytes, func() {
					for i, sum := range sums {
						build.VBROADCASTSS(operand.Mem{Base: factors[i], Index: column, Scale: 1}, term)
						build.VMULPS(operand.Mem{Base: at, Index: offset, Scale: 1}, term, term)
						build.VADDPS(term, sum, sum)
					}
					build.ADDQ(columnStep, column)
				})
				place := copyOf(dst)
				for _, sum := range sums {
					build.VMOVUPS(sum, operand.Mem{Base: place, Index: offset, Scale: 1})
					build.ADDQ(rowBytes, place)
				}
			})
			build.LEAQ(operand.Mem{Base: dst, Index: rowBytes, Scale: uint8(count)}, dst)
		})
		build.ADDQ(beyond, rowsEnd)
	}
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
	totals, rowBytes := base("totals"), inBytes(width)
	loop("row", row, rowsEnd, rowBytes, func() {
		total, x := build.YMM(), build.YMM()
		build.VXORPS(total, total, total)
		eachVector("divide", rowBytes, func(offset reg.Register) {
			build.VMOVUPS(operand.Mem{Base: numerators, Index: offset, Scale: 1}, x)
			build.VDIVPS(operand.Mem{Base: row, Index: offset, Scale: 1}, x, x)
			build.VMOVUPS(x, operand.Mem{Base: row, Index: offset, Scale: 1})
			build.VADDPS(x, total, total)
		})
		sumLanes(total)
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

// sumLanes leaves the sum of a vector's lanes in each of them.
func sumLanes(total reg.VecVirtual) {
	x := build.YMM()
	build.VPERM2F128(operand.U8(1), total, total, x)
	build.VADDPS(x, total, total)
	for _, swap := range []operand.U8{0x4e, 0xb1} {
		build.VPERMILPS(swap, total, x)
		build.VADDPS(x, total, total)
	}
}

func constant(x float32) reg.Register {
	bits, vector := build.GP32(), build.XMM()
	build.MOVL(operand.U32(math.Float32bits(x)), bits)
	build.VMOVD(bits, vector)
	return vector
}

func normalise() {
	build.TEXT("normaliseAVX2", build.NOSPLIT, "func(rows []float32, width int)")
	row, rowsEnd := span("rows")
	rowBytes, one, least := inBytes(integer("width")), constant(1), constant(leastSquare)
	loop("row", row, rowsEnd, rowBytes, func() {
		total, x := build.YMM(), build.YMM()
		build.VXORPS(total, total, total)
		eachVector("square", rowBytes, func(offset reg.Register) {
			build.VMOVUPS(operand.Mem{Base: row, Index: offset, Scale: 1}, x)
			build.VMULPS(x, x, x)
			build.VADDPS(x, total, total)
		})
		sumLanes(total)
		build.VADDSS(least, total.AsX(), total.AsX())
		build.VSQRTSS(total.AsX(), total.AsX(), total.AsX())
		build.VDIVSS(total.AsX(), one, total.AsX())
		build.VBROADCASTSS(total.AsX(), total)
		eachVector("scale", rowBytes, func(offset reg.Register) {
			build.VMULPS(operand.Mem{Base: row, Index: offset, Scale: 1}, total, x)
			build.VMOVUPS(x, operand.Mem{Base: row, Index: offset, Scale: 1})
		})
	})
	build.VZEROUPPER()
	build.RET()
}

func multiplySparse() {
	build.TEXT("multiplySparseAVX2", build.NOSPLIT,
		"func(dst []float32, rows []struct{End uint32; Sum, Own float32}, first int, columns []int32, weights []float32, weightStep int, right []float32, width int)")
	dst, first, rowBytes := base("dst"), integer("first"), inBytes(integer("width"))
	row, rowsEnd := slice("rows")
	build.IMUL3Q(operand.U32(sparseRowBytes), rowsEnd, rowsEnd)
	build.ADDQ(row, rowsEnd)
	columns, last := slice("columns")
	build.DECQ(last)
	weights := base("weights")
	loop("row", row, rowsEnd, operand.U8(sparseRowBytes), func() {
		end := build.GP64()
		build.MOVL(operand.Mem{Base: row}, end.As32())
		right := base("right")
		rightEnd := copyOf(right)
		build.ADDQ(rowBytes, rightEnd)
		loop("vector", right, rightEnd, operand.U8(vectorBytes), func() {
			sum, x, entry := build.YMM(), build.YMM(), copyOf(first)
			build.VXORPS(sum, sum, sum)
			rowOf := func(entry, at reg.Register) operand.Mem {
				build.MOVLQSX(operand.Mem{Base: columns, Index: entry, Scale: 4}, at)
				build.IMULQ(rowBytes, at)
				return operand.Mem{Base: right, Index: at, Scale: 1}
			}
			loop("entry", entry, end, operand.U8(1), func() {
				at := build.GP64()
				build.LEAQ(operand.Mem{Base: entry, Disp: entriesAhead}, at)
				build.CMPQ(at, last)
				build.CMOVQHI(last, at)
				build.PREFETCHT0(rowOf(at, at))
				build.Load(build.Param("weightStep"), at)
				build.IMULQ(entry, at)
				build.VBROADCASTSS(operand.Mem{Base: weights, Index: at, Scale: 4}, x)
				build.VMULPS(rowOf(entry, at), x, x)
				build.VADDPS(x, sum, sum)
			})
			build.VBROADCASTSS(operand.Mem{Base: row, Disp: 4}, x)
			build.VMULPS(x, sum, sum)
			build.VBROADCASTSS(operand.Mem{Base: row, Disp: 8}, x)
			build.VMULPS(operand.Mem{Base: dst}, x, x)
			build.VADDPS(x, sum, sum)
			build.VMOVUPS(sum, operand.Mem{Base: dst})
			build.ADDQ(operand.U8(vectorBytes), dst)
		})
		build.MOVQ(end, first)
	})
	build.VZEROUPPER()
	build.RET()
}
