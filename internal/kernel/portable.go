package kernel

import (
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// addPortable adds a slab that lies within one plane of the mask; s.First
// counts from the top of that plane.
func addPortable[F domain.Float](c *Columns, wet []uint8, s Slab[F]) (thickness, tracers float64) {
	volHi, volLo := c.Values(Volume)
	heatHi, heatLo := c.Values(Heat)
	saltHi, saltLo := c.Values(Salt)
	var thickest, peak uint64 // magnitudes order as their bit patterns do
	var poison float64
	for i := range volHi {
		if wet[i]&passBits(s.First, s.Levels) == 0 {
			continue
		}
		vh, vl, hh, hl, sh, sl := volHi[i], volLo[i], heatHi[i], heatLo[i], saltHi[i], saltLo[i]
		for l := range s.Levels {
			if wet[i]&(0x80>>uint(s.First+l)) == 0 {
				continue
			}
			at := l*s.Stride + i
			e, t, sal := float64(s.Thickness[at]), float64(s.Temperature[at]), float64(s.Salinity[at])
			thickest = max(thickest, math.Float64bits(e)<<1)
			peak = max(peak, math.Float64bits(t)<<1, math.Float64bits(sal)<<1)
			vh, vl = addValue(vh, vl, e)
			if s.Weighted {
				e = 1
			}
			hh, hl = addProduct(hh, hl, e, t)
			sh, sl = addProduct(sh, sl, e, sal)
		}
		volHi[i], volLo[i], heatHi[i], heatLo[i], saltHi[i], saltLo[i] = vh, vl, hh, hl, sh, sl
		poison += (vl + hl + sl) * 0
	}
	return math.Float64frombits(thickest >> 1), math.Float64frombits(peak>>1) + poison
}

// passBits selects the levels of a pass in a byte of the mask.
func passBits(first, levels int) uint8 {
	return ^uint8(0xff>>uint(levels)) >> uint(first)
}

// addValue is addProduct with b = 1.
func addValue(hi, lo, a float64) (float64, float64) {
	s := hi + a
	t := s - hi
	return s, lo + ((hi - (s - t)) + (a - t))
}

func addProduct(hi, lo, a, b float64) (float64, float64) {
	s := hi + float64(a*b) // the conversion forbids fusing
	t := s - hi
	return s, lo + ((hi - (s - t)) + math.FMA(a, b, -t))
}

func reducePortable(hi, lo, area []float64, total *mpp.Exact) {
	for i, a := range area {
		if a != 0 {
			p := float64(a * hi[i])
			total.Add(p)
			total.Add(math.FMA(a, lo[i], math.FMA(a, hi[i], -p)))
		}
	}
}
