package audit_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// knownVerdicts lists real runs, each with what expectVerdicts must find in some or all of its series.
var knownVerdicts = []struct{ run, from, want, mention string }{
	{"nemo-5.0/gyre_qco", "", "ppp", ""},
	{"nemo-5.0/gyre_qco_4rank", "", "ppp", ""},
	{"nemo-5.0/gyre_qco_delay", "", "ppp", ""},
	{"nemo-5.0/gyre_mlf", "", "ppp", ""},
	{"nemo-5.0/bench_F", "", "ppp", ""},
	{cleanRun, "", "ppp", ""},
	{cleanRun, "budget_T", "ppp", ""},
	{"nemo-4/gyre_vvl_4ranks", "", "ppp", ""},
	{"nemo-4/gyre_land_rnf_8of9ranks", "", "ppp", ""},
	{"nemo-4/v42_bench_ffold_1rank", "", "ppp", ""},
	{leakyRun, "", "fpp", ""},
	{"nemo-5.0/gyre_leak_leg2", "", "fpp", ""},
	{"nemo-5.0/bench_T", "", "fff", "removes 100% of the residual"},
	{"nemo-4/bench_tfold_6ranks", "", "fff", "pivots"},
	{"nemo-5.0/full_T", "", "ffp", "ice-shelf melt"},
	{"nemo-5.0/full_T_5rank", "", "ffp", "ice-shelf melt"},
	{"nemo-5.0/gyre_linssh_mlf", "", "ffp", "linear free surface"},
	{"nemo-5.0/full_T_linssh_mlf", "", "ffp", "linear free surface"},
	{"nemo-5.0/gyre_linssh", "restart", "uup", "leaves the non-solar heat flux"},
	{"nemo-5.0/gyre_qco", "grid_T", "uu?", "write snapshots"},
	{cleanRun, "grid_T", "uuu", "write snapshots"},
	{"nemo-5.0/gyre_mlf", "budget_T", "u??", "one step early"},
	{"public/xnemogcm/3.6_4proc", "", "uuu", "add qt"},
	{"public/xnemogcm/5.0_1proc", "", "uuu", "add qt"},
}

// inTestdataAndCorpus runs a test with the folder testdata as its root, and again with the corpus.
func inTestdataAndCorpus(t *testing.T, test func(t *testing.T, root string)) {
	t.Run("testdata", func(t *testing.T) { test(t, testfiles.Path("")) })
	t.Run("corpus", func(t *testing.T) { test(t, testfiles.Corpus(t)) })
}

// isOnlyInCorpus reports whether a run must be left out because the root is testdata, which lacks it.
func isOnlyInCorpus(root, run string) bool {
	return root == testfiles.Path("") && !isDir(filepath.Join(root, run))
}

func TestRealRunsGetTheirVerdictAndCause(t *testing.T) {
	inTestdataAndCorpus(t, func(t *testing.T, root string) {
		for _, c := range knownVerdicts {
			if isOnlyInCorpus(root, c.run) {
				continue
			}
			dir := filepath.Join(root, c.run)
			t.Run(c.run+" "+c.from, func(t *testing.T) {
				expectVerdicts(t, checkRun(t, dir, namelist.Settings{From: c.from}), c.want, c.mention)
			})
		}
	})
}

// copyAsFloat32 returns a copy of a run whose output and restarts hold float32.
func copyAsFloat32(t *testing.T, dir string) string {
	rounded := t.TempDir()
	must(t, os.CopyFS(rounded, os.DirFS(dir)))
	testfiles.Edit(t, rounded, "[A-Z]*.nc", func(f *testfiles.File) {
		toFloat32(f)
		for _, name := range []string{"tn", "sn", "sshn", "e3t_n"} {
			if f.Has(name) {
				f.Var(name).Retype(store.Float32)
			}
		}
	})
	return rounded
}

// expectResidualsWithinUncertainty tests each judgement that has all its inputs. There must be at least one.
func expectResidualsWithinUncertainty(t *testing.T, name string, check *audit.Check) {
	t.Helper()
	tolerances := map[string]float64{"heat": 1e-6, "salt": 1e-9, "volume": 1e-3}
	tested := 0
	for _, series := range check.Series {
		for _, j := range slices.Concat(series.Intervals, series.Spans) {
			if len(j.Gaps) > 0 {
				continue
			}
			tested++
			if math.Abs(j.Residual) > j.Uncertainty+tolerances[j.Quantity] {
				t.Errorf("%s: %s in %s to %s is %g +/- %g",
					name, j.Quantity, series.Name, j.End, j.Residual, j.Uncertainty)
			}
		}
	}
	if tested == 0 {
		t.Errorf("%s: no judgement has all its inputs", name)
	}
}

func TestCleanRunsStayWithinTheirUncertaintyAlsoInFloat32(t *testing.T) {
	conservingRuns := []string{
		cleanRun, "nemo-5.0/gyre_qco", "nemo-5.0/gyre_qco_4rank", "nemo-5.0/gyre_mlf",
		"nemo-5.0/bench_F", "nemo-5.0/bench_F_6rank",
		"nemo-4/gyre_vvl_1rank", "nemo-4/gyre_vvl_1rank_everystep",
		"nemo-4/bench_ffold_1rank", "nemo-4/v42_bench_ffold_1rank", "nemo-4/isomip_1rank",
	}
	inTestdataAndCorpus(t, func(t *testing.T, root string) {
		for _, run := range conservingRuns {
			if isOnlyInCorpus(root, run) {
				continue
			}
			dir := filepath.Join(root, run)
			expectResidualsWithinUncertainty(t, run, checkRun(t, dir, namelist.Settings{}))
			rounded := checkRun(t, copyAsFloat32(t, dir), namelist.Settings{})
			expectResidualsWithinUncertainty(t, run+" in float32", rounded)
			if rounded.Verdict != hsb.Undecided {
				t.Errorf("%s in float32: the verdict is %s", run, rounded.Verdict)
			}
		}
	})
}

// The leak starts at step 25, on the fifth day. So it lasts for 12 of the 18 steps of the first interval.
func TestTheLeakFailsFromTheIntervalOfStep25(t *testing.T) {
	for name, check := range map[string]*audit.Check{
		"as written": checkRun(t, testfiles.Path(leakyRun), namelist.Settings{}),
		"float32":    checkRun(t, editSnapshots(t, leakyRun, toFloat32), rk3),
	} {
		verdicts, failure := verdictLetters(check), check.Quantities[heatIndex].FirstFailure
		failsInTime := failure != nil && failure.Start == "0001-01-04T00:00:00" && failure.End == "0001-01-07T00:00:00"
		if strings.Count(verdicts, "f") != 1 || !failsInTime || len(check.Causes) > 0 {
			t.Fatalf("%s: verdicts %s, first failure %+v, causes %q", name, verdicts, failure, check.Causes)
		}
		if want := 0.01 * 12 / 18; math.Abs(failure.Residual-want) > failure.Uncertainty+1e-7 {
			t.Errorf("%s: the residual is %g +/- %g, want %g", name, failure.Residual, failure.Uncertainty, want)
		}
	}
}

func TestOneFieldThatWasFloat32OnceRaisesNoAlarm(t *testing.T) {
	for name, want := range map[string]string{"toce": "up?", "soce": "pu?", "e3t": "uu?"} {
		dir := editSnapshots(t, cleanRun, roundToFloat32(name))
		expectVerdicts(t, checkRun(t, dir, rk3), want, "float64")
	}
}

func TestLostPrecisionIsUndecidedHoweverItIsStored(t *testing.T) {
	for name, change := range map[string]fileChange{
		"float32":                 toFloat32,
		"float32 kept as float64": roundToFloat32("toce", "soce", "e3t"),
		"packed": func(f *testfiles.File) {
			v := f.Var("toce").Map(func(x float64) float64 { return math.Round(x * 1000) }).Set("scale_factor", 0.001)
			delete(v.Attrs, "_FillValue")
			delete(v.Attrs, "missing_value")
			v.Retype(store.Int32)
		},
	} {
		t.Run(name, func(t *testing.T) {
			expectVerdicts(t, checkRun(t, editSnapshots(t, cleanRun, change), rk3), "u??", "float64")
		})
	}
}

func TestOtherLeaksFailTheirOwnQuantityWithNoMadeUpCause(t *testing.T) {
	for variable, want := range map[string]string{"toce": "fpp", "soce": "pfp", "ssh": "ppf"} {
		for name, records := range map[string][]int{"lasting": {2, 3}, "brief": {2}} {
			t.Run(name+" in "+variable, func(t *testing.T) {
				check := checkRun(t, editSnapshots(t, cleanRun, addToCell(variable, 1e-4, records...)), rk3)
				expectVerdicts(t, check, want, "")
				failing := check.Quantities[strings.Index(want, "f")]
				if end := failing.FirstFailure.End; end != "0001-01-01T18:00:00" {
					t.Errorf("the first failure ends at %s", end)
				}
			})
		}
	}
}

func TestADriftTooSlowForAnyIntervalFailsTheSpan(t *testing.T) {
	rounded := checkRun(t, editSnapshots(t, cleanRun, toFloat32), rk3)
	uncertainty := rounded.Series[0].Intervals[0].Uncertainty // of heat [W m-2]

	check := checkRun(t, editSnapshots(t, cleanRun, addEverywhere("qt", -0.7*uncertainty), toFloat32), rk3)
	for _, j := range check.Series[0].Intervals {
		if j.Verdict == hsb.Fail {
			t.Errorf("%s fails in the interval to %s already", j.Quantity, j.End)
		}
	}
	failure := check.Quantities[heatIndex].FirstFailure
	if failure == nil || failure.Start != "0001-01-01T06:00:00" || failure.End != "0001-01-02T00:00:00" {
		t.Errorf("the first failure is %+v, want the whole span", failure)
	}
}

// splitSnapshots keeps the clean run's first two snapshots in their file. It moves those from
// another record on to a second file, and leaves out any between. Records count from 0.
func splitSnapshots(t *testing.T, dir string, firstOfSecondFile int) {
	path := testfiles.Glob(t, dir, snapshotFiles)[0]
	f := testfiles.Load(t, path)
	f.Slice("time_counter", 0, 2).Save(t, path)
	f.Slice("time_counter", firstOfSecondFile, 4).Save(t, filepath.Join(dir, "FULL_6h_00010102_00010102_budget_T.nc"))
}

func TestAJumpBetweenFilesIsNamed(t *testing.T) {
	dir := editSnapshots(t, cleanRun, addToCell("toce", 1e-3, 2, 3))
	splitSnapshots(t, dir, 2)
	expectVerdicts(t, checkRun(t, dir, rk3), "fpp", "where one file ends")
}

func TestWhatIsNotCoveredOrNotKnownCannotPass(t *testing.T) {
	withGap := copyCleanSnapshots(t)
	splitSnapshots(t, withGap, 3)
	expectVerdicts(t, checkRun(t, withGap, rk3), "uuu", "do not cover")

	earlyRestartOnly := testfiles.CopyRun(t, cleanRun, "*24_restart.nc", "*grid_T.nc", "mesh_mask.nc", "namelist_cfg")
	expectVerdicts(t, checkRun(t, earlyRestartOnly, namelist.Settings{}), "uuu", "nothing that passes covers")

	noNamelist := testfiles.CopyRun(t, leakyRun, snapshotFiles, "mesh_mask.nc")
	expectVerdicts(t, checkRun(t, noNamelist, rk3), "uuu", "no namelist")
	noProcesses := namelist.Settings{TimeScheme: "rk3", Processes: map[string]bool{}}
	expectVerdicts(t, checkRun(t, noNamelist, noProcesses), "fpp", "")

	withDamping := namelist.Settings{Processes: map[string]bool{"damping": true}}
	expectVerdicts(t, checkRun(t, testfiles.Path(leakyRun), withDamping), "uup", "damping")

	noTimeScheme := testfiles.CopyRun(t, cleanRun, snapshotFiles, "mesh_mask.nc", "namelist_cfg")
	expectVerdicts(t, checkRun(t, noTimeScheme, namelist.Settings{}), "uuu", "time-scheme: rk3")
}

func TestABudgetOfUnknownStartIsJudgedOnlyWhereEveryStartAgrees(t *testing.T) {
	// The drift is 0.00667 W m-2 if it took 72 steps, and twice that if it took 36.
	dir := testfiles.CopyRun(t, leakyRun, "*72_restart.nc", "mesh_mask.nc")
	const namrun = "&namrun nn_it000 = 37, ln_rstart = .true., nn_leapy = 30 /\n"
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), namrun)
	for tolerance, want := range map[float64]string{0.006: "fpp", 0.007: "upp", 0.013: "upp", 0.014: "ppp"} {
		if got := verdictLetters(checkRun(t, dir, namelist.Settings{HeatTol: &tolerance})); got != want {
			t.Errorf("at a tolerance of %g the verdicts are %s, want %s", tolerance, got, want)
		}
	}
}

// float32Spacing is the step between float32 numbers from 8 to 16.
const float32Spacing = 0x1p-20

// heatUncertainty returns the uncertainty of the change in heat between two float32 states [degC m3].
// Every cell is a wet cube of 1 m3, whose temperature is drawn from so many distinct values above 8 degC.
func heatUncertainty(t *testing.T, g domain.Grid, distinctValues int, s namelist.Settings) float64 {
	const day = 86400 // [s]
	ocean := testfiles.NewOcean(g, 2)
	ocean.Mesh.Set("Iperio", 1).Set("Jperio", 1)
	ocean.Output.Var("z").Map(func(depth float64) float64 { return depth / 10 })
	for _, name := range []string{"tmask", "e1t", "e2t", "e3t_0"} {
		setEverywhere(name, 1)(ocean.Mesh)
	}
	random := rand.New(rand.NewPCG(3, 4))
	temperature := ocean.Output.Drop("e3t", "so").Var("thetao")
	temperature.Map(func(float64) float64 { return 8 + float32Spacing*float64(random.IntN(distinctValues)) })
	temperature.Retype(store.Float32)
	flux := ocean.Output.Add("qt", []store.Dim{ocean.T, ocean.Y, ocean.X}, 0)
	flux.Set("online_operation", "instant").Set("interval_write", "1 d")
	dir := t.TempDir()
	ocean.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	ocean.Output.Save(t, filepath.Join(dir, "grid_T.nc"))

	s.TimeScheme, s.TimeStep = "rk3", day
	s.Rho0, s.Cp = 1, 1
	return checkRun(t, dir, s).Series[0].Intervals[0].Uncertainty * day * float64(g.Columns())
}

func TestRoundingAllowsForEqualValuesAndIgnoresTheLayout(t *testing.T) {
	sixRanks := namelist.Settings{Ranks: "3x2", Backend: "go", Threads: 3}
	for _, g := range []domain.Grid{{Nx: 20, Ny: 20, Nz: 10}, {Nx: 150, Ny: 120, Nz: 10}} {
		cells := float64(g.Cells())
		// Cells of equal value share one error. This is five standard deviations of the sum, over both states.
		fiveSigma := func(values float64) float64 {
			return 5 * float32Spacing * math.Sqrt(2*(cells*cells/values+cells)/12)
		}
		for values, want := range map[int]float64{
			1:       cells * float32Spacing, // This is the worst case, in both states.
			100:     fiveSigma(100),
			1 << 23: fiveSigma(8e6), // These errors are almost independent.
		} {
			got := heatUncertainty(t, g, values, namelist.Settings{})
			if got < 0.9*want || got > 1.3*want {
				t.Errorf("%v with %d distinct values: the uncertainty is %g, want about %g", g, values, got, want)
			}
			if onSix := heatUncertainty(t, g, values, sixRanks); onSix != got {
				t.Errorf("%v with %d distinct values: %v on six ranks, %v on one", g, values, onSix, got)
			}
		}
	}
}

func TestVerdictsIgnoreTheLayout(t *testing.T) {
	one := checkRun(t, testfiles.Path(cleanRun), namelist.Settings{})
	six := checkRun(t, testfiles.Path(cleanRun), namelist.Settings{Ranks: "3x2", Backend: "go"})
	expectSameBalances(t, one, six)
}

// expectSameBalances checks that every interval has the same bits on one rank and on six.
func expectSameBalances(t *testing.T, one, six *audit.Check) {
	t.Helper()
	if len(one.Series[0].Intervals) == 0 {
		t.Fatal("there is no interval")
	}
	for n, series := range one.Series {
		for m, onOne := range series.Intervals {
			if onSix := six.Series[n].Intervals[m]; !reflect.DeepEqual(onOne.Balance, onSix.Balance) {
				t.Errorf("%s: %+v on one rank, %+v on six", series.Name, onOne.Balance, onSix.Balance)
			}
		}
	}
}
