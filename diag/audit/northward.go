package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// planTransport makes sure that some series can give a northward transport, if that is wanted.
func (a *Audit) planTransport(plan *productPlan) error {
	if a.settings.Latitudes == 0 {
		return nil
	}
	return a.forSomeSeries(plan, func(s *ocean.Series) error {
		refuse := func(why string) error { return fmt.Errorf("%s gives no northward transport, as %s", s.Name, why) }
		switch {
		case s.IsStated() && len(a.run.Series) > 1, s.IsUnasked && len(s.States) == 1 && len(a.run.Series) > 1:
			return errNotWanted
		case s.IsStated():
			return refuse("it has only totals; give output that has fields")
		case !s.HasOwnFluxes():
			return refuse("it has no surface fluxes; give output that has them, as time means")
		case len(newTimeline(s).periods) < 2:
			return refuse("one record does not show what the ocean stores; give at least two")
		case slices.ContainsFunc(s.States, (*ocean.State).HasOwnCoast):
			return refuse("its coast moves; give output on a fixed mesh")
		}
		positions, err := a.positionsOf(s.Mesh)
		if err != nil {
			return err
		}
		if !positions.Known() {
			return refuse("the variables " + a.run.Advice.Positions + " are missing; give a mesh that has them")
		}
		for c, wet := range s.Mesh.Surface.Packed(0) {
			if latitude := positions.Lat.Data[c]; wet != 0 && !(math.Abs(latitude) <= 90.001) {
				return refuse(fmt.Sprintf("a wet column has the latitude %g; give a mesh in degrees", latitude))
			}
		}
		plan.of[s].givesTransport = true
		return nil
	})
}

func (a *Audit) northwardTransports(
	ctx context.Context, all []*summedSeries, plan *productPlan,
) (transports []NorthwardTransport, err error) {
	for _, s := range all {
		if !plan.of[s.Series].givesTransport {
			continue
		}
		ofSeries, err := a.northwardTransport(ctx, s)
		if err != nil {
			return nil, err
		}
		transports = append(transports, ofSeries...)
	}
	return transports, nil
}

// wholeYearsOrAll returns the longest interval from the first point that is some whole years, so
// that the seasons average out. If there is none, it returns the whole series.
func (s *summedSeries) wholeYearsOrAll() interval {
	line, first := newTimeline(s.Series), s.points[0]
	var nearest *point // Of daily records, several are within a few days of a whole year.
	miss := func(p *point) float64 {
		years := math.Round(interval{first, p}.seconds() / hsb.Year)
		return math.Abs((p.time - s.Calendar.AddMonths(first.time, 12*int(years))).Seconds())
	}
	for _, p := range slices.Backward(s.points) {
		if line.isWholeYears(first.time, p.time) && (nearest == nil || miss(p) < miss(nearest)) {
			nearest = p
		} else if nearest != nil {
			break
		}
	}
	last := s.points[len(s.points)-1]
	// Records that do not keep step with the calendar may have met a whole year only long before the end.
	if nearest == nil || (interval{nearest, last}).seconds() > 2*hsb.Year {
		return interval{first, last}
	}
	return interval{first, nearest}
}

// northwardTransport returns the transports of one series, or nil if it has neither heat's nor salt's.
func (a *Audit) northwardTransport(ctx context.Context, s *summedSeries) ([]NorthwardTransport, error) {
	in := s.wholeYearsOrAll()
	var quantities []*ocean.Quantity
	for _, name := range []string{ocean.Heat, ocean.Salt} {
		if q := s.Quantities.Named(name); in.from.state.Has(q) && in.to.state.Has(q) && s.hasEveryInput(in, q) {
			quantities = append(quantities, q)
		}
	}
	if quantities == nil {
		return nil, nil
	}
	const circleBytes = 4 // see circles.firstToNorth
	reserved := reservation{run: a.run}
	defer reserved.release()
	if err := reserved.add(s.Mesh, 2*stateBytes(s.Series)+gainsBytes+circleBytes, "--latitudes"); err != nil {
		return nil, err
	}
	var ends [2]*integrate.ColumnValues
	states, want := []*ocean.State{in.from.state, in.to.state}, integrate.Want{Linear: s.Linear, Columns: true}
	err := a.summer.States(ctx, s.basin, states, want, func(n int, t *integrate.Totals) error {
		ends[n] = t.Columns
		return nil
	})
	if err != nil {
		return nil, err
	}
	positions, err := a.positionsOf(s.Mesh)
	if err != nil {
		return nil, err
	}
	circles := newCircles(s.Mesh, positions.Lat.Data, a.settings.Latitudes)
	rows := make([]NorthwardTransport, len(circles.latitudes))
	for n, latitude := range circles.latitudes {
		rows[n] = NorthwardTransport{
			Source: s.Name, Latitude: latitude, Start: s.Date(in.from.time), End: s.Date(in.to.time),
		}
	}
	for _, q := range quantities {
		gains, err := a.summer.ColumnGains(ctx, s.basin, inflowsOf(q, s.inflows), in.period())
		if err != nil {
			return nil, err
		}
		before, after := ends[0].Amounts[q.Index], ends[1].Amounts[q.Index]
		surplus := circles.sumToSouth(func(c int) float64 { return gains.Amount[c] - (after[c] - before[c]) })
		a.fillTransports(rows, s, in, q, surplus, circles.sumToSouth(func(int) float64 { return 1 }))
	}
	return rows, nil
}

// hasEveryInput warns, and returns false, if a term is known to be missing during an interval.
func (s *summedSeries) hasEveryInput(in interval, q *ocean.Quantity) bool {
	for _, gap := range s.balance(in, q).Gaps {
		if gap.Certain {
			s.warn("%s gives no northward transport of %s, as %s; %s", s.Name, q.Name, gap.Why, gap.Remedy)
			return false
		}
	}
	return true
}

// fillTransports takes the input less the storage, and the area, to the south of each row and then in all. The
// residual R of the whole ocean is taken for an even source, so that nothing flows out at the north:
//
//	transport = input - storage + R area / whole area     R = storage - input, of the whole ocean
func (a *Audit) fillTransports(
	rows []NorthwardTransport, s *summedSeries, in interval, q *ocean.Quantity, surplus, area []mpp.DoubleDouble,
) {
	perSecond := func(amount mpp.DoubleDouble) float64 {
		return q.Content.Apply(s.run.Constants, amount.Div(in.seconds())) + 0 // Adding 0 turns -0 into 0.
	}
	residual, wholeArea := surplus[len(rows)].Neg(), area[len(rows)].Hi
	var largest float64
	units := "W"
	for n := range rows {
		share := residual.Mul(area[n].Hi / wholeArea)
		transport, ofResidual := perSecond(mpp.Total(surplus[n], share)), perSecond(share)
		if q.Name == ocean.Heat {
			rows[n].Heat, rows[n].HeatResidual = &transport, &ofResidual
		} else {
			rows[n].Salt, rows[n].SaltResidual = &transport, &ofResidual
			units = "kg/s"
		}
		largest = max(largest, math.Abs(transport))
	}
	b := s.balance(in, q)
	leaks := hsb.Judge(b.Residual, b.Uncertainty, q.ToleranceIn(a.settings)) == hsb.Fail
	if leaks && math.Abs(perSecond(residual)) > largest/100 {
		s.warn("%s: its %s budget leaves %.3g %s, which the northward transport spreads evenly over the ocean; "+
			"if it enters unevenly, the transport is off by up to %.2g %s, so find its cause with check",
			s.Name, q.Name, b.Residual, q.Rate.Units.Text(), math.Abs(perSecond(residual)), units)
	}
}

// circles is the circles of latitude at the multiples of a step, laid on a mesh.
type circles struct {
	mesh      *ocean.Mesh
	latitudes []float64 // from south to north [degrees]
	// firstToNorth holds, for each wet column, the first circle that is north of its centre.
	firstToNorth []int32
}

// newCircles counts a centre on a circle as north of it, as a region's box does, unless that is the North Pole.
func newCircles(m *ocean.Mesh, centres []float64, step float64) circles {
	c := circles{mesh: m, firstToNorth: make([]int32, len(centres))}
	areFloat32 := !slices.ContainsFunc(centres, func(x float64) bool { return !field.FitsFloat32(x) })
	var edges []float64
	for most, k := math.Floor(90/step+1e-9), 0.0; k <= 2*most; k++ {
		latitude := math.Round((k-most)*step*1e9) / 1e9 // So 3 times 0.1 is 0.3.
		edge := latitude
		if latitude == 90 {
			edge = math.Inf(1)
		} else if areFloat32 {
			edge = float64(float32(latitude))
		}
		c.latitudes, edges = append(c.latitudes, latitude), append(edges, edge)
	}
	for column, centre := range centres {
		c.firstToNorth[column] = int32(sort.Search(len(edges), func(n int) bool { return edges[n] > centre }))
	}
	return c
}

// sumToSouth sums a value of each wet column, times its area, to the south of each circle. The sum over the
// whole ocean comes last.
func (c circles) sumToSouth(value func(column int) float64) []mpp.DoubleDouble {
	between := make([]mpp.Exact, len(c.latitudes)+1)
	for column, wet := range c.mesh.Surface.Packed(0) {
		if wet != 0 {
			between[c.firstToNorth[column]].Add(c.mesh.Area.Data[column] * value(column))
		}
	}
	var running mpp.Exact
	sums := make([]mpp.DoubleDouble, len(between))
	for n := range between {
		running.Merge(&between[n])
		sums[n] = running.DoubleDouble()
	}
	return sums
}
