package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A worstCase bounds what storage can have done to the amount of a quantity in some water.
type worstCase struct {
	perAmount, perVolume, perArea allowance
}

// of takes the amount, and the volume and the area of the water.
func (w worstCase) of(amount, volume, area float64) allowance {
	return w.perAmount.times(math.Abs(amount)).plus(w.perVolume.times(volume)).plus(w.perArea.times(area))
}

// at takes all the water of a point.
func (w worstCase) at(p *point, q *ocean.Quantity) allowance {
	return w.of(p.amount(q).Hi, p.Volume.Cells.Hi, p.Area.Hi)
}

// worstOfFactor returns the worst case of one factor of a point's amount, at some precision. All of it is certain.
func (s *summedSeries) worstOfFactor(p *point, q *ocean.Quantity, f integrate.Factor, at field.Precision) worstCase {
	if !at.Rounded() || !s.fieldOf(p, q, f).Present() {
		return worstCase{}
	}
	fixed, relative := at.Worst(1, 0), at.Worst(0, 1)
	levels, tracer, belowZero := float64(s.Mesh.Nz), 1.0, 0.0
	if q.Tracer != nil { // Negative values make the sum of the magnitudes larger than the amount.
		tracer, belowZero = p.Storage.Tracers[q.Index].Largest, 2*p.belowZero(q)
	}
	w := worstCase{perAmount: allowance{certain: relative}, perVolume: allowance{certain: relative * belowZero}}
	switch {
	case f == integrate.OfSSH: // The sample may have missed the highest sea level.
		return worstCase{perArea: allowance{certain: tracer * at.Worst(1, 2*p.Storage.SSH.Largest)}}
	case f == integrate.OfThickness && p.state.Thickness.PerArea:
		w.perArea.certain = fixed * levels * tracer * float64(s.basin.Columns) / s.basin.Area.Hi
	case f == integrate.OfThickness:
		w.perArea.certain = fixed * levels * tracer
	case p.state.Weighted:
		w.perArea.certain = fixed * levels
	default:
		w.perVolume.certain = float64(relative*belowZero) + fixed
	}
	return w
}

// belowZero returns how far below 0 the tracer of a quantity can go, or is seen to go.
func (p *point) belowZero(q *ocean.Quantity) float64 {
	return max(q.Tracer.BelowZero, -p.Storage.Lowest[q.Index])
}

// add enters another worst case, as certain or as doubtful.
func (w *worstCase) add(other worstCase, isCertain bool) {
	as := func(a allowance) allowance {
		if isCertain {
			return a
		}
		return allowance{doubtful: a.whole()}
	}
	w.perAmount, w.perVolume = w.perAmount.plus(as(other.perAmount)), w.perVolume.plus(as(other.perVolume))
	w.perArea = w.perArea.plus(as(other.perArea))
}

// worstRounding returns the worst case of all the fields of a point, and of the mesh. It is for a part
// of the ocean, which has too few cells for their errors to average out. The other point lends its precision.
func (s *summedSeries) worstRounding(p, other *point, q *ocean.Quantity) worstCase {
	var belowZero float64
	if q.Tracer != nil {
		belowZero = 2 * p.belowZero(q)
	}
	relative := allowance{certain: 0x1p-52}.plus(s.wholeAreaError())
	if s.hasFixedThickness(p, q) {
		relative = relative.plus(allowanceFor(p.Storage.Thickness, p.Storage.ThicknessError))
	}
	w := worstCase{perAmount: relative, perVolume: relative.times(belowZero)}
	if q.Tracer != nil { // The values may have been stored in other units, and with a larger magnitude.
		w.perVolume.certain += float64(0x1p-52 * math.Abs(p.state.Tracers.Of(q).Shift))
	}
	for f := range integrate.NumFactors {
		e := p.Storage.Evidence(q, f)
		if p.state.IsInitial && isRoundFromTheStart(e, other.Storage.Evidence(q, f)) {
			continue
		}
		w.add(s.worstOfFactor(p, q, f, e.Precision()), e.Declared.Rounded())
		w.add(s.worstOfFactor(p, q, f, likelyPrecision(p, other, q, f)), false)
	}
	return w
}

// hasFixedThickness reports whether the mesh's thickness is a factor of a point's amount.
func (s *summedSeries) hasFixedThickness(p *point, q *ocean.Quantity) bool {
	return p.needsThickness(q) && (s.Linear || !p.state.Thickness.Stored().Present())
}

// worstVolumeError bounds what storage can have done to the volume of a point's cells, less that of its
// sea level [m3].
func (p *point) worstVolumeError(levels int) float64 {
	var thickness, ssh field.Evidence
	if p.Storage != nil {
		thickness, ssh = p.Storage.Thickness, p.Storage.SSH
	} else { // Nothing has looked at the values.
		const highestSeaLevel = 10 // [m]
		thickness.Declared, ssh.Declared = p.state.Thickness.Cells.Precision(), p.state.SSH.Precision()
		ssh.Largest = highestSeaLevel
	}
	area := p.Area.Hi
	return thickness.Precision().Worst(area*float64(levels), p.Volume.Cells.Hi) +
		ssh.Precision().Worst(area, 2*area*ssh.Largest)
}
