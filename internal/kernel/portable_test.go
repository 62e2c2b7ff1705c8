package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// rounded is a b + c with one rounding, by math/big, whose bits no compiler or processor changes.
func rounded(a, b, c float64) float64 {
	sum := exactly(a)
	x, _ := sum.Add(sum.Mul(sum, exactly(b)), exactly(c)).Float64()
	return x
}

func TestEveryBuildRoundsAsTheDocsSay(t *testing.T) {
	add := func(a, b float64) float64 { return rounded(a, 1, b) }
	rng := rand.New(rand.NewPCG(7, 7))
	for range 20 {
		s := newSample[float64](rng, -20, 20)
		s.Weighted = false
		for isa := range Best() + 1 {
			columns := Processor{ISA: isa}.NewColumns()
			columns.Start(&s.block)
			Add(columns, s.Slab)
			totals := s.run(isa, whole).totals
			for sum := range NumSums {
				var want mpp.Exact
				gotHi, gotLo := columns.Values(sum)
				for c, area := range s.block.Area()[:s.block.Len()] {
					var hi, lo float64
					for _, n := range s.wetCells(c) {
						a, b := s.Thickness[n], [...]float64{1, s.Temperature[n], s.Salinity[n]}[sum]
						next := add(hi, rounded(a, b, 0))
						step := add(next, -hi)
						hi, lo = next, add(lo, add(add(hi, -add(next, -step)), rounded(a, b, -step)))
					}
					if gotHi[c] != hi || gotLo[c] != lo {
						t.Fatalf("%v: sum %d of column %d is %x + %x, want %x + %x", isa, sum, c, gotHi[c], gotLo[c], hi, lo)
					}
					p := rounded(area, hi, 0)
					want.Add(p)
					want.Add(rounded(area, lo, rounded(area, hi, -p)))
				}
				if totals[sum] != want.Integers() {
					t.Fatalf("%v: total %d is\n%x, want\n%x", isa, sum, totals[sum], want.Integers())
				}
			}
		}
	}
}
