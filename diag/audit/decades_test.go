package audit_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// testdata/README.md describes these runs.
const (
	monthlyRun = "long/monthly" // gains 1 W m-2 from 1986 on
	yearlyRun  = "long/yearly"  // gains 0.5 W m-2
	cmipPair   = "long/cmip"    // gains 0.2 W m-2
)

// copyTree copies a run with all its folders, less those that match some patterns.
func copyTree(t *testing.T, run string, without ...string) (dir string) {
	dir = t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(testfiles.Path(run))))
	for _, pattern := range without {
		for _, path := range testfiles.Glob(t, dir, pattern) {
			must(t, os.RemoveAll(path))
		}
	}
	return dir
}

// withLeak returns the 28 years of the monthly run that conserve, with a flux that falls short by some leak [W m-2].
func withLeak(t *testing.T, leak float64, without ...string) (dir string) {
	dir = copyTree(t, monthlyRun, append(without, "*/198[67]")...)
	testfiles.Edit(t, dir, "output/*/*SBC.nc", rounded(func(x float64) float64 { return x - leak }, "qt"))
	return dir
}

func TestCleanMonthlyMeansHideOnlyASmallLeak(t *testing.T) {
	check := checkRun(t, withLeak(t, 0, "restart"), namelist.Settings{})
	expectVerdicts(t, check, "uuu", "")
	if heat := check.Quantities[heatIndex]; *heat.Bound > 0.045 || heat.Onset != "" {
		t.Errorf("the bound is %g, and the onset %q", *heat.Bound, heat.Onset)
	}
}

func TestASteadyLeakFailsWithNoCause(t *testing.T) {
	for leak, dir := range map[float64]string{0.05: withLeak(t, 0.05, "restart"), 0.5: testfiles.Path(yearlyRun)} {
		check := checkRun(t, dir, namelist.Settings{})
		expectVerdicts(t, check, "fuu", "")
		heat, summary := check.Quantities[heatIndex], check.Summary[heatIndex]
		if math.Abs(summary.Residual-leak) > summary.Uncertainty || *heat.Bound < leak || heat.Onset != summary.Start {
			t.Errorf("a leak of %g gives %+v, from %s", leak, summary, heat.Onset)
		}
	}
}

func TestALateLeakFailsAndIsDated(t *testing.T) {
	for from, dates := range map[string][2]string{"grid_T": {"1985-10", "1986-04"}, "": {"1986-01", "1986-01-02"}} {
		check := checkRun(t, testfiles.Path(monthlyRun), namelist.Settings{From: from, HeatTol: new(0.1)})
		expectVerdicts(t, check, "f??", "")
		heat := check.Quantities[heatIndex]
		if first := heat.FirstFailure; heat.Onset < dates[0] || heat.Onset > dates[1] ||
			math.Abs(first.Residual-1) > 0.1 {
			t.Errorf("%q: a leak of %g began on %s", from, first.Residual, heat.Onset)
		}
	}
}

func TestAReversedFluxIsNamedFromMeans(t *testing.T) {
	dir := withLeak(t, 0, "restart")
	testfiles.Edit(t, dir, "output/*/*SBC.nc", rounded(func(x float64) float64 { return -x }, "qt"))
	expectVerdicts(t, checkRun(t, dir, namelist.Settings{}), "fuu", "qt, so its sign is reversed")
}

func TestRestartsAndMeanFluxesMeasureALeakSharply(t *testing.T) {
	const leak = 0.001
	summary := checkRun(t, withLeak(t, leak), namelist.Settings{}).Summary[heatIndex]
	if summary.Source != "restart" || math.Abs(summary.Residual-leak) > 1e-5 || summary.Uncertainty > 1e-5 {
		t.Errorf("got %+v", summary)
	}
	onlyFluxes := withLeak(t, 0, "output/*/*grid_T.nc")
	expectVerdicts(t, checkRun(t, onlyFluxes, namelist.Settings{HeatTol: new(1e-5)}), "ppp", "")
	testfiles.Remove(t, onlyFluxes, "output/1970/*")
	expectVerdicts(t, checkRun(t, onlyFluxes, namelist.Settings{HeatTol: new(1e-5)}), "uuu", "do not cover")
}

func TestRestartsAndMeanFluxesGiveNEMOsOwnVerdict(t *testing.T) {
	for run, want := range map[string]string{leakyRun: "fpp", cleanRun: "ppp"} {
		dir := testfiles.CopyRun(t, run)
		testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) {
			f.Keep("kt", "ndastp", "adatrj", "ntime", "rdt", "tn", "sn", "sshn")
		})
		expectVerdicts(t, checkRun(t, dir, namelist.Settings{From: "restart"}), want, "")
	}
}

func TestRestartsDoNotTakeTheFluxesOfAnotherExperiment(t *testing.T) {
	dir := copyTree(t, monthlyRun)
	for _, path := range testfiles.Glob(t, dir, "restart/*/*.nc") {
		must(t, os.Rename(path, strings.Replace(path, "EXP_", "OTHER_", 1)))
	}
	expectVerdicts(t, checkRun(t, dir, namelist.Settings{From: "restart"}), "uuu", "no frc_v")
}

func TestWithSeaIceTheFluxOverOpenWaterIsNotTheNetFlux(t *testing.T) {
	for _, settings := range []string{"", "variables: {heat-flux: qt_oce}"} {
		check := checkRun(t, testfiles.Path("nemo-5.0/ice_nobudget"), settingsOf(t, "from: restart\n"+settings))
		expectVerdicts(t, check, "upp", "qt_oce is not the ocean's input")
		if heat := check.Summary[heatIndex]; heat.Bound != nil || check.Quantities[heatIndex].Bound != nil ||
			heat.Lacking == nil {
			t.Errorf("got %+v", heat)
		}
	}
	withRestoring := settingsOf(t, "processes: {surface-restoring: true}")
	expectVerdicts(t, checkRun(t, testfiles.Path(yearlyRun), withRestoring), "uuu", "lacks what surface-restoring")
}

func TestTheUserMaySupplyATerm(t *testing.T) {
	dir := withLeak(t, 0.25)
	testfiles.Write(t, filepath.Join(dir, "run", "namelist_cfg"), "&nambbc ln_trabbc = T, nn_geoflx = 2 /")
	plane := []store.Dim{{Name: "time", Len: 1}, {Name: "y", Len: 8}, {Name: "x", Len: 8}}
	input := testfiles.New()
	input.Add("time", plane[:1], 0).Set("units", "none")
	input.Add("heatflow", plane, 86.4)
	mapPath := filepath.Join(t.TempDir(), "geothermal_heating.nc")
	input.Save(t, mapPath)

	const sharp = "from: restart\nheat-tol: 1e-5\nterms: "
	missing := checkRun(t, dir, settingsOf(t, sharp+"{}"))
	expectVerdicts(t, missing, "upp", "hfgeou is missing")
	if heat := missing.Summary[heatIndex]; math.Abs(heat.Residual-0.3364) > 1e-5 ||
		!slices.Equal(heat.Lacking, []string{"hfgeou"}) {
		t.Errorf("got %+v", heat)
	}
	for terms, want := range map[string]string{
		"{geothermal: 0.0864}":                                                             "fpp",
		"{geothermal: 0.0864, other-heat: 0.25}":                                           "ppp",
		"{geothermal: {value: 336.4, units: mW/m2}}":                                       "ppp",
		"{geothermal: {name: heatflow, file: " + mapPath + "}, other-heat: {value: 0.25}}": "ppp",
	} {
		if got := verdictLetters(checkRun(t, dir, settingsOf(t, sharp+terms))); got != want {
			t.Errorf("%s gives %s, want %s", terms, got, want)
		}
	}
	audittest.Refused(t, "geothermal_heating.nc: the 2-D variable flow",
		"terms: {geothermal: {name: flow, file: "+mapPath+"}}", dir)
	audittest.Refused(t, "no quantity .geotermal.", "terms: {geotermal: 0.1}", dir)
	audittest.Refused(t, "ssh is no flux", "terms: {ssh: 0.1}", dir)
	audittest.Refused(t, "units .K. are not known", "terms: {geothermal: {value: 1, units: K}}", dir)
}

func TestTheExperimentsOfATreeAreSummedUpApart(t *testing.T) {
	settings := settingsOf(t, "processes: {runoff: false}\nrho0: 1026\ncp: 3991.86795711963")
	check := checkRun(t, testfiles.Path(cmipPair), settings)
	expectVerdicts(t, check, "fuu", "")
	for n, experiment := range []string{"historical", "piControl"} {
		if s := check.Summary[n]; !strings.Contains(s.Simulation, experiment) ||
			math.Abs(s.Residual-0.2) > s.Uncertainty {
			t.Errorf("got %+v", s)
		}
	}
}

// withFixedCells returns historical with a thickness that does not change, and a variable
// that holds its volume times a factor.
func withFixedCells(t *testing.T, total, units string, factor float64, leak float64) (dir string) {
	dir = copyTree(t, cmipPair, "*/*/*/*/piControl")
	records := audittest.Run(t, "", dir).Records
	for n, path := range testfiles.Glob(t, dir, "*/*/*/*/*/*/Omon/thkcello/*/*/*.nc") {
		f := testfiles.Load(t, path)
		must(t, os.Remove(path))
		fixed := f.Take("time", 0).Drop("time", "time_bounds")
		fixed.Save(t, filepath.Join(dir, "thkcello_Ofx.nc"))
		values := f.Add(total, f.Var("time").Dims, 0).Set("units", units).Set("cell_methods", "time: mean").Values
		for month := range values {
			at := 120*n + month
			area, years := records[at].Values[audit.KeyArea], float64(at)/12
			values[month] = factor * (records[at].Values[audit.KeyVolume] + leak*1e-3*area*years)
		}
		f.Drop("thkcello").Set("grid_label", "gm").Var(total).Retype(store.Float32)
		f.Save(t, filepath.Join(dir, strings.NewReplacer("thkcello", total, "_gn", "_gm").Replace(filepath.Base(path))))
	}
	return dir
}

func TestTheMassOfTheOceanGivesTheWaterBudgetOfFixedCells(t *testing.T) {
	for _, c := range []struct {
		total, units  string
		factor, leak  float64 // the leak is in mm yr-1
		want, mention string
	}{
		{"masso", "kg", 1026, 0, "uup", ""},
		{"masso", "kg", 1026, 2, "uuf", ""},
		{"masso", "kg", 2052, 0, "uuu", "of another ocean"},
		{"unknown", "kg", 1026, 0, "uuu", "download masso"},
		{"volo", "m3", 1, 2, "uuu", "volo also grows with warming"},
	} {
		settings := settingsOf(t, "processes: {runoff: false}\nrho0: 1026\ncp: 3992\nvolume-tol: 1")
		check := checkRun(t, withFixedCells(t, c.total, c.units, c.factor, c.leak), settings)
		expectVerdicts(t, check, c.want, c.mention)
		if c.total == "unknown" {
			if len(check.Summary) != 2 || len(check.Quantities[volumeIndex].Causes) > 0 {
				t.Errorf("with no total, got %+v and %q", check.Summary, check.Causes)
			}
		} else if s := check.Summary[volumeIndex]; s.Bound != nil && math.Abs(s.Residual-c.leak) > s.Uncertainty {
			t.Errorf("%v: got %+v", c, s)
		}
	}
}

// renameExperiment gives the files that match a pattern the name of another experiment.
func renameExperiment(t *testing.T, dir, pattern, name string) {
	for _, path := range testfiles.Glob(t, dir, pattern) {
		folder, file := filepath.Split(path)
		must(t, os.Rename(path, folder+strings.Replace(file, "EXP", name, 1)))
	}
}

func TestExperimentsInFoldersOfTheirOwnKeepTheirMeshAndNamelist(t *testing.T) {
	top := t.TempDir()
	for name, leak := range map[string]float64{"EXP": 0, "SENS": -0.0864} {
		must(t, os.Rename(withLeak(t, leak, "*/197?", "*/198[0-5]"), filepath.Join(top, name)))
	}
	sens := filepath.Join(top, "SENS") // Its qt holds the geothermal heat, and its cells are half as wide.
	renameExperiment(t, sens, "*/*/*.nc", "SENS")
	testfiles.Write(t, filepath.Join(sens, "run", "namelist_cfg"), "&namrun nn_leapy = 0 /")
	testfiles.Edit(t, sens, "static/*.nc", multiplyBy("e1t", 0.5))

	sharp := namelist.Settings{From: "restart", HeatTol: new(1e-5)}
	expectVerdicts(t, checkRun(t, top, sharp), "ppp", "")
	areas := map[string]float64{}
	for _, record := range audittest.Run(t, "", top).Records {
		areas[record.Source] = record.Values[audit.KeyArea]
	}
	if areas["EXP_restart"] != 2*areas["SENS_restart"] || areas["EXP_1m_grid_T"] != 2*areas["SENS_1m_grid_T"] {
		t.Errorf("the areas are %v", areas)
	}
	testfiles.Remove(t, sens, "run/namelist_cfg")
	expectVerdicts(t, checkRun(t, top, sharp), "uuu", "no namelist says")
}

func TestTheRestartsOfRenamedLegsAreOneSeries(t *testing.T) {
	dir := copyTree(t, monthlyRun)
	renameExperiment(t, dir, "*/198[67]/*.nc", "EXPb")
	heat := checkRun(t, dir, namelist.Settings{From: "restart", HeatTol: new(0.1)}).Quantities[heatIndex]
	if heat.Onset != "1986-01-01T00:00:00" {
		t.Errorf("the verdict is %v, from %q", heat.Verdict, heat.Onset)
	}
}

func TestIntervalsStepOverARestartWithinARecord(t *testing.T) {
	dir := withLeak(t, 0)
	for _, path := range testfiles.Glob(t, dir, "restart/196?/*.nc") {
		f := testfiles.Load(t, path)
		f.Var("ndastp").Values[0] -= 16
		f.Var("adatrj").Values[0] -= 16
		f.Var("kt").Values[0] -= 16
		f.Save(t, filepath.Join(filepath.Dir(path), "EXP_00000001_restart.nc"))
	}
	expectVerdicts(t, checkRun(t, dir, namelist.Settings{From: "restart", HeatTol: new(1e-5)}), "ppp", "")
}

func TestAMissingYearIsNoCause(t *testing.T) {
	check := checkRun(t, withLeak(t, 0, "restart", "output/1970"), namelist.Settings{})
	expectVerdicts(t, check, "uuu", "")
}

// The leak begins with step 25, of four hours each, and so within an interval.
func TestAnOnsetIsPlacedWithinItsInterval(t *testing.T) {
	heat := checkRun(t, testfiles.Path(leakyRun), namelist.Settings{From: "budget_T"}).Quantities[heatIndex]
	if heat.Onset != "0001-01-05T00:00:00" {
		t.Errorf("the onset is %s", heat.Onset)
	}
}
