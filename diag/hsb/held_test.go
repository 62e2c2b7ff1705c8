package hsb

import (
	"errors"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestStepsWithoutAStateBringTheirFluxes(t *testing.T) {
	o := roughOcean[float64](domain.Grid{Nx: 9, Ny: 5, Nz: 6}, true)
	b := o.budget(t)
	for range 2 {
		must(t, b.AddFluxes(dt, o.forcing), b.AddFluxes(dt, o.forcing), b.Step(dt, o.end, o.forcing))
	}
	got, want := b.Ledger(), o.ledger(t, 6)
	if got.Change != want.Change || got.Elapsed != 6*dt || got.Drift() != want.Drift() {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHeldStepsMustBeEnteredFirst(t *testing.T) {
	o := stirredPond(Exact, false)
	o.MaxOperators = 1
	b := o.budget(t)
	must(t, b.AddFluxes(dt, o.forcing))
	_, err := b.Checkpoint()
	checkError(t, err, "take a whole step")
	checkError(t, b.Step(2*dt, o.end, o.forcing), "sum the state before the step changes")
	o.step(t, b)
	if got := b.Ledger().Inputs.Heat.Hi; got != heatInput {
		t.Errorf("the input is %g, want %g", got, heatInput)
	}
	must(t, b.AddFluxes(dt, o.forcing))
	checkError(t, b.MarkState("solver", o.end, o.forcing), "take a whole step")
}

func TestABadHeldFluxFailsAllLaterSumsOnEveryRank(t *testing.T) {
	o := stirredPond(Exact, true)
	budgets := threePonds(t, Exact, func(int, *ocean[float64]) {})
	must(t, addIntegers(budgets)...)
	must(t, budgets[0].AddFluxes(dt, o.forcing), budgets[2].AddFluxes(dt, o.forcing))
	checkError(t, budgets[1].AddFluxes(dt, Forcing[float64]{Solar: row(math.NaN(), 0, 0)}), "Solar is NaN")
	for range 2 {
		for _, b := range budgets {
			must(t, b.Submit(dt, o.end, o.forcing))
		}
		errs := addIntegers(budgets)
		checkError(t, errs[0], "another rank")
		checkError(t, errs[1], "Solar is NaN")
		checkError(t, errs[1], "make a new budget")
	}
}
