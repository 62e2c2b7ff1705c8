package mpp

import (
	"errors"
	"math"
)

// Every finite float64 is a whole multiple of 2^-1074 and is smaller than 2^1024.
// A sum of them is therefore a 2098-bit integer in units of 2^-1074, plus room to
// grow. That integer is held in base 2^32, lowest digit first, with each digit in an
// int64. The 31 spare bits let digits be added one by one, and carried later.
const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	numDigits = 68
)

// These words follow the digits.
const (
	// wordPending counts the additions since the last carry. No digit is larger
	// than (pending + 1) 2^32.
	wordPending = numDigits

	// Each of these flags is not zero if the sum holds such a term.
	wordNaN    = numDigits + 1
	wordPosInf = numDigits + 2
	wordNegInf = numDigits + 3
)

// maxPending is the number of additions after which the digits are carried.
const maxPending = 1 << 29

// These constants describe the bits of a float64.
const (
	fractionBits      = 52
	nonFiniteExponent = 0x7ff // NaN and the infinities have every bit of the exponent set.
)

const (
	// ExactWords is the length of the integer form of an [Exact].
	ExactWords = numDigits + 4

	// MaxRanks is how many integer forms may be added without overflow.
	MaxRanks = 1 << 30
)

// An Exact is a sum of float64 values with no rounding error and no overflow.
// NaN and infinities propagate as in ordinary addition. The zero value is
// zero, and an Exact may be copied.
type Exact struct {
	words [ExactWords]int64
}

// Add adds x to the sum.
func (e *Exact) Add(x float64) {
	pattern := math.Float64bits(x)
	exponent := uint(pattern>>fractionBits) & nonFiniteExponent
	mantissa := pattern & (1<<fractionBits - 1)
	switch exponent {
	case nonFiniteExponent:
		e.addNonFinite(x)
		return
	case 0: // A subnormal number has no implicit leading bit.
	default:
		mantissa |= 1 << fractionBits
		exponent--
	}
	// The size of x is mantissa * 2^exponent units, which covers at most three digits.
	digit, shift := exponent/digitBits, exponent%digitBits
	sign := int64(pattern)>>63 | 1 // This is -1 or +1.
	upper := mantissa >> (digitBits - shift)
	e.words[digit] += sign * int64(mantissa<<shift&digitMask)
	e.words[digit+1] += sign * int64(upper&digitMask)
	e.words[digit+2] += sign * int64(upper>>digitBits)
	e.addPending(1)
}

func (e *Exact) addNonFinite(x float64) {
	switch {
	case x > 0:
		e.words[wordPosInf] = 1
	case x < 0:
		e.words[wordNegInf] = 1
	default:
		e.words[wordNaN] = 1
	}
}

// addPending counts n additions, and carries before a digit can overflow.
func (e *Exact) addPending(n int64) {
	e.words[wordPending] += n
	if e.words[wordPending] >= maxPending {
		e.carry()
	}
}

// Merge adds the sum o.
func (e *Exact) Merge(o *Exact) {
	for i := range numDigits {
		e.words[i] += o.words[i]
	}
	for i := wordNaN; i < ExactWords; i++ {
		e.words[i] |= o.words[i]
	}
	e.addPending(o.words[wordPending] + 1)
}

// Subtract takes away the sum o.
func (e *Exact) Subtract(o *Exact) {
	negated := *o
	negated.negate()
	e.Merge(&negated)
}

func (e *Exact) negate() {
	for i := range numDigits {
		e.words[i] = -e.words[i]
	}
	e.words[wordPosInf], e.words[wordNegInf] = e.words[wordNegInf], e.words[wordPosInf]
}

// carry puts the sum in its canonical form. The top digit then holds the sign,
// and every other digit is in [0, 2^32).
func (e *Exact) carry() {
	if low, _ := e.usedDigits(); low < numDigits {
		carryDigits(e.words[low:numDigits])
	}
	e.words[wordPending] = 0
	for i := wordNaN; i < ExactWords; i++ {
		e.words[i] = min(e.words[i], 1)
	}
}

// carryDigits propagates carries upward, so that all digits but the last are in [0, 2^32).
func carryDigits(digits []int64) {
	var carried int64
	for i, digit := range digits[:len(digits)-1] {
		carried += digit
		digits[i] = carried & digitMask
		carried >>= digitBits
	}
	digits[len(digits)-1] += carried
}

// usedDigits returns a range outside which the digits are zero. Most sums use few digits.
func (e *Exact) usedDigits() (low, high int) {
	fourAreZero := func(i int) bool { return e.words[i]|e.words[i+1]|e.words[i+2]|e.words[i+3] == 0 }
	for low < numDigits && fourAreZero(low) {
		low += 4
	}
	high = numDigits
	for high > low && fourAreZero(high-4) {
		high -= 4
	}
	return low, high
}

// Integers returns the sum as integers. Equal sums give equal integers, and
// the element-wise total of up to [MaxRanks] of them is the form of their sum.
func (e *Exact) Integers() [ExactWords]int64 {
	canonical := *e
	canonical.carry()
	return canonical.words
}

// SetIntegers sets e from a result of [Exact.Integers], or from a total of such results.
func (e *Exact) SetIntegers(w [ExactWords]int64) error {
	if !isIntegerForm(&w) {
		return errors.New("mpp: the integers are not the form of an exact sum")
	}
	e.words = w
	e.carry()
	return nil
}

// isIntegerForm reports whether every word is in the range that a total of up to
// MaxRanks canonical forms can reach. Only the top digit may be negative.
func isIntegerForm(words *[ExactWords]int64) bool {
	for _, digit := range words[:numDigits-1] {
		if uint64(digit) > MaxRanks<<digitBits {
			return false
		}
	}
	for _, count := range words[numDigits:] {
		if uint64(count) > MaxRanks {
			return false
		}
	}
	top := words[numDigits-1]
	return -MaxRanks <= top && top <= MaxRanks
}
