package audit

import (
	"math"
	"slices"
	"sort"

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

// failingWindows returns the first gain and the first loss within a span that fail, or would if the inputs were
// known to be complete. It leaves out one that says no more than the span.
func (s *judgedSeries) failingWindows(span *Judgement) (windows []*Judgement) {
	if len(span.intervals) < 3 {
		return nil
	}
	t := traceOf(span.intervals)
	for _, sign := range []float64{1, -1} {
		j := s.firstFailingWindow(t, sign)
		if j != nil && (j.ends.seconds() < 0.9*span.ends.seconds() || s.verdictIfComplete(span) != hsb.Fail) {
			j.span = span
			windows = append(windows, j)
		}
	}
	return windows
}

// firstFailingWindow returns nil if the worst window of one sign does not fail. Chance places the ends of that
// window, so it prefers the time from the start of the first leak to where its rate changes.
func (s *judgedSeries) firstFailingWindow(t trace, sign float64) *Judgement {
	worstStart, worstEnd, excess := t.worstWindow(sign, s.tolerance)
	candidates := [][2]int{{worstStart, worstEnd}}
	if excess > 0 {
		seen := sort.Search(worstEnd, func(last int) bool {
			shorter := t
			shorter.points = t.points[:last+1]
			_, _, excess := shorter.worstWindow(sign, s.tolerance)
			return excess > 0
		})
		end := t.endOfStraightLine(t.bend(seen), seen)
		candidates = slices.Insert(candidates, 0, [2]int{t.bend(end), end})
	}
	for _, ends := range candidates {
		j := s.judge(interval{t.points[ends[0]], t.points[ends[1]]})
		if s.verdictIfComplete(j) == hsb.Fail && sign*j.Residual > 0 {
			return j
		}
	}
	return nil
}

// endOfStraightLine returns the last state, from one on, up to which the running residual keeps within its errors
// of a straight line that begins at a first state.
func (t trace) endOfStraightLine(first, end int) int {
	for end < len(t.points)-1 {
		next := min(end+1+(end-first)/50, len(t.points)-1)
		slope := (t.residual[next] - t.residual[first]) / (t.seconds[next] - t.seconds[first])
		for n := first; n < next; n++ {
			onLine := t.residual[first] + float64(slope*(t.seconds[n]-t.seconds[first]))
			if math.Abs(t.residual[n]-onLine) > t.errors[n]+t.errors[next] {
				return end
			}
		}
		end = next
	}
	return end
}

func (j *Judgement) covers(other *Judgement) bool {
	return j.ends.from.time <= other.ends.from.time && other.ends.to.time <= j.ends.to.time
}

// onsetOf returns when the leak behind a failure most likely began, and whether that is only the start of the files.
func onsetOf(failure *Judgement) (onset calendar.Time, isAtStart bool) {
	intervals := failure.span.intervals
	at := slices.Index(intervals, failure)
	if at > 0 && math.Abs(intervals[at-1].Residual)+intervals[at-1].Uncertainty < math.Abs(failure.Residual)/10 {
		return startWithin(failure, intervals[at+1:]), false // The interval before it is sharp, and has no such leak.
	}
	if at == 0 && len(intervals) > 2 && areAlike(intervals[1], intervals[2]) {
		start := startWithin(failure, intervals[1:])
		return start, start == failure.ends.from.time
	}
	t := traceOf(intervals)
	bend := t.bend(slices.Index(t.points, failure.ends.to))
	if at >= 0 {
		bend = min(bend, at)
	}
	return t.points[bend].time, bend == 0
}

// areAlike reports whether two residuals are the same to a hundredth, as those of a steady leak are.
func areAlike(a, b *Judgement) bool {
	return math.Abs(a.Residual-b.Residual) < math.Abs(a.Residual)/100
}

// startWithin returns the time in an interval from which a leak would give its residual, if the
// leak then had the rate of the next interval.
func startWithin(first *Judgement, later []*Judgement) calendar.Time {
	if len(later) == 0 || later[0].Verdict != hsb.Fail {
		return first.ends.from.time
	}
	share := first.Residual / later[0].Residual
	isSmaller := math.Abs(first.Residual)+first.Uncertainty <
		0.99*(math.Abs(later[0].Residual)-later[0].Uncertainty)
	if share <= 0 || !isSmaller {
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
