// Command go is a toy model with the budget in its time loop. The sun warms a
// flat basin, and diffusion spreads the heat. Each rank is a goroutine that owns a
// band of rows, and swaps halos with its neighbours.
package main

import (
	"fmt"
	"log"
	"math"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

const (
	steps     = 48
	dt        = 3600.0 // [s]
	area      = 1e8    // the area of a column [m2]
	thickness = 10.0   // the thickness of a cell [m]
	sunlight  = 200.0  // the heat flux into the ocean [W m-2]
	mixing    = 0.1    // the share of a difference that crosses a face in a step
)

var basin = domain.Grid{Nx: 16, Ny: 24, Nz: 4}

func main() {
	ledger, _, err := simulate(3)
	if err != nil {
		log.Fatal(err)
	}
	for name, value := range ledger.Drift().All() {
		fmt.Printf("%s %12.6g\n", name, value)
	}
}

// simulate returns the budget and the last temperature [degC], which are the same
// on any number of ranks.
func simulate(ranks int) (ledger hsb.Ledger, final domain.Field[float64], err error) {
	bands, err := domain.Decompose(basin, domain.Topology{}, domain.Layout{Ni: 1, Nj: ranks, Halo: 1}, nil)
	if err != nil {
		return ledger, final, err
	}
	wet := domain.MaskWhere(basin, func(_, _, _ int) bool { return true })
	initial := initialTemperature()
	final = domain.NewField(basin, 0.0)
	edges := make([]edge, ranks-1)
	for n := range edges {
		edges[n] = edge{northward: make(chan []float64, 1), southward: make(chan []float64, 1)}
	}

	err = mpp.Run(ranks, func(comm mpp.Comm) error {
		band := bands[comm.Rank()]
		mask := wet.Sub(band.Outer)
		now, next := initial.Sub(band.Outer), initial.Sub(band.Outer)
		state := hsb.State[float64]{
			Thickness:   domain.NewField(now.Grid, thickness),
			Temperature: now,
			Salinity:    domain.NewField(now.Grid, 35.0),
		}
		forcing := hsb.Forcing[float64]{Solar: domain.NewField(now.Surface(), sunlight)}

		budget, err := hsb.New(hsb.Config{
			Area:     domain.NewField(now.Surface(), area),
			Mask:     mask,
			Interior: band.Interior(domain.Topology{}.Interior(basin)), // This leaves out the halo.
			Comm:     comm,
		}, state)
		if err != nil {
			return err
		}
		for range steps {
			step(next, now, mask)
			now, next = next, now
			swapHalos(now, edges, comm.Rank())
			state.Temperature = now
			if err := budget.Step(dt, state, forcing); err != nil {
				return err // Every rank gets an error, so none is left waiting.
			}
		}

		copyBand(final, now, band)
		if comm.Rank() == 0 {
			ledger = budget.Ledger()
		}
		return nil
	})
	return ledger, final, err
}

// initialTemperature returns half a cosine wave from south to north [degC].
func initialTemperature() domain.Field[float64] {
	temperature := domain.NewField(basin, 0.0)
	for n := range temperature.Data {
		j := n / basin.Nx % basin.Ny
		temperature.Data[n] = 15 + 5*math.Cos(math.Pi*(float64(j)+0.5)/float64(basin.Ny))
	}
	return temperature
}

// copyBand copies a rank's rows, without their halo, into a field of the whole basin.
func copyBand(global, local domain.Field[float64], band domain.Subdomain) {
	for j := band.Inner.J0; j < band.Inner.J1; j++ {
		localJ := j - band.Outer.J0
		row := local.Sub(domain.Box{I0: 1, I1: local.Nx - 1, J0: localJ, J1: localJ + 1})
		setRow(global, j, row.Data)
	}
}

// step diffuses and warms every cell within the halo.
func step(next, now domain.Field[float64], mask *domain.Mask) {
	constants := hsb.NEMO()
	for k := range now.Nz {
		for j := 1; j < now.Ny-1; j++ {
			for i := 1; i < now.Nx-1; i++ {
				var change float64
				for _, n := range []struct{ i, j, k int }{
					{i - 1, j, k}, {i + 1, j, k}, {i, j - 1, k}, {i, j + 1, k}, {i, j, k - 1}, {i, j, k + 1},
				} {
					if n.k >= 0 && n.k < now.Nz && mask.Wet(n.i, n.j, n.k) {
						change += mixing * (now.At(n.i, n.j, n.k) - now.At(i, j, k))
					}
				}
				if k == 0 {
					change += sunlight * dt / (constants.Rho0 * constants.Cp * thickness)
				}
				next.Set(i, j, k, now.At(i, j, k)+change)
			}
		}
	}
}

// An edge carries rows between a rank and the one to its north.
type edge struct{ northward, southward chan []float64 }

// swapHalos sends a rank's outer rows to its neighbours, and fills its halo with theirs.
func swapHalos(f domain.Field[float64], edges []edge, rank int) {
	row := func(j int) []float64 { return f.Sub(domain.Box{I1: f.Nx, J0: j, J1: j + 1}).Data }
	if rank > 0 {
		edges[rank-1].southward <- row(1)
		setRow(f, 0, <-edges[rank-1].northward)
	}
	if rank < len(edges) {
		edges[rank].northward <- row(f.Ny - 2)
		setRow(f, f.Ny-1, <-edges[rank].southward)
	}
}

// setRow replaces row j at every level.
func setRow(f domain.Field[float64], j int, row []float64) {
	for k := range f.Nz {
		copy(f.Data[f.Index(0, j, k):], row[k*f.Nx:][:f.Nx])
	}
}
