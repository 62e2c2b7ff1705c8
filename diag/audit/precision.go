package audit

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file guesses the precision of the fields of a state that do not show their own.
//
// The values of a field are "full" if they use all the digits of their type, and "round" if they do not. Many round
// values show the precision to which they were rounded; see [field.Evidence.Shown]. A few short ones, such as a
// uniform salinity of 35, show nothing. The guess then comes from the same field in a neighbouring state, or from
// the other fields of the two states, since a tool usually rounds all the fields of a file alike.

// tooManyToType is a number of different short values that no one would type for each record.
const tooManyToType = 3

func isFull(e field.Evidence) bool { return e.Finding == field.Full }

// hasExactField reports whether some field of a state has all the digits of float64.
func (p *point) hasExactField() bool {
	return slices.ContainsFunc(p.Storage.OfOcean(), field.Evidence.Exact)
}

// fieldOf returns the field that is one factor of a quantity's amount. It is absent if there is none,
// or if it is the same in every state.
func (s *summedSeries) fieldOf(p *point, q *ocean.Quantity, f integrate.Factor) field.Field {
	state := p.state
	switch f {
	case integrate.OfTracer:
		return state.Tracers.Of(q)
	case integrate.OfSSH:
		if q.Tracer == nil || s.Linear || state.Thickness.Stretch {
			return state.SSH
		}
	default:
		if !s.Linear && p.needsThickness(q) {
			return state.Thickness.Stored()
		}
	}
	return field.Field{}
}

// needsThickness reports whether the thickness is a factor of a quantity's amount. It is not if the tracer has been
// multiplied by it already, or if the volume comes from the sea level.
func (p *point) needsThickness(q *ocean.Quantity) bool {
	if q.Tracer == nil {
		return !p.state.SSH.Present()
	}
	return !p.state.Weighted
}

// likelyPrecision guesses the precision of one factor of a point's amount, with the help of another point. It
// returns no rounding for a field that shows its own precision, since that needs no guess.
func likelyPrecision(p, other *point, q *ocean.Quantity, f integrate.Factor) field.Precision {
	own, ofOther := p.Storage.Evidence(q, f), other.Storage.Evidence(q, f)
	mayBeFirstOfRun := !p.hasPrevious && p.time < other.time
	isVaried := max(own.Distinct, ofOther.Distinct) >= tooManyToType || f == integrate.OfSSH
	switch {
	case isFull(own) || own.Shown() || isAtRest(p, other, f):
		return field.Precision{}
	case ofOther.Shown():
		return ofOther.Found
	case isFull(ofOther) && own.Distinct >= tooManyToType && !mayBeFirstOfRun:
		// A model whose values are full at one time can have round ones only in its first state.
		return own.Found
	case !isFull(ofOther) && isVaried && hasChanged(p, other, q, f):
		// Values that have changed and are round again were rounded. The state with more of them shows better how.
		if ofOther.Distinct > own.Distinct {
			own = ofOther
		}
		return own.Found.Coarser(sharedPrecision(p, other))
	}
	return sharedPrecision(p, other)
}

// hasChanged reports whether the total that one factor governs differs between two points.
func hasChanged(a, b *point, q *ocean.Quantity, f integrate.Factor) bool {
	switch f {
	case integrate.OfTracer:
		return a.Of(q).Cells != b.Of(q).Cells
	case integrate.OfThickness:
		return a.Volume.Cells != b.Volume.Cells
	}
	return a.Volume.Surface != b.Volume.Surface
}

// sharedPrecision returns the rounding that a tool seems to have given to all the fields of a point. There is none if
// one of them has all the digits of float64. A round field counts only if the other point does not contradict it.
func sharedPrecision(p, other *point) (shared field.Precision) {
	if p.hasExactField() {
		return shared
	}
	ofOther := other.Storage.OfOcean()
	for n, e := range p.Storage.OfOcean() {
		isContradicted := isFull(ofOther[n]) || !ofOther[n].Shown() && other.hasExactField()
		if suggestsOthersAreRounded(e) && !isContradicted {
			shared = shared.Coarser(e.Found.ForAnyField())
		}
	}
	return shared
}

// suggestsOthersAreRounded reports whether a field has so many round values that the fields beside it may have been
// rounded too.
func suggestsOthersAreRounded(e field.Evidence) bool {
	const leastValues = 8
	return e.Shown() && e.Distinct >= leastValues
}

// isRoundFromTheStart takes the evidence of a field in an initial state, and in a later one. Initial values are often
// round. They were written in the same way as the later ones, so if those have all their digits, nothing was lost.
func isRoundFromTheStart(initial, later field.Evidence) bool {
	return later.Exact() && !initial.Declared.Rounded()
}

// isRoundedProduct reports whether the products of a tracer and a thickness were rounded themselves. Round factors
// would not leave many that have few decimals or fit float32. Other even steps are no sign, as a formula gives them.
func isRoundedProduct(e field.Evidence) bool {
	hasFewDecimals := e.Found.ForAnyField().Step > 0 && e.Found.Bits == 0
	return e.Finding == field.Sure && (hasFewDecimals || e.Found.Single)
}

// isAtRest reports whether a factor is a float32 thickness that is round only because the sea level is near 0, so
// that the cells have their thickness at rest. A tool would have rounded the tracers too, and the other thickness.
func isAtRest(p, other *point, f integrate.Factor) bool {
	const highestLevel = 0.01 // [m]
	if f != integrate.OfThickness || !p.isThicknessOwn {
		return false
	}
	declared := p.Storage.Thickness.Declared
	isPlainFloat32 := declared.Single && !declared.Quantised()
	hasFullTracer := slices.ContainsFunc(p.Storage.Tracers[:p.Storage.OwnQuantities], isFull)
	return isPlainFloat32 && p.Storage.SSH.Largest < highestLevel && isFull(other.Storage.Thickness) && hasFullTracer
}

// compareThickness finds whether the round thicknesses of one of two neighbouring points are the model's own, if the
// other has full ones. They are if the two differ by far less than the rounding would have moved them. They also
// are if they end in only a few zero bits, which can happen by chance.
func (p *point) compareThickness(before *point, volume *ocean.Quantity) {
	if p.Storage == nil {
		return
	}
	const farLess, chanceZeros = 1.0 / 128, 8
	change := p.Storage.Amounts[volume.Index].Moved / p.Volume.Cells.Hi
	for _, pair := range [][2]*point{{p, before}, {before, p}} {
		round, full := pair[0].Storage, pair[1].Storage
		hasHardlyChanged := change < farLess*round.ThicknessError
		isHardlyRound := round.ThicknessError < chanceZeros*full.ThicknessError
		if !isFull(round.Thickness) && isFull(full.Thickness) && (hasHardlyChanged || isHardlyRound) {
			pair[0].isThicknessOwn = true
		}
	}
}
