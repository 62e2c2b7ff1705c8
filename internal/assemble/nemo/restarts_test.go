package nemo

import (
	"fmt"
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// restart returns a restart of RK3 that has no budget. Its time step is 2 s.
func restart(step, yyyymmdd, elapsedDays float64) *testfiles.File {
	f := testfiles.New()
	f.Add("kt", nil, step)
	f.Add("ndastp", nil, yyyymmdd)
	f.Add("adatrj", nil, elapsedDays)
	f.Add("rdt", nil, 2)
	f.Add("tn", cellDims, 10)
	f.Add("sn", cellDims, 35)
	f.Add("sshn", surfaceDims, 0.5)
	return f
}

// restartWithBudget is of step 24. Each of its inputs is 0.5.
func restartWithBudget(linear bool) *testfiles.File {
	f := restart(24, 20010101, 1)
	scalars, planes := []string{"frc_v", "frc_t", "frc_s"}, []string{"ssh_ini"}
	if linear {
		scalars = append(scalars, "frc_wn_t", "frc_wn_s")
		planes = append(planes, "ssh_hc_loc_ini", "ssh_sc_loc_ini")
	}
	for _, name := range scalars {
		f.Add(name, nil, 0.5)
	}
	for _, name := range planes {
		f.Add(name, surfaceDims, 0)
	}
	for _, name := range []string{"e3t_ini", "hc_loc_ini", "sc_loc_ini"} {
		f.Add(name, cellDims, 1)
	}
	return f
}

// restartScene has a mesh and some restarts of one experiment.
func restartScene(restarts ...*testfiles.File) scene {
	s := newScene()
	delete(s.files, outputName)
	for n, f := range restarts {
		s.files[fmt.Sprintf("A_%08d_restart.nc", n)] = f
	}
	return s
}

func TestARestartIsDatedAtTheEndOfItsStep(t *testing.T) {
	for _, c := range []struct {
		elapsedDays, hhmm float64
		want              string
	}{
		{3, 0, "2001-01-04T00:00:00"},
		{2.25, 0, "2001-01-03T06:00:00"},
		{2.25, 130, "2001-01-03T07:30:00"},
		{2.5, 1200, "2001-01-04T00:00:00"},
	} {
		f := restart(72, 20010103, c.elapsedDays)
		f.Add("ntime", nil, c.hhmm)
		s := restartScene(f).open(t, "").Series[0]
		wantEqual(t, fmt.Sprint(c), s.Date(s.States[0].Period.End), c.want)
		wantEqual(t, "step", s.States[0].Step, 72)
	}
}

func TestTheDaysBetweenRestartsShowTheirCalendar(t *testing.T) {
	for days, want := range map[float64]calendar.Calendar{
		59: calendar.NoLeap, 60: calendar.Proleptic, // from 1 January to 1 March of a leap year
	} {
		s := restartScene(restart(2, 20040301, 1+days), restart(1, 20040101, 1)).open(t, "").Series[0]
		wantEqual(t, fmt.Sprint(days, " days"), s.Calendar, want)
		wantEqual(t, "first step", s.States[0].Step, 1)
	}
	thirtieth := restartScene(restart(1, 20010230, 60))
	wantEqual(t, "30 February", thirtieth.open(t, "").Series[0].Calendar, calendar.Day360)
	thirtieth.wantRefusal(t, "calendar: noleap", "variable ndastp")
	wantWarning(t, restartScene(restart(1, 20040228, 59)).open(t, ""), "nothing gives the calendar")
}

func TestRestartsAreGroupedByExperimentAndNest(t *testing.T) {
	for other, want := range map[string]int{
		"A_00000002_restart.nc": 1, "restart.nc": 1, "B_00000002_restart.nc": 2, "1_restart.nc": 2,
	} {
		s := restartScene(restart(1, 20010101, 1))
		s.files["1_"+meshName] = s.mesh()
		s.files[other] = restart(2, 20010102, 2)
		wantEqual(t, other, len(s.open(t, "").Series), want)
	}
}

func TestAHalfWrittenRestartIsRefused(t *testing.T) {
	for _, name := range []string{"kt", "ndastp", "adatrj", "tn", "sn", "sshn", "rdt"} {
		restartScene(restartWithBudget(false).Drop(name)).wantRefusal(t, "", "variable "+name+" is missing")
	}
	first := restart(1, 20010101, 1)
	first.Add("e3t_n", cellDims, 10)
	restartScene(first, restart(2, 20010102, 2)).wantRefusal(t, "", "variable e3t_n is missing")

	run := restartScene(restartWithBudget(false).Drop("e3t_ini")).open(t, "")
	wantWarning(t, run, "a file that lacks e3t_ini has no budget of NEMO's own")
	wantEqual(t, "budget", run.Series[0].States[0].Budget, nil)
	wantEqual(t, "the gap", run.Series[0].Gaps[0][0].Why, "the restarts have frc_v, but lack e3t_ini")
}

func TestARestartShowsItsTimeSchemeAndFreeSurface(t *testing.T) {
	run := restartScene(restartWithBudget(false)).open(t, "")
	wantEqual(t, "scheme", run.Scheme, ocean.RK3)
	wantEqual(t, "stretches", run.Series[0].States[0].Thickness.Stretch, true)

	// With RK3, NEMO's linear budget lacks fluxes of heat and salt.
	f := restartWithBudget(true)
	s := restartScene(f).open(t, "").Series[0]
	wantEqual(t, "linear", s.Linear && !s.States[0].Thickness.Stretch, true)
	wantEqual(t, "gaps with RK3", fmt.Sprint(len(s.Gaps[0]), len(s.Gaps[1]), len(s.Gaps[2])), "1 1 0")

	byDropIn := f.Copy()
	byDropIn.Add("hsb_format", nil, 1)
	wantEqual(t, "gaps with the drop-in module", len(restartScene(byDropIn).open(t, "").Series[0].Gaps[0]), 0)

	f.Add("sshb", surfaceDims, 0)
	run = restartScene(f).open(t, "")
	wantEqual(t, "scheme", run.Scheme, ocean.Leapfrog)
	wantEqual(t, "gaps with leapfrog", len(run.Series[0].Gaps[0]), 0)

	restartScene(f, restartWithBudget(false)).wantRefusal(t, "", "differ in their free surface")
}

func TestDelayedSumsAreAddedToTheirOwnInputs(t *testing.T) {
	f := restartWithBudget(true)
	sums := f.Add(delayedSums, []store.Dim{{Name: "sums", Len: numDelayedSums}}, 0)
	for n := range sums.Values {
		sums.Values[n] = math.Ldexp(1, n) // Each sum has a bit of its own.
	}
	inputs := restartScene(f).open(t, "").Series[0].States[0].Budget.Inputs
	heat, salt, volume := inputs[0], inputs[1], inputs[2]
	wantEqual(t, "frc_v", volume.Amount.Hi, 0.5+2*0b1)
	wantEqual(t, "frc_t", heat.Amount.Hi, 0.5+2*0b11101010)
	wantEqual(t, "frc_s", salt.Amount.Hi, 0.5+2*0b10100)
	wantEqual(t, "frc_wn_t", heat.Advected.Hi, 0.5+2*(1<<8))
	wantEqual(t, "frc_wn_s", salt.Advected.Hi, 0.5+2*(1<<9))

	restartScene(f.Slice("sums", 0, 16)).wantRefusal(t, "", "is not the 17 sums")
}

func TestTheJobBoundsTheStartOfTheBudget(t *testing.T) {
	const restarted = "&namrun nn_it000 = 13, ln_rstart = T /"
	for _, c := range []struct{ namelist, log, settings, want string }{
		{namelist: "&namrun /", want: "0 0 true"},
		{namelist: "&namrun nn_it000 = 99 /", want: "0 0 true"},
		{namelist: "&namrun nn_it000 = 13 /", want: "12 12 false"},
		{namelist: restarted, want: "0 12 false"},
		{namelist: restarted, log: " nn_it000 = 13\n hsb at initial state", want: "12 12 false"},
		{namelist: restarted, settings: "budget-start: 6", want: "6 6 false"},
	} {
		s := restartScene(restartWithBudget(false)).withNamelist(c.namelist).withText(logName, c.log)
		b := s.open(t, c.settings).Series[0].States[0].Budget
		wantEqual(t, fmt.Sprint(c), fmt.Sprint(b.Earliest, b.Latest, b.Assumed), c.want)
	}
	restartScene(restartWithBudget(false)).wantRefusal(t, "budget-start: 24", "correct budget-start")
}
