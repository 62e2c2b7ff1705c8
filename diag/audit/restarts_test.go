package audit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestNEMOsFaultsAreExplainedAndNothingElse(t *testing.T) {
	for run, warnings := range map[string][]string{
		"nemo-5.0/gyre_leak":             nil,
		"nemo-5.0/full_T_5rank":          nil,
		"nemo-5.0/gyre_qco_delay":        nil,
		"nemo-5.0/bench_T":               {"water at a pivot"},
		"nemo-5.0/full_T_linssh_mlf":     nil,
		"nemo-4/gyre_land_rnf_8of9ranks": {"no namelist says"},
		"nemo-5.0/full_T_nomelt":         nil,
		"nemo-4/bench_tfold_6ranks": {
			"water at a pivot", "e3t_n and sshn give changes", "no namelist says when",
		},
	} {
		t.Run(run, func(t *testing.T) {
			audittest.Warned(t, audittest.Run(t, "", testfiles.Path(run)).Warnings, warnings...)
		})
	}
}

func TestRK3WithALinearSurfaceGivesNoHeatResidual(t *testing.T) {
	dir := testfiles.Path("nemo-5.0/full_T_linssh_mlf")
	result := audittest.Run(t, "{from: restart, time-scheme: rk3}", dir)
	audittest.Warned(t, result.Warnings, "RK3 and a linear free surface")
	expectHeatResiduals(t, result)
	expectNEMOsBudget(t, result.Records, filepath.Join(dir, "expected.csv"))
}

// maskToLevels gives a mesh_mask the variables of a domain_cfg.
func maskToLevels(f *testfiles.File) {
	bottom := f.Var("mbathy").Values
	clear(bottom)
	for cell, wet := range f.Var("tmask").Values {
		if wet != 0 {
			bottom[cell%len(bottom)] = float64(cell/len(bottom) + 1)
		}
	}
	f.Drop("tmask", "tmaskutil").Rename("misf", "top_level", "mbathy", "bottom_level")
}

// dropBudget removes from a restart all the variables that it has of NEMO's own budget.
func dropBudget(f *testfiles.File) {
	budget := strings.Fields("frc_v frc_t frc_s surf_ini ssh_ini e3t_ini tmask_ini hc_loc_ini sc_loc_ini")
	f.Vars = slices.DeleteFunc(f.Vars, func(v *testfiles.Var) bool { return slices.Contains(budget, v.Name) })
}

func TestOtherFormsOfARunGiveNEMOsOwnBudget(t *testing.T) {
	toDomainCfg := func(t *testing.T, dir string) { testfiles.Edit(t, dir, "mesh_mask*", maskToLevels) }
	removeMeshMask := func(t *testing.T, dir string) { testfiles.Remove(t, dir, "mesh_mask*") }
	toNEMO36 := func(t *testing.T, dir string) {
		testfiles.Edit(t, dir, "mesh_mask*", func(f *testfiles.File) {
			f.Drop("jperio", "ln_zps", "ln_sco").Rename("nav_lev", "z", "time_counter", "t")
		})
		testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) {
			f.Drop("surf_ini", "ntime").Rename("e3t_n", "fse3t_n")
		})
	}
	for _, c := range []struct {
		name, run string
		change    func(t *testing.T, dir string)
	}{
		{"5.0 domain_cfg", "nemo-5.0/bench_T", removeMeshMask},
		{"5.0 domain_cfg with cavities", cleanRun, toDomainCfg},
		{"4.2 domain_cfg", "nemo-4/v42_bench_ffold_1rank", removeMeshMask},
		{"4.0 domain_cfg", "nemo-4/bench_tfold_6ranks", toDomainCfg},
		{"4.0 domain_cfg less land", "nemo-4/gyre_land_rnf_8of9ranks", toDomainCfg},
		{"3.6", "nemo-4/bench_tfold_6ranks", toNEMO36},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := testfiles.CopyRun(t, c.run)
			c.change(t, dir)
			withBudget := audittest.Run(t, "from: restart", dir).Records
			expectNEMOsBudget(t, withBudget, filepath.Join(dir, "expected.csv"))

			// Without the budget, the mesh alone must tell which columns count.
			testfiles.Edit(t, dir, "*restart*", dropBudget)
			for n, record := range audittest.Run(t, "from: restart", dir).Records {
				for _, key := range contentKeys {
					if got, want := record.Values[key], withBudget[n].Values[key]; got != want {
						t.Errorf("with no budget, %s is %v, want %v", key, got, want)
					}
				}
			}
		})
	}
}

func TestRestartsWithoutABudgetGiveContentsAndTheirChange(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun, "*restart*", "mesh*", "namelist*")
	testfiles.Edit(t, dir, "*restart*", dropBudget)
	result := audittest.Run(t, "", dir)

	const heat = "zbg15" // NEMO's name for the content [degC m3]
	rows := testfiles.Table(t, testfiles.Path(leakyRun+"/expected.csv"))
	want := (rows["72"][heat] - rows["36"][heat]) * audittest.Rho0 * audittest.Cp
	last := result.Records[1]
	_, hasDrift := last.Values["bgheatco"]
	if hasDrift || last.Time != "0001-01-13T00:00:00" || !testfiles.Near(last.Values["heat_change_J"], want, 1e-11) {
		t.Errorf("got %v, want a change of %v J after 12 days and no drift", last, want)
	}
	expectHeatResiduals(t, result)
	audittest.Warned(t, result.Warnings, "nothing says whether the free surface is linear")
}

func TestNoThicknessInARestartMeansLinearOnlyUpToNEMO40(t *testing.T) {
	for _, c := range []struct {
		name       string
		changeMesh fileChange
		surface    string
		warnings   []string
	}{
		{name: "mesh_mask.nc", changeMesh: func(*testfiles.File) {}, surface: "linear (NEMO 3.6 and 4.0"},
		{
			name: "domain_cfg.nc", changeMesh: maskToLevels, surface: "nonlinear (assumed)",
			warnings: []string{"nothing says whether the free surface is linear"},
		},
	} {
		dir := testfiles.CopyRun(t, "nemo-4/gyre_land_rnf_8of9ranks", "*restart*", "mesh*")
		testfiles.Edit(t, dir, "mesh*", c.changeMesh)
		testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) { dropBudget(f.Drop("e3t_n")) })
		found := audittest.Inspect(t, "calendar: 360_day", dir)
		if got := fmt.Sprint(found.Series[0].Choices); !strings.Contains(got, "free surface "+c.surface) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.surface)
		}
		audittest.Warned(t, found.Warnings, c.warnings...)
	}
}

// The leak of 0.01 W m-2 lasted for the last 48 of 72 steps.
func TestAnIntervalStartsWhereTheBudgetDid(t *testing.T) {
	for _, c := range []struct {
		name, namelist, settings string
		residuals                []float64
		warning                  string
	}{
		{
			name: "by the namelist", namelist: "&namrun nn_it000 = 25 /",
			residuals: []float64{0.01}, warning: "began at step 24",
		},
		{
			name: "by the settings", namelist: "&namrun nn_it000 = 1 /", settings: "budget-start: 24",
			residuals: []float64{0.01}, warning: "began at step 24",
		},
		{
			name: "in some earlier job", namelist: "&namrun nn_it000 = 37, ln_rstart = .true. /",
			warning: "nothing says when",
		},
		{
			name: "by custom", namelist: "&namrun nn_no = 0 /",
			residuals: []float64{0.01 * 48 / 72}, warning: "taken to be step 0",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := testfiles.CopyRun(t, leakyRun, "*72_restart*", "mesh*")
			testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), c.namelist)
			result := audittest.Run(t, c.settings, dir)
			expectHeatResiduals(t, result, c.residuals...)
			audittest.Warned(t, result.Warnings, c.warning)
		})
	}
}

// One cell is made dry in the initial state, as if it had opened since. All that it held then counts as drift.
func TestTheInitialStateKeepsItsOwnMask(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun, "*72_restart*", "mesh*", "namelist*")
	var cellVolume, cellHeat float64 // [m3] and [degC m3]
	testfiles.Edit(t, dir, "*restart*", func(f *testfiles.File) {
		area := *f.Var("surf_ini").At(0, 9, 9)
		thickness := *f.Var("e3t_ini").At(0, 0, 9, 9)
		heatPerArea := *f.Var("hc_loc_ini").At(0, 0, 9, 9)
		cellVolume, cellHeat = area*thickness, area*heatPerArea
		for _, name := range []string{"tmask_ini", "hc_loc_ini", "sc_loc_ini"} {
			*f.Var(name).At(0, 0, 9, 9) = 0
		}
	})
	got := audittest.Run(t, "", dir).Records[0].Values
	row := testfiles.Table(t, testfiles.Path(leakyRun+"/expected.csv"))["72"]
	oceanVolume := row["zbg17"]
	for key, want := range map[string]float64{
		"bgvole3t": row["bgvole3t"] + cellVolume*1e-9,
		"bgtemper": row["bgtemper"] + cellHeat/oceanVolume,
	} {
		if !testfiles.Near(got[key], want, 1e-10) {
			t.Errorf("%s is %v, want %v", key, got[key], want)
		}
	}
}

func TestBadRestartsAreRefused(t *testing.T) {
	for refusal, change := range map[string]fileChange{
		"variable sn is missing":                          drop("sn"),
		"variable tn is missing":                          drop("tn"),
		"variable sshn is missing":                        drop("sshn"),
		"variable frc_t is NaN":                           setEverywhere("frc_t", math.NaN()),
		"variable ndastp":                                 setEverywhere("ndastp", 11399),
		"variable tn: the wet cell i=7, j=6, k=2":         setAt("tn", math.NaN(), 0, 1, 5, 6),
		"variable sshn: the wet cell i=7, j=6":            setAt("sshn", math.Inf(1), 0, 5, 6),
		"variable hc_loc_ini: the wet cell i=7, j=6, k=2": setAt("hc_loc_ini", 1e20, 0, 1, 5, 6),
		"variable surf_ini: it disagrees with the mesh":   multiplyBy("surf_ini", 1.01),
	} {
		dir := testfiles.CopyRun(t, "nemo-5.0/bench_T")
		testfiles.Edit(t, dir, "*restart*", change)
		audittest.Refused(t, "BENCH_00000040_restart.nc: "+refusal+".*; ", "", dir)
	}
}

func TestFromLeavesOutASeriesThatCannotBeRead(t *testing.T) {
	dir := testfiles.CopyRun(t, cleanRun)
	testfiles.Write(t, testfiles.Glob(t, dir, "*grid_T.nc")[0], "CDF\x01")
	audittest.Refused(t, "grid_T.nc", "", dir)
	result := audittest.Run(t, "from: budget_T", dir)
	audittest.Warned(t, result.Warnings, "left out.*grid_T.nc")
	expectHeatResiduals(t, result, 0, 0, 0)
}
