package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// seasonSlack is how far apart two times of year may be, and still count as the same. It lets
// five-day means match whatever the leap years do to their dates.
const seasonSlack = 3 * calendar.Day

// earliestOfLastSeason returns the earliest point that is whole years before the last one, or nil.
func (s *summedSeries) earliestOfLastSeason() *point {
	if !s.Dated {
		return nil
	}
	first, last := s.points[0].time, s.points[len(s.points)-1].time
	for years := s.Calendar.Date(last).Year - s.Calendar.Date(first).Year + 1; years > 0; years-- {
		wanted := s.Calendar.AddMonths(last, -12*years)
		distance := func(p *point) calendar.Time { return max(p.time-wanted, wanted-p.time) }
		nearest := slices.MinFunc(s.points, func(a, b *point) int { return cmp.Compare(distance(a), distance(b)) })
		if distance(nearest) <= seasonSlack {
			return nearest
		}
	}
	return nil
}

// seasonMap makes [Review.SeasonMap], given the map of the change since the first record. If that
// record is of another season than the last, it reads two records again.
func (a *Audit) seasonMap(ctx context.Context, s *summedSeries, sinceFirst *Map) (*Map, error) {
	from, to := s.earliestOfLastSeason(), s.points[len(s.points)-1]
	if from == nil {
		return nil, nil
	}
	m := sinceFirst.forFigure(KindChange)
	if from != s.points[0] {
		want := integrate.Want{Linear: s.Linear, Parts: s.division, Mapped: s.division.Asked[:1]}
		mapper, err := newContentMapper(s, want.Mapped, func(latest *Map) error {
			m = latest.forFigure(KindChange)
			return nil
		})
		if err != nil {
			return nil, err
		}
		states := []*ocean.State{from.state, to.state}
		err = a.summer.States(ctx, s.basin, states, want, func(n int, totals *integrate.Totals) error {
			return mapper.handOver(newPoint(states[n], totals))
		})
		if err != nil {
			return nil, err
		}
	}
	m.Start, m.End = s.Date(from.time), s.Date(to.time)
	for n := range m.Fields {
		m.Fields[n].Description = "change in " + m.Fields[n].Quantity + " content since " + m.Start
	}
	return m, nil
}
