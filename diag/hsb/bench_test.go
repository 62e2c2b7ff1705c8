package hsb

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
)

// benchOcean has no land but its last level, so that the step reads every cell
// that the plain read does.
func benchOcean[F domain.Float](g domain.Grid) (Config, State[F]) {
	rng := rand.New(rand.NewPCG(1, 2))
	noisy := func(g domain.Grid, mean, spread float64) domain.Field[F] {
		f := domain.NewField[F](g, 0)
		for i := range f.Data {
			f.Data[i] = F(mean + spread*(rng.Float64()-0.5))
		}
		return f
	}
	area := domain.NewField(g.Surface(), 0.0)
	for i := range area.Data {
		area.Data[i] = 1e9 * (1 + 9*rng.Float64())
	}
	mask := domain.MaskWhere(g, func(_, _, k int) bool { return k < g.Nz-1 })
	return Config{Area: area, Mask: mask}, State[F]{
		Thickness:   noisy(g, 50, 10),
		Temperature: noisy(g, 10, 24),
		Salinity:    noisy(g, 35, 2),
		SSH:         noisy(g.Surface(), 0, 2),
	}
}

func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}

func seconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

// benchStep times a step and a plain read in turns, and reports the medians.
func benchStep[F domain.Float](b *testing.B, g domain.Grid) {
	config, state := benchOcean[F](g)
	wet := g.Columns() * (g.Nz - 1)
	stepper := func(b *testing.B, c Config, isa kernel.ISA) func() {
		c.Device = kernel.NewOpener(func() (kernel.Device, error) { return kernel.Processor{ISA: isa}, nil })
		budget, err := New(c, state)
		if err != nil {
			b.Fatal(err)
		}
		return func() {
			if err := budget.Step(1, state, Forcing[F]{}); err != nil {
				b.Fatal(err)
			}
		}
	}
	read := func() {
		kernel.PlainRead(state.Thickness.Data[:wet], state.Temperature.Data[:wet], state.Salinity.Data[:wet])
	}

	var stagedTime float64
	run := func(name string, c Config, isa kernel.ISA) {
		b.Run(name, func(b *testing.B) {
			step := stepper(b, c, isa)
			var steps, reads []float64
			for b.Loop() {
				reads = append(reads, seconds(read))
				steps = append(steps, seconds(step))
			}
			stepTime := median(steps)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e9*stepTime/float64(wet), "ns/cell")
			if kernel.Best() != kernel.Portable {
				b.ReportMetric(stepTime/median(reads), "x-read")
			}
			if c.Summation == DDPDD {
				stagedTime = stepTime
			} else if stagedTime > 0 {
				b.ReportMetric(stagedTime/stepTime, "x-faster-than-staged")
			}
		})
	}
	reference := config
	reference.Summation = DDPDD
	run("staged", reference, kernel.Portable)
	for isa := range kernel.Best() + 1 {
		run(isa.String(), config, isa)
	}
}

// BenchmarkStep runs on one core. The large float64 arrays take 860 MB.
func BenchmarkStep(b *testing.B) {
	large, small := domain.Grid{Nx: 722, Ny: 662, Nz: 75}, domain.Grid{Nx: 40, Ny: 40, Nz: 75}
	b.Run("large/float64", func(b *testing.B) { benchStep[float64](b, large) })
	b.Run("large/float32", func(b *testing.B) { benchStep[float32](b, large) })
	b.Run("small/float64", func(b *testing.B) { benchStep[float64](b, small) })
	b.Run("small/float32", func(b *testing.B) { benchStep[float32](b, small) })
}
