//go:build (amd64 || arm64) && !purego

package kernel

import (
	"math"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// addExactly takes up to 2^batchBits values at a time.
const batchBits = 9

// reduce does what reducePortable does, with some instruction set. It may destroy hi and lo.
func reduce(isa ISA, hi, lo, area []float64, total *mpp.Exact) {
	if isa == Portable {
		reducePortable(hi, lo, area, total)
		return
	}
	for len(area) > 0 {
		n := min(len(area), 1<<batchBits)
		peakHi, peakLo := weigh(&hi[0], &lo[0], &area[0], n)
		addExactly(hi[:n], peakHi, total)
		addExactly(lo[:n], peakLo, total)
		hi, lo, area = hi[n:], lo[n:], area[n:]
	}
}

// addExactly adds x, whose largest magnitude is peak, to total, and destroys x.
//
// With sigma a power of two far enough above the peak, (x + sigma) - sigma is x
// rounded to a multiple of sigma's last bit. Such numbers add with no error in
// any order, and what each leaves behind is exact too (Rump, Ogita and Oishi,
// 2008). So one loop moves the leading 42 bits of the whole batch into a
// single float64, and two or three loops are enough for ocean data.
func addExactly(x []float64, peak float64, total *mpp.Exact) {
	for peak != 0 {
		// Above this range, sigma would overflow. Below it, the last bit of sigma would stop shrinking.
		if !(peak >= 0x1p-1022 && peak < 0x1p1000) {
			for _, v := range x {
				total.Add(v)
			}
			return
		}
		peakExponent := math.Float64bits(peak) >> 52
		sigma := math.Float64frombits((peakExponent + batchBits + 2) << 52)
		var sum float64
		sum, peak = extract(&x[0], len(x), sigma)
		total.Add(sum)
	}
}
