package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// reduceColumns reduces a row of wet columns that hold the given sums.
func reduceColumns(isa ISA, hi, lo []float64, area float64) *mpp.Exact {
	g := domain.Grid{Nx: len(hi), Ny: 1, Nz: 1}
	var b Block
	b.Load(domain.MaskOf(domain.NewField(g, 1.0)), domain.NewField(g, area), g.Box())
	c := Processor{ISA: isa}.NewColumns()
	c.Start(&b)
	toHi, toLo := c.Values(Heat)
	copy(toHi, hi)
	copy(toLo, lo)
	var total mpp.Exact
	c.Reduce(Heat, &total)
	return &total
}

// With unit areas nothing is rounded. Rows longer than a batch, of one sign and
// one exponent, leave the vector code the least room.
func TestReduceAddsExactlyAtEveryMagnitude(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 1))
	exponents := [][2]int{{0, 1}, {-80, 80}, {-1074, -1060}, {-1030, -1015}, {990, 1000}, {1005, 1024}, {-1074, 1024}}
	for _, e := range exponents {
		for _, n := range []int{1, 9, 512, 1301} {
			for _, signs := range [][]float64{{1}, {-1}, {1, -1}} {
				hi, lo := make([]float64, n), make([]float64, n)
				want := exactly(0)
				for i := range hi {
					hi[i] = signs[i%len(signs)] * math.Ldexp(1.99-rng.Float64()/8, e[0]+rng.IntN(e[1]-e[0]))
					lo[i] = hi[i] * 0x1p-54 * rng.Float64()
					want.Add(want, exactly(hi[i])).Add(want, exactly(lo[i]))
				}
				for isa := range Best() + 1 {
					got := reduceColumns(isa, hi, lo, 1)
					// Take the true sum away, one float64 at a time.
					for rest := exactly(0).Set(want); rest.Sign() != 0; {
						v, _ := rest.Float64()
						v = min(max(v, -math.MaxFloat64), math.MaxFloat64)
						got.Add(-v)
						rest.Sub(rest, exactly(v))
					}
					if miss := got.Float64(); miss != 0 {
						t.Fatalf("%v: %d columns with exponents %v are off by %g", isa, n, e, miss)
					}
				}
			}
		}
	}
}

func TestReduceKeepsTheRoundingErrorOfTheArea(t *testing.T) {
	const x = 1 + 0x1p-30
	for isa := range Best() + 1 {
		got := reduceColumns(isa, []float64{x}, []float64{0x1p-70}, x).DoubleDouble()
		if want := (mpp.DoubleDouble{Hi: 1 + 0x1p-29, Lo: 0x1p-60 + 0x1p-70 + 0x1p-100}); got != want {
			t.Errorf("%v: got %x, want %x", isa, got, want)
		}
	}
}

func TestReduceOfAColumnThatIsNotFiniteIsNaN(t *testing.T) {
	for isa := range Best() + 1 {
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.MaxFloat64} {
			for at := range 11 {
				hi := make([]float64, 11)
				hi[at] = bad
				if got := reduceColumns(isa, hi, nil, 2).Float64(); !math.IsNaN(got) {
					t.Fatalf("%v: twice %g in column %d gave %g", isa, bad, at, got)
				}
			}
		}
	}
}
