package field

import (
	"math"
	"slices"
)

// This file tries the ladders of the known ways of rounding. See evidence.go.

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
	isHalfWay bool // whether values take only every other rung
}

func fromOne(float64) int { return 1 }

func withDigits(n int) Precision { return Precision{Digits: n} }

// binaryDigitSpacing is the power of two below the spacing of some digits. Granular bit rounding takes its multiples.
func binaryDigitSpacing(x float64, digits int) float64 { return bitSpacing(digitSpacing(x, digits), 1) }

const bitsPerDigit = math.Ln10 / math.Ln2

var (
	significantBits = ladderKind{
		bitsEach: 1, first: fromOne, spacing: bitSpacing,
		precision: func(n int) Precision { return Precision{Bits: n} },
	}
	decimalSteps = ladderKind{
		bitsEach:  bitsPerDigit,
		first:     func(largest float64) int { return -wholeDigits(largest) },
		spacing:   func(_ float64, n int) float64 { return math.Pow10(-n) },
		precision: func(n int) Precision { return Precision{Step: math.Pow10(-n)} },
	}
	binarySteps = ladderKind{
		bitsEach:  1,
		first:     func(largest float64) int { return -int(math.Ceil(roughLog2(largest))) },
		spacing:   func(_ float64, n int) float64 { return math.Ldexp(1, -n) },
		precision: func(n int) Precision { return Precision{Step: math.Ldexp(1, -n)} },
	}
	significantDigits = ladderKind{bitsEach: bitsPerDigit, first: fromOne, spacing: digitSpacing, precision: withDigits}
	granular          = ladderKind{
		bitsEach: bitsPerDigit, first: fromOne, spacing: binaryDigitSpacing, precision: withDigits,
	}
	// Digit rounding takes the middles between the rungs of granular bit rounding.
	digitRounded = ladderKind{
		bitsEach: bitsPerDigit, first: fromOne, precision: withDigits, isHalfWay: true,
		spacing: func(x float64, n int) float64 { return binaryDigitSpacing(x, n) / 2 },
	}

	ladderKinds = []ladderKind{significantBits, decimalSteps, binarySteps, significantDigits, granular, digitRounded}
)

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
	if !slices.ContainsFunc(stored, func(x float64) bool { return !FitsFloat32(x) }) {
		if len(values) >= few { // The bits that float32 lacks are no evidence for any further ladder.
			best = fits[0].widest(significantBits, stored, largest)
			if best.Bits > 0 {
				best = best.or(fits[0].widest(digitRounded, stored, largest))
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
	if kind.isHalfWay && len(values) >= 4*few && n > kind.first(largest) {
		isElsewhere := func(x float64) bool { return x == 0 || isOff(x, n-1) || !isHalfWay(x, kind.spacing(x, n-1)) }
		if len(slices.DeleteFunc(slices.Clone(values), isElsewhere)) > len(values)*2/3 {
			n--
		}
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
		if isHalfWay(x, spacing) {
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

// isHalfWay reports whether x is an odd multiple of a spacing.
func isHalfWay(x, spacing float64) bool { return math.Abs(offRung(x, 2*spacing)) > spacing/2 }

// offRung returns how far x lies above the nearest multiple of a spacing.
func offRung(x, spacing float64) float64 {
	return x - float64(math.RoundToEven(x/spacing)*spacing)
}
