package audit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

const annual = longSettings + "annual: true\n"

func TestAnnualMeansAndAnomaliesAreTheTrueOnes(t *testing.T) {
	o := longRun{slope: 0.3, curve: 0.02, season: 2, year0: 1960, edges: months(3, 6*12+5)}
	path := o.write(t, t.TempDir())
	ofYear := func(n int) float64 { return o.g(float64(n+1), float64(n+2)) }

	r := audittest.Run(t, annual+longPartSettings+"base: 1962-1964", path)
	expectG(t, r, "", "change", 5, func(n int) float64 { return ofYear(n) - ofYear(0) })
	expectG(t, r, "", "anomaly", 5, func(n int) float64 { return ofYear(n) - o.g(2, 5) })
	expectWarning(t, r, "leaves out 1960, 1966, where the records do not cover", true)
	whole := recordsOf(r, audit.Global, audit.AllDepths)
	if got := whole[1]; got.PeriodStart != "1962-01-01T00:00:00" || got.PeriodEnd != "1963-01-01T00:00:00" ||
		got.Time != "1962-07-02T12:00:00" || got.IntervalStart != whole[0].Time {
		t.Errorf("the second year is %+v", got)
	}
	// The means are symmetric about t = 3.5, so the line through them has the parabola's slope there.
	trend := (o.slope + 2*o.curve*3.5) * wholeDepth * 2.5 / 100 * rhoCp / longYear
	if got := whole[4].Values["heat_trend_W_m2"]; !testfiles.Near(got, trend, 1e-9) {
		t.Errorf("the trend is %g W/m2, want %g", got, trend)
	}

	r = audittest.Run(t, longSettings+longPartSettings+"base: 1962-1964", path)
	expectG(t, r, "", "anomaly", len(o.edges)-1, func(n int) float64 {
		return o.g(o.edges[n]/365, o.edges[n+1]/365) - o.g(2, 5)
	})
}

func TestTheBudgetBetweenAnnualMeansLeavesOnlyTheLeak(t *testing.T) {
	o := longRun{slope: 0.3, curve: 0.02, season: 2, leak: 0.25, year0: 1960, edges: months(0, 4*12)}
	path := o.write(t, t.TempDir())
	r := audittest.Run(t, annual+longPartSettings, path)
	monthly := recordsOf(audittest.Run(t, longSettings, path), audit.Global, audit.AllDepths)
	for n, record := range recordsOf(r, audit.Global, audit.AllDepths)[1:] {
		stored := (o.slope + 2*o.curve*float64(n+1)) * wholeDepth / 100 * rhoCp / longYear // where j is 0 [W m-2]
		north := recordsOf(r, "north", audit.AllDepths)[n+1].Values
		for _, pair := range [][2]float64{
			{record.Values["heat_residual_W_m2"], o.leak},
			{record.Values["heat_input_W_m2"], 2.5*stored - o.leak},
			{north["heat_input_W_m2"], 3.5*stored - 10 - o.leak},
			{north["heat_implied_transport_W_m2"], 10 + o.leak},
		} {
			if math.Abs(pair[0]-pair[1]) > 1e-8 {
				t.Errorf("%s: got %.12g W/m2, want %.12g", record.Time, pair[0], pair[1])
			}
		}
		const key = "heat_uncertainty_W_m2"
		if got, ofMonth := record.Values[key], monthly[20].Values[key]; !(got > ofMonth/30 && got < ofMonth/4) {
			t.Errorf("%s: the uncertainty is %g, and that of one month is %g", record.Time, got, ofMonth)
		}
	}
}

func TestAMissingMonthTakesOutItsYearAndTheBudgetAcrossIt(t *testing.T) {
	o := longRun{slope: 0.3, season: 2, year0: 1960, edges: months(0, 4*12), change: func(f *testfiles.File) {
		var kept []int
		for month := range 4 * 12 {
			kept = append(kept, month)
		}
		*f = *f.Take("time", slices.Delete(kept, 17, 18)...)
	}}
	path := o.write(t, t.TempDir())
	r := audittest.Run(t, annual+longPartSettings, path)
	expectG(t, r, "", "change", 3, func(n int) float64 { return o.slope * []float64{0, 2, 3}[n] })
	expectWarning(t, r, "leaves out 1961,", true)
	for n, record := range recordsOf(r, audit.Global, audit.AllDepths) {
		if _, known := record.Values["heat_residual_W_m2"]; known != (n == 2) {
			t.Errorf("%s has a residual: %v", record.Time, known)
		}
	}
	for _, base := range []string{"1960-1963", "1959-1960", "1963-1964", "999999"} {
		audittest.Refused(t, "no anomalies against .* complete years, 1960, 1962-1963$",
			longSettings+"base: "+base, path)
	}
}

func TestLeapYearsAndMeansAcrossNewYearAreWeightedByTime(t *testing.T) {
	o := longRun{slope: 0.3, year0: 1960, calendar: "standard", edges: every(5, 230)}
	r := audittest.Run(t, annual+"base: 1960-1962", o.write(t, t.TempDir()))
	expectWarning(t, r, "shared between the two years", true)
	// Each day stands for the middle of its five.
	meanOfDays := func(first, end int) (mean float64) {
		for day := first; day < end; day++ {
			mean += o.slope * (float64(day/5*5) + 2.5) / 365 / float64(end-first)
		}
		return mean
	}
	newYears := []int{0, 366, 731, 1096}
	for n := range 3 {
		want := (meanOfDays(newYears[n], newYears[n+1]) - meanOfDays(0, 1096)) * 4 * longRowArea * 3000 / 1e5
		if got := r.Records[n].Values["volume_anomaly_m3"]; !testfiles.Near(got, want, 1e-6) {
			t.Errorf("year %d: the anomaly is %.10g, want %.10g", n, got, want)
		}
	}
}

func TestSnapshotsAreJoinedByStraightLines(t *testing.T) {
	// No snapshot but the first is at New Year.
	o := longRun{slope: 0.3, year0: 1960, snapshots: true, edges: every(50, 25)}
	r := audittest.Run(t, annual+longPartSettings+"base: 1961", o.write(t, t.TempDir()))
	expectG(t, r, "", "anomaly", 3, func(n int) float64 { return o.slope * float64(n-1) })

	// Even steps see nothing of the seasons.
	o = longRun{slope: 0.3, season: 2, year0: 1960, snapshots: true, edges: every(73, 15)}
	r = audittest.Run(t, longSettings+longPartSettings+"base: 1960-1962", o.write(t, t.TempDir()))
	expectG(t, r, "", "anomaly", 16, func(n int) float64 { return o.g(float64(n)/5, float64(n)/5) - o.g(0, 3) })
}

func TestRecordsThatCannotGiveAnnualMeansAreRefused(t *testing.T) {
	for pattern, o := range map[string]longRun{
		"more than 92 days apart":     {snapshots: true, edges: every(365, 5)},
		"more than 31 days lies acro": {edges: every(730, 3)},
		"do not cover the whole":      {edges: months(2, 14)},
	} {
		o.slope, o.year0 = 0.3, 1960
		audittest.Refused(t, pattern+".*do without --annual", annual, o.write(t, t.TempDir()))
	}
}

func TestAnnualMapsAreThoseOfTheAnnualMeans(t *testing.T) {
	for _, o := range []longRun{
		{slope: 0.3, season: 2, edges: months(0, 3*12+2)}, {slope: 0.3, snapshots: true, edges: every(50, 25)},
	} {
		o.year0 = 1960
		a, err := audittest.Open(t, annual+"layers: 0-2000,0-700", o.write(t, t.TempDir()))
		must(t, err)
		var maps []*audit.Map
		r, err := a.RunWithMaps(t.Context(), func(m *audit.Map) error {
			maps = append(maps, m)
			return nil
		})
		must(t, err)
		if len(maps) != 3 {
			t.Fatalf("got %d maps", len(maps))
		}
		for n, m := range maps {
			const column, columns = 4, 12 // It is in the second row.
			perMetre := 2 * rhoCp / 100 * o.slope
			for _, pair := range [][2]float64{
				{m.Field("heat_J_m2")[column], rhoCp*(4000+4200+8000) + perMetre*wholeDepth*(float64(n)+0.5)},
				{m.Field("heat_change_J_m2")[column], perMetre * wholeDepth * float64(n)},
				{m.Field("layer_heat_change_J_m2")[column], perMetre * 4600 * float64(n)},
				{m.Field("layer_heat_change_J_m2")[columns+column], perMetre * 1000 * float64(n)},
			} {
				if !testfiles.Near(pair[0], pair[1], 1e-4) || m.Time != recordsOf(r, "global", "all")[n].Time {
					t.Errorf("%s: got %g J/m2, want %g", m.Time, pair[0], pair[1])
				}
			}
		}
	}
}
