package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

func TestStagedSumsOfASlabAgreeWithTheFusedOnes(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for range 50 {
		s := newSample[float64](rng, 0, 1)
		c := Processor{ISA: Best()}.NewColumns()
		c.Start(&s.block)
		staged := NewStagedSums(c)
		Add(c, s.Slab)
		AddStaged(staged, s.Slab)

		// The staged form rounds each term twice. No term is larger than the largest area of a sample.
		const largestTerm = 1001
		bound := 0x1p-52 * largestTerm * float64(s.mask.Count())
		for sum := range NumSums {
			var fused mpp.Exact
			c.Reduce(sum, &fused)
			if miss := mpp.Total(staged.Totals[sum], fused.DoubleDouble().Neg()).Hi; !(math.Abs(miss) <= bound) {
				t.Fatalf("sum %d is off by %g, where %g is allowed", sum, miss, bound)
			}
		}
	}
}
