package integrate_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

var floatTypes = []store.Type{store.Float32, store.Float64}

// checkContents compares the amounts in some columns with math/big's.
func (s *sea) checkContents(
	t *testing.T, got integrate.Contents, state *ocean.State, columns *domain.Mask, linear bool, relativeError float64,
) {
	t.Helper()
	var area bigSum
	for _, c := range cellsOf(columns) {
		area.add(s.Area.At(c[0], c[1], 0))
	}
	area.check(t, "the area", got.Area, doubleDoubleError)
	for _, q := range s.quantities {
		cells, surface := new(bigSum), new(bigSum)
		if state.Has(q) {
			cells = s.amountIn(state, q, cellsOf(s.Mask.Within(columns)), whole)
			if linear || q == s.volume {
				surface = s.surfaceAmountIn(state, q, columns)
			}
		}
		cells.check(t, q.Name, got.Of(q).Cells, relativeError)
		surface.check(t, q.Name+" above z = 0", got.Of(q).Surface, doubleDoubleError)
	}
	if got.Volume != got.Of(s.volume) {
		t.Errorf("the volume is both %v and %v", got.Volume, got.Of(s.volume))
	}
}

func TestTotalsAreExactForAnyNumberOfTracers(t *testing.T) {
	s := newSea(t, smallGrid)
	lists := []ocean.Quantities{s.tracers[1:2], s.tracers[1:]} // These lack the temperature.
	for count := range len(s.tracers) + 1 {
		lists = append(lists, s.tracers[:count])
	}
	for n, tracers := range lists {
		for _, stored := range floatTypes {
			for _, kind := range []string{"plain", "linear", "weighted"} {
				t.Run(fmt.Sprintf("list %d, %v, %s", n, stored, kind), func(t *testing.T) {
					state, want := s.newState(stored, tracers), integrate.Want{Linear: kind == "linear"}
					state.Weighted = kind == "weighted"
					fused := s.sum(layout{}, want, state)
					s.checkContents(t, fused.Contents, state, s.Surface, want.Linear, doubleDoubleError)

					staged := s.sum(layout{settings: namelist.Settings{Sum: "ddpdd", Ranks: "2x2"}}, want, state)
					s.checkContents(t, staged.Contents, state, s.Surface, want.Linear, float64Error)
					if !staged.Exact.Equal(fused.Contents) {
						t.Error("staging changes the exact contents")
					}
				})
			}
		}
	}
}

func TestStagedSumsAddTheCellsInArrayOrder(t *testing.T) {
	s := newSea(t, wideGrid)
	s.chunks = []int{2, 40, 55}
	state := s.newState(store.Float64, s.tracers[:3])
	got := s.sum(layout{threads: 3, settings: namelist.Settings{Sum: "ddpdd"}}, integrate.Want{}, state)
	for _, q := range s.tracers[:3] {
		var want mpp.DoubleDouble
		for _, c := range cellsOf(s.Mask) {
			i, j, k := c[0], c[1], c[2]
			content := float64(s.at(state.Thickness.Cells, i, j, k) * s.at(state.Tracers.Of(q), i, j, k))
			want = want.Add(mpp.DoubleDouble{Hi: float64(s.Area.At(i, j, 0) * content)})
		}
		if got.Of(q).Cells.Hi != want.Hi {
			t.Errorf("%s is %v, want %v", q.Name, got.Of(q).Cells, want)
		}
	}
}

// allOf shows everything that has been summed of one quantity.
func allOf(totals summed, q *ocean.Quantity) string {
	var parts []integrate.Amount
	for _, part := range totals.Parts {
		parts = append(parts, part.Of(q))
	}
	return text(totals.Of(q), roundingOf(totals, q), totals.columns.Amounts[q.Index], totals.Maps[q.Index], parts)
}

func TestAFurtherTracerChangesNoBitOfTheOthers(t *testing.T) {
	s := newSea(t, smallGrid)
	s.addRegions()
	l, want := layout{settings: inLayers}, integrate.Want{Linear: true, Rounding: true, Columns: true}
	for _, stored := range floatTypes {
		for _, dyeStored := range floatTypes {
			state := s.newState(stored, s.tracers[:2])
			before, _ := s.sumDivided(l, want, state)
			for n, dye := range s.tracers[2:] {
				state.Tracers.Set(dye, s.randomField(dyeStored, s.Mask, 0, 5000))
				after, _ := s.sumDivided(l, want, state)
				for _, q := range s.quantities[:3+n] {
					if allOf(after[0], q) != allOf(before[0], q) {
						t.Errorf("%s as %v changes %s as %v", dye.Name, dyeStored, q.Name, stored)
					}
				}
				before = after
			}
		}
	}
}

func TestTotalsIgnoreRanksSubdomainsThreadsAndChunks(t *testing.T) {
	s := newSea(t, wideGrid)
	s.addRegions()
	plain := s.newState(store.Float32, s.tracers[:3])
	s.chunks = []int{2, 70, 35}
	chunked := &ocean.State{Thickness: plain.Thickness, SSH: s.copyAs(store.Float32, plain.SSH)}
	for _, q := range s.tracers[:3] {
		chunked.Tracers.Set(q, s.copyAs(store.Float32, plain.Tracers.Of(q)))
	}
	var first string
	var compared []string
	for _, l := range layouts {
		l.settings.Layers = inLayers.Layers
		all, _ := s.sumDivided(l, integrate.Want{Linear: true, Rounding: true, Columns: true}, plain, chunked)
		// The second state has also been compared with the first.
		compared = append(compared, text(all[1].storage))
		if compared[0] != text(all[1].storage) {
			t.Errorf("on %v, the comparison has other bits", l)
		}
		for n, totals := range all {
			for q := range totals.storage.Amounts {
				totals.storage.Amounts[q] = integrate.AmountStorage{Rounding: totals.storage.Amounts[q].Rounding}
			}
			if first == "" {
				first = text(totals)
			} else if text(totals) != first {
				t.Errorf("on %v, state %d has other bits", l, n)
			}
		}
	}
}

func TestAStoredSurfaceLayerCountsOnlyForItsOwnTracer(t *testing.T) {
	s := newSea(t, smallGrid)
	for _, stored := range s.tracers {
		state := s.newState(store.Float32, s.tracers)
		state.SurfaceTracers.Set(stored, s.randomField(store.Float64, s.Surface, -30, 30))
		got := s.sum(layout{}, integrate.Want{Linear: true}, state)
		for _, q := range s.quantities {
			want := s.surfaceAmountIn(state, q, s.Surface)
			if q == stored {
				want = s.areaIntegral(state.SurfaceTracers.Of(q))
			}
			want.check(t, q.Name+", with a stored layer of "+stored.Name, got.Of(q).Surface, doubleDoubleError)
		}
	}
}

func TestColumnValuesAreWhatABudgetCounts(t *testing.T) {
	s := newSea(t, smallGrid)
	for _, hasSeaLevel := range []bool{true, false} {
		state := s.newState(store.Float32, s.tracers[1:4])
		if !hasSeaLevel {
			state.SSH = field.Field{}
		}
		got := s.sum(layout{}, integrate.Want{Linear: true, Columns: true}, state).columns
		if got.Amounts[s.tracers[0].Index] != nil {
			t.Error("an absent tracer has column values")
		}
		for c, area := range s.Area.Data {
			column := domain.MaskWhere(s.Grid.Surface(), func(i, j, _ int) bool { return s.Index(i, j, 0) == c })
			cells := cellsOf(s.Mask.Within(column))
			perArea := func(x float64) mpp.DoubleDouble { return mpp.DoubleDouble{Hi: x}.Mul(area) }
			s.amountIn(state, s.volume, cells, whole).check(t, "a depth", perArea(got.Depth[c]), float64Error)
			for _, q := range append(slices.Clone(s.tracers[1:4]), s.volume) {
				want := s.amountIn(state, q, cells, whole)
				if hasSeaLevel {
					if q == s.volume {
						want = new(bigSum)
					}
					want.merge(s.surfaceAmountIn(state, q, s.Surface.Within(column)))
				}
				want.check(t, "a column's "+q.Name, perArea(got.Amounts[q.Index][c]), float64Error)
			}
		}
	}
}

func TestAStateWithItsOwnCoastLeavesTheOthersAlone(t *testing.T) {
	s := newSea(t, smallGrid)
	usual, moved := s.newState(store.Float64, s.tracers[:3]), s.newState(store.Float64, s.tracers[:3])
	moved.Mask = s.newField(store.Float32, s.Grid, func(i, j, k int) float64 {
		if s.Mask.Wet(i, j, k) && i > 2 {
			return 1
		}
		return 0
	})
	moved.Area = s.newField(store.Float64, s.Grid.Surface(), func(i, j, _ int) float64 {
		return float64(min(j, 1)) * s.Area.At(i, j, 0)
	})
	kept := s.Surface.Within(domain.MaskWhere(s.Grid.Surface(), func(i, j, _ int) bool { return i > 2 && j > 0 }))
	for _, l := range layouts {
		all := s.trySum(l, integrate.Want{}, usual, moved, usual).must(t)
		s.checkContents(t, all[0].Contents, usual, s.Surface, false, doubleDoubleError)
		s.checkContents(t, all[1].Contents, moved, kept, false, doubleDoubleError)
		s.checkContents(t, all[2].Contents, usual, s.Surface, false, doubleDoubleError)
	}
	moved.Area = s.withValue(moved.Area, cellsOf(kept)[0], math.NaN())
	s.trySum(layout{}, integrate.Want{}, moved).wantError(t, "holds NaN")
}

func TestABasinWithinSomeColumnsHoldsOnlyThose(t *testing.T) {
	s := newSea(t, smallGrid)
	s.addRegions()
	state, columns := s.newState(store.Float64, s.tracers), s.Surface.Within(s.regions[0].Columns)
	for _, l := range layouts {
		got := work(s, l, func(summer *integrate.Summer, _ *integrate.Basin) ([]summed, error) {
			basin, err := summer.BasinWithin(s.Mesh, columns)
			if err != nil {
				return nil, err
			}
			return sumStates(t, summer, basin, integrate.Want{}, state)
		}).must(t)
		s.checkContents(t, got[0].Contents, state, columns, false, doubleDoubleError)
	}
}

func TestManyStatesComeInOrderUntilAnError(t *testing.T) {
	s := newSea(t, domain.Grid{Nx: 4, Ny: 4, Nz: 2})
	var states []*ocean.State
	for range 70 { // These do not fit one batch.
		states = append(states, s.newState(store.Float32, s.tracers[:1]))
	}
	for n, got := range s.trySum(layout{threads: 2}, integrate.Want{}, states...).must(t) {
		s.checkContents(t, got.Contents, states[n], s.Surface, false, doubleDoubleError)
	}
	stop := errors.New("stop")
	got := work(s, layout{}, func(summer *integrate.Summer, basin *integrate.Basin) (calls int, err error) {
		err = summer.States(t.Context(), basin, states, integrate.Want{}, func(int, *integrate.Totals) error {
			calls++
			return stop
		})
		return calls, err
	})
	if got.result != 1 || !errors.Is(got.err, stop) {
		t.Errorf("got %v after %d calls", got.err, got.result)
	}
}
