package audit

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A leakSearch follows the budget of one quantity in every column.
type leakSearch struct {
	*summedSeries
	summer    *integrate.Summer
	reserved  *reservation
	positions ocean.Positions
	wanted    *domain.Mask // the columns that get a verdict
	quantity  *ocean.Quantity
	tolerance float64
	terms     []*integrate.Inflow // from above and below, and then through the sides

	// fluxChange stands for the dF of every column, where the timing of the states is in doubt.
	fluxChange float64

	// span is the last unbroken run of intervals whose inputs are known, and spanGains is its inputs.
	span      interval
	spanGains integrate.Gains

	verdicts []hsb.Verdict // the worst so far, by column
	leaking  *leakingColumns
	leaks    []*Leak
	gaps     []Gap
	// cannotBlame says that the transports are at fault, or that something is missing for all time.
	cannotBlame bool
	// transportFault is nil unless the transports have been found to be at fault.
	transportFault *Gap
	// hasSkipped says that an interval has been left out, since some term had no records for it.
	hasSkipped bool
}

// columnResiduals is the residual of each column over one interval. It is NaN on land, and where it is not wanted.
type columnResiduals struct {
	rates, uncertainties []float64
}

// start takes the gaps among the quantity's transports.
func (s *leakSearch) start(ctx context.Context, transportGaps []Gap) error {
	s.verdicts = slices.Repeat([]hsb.Verdict{hsb.Pass}, s.Mesh.Columns())
	s.leaking = newLeakingColumns(s.Mesh, s.positions, s.reserved)
	s.stopBlaming(gapsOf(s.Gaps.Of(s.quantity))...)
	if s.Sampling.IsMean() { // A column's content changes too much within one record for a leak to stand out.
		s.stopBlaming(meansGap(s.run.Advice))
	}
	if s.MayBeCut != nil {
		s.stopBlaming(gapOf(*s.MayBeCut))
	}
	s.stopBlaming(transportGaps...)
	if s.Early || s.Sampling.IsMean() {
		return s.measureFluxChange(ctx)
	}
	return nil
}

// stopBlaming records gaps that hold for all time. If there are any, no column can be blamed.
func (s *leakSearch) stopBlaming(gaps ...Gap) {
	s.cannotBlame = s.cannotBlame || len(gaps) > 0
	s.gaps = ocean.AppendNew(s.gaps, gaps...)
}

// measureFluxChange finds the largest net inflow of any column, or change in that from one record
// to the next. A column's own dF is no bound. Waves fill and drain it within a record, and cancel
// only in the sum over the ocean.
func (s *leakSearch) measureFluxChange(ctx context.Context) error {
	before := make([]float64, s.Mesh.Columns())
	for _, record := range s.terms[len(s.terms)-1].Records {
		gains, err := s.summer.ColumnGains(ctx, s.basin, s.terms, record.Period)
		if err != nil {
			return err
		}
		for c, amount := range gains.Amount {
			rate := amount / record.Period.Seconds()
			s.fluxChange = max(s.fluxChange, math.Abs(rate), math.Abs(rate-before[c]))
			before[c] = rate
		}
	}
	return nil
}

// advance judges the next interval, and adds it to the span. A span that it does not continue is judged too.
func (s *leakSearch) advance(ctx context.Context, in interval) (columnResiduals, error) {
	gains, err := s.summer.ColumnGains(ctx, s.basin, s.terms, in.period())
	if err != nil {
		return columnResiduals{}, err
	}
	if !s.termsCover(in) {
		if !s.hasSkipped { // The search now keeps the ends of its span, while other states come and go.
			if err := s.reserved.add(s.Mesh, 2*stateBytes(s.Series), ""); err != nil {
				return columnResiduals{}, err
			}
		}
		s.hasSkipped = true
		unknown := slices.Repeat([]float64{math.NaN()}, s.Mesh.Columns())
		return columnResiduals{unknown, unknown}, nil
	}
	residuals, err := s.judge(in, gains)
	if err != nil {
		return columnResiduals{}, err
	}
	if s.span.to == in.from {
		s.span.to = in.to
		s.spanGains.Add(gains)
		return residuals, nil
	}
	if s.span.from != nil {
		_, err = s.judge(s.span, s.spanGains)
	}
	s.span, s.spanGains = in, gains
	return residuals, err
}

// termsCover reports whether the records of every term cover an interval. A transport that
// was never written counts as 0, to show how far the others are from closing.
func (s *leakSearch) termsCover(in interval) bool {
	covered := true
	for _, inflow := range s.terms {
		switch _, _, gap := inflow.Over(in.period(), !s.Sampling.IsMean()); {
		case gap == nil:
		case inflow.Term.Place != ocean.Vertical && *gap == inflow.Term.Unwritten:
			s.stopBlaming(gapOf(*gap))
		default:
			s.gaps = ocean.AppendNew(s.gaps, gapOf(*gap))
			covered = false
		}
	}
	return covered
}

// residuals closes the budget of each column.
func (s *leakSearch) residuals(in interval, gains integrate.Gains) columnResiduals {
	q, from, to := s.quantity, in.from.Columns, in.to.Columns
	before, after := from.Amounts[q.Index], to.Amounts[q.Index]
	roundingBefore, roundingAfter := s.worstRounding(in.from, in.to, q), s.worstRounding(in.to, in.from, q)
	toRate := q.RateOf(s.run.Constants, mpp.DoubleDouble{Hi: 1}, 1, in.seconds())
	ofTiming := float64(s.fluxChange * s.misplacedSeconds(in))

	r := columnResiduals{make([]float64, len(before)), make([]float64, len(before))}
	for c, wet := range s.basin.Surface().Packed(0) {
		if wet == 0 {
			r.rates[c], r.uncertainties[c] = math.NaN(), math.NaN()
			continue
		}
		rounding := allowance{gains.Rounding[c], gains.Doubt[c]}.
			plus(roundingBefore.of(before[c], from.Depth[c], 1)).plus(roundingAfter.of(after[c], to.Depth[c], 1))
		residual := after[c] - before[c] - gains.Amount[c]
		r.rates[c] = residual * toRate
		r.uncertainties[c] = (rounding.given(s.run, residual) + ofTiming) * toRate
	}
	return r
}

// judge enters every column's verdict on an interval, and returns its residuals.
func (s *leakSearch) judge(in interval, gains integrate.Gains) (columnResiduals, error) {
	residuals := s.residuals(in, gains)
	s.checkTransports(in, residuals)
	for c, isWanted := range s.wanted.Packed(0) {
		if isWanted == 0 {
			residuals.rates[c], residuals.uncertainties[c] = math.NaN(), math.NaN()
		}
	}
	leak := &Leak{Quantity: s.quantity.Name, Units: s.quantity.Rate.Units.Text(), Interval: s.describe(in)}
	for c, rate := range residuals.rates {
		if math.IsNaN(rate) {
			continue
		}
		verdict := hsb.Judge(rate, residuals.uncertainties[c], s.tolerance)
		s.verdicts[c] = s.verdicts[c].Worse(verdict)
		if s.cannotBlame {
			continue
		}
		if err := s.leaking.enter(leak, c, verdict, rate, residuals.uncertainties[c]); err != nil {
			return columnResiduals{}, err
		}
	}
	if leak.Columns != nil {
		s.leaks = append(s.leaks, leak)
	}
	return residuals, nil
}

// conclude judges the last span, and counts the verdicts of the columns.
func (s *leakSearch) conclude() (ColumnCheck, error) {
	q := s.quantity
	check := ColumnCheck{Quantity: q.Name, Verdict: hsb.Undecided, Units: q.Rate.Units.Text(), Tolerance: s.tolerance}
	if s.span.from == nil {
		check.Undecided = s.wanted.Count()
		if !s.hasSkipped { // Every record is of the same time.
			s.gaps = ocean.AppendNew(s.gaps, oneRecordGap)
		}
		return check, nil
	}

	residuals, err := s.judge(s.span, s.spanGains)
	if err != nil {
		return check, err
	}
	s.countVerdicts(&check, residuals.rates)
	check.Interval = s.describe(s.span)
	check.conclude(s.Mesh, residuals.rates)
	if s.cannotBlame {
		s.leaks = nil
	} else if check.Undecided > 0 && !s.hasSkipped {
		s.gaps = ocean.AppendNew(s.gaps, s.whyUndecided()...)
	}
	return check, nil
}

func (s *leakSearch) countVerdicts(check *ColumnCheck, rates []float64) {
	for c, rate := range rates {
		switch verdict := s.verdicts[c]; {
		case math.IsNaN(rate):
		case verdict == hsb.Fail && !s.cannotBlame:
			check.Failed++
		case verdict == hsb.Pass && !s.cannotBlame && !s.hasSkipped:
			check.Passed++
		default:
			check.Undecided++
		}
	}
}

// whyUndecided explains columns that are in doubt although nothing is missing.
func (s *leakSearch) whyUndecided() []Gap {
	isOfRounding := func(g Gap) bool { return g.Term == "float64" }
	gaps := slices.DeleteFunc(limitsOf(s.Series, s.run.Advice, true), isOfRounding)
	gaps = append(gaps, s.roundedFields(s.span, s.quantity, s.terms)...)
	if len(gaps) > 0 {
		return gaps
	}
	return []Gap{{
		Term:   "float64",
		Why:    "the rounding of the states, fluxes or transports leaves some columns in doubt at this tolerance",
		Remedy: s.run.Advice.WriteAllFloat64 + ", or choose another " + s.quantity.ToleranceFlag(),
	}}
}
