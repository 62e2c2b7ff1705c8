package capi

import (
	"unsafe"

	gpu "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/internal/cuda"
)

// A card is the GPU that a model has chosen. Any of its arrays may be there.
type card struct {
	gpu.GPU
	device *cuda.Device
}

// UseGPU is hsb_use_gpu.
func (m *Model) UseGPU(ordinal int, stream uintptr) error {
	if err := m.beforeStart("a GPU"); err != nil {
		return m.Fail(err)
	}
	device, err := cuda.Open(ordinal)
	if err == nil {
		err, m.card = m.card.close(), &card{gpu.GPU{Ordinal: ordinal, Stream: stream}, device}
	}
	return m.note("gpu", err)
}

func (g *card) close() error {
	if g == nil {
		return nil
	}
	return g.device.Close()
}

// fetch returns an array as the processor can read it. One that is on the GPU is
// copied, unless it may stay there.
func (g *card) fetch(name string, a Array, mayStay bool) (_ Array, stays bool, err error) {
	if err := a.check(name); g == nil || err != nil {
		return a, false, err
	}
	bytes := unsafe.Slice((*uint8)(a.Values), a.length(0, len(a.Shape))*a.Precision)
	err = g.device.Do(func(c *cuda.Calls) {
		address := cuda.Locate(c, name, bytes)
		if stays = address != 0 && mayStay; address != 0 && !stays {
			a.Values = unsafe.Pointer(unsafe.SliceData(make([]uint64, len(bytes)/8+1)))
			cuda.Array[uint8]{Pointer: address}.Get(c, cuda.Stream(g.Stream), unsafe.Slice((*uint8)(a.Values), len(bytes)))
		}
	})
	return a, stays, err
}
