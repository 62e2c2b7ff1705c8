package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file tests the model's trends. A process that only moves a tracer up and down must sum to 0 in each column, at
// every step. So that also holds in a mean over only some steps, which could close no budget.

// testTrends adds the test of each such trend to the location.
func (l *locator) testTrends(ctx context.Context) error {
	sets, err := l.run.Trends()
	if err != nil {
		return err
	}
	for _, set := range sets {
		if why := set.Beside.WhyPart(); why != "" { // The process may then move the tracer through the cut.
			l.location.NotChecked = append(l.location.NotChecked, "the trends in "+set.Name+", since "+why)
			continue
		}
		for _, trend := range set.Trends {
			m := set.Beside.Mesh
			if !trend.StaysInColumn || !trend.Weighted && (m.RestErr != nil || !m.CellsStretch) {
				continue
			}
			if err := l.testTrend(ctx, set, trend); err != nil {
				return err
			}
		}
	}
	return nil
}

// A trendTest follows one trend through its records.
type trendTest struct {
	*locator
	set      *ocean.TrendSet
	trend    *ocean.Trend
	basin    *integrate.Basin
	check    ColumnCheck
	verdicts []hsb.Verdict // the worst so far, by column
	leaking  *leakingColumns
	rates    []float64 // the mean so far, by column; NaN where it is not wanted
}

func (l *locator) testTrend(ctx context.Context, set *ocean.TrendSet, trend *ocean.Trend) error {
	m, q := set.Beside.Mesh, trend.Quantity
	reserved := reservation{run: l.run}
	defer reserved.release()
	bytes := verdictBytes + leakingColumnsBytes + ocean.PlaneBytes + basinBytes(m) + sumDownBytes
	if err := reserved.add(m, bytes, ""); err != nil {
		return err
	}
	_, wanted, err := l.wantedColumns(set.Beside)
	if err != nil {
		return err
	}
	t := &trendTest{
		locator: l, set: set, trend: trend,
		verdicts: slices.Repeat([]hsb.Verdict{hsb.Pass}, m.Columns()), rates: make([]float64, m.Columns()),
	}
	t.check = ColumnCheck{
		Quantity: q.Name, Process: trend.Process, Units: q.Rate.Units.Text(), Tolerance: q.ToleranceIn(l.settings),
		Interval: t.interval(field.Period{Start: set.Periods[0].Start, End: set.Periods[len(set.Periods)-1].End}),
	}
	t.basin, err = l.summer.BasinWithin(m, wanted)
	if err != nil {
		return err
	}
	positions, err := l.positionsOf(m)
	if err != nil {
		return err
	}
	t.leaking = newLeakingColumns(m, positions, l.reserved)
	for n := range set.Periods {
		if err := t.judgeRecord(ctx, n); err != nil {
			return err
		}
	}
	t.conclude()
	return nil
}

func (t *trendTest) interval(p field.Period) Interval {
	return Interval{Source: t.set.Name, Start: t.set.Beside.Date(p.Start), End: t.set.Beside.Date(p.End)}
}

// judgeRecord sums record n down each column. Where all cells of a column stretch alike, the thickness at
// rest gives 0 just as the true one does.
func (t *trendTest) judgeRecord(ctx context.Context, n int) error {
	m, q, f := t.set.Beside.Mesh, t.trend.Quantity, t.trend.Fields[n]
	var thickness *ocean.Thickness
	if !t.trend.Weighted {
		thickness = &m.Rest
	}
	sums, err := t.summer.SumDown(ctx, t.basin, f, thickness)
	if err != nil {
		return err
	}
	toRate := q.RateOf(t.run.Constants, mpp.DoubleDouble{Hi: 1}, 1, 1)
	leak := &Leak{
		Quantity: q.Name, Process: t.trend.Process, Units: t.check.Units, Interval: t.interval(t.set.Periods[n]),
	}
	for c, wet := range t.basin.Surface().Packed(0) {
		rate := sums.Sums[c] * toRate
		switch {
		case wet == 0:
			t.rates[c] = math.NaN()
			continue
		case math.IsNaN(rate):
			return field.FillError(fmt.Sprintf("%s: variable %s: the wet column i=%d, j=%d of record %d",
				f.Path(), f.Name(), c%m.Nx+1, c/m.Nx+1, f.Record+1), rate, f.Var.MaskingHint)
		}
		t.rates[c] += rate / float64(len(t.set.Periods))
		uncertainty := t.uncertainty(f, sums, c) * toRate
		verdict := hsb.Judge(rate, uncertainty, t.check.Tolerance)
		t.verdicts[c] = t.verdicts[c].Worse(verdict)
		if err := t.leaking.enter(leak, c, verdict, rate, uncertainty); err != nil {
			return err
		}
	}
	if leak.Columns != nil {
		t.location.Leaks = append(t.location.Leaks, leak)
	}
	return nil
}

// uncertainty bounds the sum of column c, as an amount in a second. Beside its storage, such a trend has the
// round-off of the tracer, since a model finds it as the difference of two states.
func (t *trendTest) uncertainty(f field.Field, sums integrate.ColumnSums, c int) float64 {
	const shortestStep, thicknessRounding = 60, 0x1p-23
	series := t.set.Beside
	storage := sums.Evidence.Precision().Worst(sums.Weights[c], sums.Magnitudes[c])
	a := allowanceFor(sums.Evidence, storage).plus(allowance{certain: 0x1p-50 * sums.Magnitudes[c]})
	if !t.trend.Weighted { // The mesh may have been rounded since.
		a.doubtful += float64(thicknessRounding * sums.Magnitudes[c])
	}
	step := cmp.Or(series.StepSeconds, f.Var.StepSeconds/2, shortestStep)
	largest := 1.0
	if tracer := t.trend.Quantity.Tracer; tracer != nil {
		largest = tracer.Limit
	}
	a.doubtful += 0x1p-53 * largest * ocean.DeepestSea / step
	return a.given(t.run, sums.Sums[c])
}

func (t *trendTest) conclude() {
	check := &t.check
	for c, rate := range t.rates {
		switch {
		case math.IsNaN(rate):
		case t.verdicts[c] == hsb.Fail:
			check.Failed++
		case t.verdicts[c] == hsb.Pass:
			check.Passed++
		default:
			check.Undecided++
		}
	}
	check.conclude(t.set.Beside.Mesh, t.rates)
	if check.Verdict == hsb.Fail {
		t.location.Verdict = hsb.Fail
	}
	t.location.Processes = append(t.location.Processes, *check)
}
