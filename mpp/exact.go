package mpp

import (
	"errors"
	"math"
)

// Every finite float64 is a whole multiple of 2^-1074 and smaller than 2^1024,
// so a sum of them is a 2098-bit integer in those units, plus room to grow. It
// is held in base 2^32 with each digit in an int64. The 31 spare bits let
// digits be added one by one, with the carries left for later.
const (
	digitBits = 32
	digitMask = 1<<digitBits - 1
	numDigits = 68

	// Words that follow the digits.
	wordLoad   = numDigits // no digit is larger than (load + 1) 2^32
	wordNaN    = numDigits + 1
	wordPosInf = numDigits + 2
	wordNegInf = numDigits + 3

	maxLoad = 1 << 29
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
	w [ExactWords]int64
}

// Add adds x to the sum.
func (e *Exact) Add(x float64) {
	b := math.Float64bits(x)
	exponent := uint(b>>52) & 0x7ff
	mantissa := b & (1<<52 - 1)
	switch exponent {
	case 0x7ff:
		e.addNonFinite(x)
		return
	case 0: // subnormal
	default:
		mantissa |= 1 << 52
		exponent--
	}
	d, shift := exponent/digitBits, exponent%digitBits
	sign := int64(b)>>63 | 1
	upper := mantissa >> (digitBits - shift)
	e.w[d] += sign * int64(mantissa<<shift&digitMask)
	e.w[d+1] += sign * int64(upper&digitMask)
	e.w[d+2] += sign * int64(upper>>digitBits)
	e.addLoad(1)
}

func (e *Exact) addNonFinite(x float64) {
	switch {
	case x > 0:
		e.w[wordPosInf] = 1
	case x < 0:
		e.w[wordNegInf] = 1
	default:
		e.w[wordNaN] = 1
	}
}

func (e *Exact) addLoad(n int64) {
	if e.w[wordLoad] += n; e.w[wordLoad] >= maxLoad {
		e.carry()
	}
}

// Merge adds the sum o.
func (e *Exact) Merge(o *Exact) {
	for i := range numDigits {
		e.w[i] += o.w[i]
	}
	for i := wordNaN; i < ExactWords; i++ {
		e.w[i] |= o.w[i]
	}
	e.addLoad(o.w[wordLoad] + 1)
}

// Subtract takes away the sum o.
func (e *Exact) Subtract(o *Exact) {
	negated := *o
	negated.negate()
	e.Merge(&negated)
}

func (e *Exact) negate() {
	for i := range numDigits {
		e.w[i] = -e.w[i]
	}
	e.w[wordPosInf], e.w[wordNegInf] = e.w[wordNegInf], e.w[wordPosInf]
}

// carry puts the sum in its one canonical form: every digit in [0, 2^32) but
// the top one, which holds the sign.
func (e *Exact) carry() {
	if low, _ := e.span(); low < numDigits {
		carry(e.w[low:numDigits])
	}
	e.w[wordLoad] = 0
	for i := wordNaN; i < ExactWords; i++ {
		e.w[i] = min(e.w[i], 1)
	}
}

// carry leaves all but the last of some digits in [0, 2^32).
func carry(digits []int64) {
	var c int64
	for i, d := range digits[:len(digits)-1] {
		c += d
		digits[i] = c & digitMask
		c >>= digitBits
	}
	digits[len(digits)-1] += c
}

// span returns a range outside which the digits are zero. Most sums use few.
func (e *Exact) span() (low, high int) {
	zero := func(i int) bool { return e.w[i]|e.w[i+1]|e.w[i+2]|e.w[i+3] == 0 }
	for low < numDigits && zero(low) {
		low += 4
	}
	for high = numDigits; high > low && zero(high-4); {
		high -= 4
	}
	return low, high
}

// Integers returns the sum as integers. Equal sums give equal integers, and
// the element-wise total of up to [MaxRanks] of them is the form of their sum.
func (e *Exact) Integers() [ExactWords]int64 {
	m := *e
	m.carry()
	return m.w
}

// SetIntegers sets e from the result of [Exact.Integers], or a total of such.
func (e *Exact) SetIntegers(w [ExactWords]int64) error {
	var outside bool
	for _, d := range w[:numDigits-1] {
		outside = outside || uint64(d) > MaxRanks<<digitBits
	}
	for _, d := range w[numDigits:] {
		outside = outside || uint64(d) > MaxRanks
	}
	if top := w[numDigits-1]; outside || top < -MaxRanks || top > MaxRanks {
		return errors.New("mpp: the integers are not the form of an exact sum")
	}
	e.w = w
	e.carry()
	return nil
}
