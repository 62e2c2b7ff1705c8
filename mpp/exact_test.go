package mpp

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

const (
	tiny = math.SmallestNonzeroFloat64
	huge = math.MaxFloat64
)

// bigSum has enough bits to add any float64 values without rounding.
func bigSum(terms ...float64) *big.Float {
	sum := new(big.Float).SetPrec(4400)
	for _, x := range terms {
		sum.Add(sum, big.NewFloat(x))
	}
	return sum
}

func exactSum(terms ...float64) *Exact {
	var e Exact
	for _, x := range terms {
		e.Add(x)
	}
	return &e
}

// randomTerms returns values from a random band of exponents. Some have short
// mantissas, which make ties, and some cancel an earlier one.
func randomTerms(rng *rand.Rand, n int) []float64 {
	centre := rng.IntN(2200) - 70
	spread := 1 << rng.IntN(12)
	terms := make([]float64, n)
	for i := range terms {
		exponent := min(max(centre+rng.IntN(2*spread)-spread, 0), 0x7fe)
		mantissa := rng.Uint64() >> 12 &^ (1<<(rng.IntN(2)*rng.IntN(53)) - 1)
		terms[i] = math.Float64frombits(rng.Uint64()<<63 | uint64(exponent)<<52 | mantissa)
		if i > 0 && rng.IntN(3) == 0 {
			terms[i] = -terms[rng.IntN(i)]
		}
	}
	return terms
}

// checkExact compares the rounded forms of e with want, and then every bit.
func checkExact(t *testing.T, e *Exact, want *big.Float) {
	t.Helper()
	hi, _ := want.Float64()
	if got := e.Float64(); math.Float64bits(got) != math.Float64bits(hi) {
		t.Fatalf("Float64 = %x, want %x", got, hi)
	}
	pair := DoubleDouble{Hi: hi}
	if !math.IsInf(hi, 0) {
		pair.Lo, _ = bigSum().Sub(want, big.NewFloat(hi)).Float64()
	}
	if got := e.DoubleDouble(); got != pair {
		t.Fatalf("DoubleDouble = %x, want %x", got, pair)
	}
	words := e.Integers()
	units := new(big.Int) // The unit is 2^-1074.
	for _, d := range slices.Backward(words[:numDigits]) {
		units.Lsh(units, digitBits).Add(units, big.NewInt(d))
	}
	got := bigSum().SetInt(units)
	got.SetMantExp(got, -1074)
	if got.Cmp(want) != 0 {
		t.Fatalf("the integers hold %.40g, want %.40g", got, want)
	}
}

func TestExactRoundsOnceToNearestEven(t *testing.T) {
	for name, c := range map[string]struct {
		terms []float64
		want  float64
	}{
		"empty":                    {nil, 0},
		"tie, down":                {[]float64{1, 0x1p-53}, 1},
		"tie, up":                  {[]float64{1 + 0x1p-52, 0x1p-53}, 1 + 0x1p-51},
		"just above a tie":         {[]float64{1, 0x1p-53, tiny}, 1 + 0x1p-52},
		"just below a tie":         {[]float64{1 + 0x1p-52, 0x1p-53, -tiny}, 1 + 0x1p-52},
		"up to a power of two":     {[]float64{2, -tiny}, 2},
		"subnormal":                {[]float64{tiny, tiny, tiny}, 3 * tiny},
		"largest subnormal":        {[]float64{0x1p-1022, -tiny}, 0x1p-1022 - tiny},
		"smallest tie":             {[]float64{0x1p-1021, tiny}, 0x1p-1021},
		"cancellation":             {[]float64{huge, tiny, -huge}, tiny},
		"overflow":                 {[]float64{huge, huge}, math.Inf(1)},
		"overflow by a tie":        {[]float64{huge, 0x1p970}, math.Inf(1)},
		"just short of overflow":   {[]float64{huge, 0x1p970, -tiny}, huge},
		"overflow, and back again": {[]float64{huge, huge, huge, -huge, -huge}, huge},
	} {
		for _, sign := range []float64{1, -1} {
			var e Exact
			for _, x := range c.terms {
				e.Add(sign * x)
			}
			if got := e.Float64(); got != sign*c.want {
				t.Errorf("%s: got %x, want %x", name, got, sign*c.want)
			}
		}
	}
}

func TestExactSeesTheBitThatBreaksATie(t *testing.T) {
	for shift := range digitBits {
		one := math.Ldexp(1, shift)
		for below := 54; below < 200; below++ {
			got := exactSum(one, one*0x1p-53, math.Ldexp(one, -below)).Float64()
			if want := one * (1 + 0x1p-52); got != want {
				t.Fatalf("with a bit %d places down: got %x, want %x", below, got, want)
			}
		}
	}
}

func TestExactMatchesBigOverTheWholeRange(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 4000 {
		terms := randomTerms(rng, 1+rng.IntN(12))
		checkExact(t, exactSum(terms...), bigSum(terms...))
	}
}

func TestMergeAndSubtractLoseNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		terms := randomTerms(rng, 20)
		cut := rng.IntN(len(terms))
		a, b := terms[:cut], terms[cut:]
		sum, difference, other := exactSum(a...), exactSum(a...), exactSum(b...)
		sum.Merge(other)
		difference.Subtract(other)
		checkExact(t, sum, bigSum(terms...))
		checkExact(t, difference, bigSum().Sub(bigSum(a...), bigSum(b...)))
		checkExact(t, other, bigSum(b...))
	}
}

func TestNonFiniteTermsActAsInPlainAddition(t *testing.T) {
	values := []float64{1, math.Inf(1), math.Inf(-1), math.NaN()}
	for _, a := range values {
		for _, b := range values {
			merged, subtracted, restored := exactSum(a), exactSum(a), new(Exact)
			merged.Merge(exactSum(b))
			subtracted.Subtract(exactSum(-b))
			words := addWords(exactSum(a).Integers(), exactSum(b).Integers())
			if err := restored.SetIntegers(words); err != nil {
				t.Fatal(err)
			}
			sums := map[string]*Exact{
				"Add": exactSum(a, b), "Merge": merged, "Subtract": subtracted, "SetIntegers": restored,
			}
			for how, e := range sums {
				got, want := e.DoubleDouble(), a+b
				if got.Lo != 0 || got.Hi != want && (!math.IsNaN(got.Hi) || !math.IsNaN(want)) {
					t.Errorf("%s: %g + %g = %g", how, a, b, got)
				}
			}
		}
	}
}

// Doubling a sum 70 times is 2^70 additions, which no digit could hold.
func TestDigitsAreCarriedBeforeTheyOverflow(t *testing.T) {
	for _, x := range []float64{0x1.fffffffffffffp100, -0x1.fffffffffffffp-1000} {
		e, want := exactSum(x), bigSum(x)
		for range 70 {
			copied := *e
			e.Merge(&copied)
			e.Add(x)
			want.Add(want, want).Add(want, big.NewFloat(x))
			checkExact(t, e, want)
		}
	}
}

func TestAddCarriesAfterMaxPendingAdditions(t *testing.T) {
	const x = -0x1.fffffffffffffp7
	e := exactSum(x)
	for i := range e.words {
		e.words[i] *= maxPending - 1 // The digits are as if x had been added this many times.
	}
	e.Add(x)
	if e.words != e.Integers() {
		t.Error("the digits were not carried")
	}
	checkExact(t, e, bigSum(x*maxPending))
}

func addWords(a, b [ExactWords]int64) [ExactWords]int64 {
	for i := range a {
		a[i] += b[i]
	}
	return a
}

func TestIntegersAddAsTheirSumsDo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for range 300 {
		terms := randomTerms(rng, 24)
		var total [ExactWords]int64
		for part := range slices.Chunk(terms, 1+rng.IntN(len(terms))) {
			total = addWords(total, exactSum(part...).Integers())
		}
		e := exactSum(math.NaN(), 7)
		if err := e.SetIntegers(total); err != nil {
			t.Fatal(err)
		}
		checkExact(t, e, bigSum(terms...))
		if e.Integers() != exactSum(terms...).Integers() {
			t.Fatalf("equal sums of %x have different integers", terms)
		}
	}
}

func TestIntegersOfMaxRanksFit(t *testing.T) {
	words := exactSum(-tiny).Integers() // Every digit is at its limit.
	for i := range words {
		words[i] *= MaxRanks
	}
	var e Exact
	if err := e.SetIntegers(words); err != nil {
		t.Fatal(err)
	}
	checkExact(t, &e, bigSum(-tiny*MaxRanks))
}

func TestSetIntegersRefusesWordsOutOfRange(t *testing.T) {
	for name, words := range map[string][ExactWords]int64{
		"negative digit": {3: -1},
		"huge digit":     {3: math.MaxInt64},
		"huge top":       {numDigits - 1: MaxRanks + 1},
		"very low top":   {numDigits - 1: -MaxRanks - 1},
		"negative flag":  {wordNaN: -1},
		"huge flag":      {wordNegInf: MaxRanks + 1},
	} {
		e := exactSum(7)
		if err := e.SetIntegers(words); err == nil || e.Float64() != 7 {
			t.Errorf("%s: the error is %v, and 7 became %g", name, err, e.Float64())
		}
	}
}
