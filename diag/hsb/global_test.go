package hsb

import (
	"errors"
	"testing"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// addIntegers is a model's own reduction. It returns each rank's error.
func addIntegers(budgets []*Budget[float64]) (errs []error) {
	total := make([]int64, len(budgets[0].Integers()))
	for _, b := range budgets {
		for n, word := range b.Integers() {
			total[n] += word
		}
	}
	for _, b := range budgets {
		copy(b.Integers(), total)
		errs = append(errs, b.Collect())
	}
	return errs
}

// threePonds returns the ranks of a model that adds the integers itself, not yet started.
func threePonds(t *testing.T, sum Summation, vary func(rank int, o *ocean[float64])) (budgets []*Budget[float64]) {
	for rank := range 3 {
		o := stirredPond(sum, true)
		o.Ranks = 3
		vary(rank, &o)
		budgets = append(budgets, o.budget(t))
	}
	return budgets
}

func TestModelMayAddTheIntegersItself(t *testing.T) {
	forBothForms(t, func(t *testing.T, sum Summation) {
		o := stirredPond(sum, true)
		budgets := threePonds(t, sum, func(int, *ocean[float64]) {})
		if err := errors.Join(addIntegers(budgets)...); err != nil {
			t.Fatal(err)
		}
		for _, b := range budgets {
			if err := b.Submit(dt, o.end, o.forcing); err != nil {
				t.Fatal(err)
			}
		}
		checkError(t, budgets[0].Submit(dt, o.end, o.forcing), "not been collected")
		_, saveErr := budgets[0].Checkpoint()
		checkError(t, saveErr, "not been collected")
		if err := errors.Join(addIntegers(budgets)...); err != nil {
			t.Fatal(err)
		}
		if got := budgets[2].Ledger().Inputs.Salt.Hi; got != 3*saltInput/2 {
			t.Errorf("took in %g of salt, want %g", got, 3*saltInput/2)
		}
		checkError(t, budgets[0].Collect(), "no sum")

		checkError(t, budgets[0].Step(dt, o.end, o.forcing), "sum of 1 ranks, but the budget has 3")
		for rank, b := range budgets {
			_ = b.Submit(dt+float64(rank), o.end, o.forcing)
		}
		for _, err := range addIntegers(budgets) {
			checkError(t, err, "ranks differ")
		}
	})
}

func TestRanksMustAgree(t *testing.T) {
	other := stirredPond(Exact, true)
	for name, vary := range map[string]func(o *ocean[float64]){
		"density":          func(o *ocean[float64]) { o.Constants.Rho0++ },
		"surface":          func(o *ocean[float64]) { o.LinearSurface = false },
		"state may differ": func(o *ocean[float64]) { o.StateMayDiffer = true },
		"checkpoint":       func(o *ocean[float64]) { o.Checkpoint = checkpointOf(t, other.budget(t)) },
	} {
		budgets := threePonds(t, Exact, func(rank int, o *ocean[float64]) {
			if rank == 1 {
				vary(o)
			}
		})
		for _, err := range addIntegers(budgets) {
			checkError(t, err, "ranks differ")
		}
		if _, err := budgets[0].Checkpoint(); !errors.Is(err, errNotStarted) {
			t.Errorf("%s: the budget started all the same: %v", name, err)
		}
	}
}

func TestSpoiltIntegersAreRefused(t *testing.T) {
	o := pond(Exact, false)
	o.Ranks = 1
	b := o.budget(t)
	b.Integers()[headWords+mpp.ShortWords/2] = 1 << 40
	checkError(t, b.Collect(), "not the sum of those")
}
