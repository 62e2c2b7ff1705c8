package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Location says which columns leak.
type Location struct {
	Verdict    hsb.Verdict   `json:"verdict"`
	Leaks      []*Leak       `json:"leaks"`
	Quantities []ColumnCheck `json:"quantities"`
	// Processes has the tests on the model's trends. They can make the verdict fail, but not pass.
	Processes []ColumnCheck `json:"processes,omitempty"`
	// Missing says why nothing could be placed, or what would decide the remaining columns.
	Missing []Gap `json:"missing"`
	// Request is as in [Check], and asks for the transports too.
	Request *Lines `json:"request,omitempty"`

	// NotChecked names the columns and the quantities that are outside the verdict, such as a rim.
	NotChecked []string   `json:"not_checked"`
	Warnings   []string   `json:"warnings"`
	Provenance Provenance `json:"provenance"`
}

// A ColumnCheck sums up the verdicts of the columns on one quantity.
type ColumnCheck struct {
	Quantity  string      `json:"quantity"`
	Process   string      `json:"process,omitempty"` // whose trend should sum to 0 in each column, or ""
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
	Process  string `json:"process,omitempty"` // whose trend shows the leak, or ""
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
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	l := a.newLocator(each)
	defer l.reserved.release()
	series, err := sharpestWithTransports(a.run)
	if err != nil {
		return nil, err
	}
	if series == nil {
		l.location.Missing = append(l.location.Missing, gapOf(a.run.Advice.NoTransports))
	} else if err := l.searchWanted(ctx, series); err != nil {
		return nil, err
	}
	if err := l.testTrends(ctx); err != nil {
		return nil, err
	}
	if l.location.Verdict == hsb.Undecided {
		l.location.Request = a.requestedLines(true)
	}
	l.location.Warnings = a.Warnings()
	return l.location, nil
}

// sharpestWithTransports returns the series with the fewest limits, of those that have an interval and the
// transports of a tracer. It returns nil if there is none.
func sharpestWithTransports(run *ocean.Run) (best *ocean.Series, err error) {
	limits := func(s *ocean.Series) int { return len(limitsOf(s, run.Advice, false)) }
	candidates := slices.Clone(run.Series)
	for _, s := range run.Series {
		if s.ByColumn != nil && s.FindInterior != nil && run.Scheme == ocean.RK3 {
			candidates = append(candidates, s.ByColumn)
		}
	}
	for _, s := range candidates {
		s = s.WithOpening()
		transports, _, err := s.Transports()
		if err != nil {
			return nil, err
		}
		hasAny := slices.ContainsFunc(transports, func(t *ocean.Term) bool { return t.Quantity.Tracer != nil })
		if !hasAny || s.OnlyPassive || len(withOnlyOwnQuantities(s).States) < 2 {
			continue
		}
		if best == nil || limits(s) < limits(best) || limits(s) == limits(best) && best.IsUnasked && !s.IsUnasked {
			best = s
		}
	}
	return best, nil
}

// A locator takes the states of one series through a search for each quantity.
type locator struct {
	*Audit
	location *Location
	eachMap  func(*Map) error // may be nil
	reserved *reservation     // for the searches, and for the columns that leak

	series    *summedSeries
	positions ocean.Positions
	searches  []*leakSearch
	previous  *point
}

func (a *Audit) newLocator(eachMap func(*Map) error) *locator {
	return &locator{Audit: a, eachMap: eachMap, reserved: &reservation{run: a.run}, location: &Location{
		Verdict: hsb.Undecided, Leaks: []*Leak{}, Quantities: []ColumnCheck{}, Missing: []Gap{},
		NotChecked: []string{}, Provenance: a.Provenance(),
	}}
}

// wantedColumns returns a series less any rim, and those of its columns that are to be judged.
func (l *locator) wantedColumns(whole *ocean.Series) (s *ocean.Series, wanted *domain.Mask, err error) {
	s, rim, err := interiorOf(whole)
	if err != nil {
		return nil, nil, err
	}
	l.location.NotChecked = ocean.AppendNew(l.location.NotChecked, withoutEmpty([]string{rim})...)
	wanted = cmp.Or(s.Region.Columns, s.Mesh.Surface)
	if !l.settings.OnlyRegions {
		return s, wanted, nil
	}
	regions, err := l.run.Regions(s.Mesh)
	if regions == nil {
		return s, wanted, err
	}
	for _, region := range regions {
		if wanted.Within(region.Columns).Count() == 0 {
			return nil, nil, fmt.Errorf("the region %s %w; correct it", region.Name, errNoWater)
		}
	}
	l.location.NotChecked = ocean.AppendNew(l.location.NotChecked, outsideRegions)
	return s, wanted.Within(domain.MaskWhere(s.Mesh.Grid.Surface(), func(i, j, _ int) bool {
		return slices.ContainsFunc(regions, func(r ocean.Region) bool { return r.Columns.Wet(i, j, 0) })
	})), nil
}

// outsideRegions is what is not checked if the settings ask for the regions alone.
const outsideRegions = "the ocean outside the regions; leave them out to check it"

func (l *locator) searchWanted(ctx context.Context, whole *ocean.Series) error {
	s, wanted, err := l.wantedColumns(whole)
	if err != nil {
		return err
	}
	return l.search(ctx, s, wanted)
}

// faultsOfTransports closes each column of a series, to see whether its transports are sound.
func (a *Audit) faultsOfTransports(ctx context.Context, s *ocean.Series) (ocean.Gaps, error) {
	l, faults := a.newLocator(nil), ocean.NewGaps(s.Quantities)
	defer l.reserved.release()
	err := l.search(ctx, s, cmp.Or(s.Region.Columns, s.Mesh.Surface))
	for _, search := range l.searches {
		if g := search.transportFault; g != nil {
			faults.Add(search.quantity, ocean.Gap{Term: g.Term, Why: g.Why, Remedy: g.Remedy, Certain: true})
		}
	}
	return faults, err
}

// search closes all the columns of a series, as that shows faulty transports. It judges only those that are wanted.
func (l *locator) search(ctx context.Context, s *ocean.Series, wanted *domain.Mask) (err error) {
	if err := l.reserveForSearches(s); err != nil {
		return err
	}
	l.summer.StartStage("closing columns", s)
	l.series, err = newSummedSeries(l.summer, l.run, withOnlyOwnQuantities(s))
	if err != nil {
		return err
	}
	l.positions, err = l.positionsOf(s.Mesh)
	if err != nil {
		return err
	}
	if err := l.series.examineAreas(ctx, l.summer); err != nil {
		return err
	}
	if err := l.startSearches(ctx, wanted); err != nil {
		return err
	}
	overlaps, states := &seriesSummer{summedSeries: l.series}, l.series.States
	want := integrate.Want{Linear: s.Linear, Columns: true, Sample: true, CheckMask: true}
	err = l.summer.States(ctx, l.series.basin, states, want, func(n int, totals *integrate.Totals) error {
		p := newPoint(states[n], totals)
		if l.previous != nil && l.previous.time == p.time {
			return overlaps.checkOverlap(l.previous, p)
		}
		return l.advanceTo(ctx, p)
	})
	if err != nil {
		return err
	}
	return l.conclude()
}

// reserveForSearches sets aside what the searches of a series hold at one time. A map shares their residuals,
// and is saved while no gains are being read.
func (l *locator) reserveForSearches(s *ocean.Series) error {
	transports, _, err := s.Transports()
	if err != nil {
		return err
	}
	const states = 3 // the two ends of an interval, and the start of its span
	bytes := states*stateBytes(s) + basinBytes(s.Mesh) + gainsBytes + sumDownBytes
	for _, q := range s.Quantities.Of(ocean.Own) {
		if slices.ContainsFunc(transports, func(t *ocean.Term) bool { return t.Quantity == q }) {
			bytes += verdictBytes + leakingColumnsBytes + gainsBytes + residualsBytes
		}
	}
	return l.reserved.add(s.Mesh, bytes, "")
}

// withOnlyOwnQuantities returns a series without its ice and its passive tracers, so that they are not read. It
// also lacks the restarts that lie within a record.
func withOnlyOwnQuantities(whole *ocean.Series) *ocean.Series {
	s, own := *whole, len(whole.Quantities.Of(ocean.Own))
	s.Terms = slices.DeleteFunc(slices.Clone(s.Terms), func(t *ocean.Term) bool { return t.Quantity.Index >= own })
	s.States = nil
	for _, state := range whole.States {
		if !state.IsWithinRecord {
			plain := *state
			plain.Tracers, plain.Holdings = state.Tracers[:min(own, len(state.Tracers))], nil
			s.States = append(s.States, &plain)
		}
	}
	return &s
}

// startSearches starts one for each quantity that has transports.
func (l *locator) startSearches(ctx context.Context, wanted *domain.Mask) error {
	s := l.series
	vertical, err := l.summer.Terms(ctx, s.basin, s.Terms)
	if err != nil {
		return err
	}
	transports, transportGaps, err := s.Transports()
	if err != nil {
		return err
	}
	lateral := unsummed(transports)
	for _, q := range s.Quantities.Of(ocean.Own) {
		lacks := len(inflowsOf(q, lateral)) == 0 || !s.Has(q)
		if q.IsVolume() && (lacks || s.Sampling.IsMean()) {
			continue
		}
		if lacks {
			l.location.Missing = append(l.location.Missing, Gap{
				Term: "transports", Why: "there are no " + q.Name + " transports", Remedy: l.run.Advice.WriteTransports,
			})
			continue
		}
		search := &leakSearch{
			summedSeries: s, summer: l.summer, reserved: l.reserved, positions: l.positions, wanted: wanted,
			quantity: q, tolerance: q.ToleranceIn(l.settings), terms: inflowsOf(q, slices.Concat(vertical, lateral)),
		}
		if err := search.start(ctx, gapsOf(transportGaps.Of(q))); err != nil {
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

func (l *locator) conclude() error {
	location := l.location
	if len(location.Missing) == 0 {
		location.Verdict = hsb.Pass
	}
	for _, search := range l.searches {
		check, err := search.conclude()
		if err != nil {
			return err
		}
		if search.quantity.IsVolume() && check.Verdict == hsb.Undecided { // Its transports are often mere stock output.
			var reasons []string
			for _, gap := range search.gaps {
				reasons = ocean.AppendNew(reasons, gap.Why)
			}
			note := "the volume of each column, as " + strings.Join(reasons, "; and ")
			location.NotChecked = append(location.NotChecked, note)
			continue
		}
		location.Quantities = append(location.Quantities, check)
		location.Leaks = append(location.Leaks, search.leaks...)
		location.Verdict = location.Verdict.Worse(check.Verdict)
		location.Missing = ocean.AppendNew(location.Missing, search.gaps...)
	}
	return nil
}
