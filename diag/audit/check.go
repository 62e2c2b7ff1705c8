package audit

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Check is the verdict on a run, with the figures behind it.
type Check struct {
	Verdict hsb.Verdict `json:"verdict"`
	Causes  []string    `json:"causes"`
	// Summary has the budget of each simulation and quantity that has two states or more.
	Summary    []Summary       `json:"summary"`
	Quantities []QuantityCheck `json:"quantities"`
	Series     []SeriesCheck   `json:"series"`
	// NotChecked names what lies among the files but is outside the verdict, such as a nest.
	NotChecked []string   `json:"not_checked"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// A QuantityCheck is the verdict on one quantity, such as heat.
type QuantityCheck struct {
	Quantity  string      `json:"quantity"`
	Verdict   hsb.Verdict `json:"verdict"`
	Units     string      `json:"units"`
	Tolerance float64     `json:"tolerance"`
	// Bound is the largest mean leak that the files allow, over the span of the [Summary].
	// It is nil if an input is missing.
	Bound *float64 `json:"bound,omitempty"`
	// Onset is the date on which a failing leak most likely began.
	Onset string `json:"onset,omitempty"`
	// FirstFailure is the failing interval or window that ends first.
	FirstFailure *Judgement `json:"first_failure,omitempty"`
	// Span is the one that says most, of the spans of all series.
	Span   *Judgement `json:"span,omitempty"`
	Causes []string   `json:"causes"`
	// Missing says what would decide a verdict that is undecided.
	Missing []Gap `json:"missing"`
}

// A SeriesCheck is every judgement on one series.
type SeriesCheck struct {
	Name string `json:"name"`
	// Verdicts holds the verdict on each quantity, over the series' own time.
	Verdicts  map[string]hsb.Verdict `json:"verdicts"`
	Intervals []*Judgement           `json:"intervals"`
	// Spans are the longest runs of intervals that lack the same inputs. Only the first and
	// the last state count in a span, so its uncertainty is smaller and a slow leak shows.
	Spans []*Judgement `json:"spans"`
	// Windows are the parts of a span in which the ocean gains or loses most, if they fail although no interval does.
	Windows []*Judgement `json:"windows,omitempty"`
}

// An Interval is the time between two states of a series.
type Interval struct {
	Source    string `json:"source"`
	Start     string `json:"interval_start"`
	End       string `json:"interval_end"`
	StartStep *int   `json:"start_step,omitempty"`
	EndStep   *int   `json:"end_step,omitempty"`
}

func (s *summedSeries) describe(in interval) Interval {
	stepOf := func(p *point) *int {
		if p.step == ocean.NoStep {
			return nil
		}
		return new(p.step)
	}
	return Interval{
		Source: s.Name, Start: s.Date(in.from.time), End: s.Date(in.to.time),
		StartStep: stepOf(in.from), EndStep: stepOf(in.to),
	}
}

// A Judgement is the verdict on one quantity over one interval.
type Judgement struct {
	Quantity string `json:"quantity"`
	Interval
	Balance
	Verdict hsb.Verdict `json:"verdict"`

	ends      interval
	span      *Judgement   // that it lies in, which may be itself
	intervals []*Judgement // of a span; nil for any other
}

// Check judges whether the run conserves.
func (a *Audit) Check(ctx context.Context) (*Check, error) {
	all, err := a.sumAll(ctx, func(*ocean.Series) extras { return extras{} })
	if err != nil {
		return nil, err
	}
	return a.check(ctx, all)
}

func (a *Audit) check(ctx context.Context, all []*summedSeries) (*Check, error) {
	warnOfEarlyEnd(a.run, all)
	c := &Check{Verdict: hsb.Pass, Causes: []string{}, Summary: []Summary{}, Provenance: a.Provenance()}
	for _, s := range all {
		c.Series = append(c.Series, SeriesCheck{
			Name: s.Name, Verdicts: map[string]hsb.Verdict{}, Intervals: []*Judgement{}, Spans: []*Judgement{},
		})
	}
	for _, q := range a.run.Quantities {
		var judged []*judgedSeries
		for n, s := range all {
			j := judgeSeries(s, q, q.ToleranceIn(a.settings))
			if s.Nest == all[0].Nest {
				judged = append(judged, j)
			}
			series := &c.Series[n]
			series.Intervals = append(series.Intervals, j.byInterval...)
			series.Spans = append(series.Spans, j.bySpan...)
			series.Windows = append(series.Windows, j.byWindow...)
			series.Verdicts[q.Name], _ = verdictOn(j)
		}
		c.Summary = append(c.Summary, summarise(judged)...)
		result, judged := concludeWorst(judged)
		causes, err := findCauses(ctx, a.summer, judged, result.Verdict)
		if err != nil {
			return nil, err
		}
		result.Causes = causes
		c.Quantities = append(c.Quantities, result)
		c.Causes = append(c.Causes, causes...)
		c.Verdict = c.Verdict.Worse(result.Verdict)
	}
	c.NotChecked = appendNew([]string{}, slices.Concat(a.run.NotChecked, unjudgedSimulations(all, c.Series))...)
	c.Warnings = a.Warnings()
	return c, nil
}
