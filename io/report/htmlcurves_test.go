package report_test

import (
	"math"
	"slices"
	"strings"
	"testing"
)

var (
	leaky      = longRun{experiment: "historical", firstYear: "1850", months: 60, warming: 1, leak: 2, leakFrom: 36}
	historical = longRun{experiment: "historical", firstYear: "1850", months: 49, warming: 1}
	control    = longRun{experiment: "piControl", firstYear: "0101", months: 97, warming: 0.25}
)

func TestChangeIsDrawnAgainstInputWithTheResidualBetween(t *testing.T) {
	page := pageOf(t, "", leaky)
	drawingOf(t, page, "budget-heat").expect(t, [][]float64{leaky.change(), leaky.input()},
		"change in content; accumulated input; residual", "gain (MJ/m²)", "1851")
	drawingOf(t, page, "drift-heat").expect(t, [][]float64{leaky.residual()}, "Heat residual", "(MJ/m²)")
	// The leak is 2 W/m2 for 23.5 of the 59 months.
	expectOnPage(t, page, "Ends at 122 ± ", "a mean of 0.797 W/m²", "A residual need not be a leak")
	for _, f := range page.Figures {
		if strings.Contains(strings.ToLower(string(f.SVG)), " drift") {
			t.Errorf("%s speaks of a drift", f.Name)
		}
	}
}

func TestWithATermMissingTheKnownOnesAreDrawnAndNoResidual(t *testing.T) {
	page := pageOf(t, "processes: {geothermal: true}", leaky)
	drawingOf(t, page, "budget-heat").expect(t, [][]float64{leaky.change(), leaky.input()},
		"some input is missing", "known inputs")
	remainder := drawingOf(t, page, "drift-heat")
	remainder.expect(t, [][]float64{leaky.residual()}, "Heat change less the known inputs")
	if strings.Contains(remainder.text, "residual") || strings.Contains(remainder.text, "tolerance") {
		t.Errorf("what remains is shown as a residual: %s", remainder.text)
	}
	expectOnPage(t, page, "Some input is left out: ", "geothermal", "it does not show a leak")
}

func TestExperimentsOfDistantYearsStartTogether(t *testing.T) {
	page := pageOf(t, "", historical, control)
	budget := drawingOf(t, page, "budget-heat")
	runs, ends := []longRun{historical, control}, []float64{0.5, 1}
	if strings.Index(budget.text, "piControl") < strings.Index(budget.text, "historical") {
		slices.Reverse(runs)
		slices.Reverse(ends)
	}
	budget.expect(t, [][]float64{runs[0].change(), runs[1].change(), runs[0].input(), runs[1].input()},
		"; historical (1850 to 1854)", "; piControl (0101 to 0109)",
		"years since the start of each curve; 0; 2; 4; 6; 8")
	for n, end := range ends {
		if across := budget.lines[n].across; math.Abs(across[0]) > 1e-3 || math.Abs(across[len(across)-1]-end) > 1e-3 {
			t.Errorf("%s runs over %.3f of the axis, want 0 to %g", runs[n].experiment, across, end)
		}
	}
	if budget.lines[0].colour == budget.lines[1].colour {
		t.Error("the experiments have one colour")
	}
	drawingOf(t, page, "series-temperature").expect(t, [][]float64{runs[0].temperatures(), runs[1].temperatures()})
}

func TestExperimentsOfNearYearsKeepTheirDates(t *testing.T) {
	later := longRun{experiment: "ssp585", firstYear: "1854", months: 49, warming: 3}
	budget := drawingOf(t, pageOf(t, "", historical, later), "budget-heat")
	starts := []float64{budget.lines[0].across[0], budget.lines[1].across[0]}
	if !strings.Contains(budget.text, "model date") || math.Abs(slices.Max(starts)-0.5) > 1e-3 {
		t.Errorf("the curves start at %.3f of the axis, in %s", starts, budget.text)
	}
}

func TestThePageOfALongRunIsSmallAndKeepsEverySeason(t *testing.T) {
	const years, mostBytes = 300, 1 << 20
	long := longRun{experiment: "piControl", firstYear: "0101", months: 12 * years}
	page := pageOf(t, "", long)
	if size := len(textOfPage(t, page)); size > mostBytes {
		t.Errorf("the page has %d bytes", size)
	}
	// Taking every sixth record would show only two of the months.
	budget, want := drawingOf(t, page, "budget-heat"), long.change()
	for quarter := range slices.Chunk(budget.lines[0].values, 1+len(budget.lines[0].values)/4) {
		if math.Abs(slices.Max(quarter)-slices.Max(want)) > budget.grain ||
			math.Abs(slices.Min(quarter)-slices.Min(want)) > budget.grain {
			t.Errorf("the line swings from %g to %g, want %g to %g",
				slices.Min(quarter), slices.Max(quarter), slices.Min(want), slices.Max(want))
		}
	}
	if points := len(budget.lines[0].values); points > long.months/2 {
		t.Errorf("the line has %d points", points)
	}
}

func TestMapsOfChangeAreBetweenLikeSeasons(t *testing.T) {
	for months, c := range map[int]struct {
		from int // the month whose record is subtracted, counted from 0
		says string
	}{
		30: {5, "The record of 1852-06-16 less that of 1850-06-16. The two are of the same time of year."},
		25: {0, "The record of 1852-01-16 less that of 1850-01-16. The two are of the same time of year."},
		12: {0, "The record of 1850-12-16 less that of 1850-01-16. No earlier record is of the same time of year"},
	} {
		run := historical
		run.months = months
		review := reviewOf(t, "", folderOf(t, run))
		page, _ := documentOf(t, review)
		expectOnPage(t, page, c.says)
		m := review.SeasonMap
		if (m == nil) != (months == 12) {
			t.Fatalf("with %d months, the map between like seasons is %v", months, m)
		}
		if m == nil {
			m = review.ChangeMap
		}
		want := run.change()[months-1] - run.change()[c.from]
		gains := m.Field("heat_change_J_m2")
		isWrong := func(gain float64) bool { return !(math.Abs(gain/mega-want) <= 1e-9) }
		if len(gains) != rowLength*len(rowLatitudes) || slices.ContainsFunc(gains, isWrong) {
			t.Errorf("with %d months, the columns gain %g J/m2, want %g", months, gains, want*mega)
		}
		if months == 30 { // The colour bar reaches the two years' 62 MJ/m2, and not the 29 months' 75.
			svg := string(page.Figures[len(page.Figures)-1].SVG)
			if !strings.Contains(svg, ">60<") || !strings.Contains(svg, "1850-06-16 to 1852-06-16") {
				t.Errorf("the map is not of the two years:\n%s", svg)
			}
		}
	}
}
