package hsb_test

import (
	"fmt"
	"log"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// A model is given 100 W/m2 of sunlight for a day, but warms by only 99.
func Example() {
	const thickness, dt = 10.0, 3600.0 // [m], [s]
	grid := domain.Grid{Nx: 4, Ny: 3, Nz: 2}
	state := hsb.State[float64]{
		Thickness:   domain.NewField(grid, thickness),
		Temperature: domain.NewField(grid, 15.0),
		Salinity:    domain.NewField(grid, 35.0),
	}
	budget, err := hsb.New(hsb.Config{
		Area: domain.NewField(grid.Surface(), 1e8),
		Mask: domain.MaskOf(state.Thickness),
	}, state)
	if err != nil {
		log.Fatal(err)
	}

	sun := hsb.Forcing[float64]{Solar: domain.NewField(grid.Surface(), 100.0)}
	constants := hsb.NEMO()
	top := state.Temperature.Level(0).Data
	for range 24 {
		for i := range top {
			top[i] += 99 * dt / (constants.Rho0 * constants.Cp * thickness)
		}
		if err := budget.Step(dt, state, sun); err != nil {
			log.Fatal(err)
		}
	}
	drift := budget.Ledger().Drift()
	fmt.Printf("input %.3f W/m2, drift %.3f W/m2\n", drift.InputHeatFlux, drift.HeatFlux)
	// Output: input 100.000 W/m2, drift -1.000 W/m2
}
