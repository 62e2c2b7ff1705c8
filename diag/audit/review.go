package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Review is all that a report shows of a run. [Audit.Review] makes one.
type Review struct {
	Check      *Check
	Result     *Result // with any regions and layers
	Inspection *Inspection
	Location   *Location // with no quantities if there are no transports
	Warnings   []string

	// Paths are those that the audit was opened with.
	Paths []string
	// Drifts has a curve for each quantity that has an interval, in the order of Check.Quantities.
	Drifts []Drift
	// Section is of the series with the most records, even if it has only one.
	Section *Section
	// ChangeMap is of the last record of that series. Its fields are of [KindContent]
	// and [KindChange]. It has no layers, Area, Lon or Lat.
	ChangeMap *Map
	// ResidualMap is of the first interval in which a column fails, or else of the last
	// one that could be closed. It is nil if none could. Its fields are of
	// [KindResidual]. It has no Area, Lon or Lat.
	ResidualMap *Map
}

// forFigure returns a map that has only the fields of some kinds, over the whole
// depth. It leaves out every other plane, so that their memory can be freed.
func (m *Map) forFigure(kinds ...ColumnKind) *Map {
	drawn := &Map{Source: m.Source, Calendar: m.Calendar, Time: m.Time, Start: m.Start, End: m.End, Grid: m.Grid}
	for _, f := range m.Fields {
		if !f.Layered && slices.Contains(kinds, f.Kind) {
			drawn.Fields = append(drawn.Fields, f)
		}
	}
	return drawn
}

// Review runs everything, reading the states once; twice if there are transports.
func (a *Audit) Review(ctx context.Context) (r *Review, err error) {
	if len(a.run.Series) == 0 {
		return nil, a.run.NoSeries(a.paths)
	}
	r = &Review{Paths: slices.Clone(a.paths)}
	shown := slices.MaxFunc(a.run.Series, func(x, y *model.Series) int { return len(x.States) - len(y.States) })
	books, err := a.keepBooks(ctx, extras{parts: true, shown: shown, eachMap: func(m *Map) error {
		r.ChangeMap = m.forFigure(KindContent, KindChange)
		return nil
	}})
	if err != nil {
		return nil, err
	}
	r.Result, r.Section = a.result(books), books[slices.Index(a.run.Series, shown)].section()
	if r.Check, err = a.check(ctx, books); err != nil {
		return nil, err
	}
	for q := range model.NumQuantities {
		if d := a.drift(books, q, r.Check); d != nil {
			r.Drifts = append(r.Drifts, *d)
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
		r.ResidualMap = m.forFigure(KindResidual)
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

func (b *book) section() *Section {
	s, l := &Section{Source: b.Name, Calendar: b.Calendar.String()}, b.division.profile
	var allMeans [2][][]float64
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
		s.Times = append(s.Times, b.Date(p.time))
		for q := range model.Volume {
			if p.has(q) {
				allMeans[q] = append(allMeans[q], means[q])
			}
		}
	}
	for _, q := range ocean.NewQuantities().WithTracers() {
		tracer := SectionTracer{Name: q.Tracer.Name, Quantity: q.Name, Units: string(q.Tracer.Units)}
		if len(allMeans[q.Index]) == len(s.Times) {
			tracer.Means = allMeans[q.Index]
		}
		s.Tracers = append(s.Tracers, tracer)
	}
	return s
}

// mostPoints is how many times a drift is given at, besides its start and the
// ends of its first failure.
const mostPoints = 600

// drift follows the span behind the verdict, or one as good with more records.
func (a *Audit) drift(books []*book, q model.Quantity, c *Check) *Drift {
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

	d := &Drift{Quantity: span.Quantity, Source: b.Name, Calendar: b.Calendar.String(), Units: [...]string{"J m-2", "g m-2", "mm"}[q], InputsUnknown: !span.Known()}
	add := func(p *point, bal Balance) {
		over := (p.time - span.in.from.time).Seconds()
		if q == model.Volume {
			over /= hsb.Year
		}
		if d.Times = append(d.Times, b.Date(p.time)); d.InputsUnknown {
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
