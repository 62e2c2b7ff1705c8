package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A summedSeries is a series with the totals of its states and terms. Balances, records and
// verdicts are all made from it, without reading the files again.
type summedSeries struct {
	*ocean.Series
	run      *ocean.Run
	basin    *integrate.Basin
	division *integrate.Division // nil unless regions, layers or maps are wanted
	areas    []field.Evidence    // of each of the mesh's AreaFactors

	points  []*point // one for each time
	inflows []*integrate.Inflow

	// disagreements holds, by quantity, the first way in which the series differs from another at one time.
	disagreements map[*ocean.Quantity]Gap

	// hasTransportOf holds, for a part of the ocean, the names of the quantities that have a transport.
	hasTransportOf map[string]bool

	swings []swing // by quantity
	// regionFluxChanges holds, by quantity and region, the largest change in the region's net inflow from
	// one record to the next.
	regionFluxChanges [][]float64
}

// A point is a state of a series, and what it sums to.
type point struct {
	integrate.Totals
	state *ocean.State
	time  calendar.Time
	step  int

	isPart      bool // whether it has the contents of only a region or a layer
	hasPrevious bool // whether an earlier point of the series has been summed
	// isThicknessOwn says that a neighbouring point shows round thicknesses to be the model's own.
	isThicknessOwn bool

	// covariance bounds, by quantity, what a plain mean misses of the mean content.
	covariance []float64
	// moved holds, by quantity, the magnitudes of all changes in the cells since the series began.
	moved []float64
	// flows holds, by quantity, what enters the regions over the interval that ends here.
	flows []*regionFlow

	// heights is nil unless the state has a true thickness beside its mass. It is what that sums to.
	heights *point

	// A restart with a budget has an initial state, and the inputs since then.
	initial *point
	inputs  []ocean.BudgetInput
	// An initial state's time may only be known to lie between time and latest.
	latest calendar.Time
}

func newPoint(state *ocean.State, totals *integrate.Totals) *point {
	quantities := len(totals.Amounts)
	return &point{
		Totals: *totals, state: state, time: state.Period.Middle(), step: state.Step,
		covariance: make([]float64, quantities), flows: make([]*regionFlow, quantities),
		moved: make([]float64, quantities),
	}
}

// amount returns what a budget counts of a quantity. That includes the surface layer of
// a linear free surface. The volume is taken from the sea level, or else from the model's own total, if there is one.
func (p *point) amount(q *ocean.Quantity) mpp.DoubleDouble {
	switch held := p.Of(q); {
	case q.Addends != nil:
		var sum mpp.DoubleDouble
		for _, part := range q.Addends {
			sum = mpp.Total(sum, p.amount(part.Quantity).Mul(part.Weight))
		}
		return sum
	case !q.IsVolume():
		return mpp.Total(held.Cells, held.Surface)
	case p.state.SSH.Present():
		return held.Surface
	case p.state.Water != nil && !p.isPart:
		return mpp.DoubleDouble{Hi: p.state.Water.Volume}
	default:
		return held.Cells
	}
}

// showsChangeIn is false for the volume of fixed cells, if nothing else gives the ocean's water.
func (p *point) showsChangeIn(q *ocean.Quantity) bool {
	return !q.IsVolume() || p.state.Thickness.Varies || p.state.SSH.Present() || p.state.Water != nil
}

// input returns what has entered since the initial state. For that state itself it is 0.
func (p *point) input(q *ocean.Quantity) ocean.BudgetInput {
	if p.inputs == nil {
		return ocean.BudgetInput{}
	}
	return p.inputs[q.Index]
}

// part returns the point with the contents of one of its parts.
func (p *point) part(n int) *point {
	part := &point{state: p.state, time: p.time, step: p.step, isPart: true}
	part.Contents, part.Storage = p.Parts[n], p.Storage
	if p.heights != nil {
		part.heights = p.heights.part(n)
	}
	return part
}

// less returns a - b, which is exact and is rounded once.
func less(a, b mpp.DoubleDouble) mpp.DoubleDouble { return mpp.Total(a, b.Neg()) }

// An interval is the time between two points of a series.
type interval struct {
	from, to *point
}

func (in interval) period() field.Period { return field.Period{Start: in.from.time, End: in.to.time} }

func (in interval) seconds() float64 { return in.period().Seconds() }

// change returns the gain in the amount of a quantity.
func (in interval) change(q *ocean.Quantity) mpp.DoubleDouble {
	return less(in.to.amount(q), in.from.amount(q))
}

// hasKnownStart is false for an interval that starts from an initial state whose time is in doubt.
func (in interval) hasKnownStart() bool {
	startsAtInitial := in.to.initial != nil && in.from.state == in.to.initial.state
	return !startsAtInitial || in.from.latest <= in.from.time
}

// intervals returns the shortest interval that ends at each point, if there is one.
// A restart that is the first of its budget reaches back to its initial state.
func (s *summedSeries) intervals() (list []interval) {
	var before *point
	for n, p := range s.points {
		switch {
		case p.state.IsWithinRecord && s.HasOwnFluxes():
			continue
		case p.initial != nil && (n == 0 || s.points[n-1].initial != p.initial):
			list = append(list, interval{s.budgetOrigin(n), p})
		case before != nil:
			list = append(list, interval{before, p})
		}
		before = p
	}
	return slices.DeleteFunc(list, func(in interval) bool { return in.to.time <= in.from.time })
}

// pointsWith returns the points that give a quantity.
func (s *summedSeries) pointsWith(q *ocean.Quantity) []*point {
	return slices.DeleteFunc(slices.Clone(s.points), func(p *point) bool { return !p.state.Has(q) })
}

// intervalsOf returns the intervals of one quantity. Those of any but the ocean's own lie between the
// points that have it, since the initial state of a budget does not.
func (s *summedSeries) intervalsOf(q *ocean.Quantity) (list []interval) {
	if q.Family == ocean.Own {
		return s.intervals()
	}
	needsWholeRecords := !s.HasFluxesOf(q) || slices.ContainsFunc(s.Terms, func(t *ocean.Term) bool {
		return t.Quantity == q && !t.Steady && !t.IsTotal
	})
	var before *point
	for _, p := range s.pointsWith(q) {
		if p.state.IsWithinRecord && needsWholeRecords {
			continue
		}
		if before != nil {
			list = append(list, interval{before, p})
		}
		before = p
	}
	return list
}

// budgetOrigin returns where the budget of restart n starts. That is its initial state, unless
// the restart before is of the same time and differs. The jump between those two would then be
// in no interval, so the budget starts from that restart.
func (s *summedSeries) budgetOrigin(n int) *point {
	initial := s.points[n].initial
	if n == 0 || initial.time != initial.latest {
		return initial
	}
	before := *s.points[n-1]
	if before.time != initial.time || before.resembles(initial) {
		return initial
	}
	before.initial, before.inputs = initial, nil
	return &before
}

// resembles reports whether an initial state is the point's state, but for the rounding of the model's products.
func (p *point) resembles(initial *point) bool {
	own := p.Storage.OwnQuantities
	return slices.EqualFunc(p.Amounts[:own], initial.Amounts[:own], func(a, b integrate.Amount) bool {
		return math.Abs(a.Cells.Hi-b.Cells.Hi) <= 1e-14*math.Abs(a.Cells.Hi)
	})
}

// rateOver spreads an amount over the ocean's area and an interval.
func (s *summedSeries) rateOver(in interval, q *ocean.Quantity, amount mpp.DoubleDouble) float64 {
	return q.RateOf(s.run.Constants, amount, in.to.Area.Hi, in.seconds())
}

// inflowsOf returns those of some inflows that add to a quantity.
func inflowsOf(q *ocean.Quantity, all []*integrate.Inflow) []*integrate.Inflow {
	return slices.DeleteFunc(slices.Clone(all), func(in *integrate.Inflow) bool { return in.Term.Quantity != q })
}

func (s *summedSeries) warn(format string, args ...any) { s.run.Warnings.Add(format, args...) }
