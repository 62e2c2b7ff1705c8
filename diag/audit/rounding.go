package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file bounds what storage has done to the budget of the whole ocean.

// follow enters what the comparison of a point with the one before it has shown.
func (p *point) follow(before *point) {
	p.hasPrevious = true
	if p.Storage == nil {
		return
	}
	shareErrors(p, before)
	for q, amount := range p.Storage.Amounts {
		p.moved[q] = before.moved[q] + amount.Moved
	}
}

// precede does the same for an initial state, which has been compared with its restart.
func (p *point) precede(restart *point) {
	shareErrors(p, restart)
	for q, amount := range p.Storage.Amounts {
		p.moved[q] = restart.moved[q] - amount.Moved
	}
}

// shareErrors raises the errors of two points, of which the first has been compared with the second.
func shareErrors(compared, other *point) {
	for q, amount := range compared.Storage.Amounts {
		for f, shared := range amount.Shared {
			for _, p := range []*point{compared, other} {
				own := &p.Storage.Amounts[q].Rounding[f]
				*own = own.With(shared)
			}
		}
	}
}

// A blame is told how far the rounding of one variable can have moved an amount.
type blame func(name string, e field.Evidence, isOfMesh bool, size float64)

func (b blame) tell(name string, e field.Evidence, isOfMesh bool, size float64) {
	if b != nil && size > 0 {
		b(name, e, isOfMesh, size)
	}
}

// times returns a blame for the amounts of a part that has some weight in a sum.
func (b blame) times(weight float64) blame {
	if b == nil {
		return nil
	}
	return func(name string, e field.Evidence, isOfMesh bool, size float64) { b(name, e, isOfMesh, size*weight) }
}

// suggested returns the evidence of a field that is taken to have a precision which it does not show itself.
func suggested(e field.Evidence, likely field.Precision) field.Evidence {
	e.Found, e.Finding = likely, field.Suspect
	return e
}

// roundingOver returns how far storage can have moved the residual of an interval, as an amount. It leaves out
// the declared precision of the fluxes, which comes with their amounts. The blame may be nil.
func (s *summedSeries) roundingOver(in interval, q *ocean.Quantity, b blame) allowance {
	if in.from.Storage == nil || !s.Has(q) { // The series has no inputs, so nothing needs it.
		return allowance{}
	}
	var a allowance
	for _, part := range q.Addends {
		weight := math.Abs(part.Weight)
		a = a.plus(s.roundingOver(in, part.Quantity, b.times(weight)).times(weight))
	}
	switch {
	case q.IsHeld:
		a = s.roundingOfHoldings(in.from, q, b).plus(s.roundingOfHoldings(in.to, q, b)).plus(blankedTraces(in.to, q))
	case q.Addends == nil:
		a = s.roundingOfStates(in, q, b).plus(s.roundingOfMesh(in, q, b)).plus(roundOffOfSigned(in.to, q))
	}
	return a.plus(s.doubtOfInputs(in, q, b))
}

// roundOffOfSigned allows for the model's own round-off in a tracer that has both signs. Its inventory, on which
// the tolerance rests, may be far smaller than its values.
func roundOffOfSigned(p *point, q *ocean.Quantity) allowance {
	const roundOff = 0x1p-44
	return allowance{doubtful: roundOff * max(0, -p.Storage.Lowest[q.Index]) * p.Volume.Cells.Hi}
}

func (s *summedSeries) roundingOfStates(in interval, q *ocean.Quantity, b blame) (a allowance) {
	ends := [2]*point{in.from, in.to}
	var certain, all [2]integrate.Rounding
	for f := range integrate.NumFactors {
		if f == integrate.OfThickness && s.isThicknessStill(in) {
			continue
		}
		var own [2]integrate.Rounding
		for end, p := range ends {
			other, e := ends[1-end], p.Storage.Evidence(q, f)
			ofOther := other.Storage.Evidence(q, f)
			isRounded := f == integrate.OfTracer && isRoundedProduct(e)
			isInitial := p == in.to.initial || p.state.IsInitial
			if isInitial && isRoundFromTheStart(e, ofOther) && !isRounded {
				continue
			}
			own[end] = p.Storage.Amounts[q.Index].Rounding[f]
			if isAtRest(p, other, f) {
				own[end], e = other.Storage.Amounts[q.Index].Rounding[f], ofOther
			}
			// A run may start from values that storage holds exactly, and from which no bits were then cut off.
			if end == 0 && (p == s.points[0] || p == in.to.initial) && e.Precision().Step == 0 {
				own[0].Bias, own[0].Worst = own[0].Bias+math.Abs(own[0].Lean), own[0].Worst+math.Abs(own[0].Lean)
			}
			all[end] = all[end].Plus(own[end])
			// A state that is round all through, and again a record later, is not the model's own.
			isSure := e.Finding == field.Sure && ofOther.Finding == field.Sure && f != integrate.OfThickness
			if e.Declared.Rounded() || isSure && (f == integrate.OfTracer || !p.hasExactField()) {
				certain[end] = certain[end].Plus(own[end])
			}
			if likely := likelyPrecision(p, other, q, f); likely.Rounded() {
				size := s.worstOfFactor(p, q, f, likely).at(p, q).whole()
				a.doubtful += size
				if size > 0 {
					b.tell(s.fieldOf(p, q, f).Name(), suggested(e, likely), false, size)
				}
			}
		}
		if p := ends[1]; b != nil {
			if own[0].Worst > own[1].Worst || isAtRest(p, ends[0], f) {
				p = ends[0]
			}
			if stored := s.fieldOf(p, q, f); stored.Present() {
				b.tell(stored.Name(), p.Storage.Evidence(q, f), false, own[0].Between(own[1]))
			}
		}
	}
	a.certain = certain[0].Between(certain[1])
	a.doubtful += max(0, all[0].Between(all[1])-a.certain)
	return a
}

// isThicknessStill reports whether a stored thickness is the same at both ends of an interval, with no sign
// that rounding hides a change. It then counts as a part of the mesh.
func (s *summedSeries) isThicknessStill(in interval) bool {
	if in.from.Volume != in.to.Volume || in.to.Storage.Thickness.Declared.Rounded() {
		return false
	}
	for _, inflow := range inflowsOf(s.Quantities.Named(ocean.Volume), s.inflows) {
		for _, r := range inflow.During(in.period()) {
			if r.Rate.Hi != 0 {
				return false
			}
		}
	}
	return true
}

// roundingOfMesh bounds what comes of areas and thicknesses that are not quite the model's. They are the same at
// both ends, so their relative error falls only on what has changed in each cell, and on what has entered each column.
// An initial state has the model's own, so against that it falls on the whole amount.
func (s *summedSeries) roundingOfMesh(in interval, q *ocean.Quantity, b blame) allowance {
	// The sample may have missed some of the changes.
	moved := float64(2*(in.to.moved[q.Index]-in.from.moved[q.Index])) + math.Abs(in.change(q).Hi)
	var whole float64
	if initial := in.to.initial; initial != nil && in.from.state == initial.state {
		whole = math.Abs(in.to.amount(q).Hi)
		if q.Tracer != nil {
			whole += float64(2 * q.Tracer.BelowZero * in.to.Volume.Cells.Hi)
		}
	}
	var entered float64
	for _, inflow := range inflowsOf(q, s.inflows) {
		for _, r := range inflow.During(in.period()) {
			entered += float64(r.Gross() * inflow.SecondsIn(&r, in.period()))
		}
	}
	return s.roundingOfAreas(in.to, moved+entered, whole, b).plus(s.roundingOfRest(in, q, moved, whole, b))
}

// roundingOfAreas takes the amount that the error falls on, and a further one on which it falls unless the
// point's initial state shows that the areas are the model's.
func (s *summedSeries) roundingOfAreas(p *point, amount, further float64, b blame) (a allowance) {
	enter := func(name string, e field.Evidence, isOfMesh bool, part allowance) {
		b.tell(name, e, isOfMesh, part.whole())
		a = a.plus(part)
	}
	if initial := p.initial; initial != nil && initial.state.Area.Present() && len(s.areas) > 0 {
		own := initial.state.Area
		if initial.Area == p.Area && !own.Precision().Rounded() && p.hasExactField() {
			return a
		}
		amount += further
		// The coast may have moved by a column, which is no rounding.
		excess := math.Abs(less(initial.Area, p.Area).Hi)
		seen, relative := mismatch(excess, p.Area.Hi)
		isRounding := relative < 1/float64(s.basin.Columns) || excess <= s.unshownAreaError()*p.Area.Hi
		if isRounding && excess > s.wholeAreaError().whole()*p.Area.Hi {
			enter("the area", seen, true, allowance{doubtful: relative * amount})
		}
		e := suggested(field.Evidence{Declared: own.Precision()}, sharedPrecision(initial, p))
		mean := p.Area.Hi / float64(s.basin.Columns)
		enter(own.Name(), e, false, allowanceFor(e, e.Precision().Worst(1, mean)/mean*further))
	}
	for n, e := range s.areas {
		if e.Distinct == 1 && p.initial == nil && (s.Region.Name == "" || !e.Declared.Rounded()) {
			continue // One width for all columns scales the change and the inputs alike, but not a transport.
		}
		enter(s.Mesh.AreaFactors[n].Name(), e, true, s.areaError(n).times(amount))
	}
	return a
}

// roundingOfRest does the same for thicknesses that do not change.
func (s *summedSeries) roundingOfRest(in interval, q *ocean.Quantity, amount, further float64, b blame) (a allowance) {
	p := in.to
	isStill := s.fieldOf(p, q, integrate.OfThickness).Present() && s.isThicknessStill(in)
	if !s.hasFixedThickness(p, q) && !isStill {
		return a
	}
	name := cmp.Or(s.Mesh.RestName, "the thickness")
	if cells := p.state.Thickness.Cells; cells.Present() {
		name = cells.Name()
	}
	if p.initial != nil {
		excess, volume := s.restVolumeExcess(p.initial, p), p.Volume.Cells.Hi
		if p.initial.Area != p.Area { // Areas that differ make the volumes differ too.
			excess -= float64(s.wholeAreaError().whole() * volume)
		} else if excess <= 1e-14*volume && p.hasExactField() {
			return a
		}
		amount += further
		seen, relative := mismatch(max(excess, 0), volume)
		if own := p.Storage.Thickness; relative > 0 && excess > p.Storage.ThicknessError*volume {
			if thin := own.Largest / 16; own.Found.Rounded() && !own.Shown() { // Short values were rounded after all.
				seen, relative = suggested(own, own.Found), max(relative, own.Found.Worst(1, thin)/thin)
			}
			a.doubtful = float64(relative * amount)
			b.tell(name, seen, true, a.doubtful)
		}
	}
	part := allowanceFor(p.Storage.Thickness, p.Storage.ThicknessError).times(amount)
	b.tell(name, p.Storage.Thickness, true, part.whole())
	return a.plus(part)
}

// restVolumeExcess returns by how much the cells of two points differ in their volume below z = 0 [m3].
func (s *summedSeries) restVolumeExcess(a, b *point) float64 {
	excess := less(a.Volume.Cells, b.Volume.Cells).Hi
	if !s.Linear {
		excess -= less(a.Volume.Surface, b.Volume.Surface).Hi
	}
	return math.Abs(excess)
}

// mismatch takes the difference between a total of the mesh and the model's own. That shows a rounding which too few
// values have hidden. It returns the likely relative error of the parts, most of which cancels in the total.
// A difference that is too large for rounding gives none.
func mismatch(difference, total float64) (e field.Evidence, relative float64) {
	const cancellation, largest = 30, 1e-2
	if share := math.Abs(difference) / total; share > 1e-14 && share < largest {
		relative = cancellation * share
		_, exponent := math.Frexp(share)
		e = suggested(field.Evidence{Largest: 1}, field.Precision{Bits: -exponent})
	}
	return e, relative
}

func (s *summedSeries) doubtOfInputs(in interval, q *ocean.Quantity, b blame) (a allowance) {
	for _, inflow := range inflowsOf(q, s.inflows) {
		var declared, doubtful float64
		var coarsest *integrate.InflowRecord
		records := inflow.During(in.period())
		for n := range records {
			r, seconds := &records[n], inflow.SecondsIn(&records[n], in.period())
			declared += float64(r.Rounding * seconds)
			doubtful += float64(r.RoundingAt(r.Doubted()) * seconds)
			if b != nil && (coarsest == nil ||
				r.Rounding+r.RoundingAt(r.Doubted()) > coarsest.Rounding+coarsest.RoundingAt(coarsest.Doubted())) {
				coarsest = r
			}
		}
		a.doubtful += doubtful
		if coarsest != nil {
			b.tell(inflow.Term.Name, suggested(coarsest.Evidence, coarsest.Doubted()), false, declared+doubtful)
		}
	}
	// The inputs of a restart's budget are single numbers, whose attributes are not kept.
	for _, p := range []*point{in.from, in.to} {
		input := p.input(q)
		if input.Name == "" {
			continue
		}
		e := field.Examine(field.Precision{}, []float64{input.Amount.Hi})
		if !p.hasExactField() {
			e = suggested(e, e.Precision().Coarser(p.Storage.Tracers[0].Precision().ForAnyField()))
		}
		size := e.Precision().Worst(1, math.Abs(input.Amount.Hi))
		a.doubtful += size
		b.tell(input.Name, e, false, size)
	}
	return a
}
