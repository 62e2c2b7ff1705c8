package audit

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file tests whether the residuals are a multiple of a term.

// A termRates is the rate of one term over each of some judgements.
type termRates struct {
	term  *ocean.Term
	name  string
	rates []float64
}

// termsOver returns the series' own terms of the quantity. Restarts have none, so they
// take those of the first series on the same mesh that has any.
func (s *causeSearch) termsOver(judgements []*Judgement) (terms []termRates) {
	for _, other := range s.allSeries {
		mayStandIn := s.Sampling == ocean.Restart && terms == nil && other.Mesh == s.Mesh
		if other != s.judgedSeries && !mayStandIn {
			continue
		}
		for _, inflow := range inflowsOf(s.quantity, other.inflows) {
			if rates, known := s.ratesOf(inflow, judgements); known && floats.Norm(rates, 1) > 0 {
				terms = append(terms, termRates{inflow.Term, inflow.Name(), rates})
			}
		}
	}
	return terms
}

// ratesOf reports false if the term's records do not cover all the judgements.
func (s *causeSearch) ratesOf(inflow *integrate.Inflow, judgements []*Judgement) (rates []float64, known bool) {
	for _, j := range judgements {
		amount, _, gap := inflow.Over(j.ends.period(), false)
		if s.Sampling.IsMean() {
			amount, _, gap = s.inputOver(j.ends, inflow)
		}
		if gap != nil {
			return nil, false
		}
		rates = append(rates, s.rateOver(j.ends, inflow.Term.Quantity, amount))
	}
	return rates, true
}

// allowedMisfit is how far a fit may miss a residual: by its uncertainty, by the model's own
// round-off, and by a share of its size. The user's tolerance has no part in it, since a
// loose one would let any term fit.
func (s *causeSearch) allowedMisfit(j *Judgement, share float64) float64 {
	roundOff := s.quantity.Tolerance / 100
	return j.Uncertainty + roundOff + float64(share*math.Abs(j.Residual))
}

// isMultiple reports whether the residuals are a multiple of some rates, to a share of their size.
// For that to mean anything, at least one residual must be known to within the needed precision.
func (s *causeSearch) isMultiple(
	judgements []*Judgement, rates []float64, multiple, share, neededPrecision float64,
) bool {
	for n, j := range judgements {
		if !(math.Abs(j.Residual-float64(multiple*rates[n])) <= s.allowedMisfit(j, share)) {
			return false
		}
	}
	return slices.ContainsFunc(judgements, func(j *Judgement) bool {
		return s.allowedMisfit(j, 0) < neededPrecision*math.Abs(j.Residual)
	})
}

// wholeMultiples are the residuals that the usual mistakes with a term leave.
var wholeMultiples = []struct {
	multiple       float64
	words, meaning string
}{
	{-2, "-2 times ", "its sign is reversed"},
	{-1, "minus ", "it is counted but never reaches the ocean, or is counted twice"},
	{-0.5, "minus half of ", "the ocean gets only half of what is counted"},
	{1, "", "the ocean gets it once more than is counted"},
}

// wholeTerms looks for a residual that is a term, or twice or half of one, all through the series or else all through
// the failing stretch.
func (s *causeSearch) wholeTerms() []cause {
	if causes := s.multiplesOver(s.byInterval, ""); causes != nil || len(s.stretch) == len(s.byInterval) {
		return causes
	}
	where := fmt.Sprintf(" in the %d of %d intervals that fail", len(s.stretch), len(s.byInterval))
	return s.multiplesOver(s.stretch, where)
}

// multiplesOver tries each term over some intervals. A match is evidence only if the residuals follow the term as
// no steady source would, or if it is too close to come by chance.
func (s *causeSearch) multiplesOver(intervals []*Judgement, where string) (causes []cause) {
	judgements := ocean.AppendNew(slices.Clone(intervals), s.failing[0])
	for _, t := range s.termsOver(judgements) {
		// A loose match lets a smaller fault lie beneath. But it comes too easily by chance
		// with one interval, or with a steady term.
		share := 1e-2
		if t.term.Steady || len(intervals) == 1 {
			share = 1e-4
		}
		for _, m := range wholeMultiples {
			neededPrecision := 0.2
			if follows(intervals, t.rates, m.multiple) {
				neededPrecision = math.Inf(1)
			} else if s.couldBeSteady(judgements) {
				neededPrecision = 1e-2
			}
			if s.isMultiple(judgements, t.rates, m.multiple, share, neededPrecision) {
				text := fmt.Sprintf("the residual is %s%s%s, so %s", m.words, t.name, where, m.meaning)
				causes = append(causes, cause{t.name, text})
			}
		}
	}
	return causes
}

// follows reports whether a multiple of some rates explains nine tenths of the variance of many residuals.
func follows(intervals []*Judgement, rates []float64, multiple float64) bool {
	const many = 8
	var mean, variance, misfit float64
	for _, j := range intervals {
		mean += j.Residual / float64(len(intervals))
	}
	for n, j := range intervals {
		fromMean, fromTerm := j.Residual-mean, j.Residual-float64(multiple*rates[n])
		variance, misfit = variance+float64(fromMean*fromMean), misfit+float64(fromTerm*fromTerm)
	}
	return len(intervals) >= many && misfit < variance/10
}

// couldBeSteady reports whether one steady source would explain the residuals of some judgements.
func (s *causeSearch) couldBeSteady(judgements []*Judgement) bool {
	least, most := math.Inf(-1), math.Inf(1)
	for _, j := range judgements {
		misfit := s.allowedMisfit(j, 0)
		least, most = max(least, j.Residual-misfit), min(most, j.Residual+misfit)
	}
	return least <= most
}

// A scaling is a factor on a term that would close the budget in every interval. Any steady
// residual is in proportion to a term that hardly varies. So a scaling is evidence only if
// the residual follows the term's ups and downs, or if the factor is a round number.
type scaling struct {
	factor           float64
	follows, isRound bool
}

// fitScaling fits this over all the intervals:
//
//	residual = (factor - 1) rate
func (s *causeSearch) fitScaling(rates []float64, share float64) (fit scaling, holds bool) {
	residuals := make([]float64, len(rates))
	var misfit float64 // the largest that is allowed
	for n, j := range s.byInterval {
		residuals[n] = j.Residual
		misfit = max(misfit, s.allowedMisfit(j, share))
	}
	multiple := dot(rates, residuals) / dot(rates, rates)
	if len(rates) < 2 || !s.isMultiple(s.byInterval, rates, multiple, share, 0.1) {
		return scaling{}, false
	}
	factor, doubt := 1+multiple, misfit/floats.Norm(rates, math.Inf(1))
	return scaling{
		factor:  factor,
		follows: math.Abs(multiple)*(floats.Max(rates)-floats.Min(rates)) > 4*misfit,
		isRound: isRound(factor, doubt) || isRound(1/factor, doubt/(factor*factor)),
	}, true
}

// isRound reports whether x, give or take some doubt, has at most four digits. It must have so
// few that chance would bring that about less than once in a hundred times. 1 does not count.
func isRound(x, doubt float64) bool {
	// The last bit of a logarithm depends on the processor, but printing does not.
	_, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, 64), "e")
	power, err := strconv.Atoi(exponent)
	if err != nil { // x is not finite.
		return false
	}
	lastDigit := math.Pow10(power)
	for range 4 {
		nearest := float64(math.Round(x/lastDigit) * lastDigit)
		if 500*doubt < lastDigit && math.Abs(x-nearest) <= doubt {
			return math.Abs(nearest-1) > lastDigit/2
		}
		lastDigit /= 10
	}
	return false
}

// scaledTerms looks for a residual that is in proportion to one term, or to their total. The
// close fit comes first, since under a loose one the largest term and the total are alike.
func (s *causeSearch) scaledTerms() []cause {
	var totals []float64
	for _, j := range s.byInterval {
		totals = append(totals, j.Input)
	}
	terms := s.termsOver(s.byInterval)
	for _, share := range []float64{0, 1e-4} {
		round, following := s.scaleEach(terms, share)
		switch total, holds := s.fitScaling(totals, share); {
		case holds && (total.follows || total.isRound) && (round == nil || len(terms) == 1):
			return []cause{{"ratio", s.describeRatio(total.factor)}}
		case round != nil:
			return round
		case following != nil:
			return following
		}
	}
	return nil
}

// scaleEach returns the terms that would close the budget with a round factor, and those that the
// residual follows. A term that merely could close it becomes a hint.
func (s *causeSearch) scaleEach(terms []termRates, share float64) (round, following []cause) {
	for _, t := range terms {
		fit, holds := s.fitScaling(t.rates, share)
		name := t.name
		c := cause{name, fmt.Sprintf("the residual is in proportion to %s: the budget would close if that were %.7g "+
			"times as large; check its units and scale", name, fit.factor)}
		switch {
		case !holds:
		case fit.isRound:
			round = append(round, c)
		case fit.follows:
			following = append(following, c)
		case share == 0 && math.Abs(fit.factor-1) > 1e-3 && s.Sampling != ocean.Restart:
			s.hints = append(s.hints, fmt.Sprintf("the budget would close if %s were %.7g times as large, "+
				"but any steady source would look the same", name, fit.factor))
		}
	}
	return round, following
}

// describeRatio words a change that is always some multiple of the input. A ratio near 1
// may come from the constants by which the terms are divided.
func (s *causeSearch) describeRatio(factor float64) string {
	var names []string
	for _, input := range s.byInterval[0].Inputs {
		names = append(names, input.Name)
	}
	text := fmt.Sprintf("the change is always %.7g times the input (%s), a constant ratio",
		factor, strings.Join(names, " + "))
	used := ocean.NoConstants
	for _, inflow := range inflowsOf(s.quantity, s.inflows) {
		used = max(used, inflow.Term.Constants)
	}
	switch c := s.run.Constants; {
	case used == ocean.NoConstants || math.Abs(factor-1) > 0.2:
		return text
	case used == ocean.Density:
		return text + fmt.Sprintf("; a model whose rho0 is %.7g, not %.7g, would show that (--rho0)",
			c.Rho0/factor, c.Rho0)
	default:
		return text + fmt.Sprintf("; a model whose rho0 cp is %.7g, not %.7g, would show that "+
			"(--rho0 %.7g, or --cp %.7g)", c.Rho0*c.Cp/factor, c.Rho0*c.Cp, c.Rho0/factor, c.Cp/factor)
	}
}

// emptyTerms returns a hint for each term that brings nothing, if no interval closes.
func (s *causeSearch) emptyTerms() (hints []string) {
	if len(s.failing) != len(s.byInterval) {
		return nil
	}
	for _, inflow := range inflowsOf(s.quantity, s.inflows) {
		if rates, known := s.ratesOf(inflow, s.byInterval); known && !inflow.Term.Off && inflow.Side == "" &&
			floats.Norm(rates, 1) == 0 {
			hints = append(hints, inflow.Term.Name+" is 0 throughout; check that it should be")
		}
	}
	return hints
}
