// Package gpukernel is the [kernel.Device] that runs on a CUDA GPU. In the fused form it gives the processor's bits.
//
// The kernels are in the .cu files. Each takes one struct, which a Go struct in this package repeats field by field.
package gpukernel

//go:generate ../../../scripts/ptx

import (
	_ "embed" // The PTX of the kernels is embedded.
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

	stepModule   = &cuda.Module{PTX: stepPTX}
	slabModule   = &cuda.Module{PTX: slabPTX}
	stagedModule = &cuda.Module{PTX: stagedPTX}
)

// A source repeats Source and Mask of columns.cuh. It is an array whose rows are a stride apart.
type source struct {
	values cuda.Pointer
	stride int
}

// A badCell repeats BadCell of columns.cuh.
type badCell struct {
	words       cuda.Pointer
	firstColumn int
}

// oneIf returns a condition as the kernels take it.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// These constants describe the accumulators of exact.cuh.
const (
	digits           = 68
	digitBits        = 32
	lowestExponent   = -1074  // The unit of digit 0 is 2 to this power.
	notFiniteWord    = digits // This word is set if a term was not finite.
	accumulatorWords = 72
)

// These are the limits of a grid. Each of so many columns can add to a digit 12 times without overflow.
// The number of a column and that of a level also fit the words that report a bad cell.
const (
	maxColumns = 1 << 27
	maxLevels  = 1 << 10
)

// addAccumulator adds an accumulator that has come back from the GPU to a sum.
func addAccumulator(sum *mpp.Exact, words []int64) {
	if words[notFiniteWord] != 0 {
		sum.Add(math.NaN())
		return
	}
	for place, digit := range words[:digits] {
		if digit == 0 {
			continue
		}
		// A digit may have more bits than a float64 holds, so it is added in two halves.
		upper := digit / (1 << digitBits)
		lower := digit - upper<<digitBits
		sum.Add(math.Ldexp(float64(lower), digitBits*place+lowestExponent))
		sum.Add(math.Ldexp(float64(upper), digitBits*(place+1)+lowestExponent))
	}
}

// A Rectangle is Nx by Ny values that are copied between two arrays on a GPU.
type Rectangle struct {
	Nx, Ny               int
	From, To             cuda.Pointer // the address of the first value in each array
	FromStride, ToStride int          // the number of values from one row of each array to the next
}

// CopyRectangle starts a copy. The type To must be at least as precise as the type From.
func CopyRectangle[To, From domain.Float](c *cuda.Calls, stream cuda.Stream, r Rectangle) {
	args := struct { // This repeats Rectangle of step.cu.
		nx, ny   int
		from, to source
		widen    int
	}{
		nx: r.Nx, ny: r.Ny,
		from:  source{r.From, r.FromStride},
		to:    source{r.To, r.ToStride},
		widen: oneIf(cuda.SizeOf[To]() == 8),
	}
	cuda.Launch(c, stream, cuda.Precise[From](stepModule, "copy_rectangle"), cuda.Threads(r.Nx*r.Ny), args)
}

// PlainRead starts a kernel that only loads three arrays. The benchmarks compare their times with it.
// Each array has the given number of bytes, and must be aligned to 16 bytes. The first may be 0, and is then left out.
func PlainRead(c *cuda.Calls, stream cuda.Stream, arrays [3]cuda.Pointer, bytes int, sink cuda.Pointer) {
	const bytesPerThread = 16
	args := struct { // This repeats Read of step.cu.
		bytes  int
		arrays [3]cuda.Pointer
		sink   cuda.Pointer
	}{bytes, arrays, sink}
	plainRead := cuda.Kernel{Module: stepModule, Name: "plain_read"}
	cuda.Launch(c, stream, plainRead, cuda.Threads(bytes/bytesPerThread), args)
}
