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

func sideOf(t *testing.T, path string) audit.Side {
	t.Helper()
	a := opened(t, path, namelist.Settings{})
	r, err := a.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return audit.Side{Name: path, Result: r, Audit: a}
}

func compared(t *testing.T, a, b string, s namelist.Settings) *audit.Comparison {
	t.Helper()
	c, err := audit.Compare(t.Context(), sideOf(t, a), sideOf(t, b), s)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCorpusRunsPartInsideTheLeak(t *testing.T) {
	run := func(name string) string { return filepath.Join(testfiles.Corpus(t), "nemo-5.0", name) }
	if c := compared(t, run("gyre_qco"), run("gyre_qco_4rank"), namelist.Settings{}); !c.Same || c.Records != 10 {
		t.Errorf("one rank and four: %+v", c)
	}
	first := compared(t, run("gyre_qco"), run("gyre_leak"), namelist.Settings{}).First
	f, cell := first.Fields[0], first.Fields[0].Largest[0]
	if *first.Step != 36 || f.Quantity != "temperature" || cell.I < 20 || cell.I > 22 || cell.J < 8 || cell.J > 10 || cell.K < 8 || cell.K > 10 {
		t.Errorf("the runs part at %+v", first)
	}
}

func TestComparisonFindsTheTimeAndCellOfADifference(t *testing.T) {
	reference := edited(t, clean, func(*testfiles.File) {})
	c := compared(t, reference, edited(t, clean, func(f *testfiles.File) {
		addTo(f.Var("toce"), 0.5, 2, 3)
		*f.Var("toce").At(2, 0, 11, 5) += 0.25
	}), namelist.Settings{})
	if c.Same || c.Differing != 2 || c.First.Time != "0001-01-01T18:00:00" || len(c.First.Fields) != 1 || c.First.Fields[0].Cells != 2 {
		t.Fatalf("got %+v, first %+v", c, c.First)
	}
	if cell := c.First.Fields[0].Largest[0]; cell.I != 5 || cell.J != 12 || cell.K != 2 || math.Abs(cell.Difference-0.5) > 1e-12 {
		t.Errorf("the largest difference is %+v", cell)
	}
}

func TestComparisonSeesOneBitButNotLandOrOtherVariables(t *testing.T) {
	reference := edited(t, clean, func(*testfiles.File) {})
	for name, c := range map[string]struct {
		change func(*testfiles.File)
		same   bool
	}{
		"one bit of a tracer": {func(f *testfiles.File) { x := f.Var("soce").At(1, 1, 11, 4); *x = math.Nextafter(*x, 99) }, false},
		"one bit of a flux":   {func(f *testfiles.File) { x := f.Var("qt").At(0, 11, 4); *x = math.Nextafter(*x, 1e9) }, false},
		"land":                {func(f *testfiles.File) { *f.Var("toce").At(1, 6, 11, 4) = math.NaN() }, true},
		"a copy on the fold":  {func(f *testfiles.File) { *f.Var("toce").At(1, 0, 15, 19)++ }, true},
		"another variable":    {func(f *testfiles.File) { addTo(f.Var("runoffs"), 1, 1) }, true},
	} {
		if got := compared(t, reference, edited(t, clean, c.change), namelist.Settings{}); got.Same != c.same {
			t.Errorf("%s: same is %v", name, got.Same)
		}
	}
}

func TestComparisonTakesWhatBothHaveAndListsTheRest(t *testing.T) {
	later := edited(t, clean, func(f *testfiles.File) { *f = *f.Take("time_counter", 1, 3) })
	c := compared(t, testfiles.Path(clean), later, namelist.Settings{})
	rest := fmt.Sprint(c.NotCompared)
	if !c.Same || c.Records != 2 || !strings.Contains(rest, "2 records of restart") || !strings.Contains(rest, "2 records of 6h_budget_T") {
		t.Errorf("got %+v", c)
	}
	if _, err := audit.Compare(t.Context(), sideOf(t, later), sideOf(t, testfiles.Path(leaky)), namelist.Settings{}); err == nil || !strings.Contains(err.Error(), "in common") {
		t.Errorf("with nothing in common: %v", err)
	}
}

func TestComparisonHonoursTolerances(t *testing.T) {
	reference := edited(t, clean, func(*testfiles.File) {})
	warmer := edited(t, clean, func(f *testfiles.File) { f.Var("toce").Map(func(x float64) float64 { return x * (1 + 1e-9) }) })
	moreFlux := edited(t, clean, func(f *testfiles.File) { f.Var("qt").Map(func(x float64) float64 { return x + 0.01 }) })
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
		if got := compared(t, reference, c.other, c.settings); got.Same != c.same {
			t.Errorf("with %+v: same is %v", c.settings, got.Same)
		}
	}
}

func TestComparisonLeavesOutDriftsSinceDifferentTimes(t *testing.T) {
	c := compared(t, testfiles.Path(leaky), secondJob(t), namelist.Settings{})
	if !c.Same || c.Records != 1 || !strings.Contains(fmt.Sprint(c.NotCompared), "began at different times") {
		t.Errorf("got %+v, first %+v", c, c.First)
	}
}
