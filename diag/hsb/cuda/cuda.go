// Package cuda runs a budget on an NVIDIA GPU, with the processor's bits:
//
//	budget, err := hsb.New(hsb.Config{Area: area, Mask: mask, Device: cuda.GPU{}}, state)
//	defer budget.Close()
//
// It loads the driver when it is first used, so a program that imports it needs
// no toolkit to build, and runs on machines with no GPU.
//
// An array that is on the GPU already, made with [Field], is read in place. Any
// other streams through two pinned buffers, and may be larger than the GPU's memory.
// Either way [hsb.Budget.Submit] does not wait for the sums, and only their
// accumulators come back.
package cuda

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/terms"
)

// Errors of a GPU wrap ErrDevice, and some also one of the others. A budget cannot
// go on after a driver call has failed, but its checkpoint can still be taken.
var (
	ErrDevice      = cuda.ErrDevice
	ErrUnavailable = cuda.ErrUnavailable
	ErrOutOfMemory = cuda.ErrOutOfMemory
)

// A GPU is an [hsb.Device]. The zero value is the first GPU and its default stream.
type GPU struct {
	Ordinal int // among those that are visible, from 0
	// Stream is the model's CUstream or cudaStream_t, in the GPU's primary context.
	// A step reads its arrays after the work that is in it, and before any added later.
	Stream uintptr
}

// Summer32 is for package hsb.
func (g GPU) Summer32(o terms.Options) (terms.Summer[float32], error) {
	return gpukernel.NewSummer[float32](g.Ordinal, cuda.Stream(g.Stream), o)
}

// Summer64 is for package hsb.
func (g GPU) Summer64(o terms.Options) (terms.Summer[float64], error) {
	return gpukernel.NewSummer[float64](g.Ordinal, cuda.Stream(g.Stream), o)
}

// Field returns a field that stands for an array in a GPU's memory. Its Data cannot
// be read or written, only given to a budget on that GPU.
func Field[F domain.Float](address uintptr, g domain.Grid) domain.Field[F] {
	if address == 0 {
		return domain.Field[F]{}
	}
	return domain.Field[F]{Grid: g, Data: cuda.View[F](address, g.Cells())}
}
