package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Check is the verdict on a run, with the figures behind it.
type Check struct {
	Verdict    hsb.Verdict     `json:"verdict"`
	Causes     []string        `json:"causes"`
	Quantities []QuantityCheck `json:"quantities"`
	Series     []SeriesCheck   `json:"series"`
	Warnings   []string        `json:"warnings"`
	Provenance Provenance      `json:"provenance"`
}

// A QuantityCheck is the verdict on heat, salt or volume.
type QuantityCheck struct {
	Quantity  string      `json:"quantity"`
	Verdict   hsb.Verdict `json:"verdict"`
	Units     string      `json:"units"`
	Tolerance float64     `json:"tolerance"`
	// FirstFailure is the failing interval that ends first.
	FirstFailure *Judgement `json:"first_failure,omitempty"`
	// Span is the most telling of the whole spans.
	Span   *Judgement `json:"span,omitempty"`
	Causes []string   `json:"causes"`
	// Missing says what would decide an undecided verdict.
	Missing []Gap `json:"missing"`
}

// A SeriesCheck is every judgement on one series.
type SeriesCheck struct {
	Name string `json:"name"`
	// Verdicts is by quantity, over the series' own time.
	Verdicts  map[string]hsb.Verdict `json:"verdicts"`
	Intervals []*Judgement           `json:"intervals"`
	Spans     []*Judgement           `json:"spans"`
}

// An Interval is the time between two states of a series.
type Interval struct {
	Source    string `json:"source"`
	Start     string `json:"interval_start"`
	End       string `json:"interval_end"`
	StartStep *int   `json:"start_step,omitempty"`
	EndStep   *int   `json:"end_step,omitempty"`
}

func (b *book) describe(in interval) Interval {
	step := func(p *point) *int {
		if p.step == model.NoStep {
			return nil
		}
		return &p.step
	}
	return Interval{b.Name, b.Date(in.from.time), b.Date(in.to.time), step(in.from), step(in.to)}
}

// A Judgement is the verdict on one quantity over one interval.
type Judgement struct {
	Quantity string `json:"quantity"`
	Interval
	Balance
	Verdict hsb.Verdict `json:"verdict"`

	in interval
}

// exceeds reports whether the residual would fail, were its inputs complete.
func (j *Judgement) exceeds(tolerance float64) bool {
	return hsb.Judge(j.Residual, j.Uncertainty, tolerance) == hsb.Fail
}

// A trial is the judging of one quantity in one book.
type trial struct {
	*book
	q                model.Quantity
	tolerance        float64
	intervals, spans []*Judgement
}

func tolerances(s namelist.Settings) amounts {
	all := ratesByQuantity(hsb.DefaultTolerance())
	for q, set := range []*float64{s.HeatTol, s.SaltTol, s.VolumeTol} {
		if set != nil {
			all[q] = *set
		}
	}
	return all
}

func (t *trial) judge(in interval) *Judgement {
	j := &Judgement{Quantity: t.q.String(), Interval: t.describe(in), Balance: t.balance(in, t.q), Verdict: hsb.Undecided, in: in}
	if len(j.Gaps) == 0 {
		j.Verdict = hsb.Judge(j.Residual, j.Uncertainty, t.tolerance)
	}
	return j
}

// newTrial judges each interval, and each longest chain of them that lacks the
// same inputs: over such a span the errors of the states in between drop out.
func newTrial(b *book, q model.Quantity, tolerance float64) *trial {
	t := &trial{book: b, q: q, tolerance: tolerance}
	if !b.points[0].has(q) {
		return t
	}
	for _, in := range b.intervals() {
		t.intervals = append(t.intervals, t.judge(in))
	}
	for rest := t.intervals; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].in.from == rest[n-1].in.to && slices.Equal(rest[n].Gaps, rest[0].Gaps) && rest[n-1].in.timed() {
			n++
		}
		t.spans, rest = append(t.spans, t.judge(interval{rest[0].in.from, rest[n-1].in.to})), rest[n:]
	}
	return t
}

func (t *trial) all() []*Judgement { return slices.Concat(t.intervals, t.spans) }

// Check judges whether the run conserves.
func (a *Audit) Check(ctx context.Context) (*Check, error) {
	books, err := a.keepBooks(ctx, extras{})
	if err != nil {
		return nil, err
	}
	return a.check(ctx, books)
}

// warnOfEarlyEnd says so if every series that knows its steps was due another record.
func (a *Audit) warnOfEarlyEnd(books []*book) {
	reached := model.NoStep
	for _, b := range books {
		n := len(b.points) - 1
		last, spacing := b.points[n].step, 1
		if n > 0 && b.Sampling != model.Restart {
			spacing = last - b.points[n-1].step
		}
		if reached = max(reached, last); last != model.NoStep && last+spacing > a.run.LastStep {
			return
		}
	}
	if reached != model.NoStep {
		a.warn("the files end at step %d, but the namelist runs to %d (nn_itend), so the verdict is on part of the run; check that the model finished", reached, a.run.LastStep)
	}
}

func (a *Audit) check(ctx context.Context, books []*book) (c *Check, err error) {
	a.warnOfEarlyEnd(books)
	c = &Check{Verdict: hsb.Pass, Causes: []string{}, Provenance: a.Provenance()}
	for _, b := range books {
		c.Series = append(c.Series, SeriesCheck{b.Name, map[string]hsb.Verdict{}, []*Judgement{}, []*Judgement{}})
	}
	for q := range model.NumQuantities {
		var trials []*trial
		for n, b := range books {
			t, s := newTrial(b, q, tolerances(a.settings)[q]), &c.Series[n]
			s.Intervals, s.Spans = append(s.Intervals, t.intervals...), append(s.Spans, t.spans...)
			s.Verdicts[q.String()], _ = verdictOn([]*trial{t})
			trials = append(trials, t)
		}
		result := conclude(trials)
		if result.Causes, err = a.findCauses(ctx, trials, result.Verdict); err != nil {
			return nil, err
		}
		c.Quantities, c.Causes, c.Verdict = append(c.Quantities, result), append(c.Causes, result.Causes...), c.Verdict.Worse(result.Verdict)
	}
	c.Warnings = a.Warnings()
	return c, nil
}

// verdictOn fails if anything fails, and passes if passing intervals reach from
// the first record to the last. Otherwise it also returns the first stretch of
// time that none covers. A mean is reached anywhere in its period.
func verdictOn(trials []*trial) (hsb.Verdict, model.Period) {
	first, last := calendar.Time(math.MaxInt64), calendar.Time(math.MinInt64)
	var passed []model.Period
	for _, t := range trials {
		for _, j := range t.all() {
			switch j.Verdict {
			case hsb.Fail:
				return hsb.Fail, model.Period{}
			case hsb.Pass:
				passed = append(passed, j.in.period())
			}
			if t.Sampling == model.Restart {
				first = min(first, j.in.from.time)
			}
		}
		if t.Dated {
			first, last = min(first, t.points[0].state.Period.End), max(last, t.points[len(t.points)-1].time)
		}
	}
	slices.SortFunc(passed, func(a, b model.Period) int { return cmp.Compare(a.Start, b.Start) })
	reached := first
	for _, p := range passed {
		if p.Start > reached+slack {
			return hsb.Undecided, model.Period{Start: reached, End: p.Start}
		}
		reached = max(reached, p.End)
	}
	if passed == nil || reached < last-slack {
		return hsb.Undecided, model.Period{Start: reached, End: last}
	}
	return hsb.Pass, model.Period{}
}

func conclude(trials []*trial) QuantityCheck {
	q, tolerance := trials[0].q, trials[0].tolerance
	verdict, open := verdictOn(trials)
	c := QuantityCheck{Quantity: q.String(), Verdict: verdict, Units: keys.RateUnits[q], Tolerance: tolerance, Missing: []Gap{}}
	var failures, spans []*Judgement
	for _, t := range trials {
		spans = append(spans, t.spans...)
		failures = append(failures, slices.DeleteFunc(t.all(), func(j *Judgement) bool { return j.Verdict != hsb.Fail })...)
	}
	if len(failures) > 0 {
		c.FirstFailure = slices.MinFunc(failures, func(a, b *Judgement) int {
			return cmp.Or(cmp.Compare(a.in.to.time, b.in.to.time), cmp.Compare(b.in.from.time, a.in.from.time), cmp.Compare(len(b.Inputs), len(a.Inputs)))
		})
	}
	if len(spans) > 0 {
		c.Span = slices.MinFunc(spans, func(a, b *Judgement) int {
			rank := func(j *Judgement) []bool {
				return []bool{j.Verdict != verdict, len(j.Inputs) == 0, len(j.Gaps) > 0, j.Uncertainty > tolerance}
			}
			for n, worse := range rank(a) {
				if worse != rank(b)[n] {
					return map[bool]int{true: 1, false: -1}[worse]
				}
			}
			if a.Uncertainty > tolerance {
				return cmp.Compare(a.Uncertainty, b.Uncertainty)
			}
			return cmp.Compare(b.in.period().Seconds(), a.in.period().Seconds())
		})
	}
	if verdict == hsb.Undecided {
		c.Missing = whatWouldDecide(trials, open)
	}
	return c
}

// whatWouldDecide lists what is wanting in the series that have not passed.
func whatWouldDecide(trials []*trial, open model.Period) (gaps []Gap) {
	add := func(more ...Gap) { gaps = withNew(gaps, more...) }
	for _, t := range trials {
		if verdict, _ := verdictOn([]*trial{t}); verdict == hsb.Pass {
			add(Gap{
				Term: "time", Why: fmt.Sprintf("%s passes, but nothing that passes covers %s to %s", t.Name, t.Date(open.Start), t.Date(open.End)),
				Remedy: "add files for that time, or judge that series alone with --from " + t.Name,
			})
			continue
		}
		add(gapsOf(t.Gaps[t.q]...)...)
		if len(t.intervals) == 0 && t.Sampling != model.Restart {
			add(coarseness(t.Series, false)...)
		}
		for _, j := range t.intervals {
			if add(j.Gaps...); j.Verdict == hsb.Undecided && len(j.Inputs) > 0 {
				add(t.obscurities(j)...)
			}
		}
	}
	if gaps == nil {
		add(Gap{Term: "time", Why: "the intervals that pass do not reach from the first record to the last", Remedy: "add the missing files"})
	}
	return gaps
}

// obscurities names the parts of an uncertainty that stand in the way.
func (t *trial) obscurities(j *Judgement) (gaps []Gap) {
	if hsb.Judge(j.Residual, j.Uncertainty, t.tolerance) != hsb.Undecided {
		return nil
	}
	p, matters := j.Parts, min(t.tolerance, j.Uncertainty)/4
	if p.Means+p.Covariance > matters {
		gaps = append(gaps, gapMeans)
	}
	if p.Early > matters {
		gaps = append(gaps, gapEarly)
	}
	if p.Start > matters {
		gaps = append(gaps, Gap{Term: "budget-start", Why: "nothing says when the restarts' budget began", Remedy: "set the step (budget-start: N)"})
	}
	stored := j.in.to.rounding.worst[t.q] > 0 || slices.ContainsFunc(t.inflows, func(f *inflow) bool { return f.records[0].rounding > 0 })
	if p.Rounding > matters && stored {
		gaps = append(gaps, gapRounding)
	} else if p.Rounding > matters {
		gaps = append(gaps, Gap{
			Term: "tolerance", Why: "the residual is within float64's round-off of the tolerance", Remedy: fmt.Sprintf("choose another --%s-tol", t.q),
		})
	}
	return gaps
}
