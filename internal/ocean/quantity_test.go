package ocean_test

import (
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func namesOf(list ocean.Quantities) (names []string) {
	for _, q := range list {
		names = append(names, q.Name)
	}
	return names
}

func withDye() ocean.Quantities {
	return ocean.NewQuantities(ocean.Quantity{Name: "dye", Tracer: &ocean.Tracer{Name: "dye"}, Tolerance: 7})
}

func TestFurtherQuantitiesFollowTheStandardOnes(t *testing.T) {
	list := withDye()
	if got := namesOf(list.WithTracers()); !slices.Equal(got, []string{"heat", "salt", "dye"}) {
		t.Errorf("those with tracers are %v", got)
	}
	for index, name := range []string{"heat", "salt", "volume", "dye"} {
		if q := list.Named(name); q != list[index] || q.Index != index {
			t.Errorf("%s is %+v", name, q)
		}
	}
	got := namesOf(list.Further())
	if !slices.Equal(got, []string{"dye"}) || ocean.NewQuantities().Named("dye") != nil {
		t.Errorf("the further ones are %v, and should belong to one list alone", got)
	}
}

func TestAGivenToleranceCountsEvenIfItIsZero(t *testing.T) {
	settings := namelist.Settings{HeatTol: new(0.0), VolumeTol: new(3.0)}
	for index, want := range []float64{0, hsb.DefaultTolerance().Salt, 3, 7} {
		if q := withDye()[index]; q.ToleranceIn(settings) != want {
			t.Errorf("%s: got %v, want %v", q.Name, q.ToleranceIn(settings), want)
		}
	}
}

func TestAStateHasTheVolumeAndTheTracersThatWereSet(t *testing.T) {
	list, f := withDye(), newField(t, grid, func(_, _, _ int) float64 { return 1 })
	var state ocean.State
	state.Tracers.Set(list.Named("dye"), f)
	for index, want := range []bool{false, false, true, true} {
		if state.Has(list[index]) != want {
			t.Errorf("having %s is not %v", list[index].Name, want)
		}
	}
	if state.FirstTracer() != f || len(state.Tracers.Present()) != 1 || !slices.Contains(state.Fields(), f) {
		t.Errorf("the tracers are %v", state.Tracers)
	}
}

func TestAWarningIsKeptOnce(t *testing.T) {
	var warnings ocean.Warnings
	for _, n := range []int{2, 1, 2} {
		warnings.Add("case %d", n)
	}
	if !slices.Equal(warnings, ocean.Warnings{"case 2", "case 1"}) {
		t.Errorf("got %q", warnings)
	}
}

func TestResidualsAreWithinTheirBoundsOnlyAsASum(t *testing.T) {
	e := ocean.Evidence{Residuals: []ocean.Residual{{Residual: -5, Uncertainty: 1}, {Residual: 2}}}
	for bound, want := range map[float64]bool{3: true, 2.9: false} {
		if e.Within(func(int, ocean.Residual) float64 { return bound }) != want {
			t.Errorf("with two bounds of %v, want %v", bound, want)
		}
	}
}
