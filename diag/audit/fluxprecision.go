package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
)

// This file guesses the precision of the fluxes that do not show their own. For example, a flux of water that was
// rounded to 3 decimals is 0 everywhere, and only the fields beside it can show that.

// suggestFluxPrecision sets the likely precision of the records of some terms during some intervals. It is the
// coarsest that is shown by the states, by the term's other records, or by the other fluxes in the record's file.
func (s *summedSeries) suggestFluxPrecision(inflows []*integrate.Inflow, intervals ...interval) {
	if len(inflows) == 0 {
		return
	}
	ofRecords := make([]field.Precision, len(inflows))
	for n, inflow := range inflows {
		ofRecords[n] = precisionOfRecords(inflow)
	}
	for _, in := range intervals {
		byFile, shared := precisionByFile(in, inflows, ofRecords), sharedPrecision(in.to, in.from)
		for n, inflow := range inflows {
			q, f := inflow.Term.Quantity, integrate.OfTracer
			if q.IsVolume() {
				f = integrate.OfSSH
			}
			likely := shared.Coarser(ofRecords[n])
			if e := in.to.Storage.Evidence(q, f); suggestsOthersAreRounded(e) {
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
// comes with its precisionOfRecords.
func precisionByFile(
	in interval, inflows []*integrate.Inflow, ofRecords []field.Precision,
) map[string]field.Precision {
	byFile := map[string]field.Precision{}
	for n, inflow := range inflows {
		for _, r := range inflow.During(in.period()) {
			r.Likely = ofRecords[n] // This is a copy.
			if suggestsOthersAreRounded(r.Evidence) {
				byFile[r.Field.Path()] = byFile[r.Field.Path()].Coarser(r.Doubted().ForAnyField())
			}
		}
	}
	return byFile
}

// precisionOfRecords returns the rounding that the records of a flux show together, though each has too few values
// to show it alone. There is none for a flux that does not change in time, since a person may have typed that.
func precisionOfRecords(inflow *integrate.Inflow) field.Precision {
	const mostRecords, leastSteps = 256, 100
	var peaks []float64
	var mostVaried field.Evidence
	varies := false
	for _, r := range inflow.Records[:min(len(inflow.Records), mostRecords)] {
		if isFull(r.Evidence) {
			continue
		}
		peaks = append(peaks, r.Evidence.Largest)
		varies = varies || math.Abs(r.Rate.Hi-inflow.Records[0].Rate.Hi) > 1e-12*r.Gross()
		if r.Evidence.Distinct > mostVaried.Distinct {
			mostVaried = r.Evidence
		}
	}
	if !varies {
		return field.Precision{}
	}
	if mostVaried.Distinct >= tooManyToType {
		return mostVaried.Found
	}
	if e := field.Examine(mostVaried.Declared, peaks); e.Largest >= leastSteps*e.Found.Spacing(e.Largest) {
		return e.Found
	}
	return field.Precision{}
}
