package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"

	"github.com/hsbdiag/hsbdiag/internal/kernel/asmgen/slab"
)

// wetLanes says which columns are wet at one level. AVX2 uses the signs of a vector, and AVX-512 a register of bits.
type wetLanes struct {
	signs VecVirtual
	bits  OpmaskVirtual
}

func (v variant) wetLanes(mask VecVirtual) wetLanes {
	wet := wetLanes{signs: mask}
	if v.avx512 {
		wet.bits = K()
		VPMOVQ2M(mask, wet.bits)
	}
	return wet
}

// asStored returns the part of a vector that holds one value of the arrays for each lane.
func (v variant) asStored(x VecVirtual) Register {
	switch {
	case !v.single:
		return x
	case v.avx512:
		return x.AsY()
	}
	return x.AsX()
}

// loadStored loads values as they are stored. Dry lanes become zero, and their memory is not touched.
func (v variant) loadStored(wet wetLanes, from Mem) VecVirtual {
	x := v.vector()
	switch {
	case v.avx512 && v.single:
		VMOVUPS_Z(from, wet.bits, x.AsY())
	case v.avx512:
		VMOVUPD_Z(from, wet.bits, x)
	case v.single:
		VMASKMOVPS(from, wet.signs, x.AsX())
	default:
		VMASKMOVPD(from, wet.signs, x)
	}
	return x
}

// widen turns values as they are stored into float64.
func (v variant) widen(x VecVirtual) VecVirtual {
	if v.single {
		VCVTPS2PD(v.asStored(x), x)
	}
	return x
}

// loadCells loads one level of an array as float64.
func (v variant) loadCells(wet wetLanes, from Mem) VecVirtual {
	PREFETCHT0(from.Offset(prefetchBytes))
	if v.avx512 && v.single {
		x := v.vector()
		VCVTPS2PD_Z(from, wet.bits, x)
		return x
	}
	return v.widen(v.loadStored(wet, from))
}

func (g *generator) prepareStretch() {
	g.stretch = g.load(argStretch)
	bits := math.Float64bits(1)
	if g.single {
		bits = uint64(math.Float32bits(1)) * (1<<32 + 1)
	}
	ones := broadcast64(bits, g.vector())
	g.ones = AllocLocal(int(ones.Size()))
	VMOVUPD(ones, g.ones)
}

// formThickness does what kernel.Stretched does, and returns float64. Dry lanes become zero.
func (g *generator) formThickness(wet wetLanes, atRest Mem) VecVirtual {
	add, multiply, broadcast := VADDPD, VMULPD, VBROADCASTSD
	if g.single {
		add, multiply, broadcast = VADDPS, VMULPS, VBROADCASTSS
	}
	factor := g.asStored(g.loadStored(wet, Mem{Base: g.stretch}))
	var thickness VecVirtual
	if g.form == slab.Profile {
		Comment("The profile is the same in every lane, so the factor must be 0 in the dry ones.")
		add(g.asStored(g.loadStored(wet, g.ones)), factor, factor)
		thickness = g.vector()
		broadcast(atRest, g.asStored(thickness))
	} else {
		add(g.ones, factor, factor)
		PREFETCHT0(atRest.Offset(prefetchBytes))
		thickness = g.loadStored(wet, atRest)
	}
	multiply(factor, g.asStored(thickness), g.asStored(thickness))
	return g.widen(thickness)
}
