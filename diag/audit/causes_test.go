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

func TestAWrongTermNeverPassesAndIsNamed(t *testing.T) {
	quantityOf := map[string]int{
		"qt": heatIndex, "hflx_rnf_cea": heatIndex, "hfgeou": heatIndex,
		"saltflx": saltIndex, "sflx_rnf_cea": saltIndex,
		"empmr": volumeIndex,
	}
	faults := []struct {
		factor  float64 // on the term; 0 removes it
		verdict byte    // on the term's quantity
		says    string  // what must follow the term's name in the explanations
	}{
		{0, 'u', " is missing"},
		{-1, 'f', ", so its sign is reversed"},
		{2, 'f', ""},
		{0.5, 'f', ""},
		{1.03, 'f', ""},
		{1.001, 'f', ""},
		{1000, 'f', ""},
	}
	for term, quantity := range quantityOf {
		for _, fault := range faults {
			t.Run(fmt.Sprint(term, " x ", fault.factor), func(t *testing.T) {
				change := multiplyBy(term, fault.factor)
				if fault.factor == 0 {
					change = drop(term)
				}
				check := checkRun(t, editSnapshots(t, cleanRun, change), rk3)
				want := []byte("ppp")
				want[quantity] = fault.verdict
				expectVerdicts(t, check, string(want), term+fault.says)
				// A cause that blames the total of the inputs joins their names with plus signs.
				if len(check.Causes) > 1 || strings.Contains(fmt.Sprint(check.Causes), " + ") {
					t.Errorf("one fault has the causes %q", check.Causes)
				}
			})
		}
	}
}

func TestAWrongDensityShowsAsAConstantRatio(t *testing.T) {
	check := checkRun(t, testfiles.Path(cleanRun), namelist.Settings{From: "budget_T", Rho0: 1020})
	expectVerdicts(t, check, "fff", "(--rho0 1026,")
}

func TestASteadyLeakIsNotBlamedOnASteadyTerm(t *testing.T) {
	const geothermal = 0.0852 // the mean of hfgeou, to three digits [W m-2]
	for _, c := range []struct {
		leak, tolerance float64 // [W m-2]
	}{
		{2.5e-6, 1e-6},
		{0.01, 1e-6},
		{1.05 * geothermal, 0.05},
	} {
		dir := editSnapshots(t, cleanRun, addEverywhere("qt", -c.leak))
		check := checkRun(t, dir, namelist.Settings{TimeScheme: "rk3", HeatTol: &c.tolerance})
		expectVerdicts(t, check, "fpp", "")
		if c.leak > 1e-3 {
			audittest.Warned(t, check.Warnings, "would close if hfgeou were .* any steady source", "qt is not qns")
		}
	}
}

func TestATermOfZerosIsPointedOut(t *testing.T) {
	check := checkRun(t, editSnapshots(t, cleanRun, setEverywhere("saltflx", 0)), rk3)
	expectVerdicts(t, check, "pfp", "")
	audittest.Warned(t, check.Warnings, "saltflx is 0 throughout")
}

func TestAToleranceOfZeroAsksOnlyForWhatIsLacking(t *testing.T) {
	check := checkRun(t, testfiles.Path(cleanRun), namelist.Settings{From: "budget_T", HeatTol: new(0.0)})
	if heat := check.Quantities[heatIndex]; len(heat.Missing) != 1 || heat.Missing[0].Term != "tolerance" {
		t.Errorf("heat is %s for want of %v", heat.Verdict, heat.Missing)
	}
}

// leakyRunThickness returns a function that gives the thickness of a level of the leaky run, at a sea level [m].
func leakyRunThickness(t *testing.T) func(k int, ssh float64) float64 {
	atRest := testfiles.Load(t, testfiles.Path(leakyRun+"/mesh_mask.nc")).Var("e3t_1d").Values
	var depth float64
	for _, thickness := range atRest[:len(atRest)-1] { // The last level is dry.
		depth += thickness
	}
	return func(k int, ssh float64) float64 { return atRest[k] * (1 + ssh/depth) }
}

// secondJob returns a directory with the leaky run's last restart, as that would be if its budget had
// begun again after step 36.
func secondJob(t *testing.T) (dir string) {
	dir = testfiles.CopyRun(t, leakyRun, "*72_restart.nc", "mesh_mask.nc")
	const namrun = "&namrun nn_it000 = 37, ln_rstart = .false., nn_leapy = 30 /\n"
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), namrun)
	thicknessOf := leakyRunThickness(t)
	start := testfiles.Load(t, testfiles.Path(leakyRun+"/GYRE_00000036_restart.nc"))
	testfiles.Edit(t, dir, "*restart.nc", func(f *testfiles.File) {
		for _, input := range []string{"frc_t", "frc_s", "frc_v"} {
			f.Var(input).Values[0] -= start.Var(input).Values[0]
		}
		ssh := start.Var("sshn").Values
		copy(f.Var("ssh_ini").Values, ssh)
		for cell, wet := range f.Var("tmask_ini").Values {
			thickness := wet * thicknessOf(cell/len(ssh), ssh[cell%len(ssh)])
			f.Var("e3t_ini").Values[cell] = thickness
			f.Var("hc_loc_ini").Values[cell] = thickness * start.Var("tn").Values[cell]
			f.Var("sc_loc_ini").Values[cell] = thickness * start.Var("sn").Values[cell]
		}
	})
	return dir
}

// The second job starts a budget of its own, from a state with one warmer cell.
func TestAJumpIsNotLostWhereABudgetBeginsAnew(t *testing.T) {
	const (
		extraHeat = 50.0       // in one column [degC m]
		leak      = 0.01       // in the second job [W m-2]
		seconds   = 36 * 14400 // of the second job
		columns   = 600

		jump = audittest.Rho0 * audittest.Cp * extraHeat / columns / seconds // [W m-2]
	)
	first := testfiles.CopyRun(t, leakyRun, "*36_restart.nc", "mesh_mask.nc", "namelist_cfg")
	second := secondJob(t)
	testfiles.Edit(t, second, "*restart.nc", func(f *testfiles.File) {
		thickness := leakyRunThickness(t)(0, *f.Var("sshn").At(0, 10, 10))
		*f.Var("hc_loc_ini").At(0, 0, 10, 10) += extraHeat
		*f.Var("tn").At(0, 0, 10, 10) += extraHeat / thickness
	})
	a, err := audittest.Open(t, "heat-tol: 0.02", first, second)
	must(t, err)
	check, err := a.Check(t.Context())
	must(t, err)
	expectVerdicts(t, check, "fpp", "not from the state in GYRE_00000036_restart.nc")
	failure := check.Quantities[heatIndex].FirstFailure
	if failure == nil || !testfiles.Near(failure.Residual, jump+leak, 1e-6) {
		t.Errorf("the first failure is %+v, want a residual of %g", failure, jump+leak)
	}
}
