package steady

import (
	"math"
	"testing"
)

func TestAtanAgreesWithPackageMath(t *testing.T) {
	for x := 1e-12; x < 1e12; x *= 1.1 {
		for _, x := range []float64{x, -x} {
			if got, want := Atan(x), math.Atan(x); !(math.Abs(got-want) <= 0x1p-50*math.Abs(want)) {
				t.Errorf("Atan(%v) is %v, want %v", x, got, want)
			}
		}
	}
}
