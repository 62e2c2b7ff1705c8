package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A regionFlow is what enters each region during an interval [degC m3, psu m3, m3].
type regionFlow struct {
	surface  []mpp.DoubleDouble
	lateral  []mpp.DoubleDouble // nil unless every transport is known
	rounding []mpp.DoubleDouble
}

// sumRegionFlows finds, for the interval that ends at each point, what the
// fluxes and any transports bring into each region.
func (a *Audit) sumRegionFlows(ctx context.Context, b *book) error {
	if b.division == nil || len(b.division.regions) == 1 || b.inflows == nil {
		return nil
	}
	transports, lacking, err := b.Transports()
	if err != nil {
		return err
	}
	var sides []*inflow
	for _, f := range transports {
		sides = append(sides, unsummed(f))
	}
	for q := range model.NumQuantities {
		surface, lateral := a.newColumnFluxes(b.Mesh, q, b.inflows), a.newColumnFluxes(b.Mesh, q, sides)
		for _, in := range b.intervals() {
			// What is carried across an open boundary is no gap in a region's budget.
			if slices.ContainsFunc(b.balance(in, q).Gaps, func(g Gap) bool { return g.Certain && g.Term != model.OpenBoundaries }) {
				continue
			}
			gain, rounding, err := surface.over(ctx, in.period())
			if err != nil {
				return err
			}
			flow := &regionFlow{surface: b.division.byRegion(b.Mesh, gain)}
			in.to.flows[q] = flow
			if len(lateral.terms) == 0 {
				continue
			}
			if gain, err = a.lateralGain(ctx, b, in, lateral, gapsOf(lacking[q]...), rounding); err != nil {
				return err
			}
			if gain != nil {
				flow.lateral, flow.rounding = b.division.byRegion(b.Mesh, gain), b.division.byRegion(b.Mesh, rounding)
			}
		}
		b.swings[q] = b.measureSwings(q)
	}
	return nil
}

// lateralGain returns nil, with a warning, unless all the transports are there.
// It adds their rounding to the surface's.
func (a *Audit) lateralGain(ctx context.Context, b *book, in interval, lateral *columnFluxes, gaps []Gap, rounding []float64) ([]float64, error) {
	gain, more, err := lateral.over(ctx, in.period())
	if err != nil {
		return nil, err
	}
	for _, f := range lateral.terms {
		if _, _, gap := f.over(in.period(), !b.Sampling.IsMean()); gap != nil {
			gaps = append(slices.Clone(gaps), *gap)
		}
	}
	if len(gaps) > 0 {
		a.warn("%s: its regions have an implied transport and no residual, as %s", b.Name, gaps[0].Why)
		return nil, nil
	}
	for c := range rounding {
		rounding[c] += more[c]
	}
	return gain, nil
}

// measureSwings returns, for each region, the largest net inflow or change in it, which
// stands for its dF as a column's does.
func (b *book) measureSwings(q model.Quantity) []float64 {
	swings, before := make([]float64, len(b.division.regions)), make([]float64, len(b.division.regions))
	for _, in := range b.intervals() {
		for r := 0; in.to.flows[q] != nil && r < len(in.to.flows[q].lateral); r++ {
			net := (in.to.flows[q].surface[r].Hi + in.to.flows[q].lateral[r].Hi) / in.period().Seconds()
			swings[r], before[r] = max(swings[r], math.Abs(net), math.Abs(net-before[r])), net
		}
	}
	return swings
}

// addRegionBudget gives a full-depth region's record its input, and either the
// transport that the rest implies or the transport and the residual.
func (b *book) addRegionBudget(record *Record, in interval, q model.Quantity, region int) {
	flow, area := in.to.flows[q], in.to.parts[region].Area.Hi
	if flow == nil || area == 0 {
		return
	}
	rate := func(amount mpp.DoubleDouble) float64 { return b.rate(q, amount, area, in.period().Seconds()) }
	from, to := in.from.part(region), in.to.part(region)
	remainder := mpp.Total(to.amount(q), from.amount(q).Neg(), flow.surface[region].Neg())
	record.IntervalStart, record.Values[keys.Input[q]] = b.Date(in.from.time), rate(flow.surface[region])
	if flow.lateral == nil {
		record.Values[keys.ImpliedTransport[q]] = rate(remainder)
		return
	}
	doubt := flow.rounding[region].Hi + float64(b.swings[q][region]*b.misplacedSeconds(in))
	for _, p := range []*point{from, to} {
		doubt += p.worstRounding(q, p.amount(q).Hi, p.Volume.Hi)
	}
	record.Values[keys.Transport[q]] = rate(flow.lateral[region])
	record.Values[keys.Residual[q]], record.Values[keys.Uncertainty[q]] = rate(mpp.Total(remainder, flow.lateral[region].Neg())), rate(mpp.DoubleDouble{Hi: doubt})
}

// part returns the point as one of its parts sees it.
func (p *point) part(n int) *point {
	part := &point{state: p.state, time: p.time, step: p.step}
	part.Contents, part.rounding = p.parts[n], p.rounding
	return part
}
