package capi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/gpu/cuda"
)

// A budget is an [hsb.Budget] of either precision, which takes a model's raw arrays.
//
// The methods start and step always leave a sum under way. That sum fails if they are given an earlier error, or if
// they return an error.
type budget interface {
	start(c hsb.Config, s State, earlierErr error) error
	putFlux(flux int, a Array, gpu *modelGPU) error
	step(dt float64, s State, earlierErr error) error
	addFluxes(dt float64, s State) error
	mark(operator string, s State, isState bool) error

	Remask(area domain.Field[float64], mask *domain.Mask) error
	Integers() []int64
	Collect() error
	Ledger() hsb.Ledger
	Tracers() []hsb.TracerLedger
	InputTotals() []hsb.InputTotal
	Operators() hsb.OperatorTable
	Checkpoint() ([]byte, error)
	Close() error
}

// A typedBudget is the budget for one precision.
type typedBudget[F domain.Float] struct {
	*hsb.Budget[F]
	subdomain
	fluxNames []string // the usual ones, and then the named inputs
	fluxes    []fluxCopy[F]
	forcing   hsb.Forcing[F] // the fluxes that have been given for the next step or mark
	tracers   []domain.Field[F]
}

// fluxField returns the place of a flux in the forcing.
func (b *typedBudget[F]) fluxField(flux int) *domain.Field[F] {
	if flux >= numFluxes {
		return &b.forcing.Inputs[flux-numFluxes]
	}
	return fluxFields(&b.forcing)[flux]
}

// dropArrays forgets the fluxes that have been given, and the model's own arrays.
func (b *typedBudget[F]) dropArrays() {
	clear(b.forcing.Inputs)
	clear(b.tracers)
	b.forcing = hsb.Forcing[F]{Inputs: b.forcing.Inputs}
}

// A fluxCopy is the budget's own copy of a flux. It is on the GPU if the model's array was.
type fluxCopy[F domain.Float] struct {
	onHost    domain.Field[F]
	onGPU     cuda.Array[F]
	halo      int // the width of the halo in the model's array
	everGiven bool
}

func (b *typedBudget[F]) start(c hsb.Config, s State, earlierErr error) error {
	b.fluxNames = allFluxNames(c.Inputs)
	b.fluxes = make([]fluxCopy[F], len(b.fluxNames))
	b.forcing.Inputs = make([]domain.Field[F], len(c.Inputs))
	b.tracers = make([]domain.Field[F], len(c.Tracers))
	defer b.dropArrays()

	var state hsb.State[F]
	inputErr := earlierErr
	if inputErr == nil {
		state, inputErr = selectState(&s, b.Grid, &hsb.Forcing[F]{}, b.tracers)
	}
	if inputErr != nil {
		c.Mask, c.Device = nil, nil // With no grid, the sum is sure to fail.
	}
	var err error
	b.Budget, err = hsb.New(c, state)
	return cmp.Or(inputErr, err)
}

func (b *typedBudget[F]) putFlux(flux int, a Array, gpu *modelGPU) error {
	name, field := b.fluxNames[flux], b.fluxField(flux)
	if field.Data != nil {
		return fmt.Errorf("hsb: %s is given twice for one step; add the two, and give their sum", name)
	}
	halo, err := b.haloOf(name, a, 1)
	if err != nil {
		return err
	}
	if a.Precision > precisionOf[F]() {
		return fmt.Errorf("hsb: %s is float64, but the state is float32; "+
			"round it first, as the model does when it applies it", name)
	}
	own := &b.fluxes[flux]
	own.halo = halo
	if gpu != nil {
		*field, err = copyOnGPU(gpu, b.subdomain, name, a, halo, &own.onGPU)
		if err != nil || field.Data != nil {
			return err
		}
	}
	err = copyField(b.subdomain, name, a, 1, &own.onHost)
	*field = own.onHost
	return err
}

func (b *typedBudget[F]) step(dt float64, s State, earlierErr error) error {
	defer b.dropArrays()
	var state hsb.State[F]
	inputErr := cmp.Or(earlierErr, b.checkFluxesGiven())
	if inputErr == nil {
		state, inputErr = selectState(&s, b.Grid, &b.forcing, b.tracers)
	}
	err := b.Submit(dt, state, b.forcing) // After an error the state is empty, so the sum is sure to fail.
	return cmp.Or(inputErr, err)
}

func (b *typedBudget[F]) addFluxes(dt float64, s State) error {
	defer b.dropArrays()
	upwelling := selector[F]{grid: b.Grid, err: b.checkFluxesGiven()}
	upwelling.addUpwelling(&s, &b.forcing)
	if upwelling.err != nil {
		return upwelling.err
	}
	return b.inModelsTerms(b.AddFluxes(dt, b.forcing))
}

func (b *typedBudget[F]) mark(operator string, s State, isState bool) error {
	defer b.dropArrays()
	state, err := selectState(&s, b.Grid, &hsb.Forcing[F]{}, nil)
	switch {
	case err != nil:
		return err
	case isState:
		return b.inModelsTerms(b.MarkState(operator, state, b.forcing))
	}
	return b.inModelsTerms(b.MarkTendency(operator, state, b.forcing))
}

// checkFluxesGiven checks that every flux that was ever given for a step has been given for the next one.
func (b *typedBudget[F]) checkFluxesGiven() (err error) {
	usual := fluxFields(&b.forcing)
	for flux := range b.fluxes {
		var isGiven bool
		if flux < numFluxes {
			isGiven = usual[flux].Data != nil
		} else {
			isGiven = b.fluxField(flux).Data != nil
		}
		own := &b.fluxes[flux]
		if !isGiven && own.everGiven && err == nil {
			err = fmt.Errorf("hsb: %s was given before, but not for this step; "+
				"give it at every step, as zeros if need be", b.fluxNames[flux])
		}
		own.everGiven = own.everGiven || isGiven
	}
	return err
}

func (b *typedBudget[F]) Collect() error { return b.inModelsTerms(b.Budget.Collect()) }

// inModelsTerms gives a bad cell the name and the place that it has in the model's own array.
func (b *typedBudget[F]) inModelsTerms(err error) error {
	cell, isBadCell := errors.AsType[*hsb.CellError](err)
	if !isBadCell {
		return err
	}
	own := *cell
	own.Field = cmp.Or(namesInC[own.Field], own.Field)
	if flux := slices.Index(b.fluxNames, own.Field); flux >= 0 {
		shift := b.fluxes[flux].halo - b.halo
		own.I += shift
		own.J += shift
	}
	return &own
}

func (b *typedBudget[F]) Close() error {
	if b.Budget == nil { // Its start has panicked.
		return nil
	}
	return b.Budget.Close()
}
