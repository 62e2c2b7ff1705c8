package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func zeros() VecVirtual { return zeroed(YMM()) }

func weigh() {
	TEXT("weigh", NOSPLIT, "func(hi, lo, area *float64, n int) (peakHi, peakLo float64)")
	Pragma("noescape")
	Doc("weigh replaces hi and lo with the two terms that reducePortable adds, and",
		"returns the largest magnitude of each, or NaN. n is a positive multiple of 8.")
	hi, lo, area := Load(Param("hi"), GP64()), Load(Param("lo"), GP64()), Load(Param("area"), GP64())
	n := Load(Param("n"), GP64())
	i := GP64()
	XORQ(i, i)
	magnitude := magnitudeMask(YMM())
	peakHi, peakLo := zeros(), zeros()
	zeroOrNaN := zeros() // A lane becomes NaN if a term is not finite.

	Label("loop")
	at := func(base Register) Mem { return Mem{Base: base, Index: i, Scale: 8} }
	a, p, r := YMM(), YMM(), YMM() // These are A, p and r in the documentation of package kernel.
	VMOVUPD(at(area), a)
	VMOVUPD(at(hi), r)
	VMULPD(a, r, p)
	VFMSUB213PD(p, a, r)
	VFMADD231PD(at(lo), a, r)
	VMOVUPD(p, at(hi))
	VMOVUPD(r, at(lo))
	VANDPD(magnitude, p, p)
	VANDPD(magnitude, r, r)
	VMAXPD(p, peakHi, peakHi)
	VMAXPD(r, peakLo, peakLo)
	VSUBPD(r, r, r)
	VORPD(r, zeroOrNaN, zeroOrNaN)
	ADDQ(Imm(4), i)
	CMPQ(i, n)
	JLT(LabelRef("loop"))

	anyNaN := fold(zeroOrNaN, VORPD)
	resultHi, resultLo := fold(peakHi, VMAXPD), fold(peakLo, VMAXPD)
	VADDSD(anyNaN, resultHi, resultHi)
	VADDSD(anyNaN, resultLo, resultLo)
	VZEROUPPER()
	Store(resultHi, ReturnIndex(0))
	Store(resultLo, ReturnIndex(1))
	RET()
}

func extract() {
	TEXT("extract", NOSPLIT, "func(x *float64, n int, sigma float64) (sum, peak float64)")
	Pragma("noescape")
	Doc("extract is this loop, for n a positive multiple of 8:", "",
		"\tfor i := range n {",
		"\t\tq := (x[i] + sigma) - sigma",
		"\t\tx[i] -= q",
		"\t\tsum, peak = sum+q, max(peak, math.Abs(x[i]))",
		"\t}")
	x := Load(Param("x"), GP64())
	n := Load(Param("n"), GP64())
	sigma := YMM()
	VBROADCASTSD(NewParamAddr("sigma", 16), sigma)
	magnitude := magnitudeMask(YMM())
	sums, peaks := []VecVirtual{zeros(), zeros()}, []VecVirtual{zeros(), zeros()}

	Label("loop")
	for half := range 2 {
		at := Mem{Base: x, Disp: 32 * half}
		v, q := YMM(), YMM()
		VMOVUPD(at, v)
		VADDPD(sigma, v, q)
		VSUBPD(sigma, q, q)
		VSUBPD(q, v, v)
		VMOVUPD(v, at)
		VADDPD(q, sums[half], sums[half])
		VANDPD(magnitude, v, v)
		VMAXPD(v, peaks[half], peaks[half])
	}
	ADDQ(Imm(64), x)
	SUBQ(Imm(8), n)
	JNZ(LabelRef("loop"))

	VADDPD(sums[1], sums[0], sums[0])
	VMAXPD(peaks[1], peaks[0], peaks[0])
	sum, peak := fold(sums[0], VADDPD), fold(peaks[0], VMAXPD)
	VZEROUPPER()
	Store(sum, ReturnIndex(0))
	Store(peak, ReturnIndex(1))
	RET()
}
