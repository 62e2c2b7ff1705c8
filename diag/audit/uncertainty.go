package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file bounds the errors that come of not having the state at the very times between which the
// fluxes are known. Each state has such an error of its own, so only the two ends of an interval count.

// meansError bounds, as an amount, what comes of taking means for the states at the middles of their periods.
func (s *summedSeries) meansError(in interval, q *ocean.Quantity) float64 {
	if !s.Sampling.IsMean() {
		return 0
	}
	total := s.errorOfMean(in.from, q) + s.errorOfMean(in.to, q)
	if record := s.swings[q.Index].record; record < in.to.state.Period.Seconds()/2 {
		// A model averages the states at the ends of its steps, which lie half a step after the fluxes.
		step := min(cmp.Or(s.StepSeconds, record), record)
		total += float64(step / 2 * math.Abs(s.meanInflow(q, in.to.state.Period)-s.meanInflow(q, in.from.state.Period)))
	}
	return total
}

// errorOfMean bounds how far a mean lies from the state at the middle of its period. That comes of how the flux varied
// within each of its records. With dF its swing and P the length of a record, the bound is the larger of
//
//	dF P / 4    and the scatter of the running residual
func (s *summedSeries) errorOfMean(p *point, q *ocean.Quantity) float64 {
	if !s.Sampling.IsMean() {
		return 0
	}
	swing, seconds := &s.swings[q.Index], p.state.Period.Seconds()
	if isAlike := swing.record > seconds/1.5 && swing.record < 1.5*seconds; !isAlike && swing.record > 0 {
		seconds = swing.record
	}
	return max(swing.withinRecord*seconds/4, swing.scatter)
}

// earlyError bounds what the flux brings in the step by which each end is early. Over a longer
// span, the flux's change from end to end counts too.
func (s *summedSeries) earlyError(in interval, q *ocean.Quantity) float64 {
	if !s.Early {
		return 0
	}
	fluxBefore := func(p *point) float64 { return s.totalInflow(q, field.Period{Start: p.time - 1, End: p.time}) }
	furtherChange := max(0, math.Abs(fluxBefore(in.to)-fluxBefore(in.from))-s.swings[q.Index].betweenRecords)
	return float64(2*s.errorOfEarlyState(q)) + float64(furtherChange*s.longestStep())
}

// errorOfEarlyState bounds what a state lacks by being one step early, less what the mean flux would bring in a step.
// For a snapshot, that depends on the flux at one instant, which swings further than any mean.
func (s *summedSeries) errorOfEarlyState(q *ocean.Quantity) float64 {
	const instantOverMean = 3
	swing, step := &s.swings[q.Index], s.longestStep()
	switch {
	case !s.Early:
		return 0
	case s.Sampling.IsMean():
		return swing.betweenRecords * step
	}
	// A leak that varies scatters the residual too, so no more is allowed than a strong flux brings in a step.
	scatter := min(swing.scatter, strongFluxes[q.Name]*s.basin.Area.Hi*step)
	return max(max(swing.betweenRecords, instantOverMean*swing.least)*step, scatter)
}

// longestStep returns the model's time step, or else the time between two records [s].
func (s *summedSeries) longestStep() float64 {
	if s.StepSeconds > 0 || len(s.points) < 2 {
		return s.StepSeconds
	}
	return (s.points[1].time - s.points[0].time).Seconds()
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
