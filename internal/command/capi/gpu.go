package capi

import (
	"fmt"
	"unsafe"

	hsbcuda "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
)

// A modelGPU is the GPU that a model has chosen. Any of the model's arrays may be in its memory.
// It serves to copy those arrays. The budget opens the same GPU for its sums.
type modelGPU struct {
	device *cuda.Device
	stream cuda.Stream // the model's stream
}

// UseGPU is hsb_use_gpu.
func (m *Model) UseGPU(ordinal int, stream uintptr) error {
	if err := m.checkBeforeStart("a GPU"); err != nil {
		return m.Fail(err)
	}
	return m.recordSet("gpu", m.replaceGPU(ordinal, cuda.Stream(stream)))
}

func (m *Model) replaceGPU(ordinal int, stream cuda.Stream) error {
	const processor = -1
	err := m.gpu.close()
	m.gpu = nil
	if err != nil || ordinal == processor {
		return err
	}
	device, err := cuda.Open(ordinal)
	if err != nil {
		return fmt.Errorf("%w; GPU -1 is the processor", err)
	}
	m.gpu = &modelGPU{device: device, stream: stream}
	return nil
}

// close does nothing if g is nil.
func (g *modelGPU) close() error {
	if g == nil {
		return nil
	}
	return g.device.Close()
}

// locate returns an array's address if the array is on the GPU. Otherwise it returns 0, after it has waited for the
// model's stream, which may still be writing the array.
func (g *modelGPU) locate(c *cuda.Calls, name string, a Array) (address cuda.Pointer) {
	if a.Precision == float32Bytes {
		address = cuda.Locate(c, name, unsafe.Slice((*float32)(a.Values), a.count()))
	} else {
		address = cuda.Locate(c, name, unsafe.Slice((*float64)(a.Values), a.count()))
	}
	if address == 0 {
		c.Wait(g.stream)
	}
	return address
}

// toHost checks an array, and returns it in memory that the processor can read. The receiver may be nil.
func (g *modelGPU) toHost(name string, a Array) (Array, error) {
	if err := a.check(name); err != nil || g == nil {
		return a, err
	}
	err := g.device.Do(func(c *cuda.Calls) {
		address := g.locate(c, name, a)
		if address == 0 {
			return
		}
		bytes := a.count() * a.Precision
		aligned := make([]float64, bytes/float64Bytes+1)
		a.Values = unsafe.Pointer(&aligned[0])
		cuda.Array[uint8]{Pointer: address}.Get(c, g.stream, unsafe.Slice((*uint8)(a.Values), bytes))
	})
	return a, err
}

// copyOnGPU copies the inner points of a 2-D array into dst, in the order of the model's stream, and returns dst as a
// field. If the array is on the host, it copies nothing and returns an absent field.
func copyOnGPU[F domain.Float](
	g *modelGPU, s subdomain, name string, a Array, halo int, dst *cuda.Array[F],
) (field domain.Field[F], err error) {
	err = g.device.Do(func(c *cuda.Calls) {
		address := g.locate(c, name, a)
		if address == 0 {
			return
		}
		dst.Resize(c, s.Columns())
		firstInner := halo*a.Shape[0] + halo
		inner := gpukernel.Rectangle{
			Nx: s.inner().Nx(), Ny: s.inner().Ny(),
			From: address + cuda.Pointer(firstInner*a.Precision), FromStride: a.Shape[0],
			To: dst.At(s.Index(s.halo, s.halo, 0)), ToStride: s.Nx,
		}
		if a.Precision == float32Bytes {
			gpukernel.CopyRectangle[F, float32](c, g.stream, inner)
		} else {
			gpukernel.CopyRectangle[F, F](c, g.stream, inner)
		}
		field = hsbcuda.Field[F](uintptr(dst.Pointer), s.Surface())
	})
	return field, err
}
