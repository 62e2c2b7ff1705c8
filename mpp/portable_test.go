package mpp_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// Other tests compare these operations with math/big, within their error bounds. This
// one checks that every compiler and processor gives the same last bits.
func TestEveryBuildGivesTheSameBits(t *testing.T) {
	rng := rand.NewPCG(1, 2)
	digest := sha256.New()
	number := func() float64 {
		mantissa := float64(int64(rng.Uint64()) >> 10)
		exponent := int(rng.Uint64()%40) - 70
		return math.Ldexp(mantissa, exponent)
	}
	var sum mpp.Exact
	for range 2000 {
		x, y := number(), number()
		a, b := mpp.DoubleDouble{Hi: number()}.Mul(x), mpp.DoubleDouble{Hi: number()}.Div(y)
		sum.Add(x)
		_, _ = fmt.Fprintf(digest, "%x\n", []mpp.DoubleDouble{
			a, b, a.Add(b), a.Mul(y).Add(b.Neg()), b.Mul(x).Div(y), mpp.Total(a, b, a.Mul(x)), sum.DoubleDouble(),
		})
	}
	if got, want := fmt.Sprintf("%.8x", digest.Sum(nil)), "cd93590c4c82f4a6"; got != want {
		t.Errorf("the digest is %s, want %s; look for an a*b + c that lacks float64(a*b)", got, want)
	}
}
