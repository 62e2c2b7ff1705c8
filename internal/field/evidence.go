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
	if e.Finding == Full || len(values) <= firstExamined {
		return e
	}
	e = examine(declared, values, mostExamined)
	if e.Found == (Precision{Single: true}) { // A model that started from float32 may have changed only a few cells.
		wider := slices.DeleteFunc(slices.Clone(values), fitsFloat32)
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
	if best.Single || declared.Single {
		best = best.or(evenStepsInFloat32(values, declared.Shift))
	}
	best.Single = best.Single && !declared.Single
	if !best.Rounded() {
		e.Finding = Full
		return e
	}
	e.Finding = findingOf(len(distinct), e.Largest/best.Spacing(e.Largest))
	if declared.Single && len(distinct) < few { // So few numbers of 24 bits can end in zeros by chance.
		e.Finding = Silent
	}
	e.Found = best.Precision
	return e
}

// These are counts of values.
const (
	few, many                   = 8, 100
	firstExamined, mostExamined = 48, 256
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

// distinctValues sorts up to some number of the values, which it takes evenly from those that are no fill and not near 0.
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
			if x := stretch[(start+at)%len(stretch)]; math.Abs(x) > 1e-100 && math.Abs(x) < ObviousFill && (x != common || len(taken) == 0) {
				taken = append(taken, x)
				break
			}
		}
	}
	slices.Sort(taken)
	return slices.Compact(taken)
}

// A ladder is a precision that fits some values. The zero value is that of float64.
type ladder struct {
	Precision
	width float64 // the mean binary logarithm of its spacing at the values
}

// or returns the wider of two ladders. The first is preferred, unless the other is clearly wider.
func (l ladder) or(other ladder) ladder {
	if other.Rounded() && (!l.Rounded() || other.width > l.width+0.1) {
		return other
	}
	return l
}

// roughLog2 is within 0.09 of the binary logarithm of a positive x, and has the same bits on any processor.
func roughLog2(x float64) float64 { return float64(float64(math.Float64bits(x))*0x1p-52) - 1023 }

// A ladderKind is a family of ladders, each of which holds the one before it.
type ladderKind struct {
	bitsEach  float64                        // by how many bits each is finer
	first     func(largest float64) int      // the number of the widest that is worth trying
	spacing   func(x float64, n int) float64 // around a magnitude
	precision func(n int) Precision
}

func fromOne(float64) int { return 1 }

func withDigits(n int) Precision { return Precision{Digits: n} }

// binaryDigitSpacing is the power of two below the spacing of some digits. Granular bit rounding takes its multiples.
func binaryDigitSpacing(x float64, digits int) float64 { return bitSpacing(digitSpacing(x, digits), 1) }

const bitsPerDigit = math.Ln10 / math.Ln2

var ladderKinds = []ladderKind{
	{1, fromOne, bitSpacing, func(n int) Precision { return Precision{Bits: n} }},
	{
		bitsPerDigit, func(largest float64) int { return -wholeDigits(largest) },
		func(_ float64, n int) float64 { return math.Pow10(-n) },
		func(n int) Precision { return Precision{Step: math.Pow10(-n)} },
	},
	{
		1, func(largest float64) int { return -int(math.Ceil(roughLog2(largest))) },
		func(_ float64, n int) float64 { return math.Ldexp(1, -n) },
		func(n int) Precision { return Precision{Step: math.Ldexp(1, -n)} },
	},
	{bitsPerDigit, fromOne, digitSpacing, withDigits},
	{bitsPerDigit, fromOne, binaryDigitSpacing, withDigits},
	// Digit rounding takes the middles between those multiples.
	{bitsPerDigit, fromOne, func(x float64, n int) float64 { return binaryDigitSpacing(x, n) / 2 }, withDigits},
}

// bestLadder tries every kind of ladder, on values from which it undoes the shift and scale of a frame.
func bestLadder(values []float64, frame Precision) (best ladder) {
	stored := make([]float64, len(values))
	var largest float64
	for n, x := range values {
		stored[n] = math.Abs(x-frame.Shift) / frame.scale()
		largest = max(largest, stored[n])
	}
	// Arithmetic leaves a value near its rung. It is off by its last bit, or by that of a larger number
	// that it once was, as in kelvin.
	fits := []ladderFit{{relative: 0x1p-52}, {absolute: largest * 0x1p-45}}
	if !slices.ContainsFunc(stored, func(x float64) bool { return !fitsFloat32(x) }) {
		if len(values) >= few { // The bits that float32 lacks are no evidence for any further ladder.
			best = fits[0].widest(ladderKinds[0], stored, largest)
			if best.Bits > 0 {
				best = best.or(fits[0].widest(ladderKinds[len(ladderKinds)-1], stored, largest))
			}
			fits = nil
		}
		fits = append(fits, ladderFit{relative: 0x1p-23, single: true})
	}
	for _, fit := range fits {
		for _, kind := range ladderKinds {
			best = best.or(fit.widest(kind, stored, largest))
		}
	}
	best.Shift, best.Offset, best.Scale = frame.Shift, frame.Shift, frame.Scale
	best.Step *= frame.scale()
	best.width += roughLog2(frame.scale())
	return best
}

// A ladderFit says how near to a rung a value must be.
type ladderFit struct {
	relative, absolute float64
	single             bool // whether that allows for float32
}

// leastSurprise is the binary logarithm of the odds against values lying on a ladder by chance.
const leastSurprise = 22

// widest returns the widest ladder of a kind that holds all of some magnitudes, if that is no chance.
func (fit ladderFit) widest(kind ladderKind, values []float64, largest float64) ladder {
	slack := func(x float64) float64 { return float64(fit.relative*x) + fit.absolute }
	isOff := func(x float64, n int) bool { return x > 0 && math.Abs(offRung(x, kind.spacing(x, n))) > slack(x) }
	n := kind.first(largest)
	finest := n + int(roughLog2(kind.spacing(largest, n)/(4*slack(largest)))/kind.bitsEach)
	if slices.ContainsFunc(values, func(x float64) bool { return isOff(x, finest) }) {
		return ladder{}
	}
	for _, x := range slices.Backward(values) {
		for n < finest && isOff(x, n) {
			n++
		}
	}
	// Digit rounding finds the decade of a value only roughly, and leaves some on the next finer ladder.
	isOffWider := func(x float64) bool { return isOff(x, n-1) }
	if kind.bitsEach > 1 && len(values) >= 4*few && n > kind.first(largest) &&
		len(slices.DeleteFunc(slices.Clone(values), isOffWider)) > len(values)*2/3 {
		n--
	}
	var surprise, width float64
	var exactly, halfWay, justBelow int
	for _, x := range values {
		if x == 0 {
			continue
		}
		spacing := kind.spacing(x, n)
		surprise += max(0, roughLog2(spacing/(3*slack(x))))
		width += roughLog2(spacing)
		switch off := offRung(x, spacing); {
		case off == 0:
			exactly++
		case off < 0:
			justBelow++
		}
		if math.Abs(offRung(x, 2*spacing)) > spacing/2 {
			halfWay++
		}
	}
	if surprise < leastSurprise {
		return ladder{}
	}
	l := ladder{kind.precision(n), width / float64(len(values))}
	l.Single = fit.single
	// Bit grooming sets the last bits of every other value, and clears those of the rest. Half shaving
	// leaves every value in the middle between two rungs. Each can be off by a whole spacing.
	isGroomed := justBelow > 0 && exactly+justBelow == len(values)
	if l.Bits > 1 && (isGroomed || halfWay == len(values) && halfWay >= leastSurprise) {
		l.Bits--
	}
	if l.Bits == float32Bits {
		l.Bits, l.Single = 0, true
	}
	return l
}

// offRung returns how far x lies above the nearest multiple of a spacing.
func offRung(x, spacing float64) float64 {
	return x - float64(math.RoundToEven(x/spacing)*spacing)
}

// orEvenSteps looks in sorted values for a wider ladder of any step and origin. Packing leaves one, and so does
// a change of units. If float32 was multiplied by some factor, the step doubles from one power of two to the next.
func (l ladder) orEvenSteps(values []float64) ladder {
	magnitudes := make([]float64, len(values))
	for n, x := range values {
		magnitudes[n] = math.Abs(x)
	}
	slices.Sort(magnitudes)
	middle, largest := magnitudes[len(values)/2], magnitudes[len(values)-1]
	near := slices.DeleteFunc(magnitudes, func(x float64) bool { return x < middle/2 || x > 2*middle })
	// The offset of a packing may be far larger than the values that were sampled.
	local, step := commonStep(near, middle*0x1p-51, 4), commonStep(values, largest*0x1p-45, 3)
	switch {
	case local > max(middle*0x1p-26, 1.5*l.Spacing(middle)) && local < middle*0x1p-21:
		return ladder{Precision{Bits: float32Bits - 1, Step: step}, roughLog2(local)}
	case local > 1.5*max(step, l.Spacing(middle)):
		return ladder{Precision{Bits: max(1, int(roughLog2(middle/local))), Step: step}, roughLog2(local)}
	case step > 1.5*l.Spacing(middle):
		return ladder{Precision{Step: step}, roughLog2(step)}
	}
	return l
}

// gapsBetween returns the sorted gaps between sorted values, less those that some noise explains.
func gapsBetween(values []float64, noise float64) (gaps []float64) {
	gaps = make([]float64, 0, len(values))
	for n := 1; n < len(values); n++ {
		if gap := values[n] - values[n-1]; gap > 2*noise {
			gaps = append(gaps, gap)
		}
	}
	slices.Sort(gaps)
	return gaps
}

// commonStep returns the greatest common divisor of the gaps between sorted values. A gap may be off by some
// noise. It returns 0 if there is no divisor that chance does not explain.
func commonStep(values []float64, noise float64, orders int) float64 {
	gaps := gapsBetween(values, noise)
	// Euclid's algorithm multiplies the error by the quotients. The gaps between the gaps have the same divisor
	// and are far shorter, and taking them only doubles the error. That is done up to some order.
	var short []float64
	level, shortNoise := gaps, noise
	for order := 0; order < orders && len(level) > 0; order++ {
		short = append(short, level[:min(len(level), 6)]...)
		if order < orders-1 {
			shortNoise *= 2
			level = gapsBetween(level, shortNoise)
		}
	}
	slices.Sort(short)
	if len(short) == 0 {
		return 0
	}
	all := append(short, gaps...)
	step, doubt, surprise := all[0], shortNoise, 0.0
	for n := 0; n < len(all); n++ {
		steps := math.RoundToEven(all[n] / step)
		rest, slack := math.Abs(all[n]-float64(steps*step)), shortNoise+float64(steps*doubt)
		switch {
		case slack > step/8:
			return 0
		case rest > slack:
			step, doubt, surprise, n = rest, slack, 0, -1
		// A linear profile has equal gaps too, so those are no evidence unless they are very small.
		case n > 0 && (all[n]-all[n-1] > 2*noise || noise < step*0x1p-20 && step < math.Abs(values[0])*0x1p-13):
			step, doubt = all[n]/steps, shortNoise/steps
			if n >= len(short) {
				surprise += roughLog2(step / (2 * slack))
			}
		}
	}
	if surprise < 3*leastSurprise { // Euclid's algorithm has tried many steps.
		return 0
	}
	return step
}

// evenStepsInFloat32 looks for values of 16 bits or fewer that were unpacked to float32. Its rounding blurs
// their ladder. But many neighbours are then about one step apart, and none are closer.
func evenStepsInFloat32(all []float64, shift float64) ladder {
	const rungs = 1 << 16
	for most := 2 * mostExamined; ; most *= 4 {
		values := distinctValues(all, most)
		if len(values) < 2 {
			return ladder{}
		}
		first, last := values[0], values[len(values)-1]
		blur := bitSpacing(max(math.Abs(first-shift), math.Abs(last-shift)), float32Bits)
		least := last - first
		for n := 1; n < len(values); n++ {
			least = min(least, values[n]-values[n-1])
		}
		if least < 2*blur || least < (last-first)/rungs-2*blur {
			return ladder{}
		}
		var count, total float64
		for n := 1; n < len(values); n++ {
			if gap := values[n] - values[n-1]; gap <= least+2*blur {
				count++
				total += gap
			}
		}
		// Were there no ladder, about so many gaps would be smaller than the least.
		expected := count * (least - blur) / (3 * blur)
		if count >= 5 && count+5 < float64(len(values)) && expected >= leastSurprise {
			return ladder{Precision{Single: true, Step: total / count}, roughLog2(total / count)}
		}
		if most >= len(all) {
			return sparseStepsInFloat32(values, blur)
		}
	}
}

// sparseStepsInFloat32 is for values that are too few to have neighbours one step apart.
func sparseStepsInFloat32(values []float64, blur float64) ladder {
	for _, noise := range []float64{1.5 * blur, 6 * blur, 48 * blur} {
		for orders := 1; orders <= 3; orders++ {
			if step := commonStep(values, noise, orders); step > 0 {
				return ladder{Precision{Single: true, Step: step}, roughLog2(step)}
			}
		}
	}
	return ladder{}
}
