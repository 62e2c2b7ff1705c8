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

	Remask(area domain.Field[float64], mask *domain.Mask) error
	Integers() []int64
	Collect() error
	Ledger() hsb.Ledger
	Checkpoint() ([]byte, error)
	Close() error
}

// A typedBudget is the budget for one precision.
type typedBudget[F domain.Float] struct {
	*hsb.Budget[F]
	subdomain
	fluxes  [numFluxes]fluxCopy[F]
	forcing hsb.Forcing[F] // the fluxes that have been given for the next step
}

// A fluxCopy is the budget's own copy of a flux. It is on the GPU if the model's array was.
type fluxCopy[F domain.Float] struct {
	onHost    domain.Field[F]
	onGPU     cuda.Array[F]
	halo      int // the width of the halo in the model's array
	everGiven bool
}

func (b *typedBudget[F]) start(c hsb.Config, s State, earlierErr error) error {
	var state hsb.State[F]
	inputErr := earlierErr
	if inputErr == nil {
		state, inputErr = selectState(&s, b.Grid, &hsb.Forcing[F]{})
	}
	if inputErr != nil {
		c = hsb.Config{Ranks: c.Ranks} // With no grid, the sum is sure to fail.
	}
	var err error
	b.Budget, err = hsb.New(c, state)
	return cmp.Or(inputErr, err)
}

func (b *typedBudget[F]) putFlux(flux int, a Array, gpu *modelGPU) error {
	name := fluxNames[flux]
	field := fluxFields(&b.forcing)[flux]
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
	own.everGiven = true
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
	var state hsb.State[F]
	inputErr := earlierErr
	if inputErr == nil {
		inputErr = b.checkFluxesGiven()
	}
	if inputErr == nil {
		state, inputErr = selectState(&s, b.Grid, &b.forcing)
	}
	err := b.Submit(dt, state, b.forcing) // After an error the state is empty, so the sum is sure to fail.
	b.forcing = hsb.Forcing[F]{}
	return cmp.Or(inputErr, err)
}

// checkFluxesGiven checks that every flux that was ever given has been given for the next step.
func (b *typedBudget[F]) checkFluxesGiven() error {
	for flux, field := range fluxFields(&b.forcing) {
		if field.Data == nil && b.fluxes[flux].everGiven {
			return fmt.Errorf("hsb: %s was given before, but not for this step; "+
				"give it at every step, as zeros if need be", fluxNames[flux])
		}
	}
	return nil
}

// Collect reports a bad cell by the name and the place that it has in the model's own array.
func (b *typedBudget[F]) Collect() error {
	err := b.Budget.Collect()
	cell, isBadCell := errors.AsType[*hsb.CellError](err)
	if !isBadCell {
		return err
	}
	cell.Field = cmp.Or(namesInC[cell.Field], cell.Field)
	if flux := slices.Index(fluxNames[:], cell.Field); flux >= 0 {
		shift := b.fluxes[flux].halo - b.halo
		cell.I += shift
		cell.J += shift
	}
	return err
}

func (b *typedBudget[F]) Close() error {
	if b.Budget == nil { // Its start has panicked.
		return nil
	}
	return b.Budget.Close()
}
