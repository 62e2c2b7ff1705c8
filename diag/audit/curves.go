package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// section takes the means of each level from the series' profile.
func (s *summedSeries) section() *Section {
	section := &Section{Source: s.Name, Calendar: s.Calendar.String()}
	var parts []int // of the levels that have water
	for k, level := range s.division.Profile.Layers {
		if !math.IsNaN(level.Depth) {
			section.Depths = append(section.Depths, level.Depth)
			parts = append(parts, s.division.Profile.Part(k, 0))
		}
	}
	for _, p := range s.points {
		section.Times = append(section.Times, s.Date(p.time))
	}
	for _, q := range s.Quantities.WithTracers() {
		tracer := SectionTracer{Name: q.Tracer.Name, Quantity: q.Name, Units: string(q.Tracer.Units)}
		if s.Has(q) {
			tracer.Means = s.meansOf(q, parts)
		}
		section.Tracers = append(section.Tracers, tracer)
	}
	return section
}

// meansOf returns, for each point, the mean of a tracer in each of some parts.
func (s *summedSeries) meansOf(q *ocean.Quantity, parts []int) [][]float64 {
	means := make([][]float64, len(s.points))
	for n, p := range s.points {
		for _, part := range parts {
			contents := p.Parts[part]
			means[n] = append(means[n], contents.Of(q).Cells.Div(contents.Volume.Cells.Hi).Hi)
		}
	}
	return means
}

// mostCurvePoints is how many times a drift is given at, besides its start and the ends of its first failure.
const mostCurvePoints = 600

// driftCurve follows a quantity through one span.
func driftCurve(all []*summedSeries, q *ocean.Quantity, c *Check) Drift {
	verdict := c.Quantities[q.Index]
	s, span := spanToDraw(all, verdict, c.Series)
	units, secondsPerUnit := q.Rate.Units.OverTime()
	d := Drift{
		Quantity: q.Name, Source: s.Name, Calendar: s.Calendar.String(), Units: string(units),
		InputsUnknown: !span.Known(),
	}
	start := span.ends.from
	add := func(p *point, b Balance) {
		elapsed := (p.time - start.time).Seconds() / secondsPerUnit
		d.Times = append(d.Times, s.Date(p.time))
		if d.InputsUnknown {
			d.Values = append(d.Values, b.Change*elapsed)
			return
		}
		d.Values = append(d.Values, b.Residual*elapsed)
		d.Uncertainty = append(d.Uncertainty, b.Uncertainty*elapsed)
		d.Tolerance = append(d.Tolerance, verdict.Tolerance*elapsed)
	}
	add(start, Balance{})
	points, failure := s.pointsIn(span), verdict.FirstFailure
	stride := (len(points) + mostCurvePoints - 1) / mostCurvePoints
	for n, p := range points {
		marksFailure := failure != nil && (p == failure.ends.from || p == failure.ends.to)
		if marksFailure || (len(points)-1-n)%stride == 0 {
			add(p, s.balance(interval{start, p}, q))
		}
	}
	return d
}

// spanToDraw returns the span behind a verdict, or else one that is as good and has more records.
func spanToDraw(all []*summedSeries, verdict QuantityCheck, checks []SeriesCheck) (*summedSeries, *Judgement) {
	best := verdict.Span
	series := all[slices.IndexFunc(all, func(s *summedSeries) bool { return s.Name == best.Source })]
	for n, check := range checks {
		for _, span := range check.Spans {
			isAsGood := span.Quantity == best.Quantity && span.Verdict == best.Verdict &&
				span.Known() == best.Known() && span.Uncertainty <= max(best.Uncertainty, verdict.Tolerance)
			if isAsGood && len(all[n].pointsIn(span)) > len(series.pointsIn(best)) {
				series, best = all[n], span
			}
		}
	}
	return series, best
}

// pointsIn returns the points after the start of a span, up to and including its end.
func (s *summedSeries) pointsIn(span *Judgement) []*point {
	isOutside := func(p *point) bool { return p.time <= span.ends.from.time || p.time > span.ends.to.time }
	return slices.DeleteFunc(slices.Clone(s.points), isOutside)
}
