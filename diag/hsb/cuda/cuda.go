// Package cuda runs a budget on an NVIDIA GPU, with the processor's bits:
//
//	budget, err := hsb.New(hsb.Config{Area: area, Mask: mask, Device: cuda.GPU(0, 0)}, state)
//	defer budget.Close()
//
// It loads the driver when it is first used, so a program that imports it needs
// no toolkit to build, and runs on machines with no GPU.
//
// An array that is on the GPU already, made with [Field], is read in place. Any
// other streams through two pinned buffers, and may be larger than the GPU's memory.
// Only the accumulators come back, and [hsb.Budget.Submit] does not wait for them.
package cuda

import (
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// Errors of a GPU wrap ErrDevice, and some also one of the others. A budget cannot
// go on after a driver call has failed, but its checkpoint can still be taken.
var (
	ErrDevice      = cuda.ErrDevice
	ErrUnavailable = cuda.ErrUnavailable
	ErrOutOfMemory = cuda.ErrOutOfMemory
)

// GPU returns a GPU, counted from 0 among those that are visible, for [hsb.Config.Device].
//
// The stream is the model's CUstream or cudaStream_t, in the GPU's primary context, or 0
// for the default one. A step reads its arrays after the work that is in the stream, and
// before any that is added later.
func GPU(ordinal int, stream uintptr) *hsb.Device {
	return kernel.NewOpener(func() (kernel.Device, error) { return gpukernel.Open(ordinal, cuda.Stream(stream)) })
}

// Field returns a field that stands for an array in a GPU's memory. Its Data cannot
// be read or written, only given to a budget on that GPU, in a State or a Forcing.
func Field[F domain.Float](address uintptr, g domain.Grid) domain.Field[F] {
	if address == 0 {
		return domain.Field[F]{}
	}
	return domain.Field[F]{Grid: g, Data: cuda.View[F](address, g.Cells())}
}
