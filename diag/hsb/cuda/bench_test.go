package cuda_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	driver "github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

var quarterDegree = domain.Grid{Nx: 1442, Ny: 1207, Nz: 75}

// medianTimes takes some timings in turn, and returns their medians [ms]. Each timing returns seconds.
func medianTimes(b *testing.B, timings ...func() float64) []float64 {
	all := make([][]float64, len(timings))
	for b.Loop() {
		for n, timing := range timings {
			all[n] = append(all[n], 1000*timing())
		}
	}
	medians := make([]float64, len(all))
	for n, times := range all {
		medians[n] = slices.Sorted(slices.Values(times))[len(times)/2]
	}
	b.ReportMetric(0, "ns/op")
	return medians
}

// byClock times some work on the host, from its start to its result.
func byClock(b *testing.B, work func() error) func() float64 {
	return func() float64 {
		start := time.Now()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		return time.Since(start).Seconds()
	}
}

func (o *ocean[F]) budget(b *testing.B, c hsb.Config) *hsb.Budget[F] {
	budget, err := hsb.New(c, o.start)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = budget.Close() })
	return budget
}

// stepper times a step by the clock, with a change to the configuration.
func (o *ocean[F]) stepper(b *testing.B, change func(*hsb.Config)) func() float64 {
	c := o.Config
	change(&c)
	budget := o.budget(b, c)
	return byClock(b, func() error { return budget.Step(1, o.start, o.forcing) })
}

// onDevice times a step by events, which is what it costs a model that does not wait for it.
func (o *ocean[F]) onDevice(b *testing.B, d *driver.Device) func() float64 {
	budget := o.budget(b, o.Config)
	return func() (seconds float64) {
		must(b, d.Do(func(c *driver.Calls) {
			seconds = c.Seconds(o.stream, func() { c.Fail(budget.Submit(1, o.start, o.forcing)) })
		}))
		must(b, budget.Collect())
		return seconds
	}
}

// plainRead times a read of the state's 3-D arrays, by events. It takes only the wet levels, so it has no overhead.
func (o *ocean[F]) plainRead(b *testing.B) (*driver.Device, func() float64) {
	g := o.Mask.Grid()
	var arrays [3]driver.Pointer
	var sink driver.Array[int64]
	d := cudatest.Do(b, func(c *driver.Calls) {
		for n, f := range []domain.Field[F]{o.start.Thickness, o.start.Temperature, o.start.Salinity} {
			if f.Grid == g {
				arrays[n] = driver.Locate(c, "", f.Data)
			}
		}
		sink.Resize(c, 1)
	})
	bytes := g.Columns() * (g.Nz - 1) * driver.SizeOf[F]()
	return d, func() (seconds float64) {
		must(b, d.Do(func(c *driver.Calls) {
			// The first read keeps the queue busy, so that the launch of the second is not timed.
			gpukernel.PlainRead(c, 0, arrays, bytes, sink.Pointer)
			seconds = c.Seconds(0, func() { gpukernel.PlainRead(c, 0, arrays, bytes, sink.Pointer) })
		}))
		return seconds
	}
}

// benchStretched does what benchResident does, for a thickness that the kernel forms.
func benchStretched[F domain.Float](b *testing.B) {
	filled := noisyOcean[F](b, quarterDegree, false)
	for _, form := range []string{"field", "profile"} {
		b.Run(form, func(b *testing.B) {
			o := filled.stretched(form == "profile")
			o.end = hsb.State[F]{}
			o = o.onGPU(b, places["device"])
			d, read := o.plainRead(b)
			ms := medianTimes(b, read, o.stepper(b, func(*hsb.Config) {}), o.onDevice(b, d))
			b.ReportMetric(ms[1], "ms/step")
			b.ReportMetric(ms[1]/ms[0], "x-read")
			b.ReportMetric(ms[2]/ms[0], "x-read-by-events")
		})
	}
}

func BenchmarkStretched(b *testing.B) {
	cudatest.Need(b)
	b.Run("float64", benchStretched[float64])
	b.Run("float32", benchStretched[float32])
}

// benchResident compares a step with a plain read, for arrays that are on the GPU.
func benchResident[F domain.Float](b *testing.B) {
	g := quarterDegree
	o := noisyOcean[F](b, g, false).onGPU(b, places["device"])
	d, read := o.plainRead(b)
	bytes := g.Columns() * (g.Nz - 1) * driver.SizeOf[F]()
	forced := *o
	forced.forcing = hsb.Forcing[F]{
		Evaporation: o.start.Thickness.Level(0),
		NonSolar:    o.start.Temperature.Level(0),
		Solar:       o.start.Temperature.Level(1),
		Salt:        o.start.Salinity.Level(0),
	}
	unchanged := func(*hsb.Config) {}
	inStages := func(c *hsb.Config) { c.Summation = hsb.DDPDD }
	ms := medianTimes(b,
		o.stepper(b, inStages), read, o.stepper(b, unchanged), forced.stepper(b, unchanged), o.onDevice(b, d))
	staged, plain, step, withFluxes, byEvents := ms[0], ms[1], ms[2], ms[3], ms[4]
	b.ReportMetric(byEvents/plain, "x-read-by-events")
	b.ReportMetric(step, "ms/step")
	b.ReportMetric(plain, "ms/read")
	b.ReportMetric(3e-9*float64(bytes)/plain, "TB/s-read")
	b.ReportMetric(step/plain, "x-read")
	b.ReportMetric(withFluxes/plain, "x-read-with-4-fluxes")
	b.ReportMetric(staged/step, "x-faster-than-staged")
}

func BenchmarkResident(b *testing.B) {
	cudatest.Need(b)
	b.Run("float64", benchResident[float64])
	b.Run("float32", benchResident[float32])
}

// BenchmarkHostArrays compares a step on the GPU with three other times. They are the driver's own copy of the arrays,
// that copy from pinned memory, and a step on the processor.
func BenchmarkHostArrays(b *testing.B) {
	cudatest.Need(b)
	onHost := noisyOcean[float64](b, quarterDegree, false)
	o := onHost.onGPU(b, places["host"])
	wet := quarterDegree.Columns() * (quarterDegree.Nz - 1)
	var target driver.Array[float64]
	var pinned driver.Pinned[float64]
	d := cudatest.Do(b, func(c *driver.Calls) {
		target.Resize(c, wet)
		pinned.Resize(c, wet)
	})
	copier := func(arrays ...[]float64) func() float64 {
		return byClock(b, func() error {
			return d.Do(func(c *driver.Calls) {
				for _, a := range arrays {
					target.Set(c, 0, a[:wet])
				}
			})
		})
	}
	for _, threads := range slices.Compact([]int{1, o.Threads}) {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			withThreads := func(c *hsb.Config) { c.Threads = threads }
			ms := medianTimes(b,
				o.stepper(b, withThreads),
				copier(o.start.Thickness.Data, o.start.Temperature.Data, o.start.Salinity.Data),
				copier(pinned, pinned, pinned),
				onHost.stepper(b, withThreads))
			step, plainCopy, pinnedCopy, processor := ms[0], ms[1], ms[2], ms[3]
			b.ReportMetric(step, "ms/step")
			b.ReportMetric(step/plainCopy, "x-copy")
			b.ReportMetric(step/pinnedCopy, "x-pinned-copy")
			b.ReportMetric(step/processor, "x-processor")
		})
	}
}
