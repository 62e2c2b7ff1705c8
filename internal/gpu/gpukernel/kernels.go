// Package gpukernel is the twin of package kernel on a CUDA GPU, with its bits.
//
// A [Summer] takes a model's step. [Columns] keeps the running sums of a band of
// a file. Both also have the staged form.
package gpukernel

//go:generate ../../../scripts/ptx

import (
	_ "embed" // the kernels
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var (
	//go:embed step.ptx
	stepPTX string
	//go:embed slab.ptx
	slabPTX string
	//go:embed staged.ptx
	stagedPTX string

	stepModule, slabModule, stagedModule = &cuda.Module{PTX: stepPTX}, &cuda.Module{PTX: slabPTX}, &cuda.Module{PTX: stagedPTX}
)

// A source is Source or Mask in columns.cuh.
type source struct {
	values cuda.Pointer
	stride int
}

// A badCell is BadCell in columns.cuh.
type badCell struct {
	words cuda.Pointer
	first int
}

// As in exact.cuh.
const (
	digits           = 68
	accumulatorWords = 72

	// maxColumns may each add to a digit 12 times without overflow, and fit the
	// words that report a bad cell. So do maxLevels.
	maxColumns, maxLevels = 1 << 27, 1 << 10
)

// addAccumulator adds one that has come back from the device.
func addAccumulator(to *mpp.Exact, words []int64) {
	if words[digits] != 0 {
		to.Add(math.NaN())
		return
	}
	for place, digit := range words[:digits] {
		if upper := digit / (1 << 32); digit != 0 {
			to.Add(math.Ldexp(float64(digit-upper<<32), 32*place-1074))
			to.Add(math.Ldexp(float64(upper), 32*(place+1)-1074))
		}
	}
}

// CopyRectangle starts a copy of nx by ny values, between arrays whose rows are some
// strides apart. To must be at least as precise as From.
func CopyRectangle[To, From domain.Float](c *cuda.Calls, s cuda.Stream, nx, ny int, to cuda.Pointer, toStride int, from cuda.Pointer, fromStride int) {
	type rectangle struct {
		nx, ny   int
		from, to source
		widen    int
	}
	cuda.Launch(c, s, cuda.Precise[From](stepModule, "copy_rectangle"), cuda.Threads(nx*ny), rectangle{nx, ny, source{from, fromStride}, source{to, toStride}, number(cuda.SizeOf[To]() == 8)})
}

// PlainRead starts a kernel that only loads three arrays, each of a length in
// bytes and aligned to 16. It is the yardstick of the benchmarks.
func PlainRead(c *cuda.Calls, s cuda.Stream, arrays [3]cuda.Pointer, bytes int, sink cuda.Pointer) {
	type read struct {
		bytes  int
		arrays [3]cuda.Pointer
		sink   cuda.Pointer
	}
	cuda.Launch(c, s, cuda.Kernel{Module: stepModule, Name: "plain_read"}, cuda.Threads(bytes/16), read{bytes, arrays, sink})
}
