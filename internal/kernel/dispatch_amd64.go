//go:build !purego

package kernel

import (
	"math"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/domain"
)

// The instruction sets of x86-64.
const (
	AVX2 ISA = 1 + iota
	AVX512
)

var isaNames = []string{"go", "avx2", "avx512"}

var best = func() ISA {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return Portable
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return AVX512
	}
	return AVX2
}()

// addPass does what addPortable does, with the instruction set of c.
func addPass[F domain.Float](c *Columns, wet []uint8, s Slab[F]) Peaks {
	if c.isa == Portable || len(wet) == 0 {
		return addPortable(c, wet, s, 0)
	}
	p := newPass(c, wet, s)
	var peaks Peaks
	if c.isa == AVX2 && isSingle[F]() && !s.Weighted && c.depthBound <= deepestExactStart {
		peaks = addWithExactDepths(c, &p, s.IsProfile)
		if p.columns == 0 {
			return peaks
		}
	}
	c.depthBound = math.Inf(1)
	if s.Stretch == nil {
		return peaks.with(peaksOf(addVectors(p.argument(), c.isa == AVX512, isSingle[F](), s.Weighted)))
	}
	return peaks.with(peaksOf(addStretchedVectors(p.argument(), c.isa == AVX512, isSingle[F](), s.IsProfile)))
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
