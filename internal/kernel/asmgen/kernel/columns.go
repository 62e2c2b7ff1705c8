package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/hsbdiag/hsbdiag/internal/kernel/asmgen/slab"
)

// These are the fields of kernel.pass, in order. Each has eight bytes.
const (
	argRows = iota
	argRowBytes
	argWet
	argColumns
	argThickness
	argTemperature
	argSalinity
	argStrideBytes
	argFirst
	argLevels
	argBits
	argStretch
)

// prefetchBytes is how far ahead each stream is fetched.
const prefetchBytes = 384

// A variant is one version of addPortable.
type variant struct {
	avx512 bool // whether it uses AVX-512, and not AVX2
	single bool // whether the arrays are float32
	form   slab.Form
}

func (v variant) name() string {
	name := fmt.Sprint("add", v.form, 8*v.elementBytes())
	if v.avx512 {
		return name + "AVX512"
	}
	return name + "AVX2"
}

func (v variant) vector() VecVirtual {
	if v.avx512 {
		return ZMM()
	}
	return YMM()
}

func (v variant) lanes() int {
	if v.avx512 {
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

// maskLaneBits returns the width of a lane of the mask's vector. AVX2 loads float32 with a mask of 32-bit lanes.
func (v variant) maskLaneBits() int {
	if v.single && !v.avx512 {
		return 32
	}
	return 64
}

// A generator writes one variant, and holds the registers that last through the whole function.
type generator struct {
	variant
	pass Register

	upperRows, lowerRows GPVirtual // These point to rows 0 and 3 of the running sums.
	rowBytes             GPVirtual
	wet                  GPVirtual
	columnsLeft          GPVirtual
	arrays               [3]GPVirtual // thickness, temperature and salinity
	stretch              GPVirtual
	ones                 Mem // This is a vector of 1, in the precision of the arrays.

	thickest, thinnest VecVirtual // These keep their signs, and start at 0.
	tracerPeak         VecVirtual
	zeroOrNaN          VecVirtual // A lane becomes NaN if a sum is not finite.
	magnitude          Mem        // This has every bit but the sign. AVX2 needs it, and has no register left.
}

func (v variant) generate() {
	TEXT(v.name(), NOSPLIT, "func(p *byte) (thickest, thinnest, tracers float64)")
	Pragma("noescape")
	Doc(fmt.Sprintf("%s is addPortable, %d columns at a time. p points to a pass.", v.name(), v.lanes()))

	g := generator{variant: v, pass: Load(Param("p"), GP64())}
	g.loadPointers()
	shift := g.maskShift()
	g.thickest, g.thinnest = zeroed(v.vector()), zeroed(v.vector())
	g.tracerPeak = zeroed(v.vector())
	g.zeroOrNaN = zeroed(v.vector())
	if !v.avx512 {
		g.magnitude = AllocLocal(32)
		VMOVUPD(magnitudeMask(v.vector()), g.magnitude)
	}
	if g.form.Stretches() {
		g.prepareStretch()
	}

	Label("columns")
	g.jumpIfDry("next")
	g.addColumns(g.loadMask(Mem{Base: g.wet}, shift))

	Label("next")
	g.moveToNextColumns(uint64(g.lanes()))
	JNZ(LabelRef("columns"))

	g.returnPeaks()
}

// arg returns a field of the pass.
func (g *generator) arg(field int) Mem { return Mem{Base: g.pass, Disp: 8 * field} }

// load returns a new register that holds a field of the pass.
func (g *generator) load(field int) GPVirtual {
	r := GP64()
	MOVQ(g.arg(field), r)
	return r
}

func (g *generator) loadPointers() {
	g.upperRows = g.load(argRows)
	g.rowBytes = g.load(argRowBytes)
	g.wet = g.load(argWet)
	g.columnsLeft = g.load(argColumns)
	g.arrays = [...]GPVirtual{g.load(argThickness), g.load(argTemperature), g.load(argSalinity)}
	g.lowerRows = GP64()
	LEAQ(Mem{Base: g.upperRows, Index: g.rowBytes, Scale: 2}, g.lowerRows)
	ADDQ(g.rowBytes, g.lowerRows)
}

// row returns the place of the present columns in one of the six rows of running sums.
func (g *generator) row(n int) Mem {
	m := Mem{Base: g.upperRows}
	if n >= 3 {
		m.Base = g.lowerRows
	}
	if n%3 > 0 {
		m.Index = g.rowBytes
		m.Scale = uint8(n % 3)
	}
	return m
}

// maskShift stores the shift that puts the bit of the pass's first level in the sign of a lane.
//
// It relies on the bit layout of a mask, which domain/maskbits.go defines: the uppermost of a byte's levels is in
// the highest bit. So each further shift by one bit brings the next level down into the sign.
func (g *generator) maskShift() Mem {
	const levelsPerByte = 8
	Comment("A shift by this much puts the first level's bit in the sign of a lane.")
	shift := AllocLocal(16)
	first := g.load(argFirst)
	ADDQ(Imm(uint64(g.maskLaneBits()-levelsPerByte)), first)
	MOVQ(first, shift)
	return shift
}

// jumpIfDry jumps to a label if the present columns have no wet cell in the levels of the pass.
func (g *generator) jumpIfDry(label string) {
	bits := g.load(argBits)
	if g.avx512 {
		TESTQ(bits, Mem{Base: g.wet})
	} else {
		TESTL(bits.As32(), Mem{Base: g.wet})
	}
	JZ(LabelRef(label))
}

// addColumns adds all the levels of the pass to the running sums of the present columns.
func (g *generator) addColumns(mask VecVirtual) {
	var sums [6]VecVirtual // hi and lo of volume, heat and salt
	for n := range sums {
		sums[n] = g.vector()
		VMOVUPD(g.row(n), sums[n])
	}
	offset := GP64()
	levelsLeft := g.load(argLevels)
	XORQ(offset, offset)
	var level GPVirtual // This points into a profile.
	if g.form == slab.Profile {
		level = g.load(argThickness)
	}

	Label("levels")
	wet := g.wetLanes(mask)
	loadCells := func(from Mem) VecVirtual { return g.loadCells(wet, from) }
	at := func(array int) Mem { return Mem{Base: g.arrays[array], Index: offset, Scale: 1} }
	var thickness VecVirtual
	switch g.form {
	case slab.Stretched:
		thickness = g.formThickness(wet, at(0))
	case slab.Profile:
		thickness = g.formThickness(wet, Mem{Base: level})
		ADDQ(Imm(uint64(g.elementBytes())), level)
	default:
		thickness = loadCells(at(0))
	}
	VMAXPD(thickness, g.thickest, g.thickest)
	VMINPD(thickness, g.thinnest, g.thinnest)
	addValue(g.variant, sums[0], sums[1], thickness)
	for n := 1; n < 3; n++ {
		tracer := loadCells(at(n))
		g.raiseTracerPeak(tracer)
		if g.form == slab.Weighted {
			addValue(g.variant, sums[2*n], sums[2*n+1], tracer)
		} else {
			addProduct(g.variant, sums[2*n], sums[2*n+1], thickness, tracer)
		}
	}
	// Doubling a lane of the mask shifts the next level's bit into its sign.
	if g.maskLaneBits() == 32 {
		VPADDD(mask, mask, mask)
	} else {
		VPADDQ(mask, mask, mask)
	}
	ADDQ(g.arg(argStrideBytes), offset)
	DECQ(levelsLeft)
	JNZ(LabelRef("levels"))

	for n := range sums {
		VMOVUPD(sums[n], g.row(n))
	}
	Comment("x - x is NaN if x is not finite, and otherwise has no bits set.")
	VADDPD(sums[3], sums[1], sums[1])
	VADDPD(sums[5], sums[1], sums[1])
	VSUBPD(sums[1], sums[1], sums[1])
	VORPD(sums[1], g.zeroOrNaN, g.zeroOrNaN)
}

// moveToNextColumns moves every pointer on by some columns. It sets the zero flag if no column is left.
func (g *generator) moveToNextColumns(lanes uint64) {
	arrays := g.arrays[:]
	if g.form.Stretches() {
		arrays = append(arrays, g.stretch)
	}
	if g.form == slab.Profile {
		arrays = arrays[1:]
	}
	for _, array := range arrays {
		ADDQ(Imm(lanes*uint64(g.elementBytes())), array)
	}
	ADDQ(Imm(8*lanes), g.upperRows)
	ADDQ(Imm(8*lanes), g.lowerRows)
	ADDQ(Imm(lanes), g.wet)
	SUBQ(Imm(lanes), g.columnsLeft)
}

func (g *generator) returnPeaks() {
	tracers := fold(g.tracerPeak, VMAXPD)
	VADDSD(fold(g.zeroOrNaN, VORPD), tracers, tracers)
	thickest, thinnest := fold(g.thickest, VMAXPD), fold(g.thinnest, VMINPD)
	VZEROUPPER()
	Store(thickest, ReturnIndex(0))
	Store(thinnest, ReturnIndex(1))
	Store(tracers, ReturnIndex(2))
	RET()
}

// loadMask puts each column's byte of the mask into the column's lane, and shifts it.
func (v variant) loadMask(bytes, shift Mem) VecVirtual {
	if v.maskLaneBits() == 32 {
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

func (g *generator) raiseTracerPeak(x VecVirtual) {
	if g.avx512 {
		const largerMagnitude = 0b1011
		VRANGEPD(Imm(largerMagnitude), x, g.tracerPeak, g.tracerPeak)
		return
	}
	abs := g.vector()
	VANDPD(g.magnitude, x, abs)
	VMAXPD(abs, g.tracerPeak, g.tracerPeak)
}

// addValue and addProduct write the functions of those names in portable.go.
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

// finishSum completes a two-sum, given the rounded sum s. The function termLess must turn t into the term less t.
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

// zeroed sets x to zero, and returns it.
func zeroed(x VecVirtual) VecVirtual {
	VXORPD(x, x, x)
	return x
}

// magnitudeMask fills x with every bit but the sign.
func magnitudeMask(x VecVirtual) VecVirtual { return broadcast64(1<<63-1, x) }

// broadcast64 puts some bits in every 64-bit lane of x, and returns it.
func broadcast64(bits uint64, x VecVirtual) VecVirtual {
	r := GP64()
	MOVQ(U64(bits), r)
	VMOVQ(r, x.AsX())
	VBROADCASTSD(x.AsX(), x)
	return x
}

// fold combines the lanes of x with an instruction, and leaves the result in the lowest lane. It destroys the rest.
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
