package audit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

var budgetVariables = strings.Fields("frc_v frc_t frc_s surf_ini ssh_ini e3t_ini tmask_ini hc_loc_ini sc_loc_ini")

func TestNEMOsFaultsAreExplainedAndNothingElse(t *testing.T) {
	for run, warnings := range map[string][]string{
		"nemo-5.0/gyre_leak":             nil,
		"nemo-5.0/full_T_5rank":          nil,
		"nemo-5.0/gyre_qco_delay":        {"ln_mppdelay"},
		"nemo-5.0/bench_T":               {"water at a pivot"},
		"nemo-5.0/full_T_nomelt":         {"thetao is labelled as a snapshot, but is read as a thickness-weighted mean"},
		"nemo-5.0/full_T_linssh_mlf":     {"with leapfrog, each record holds the state one step before"},
		"nemo-4/gyre_land_rnf_8of9ranks": {"IOIPSL wrote the tracers multiplied", "no namelist says"},
		"nemo-4/bench_tfold_6ranks":      {"water at a pivot", "the volume from e3t_n has changed", "no namelist says when"},
	} {
		t.Run(run, func(t *testing.T) {
			audittest.Warned(t, audittest.Run(t, "", testfiles.Path(run)).Warnings, warnings...)
		})
	}
}

func TestRK3WithALinearSurfaceGivesNoHeatResidual(t *testing.T) {
	r := audittest.Run(t, "{from: restart, time-scheme: rk3}", testfiles.Path("nemo-5.0/full_T_linssh_mlf"))
	audittest.Warned(t, r.Warnings, "RK3 and a linear free surface")
	checkResiduals(t, r)
	matchNEMO(t, r.Records, testfiles.Path("nemo-5.0/full_T_linssh_mlf/expected.csv"))
}

// maskToLevels gives a mesh_mask the variables of a domain_cfg.
func maskToLevels(f *testfiles.File) {
	for n, wet := range f.Var("tmask").Values {
		levels := f.Var("mbathy").Values
		if n < len(levels) {
			levels[n] = 0
		}
		if wet != 0 {
			levels[n%len(levels)] = float64(n/len(levels) + 1)
		}
	}
	f.Drop("tmask", "tmaskutil").Rename("misf", "top_level", "mbathy", "bottom_level")
}

func TestOtherFormsOfARunGiveNEMOsOwnBudget(t *testing.T) {
	toDomainCfg := func(t *testing.T, dir string) { testfiles.Edit(t, dir, "mesh_mask*", maskToLevels) }
	noMeshMask := func(t *testing.T, dir string) { testfiles.Remove(t, dir, "mesh_mask*") }
	for _, c := range []struct {
		name, run string
		change    func(t *testing.T, dir string)
	}{
		{"5.0 domain_cfg", "nemo-5.0/bench_T", noMeshMask},
		{"5.0 domain_cfg with cavities", "nemo-5.0/full_T_nomelt", toDomainCfg},
		{"4.2 domain_cfg", "nemo-4/v42_bench_ffold_1rank", noMeshMask},
		{"4.0 domain_cfg", "nemo-4/bench_tfold_6ranks", toDomainCfg},
		{"4.0 domain_cfg less land", "nemo-4/gyre_land_rnf_8of9ranks", toDomainCfg},
		{"3.6", "nemo-4/bench_tfold_6ranks", func(t *testing.T, dir string) {
			testfiles.Edit(t, dir, "mesh_mask*", func(f *testfiles.File) {
				f.Drop("jperio", "ln_zps", "ln_sco").Rename("nav_lev", "z", "time_counter", "t")
			})
			testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) { f.Drop("surf_ini", "ntime").Rename("e3t_n", "fse3t_n") })
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := testfiles.CopyRun(t, c.run)
			c.change(t, dir)
			table := filepath.Join(dir, "expected.csv")
			r := audittest.Run(t, "from: restart", dir)
			matchNEMO(t, r.Records, table)

			// Without the budget, the mesh alone must tell which columns count.
			testfiles.Edit(t, dir, "*restart*", dropBudget)
			for n, bare := range audittest.Run(t, "from: restart", dir).Records {
				for _, key := range []string{audit.KeyHeat, audit.KeySalt, audit.KeyVolume} {
					if bare.Values[key] != r.Records[n].Values[key] {
						t.Errorf("with no budget, %s is %v, want %v", key, bare.Values[key], r.Records[n].Values[key])
					}
				}
			}
		})
	}
}

func dropBudget(f *testfiles.File) {
	f.Vars = slices.DeleteFunc(f.Vars, func(v *testfiles.Var) bool { return slices.Contains(budgetVariables, v.Name) })
}

func TestRestartsWithoutABudgetGiveContentsAndTheirChange(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "*restart*", "mesh*", "namelist*")
	testfiles.Edit(t, dir, "*restart*", dropBudget)
	r, rows := audittest.Run(t, "", dir), testfiles.Table(t, testfiles.Path("nemo-5.0/gyre_leak/expected.csv"))
	want := (rows["72"]["zbg15"] - rows["36"]["zbg15"]) * audittest.Rho0 * audittest.Cp
	last := r.Records[1]
	if _, drifts := last.Values["bgheatco"]; drifts || last.Time != "0001-01-13T00:00:00" || !testfiles.Near(last.Values["heat_change_J"], want, 1e-11) {
		t.Errorf("got %v, want a change of %v J after 12 days and no drift", last, want)
	}
	checkResiduals(t, r)
	audittest.Warned(t, r.Warnings, "nothing says whether the free surface is linear")
}

func TestNoThicknessInARestartMeansLinearOnlyUpToNEMO40(t *testing.T) {
	for _, c := range []struct {
		name     string
		mesh     func(f *testfiles.File)
		surface  string
		warnings []string
	}{
		{"mesh_mask.nc", func(*testfiles.File) {}, "linear (NEMO 3.6 and 4.0", nil},
		{"domain_cfg.nc", maskToLevels, "nonlinear (assumed)", []string{"nothing says whether the free surface is linear"}},
	} {
		dir := testfiles.CopyRun(t, "nemo-4/gyre_land_rnf_8of9ranks", "*restart*", "mesh*")
		testfiles.Edit(t, dir, "mesh*", c.mesh)
		testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) { dropBudget(f.Drop("e3t_n")) })
		found := audittest.Inspect(t, "calendar: 360_day", dir)
		if got := fmt.Sprint(found.Series[0].Choices); !strings.Contains(got, "free surface "+c.surface) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.surface)
		}
		audittest.Warned(t, found.Warnings, c.warnings...)
	}
}

func TestAnIntervalStartsWhereTheBudgetDid(t *testing.T) {
	for _, c := range []struct {
		name, namelist, settings string
		residuals                []float64
		warning                  string
	}{
		// The leak lasted for 48 steps.
		{"by the namelist", "&namrun nn_it000 = 25 /", "", []float64{0.01}, "began at step 24"},
		{"by the settings", "&namrun nn_it000 = 1 /", "budget-start: 24", []float64{0.01}, "began at step 24"},
		{"in some earlier job", "&namrun nn_it000 = 37, ln_rstart = .true. /", "", nil, "nothing says when"},
		{"by custom", "&namrun /", "", []float64{0.01 * 48 / 72}, "taken to be step 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "*72_restart*", "mesh*")
			testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), c.namelist)
			r := audittest.Run(t, c.settings, dir)
			checkResiduals(t, r, c.residuals...)
			audittest.Warned(t, r.Warnings, c.warning)
		})
	}
}

func TestTheInitialStateKeepsItsOwnMask(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "*72_restart*", "mesh*", "namelist*")
	var volume, heat float64 // of a cell that has opened since the start
	testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) {
		at := func(name string) *float64 { return f.Var(name).At(0, 0, 9, 9) }
		area := *f.Var("surf_ini").At(0, 9, 9)
		volume, heat = area**at("e3t_ini"), area**at("hc_loc_ini")
		*at("tmask_ini"), *at("hc_loc_ini"), *at("sc_loc_ini") = 0, 0, 0
	})
	got, row := audittest.Run(t, "", dir).Records[0].Values, testfiles.Table(t, testfiles.Path("nemo-5.0/gyre_leak/expected.csv"))["72"]
	for key, want := range map[string]float64{"bgvole3t": row["bgvole3t"] + volume*1e-9, "bgtemper": row["bgtemper"] + heat/row["zbg17"]} {
		if !testfiles.Near(got[key], want, 1e-10) {
			t.Errorf("%s is %v, want %v", key, got[key], want)
		}
	}
}

func TestBadRestartsAreRefused(t *testing.T) {
	for refusal, change := range map[string]func(f *testfiles.File){
		"variable sn is missing":                          func(f *testfiles.File) { f.Drop("sn") },
		"variable tn is missing":                          func(f *testfiles.File) { f.Drop("tn") },
		"variable sshn is missing":                        func(f *testfiles.File) { f.Drop("sshn") },
		"variable frc_t is NaN":                           func(f *testfiles.File) { f.Var("frc_t").Values[0] = math.NaN() },
		"variable ndastp":                                 func(f *testfiles.File) { f.Var("ndastp").Values[0] = 11399 },
		"variable tn: the wet cell i=7, j=6, k=2":         func(f *testfiles.File) { *f.Var("tn").At(0, 1, 5, 6) = math.NaN() },
		"variable sshn: the wet cell i=7, j=6":            func(f *testfiles.File) { *f.Var("sshn").At(0, 5, 6) = math.Inf(1) },
		"variable hc_loc_ini: the wet cell i=7, j=6, k=2": func(f *testfiles.File) { *f.Var("hc_loc_ini").At(0, 1, 5, 6) = 1e20 },
		"variable surf_ini: it disagrees with the mesh":   func(f *testfiles.File) { f.Var("surf_ini").Map(func(a float64) float64 { return a * 1.01 }) },
	} {
		dir := testfiles.CopyRun(t, "nemo-5.0/bench_T")
		testfiles.Edit(t, dir, "*restart*", change)
		audittest.Refused(t, "BENCH_00000040_restart.nc: "+refusal+".*; ", "", dir)
	}
}

func TestFromLeavesOutASeriesThatCannotBeRead(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/full_T_nomelt")
	testfiles.Write(t, testfiles.Glob(t, dir, "*grid_T.nc")[0], "CDF\x01")
	audittest.Refused(t, "grid_T.nc", "", dir)
	r := audittest.Run(t, "from: budget_T", dir)
	audittest.Warned(t, r.Warnings, "left out.*grid_T.nc")
	checkResiduals(t, r, 0, 0, 0)
}
