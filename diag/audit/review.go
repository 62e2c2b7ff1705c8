package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Review is all that a report shows of a run. [Audit.Review] makes one.
type Review struct {
	Check      *Check
	Result     *Result // with any regions, layers and products that the settings ask for
	Inspection *Inspection
	Location   *Location // with no quantities if there are no transports
	Warnings   []string

	// Paths are those that the audit was opened with.
	Paths []string
	// Accumulations has a curve for each quantity in each simulation, if it has an interval there. They
	// are in the order of Check.Quantities, and the simulation behind a quantity's verdict comes first.
	Accumulations []Accumulation
	// Drifts has the residual of each quantity's first accumulation.
	Drifts []Drift
	// Section is of the series with the most records, even if it has only one.
	Section *Section
	// ChangeMap is of the last record of that series. Its fields are of [KindContent]
	// and [KindChange]. It has no layers, Area, Lon or Lat.
	ChangeMap *Map
	// SeasonMap is the change to that last record from the earliest one of the same time of year. Start
	// and End are the times of the two. It is nil if no year before the last has such a record. Its fields
	// are of [KindChange]. It has no layers, Area, Lon or Lat.
	SeasonMap *Map
	// ResidualMap is of the first interval in which a column fails, or else of the last
	// one that could be closed. It is nil if none could. Its fields are of
	// [KindResidual]. It has no Area, Lon or Lat.
	ResidualMap *Map
}

// Review does the work of Run, Check, Locate and Inspect. It reads the states once, or
// twice if there are transports.
func (a *Audit) Review(ctx context.Context) (*Review, error) {
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	release, err := a.summer.ReserveMaps(2, false) // The second is for drawing them.
	if err != nil {
		return nil, err
	}
	defer release()

	r := &Review{Paths: slices.Clone(a.paths)}
	if err := a.reviewSeries(ctx, r); err != nil {
		return nil, err
	}
	chooser := residualMapChooser{quantities: a.run.Quantities, settings: a.settings}
	r.Location, err = a.Locate(ctx, chooser.offer)
	if err != nil {
		return nil, err
	}
	r.ResidualMap = chooser.chosen
	r.Inspection, err = a.Inspect(ctx)
	r.Warnings = a.Warnings()
	return r, err
}

// keepChangeMap keeps the figure of the last map that it is given.
func (r *Review) keepChangeMap(m *Map) error {
	r.ChangeMap = m.forFigure(KindContent, KindChange)
	return nil
}

// reviewSeries fills in all that comes from the totals of the series.
func (a *Audit) reviewSeries(ctx context.Context, r *Review) error {
	if len(withFields(a.run.Series)) == 0 {
		return fmt.Errorf("%s has only totals, and a report needs fields; use check", a.run.Series[0].Name)
	}
	longest := slices.MaxFunc(withFields(a.run.Series), func(x, y *ocean.Series) int {
		return len(x.States) - len(y.States)
	})
	plan, err := a.planProducts(ctx)
	if err != nil {
		return err
	}
	all, err := a.sumAll(ctx, func(s *ocean.Series) extras {
		if s == longest {
			return extras{parts: true, eachMap: r.keepChangeMap, forReport: true}
		}
		return extras{parts: asksForParts(a.settings)}
	})
	if err != nil {
		return err
	}
	r.Result, err = a.resultWithProducts(ctx, all, plan)
	if err != nil {
		return err
	}
	mapped := all[slices.Index(a.run.Series, longest)]
	r.Section = mapped.section()
	r.SeasonMap, err = a.seasonMap(ctx, mapped, r.ChangeMap)
	if err != nil {
		return err
	}
	c := &checker{Audit: a, summed: all}
	r.Check, err = c.check(ctx)
	if err != nil {
		return err
	}
	for _, q := range a.run.Quantities.Judged() {
		if c.main == nil {
			break // Only some regions were judged.
		}
		if curves := accumulations(c.main.series, q, c.main); curves != nil {
			r.Accumulations = append(r.Accumulations, curves...)
			r.Drifts = append(r.Drifts, curves[0].drift())
		}
	}
	return nil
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

// A residualMapChooser picks [Review.ResidualMap] from the maps of all intervals.
type residualMapChooser struct {
	quantities ocean.Quantities
	settings   namelist.Settings
	chosen     *Map
	hasFailed  bool
}

func (c *residualMapChooser) offer(m *Map) error {
	hasValue := func(f MapField) bool {
		return slices.ContainsFunc(f.Values, func(x float64) bool { return !math.IsNaN(x) })
	}
	if c.hasFailed || !slices.ContainsFunc(m.Fields, hasValue) {
		return nil
	}
	c.chosen = m.forFigure(KindResidual)
	for pair := range slices.Chunk(m.Fields, 2) {
		residuals, uncertainties := pair[0], pair[1]
		tolerance := c.quantities.Named(residuals.Quantity).ToleranceIn(c.settings)
		for column, residual := range residuals.Values {
			if hsb.Judge(residual, uncertainties.Values[column], tolerance) == hsb.Fail {
				c.hasFailed = true
			}
		}
	}
	return nil
}
