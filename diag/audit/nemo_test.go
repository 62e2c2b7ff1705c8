package audit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// matchNEMO checks each record against the row of its step in a table of NEMO's
// own values, to the equivalent of 1e-13 K, 1e-13 psu and 1e-14 of the volume.
func matchNEMO(t *testing.T, records []audit.Record, table string) {
	t.Helper()
	rows := testfiles.Table(t, table)
	for _, r := range records {
		row := rows[fmt.Sprint(r.Values[audit.KeyStep])]
		if row == nil {
			t.Fatalf("NEMO has no step %v", r.Values[audit.KeyStep])
		}
		// NEMO 4 and 5 have different names for the volume and the time step.
		volume, seconds := row["zvol_tot"]+row["zbg17"], row["kt"]*(row["rdt"]+row["rn_Dt"])
		joules := 1e-13 * volume * audittest.Rho0 * audittest.Cp
		for names, tolerance := range map[string]float64{
			"bgtemper bgsaline bgmistem bgmissal": 1e-13,
			"bgheatco bgfrctem":                   joules * 1e-20,
			"bgheatfx bgfrchfx":                   joules / row["surf_tot"] / seconds,
			"bgsaltco bgfrcsal":                   1e-13 * volume * 1e-9,
			"bgvolssh bgvole3t bgfrcvol":          1e-14 * volume * 1e-9,
		} {
			for name := range strings.FieldsSeq(names) {
				got, given := r.Values[name]
				if want, computed := row[name]; given != computed || !(math.Abs(got-want) <= tolerance) {
					t.Errorf("step %v: %s is %v, want %v within %.1g", row["kt"], name, got, want, tolerance)
				}
			}
		}
		if !testfiles.Near(r.Values[audit.KeyVolume], volume, 1e-14) || !testfiles.Near(r.Values[audit.KeyArea], row["surf_tot"], 1e-14) {
			t.Errorf("step %v: volume and area are %v and %v, want %v and %v", row["kt"], r.Values[audit.KeyVolume], r.Values[audit.KeyArea], volume, row["surf_tot"])
		}
	}
}

func matchEveryRestart(t *testing.T, root string) {
	for _, table := range testfiles.Glob(t, root, "nemo-*/*/expected*.csv") {
		dir := filepath.Dir(table)
		if restarts, _ := filepath.Glob(filepath.Join(dir, "*restart*.nc")); restarts == nil {
			continue
		}
		if filepath.Base(dir) == "gyre_qco_delay" && filepath.Base(table) == "expected.csv" {
			table = filepath.Join(dir, "../gyre_qco/expected.csv")
		}
		for _, sum := range []string{"exact", "ddpdd"} {
			t.Run(filepath.Base(dir)+" "+sum, func(t *testing.T) {
				matchNEMO(t, audittest.Run(t, "from: restart\nsum: "+sum, dir).Records, table)
			})
		}
	}
}

func TestRestartsGiveNEMOsOwnBudget(t *testing.T) { matchEveryRestart(t, testfiles.Path(".")) }

func TestCorpusRestartsGiveNEMOsOwnBudget(t *testing.T) { matchEveryRestart(t, testfiles.Corpus(t)) }

func heatResiduals(r *audit.Result) (residuals []float64) {
	for _, record := range r.Records {
		if x, given := record.Values["heat_residual_W_m2"]; given {
			residuals = append(residuals, x)
		}
	}
	return residuals
}

func checkResiduals(t *testing.T, r *audit.Result, want ...float64) {
	t.Helper()
	if got := heatResiduals(r); !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
		t.Errorf("the heat residuals are %v, want %v", got, want)
	}
}

// The leak is 0.01 W/m2 from the end of step 24.
func TestResidualsAreTheLeakOrNothing(t *testing.T) {
	checkResiduals(t, audittest.Run(t, "from: budget_T", testfiles.Path("nemo-5.0/full_T_nomelt")), 0, 0, 0)
	checkResiduals(t, audittest.Run(t, "from: budget_T", testfiles.Path("nemo-5.0/gyre_leak")), 0.01*12/18, 0.01, 0.01)
	checkResiduals(t, audittest.Run(t, "from: restart", testfiles.Path("nemo-5.0/gyre_leak")), 0.01*12/36, 0.01)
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

func TestCorpusRunsInTilesGiveTheBitsOfTheirTwins(t *testing.T) {
	root := testfiles.Corpus(t)
	for tiled, whole := range map[string]string{
		"nemo-5.0/gyre_qco_4rank": "nemo-5.0/gyre_qco", "nemo-5.0/full_T_5rank": "nemo-5.0/full_T",
		"nemo-5.0/bench_T_6rank": "nemo-5.0/bench_T", "nemo-5.0/bench_F_6rank": "nemo-5.0/bench_F",
		"nemo-4/gyre_vvl_4ranks": "nemo-4/gyre_vvl_1rank", "nemo-4/gyre_land_rnf_8of9ranks": "nemo-4/gyre_land_rnf_1rank",
	} {
		t.Run(tiled, func(t *testing.T) {
			twins := audittest.Run(t, "", filepath.Join(root, whole)).Records
			for _, r := range audittest.Run(t, "", filepath.Join(root, tiled)).Records {
				at := slices.IndexFunc(twins, func(twin audit.Record) bool { return twin.Source == r.Source && twin.Time == r.Time })
				if at < 0 {
					t.Fatalf("%s has no twin at %s", r.Source, r.Time)
				}
				// Changes and intervals depend on which other restarts were kept.
				for key, got := range r.Values {
					own := strings.HasPrefix(key, "bg") || slices.Contains([]string{audit.KeyHeat, audit.KeySalt, audit.KeyVolume}, key)
					if want := twins[at].Values[key]; got != want && (own || r.Source != "restart") {
						t.Errorf("%s at %s: %s is %v, want %v", r.Source, r.Time, key, got, want)
					}
				}
			}
		})
	}
}

func TestCorpusPublicFilesGiveTheirIntegrals(t *testing.T) {
	root := filepath.Join(testfiles.Corpus(t), "public")
	for path, want := range testfiles.Table(t, filepath.Join(root, "expected.csv")) {
		t.Run(path, func(t *testing.T) {
			found := audittest.Inspect(t, "", filepath.Join(root, path))
			got := map[string]float64{audit.KeyArea: found.Mesh.Area, audit.KeyVolume: found.Mesh.Volume}
			if len(found.Series) > 0 {
				got = audittest.Run(t, "", filepath.Join(root, path)).Records[0].Values
			}
			got["wet_cells"] = float64(found.Mesh.WetCells)
			for key, x := range want {
				if !testfiles.Near(got[key], x, 1e-15) {
					t.Errorf("%s is %v, want %v", key, got[key], x)
				}
			}
		})
	}
	for path, refusal := range map[string]string{
		"nemo_cookbook/AMM12_*": "grid_U.nc: no 3-D temperature", "iris-sample-data": "grid-T.nc: no 3-D temperature",
		"esmvalcore": "oras5_3d.nc: variable votemper: every value .* is fill", "cosima-cookbook": "ocean.nc: variable temp: it has no records",
	} {
		audittest.Refused(t, refusal, "", filepath.Join(root, path))
	}
	audittest.Warned(t, audittest.Run(t, "", filepath.Join(root, "xoa")).Warnings, "areas, so they are derived", "thicknesses, so they are derived", "no land mask")
}

func TestCorpusRunsFitTheirMeshes(t *testing.T) {
	root := testfiles.Corpus(t)
	for _, dir := range slices.Concat(testfiles.Glob(t, root, "nemo-*/*"), testfiles.Glob(t, root, "public/xnemogcm/*")) {
		switch info, _ := os.Stat(dir); {
		case !info.IsDir():
		case strings.HasSuffix(dir, "mskland"):
			audittest.Refused(t, "the wet cell .* holds the fill value .*ln_mskland", "", dir)
		default:
			for _, w := range audittest.Run(t, "", dir).Warnings {
				if strings.Contains(w, "--mesh") || strings.Contains(w, "topology") {
					t.Errorf("%s: %s", dir, w)
				}
			}
		}
	}
}

func TestInspectionShowsTheMeshAndWhatIsMissing(t *testing.T) {
	// GYRE has 30x20 wet columns of 106 km, and its last level is dry.
	for _, path := range []string{"nemo-5.0/gyre_leak", "nemo-5.0/gyre_leak/mesh_mask.nc"} {
		m := audittest.Inspect(t, "", testfiles.Path(path)).Mesh
		if m.Nx != 32 || m.Ny != 22 || m.Nz != 16 || m.WetCells != 600*15 || m.Area != 600*106e3*106e3 || math.Round(m.Volume/m.Area) != 484 {
			t.Errorf("%s: got %+v", path, m)
		}
	}
	missing := map[string]string{}
	for _, s := range audittest.Inspect(t, "", testfiles.Path("nemo-5.0/full_T_nomelt")).Series {
		for _, gap := range s.Missing {
			missing[s.Name] += gap.Term + " "
		}
	}
	if got, want := fmt.Sprint(missing), "map[6h_grid_T:snapshots float64 ]"; got != want {
		t.Errorf("missing: %s, want %s", got, want)
	}
}

func TestCancellingStopsEveryStage(t *testing.T) {
	for _, stage := range []string{"reading headers", "reading the mesh", "summing"} {
		ctx, cancel := context.WithCancel(t.Context())
		a, err := audit.Open(ctx, []string{testfiles.Path("nemo-5.0/full_T_5rank")}, audit.Options{Settings: namelist.Settings{Ranks: "2x2"}, Progress: func(reached string, _ float64) {
			if reached == stage {
				cancel()
			}
		}})
		if err == nil {
			_, err = a.Run(ctx)
			a.Close()
		}
		if cancel(); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: got %v", stage, err)
		}
	}
}
