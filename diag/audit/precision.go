package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file decides which precision each field is taken to have. A type or an attribute settles that. Round
// values do not, since a model's own numbers may be round: it may have started from a float32 file, or have
// cells of 10 m. So they only put a field in doubt.

// An allowance is how far storage can have moved an amount.
type allowance struct {
	certain  float64
	doubtful float64 // what comes on top, if the fields that are in doubt were indeed rounded
}

func (a allowance) plus(b allowance) allowance {
	return allowance{a.certain + b.certain, a.doubtful + b.doubtful}
}

func (a allowance) times(factor float64) allowance {
	return allowance{float64(a.certain * factor), float64(a.doubtful * factor)}
}

func (a allowance) whole() float64 { return a.certain + a.doubtful }

// given returns the allowance for a budget that has some residual. Rounding would have left a residual, so one
// that is near 0 shows that the round values were the model's own. The doubt therefore counts only up to
// a few times the residual. It prevents a failure, but not the pass of a budget that closes.
func (a allowance) given(run *ocean.Run, residual float64) float64 {
	if run.RoundValuesAreExact {
		return a.certain
	}
	return a.certain + min(a.doubtful, float64(4*math.Abs(residual)))
}

// allowanceFor takes a bound that holds at the precision which some evidence gives.
func allowanceFor(e field.Evidence, bound float64) allowance {
	if e.Declared.Rounded() {
		return allowance{certain: bound}
	}
	return allowance{doubtful: bound}
}

func (s *summedSeries) examineAreas(ctx context.Context, summer *integrate.Summer) (err error) {
	s.areas, err = summer.AreaEvidence(ctx, s.Mesh)
	return err
}

// areaError returns the relative error that one of the mesh's AreaFactors gives to an area.
func (s *summedSeries) areaError(n int) allowance {
	e := s.areas[n]
	if e.Largest == 0 {
		return allowance{}
	}
	typical := e.Largest / 4
	return allowanceFor(e, e.Precision().Worst(1, typical)/typical)
}

// wholeAreaError returns that of all the factors together.
func (s *summedSeries) wholeAreaError() (relative allowance) {
	for n := range s.areas {
		relative = relative.plus(s.areaError(n))
	}
	return relative
}

// unshownAreaError returns the relative error of an area, if all its factors that are short were rounded.
func (s *summedSeries) unshownAreaError() (relative float64) {
	for _, e := range s.areas {
		if e.Largest > 0 {
			relative += e.Found.Worst(1, e.Largest) / e.Largest
		}
	}
	return relative
}

// fieldOf returns the field that is one factor of a quantity's amount. It is absent if there is none,
// or if it is the same in every state.
func (s *summedSeries) fieldOf(p *point, q *ocean.Quantity, f integrate.Factor) field.Field {
	switch state := p.state; {
	case f == integrate.OfTracer:
		return state.Tracers.Of(q)
	case f == integrate.OfSSH && (q.Tracer == nil || s.Linear || state.Thickness.Stretch):
		return state.SSH
	case f == integrate.OfSSH, s.Linear, q.Tracer == nil && state.SSH.Present(), q.Tracer != nil && state.Weighted:
		return field.Field{}
	default:
		return state.Thickness.Stored()
	}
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

// hasExactField reports whether some field of a state has all the digits of float64.
func (p *point) hasExactField() bool {
	return slices.ContainsFunc(p.Storage.OfOcean(), field.Evidence.Exact)
}

// speaksForOthers reports whether a field has so many round values that the fields beside it may have been rounded too.
func speaksForOthers(e field.Evidence) bool {
	const leastValues = 8
	return e.Shown() && e.Distinct >= leastValues
}

// isRoundedProduct reports whether the products of a tracer and a thickness were rounded themselves. Round factors
// would not leave many that have few decimals or fit float32. Other even steps are no sign, as a formula gives them.
func isRoundedProduct(e field.Evidence) bool {
	hasFewDecimals := e.Found.ForAnyField().Step > 0 && e.Found.Bits == 0
	return e.Finding == field.Sure && (hasFewDecimals || e.Found.Single)
}

// sharedPrecision returns the rounding that a tool seems to have given to all the fields of two states.
// There is none if some field has all its digits.
func sharedPrecision(p, other *point) (shared field.Precision) {
	if p.hasExactField() {
		return shared
	}
	ofOther := other.Storage.OfOcean()
	for n, e := range p.Storage.OfOcean() {
		if speaksForOthers(e) && !isFull(ofOther[n]) && (ofOther[n].Shown() || !other.hasExactField()) {
			shared = shared.Coarser(e.Found.ForAnyField())
		}
	}
	return shared
}

// likelyPrecision returns the precision of a field whose values are too few or too short to show it, as
// a uniform 35 is. It is that of the same field in another state, or of the other fields in its own. Short values
// are also taken at their word if they have changed and are short again.
func likelyPrecision(p, other *point, q *ocean.Quantity, f integrate.Factor) field.Precision {
	own, ofOther := p.Storage.Evidence(q, f), other.Storage.Evidence(q, f)
	switch {
	case isFull(own) || own.Shown() || isAtRest(p, other, f):
		return field.Precision{}
	case ofOther.Shown():
		return ofOther.Found
	case isFull(ofOther) && own.Distinct >= leastPattern && (p.hasPrevious || p.time >= other.time):
		return own.Found // Only a run's first state can be round of itself, where others are not.
	case !isFull(ofOther) && hasChanged(p, other, q, f) &&
		(max(own.Distinct, ofOther.Distinct) >= leastPattern || f == integrate.OfSSH):
		// A uniform field lies on many ladders, so the one with more values speaks for both.
		if ofOther.Distinct > own.Distinct {
			own = ofOther
		}
		return own.Found.Coarser(sharedPrecision(p, other))
	}
	return sharedPrecision(p, other)
}

// isAtRest reports whether a factor is a thickness that is round only because the sea level happens to be near 0.
// A tool would most likely have rounded the tracers too, and the thickness of the other state.
func isAtRest(p, other *point, f integrate.Factor) bool {
	const highestLevel = 0.01 // [m]
	own := p.Storage.Thickness
	return f == integrate.OfThickness && p.isThicknessOwn && own.Declared.Single && !own.Declared.Quantised() &&
		p.Storage.SSH.Largest < highestLevel && isFull(other.Storage.Thickness) &&
		slices.ContainsFunc(p.Storage.Tracers[:p.Storage.OwnQuantities], isFull)
}

// isFull reports whether the values use all the digits of their type.
func isFull(e field.Evidence) bool { return e.Finding == field.Full }

// compareThickness finds whether round thicknesses in one of two neighbouring points are the model's own.
// They are if the other point has all its digits, and is far nearer to them than rounding would have left it.
// A few short values may also end in one or two zero bits by chance.
func (p *point) compareThickness(before *point, volume *ocean.Quantity) {
	if p.Storage == nil {
		return
	}
	const farNearer, chanceZeros = 1.0 / 128, 8
	change := p.Storage.Amounts[volume.Index].Moved / p.Volume.Cells.Hi
	for _, pair := range [][2]*point{{p, before}, {before, p}} {
		round, full := pair[0].Storage, pair[1].Storage
		if !isFull(round.Thickness) && isFull(full.Thickness) &&
			(change < farNearer*round.ThicknessError || round.ThicknessError < chanceZeros*full.ThicknessError) {
			pair[0].isThicknessOwn = true
		}
	}
}

// leastPattern is how many different short values make a pattern, which no one would type for each record.
const leastPattern = 3

// suggestFluxPrecision does the same for the records of some terms during some intervals. A flux of water that
// was rounded to 3 decimals is 0 everywhere, and only the fields beside it can show that.
func (s *summedSeries) suggestFluxPrecision(inflows []*integrate.Inflow, intervals ...interval) {
	ownLadders := make([]field.Precision, len(inflows))
	for n, inflow := range inflows {
		ownLadders[n] = ladderOfRecords(inflow)
	}
	for _, in := range intervals {
		if len(inflows) == 0 {
			return
		}
		byFile, shared := precisionByFile(in, inflows, ownLadders), sharedPrecision(in.to, in.from)
		for n, inflow := range inflows {
			q, f := inflow.Term.Quantity, integrate.OfTracer
			if q.IsVolume() {
				f = integrate.OfSSH
			}
			likely := shared.Coarser(ownLadders[n])
			if e := in.to.Storage.Evidence(q, f); speaksForOthers(e) {
				likely = likely.Coarser(e.Found.ForAnyField())
			}
			records := inflow.During(in.period())
			for at, r := range records {
				if r.Field.Present() {
					records[at].Likely = likely.Coarser(byFile[r.Field.Path()])
				}
			}
		}
	}
}

// precisionByFile returns the rounding that the fluxes of each file show during an interval. Each term
// comes with the ladder of its own records.
func precisionByFile(
	in interval, inflows []*integrate.Inflow, ownLadders []field.Precision,
) map[string]field.Precision {
	byFile := map[string]field.Precision{}
	for n, inflow := range inflows {
		for _, r := range inflow.During(in.period()) {
			r.Likely = ownLadders[n] // This is a copy.
			if speaksForOthers(r.Evidence) {
				byFile[r.Field.Path()] = byFile[r.Field.Path()].Coarser(r.Doubted().ForAnyField())
			}
		}
	}
	return byFile
}

// ladderOfRecords returns the ladder of a flux whose records are each too short to show one. A flux that
// changes in time is less likely to have been typed.
func ladderOfRecords(inflow *integrate.Inflow) field.Precision {
	const mostRecords, leastRungs = 256, 100
	var peaks []float64
	var richest field.Evidence
	varies := false
	for _, r := range inflow.Records[:min(len(inflow.Records), mostRecords)] {
		if isFull(r.Evidence) {
			continue
		}
		peaks = append(peaks, r.Evidence.Largest)
		varies = varies || math.Abs(r.Rate.Hi-inflow.Records[0].Rate.Hi) > 1e-12*r.Gross()
		if r.Evidence.Distinct > richest.Distinct {
			richest = r.Evidence
		}
	}
	if !varies {
		return field.Precision{}
	}
	if richest.Distinct >= leastPattern {
		return richest.Found
	}
	if e := field.Examine(richest.Declared, peaks); e.Largest >= leastRungs*e.Found.Spacing(e.Largest) {
		return e.Found
	}
	return field.Precision{}
}
