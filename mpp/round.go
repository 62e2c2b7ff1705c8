package mpp

import (
	"math"
	"math/bits"
)

// Float64 returns the sum, rounded to nearest with ties to even.
func (e *Exact) Float64() float64 { return e.DoubleDouble().Hi }

// DoubleDouble returns the rounded sum and the rounded remainder.
func (e *Exact) DoubleDouble() DoubleDouble {
	switch pos, neg := e.w[wordPosInf] != 0, e.w[wordNegInf] != 0; {
	case e.w[wordNaN] != 0 || pos && neg:
		return DoubleDouble{Hi: math.NaN()}
	case pos:
		return DoubleDouble{Hi: math.Inf(1)}
	case neg:
		return DoubleDouble{Hi: math.Inf(-1)}
	}
	low, high := e.span()
	if low == numDigits {
		return DoubleDouble{}
	}
	high = min(high+2, numDigits) // with room for the carries
	m := *e
	m.w[wordLoad] = 0
	sign := m.takeSign(low, high)
	hi := m.round(low, high)
	if hi == 0 || math.IsInf(hi, 0) {
		return DoubleDouble{Hi: sign * hi}
	}
	m.Add(-hi)
	restSign := sign * m.takeSign(low, high)
	if lo := m.round(low, high); lo != 0 {
		return DoubleDouble{sign * hi, restSign * lo}
	}
	return DoubleDouble{Hi: sign * hi}
}

// takeSign replaces a sum that lies in a range of digits by its magnitude, carried.
func (e *Exact) takeSign(low, high int) float64 {
	digits := e.w[low:high]
	if carry(digits); digits[len(digits)-1] >= 0 {
		return 1
	}
	for i := range digits {
		digits[i] = -digits[i]
	}
	carry(digits)
	return -1
}

// round converts what takeSign has left.
func (e *Exact) round(low, high int) float64 {
	top := high - 1
	for top > low && e.w[top] == 0 {
		top--
	}
	if e.w[top] == 0 {
		return 0
	}
	top = max(top, 1)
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
		for _, d := range e.w[min(low, top-2) : top-2] {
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
