package audit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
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

const (
	leaky, clean = "nemo-5.0/gyre_leak", "nemo-5.0/full_T_nomelt"
	snapshots    = "*budget_T.nc"
)

// rk3 stands in for the restarts and the log, where a test leaves them out.
var rk3 = namelist.Settings{TimeScheme: "rk3"}

func opened(t *testing.T, path string, s namelist.Settings) *audit.Audit {
	t.Helper()
	a, err := audit.Open(t.Context(), []string{path}, audit.Options{Settings: s})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return a
}

func checked(t *testing.T, path string, s namelist.Settings) *audit.Check {
	t.Helper()
	c, err := opened(t, path, s).Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// edited returns a run's snapshots and transports, with the snapshots changed.
func edited(t *testing.T, run string, change func(*testfiles.File)) string {
	t.Helper()
	dir := testfiles.CopyRun(t, run, "*budget_*", "mesh_mask.nc", "namelist_cfg")
	testfiles.Edit(t, dir, snapshots, change)
	return dir
}

func toFloat32(f *testfiles.File) {
	for _, v := range f.Vars {
		if v.Attrs.Text("online_operation") != "" {
			v.Retype(store.Float32)
		}
	}
}

// initials gives the verdicts on heat, salt and volume, as in "fpp".
func initials(c *audit.Check) (s string) {
	for _, q := range c.Quantities {
		s += string(q.Verdict[0])
	}
	return s
}

func explanations(c *audit.Check) string {
	text := strings.Join(c.Causes, "\n")
	for _, q := range c.Quantities {
		text += fmt.Sprint(q.Missing)
	}
	return text
}

func expectVerdict(t *testing.T, c *audit.Check, want, mention string) {
	t.Helper()
	overall := hsb.Pass
	if strings.Contains(want, "f") {
		overall = hsb.Fail
	} else if strings.Contains(want, "u") {
		overall = hsb.Undecided
	}
	if matched, _ := filepath.Match(want, initials(c)); !matched || c.Verdict != overall {
		t.Errorf("the verdict is %s (%s), want %s (%s)", c.Verdict, initials(c), overall, want)
	}
	if mention == "" && len(c.Causes) > 0 || !strings.Contains(explanations(c), mention) {
		t.Errorf("want %q among the explanations, got %s", mention, explanations(c))
	}
}

var verdicts = []struct{ run, from, want, mention string }{
	{"nemo-5.0/gyre_qco", "", "ppp", ""},
	{"nemo-5.0/gyre_qco_4rank", "", "ppp", ""},
	{"nemo-5.0/gyre_qco_delay", "", "ppp", ""},
	{"nemo-5.0/gyre_mlf", "", "ppp", ""},
	{"nemo-5.0/bench_F", "", "ppp", ""},
	{clean, "", "ppp", ""},
	{clean, "budget_T", "ppp", ""},
	{"nemo-4/gyre_vvl_4ranks", "", "ppp", ""},
	{"nemo-4/gyre_land_rnf_8of9ranks", "", "ppp", ""},
	{"nemo-4/v42_bench_ffold_1rank", "", "ppp", ""},
	{leaky, "", "fpp", ""},
	{"nemo-5.0/gyre_leak_leg2", "", "fpp", ""},
	{"nemo-5.0/bench_T", "", "fff", "removes 100% of the residual"},
	{"nemo-4/bench_tfold_6ranks", "", "fff", "pivots"},
	{"nemo-5.0/full_T", "", "ffp", "ice-shelf melt"},
	{"nemo-5.0/full_T_5rank", "", "ffp", "ice-shelf melt"},
	{"nemo-5.0/gyre_linssh_mlf", "", "ffp", "linear free surface"},
	{"nemo-5.0/full_T_linssh_mlf", "", "ffp", "linear free surface"},
	{"nemo-5.0/gyre_linssh", "restart", "uup", "leaves the non-solar heat flux"},
	{"nemo-5.0/gyre_qco", "grid_T", "uu?", "write snapshots"},
	{clean, "grid_T", "uuu", "write snapshots"},
	{"nemo-5.0/gyre_mlf", "budget_T", "u??", "one step early"},
	{"public/xnemogcm/3.6_4proc", "", "uuu", "add qt"},
	{"public/xnemogcm/5.0_1proc", "", "uuu", "add qt"},
}

// eachRun calls test with those runs that are in testdata, and again with those
// in the corpus.
func eachRun(t *testing.T, test func(t *testing.T, root string)) {
	t.Run("testdata", func(t *testing.T) { test(t, testfiles.Path("")) })
	t.Run("corpus", func(t *testing.T) { test(t, testfiles.Corpus(t)) })
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestRealRunsGetTheirVerdictAndCause(t *testing.T) {
	eachRun(t, func(t *testing.T, root string) {
		for _, v := range verdicts {
			if dir := filepath.Join(root, v.run); exists(dir) {
				t.Run(v.run+" "+v.from, func(t *testing.T) {
					expectVerdict(t, checked(t, dir, namelist.Settings{From: v.from}), v.want, v.mention)
				})
			}
		}
	})
}

func TestCleanRunsStayWithinTheirUncertaintyAlsoInFloat32(t *testing.T) {
	eachRun(t, func(t *testing.T, root string) {
		for _, run := range []string{
			clean, "nemo-5.0/gyre_qco", "nemo-5.0/gyre_qco_4rank", "nemo-5.0/gyre_mlf", "nemo-5.0/bench_F", "nemo-5.0/bench_F_6rank",
			"nemo-4/gyre_vvl_1rank", "nemo-4/gyre_vvl_1rank_everystep", "nemo-4/bench_ffold_1rank", "nemo-4/v42_bench_ffold_1rank", "nemo-4/isomip_1rank",
		} {
			dir, rounded := filepath.Join(root, run), t.TempDir()
			if !exists(dir) {
				continue
			}
			if err := os.CopyFS(rounded, os.DirFS(dir)); err != nil {
				t.Fatal(err)
			}
			testfiles.Edit(t, rounded, "[A-Z]*.nc", func(f *testfiles.File) {
				toFloat32(f)
				for _, name := range []string{"tn", "sn", "sshn", "e3t_n"} {
					if f.Has(name) {
						f.Var(name).Retype(store.Float32)
					}
				}
			})
			for _, path := range []string{dir, rounded} {
				c, judged := checked(t, path, namelist.Settings{}), 0
				for _, s := range c.Series {
					for _, j := range append(s.Intervals, s.Spans...) {
						tolerance := map[string]float64{"heat": 1e-6, "salt": 1e-9, "volume": 1e-3}[j.Quantity]
						if len(j.Gaps) > 0 {
							continue
						}
						if judged++; math.Abs(j.Residual) > j.Uncertainty+tolerance {
							t.Errorf("%s (%s): %s in %s to %s is %g +/- %g", run, path, j.Quantity, s.Name, j.End, j.Residual, j.Uncertainty)
						}
					}
				}
				if judged == 0 || path == rounded && c.Verdict != hsb.Undecided {
					t.Errorf("%s (%s): %d judgements, and the verdict is %s", run, path, judged, c.Verdict)
				}
			}
		}
	})
}

// The leak starts at step 25, on the fifth day.
func TestTheLeakFailsFromTheIntervalOfStep25(t *testing.T) {
	for name, c := range map[string]*audit.Check{
		"as written": checked(t, testfiles.Path(leaky), namelist.Settings{}),
		"float32":    checked(t, edited(t, leaky, toFloat32), rk3),
	} {
		f := c.Quantities[0].FirstFailure
		if strings.Count(initials(c), "f") != 1 || f == nil || f.Start != "0001-01-04T00:00:00" || f.End != "0001-01-07T00:00:00" || len(c.Causes) > 0 {
			t.Fatalf("%s: verdicts %s, first failure %+v, causes %q", name, initials(c), f, c.Causes)
		}
		if want := 0.01 * 12 / 18; math.Abs(f.Residual-want) > f.Uncertainty+1e-7 {
			t.Errorf("%s: the residual is %g +/- %g, want %g", name, f.Residual, f.Uncertainty, want)
		}
	}
}

func TestOneFieldThatWasFloat32OnceRaisesNoAlarm(t *testing.T) {
	for name, want := range map[string]string{"toce": "up?", "soce": "pu?", "e3t": "uu?"} {
		dir := edited(t, clean, func(f *testfiles.File) { f.Var(name).Retype(store.Float32).Retype(store.Float64) })
		expectVerdict(t, checked(t, dir, rk3), want, "float64")
	}
}

func TestLostPrecisionIsUndecidedHoweverItIsStored(t *testing.T) {
	for name, change := range map[string]func(*testfiles.File){
		"float32": toFloat32,
		"float32 kept as float64": func(f *testfiles.File) {
			for _, name := range []string{"toce", "soce", "e3t"} {
				f.Var(name).Retype(store.Float32).Retype(store.Float64)
			}
		},
		"packed": func(f *testfiles.File) {
			v := f.Var("toce").Map(func(x float64) float64 { return math.Round(x * 1000) }).Set("scale_factor", 0.001)
			delete(v.Attrs, "_FillValue")
			delete(v.Attrs, "missing_value")
			v.Retype(store.Int32)
		},
	} {
		t.Run(name, func(t *testing.T) { expectVerdict(t, checked(t, edited(t, clean, change), rk3), "u??", "float64") })
	}
}

// addTo adds to one wet cell or column of full_T, from one record on or in that one only.
func addTo(v *testfiles.Var, amount float64, records ...int) {
	for _, r := range records {
		if len(v.Dims) == 4 {
			*v.At(r, 1, 11, 4) += amount
		} else {
			*v.At(r, 11, 4) += amount
		}
	}
}

func TestOtherLeaksFailTheirOwnQuantityWithNoMadeUpCause(t *testing.T) {
	for variable, want := range map[string]string{"toce": "fpp", "soce": "pfp", "ssh": "ppf"} {
		for name, records := range map[string][]int{"lasting": {2, 3}, "brief": {2}} {
			t.Run(name+" in "+variable, func(t *testing.T) {
				c := checked(t, edited(t, clean, func(f *testfiles.File) { addTo(f.Var(variable), 1e-4, records...) }), rk3)
				expectVerdict(t, c, want, "")
				if f := c.Quantities[strings.Index(want, "f")].FirstFailure; f.End != "0001-01-01T18:00:00" {
					t.Errorf("the first failure ends at %s", f.End)
				}
			})
		}
	}
}

func TestADriftTooSlowForAnyIntervalFailsTheSpan(t *testing.T) {
	noise := checked(t, edited(t, clean, toFloat32), rk3).Series[0].Intervals[0].Uncertainty
	c := checked(t, edited(t, clean, func(f *testfiles.File) {
		f.Var("qt").Map(func(x float64) float64 { return x - 0.7*noise })
		toFloat32(f)
	}), rk3)
	for _, j := range c.Series[0].Intervals {
		if j.Verdict == hsb.Fail {
			t.Errorf("%s fails in the interval to %s already", j.Quantity, j.End)
		}
	}
	if f := c.Quantities[0].FirstFailure; f == nil || f.Start != "0001-01-01T06:00:00" || f.End != "0001-01-02T00:00:00" {
		t.Errorf("the first failure is %+v, want the whole span", f)
	}
}

// inTwoFiles splits the snapshots after the second record, leaving out some.
func inTwoFiles(t *testing.T, dir string, resume int) {
	path := testfiles.Glob(t, dir, snapshots)[0]
	f := testfiles.Load(t, path)
	f.Slice("time_counter", 0, 2).Save(t, path)
	f.Slice("time_counter", resume, 4).Save(t, filepath.Join(dir, "FULL_6h_00010102_00010102_budget_T.nc"))
}

func TestAJumpBetweenFilesIsNamed(t *testing.T) {
	dir := edited(t, clean, func(f *testfiles.File) { addTo(f.Var("toce"), 1e-3, 2, 3) })
	inTwoFiles(t, dir, 2)
	expectVerdict(t, checked(t, dir, rk3), "fpp", "where one file ends")
}

func TestWhatIsNotCoveredOrNotKnownCannotPass(t *testing.T) {
	gap := edited(t, clean, func(*testfiles.File) {})
	inTwoFiles(t, gap, 3)
	expectVerdict(t, checked(t, gap, rk3), "uuu", "do not cover")

	short := testfiles.CopyRun(t, clean, "*24_restart.nc", "*grid_T.nc", "mesh_mask.nc", "namelist_cfg")
	expectVerdict(t, checked(t, short, namelist.Settings{}), "uuu", "nothing that passes covers")

	unlisted := testfiles.CopyRun(t, leaky, snapshots, "mesh_mask.nc")
	expectVerdict(t, checked(t, unlisted, rk3), "uuu", "no namelist")
	expectVerdict(t, checked(t, unlisted, namelist.Settings{TimeScheme: "rk3", Processes: map[string]bool{}}), "fpp", "")

	open := namelist.Settings{Processes: map[string]bool{"damping": true}}
	expectVerdict(t, checked(t, testfiles.Path(leaky), open), "uup", "damping")
	expectVerdict(t, checked(t, testfiles.CopyRun(t, clean, snapshots, "mesh_mask.nc", "namelist_cfg"), namelist.Settings{}), "uuu", "time-scheme: rk3")
}

func TestABudgetOfUnknownStartIsJudgedOnlyWhereEveryStartAgrees(t *testing.T) {
	// The drift is 0.00667 W/m2 if it took 72 steps, and twice that if 36.
	dir := testfiles.CopyRun(t, leaky, "*72_restart.nc", "mesh_mask.nc")
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), "&namrun nn_it000 = 37, ln_rstart = .true., nn_leapy = 30 /\n")
	for tolerance, want := range map[float64]string{0.006: "fpp", 0.007: "upp", 0.013: "upp", 0.014: "ppp"} {
		if got := initials(checked(t, dir, namelist.Settings{HeatTol: &tolerance})); got != want {
			t.Errorf("at a tolerance of %g the verdicts are %s, want %s", tolerance, got, want)
		}
	}
}

// roundingOf returns the heat uncertainty, in degC m3, of two float32 states of a
// box of water 1 m2 by 1 m a cell.
func roundingOf(t *testing.T, g domain.Grid, temperature func() float64, s namelist.Settings) float64 {
	o := testfiles.NewOcean(g, 2)
	o.Mesh.Set("Iperio", 1).Set("Jperio", 1)
	for _, name := range []string{"tmask", "e1t", "e2t", "e3t_0"} {
		o.Mesh.Var(name).Map(func(float64) float64 { return 1 })
	}
	o.Output.Drop("e3t", "so").Var("thetao").Map(func(float64) float64 { return temperature() }).Retype(store.Float32)
	o.Output.Add("qt", []store.Dim{o.T, o.Y, o.X}, 0).Set("online_operation", "instant").Set("interval_write", "1 d")
	dir := t.TempDir()
	o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	o.Output.Save(t, filepath.Join(dir, "grid_T.nc"))
	s.TimeScheme, s.TimeStep, s.Rho0, s.Cp = "rk3", 86400, 1, 1
	return checked(t, dir, s).Series[0].Intervals[0].Uncertainty * 86400 * float64(g.Columns())
}

func TestRoundingAllowsForEqualValuesAndIgnoresTheLayout(t *testing.T) {
	const spacing = 0x1p-20 // of float32 from 8 to 16
	for _, g := range []domain.Grid{{Nx: 20, Ny: 20, Nz: 10}, {Nx: 150, Ny: 120, Nz: 10}} {
		n := float64(g.Cells())
		among := func(values int) func() float64 {
			rng := rand.New(rand.NewPCG(3, 4))
			return func() float64 { return 8 + spacing*float64(rng.IntN(values)) }
		}
		for values, want := range map[int]float64{
			1:       n * spacing,                               // the worst case, at both ends
			100:     5 * spacing * math.Sqrt(2*(n*n/100+n)/12), // five sigma of a hundred shared errors
			1 << 23: 5 * spacing * math.Sqrt(2*(n*n/8e6+n)/12), // and of all but independent ones
		} {
			got := roundingOf(t, g, among(values), namelist.Settings{})
			if got < 0.9*want || got > 1.3*want {
				t.Errorf("%v with %d distinct values: the uncertainty is %g, want about %g", g, values, got, want)
			}
			if split := roundingOf(t, g, among(values), namelist.Settings{Ranks: "3x2", Backend: "go", Threads: 3}); split != got {
				t.Errorf("%v with %d distinct values: %v on six ranks, %v on one", g, values, split, got)
			}
		}
	}
}

func TestVerdictsIgnoreTheLayout(t *testing.T) {
	one, six := checked(t, testfiles.Path(clean), namelist.Settings{}), checked(t, testfiles.Path(clean), namelist.Settings{Ranks: "3x2", Backend: "go"})
	for n, s := range one.Series {
		for m, j := range s.Intervals {
			if other := six.Series[n].Intervals[m]; !reflect.DeepEqual(j.Balance, other.Balance) {
				t.Errorf("%s: %+v on one rank, %+v on six", s.Name, j.Balance, other.Balance)
			}
		}
	}
}

func TestTheRequestHasTheRunsOwnFluxes(t *testing.T) {
	const states = "toce soce e3t ssh qt "
	for _, c := range []struct {
		run        string
		settings   namelist.Settings
		want, note string
	}{
		{leaky, namelist.Settings{}, states + "saltflx empmr bgtemper", "ln_mskland"},
		{clean, namelist.Settings{}, states + "hflx_rnf_cea hfgeou saltflx sflx_rnf_cea empmr bgtemper", "bgtemper"},
		{"nemo-5.0/full_T_linssh_mlf", namelist.Settings{}, states + "hflx_rnf_cea hfgeou qoceisf_cav qhcisf_cav qoceisf_par qhcisf_par emp_x_sst " +
			"saltflx sflx_rnf_cea emp_x_sss empmr fwfisf_cav fwfisf_par bgtemper", "leapfrog"},
		{"nemo-4/gyre_land_rnf_8of9ranks", namelist.Settings{Transports: true, Processes: map[string]bool{"runoff": true, "runoff-salt": true, "ice-shelf": true}},
			states + "hflx_rnf_cea hflx_isf_cea saltflx empmr fwfisf uadv_heattr udiff_heattr uadv_salttr udiff_salttr " +
				"vadv_heattr vdiff_heattr vadv_salttr vdiff_salttr", "NEMO 4.0 cannot write sflx_rnf_cea"},
	} {
		r := opened(t, testfiles.Path(c.run), c.settings).Request()
		var ids []string
		for _, file := range r.Files {
			for _, f := range file.Fields {
				ids = append(ids, f.ID)
			}
		}
		if got := strings.Join(ids, " "); got != c.want || !strings.Contains(strings.Join(r.Notes, " "), c.note) {
			t.Errorf("%s: the request is\n%s, want\n%s, and %q among %q", c.run, got, c.want, c.note, r.Notes)
		}
	}
}
