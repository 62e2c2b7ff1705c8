//go:build !purego

package kernel

import (
	"math"
	"unsafe"
)

// With AVX2, float32 is bound by arithmetic, and not by memory. This file saves a quarter of that arithmetic.
//
// A float32 of at least 2^-12 is a multiple of 2^-35. A sum of such numbers that stays below 2^18 needs no more than
// 53 bits, so float64 holds it exactly, and its error term is 0. The thicknesses of an ocean nearly always are such
// numbers [m], and are then added plainly. The kernel checks each vector of columns before it adds anything. It stops
// at the first thickness that is not 0 and is outside the range from 2^-12 to 2^14, and the general kernel goes on
// from there. The generator in asmgen repeats that range.

// deepestExactStart is the largest depth from which one more pass is sure to stay exact [m].
const deepestExactStart = 1<<18 - levelsPerPass<<14

// addWithExactDepths adds as many columns of a pass as it can. It leaves the rest in the pass.
func addWithExactDepths(c *Columns, p *pass, isProfile bool) Peaks {
	var left int
	var thickest, tracers float32
	switch {
	case isProfile:
		left, thickest, tracers = addProfileExactDepths(p.argument())
	case p.stretch != nil:
		left, thickest, tracers = addStretchedExactDepths(p.argument())
	default:
		left, thickest, tracers = addExactDepths(p.argument())
	}
	c.depthBound += float64(float64(p.levels) * float64(thickest))
	if left > 0 {
		p.skipSingles(p.columns-left, isProfile)
	}
	p.columns = left
	peaks := Peaks{Thickness: float64(thickest), Tracers: float64(tracers)}
	if math.IsInf(peaks.Tracers, 0) {
		peaks.Tracers = math.NaN()
	}
	return peaks
}

// skipSingles moves the pointers of a pass of float32 on by some columns.
func (p *pass) skipSingles(columns int, isProfile bool) {
	p.rows = (*float64)(unsafe.Add(unsafe.Pointer(p.rows), 8*columns))
	p.wet = (*uint8)(unsafe.Add(unsafe.Pointer(p.wet), columns))
	p.temperature, p.salinity = unsafe.Add(p.temperature, 4*columns), unsafe.Add(p.salinity, 4*columns)
	if !isProfile {
		p.thickness = unsafe.Add(p.thickness, 4*columns)
	}
	if p.stretch != nil {
		p.stretch = unsafe.Add(p.stretch, 4*columns)
	}
}
