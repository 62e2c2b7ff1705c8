package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

// stretchedSample returns a sample with a stretch, and its twin with a thickness that is filled as a model fills it.
func stretchedSample[F domain.Float](rng *rand.Rand, isProfile bool) (stretched, filled *sample[F]) {
	filled = newSample[F](rng, 0, 6)
	filled.Weighted = false
	if rng.IntN(4) > 0 { // Thicknesses that are nearly all usual take another way through AVX2.
		filled.setThickness(func() F { return F(rng.Float64()*100 - 0.5) })
	}
	stretched = new(*filled)
	stretched.IsProfile = isProfile
	stretched.Stretch = make([]F, filled.block.Len())
	if isProfile {
		stretched.Thickness = make([]F, filled.Levels)
		for k := range stretched.Thickness {
			stretched.Thickness[k] = F(100 * rng.Float64())
		}
	}
	filled.Thickness = make([]F, len(filled.Temperature))
	for c := range stretched.Stretch {
		stretched.Stretch[c] = F(junk[rng.IntN(len(junk))])
		if filled.block.WetColumn(c) {
			stretched.Stretch[c] = F(rng.NormFloat64() / 10)
		}
		factor := 1 + stretched.Stretch[c]
		for _, at := range filled.wetCells(c) {
			from := at
			if isProfile {
				from = at / filled.Stride
			}
			filled.Thickness[at] = stretched.Thickness[from] * factor
		}
	}
	return stretched, filled
}

func TestAStretchGivesTheBitsOfAFilledThickness(t *testing.T) {
	t.Run("float64", testStretch[float64])
	t.Run("float32", testStretch[float32])
}

func testStretch[F domain.Float](t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 1))
	for n := range 200 {
		stretched, filled := stretchedSample[F](rng, n%2 == 0)
		stretched.checkBits(t, rng, filled.run(Portable, whole))
	}
}
