package capi

import (
	"cmp"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// An engine is a budget in either precision. start and step always leave a sum
// under way, which fails if they are given a refusal or return one.
type engine interface {
	start(c hsb.Config, s State, refusal error) error
	put(flux int, a Array) error
	step(dt float64, s State, refusal error) error

	Remask(area domain.Field[float64], mask *domain.Mask) error
	Integers() []int64
	Collect() error
	Ledger() hsb.Ledger
	Checkpoint() ([]byte, error)
}

type typedEngine[F domain.Float] struct {
	*hsb.Budget[F]
	subdomain
	copies  [len(fluxNames)]domain.Field[F]
	forcing hsb.Forcing[F] // of the next step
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

func (e *typedEngine[F]) put(flux int, a Array) error {
	field := fluxFields(&e.forcing)[flux]
	if field.Data != nil {
		return fmt.Errorf("hsb: %s is given twice for one step; add the two, and give their sum", fluxNames[flux])
	}
	err := copyField(e.subdomain, fluxNames[flux], a, 1, &e.copies[flux])
	*field = e.copies[flux]
	return err
}

func (e *typedEngine[F]) step(dt float64, s State, refusal error) error {
	var state hsb.State[F]
	if refusal == nil {
		state, refusal = selectState(&s, e.Grid, &e.forcing)
	}
	err := e.Submit(dt, state, e.forcing)
	e.forcing = hsb.Forcing[F]{}
	return cmp.Or(refusal, err)
}
