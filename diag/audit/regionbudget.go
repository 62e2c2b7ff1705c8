package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A regionFlow holds the amount of one quantity that enters each region during an interval.
type regionFlow struct {
	vertical []mpp.DoubleDouble
	// These two are nil unless every transport is known.
	lateral  []mpp.DoubleDouble
	rounding []mpp.DoubleDouble // of both amounts together
	doubt    []mpp.DoubleDouble // the same for the precision that nothing declares
}

// sumRegionFlows finds what the terms and any transports bring into each region, over the
// interval that ends at each point.
func sumRegionFlows(ctx context.Context, summer *integrate.Summer, s *summedSeries) error {
	if s.division == nil || len(s.division.Regions) == 1 || s.inflows == nil {
		return nil
	}
	transports, transportGaps, err := s.Transports()
	if err != nil {
		return err
	}
	// The records have an implied transport of the volume, and no true one.
	lateral := unsummed(slices.DeleteFunc(transports, func(t *ocean.Term) bool { return t.Quantity.IsVolume() }))
	bytes := gainsBytes
	if len(lateral) > 0 {
		bytes += gainsBytes + sumDownBytes
	}
	reserved := reservation{run: s.run}
	defer reserved.release()
	if err := reserved.add(s.Mesh, bytes, "the regions"); err != nil {
		return err
	}
	for _, q := range s.Quantities {
		flows := regionFlowSummer{
			summedSeries: s, summer: summer,
			vertical: inflowsOf(q, s.inflows), lateral: inflowsOf(q, lateral), lateralGaps: transportGaps.Of(q),
		}
		isTotal := func(in *integrate.Inflow) bool { return in.Term.IsTotal }
		isByColumn := !q.OnlyContent && s.HasFluxesOf(q) && !slices.ContainsFunc(flows.vertical, isTotal)
		for _, in := range s.intervals() {
			isHeld := q.Family == ocean.Own || in.from.state.Has(q) && in.to.state.Has(q)
			if !isByColumn || !isHeld {
				continue
			}
			if slices.ContainsFunc(s.balance(in, q).Gaps, func(g Gap) bool { return g.Certain && !g.lateral }) {
				continue
			}
			s.suggestFluxPrecision(flows.lateral, in)
			in.to.flows[q.Index], err = flows.over(ctx, in)
			if err != nil {
				return err
			}
		}
		s.regionFluxChanges = append(s.regionFluxChanges, s.measureRegionFluxChanges(q))
	}
	return nil
}

func unsummed(transports []*ocean.Term) (inflows []*integrate.Inflow) {
	for _, term := range transports {
		inflows = append(inflows, integrate.Unsummed(term))
	}
	return inflows
}

// A regionFlowSummer sums the terms of one quantity by region.
type regionFlowSummer struct {
	*summedSeries
	summer            *integrate.Summer
	vertical, lateral []*integrate.Inflow
	lateralGaps       []ocean.Gap // of the transports that the series lacks
}

func (f regionFlowSummer) over(ctx context.Context, in interval) (*regionFlow, error) {
	gains, err := f.summer.RegionGains(ctx, f.division, f.vertical, f.lateral, in.period())
	if err != nil {
		return nil, err
	}
	flow := &regionFlow{vertical: gains.Vertical}
	if len(f.lateral) == 0 {
		return flow, nil
	}
	if gap := f.firstLateralGap(in); gap != nil {
		f.warn("%s: its regions have an implied transport and no residual, as %s", f.Name, gap.Why)
		return flow, nil
	}
	flow.lateral, flow.rounding, flow.doubt = gains.Lateral, gains.Rounding, gains.Doubt
	return flow, nil
}

// firstLateralGap returns nil if all the transports are there for an interval.
func (f regionFlowSummer) firstLateralGap(in interval) *ocean.Gap {
	if len(f.lateralGaps) > 0 {
		return &f.lateralGaps[0]
	}
	for _, inflow := range f.lateral {
		if _, _, gap := inflow.Over(in.period(), !f.Sampling.IsMean()); gap != nil {
			return gap
		}
	}
	return nil
}

// measureRegionFluxChanges returns, for each region, its largest net inflow or change in that.
// This stands for the region's dF, since waves fill and drain a region within one record.
func (s *summedSeries) measureRegionFluxChanges(q *ocean.Quantity) []float64 {
	largest := make([]float64, len(s.division.Regions))
	before := make([]float64, len(s.division.Regions))
	for _, in := range s.intervals() {
		flow := in.to.flows[q.Index]
		if flow == nil {
			continue
		}
		for region := range flow.lateral {
			net := (flow.vertical[region].Hi + flow.lateral[region].Hi) / in.seconds()
			largest[region] = max(largest[region], math.Abs(net), math.Abs(net-before[region]))
			before[region] = net
		}
	}
	return largest
}

// addRegionBudget gives the record of a region's whole depth its input. If the transports are
// known, it adds their sum and the residual. If not, it adds the transport that the rest implies.
func (r *recorder) addRegionBudget(record *Record, in interval, q *ocean.Quantity, region int) {
	flow, area := in.to.flows[q.Index], in.to.Parts[region].Area.Hi
	if flow == nil || area == 0 {
		return
	}
	set := func(kind ColumnKind, amount mpp.DoubleDouble) {
		record.Values[r.key(q, kind)] = q.RateOf(r.run.Constants, amount, area, in.seconds())
	}
	from, to := in.from.part(region), in.to.part(region)
	remainder := mpp.Total(to.amount(q), from.amount(q).Neg(), flow.vertical[region].Neg())
	record.IntervalStart = r.Date(in.from.time)
	set(KindInput, flow.vertical[region])
	if flow.lateral == nil {
		set(KindImpliedTransport, remainder)
		return
	}
	residual := less(remainder, flow.lateral[region])
	rounding := allowance{flow.rounding[region].Hi, flow.doubt[region].Hi}.
		plus(r.worstRounding(in.from, in.to, q).at(from, q)).plus(r.worstRounding(in.to, in.from, q).at(to, q))
	uncertainty := rounding.given(r.run, residual.Hi) +
		float64(r.regionFluxChanges[q.Index][region]*r.misplacedSeconds(in))
	set(KindTransport, flow.lateral[region])
	set(KindResidual, residual)
	set(KindUncertainty, mpp.DoubleDouble{Hi: uncertainty})
}
