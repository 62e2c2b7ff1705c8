package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file bounds what storage has done to the budget of the whole ocean, and names the variables to blame.

// follow enters what the comparison of a point with the one before it has shown.
func (p *point) follow(before *point) {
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
	return s.roundingOfStates(in, q, b).plus(s.roundingOfMesh(in, q, b)).plus(s.doubtOfInputs(in, q, b))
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
			// An initial state may be round, but it was written with its restart, and at the same precision.
			if p == in.to.initial && ofOther.Exact() && !e.Declared.Rounded() {
				continue
			}
			own[end] = p.Storage.Amounts[q.Index].Rounding[f]
			all[end] = all[end].Plus(own[end])
			// A state that is round all through, and again a record later, is not the model's own.
			isSure := e.Finding == field.Sure && ofOther.Finding == field.Sure && f != integrate.OfThickness
			if e.Declared.Rounded() || isSure && !p.hasExactField() {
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
			if own[0].Worst > own[1].Worst {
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
func (s *summedSeries) roundingOfMesh(in interval, q *ocean.Quantity, b blame) (a allowance) {
	from, to := in.from, in.to
	// The sample may have missed some of the changes.
	moved := float64(2*(to.moved[q.Index]-from.moved[q.Index])) + math.Abs(in.change(q).Hi)
	whole := math.Abs(to.amount(q).Hi)
	if q.Tracer != nil {
		whole += float64(2 * q.Tracer.BelowZero * to.Volume.Cells.Hi)
	}
	isInitial := to.initial != nil && from.state == to.initial.state
	enter := func(name string, e field.Evidence, part allowance) {
		b.tell(name, e, true, part.whole())
		a = a.plus(part)
	}

	byArea := moved
	if isInitial && from.Area != to.Area {
		byArea += whole
		if own := from.state.Area; own.Present() { // It was written with the initial tracers.
			e := suggested(field.Evidence{Declared: own.Precision()}, sharedPrecision(from, to))
			mean := from.Area.Hi / float64(s.basin.Columns)
			part := allowanceFor(e, e.Precision().Worst(1, mean)/mean*whole)
			b.tell(own.Name(), e, false, part.whole())
			a = a.plus(part)
		}
	}
	for _, inflow := range inflowsOf(q, s.inflows) {
		for _, r := range inflow.During(in.period()) {
			byArea += float64(r.Gross() * inflow.SecondsIn(&r, in.period()))
		}
	}
	for n, e := range s.areas {
		enter(s.Mesh.AreaFactors[n].Name(), e, s.areaError(n).times(byArea))
	}

	if s.hasFixedThickness(to, q) || s.fieldOf(to, q, integrate.OfThickness).Present() && s.isThicknessStill(in) {
		if isInitial && !s.haveOneRestVolume(from, to) {
			moved += whole
		}
		name, e := cmp.Or(s.Mesh.RestName, "the thickness"), to.Storage.Thickness
		if cells := to.state.Thickness.Cells; cells.Present() {
			name = cells.Name()
		}
		enter(name, e, allowanceFor(e, to.Storage.ThicknessError).times(moved))
	}
	return a
}

// haveOneRestVolume reports whether the cells of two points hold the same volume below z = 0, to round-off.
func (s *summedSeries) haveOneRestVolume(a, b *point) bool {
	difference := less(a.Volume.Cells, b.Volume.Cells).Hi
	if !s.Linear {
		difference -= less(a.Volume.Surface, b.Volume.Surface).Hi
	}
	return math.Abs(difference) <= 1e-14*a.Volume.Cells.Hi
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

// gapFor returns the gap that the rounding of a variable leaves.
func (s *summedSeries) gapFor(name string, e field.Evidence, isOfMesh bool) Gap {
	gap := roundingGap(s.run.Advice, name, e)
	if isOfMesh {
		gap.Remedy = "give the mesh in float64, as the model had it, with --mesh"
	}
	return gap
}

// roundedFields names all the fields of a quantity's budget that were rounded, with some terms in place of its own.
func (s *summedSeries) roundedFields(in interval, q *ocean.Quantity, terms []*integrate.Inflow) (gaps []Gap) {
	name := blame(func(name string, e field.Evidence, isOfMesh bool, _ float64) {
		gaps = appendNew(gaps, s.gapFor(name, e, isOfMesh))
	})
	for _, p := range []*point{in.from, in.to} {
		for f := range integrate.NumFactors {
			if stored, e := s.fieldOf(p, q, f), p.Storage.Evidence(q, f); stored.Present() && e.Precision().Rounded() {
				name(stored.Name(), e, false, 0)
			}
		}
	}
	withTerms := *s
	withTerms.inflows = terms
	withTerms.roundingOfMesh(in, q, name)
	for _, inflow := range terms {
		for _, r := range inflow.During(in.period()) {
			if r.Evidence.Precision().Rounded() {
				name(inflow.Term.Name, r.Evidence, false, 0)
				break
			}
		}
	}
	return gaps
}

// roundingSources names the variables whose rounding makes an interval uncertain by more than some rate, or else
// the one that does most. It reports whether there is any. Each variable of a series is named once.
func (s *judgedSeries) roundingSources(in interval, large float64) (gaps []Gap, found bool) {
	if s.blamed == nil {
		s.blamed = map[string]bool{}
	}
	name := func(variable string, gap Gap) {
		if !s.blamed[variable] {
			gaps = append(gaps, gap)
		}
		s.blamed[variable], found = true, true
	}
	var largest float64
	var nameLargest func()
	s.roundingOver(in, s.quantity, func(variable string, e field.Evidence, isOfMesh bool, size float64) {
		gap, rate := s.gapFor(variable, e, isOfMesh), s.rateOver(in, s.quantity, mpp.DoubleDouble{Hi: size})
		if rate > large {
			name(variable, gap)
		} else if rate > max(largest, large/16) {
			largest, nameLargest = rate, func() { name(variable, gap) }
		}
	})
	if !found && nameLargest != nil {
		nameLargest()
	}
	return gaps, found
}
