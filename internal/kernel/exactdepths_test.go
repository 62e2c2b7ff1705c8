package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// setThickness gives every wet cell a thickness.
func (s *sample[F]) setThickness(thickness func() F) {
	for c := range s.block.Len() {
		for _, at := range s.wetCells(c) {
			s.Thickness[at] = thickness()
		}
	}
}

// The AVX2 kernel adds thicknesses plainly while that is exact. These lie on both sides of each of its limits, and
// have their last bits set.
func TestThicknessesAtTheLimitsOfExactSumsKeepTheirBits(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 1))
	below := func(x float32) float32 { return math.Nextafter32(x, 0) }
	usual := []float32{0, below(0x1p-11), 1.1, 200.3, below(0x1p14), below(0x1p14), below(0x1p14), below(0x1p14)}
	odd := []float32{below(0x1p-12), below(0x1p-20), 1e-10, 1e-44, below(0x1p19), 1e18, -3.3}
	for n := range 600 {
		s := newSample[float32](rng, -3, 6)
		s.Weighted = false
		s.setThickness(func() float32 {
			if n%3 > 0 && rng.IntN(100) == 0 {
				return odd[rng.IntN(len(odd))]
			}
			return usual[rng.IntN(len(usual))]
		})
		s.checkBits(t, rng, s.run(Portable, whole))
	}
}

func TestPeakRevealsABadTracerBesideUsualThicknesses(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 2))
	for range 200 {
		s := newSample[float32](rng, 0, 6)
		s.Weighted = false
		s.setThickness(func() float32 { return float32(rng.IntN(3)) })
		cells := s.wetCells(rng.IntN(s.block.Len()))
		if cells == nil {
			continue
		}
		bad := float32([]float64{-0x1p70, math.NaN(), math.Inf(-1)}[rng.IntN(3)])
		s.arrays()[1+rng.IntN(2)][cells[rng.IntN(len(cells))]] = bad
		s.checkPeak(t, bad)
	}
}

// Twenty-three of the thickest cells are too deep for the last bit of the thinnest.
func TestAColumnTooDeepForAnExactSumKeepsItsErrorTerm(t *testing.T) {
	g := domain.Grid{Nx: 8, Ny: 1, Nz: 24}
	var b Block
	b.Load(domain.MaskOf(domain.NewField(g, 1.0)), domain.NewField(g.Surface(), 1.0), g.Box())
	cells := domain.NewField[float32](g, 0x1p14).Data
	cells[len(cells)-1] = 0x1p-12 + 0x1p-35
	for isa := range Best() + 1 {
		c := Processor{ISA: isa}.NewColumns()
		c.Start(&b)
		Add(c, Slab[float32]{Thickness: cells, Temperature: cells, Salinity: cells, Stride: g.Nx, Levels: g.Nz})
		if hi, lo := c.Values(Volume); hi[7] != 23*0x1p14+0x1p-12 || lo[7] != 0x1p-35 {
			t.Errorf("%v: the depth is %x + %x", isa, hi[7], lo[7])
		}
	}
}
