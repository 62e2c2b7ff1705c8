package demo

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

const (
	// TimeStep is a day on any grid, so a finer grid has slower currents [s].
	TimeStep = 86400.0
	// LeakFlux is the heat that a leak puts into each of its columns [W m-2].
	LeakFlux = 20.0

	daysInMonth = 30
	daysInYear  = 360
)

// An Ocean is all that an [Engine] needs. Every array is 0 on land.
type Ocean struct {
	Area      domain.Field[float64] // the area of each column, on land too [m2]
	Mask      *domain.Mask
	Depth     domain.Field[float64] // the depth of each column at rest [m]
	Transport *hdiag.Matrix         // the matrix M, with a row for each cell
	Initial   hsb.State[float64]    // the first state; an Engine may overwrite these arrays

	// These are the 2-D fluxes at the peak of their season.
	Heat        domain.Field[float64] // heat into the ocean (qt) [W m-2]
	Salt        domain.Field[float64] // salt into the ocean (sfx) [g m-2 s-1]
	Evaporation domain.Field[float64] // evaporation minus precipitation (emp) [kg m-2 s-1]
	// Leak is a 2-D heat flux that the budget is not told of [W m-2].
	Leak domain.Field[float64]

	flow *flow
}

// NewOcean sets up an ocean. It is the same for any number of threads.
func NewOcean(ctx context.Context, g domain.Grid, threads int) (*Ocean, error) {
	if err := checkSize(g); err != nil {
		return nil, err
	}
	b := newBasin(g)
	o := &Ocean{
		Area:        domain.Field[float64]{Grid: g.Surface(), Data: b.area},
		Mask:        domain.MaskWhere(g, func(i, j, k int) bool { return b.wet(g.Index(i, j, 0), k) }),
		Depth:       b.surfaceField(b.restDepth),
		Heat:        b.surfaceFlux(40, 0.25, 1),
		Salt:        b.surfaceFlux(1e-4, 0.1, 2),
		Evaporation: b.surfaceFlux(3e-5, -0.2, 4),
		Leak:        b.leak(),
		flow:        newFlow(b),
	}
	var err error
	o.Transport, err = hdiag.Build(ctx, threads, g.Cells(), o.flow.row)
	if err != nil {
		return nil, err
	}
	if err := o.setInitial(ctx, threads); err != nil {
		return nil, err
	}
	return o, nil
}

// surfaceFlux returns a flux that varies with the phases x and y of a column:
//
//	amplitude (offset - cos(waves y) (0.8 + 0.2 sin(2 x)))
func (b *basin) surfaceFlux(amplitude, offset, waves float64) domain.Field[float64] {
	return b.surfaceField(func(c int) float64 {
		x, y := b.phases(c)
		return amplitude * (offset - float64(steady.Cos(waves*y)*(0.8+float64(0.2*steady.Sin(2*x)))))
	})
}

// leak returns a flux of LeakFlux in one deep column and its neighbours. On a tiny grid
// it leaves out the neighbours, so that the budgets of most columns still close.
func (b *basin) leak() domain.Field[float64] {
	centre := b.leakCentre()
	withNeighbours := min(b.Nx, b.Ny) >= 8
	return b.surfaceField(func(c int) float64 {
		if c == centre || withNeighbours && b.distance(c, centre) == 1 {
			return LeakFlux
		}
		return 0
	})
}

// leakCentre returns the one of the deepest columns that is nearest the middle of the grid.
func (b *basin) leakCentre() int {
	middle := b.Index(b.Nx/2, b.Ny/2, 0)
	mostLevels := slices.Max(b.wetLevels)
	centre := slices.Index(b.wetLevels, mostLevels)
	for c, levels := range b.wetLevels {
		if levels == mostLevels && b.distance(c, middle) < b.distance(centre, middle) {
			centre = c
		}
	}
	return centre
}

// season returns the factor of the fluxes in a step, counted from 1. It averages 0
// over a year, so a run of any length stays near its initial state.
func season(step int) float64 { return steady.Cos(2 * math.Pi * (float64(step) - 0.5) / daysInYear) }

// setInitial makes a stratified ocean. Noise in all three fields makes them about
// as hard to compress as a real model's.
func (o *Ocean) setInitial(ctx context.Context, threads int) error {
	b := o.flow.basin
	state := hsb.State[float64]{
		Thickness:   domain.NewField(b.Grid, 0.0),
		Temperature: domain.NewField(b.Grid, 0.0),
		Salinity:    domain.NewField(b.Grid, 0.0),
		SSH:         domain.NewField(b.Surface(), 0.0),
	}
	// The surface is this much warmer than the deep water [K].
	surfaceExcess := b.surfaceField(func(c int) float64 { return 24 * steady.Cos(b.latitude(c)*radiansPerDegree) })
	wave := b.surfaceField(func(c int) float64 {
		x, y := b.phases(c)
		return steady.Sin(3 * (x + y))
	})
	depths := b.levelDepths()
	setLevel := func(_, k int) error {
		random := rand.New(rand.NewPCG(1, uint64(k)))
		// This noise has the given standard deviation. NormFloat64 would give other bits on other processors.
		noise := func(deviation float64) float64 {
			return float64(deviation * math.Sqrt(6) * (random.Float64() - random.Float64()))
		}
		decay := steady.Exp(-depths[k] / 800)
		thickness := state.Thickness.Level(k).Data
		temperature := state.Temperature.Level(k).Data
		salinity := state.Salinity.Level(k).Data
		for c := range thickness {
			if b.wet(c, k) {
				thickness[c] = b.restThickness(c, k) * (1 + (wave.Data[c]+noise(0.1))/fullDepth)
				temperature[c] = 2 + float64(surfaceExcess.Data[c]*decay) + noise(0.1)
				salinity[c] = 35 + 0.5*wave.Data[c] + noise(0.03)
			}
		}
		return nil
	}
	if err := parallel.For(ctx, threads, b.Nz, setLevel); err != nil {
		return err
	}
	setSeaLevel(state, o.Depth, 0, b.Columns())
	o.Initial = state
	return nil
}
