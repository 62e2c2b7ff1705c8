package assemble

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// pondWithLog is a model whose own files give a part of its setup.
func pondWithLog() *Model {
	m := pond()
	m.Setup = func(in *Input) error {
		s := in.Setup
		s.Rho0.Learn(1020, "the log")
		s.Rho0.Learn(1010, "a lesser source")
		s.Linear.Learn(true, "the log")
		s.Scheme.Learn(ocean.Leapfrog, "the log")
		s.ProcessesKnown = true
		s.Active["spring"] = "a switch"
		return nil
	}
	return m
}

func TestTheSettingsComeBeforeTheFilesAndTheFilesBeforeTheDefaults(t *testing.T) {
	dir := oneFile("surface").save(t)
	run := open(t, pondWithLog(), "", dir)
	wantEqual(t, "constants", run.Constants, hsb.Constants{Rho0: 1020, Cp: pondCp})
	wantEqual(t, "rho0", choice(run.Choices, "rho0"), "1020 kg/m3 (the log)")
	wantEqual(t, "cp", choice(run.Choices, "cp"), "4096 J/kg/K (a default, not the run's own)")
	wantEqual(t, "scheme", run.Scheme, ocean.Leapfrog)
	wantEqual(t, "free surface", choice(run.Series[0].Choices, "free surface"), "linear (the log)")

	run = open(t, pondWithLog(), "{rho0: 1030, cp: 4000, time-scheme: rk3, free-surface: nonlinear}", dir)
	wantEqual(t, "constants", run.Constants, hsb.Constants{Rho0: 1030, Cp: 4000})
	wantEqual(t, "scheme", run.Scheme, ocean.RK3)
	wantEqual(t, "free surface", choice(run.Series[0].Choices, "free surface"), "nonlinear (the settings)")
}

func TestTheSettingsChangeOnlyTheProcessesThatTheyName(t *testing.T) {
	dir := oneFile("").save(t)
	for settings, want := range map[string]string{
		"": "spring", "processes: {stream: true}": "spring stream", "processes: {spring: false}": "",
	} {
		wantEqual(t, settings, sortedKeys(open(t, pondWithLog(), settings, dir).Processes), want)
	}
}

func TestAProcessWithNoTermOpensOnlyItsOwnBudgets(t *testing.T) {
	run := open(t, pond(), "processes: {stream: true}", oneFile("height heating").save(t))
	wantWarning(t, run, "the budget is open: the run has stream (the settings)")
	wantEqual(t, "heat", gapTerms(run.Series[0], ocean.Heat), "")
	if gaps := gapsOf(run.Series[0], ocean.Salt); len(gaps) != 1 || !gaps[0].Open || !gaps[0].Lateral {
		t.Errorf("the gaps of salt are %+v", gaps)
	}
}

func TestConstantsFarFromTheModelsGetAWarning(t *testing.T) {
	wantWarning(t, open(t, pond(), "rho0: 1.026", oneFile("").save(t)), "not sea water's")
}
