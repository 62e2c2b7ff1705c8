package nemo

import (
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/libtest"
)

func TestDropIn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the jobs are started with GNU env")
	}
	bin := libtest.Make(t, []string{"gfortran", "mpifort"}, "lib-c")
	for _, keys := range []string{
		"STAND_IN_5 key_RK3 key_qco key_vco_1d",
		"STAND_IN_5 key_RK3 key_linssh key_vco_3d",
		"STAND_IN_5 key_qco key_vco_1d3d",
		"STAND_IN_5 key_linssh key_vco_1d",
		"key_qco", "key_linssh", "",
	} {
		t.Run("with "+keys, func(t *testing.T) {
			t.Parallel()
			m := build(t, bin, keys+" key_mpi_off")
			checkOutputs(t, m)
			checkRestart(t, m, keys)
			if !strings.Contains(keys, "key_linssh") {
				checkVerdicts(t, m)
			}
		})
	}

	const usualKeys = "STAND_IN_5 key_RK3 key_qco key_vco_1d3d"
	t.Run("on several ranks", func(t *testing.T) { checkRanks(t, build(t, bin, usualKeys)) })
	m := build(t, bin, usualKeys+" key_mpi_off")
	t.Run("with the stored budget.stat", func(t *testing.T) { checkStoredStat(t, m) })
	t.Run("every few steps", func(t *testing.T) { checkEvery(t, m) })
	t.Run("from other restarts", func(t *testing.T) { checkOtherRestarts(t, m) })
	t.Run("with other settings", func(t *testing.T) { checkSettings(t, m) })
	t.Run("in single precision", func(t *testing.T) {
		single := build(t, bin, usualKeys+" key_mpi_off key_single")
		single.run(t, job{}).says(t, "heat .* UNDECIDED, as the rounding", "salt .* UNDECIDED")
		single.run(t, job{model: "leak=50"}).says(t, "heat .* FAIL")
	})
	t.Run("from NEMO's faulty budget", func(t *testing.T) {
		linear := build(t, bin, "STAND_IN_5 key_RK3 key_linssh key_vco_1d key_mpi_off")
		stock := without(linear.run(t, job{}).restart, `hsb_\w+`)
		linear.run(t, job{restart: stock}).says(t, "lacks qns and sfx", "begins with this job")
	})
}

// roundOff is about 1e-14 of the ocean's contents, or of its inputs, in the units of each output.
var roundOff = map[string]float64{
	"bgfrcvol": 1e-16, "bgfrctem": 1e-18, "bgfrchfx": 1e-12, "bgfrcsal": 1e-16, "bgtemper": 1e-15, "bgsaline": 1e-14,
	"bgheatco": 1e-17, "bgheatfx": 1e-10, "bgsaltco": 1e-13, "bgvolssh": 1e-16, "bgvole3t": 1e-14, "bgmistem": 1e-15,
	"bgmissal": 1e-15,
}

func checkNear(t *testing.T, got, want map[string]float64) {
	t.Helper()
	if len(got) != len(want) || len(want) < 11 {
		t.Fatalf("got %v, want %v", got, want)
	}
	for name, x := range want {
		if !(math.Abs(got[name]-x) <= roundOff[name]) {
			t.Errorf("%s is %g, want %g", name, got[name], x)
		}
	}
}

func checkOutputs(t *testing.T, m model) {
	for _, settings := range []string{"leak=0.5", "has_processes=F"} {
		o := m.run(t, job{model: settings})
		checkNear(t, o.outputs(t), o.numbers(t, `^own (\w+) +(\S+)`))
	}
}

func checkRestart(t *testing.T, m model, keys string) {
	whole := m.run(t, job{})
	resumed := m.run(t, job{restart: whole.restart})
	if len(whole.stat) != 8 || !slices.Equal(resumed.stat, whole.stat[4:]) {
		t.Errorf("got\n%v, want the end of\n%v", resumed.stat, whole.stat)
	}

	// The variables of NEMO's own budget must serve as well as the checkpoint, except where that budget is faulty.
	fromStock := m.run(t, job{restart: without(whole.restart, `hsb_\w+`)})
	if strings.Contains(keys, "key_RK3") && strings.Contains(keys, "key_linssh") {
		fromStock.says(t, "lacks qns and sfx", "begins with this job")
		return
	}
	fromStock.says(t, "carries on from that of NEMO")
	checkNear(t, fromStock.outputs(t), whole.outputs(t))
}

func checkVerdicts(t *testing.T, m model) {
	m.run(t, job{}).says(t, "heat .* PASS", "salt .* PASS", "volume .* PASS", "nstop = 0", "set ln_hsb_operators")
	leaky := m.run(t, job{model: "leak=1e-3", namhsb: "ln_hsb_operators=T"})
	leaky.says(t, "heat +1.00E-03 .* FAIL, first at step 1 ", "salt .* PASS", "WARNING .* step 1: heat\n", "nstop = 0")
	peaks := leaky.numbers(t, `^ +(tra_\w+|unmarked) +\S+ +\S+ +(\S+)`)
	peaks["tra_ldf"] -= 1e-3
	for operator, peak := range peaks {
		if len(peaks) != 7 || !(math.Abs(peak) <= 1e-9) {
			t.Errorf("%s is %g W/m2 from its source, in\n%s", operator, peak, leaky.log)
		}
	}
}

func checkRanks(t *testing.T, m model) {
	one := m.run(t, job{})
	four := m.run(t, job{ranks: 4})
	resumed := m.run(t, job{ranks: 3, restart: four.restart})
	if len(one.stat) != 8 || !slices.Equal(four.stat, one.stat) || !slices.Equal(resumed.stat, one.stat[4:]) {
		t.Errorf("one rank gives\n%v, four\n%v, and three from their restart\n%v", one.stat, four.stat, resumed.stat)
	}
	m.run(t, job{ranks: 2, model: "spoilt_at=3"}).says(t,
		"at step 3, hsb: Temperature is NaN in the wet cell i=7, j=3, k=3",
		"another rank", "(?s)after step 3 with nstop = 1.*after step 3 with nstop = 1")
}

// Users keep a budget.stat, and compare later runs with it. So every later release must write the same bytes.
func checkStoredStat(t *testing.T, m model) {
	stored, err := os.ReadFile("testdata/budget-format-1.stat")
	if err != nil {
		t.Fatal(err)
	}
	o := m.run(t, job{model: "leak=0.5"})
	o.says(t, `budget.stat has format 1\.`)
	if written := strings.Join(o.stat, ""); written != string(stored) {
		t.Errorf("budget.stat is\n%s\nbut format 1 has\n%s", written, stored)
	}
}

func checkEvery(t *testing.T, m model) {
	each := m.run(t, job{})
	third := m.run(t, job{namhsb: "nn_hsb_every=3"})
	if !slices.Equal(third.stat, []string{each.stat[2], each.stat[5]}) {
		t.Errorf("got\n%v, want two lines of\n%v", third.stat, each.stat)
	}
	resumed := m.run(t, job{namhsb: "nn_hsb_every=3", restart: third.restart})
	if !slices.Equal(resumed.stat, each.stat[5:6]) {
		t.Errorf("a restart between two lines gives\n%v, want\n%v", resumed.stat, each.stat[5])
	}
	checkNear(t, resumed.outputs(t), each.outputs(t))
}

func checkOtherRestarts(t *testing.T, m model) {
	whole := m.run(t, job{model: "leak=0.5"})
	resume := func(restart string) outcome { return m.run(t, job{model: "leak=0.5", restart: restart}) }

	// This file is the same job's restart, in format 1. Every later release must resume from it.
	stored, err := os.ReadFile("testdata/restart-format-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	released := resume(string(stored))
	released.says(t, "resumes from its checkpoint")
	checkNear(t, released.outputs(t), whole.outputs(t))

	// With ln_mppdelay, NEMO's own frc_t lacks the last step, whose rate is in a list.
	stock := outcome{log: without(whole.restart, `hsb_\w+`)}
	late := withVariable(stock.log, "frc_t", fmt.Sprint(stock.numbers(t, `^(frc_t) (\S+)`)["frc_t"]-1800*(1e3+2e3)))
	late = withVariable(late, "DELAY_re8_ocebg", "0 1e3 0 0 0 0 2e3 10*0")
	checkNear(t, resume(late).outputs(t), whole.outputs(t))

	afresh := resume(without(whole.restart, "hc_loc_ini"))
	afresh.says(t, "The restart has no hc_loc_ini", "begins with this job")
	checkNear(t, afresh.outputs(t), afresh.numbers(t, `^own (\w+) +(\S+)`))

	// The verdict is on the job's own steps.
	m.run(t, job{restart: whole.restart}).says(t, "verdict on steps 5 to 8", "heat .* PASS")

	resume(withVariable(whole.restart, "hsb_020", "7")).says(t, "ERROR .* damaged", "after step 4 ")
	resume(without(whole.restart, "hsb_063")).says(t, "ERROR .* damaged", "after step 4 ")
	resume(withVariable(whole.restart, "hsb_format", "2")).says(t, "ERROR .* later hsbdiag", "after step 4 ")
}

func checkSettings(t *testing.T, m model) {
	m.run(t, job{model: "leak=1e-3", namhsb: "ln_hsb_stop=T"}).says(t, "FAIL", "ends the run", "step 1 with nstop = 1")
	stopped := m.run(t, job{model: "leak=1e-3 nitrst=4", namhsb: "ln_hsb_stop=T, nn_hsb_every=4"})
	stopped.says(t, "step 4 with nstop = 1")
	m.run(t, job{restart: stopped.restart}).says(t, "resumes from its checkpoint", "nstop = 0")
	for j, want := range map[job]string{
		{model: "leak=1e-3", namhsb: "ln_hsb_stop=T, rn_hsb_heat_tol=2e-3"}: "(?s)heat [^\n]* PASS.*nstop = 0",
		{model: "leak=1, ln_bdy=T", namhsb: "ln_hsb_stop=T"}:                "(?s)UNDECIDED, [^\n]* ln_bdy.*nstop = 0",
		{model: "ln_tile=T", namhsb: "ln_hsb_operators=T"}:                  "ERROR .* set ln_tile",
		{namhsb: "nn_hsb_every=0"}:                                          "ERROR .* nn_hsb_every",
		{namhsb: "rn_hsb_salt_tol=-1"}:                                      "ERROR .* tolerances",
		{namhsb: "ln_hsb_stpo=T"}:                                           "ERROR .* ln_hsb_stpo",
	} {
		m.run(t, j).says(t, want)
	}
	if off := m.run(t, job{namhsb: "ln_diahsb=F"}); len(off.outputs(t))+len(off.stat) > 0 {
		t.Errorf("the budget is off, but gives\n%s", off.log)
	}
}
