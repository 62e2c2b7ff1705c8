package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A book is a series that has been summed.
type book struct {
	*model.Series
	constants hsb.Constants
	early     bool // its states may be a step earlier than their times
	overlaps  bool // some time is stored twice
	ocean     *basin
	division  *division // nil unless regions, layers or maps are wanted
	where     positions // once needed
	reference float64   // salinity
	points    []*point  // one for each time
	inflows   []*inflow
	fluxSteps amounts                        // the largest change in the total inflow from one record to the next
	swings    [model.NumQuantities][]float64 // the same for each region's net inflow
}

// A point is a state of a series and what it sums to.
type point struct {
	state *model.State
	totals
	time calendar.Time
	step int

	// covariance bounds what a plain mean misses of the mean content.
	covariance amounts

	// flows are the regions' over the interval that ends here.
	flows [model.NumQuantities]*regionFlow

	// For a restart with a budget.
	initial *point     // its initial state
	inputs  hsb.Inputs // since then
	// For an initial state whose time is only known to be between time and latest.
	latest calendar.Time
}

// amount returns what the budget counts of a quantity: with a linear free
// surface that includes the ssh layer, and volume comes from ssh if it can.
func (p *point) amount(q model.Quantity) mpp.DoubleDouble {
	switch {
	case q == model.Heat:
		return mpp.Total(p.Heat, p.SurfaceHeat)
	case q == model.Salt:
		return mpp.Total(p.Salt, p.SurfaceSalt)
	case p.state.SSH.Present():
		return p.SurfaceVolume
	}
	return p.Volume
}

func (p *point) has(q model.Quantity) bool {
	return [...]bool{p.state.Temperature.Present(), p.state.Salinity.Present(), true}[q]
}

func (a *Audit) openBook(s *model.Series) (*book, error) {
	o, err := a.newOcean(s.Mesh, s.Mesh.Mask, s.Mesh.Surface, s.Mesh.Area)
	return &book{Series: s, constants: a.run.Constants, reference: a.referenceSalinity(), early: a.run.Early(s), ocean: o}, err
}

func (a *Audit) keepBook(ctx context.Context, s *model.Series, x extras) (*book, error) {
	b, err := a.openBook(s)
	if err != nil {
		return nil, err
	}
	hasInputs := s.Fluxes != nil || slices.ContainsFunc(s.States, func(st *model.State) bool { return st.Budget != nil })
	want := wants{
		rounding: hasInputs, scrutiny: true,
		columns: hasInputs && s.Sampling == model.Mean && !s.Linear && len(s.States) > 1,
	}
	mapPoint, err := a.planParts(ctx, b, x, &want)
	if err != nil {
		return nil, err
	}
	if err := a.sumStates(ctx, b.ocean, s.States, s.Linear, want, func(n int, t *totals) error {
		p := &point{state: s.States[n], totals: *t, time: s.States[n].Period.Middle(), step: s.States[n].Step}
		if err := a.enter(b, p); err != nil || p.maps == nil || p != b.points[len(b.points)-1] {
			return err
		}
		return mapPoint(p)
	}); err != nil {
		return nil, err
	}
	b.points[0].maps, b.points[len(b.points)-1].columns = nil, nil

	for _, f := range s.Fluxes {
		in, err := a.sumFlux(ctx, b.ocean, f, len(f.Records))
		if err != nil {
			return nil, err
		}
		b.inflows = append(b.inflows, in)
	}
	b.measureFluxSteps()
	for n, p := range b.points {
		if p.state.Budget != nil {
			if err := a.enterInitial(ctx, b, n); err != nil {
				return nil, err
			}
		}
	}
	a.warnOfVolumes(b)
	a.warnOfGaps(b)
	return b, a.sumRegionFlows(ctx, b)
}

// enter adds a point, unless the last one is the same state again.
func (a *Audit) enter(b *book, p *point) error {
	if len(b.points) == 0 {
		b.points = append(b.points, p)
		return nil
	}
	last := b.points[len(b.points)-1]
	if last.time != p.time {
		if p.columns != nil {
			b.boundCovariance(last, p)
		}
		b.points, last.columns = append(b.points, p), nil
		return nil
	}
	if last.exact != p.exact || last.state.Period != p.state.Period {
		return fmt.Errorf("%s and %s overlap: both hold %s of the series %s, with different values; move the stale file away, or name the files of one run",
			last.state.Path(), p.state.Path(), b.Date(p.time), b.Name)
	}
	if !b.overlaps {
		a.warn("%s: %s and %s overlap, with the same values; each time is counted once", b.Name, last.state.Path(), p.state.Path())
	}
	b.overlaps = true
	return nil
}

// enterInitial sums the initial state of a restart and settles when it was.
func (a *Audit) enterInitial(ctx context.Context, b *book, n int) error {
	p := b.points[n]
	budget := p.state.Budget
	p.inputs, p.initial = budget.Inputs, &point{state: budget.Initial, step: budget.Earliest}
	if err := a.sumStates(ctx, b.ocean, []*model.State{budget.Initial}, b.Linear, wants{rounding: true}, func(_ int, t *totals) error {
		p.initial.totals = *t
		return nil
	}); err != nil {
		return err
	}
	timeOf := func(step int) calendar.Time {
		return p.time - calendar.Seconds(float64(float64(p.step-step)*budget.StepSeconds))
	}
	start := p.initial
	start.time, start.latest = timeOf(budget.Earliest), timeOf(budget.Latest)

	if n > 0 {
		previous := b.points[n-1]
		if previous.initial != nil && previous.initial.exact == start.exact {
			p.initial = previous.initial
			return nil
		}
		// The budget began anew, most likely from the restart before.
		if resembles(previous, start) {
			start.step, start.time, start.latest = previous.step, previous.time, previous.time
			return nil
		}
		if budget.Assumed || start.latest < previous.time && previous.initial != nil {
			start.latest = timeOf(p.step - 1)
		}
	}
	switch {
	case start.time != start.latest:
		start.step = model.NoStep
		a.warn("%s: nothing says when the budget in %s began, so its first interval has no residual; set the step (budget-start: 0)", b.Name, p.state.Path())
	case budget.Assumed:
		a.warn("%s: no namelist says when the budget in %s began, so it is taken to be step 0; if it was turned on later, set the step (budget-start: N)", b.Name, p.state.Path())
	case start.step > 0:
		a.warn("%s: the budget began at step %d. NEMO's bgheatfx and bgfrchfx divide by the time since step 0, and so do those here; the residuals do not", b.Name, start.step)
	}
	return nil
}

// resembles reports whether an initial state is a point's state, but for the
// rounding of NEMO's products.
func resembles(p, initial *point) bool {
	near := func(a, b mpp.DoubleDouble) bool { return math.Abs(a.Hi-b.Hi) <= 1e-14*math.Abs(a.Hi) }
	return near(p.Heat, initial.Heat) && near(p.Salt, initial.Salt) && near(p.Volume, initial.Volume)
}

// warnOfVolumes checks that the cells gain what the sea level does.
func (a *Audit) warnOfVolumes(b *book) {
	for _, p := range b.points {
		from, stored := b.points[0], p.state.Thickness.Stored()
		if p.initial != nil {
			from = p.initial
		}
		if b.Linear || !stored.Present() || !p.state.SSH.Present() {
			return
		}
		precision := stored.Precision()
		allowed := float64(1e-12*p.Volume.Hi) + float64(precision.Step*p.Area.Hi*float64(b.Mesh.Nz))
		if precision.Single || p.rounding.worst[model.Heat] > 0 {
			allowed += float64(0x1p-23 * p.Volume.Hi)
		}
		change := p.Sub(from.Contents)
		if apart := change.Volume.Hi - change.SurfaceVolume.Hi; math.Abs(apart) > allowed {
			a.warn("%s: by %s the volume from %s has changed by %.3g m3 more than that from %s; volume is judged from %[5]s",
				b.Name, b.Date(p.time), stored.Name(), apart, p.state.SSH.Name())
			return
		}
	}
}

// warnOfGaps says why a series that has inputs gives no residual, or a doubtful one.
func (a *Audit) warnOfGaps(b *book) {
	if b.inflows == nil {
		return
	}
	for q := range model.NumQuantities {
		for _, in := range b.intervals() {
			for _, gap := range b.balance(in, q).Gaps {
				switch {
				case gap.Certain && in.to.has(q) && !gap.open:
					a.warn("%s gives no %s residual where %s; %s", b.Name, q, gap.Why, gap.Remedy)
				case !gap.Certain:
					a.warn("%s: its residuals may lack a term, as %s; %s", b.Name, gap.Why, gap.Remedy)
				}
			}
		}
	}
}
