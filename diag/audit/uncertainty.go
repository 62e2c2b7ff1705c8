package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file bounds the errors that come of not having the state at the very times
// between which the fluxes are known.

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

// measureFluxChanges finds dF, the largest change between neighbouring records of the total
// flux. Two records alone may lie on either side of a turning point. So if they differ at
// all, dF is at least a quarter of the flux.
func (s *summedSeries) measureFluxChanges() {
	s.fluxChanges = make([]float64, len(s.Quantities))
	for _, inflow := range s.inflows {
		q, records := inflow.Term.Quantity, inflow.Records
		largest := &s.fluxChanges[q.Index]
		if len(records) == 2 && records[0].Rate != records[1].Rate {
			*largest = max(*largest, math.Abs(records[1].Rate.Hi)/4)
		}
		for n := 1; n < len(records); n++ {
			if before, after := records[n-1].Period, records[n].Period; after.Start-before.End <= integrate.Slack {
				*largest = max(*largest, math.Abs(s.totalInflow(q, after)-s.totalInflow(q, before)))
			}
		}
	}
}

// meansError bounds, as an amount, what comes of taking means for the states at the middles
// of their periods P. The errors of the records in between cancel, so only the two ends count:
//
//	dF/2 (P_from + P_to)/2
func (s *summedSeries) meansError(in interval, q *ocean.Quantity) float64 {
	if !s.Sampling.IsMean() {
		return 0
	}
	// Fluxes that are written more often than the states change less from one record to the next.
	recordsPerState := 1
	for _, inflow := range inflowsOf(q, s.inflows) {
		recordsPerState = max(recordsPerState, len(inflow.During(in.to.state.Period)))
	}
	change := float64(s.fluxChanges[q.Index] * float64(recordsPerState))
	return change / 2 * (in.from.state.Period.Seconds() + in.to.state.Period.Seconds()) / 2
}

// earlyError bounds what the flux brings in the step dt by which each end is early. That is
// 2 dF dt. Over a longer span, the flux's change from end to end counts too.
func (s *summedSeries) earlyError(in interval, q *ocean.Quantity) float64 {
	if !s.Early {
		return 0
	}
	fluxBefore := func(p *point) float64 { return s.totalInflow(q, field.Period{Start: p.time - 1, End: p.time}) }
	change := s.fluxChanges[q.Index]
	furtherChange := max(0, math.Abs(fluxBefore(in.to)-fluxBefore(in.from))-change)
	dt := s.StepSeconds
	if dt == 0 { // A step is at most the time between two records.
		dt = (s.points[1].time - s.points[0].time).Seconds()
	}
	return (float64(2*change) + furtherChange) * dt
}

// misplacedSeconds returns for how long the inflow of a column or of a region may be put
// on the wrong side of an interval's ends.
func (s *summedSeries) misplacedSeconds(in interval) (seconds float64) {
	if s.Sampling.IsMean() {
		seconds += float64((in.from.state.Period.Seconds() + in.to.state.Period.Seconds()) / 4)
	}
	if s.Early {
		seconds += float64(2 * cmp.Or(s.StepSeconds, in.seconds()))
	}
	return seconds
}
