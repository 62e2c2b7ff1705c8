package audit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// contentKeys are the keys of a record's contents.
var contentKeys = []string{audit.KeyHeat, audit.KeySalt, audit.KeyVolume}

// expectNEMOsBudget checks each record against the row of its step in a table of NEMO's own values.
// The tolerances are the equivalent of 1e-13 K, 1e-13 psu and 1e-14 of the volume.
func expectNEMOsBudget(t *testing.T, records []audit.Record, table string) {
	t.Helper()
	rows := testfiles.Table(t, table)
	for _, record := range records {
		step := record.Values[audit.KeyStep]
		row := rows[fmt.Sprint(step)]
		if row == nil {
			t.Fatalf("NEMO has no step %v", step)
		}
		// NEMO 4 and 5 have different names for the volume and the time step. A table has one of each pair.
		volume := row["zvol_tot"] + row["zbg17"]
		seconds := row["kt"] * (row["rdt"] + row["rn_Dt"])
		area := row["surf_tot"]
		joules := 1e-13 * volume * audittest.Rho0 * audittest.Cp
		for names, tolerance := range map[string]float64{
			"bgtemper bgsaline bgmistem bgmissal": 1e-13,
			"bgheatco bgfrctem":                   joules * 1e-20,
			"bgheatfx bgfrchfx":                   joules / area / seconds,
			"bgsaltco bgfrcsal":                   1e-13 * volume * 1e-9,
			"bgvolssh bgvole3t bgfrcvol":          1e-14 * volume * 1e-9,
		} {
			for name := range strings.FieldsSeq(names) {
				got, inRecord := record.Values[name]
				want, inTable := row[name]
				if inRecord != inTable || !(math.Abs(got-want) <= tolerance) {
					t.Errorf("step %v: %s is %v, want %v within %.1g", step, name, got, want, tolerance)
				}
			}
		}
		for key, want := range map[string]float64{audit.KeyVolume: volume, audit.KeyArea: area} {
			if got := record.Values[key]; !testfiles.Near(got, want, 1e-14) {
				t.Errorf("step %v: %s is %v, want %v", step, key, got, want)
			}
		}
	}
}

// expectNEMOsBudgetInEveryRun tests the runs in the folders that are named for a version of NEMO.
// Only their tables hold NEMO's own budget at every step.
func expectNEMOsBudgetInEveryRun(t *testing.T, root string) {
	for _, table := range testfiles.Glob(t, root, "nemo-[0-9]*/*/expected*.csv") {
		dir := filepath.Dir(table)
		if restarts, _ := filepath.Glob(filepath.Join(dir, "*restart*.nc")); restarts == nil {
			continue
		}
		// This run's own table comes from delayed sums, so that of its twin takes its place.
		if filepath.Base(dir) == "gyre_qco_delay" && filepath.Base(table) == "expected.csv" {
			table = filepath.Join(dir, "../gyre_qco/expected.csv")
		}
		for _, sum := range []string{"exact", "ddpdd"} {
			t.Run(filepath.Base(dir)+" "+sum, func(t *testing.T) {
				expectNEMOsBudget(t, audittest.Run(t, "from: restart\nsum: "+sum, dir).Records, table)
			})
		}
	}
}

func TestRestartsGiveNEMOsOwnBudget(t *testing.T) {
	expectNEMOsBudgetInEveryRun(t, testfiles.Path("."))
}

func TestCorpusRestartsGiveNEMOsOwnBudget(t *testing.T) {
	expectNEMOsBudgetInEveryRun(t, testfiles.Corpus(t))
}

// expectHeatResiduals checks the heat residuals of those records that have one [W m-2].
func expectHeatResiduals(t *testing.T, result *audit.Result, want ...float64) {
	t.Helper()
	var got []float64
	for _, record := range result.Records {
		if residual, given := record.Values["heat_residual_W_m2"]; given {
			got = append(got, residual)
		}
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
		t.Errorf("the heat residuals are %v, want %v", got, want)
	}
}

// The leak is 0.01 W m-2 from the end of step 24.
func TestResidualsAreTheLeakOrNothing(t *testing.T) {
	clean, leaky := testfiles.Path(cleanRun), testfiles.Path(leakyRun)
	expectHeatResiduals(t, audittest.Run(t, "from: budget_T", clean), 0, 0, 0)
	expectHeatResiduals(t, audittest.Run(t, "from: budget_T", leaky), 0.01*12/18, 0.01, 0.01)
	expectHeatResiduals(t, audittest.Run(t, "from: restart", leaky), 0.01*12/36, 0.01)
}

func TestRealRunsIgnoreRanksThreadsAndBackEnd(t *testing.T) {
	for _, dir := range testfiles.Glob(t, testfiles.Path("."), "nemo-*/*") {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			want := audittest.Run(t, "{threads: 1, backend: go}", dir).Records
			for _, settings := range []string{"{threads: 4, ranks: 3x2}", "{threads: 3, ranks: 5}"} {
				audittest.Same(t, audittest.Run(t, settings, dir).Records, want)
			}
		})
	}
}

// expectSameAsTwin checks a record against the one of its series and time among those of a twin run.
func expectSameAsTwin(t *testing.T, record audit.Record, twins []audit.Record) {
	t.Helper()
	at := slices.IndexFunc(twins, func(twin audit.Record) bool {
		return twin.Source == record.Source && twin.Time == record.Time
	})
	if at < 0 {
		t.Fatalf("%s has no twin at %s", record.Source, record.Time)
	}
	for key, got := range record.Values {
		// A restart's other values, such as changes and residuals, depend on which other restarts were kept.
		needsOneFile := strings.HasPrefix(key, "bg") || slices.Contains(contentKeys, key)
		if record.Source == "restart" && !needsOneFile {
			continue
		}
		if want := twins[at].Values[key]; got != want {
			t.Errorf("%s at %s: %s is %v, want %v", record.Source, record.Time, key, got, want)
		}
	}
}

func TestCorpusRunsInTilesGiveTheBitsOfTheirTwins(t *testing.T) {
	root := testfiles.Corpus(t)
	for tiled, whole := range map[string]string{
		"nemo-5.0/gyre_qco_4rank":        "nemo-5.0/gyre_qco",
		"nemo-5.0/full_T_5rank":          "nemo-5.0/full_T",
		"nemo-5.0/bench_T_6rank":         "nemo-5.0/bench_T",
		"nemo-5.0/bench_F_6rank":         "nemo-5.0/bench_F",
		"nemo-4/gyre_vvl_4ranks":         "nemo-4/gyre_vvl_1rank",
		"nemo-4/gyre_land_rnf_8of9ranks": "nemo-4/gyre_land_rnf_1rank",
	} {
		t.Run(tiled, func(t *testing.T) {
			twins := audittest.Run(t, "", filepath.Join(root, whole)).Records
			for _, record := range audittest.Run(t, "", filepath.Join(root, tiled)).Records {
				expectSameAsTwin(t, record, twins)
			}
		})
	}
}

func TestCorpusPublicFilesGiveTheirIntegrals(t *testing.T) {
	root := filepath.Join(testfiles.Corpus(t), "public")
	for path, integrals := range testfiles.Table(t, filepath.Join(root, "expected.csv")) {
		t.Run(path, func(t *testing.T) {
			found := audittest.Inspect(t, "", filepath.Join(root, path))
			got := map[string]float64{audit.KeyArea: found.Mesh.Area, audit.KeyVolume: found.Mesh.Volume}
			if len(found.Series) > 0 {
				got = audittest.Run(t, "", filepath.Join(root, path)).Records[0].Values
			}
			got["wet_cells"] = float64(found.Mesh.WetCells)
			for key, want := range integrals {
				if !testfiles.Near(got[key], want, 1e-15) {
					t.Errorf("%s is %v, want %v", key, got[key], want)
				}
			}
		})
	}
	for path, refusal := range map[string]string{
		"nemo_cookbook/AMM12_*": "grid_U.nc: no 3-D temperature",
		"iris-sample-data":      "grid-T.nc: no 3-D temperature",
		"esmvalcore/icon_*":     "icon_xpp_ocean_3d.nc: variable to: .* no cell areas",
		"esmvalcore/oras5_*":    "oras5_3d.nc: variable votemper: every value .* is fill",
		"cosima-cookbook":       "ocean.nc: variable temp: it has no records",
	} {
		audittest.Refused(t, refusal, "", filepath.Join(root, path))
	}
	roms := audittest.Run(t, "", filepath.Join(root, "xroms")).Records[1].Values
	for key, want := range map[string]float64{
		audit.KeyVolume: 3277423815370.6147, audit.KeyHeat: 2.3490603904864535e20,
	} {
		if !testfiles.Near(roms[key], want, 1e-15) {
			t.Errorf("%s of ROMS is %v, want %v", key, roms[key], want)
		}
	}
	warnings := audittest.Run(t, "", filepath.Join(root, "xoa")).Warnings
	audittest.Warned(t, warnings, "areas, so they are derived", "thicknesses, so they are derived", "no land mask",
		"defaults are used")
}

func TestCorpusRunsFitTheirMeshes(t *testing.T) {
	root := testfiles.Corpus(t)
	dirs := slices.Concat(testfiles.Glob(t, root, "nemo-*/*"), testfiles.Glob(t, root, "public/xnemogcm/*"))
	for _, dir := range dirs {
		if !isDir(dir) {
			continue
		}
		if strings.HasSuffix(dir, "mskland") {
			audittest.Refused(t, "the wet cell .* holds the fill value .*ln_mskland", "", dir)
			continue
		}
		for _, warning := range audittest.Run(t, "", dir).Warnings {
			if strings.Contains(warning, "--mesh") || strings.Contains(warning, "topology") {
				t.Errorf("%s: %s", dir, warning)
			}
		}
	}
}

func TestInspectionShowsTheMeshAndWhatIsMissing(t *testing.T) {
	// GYRE has 30x20 wet columns that are 106 km wide, and its last level is dry.
	for _, path := range []string{leakyRun, leakyRun + "/mesh_mask.nc"} {
		mesh := audittest.Inspect(t, "", testfiles.Path(path)).Mesh
		hasRightCells := mesh.Nx == 32 && mesh.Ny == 22 && mesh.Nz == 16 && mesh.WetCells == 600*15
		meanDepth := math.Round(mesh.Volume / mesh.Area) // [m]
		if !hasRightCells || mesh.Area != 600*106e3*106e3 || meanDepth != 484 {
			t.Errorf("%s: got %+v", path, mesh)
		}
	}
	missing := map[string]string{} // by series
	for _, series := range audittest.Inspect(t, "", testfiles.Path(cleanRun)).Series {
		for _, gap := range series.Missing {
			missing[series.Name] += gap.Term + " "
		}
	}
	if got, want := fmt.Sprint(missing), "map[6h_grid_T:snapshots float64 ]"; got != want {
		t.Errorf("missing: %s, want %s", got, want)
	}
}

func TestCancellingStopsEveryStage(t *testing.T) {
	paths := []string{testfiles.Path("nemo-5.0/full_T_5rank")}
	for _, stage := range []string{"reading headers", "reading the mesh", "summing"} {
		ctx, cancel := context.WithCancel(t.Context())
		cancelAtStage := func(reached string, _ float64) {
			if reached == stage {
				cancel()
			}
		}
		options := audit.Options{Settings: namelist.Settings{Ranks: "2x2"}, Progress: cancelAtStage}
		a, err := audit.Open(ctx, paths, options)
		if err == nil {
			_, err = a.Run(ctx)
			a.Close()
		}
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", stage, err)
		}
	}
}
