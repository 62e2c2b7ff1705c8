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

// eachLength calls f with lengths that cover several whole vectors and every remainder.
func eachLength(f func(random *rand.Rand, n int)) {
	random := rand.New(rand.NewPCG(1, 2))
	for n := range 140 {
		f(random, n)
	}
}

func filled[T element](n int, next func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = next()
	}
	return values
}

func randomBytes(random *rand.Rand, n int) []byte {
	return filled(n, func() byte { return byte(random.Uint32()) })
}

func randomFloats[T float32 | float64](random *rand.Rand, n int) []T {
	special := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 1e-44, -1e-44, 1e20, 2}
	return filled(n, func() T {
		if random.IntN(3) == 0 {
			return T(special[random.IntN(len(special))])
		}
		return T(random.NormFloat64())
	})
}

// expect runs f on an unaligned copy of before, and checks each value. The guard values round the copy must
// stay as they are.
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
		bothNaN := math.IsNaN(wanted) && math.IsNaN(float64(got))
		if math.Float64bits(float64(got)) != math.Float64bits(wanted) && !bothNaN {
			t.Fatalf("value %d of %d is %v, want %v", i-margin, len(before), got, wanted)
		}
	}
}

func TestUnshuffleMatchesItsFormula(t *testing.T) {
	eachLength(func(random *rand.Rand, n int) {
		for _, size := range []int{1, 2, 4, 8} {
			stride := n + random.IntN(9)
			src := randomBytes(random, (size-1)*stride+n)
			want := func(i int) byte { return src[i%size*stride+i/size] }
			expect(t, randomBytes(random, size*n), want, func(dst []byte) { Unshuffle(dst, src, size, stride) })
		}
	})
}

func TestSwapReversesEachElement(t *testing.T) {
	eachLength(func(random *rand.Rand, n int) {
		for _, size := range []int{1, 2, 4, 8} {
			x := randomBytes(random, size*n)
			want := func(i int) byte { return x[i/size*size+size-1-i%size] }
			expect(t, x, want, func(x []byte) { Swap(x, size) })
		}
	})
}

func TestConversionsAreExact(t *testing.T) {
	eachLength(func(random *rand.Rand, n int) {
		floats := randomFloats[float32](random, n)
		wantWide := func(i int) float64 { return float64(floats[i]) }
		expect(t, randomFloats[float64](random, n), wantWide, func(dst []float64) { Widen(dst, floats) })

		bytes := filled(n, func() int8 { return int8(random.Uint32()) })
		wantFloat := func(i int) float32 { return float32(bytes[i]) }
		expect(t, randomFloats[float32](random, n), wantFloat, func(dst []float32) { FromBytes(dst, bytes) })
	})
}

func TestMarkPositiveSetsOneBitStrictlyInsideTheRange(t *testing.T) {
	const limit = 2
	eachLength(func(random *rand.Rand, n int) {
		flags := randomBytes(random, n)
		x := randomFloats[float32](random, n)
		bit := uint8(1) << (n % 8)
		want := func(i int) byte {
			if x[i] > 0 && x[i] < limit {
				return flags[i] | bit
			}
			return flags[i]
		}
		expect(t, flags, want, func(flags []byte) { MarkPositive(flags, x, bit, limit) })
	})
}

func TestMultiplyMatchesThePlainProduct(t *testing.T) {
	eachLength(func(random *rand.Rand, n int) {
		x := randomFloats[float64](random, n)
		factors := randomFloats[float64](random, n)
		want := func(i int) float64 { return x[i] * factors[i] }
		expect(t, x, want, func(x []float64) { Multiply(x, factors) })
	})
}
