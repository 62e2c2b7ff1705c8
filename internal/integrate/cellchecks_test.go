package integrate_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

func TestAFillInAWetCellNamesItsVariableAndCell(t *testing.T) {
	s := newSea(t, smallGrid)
	cells := cellsOf(s.Mask)
	cell := cells[len(cells)/2]
	for _, fill := range []float64{math.NaN(), math.Inf(1), 1e20, -999} {
		for n := range len(s.tracers) + 1 {
			state := s.newState(store.Float32, s.tracers)
			spoilt := &state.Thickness.Cells
			if n < len(s.tracers) {
				spoilt = &state.Tracers[s.tracers[n].Index]
			}
			*spoilt = s.withValue(*spoilt, cell, fill)
			s.trySum(layouts[n%len(layouts)], integrate.Want{}, state).wantError(t, spoilt.Name()+": "+placeOf(cell))
		}
		state := s.newState(store.Float32, s.tracers)
		state.SSH = s.withValue(state.SSH, cellsOf(s.Surface)[7], fill)
		s.trySum(layout{}, integrate.Want{}, state).wantError(t, state.SSH.Name()+": the wet cell")
	}
}

func TestAColumnWithNoThicknessIsAnError(t *testing.T) {
	s := newSea(t, smallGrid)
	state, cell := s.newState(store.Float64, s.tracers[:1]), cellsOf(s.Mask)[3]
	for k := range s.Nz {
		state.Thickness.Cells = s.withValue(state.Thickness.Cells, [3]int{cell[0], cell[1], k}, 0)
	}
	s.trySum(layout{}, integrate.Want{}, state).wantError(t, placeOf(cell)+" starts a column whose thickness is 0")
}

func TestOnlyTheFirstExtremeValueGetsAWarning(t *testing.T) {
	s := newSea(t, smallGrid)
	green := s.tracers[3]
	green.Tracer.Limit = 50
	cells, state := cellsOf(s.Mask), s.newState(store.Float64, s.tracers)
	first, last := cells[len(cells)/3], cells[len(cells)-1]
	set := func(q *ocean.Quantity, cell [3]int, x float64) {
		state.Tracers.Set(q, s.withValue(state.Tracers.Of(q), cell, x))
	}
	set(s.tracers[2], cells[0], 5000) // This tracer has no limit.
	set(green, first, -60)
	set(s.tracers[0], last, 99)
	state.Thickness.Cells = s.withValue(state.Thickness.Cells, cells[1], 2000)
	later := s.newState(store.Float64, s.tracers[:1])
	later.Tracers[0] = s.withValue(later.Tracers[0], cells[0], 95)

	want := "a.nc: variable " + state.Tracers.Of(green).Name() + ": " + placeOf(first) +
		" holds -60, which no ocean does; it is summed as it is"
	for _, l := range layouts {
		got := s.trySum(l, integrate.Want{}, state, later)
		s.checkContents(t, got.must(t)[0].Contents, state, s.Surface, false, doubleDoubleError)
		if got.warnings != want {
			t.Errorf("on %v, got the warnings %q, want %q", l, got.warnings, want)
		}
	}
}

func TestZeroInTwoTracersIsLandUnlessTheWaterIsFresh(t *testing.T) {
	s := newSea(t, smallGrid)
	s.tracers[3].Tracer.SeaWater = ocean.Range{Least: 1, Most: 50}
	cell, check := cellsOf(s.Mask)[200], integrate.Want{CheckMask: true}
	for pair := range slices.Chunk(s.tracers[:4], 2) {
		state := s.newState(store.Float32, s.tracers)
		for _, q := range pair {
			s.trySum(layout{}, check, state).must(t) // One 0 alone is no fault.
			state.Tracers.Set(q, s.withValue(state.Tracers.Of(q), cell, 0))
		}
		for _, l := range layouts {
			s.trySum(l, check, state).wantError(t, placeOf(cell)+" holds 0, as does the "+pair[0].Tracer.Name)
		}
		s.trySum(layout{}, integrate.Want{}, state).must(t)
		state.Tracers.Set(pair[1], s.withValue(s.randomField(store.Float32, s.Mask, 0, 1), cell, 0))
		s.trySum(layout{}, check, state).must(t)
	}
}

func TestSeaWaterOnLandGetsAWarningUnlessAllLandIsFlooded(t *testing.T) {
	s := newSea(t, smallGrid)
	state, salt := s.newState(store.Float32, s.tracers[:2]), s.tracers[1]
	land := [3]int{0, 0, s.Nz - 1}
	s.Mask.Set(land[0], land[1], land[2], false)
	flooded := s.newField(store.Float32, s.Grid, func(_, _, _ int) float64 { return 35 })
	for f, want := range map[field.Field]bool{
		state.Tracers.Of(salt): false, s.withValue(state.Tracers.Of(salt), land, 35): true, flooded: false,
	} {
		state.Tracers.Set(salt, f)
		got := s.trySum(layout{ranks: 2}, integrate.Want{CheckMask: true}, state)
		if got.err != nil || strings.Contains(got.warnings, "has sea water in cells") != want {
			t.Errorf("%s: got %v and the warnings %q", f.Name(), got.err, got.warnings)
		}
	}
}

func TestARecordOfZerosGetsAWarningEvenIfItsMaskIsZeroToo(t *testing.T) {
	s := newSea(t, smallGrid)
	state := s.newState(store.Float32, nil)
	zeros := s.newField(store.Float32, s.Grid, func(_, _, _ int) float64 { return 0 })
	state.Tracers = ocean.FieldsByQuantity{zeros, zeros}
	for _, mask := range []field.Field{{}, zeros} {
		state.Mask = mask
		got := s.trySum(layout{}, integrate.Want{CheckMask: true}, state)
		if got.err != nil || !strings.Contains(got.warnings, "are 0 all through a record") {
			t.Errorf("got %v and the warnings %q", got.err, got.warnings)
		}
	}
}

func TestKelvinReadAsCelsiusIsAnError(t *testing.T) {
	s := newSea(t, smallGrid)
	state := s.newState(store.Float32, s.tracers)
	state.Tracers[0] = s.randomField(store.Float32, s.Mask, 280, 280)
	s.trySum(layout{}, integrate.Want{}, state).wantError(t, "it averages 280.0 degC")
	state.Tracers[0].Shift = -273.15
	s.sum(layout{}, integrate.Want{}, state)
}
