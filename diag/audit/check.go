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
	// Regions has the verdict on each region of the settings, and on each nest, that has transports.
	Regions []*RegionCheck `json:"regions,omitempty"`
	// Request is nil unless the verdict is undecided, and the model's output is asked for in lines of text.
	Request *Lines `json:"request,omitempty"`

	// NotChecked names what lies among the files but is outside the verdict, such as the sea ice.
	NotChecked []string   `json:"not_checked"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// Missing says what would decide the quantities that are undecided. Variables that were rounded alike are named
// together.
func (c *Check) Missing() (gaps []Gap) {
	for _, q := range c.Quantities {
		gaps = ocean.AppendNew(gaps, q.Missing...)
	}
	return joinRoundingGaps(gaps)
}

// A RegionCheck is the verdict on one part of the ocean, with the transports through its edges among the inputs.
type RegionCheck struct {
	Name       string          `json:"name"`
	Verdict    hsb.Verdict     `json:"verdict"`
	Summary    []Summary       `json:"summary"`
	Quantities []QuantityCheck `json:"quantities"`
	Series     []SeriesCheck   `json:"series"`

	series []*summedSeries
}

// A QuantityCheck is the verdict on one quantity, such as heat.
type QuantityCheck struct {
	Quantity  string      `json:"quantity"`
	Verdict   hsb.Verdict `json:"verdict"`
	Units     string      `json:"units"`
	Tolerance float64     `json:"tolerance"`
	// YearlyShare is the tolerance of a passive tracer, as a share of its inventory in a year.
	YearlyShare *float64 `json:"tolerance_share_yr,omitempty"`
	// Region is "" unless the verdict is on only a part of the ocean, such as its interior.
	Region string `json:"region,omitempty"`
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
	Name   string `json:"name"`
	Region string `json:"region,omitempty"`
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
	Region    string `json:"region,omitempty"` // "" for the whole ocean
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
		Source: s.Name, Region: s.Region.Name, Start: s.Date(in.from.time), End: s.Date(in.to.time),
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

// Check judges whether the run conserves. If its edges are open, the verdict is on its interior. Any regions of
// the settings and any nests are judged too, if the files have the transports through their edges.
func (a *Audit) Check(ctx context.Context) (*Check, error) {
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	return (&checker{Audit: a}).check(ctx)
}

// judgeEach judges one quantity in each of some series.
func (a *Audit) judgeEach(all []*summedSeries, q *ocean.Quantity) (judged []*judgedSeries) {
	for _, s := range all {
		judged = append(judged, judgeSeries(s, q, q.ToleranceIn(a.settings)))
	}
	return judged
}

// thoseThatCount leaves out the series that are not meant to have a quantity, unless that is all of them.
func thoseThatCount(all []*judgedSeries) []*judgedSeries {
	counted := slices.DeleteFunc(slices.Clone(all), func(s *judgedSeries) bool {
		if s.quantity.Family == ocean.Own {
			return s.OnlyPassive
		}
		return !s.Has(s.quantity)
	})
	if len(counted) == 0 {
		return all
	}
	return counted
}

// judgeTogether gives the verdict on some series that are all of one grid, and of the same part of that.
func (a *Audit) judgeTogether(ctx context.Context, all []*summedSeries) (*RegionCheck, error) {
	c := &RegionCheck{Name: all[0].Region.Name, Verdict: hsb.Pass, Summary: []Summary{}, series: all}
	for _, s := range all {
		c.Series = append(c.Series, SeriesCheck{
			Name: s.Name, Region: s.Region.Name,
			Verdicts: map[string]hsb.Verdict{}, Intervals: []*Judgement{}, Spans: []*Judgement{},
		})
	}
	for _, q := range a.run.Quantities.Judged() {
		judged := a.judgeEach(all, q)
		for n, j := range judged {
			series := &c.Series[n]
			series.Intervals = append(series.Intervals, j.byInterval...)
			series.Spans = append(series.Spans, j.bySpan...)
			series.Windows = append(series.Windows, j.byWindow...)
			if q.Family == ocean.Own || j.Has(q) {
				series.Verdicts[q.Name], _ = verdictOn(j)
			}
		}
		judged = thoseThatCount(judged)
		c.Summary = append(c.Summary, summarise(judged)...)
		result, judged := concludeWorst(judged)
		causes, err := findCauses(ctx, a.summer, judged, result.Verdict)
		if err != nil {
			return nil, err
		}
		result.Causes, result.Region = causes, c.Name
		c.Quantities = append(c.Quantities, result)
		c.Verdict = c.Verdict.Worse(result.Verdict)
	}
	return c, nil
}
