package audit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// This file tests whether the residuals are a multiple of a flux term.

// A term is a flux's rate over each of some judgements.
type term struct {
	name  string
	rates []float64
	flux  *inflow
}

// terms returns the book's own fluxes or, for restarts, those of a stream.
func (in *inquiry) terms(over []*Judgement) (terms []term) {
	for _, t := range in.others {
		if t != in.trial && (in.Sampling != model.Restart || terms != nil || t.Mesh != in.Mesh) {
			continue
		}
		for _, f := range t.inflows {
			if x, known := in.ratesOf(f, over); f.Quantity == in.q && known && floats.Norm(x, 1) > 0 {
				terms = append(terms, term{f.Name, x, f})
			}
		}
	}
	return terms
}

func (in *inquiry) ratesOf(f *inflow, over []*Judgement) (rates []float64, known bool) {
	for _, j := range over {
		amount, _, gap := f.over(j.in.period(), false)
		if gap != nil {
			return nil, false
		}
		rates = append(rates, in.rate(f.Quantity, amount, j.in.to.Area.Hi, j.in.period().Seconds()))
	}
	return rates, true
}

// leeway is how far a fit may miss a residual: by its uncertainty, by the model's
// own round-off, and by a share of its size. The user's tolerance has no part in
// it, or a loose one would let any term fit.
func (in *inquiry) leeway(j *Judgement, share float64) float64 {
	roundOff := ratesByQuantity(hsb.DefaultTolerance())[in.q] / 100
	return j.Uncertainty + roundOff + float64(share*math.Abs(j.Residual))
}

// fits reports whether k x is the residuals, and they are known well enough,
// to a share called sharp, for that to mean something.
func (in *inquiry) fits(over []*Judgement, x []float64, k, share, sharp float64) bool {
	for n, j := range over {
		if !(math.Abs(j.Residual-float64(k*x[n])) <= in.leeway(j, share)) {
			return false
		}
	}
	return slices.ContainsFunc(over, func(j *Judgement) bool { return in.leeway(j, 0) < sharp*math.Abs(j.Residual) })
}

// wholeTerms looks for a residual that is a term, or twice or half of one.
func (in *inquiry) wholeTerms() (causes []cause) {
	where := ""
	if len(in.bad) < len(in.intervals) {
		where = fmt.Sprintf(" in the %d of %d intervals that fail", len(in.bad), len(in.intervals))
	}
	for _, t := range in.terms(in.bad) {
		// A loose match lets a smaller fault lie beneath. But it comes too easily
		// by chance with one interval, or with a steady term.
		share := 1e-2
		if t.flux.Steady || len(in.bad) == 1 {
			share = 1e-4
		}
		for _, m := range []struct {
			k                 float64
			multiple, meaning string
		}{
			{-2, "-2 times ", "its sign is reversed"},
			{-1, "minus ", "it is counted but never reaches the ocean, or is counted twice"},
			{-0.5, "minus half of ", "the ocean gets only half of what is counted"},
			{1, "", "the ocean gets it once more than is counted"},
		} {
			if in.fits(in.bad, t.rates, m.k, share, 0.2) {
				causes = append(causes, cause{t.name, fmt.Sprintf("the residual is %s%s%s, so %s", m.multiple, t.name, where, m.meaning)})
			}
		}
	}
	return causes
}

// A scaling is a factor on a term that would close the budget in every interval.
type scaling struct {
	term
	factor float64
	// Any steady residual is in proportion to a term that hardly varies. So a
	// scaling is evidence only if the residual follows the term's ups and downs, or
	// if the factor is a round number.
	follows, round bool
}

// scale fits residual = (factor - 1) x over all intervals.
func (in *inquiry) scale(t term, share float64) (s scaling, holds bool) {
	residuals, leeway := make([]float64, len(t.rates)), 0.0
	for n, j := range in.intervals {
		residuals[n], leeway = j.Residual, max(leeway, in.leeway(j, share))
	}
	k := dot(t.rates, residuals) / dot(t.rates, t.rates)
	if len(t.rates) < 2 || !in.fits(in.intervals, t.rates, k, share, 0.1) {
		return s, false
	}
	factor, doubt := 1+k, leeway/floats.Norm(t.rates, math.Inf(1))
	return scaling{
		term: t, factor: factor,
		follows: math.Abs(k)*(floats.Max(t.rates)-floats.Min(t.rates)) > 4*leeway,
		round:   isRound(factor, doubt) || isRound(1/factor, doubt/(factor*factor)),
	}, true
}

// isRound reports whether x, give or take doubt, has at most four digits, and so
// few that chance would bring that about less than once in a hundred times.
func isRound(x, doubt float64) bool {
	// The last bit of a logarithm depends on the processor, and printing does not.
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, err := strconv.Atoi(exponent)
	if err != nil { // x is not finite
		return false
	}
	unit := math.Pow10(power)
	for range 4 {
		if nearest := float64(math.Round(x/unit) * unit); 500*doubt < unit && math.Abs(x-nearest) <= doubt {
			return math.Abs(nearest-1) > unit/2
		}
		unit /= 10
	}
	return false
}

// scaledTerms looks for a residual in proportion to one input, or to them all.
// The close fit comes first, since under a loose one the largest term and the
// total are alike.
func (in *inquiry) scaledTerms() []cause {
	total := term{name: "ratio"}
	for _, j := range in.intervals {
		total.rates = append(total.rates, j.Input)
	}
	terms := in.terms(in.intervals)
	for _, share := range []float64{0, 1e-4} {
		var round, following []cause
		for _, t := range terms {
			s, holds := in.scale(t, share)
			if !holds {
				continue
			}
			c := cause{t.name, fmt.Sprintf("the residual is in proportion to %s: the budget would close if that were %.7g times as large; check its units and scale", t.name, s.factor)}
			switch {
			case s.round:
				round = append(round, c)
			case s.follows:
				following = append(following, c)
			case share == 0 && math.Abs(s.factor-1) > 1e-3 && in.Sampling != model.Restart:
				in.hints = append(in.hints, fmt.Sprintf("the budget would close if %s were %.7g times as large, but any steady source would look the same", t.name, s.factor))
			}
		}
		switch s, holds := in.scale(total, share); {
		case holds && (s.follows || s.round) && (round == nil || len(terms) == 1):
			return []cause{{total.name, in.ratio(s.factor)}}
		case round != nil:
			return round
		case following != nil:
			return following
		}
	}
	return nil
}

// ratio words a change that is always some multiple of the inputs.
func (in *inquiry) ratio(factor float64) string {
	var names []string
	for _, input := range in.intervals[0].Inputs {
		names = append(names, input.Name)
	}
	text := fmt.Sprintf("the change is always %.7g times the input (%s), a constant ratio", factor, strings.Join(names, " + "))
	switch c := in.constants; {
	case in.Sampling == model.Restart || math.Abs(factor-1) > 0.2:
		return text
	case in.q == model.Heat:
		return text + fmt.Sprintf("; a model whose rho0 cp is %.7g, not %.7g, would show that (--rho0 %.7g, or --cp %.7g)",
			c.Rho0*c.Cp/factor, c.Rho0*c.Cp, c.Rho0/factor, c.Cp/factor)
	default:
		return text + fmt.Sprintf("; a model whose rho0 is %.7g, not %.7g, would show that (--rho0)", c.Rho0/factor, c.Rho0)
	}
}

// hintAtEmptyTerms notes the terms that bring nothing, if no interval closes.
func (in *inquiry) hintAtEmptyTerms() {
	for _, f := range in.inflows {
		x, known := in.ratesOf(f, in.intervals)
		if f.Quantity == in.q && !f.Off && known && floats.Norm(x, 1) == 0 && len(in.bad) == len(in.intervals) {
			in.hints = append(in.hints, f.Name+" is 0 throughout; check that it should be")
		}
	}
}
