package kernel

import (
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// addPortable adds a slab that lies within one plane of the mask, and s.First counts from the top of that plane.
// It starts at a first column, and returns the [Peaks] of what it has added.
func addPortable[F domain.Float](c *Columns, wet []uint8, s Slab[F], firstColumn int) Peaks {
	volumesHi, volumesLo := c.Values(Volume)
	heatsHi, heatsLo := c.Values(Heat)
	saltsHi, saltsLo := c.Values(Salt)
	levelsOfPass := passBits(s.First, s.Levels)

	// The peaks are kept as bit patterns with the sign shifted out. Those are in the same order as the magnitudes.
	var thicknessPeak, tracerPeak uint64
	var signs uint64      // The top bit is set if any thickness has its sign bit set.
	var zeroOrNaN float64 // This becomes NaN if any sum is not finite.
	for i := firstColumn; i < len(volumesHi); i++ {
		if wet[i]&levelsOfPass == 0 {
			continue
		}
		volumeHi, volumeLo := volumesHi[i], volumesLo[i]
		heatHi, heatLo := heatsHi[i], heatsLo[i]
		saltHi, saltLo := saltsHi[i], saltsLo[i]
		for l := range s.Levels {
			if wet[i]&domain.LevelBit(s.First+l) == 0 {
				continue
			}
			at := l*s.Stride + i
			weight := float64(s.ThicknessAt(l, i))
			temperature := float64(s.Temperature[at])
			salinity := float64(s.Salinity[at])
			thicknessPeak = max(thicknessPeak, math.Float64bits(weight)<<1)
			signs |= math.Float64bits(weight)
			tracerPeak = max(tracerPeak, math.Float64bits(temperature)<<1, math.Float64bits(salinity)<<1)
			volumeHi, volumeLo = addValue(volumeHi, volumeLo, weight)
			if s.Weighted {
				weight = 1
			}
			heatHi, heatLo = addProduct(heatHi, heatLo, weight, temperature)
			saltHi, saltLo = addProduct(saltHi, saltLo, weight, salinity)
		}
		volumesHi[i], volumesLo[i] = volumeHi, volumeLo
		heatsHi[i], heatsLo[i] = heatHi, heatLo
		saltsHi[i], saltsLo[i] = saltHi, saltLo
		zeroOrNaN += (volumeLo + heatLo + saltLo) * 0
	}
	return Peaks{
		Thickness: math.Float64frombits(thicknessPeak >> 1), Tracers: math.Float64frombits(tracerPeak>>1) + zeroOrNaN,
		Negative: signs>>63 != 0 && hasNegative(wet[:len(volumesHi)], s),
	}
}

// hasNegative tells a negative thickness from -0, in a slab as addPortable takes it.
func hasNegative[F domain.Float](wet []uint8, s Slab[F]) bool {
	for l := range s.Levels {
		for i, levels := range wet {
			if levels&domain.LevelBit(s.First+l) != 0 && s.ThicknessAt(l, i) < 0 {
				return true
			}
		}
	}
	return false
}

// passBits returns the bits that stand for the levels of a pass in a byte of the mask.
func passBits(first, levels int) (bits uint8) {
	for l := range levels {
		bits |= domain.LevelBit(first + l)
	}
	return bits
}

// addValue is addProduct with b = 1.
func addValue(hi, lo, a float64) (float64, float64) {
	s := hi + a
	t := s - hi
	return s, lo + ((hi - (s - t)) + (a - t))
}

// addProduct returns (hi, lo) + a b, by the formula in the package's documentation.
func addProduct(hi, lo, a, b float64) (float64, float64) {
	s := hi + float64(a*b) // The conversion stops the compiler from fusing.
	t := s - hi
	return s, lo + ((hi - (s - t)) + math.FMA(a, b, -t))
}

// reducePortable adds area (hi + lo) of every column to total.
func reducePortable(hi, lo, area []float64, total *mpp.Exact) {
	for i, a := range area {
		if a != 0 {
			p := float64(a * hi[i])
			total.Add(p)
			total.Add(math.FMA(a, lo[i], math.FMA(a, hi[i], -p)))
		}
	}
}
