package demo

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/diag/hsb/hsbtest"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
)

var sizes = []domain.Grid{
	{Nx: 3, Ny: 3, Nz: 2},
	{Nx: 4, Ny: 5, Nz: 3},
	{Nx: 3, Ny: 70, Nz: 4},
	{Nx: 67, Ny: 3, Nz: 5},
	{Nx: 5, Ny: 4, Nz: 600},
	{Nx: 33, Ny: 19, Nz: 7},
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func forSizes(t *testing.T, test func(*testing.T, *Ocean)) {
	for _, g := range sizes {
		t.Run(g.String(), func(t *testing.T) { test(t, must(NewOcean(t.Context(), g, 2))(t)) })
	}
}

// advance steps an ocean from its initial state.
func advance(t *testing.T, o *Ocean, steps int, factors func(step int) StepFactors) (hsb.State[float64], hsb.Ledger) {
	t.Helper()
	e := must(NewHost(o, 2, hsb.Auto))(t)
	for step := 1; step <= steps; step++ {
		if err := e.Step(t.Context(), factors(step)); err != nil {
			t.Fatal(err)
		}
	}
	return must(e.State())(t), e.Ledger()
}

func eachWetCell(o *Ocean, visit func(cell int, rest float64)) {
	b := o.flow.basin
	for cell := range b.Cells() {
		if c, k := cell%b.Columns(), cell/b.Columns(); b.wet(c, k) {
			visit(cell, b.restThickness(c, k))
		}
	}
}

func TestTheMatrixIsValidAndTakesNoMoreThanACellHolds(t *testing.T) {
	forSizes(t, func(t *testing.T, o *Ocean) {
		if err := o.Transport.Validate(); err != nil || slices.Min(o.Transport.Values) < 0 {
			t.Errorf("the least value is %g: %v", slices.Min(o.Transport.Values), err)
		}
	})
}

func TestWaterIsCarriedAndNotOnlyMixed(t *testing.T) {
	o := must(NewOcean(t.Context(), domain.Grid{Nx: 32, Ny: 20, Nz: 6}, 1))(t)
	m := o.Transport
	largest := map[int32]float64{}
	for n, v := range m.Values {
		offset := m.DiagOffsets[n/hdiag.HackSize]
		largest[offset] = max(largest[offset], v)
	}
	// These diagonals lead east and west, across the cyclic edge, and north and south.
	for _, offset := range []int32{1, -1, 31, -31, 32, -32} {
		if largest[offset] < 2*sideMixingShare {
			t.Errorf("diagonal %d moves at most %g of a cell", offset, largest[offset])
		}
	}
}

func TestAUniformOceanAtRestStaysSo(t *testing.T) {
	forSizes(t, func(t *testing.T, o *Ocean) {
		eachWetCell(o, func(cell int, rest float64) {
			o.Initial.Thickness.Data[cell] = rest
			o.Initial.Temperature.Data[cell] = 7
			o.Initial.Salinity.Data[cell] = 35
		})
		s, _ := advance(t, o, 20, func(int) StepFactors { return StepFactors{} })
		eachWetCell(o, func(cell int, rest float64) {
			h, temperature, salinity := s.Thickness.Data[cell], s.Temperature.Data[cell], s.Salinity.Data[cell]
			if !(math.Abs(h/rest-1)+math.Abs(temperature/7-1)+math.Abs(salinity/35-1) < 1e-13) {
				t.Fatalf("cell %d: h = %v of %v, T = %v, S = %v", cell, h, rest, temperature, salinity)
			}
		})
	})
}

func TestTheOceanConservesAndStaysAnOcean(t *testing.T) {
	forSizes(t, func(t *testing.T, o *Ocean) {
		before := slices.Clone(o.Initial.SSH.Data)
		s, ledger := advance(t, o, 450, func(step int) StepFactors { return NewStepFactors(step, false) })
		hsbtest.Conserves(t, ledger)
		in := ledger.Inputs
		if in.Heat.Hi == 0 || in.Salt.Hi == 0 || in.Volume.Hi == 0 || slices.Equal(before, s.SSH.Data) {
			t.Errorf("the inputs are %v, or the surface is still", in)
		}
		eachWetCell(o, func(cell int, rest float64) {
			h, temperature, salinity := s.Thickness.Data[cell], s.Temperature.Data[cell], s.Salinity.Data[cell]
			if !(math.Abs(h/rest-1) < 0.05 && temperature > -2 && temperature < 35 && salinity > 30 && salinity < 40) {
				t.Fatalf("cell %d: h = %v of %v, T = %v, S = %v", cell, h, rest, temperature, salinity)
			}
		})
	})
}

func TestTheResidualIsTheLeak(t *testing.T) {
	forSizes(t, func(t *testing.T, o *Ocean) {
		factors := func(step int) StepFactors { return NewStepFactors(step, step == 3 || step == 4) }
		_, ledger := advance(t, o, 8, factors)
		var oceanArea, leakingArea float64
		for c, area := range o.Area.Data {
			if o.Depth.Data[c] > 0 {
				oceanArea += area
			}
			if o.Leak.Data[c] != 0 {
				leakingArea += area
			}
		}
		got := ledger.Residual()
		want := LeakFlux * leakingArea / oceanArea * 2 / 8
		if !(math.Abs(got.Heat/want-1) < 1e-9 && math.Abs(got.Salt) <= 1e-12 && math.Abs(got.Volume) <= 1e-6) {
			t.Errorf("the residuals are %+v, want %v W/m2 alone", got, want)
		}
	})
}
