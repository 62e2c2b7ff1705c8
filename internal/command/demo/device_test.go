package demo

import (
	"cmp"
	"reflect"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb/hsbtest"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/cudatest"
)

func TestGPUConservesWithTheProcessorsBits(t *testing.T) {
	cudatest.Run(t, func(t *testing.T) {
		forSizes(t, func(t *testing.T, o *Ocean) {
			const steps = 6
			factors := func(step int) StepFactors { return NewStepFactors(step, step == steps) }
			second := must(NewOcean(t.Context(), o.Mask.Grid(), 1))(t)
			e := must(NewDevice(second))(t)
			for step := 1; step <= steps; step++ {
				if step == steps { // Only the last step leaks.
					hsbtest.Conserves(t, e.Ledger())
				}
				if err := e.Step(t.Context(), factors(step)); err != nil {
					t.Fatal(err)
				}
			}
			state, ledger := advance(t, o, steps, factors)
			if !reflect.DeepEqual(must(e.State())(t), state) || e.Ledger() != ledger {
				t.Errorf("the state differs, or the budget: got %+v, want %+v", e.Ledger(), ledger)
			}
			if err := e.Close(); err != nil {
				t.Error(err)
			}
		})
	})
}

func TestEveryDriverCallIsChecked(t *testing.T) {
	o := must(NewOcean(t.Context(), domain.Grid{Nx: 3, Ny: 3, Nz: 2}, 1))(t)
	cudatest.Simulate(t).FailEachCall(t, func() error {
		e, err := NewDevice(o)
		if err != nil {
			return err
		}
		if err := e.Step(t.Context(), NewStepFactors(1, false)); err != nil {
			_ = e.Close()
			return err
		}
		_, stateErr := e.State()
		closeErr := e.Close()
		return cmp.Or(stateErr, closeErr)
	})
}
