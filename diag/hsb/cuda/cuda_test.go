package cuda_test

import (
	"errors"
	"math"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	driver "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var oddGrids = []domain.Grid{{Nx: 1, Ny: 1, Nz: 2}, {Nx: 33, Ny: 1, Nz: 9}, {Nx: 7, Ny: 43, Nz: 18}}

func sameBits[F domain.Float](t *testing.T, o *ocean[F]) {
	t.Helper()
	want := o.ledger(t)
	for place, chosen := range places {
		if got := o.onGPU(t, chosen).ledger(t); got != want {
			t.Errorf("%v, %s: got %+v, want %+v", o.Mask.Grid(), place, got, want)
		}
	}
}

func TestGPUGivesThePlainGoBits(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		for n, g := range oddGrids {
			sameBits(t, roughOcean[float64](g, n != 1, 40))
			sameBits(t, roughOcean[float32](g, n == 1, 40))
		}
		// These values reach down to subnormal numbers, in both precisions.
		sameBits(t, roughOcean[float64](oddGrids[1], true, 1100))
		sameBits(t, roughOcean[float32](oddGrids[1], true, 165))
	})
}

func TestManyBlocksGiveThePlainGoBits(t *testing.T) {
	cudatest.Need(t)
	sameBits(t, roughOcean[float64](domain.Grid{Nx: 363, Ny: 211, Nz: 31}, true, 40))
	sameBits(t, roughOcean[float32](domain.Grid{Nx: 1021, Ny: 97, Nz: 12}, false, 40))
}

func TestStagedFormAgreesWithTheProcessors(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		o := roughOcean[float64](oddGrids[2], false, 4)
		o.Summation = hsb.DDPDD
		want := o.ledger(t)
		for place, chosen := range places {
			got := o.onGPU(t, chosen).ledger(t)
			// The same terms in another order differ only far down in the low part.
			for _, pair := range [][2]mpp.DoubleDouble{
				{got.Now.Volume, want.Now.Volume}, {got.Now.Heat, want.Now.Heat},
				{got.Change.Volume, want.Change.Volume}, {got.Change.Heat, want.Change.Heat},
				{got.Change.Salt, want.Change.Salt},
			} {
				if !(math.Abs(mpp.Total(pair[0], pair[1].Neg()).Hi) < 1e-24*math.Abs(pair[1].Hi)) {
					t.Errorf("%s: got %v, want %v", place, pair[0], pair[1])
				}
			}
		}
	})
}

func TestANewMaskTakesEffect(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		for _, sum := range []hsb.Summation{hsb.Exact, hsb.DDPDD} {
			o := roughOcean[float64](oddGrids[1], false, 4)
			o.Summation = sum
			half := o.Mask.Within(domain.MaskWhere(o.Area.Grid, func(i, _, _ int) bool { return i%2 == 0 }))
			var heat [2]float64
			for n, o := range []*ocean[float64]{o, o.onGPU(t, places["device"])} {
				b, err := hsb.New(o.Config, o.start)
				must(t, err)
				must(t, b.Remask(o.Area, half))
				must(t, b.Step(1, o.start, o.forcing))
				must(t, b.Close())
				heat[n] = b.Ledger().Change.Heat.Hi
			}
			if heat[0] != heat[1] || heat[0] == 0 {
				t.Errorf("%s: the processor and the GPU lose %v", sum, heat)
			}
		}
	})
}

func TestTheFirstBadCellIsNamed(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		g := domain.Grid{Nx: 9, Ny: 8, Nz: 11}
		names := []string{"Thickness", "Temperature", "Salinity", "SSH", "Geothermal", "Upwelling", "SalinityBefore"}
		summations := []hsb.Summation{hsb.Exact, hsb.DDPDD}
		badValues := []float32{-1e20, float32(math.NaN()), float32(math.Inf(1))}
		for n, name := range names {
			o := roughOcean[float32](g, true, 4)
			o.Summation = summations[n/2%2]
			o.eachField(func(field string, f *domain.Field[float32]) {
				if field != name {
					return
				}
				for at := 40; at < len(f.Data); at += 3 {
					f.Data[at] = badValues[n%3]
				}
			})
			_, want := o.run()
			for place, chosen := range places {
				if _, got := o.onGPU(t, chosen).run(); got == nil || want == nil || got.Error() != want.Error() {
					t.Errorf("%s: got %v, want %v", place, got, want)
				}
			}
		}
	})
}

func TestArraysMayChangeOnceAStepIsSubmitted(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		for place, chosen := range places {
			o := roughOcean[float64](oddGrids[2], false, 4)
			o.forcing = hsb.Forcing[float64]{}
			want := o.ledger(t).Now
			gpu := o.onGPU(t, chosen)
			b, err := hsb.New(gpu.Config, gpu.start)
			must(t, err)
			must(t, b.Submit(1, gpu.end, gpu.forcing))
			cudatest.Do(t, func(c *driver.Calls) {
				gpu.eachField(func(name string, f *domain.Field[float64]) {
					if chosen(name) {
						array := driver.Array[float64]{Pointer: driver.Locate(c, name, f.Data), Len: len(f.Data)}
						array.Zero(c, gpu.stream)
					} else {
						clear(f.Data)
					}
				})
				c.Wait(gpu.stream)
			})
			must(t, b.Collect())
			must(t, b.Close())
			if got := b.Ledger().Now; got != want {
				t.Errorf("%s: got %+v, want %+v", place, got, want)
			}
		}
	})
}

func TestHostArraysAreReadAfterTheWorkInTheStream(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		o := roughOcean[float64](oddGrids[2], false, 4)
		want := o.ledger(t)
		gpu := o.onGPU(t, places["device"])
		cudatest.Do(t, func(c *driver.Calls) {
			var pinned driver.Pinned[float64]
			pinned.Resize(c, len(o.start.Salinity.Data))
			clear(pinned)
			driver.Download(c, gpu.stream, pinned, driver.Locate(c, "", gpu.start.Salinity.Data))
			gpu.start.Salinity.Data = pinned
		})
		if got := gpu.ledger(t); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	})
}

func TestAnUnreadableArrayLeavesNoHalfSum(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		smallPieces(t)
		o := roughOcean[float64](oddGrids[2], false, 4).onGPU(t, places["host"])
		o.Threads = 3
		b, err := hsb.New(o.Config, o.start)
		must(t, err)
		values := len(o.end.Salinity.Data)
		unreadable, err := syscall.Mmap(-1, 0, 8*values, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		must(t, err)
		bad := o.end
		bad.Salinity.Data = driver.View[float64](reflect.ValueOf(unreadable).Pointer(), values)
		badErr := b.Step(1, bad, o.forcing)
		nextErr := b.Step(1, o.end, o.forcing)
		if badErr == nil || nextErr == nil || b.Ledger().Elapsed != 0 {
			t.Errorf("it went on, to %+v", b.Ledger())
		}
		must(t, b.Close())
	})
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		o := roughOcean[float64](domain.Grid{Nx: 40, Ny: 3, Nz: 5}, false, 4).onGPU(t, places["device"])
		oneLevel := reflect.ValueOf(o.end.SSH.Data).Pointer()
		o.end.Salinity.Data = driver.View[float64](oneLevel, len(o.end.Salinity.Data))
		if _, err := o.run(); err == nil || !strings.Contains(err.Error(), "Salinity needs 4800 bytes") {
			t.Errorf("an array that is too short gives %v", err)
		}
		o.Device = cuda.GPU(99, 0)
		if _, err := o.run(); !errors.Is(err, cuda.ErrUnavailable) {
			t.Errorf("GPU 99 gives %v", err)
		}
	})
}

func TestFieldsLargerThanTheGPUStreamThroughIt(t *testing.T) {
	simulator := cudatest.Simulate(t)
	smallPieces(t)
	o := roughOcean[float64](domain.Grid{Nx: 70, Ny: 70, Nz: 40}, false, 4) // Each field takes 1.6 MB.
	o.forcing = hsb.Forcing[float64]{}
	want := o.ledger(t)
	simulator.Limit(t, 600_000)
	o.Device = cuda.GPU(0, 0)
	if got := o.ledger(t); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	simulator.Limit(t, 400_000)
	if _, err := o.run(); !errors.Is(err, cuda.ErrOutOfMemory) {
		t.Errorf("with too little memory: %v", err)
	}
}

func TestEveryDriverCallIsChecked(t *testing.T) {
	simulator := cudatest.Simulate(t)
	for _, sum := range []hsb.Summation{hsb.Exact, hsb.DDPDD} {
		o := roughOcean[float32](domain.Grid{Nx: 2, Ny: 1, Nz: 2}, false, 4)
		o.Device = cuda.GPU(0, 0)
		o.Summation = sum
		o.forcing = hsb.Forcing[float32]{}
		simulator.FailEachCall(t, func() error {
			_, err := o.run()
			return err
		})
	}
}
