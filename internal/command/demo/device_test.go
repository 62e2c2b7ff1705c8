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
			drive := func(step int) Drive { return NewDrive(step, step == steps) }
			e := must(NewDevice(must(NewOcean(t.Context(), o.Mask.Grid(), 1))(t)))(t)
			for step := 1; step <= steps; step++ {
				if step == steps { // which leaks
					hsbtest.Conserves(t, e.Ledger())
				}
				if err := e.Step(t.Context(), drive(step)); err != nil {
					t.Fatal(err)
				}
			}
			state, ledger := advance(t, o, steps, drive)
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
		if err = e.Step(t.Context(), NewDrive(1, false)); err == nil {
			_, err = e.State()
		}
		return cmp.Or(err, e.Close())
	})
}
