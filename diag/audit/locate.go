package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A Location says which columns leak.
type Location struct {
	Verdict    hsb.Verdict   `json:"verdict"`
	Leaks      []*Leak       `json:"leaks"`
	Quantities []ColumnCheck `json:"quantities"`
	// Missing says why nothing could be placed, or what would decide the rest.
	Missing    []Gap      `json:"missing"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// A ColumnCheck sums up the columns' verdicts on heat or salt.
type ColumnCheck struct {
	Quantity  string      `json:"quantity"`
	Verdict   hsb.Verdict `json:"verdict"`
	Units     string      `json:"units"`
	Tolerance float64     `json:"tolerance"`
	Interval
	Passed    int `json:"columns_passed"`
	Failed    int `json:"columns_failed"`
	Undecided int `json:"columns_undecided"`
	// Of the residuals over the whole span or, if records are missing, its last unbroken part.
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

// A LeakingColumn is a column that fails. Its rates are per unit of its own area.
type LeakingColumn struct {
	Place
	Residual    float64 `json:"residual"` // in the leak's first interval
	Uncertainty float64 `json:"uncertainty"`
	Largest     float64 `json:"largest_residual"` // in any interval
}

// A Place is a column, counted from 1 as in the files.
type Place struct {
	I   int      `json:"i"`
	J   int      `json:"j"`
	Lon *float64 `json:"lon,omitempty"`
	Lat *float64 `json:"lat,omitempty"`
}

// positions holds the longitude and latitude of each column, if known.
type positions struct {
	lon, lat domain.Field[float64]
}

func (p positions) place(i, j int) Place {
	place := Place{I: i + 1, J: j + 1}
	if p.lon.Data != nil {
		if lon, lat := p.lon.At(i, j, 0), p.lat.At(i, j, 0); math.Abs(lon)+math.Abs(lat) < 1e10 {
			place.Lon, place.Lat = &lon, &lat
		}
	}
	return place
}

// Locate closes the budget of every column from the lateral transports. If each
// is not nil, it is given the map of every interval in turn, which is NaN if the
// records of some flux do not cover the interval.
func (a *Audit) Locate(ctx context.Context, each func(*Map) error) (*Location, error) {
	if len(a.run.Series) == 0 {
		return nil, a.run.NoSeries(a.paths)
	}
	l := &Location{Verdict: hsb.Undecided, Leaks: []*Leak{}, Quantities: []ColumnCheck{}, Missing: []Gap{}, Provenance: a.Provenance()}
	s, transports, gaps, err := a.seriesWithTransports()
	if err != nil {
		return nil, err
	}
	if s == nil {
		l.Missing = append(l.Missing, Gap{
			Term: "transports", Certain: true, Why: "no series of two or more records has lateral transports (uadv_heattr, udiff_heattr and the like)",
			Remedy: "write them (hsbdiag xios --transports prints the request)",
		})
	} else if err := a.locateIn(ctx, l, s, transports, gaps, each); err != nil {
		return nil, err
	}
	l.Warnings = a.Warnings()
	return l, nil
}

// seriesWithTransports picks the sharpest series that has any.
func (a *Audit) seriesWithTransports() (best *model.Series, transports []*model.Flux, gaps model.GapsByQuantity, err error) {
	for _, s := range a.run.Series {
		found, lacking, err := s.Transports()
		if err != nil {
			return nil, nil, gaps, err
		}
		if len(found) > 0 && len(s.States) > 1 && (best == nil || len(coarseness(s, false)) < len(coarseness(best, false))) {
			best, transports, gaps = s, found, lacking
		}
	}
	return best, transports, gaps, nil
}

func (a *Audit) locateIn(ctx context.Context, l *Location, s *model.Series, transports []*model.Flux, gaps model.GapsByQuantity, each func(*Map) error) error {
	a.meter.start("closing columns", []*model.Series{s})
	b, err := a.openBook(s)
	if err != nil {
		return err
	}
	var where positions
	if where.lon, where.lat, err = s.Mesh.Positions(); err != nil {
		return err
	}
	var terms []*inflow
	for _, f := range s.Fluxes {
		in, err := a.sumFlux(ctx, b.ocean, f, len(f.Records))
		if err != nil {
			return err
		}
		terms = append(terms, in)
	}
	for _, f := range transports {
		terms = append(terms, unsummed(f))
	}

	var searches []*search
	for _, q := range []model.Quantity{model.Heat, model.Salt} {
		if slices.ContainsFunc(transports, func(f *model.Flux) bool { return f.Quantity == q }) && (&point{state: s.States[0]}).has(q) {
			se := a.newSearch(b, q, tolerances(a.settings)[q], terms, where)
			se.lack(gapsOf(gaps[q]...)...)
			if err := se.measureSwing(ctx); err != nil {
				return err
			}
			searches = append(searches, se)
		} else {
			l.Missing = append(l.Missing, Gap{Term: "transports", Why: "there are no " + q.String() + " transports", Remedy: "write them (hsbdiag xios --transports)"})
		}
	}

	var previous *point
	if err := a.sumStates(ctx, b.ocean, s.States, s.Linear, wants{columns: true, rounding: true, scrutiny: true}, func(n int, t *totals) error {
		p := &point{state: s.States[n], totals: *t, time: s.States[n].Period.Middle(), step: s.States[n].Step}
		if previous != nil && previous.time == p.time {
			return a.enter(&book{Series: s, points: []*point{previous}}, p)
		}
		in := interval{previous, p}
		if previous = p; in.from == nil {
			return nil
		}
		m := &Map{
			Source: s.Name, Calendar: s.Calendar.String(), Time: s.Date(p.time), Start: s.Date(in.from.time), End: s.Date(p.time), Alone: true,
			Grid: s.Mesh.Grid.Surface(), Area: s.Mesh.Area.Data, Lon: where.lon.Data, Lat: where.lat.Data,
		}
		for _, se := range searches {
			residual, uncertainty, err := se.step(ctx, in)
			if err != nil {
				return err
			}
			m.Fields = append(m.Fields, mapField(se.q.String(), KindResidual, residual), mapField(se.q.String(), KindUncertainty, uncertainty))
		}
		if each != nil {
			return each(m)
		}
		return nil
	}); err != nil {
		return err
	}

	if len(l.Missing) == 0 {
		l.Verdict = hsb.Pass
	}
	for _, se := range searches {
		check := se.conclude()
		l.Quantities, l.Leaks, l.Verdict = append(l.Quantities, check), append(l.Leaks, se.leaks...), l.Verdict.Worse(check.Verdict)
		l.Missing = withNew(l.Missing, se.gaps...)
	}
	return nil
}
