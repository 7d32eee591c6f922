package main

import (
	"fmt"
	"strings"
)

// register is a general register, and vector one of four floats.
type (
	register int
	vector   int
)

func (r register) String() string { return fmt.Sprint("R", int(r)) }

// octet is the two vectors that hold the kernel's eight lanes.
type octet [2]vector

const octetBytes = 32

// function writes one function's text. It hands out each register once.
type function struct {
	text               strings.Builder
	offsets            map[string]int
	registers, vectors int
	labels             int
}

// define takes the parameters and then the result, each as a name and a type.
func define(name, signature string, body func(*function)) string {
	f, size := &function{offsets: map[string]int{}}, 0
	for parameter := range strings.SplitSeq(signature, ", ") {
		if parameter == "" {
			break
		}
		name, kind, _ := strings.Cut(parameter, " ")
		f.offsets[name] = (size + 7) &^ 7
		size = f.offsets[name] + map[string]int{"slice": 24, "word": 8, "float32": 4}[kind]
	}
	body(f)
	return fmt.Sprintf("\nTEXT ·%s(SB), NOSPLIT, $0-%d\n%s\tRET\n", name, size, &f.text)
}

func (f *function) emit(format string, operands ...any) {
	fmt.Fprintf(&f.text, "\t"+format+"\n", operands...)
}

func (f *function) register() register {
	const platform, beyond = 18, 26 // the system's own, and the first of Go's
	if f.registers == platform {
		f.registers++
	}
	if f.registers++; f.registers > beyond {
		panic("out of registers")
	}
	return register(f.registers - 1)
}

func (f *function) vector() vector {
	if f.vectors++; f.vectors > 32 {
		panic("out of vectors")
	}
	return vector(f.vectors - 1)
}

func (f *function) octet() octet { return octet{f.vector(), f.vector()} }

// set returns a new register, which is the last operand of an instruction.
func (f *function) set(format string, operands ...any) register {
	r := f.register()
	f.emit(format+", %v", append(operands, r)...)
	return r
}

func (f *function) argument(name string) string {
	return fmt.Sprintf("%s+%d(FP)", name, f.offsets[name])
}

func (f *function) word(name string) register { return f.set("MOVD %s", f.argument(name)) }

func (f *function) base(name string) register {
	return f.set("MOVD %s_base+%d(FP)", name, f.offsets[name])
}

func (f *function) length(name string) register {
	return f.set("MOVD %s_len+%d(FP)", name, f.offsets[name]+8)
}

// span returns where a slice of elements of a size starts and ends.
func (f *function) span(name string, size int) (start, end register) {
	start, end = f.base(name), f.length(name)
	f.emit("MOVD $%d, R27", size) // the assembler's scratch register
	f.emit("MADD R27, %v, %v, %v", start, end, end)
	return start, end
}

// inBytes turns a count of four-byte numbers into bytes.
func (f *function) inBytes(count register) register {
	f.emit("LSL $2, %v", count)
	return count
}

// while emits a body that runs for as long as a test, which sets the flags, lets a branch be taken.
func (f *function) while(test func(), branch string, body func()) {
	f.labels++
	label := f.labels
	f.emit("B test%d", label)
	fmt.Fprintf(&f.text, "loop%d:\n", label)
	body()
	fmt.Fprintf(&f.text, "test%d:\n", label)
	test()
	f.emit("%s loop%d", branch, label)
}

// loop emits a body that runs while a register, stepped after each turn, is below a limit. The step is a register or an int.
func (f *function) loop(at, limit register, step any, body func()) {
	if constant, ok := step.(int); ok {
		step = fmt.Sprint("$", constant)
	}
	f.while(func() { f.emit("CMP %v, %v", limit, at) }, "BLT", func() {
		body()
		f.emit("ADD %v, %v", step, at)
	})
}

// eachOctet runs a body for the offset of each octet of a row.
func (f *function) eachOctet(rowBytes register, body func(offset register)) {
	offset := f.set("MOVD $0")
	f.loop(offset, rowBytes, octetBytes, func() { body(offset) })
}

func (f *function) load(o octet, at register, offset int) {
	f.emit("FLDPQ %d(%v), (F%d, F%d)", offset, at, o[0], o[1])
}

func (f *function) store(o octet, at register, offset int) {
	f.emit("FSTPQ (F%d, F%d), %d(%v)", o[0], o[1], offset, at)
}

func (f *function) zeros() octet {
	o := f.octet()
	for _, v := range o {
		f.emit("VEOR V%[1]d.B16, V%[1]d.B16, V%[1]d.B16", v)
	}
	return o
}

// broadcast returns a vector as an octet, with its first lane in all of them.
func (f *function) broadcast(v vector) octet {
	f.emit("VDUP V%[1]d.S[0], V%[1]d.S4", v)
	return octet{v, v}
}

// loadBroadcast returns an octet with the float at an address in all lanes.
func (f *function) loadBroadcast(at register) octet {
	v := f.vector()
	f.emit("VLD1R (%v), [V%d.S4]", at, v)
	return octet{v, v}
}

// opcode is an instruction that Go's assembler lacks, as the Arm manual writes and encodes it.
type opcode struct {
	syntax string
	bits   uint32
}

// There is no fused multiply-add here: it would round otherwise than the portable twins do.
var (
	fadd       = opcode{"fadd v%d.4s, v%d.4s, v%d.4s", 0x4e20d400}
	faddp      = opcode{"faddp v%d.4s, v%d.4s, v%d.4s", 0x6e20d400}
	fmul       = opcode{"fmul v%d.4s, v%d.4s, v%d.4s", 0x6e20dc00}
	fmulDouble = opcode{"fmul v%d.2d, v%d.2d, v%d.2d", 0x6e60dc00}
	fdiv       = opcode{"fdiv v%d.4s, v%d.4s, v%d.4s", 0x6e20fc00}
	fmax       = opcode{"fmax v%d.4s, v%d.4s, v%d.4s", 0x4e20f400}
	fmaxv      = opcode{"fmaxv s%d, v%d.4s", 0x6e30f800}
	fcmgt      = opcode{"fcmgt v%d.4s, v%d.4s, v%d.4s", 0x6ea0e400}
	fcvtl      = opcode{"fcvtl v%d.2d, v%d.2s", 0x0e617800}
	fcvtl2     = opcode{"fcvtl2 v%d.2d, v%d.4s", 0x4e617800}
)

// encode takes the destination first.
func (f *function) encode(op opcode, operands ...vector) {
	var numbers []any
	for i, v := range operands {
		op.bits |= uint32(v) << [...]int{0, 5, 16}[i]
		numbers = append(numbers, v)
	}
	f.emit("WORD $0x%08x // %s", op.bits, fmt.Sprintf(op.syntax, numbers...))
}

// both sets dst to a op b, lane by lane.
func (f *function) both(op opcode, dst, a, b octet) {
	for half := range dst {
		f.encode(op, dst[half], a[half], b[half])
	}
}
