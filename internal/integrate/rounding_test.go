package integrate_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// storedAs returns a state with the same values, stored in another type.
func (s *sea) storedAs(t store.Type, state *ocean.State) *ocean.State {
	stored := &ocean.State{Thickness: state.Thickness}
	stored.Thickness.Cells = s.copyAs(t, state.Thickness.Cells)
	if state.SSH.Present() {
		stored.SSH = s.copyAs(t, state.SSH)
	}
	for _, q := range s.tracers {
		if state.Has(q) {
			stored.Tracers.Set(q, s.copyAs(t, state.Tracers.Of(q)))
		}
	}
	return stored
}

// budgetAmount returns what a budget counts of a quantity.
func budgetAmount(totals summed, state *ocean.State, q *ocean.Quantity) float64 {
	if q.Tracer == nil && state.SSH.Present() {
		return totals.Of(q).Surface.Hi
	}
	return totals.Of(q).Cells.Hi
}

// roundingOf returns the error that all the fields of a state give to a quantity.
func roundingOf(totals summed, q *ocean.Quantity) (all integrate.Rounding) {
	for _, part := range totals.storage.Amounts[q.Index].Rounding {
		all = all.Plus(part)
	}
	return all
}

func TestRoundingIsAnHonestBoundOnWhatFloat32Loses(t *testing.T) {
	want := integrate.Want{Rounding: true}
	for g, trials := range map[domain.Grid]int{smallGrid: 30, wideGrid: 4} { // The wide grid is only sampled.
		s := newSea(t, g)
		var squares, count float64 // of the errors, in standard deviations
		for trial := range trials {
			exact := s.newState(store.Float64, s.tracers)
			// All cells of a uniform tracer share one error.
			uniform := 1 + 30*s.random.Float64()
			exact.Tracers.Set(s.tracers[trial%len(s.tracers)], s.randomField(store.Float64, s.Mask, uniform, uniform))
			if trial%2 == 0 {
				exact.SSH = field.Field{}
			}
			before, after := s.sum(layout{}, want, exact), s.sum(layout{}, want, s.storedAs(store.Float32, exact))
			for _, q := range s.quantities {
				lost := math.Abs(budgetAmount(after, exact, q) - budgetAmount(before, exact, q))
				rounding := roundingOf(after, q)
				if bound := rounding.Between(roundingOf(before, q)); !(lost <= bound) {
					t.Errorf("on %v, %s has lost %g, but the bound is %g", g, q.Name, lost, bound)
				}
				squares += lost * lost / rounding.Variance
				count++
			}
		}
		if spread := math.Sqrt(squares / count); !(spread > 0.6 && spread < 1.4) {
			t.Errorf("on %v, the errors are %.2f of the standard deviation", g, spread)
		}
	}
}

func TestRoundingOfAUniformTracerIsThatOfOneValue(t *testing.T) {
	s := newSea(t, smallGrid)
	for _, q := range s.tracers {
		state := s.newState(store.Float64, s.tracers)
		state.Tracers.Set(q, s.randomField(store.Float32, s.Mask, 3, 3))
		got := s.sum(layout{}, integrate.Want{Rounding: true}, state)
		step := 0x1p-22 * got.Volume.Cells.Hi // The spacing of float32 at 3 is 2^-22.
		r := roundingOf(got, q)
		if !(math.Abs(r.Worst/(step/2)-1) < 1e-9 && math.Abs(r.Variance/(step*step/12)-1) < 1e-6) {
			t.Errorf("%s: got %+v for a step of %g", q.Name, r, step)
		}
	}
}

func TestASampleOfALargeGridStandsForAllItsColumns(t *testing.T) {
	s := newSea(t, wideGrid)
	state := s.newState(store.Float64, nil)
	state.Tracers.Set(s.tracers[0], s.randomField(store.Float32, s.Mask, 3, 3))
	got := s.sum(layout{}, integrate.Want{Rounding: true}, state)
	step, r := 0x1p-22*got.Volume.Cells.Hi, roundingOf(got, s.tracers[0])
	if !(math.Abs(r.Worst/(step/2)-1) < 0.1 && math.Abs(r.Variance/(step*step/12)-1) < 0.2) {
		t.Errorf("got %+v for a step of %g", r, step)
	}
}

func TestFloat64HasRoundingOnlyIfItWasFloat32Once(t *testing.T) {
	s, want := newSea(t, smallGrid), integrate.Want{Rounding: true}
	exact := s.newState(store.Float64, s.tracers)
	single := s.storedAs(store.Float32, exact)
	all := s.trySum(layout{}, want, exact, single, s.storedAs(store.Float64, single)).must(t)
	for _, q := range s.quantities {
		ofExact, ofSingle, ofWidened := roundingOf(all[0], q), roundingOf(all[1], q), roundingOf(all[2], q)
		if ofExact != (integrate.Rounding{}) || ofWidened != ofSingle || ofSingle.Worst == 0 {
			t.Errorf("%s: float64 has %v, float32 %v, and widened %v", q.Name, ofExact, ofSingle, ofWidened)
		}
	}
}
