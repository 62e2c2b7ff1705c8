package audit

import (
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file names the variables whose rounding keeps a verdict undecided.

// gapFor returns the gap that the rounding of a variable leaves.
func (s *summedSeries) gapFor(name string, e field.Evidence, isOfMesh bool) Gap {
	gap := roundingGap(s.run.Advice, name, e)
	if isOfMesh {
		gap.Remedy = "give the mesh in float64, as the model had it, with --mesh"
	}
	if isOfMesh && s.run.Advice.UsesArchiveNames {
		gap.Remedy = s.run.Advice.WriteFloat64
	}
	if !e.Declared.Rounded() {
		gap.Remedy += "; if the model had those very values, say so (round-values: exact)"
	}
	return gap
}

// roundedFields names all the fields of a quantity's budget that were rounded, with some terms in place of its own.
func (s *summedSeries) roundedFields(in interval, q *ocean.Quantity, terms []*integrate.Inflow) (gaps []Gap) {
	name := blame(func(name string, e field.Evidence, isOfMesh bool, _ float64) {
		gaps = ocean.AppendNew(gaps, s.gapFor(name, e, isOfMesh))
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
	return joinRoundingGaps(gaps)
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
