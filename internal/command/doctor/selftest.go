package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	gpu "github.com/hsbdiag/hsbdiag/diag/hsb/cuda"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/gpukernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A sample is a small ocean of an odd size, with NaN on its land and values of
// either sign over twelve decades.
type sample[F domain.Float] struct {
	hsb.Config
	hsb.State[F]
}

func newSample[F domain.Float]() sample[F] {
	g := domain.Grid{Nx: 37, Ny: 11, Nz: 19}
	wet := func(i, j, k int) bool { return k >= (i+j)%3 && k < (5*i+3*j)%(g.Nz+1) }
	values := noise(4 * g.Cells())
	field := func(n int) domain.Field[F] {
		f := domain.NewField(g, F(math.NaN()))
		for at, x := range values[n*g.Cells():][:g.Cells()] {
			if wet(at%g.Nx, at/g.Nx%g.Ny, at/g.Columns()) {
				f.Data[at] = F(math.Ldexp(x, 10-at%40))
			}
		}
		return f
	}
	area := domain.NewField(g.Surface(), 0.0)
	for c := range area.Data {
		area.Data[c] = 1e8 * (2 + values[3*g.Cells()+c])
	}
	return sample[F]{hsb.Config{Area: area, Mask: domain.MaskWhere(g, wet)}, hsb.State[F]{Thickness: field(0), Temperature: field(1), Salinity: field(2)}}
}

// contents are the volume, heat and salt.
type contents [3]mpp.DoubleDouble

func (s sample[F]) sum(device kernel.Device) (sums contents) {
	var b kernel.Block
	g := s.Mask.Grid()
	b.Load(s.Mask, s.Area, g.Box())
	c := device.NewColumns()
	c.Start(&b)
	kernel.Add(c, kernel.Slab[F]{Thickness: s.Thickness.Data, Temperature: s.Temperature.Data, Salinity: s.Salinity.Data, Stride: g.Columns(), Levels: g.Nz})
	for n := range sums {
		var total mpp.Exact
		c.Reduce(kernel.Sum(n), &total)
		sums[n] = total.DoubleDouble()
	}
	return sums
}

func (s sample[F]) compare(got contents) error {
	if want := s.sum(kernel.Processor{ISA: kernel.Portable}); got != want {
		return fmt.Errorf("in %T it gives %v, but the Go kernel %v", F(0), got, want)
	}
	return nil
}

// testISA tests the Go kernel's heat against exact arithmetic, and any other against that kernel.
func (s sample[F]) testISA(isa kernel.ISA) error {
	got := s.sum(kernel.Processor{ISA: isa})
	if isa != kernel.Portable {
		return s.compare(got)
	}
	heat := new(big.Float).SetPrec(1000)
	for n, e := range s.Thickness.Data {
		if !math.IsNaN(float64(e)) {
			term := big.NewFloat(s.Area.Data[n%len(s.Area.Data)]).SetPrec(1000)
			heat.Add(heat, term.Mul(term, big.NewFloat(float64(e))).Mul(term, big.NewFloat(float64(s.Temperature.Data[n]))))
		}
	}
	if want, _ := heat.Float64(); got[kernel.Heat].Hi != want {
		return fmt.Errorf("in %T it gives %v, but the true sum is %v", F(0), got[kernel.Heat].Hi, want)
	}
	return nil
}

// testGPU tests the kernels for files, and those for a model's step.
func (s sample[F]) testGPU() error {
	card, err := gpukernel.Open(0, 0)
	if err != nil {
		return err
	}
	slabs := s.sum(card)
	if err := cmp.Or(card.Err(), card.Close(), s.compare(slabs)); err != nil {
		return err
	}
	s.Device = gpu.GPU(0, 0)
	budget, err := hsb.New(s.Config, s.State)
	if err != nil {
		return err
	}
	now := budget.Ledger().Now
	return errors.Join(budget.Close(), s.compare(contents{now.Volume, now.Heat, now.Salt}))
}
