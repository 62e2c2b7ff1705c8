package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Location says which columns leak.
type Location struct {
	Verdict    hsb.Verdict   `json:"verdict"`
	Leaks      []*Leak       `json:"leaks"`
	Quantities []ColumnCheck `json:"quantities"`
	// Missing says why nothing could be placed, or what would decide the remaining columns.
	Missing    []Gap      `json:"missing"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// A ColumnCheck sums up the verdicts of the columns on one quantity.
type ColumnCheck struct {
	Quantity  string      `json:"quantity"`
	Verdict   hsb.Verdict `json:"verdict"`
	Units     string      `json:"units"`
	Tolerance float64     `json:"tolerance"`
	Interval
	Passed    int `json:"columns_passed"`
	Failed    int `json:"columns_failed"`
	Undecided int `json:"columns_undecided"`
	// These three describe the residuals over the whole series. If records are missing,
	// they describe its last unbroken part.
	Mean    float64 `json:"mean_residual"`
	Median  float64 `json:"median_magnitude"`
	Largest float64 `json:"largest_magnitude"`
}

// A Leak is the columns that first fail in one interval.
type Leak struct {
	Quantity string `json:"quantity"`
	Units    string `json:"units"`
	Interval
	Columns []*LeakingColumn `json:"columns"`
}

// A LeakingColumn is a column that fails. Its rates are for each square metre of its own area.
type LeakingColumn struct {
	Place
	Residual    float64 `json:"residual"` // in the leak's first interval
	Uncertainty float64 `json:"uncertainty"`
	Largest     float64 `json:"largest_residual"` // in any interval
}

// A Place is a column. Its indices count from 1, as in the files.
type Place struct {
	I   int      `json:"i"`
	J   int      `json:"j"`
	Lon *float64 `json:"lon,omitempty"`
	Lat *float64 `json:"lat,omitempty"`
}

// placeOf takes indices that count from 0.
func placeOf(positions ocean.Positions, i, j int) Place {
	place := Place{I: i + 1, J: j + 1}
	if !positions.Known() {
		return place
	}
	const fillValue = 1e10 // and anything beyond it
	if lon, lat := positions.Lon.At(i, j, 0), positions.Lat.At(i, j, 0); math.Abs(lon)+math.Abs(lat) < fillValue {
		place.Lon, place.Lat = &lon, &lat
	}
	return place
}

// Locate closes the budget of every column, with the transports through its sides. Unless the
// function is nil, it is given the map of every interval in turn. A map is NaN if the records
// of some term do not cover its interval.
func (a *Audit) Locate(ctx context.Context, each func(*Map) error) (*Location, error) {
	if each != nil {
		release, err := a.summer.ReserveMaps(1, false)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	return a.locate(ctx, each)
}

func (a *Audit) locate(ctx context.Context, each func(*Map) error) (*Location, error) {
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	l := &Location{
		Verdict: hsb.Undecided, Leaks: []*Leak{}, Quantities: []ColumnCheck{}, Missing: []Gap{},
		Provenance: a.Provenance(),
	}
	series, err := sharpestWithTransports(a.run)
	if err != nil {
		return nil, err
	}
	if series == nil {
		l.Missing = append(l.Missing, gapOf(a.run.Advice.NoTransports))
	} else {
		finder := &locator{location: l, settings: a.settings, eachMap: each}
		if err := finder.search(ctx, a.summer, a.run, series); err != nil {
			return nil, err
		}
	}
	l.Warnings = a.Warnings()
	return l, nil
}

// A seriesWithTransports is a series, its terms through the sides of the columns, and the gaps among those.
type seriesWithTransports struct {
	*ocean.Series
	transports    []*ocean.Term
	transportGaps ocean.Gaps
}

// sharpestWithTransports returns the series with the fewest limits, of those that have
// transports and an interval. It returns nil if there is none.
func sharpestWithTransports(run *ocean.Run) (best *seriesWithTransports, err error) {
	limits := func(s *ocean.Series) int { return len(limitsOf(s, run.Advice, false)) }
	for _, s := range run.Series {
		transports, gaps, err := s.Transports()
		if err != nil {
			return nil, err
		}
		if len(transports) > 0 && len(s.States) > 1 && (best == nil || limits(s) < limits(best.Series)) {
			best = &seriesWithTransports{s, transports, gaps}
		}
	}
	return best, nil
}

// A locator takes the states of one series through a search for each quantity.
type locator struct {
	location *Location
	settings namelist.Settings
	eachMap  func(*Map) error // may be nil

	series    *summedSeries
	positions ocean.Positions
	searches  []*leakSearch
	previous  *point
}

func (l *locator) search(
	ctx context.Context, summer *integrate.Summer, run *ocean.Run, s *seriesWithTransports,
) (err error) {
	summer.StartStage("closing columns", s.Series)
	l.series, err = newSummedSeries(summer, run, s.Series)
	if err != nil {
		return err
	}
	l.positions, err = s.Mesh.Positions(run.NewReader())
	if err != nil {
		return err
	}
	if err := l.series.examineAreas(ctx, summer); err != nil {
		return err
	}
	if err := l.startSearches(ctx, summer, s); err != nil {
		return err
	}

	overlaps := &seriesSummer{summedSeries: l.series}
	want := integrate.Want{Linear: s.Linear, Columns: true, Sample: true, CheckMask: true}
	err = summer.States(ctx, l.series.basin, s.States, want, func(n int, totals *integrate.Totals) error {
		p := newPoint(s.States[n], totals)
		if l.previous != nil && l.previous.time == p.time {
			return overlaps.checkOverlap(l.previous, p)
		}
		return l.advanceTo(ctx, p)
	})
	if err == nil {
		l.conclude()
	}
	return err
}

// startSearches starts one for each tracer that has transports.
func (l *locator) startSearches(ctx context.Context, summer *integrate.Summer, s *seriesWithTransports) error {
	vertical, err := summer.Terms(ctx, l.series.basin, s.Terms)
	if err != nil {
		return err
	}
	lateral := unsummed(s.transports)
	for _, q := range s.Quantities.WithTracers() {
		if len(inflowsOf(q, lateral)) == 0 || !s.Has(q) {
			l.location.Missing = append(l.location.Missing, Gap{
				Term: "transports", Why: "there are no " + q.Name + " transports",
				Remedy: l.series.run.Advice.WriteTransports,
			})
			continue
		}
		search := &leakSearch{
			summedSeries: l.series, summer: summer, positions: l.positions,
			quantity: q, tolerance: q.ToleranceIn(l.settings), terms: inflowsOf(q, slices.Concat(vertical, lateral)),
		}
		if err := search.start(ctx, gapsOf(s.transportGaps.Of(q))); err != nil {
			return err
		}
		l.searches = append(l.searches, search)
	}
	return nil
}

// advanceTo judges the interval that ends at a point, and hands over its map.
func (l *locator) advanceTo(ctx context.Context, p *point) error {
	in := interval{l.previous, p}
	l.previous = p
	if in.from == nil {
		return nil
	}
	p.hasPrevious = true
	s := l.series
	m := s.newMap(l.positions, p.time)
	m.Start, m.End = s.Date(in.from.time), s.Date(p.time)
	m.Alone = true
	for _, search := range l.searches {
		s.suggestFluxPrecision(search.terms, in)
		residuals, err := search.advance(ctx, in)
		if err != nil {
			return err
		}
		q := search.quantity
		columns := columnsOf(q, s.run.Constants)
		m.Fields = append(m.Fields,
			columns.Of(q.Name, KindResidual).mapField(residuals.rates),
			columns.Of(q.Name, KindUncertainty).mapField(residuals.uncertainties))
	}
	if l.eachMap == nil {
		return nil
	}
	return l.eachMap(m)
}

// mapField returns the field that has one of a record's numbers for each column of the grid.
func (c Column) mapField(values []float64) MapField {
	return MapField{
		Key: c.Key, Units: c.Units, Description: c.Description, Values: values, Quantity: c.Quantity, Kind: c.Kind,
	}
}

func (l *locator) conclude() {
	location := l.location
	if len(location.Missing) == 0 {
		location.Verdict = hsb.Pass
	}
	for _, search := range l.searches {
		check := search.conclude()
		location.Quantities = append(location.Quantities, check)
		location.Leaks = append(location.Leaks, search.leaks...)
		location.Verdict = location.Verdict.Worse(check.Verdict)
		location.Missing = appendNew(location.Missing, search.gaps...)
	}
}
