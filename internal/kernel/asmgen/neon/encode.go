package main

import (
	"fmt"
	"strings"
)

// Go's assembler has no names for most of NEON's floating-point instructions, so this file gives their machine code.

// A vector is the number of a register.
type vector uint32

func (v vector) String() string { return fmt.Sprintf("V%d", uint32(v)) }

// An operation is an instruction on whole vectors. Its code is that for float32, with register 0 in every place.
type operation struct {
	name string
	code uint32
}

var (
	fadd = operation{"fadd", 0x4e20d400}
	fsub = operation{"fsub", 0x4ea0d400}
	fmul = operation{"fmul", 0x6e20dc00}
	fmla = operation{"fmla", 0x4e20cc00} // d += n m, rounded once
	fmls = operation{"fmls", 0x4ea0cc00} // d -= n m, rounded once
	fmax = operation{"fmax", 0x4e20f400}
	fmin = operation{"fmin", 0x4ea0f400}
	fabs = operation{"fabs", 0x4ea0f800} // It has no m.
	// These two take the larger or the smaller of each pair of neighbouring lanes.
	fmaxp = operation{"fmaxp", 0x6e20f400}
	fminp = operation{"fminp", 0x6ea0f400}
)

// An assembly is the text of a function.
type assembly struct{ text strings.Builder }

func (a *assembly) line(format string, args ...any) { fmt.Fprintf(&a.text, "\t"+format+"\n", args...) }

func (a *assembly) label(name string) { a.text.WriteString("\n" + name + ":\n") }

// apply writes d = n op m, on four float32 or on two float64.
func (a *assembly) apply(op operation, single bool, d, n, m vector) {
	code, lanes := op.code|uint32(m<<16|n<<5|d), "4s"
	if !single {
		const doubleBit = 1 << 22
		code, lanes = code|doubleBit, "2d"
	}
	operands := fmt.Sprintf("v%d.%s, v%d.%[2]s", d, lanes, n)
	if op != fabs {
		operands += fmt.Sprintf(", v%d.%s", m, lanes)
	}
	a.line("WORD $0x%08x // %s %s", code, op.name, operands)
}

// double is apply on float64.
func (a *assembly) double(op operation, d, n, m vector) { a.apply(op, false, d, n, m) }

// widen turns the four float32 of n into two vectors of float64. The first may be n.
func (a *assembly) widen(d [2]vector, n vector) {
	a.line("WORD $0x%08x // fcvtl2 v%d.2d, v%d.4s", 0x4e617800|uint32(n<<5|d[1]), d[1], n)
	a.line("WORD $0x%08x // fcvtl v%d.2d, v%d.2s", 0x0e617800|uint32(n<<5|d[0]), d[0], n)
}
