//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
)

// NEON is the vector instruction set that every 64-bit Arm processor has.
const NEON ISA = 1

const best = NEON

var isaNames = []string{"go", "neon"}

// neonColumns is how many columns the NEON kernel takes at a time.
const neonColumns = 4

// addPass does what addPortable does, with the instruction set of c. NEON loads dry cells too, so it must not go
// beyond the block's last column. Plain Go takes the columns that do not fill a vector.
func addPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) Peaks {
	inVectors := c.block.columns / neonColumns * neonColumns
	if c.isa == Portable || inVectors == 0 {
		return addPortable(c, wet, s, 0)
	}
	p := newPass(c, wet[:inVectors], s)
	return peaksOf(addVectors(&p, isSingle[F](), s.Weighted, s.IsProfile)).with(addPortable(c, wet, s, inVectors))
}

// addVectors chooses the kernel. Direct calls, unlike a table of functions, keep the pass on the stack.
func addVectors(p *pass, single, weighted, isProfile bool) (thickest, thinnest, tracers float64) {
	switch arg := p.argument(); {
	case single && isProfile:
		return addProfile32(arg)
	case single && p.stretch != nil:
		return addStretched32(arg)
	case single && weighted:
		return addWeighted32(arg)
	case single:
		return add32(arg)
	case isProfile:
		return addProfile64(arg)
	case p.stretch != nil:
		return addStretched64(arg)
	case weighted:
		return addWeighted64(arg)
	default:
		return add64(arg)
	}
}

// weigh replaces n values of hi and lo with the two terms that reducePortable adds. It returns the largest magnitude
// of each, or NaN.
func weigh(firstHi, firstLo, firstArea *float64, n int) (peakHi, peakLo float64) {
	hi, lo := unsafe.Slice(firstHi, n), unsafe.Slice(firstLo, n)
	for i, a := range unsafe.Slice(firstArea, n) {
		p := float64(a * hi[i])
		r := math.FMA(a, lo[i], math.FMA(a, hi[i], -p))
		hi[i], lo[i] = p, r
		peakHi, peakLo = max(peakHi, math.Abs(p)), max(peakLo, math.Abs(r))
	}
	return peakHi, peakLo
}

// extract is one loop of addExactly, over n values.
func extract(first *float64, n int, sigma float64) (sum, peak float64) {
	x := unsafe.Slice(first, n)
	for i := range x {
		leading := (x[i] + sigma) - sigma
		x[i] -= leading
		sum, peak = sum+leading, max(peak, math.Abs(x[i]))
	}
	return sum, peak
}

// PlainRead reports false, because it has no NEON form.
func PlainRead[F domain.Float](_, _, _ []F) bool { return false }
