package audit_test

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func sideOf(t *testing.T, path, settings string) audit.Side {
	t.Helper()
	a := openRun(t, path, settingsOf(t, settings))
	result, err := a.Run(t.Context())
	must(t, err)
	return audit.Side{Name: path, Result: result, Audit: a}
}

func compareRuns(t *testing.T, a, b string, s namelist.Settings) *audit.Comparison {
	t.Helper()
	comparison, err := audit.Compare(t.Context(), sideOf(t, a, ""), sideOf(t, b, ""), s)
	must(t, err)
	return comparison
}

func TestCorpusRunsFirstDifferInsideTheLeak(t *testing.T) {
	run := func(name string) string { return filepath.Join(testfiles.Corpus(t), "nemo-5.0", name) }
	twins := compareRuns(t, run("gyre_qco"), run("gyre_qco_4rank"), namelist.Settings{})
	if !twins.Same || twins.Records != 10 {
		t.Errorf("one rank and four: %+v", twins)
	}
	first := compareRuns(t, run("gyre_qco"), run("gyre_leak"), namelist.Settings{}).First
	field := first.Fields[0]
	cell := field.Largest[0]
	isInLeak := 20 <= cell.I && cell.I <= 22 && 8 <= cell.J && cell.J <= 10 && 8 <= cell.K && cell.K <= 10
	if *first.Step != 36 || field.Quantity != "temperature" || !isInLeak {
		t.Errorf("the runs first differ at %+v", first)
	}
}

func TestComparisonFindsTheTimeAndCellOfADifference(t *testing.T) {
	warmSecondCell := func(f *testfiles.File) { *f.Var("toce").At(2, 0, 11, 5) += 0.25 }
	warmer := editSnapshots(t, cleanRun, addToCell("toce", 0.5, 2, 3), warmSecondCell)
	got := compareRuns(t, copyCleanSnapshots(t), warmer, namelist.Settings{})
	if got.Same || got.Differing != 2 {
		t.Fatalf("got %+v, first %+v", got, got.First)
	}
	first := got.First
	if first.Time != "0001-01-01T18:00:00" || len(first.Fields) != 1 || first.Fields[0].Cells != 2 {
		t.Fatalf("the first difference is %+v", first)
	}
	cell := first.Fields[0].Largest[0]
	if cell.I != 5 || cell.J != 12 || cell.K != 2 || math.Abs(cell.Difference-0.5) > 1e-12 {
		t.Errorf("the largest difference is %+v", cell)
	}
}

func TestComparisonSeesOneBitButNotLandOrOtherVariables(t *testing.T) {
	addOneBit := func(x *float64) { *x = math.Nextafter(*x, math.Inf(1)) }
	reference := copyCleanSnapshots(t)
	for name, c := range map[string]struct {
		change fileChange
		same   bool
	}{
		"one bit of a tracer": {func(f *testfiles.File) { addOneBit(f.Var("soce").At(1, 1, 11, 4)) }, false},
		"one bit of a flux":   {func(f *testfiles.File) { addOneBit(f.Var("qt").At(0, 11, 4)) }, false},
		"land":                {func(f *testfiles.File) { *f.Var("toce").At(1, 6, 11, 4) = math.NaN() }, true},
		"a copy on the fold":  {func(f *testfiles.File) { *f.Var("toce").At(1, 0, 15, 19)++ }, true},
		"another variable":    {addToCell("runoffs", 1, 1), true},
	} {
		got := compareRuns(t, reference, editSnapshots(t, cleanRun, c.change), namelist.Settings{})
		if got.Same != c.same {
			t.Errorf("%s: same is %v", name, got.Same)
		}
	}
}

func TestComparisonTakesWhatBothHaveAndListsTheRest(t *testing.T) {
	twoSnapshots := editSnapshots(t, cleanRun, func(f *testfiles.File) { *f = *f.Take("time_counter", 1, 3) })
	got := compareRuns(t, testfiles.Path(cleanRun), twoSnapshots, namelist.Settings{})
	if !got.Same || got.Records != 2 {
		t.Errorf("got %+v", got)
	}
	for _, want := range []string{"2 records of restart", "2 records of 6h_budget_T"} {
		if !strings.Contains(fmt.Sprint(got.NotCompared), want) {
			t.Errorf("%q is not among %q", want, got.NotCompared)
		}
	}

	otherRun := sideOf(t, testfiles.Path(leakyRun), "")
	_, err := audit.Compare(t.Context(), sideOf(t, twoSnapshots, ""), otherRun, namelist.Settings{})
	if err == nil || !strings.Contains(err.Error(), "in common") {
		t.Errorf("with nothing in common: %v", err)
	}
}

func TestComparisonHonoursTolerances(t *testing.T) {
	reference := copyCleanSnapshots(t)
	warmer := editSnapshots(t, cleanRun, multiplyBy("toce", 1+1e-9))
	moreFlux := editSnapshots(t, cleanRun, addEverywhere("qt", 0.01))
	for _, c := range []struct {
		other    string
		settings namelist.Settings
		same     bool
	}{
		{warmer, namelist.Settings{RTol: new(1.1e-9)}, true},
		{warmer, namelist.Settings{RTol: new(0.9e-9)}, false},
		{moreFlux, namelist.Settings{HeatTol: new(0.011)}, true},
		{moreFlux, namelist.Settings{HeatTol: new(0.009)}, false},
		{moreFlux, namelist.Settings{SaltTol: new(1.0)}, false},
	} {
		if got := compareRuns(t, reference, c.other, c.settings); got.Same != c.same {
			t.Errorf("with %+v: same is %v", c.settings, got.Same)
		}
	}
}

func TestComparisonLeavesOutDriftsSinceDifferentTimes(t *testing.T) {
	got := compareRuns(t, testfiles.Path(leakyRun), secondJob(t), namelist.Settings{})
	if !got.Same || got.Records != 1 || !strings.Contains(fmt.Sprint(got.NotCompared), "began at different times") {
		t.Errorf("got %+v, first %+v", got, got.First)
	}
}

func TestANumberThatNoColumnDescribesIsCompared(t *testing.T) {
	side := func(x float64) audit.Side {
		record := audit.Record{Source: "s", Region: audit.Global, Layer: audit.AllDepths}
		record.Values = map[string]float64{"carbon_mol": x}
		return audit.Side{Result: &audit.Result{Records: []audit.Record{record}}}
	}
	for _, c := range []struct {
		rtol *float64
		same bool
	}{{nil, false}, {new(1e-3), false}, {new(1e-1), true}} {
		got, err := audit.Compare(t.Context(), side(100), side(101), namelist.Settings{RTol: c.rtol})
		if err != nil || got.Same != c.same {
			t.Errorf("with rtol %v: got %+v, %v", c.rtol, got, err)
		}
	}
}
