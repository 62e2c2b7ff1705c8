package hsb

import (
	"errors"
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// heldSteps are the steps since the state was last summed, with this rank's sums of their fluxes.
type heldSteps struct {
	count       int
	dt          float64 // the length of each [s]
	noUpwelling bool    // whether one of them had none
	terms       kernel.StepTotals
	named       []mpp.Exact
}

var errHeldSteps = errors.New("hsb: fluxes have been added since the state was last summed; " +
	"take a whole step before a checkpoint or a mark")

// AddFluxes takes a step of dt seconds without its state. It reads no 3-D field in full, and involves no other rank.
// The next [Budget.Step] enters these steps too, and they must all be as long as it is.
//
// After an error the step is lost, so every later Step fails on every rank. The model must make a new budget.
func (b *Budget[F]) AddFluxes(dt float64, forcing Forcing[F]) error {
	err := b.addFluxes(dt, &forcing)
	if err != nil && b.lostErr == nil {
		b.lostErr = fmt.Errorf("%w; that step's fluxes are lost, so make a new budget", err)
	}
	return err
}

func (b *Budget[F]) addFluxes(dt float64, forcing *Forcing[F]) error {
	switch {
	case b.pending:
		return errUncollected
	case b.staged:
		return fmt.Errorf("hsb: %w", errNotStaged)
	case b.operators.hasMarks():
		return errors.New("hsb: this step has marks, so it needs its state; take a whole step")
	}
	if err := b.checkStep(dt, forcing); err != nil {
		return err
	}
	if err := b.sumNamedInputs(forcing); err != nil {
		return err
	}
	b.inputs = listInputs(&State[F]{}, forcing, false)
	clear(b.inputs[:kernel.InSalinity+1]) // The thickness and the tracers are then not required.
	totals, err := b.sumInputs(b.summer)
	if err != nil {
		return err
	}
	h := &b.held
	mergeEach(h.terms[kernel.NumContentTerms:], totals[kernel.NumContentTerms:])
	mergeEach(h.named, b.named.ofInputs())
	h.count, h.dt = h.count+1, dt
	h.noUpwelling = h.noUpwelling || forcing.Upwelling.Data == nil
	return nil
}

// addTo adds the fluxes that are held to those of the present step.
func (h *heldSteps) addTo(terms *kernel.StepTotals, named []mpp.Exact) {
	if h.count > 0 {
		mergeEach(terms[kernel.NumContentTerms:], h.terms[kernel.NumContentTerms:])
		mergeEach(named, h.named)
	}
}

func (h *heldSteps) reset() {
	if h.count > 0 {
		clear(h.named)
		*h = heldSteps{named: h.named}
	}
}

func mergeEach(sums, more []mpp.Exact) {
	for n := range sums {
		sums[n].Merge(&more[n])
	}
}
