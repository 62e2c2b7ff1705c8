package mpp

import (
	"errors"
	"math"
	"math/bits"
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
	var c int64
	for i := range numDigits - 1 {
		c += e.w[i]
		e.w[i] = c & digitMask
		c >>= digitBits
	}
	e.w[numDigits-1] += c
	e.w[wordLoad] = 0
	for i := wordNaN; i < ExactWords; i++ {
		e.w[i] = min(e.w[i], 1)
	}
}

// Float64 returns the sum, rounded to nearest with ties to even.
func (e *Exact) Float64() float64 {
	switch pos, neg := e.w[wordPosInf] != 0, e.w[wordNegInf] != 0; {
	case e.w[wordNaN] != 0 || pos && neg:
		return math.NaN()
	case pos:
		return math.Inf(1)
	case neg:
		return math.Inf(-1)
	}
	m := *e
	m.carry()
	if m.w[numDigits-1] >= 0 {
		return m.round()
	}
	m.negate()
	m.carry()
	return -m.round()
}

// round converts a canonical sum that is not negative.
func (e *Exact) round() float64 {
	top := numDigits - 1
	for top > 1 && e.w[top] == 0 {
		top--
	}
	lead := uint64(e.w[top])<<digitBits | uint64(e.w[top-1])
	if top == 1 && lead < 1<<53 {
		// Up to 53 bits, the integer is its own bit pattern.
		return math.Float64frombits(lead)
	}
	zeros := bits.LeadingZeros64(lead)
	exponent := (top+1)*digitBits - zeros - 53
	if exponent >= 0x7fe {
		return math.Inf(1)
	}
	// Fill 64 bits, and let the last of them stand for all that lies below.
	lead <<= zeros
	if top > 1 {
		next := uint64(e.w[top-2]) << zeros
		lead |= next >> digitBits
		below := next & digitMask
		for _, d := range e.w[:top-2] {
			below |= uint64(d)
		}
		lead |= min(below, 1)
	}
	mantissa, dropped := lead>>11, lead&(1<<11-1)
	if dropped > 1<<10 || dropped == 1<<10 && mantissa&1 == 1 {
		mantissa++
	}
	// The mantissa's leading bit, and any carry out of it, raise the exponent.
	return math.Float64frombits(uint64(exponent)<<52 + mantissa)
}

// DoubleDouble returns the rounded sum and the rounded remainder.
func (e *Exact) DoubleDouble() DoubleDouble {
	hi := e.Float64()
	if hi == 0 || math.IsInf(hi, 0) || math.IsNaN(hi) {
		return DoubleDouble{Hi: hi}
	}
	rest := *e
	rest.Add(-hi)
	return DoubleDouble{hi, rest.Float64()}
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
	for i, d := range w {
		lowest, highest := int64(0), int64(MaxRanks)<<digitBits
		if i >= numDigits-1 {
			highest = MaxRanks
		}
		if i == numDigits-1 {
			lowest = -MaxRanks
		}
		if d < lowest || d > highest {
			return errors.New("mpp: the integers are not the form of an exact sum")
		}
	}
	e.w = w
	e.carry()
	return nil
}
