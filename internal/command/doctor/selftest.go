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

// A sample is a small ocean of an odd size. It holds NaN on land, and elsewhere values
// of either sign that span twelve powers of ten.
type sample[F domain.Float] struct {
	hsb.Config
	hsb.State[F]
}

func newSample[F domain.Float]() sample[F] {
	g := domain.Grid{Nx: 37, Ny: 11, Nz: 19}
	wet := func(i, j, k int) bool { return k >= (i+j)%3 && k < (5*i+3*j)%(g.Nz+1) }
	values := noise(4 * g.Cells())
	field := func(part int) domain.Field[F] {
		f := domain.NewField(g, F(math.NaN()))
		for cell, x := range values[part*g.Cells():][:g.Cells()] {
			if wet(cell%g.Nx, cell/g.Nx%g.Ny, cell/g.Columns()) {
				if isThickness := part == 0; isThickness {
					x = math.Abs(x)
				}
				f.Data[cell] = F(math.Ldexp(x, 10-cell%40))
			}
		}
		return f
	}
	area := domain.NewField(g.Surface(), 0.0)
	for c := range area.Data {
		area.Data[c] = 1e8 * (2 + values[3*g.Cells()+c])
	}
	return sample[F]{
		Config: hsb.Config{Area: area, Mask: domain.MaskWhere(g, wet)},
		State:  hsb.State[F]{Thickness: field(0), Temperature: field(1), Salinity: field(2)},
	}
}

// contents are the volume, heat and salt.
type contents [3]mpp.DoubleDouble

// sum adds up the sample on a device, with the kernels that sum files.
func (s sample[F]) sum(device kernel.Device) (sums contents) {
	g := s.Mask.Grid()
	var block kernel.Block
	block.Load(s.Mask, s.Area, g.Box())
	columns := device.NewColumns()
	columns.Start(&block)
	kernel.Add(columns, kernel.Slab[F]{
		Thickness:   s.Thickness.Data,
		Temperature: s.Temperature.Data,
		Salinity:    s.Salinity.Data,
		Stride:      g.Columns(),
		Levels:      g.Nz,
	})
	for n := range sums {
		var total mpp.Exact
		columns.Reduce(kernel.Sum(n), &total)
		sums[n] = total.DoubleDouble()
	}
	return sums
}

// compare returns an error unless got has the bits that the Go kernel gives.
func (s sample[F]) compare(got contents) error {
	if want := s.sum(kernel.Processor{ISA: kernel.Portable}); got != want {
		return fmt.Errorf("in %T it gives %v, but the Go kernel %v", F(0), got, want)
	}
	return nil
}

// testISA tests the Go kernel's heat against exact arithmetic, and any other kernel against the Go kernel.
func (s sample[F]) testISA(isa kernel.ISA) error {
	got := s.sum(kernel.Processor{ISA: isa})
	if isa != kernel.Portable {
		return s.compare(got)
	}
	if want := s.exactHeat(); got[kernel.Heat].Hi != want {
		return fmt.Errorf("in %T it gives %v, but the true sum is %v", F(0), got[kernel.Heat].Hi, want)
	}
	return nil
}

// exactHeat returns the sum of area x thickness x temperature over the wet cells, rounded once.
func (s sample[F]) exactHeat() float64 {
	const precision = 1000 // With this many bits, no product or sum is rounded.
	heat := new(big.Float).SetPrec(precision)
	for cell, thickness := range s.Thickness.Data {
		if math.IsNaN(float64(thickness)) {
			continue
		}
		term := big.NewFloat(s.Area.Data[cell%len(s.Area.Data)]).SetPrec(precision)
		term.Mul(term, big.NewFloat(float64(thickness)))
		term.Mul(term, big.NewFloat(float64(s.Temperature.Data[cell])))
		heat.Add(heat, term)
	}
	rounded, _ := heat.Float64()
	return rounded
}

// testGPU tests both sets of kernels on the first GPU.
func (s sample[F]) testGPU() error {
	if err := s.testFileKernels(); err != nil {
		return err
	}
	return s.testStepKernels()
}

// testFileKernels tests the GPU's kernels that sum files.
func (s sample[F]) testFileKernels() error {
	card, err := gpukernel.Open(0, 0)
	if err != nil {
		return err
	}
	got := s.sum(card)
	sumErr := card.Err()
	closeErr := card.Close()
	if err := cmp.Or(sumErr, closeErr); err != nil {
		return err
	}
	return s.compare(got)
}

// testStepKernels tests the GPU's kernels that sum a model's step.
func (s sample[F]) testStepKernels() error {
	config := s.Config
	config.Device = gpu.GPU(0, 0)
	budget, err := hsb.New(config, s.State)
	if err != nil {
		return err
	}
	now := budget.Ledger().Now
	closeErr := budget.Close()
	return errors.Join(closeErr, s.compare(contents{now.Volume, now.Heat, now.Salt}))
}
