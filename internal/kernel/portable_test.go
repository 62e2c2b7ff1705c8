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

// addProductByTheDocs is the formula in the package's documentation, with each operation rounded by math/big.
func addProductByTheDocs(hi, lo, a, b float64) (newHi, newLo float64) {
	add := func(x, y float64) float64 { return rounded(x, 1, y) }
	p := rounded(a, b, 0)
	s := add(hi, p)
	t := add(s, -hi)
	lostFromHi := add(hi, -add(s, -t))
	return s, add(lo, add(lostFromHi, rounded(a, b, -t)))
}

func TestEveryBuildRoundsAsTheDocsSay(t *testing.T) {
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
						factors := [...]float64{Volume: 1, Heat: s.Temperature[n], Salt: s.Salinity[n]}
						hi, lo = addProductByTheDocs(hi, lo, s.Thickness[n], factors[sum])
					}
					if gotHi[c] != hi || gotLo[c] != lo {
						t.Fatalf("%v: sum %d of column %d is %x + %x, want %x + %x",
							isa, sum, c, gotHi[c], gotLo[c], hi, lo)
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
