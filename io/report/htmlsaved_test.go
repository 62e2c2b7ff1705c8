package report_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/io/report"
	"github.com/hsbdiag/hsbdiag/io/result"
)

// savedAs saves the result of some runs under a name, and loads it again.
func savedAs(t *testing.T, name, settings string, runs ...longRun) report.Saved {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := result.Save(path, audittest.Run(t, settings, folderOf(t, runs...))); err != nil {
		t.Fatal(err)
	}
	return report.Saved{Path: "results/" + name, Result: loaded(t, path)}
}

func loaded(t *testing.T, path string) *audit.Result {
	t.Helper()
	r, err := result.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func savedPage(t *testing.T, results ...report.Saved) *report.Document {
	t.Helper()
	page, err := report.NewSavedDocument(results...)
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func TestSavedResultsAreOverlaid(t *testing.T) {
	page := savedPage(t, savedAs(t, "old.json", "", leaky), savedAs(t, "new.nc", "", historical))
	drawingOf(t, page, "budget-heat").expect(t,
		[][]float64{leaky.change(), historical.change(), leaky.input(), historical.input()}, "; old.json; new.nc;")
	drawingOf(t, page, "drift-heat").expect(t, [][]float64{leaky.residual(), historical.residual()})
	expectOnPage(t, page, "no verdict, no causes and no maps", `<td class="number">0.797</td>`, "run --layers levels")
}

func TestASavedResultWithATermMissingHasTheChangeAlone(t *testing.T) {
	page := savedPage(t, savedAs(t, "r.json", "processes: {geothermal: true}", leaky))
	drawingOf(t, page, "drift-heat").expect(t, [][]float64{leaky.change()}, "Heat change;", "change (MJ/m²)")
	expectOnPage(t, page, "the whole change and not a leak")
}

func TestASavedResultWithABreakHasItsLongestStretch(t *testing.T) {
	const broken = 10 // The interval that ends at this record has no budget.
	saved := savedAs(t, "r.json", "", leaky)
	delete(saved.Result.Records[broken].Values, "heat_input_W_m2")
	var want []float64
	for _, change := range leaky.change()[broken:] {
		want = append(want, change-leaky.change()[broken])
	}
	page := savedPage(t, saved)
	budget := drawingOf(t, page, "budget-heat")
	budget.lines = budget.lines[:1]
	budget.expect(t, [][]float64{want})
	expectOnPage(t, page, "only part of the series, which runs from 1850-01-16 to 1854-12-16")
}

func TestSavedLevelsGiveASection(t *testing.T) {
	saved := savedAs(t, "r.nc", "layers: levels", historical)
	section := saved.Result.Sections()[0]
	if !slices.Equal(section.Depths, []float64{25, 75}) || section.Tracers[1].Means != nil {
		t.Fatalf("the section is %+v", section)
	}
	for n, want := range historical.temperatures() {
		if got := section.Tracers[0].Means[n]; math.Abs(got[0]-want) > 1e-12 || math.Abs(got[1]-want) > 1e-12 {
			t.Errorf("record %d has %v degC, want %g", n, got, want)
		}
	}
	expectOnPage(t, savedPage(t, saved), `download="section-temperature.svg"`)
}

// The run's stream has the steps 18, 36, 54 and 72 of 14,400 s, and 0.01 W m-2 leaks from step 25.
func TestResultsOfTheFirstSchemaAreDrawn(t *testing.T) {
	const stepLeak = 0.01 * 14400 / 1000 // [kJ m-2]
	for _, kind := range []string{".json", ".nc"} {
		page := savedPage(t, report.Saved{Result: loaded(t, "../result/testdata/gyre-v1"+kind)})
		drawingOf(t, page, "drift-heat").expect(t, [][]float64{
			{0, 12 * stepLeak, 48 * stepLeak}, {0, 12 * stepLeak, 30 * stepLeak, 48 * stepLeak},
		}, "restart; 3d_budget_T", "(kJ/m²)")
		// The salt's round-off must not fill its figure.
		salt := drawingOf(t, page, "drift-salt")
		salt.expect(t, [][]float64{{0, 0, 0}, {0, 0, 0, 0}})

		// This result has no area, and only two records.
		page = savedPage(t, report.Saved{Result: loaded(t, "../result/testdata/dye-v1"+kind)})
		expectOnPage(t, page, "The change ends at 100 mmol.")
	}
}

func TestSeriesBeyondTheColoursAreNamedAndNotDrawn(t *testing.T) {
	saved := savedAs(t, "r.json", "", longRun{experiment: "historical", firstYear: "1850", months: 3})
	var results []report.Saved
	for _, name := range "abcdefghi" {
		results = append(results, report.Saved{Path: string(name), Result: saved.Result})
	}
	page := savedPage(t, results...)
	colours := map[string]bool{}
	for _, line := range drawingOf(t, page, "series-temperature").lines {
		colours[line.colour] = true
	}
	if len(colours) != 8 {
		t.Errorf("the lines have %d colours", len(colours))
	}
	expectOnPage(t, page, "The figures show 8 series, and leave out i: ")
}

func TestAResultWithNoRecordsIsRefused(t *testing.T) {
	if _, err := report.NewSavedDocument(report.Saved{Path: "r.json", Result: &audit.Result{}}); err == nil {
		t.Error("there is no error")
	}
}
