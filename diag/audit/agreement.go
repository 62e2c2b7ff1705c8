package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// This file compares the states that are stored twice for one time. A verdict chains the intervals of different
// series, and a jump from one series to the next would be in none of them.

// canBeChained reports whether two series are of one ocean, and have dates.
func canBeChained(a, b *ocean.Series) bool {
	isOneOcean := a.Mesh.Grid == b.Mesh.Grid && a.Nest == b.Nest && a.Simulation == b.Simulation &&
		a.Region.Name == b.Region.Name
	return a != b && isOneOcean && a.Dated && b.Dated
}

// countTimeAlike reports whether the times of two series are the same dates in the calendar of either.
func countTimeAlike(a, b *ocean.Series) bool {
	for _, s := range []*ocean.Series{a, b} {
		for _, state := range []*ocean.State{s.States[0], s.States[len(s.States)-1]} {
			if t := state.Period.Middle(); a.Date(t) != b.Date(t) {
				return false
			}
		}
	}
	return true
}

// canShareTimes reports whether the states of two series are instants of one ocean.
func canShareTimes(a, b *ocean.Series) bool {
	return canBeChained(a, b) && !a.Sampling.IsMean() && !b.Sampling.IsMean() && countTimeAlike(a, b)
}

// stateAt returns the place of a time in a list that is in time order, if it is there.
func stateAt[T any](list []T, timeOf func(T) calendar.Time, t calendar.Time) (int, bool) {
	at, _ := slices.BinarySearchFunc(list, t-integrate.Slack, func(x T, t calendar.Time) int {
		return cmp.Compare(timeOf(x), t)
	})
	return at, at < len(list) && timeOf(list[at]) <= t+integrate.Slack
}

// timesToCompare returns the times at which the cells of a series are compared with those of others. They are
// the first and the last few that it shares with each. At any further times, only the totals are compared.
func timesToCompare(peers []*ocean.Series, s *ocean.Series) map[calendar.Time]bool {
	const atEachEnd = 4
	timeOf := func(state *ocean.State) calendar.Time { return state.Period.Middle() }
	times := map[calendar.Time]bool{}
	for _, other := range peers {
		if !canShareTimes(s, other) {
			continue
		}
		var shared []calendar.Time
		for _, state := range s.States {
			if _, found := stateAt(other.States, timeOf, timeOf(state)); found {
				shared = append(shared, timeOf(state))
			}
		}
		for n, t := range shared {
			if n < atEachEnd || n >= len(shared)-atEachEnd {
				times[t] = true
			}
		}
	}
	return times
}

func repeatsATime(s *ocean.Series) bool {
	for n := 1; n < len(s.States); n++ {
		if s.States[n].Period.Middle() == s.States[n-1].Period.Middle() {
			return true
		}
	}
	return false
}

// A sighting is a state as one series holds it.
type sighting struct {
	*point
	series *summedSeries
}

// areCopies reports whether two states of one series are the same. If they were stored alike, they must have
// the same bits. Otherwise they must agree to their precision.
func (s *summedSeries) areCopies(a, b *point) bool {
	storedAlike := true
	for _, q := range s.Quantities {
		for f := range integrate.NumFactors {
			storedAlike = storedAlike && a.Storage.Evidence(q, f).Precision() == b.Storage.Evidence(q, f).Precision()
		}
	}
	if storedAlike && !a.Exact.Equal(b.Exact) {
		return false
	}
	return !slices.ContainsFunc(s.Quantities, func(q *ocean.Quantity) bool {
		return difference(sighting{a, s}, sighting{b, s}, q, 0) != ""
	})
}

// compareSharedTimes warns of series that differ at a time which they share, and notes that for the verdict.
func compareSharedTimes(all []*summedSeries, settings namelist.Settings) {
	for n, s := range all {
		for _, other := range all[:n] {
			if canBeChained(s.Series, other.Series) && !countTimeAlike(s.Series, other.Series) {
				s.noteDisagreement(Gap{
					Term:   "agreement",
					Remedy: "set one for both (calendar: NAME), or judge one series alone with --from",
					Why: fmt.Sprintf("%s has the %v calendar and %s the %v, so they are not compared or joined",
						other.Name, other.Calendar, s.Name, s.Calendar),
				}, s.Quantities...)
			}
			if !canShareTimes(s.Series, other.Series) {
				continue
			}
			pairs := slices.Concat(sharedSightings(other, s), initialSightings(other, s), initialSightings(s, other))
			for _, q := range s.Quantities.Where(s.Quantities.NeedBudgetOf) {
				s.compareWith(other, pairs, q, q.ToleranceIn(settings))
			}
		}
	}
}

func timeOfPoint(p *point) calendar.Time { return p.time }

func sharedSightings(a, b *summedSeries) (pairs [][2]sighting) {
	for _, p := range a.points {
		if at, found := stateAt(b.points, timeOfPoint, p.time); found {
			pairs = append(pairs, [2]sighting{{p, a}, {b.points[at], b}})
		}
	}
	return pairs
}

// initialSightings pairs the initial states of one series' budgets with the states of another. An initial state
// whose time is only assumed is left out.
func initialSightings(a, b *summedSeries) (pairs [][2]sighting) {
	for _, p := range a.points {
		if p.initial == nil || p.initial.time != p.initial.latest || p.state.Budget.Assumed {
			continue
		}
		if at, found := stateAt(b.points, timeOfPoint, p.initial.time); found && b.points[at].Storage != nil {
			pairs = append(pairs, [2]sighting{{p.initial, a}, {b.points[at], b}})
		}
	}
	return pairs
}

// compareWith reports the first of some pairs that differs in a quantity.
func (s *summedSeries) compareWith(other *summedSeries, pairs [][2]sighting, q *ocean.Quantity, tolerance float64) {
	// A difference is harmless if the tolerance would allow it over the time that the two series cover.
	first := min(s.points[0].time, other.points[0].time)
	last := max(s.points[len(s.points)-1].time, other.points[len(other.points)-1].time)
	toRate := q.RateOf(s.run.Constants, mpp.DoubleDouble{Hi: 1}, s.basin.Area.Hi, 1)
	harmless := float64(tolerance / toRate * (last - first).Seconds())
	for _, pair := range pairs {
		a, b := pair[0], pair[1]
		how := difference(a, b, q, harmless)
		if how == "" {
			continue
		}
		gap := Gap{
			Term: "agreement",
			Why: fmt.Sprintf("%s (%s) and %s (%s) both hold %s, but %s, so they are not joined",
				a.series.Name, fileOf(a.point), b.series.Name, fileOf(b.point), s.Date(b.time), how),
			Remedy: "check that the files are from one run, or judge one series alone with --from",
		}
		s.noteDisagreement(gap, q)
		return
	}
}

// noteDisagreement warns of a gap between two series, and keeps some quantities from passing.
func (s *summedSeries) noteDisagreement(gap Gap, quantities ...*ocean.Quantity) {
	s.warn("%s; %s", gap.Why, gap.Remedy)
	if s.disagreements == nil {
		s.disagreements = map[*ocean.Quantity]Gap{}
	}
	for _, q := range quantities {
		s.disagreements[q] = cmp.Or(s.disagreements[q], gap)
	}
}

// disagreementsOn returns the gaps of the series that differ from others in a quantity.
func disagreementsOn(all []*judgedSeries) (gaps []Gap) {
	for _, s := range all {
		for _, part := range s.quantity.Parts() {
			if gap, found := s.disagreements[part.Quantity]; found {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

// difference says how two states of one time differ in a quantity, by more than their precision and some harmless
// amount. It returns "" if they do not.
func difference(a, b sighting, q *ocean.Quantity, harmless float64) string {
	const roundOff = 1e-13 // of thicknesses that one series stores and the other rebuilds
	isOneOcean := math.Abs(a.Area.Hi-b.Area.Hi) <= 1e-3*a.Area.Hi
	isOneStep := a.series.Early == b.series.Early
	// The parts of a sum are compared. Only for the ocean's own quantities is it known what one step may bring.
	if !a.state.Has(q) || !b.state.Has(q) || !isOneOcean || q.Addends != nil || !isOneStep && q.Family != ocean.Own {
		return ""
	}
	allowed := harmless + float64(roundOff*math.Abs(a.Of(q).Cells.Hi)) + a.worstError(b, q) + b.worstError(a, q)
	if !isOneStep {
		allowed += mostInOneStep(a, b, q)
	}
	if change := less(b.amount(q), a.amount(q)); countAlike(a, b, q) && math.Abs(change.Hi) > allowed {
		return fmt.Sprintf("their %s differs by %.3g %s",
			q.Name, q.Content.Apply(a.series.run.Constants, change), q.Content.Units.Text())
	}
	if !isOneStep || q.IsHeld || a.Sample == nil || b.Sample == nil {
		return ""
	}
	return cellDifference(a, b, q)
}

// worstError bounds what storage has done to an amount. The other sighting lends its precision.
func (s sighting) worstError(other sighting, q *ocean.Quantity) float64 {
	if q.IsHeld {
		return s.series.roundingOfHoldings(s.point, q, nil).plus(blankedTraces(s.point, q)).whole()
	}
	return s.series.worstRounding(s.point, other.point, q).at(s.point, q).whole()
}

// countAlike reports whether the amounts of two states are of the same water.
func countAlike(a, b sighting, q *ocean.Quantity) bool {
	hasSSH, otherHasSSH := a.state.SSH.Present(), b.state.SSH.Present()
	follows := func(s sighting) bool { return s.series.States[0].Thickness.Varies && !s.series.Linear }
	switch {
	case a.series == b.series:
		return true
	case q.IsHeld:
		return slices.Equal(a.state.PartsHolding(q), b.state.PartsHolding(q))
	case q.Tracer == nil:
		return hasSSH && otherHasSSH || !hasSSH && !otherHasSSH && follows(a) && follows(b)
	case a.series.HasFixedCells && b.series.HasFixedCells:
		return true
	case a.series.Linear && b.series.Linear:
		return hasSSH == otherHasSSH
	}
	return follows(a) && follows(b)
}

// cellDifference compares the sampled cells of a tracer, or for the volume those of the sea level.
func cellDifference(a, b sighting, q *ocean.Quantity) string {
	f, roundOff := integrate.OfTracer, 1e-10
	if q.Tracer == nil {
		f = integrate.OfSSH
	}
	ofA := a.Storage.Evidence(q, f).Precision().Coarser(likelyPrecision(a.point, b.point, q, f))
	ofB := b.Storage.Evidence(q, f).Precision().Coarser(likelyPrecision(b.point, a.point, q, f))
	floor := roundOff * max(a.Storage.Evidence(q, f).Largest, b.Storage.Evidence(q, f).Largest)
	cell := a.Sample.Unlike(b.Sample, q, func(x, y float64) float64 {
		return ofA.Worst(1, math.Abs(x)) + ofB.Worst(1, math.Abs(y)) + float64(floor)
	})
	if cell == nil {
		return ""
	}
	place := fmt.Sprintf("i=%d, j=%d", cell.I+1, cell.J+1)
	if q.Tracer != nil {
		place += fmt.Sprintf(", k=%d", cell.K+1)
	}
	return fmt.Sprintf("in the cell %s, %s is %.9g and %s is %.9g", place,
		a.series.fieldOf(a.point, q, f).Name(), cell.A, b.series.fieldOf(b.point, q, f).Name(), cell.B)
}

// strongFluxes are beyond what any ocean gains on average at any moment, for each square metre and second.
// They are 1000 W m-2, and 86 mm of sea water in a day.
var strongFluxes = map[string]float64{ocean.Heat: 2.5e-4, ocean.Salt: 35e-6, ocean.Volume: 1e-6}

// mostInOneStep bounds the amount by which a state that is one step early differs from one that is not. The flux of
// that one step is not in the files, and may be far from the mean of a record.
func mostInOneStep(a, b sighting, q *ocean.Quantity) float64 {
	const longestStep = 86400 // [s]
	flux := strongFluxes[q.Name] * a.Area.Hi
	var fastest float64
	for _, s := range []sighting{a, b} {
		at, _ := stateAt(s.series.points, timeOfPoint, s.time)
		around := s.series.points[max(0, at-1):min(at+2, len(s.series.points))]
		for n := 1; n < len(around); n++ {
			in := interval{around[n-1], around[n]}
			fastest = max(fastest, math.Abs(in.change(q).Hi)/in.seconds())
		}
	}
	return (float64(flux) + float64(4*fastest)) * cmp.Or(max(a.series.StepSeconds, b.series.StepSeconds), longestStep)
}
