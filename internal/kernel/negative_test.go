package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func TestEveryISASeesOneNegativeThickness(t *testing.T) {
	t.Run("float64", func(t *testing.T) { testNegative[float64](t, math.SmallestNonzeroFloat64) })
	t.Run("float32", func(t *testing.T) { testNegative[float32](t, math.SmallestNonzeroFloat32) })
}

func testNegative[F domain.Float](t *testing.T, smallest F) {
	rng := rand.New(rand.NewPCG(2, 3))
	for range 200 {
		s := newSample[F](rng, 0, 6)
		for at := range s.Thickness {
			s.Thickness[at] = -1 // The dry cells stay so.
		}
		var wet []int
		for c := range s.block.Len() {
			wet = append(wet, s.wetCells(c)...)
		}
		if wet == nil {
			continue
		}
		for _, at := range wet {
			s.Thickness[at] = F(rng.IntN(3))
		}
		at := wet[rng.IntN(len(wet))]
		for _, thickness := range []F{0, F(math.Copysign(0, -1)), -smallest, -3} {
			s.Thickness[at] = thickness
			for isa := range Best() + 1 {
				c := Processor{ISA: isa}.NewColumns()
				c.Start(&s.block)
				if got := Add(c, s.Slab); got.Negative != (thickness < 0) || thickness == -3 && got.Thickness != 3 {
					t.Fatalf("%v: a thickness of %g gives %+v", isa, thickness, got)
				}
			}
		}
	}
}
