package recode

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type element interface {
	uint8 | int8 | float32 | float64
}

const guard = 77

// eachLength covers several whole vectors and every remainder.
func eachLength(f func(rng *rand.Rand, n int)) {
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range 140 {
		f(rng, n)
	}
}

func filled[T element](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

func anyBytes(rng *rand.Rand, n int) []byte {
	return filled(n, func() byte { return byte(rng.Uint32()) })
}

func anyFloats[T float32 | float64](rng *rand.Rand, n int) []T {
	special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1e-44, -1e-44, 1e20, 2}
	return filled(n, func() T {
		if rng.IntN(3) == 0 {
			return T(special[rng.IntN(len(special))])
		}
		return T(rng.NormFloat64())
	})
}

// expect runs f on an unaligned copy of before, with guard values round it.
func expect[T element](t *testing.T, before []T, want func(i int) T, f func([]T)) {
	t.Helper()
	const margin = 37
	edge := slices.Repeat([]T{guard}, margin)
	all := slices.Concat(edge, before, edge)
	f(all[margin : margin+len(before)])
	for i, got := range all {
		wanted := float64(guard)
		if i >= margin && i < margin+len(before) {
			wanted = float64(want(i - margin))
		}
		if math.Float64bits(float64(got)) != math.Float64bits(wanted) && (!math.IsNaN(wanted) || !math.IsNaN(float64(got))) {
			t.Fatalf("value %d of %d is %v, want %v", i-margin, len(before), got, wanted)
		}
	}
}

func TestUnshuffleMatchesItsFormula(t *testing.T) {
	eachLength(func(rng *rand.Rand, n int) {
		for _, size := range []int{1, 2, 4, 8} {
			stride := n + rng.IntN(9)
			src := anyBytes(rng, (size-1)*stride+n)
			expect(t, anyBytes(rng, size*n), func(i int) byte { return src[i%size*stride+i/size] }, func(dst []byte) { Unshuffle(dst, src, size, stride) })
		}
	})
}

func TestSwapReversesEachElement(t *testing.T) {
	eachLength(func(rng *rand.Rand, n int) {
		for _, size := range []int{1, 2, 4, 8} {
			x := anyBytes(rng, size*n)
			expect(t, x, func(i int) byte { return x[i/size*size+size-1-i%size] }, func(x []byte) { Swap(x, size) })
		}
	})
}

func TestConversionsAreExact(t *testing.T) {
	eachLength(func(rng *rand.Rand, n int) {
		floats, bytes := anyFloats[float32](rng, n), filled(n, func() int8 { return int8(rng.Uint32()) })
		expect(t, anyFloats[float64](rng, n), func(i int) float64 { return float64(floats[i]) }, func(dst []float64) { Widen(dst, floats) })
		expect(t, anyFloats[float32](rng, n), func(i int) float32 { return float32(bytes[i]) }, func(dst []float32) { FromBytes(dst, bytes) })
	})
}

func TestMarkPositiveSetsOneBitStrictlyInsideTheRange(t *testing.T) {
	eachLength(func(rng *rand.Rand, n int) {
		flags, x, bit := anyBytes(rng, n), anyFloats[float32](rng, n), uint8(1)<<(n%8)
		expect(t, flags, func(i int) byte {
			if x[i] > 0 && x[i] < 2 {
				return flags[i] | bit
			}
			return flags[i]
		}, func(flags []byte) { MarkPositive(flags, x, bit, 2) })
	})
}

func TestMultiplyMatchesThePlainProduct(t *testing.T) {
	eachLength(func(rng *rand.Rand, n int) {
		x, by := anyFloats[float64](rng, n), anyFloats[float64](rng, n)
		expect(t, x, func(i int) float64 { return x[i] * by[i] }, func(x []float64) { Multiply(x, by) })
	})
}
