package nemo

import (
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// resume starts a budget from the last restart of a run.
func resume(t *testing.T, run *Run) (*hsb.Budget[float64], *State, Record) {
	t.Helper()
	series := run.Series()[0]
	last := len(series.Records) - 1
	mesh, state := readMesh(t, run), readState(t, run, series.Name, last)
	restart, err := run.ReadBudget(t.Context(), series.Name, last)
	must(t, err)
	budget, err := hsb.New(hsb.Config{
		Area: mesh.Area, Mask: state.Wet, Interior: mesh.Interior,
		LinearSurface: series.LinearSurface, Constants: run.Constants(), Restart: restart,
	}, state.State)
	must(t, err)
	return budget, state, series.Records[last]
}

// driftAllowances are the round-off of the model's own sums, in the units of each output.
var driftAllowances = map[string]float64{
	"bgtemper": 1e-13, "bgsaline": 1e-13, "bgheatfx": 1e-7, "bgvolssh": 1e-9, "bgvole3t": 1e-8,
	"bgfrchfx": 1e-11, "bgfrcvol": 1e-12, "bgfrcsal": 1e-11, "bgmistem": 1e-13, "bgmissal": 1e-13,
}

func expectModelsDrift(t *testing.T, got, want map[string]float64) {
	t.Helper()
	if _, known := want["bgtemper"]; !known {
		t.Fatal("the model gives no drift")
	}
	for key, allowed := range driftAllowances {
		value, isGiven := got[key]
		if _, isWanted := want[key]; isGiven != isWanted {
			t.Errorf("%s is given: %t, but the model gives it: %t", key, isGiven, isWanted)
		}
		expectNear(t, key, value, want[key], allowed)
	}
}

func TestRestartsGiveTheModelsOwnBudget(t *testing.T) {
	for _, name := range []string{
		fullRun, linearRun, ioipslRun, haloFoldRun, "nemo-4/v42_bench_ffold_1rank",
		"nemo-5.0/full_T_5rank", "nemo-5.0/bench_T", "nemo-5.0/gyre_leak", "nemo-5.0/gyre_qco_delay",
	} {
		t.Run(name, func(t *testing.T) {
			run := open(t, testfiles.Path(name))
			budget, state, record := resume(t, run)
			want := modelNumbers(t, name, record.Step)
			expectModelsDrift(t, maps.Collect(budget.Ledger().Drift().All()), want)

			// The versions have different names for the volume and for the density.
			volume := want["zbg17"] + want["zvol_tot"]
			expectNear(t, "the volume", integral(readMesh(t, run).Area, state.Thickness), volume, 1e-15*volume)
			if got := run.Constants(); got != (hsb.Constants{Rho0: want["rho0"] + want["rau0"], Cp: want["rcp"]}) {
				t.Errorf("the constants are %v", got)
			}
			if linear := run.Series()[0].LinearSurface; linear != (name == linearRun) {
				t.Errorf("the free surface is linear: %t", linear)
			}
		})
	}
}

func TestAnOutputRecordHasTheValuesOfItsFile(t *testing.T) {
	file := load(t, fullRun, snapshots).Slice("time_counter", 2, 3)
	state := readState(t, open(t, testfiles.Path(fullRun)), "budget_T", 2)
	expectWetValues(t, "the temperature", state.Temperature, state.Wet, file.Var("toce").Values, 0)
	expectWetValues(t, "the salinity", state.Salinity, state.Wet, file.Var("soce").Values, 0)
	expectWetValues(t, "the thickness", state.Thickness, state.Wet, file.Var("e3t").Values, 0)
	expectWetValues(t, "the sea level", state.SSH, state.Wet.Columns(), file.Var("ssh").Values, 0)
}

func TestARebuiltThicknessIsTheOneThatTheModelWrote(t *testing.T) {
	written := load(t, fullRun, snapshots).Slice("time_counter", 3, 4).Var("e3t")
	state := readState(t, open(t, testfiles.Path(fullRun)), "restart", 1)
	expectWetValues(t, "the thickness", state.Thickness, state.Wet, written.Values, 0)
}

func TestCellsStayAtRestUnderALinearFreeSurface(t *testing.T) {
	state := readState(t, open(t, testfiles.Path(linearRun)), "restart", 0)
	atRest := load(t, linearRun, "mesh_mask.nc").Var("e3t_0")
	expectWetValues(t, "the thickness", state.Thickness, state.Wet, atRest.Values, 0)
}

func TestWeightedTracersAreDividedByTheThickness(t *testing.T) {
	state := readState(t, open(t, testfiles.Path(ioipslRun)), "grid_T", 1)
	tile := load(t, ioipslRun, "GYRE_1d_00010101_00010102_grid_T_0000.nc")
	const firstColumn = 10 // of the tile, whose last row and column are a halo
	compared := 0
	for n := range 11 * 8 * 6 {
		i, j, k := n%11, n/11%8, n/(11*8)
		if !state.Wet.Wet(firstColumn+i, j, k) {
			continue
		}
		stored := func(name string) float64 { return *tile.Var(name).At(1, k, j, i) }
		thickness := stored("vovvle3t")
		expectNear(t, "the temperature", state.Temperature.At(firstColumn+i, j, k), stored("votemper")/thickness, 0)
		expectNear(t, "the salinity", state.Salinity.At(firstColumn+i, j, k), stored("vosaline")/thickness, 0)
		compared++
	}
	if compared == 0 {
		t.Error("the tile has no wet cell")
	}
}

// saveOcean writes a made-up ocean, and returns its directory.
func saveOcean(t *testing.T, o *testfiles.Ocean, storage testfiles.Storage) string {
	t.Helper()
	dir := t.TempDir()
	o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	o.Output.SaveAs(t, filepath.Join(dir, "ocean_1d_grid_T.nc"), storage)
	return dir
}

func TestAGridOfSeveralBandsIsReadWhole(t *testing.T) {
	o := testfiles.NewOcean(domain.Grid{Nx: 180, Ny: 110, Nz: 10}, 2)
	want := o.Integrals()[1]
	o.SetLand(1e20, "thetao", "so", "e3t")
	chunks := map[string]int{o.T.Name: 1, o.Z.Name: 3, o.Y.Name: 50, o.X.Name: 100}
	run := open(t, saveOcean(t, o, testfiles.Storage{Format: netcdf.NetCDF4, Chunk: chunks, Deflate: 1}))
	area, state := readMesh(t, run).Area, readState(t, run, "", 1)
	expectNear(t, "the volume", integral(area, state.Thickness), want.Volume, 0)
	expectNear(t, "the heat", integral(area, state.Thickness, state.Temperature), want.Heat, 0)
	expectNear(t, "the salt", integral(area, state.Thickness, state.Salinity), want.Salt, 0)
}

// editSnapshots opens a changed copy of a run's output.
func editSnapshots(t *testing.T, change func(*testfiles.File)) *Run {
	t.Helper()
	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc", "namelist_cfg", snapshots)
	testfiles.Edit(t, dir, snapshots, change)
	return open(t, dir)
}

func TestKelvinIsConverted(t *testing.T) {
	celsius := load(t, fullRun, snapshots).Var("toce").Values
	run := editSnapshots(t, func(f *testfiles.File) {
		f.Var("toce").Set("units", "K").Map(func(x float64) float64 { return x + 273.15 })
	})
	state := readState(t, run, "", 0)
	expectWetValues(t, "the temperature", state.Temperature, state.Wet, celsius, 1e-12)
}

func TestAMissingTracerIsRefusedOrAbsent(t *testing.T) {
	salinity := load(t, fullRun, snapshots).Var("soce").Values
	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc", snapshots)
	testfiles.Edit(t, dir, snapshots, func(f *testfiles.File) { f.Drop("toce") })
	_, err := Open(t.Context(), []string{dir}, Options{})
	expectError(t, err, "the 3-D temperature", "say none")

	settings, err := namelist.ParseSettings([]byte("variables: {temperature: none}"))
	must(t, err)
	run, err := Open(t.Context(), []string{dir}, Options{Settings: settings})
	must(t, err)
	t.Cleanup(run.Close)
	state := readState(t, run, "", 0)
	if state.Temperature.Data != nil {
		t.Error("there is a temperature")
	}
	expectWetValues(t, "the salinity", state.Salinity, state.Wet, salinity, 0)
}

// This column of the full run has water, from the surface down.
const seaI, seaJ = 5, 8

func TestAFillValueInAWetCellIsNamed(t *testing.T) {
	for _, name := range []string{"toce", "soce", "e3t", "ssh"} {
		for _, fill := range []float64{1e20, math.NaN()} {
			run := editSnapshots(t, func(f *testfiles.File) {
				v := f.Var(name)
				v.Values[len(v.Values)/4+seaJ*24+seaI] = fill // in the second of four records
			})
			readState(t, run, "", 0)
			_, err := run.ReadState(t.Context(), "", 1)
			expectError(t, err, snapshots, "variable "+name, "i=6, j=9", "record 2", "fill value")
		}
	}
}

func TestANegativeThicknessIsNamed(t *testing.T) {
	run := editSnapshots(t, func(f *testfiles.File) { *f.Var("e3t").At(1, 0, seaJ, seaI) = -1 })
	_, err := run.ReadState(t.Context(), "", 1)
	expectError(t, err, snapshots, "variable e3t", "i=6, j=9, k=1", "negative")

	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc")
	testfiles.Edit(t, dir, "mesh_mask.nc", func(f *testfiles.File) { *f.Var("e3t_0").At(0, 0, seaJ, seaI) = -1 })
	_, err = open(t, dir).ReadMesh(t.Context(), "")
	expectError(t, err, "variable e3t_0", "i=6, j=9, k=1", "negative")
}

func TestValuesThatDoNotFitTheMeshAreRefused(t *testing.T) {
	run := editSnapshots(t, func(f *testfiles.File) {
		*f.Var("toce").At(1, 0, seaJ, seaI) = 0
		*f.Var("soce").At(1, 0, seaJ, seaI) = 0
	})
	_, err := run.ReadState(t.Context(), "", 1)
	expectError(t, err, "i=6, j=9, k=1", "does not fit")
}

func TestARestartsOwnMaskAndAreaAreHonoured(t *testing.T) {
	dir := testfiles.CopyRun(t, fullRun, "mesh_mask.nc", "namelist_cfg", lastRestart)
	testfiles.Edit(t, dir, lastRestart, func(f *testfiles.File) {
		initial := f.Var("tmask_ini")
		*f.Add("tmask", initial.Dims, slices.Clone(initial.Values)...).At(0, 0, seaJ, seaI) = 0
		*initial.At(0, 1, seaJ, seaI) = 0
		*f.Var("surf_ini").At(0, seaJ, seaI+1) = 0
	})
	run := open(t, dir)
	mesh, state := readMesh(t, run), readState(t, run, "", 0)
	if state.Wet.Count() != mesh.Wet.Count()-1 || state.Wet.Wet(seaI, seaJ, 0) {
		t.Errorf("the state has %d wet cells, and the mesh %d", state.Wet.Count(), mesh.Wet.Count())
	}
	file := load(t, fullRun, lastRestart)
	expectWetValues(t, "the temperature", state.Temperature, state.Wet, file.Var("tn").Values, 0)

	restart, err := run.ReadBudget(t.Context(), "", 0)
	must(t, err)
	if wet := restart.Mask; !wet.Wet(seaI, seaJ, 0) || wet.Wet(seaI, seaJ, 1) || wet.WetColumn(seaI+1, seaJ) {
		t.Error("the initial mask is not tmask_ini where surf_ini is positive")
	}
	expectWetValues(t, "the initial area", restart.Area, restart.Mask.Columns(), file.Var("surf_ini").Values, 0)
	expectWetValues(t, "the initial heat", restart.Heat, restart.Mask, file.Var("hc_loc_ini").Values, 0)
}

func TestTheStartOfABudgetIsGivenOrWarnedOf(t *testing.T) {
	const steps, stepSeconds = 24, 1800
	for start, given := range map[int]*int{0: nil, 10: new(10)} {
		var options Options
		options.Settings.BudgetStart = given
		run, err := Open(t.Context(), []string{testfiles.Path(haloFoldRun)}, options)
		must(t, err)
		t.Cleanup(run.Close)
		restart, err := run.ReadBudget(t.Context(), "", 0)
		must(t, err)
		expectNear(t, "the elapsed time", restart.Elapsed, float64((steps-start)*stepSeconds), 0)
		if warned := strings.Contains(strings.Join(run.Warnings(), "\n"), "budget-start"); warned != (given == nil) {
			t.Errorf("with the start at step %d, the warnings are %q", start, run.Warnings())
		}
	}
}
