//go:build mpi

package mpi_test

import (
	"context"
	"fmt"
	"os"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/mpp/mpi"
)

// Each rank holds some of an ocean's 12 rows. The sun shines on all, but the first
// row does not warm. Rank 0 prints the same under any mpirun of up to 12 ranks.
func ExampleRun() {
	const (
		rows      = 12
		thickness = 10.0   // [m]
		dt        = 3600.0 // [s]
		sunlight  = 120.0  // [W m-2]
	)
	var drift hsb.Drift
	model := func(comm mpp.Comm) error {
		first, end := rows*comm.Rank()/comm.Size(), rows*(comm.Rank()+1)/comm.Size()
		grid := domain.Grid{Nx: 1, Ny: end - first, Nz: 1}
		state := hsb.State[float64]{
			Thickness:   domain.NewField(grid, thickness),
			Temperature: domain.NewField(grid, 15.0),
			Salinity:    domain.NewField(grid, 35.0),
		}
		config := hsb.Config{Comm: comm, Area: domain.NewField(grid, 1e8), Mask: domain.MaskOf(state.Thickness)}
		budget, err := hsb.New(config, state)
		if err != nil {
			return err
		}
		constants := hsb.NEMO()
		for j := max(first, 1); j < end; j++ {
			state.Temperature.Data[j-first] += sunlight * dt / (constants.Rho0 * constants.Cp * thickness)
		}
		if err := budget.Step(dt, state, hsb.Forcing[float64]{Solar: domain.NewField(grid, sunlight)}); err != nil {
			return err
		}
		drift = budget.Ledger().Drift()
		return nil
	}
	code := mpi.Run(context.Background(), model, func(err error) int {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			return 1
		}
		fmt.Printf("input %.3f W/m2, drift %.3f W/m2\n", drift.InputHeatFlux, drift.HeatFlux)
		return 0
	})
	if code != 0 {
		os.Exit(code)
	}
	// Output: input 120.000 W/m2, drift -10.000 W/m2
}
