package audit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func located(t *testing.T, path string, s namelist.Settings) *audit.Location {
	t.Helper()
	l, err := opened(t, path, s).Locate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func expectLeaks(t *testing.T, l *audit.Location, verdict hsb.Verdict, want, mention string) {
	t.Helper()
	var got []string
	for _, leak := range l.Leaks {
		got = append(got, fmt.Sprint(leak.Quantity, " by ", leak.End[8:13], ":"))
		for _, c := range leak.Columns {
			got = append(got, fmt.Sprint(c.I, ",", c.J))
		}
	}
	if l.Verdict != verdict || strings.Join(got, " ") != want || !strings.Contains(fmt.Sprint(l.Missing), mention) {
		t.Errorf("got %s with %q and %v, want %s with %q and %q", l.Verdict, got, l.Missing, verdict, want, mention)
	}
}

const nineColumns = "heat by 07T00: 20,8 21,8 22,8 20,9 21,9 22,9 20,10 21,10 22,10"

func TestTheLeakIsPlacedInItsNineColumns(t *testing.T) {
	l := located(t, testfiles.Path(leaky), namelist.Settings{})
	expectLeaks(t, l, hsb.Fail, nineColumns, "")
	// 0.01 W/m2 over 600 columns goes into nine, for 12 of the interval's 18 steps.
	c, full := l.Leaks[0].Columns[4], 0.01*600/9
	if math.Abs(c.Residual-full*12/18) > 1e-6 || math.Abs(c.Largest-full) > 1e-6 || math.Abs(*c.Lon+63.4) > 0.1 || math.Abs(*c.Lat-33.7) > 0.1 {
		t.Errorf("the middle column is %+v at %g, %g", c, *c.Lon, *c.Lat)
	}
	expectLeaks(t, located(t, edited(t, leaky, toFloat32), rk3), hsb.Fail, nineColumns, "float64")
}

func TestCorpusLeaksArePlacedOrNot(t *testing.T) {
	in := func(run string) *audit.Location {
		return located(t, filepath.Join(testfiles.Corpus(t), "nemo-5.0", run), namelist.Settings{})
	}
	expectLeaks(t, in("gyre_leak_transports"), hsb.Fail, nineColumns, "")
	expectLeaks(t, in("full_T_nomelt_transports"), hsb.Pass, "", "")
	expectLeaks(t, in("gyre_leak_stock_transports"), hsb.Undecided, "", "transports are at fault")
}

func TestLeaksArePlacedAcrossCyclicEdgesFoldsAndTiles(t *testing.T) {
	expectLeaks(t, located(t, testfiles.Path(clean), namelist.Settings{}), hsb.Pass, "", "")

	dir := edited(t, clean, func(f *testfiles.File) {
		*f.Var("toce").At(3, 0, 15, 5) += 1e-4 // on the fold
		for _, record := range []int{2, 3} {
			*f.Var("soce").At(record, 0, 11, 0) -= 1e-4 // and either side of the cyclic edge
			*f.Var("soce").At(record, 0, 11, 23) += 1e-4
		}
	})
	whole := located(t, dir, rk3)
	expectLeaks(t, whole, hsb.Fail, "heat by 02T00: 6,16 salt by 01T18: 1,12 24,12", "")

	grid := domain.Grid{Nx: 24, Ny: 16}
	for _, path := range testfiles.Glob(t, dir, "*budget_[UV].nc") {
		boxes := []domain.Box{{I1: 7, J1: 16}, {I0: 7, I1: 24, J1: 12}, {I0: 7, I1: 24, J0: 12, J1: 16}}
		for name, tile := range testfiles.Load(t, path).Tiles(strings.TrimSuffix(filepath.Base(path), ".nc"), grid, 1, boxes) {
			tile.Save(t, filepath.Join(dir, name))
		}
		testfiles.Remove(t, dir, filepath.Base(path))
	}
	tiled := located(t, dir, namelist.Settings{TimeScheme: "rk3", Ranks: "2x3"})
	if !reflect.DeepEqual(tiled.Leaks, whole.Leaks) || !reflect.DeepEqual(tiled.Quantities, whole.Quantities) {
		t.Errorf("from tiles: %+v; from whole files: %+v", tiled.Quantities, whole.Quantities)
	}
}

func TestBadTransportsPlaceNothing(t *testing.T) {
	for mention, change := range map[string]func(*testfiles.File){
		"heat transports are at fault": func(f *testfiles.File) { f.Var("uadv_heattr").Map(func(x float64) float64 { return 1.01 * x }) },
		"udiff_heattr is fill":         func(f *testfiles.File) { f.Var("udiff_heattr").Map(func(float64) float64 { return 1e20 }) },
		"udiff_heattr is missing":      func(f *testfiles.File) { f.Drop("udiff_heattr") },
	} {
		dir := testfiles.CopyRun(t, leaky)
		testfiles.Edit(t, dir, "*budget_U.nc", change)
		expectLeaks(t, located(t, dir, namelist.Settings{}), hsb.Undecided, "", mention)
	}
	expectLeaks(t, located(t, testfiles.Path("nemo-5.0/bench_T"), namelist.Settings{}), hsb.Undecided, "", "xios --transports")
}

func TestALeakInEveryColumnIsNotBlamedOnTheTransports(t *testing.T) {
	l := located(t, edited(t, clean, func(f *testfiles.File) { f.Var("hfgeou").Map(func(x float64) float64 { return x + 0.5 }) }), rk3)
	if heat := l.Quantities[0]; l.Verdict != hsb.Fail || heat.Failed != 225 || math.Abs(heat.Mean+0.5) > 1e-6 {
		t.Errorf("got %s with %+v", l.Verdict, heat)
	}
}

func TestMeansGiveNoFalseLeak(t *testing.T) {
	l := located(t, testfiles.Path(clean), namelist.Settings{From: "grid_T"})
	expectLeaks(t, l, hsb.Undecided, "", "write snapshots")
}

func TestFaintlyBadTransportsPlaceNothing(t *testing.T) {
	// The leak outweighs these errors in the total.
	dir := testfiles.CopyRun(t, leaky)
	testfiles.Edit(t, dir, "*budget_U.nc", func(f *testfiles.File) { f.Var("uadv_heattr").Map(func(x float64) float64 { return 1.000001 * x }) })
	expectLeaks(t, located(t, dir, namelist.Settings{}), hsb.Undecided, "", "heat transports are at fault")

	// Rounding hides these in most columns.
	dir = edited(t, clean, toFloat32)
	testfiles.Edit(t, dir, "*budget_U.nc", func(f *testfiles.File) { f.Var("udiff_salttr").Map(func(float64) float64 { return 0 }) })
	expectLeaks(t, located(t, dir, rk3), hsb.Undecided, "", "salt transports are at fault")
}

func TestAnIntervalThatLacksRecordsIsLeftOut(t *testing.T) {
	dir := testfiles.CopyRun(t, leaky)
	testfiles.Edit(t, dir, "*budget_U.nc", func(f *testfiles.File) { *f = *f.Slice("time_counter", 0, 3) })
	var known []bool
	l, err := opened(t, dir, namelist.Settings{}).Locate(t.Context(), func(m *audit.Map) error {
		known = append(known, !math.IsNaN(m.Field("heat_residual_W_m2")[m.Grid.Index(10, 10, 0)]))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	expectLeaks(t, l, hsb.Fail, nineColumns, "do not cover")
	// Of steps 19 to 54, 30 have the leak of 0.01 W/m2.
	if heat := l.Quantities[0]; fmt.Sprint(known) != "[true true false]" || math.Abs(heat.Mean-0.01*30/36) > 1e-7 {
		t.Errorf("the maps that have values are %v, and the summary is %+v", known, heat)
	}
}

func TestUndecidedColumnsComeWithARemedy(t *testing.T) {
	dir := edited(t, clean, func(f *testfiles.File) { f.Var("e3t").Retype(store.Float32) })
	expectLeaks(t, located(t, dir, rk3), hsb.Undecided, "", "float64")
}

func TestALinearFreeSurfaceIsNotBlamedOnTheTransports(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/full_T_linssh_mlf", snapshots, "mesh_mask.nc", "namelist_cfg")
	for _, path := range testfiles.Glob(t, testfiles.Path(clean), "*budget_[UV].nc") {
		testfiles.Load(t, path).Save(t, filepath.Join(dir, filepath.Base(path)))
	}
	l := located(t, dir, rk3)
	if expectLeaks(t, l, hsb.Undecided, "", "linear free surface"); strings.Contains(fmt.Sprint(l.Missing), "at fault") {
		t.Errorf("got %v", l.Missing)
	}
}
