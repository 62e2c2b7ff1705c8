package audit_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const withIce = "ice: true\n"

func TestTheIceHasTheBudgetOfNumPy(t *testing.T) {
	for run, rows := range map[string]int{"ice_budget": 34, "ice_stock": 7, "ice_embedded": 6} {
		t.Run(run, func(t *testing.T) {
			expectVerdicts(t, checkWith(t, withIce, further(run)), "ppppppppp", "")
			if compared := expectBudgets(t, withIce, further(run), "restarts", "snapshots"); compared != rows {
				t.Errorf("%d budgets were compared, want %d", compared, rows)
			}
		})
	}
}

// inNorth changes one class of ice, or one record, in a column that is covered with ice.
func inNorth(name string, record int, change func(float64) float64) fileChange {
	return func(f *testfiles.File) {
		index := []int{record, 13, 7}
		if len(f.Var(name).Dims) == 4 {
			index = []int{0, 0, 13, 7}
		}
		value := f.Var(name).At(index...)
		*value = change(*value)
	}
}

func plus(amount float64) func(float64) float64 { return func(x float64) float64 { return x + amount } }

func TestALeakInTheIceFailsOnlyItsOwnQuantity(t *testing.T) {
	const last, output = "*240_restart_ice.nc", "*budget_ice.nc"
	for _, c := range []struct {
		files  string
		change fileChange
		want   string
	}{
		{last, inNorth("e_i_l03", 0, plus(1e6)), "pppfppfpp"},
		{last, inNorth("e_s_l02", 0, plus(-1e6)), "pppfppfpp"},
		{last, inNorth("szv_i_l02", 0, plus(1e-3)), "ppppfppfp"},
		{last, inNorth("sv_i", 0, plus(1)), "ppppppppp"}, // It is stale.
		{last, inNorth("v_s", 0, plus(1e-4)), "pppppfppf"},
		{output, inNorth("icehc", 3, plus(1e6)), "pppfppfpp"},
		{output, inNorth("icesalm", 2, plus(0.01)), "ppppfppfp"},
		{output, inNorth("icevlid", 1, plus(1e-3)), "pppppfppf"},
	} {
		dir := copyFurther(t, "ice_budget")
		testfiles.Edit(t, dir, c.files, c.change)
		expectVerdicts(t, checkWith(t, withIce, dir), c.want, "")
		expectVerdicts(t, checkWith(t, "", dir), "ppp", "")
	}
}

func TestALeakInTheIceIsMeasured(t *testing.T) {
	const joules, seconds, area = 1e6, 120 * 7200, 3215041660423.0391
	dir := copyFurther(t, "ice_stock")
	testfiles.Edit(t, dir, "*240_restart_ice.nc", inNorth("e_i_l01", 0, plus(-joules)))
	mesh := testfiles.Load(t, filepath.Join(dir, "mesh_mask.nc"))
	want := joules * *mesh.Var("e1t").At(0, 13, 7) * *mesh.Var("e2t").At(0, 13, 7) / area / seconds
	got := checkWith(t, withIce, dir).Quantities[3].FirstFailure
	if got == nil || !testfiles.Near(got.Residual, want, 1e-8) {
		t.Errorf("got %+v, want the residual %g", got, want)
	}
}

// The ocean and the ice may each close against their own fluxes, while one gets what the other did not give.
func TestSaltThatIsLostBetweenTheOceanAndTheIceFailsTheTotal(t *testing.T) {
	dir := copyFurther(t, "ice_budget", "*budget_*.nc", "mesh_mask.nc", "namelist*")
	testfiles.Edit(t, dir, "*budget_ice.nc", func(f *testfiles.File) {
		multiplyBy("icesalm", 1.1)(f)
		multiplyBy("sfxice", 1.1)(f)
	})
	expectVerdicts(t, checkWith(t, withIce+"time-scheme: rk3", dir), "pppppppfp", "")
	expectVerdicts(t, checkWith(t, withIce+"time-scheme: rk3\nprocesses: {salt-restoring: true}", dir), "ppppppppp", "")
	const restored = "time-scheme: rk3\nprocesses: {surface-restoring: true}"
	expectVerdicts(t, checkWith(t, withIce+restored, dir), "ppppppppp", "")
}

// stockRun returns the stock output of a run with ice, and restarts that have no budget.
func stockRun(t *testing.T) (dir string) {
	dir = testfiles.CopyRun(t, "nemo-5.0/ice_nobudget")
	for _, path := range testfiles.Glob(t, further("ice_stock"), "*ice*.nc") {
		f := testfiles.Load(t, path)
		if f.Has("frc_sal") {
			f.Drop("frc_sal", "frc_voltop", "frc_volbot", "frc_temtop", "frc_tembot", "tem_loc_ini")
		}
		f.Save(t, filepath.Join(dir, filepath.Base(path)))
	}
	for _, name := range []string{"expected.csv", "namelist_ice_cfg"} {
		text, err := os.ReadFile(filepath.Join(further("ice_stock"), name))
		must(t, err)
		testfiles.Write(t, filepath.Join(dir, name), string(text))
	}
	return dir
}

func TestStockOutputClosesWhatItCanAndNamesTheRest(t *testing.T) {
	dir := stockRun(t)
	check := checkWith(t, withIce+"from: restart", dir)
	expectVerdicts(t, check, "uppppuupu", "qt_oce_ai stands in for qt")
	expectText(t, explanations(check), "hflx_rnf_cea", "(ln_ssr) brings", "(nn_fwb) brings", "snowfall", "vfxpnd")
	if compared := expectBudgets(t, withIce+"terms: {geothermal: 0.0864}", dir, "restarts+stock"); compared != 5 {
		t.Errorf("%d budgets were compared, want 5", compared)
	}
}

func TestTheHeatUnderTheIceClosesWithWhatComesAfterIt(t *testing.T) {
	dir := copyFurther(t, "ice_budget", "*budget_*.nc", "mesh_mask.nc", "namelist*")
	testfiles.Edit(t, dir, "*budget_T.nc", drop("qt"))
	expectVerdicts(t, checkWith(t, "time-scheme: rk3", dir), "ppp", "")
	expectVerdicts(t, checkWith(t, "time-scheme: rk3\nvariables: {heat-flux: qt_oce_ai}", dir), "ppp", "")
	testfiles.Edit(t, dir, "*budget_T.nc", drop("hflx_fwb_cea"))
	expectVerdicts(t, checkWith(t, "time-scheme: rk3", dir), "upp", "which is hflx_fwb_cea")
	expectVerdicts(t, checkWith(t, "time-scheme: rk3\nvariables: {heat-flux: qt_oce_ai}", dir), "upp", "hflx_fwb_cea")
}

func TestTheFluxIntoOpenWaterIsNoInputUnderIce(t *testing.T) {
	const mapped = "time-scheme: rk3\nvariables: {heat-flux: qt_oce}\n"
	dir := copyFurther(t, "ice_budget", "*budget_*.nc", "mesh_mask.nc", "namelist_cfg")
	expectVerdicts(t, checkWith(t, mapped, dir), "upp", "only what the air gives to open water")
	testfiles.Remove(t, dir, "namelist_cfg") // The ice's own output still shows it.
	expectVerdicts(t, checkWith(t, mapped+"processes: {runoff: true}\nterms: {geothermal: 0.0864}", dir),
		"upp", "only what the air gives to open water")
}

func TestTheWaterOfTheIceClosesFromItsParts(t *testing.T) {
	dir := copyFurther(t, "ice_budget", "*budget_*.nc", "mesh_mask.nc", "namelist*")
	testfiles.Edit(t, dir, "*budget_T.nc", drop("fwfice"))
	expectVerdicts(t, checkWith(t, withIce+"time-scheme: rk3", dir), "ppppppppp", "")
	testfiles.Edit(t, dir, "*budget_ice.nc", drop("vfxsnw"))
	expectVerdicts(t, checkWith(t, withIce+"time-scheme: rk3", dir), "pppppuppu", "without vfxsnw")
}

func TestTheIceOfEachRankIsReadInPlace(t *testing.T) {
	for _, run := range []string{"ice_budget", "ice_stock"} {
		dir := copyFurther(t, run)
		cutIntoTiles(t, dir, "*_ice.nc")
		audittest.Same(t, audittest.Run(t, withIce, dir).Records, audittest.Run(t, withIce, further(run)).Records)
		testfiles.Remove(t, dir, "*240_restart_ice_0001.nc")
		audittest.Refused(t, "the file of rank 1 .* is missing", withIce, dir)
	}
}

func TestTheRegionsShareTheIceAndNoLayerHasIt(t *testing.T) {
	const parts = "from: restart\nlayers: [0, 50]\nregion: {a: {i: [1, 24], j: [1, 11]}, b: {i: [1, 24], j: [12, 16]}}"
	result := audittest.Run(t, withIce+parts, further("ice_budget"))
	for _, key := range []string{"ice_heat_J", "ice_salt_kg", "ice_mass_kg", "total_heat_J"} {
		of := func(region string) float64 { return recordsOf(result, region, audit.AllDepths)[1].Values[key] }
		if of("a") == 0 || of("b") == 0 || !testfiles.Near(of("a")+of("b"), of(audit.Global), 1e-15) {
			t.Errorf("%s: %g and %g do not make %g", key, of("a"), of("b"), of(audit.Global))
		}
		if x, has := recordsOf(result, "b", "0-50")[1].Values[key]; has {
			t.Errorf("a layer has the %s %g", key, x)
		}
	}
}

func TestIceRestartsThatCannotDecideSayWhy(t *testing.T) {
	without := func(files string) func(dir string) { return func(dir string) { testfiles.Remove(t, dir, files) } }
	for mention, c := range map[string]struct {
		want string
		edit func(dir string)
	}{
		"at only one time":               {"pppuuuuuu", without("*120_restart_ice.nc")},
		"the files lack icehc and snwhc": {"pppuuuuuu", without("*_ice.nc")},
		"nothing gives nn_icesal":        {"ppppuppup", without("namelist_ice_cfg")},
		"if it is 4, and otherwise true": {"ppppuppup", func(dir string) {
			testfiles.Write(t, filepath.Join(dir, "namelist_ice_cfg"), "")
		}},
		"frc_temtop do not cover": {"pppuuuuuu", func(dir string) { // The budget began anew.
			testfiles.Edit(t, dir, "*240_restart_ice.nc", multiplyBy("tem_loc_ini", 0.5))
		}},
	} {
		t.Run(mention, func(t *testing.T) {
			dir := copyFurther(t, "ice_embedded")
			c.edit(dir)
			expectVerdicts(t, checkWith(t, withIce, dir), c.want, mention)
		})
	}
}

func TestRoundedIceDoesNotFail(t *testing.T) {
	dir := copyFurther(t, "ice_budget")
	testfiles.Edit(t, dir, "*restart_ice.nc", roundToFloat32("v_i", "v_s", "e_i_l01", "szv_i_l03"))
	testfiles.Edit(t, dir, "*budget_ice.nc", toFloat32)
	if check := checkWith(t, withIce+"ice-heat-tol: 1e-12\nsalt-tol: 1e-12", dir); check.Verdict != hsb.Undecided {
		t.Errorf("got %s", verdictLetters(check))
	}
}

func TestBadIceIsRefused(t *testing.T) {
	for pattern, change := range map[string]fileChange{
		"variable e_i_l02 is missing":                    drop("e_i_l02"),
		"variable e_s_l02 is missing":                    drop("e_s_l02"),
		"v_i: the wet cell i=8, j=14, k=1 holds NaN":     inNorth("v_i", 0, plus(math.NaN())),
		"variable frc_sal is .*the model may have blown": setEverywhere("frc_sal", math.Inf(1)),
	} {
		dir := copyFurther(t, "ice_stock")
		testfiles.Edit(t, dir, "*240_restart_ice.nc", change)
		audittest.Refused(t, pattern, withIce, dir)
	}
	audittest.Refused(t, "nothing shows that the run has sea ice", withIce, testfiles.Path(cleanRun))
}

func TestIceThatTheControlLacksIsNotDedrifted(t *testing.T) {
	control := copyFurther(t, "ice_budget", "*restart.nc", "*240_restart_ice.nc", "mesh_mask.nc", "namelist*")
	r := audittest.Run(t, withIce+"from: restart\ncontrol: "+control, further("ice_budget"))
	expectWarning(t, r, "restart has no de-drifted ice_heat, as the control restart lacks", true)
	last := r.Records[len(r.Records)-1].Values
	_, hasOcean := last["heat_change_dedrifted_J"]
	if _, hasIce := last["ice_heat_change_dedrifted_J"]; hasIce || !hasOcean {
		t.Errorf("want a de-drifted heat of the ocean alone, got %v", last)
	}
}
