package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/hsbdiag/hsbdiag/internal/kernel/asmgen/slab"
)

// This file writes the AVX2 kernel for float32 that exactdepths_amd64.go describes.
//
// It takes eight columns at a time, in two steps. The first copies their cells to the stack, with zeros for the dry
// ones, and finds the peaks. The second adds those cells, four columns at a time.

// The range of the thicknesses whose sums are exact [m].
const thinnestExact, thickestExact = 0x1p-12, 0x1p14

const (
	vectorBytes   = 32
	levelsPerPass = 4
	cellsBytes    = 3 * vectorBytes // one level of the three arrays, on the stack
)

// An exactGenerator writes one form. It compares float32 by their bits, as unsigned integers. Those are in the order
// of the magnitudes, and a NaN or a negative number is above them all.
type exactGenerator struct {
	generator
	cells, cellsEnd GPVirtual

	// These are constants.
	allBits, magnitudes, leastBits, mostBits Mem
	one                                      VecVirtual // of float64
}

func generateExactDepths(f slab.Form) {
	name := fmt.Sprint("add", f, "ExactDepths")
	TEXT(name, NOSPLIT, "func(p *byte) (columnsLeft int, thickest, tracers float32)")
	Pragma("noescape")
	Doc(name + " is addPortable for float32, as far as the thicknesses add exactly. p points to a pass.")

	g := exactGenerator{generator: generator{variant: variant{single: true, form: f}, pass: Load(Param("p"), GP64())}}
	g.loadPointers()
	shift := g.maskShift()
	g.prepare()

	Label("columns")
	TESTQ(g.load(argBits), Mem{Base: g.wet})
	JZ(LabelRef("next"))
	mask := YMM()
	VPMOVZXBD(Mem{Base: g.wet}, mask)
	VPSLLD(shift, mask, mask)
	g.copyCells(mask, "done")
	g.addCells(0)
	g.addCells(1)

	Label("next")
	g.moveToNextColumns(8)
	JNZ(LabelRef("columns"))

	Label("done")
	thickest, tracers := largestOf(g.thickest), largestOf(g.tracerPeak)
	VZEROUPPER()
	Store(g.columnsLeft, ReturnIndex(0))
	Store(thickest, ReturnIndex(1))
	Store(tracers, ReturnIndex(2))
	RET()
}

// prepare makes the constants, and the room for the cells.
func (g *exactGenerator) prepare() {
	g.thickest, g.tracerPeak = zeros(), zeros()
	g.allBits, g.magnitudes = constant32(math.MaxUint32), constant32(math.MaxInt32)
	g.leastBits, g.mostBits = constant32(math.Float32bits(thinnestExact)-1), constant32(math.Float32bits(thickestExact))
	g.one = broadcast64(math.Float64bits(1), YMM())
	if g.form.Stretches() {
		g.stretch, g.ones = g.load(argStretch), constant32(math.Float32bits(1))
	}
	g.cells, g.cellsEnd = GP64(), g.load(argLevels)
	LEAQ(AllocLocal(levelsPerPass*cellsBytes+vectorBytes).Offset(vectorBytes-1), g.cells)
	ANDQ(I8(-vectorBytes), g.cells)
	IMUL3Q(Imm(cellsBytes), g.cellsEnd, g.cellsEnd)
	ADDQ(g.cells, g.cellsEnd)
}

// eachLevel writes a loop over the levels on the stack.
func (g *exactGenerator) eachLevel(label string, body func(cells Mem)) {
	at := GP64()
	MOVQ(g.cells, at)
	Label(label)
	body(Mem{Base: at})
	ADDQ(Imm(cellsBytes), at)
	CMPQ(at, g.cellsEnd)
	JNE(LabelRef(label))
}

// copyCells is the first step. It jumps to a label if a thickness is outside the range.
func (g *exactGenerator) copyCells(mask VecVirtual, outside string) {
	offset := GP64()
	XORQ(offset, offset)
	var level GPVirtual // This points into a profile.
	if g.form == slab.Profile {
		level = g.load(argThickness)
	}
	// The least is that of the bits less 1, which passes over a thickness of 0.
	most, least := zeros(), YMM()
	VMOVDQU(g.leastBits, least)
	loadWet := func(from Mem) VecVirtual {
		x := YMM()
		VMASKMOVPS(from, mask, x)
		return x
	}
	loadArray := func(array int) VecVirtual {
		from := Mem{Base: g.arrays[array], Index: offset, Scale: 1}
		PREFETCHT0(from.Offset(prefetchBytes))
		return loadWet(from)
	}

	g.eachLevel("copy", func(cells Mem) {
		var thickness VecVirtual
		if g.form == slab.Profile {
			thickness = YMM()
			VBROADCASTSS(Mem{Base: level}, thickness)
			ADDQ(Imm(4), level)
			VBLENDVPS(mask, thickness, zeros(), thickness)
		} else {
			thickness = loadArray(0)
		}
		if g.form.Stretches() {
			factor := loadWet(Mem{Base: g.stretch})
			VADDPS(g.ones, factor, factor)
			VMULPS(factor, thickness, thickness)
		}
		VMOVAPS(thickness, cells)
		VPMAXUD(thickness, most, most)
		VPADDD(g.allBits, thickness, thickness)
		VPMINUD(thickness, least, least)
		for n := 1; n < 3; n++ {
			tracer := loadArray(n)
			VMOVAPS(tracer, cells.Offset(n*vectorBytes))
			VPAND(g.magnitudes, tracer, tracer)
			VPMAXUD(tracer, g.tracerPeak, g.tracerPeak)
		}
		VPADDD(mask, mask, mask)
		ADDQ(g.arg(argStrideBytes), offset)
	})

	Comment("Both limits stay as they are unless a thickness is beyond one.")
	beyond := YMM()
	VPMAXUD(g.mostBits, most, beyond)
	VPXOR(g.mostBits, beyond, beyond)
	VPXOR(g.leastBits, least, least)
	VPOR(least, beyond, beyond)
	VPTEST(beyond, beyond)
	JNZ(LabelRef(outside))
	VPMAXUD(most, g.thickest, g.thickest)
}

// addCells is the second step, for one half of the columns. It leaves the lo of the volume at 0.
func (g *exactGenerator) addCells(half int) {
	rows := []int{0, 2, 3, 4, 5}
	var sums [6]VecVirtual
	for _, n := range rows {
		sums[n] = YMM()
		VMOVUPD(g.row(n).Offset(half*vectorBytes), sums[n])
	}
	g.eachLevel(fmt.Sprint("add", half), func(cells Mem) {
		widened := func(array int) VecVirtual {
			x := YMM()
			VCVTPS2PD(cells.Offset(array*vectorBytes+half*vectorBytes/2), x)
			return x
		}
		thickness := widened(0)
		VADDPD(thickness, sums[0], sums[0])
		for n := 1; n < 3; n++ {
			g.addExactProduct(sums[2*n], sums[2*n+1], thickness, widened(n))
		}
	})
	for _, n := range rows {
		VMOVUPD(sums[n], g.row(n).Offset(half*vectorBytes))
	}
}

// addExactProduct is addProduct for factors whose product is exact. The conversions keep a processor's adders busy,
// so three of the sums go to its multipliers, as x 1 + y. That has the same bits.
func (g *exactGenerator) addExactProduct(hi, lo, a, b VecVirtual) {
	s, t, u := YMM(), YMM(), YMM()
	VMOVAPD(hi, s)
	VFMADD231PD(a, b, s)
	VSUBPD(hi, s, t)
	VMOVAPD(s, u)
	VFNMADD231PD(g.one, t, u)  // u = s - t
	VFNMADD213PD(hi, g.one, u) // u = hi - u
	VFMSUB231PD(a, b, t)
	VFMADD231PD(g.one, t, u) // u = u + (a b - t)
	VADDPD(u, lo, lo)
	VMOVAPD(s, hi)
}

// constant32 returns a place on the stack that holds a vector of one 32-bit value.
func constant32(bits uint32) Mem {
	place := AllocLocal(vectorBytes)
	VMOVUPD(broadcast64(uint64(bits)*(1<<32+1), YMM()), place)
	return place
}

// largestOf leaves the largest of eight unsigned integers in the lowest lane.
func largestOf(x VecVirtual) Register {
	const swapHalves, swapNeighbours = 0b01001110, 0b10110001
	other := XMM()
	VEXTRACTI128(Imm(1), x, other)
	VPMAXUD(other, x.AsX(), x.AsX())
	for _, order := range []uint64{swapHalves, swapNeighbours} {
		VPSHUFD(Imm(order), x.AsX(), other)
		VPMAXUD(other, x.AsX(), x.AsX())
	}
	return x.AsX()
}
