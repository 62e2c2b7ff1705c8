package audit_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// forcing is what the child of curvedControl adds to its slope.
const forcing = 0.5

// curvedControl runs from 0101 to 0110, and has seasons far larger than its drift.
var curvedControl = longRun{
	slope: 0.1, curve: 0.02, season: 3, experiment: "piControl", year0: 101, edges: months(0, 10*12),
}

// child returns a run of four years that leaves curvedControl in 0104, and calls that year 1850.
func child(change func(*testfiles.File)) longRun {
	c := curvedControl
	return longRun{
		slope: c.slope + 2*3*c.curve + forcing, curve: c.curve, season: c.season,
		year0: 1850, edges: months(0, 4*12), change: change,
	}
}

func asInCMIP6(f *testfiles.File) {
	f.Set("parent_experiment_id", "piControl").Set("parent_time_units", "days since 0100-01-01")
	f.Set("branch_time_in_parent", 4*365.0).Set("branch_time_in_child", 0.0)
}

// writePair writes a run and its control into one folder.
func writePair(t *testing.T, run, control longRun) (dir, runPath, controlPath string) {
	t.Helper()
	dir = t.TempDir()
	return dir, run.write(t, dir), control.write(t, dir)
}

func withControl(path string, degree int) string {
	return fmt.Sprintf("%scontrol: %s\ndrift-degree: %d\n", longPartSettings, path, degree)
}

func onlyTheForcing(year int) float64 { return forcing * float64(year) }

func TestDedriftingLeavesTheForcedChange(t *testing.T) {
	fromSecondYear := child(asInCMIP6)
	fromSecondYear.edges = months(12, 5*12)
	for name, c := range map[string]struct {
		run      longRun
		settings string
	}{
		"CMIP6":                {child(asInCMIP6), ""},
		"only the later files": {fromSecondYear, ""},
		"CMIP5": {child(func(f *testfiles.File) {
			f.Set("parent_experiment_id", "piControl").Set("branch_time", 3*365.0)
		}), ""},
		"attributes as text": {child(func(f *testfiles.File) {
			asInCMIP6(f)
			f.Set("branch_time_in_parent", "1460.0D0").Set("parent_time_units", "days since 0100-1-1 (noleap)")
		}), ""},
		"--branch": {child(nil), "branch: 0104-01-01"},
		"--branch overrules": {child(func(f *testfiles.File) {
			asInCMIP6(f)
			f.Set("branch_time_in_parent", 0.0).Set("branch_time_in_child", -700.0)
		}), "branch: 0105-01-01=1851-01-01"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, run, control := writePair(t, c.run, curvedControl)
			for _, degree := range []int{2, 5} {
				r := audittest.Run(t, annual+withControl(control, degree)+c.settings, run)
				expectG(t, r, "", "change_dedrifted", 4, onlyTheForcing)
				expectWarning(t, r, "extrapolated", false)
			}
			audittest.Same(t,
				audittest.Run(t, annual+withControl(dir, 2)+"from: historical\n"+c.settings, dir).Records,
				audittest.Run(t, annual+withControl(control, 2)+c.settings, run).Records)
		})
	}
}

func TestTheSeasonsOfTheControlDoNotBiasItsDrift(t *testing.T) {
	run := longRun{slope: 0.6, season: 3, year0: 1850, edges: months(0, 24)}
	newYears := longRun{snapshots: true, edges: every(365, 6)}
	for _, control := range []longRun{{edges: months(0, 36)}, {edges: months(4, 45)}, newYears} {
		control.slope, control.season, control.experiment, control.year0 = 0.1, 3, "piControl", 1850
		_, runPath, controlPath := writePair(t, run, control)
		r := audittest.Run(t, longSettings+longPartSettings+"control: "+controlPath, runPath)
		forced := longRun{slope: 0.5, season: 3}
		expectG(t, r, "", "change_dedrifted", 24, func(n int) float64 {
			return forced.g(run.edges[n]/365, run.edges[n+1]/365) - forced.g(0, 31.0/365)
		})
		expectWarning(t, r, "seasonal cycle", false)
	}
}

func TestAControlIsDedriftedOnlyIfNothingElseIs(t *testing.T) {
	dir, _, _ := writePair(t, child(asInCMIP6), curvedControl)
	r := audittest.Run(t, annual+withControl(dir, 2), dir)
	expectG(t, r, "historical", "change_dedrifted", 4, onlyTheForcing)
	for _, record := range r.Records {
		if _, known := record.Values["heat_change_dedrifted_J"]; known && strings.Contains(record.Source, "piControl") {
			t.Fatalf("%s was de-drifted", record.Source)
		}
	}
	if m := r.Provenance.Controls; len(m) != 1 || m[0].ControlDate != "0104-01-01T00:00:00" ||
		m[0].RunDate != "1850-01-01T00:00:00" || m[0].Degree != 2 {
		t.Errorf("the controls are %+v", m)
	}
	r = audittest.Run(t, annual+withControl(dir, 2)+"from: piControl", dir)
	expectG(t, r, "", "change_dedrifted", 10, func(int) float64 { return 0 })
}

func TestAScenarioIsTracedThroughItsParentToTheControl(t *testing.T) {
	dir, _, _ := writePair(t, child(asInCMIP6), curvedControl)
	scenario := child(func(f *testfiles.File) {
		f.Set("parent_experiment_id", "historical").Set("parent_time_units", "days since 1850-01-01")
		f.Set("branch_time_in_parent", 4*365.0).Set("branch_time_in_child", 0.0)
	})
	scenario.experiment, scenario.year0, scenario.edges = "ssp585", 1854, months(0, 3*12)
	scenario.slope += 2 * 4 * scenario.curve
	scenario.write(t, dir)
	r := audittest.Run(t, annual+withControl(dir, 2)+"from: ssp585", dir)
	expectG(t, r, "", "change_dedrifted", 3, onlyTheForcing)
}

func TestDoubtsOfAControlAreWarnedOf(t *testing.T) {
	short, named := curvedControl, curvedControl
	short.edges = months(0, 18)
	named.experiment = "abrupt-4xCO2"
	sameDates := child(nil)
	sameDates.year0 = 104
	lateChild := child(func(f *testfiles.File) {
		asInCMIP6(f)
		f.Set("branch_time_in_child", 675250.0)
	})
	for _, c := range []struct {
		run, control      longRun
		settings, warning string
	}{
		{child(asInCMIP6), curvedControl, "branch: 0109-01-01", "extrapolated, as it needs 0109-01-01 to 0113-01-01"},
		{child(nil), curvedControl, "", "extrapolated"},
		{child(asInCMIP6), short, "", "any seasonal cycle counts as drift"},
		{child(asInCMIP6), named, "", "by its name is no control"},
		{sameDates, curvedControl, "drift-degree: 2", "dates are taken to be the same"},
		{lateChild, curvedControl, "", "branch_time_in_child is no time at or before"},
	} {
		_, run, control := writePair(t, c.run, c.control)
		expectWarning(t, audittest.Run(t, longSettings+"control: "+control+"\n"+c.settings, run), c.warning, true)
	}
}

func TestAControlThatDoesNotFitIsRefused(t *testing.T) {
	for pattern, change := range map[string]fileChange{
		"another grid: it has .* cells": func(f *testfiles.File) { *f = *f.Slice("i", 0, 2) },
		"another grid: .* m2, against":  multiplyBy("areacello", 1.1),
		"another grid: .* elsewhere":    addEverywhere("longitude", 5),
		"another grid: its depth axis":  multiplyBy("lev", 1.2),
		"different grids":               multiplyBy("thkcello", 1.1),
		"control of its own model":      func(f *testfiles.File) { f.Set("source_id", "OTHER") },
		"^the control: .* salinity":     drop("so"),
		"needs 3 records":               func(f *testfiles.File) { *f = *f.Slice("time", 0, 2) },
	} {
		control := curvedControl
		control.change = change
		audittest.Refused(t, pattern, longSettings+withControl(control.write(t, t.TempDir()), 2),
			child(asInCMIP6).write(t, t.TempDir()))
	}
	_, run, control := writePair(t, child(nil), curvedControl)
	audittest.Refused(t, "share no dates.*--branch", longSettings+withControl(control, 2), run)
	audittest.Refused(t, "noleap calendar has no date", longSettings+withControl(control, 2)+"branch: 0104-02-29", run)
	audittest.Refused(t, "^the control: ", longSettings+withControl(t.TempDir(), 1), run)
	audittest.Refused(t, "name one with --control", "branch: 0104-01-01", run)

	dir := t.TempDir()
	for _, name := range []string{"amip", "omip1"} {
		other := curvedControl
		other.experiment = name
		other.write(t, dir)
	}
	audittest.Refused(t, "several simulations .* only one", longSettings+withControl(dir, 1), run)
}

func TestProductsIgnoreRanksAndThreads(t *testing.T) {
	_, run, control := writePair(t, child(asInCMIP6), curvedControl)
	settings := annual + withControl(control, 3) + "base: 1851-1852\nlatitudes: 10\n"
	want := audittest.Run(t, settings+"threads: 1", run)
	expectSame := func(got *audit.Result) {
		if !reflect.DeepEqual(got.Records, want.Records) ||
			!reflect.DeepEqual(got.NorthwardTransport, want.NorthwardTransport) {
			t.Errorf("the bits differ with %+v", got.Provenance)
		}
	}
	expectSame(audittest.Run(t, settings+"threads: 3\nranks: 2x3", run))
	expectSame(audittest.Run(t, settings+"backend: go", run))

	parsed, err := namelist.ParseSettings([]byte(settings))
	must(t, err)
	must(t, mpp.Run(3, func(comm mpp.Comm) error {
		a, err := audit.Open(t.Context(), []string{run}, audit.Options{Settings: parsed, Comm: comm})
		if err != nil {
			return err
		}
		defer a.Close()
		got, err := a.Run(t.Context())
		if err == nil {
			expectSame(got)
		}
		return err
	}))
}
