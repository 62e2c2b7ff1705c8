package audit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func locateLeaks(t *testing.T, path string, s namelist.Settings) *audit.Location {
	t.Helper()
	location, err := openRun(t, path, s).Locate(t.Context(), nil)
	must(t, err)
	return location
}

// describeLeaks gives each leak's quantity, the day and hour at which its interval ends, and its columns as i,j.
func describeLeaks(location *audit.Location) string {
	var words []string
	for _, leak := range location.Leaks {
		dayAndHour := leak.End[8:13]
		words = append(words, fmt.Sprint(leak.Quantity, " by ", dayAndHour, ":"))
		for _, column := range leak.Columns {
			words = append(words, fmt.Sprint(column.I, ",", column.J))
		}
	}
	return strings.Join(words, " ")
}

// nineColumns is what describeLeaks gives for the leaky run.
const nineColumns = "heat by 07T00: 20,8 21,8 22,8 20,9 21,9 22,9 20,10 21,10 22,10"

// expectLeaks checks the verdict and the leaks, and that the list of what is missing holds the mention.
func expectLeaks(t *testing.T, location *audit.Location, verdict hsb.Verdict, leaks, mention string) {
	t.Helper()
	got := describeLeaks(location)
	if location.Verdict != verdict || got != leaks || !strings.Contains(fmt.Sprint(location.Missing), mention) {
		t.Errorf("got %s with %q and %v, want %s with %q and %q",
			location.Verdict, got, location.Missing, verdict, leaks, mention)
	}
}

func TestTheLeakIsPlacedInItsNineColumns(t *testing.T) {
	location := locateLeaks(t, testfiles.Path(leakyRun), namelist.Settings{})
	expectLeaks(t, location, hsb.Fail, nineColumns, "")

	// The 0.01 W m-2 of 600 columns goes into nine, for 12 of the interval's 18 steps.
	const rate = 0.01 * 600 / 9
	middle := location.Leaks[0].Columns[4]
	if math.Abs(middle.Residual-rate*12/18) > 1e-6 || math.Abs(middle.Largest-rate) > 1e-6 {
		t.Errorf("the middle column is %+v", middle)
	}
	if math.Abs(*middle.Lon+63.4) > 0.1 || math.Abs(*middle.Lat-33.7) > 0.1 {
		t.Errorf("the middle column is at %g, %g", *middle.Lon, *middle.Lat)
	}

	rounded := editSnapshots(t, leakyRun, toFloat32)
	expectLeaks(t, locateLeaks(t, rounded, rk3), hsb.Fail, nineColumns, "float64")
}

func TestCorpusLeaksArePlacedOrNot(t *testing.T) {
	locateIn := func(run string) *audit.Location {
		return locateLeaks(t, filepath.Join(testfiles.Corpus(t), "nemo-5.0", run), namelist.Settings{})
	}
	expectLeaks(t, locateIn("gyre_leak_transports"), hsb.Fail, nineColumns, "")
	expectLeaks(t, locateIn("full_T_nomelt_transports"), hsb.Pass, "", "")
	expectLeaks(t, locateIn("gyre_leak_stock_transports"), hsb.Undecided, "", "transports are at fault")
}

func TestLeaksArePlacedAcrossCyclicEdgesFoldsAndTiles(t *testing.T) {
	expectLeaks(t, locateLeaks(t, testfiles.Path(cleanRun), namelist.Settings{}), hsb.Pass, "", "")

	// Heat leaks on the fold, and salt leaks on both sides of the cyclic edge.
	dir := editSnapshots(t, cleanRun, func(f *testfiles.File) {
		*f.Var("toce").At(3, 0, 15, 5) += 1e-4
		for _, record := range []int{2, 3} {
			*f.Var("soce").At(record, 0, 11, 0) -= 1e-4
			*f.Var("soce").At(record, 0, 11, 23) += 1e-4
		}
	})
	whole := locateLeaks(t, dir, rk3)
	expectLeaks(t, whole, hsb.Fail, "heat by 02T00: 6,16 salt by 01T18: 1,12 24,12", "")

	cutIntoTiles(t, dir, "*budget_[UV].nc")
	tiled := locateLeaks(t, dir, namelist.Settings{TimeScheme: "rk3", Ranks: "2x3"})
	if !reflect.DeepEqual(tiled.Leaks, whole.Leaks) || !reflect.DeepEqual(tiled.Quantities, whole.Quantities) {
		t.Errorf("from tiles: %+v; from whole files: %+v", tiled.Quantities, whole.Quantities)
	}
}

// editEastTransports returns a copy of the leaky run, with a change to the transports through the east faces.
func editEastTransports(t *testing.T, change fileChange) (dir string) {
	dir = testfiles.CopyRun(t, leakyRun)
	testfiles.Edit(t, dir, "*budget_U.nc", change)
	return dir
}

func TestBadTransportsPlaceNothing(t *testing.T) {
	for mention, change := range map[string]fileChange{
		"heat transports are at fault": multiplyBy("uadv_heattr", 1.01),
		"udiff_heattr is fill":         setEverywhere("udiff_heattr", 1e20),
		"diffusive transport) is miss": drop("udiff_heattr"),
	} {
		expectLeaks(t, locateLeaks(t, editEastTransports(t, change), namelist.Settings{}), hsb.Undecided, "", mention)
	}
	noTransports := testfiles.Path("nemo-5.0/bench_T")
	expectLeaks(t, locateLeaks(t, noTransports, namelist.Settings{}), hsb.Undecided, "", "xios --transports")
}

func TestALeakInEveryColumnIsNotBlamedOnTheTransports(t *testing.T) {
	location := locateLeaks(t, editSnapshots(t, cleanRun, addEverywhere("hfgeou", 0.5)), rk3)
	heat := location.Quantities[heatIndex]
	if location.Verdict != hsb.Fail || heat.Failed != 225 || math.Abs(heat.Mean+0.5) > 1e-6 {
		t.Errorf("got %s with %+v", location.Verdict, heat)
	}
}

func TestMeansGiveNoFalseLeak(t *testing.T) {
	location := locateLeaks(t, testfiles.Path(cleanRun), namelist.Settings{From: "grid_T"})
	expectLeaks(t, location, hsb.Undecided, "", "write snapshots")
}

func TestSlightlyBadTransportsPlaceNothing(t *testing.T) {
	// The leak outweighs these errors in the total.
	dir := editEastTransports(t, multiplyBy("uadv_heattr", 1.000001))
	expectLeaks(t, locateLeaks(t, dir, namelist.Settings{}), hsb.Undecided, "", "heat transports are at fault")

	// Rounding hides these errors in most columns.
	dir = editSnapshots(t, cleanRun, toFloat32)
	testfiles.Edit(t, dir, "*budget_U.nc", setEverywhere("udiff_salttr", 0))
	expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Undecided, "", "salt transports are at fault")
}

func TestAnIntervalThatLacksRecordsIsLeftOut(t *testing.T) {
	dir := editEastTransports(t, func(f *testfiles.File) { *f = *f.Slice("time_counter", 0, 3) })
	var hasValue []bool // by interval
	location, err := openRun(t, dir, namelist.Settings{}).Locate(t.Context(), func(m *audit.Map) error {
		residual := m.Field("heat_residual_W_m2")[m.Grid.Index(10, 10, 0)]
		hasValue = append(hasValue, !math.IsNaN(residual))
		return nil
	})
	must(t, err)
	expectLeaks(t, location, hsb.Fail, nineColumns, "do not cover")
	if want := []bool{true, true, false}; !slices.Equal(hasValue, want) {
		t.Errorf("the maps that have values are %v, want %v", hasValue, want)
	}
	// Of the 36 steps from 19 to 54, 30 have the leak of 0.01 W m-2.
	if heat := location.Quantities[heatIndex]; math.Abs(heat.Mean-0.01*30/36) > 1e-7 {
		t.Errorf("the summary is %+v", heat)
	}
}

func TestUndecidedColumnsComeWithARemedy(t *testing.T) {
	dir := editSnapshots(t, cleanRun, func(f *testfiles.File) { f.Var("e3t").Retype(store.Float32) })
	expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Undecided, "", "float64")
}

func TestALinearFreeSurfaceIsNotBlamedOnTheTransports(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/full_T_linssh_mlf", snapshotFiles, "mesh_mask.nc", "namelist_cfg")
	for _, path := range testfiles.Glob(t, testfiles.Path(cleanRun), "*budget_[UV].nc") {
		testfiles.Load(t, path).Save(t, filepath.Join(dir, filepath.Base(path)))
	}
	location := locateLeaks(t, dir, rk3)
	expectLeaks(t, location, hsb.Undecided, "", "linear free surface")
	if strings.Contains(fmt.Sprint(location.Missing), "at fault") {
		t.Errorf("got %v", location.Missing)
	}
}
