// Command recode writes the vector loops that turn stored bytes into numbers.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("!purego")
	unshuffle(4)
	unshuffle(8)
	permute()
	widen()
	fromBytes()
	markPositive()
	multiply()
	Generate()
}

// loop repeats body while n, which falls by step each time, is positive.
func loop(n Register, step uint64, body func()) {
	Label("loop")
	body()
	SUBQ(Imm(step), n)
	JGT(LabelRef("loop"))
	VZEROUPPER()
	RET()
}

func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }

func unshuffle(size int) {
	name := fmt.Sprint("unshuffle", size)
	TEXT(name, NOSPLIT, "func(dst, src *byte, stride, n int)")
	Pragma("noescape")
	Doc(fmt.Sprintf("%s sets dst[%d*i+b] = src[b*stride+i], for n a positive multiple of 32.", name, size))
	dst, src := pointer("dst"), pointer("src")
	stride, n := Load(Param("stride"), GP64()), Load(Param("n"), GP64())
	loop(n, 32, func() {
		// Each round interleaves neighbouring streams, doubling the item size.
		streams := make([][]VecVirtual, size)
		plane := GP64()
		MOVQ(src.Base, plane)
		for b := range streams {
			streams[b] = []VecVirtual{YMM()}
			VMOVDQU(Mem{Base: plane}, streams[b][0])
			PREFETCHT0(Mem{Base: plane, Disp: 768})
			ADDQ(stride, plane)
		}
		rounds := [][2]func(...Op){{VPUNPCKLBW, VPUNPCKHBW}, {VPUNPCKLWD, VPUNPCKHWD}, {VPUNPCKLDQ, VPUNPCKHDQ}}
		for round := 0; len(streams) > 1; round++ {
			merged := make([][]VecVirtual, len(streams)/2)
			for s := range merged {
				for v, low := range streams[2*s] {
					for _, unpack := range rounds[round] {
						out := YMM()
						unpack(streams[2*s+1][v], low, out)
						merged[s] = append(merged[s], out)
					}
				}
			}
			streams = merged
		}
		// The lower halves now hold the first 16 elements, the upper the rest.
		for v, x := range streams[0] {
			VMOVDQU(x.AsX(), dst.Offset(16*v))
		}
		for v, x := range streams[0] {
			VEXTRACTI128(Imm(1), x, dst.Offset(16*(size+v)))
		}
		ADDQ(Imm(32), src.Base)
		ADDQ(U32(32*size), dst.Base)
	})
}

func permute() {
	TEXT("permute", NOSPLIT, "func(x, order *byte, n int)")
	Pragma("noescape")
	Doc("permute puts every 16 bytes of x in the given order, for n a positive multiple of 32.")
	x, n, order := pointer("x"), Load(Param("n"), GP64()), YMM()
	VBROADCASTI128(pointer("order"), order)
	loop(n, 32, func() {
		v := YMM()
		VMOVDQU(x, v)
		VPSHUFB(order, v, v)
		VMOVDQU(v, x)
		ADDQ(Imm(32), x.Base)
	})
}

func widen() {
	TEXT("widen", NOSPLIT, "func(dst *float64, src *float32, n int)")
	Pragma("noescape")
	Doc("widen sets dst[i] = float64(src[i]), for n a positive multiple of 4.")
	dst, src, n := pointer("dst"), pointer("src"), Load(Param("n"), GP64())
	loop(n, 4, func() {
		v := YMM()
		VCVTPS2PD(src, v)
		VMOVUPD(v, dst)
		ADDQ(Imm(16), src.Base)
		ADDQ(Imm(32), dst.Base)
	})
}

func fromBytes() {
	TEXT("fromBytes", NOSPLIT, "func(dst *float32, src *int8, n int)")
	Pragma("noescape")
	Doc("fromBytes sets dst[i] = float32(src[i]), for n a positive multiple of 8.")
	dst, src, n := pointer("dst"), pointer("src"), Load(Param("n"), GP64())
	loop(n, 8, func() {
		v := YMM()
		VPMOVSXBD(src, v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, dst)
		ADDQ(Imm(8), src.Base)
		ADDQ(Imm(32), dst.Base)
	})
}

func markPositive() {
	TEXT("markPositive", NOSPLIT, "func(flags *uint8, x *float32, n int, bits uint64, limit float32)")
	Pragma("noescape")
	Doc("markPositive is MarkPositive with the bit in every byte, for n a positive multiple of 8.")
	flags, x, n := pointer("flags"), pointer("x"), Load(Param("n"), GP64())
	bits, zero, limit := Load(Param("bits"), GP64()), YMM(), YMM()
	VXORPS(zero, zero, zero)
	VBROADCASTSS(NewParamAddr("limit", 32), limit)
	loop(n, 8, func() {
		const lessThan = 0x11
		v, above, upper, marks := YMM(), YMM(), XMM(), GP64()
		VMOVUPS(x, v)
		VCMPPS(Imm(lessThan), v, zero, above)
		VCMPPS(Imm(lessThan), limit, v, v)
		VANDPS(above, v, v)
		VEXTRACTI128(Imm(1), v, upper)
		VPACKSSDW(upper, v.AsX(), upper)
		VPACKSSWB(upper, upper, upper)
		VMOVQ(upper, marks)
		ANDQ(bits, marks)
		ORQ(marks, flags)
		ADDQ(Imm(32), x.Base)
		ADDQ(Imm(8), flags.Base)
	})
}

func multiply() {
	TEXT("multiply", NOSPLIT, "func(x, by *float64, n int)")
	Pragma("noescape")
	Doc("multiply sets x[i] *= by[i], for n a positive multiple of 4.")
	x, by, n := pointer("x"), pointer("by"), Load(Param("n"), GP64())
	loop(n, 4, func() {
		v := YMM()
		VMOVUPD(x, v)
		VMULPD(by, v, v)
		VMOVUPD(v, x)
		ADDQ(Imm(32), x.Base)
		ADDQ(Imm(32), by.Base)
	})
}
