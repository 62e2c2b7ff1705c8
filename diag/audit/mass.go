package audit

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file is for a model that conserves mass. What its budget counts as volume is the mass divided by rho0,
// so its records take the true volume from elsewhere.

var massColumn = Column{Key: "mass_kg", Units: "kg", Description: "ocean mass", Kind: KindGeneral}

// kindsOfContent are the numbers that are made of a content alone.
var kindsOfContent = []ColumnKind{KindContent, KindChange, KindTrend, KindTrendError, KindAnomaly, KindDedrifted}

// sumHeights gives each point the totals of its true thickness, if its state has one.
func (s *summedSeries) sumHeights(ctx context.Context, summer *integrate.Summer) error {
	var points []*point
	var states []*ocean.State
	for _, p := range s.points {
		if p.state.Heights.Present() {
			points = append(points, p)
			states = append(states, &ocean.State{
				Period: p.state.Period, Thickness: ocean.Thickness{Cells: p.state.Heights, Varies: true},
				Mask: p.state.Mask,
			})
		}
	}
	if states == nil {
		return nil
	}
	want := integrate.Want{Parts: s.division}
	return summer.States(ctx, s.basin, states, want, func(n int, t *integrate.Totals) error {
		points[n].heights = newPoint(states[n], t)
		return nil
	})
}

// replaceVolumes puts the mass and the true volume into the records of some points, in place of all that was made of
// the mass divided by rho0 but the budget.
func (r *recorder) replaceVolumes(records []Record, points []*point) {
	volume := r.Quantities.Named(ocean.Volume)
	var first *point
	for n, p := range points {
		values := records[n].Values
		values[massColumn.Key] = p.Volume.Cells.Mul(r.run.Constants.Rho0).Hi
		for _, kind := range kindsOfContent {
			delete(values, r.key(volume, kind))
		}
		if p.heights == nil {
			continue
		}
		first = cmp.Or(first, p.heights)
		values[r.key(volume, KindContent)] = p.heights.Volume.Cells.Hi
		values[r.key(volume, KindChange)] = less(p.heights.Volume.Cells, first.Volume.Cells).Hi
	}
}
