package demo

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// A host is the Engine that runs on the processor.
type host struct {
	ocean   *Ocean
	threads int
	state   hsb.State[float64]
	spare   []float64 // the array that takes each product, and then changes places with its input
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
	newFlux := func() domain.Field[float64] { return domain.NewField(o.Area.Grid, 0.0) }
	return &host{
		ocean:   o,
		threads: threads,
		state:   o.Initial,
		spare:   make([]float64, o.Transport.Rows),
		forcing: hsb.Forcing[float64]{NonSolar: newFlux(), Salt: newFlux(), Evaporation: newFlux()},
		budget:  budget,
	}, nil
}

func (e *host) Close() error                       { return e.budget.Close() }
func (e *host) Ledger() hsb.Ledger                 { return e.budget.Ledger() }
func (e *host) State() (hsb.State[float64], error) { return e.state, nil }

func (e *host) Step(ctx context.Context, factors StepFactors) error {
	state := &e.state
	cells := e.ocean.Transport.Rows
	if err := forBatches(ctx, e.threads, cells, e.toContents); err != nil {
		return err
	}
	for _, content := range []*[]float64{&state.Thickness.Data, &state.Temperature.Data, &state.Salinity.Data} {
		if err := e.ocean.Transport.Mul(ctx, e.threads, e.spare, *content); err != nil {
			return err
		}
		*content, e.spare = e.spare, *content
	}
	e.addFluxes(factors)
	if err := forBatches(ctx, e.threads, cells, e.toTracers); err != nil {
		return err
	}
	seaLevel := func(first, end int) { setSeaLevel(*state, e.ocean.Depth, first, end) }
	if err := forBatches(ctx, e.threads, state.SSH.Columns(), seaLevel); err != nil {
		return err
	}
	return e.budget.Step(TimeStep, *state, e.forcing)
}

// toContents multiplies the tracers by the thickness, in the cells from first up to end.
func (e *host) toContents(first, end int) {
	temperature := e.state.Temperature.Data[first:end]
	salinity := e.state.Salinity.Data[first:end]
	for n, thickness := range e.state.Thickness.Data[first:end] {
		temperature[n] *= thickness
		salinity[n] *= thickness
	}
}

// addFluxes sets the step's forcing, and adds it and the leak to the contents of the top cells.
func (e *host) addFluxes(factors StepFactors) {
	ocean, state := e.ocean, &e.state
	for c := range ocean.Area.Data {
		heat := float64(factors.Season * ocean.Heat.Data[c])
		salt := factors.Season * ocean.Salt.Data[c]
		evaporation := factors.Season * ocean.Evaporation.Data[c]
		e.forcing.NonSolar.Data[c] = heat
		e.forcing.Salt.Data[c] = salt
		e.forcing.Evaporation.Data[c] = evaporation

		leak := float64(factors.Leak * ocean.Leak.Data[c])
		state.Thickness.Data[c] -= float64(evaporation * factors.Water)
		state.Temperature.Data[c] += float64((heat + leak) * factors.Heat)
		state.Salinity.Data[c] += float64(salt * factors.Water)
	}
}

// toTracers divides the contents by the thickness, in the wet cells from first up to end.
func (e *host) toTracers(first, end int) {
	temperature := e.state.Temperature.Data[first:end]
	salinity := e.state.Salinity.Data[first:end]
	for n, thickness := range e.state.Thickness.Data[first:end] {
		if thickness > 0 {
			temperature[n] /= thickness
			salinity[n] /= thickness
		}
	}
}

// setSeaLevel sets SSH from the thickness, in the columns from first up to end.
func setSeaLevel(state hsb.State[float64], restDepth domain.Field[float64], first, end int) {
	ssh := state.SSH.Data[first:end]
	clear(ssh)
	for k := range state.Thickness.Nz {
		for c, thickness := range state.Thickness.Level(k).Data[first:end] {
			ssh[c] += thickness
		}
	}
	for c, depth := range restDepth.Data[first:end] {
		ssh[c] -= depth
	}
}

// forBatches shares the numbers below n among threads, in batches from first up to end.
func forBatches(ctx context.Context, threads, n int, body func(first, end int)) error {
	const batch = 4096
	return parallel.For(ctx, threads, (n+batch-1)/batch, func(_, i int) error {
		body(i*batch, min((i+1)*batch, n))
		return nil
	})
}
