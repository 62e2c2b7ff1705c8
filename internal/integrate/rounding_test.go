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
				rounding := after.Rounding[q.Index]
				if bound := rounding.Between(before.Rounding[q.Index]); !(lost <= bound) {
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
		r := got.Rounding[q.Index]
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
	step, r := 0x1p-22*got.Volume.Cells.Hi, got.Rounding[0]
	if !(math.Abs(r.Worst/(step/2)-1) < 0.1 && math.Abs(r.Variance/(step*step/12)-1) < 0.2) {
		t.Errorf("got %+v for a step of %g", r, step)
	}
}

func TestFloat64HasRoundingOnlyIfItWasFloat32Once(t *testing.T) {
	s, want := newSea(t, smallGrid), integrate.Want{Rounding: true}
	exact := s.newState(store.Float64, s.tracers)
	single := s.storedAs(store.Float32, exact)
	ofExact, ofSingle := s.sum(layout{}, want, exact).Rounding, s.sum(layout{}, want, single).Rounding
	ofWidened := s.sum(layout{}, want, s.storedAs(store.Float64, single)).Rounding
	for n, q := range s.quantities {
		if ofExact[n] != (integrate.Rounding{}) || ofWidened[n] != ofSingle[n] || ofSingle[n].Worst == 0 {
			t.Errorf("%s: float64 has %v, float32 %v, and widened %v", q.Name, ofExact[n], ofSingle[n], ofWidened[n])
		}
	}
}
