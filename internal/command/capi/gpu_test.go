package capi

import (
	"errors"
	"math"
	"testing"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

func TestArraysMayBeOnTheGPU(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		var stream cuda.Stream
		d := cudatest.Do(t, func(c *cuda.Calls) { stream = c.NewStream() })
		upload := func(a Array) Array {
			must(t, d.Do(func(c *cuda.Calls) {
				var there cuda.Array[uint8]
				there.Resize(c, a.length(0, 5)*a.Precision)
				cuda.Upload(c, stream, there.Pointer, unsafe.Slice((*uint8)(a.Values), there.Len))
				a.Values = unsafe.Pointer(unsafe.SliceData(cuda.View[uint8](uintptr(there.Pointer), 1)))
			}))
			return a
		}
		m, err := New(pool, 1, 1)
		must(t, err)
		if err := m.UseGPU(99, 0); !errors.Is(err, cuda.ErrUnavailable) {
			t.Errorf("GPU 99 gives %v", err)
		}
		s := State{E3t: upload(deep(10.0)), Temperature: upload(deep(5.0)), Salinity: deep(30.0)}
		must(t, m.UseGPU(0, uintptr(stream)), m.Put("tmask", upload(deep[float32](1))), m.Put("e1e2t", upload(flat(1e6))), m.Start(s), m.Finish())
		narrow := arrayOf(domain.NewField(domain.Grid{Nx: 3, Ny: 2, Nz: 1}, float32(20)))
		scratch := domain.NewField(pool.Surface(), math.NaN())
		for n, x := range []float64{110, 90, 100, 70, 130, 100} {
			scratch.Set(1+n%3, 1+n/3, 0, x)
		}
		qns := upload(arrayOf(scratch))
		must(t, m.Put("qns", qns), m.Put("qsr", upload(narrow)), m.Put("hfgeou", flat(3.0)))
		must(t, d.Do(func(c *cuda.Calls) { // the model uses its array again
			cuda.Array[float64]{Pointer: cuda.Pointer(qns.Values), Len: len(scratch.Data)}.Zero(c, stream)
		}), m.Step(60, s), m.Finish())
		expect(t, m, "mean_temperature", 5)
		expect(t, m, "bgfrchfx", 123)
		must(t, m.Close())
	})
}

func TestAModelCanFallBackOnTheProcessor(t *testing.T) {
	m := newPool(t)
	says(t, m.UseGPU(99, 0), "GPU -1 is the processor")
	must(t, m.UseGPU(-1, 0), m.Start(poolState[float32]()), m.Finish())
	expect(t, m, "mean_salinity", 30)
}
