package model

import (
	"math"
	"testing"
)

func TestSineIsRightToTheLastPlaces(t *testing.T) {
	for degrees, want := range map[float64]float64{0: 0, 18: (math.Phi - 1) / 2, 30: 0.5, -45: -math.Sqrt2 / 2, 54: math.Phi / 2, 90: 1, 91: 1} {
		if got := sine(degrees); math.Abs(got-want) > 0x1p-51*math.Abs(want) {
			t.Errorf("the sine of %g degrees is %.17g, want %.17g", degrees, got, want)
		}
	}
}
