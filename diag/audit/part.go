package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file makes a series of a part of the ocean, such as a region. Its inputs are the terms over its own columns
// and the transports through its edges, so it is judged just as a whole ocean is.

// A part is such a series, with what it was made from.
type part struct {
	*ocean.Series
	// around is the interior that it lies in, or else the whole ocean.
	around *ocean.Series
}

var errNoWater = errors.New("holds no wet column outside any rim")

// byColumn returns the form of a series whose terms can be summed over some of its columns.
func byColumn(s *ocean.Series) *ocean.Series { return cmp.Or(s.ByColumn, s) }

// withFields leaves out the series that are only the model's own totals.
func withFields(all []*ocean.Series) []*ocean.Series {
	return slices.DeleteFunc(slices.Clone(all), (*ocean.Series).IsStated)
}

func anyHasTransports(grid []*ocean.Series) (bool, error) {
	for _, s := range grid {
		if transports, _, err := byColumn(s).Transports(); len(transports) > 0 || err != nil {
			return true, err
		}
	}
	return false, nil
}

// interiorOf returns the part of a series that its open edges do not set, and a note on the rest. If
// its edges are closed, or leave no water, it returns the series itself and "".
func interiorOf(s *ocean.Series) (interior *ocean.Series, rim string, err error) {
	if s.FindInterior == nil {
		return s, "", nil
	}
	region, how, err := s.FindInterior()
	if err != nil || region.Columns.Count() == 0 {
		return s, "", err
	}
	rim = fmt.Sprintf("the %d columns of the rim, which the open edges set (%s)",
		s.Mesh.Surface.Count()-region.Columns.Count(), how)
	if s.Nest != "" {
		rim = "in the nest " + s.Nest + "*, " + rim
	}
	interior, err = within(s, region)
	return interior, rim, err
}

// interiorsOf returns the interior of each series of a grid, or nil unless they all have one and some has transports.
func interiorsOf(grid []*ocean.Series) (parts []part, rim string, err error) {
	if grid[0].FindInterior == nil {
		return nil, "", nil
	}
	if has, err := anyHasTransports(grid); !has || err != nil {
		return nil, "", err
	}
	for _, s := range withFields(grid) {
		var interior *ocean.Series
		interior, rim, err = interiorOf(byColumn(s))
		if rim == "" || err != nil {
			return nil, "", err
		}
		parts = append(parts, part{interior, interior})
	}
	return parts, rim, nil
}

// partsInRegion returns region n of the settings, less any rim, in each series of a grid.
func partsInRegion(run *ocean.Run, grid []*ocean.Series, n int) (parts []part, err error) {
	for _, s := range withFields(grid) {
		regions, err := run.Regions(s.Mesh)
		if err != nil {
			return nil, err
		}
		around, _, err := interiorOf(byColumn(s))
		if err != nil {
			return nil, err
		}
		region := regions[n]
		region.Columns = cmp.Or(around.Region.Columns, s.Mesh.Surface).Within(region.Columns)
		if region.Columns.Count() == 0 {
			return nil, fmt.Errorf("the region %s %w; correct it", region.Name, errNoWater)
		}
		inRegion, err := within(byColumn(s), region)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part{inRegion, around})
	}
	return parts, nil
}

// within returns the series of one region of another. It lacks all that holds only for the whole ocean.
func within(whole *ocean.Series, region ocean.Region) (*ocean.Series, error) {
	transports, transportGaps, err := whole.Transports()
	if err != nil {
		return nil, err
	}
	s := *whole
	s.Region, s.States, s.Gaps = region, nil, ocean.NewGaps(s.Quantities)
	s.FindTransports = func() ([]*ocean.Term, ocean.Gaps, error) { return transports, transportGaps, nil }
	s.Terms = slices.DeleteFunc(slices.Clone(whole.Terms), func(t *ocean.Term) bool { return t.IsTotal })
	for _, state := range whole.States {
		own := *state
		own.Budget, own.Water, own.Mask, own.Area = nil, nil, field.Field{}, field.Field{}
		s.States = append(s.States, &own)
	}
	for _, q := range s.Quantities {
		gaps := slices.Clone(whole.Gaps.Of(q))
		isLateral := func(g ocean.Gap) bool { return g.Lateral }
		if q.Family == ocean.Own {
			gaps = slices.DeleteFunc(gaps, isLateral)
		}
		hasTransport := slices.ContainsFunc(transports, func(t *ocean.Term) bool { return t.Quantity == q })
		isNamed := transportGaps.Of(q) != nil || slices.ContainsFunc(gaps, isLateral)
		if !hasTransport && !isNamed && len(s.States) > 1 {
			gaps = append(gaps, ocean.Gap{
				Term: "transports", Certain: true, Remedy: "write them, and the fluxes, as means between its states",
				Why: s.Name + " has no transports through the edges of the region",
			})
		}
		s.Gaps.Add(q, append(gaps, transportGaps.Of(q)...)...)
	}
	return &s, nil
}

// label names the series, and any part of it, for a message.
func (s *summedSeries) label() string {
	if s.Region.Name == "" {
		return s.Name
	}
	return s.Name + ", " + s.Region.Name
}

// sumEdges adds the transports through the edges of a part to its inflows.
func (s *summedSeries) sumEdges(ctx context.Context, summer *integrate.Summer) error {
	if s.Region.Name == "" {
		return nil
	}
	transports, _, err := s.Transports()
	s.hasTransportOf = map[string]bool{}
	for _, term := range transports {
		edges, err := summer.Edges(ctx, s.basin, term)
		if err != nil {
			return err
		}
		s.inflows, s.hasTransportOf[term.Quantity.Name] = append(s.inflows, edges...), true
	}
	return err
}

// judgeParts sums and judges some parts that are the same water. What fails only because of
// its transports is left undecided.
func (a *Audit) judgeParts(ctx context.Context, parts []part) (*RegionCheck, error) {
	var list []*ocean.Series
	for _, p := range parts {
		timed := *p.Series
		timed.Gaps = withTimingGaps(p.Series, a.run)
		list = append(list, &timed)
	}
	all, err := a.sumSome(ctx, list, noExtras)
	if err != nil {
		return nil, err
	}
	for n, s := range all {
		fails := func(q *ocean.Quantity) bool {
			verdict, _ := verdictOn(judgeSeries(s, q, q.ToleranceIn(a.settings)))
			return verdict == hsb.Fail
		}
		if !slices.ContainsFunc(s.Quantities.Of(ocean.Own), fails) {
			continue
		}
		faults, err := a.faultsOfTransports(ctx, parts[n].around)
		if err != nil {
			return nil, err
		}
		for _, q := range s.Quantities {
			s.Gaps.Add(q, faults.Of(q)...)
		}
	}
	return a.judgeTogether(ctx, all)
}

// withTimingGaps returns the gaps of a part, and those that its states leave unless they are at the very times
// between which the transports are known. Waves and tides fill and drain a part far more than a record shows.
func withTimingGaps(s *ocean.Series, run *ocean.Run) ocean.Gaps {
	var timing []ocean.Gap
	if s.Sampling.IsMean() {
		gap := meansGap(run.Advice)
		timing = append(timing, ocean.Gap{Term: gap.Term, Why: gap.Why, Remedy: gap.Remedy})
	} else if s.Early || s.Sampling == ocean.Restart && run.Scheme != ocean.RK3 {
		timing = append(timing, ocean.Gap{
			Term: "time-scheme", Remedy: "if the run used RK3, say so (time-scheme: rk3)",
			Why: "with leapfrog, or an unknown time scheme, the states and the transports are up to a step apart",
		})
	}
	gaps := ocean.NewGaps(s.Quantities)
	for _, q := range s.Quantities {
		gaps.Add(q, slices.Concat(s.Gaps.Of(q), timing)...)
	}
	return gaps
}
