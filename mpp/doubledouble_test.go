package mpp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func randomPair(rng *rand.Rand) DoubleDouble {
	hi := math.Ldexp(rng.NormFloat64(), rng.IntN(120)-60)
	return DoubleDouble{hi, hi * 0x1p-54 * (rng.Float64() - 0.5)}
}

func TestDoubleDoubleArithmeticKeeps104Bits(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	for range 2000 {
		a, b := randomPair(rng), randomPair(rng)
		check := func(op string, got DoubleDouble, want *big.Float, scale float64) {
			difference, _ := want.Sub(want, bigSum(got.Hi, got.Lo)).Float64()
			if !(math.Abs(difference) <= 0x1p-104*math.Abs(scale)) || got.Hi+got.Lo != got.Hi {
				t.Fatalf("%s of %x and %x = %x, which is off by %x", op, a, b, got, difference)
			}
		}
		check("Add", a.Add(b), bigSum(a.Hi, a.Lo, b.Hi, b.Lo), math.Abs(a.Hi)+math.Abs(b.Hi))
		check("Mul", a.Mul(b.Hi), bigSum().Mul(bigSum(a.Hi, a.Lo), big.NewFloat(b.Hi)), a.Hi*b.Hi)
		check("Div", a.Div(b.Hi), bigSum().Quo(bigSum(a.Hi, a.Lo), big.NewFloat(b.Hi)), a.Hi/b.Hi)
		check("Neg", a.Neg(), bigSum(-a.Hi, -a.Lo), 0)
	}
}

func TestDDPDDOfTwoFloatsIsExact(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for range 2000 {
		a, b := randomPair(rng).Hi, randomPair(rng).Hi
		got := DoubleDouble{Hi: a}.Add(DoubleDouble{Hi: b})
		if got.Hi != a+b || bigSum(got.Hi, got.Lo).Cmp(bigSum(a, b)) != 0 {
			t.Fatalf("%x + %x = %x", a, b, got)
		}
	}
}

func TestTotalSurvivesAnyCancellation(t *testing.T) {
	got := Total(DoubleDouble{0x1p900, 0x1p500}, DoubleDouble{1, 0x1p-700}, DoubleDouble{-0x1p900, -0x1p500})
	if want := (DoubleDouble{1, 0x1p-700}); got != want {
		t.Errorf("got %x, want %x", got, want)
	}
}
