package field

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

// This file finds from some values how they were rounded, since attributes get lost.
//
// Each way of rounding leaves its values on a ladder, such as the multiples of 0.001 or the numbers of
// 17 bits. Of the ladders that hold all the values, the one with the widest spacing is taken. It must be
// too wide for the values to lie on it by chance.

// A Finding is what some values show of their own precision.
type Finding int

// The findings.
const (
	// Silent values are too few and too short to show anything, as a constant 35 or a flux of 0 is.
	Silent Finding = iota
	// Full values use all the digits that their type has.
	Full
	// Plain values lie on a ladder, but are so few and so short that a person may have typed them.
	Plain
	// Suspect values are long and lie on a ladder, but are few.
	Suspect
	// Sure values are many and lie on a ladder. They may still have been rounded before the model read them.
	Sure
)

// Evidence is all that is known of the precision of one record of a field.
type Evidence struct {
	Declared Precision // by the type and the attributes
	Found    Precision // in the values, if they lie on a ladder
	Finding  Finding
	Distinct int     // how many different values other than 0 were examined
	Largest  float64 // the magnitude of the largest value that was seen
}

// Shown reports whether the values are evidence in themselves that they were rounded.
func (e Evidence) Shown() bool { return e.Finding >= Suspect }

// Precision returns the coarser of what is declared and what the values have shown.
func (e Evidence) Precision() Precision {
	if !e.Shown() {
		return e.Declared
	}
	return e.Declared.Coarser(e.Found)
}

// Exact reports whether the values are shown to have all the digits of float64.
func (e Evidence) Exact() bool { return e.Finding == Full && !e.Declared.Rounded() }

// Describe says what the values were rounded to, as in "7 digits".
func (e Evidence) Describe() string { return e.Precision().Describe(e.Largest) }

// Examine returns the evidence of some of the field's values, which should be spread over it.
func (f Field) Examine(values []float64) Evidence { return Examine(f.Precision(), values) }

// Examine returns the evidence of some values that have a declared precision.
func Examine(declared Precision, values []float64) Evidence {
	// A few values soon show that there is no ladder, which is the usual case.
	e := examine(declared, values, firstExamined)
	// A difference of two larger numbers lies on a very fine ladder, which is not worth a closer look.
	isVeryFine := e.Distinct >= 4*few && e.Found.Spacing(e.Largest) < e.Largest*0x1p-36
	if e.Finding == Full && e.Distinct >= 2*few || isVeryFine || len(values) <= firstExamined {
		return e
	}
	e = examine(declared, values, mostExamined)
	if e.Found == (Precision{Single: true}) { // A model that started from float32 may have changed only a few cells.
		wider := slices.DeleteFunc(slices.Clone(values), FitsFloat32)
		if changed := examine(declared, wider, firstExamined); changed.Finding == Full {
			e.Finding, e.Found = Full, Precision{}
		}
	}
	return e
}

func examine(declared Precision, values []float64, most int) Evidence {
	e := Evidence{Declared: declared}
	distinct := distinctValues(values, most)
	if len(distinct) == 0 {
		return e
	}
	e.Distinct, e.Largest = len(distinct), max(-distinct[0], distinct[len(distinct)-1])

	// The values may have been rounded as they are stored, or before their units were changed.
	best := bestLadder(distinct, Precision{})
	if declared.Shift != 0 || declared.Scale != 0 {
		best = best.or(bestLadder(distinct, Precision{Shift: declared.Shift, Scale: declared.Scale}))
	}
	best = best.orEvenSteps(distinct)
	if len(distinct) < 2*few && declared.Shift == 0 { // They are too few to show an origin, so the usual one is tried.
		const zeroKelvin = -273.15 // [degC]
		if l := bestLadder(distinct, Precision{Shift: zeroKelvin}); l.Single && !l.Quantised() && !best.Single {
			best = best.or(l)
		}
	}
	// Unpacking in float32 rounds at the magnitude of the offset, which may be far larger than the values.
	var blur float64
	if spacing := best.Spacing(e.Largest); spacing < e.Largest*0x1p-18 && FitsFloat32(e.Largest) {
		blur = spacing
	}
	if best.Single || declared.Single || blur > 0 {
		best = best.or(evenStepsInFloat32(values, declared.Shift, blur))
	}
	best.Single = best.Single && !declared.Single
	if !best.Rounded() {
		e.Finding = Full
		return e
	}
	e.Finding = findingOf(len(distinct), e.Largest/best.Spacing(e.Largest))
	if declared.Single && len(distinct) < few { // So few numbers of 24 bits can end in zeros by chance.
		e.Finding = Silent
		zeros := roughLog2(best.Spacing(e.Largest) / declared.Spacing(e.Largest))
		if zeros*float64(len(distinct)) < leastSurprise/2 {
			return e
		}
	}
	e.Found = best.Precision
	return e
}

// These are counts of values.
const (
	few, many                   = 8, 100  // as a Finding speaks of them
	firstExamined, mostExamined = 48, 256 // in a first look, and in a closer one
)

// findingOf weighs a count of distinct values, and the number of rungs of their ladder up to the largest.
func findingOf(count int, rungs float64) Finding {
	const short, long = 1e3, 1e6
	switch {
	case count >= many || count >= few && rungs >= long:
		return Sure
	case rungs >= short:
		return Suspect
	case count >= few:
		return Plain
	}
	return Silent
}

// distinctValues sorts up to some number of the values, which it takes evenly from those that
// are no fill and not near 0.
func distinctValues(values []float64, most int) []float64 {
	count := min(len(values), most)
	taken := make([]float64, 0, count)
	var common float64 // A field may be uniform but for a few values, which are then looked for.
	if count > 0 {
		common = values[len(values)-1]
	}
	for n := range count {
		// Starting each stretch at a place of its own keeps the choice from following the levels of the grid.
		stretch := values[n*len(values)/count : (n+1)*len(values)/count]
		start := int(steady.Mix(uint64(n)) >> 33)
		for at := range stretch {
			x := stretch[(start+at)%len(stretch)]
			if math.Abs(x) > 1e-100 && math.Abs(x) < ObviousFill && (x != common || len(taken) == 0) {
				taken = append(taken, x)
				break
			}
		}
	}
	slices.Sort(taken)
	return slices.Compact(taken)
}
