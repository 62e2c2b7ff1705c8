package capi

import (
	"fmt"
	"unsafe"

	gpu "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
)

// A card is the GPU that a model has chosen. Any of its arrays may be there.
type card struct {
	stream cuda.Stream
	device *cuda.Device
}

// UseGPU is hsb_use_gpu.
func (m *Model) UseGPU(ordinal int, stream uintptr) error {
	if err := m.beforeStart("a GPU"); err != nil {
		return m.Fail(err)
	}
	err := m.card.close()
	if m.card = nil; ordinal == -1 || err != nil {
		return m.note("gpu", err)
	}
	device, err := cuda.Open(ordinal)
	if err != nil {
		return m.note("gpu", fmt.Errorf("%w; GPU -1 is the processor", err))
	}
	m.card = &card{cuda.Stream(stream), device}
	return m.note("gpu", nil)
}

func (g *card) close() error {
	if g == nil {
		return nil
	}
	return g.device.Close()
}

// locate returns an array's address if it is on the GPU. Otherwise it waits for the
// model's stream, which may still be writing it.
func (g *card) locate(c *cuda.Calls, name string, a Array) (address cuda.Pointer) {
	if n := a.length(0, len(a.Shape)); a.Precision == 4 {
		address = cuda.Locate(c, name, unsafe.Slice((*float32)(a.Values), n))
	} else {
		address = cuda.Locate(c, name, unsafe.Slice((*float64)(a.Values), n))
	}
	if address == 0 {
		c.Wait(g.stream)
	}
	return address
}

// fetch returns an array as the processor can read it.
func (g *card) fetch(name string, a Array) (Array, error) {
	if err := a.check(name); g == nil || err != nil {
		return a, err
	}
	err := g.device.Do(func(c *cuda.Calls) {
		if address, bytes := g.locate(c, name, a), a.length(0, len(a.Shape))*a.Precision; address != 0 {
			a.Values = unsafe.Pointer(unsafe.SliceData(make([]uint64, bytes/8+1)))
			cuda.Array[uint8]{Pointer: address}.Get(c, g.stream, unsafe.Slice((*uint8)(a.Values), bytes))
		}
	})
	return a, err
}

// copyOnGPU copies the inner points of a 2-D array into to, in the order of the model's
// stream. It returns that as a field, or an absent one if the array is on the host.
func copyOnGPU[F domain.Float](g *card, s subdomain, name string, a Array, halo int, to *cuda.Array[F]) (f domain.Field[F], err error) {
	if g == nil {
		return f, nil
	}
	err = g.device.Do(func(c *cuda.Calls) {
		from := g.locate(c, name, a)
		if from == 0 {
			return
		}
		copyRectangle := gpukernel.CopyRectangle[F, F]
		if a.Precision == 4 {
			copyRectangle = gpukernel.CopyRectangle[F, float32]
		}
		to.Resize(c, s.Columns())
		from += cuda.Pointer(halo * (a.Shape[0] + 1) * a.Precision)
		copyRectangle(c, g.stream, gpukernel.Rectangle{
			Nx: s.inner().Nx(), Ny: s.inner().Ny(),
			From: from, FromStride: a.Shape[0],
			To: to.At(s.Index(s.halo, s.halo, 0)), ToStride: s.Nx,
		})
		f = gpu.Field[F](uintptr(to.Pointer), s.Surface())
	})
	return f, err
}
