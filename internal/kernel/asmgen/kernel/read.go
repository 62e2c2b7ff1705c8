package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func read() {
	TEXT("read", NOSPLIT, "func(a, b, c *byte, n int) float64")
	Pragma("noescape")
	Doc("read loads n bytes, a positive multiple of 64, from each of three arrays.")
	arrays := []Register{Load(Param("a"), GP64()), Load(Param("b"), GP64()), Load(Param("c"), GP64())}
	n := Load(Param("n"), GP64())
	i := GP64()
	XORQ(i, i)
	seen := []VecVirtual{zeros(), zeros()}

	Label("loop")
	for _, a := range arrays {
		at := Mem{Base: a, Index: i, Scale: 1}
		PREFETCHT0(at.Offset(2048))
		VORPD(at, seen[0], seen[0])
		VORPD(at.Offset(32), seen[1], seen[1])
	}
	ADDQ(Imm(64), i)
	CMPQ(i, n)
	JLT(LabelRef("loop"))

	VORPD(seen[1], seen[0], seen[0])
	result := fold(seen[0], VORPD)
	VZEROUPPER()
	Store(result, ReturnIndex(0))
	RET()
}
