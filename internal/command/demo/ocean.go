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
	// TimeStep is a day on any grid, so a finer one has slower currents [s].
	TimeStep = 86400.0
	// LeakFlux is the heat that a leak puts into each of its columns [W m-2].
	LeakFlux = 20.0

	daysInMonth, daysInYear = 30, 360
)

// An Ocean is all that an [Engine] needs. Every array is 0 on land.
type Ocean struct {
	Area      domain.Field[float64] // [m2], on land too
	Mask      *domain.Mask
	Depth     domain.Field[float64] // at rest, 2-D [m]
	Transport *hdiag.Matrix         // M, with a row for each cell
	Initial   hsb.State[float64]    // an Engine may step these very arrays

	// The fluxes at the height of their season, 2-D.
	Heat        domain.Field[float64] // into the ocean (qt) [W m-2]
	Salt        domain.Field[float64] // into the ocean (sfx) [g m-2 s-1]
	Evaporation domain.Field[float64] // less precipitation (emp) [kg m-2 s-1]
	// Leak is heat of which the budget is not told, 2-D [W m-2].
	Leak domain.Field[float64]

	flow *flow
}

// NewOcean sets up an ocean, the same for any number of threads.
func NewOcean(ctx context.Context, g domain.Grid, threads int) (*Ocean, error) {
	if err := checkSize(g); err != nil {
		return nil, err
	}
	b := newBasin(g)
	o := &Ocean{
		Area: domain.Field[float64]{Grid: g.Surface(), Data: b.area},
		Mask: domain.MaskWhere(g, func(i, j, k int) bool { return b.wet(g.Index(i, j, 0), k) }),
		Depth: b.pattern(func(c int) (depth float64) {
			for k := range b.bottom[c] {
				depth += b.rest(c, k)
			}
			return depth
		}),
		flow: newFlow(b),
	}
	o.setForcing()
	var err error
	if o.Transport, err = hdiag.Build(ctx, threads, g.Cells(), o.flow.row); err != nil {
		return nil, err
	}
	if err := o.setInitial(ctx, threads); err != nil {
		return nil, err
	}
	return o, nil
}

// pattern returns a 2-D field that is 0 on land.
func (b *basin) pattern(at func(c int) float64) domain.Field[float64] {
	f := domain.NewField(b.Surface(), 0.0)
	for c := range f.Data {
		if b.wet(c, 0) {
			f.Data[c] = at(c)
		}
	}
	return f
}

func (o *Ocean) setForcing() {
	b := o.flow.basin
	flux := func(size, mean, waves float64) domain.Field[float64] {
		return b.pattern(func(c int) float64 {
			x, y := b.phases(c)
			return size * (mean - float64(steady.Cos(waves*y)*(0.8+float64(0.2*steady.Sin(2*x)))))
		})
	}
	o.Heat, o.Salt, o.Evaporation = flux(40, 0.25, 1), flux(1e-4, 0.1, 2), flux(3e-5, -0.2, 4)

	// The leak is around the deepest column that is nearest the middle. On a tiny
	// grid it is that column alone, so that most columns still close.
	middle, deepest, centre := b.Index(b.Nx/2, b.Ny/2, 0), slices.Max(b.bottom), -1
	distance := func(c, d int) int { return max(c%b.Nx-d%b.Nx, d%b.Nx-c%b.Nx, c/b.Nx-d/b.Nx, d/b.Nx-c/b.Nx) }
	for c, bottom := range b.bottom {
		if bottom == deepest && (centre < 0 || distance(c, middle) < distance(centre, middle)) {
			centre = c
		}
	}
	o.Leak = b.pattern(func(c int) float64 {
		if c == centre || distance(c, centre) == 1 && min(b.Nx, b.Ny) >= 8 {
			return LeakFlux
		}
		return 0
	})
}

// season is the factor of the fluxes in a step, counted from 1. It averages 0
// over a year, so a run of any length stays near its initial state.
func season(step int) float64 { return steady.Cos(2 * math.Pi * (float64(step) - 0.5) / daysInYear) }

// setInitial makes a stratified ocean. Noise in all three fields makes them about
// as hard to compress as a real model's.
func (o *Ocean) setInitial(ctx context.Context, threads int) error {
	b := o.flow.basin
	s := hsb.State[float64]{
		Thickness: domain.NewField(b.Grid, 0.0), Temperature: domain.NewField(b.Grid, 0.0), Salinity: domain.NewField(b.Grid, 0.0),
		SSH: domain.NewField(b.Surface(), 0.0),
	}
	warmth := b.pattern(func(c int) float64 { return 24 * steady.Cos(b.latitude(c)*radian) })
	wave := b.pattern(func(c int) float64 {
		x, y := b.phases(c)
		return steady.Sin(3 * (x + y))
	})
	depths := b.depths()
	if err := parallel.For(ctx, threads, b.Nz, func(_, k int) error {
		random, fading := rand.New(rand.NewPCG(1, uint64(k))), steady.Exp(-depths[k]/800)
		// Its standard deviation is its size. NormFloat64 has other bits on other processors.
		noise := func(size float64) float64 {
			return float64(size * math.Sqrt(6) * (random.Float64() - random.Float64()))
		}
		h, t, salt := s.Thickness.Level(k).Data, s.Temperature.Level(k).Data, s.Salinity.Level(k).Data
		for c := range h {
			if b.wet(c, k) {
				h[c] = b.rest(c, k) * (1 + (wave.Data[c]+noise(0.1))/deepest)
				t[c] = 2 + float64(warmth.Data[c]*fading) + noise(0.1)
				salt[c] = 35 + 0.5*wave.Data[c] + noise(0.03)
			}
		}
		return nil
	}); err != nil {
		return err
	}
	seaLevel(s, o.Depth, 0, b.Columns())
	o.Initial = s
	return nil
}
