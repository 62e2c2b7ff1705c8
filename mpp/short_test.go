package mpp

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestShortFormsAddAsTheirSumsDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 1))
	for range 300 {
		var all []float64
		var total, words [ShortWords]int64
		ranks := 1 + rng.IntN(5)
		for range ranks {
			terms := make([]float64, rng.IntN(4))
			for n := range terms {
				terms[n] = math.Ldexp(rng.Float64()-0.5, 265-rng.IntN(1+rng.IntN(1340)))
			}
			all = append(all, terms...)
			if !exactSum(terms...).PutShort(&words) {
				t.Fatalf("%v does not fit", terms)
			}
			for n, word := range words {
				total[n] += word
			}
		}
		var sum Exact
		if err := sum.SetShort(&total, ranks); err != nil {
			t.Fatal(err)
		}
		checkExact(t, &sum, bigSum(all...))
	}
}

func TestShortFormsOfMaxRanksFit(t *testing.T) {
	for _, x := range []float64{0x1.fffffffffffffp200, -0x1p-1074} {
		var words [ShortWords]int64
		exactSum(x).PutShort(&words)
		for n := range words {
			words[n] *= MaxRanks
		}
		var sum Exact
		if err := sum.SetShort(&words, MaxRanks); err != nil || sum.Float64() != x*MaxRanks {
			t.Errorf("%g on every rank gives %g and %v", x, sum.Float64(), err)
		}
	}
}

func TestWhatTheShortFormCannotHoldIsRefused(t *testing.T) {
	var words [ShortWords]int64
	for _, x := range []float64{0x1p270, -0x1p271, math.NaN(), math.Inf(-1)} {
		if exactSum(1, x).PutShort(&words) {
			t.Errorf("it holds %g", x)
		}
	}
	if new(Exact).SetShort(&[ShortWords]int64{3: 1 << 34}, 2) == nil {
		t.Error("it takes a digit that two ranks cannot have made")
	}
}
