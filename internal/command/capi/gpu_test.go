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
		device := cudatest.Do(t, func(c *cuda.Calls) { stream = c.NewStream() })
		upload := func(a Array) Array {
			must(t, device.Do(func(c *cuda.Calls) {
				var onGPU cuda.Array[uint8]
				onGPU.Resize(c, a.count()*a.Precision)
				cuda.Upload(c, stream, onGPU.Pointer, unsafe.Slice((*uint8)(a.Values), onGPU.Len))
				a.Values = unsafe.Pointer(unsafe.SliceData(cuda.View[uint8](uintptr(onGPU.Pointer), 1)))
			}))
			return a
		}
		m, err := New(pool, 1, 1)
		must(t, err)
		if err := m.UseGPU(99, 0); !errors.Is(err, cuda.ErrUnavailable) {
			t.Errorf("GPU 99 gives %v", err)
		}
		state := State{E3t: upload(uniform3D(10.0)), Temperature: upload(uniform3D(5.0)), Salinity: uniform3D(30.0)}
		must(t, m.UseGPU(0, uintptr(stream)))
		must(t, m.Put("tmask", upload(uniform3D[float32](1))))
		must(t, m.Put("e1e2t", upload(uniform2D(1e6))))
		mustStart(t, m, state)

		// The three fluxes have the means 100, 20 and 3 W/m2.
		nonSolar := domain.NewField(pool.Surface(), math.NaN())
		for n, x := range []float64{110, 90, 100, 70, 130, 100} {
			nonSolar.Set(1+n%3, 1+n/3, 0, x)
		}
		nonSolarOnGPU := upload(arrayOf(nonSolar))
		must(t, m.Put("qns", nonSolarOnGPU))
		must(t, m.Put("qsr", upload(arrayOf(domain.NewField(poolInner, float32(20))))))
		must(t, m.Put("hfgeou", uniform2D(3.0)))
		// The model uses its array for something else before the step.
		must(t, device.Do(func(c *cuda.Calls) {
			cuda.Array[float64]{Pointer: cuda.Pointer(nonSolarOnGPU.Values), Len: len(nonSolar.Data)}.Zero(c, stream)
		}))
		mustStep(t, m, 60, state)
		checkResult(t, m, "mean_temperature", 5)
		checkResult(t, m, "bgfrchfx", 123)
		must(t, m.Close())
	})
}

func TestAModelCanFallBackOnTheProcessor(t *testing.T) {
	m := newPool(t)
	checkError(t, m.UseGPU(99, 0), "GPU -1 is the processor")
	must(t, m.UseGPU(-1, 0))
	mustStart(t, m, poolState[float32]())
	checkResult(t, m, "mean_salinity", 30)
}
