package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// This file judges the windows of a span, which are the times between any two of its states. A leak that lasts for
// a part of a run may be too small to fail any interval, and too short to fail the span.

// A trace is the running residual at each state of a span. Its amounts are rates times seconds.
type trace struct {
	points   []*point
	seconds  []float64 // since the first state
	residual []float64
	errors   []float64 // roughly what each state adds to the uncertainty of a window
}

// traceOf takes the judgements on the intervals of one span.
func traceOf(intervals []*Judgement) trace {
	first := intervals[0]
	halfOf := func(j *Judgement) float64 { return j.Uncertainty * j.ends.seconds() / 2 }
	t := trace{
		points: []*point{first.ends.from}, seconds: []float64{0}, residual: []float64{0},
		errors: []float64{halfOf(first)},
	}
	for n, j := range intervals {
		t.points = append(t.points, j.ends.to)
		t.seconds = append(t.seconds, (j.ends.to.time - first.ends.from.time).Seconds())
		t.residual = append(t.residual, t.residual[n]+float64(j.Residual*j.ends.seconds()))
		t.errors = append(t.errors, min(halfOf(j), halfOf(intervals[min(n+1, len(intervals)-1)])))
	}
	return t
}

// worstWindow returns the states a < b for which this is largest, with D the running residual and u the errors:
//
//	sign (D(b) - D(a)) - u(a) - u(b) - tolerance (t(b) - t(a))
func (t trace) worstWindow(sign, tolerance float64) (a, b int, excess float64) {
	level := func(n int) float64 { return float64(sign*t.residual[n]) - float64(tolerance*t.seconds[n]) }
	lowest, excess := 0, math.Inf(-1)
	for n := 1; n < len(t.points); n++ {
		if rise := level(n) - t.errors[n] - (level(lowest) + t.errors[lowest]); rise > excess {
			a, b, excess = lowest, n, rise
		}
		if level(n)+t.errors[n] < level(lowest)+t.errors[lowest] {
			lowest = n
		}
	}
	return a, b, excess
}

// failingWindows judges the worst gain and the worst loss within a span, and returns those that fail, or that would
// if the inputs were known to be complete. It leaves out one that says no more than the span.
func (s *judgedSeries) failingWindows(span *Judgement) (windows []*Judgement) {
	if len(span.intervals) < 3 {
		return nil
	}
	t := traceOf(span.intervals)
	for _, sign := range []float64{1, -1} {
		worstStart, end, _ := t.worstWindow(sign, s.tolerance)
		// Chance places the start of the worst window, so the state at which the leak began is tried first.
		for _, start := range []int{t.bend(end), worstStart} {
			j := s.judge(interval{t.points[start], t.points[end]})
			if s.verdictIfComplete(j) != hsb.Fail {
				continue
			}
			isNearlyAll := j.ends.seconds() > 0.9*span.ends.seconds()
			if !isNearlyAll || s.verdictIfComplete(span) != hsb.Fail {
				j.span = span
				windows = append(windows, j)
			}
			break
		}
	}
	return windows
}

func (j *Judgement) covers(other *Judgement) bool {
	return j.ends.from.time <= other.ends.from.time && other.ends.to.time <= j.ends.to.time
}

// onsetOf returns when the leak behind a failure most likely began, and whether that is only the start of the files.
func (s *judgedSeries) onsetOf(failure *Judgement) (onset calendar.Time, isAtStart bool) {
	intervals := failure.span.intervals
	at := slices.Index(intervals, failure)
	if at > 0 && math.Abs(intervals[at-1].Residual)+intervals[at-1].Uncertainty < math.Abs(failure.Residual)/10 {
		return startWithin(failure, intervals[at+1:]), false // The interval before it is sharp, and has no such leak.
	}
	t := traceOf(intervals)
	_, end, _ := t.worstWindow(math.Copysign(1, failure.Residual), s.tolerance)
	bend := t.bend(max(end, slices.Index(t.points, failure.ends.to)))
	if at >= 0 {
		bend = min(bend, at)
	}
	return t.points[bend].time, bend == 0
}

// startWithin returns the time in an interval from which a leak would give its residual, if the
// leak then had the rate of the next interval.
func startWithin(first *Judgement, later []*Judgement) calendar.Time {
	if len(later) == 0 || later[0].Verdict != hsb.Fail {
		return first.ends.from.time
	}
	share := first.Residual / later[0].Residual
	if share <= 0 || share > 0.99 {
		return first.ends.from.time
	}
	const minute = 60 * calendar.Second
	return (first.ends.to.time - calendar.Seconds(float64(share*first.ends.seconds()))).Round(minute)
}

// bend fits a line that is flat up to one state, and then slopes, to the running residual up to a last state. It
// returns the state at which the best such line bends. That is the first, unless another fits clearly better.
func (t trace) bend(last int) int {
	count := float64(last + 1)
	var mean float64
	for _, d := range t.residual[:last+1] {
		mean += d / count
	}
	// These are sums over the states after the bend, of x = t - t(bend) and of y = D - mean.
	var after, sumX, sumXX, sumY, sumXY float64
	best, gains := 0, make([]float64, last)
	for n := last - 1; n >= 0; n-- {
		after++
		sumY += t.residual[n+1] - mean
		step := t.seconds[n+1] - t.seconds[n]
		sumXX += float64(step * (float64(2*sumX) + float64(after*step)))
		sumX += float64(after * step)
		sumXY += float64(step * sumY)
		gains[n] = sumXY * sumXY / (sumXX - sumX*sumX/count) // by how much the slope lowers the squared misfit
		if n == last-1 || gains[n] >= gains[best] {
			best = n
		}
	}
	if noise := t.errors[best]; gains[best]-gains[0] <= noise*noise {
		return 0
	}
	return best
}
