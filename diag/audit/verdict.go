package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A judgedSeries is the judgements on one quantity in one series.
type judgedSeries struct {
	*summedSeries
	quantity           *ocean.Quantity
	tolerance          float64
	byInterval, bySpan []*Judgement
	byWindow           []*Judgement    // only those that fail, or would, in a span none of whose intervals does
	blamed             map[string]bool // the variables whose rounding has been named
}

// judgeSeries judges each interval, each span, and the windows of each span. See [SeriesCheck].
func judgeSeries(s *summedSeries, q *ocean.Quantity, tolerance float64) *judgedSeries {
	j := &judgedSeries{summedSeries: s, quantity: q, tolerance: tolerance}
	if !s.Has(q) {
		return j
	}
	for _, in := range s.intervalsOf(q) {
		j.byInterval = append(j.byInterval, j.judge(in))
	}
	for rest := j.byInterval; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].continues(rest[n-1]) {
			n++
		}
		span := j.judge(interval{rest[0].ends.from, rest[n-1].ends.to})
		span.span, span.intervals = span, rest[:n]
		for _, own := range span.intervals {
			own.span = span
		}
		j.bySpan = append(j.bySpan, span)
		wouldFail := func(own *Judgement) bool { return j.verdictIfComplete(own) == hsb.Fail }
		if !slices.ContainsFunc(rest[:n], wouldFail) {
			j.byWindow = append(j.byWindow, j.failingWindows(span)...)
		}
		rest = rest[n:]
	}
	return j
}

// continues reports whether an interval belongs to the same span as the one before it.
func (j *Judgement) continues(before *Judgement) bool {
	return j.ends.from == before.ends.to && slices.Equal(j.Gaps, before.Gaps) && before.ends.hasKnownStart()
}

// judge leaves an interval undecided if its inputs may not be complete.
func (s *judgedSeries) judge(in interval) *Judgement {
	j := &Judgement{
		Quantity: s.quantity.Name, Interval: s.describe(in), Balance: s.balance(in, s.quantity),
		Verdict: hsb.Undecided, ends: in,
	}
	if len(j.Gaps) == 0 {
		j.Verdict = s.verdictIfComplete(j)
	}
	switch {
	case j.Verdict != hsb.Fail:
	case s.MayBeCut != nil:
		j.Verdict, j.Gaps = hsb.Undecided, append(j.Gaps, gapOf(*s.MayBeCut))
	case s.couldBeTheConstants(j):
		j.Verdict, j.Gaps = hsb.Undecided, append(j.Gaps, gapOf(*s.DefaultConstants))
	}
	return j
}

// verdictIfComplete is the verdict that a judgement would have, if its inputs were known to be complete.
func (s *judgedSeries) verdictIfComplete(j *Judgement) hsb.Verdict {
	return hsb.Judge(j.Residual, j.Uncertainty, s.tolerance)
}

func (s *judgedSeries) judgements() []*Judgement {
	return slices.Concat(s.byInterval, s.bySpan, s.byWindow)
}

// verdictOn fails if any interval, window or span fails. It passes if those that pass reach from the
// first record to the last. Otherwise it also returns the first stretch of time that none covers.
func verdictOn(all ...*judgedSeries) (verdict hsb.Verdict, uncovered field.Period) {
	first, last := calendar.Time(math.MaxInt64), calendar.Time(math.MinInt64)
	var passed []field.Period
	for _, s := range all {
		for _, j := range s.judgements() {
			switch j.Verdict {
			case hsb.Fail:
				return hsb.Fail, field.Period{}
			case hsb.Pass:
				passed = append(passed, j.ends.period())
			}
			if s.Sampling == ocean.Restart { // Its budget may start before its first record.
				first = min(first, j.ends.from.time)
			}
		}
		points := s.points
		if s.quantity.Family != ocean.Own {
			points = s.pointsWith(s.quantity)
		}
		if s.IsUnasked {
			points = s.pointsReachedByFluxes()
		}
		if s.Dated && len(points) > 0 { // A first mean counts as reached anywhere in its period.
			first = min(first, points[0].state.Period.End)
			last = max(last, points[len(points)-1].time)
		}
	}
	slices.SortFunc(passed, func(a, b field.Period) int { return cmp.Compare(a.Start, b.Start) })
	reached := first
	for _, p := range passed {
		if p.Start > reached+integrate.Slack {
			return hsb.Undecided, field.Period{Start: reached, End: p.Start}
		}
		reached = max(reached, p.End)
	}
	if passed == nil || reached < last-integrate.Slack {
		return hsb.Undecided, field.Period{Start: reached, End: last}
	}
	return hsb.Pass, field.Period{}
}

// pointsReachedByFluxes returns the start of the first interval and the end of the last, if the series has fluxes.
func (s *judgedSeries) pointsReachedByFluxes() []*point {
	if len(s.byInterval) == 0 || !s.HasOwnFluxes() {
		return nil
	}
	return []*point{s.byInterval[0].ends.from, s.byInterval[len(s.byInterval)-1].ends.to}
}

// isOnlyTheModelsWord reports whether some series have fields, but nothing passes except the model's own totals.
func isOnlyTheModelsWord(all []*judgedSeries) bool {
	hasFields := func(s *judgedSeries) bool { return !s.IsStated() }
	passes := func(j *Judgement) bool { return j.Verdict == hsb.Pass }
	confirms := func(s *judgedSeries) bool { return hasFields(s) && slices.ContainsFunc(s.judgements(), passes) }
	return slices.ContainsFunc(all, hasFields) && !slices.ContainsFunc(all, confirms)
}

// thoseThatMustPass returns the series whose time a pass must cover. For the ocean's own quantities that is all.
// The others may lie in any output by chance, so a series counts only if it has their inputs too.
func thoseThatMustPass(all []*judgedSeries) []*judgedSeries {
	lacksInputs := func(s *judgedSeries) bool {
		return s.quantity.Family != ocean.Own && len(s.byInterval) > 0 &&
			!slices.ContainsFunc(s.byInterval, func(j *Judgement) bool { return j.Known() })
	}
	return slices.DeleteFunc(slices.Clone(all), lacksInputs)
}

// conclude gives the verdict on one quantity from all series, but without its causes.
func conclude(all []*judgedSeries) QuantityCheck {
	q, tolerance := all[0].quantity, all[0].tolerance
	verdict, uncovered := verdictOn(thoseThatMustPass(all)...)
	if verdict == hsb.Pass && isOnlyTheModelsWord(all) {
		verdict = hsb.Undecided
	}
	disagreements := disagreementsOn(all)
	ifChained := verdict
	if verdict == hsb.Pass && disagreements != nil {
		verdict = hsb.Undecided
	}
	c := QuantityCheck{
		Quantity: q.Name, Verdict: verdict, Units: q.Rate.Units.Text(), Tolerance: tolerance, Missing: []Gap{},
		YearlyShare: q.YearlyShare,
	}
	var failures, spans []*Judgement
	for _, s := range all {
		spans = append(spans, s.bySpan...)
		for _, j := range s.judgements() {
			if j.Verdict == hsb.Fail {
				failures = append(failures, j)
			}
		}
	}
	if len(failures) > 0 {
		c.FirstFailure = slices.MinFunc(failures, compareFailures)
		c.Onset = onsetAmong(all)
	}
	if best := bestSpan(all); best != nil {
		c.Bound = best.bound()
	}
	if len(spans) > 0 {
		c.Span = slices.MinFunc(spans, c.compareSpans)
	}
	if verdict == hsb.Undecided {
		c.Missing = append(c.Missing, disagreements...)
	}
	if ifChained == hsb.Undecided {
		c.Missing = append(c.Missing, whatWouldDecide(all, uncovered)...)
	}
	return c
}

// onsetAmong returns the date on which a leak most likely began, as the sharpest series that fails shows it. If that
// has the leak from its first state, a series that starts earlier may show more. It returns "" if none fails.
func onsetAmong(all []*judgedSeries) string {
	type estimate struct {
		series    *judgedSeries
		time      calendar.Time
		isAtStart bool
		blur      float64 // the uncertainty of a failure, times its length
	}
	var estimates []estimate
	for _, s := range all {
		failures := slices.DeleteFunc(s.judgements(), func(j *Judgement) bool { return j.Verdict != hsb.Fail })
		if len(failures) > 0 {
			first := slices.MinFunc(failures, compareFailures)
			time, isAtStart := onsetOf(first)
			estimates = append(estimates, estimate{s, time, isAtStart, first.Uncertainty * first.ends.seconds()})
		}
	}
	if estimates == nil {
		return ""
	}
	best := slices.MinFunc(estimates, func(a, b estimate) int { return cmp.Compare(a.blur, b.blur) })
	if best.isAtStart {
		best = slices.MinFunc(estimates, func(a, b estimate) int { return cmp.Compare(a.time, b.time) })
	}
	return best.series.Date(best.time)
}

// compareFailures puts first the one that ends first, then the shorter, and then the one with more terms.
func compareFailures(a, b *Judgement) int {
	return cmp.Or(
		cmp.Compare(a.ends.to.time, b.ends.to.time),
		cmp.Compare(b.ends.from.time, a.ends.from.time),
		cmp.Compare(len(b.Inputs), len(a.Inputs)),
	)
}

// compareSpans puts first the span that says more about the verdict. Of two that are sharp
// enough that is the longer, and of two that are not it is the sharper.
func (c *QuantityCheck) compareSpans(a, b *Judgement) int {
	weaknesses := func(j *Judgement) []bool { // The gravest comes first.
		return []bool{j.Verdict != c.Verdict, len(j.Inputs) == 0, len(j.Gaps) > 0, j.Uncertainty > c.Tolerance}
	}
	ofB := weaknesses(b)
	for n, aIsWeak := range weaknesses(a) {
		switch {
		case aIsWeak && !ofB[n]:
			return 1
		case !aIsWeak && ofB[n]:
			return -1
		}
	}
	if a.Uncertainty > c.Tolerance {
		return cmp.Compare(a.Uncertainty, b.Uncertainty)
	}
	return cmp.Compare(b.ends.seconds(), a.ends.seconds())
}

// whatWouldDecide lists what each series lacks, for a verdict that is undecided.
func whatWouldDecide(all []*judgedSeries, uncovered field.Period) (gaps []Gap) {
	for _, s := range all {
		verdict, _ := verdictOn(s)
		if verdict == hsb.Pass && s.IsStated() && isOnlyTheModelsWord(all) {
			gaps = ocean.AppendNew(gaps, Gap{
				Term: "fields", Why: "the model's own totals in " + s.Name + " pass, but no budget of its fields does",
				Remedy: "to rely on those totals alone, use --from " + s.Name,
			})
			continue
		}
		if s.IsUnasked && len(s.byInterval) == 0 && len(all) > 1 {
			continue
		}
		if verdict == hsb.Pass {
			gaps = ocean.AppendNew(gaps, Gap{
				Term: "time",
				Why: fmt.Sprintf("%s passes, but nothing that passes covers %s to %s",
					s.Name, s.Date(uncovered.Start), s.Date(uncovered.End)),
				Remedy: "add files for that time, or judge that series alone with --from " + s.Name,
			})
			continue
		}
		gaps = ocean.AppendNew(gaps, gapsOf(s.Gaps.Of(s.quantity))...)
		if s.MayBeCut != nil && s.HasFluxesOf(s.quantity) {
			gaps = ocean.AppendNew(gaps, gapOf(*s.MayBeCut))
		}
		if s.quantity.Family != ocean.Own {
			if len(s.pointsWith(s.quantity)) == 1 {
				gaps = ocean.AppendNew(gaps, oneStateGap(s.Name, s.quantity))
			}
		} else if len(s.byInterval) == 0 && s.Sampling != ocean.Restart {
			gaps = ocean.AppendNew(gaps, limitsOf(s.Series, s.run.Advice, false)...)
		}
		for _, j := range s.byInterval {
			gaps = ocean.AppendNew(gaps, j.Gaps...)
			if s.hasInputsIn(j) && s.verdictIfComplete(j) == hsb.Undecided {
				gaps = ocean.AppendNew(gaps, s.uncertaintySources(j)...)
			}
		}
	}
	if gaps == nil {
		gaps = []Gap{{
			Term: "time", Why: "the intervals that pass do not reach from the first record to the last",
			Remedy: "add the missing files",
		}}
	}
	return joinRoundingGaps(gaps)
}

// hasInputsIn reports whether a judgement has any input, or is of a quantity that is known to need none.
func (s *judgedSeries) hasInputsIn(j *Judgement) bool {
	return len(j.Inputs) > 0 || s.quantity.Family != ocean.Own && j.Known()
}

// uncertaintySources names the parts of an uncertainty that are large enough to keep a verdict undecided.
func (s *judgedSeries) uncertaintySources(j *Judgement) (gaps []Gap) {
	parts, advice := j.Parts, s.run.Advice
	large := min(s.tolerance, j.Uncertainty) / 4
	if parts.Means+parts.Covariance > large {
		gaps = append(gaps, meansGap(advice))
	}
	if parts.Early > large && (!s.Sampling.IsMean() || parts.Early > parts.Means) {
		gaps = append(gaps, earlyGap(advice))
	}
	if parts.Start > large {
		gaps = append(gaps, Gap{
			Term: "budget-start", Why: "nothing says when the restarts' budget began",
			Remedy: "set the step (budget-start: N)",
		})
	}
	// Beside what means lose, their rounding hardly matters, and the snapshots that replace them can have more digits.
	if parts.Rounding <= large || parts.Rounding < parts.Means {
		return gaps
	}
	if water := j.ends.to.state.Water; water != nil && s.quantity.IsVolume() {
		return append(gaps, Gap{Term: "float64", Why: water.Name + " was rounded", Remedy: advice.WriteFloat64})
	}
	if sources, found := s.roundingSources(j.ends, large); found {
		return append(gaps, sources...)
	}
	isBlanked := func(a ocean.Addend) bool { return blankedTraces(j.ends.to, a.Quantity).doubtful > 0 }
	if slices.ContainsFunc(s.quantity.Parts(), isBlanked) {
		return append(gaps, Gap{
			Term: "restarts", Why: "the output leaves out traces of ice and snow, which may explain the residual",
			Remedy: "give the restarts of the ice too",
		})
	}
	return append(gaps, Gap{
		Term: "tolerance", Why: "the residual is within float64's round-off of the tolerance",
		Remedy: "choose another " + s.quantity.ToleranceFlag(),
	})
}
