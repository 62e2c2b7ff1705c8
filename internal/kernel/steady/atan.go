package steady

import "math"

// Atan returns the arctangent [rad], to within a few units in the last place.
//
// It halves the angle three times, by tan(a/2) = t / (1 + sqrt(1 + t^2)), and then sums the Taylor series.
func Atan(t float64) float64 {
	if math.Abs(t) > 1 {
		return math.Copysign(halfPiHi, t) - Atan(1/t)
	}
	const halvings, terms = 3, 9
	for range halvings {
		t /= 1 + math.Sqrt(math.FMA(t, t, 1))
	}
	var sum float64
	for n := terms - 1; n >= 0; n-- {
		sum = math.FMA(sum, -t*t, 1/float64(2*n+1))
	}
	return float64(t*sum) * (1 << halvings)
}
