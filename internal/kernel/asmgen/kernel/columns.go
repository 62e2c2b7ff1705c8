package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// Fields of kernel.pass, each eight bytes.
const (
	argRows = iota
	argRowBytes
	argWet
	argColumns
	argE
	argT
	argS
	argStrideBytes
	argFirst
	argLevels
	argBits
)

// prefetchBytes is how far ahead each stream is fetched.
const prefetchBytes = 384

// A variant is one version of addPortable.
type variant struct {
	wide     bool // AVX-512 rather than AVX2
	single   bool // float32 input
	weighted bool // the tracers are not multiplied by the thickness
}

func (v variant) name() string {
	pick := func(b bool, yes, no string) string {
		if b {
			return yes
		}
		return no
	}
	return "add" + pick(v.weighted, "Weighted", "") + pick(v.single, "32", "64") + pick(v.wide, "AVX512", "AVX2")
}

func (v variant) vector() VecVirtual {
	if v.wide {
		return ZMM()
	}
	return YMM()
}

func (v variant) lanes() int {
	if v.wide {
		return 8
	}
	return 4
}

func (v variant) elementBytes() int {
	if v.single {
		return 4
	}
	return 8
}

func (v variant) generate() {
	TEXT(v.name(), NOSPLIT, "func(p *byte) (thickness, tracers float64)")
	Pragma("noescape")
	Doc(fmt.Sprintf("%s is addPortable, %d columns at a time. p points to a pass.", v.name(), v.lanes()))

	p := Load(Param("p"), GP64())
	arg := func(field int) Mem { return Mem{Base: p, Disp: 8 * field} }
	load := func(field int) GPVirtual {
		r := GP64()
		MOVQ(arg(field), r)
		return r
	}
	rows, rowBytes, wet, left := load(argRows), load(argRowBytes), load(argWet), load(argColumns)
	arrays := []GPVirtual{load(argE), load(argT), load(argS)}
	lowerRows := GP64()
	LEAQ(Mem{Base: rows, Index: rowBytes, Scale: 2}, lowerRows)
	ADDQ(rowBytes, lowerRows)
	row := func(n int) Mem {
		m := Mem{Base: []GPVirtual{rows, lowerRows}[n/3]}
		if n%3 > 0 {
			m.Index, m.Scale = rowBytes, uint8(n%3)
		}
		return m
	}

	Comment("A shift by this much puts the first level's bit in the sign of a lane.")
	shift, first := AllocLocal(16), load(argFirst)
	if v.single && !v.wide {
		ADDQ(Imm(24), first)
	} else {
		ADDQ(Imm(56), first)
	}
	MOVQ(first, shift)
	thickest, peak, poison := v.vector(), v.vector(), v.vector()
	for _, x := range []VecVirtual{thickest, peak, poison} {
		VXORPD(x, x, x)
	}
	magnitude := magnitudeMask(v.vector())

	Label("columns")
	bits := load(argBits)
	if v.wide {
		TESTQ(bits, Mem{Base: wet})
	} else {
		TESTL(bits.As32(), Mem{Base: wet})
	}
	JZ(LabelRef("next"))
	mask := v.loadMask(Mem{Base: wet}, shift)
	var sums [6]VecVirtual
	for n := range sums {
		sums[n] = v.vector()
		VMOVUPD(row(n), sums[n])
	}
	offset, levels := GP64(), load(argLevels)
	XORQ(offset, offset)

	Label("levels")
	cell := v.cellLoader(mask, magnitude)
	at := func(n int) Mem { return Mem{Base: arrays[n], Index: offset, Scale: 1} }
	e := cell(at(0), thickest)
	addValue(v, sums[0], sums[1], e)
	for n := 1; n < 3; n++ {
		if v.weighted {
			addValue(v, sums[2*n], sums[2*n+1], cell(at(n), peak))
		} else {
			addProduct(v, sums[2*n], sums[2*n+1], e, cell(at(n), peak))
		}
	}
	if v.single && !v.wide {
		VPADDD(mask, mask, mask)
	} else {
		VPADDQ(mask, mask, mask)
	}
	ADDQ(arg(argStrideBytes), offset)
	DECQ(levels)
	JNZ(LabelRef("levels"))

	for n := range sums {
		VMOVUPD(sums[n], row(n))
	}
	Comment("x - x is NaN if x is not finite, and otherwise has no bits set.")
	VADDPD(sums[3], sums[1], sums[1])
	VADDPD(sums[5], sums[1], sums[1])
	VSUBPD(sums[1], sums[1], sums[1])
	VORPD(sums[1], poison, poison)

	Label("next")
	for _, a := range arrays {
		ADDQ(Imm(uint64(v.lanes()*v.elementBytes())), a)
	}
	ADDQ(Imm(uint64(8*v.lanes())), rows)
	ADDQ(Imm(uint64(8*v.lanes())), lowerRows)
	ADDQ(Imm(uint64(v.lanes())), wet)
	SUBQ(Imm(uint64(v.lanes())), left)
	JNZ(LabelRef("columns"))

	result := fold(peak, VMAXPD)
	VADDSD(fold(poison, VORPD), result, result)
	thickness := fold(thickest, VMAXPD)
	VZEROUPPER()
	Store(thickness, ReturnIndex(0))
	Store(result, ReturnIndex(1))
	RET()
}

// loadMask spreads a byte of the mask over each lane that a load will fill.
func (v variant) loadMask(bytes, shift Mem) VecVirtual {
	if v.single && !v.wide {
		mask := XMM()
		VPMOVZXBD(bytes, mask)
		VPSLLD(shift, mask, mask)
		return mask
	}
	mask := v.vector()
	VPMOVZXBQ(bytes, mask)
	VPSLLQ(shift, mask, mask)
	return mask
}

// cellLoader returns a function that loads one level of an array as float64
// and raises a peak. Dry lanes become zero, and their memory is not touched.
func (v variant) cellLoader(mask, magnitude VecVirtual) func(from Mem, peak VecVirtual) VecVirtual {
	var k OpmaskVirtual
	if v.wide {
		k = K()
		VPMOVQ2M(mask, k)
	}
	return func(from Mem, peak VecVirtual) VecVirtual {
		x := v.vector()
		PREFETCHT0(from.Offset(prefetchBytes))
		switch {
		case v.wide && v.single:
			VCVTPS2PD_Z(from, k, x)
		case v.wide:
			VMOVUPD_Z(from, k, x)
		case v.single:
			VMASKMOVPS(from, mask, x.AsX())
			VCVTPS2PD(x.AsX(), x)
		default:
			VMASKMOVPD(from, mask, x)
		}
		if v.wide {
			const largerMagnitude = 0b1011
			VRANGEPD(Imm(largerMagnitude), x, peak, peak)
		} else {
			abs := v.vector()
			VANDPD(magnitude, x, abs)
			VMAXPD(abs, peak, peak)
		}
		return x
	}
}

func addValue(v variant, hi, lo, a VecVirtual) {
	s := v.vector()
	VADDPD(a, hi, s)
	finishSum(v, hi, lo, s, func(t VecVirtual) { VSUBPD(t, a, t) })
}

func addProduct(v variant, hi, lo, a, b VecVirtual) {
	s := v.vector()
	if v.single {
		// The product of two float32s is exact, so fusing changes nothing.
		VMOVAPD(hi, s)
		VFMADD231PD(a, b, s)
	} else {
		VMULPD(a, b, s)
		VADDPD(s, hi, s)
	}
	finishSum(v, hi, lo, s, func(t VecVirtual) { VFMSUB231PD(a, b, t) })
}

// finishSum completes a two-sum, given s. termLess turns t into term - t.
func finishSum(v variant, hi, lo, s VecVirtual, termLess func(t VecVirtual)) {
	t, u := v.vector(), v.vector()
	VSUBPD(hi, s, t)
	VSUBPD(t, s, u)
	VSUBPD(u, hi, u)
	termLess(t)
	VADDPD(t, u, u)
	VADDPD(u, lo, lo)
	VMOVAPD(s, hi)
}

// magnitudeMask fills x with every bit but the sign.
func magnitudeMask(x VecVirtual) VecVirtual {
	r := GP64()
	MOVQ(U64(1<<63-1), r)
	VMOVQ(r, x.AsX())
	VBROADCASTSD(x.AsX(), x)
	return x
}

// fold combines the lanes of x, which it destroys, into the lowest.
func fold(x VecVirtual, op func(...Op)) Register {
	upper := YMM()
	if x.Size() == 64 {
		VEXTRACTF64X4(Imm(1), x, upper)
		op(upper, x.AsY(), x.AsY())
	}
	VEXTRACTF128(Imm(1), x.AsY(), upper.AsX())
	op(upper.AsX(), x.AsX(), x.AsX())
	VPERMILPD(Imm(1), x.AsX(), upper.AsX())
	op(upper.AsX(), x.AsX(), x.AsX())
	return x.AsX()
}
