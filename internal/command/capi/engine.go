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

// An engine is a budget in either precision. start and step always leave a sum
// under way, which fails if they are given a refusal or return one.
type engine interface {
	start(c hsb.Config, s State, refusal error) error
	put(flux int, a Array, gpu *card) error
	step(dt float64, s State, refusal error) error

	Remask(area domain.Field[float64], mask *domain.Mask) error
	Integers() []int64
	Collect() error
	Ledger() hsb.Ledger
	Checkpoint() ([]byte, error)
	Close() error
}

type typedEngine[F domain.Float] struct {
	*hsb.Budget[F]
	subdomain
	copies  [len(fluxNames)]domain.Field[F]
	onGPU   [len(fluxNames)]cuda.Array[F]
	halos   [len(fluxNames)]int  // of the arrays that they came from
	given   [len(fluxNames)]bool // at any step
	forcing hsb.Forcing[F]       // of the next step
}

func (e *typedEngine[F]) start(c hsb.Config, s State, refusal error) (err error) {
	var state hsb.State[F]
	if refusal == nil {
		state, refusal = selectState(&s, e.Grid, &hsb.Forcing[F]{})
	}
	if refusal != nil {
		c = hsb.Config{Ranks: c.Ranks}
	}
	e.Budget, err = hsb.New(c, state)
	return cmp.Or(refusal, err)
}

func (e *typedEngine[F]) put(flux int, a Array, gpu *card) error {
	field := fluxFields(&e.forcing)[flux]
	if field.Data != nil {
		return fmt.Errorf("hsb: %s is given twice for one step; add the two, and give their sum", fluxNames[flux])
	}
	halo, err := e.haloOf(fluxNames[flux], a, 1)
	if err != nil {
		return err
	}
	if a.Precision > precisionOf[F]() {
		return fmt.Errorf("hsb: %s is float64, but the state is float32; round it first, as the model does when it applies it", fluxNames[flux])
	}
	e.given[flux], e.halos[flux] = true, halo
	if *field, err = copyOnGPU(gpu, e.subdomain, fluxNames[flux], a, halo, &e.onGPU[flux]); err == nil && field.Data == nil {
		err = copyField(e.subdomain, fluxNames[flux], a, 1, &e.copies[flux])
		*field = e.copies[flux]
	}
	return err
}

func (e *typedEngine[F]) Close() error {
	if e.Budget == nil { // its start has panicked
		return nil
	}
	return e.Budget.Close()
}

// Collect names a bad cell as the model knows it.
func (e *typedEngine[F]) Collect() error {
	err := e.Budget.Collect()
	if cell, ok := errors.AsType[*hsb.CellError](err); ok {
		cell.Field = cmp.Or(namesInC[cell.Field], cell.Field)
		if flux := slices.Index(fluxNames[:], cell.Field); flux >= 0 {
			cell.I, cell.J = cell.I+e.halos[flux]-e.halo, cell.J+e.halos[flux]-e.halo
		}
	}
	return err
}

func (e *typedEngine[F]) step(dt float64, s State, refusal error) error {
	for flux, field := range fluxFields(&e.forcing) {
		if refusal == nil && field.Data == nil && e.given[flux] {
			refusal = fmt.Errorf("hsb: %s was given before, but not for this step; give it at every step, as zeros if need be", fluxNames[flux])
		}
	}
	var state hsb.State[F]
	if refusal == nil {
		state, refusal = selectState(&s, e.Grid, &e.forcing)
	}
	err := e.Submit(dt, state, e.forcing)
	e.forcing = hsb.Forcing[F]{}
	return cmp.Or(refusal, err)
}
