// Package steady has functions that give the same bits on every processor, which those of package math do not.
// Sin, Cos and Exp are each within two units in the last place of the true value.
package steady

import "math"

// Each Hi is the part of pi/2 or of ln 2 that a float64 holds, and each Lo is the rest.
const (
	halfPiHi = 0x1.921fb54442d18p0
	halfPiLo = math.Pi/2 - halfPiHi
	ln2Hi    = 0x1.62e42fefa39efp-1
	ln2Lo    = math.Ln2 - ln2Hi
)

// inverseFactorials holds 1/n!.
var inverseFactorials = func() (c [19]float64) {
	factorial := 1.0
	for n := range c {
		factorial *= float64(max(n, 1))
		c[n] = 1 / factorial
	}
	return c
}()

// series returns the sum over m of x^m / (first + m step)!.
func series(x float64, first, step int) (sum float64) {
	last := first + (len(inverseFactorials)-1-first)/step*step
	for n := last; n >= first; n -= step {
		sum = math.FMA(sum, x, inverseFactorials[n])
	}
	return sum
}

// reduce splits x into whole units of hi + lo and a rest of at most half a unit.
func reduce(x, hi, lo float64) (units int, rest float64) {
	k := math.Round(x / hi)
	return int(k), math.FMA(-k, lo, math.FMA(-k, hi, x))
}

// sine returns sin(x + quarters pi/2).
func sine(x float64, quarters int) float64 {
	quadrant, rest := reduce(x, halfPiHi, halfPiLo)
	quadrant += quarters
	minusSquare := -rest * rest
	y := math.FMA(rest*minusSquare, series(minusSquare, 3, 2), rest) // This is sin(rest).
	if quadrant&1 != 0 {
		y = series(minusSquare, 0, 2) // This is cos(rest).
	}
	if quadrant&2 != 0 {
		return -y
	}
	return y
}

// Sin returns the sine of an angle of up to some thousands [rad].
func Sin(x float64) float64 { return sine(x, 0) }

// Cos returns the cosine of an angle of up to some thousands [rad].
func Cos(x float64) float64 { return sine(x, 1) }

// Exp returns e^x, for x of up to some thousands in size.
func Exp(x float64) float64 {
	doublings, rest := reduce(x, ln2Hi, ln2Lo)
	return math.Ldexp(series(rest, 0, 1), doublings)
}
