package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/plotted"
)

// A Review is all that a report shows of a run. Only [Audit.Review] can make one, as
// it also holds the data of the figures.
type Review struct {
	Check      *Check
	Result     *Result // with any regions and layers
	Inspection *Inspection
	Location   *Location // with no quantities if there are no transports
	Warnings   []string

	figures
}

type figures = plotted.Holder

// plot keeps those fields of a map that are drawn.
func (m *Map) plot() *plotted.Map {
	p := &plotted.Map{Source: m.Source, Time: m.Time, Start: m.Start, End: m.End, Grid: m.Grid}
	for q := range model.Volume {
		p.Content[q], p.Change[q], p.Residual[q] = m.Field(keys.MapContent[q]), m.Field(keys.MapChange[q]), m.Field(keys.Residual[q])
	}
	return p
}

// Review runs everything, reading the states once; twice if there are transports.
func (a *Audit) Review(ctx context.Context) (r *Review, err error) {
	if len(a.run.Series) == 0 {
		return nil, a.run.NoSeries(a.paths)
	}
	plots := &plotted.Data{Paths: a.paths}
	r = &Review{figures: plotted.Hold(plots)}
	shown := slices.MaxFunc(a.run.Series, func(x, y *model.Series) int { return len(x.States) - len(y.States) })
	books, err := a.keepBooks(ctx, extras{parts: true, shown: shown, eachMap: func(m *Map) error {
		plots.Change = m.plot()
		return nil
	}})
	if err != nil {
		return nil, err
	}
	r.Result, plots.Section = a.result(books), books[slices.Index(a.run.Series, shown)].section()
	if r.Check, err = a.check(ctx, books); err != nil {
		return nil, err
	}
	for q := range model.NumQuantities {
		if d := a.drift(books, q, r.Check); d != nil {
			plots.Drifts = append(plots.Drifts, *d)
		}
	}
	limits, failed := tolerances(a.settings), false
	if r.Location, err = a.Locate(ctx, func(m *Map) error {
		closed := func(f MapField) bool {
			return slices.ContainsFunc(f.Values, func(x float64) bool { return !math.IsNaN(x) })
		}
		if failed || !slices.ContainsFunc(m.Fields, closed) {
			return nil
		}
		plots.Residual = m.plot()
		for q := range model.Volume {
			for c, x := range m.Field(keys.Residual[q]) {
				failed = failed || hsb.Judge(x, m.Field(keys.Uncertainty[q])[c], limits[q]) == hsb.Fail
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	r.Inspection, err = a.Inspect(ctx)
	r.Warnings = a.Warnings()
	return r, err
}

func (b *book) section() *plotted.Section {
	s, l := &plotted.Section{Source: b.Name, Calendar: b.Calendar.String()}, b.division.profile
	for n, p := range b.points {
		var means [2][]float64
		for k, layer := range l.layers {
			if c := p.parts[l.part(k, 0)]; !math.IsNaN(layer.Depth) {
				means[0], means[1] = append(means[0], c.Heat.Div(c.Volume.Hi).Hi), append(means[1], c.Salt.Div(c.Volume.Hi).Hi)
				if n == 0 {
					s.Depths = append(s.Depths, layer.Depth)
				}
			}
		}
		if s.Times = append(s.Times, b.Date(p.time)); p.has(model.Heat) {
			s.Temperature = append(s.Temperature, means[0])
		}
		if p.has(model.Salt) {
			s.Salinity = append(s.Salinity, means[1])
		}
	}
	return s
}

// mostPoints is how many times a drift is given at, besides its start and the
// ends of its first failure.
const mostPoints = 600

// drift follows the span behind the verdict, or one as good with more records.
func (a *Audit) drift(books []*book, q model.Quantity, c *Check) *plotted.Drift {
	verdict := c.Quantities[q]
	span := verdict.Span
	if span == nil {
		return nil
	}
	pointsIn := func(b *book, j *Judgement) []*point {
		return slices.DeleteFunc(slices.Clone(b.points), func(p *point) bool { return p.time <= j.in.from.time || p.time > j.in.to.time })
	}
	b := books[slices.IndexFunc(books, func(b *book) bool { return b.Name == span.Source })]
	for n, s := range c.Series {
		for _, j := range s.Spans {
			asGood := j.Quantity == span.Quantity && j.Verdict == span.Verdict && j.Known() == span.Known() && j.Uncertainty <= max(span.Uncertainty, verdict.Tolerance)
			if asGood && len(pointsIn(books[n], j)) > len(pointsIn(b, span)) {
				b, span = books[n], j
			}
		}
	}

	d := &plotted.Drift{Quantity: span.Quantity, Source: b.Name, Calendar: b.Calendar.String(), Units: [...]string{"J/m2", "g/m2", "mm"}[q], Raw: !span.Known()}
	add := func(p *point, bal Balance) {
		over := (p.time - span.in.from.time).Seconds()
		if q == model.Volume {
			over /= hsb.Year
		}
		if d.Times = append(d.Times, b.Date(p.time)); d.Raw {
			d.Values = append(d.Values, bal.Change*over)
			return
		}
		d.Values, d.Uncertainty, d.Tolerance = append(d.Values, bal.Residual*over), append(d.Uncertainty, bal.Uncertainty*over), append(d.Tolerance, verdict.Tolerance*over)
	}
	add(span.in.from, Balance{})
	points := pointsIn(b, span)
	for n, p := range points {
		failure := verdict.FirstFailure
		marksFailure := failure != nil && (p == failure.in.from || p == failure.in.to)
		if marksFailure || (len(points)-1-n)%((len(points)+mostPoints-1)/mostPoints) == 0 {
			add(p, b.balance(interval{span.in.from, p}, q))
		}
	}
	return d
}
