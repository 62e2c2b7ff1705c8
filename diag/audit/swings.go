package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file estimates how far the total inflow of a quantity swings within its records, which the files do not hold.

// A swing holds rates of the whole ocean, as amounts in a second.
type swing struct {
	// betweenRecords is the largest change from one record of the inflow to the next. It is dF in the manual.
	betweenRecords float64
	// least is what the inflow of any ocean may swing by. It is 0 if the inflow is seen not to vary at all.
	least float64
	// withinRecord is the swing that is allowed for.
	withinRecord float64
	record       float64 // the length of the longest record [s]
	// scatter is an amount. It bounds the error of a state, to judge by how rough the running residual is.
	scatter float64
}

// enoughRecords is how many states it takes to show their own scatter.
const enoughRecords = 12

// measureFluxChanges finds the swing of each quantity.
func (s *summedSeries) measureFluxChanges() {
	s.swings = make([]swing, len(s.Quantities))
	for _, q := range s.Quantities {
		if !s.Has(q) || !s.Quantities.NeedBudgetOf(q) && q.OnlyContent || !s.Sampling.IsMean() && !s.Early {
			continue
		}
		swing := &s.swings[q.Index]
		s.compareRecords(q, swing)
		swing.withinRecord = max(swing.betweenRecords, swing.least)
		rates, records := s.residualRates(q)
		if isCoarser := swing.record > 1.5*s.points[0].state.Period.Seconds(); s.Sampling.IsMean() && isCoarser {
			// The states then show what the flux did within a record, and a smooth season has no scatter.
			if all := slices.Concat(rates...); all != nil {
				swing.withinRecord = max(swing.withinRecord, slices.Max(all)-slices.Min(all))
			}
		} else if records >= enoughRecords {
			swing.withinRecord = swing.betweenRecords
		}
		if records >= enoughRecords && swing.least > 0 {
			swing.scatter = scatterOf(rates, s.usualInterval(q), records)
		}
	}
}

// compareRecords fills in what the records of a quantity's terms show of its swing.
func (s *summedSeries) compareRecords(q *ocean.Quantity, swing *swing) {
	toRate := q.RateOf(s.run.Constants, mpp.DoubleDouble{Hi: 1}, s.basin.Area.Hi, 1)
	if slices.ContainsFunc(s.Gaps.Of(q), func(g ocean.Gap) bool { return g.Certain }) {
		swing.least = q.Swing / toRate // A term that is missing swings too.
	}
	for _, inflow := range inflowsOf(q, s.inflows) {
		if inflow.Term.Steady {
			continue
		}
		records := inflow.Records
		for n, r := range records {
			swing.record = max(swing.record, r.Period.Seconds())
			// One record shows that a flux is still only by being 0.
			var before float64
			if len(records) > 1 {
				before = records[max(n, 1)-1].Rate.Hi
			}
			if math.Abs(r.Rate.Hi-before) > float64(2*r.Rounding)+float64(1e-12*r.Gross()) {
				swing.least = max(swing.least, q.Swing/toRate)
				if len(records) <= 2 || q.Swing == 0 { // Two records may lie on either side of a turning point.
					swing.betweenRecords = max(swing.betweenRecords, math.Abs(r.Rate.Hi)/4)
				}
			}
			if n > 0 && r.Period.Start-records[n-1].Period.End <= integrate.Slack {
				change := s.totalInflow(q, r.Period) - s.totalInflow(q, records[n-1].Period)
				swing.betweenRecords = max(swing.betweenRecords, math.Abs(change))
			}
		}
	}
}

// totalInflow returns the summed rate of a quantity's terms, from the last record of each in a period.
func (s *summedSeries) totalInflow(q *ocean.Quantity, p field.Period) (total float64) {
	for _, inflow := range s.inflows {
		if inflow.Term.Quantity != q {
			continue
		}
		if records := inflow.During(p); len(records) > 0 {
			total += records[len(records)-1].Rate.Hi
		}
	}
	return total
}

// meanInflow returns the mean over a period of the summed rate of a quantity's terms.
func (s *summedSeries) meanInflow(q *ocean.Quantity, p field.Period) (total float64) {
	for _, inflow := range inflowsOf(q, s.inflows) {
		amount, _, _ := inflow.Over(p, false) // A term that does not cover the period counts as 0.
		total += amount.Hi
	}
	return total / p.Seconds()
}

// residualRates returns the residual of each interval, as an amount in a second. It starts a new list wherever
// a term does not cover an interval. It also counts the states that show a scatter.
func (s *summedSeries) residualRates(q *ocean.Quantity) (rates [][]float64, records int) {
	inflows, isBroken := inflowsOf(q, s.inflows), true
	records = 2
	for _, in := range s.intervalsOf(q) {
		residual, isCovered := in.change(q), true
		for _, inflow := range inflows {
			amount, _, gap := s.inputOver(in, inflow)
			residual, isCovered = less(residual, amount), isCovered && gap == nil
		}
		if isBroken && isCovered {
			rates = append(rates, nil)
		} else if isCovered {
			records++
		}
		if isCovered {
			rates[len(rates)-1] = append(rates[len(rates)-1], residual.Hi/in.seconds())
		}
		isBroken = !isCovered
	}
	return rates, records
}

// usualInterval returns the median time between two states [s].
func (s *summedSeries) usualInterval(q *ocean.Quantity) float64 {
	var seconds []float64
	for _, in := range s.intervalsOf(q) {
		seconds = append(seconds, in.seconds())
	}
	slices.Sort(seconds)
	return seconds[len(seconds)/2]
}

// scatterOf bounds the errors of some number of states, from the residual rates between them. A steady leak drops
// out of the second differences of the running residual, while independent errors of variance s^2 give them 6 s^2.
// Two states may then differ by t s sqrt(2), which is t s / sqrt(2) for each.
func scatterOf(rates [][]float64, seconds float64, records int) float64 {
	var squares float64
	for _, unbroken := range rates {
		for n := 1; n < len(unbroken); n++ {
			second := float64((unbroken[n] - unbroken[n-1]) * seconds)
			squares += float64(second * second)
		}
	}
	return quantileFor(records) * math.Sqrt(squares/float64(records-2)/6/2)
}

// quantiles holds, for n states, the t that Student's distribution with n/2 degrees of freedom exceeds with the chance
// 1e-4 / n^2. That allows for judging every pair of states. A table has the same bits on any processor.
var quantiles = []struct {
	records int
	t       float64
}{
	{12, 18.97}, {13, 17.14}, {14, 15.73}, {15, 14.61}, {16, 13.69}, {18, 12.32}, {20, 11.34}, {24, 10.03}, {28, 9.22},
	{32, 8.67}, {40, 7.97}, {48, 7.55}, {64, 7.09}, {96, 6.70}, {128, 6.54}, {256, 6.38}, {512, 6.40}, {1024, 6.51},
	{4096, 6.83}, {16384, 7.19}, {1 << 22, 8.6},
}

// quantileFor takes the larger of the entries on either side of a number of states.
func quantileFor(records int) float64 {
	for n, entry := range quantiles {
		if entry.records == records {
			return entry.t
		}
		if entry.records > records {
			return max(entry.t, quantiles[max(n-1, 0)].t)
		}
	}
	return quantiles[len(quantiles)-1].t
}

// inputOver is [integrate.Inflow.Over] for an interval of the series. Between two means, it also counts what
// records that are finer than the states show of the flux within each period.
func (s *summedSeries) inputOver(
	in interval, inflow *integrate.Inflow,
) (amount mpp.DoubleDouble, rounding float64, gap *ocean.Gap) {
	amount, rounding, gap = inflow.Over(in.period(), !s.Sampling.IsMean())
	if gap != nil || !s.Sampling.IsMean() || inflow.Term.Steady {
		return amount, rounding, gap
	}
	for end, p := range []*point{in.from, in.to} {
		period := p.state.Period
		if records := inflow.During(period); len(records) > 1 {
			if _, _, gap := inflow.Over(period, false); gap != nil {
				return mpp.DoubleDouble{}, 0, gap
			}
			amount = mpp.Total(amount, mpp.DoubleDouble{Hi: float64(2*end-1) * meanLessMiddle(records, period)})
		}
	}
	return amount, rounding, nil
}

// meanLessMiddle returns how much more some records of a flux F add to the mean of a period than to its middle:
//
//	integral of F(t) (end - t) / length  -  integral of F(t) over the first half
func meanLessMiddle(records []integrate.InflowRecord, period field.Period) (amount float64) {
	firstHalf := field.Period{Start: period.Start, End: period.Middle()}
	for _, r := range records {
		part := field.Period{Start: max(r.Period.Start, period.Start), End: min(r.Period.End, period.End)}
		inMean := part.Seconds() * (period.End - part.Middle()).Seconds() / period.Seconds()
		amount += float64(r.Rate.Hi * (inMean - part.Overlap(firstHalf)))
	}
	return amount
}
