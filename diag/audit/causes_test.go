package audit_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestASpoiledTermNeverPassesAndIsNamed(t *testing.T) {
	for term, q := range map[string]int{"qt": 0, "hflx_rnf_cea": 0, "hfgeou": 0, "saltflx": 1, "sflx_rnf_cea": 1, "empmr": 2} {
		for _, spoil := range []struct {
			factor        float64 // 0 removes it
			verdict, says string
		}{{0, "u", " is missing"}, {-1, "f", ", so its sign is reversed"}, {2, "f", ""}, {0.5, "f", ""}, {1.03, "f", ""}, {1.001, "f", ""}, {1000, "f", ""}} {
			t.Run(fmt.Sprint(term, " x ", spoil.factor), func(t *testing.T) {
				c := checked(t, edited(t, clean, func(f *testfiles.File) {
					if f.Var(term).Map(func(x float64) float64 { return x * spoil.factor }); spoil.factor == 0 {
						f.Drop(term)
					}
				}), rk3)
				expectVerdict(t, c, "ppp"[:q]+spoil.verdict+"ppp"[q+1:], term+spoil.says)
				if len(c.Causes) > 1 || strings.Contains(fmt.Sprint(c.Causes), " + ") { // as in the ratio to all the inputs
					t.Errorf("one fault has the causes %q", c.Causes)
				}
			})
		}
	}
}

func TestAWrongDensityShowsAsAConstantRatio(t *testing.T) {
	c := checked(t, testfiles.Path(clean), namelist.Settings{From: "budget_T", Rho0: 1020})
	expectVerdict(t, c, "fff", "(--rho0 1026,")
}

func TestASteadyLeakIsNotBlamedOnASteadyTerm(t *testing.T) {
	const geothermal = 0.0852 // hfgeou's mean [W/m2], to three digits
	for _, c := range []struct{ leak, tolerance float64 }{{2.5e-6, 1e-6}, {0.01, 1e-6}, {1.05 * geothermal, 0.05}} {
		dir := edited(t, clean, func(f *testfiles.File) { f.Var("qt").Map(func(x float64) float64 { return x - c.leak }) })
		got := checked(t, dir, namelist.Settings{TimeScheme: "rk3", HeatTol: &c.tolerance})
		if expectVerdict(t, got, "fpp", ""); c.leak > 1e-3 {
			audittest.Warned(t, got.Warnings, "would close if hfgeou were .* any steady source")
		}
	}
}

func TestATermOfZerosIsPointedOut(t *testing.T) {
	c := checked(t, edited(t, clean, func(f *testfiles.File) { f.Var("saltflx").Map(func(float64) float64 { return 0 }) }), rk3)
	expectVerdict(t, c, "pfp", "")
	audittest.Warned(t, c.Warnings, "saltflx is 0 throughout")
}

func TestAToleranceOfZeroAsksOnlyForWhatIsLacking(t *testing.T) {
	c := checked(t, testfiles.Path(clean), namelist.Settings{From: "budget_T", HeatTol: new(0.0)})
	if missing := c.Quantities[0].Missing; len(missing) != 1 || missing[0].Term != "tolerance" {
		t.Errorf("heat is %s for want of %v", c.Quantities[0].Verdict, missing)
	}
}

// gyreThickness returns the thickness of a level of the leaky run, given the sea level.
func gyreThickness(t *testing.T) func(k int, ssh float64) float64 {
	levels, depth := testfiles.Load(t, testfiles.Path(leaky+"/mesh_mask.nc")).Var("e3t_1d").Values, 0.0
	for _, e := range levels[:len(levels)-1] {
		depth += e
	}
	return func(k int, ssh float64) float64 { return levels[k] * (1 + ssh/depth) }
}

// secondJob returns the leaky run's last restart as it would be, had its budget
// begun anew after step 36.
func secondJob(t *testing.T) string {
	dir := testfiles.CopyRun(t, leaky, "*72_restart.nc", "mesh_mask.nc")
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), "&namrun nn_it000 = 37, ln_rstart = .false., nn_leapy = 30 /\n")
	thickness := gyreThickness(t)
	before := testfiles.Load(t, testfiles.Path(leaky+"/GYRE_00000036_restart.nc"))
	testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) {
		for _, name := range []string{"frc_t", "frc_s", "frc_v"} {
			f.Var(name).Values[0] -= before.Var(name).Values[0]
		}
		ssh := before.Var("sshn").Values
		copy(f.Var("ssh_ini").Values, ssh)
		for at, wet := range f.Var("tmask_ini").Values {
			e := wet * thickness(at/len(ssh), ssh[at%len(ssh)])
			f.Var("e3t_ini").Values[at] = e
			f.Var("hc_loc_ini").Values[at], f.Var("sc_loc_ini").Values[at] = e*before.Var("tn").Values[at], e*before.Var("sn").Values[at]
		}
	})
	return dir
}

// The second job starts a budget of its own, from a state with one warmer cell.
func TestAJumpIsNotLostWhereABudgetBeginsAnew(t *testing.T) {
	const (
		extra            = 50.0 // in one column [degC m]
		leak             = 0.01 // in the second job [W/m2]
		seconds, columns = 36 * 14400, 600
	)
	first := testfiles.CopyRun(t, leaky, "*36_restart.nc", "mesh_mask.nc", "namelist_cfg")
	second := secondJob(t)
	jump := audittest.Rho0 * audittest.Cp * extra / columns / seconds
	testfiles.Edit(t, second, "*restart.nc", func(f *testfiles.File) {
		*f.Var("hc_loc_ini").At(0, 0, 10, 10) += extra
		*f.Var("tn").At(0, 0, 10, 10) += extra / gyreThickness(t)(0, *f.Var("sshn").At(0, 10, 10))
	})
	a, err := audittest.Open(t, "heat-tol: 0.02", first, second)
	if err != nil {
		t.Fatal(err)
	}
	c, err := a.Check(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	expectVerdict(t, c, "fpp", "not from the state in GYRE_00000036_restart.nc")
	if f := c.Quantities[0].FirstFailure; f == nil || !testfiles.Near(f.Residual, jump+leak, 1e-6) {
		t.Errorf("the first failure is %+v, want a residual of %g", f, jump+leak)
	}
}
