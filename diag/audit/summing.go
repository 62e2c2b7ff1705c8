package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// extras is what is wanted of a series beyond the budget of the whole ocean.
type extras struct {
	parts   bool             // the regions and layers of the settings
	eachMap func(*Map) error // may be nil
	// forReport asks for a profile of the whole ocean. Only the first and the last record are
	// then mapped, and without layers.
	forReport bool
}

// A seriesSummer makes a summedSeries.
type seriesSummer struct {
	*summedSeries
	summer *integrate.Summer
	mapper *contentMapper // nil unless maps are wanted

	sampled map[calendar.Time]bool // the times whose samples are kept, to be compared with other series

	hasWarnedOfOverlap bool
}

// newSummedSeries returns a series that has its basin, but no totals yet.
func newSummedSeries(summer *integrate.Summer, run *ocean.Run, series *ocean.Series) (*summedSeries, error) {
	if columns := series.Region.Columns; columns != nil {
		basin, err := summer.BasinWithin(series.Mesh, columns)
		return &summedSeries{Series: series, run: run, basin: basin}, err
	}
	basin, err := summer.WholeBasin(series.Mesh)
	return &summedSeries{Series: series, run: run, basin: basin}, err
}

// sumSeries takes the series that this one is judged together with, which include itself.
func (a *Audit) sumSeries(
	ctx context.Context, series *ocean.Series, peers []*ocean.Series, wanted extras,
) (*summedSeries, error) {
	summer, run := a.summer, a.run
	s, err := newSummedSeries(summer, run, series)
	if err != nil {
		return nil, err
	}
	w := &seriesSummer{summedSeries: s, summer: summer, sampled: timesToCompare(peers, series)}
	if err := w.sumStates(ctx, wanted); err != nil {
		return nil, err
	}
	if err := s.sumHeights(ctx, summer); err != nil {
		return nil, err
	}
	s.inflows, err = summer.Terms(ctx, s.basin, s.Terms)
	if err != nil {
		return nil, err
	}
	if err := s.sumEdges(ctx, summer); err != nil {
		return nil, err
	}
	s.measureFluxChanges()
	s.suggestFluxPrecision(s.inflows, s.intervals()...)
	s.warnOfVolumes()
	if err := sumRegionFlows(ctx, summer, s); err != nil {
		return nil, err
	}
	summer.SaveCache()
	return s, nil
}

func (w *seriesSummer) sumStates(ctx context.Context, wanted extras) error {
	if w.IsStated() {
		wanted = extras{}
	}
	hasInputs := w.Terms != nil || slices.ContainsFunc(w.States, func(s *ocean.State) bool { return s.Budget != nil })
	want := integrate.Want{
		Linear: w.Linear, CheckMask: true, Rounding: hasInputs, Sample: len(w.sampled) > 0 || repeatsATime(w.Series),
		Covariance:  hasInputs && w.Sampling == ocean.Mean && !w.Linear && len(w.States) > 1,
		NeedsSample: w.usersOfSamples(),
	}
	reserved := reservation{run: w.run}
	defer reserved.release()
	if want.Covariance { // It compares the columns of each state with those of the one before.
		if err := reserved.add(w.Mesh, 2*stateBytes(w.Series), ""); err != nil {
			return err
		}
	}
	if wanted.parts || wanted.eachMap != nil {
		division, err := w.summer.Divide(ctx, w.Series, wanted.forReport)
		if err != nil {
			return err
		}
		w.division, want.Parts = division, division
	}
	if wanted.eachMap != nil {
		want.Mapped, want.MapEndsOnly = w.division.Asked, wanted.forReport
		if wanted.forReport {
			want.Mapped = want.Mapped[:1]
		}
		mapper, err := newContentMapper(w.summedSeries, want.Mapped, wanted.eachMap)
		if err != nil {
			return err
		}
		w.mapper = mapper
	}
	if want.Rounding || want.Sample {
		if err := w.examineAreas(ctx, w.summer); err != nil {
			return err
		}
	}
	err := w.summer.States(ctx, w.basin, w.States, want, func(n int, totals *integrate.Totals) error {
		p := newPoint(w.States[n], totals)
		if err := w.add(p); err != nil || p.state.Budget == nil || p != w.points[len(w.points)-1] {
			return err
		}
		return w.sumInitialState(ctx, len(w.points)-1)
	})
	if err == nil {
		w.release(w.points[len(w.points)-1])
	}
	return err
}

// usersOfSamples returns a test for the states whose cells are compared with those of another state of their
// time, or with their initial state.
func (w *seriesSummer) usersOfSamples() func(*ocean.State) bool {
	statesAt := map[calendar.Time]int{}
	for _, state := range w.States {
		statesAt[state.Period.Middle()]++
	}
	return func(state *ocean.State) bool {
		t := state.Period.Middle()
		return w.sampled[t] || statesAt[t] > 1 || state.Budget != nil
	}
}

// add appends a point, unless the last one is the same state again. A point keeps its planes
// only for as long as they are needed.
func (w *seriesSummer) add(p *point) error {
	if n := len(w.points); n > 0 {
		last := w.points[n-1]
		if last.time == p.time {
			return w.checkOverlap(last, p)
		}
		for q, bound := range p.Covariance { // It holds for both points.
			p.covariance[q], last.covariance[q] = bound, max(last.covariance[q], bound)
		}
		p.follow(last)
		p.compareThickness(last, w.Quantities.Named(ocean.Volume))
		w.release(last)
	}
	w.points = append(w.points, p)
	if p.Maps == nil {
		return nil
	}
	err := w.mapper.handOver(p)
	p.Maps = nil
	return err
}

// release frees what a point needs only until the next one has come.
func (w *seriesSummer) release(p *point) {
	if p.Sample != nil && w.sampled[p.time] {
		p.Sample = p.Sample.Detached()
	} else {
		p.Sample = nil
	}
}

// checkOverlap makes sure that two states of one time are the same. It warns of the first such pair.
func (w *seriesSummer) checkOverlap(a, b *point) error {
	if !w.areCopies(a, b) || a.state.Period != b.state.Period {
		return fmt.Errorf("%s and %s overlap: both hold %s of the series %s, with different values; "+
			"move the stale file away, or name the files of one run",
			a.state.Path(), b.state.Path(), w.Date(b.time), w.Name)
	}
	if !w.hasWarnedOfOverlap {
		w.warn("%s: %s and %s overlap, with the same values; each time is counted once",
			w.Name, a.state.Path(), b.state.Path())
	}
	w.hasWarnedOfOverlap = true
	return nil
}

// sumInitialState sums the initial state of restart n, and settles when it was.
func (w *seriesSummer) sumInitialState(ctx context.Context, n int) error {
	p := w.points[n]
	budget := p.state.Budget
	want := integrate.Want{Linear: w.Linear, Rounding: true, Beside: p.Sample}
	want.NeedsSample = func(*ocean.State) bool { return false }
	err := w.summer.States(ctx, w.basin, []*ocean.State{budget.Initial}, want, func(_ int, t *integrate.Totals) error {
		p.initial = newPoint(budget.Initial, t)
		p.initial.Sample = nil
		p.initial.precede(p)
		return nil
	})
	if err != nil {
		return err
	}
	p.inputs = budget.Inputs
	timeOf := func(step int) calendar.Time {
		return p.time - calendar.Seconds(float64(float64(p.step-step)*budget.StepSeconds))
	}
	initial := p.initial
	initial.step = budget.Earliest
	initial.time, initial.latest = timeOf(budget.Earliest), timeOf(budget.Latest)

	if n > 0 {
		switch previous := w.points[n-1]; {
		case previous.initial != nil && previous.initial.Exact.Equal(initial.Exact): // The budget goes on.
			p.initial = previous.initial
			return nil
		case previous.resembles(initial): // It began anew, from the restart before.
			initial.step = previous.step
			initial.time, initial.latest = previous.time, previous.time
			return nil
		case budget.Assumed || initial.latest < previous.time && previous.initial != nil:
			initial.latest = timeOf(p.step - 1) // It began anew, at some step that the files do not show.
		}
	}
	if initial.time != initial.latest {
		initial.step = ocean.NoStep
	}
	w.warnOfBudgetStart(p)
	return nil
}
