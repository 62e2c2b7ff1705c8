package demo

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// An Engine steps an [Ocean] and its budget. All engines give the same bits, by
// doing this in a step and rounding every operation on its own:
//
//  1. In every cell, T = h T and S = h S.
//  2. h = M h, T = M T and S = M S, as in Matrix.Mul of package hdiag.
//  3. In every column, the fluxes qt, sfx and emp are Season times the Ocean's, and
//     in its top cell h -= emp Water, T += (qt + Leak leak) Heat and S += sfx Water,
//     with the factors of the [Drive].
//  4. In every cell with h > 0, T = T / h and S = S / h.
//  5. In every column, ssh = (the sum of h from the top down) - Depth.
//  6. The budget takes the state, with qt as NonSolar, sfx and emp.
type Engine interface {
	Step(ctx context.Context, d Drive) error
	Ledger() hsb.Ledger
	// State returns the arrays on the host. They hold until the next step.
	State() (hsb.State[float64], error)
	Close() error
}

// A Drive is the numbers that a step needs beside the Ocean's arrays.
type Drive struct {
	Season float64 // the factor of the three fluxes
	Leak   float64 // the factor of the leak: 0 or 1
	Water  float64 // dt / rho0 [m3 s kg-1]
	Heat   float64 // dt / (rho0 cp) [m3 s K J-1]
}

// NewDrive returns the Drive of a step, counted from 1.
func NewDrive(step int, leaking bool) Drive {
	c := hsb.NEMO()
	d := Drive{Season: season(step), Water: TimeStep / c.Rho0, Heat: TimeStep / (c.Rho0 * c.Cp)}
	if leaking {
		d.Leak = 1
	}
	return d
}

// A host is the Engine that runs on the processor.
type host struct {
	ocean   *Ocean
	threads int
	state   hsb.State[float64]
	spare   []float64 // takes each product, and changes places with its factor
	forcing hsb.Forcing[float64]
	budget  *hsb.Budget[float64]
}

// NewHost returns the Engine that runs on the processor. It steps the arrays of
// o.Initial, and does not copy them.
func NewHost(o *Ocean, threads int, backend hsb.Backend) (Engine, error) {
	budget, err := hsb.New(hsb.Config{Area: o.Area, Mask: o.Mask, Threads: threads, Backend: backend}, o.Initial)
	if err != nil {
		return nil, err
	}
	flux := func() domain.Field[float64] { return domain.NewField(o.Area.Grid, 0.0) }
	return &host{
		ocean: o, threads: threads, state: o.Initial, spare: make([]float64, o.Transport.Rows),
		forcing: hsb.Forcing[float64]{NonSolar: flux(), Salt: flux(), Evaporation: flux()}, budget: budget,
	}, nil
}

func (e *host) Close() error                       { return e.budget.Close() }
func (e *host) Ledger() hsb.Ledger                 { return e.budget.Ledger() }
func (e *host) State() (hsb.State[float64], error) { return e.state, nil }

func (e *host) Step(ctx context.Context, d Drive) error {
	s := &e.state
	if err := forRuns(ctx, e.threads, e.ocean.Transport.Rows, e.toContents); err != nil {
		return err
	}
	for _, content := range []*[]float64{&s.Thickness.Data, &s.Temperature.Data, &s.Salinity.Data} {
		if err := e.ocean.Transport.Mul(ctx, e.threads, e.spare, *content); err != nil {
			return err
		}
		*content, e.spare = e.spare, *content
	}
	e.force(d)
	if err := forRuns(ctx, e.threads, e.ocean.Transport.Rows, e.toTracers); err != nil {
		return err
	}
	if err := forRuns(ctx, e.threads, s.SSH.Columns(), func(first, end int) { seaLevel(*s, e.ocean.Depth, first, end) }); err != nil {
		return err
	}
	return e.budget.Step(TimeStep, *s, e.forcing)
}

func (e *host) toContents(first, end int) {
	t, s := e.state.Temperature.Data[first:end], e.state.Salinity.Data[first:end]
	for n, h := range e.state.Thickness.Data[first:end] {
		t[n], s[n] = h*t[n], h*s[n]
	}
}

func (e *host) force(d Drive) {
	o, s, f := e.ocean, &e.state, &e.forcing
	for c := range o.Area.Data {
		qt, sfx, emp := float64(d.Season*o.Heat.Data[c]), d.Season*o.Salt.Data[c], d.Season*o.Evaporation.Data[c]
		f.NonSolar.Data[c], f.Salt.Data[c], f.Evaporation.Data[c] = qt, sfx, emp
		s.Thickness.Data[c] -= float64(emp * d.Water)
		s.Temperature.Data[c] += float64((qt + float64(d.Leak*o.Leak.Data[c])) * d.Heat)
		s.Salinity.Data[c] += float64(sfx * d.Water)
	}
}

func (e *host) toTracers(first, end int) {
	t, s := e.state.Temperature.Data[first:end], e.state.Salinity.Data[first:end]
	for n, h := range e.state.Thickness.Data[first:end] {
		if h > 0 {
			t[n], s[n] = t[n]/h, s[n]/h
		}
	}
}

// seaLevel sets ssh from the thickness, in the columns from first up to end.
func seaLevel(s hsb.State[float64], depth domain.Field[float64], first, end int) {
	ssh := s.SSH.Data[first:end]
	clear(ssh)
	for k := range s.Thickness.Nz {
		for c, h := range s.Thickness.Level(k).Data[first:end] {
			ssh[c] += h
		}
	}
	for c, d := range depth.Data[first:end] {
		ssh[c] -= d
	}
}

// forRuns shares the numbers below n among threads, in runs from first up to end.
func forRuns(ctx context.Context, threads, n int, body func(first, end int)) error {
	const run = 4096
	return parallel.For(ctx, threads, (n+run-1)/run, func(_, i int) error {
		body(i*run, min((i+1)*run, n))
		return nil
	})
}
