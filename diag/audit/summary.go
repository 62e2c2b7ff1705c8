package audit

import (
	"cmp"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Summary is the budget of one quantity over as much of one simulation as the files allow, and as sharply. Its
// numbers are rates, as in a [Balance].
type Summary struct {
	Simulation string `json:"simulation,omitempty"` // "" if the files hold only one
	Quantity   string `json:"quantity"`
	Units      string `json:"units"`
	Interval
	Change float64 `json:"change"`
	Input  float64 `json:"input"` // of the terms that are there
	// Residual is what those terms leave of the change. It holds any that are missing.
	Residual    float64 `json:"residual"`
	Uncertainty float64 `json:"uncertainty"`
	// Bound is the largest mean leak that the files allow. It is nil if an input is missing.
	Bound *float64 `json:"bound,omitempty"`
	// Onset is the date on which a leak most likely began, or "" unless the simulation fails.
	Onset string `json:"onset,omitempty"`
	// Terms names those that are there. Lacking names those that are known to be missing.
	Terms   []string `json:"terms"`
	Lacking []string `json:"lacking"`
	// MayLack says that nothing shows the terms to be complete, though none is known to be missing.
	MayLack bool `json:"may_lack"`
	// Holder says what gained or lost the quantity, if that is not the ocean.
	Holder string `json:"holder,omitempty"`
	// Share is the residual over the whole span, as a share of the inventory. Only a passive tracer has it.
	Share *float64 `json:"share_of_inventory,omitempty"`
}

// summaryOf returns the summaries of some series, for the outermost grid among them.
func (a *Audit) summaryOf(all []*summedSeries) (summaries []Summary) {
	outermost := slices.DeleteFunc(slices.Clone(all), func(s *summedSeries) bool { return s.Nest != all[0].Nest })
	for _, q := range a.run.Quantities.Judged() {
		summaries = append(summaries, summarise(thoseThatCount(a.judgeEach(outermost, q)))...)
	}
	return summaries
}

// summarise takes the series of one quantity, and gives a summary for each simulation.
func summarise(all []*judgedSeries) (summaries []Summary) {
	for _, group := range bySimulation(all) {
		span := bestSpan(group)
		if span == nil || !span.ends.to.showsChangeIn(group[0].quantity) {
			continue
		}
		summary := Summary{
			Simulation: group[0].Simulation, Quantity: span.Quantity, Units: group[0].quantity.Rate.Units.Text(),
			Interval: span.Interval, Change: span.Change, Input: span.Input, Residual: span.Residual,
			Uncertainty: span.Uncertainty, Bound: span.bound(), MayLack: span.Known() && len(span.Gaps) > 0,
			Onset: onsetAmong(group), Terms: []string{}, Lacking: []string{},
		}
		summary.describeQuantity(group[0], span)
		for _, input := range span.Inputs {
			summary.Terms = append(summary.Terms, input.Name)
		}
		for _, gap := range span.certainGaps() {
			summary.Lacking = ocean.AppendNew(summary.Lacking, gap.Term)
		}
		summaries = append(summaries, summary)
	}
	return summaries
}

// describeQuantity fills in what is particular to a quantity that is not the ocean's own.
func (s *Summary) describeQuantity(series *judgedSeries, span *Judgement) {
	switch q := series.quantity; {
	case q.IsHeld:
		s.Holder = "the ice"
	case !q.IsInCells():
		s.Holder = "the ocean with its ice"
	case q.YearlyShare != nil:
		from, to := span.ends.from.amount(q).Hi, span.ends.to.amount(q).Hi
		if inventory := max(math.Abs(from), math.Abs(to)); inventory > 0 {
			s.Share = new(less(span.ends.change(q), span.inputAmount).Hi / inventory)
		}
	}
}

// bestSpan returns the span of some series that says most of the whole run, or nil. It is the sharpest of those that
// have the most complete inputs, and of those that are at least half as long as the longest of them.
func bestSpan(all []*judgedSeries) *Judgement {
	var spans []*Judgement
	for _, s := range all {
		spans = append(spans, s.bySpan...)
	}
	prefer := func(isGood func(j *Judgement) bool) {
		if slices.ContainsFunc(spans, isGood) {
			spans = slices.DeleteFunc(spans, func(j *Judgement) bool { return !isGood(j) })
		}
	}
	prefer(func(j *Judgement) bool { return j.Known() })
	prefer(func(j *Judgement) bool { return len(j.Inputs) > 0 })
	prefer(func(j *Judgement) bool { return j.ends.to.state.Stated == nil || j.Verdict == hsb.Fail })
	if spans == nil {
		return nil
	}
	byLength := func(a, b *Judgement) int { return cmp.Compare(a.ends.seconds(), b.ends.seconds()) }
	longest := slices.MaxFunc(spans, byLength)
	prefer(func(j *Judgement) bool { return j.ends.seconds() >= longest.ends.seconds()/2 })
	return slices.MinFunc(spans, func(a, b *Judgement) int {
		return cmp.Or(cmp.Compare(len(a.Gaps), len(b.Gaps)), cmp.Compare(a.Uncertainty, b.Uncertainty))
	})
}

// bound returns abs(residual) + uncertainty, or nil if an input is missing.
func (b *Balance) bound() *float64 {
	if !b.Known() {
		return nil
	}
	return new(math.Abs(b.Residual) + b.Uncertainty)
}
