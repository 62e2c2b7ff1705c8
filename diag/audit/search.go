package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A search follows one quantity's budget in every column.
type search struct {
	*book
	q         model.Quantity
	tolerance float64
	fluxes    *columnFluxes
	where     positions
	swing     float64 // stands for every column's dF, where timing is in doubt

	// The chain of intervals so far whose inputs are known, and its inputs.
	span           interval
	gain, rounding []float64

	verdicts []hsb.Verdict // the worst so far, by column
	leaking  map[int]*LeakingColumn
	leaks    []*Leak
	gaps     []Gap
	// blind is set once the transports are known to be at fault, or some to be
	// missing, and skipped once an interval has been left out for want of records.
	blind, skipped bool
}

func (a *Audit) newSearch(b *book, q model.Quantity, tolerance float64, terms []*inflow, where positions) *search {
	se := &search{
		book: b, q: q, tolerance: tolerance, fluxes: a.newColumnFluxes(b.Mesh, q, terms), where: where,
		verdicts: slices.Repeat([]hsb.Verdict{hsb.Pass}, b.Mesh.Columns()), leaking: map[int]*LeakingColumn{},
	}
	se.lack(gapsOf(b.Gaps[q]...)...)
	if b.Sampling.IsMean() { // waves within a record put any column in doubt
		se.lack(gapMeans)
	}
	return se
}

// lack notes what is missing for all time, so that no column can be blamed.
func (se *search) lack(gaps ...Gap) {
	se.blind = se.blind || len(gaps) > 0
	se.note(gaps...)
}

func (se *search) note(gaps ...Gap) { se.gaps = withNew(se.gaps, gaps...) }

// measureSwing finds the largest net inflow of any column, or change in it from
// one record to the next. A column's own dF is no bound: waves fill and drain it
// within a record, and only cancel in the sum over the ocean.
func (se *search) measureSwing(ctx context.Context) error {
	if !se.early && !se.Sampling.IsMean() {
		return nil
	}
	before := make([]float64, se.Mesh.Columns())
	for _, r := range se.fluxes.terms[len(se.fluxes.terms)-1].records {
		gain, _, err := se.fluxes.over(ctx, r.Period)
		if err != nil {
			return err
		}
		for c := range gain {
			gain[c] /= r.Period.Seconds()
			se.swing = max(se.swing, math.Abs(gain[c]), math.Abs(gain[c]-before[c]))
		}
		before = gain
	}
	return nil
}

// means returns the mean over the ocean's area of the residuals that are no larger
// than a limit, and of their magnitudes.
func (se *search) means(residual []float64, limit float64) (signed, magnitude float64) {
	var total, magnitudes mpp.Exact
	for c, r := range residual {
		if math.Abs(r) <= limit { // which land's NaN is not
			total.Add(se.Mesh.Area.Data[c] * r)
			magnitudes.Add(se.Mesh.Area.Data[c] * math.Abs(r))
		}
	}
	return total.Float64() / se.ocean.area.Hi, magnitudes.Float64() / se.ocean.area.Hi
}

// step judges the next interval, and returns its map.
func (se *search) step(ctx context.Context, in interval) (residual, uncertainty []float64, err error) {
	gain, rounding, err := se.fluxes.over(ctx, in.period())
	if err != nil {
		return nil, nil, err
	}
	if !se.covers(in) {
		se.skipped = true
		unknown := slices.Repeat([]float64{math.NaN()}, len(gain))
		return unknown, unknown, nil
	}
	residual, uncertainty = se.judge(in, gain, rounding)

	if se.span.to != in.from {
		if se.span.from != nil {
			se.judge(se.span, se.gain, se.rounding)
		}
		se.span, se.gain, se.rounding = in, gain, rounding
		return residual, uncertainty, nil
	}
	se.span.to = in.to
	for c := range gain {
		se.gain[c], se.rounding[c] = se.gain[c]+gain[c], se.rounding[c]+rounding[c]
	}
	return residual, uncertainty, nil
}

// covers reports whether the records of every term cover an interval. A transport
// that was never written counts as 0, to show how far the rest are from closing.
func (se *search) covers(in interval) bool {
	covered := true
	for _, f := range se.fluxes.terms {
		switch _, _, gap := f.over(in.period(), !se.Sampling.IsMean()); {
		case gap == nil:
		case f.Face != 0 && *gap == gapOf(f.Unwritten()):
			gap.Remedy = fmt.Sprintf("have the model write it or, if there is no such transport, say so (variables: {%s: none})", f.Term)
			se.lack(*gap)
		default:
			se.note(*gap)
			covered = false
		}
	}
	return covered
}

// close returns each column's residual and uncertainty, as rates.
func (se *search) close(in interval, gain, rounding []float64) (residual, uncertainty []float64) {
	from, to := in.from.columns, in.to.columns
	toRate := se.rate(se.q, mpp.DoubleDouble{Hi: 1}, 1, in.period().Seconds())
	timing := se.misplacedSeconds(in)
	residual, uncertainty = make([]float64, len(gain)), make([]float64, len(gain))
	for c, wet := range se.Mesh.Surface.Packed(0) {
		if wet == 0 {
			residual[c], uncertainty[c] = math.NaN(), math.NaN()
			continue
		}
		doubt := rounding[c] + se.columnRounding(in.from, c) + se.columnRounding(in.to, c) + float64(se.swing*timing)
		residual[c], uncertainty[c] = (to.content[se.q][c]-from.content[se.q][c]-gain[c])*toRate, doubt*toRate
	}
	return residual, uncertainty
}

func (se *search) columnRounding(p *point, c int) float64 {
	return p.worstRounding(se.q, p.columns.content[se.q][c], p.columns.depth[c])
}

// testTransports applies the test for bad transports: they move a quantity
// about, so their errors show in most columns and cancel in the total.
func (se *search) testTransports(in interval, residual, uncertainty []float64) {
	term, count := se.q.String()+" transports", map[hsb.Verdict]int{}
	for c, r := range residual {
		if !math.IsNaN(r) {
			count[hsb.Judge(r, uncertainty[c], se.tolerance)]++
		}
	}
	// Rounding hides the error in all but the worst columns, and lets none pass.
	failing := count[hsb.Fail]
	if failing <= count[hsb.Pass] || 10*failing <= se.ocean.columns ||
		slices.ContainsFunc(se.gaps, func(g Gap) bool { return g.Term == term }) ||
		slices.ContainsFunc(se.Gaps[se.q], func(g model.Gap) bool { return g.Certain }) {
		return
	}
	if se.Linear {
		se.lack(Gap{Term: "linssh", Certain: true, Why: "with a linear free surface (linssh) the columns do not conserve", Remedy: "use a nonlinear one (key_qco or, up to NEMO 4.0, ln_linssh = .false.)"})
		return
	}
	total, typical := se.means(residual, math.Inf(1))
	aside := ""
	if math.Abs(total) > typical/5 {
		// A true leak in a few columns may outweigh the errors in all the others.
		sorted, all := sortedMagnitudes(residual), total
		total, typical = se.means(residual, sorted[len(sorted)*9/10])
		if aside = " (but for the largest tenth)"; 2*failing <= se.ocean.columns || math.Abs(total) > typical/5 || typical > math.Abs(all)/5 {
			return
		}
	}
	se.lack(Gap{
		Term: term, Certain: true,
		Why: fmt.Sprintf("the %s transports are at fault: by %s, %d of %d columns fail to close, by %.3g %s on average%s, while their total is only %.3g",
			se.q, se.Date(in.to.time), failing, se.ocean.columns, typical, keys.RateUnits[se.q], aside, total),
		Remedy: "write the very fluxes that step the tracers (NEMO 5.0 writes no diffusive transports, and with RK3 and FCT the wrong advective ones)",
	})
}

func sortedMagnitudes(residual []float64) (magnitudes []float64) {
	for _, r := range residual {
		if !math.IsNaN(r) {
			magnitudes = append(magnitudes, math.Abs(r))
		}
	}
	slices.Sort(magnitudes)
	return magnitudes
}

// judge enters every column's verdict on an interval, and returns its map.
func (se *search) judge(in interval, gain, rounding []float64) (residual, uncertainty []float64) {
	residual, uncertainty = se.close(in, gain, rounding)
	se.testTransports(in, residual, uncertainty)
	leak := &Leak{Quantity: se.q.String(), Units: keys.RateUnits[se.q], Interval: se.describe(in)}
	for c, r := range residual {
		if math.IsNaN(r) {
			continue
		}
		verdict := hsb.Judge(r, uncertainty[c], se.tolerance)
		se.verdicts[c] = se.verdicts[c].Worse(verdict)
		if known := se.leaking[c]; known != nil && math.Abs(r) > math.Abs(known.Largest) {
			known.Largest = r
		} else if known == nil && verdict == hsb.Fail && !se.blind {
			se.leaking[c] = &LeakingColumn{se.where.place(c%se.Mesh.Nx, c/se.Mesh.Nx), r, uncertainty[c], r}
			leak.Columns = append(leak.Columns, se.leaking[c])
		}
	}
	if leak.Columns != nil {
		se.leaks = append(se.leaks, leak)
	}
	return residual, uncertainty
}

func (se *search) conclude() ColumnCheck {
	check := ColumnCheck{Quantity: se.q.String(), Verdict: hsb.Pass, Units: keys.RateUnits[se.q], Tolerance: se.tolerance}
	if se.span.from == nil {
		check.Verdict, check.Undecided = hsb.Undecided, se.ocean.columns
		if !se.skipped { // every record is of one time
			se.note(gapOneRecord)
		}
		return check
	}
	residual, _ := se.judge(se.span, se.gain, se.rounding)
	for c, r := range residual {
		if math.IsNaN(r) {
			continue
		}
		switch verdict := se.verdicts[c]; {
		case verdict == hsb.Fail && !se.blind:
			check.Failed, check.Verdict = check.Failed+1, hsb.Fail
		case verdict == hsb.Pass && !se.blind && !se.skipped:
			check.Passed++
		default:
			check.Undecided, check.Verdict = check.Undecided+1, check.Verdict.Worse(hsb.Undecided)
		}
	}
	magnitudes := sortedMagnitudes(residual)
	check.Interval, check.Median, check.Largest = se.describe(se.span), magnitudes[len(magnitudes)/2], slices.Max(magnitudes)
	check.Mean, _ = se.means(residual, math.Inf(1))
	if se.blind {
		se.leaks = nil
	} else if check.Undecided > 0 && !se.skipped {
		gaps := coarseness(se.Series, se.early)
		if gaps == nil {
			gaps = []Gap{{
				Term: "float64", Why: "the rounding of the states, fluxes or transports leaves some columns in doubt at this tolerance",
				Remedy: fmt.Sprintf(`write them all as float64, with prec="8", or choose another --%s-tol`, se.q),
			}}
		}
		se.note(gaps...)
	}
	return check
}
