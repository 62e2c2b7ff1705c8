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

// A pass is the argument of the vector kernels. The generator in asmgen repeats its layout.
type pass struct {
	rows        *float64
	rowBytes    int
	wet         *uint8
	columns     int // a multiple of lanes
	thickness   unsafe.Pointer
	temperature unsafe.Pointer
	salinity    unsafe.Pointer
	strideBytes int
	first       int
	levels      int
	bits        uint64 // Every byte holds passBits.
	stretch     unsafe.Pointer
}

// addPass does what addPortable does, with the instruction set of c.
func addPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) Peaks {
	if c.isa == Portable || len(wet) == 0 {
		return addPortable(c, wet, s)
	}
	valueBytes := int(unsafe.Sizeof(s.Thickness[0]))
	p := pass{
		rows:        &c.rows[0],
		rowBytes:    8 * c.stride,
		wet:         &wet[0],
		columns:     len(wet),
		thickness:   unsafe.Pointer(&s.Thickness[0]),
		temperature: unsafe.Pointer(&s.Temperature[0]),
		salinity:    unsafe.Pointer(&s.Salinity[0]),
		strideBytes: valueBytes * s.Stride,
		first:       s.First,
		levels:      s.Levels,
		bits:        uint64(passBits(s.First, s.Levels)) * 0x0101010101010101,
		stretch:     unsafe.Pointer(unsafe.SliceData(s.Stretch)),
	}
	arg, avx512, single := (*byte)(unsafe.Pointer(&p)), c.isa == AVX512, valueBytes == 4
	var thickest, thinnest, tracers float64
	if s.Stretch == nil {
		thickest, thinnest, tracers = addVectors(arg, avx512, single, s.Weighted)
	} else {
		thickest, thinnest, tracers = addStretchedVectors(arg, avx512, single, s.IsProfile)
	}
	return Peaks{Thickness: max(thickest, -thinnest, 0), Tracers: tracers, Negative: thinnest < 0}
}

// addVectors chooses the kernel. Direct calls, unlike a table of functions, keep the pass on the stack.
func addVectors(arg *byte, avx512, single, weighted bool) (thickest, thinnest, tracers float64) {
	switch {
	case avx512 && single && weighted:
		return addWeighted32AVX512(arg)
	case avx512 && single:
		return add32AVX512(arg)
	case avx512 && weighted:
		return addWeighted64AVX512(arg)
	case avx512:
		return add64AVX512(arg)
	case single && weighted:
		return addWeighted32AVX2(arg)
	case single:
		return add32AVX2(arg)
	case weighted:
		return addWeighted64AVX2(arg)
	}
	return add64AVX2(arg)
}

func addStretchedVectors(arg *byte, avx512, single, isProfile bool) (thickest, thinnest, tracers float64) {
	switch {
	case avx512 && single && isProfile:
		return addProfile32AVX512(arg)
	case avx512 && single:
		return addStretched32AVX512(arg)
	case avx512 && isProfile:
		return addProfile64AVX512(arg)
	case avx512:
		return addStretched64AVX512(arg)
	case single && isProfile:
		return addProfile32AVX2(arg)
	case single:
		return addStretched32AVX2(arg)
	case isProfile:
		return addProfile64AVX2(arg)
	}
	return addStretched64AVX2(arg)
}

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
// 2008). So one vector pass moves the leading 42 bits of the whole batch into a
// single float64, and two or three passes are enough for ocean data.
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

// PlainRead loads three arrays of equal length with vector code, and does nothing with them. No budget can cost less,
// so the benchmarks compare their times with it. It reports false where there is no vector code.
func PlainRead[F domain.Float](a, b, c []F) bool {
	const lineBytes = 64
	bytes := min(len(a), len(b), len(c)) * int(unsafe.Sizeof(a[0])) / lineBytes * lineBytes
	if best == Portable || bytes == 0 {
		return false
	}
	read((*byte)(unsafe.Pointer(&a[0])), (*byte)(unsafe.Pointer(&b[0])), (*byte)(unsafe.Pointer(&c[0])), bytes)
	return true
}
