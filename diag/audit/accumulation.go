package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// accumulations follows a quantity through one span of each simulation. That of the verdict comes first.
func accumulations(all []*summedSeries, q *ocean.Quantity, c *RegionCheck) (curves []Accumulation) {
	verdict := c.Quantities[slices.IndexFunc(c.Quantities, func(v QuantityCheck) bool { return v.Quantity == q.Name })]
	if verdict.Span == nil {
		return nil
	}
	simulations := []string{seriesNamed(all, verdict.Span.Source).Simulation}
	for _, s := range all {
		simulations = ocean.AppendNew(simulations, s.Simulation)
	}
	for n, simulation := range simulations {
		spans := spansOfSimulation(all, c.Series, simulation, q)
		best := verdict.Span
		if n > 0 {
			best = mostTelling(spans, c.Summary)
		}
		if best != nil {
			span := spanToDraw(all, best, spans, verdict.Tolerance)
			curves = append(curves, seriesNamed(all, span.Source).accumulate(q, span, verdict))
		}
	}
	return curves
}

func seriesNamed(all []*summedSeries, name string) *summedSeries {
	return all[slices.IndexFunc(all, func(s *summedSeries) bool { return s.Name == name })]
}

// spansOfSimulation returns the spans of a quantity in one simulation.
func spansOfSimulation(
	all []*summedSeries, checks []SeriesCheck, simulation string, q *ocean.Quantity,
) (spans []*Judgement) {
	for n, s := range all {
		for _, span := range checks[n].Spans {
			if s.Simulation == simulation && span.Quantity == q.Name {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// mostTelling returns the first of some spans that fails, or else the one that a summary is of, or else nil.
func mostTelling(spans []*Judgement, summaries []Summary) *Judgement {
	isSummarised := func(span *Judgement) bool {
		return slices.ContainsFunc(summaries, func(s Summary) bool {
			return s.Quantity == span.Quantity && s.Source == span.Source && s.Start == span.Start && s.End == span.End
		})
	}
	at := slices.IndexFunc(spans, func(span *Judgement) bool { return span.Verdict == hsb.Fail })
	if at < 0 {
		at = slices.IndexFunc(spans, isSummarised)
	}
	if at < 0 {
		return nil
	}
	return spans[at]
}

// spanToDraw returns the best span, or else another that is as good and has more records.
func spanToDraw(all []*summedSeries, best *Judgement, others []*Judgement, tolerance float64) *Judgement {
	records := func(span *Judgement) int { return len(seriesNamed(all, span.Source).pointsIn(span)) }
	for _, span := range others {
		isAsGood := span.Verdict == best.Verdict && span.Known() == best.Known() &&
			(len(span.Inputs) > 0 || len(best.Inputs) == 0) && span.Uncertainty <= max(best.Uncertainty, tolerance)
		if isAsGood && records(span) > records(best) {
			best = span
		}
	}
	return best
}

// pointsIn returns the points after the start of a span, up to and including its end.
func (s *summedSeries) pointsIn(span *Judgement) []*point {
	isOutside := func(p *point) bool { return p.time <= span.ends.from.time || p.time > span.ends.to.time }
	return slices.DeleteFunc(s.pointsWith(s.Quantities.Named(span.Quantity)), isOutside)
}

// certainGaps returns what is known to be left out of a balance.
func (b *Balance) certainGaps() []Gap {
	return slices.DeleteFunc(slices.Clone(b.Gaps), func(g Gap) bool { return !g.Certain })
}

// A reachedPoint is a point of a span, with the amount that has entered since the span's start.
type reachedPoint struct {
	*point
	input mpp.DoubleDouble
}

// inputsThrough adds up the input along a span. It leaves out each point at which other terms are known
// than over the whole span, such as a daily snapshot within a five-day mean of a flux.
func (s *summedSeries) inputsThrough(q *ocean.Quantity, span *Judgement) (reached []reachedPoint) {
	last, missing := reachedPoint{point: span.ends.from}, span.certainGaps()
	sameTerm := func(a, b Gap) bool { return a.Term == b.Term }
	for _, p := range s.pointsIn(span) {
		b := s.balance(interval{last.point, p}, q)
		if p == span.ends.to || slices.EqualFunc(b.certainGaps(), missing, sameTerm) {
			last = reachedPoint{p, mpp.Total(last.input, b.inputAmount)}
			reached = append(reached, last)
		}
	}
	return reached
}

// mostUncertainties is at how many times an accumulation has an uncertainty, besides its start and the
// ends of its first failure. Each takes a sum over all the records before it.
const mostUncertainties = 600

// accumulate follows a quantity through one span.
func (s *summedSeries) accumulate(q *ocean.Quantity, span *Judgement, verdict QuantityCheck) Accumulation {
	units, secondsPerUnit := q.Rate.Units.OverTime()
	a := Accumulation{
		Quantity: q.Name, Source: s.Name, Calendar: s.Calendar.String(), Units: string(units),
		Missing: span.certainGaps(),
		Doubts:  slices.DeleteFunc(slices.Clone(span.Gaps), func(g Gap) bool { return g.Certain }),
	}
	start := span.ends.from
	add := func(p *point, rates Balance) {
		elapsed := (p.time - start.time).Seconds() / secondsPerUnit
		a.Times = append(a.Times, s.Date(p.time))
		a.Change = append(a.Change, rates.Change*elapsed)
		if span.Known() || len(span.Inputs) > 0 {
			a.Input = append(a.Input, rates.Input*elapsed)
			a.Residual = append(a.Residual, rates.Residual*elapsed)
		}
		if span.Known() {
			a.Uncertainty = append(a.Uncertainty, rates.Uncertainty*elapsed)
			a.Tolerance = append(a.Tolerance, verdict.Tolerance*elapsed)
		}
	}
	add(start, Balance{})
	points, failure := s.inputsThrough(q, span), verdict.FirstFailure
	stride := (len(points) + mostUncertainties - 1) / mostUncertainties
	for n, p := range points {
		in := interval{start, p.point}
		marksFailure := failure != nil && (p.point == failure.ends.from || p.point == failure.ends.to)
		if span.Known() && (marksFailure || (len(points)-1-n)%stride == 0) {
			add(p.point, s.balance(in, q))
			continue
		}
		change := in.change(q)
		add(p.point, Balance{
			Change: s.rateOver(in, q, change), Input: s.rateOver(in, q, p.input),
			Residual: s.rateOver(in, q, less(change, p.input)), Uncertainty: math.NaN(),
		})
	}
	return a
}

// drift returns the residual at the times that have an uncertainty or, if an input is missing, the change.
func (a *Accumulation) drift() Drift {
	d := Drift{Quantity: a.Quantity, Source: a.Source, Calendar: a.Calendar, Units: a.Units}
	if a.Uncertainty == nil {
		d.InputsUnknown, d.Times, d.Values = true, slices.Clone(a.Times), slices.Clone(a.Change)
		return d
	}
	for n, uncertainty := range a.Uncertainty {
		if !math.IsNaN(uncertainty) {
			d.Times = append(d.Times, a.Times[n])
			d.Values = append(d.Values, a.Residual[n])
			d.Uncertainty = append(d.Uncertainty, uncertainty)
			d.Tolerance = append(d.Tolerance, a.Tolerance[n])
		}
	}
	return d
}
