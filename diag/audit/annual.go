package audit

import (
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// meanOf returns the weighted mean of a number of each point, to about 100 bits. It averages the
// differences from the first, so a number that never changes keeps its bits.
func (a averaging) meanOf(value func(point int) mpp.DoubleDouble) mpp.DoubleDouble {
	first := value(a.weights[0].point)
	terms := make([]mpp.DoubleDouble, len(a.weights))
	for n, w := range a.weights {
		terms[n] = less(value(w.point), first).Mul(w.seconds)
	}
	return mpp.Total(first, mpp.Total(terms...).Div(a.seconds()))
}

// meanPoint returns the mean of some of the points of one part. It has the quantities that they all have.
func (a averaging) meanPoint(history []*point, quantities ocean.Quantities) *point {
	mean := &point{state: &ocean.State{Period: a.period}, time: a.period.Middle(), step: ocean.NoStep}
	mean.Area = a.meanOf(func(n int) mpp.DoubleDouble { return history[n].Area })
	mean.Amounts = make([]integrate.Amount, len(quantities))
	for _, q := range quantities {
		mean.Amounts[q.Index] = integrate.Amount{
			Cells:   a.meanOf(func(n int) mpp.DoubleDouble { return history[n].Amounts[q.Index].Cells }),
			Surface: a.meanOf(func(n int) mpp.DoubleDouble { return history[n].Amounts[q.Index].Surface }),
		}
		first, last := a.weights[0].point, a.weights[len(a.weights)-1].point
		if allHave(history[first:last+1], q) {
			state := history[first].state
			mean.state.Tracers.Set(q, state.Tracers.Of(q))
			isOfOther := func(h ocean.Holding) bool { return h.Quantity != q.Index }
			own := slices.DeleteFunc(slices.Clone(state.Holdings), isOfOther)
			mean.state.Holdings = append(mean.state.Holdings, own...)
		}
	}
	mean.Volume = mean.Of(quantities.Named(ocean.Volume))
	return mean
}

// meanPoints returns the mean of one part in each of some years.
func meanPoints(years []averaging, history []*point, quantities ocean.Quantities) (means []*point) {
	for _, year := range years {
		means = append(means, year.meanPoint(history, quantities))
	}
	return means
}

func allHave(points []*point, q *ocean.Quantity) bool {
	for _, p := range points {
		if !p.state.Has(q) {
			return false
		}
	}
	return true
}

// annualRecords returns the records of one part's annual means, given those of its stored states.
func (r *recorder) annualRecords(stored []Record, means []*point) []Record {
	records, firsts := make([]Record, len(means)), r.firstPoints(means)
	for n, mean := range means {
		record := &records[n]
		*record = Record{
			Source: r.Name, Region: stored[0].Region, Layer: stored[0].Layer, Calendar: r.CalendarName(),
			Time: r.Date(mean.time), Values: r.contents(mean, firsts),
			PeriodStart: r.Date(mean.state.Period.Start), PeriodEnd: r.Date(mean.state.Period.End),
		}
		if depth, known := stored[0].Values[KeyDepth]; known {
			record.Values[KeyDepth] = depth
		}
		if n == 0 {
			continue
		}
		if budget := r.annualBudget(stored, r.years[n-1], r.years[n]); len(budget) > 0 {
			record.IntervalStart = records[n-1].Time
			maps.Copy(record.Values, budget)
		}
	}
	return records
}

// annualBudget returns the budget from the mean of one year to that of a later one. The change between
// two means is a weighted sum of the changes in the stored intervals, so their inputs and residuals
// get the same weights. A number is left out unless all of those intervals have it.
func (r *recorder) annualBudget(stored []Record, from, to averaging) map[string]float64 {
	intervals := r.weighIntervals(from, to)
	for _, w := range intervals.weights {
		if stored[w.point].IntervalStart != stored[w.point-1].Time {
			return nil
		}
	}
	budget := map[string]float64{}
	kinds := []ColumnKind{KindInput, KindResidual, KindUncertainty, KindTransport, KindImpliedTransport}
	for _, q := range r.Quantities {
		for _, kind := range kinds {
			key, isKnown := r.key(q, kind), true
			mean := intervals.meanOf(func(n int) mpp.DoubleDouble {
				rate, known := stored[n].Values[key]
				isKnown = isKnown && known
				return mpp.DoubleDouble{Hi: rate}
			})
			if isKnown {
				budget[key] = mean.Hi
			}
		}
		key := r.key(q, KindUncertainty)
		if bound, known := budget[key]; known && stored[0].Region == Global {
			budget[key] = min(bound, r.annualUncertainty(from, to, q, bound))
		}
	}
	return budget
}

// weighIntervals weighs the interval that ends at each point. The weight is its length, times the share of the
// first year that lies before it, less that of the second. So it rises through one year and falls through the next.
func (r *recorder) weighIntervals(from, to averaging) (intervals averaging) {
	steps := map[int]float64{}
	fromSeconds, toSeconds := from.seconds(), to.seconds()
	for _, w := range from.weights {
		steps[w.point] += w.seconds / fromSeconds
	}
	for _, w := range to.weights {
		steps[w.point] -= w.seconds / toSeconds
	}
	var share float64
	for n := from.weights[0].point + 1; n <= to.weights[len(to.weights)-1].point; n++ {
		share += steps[n-1]
		seconds := interval{r.points[n-1], r.points[n]}.seconds()
		intervals.weights = append(intervals.weights, weight{n, float64(share * seconds)})
	}
	return intervals
}

// annualUncertainty bounds the residual of the whole ocean between two annual means. That residual is also
// a mean of those from each point of one year to the point at the same season of the other, in which the
// errors of the points in between drop out. If one of those is not known, it returns the fallback.
func (r *recorder) annualUncertainty(from, to averaging, q *ocean.Quantity, fallback float64) float64 {
	fromSeconds, toSeconds := from.seconds(), to.seconds()
	var amount, seconds float64
	// The shares of the two years that the points up to i and j stand for, and the share that has been paired.
	throughFrom, throughTo, paired := from.weights[0].seconds/fromSeconds, to.weights[0].seconds/toSeconds, 0.0
	for i, j := 0, 0; ; {
		in := interval{r.points[from.weights[i].point], r.points[to.weights[j].point]}
		if share := min(throughFrom, throughTo) - paired; share > 0 {
			b := r.balance(in, q)
			if !b.Known() {
				return fallback
			}
			amount += float64(b.Uncertainty * float64(share*in.seconds()))
			seconds += float64(share * in.seconds())
		}
		paired = min(throughFrom, throughTo)
		switch {
		case throughFrom <= throughTo && i+1 < len(from.weights):
			i++
			throughFrom += from.weights[i].seconds / fromSeconds
		case j+1 < len(to.weights):
			j++
			throughTo += to.weights[j].seconds / toSeconds
		default:
			return amount / seconds
		}
	}
}
