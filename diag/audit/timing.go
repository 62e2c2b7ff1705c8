package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file bounds the errors that come of not having the state at the very
// times between which the fluxes are known.

// totalInflow returns the summed rate of a quantity's fluxes around a time.
func (b *book) totalInflow(q model.Quantity, p model.Period) (total float64) {
	for _, f := range b.inflows {
		if records := f.during(p); f.Quantity == q && len(records) > 0 {
			total += records[len(records)-1].rate.Hi
		}
	}
	return total
}

// measureFluxSteps finds dF, the largest change between neighbouring records of
// the total flux. Two records alone may lie either side of a turning point, so
// if they differ at all, dF is at least a quarter of the flux.
func (b *book) measureFluxSteps() {
	for _, f := range b.inflows {
		if len(f.records) == 2 && f.records[0].rate != f.records[1].rate {
			b.fluxSteps[f.Quantity] = max(b.fluxSteps[f.Quantity], math.Abs(f.records[1].rate.Hi)/4)
		}
		for n := 1; n < len(f.records); n++ {
			before, after := f.records[n-1].Period, f.records[n].Period
			if after.Start-before.End <= slack {
				step := math.Abs(b.totalInflow(f.Quantity, after) - b.totalInflow(f.Quantity, before))
				b.fluxSteps[f.Quantity] = max(b.fluxSteps[f.Quantity], step)
			}
		}
	}
}

// meansError is dF/2 over one interval between means. The errors of the records
// in between cancel, so a longer span has no more than its two ends give.
func (b *book) meansError(in interval, q model.Quantity) float64 {
	if !b.Sampling.IsMean() {
		return 0
	}
	step := b.fluxSteps[q]
	// Fluxes written more often than the states change less from one to the next.
	for _, f := range b.inflows {
		if n := len(f.during(in.to.state.Period)); f.Quantity == q {
			step = max(step, b.fluxSteps[q]*float64(n))
		}
	}
	return step / 2 * (in.from.state.Period.Seconds() + in.to.state.Period.Seconds()) / 2
}

// earlyError is what the flux brings in the step that each end is early by:
// 2 dF dt, and over a longer span also the flux's change from end to end.
func (b *book) earlyError(in interval, q model.Quantity) float64 {
	if !b.early {
		return 0
	}
	flux := func(p *point) float64 { return b.totalInflow(q, model.Period{Start: p.time - 1, End: p.time}) }
	beyondOneStep := max(0, math.Abs(flux(in.to)-flux(in.from))-b.fluxSteps[q])
	dt := b.StepSeconds
	if dt == 0 { // a step is at most the time between records
		dt = (b.points[1].time - b.points[0].time).Seconds()
	}
	return (float64(2*b.fluxSteps[q]) + beyondOneStep) * dt
}

// boundCovariance bounds, for two neighbouring plain means, what the product of
// the mean thickness and the mean tracer misses of the mean content. It takes a
// column's depth and mean tracer to vary within a record by no more than they do
// from one record to the next:
//
//	sum(A |change in depth| |change in column-mean tracer|)
func (b *book) boundCovariance(p, next *point) {
	from, to := p.columns, next.columns
	for _, q := range []model.Quantity{model.Heat, model.Salt} {
		var total mpp.Exact
		for c, wet := range b.Mesh.Surface.Packed(0) {
			if wet != 0 {
				tracer := to.content[q][c]/to.depth[c] - from.content[q][c]/from.depth[c]
				total.Add(b.Mesh.Area.Data[c] * math.Abs(tracer*(to.depth[c]-from.depth[c])))
			}
		}
		next.covariance[q] = total.Float64()
		p.covariance[q] = max(p.covariance[q], next.covariance[q])
	}
}

// misplacedSeconds returns for how long the swing in the inflow of a column or a
// region may be put on the wrong side of an interval's ends.
func (b *book) misplacedSeconds(in interval) (seconds float64) {
	if b.Sampling.IsMean() {
		seconds += float64((in.from.state.Period.Seconds() + in.to.state.Period.Seconds()) / 4)
	}
	if b.early {
		seconds += float64(2 * cmp.Or(b.StepSeconds, in.period().Seconds()))
	}
	return seconds
}
