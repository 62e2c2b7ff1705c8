package steady

import (
	"math"
	"math/big"
	"testing"
)

// exact sums the terms x^n/n!, each with the sign that n mod 4 picks.
func exact(x float64, signs [4]float64) float64 {
	sum := new(big.Float).SetPrec(400)
	term := big.NewFloat(1).SetPrec(400)
	for n := range 150 {
		sum.Add(sum, new(big.Float).Mul(term, big.NewFloat(signs[n%4])))
		term.Quo(term.Mul(term, big.NewFloat(x)), big.NewFloat(float64(n+1)))
	}
	y, _ := sum.Float64()
	return y
}

func TestFunctionsAreWithinTwoUnits(t *testing.T) {
	for _, c := range []struct {
		name  string
		f     func(float64) float64
		signs [4]float64
	}{
		{"Sin", Sin, [4]float64{0, 1, 0, -1}},
		{"Cos", Cos, [4]float64{1, 0, -1, 0}},
		{"Exp", Exp, [4]float64{1, 1, 1, 1}},
	} {
		for degrees := -1980.0; degrees <= 1980; degrees += 11.25 {
			x := degrees * (math.Pi / 180)
			if got, want := c.f(x), exact(x, c.signs); !(math.Abs(got-want) <= 0x1p-52*math.Abs(want)) {
				t.Errorf("%s(%v) is %v, want %v", c.name, x, got, want)
			}
		}
	}
}

// SplitMix64 adds a fixed increment to its state, and returns the finaliser of that.
func TestMixGivesTheFirstNumberOfSplitMix64(t *testing.T) {
	if got := Mix(0x9e3779b97f4a7c15); got != 0xe220a8397b1dcdaf {
		t.Errorf("got %#x", got)
	}
}
