package mpp

import (
	"math"
	"math/bits"
)

// Float64 returns the sum, rounded to nearest with ties to even.
func (e *Exact) Float64() float64 { return e.DoubleDouble().Hi }

// DoubleDouble returns the rounded sum and the rounded remainder.
func (e *Exact) DoubleDouble() DoubleDouble {
	hasPosInf, hasNegInf := e.words[wordPosInf] != 0, e.words[wordNegInf] != 0
	switch {
	case e.words[wordNaN] != 0 || hasPosInf && hasNegInf:
		return DoubleDouble{Hi: math.NaN()}
	case hasPosInf:
		return DoubleDouble{Hi: math.Inf(1)}
	case hasNegInf:
		return DoubleDouble{Hi: math.Inf(-1)}
	}
	low, high := e.usedDigits()
	if low == numDigits {
		return DoubleDouble{}
	}
	high = min(high+2, numDigits) // Two more digits leave room for the carries.
	rest := *e
	rest.words[wordPending] = 0
	sign := rest.takeSign(low, high)
	hi := rest.round(low, high)
	if hi == 0 || math.IsInf(hi, 0) {
		return DoubleDouble{Hi: sign * hi}
	}
	rest.Add(-hi)
	restSign := sign * rest.takeSign(low, high)
	if lo := rest.round(low, high); lo != 0 {
		return DoubleDouble{sign * hi, restSign * lo}
	}
	return DoubleDouble{Hi: sign * hi}
}

// takeSign replaces the sum by its magnitude, with the digits carried, and returns
// its sign as 1 or -1. The sum must lie in the digits from low to high-1.
func (e *Exact) takeSign(low, high int) float64 {
	digits := e.words[low:high]
	carryDigits(digits)
	if digits[len(digits)-1] >= 0 {
		return 1
	}
	for i := range digits {
		digits[i] = -digits[i]
	}
	carryDigits(digits)
	return -1
}

// round returns the float64 nearest to the magnitude that takeSign has left.
func (e *Exact) round(low, high int) float64 {
	top := high - 1
	for top > low && e.words[top] == 0 {
		top--
	}
	if e.words[top] == 0 {
		return 0
	}
	top = max(top, 1)
	lead := uint64(e.words[top])<<digitBits | uint64(e.words[top-1])
	if top == 1 && lead < 1<<53 {
		// Up to 53 bits, the integer is its own bit pattern.
		return math.Float64frombits(lead)
	}
	zeros := bits.LeadingZeros64(lead)
	exponent := (top+1)*digitBits - zeros - 53
	if exponent >= nonFiniteExponent-1 {
		return math.Inf(1)
	}
	// Fill lead with the top 64 bits. Its last bit is also set if any lower bit is set.
	lead <<= zeros
	if top > 1 {
		next := uint64(e.words[top-2]) << zeros
		lead |= next >> digitBits
		below := next & digitMask
		for _, digit := range e.words[min(low, top-2) : top-2] {
			below |= uint64(digit)
		}
		lead |= min(below, 1)
	}
	// Keep 53 of the 64 bits, and round to nearest with ties to even.
	const droppedBits = 11
	const half = 1 << (droppedBits - 1)
	mantissa, dropped := lead>>droppedBits, lead&(1<<droppedBits-1)
	if dropped > half || dropped == half && mantissa&1 == 1 {
		mantissa++
	}
	// The mantissa's leading bit, and any carry out of it, raise the exponent.
	return math.Float64frombits(uint64(exponent)<<fractionBits + mantissa)
}
