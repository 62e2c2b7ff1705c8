//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var best = func() ISA {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return Portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return AVX512
	}
	return AVX2
}()

// pass is the argument of the vector kernels. The generator repeats its layout.
type pass struct {
	rows        *float64
	rowBytes    int
	wet         *uint8
	columns     int // a multiple of lanes
	e, t, s     unsafe.Pointer
	strideBytes int
	first       int
	levels      int
	bits        uint64 // passBits in every byte
}

func addPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) (thickness, tracers float64) {
	if c.isa == Portable || len(wet) == 0 {
		return addPortable(c, wet, s)
	}
	size := int(unsafe.Sizeof(s.Thickness[0]))
	p := pass{
		rows: &c.rows[0], rowBytes: 8 * c.stride,
		wet: &wet[0], columns: len(wet),
		e: unsafe.Pointer(&s.Thickness[0]), t: unsafe.Pointer(&s.Temperature[0]), s: unsafe.Pointer(&s.Salinity[0]),
		strideBytes: size * s.Stride,
		first:       s.First, levels: s.Levels,
		bits: uint64(passBits(s.First, s.Levels)) * 0x0101010101010101,
	}
	// Direct calls, unlike a table of functions, keep p on the stack.
	arg := (*byte)(unsafe.Pointer(&p))
	switch wide, single := c.isa == AVX512, size == 4; {
	case wide && single && s.Weighted:
		return addWeighted32AVX512(arg)
	case wide && single:
		return add32AVX512(arg)
	case wide && s.Weighted:
		return addWeighted64AVX512(arg)
	case wide:
		return add64AVX512(arg)
	case single && s.Weighted:
		return addWeighted32AVX2(arg)
	case single:
		return add32AVX2(arg)
	case s.Weighted:
		return addWeighted64AVX2(arg)
	}
	return add64AVX2(arg)
}

// batchBits sets how many values are distilled together.
const batchBits = 9

func reduce(isa ISA, hi, lo, area []float64, total *mpp.Exact) {
	if isa == Portable {
		reducePortable(hi, lo, area, total)
		return
	}
	for len(area) > 0 {
		n := min(len(area), 1<<batchBits)
		peakHi, peakLo := weigh(&hi[0], &lo[0], &area[0], n)
		distil(hi[:n], peakHi, total)
		distil(lo[:n], peakLo, total)
		hi, lo, area = hi[n:], lo[n:], area[n:]
	}
}

// distil adds x, whose largest magnitude is peak, to total, and destroys x.
//
// With sigma a power of two far enough above the peak, (x + sigma) - sigma is x
// rounded to a multiple of sigma's last bit. Such numbers add with no error in
// any order, and what each leaves behind is exact too (Rump, Ogita and Oishi,
// 2008). So one vector pass moves the leading 42 bits of the whole batch into a
// single float64, and ocean data is used up in two or three.
func distil(x []float64, peak float64, total *mpp.Exact) {
	for peak != 0 {
		// Above this range sigma overflows; below it, its last bit stops shrinking.
		if !(peak >= 0x1p-1022 && peak < 0x1p1000) {
			for _, v := range x {
				total.Add(v)
			}
			return
		}
		sigma := math.Float64frombits((math.Float64bits(peak)>>52 + batchBits + 2) << 52)
		var sum float64
		sum, peak = extract(&x[0], len(x), sigma)
		total.Add(sum)
	}
}

// PlainRead loads three arrays of equal length with vector code and does
// nothing with them: the least that any budget can cost. It is the yardstick
// of the benchmarks, and reports false where there is no vector code.
func PlainRead[F domain.Float](a, b, c []F) bool {
	n := min(len(a), len(b), len(c)) * int(unsafe.Sizeof(a[0])) &^ 63
	if best == Portable || n == 0 {
		return false
	}
	read((*byte)(unsafe.Pointer(&a[0])), (*byte)(unsafe.Pointer(&b[0])), (*byte)(unsafe.Pointer(&c[0])), n)
	return true
}
