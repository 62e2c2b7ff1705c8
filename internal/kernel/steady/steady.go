// Package steady has elementary functions whose bits are the same on every
// processor, which those of package math are not. Each is within two units in the last place.
package steady

import "math"

// The parts of pi/2 and of ln 2 that a float64 holds, and the rest.
const (
	quarterHi = 0x1.921fb54442d18p0
	quarterLo = math.Pi/2 - quarterHi
	ln2Hi     = 0x1.62e42fefa39efp-1
	ln2Lo     = math.Ln2 - ln2Hi
)

// taylor holds 1/n!.
var taylor = func() (c [19]float64) {
	factorial := 1.0
	for n := range c {
		factorial *= float64(max(n, 1))
		c[n] = 1 / factorial
	}
	return c
}()

// series returns the sum over m of x^m / (first + m step)!.
func series(x float64, first, step int) (sum float64) {
	for n := first + (len(taylor)-1-first)/step*step; n >= first; n -= step {
		sum = math.FMA(sum, x, taylor[n])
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
	k, r := reduce(x, quarterHi, quarterLo)
	k += quarters
	square := -r * r
	y := math.FMA(r*square, series(square, 3, 2), r)
	if k&1 != 0 {
		y = series(square, 0, 2)
	}
	if k&2 != 0 {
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
	k, r := reduce(x, ln2Hi, ln2Lo)
	return math.Ldexp(series(r, 0, 1), k)
}
