package audit

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/io/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An inquiry looks for what explains the residuals of one trial.
type inquiry struct {
	*trial
	audit  *Audit
	others []*trial     // of the same quantity, whose fluxes may itemise a restart's
	bad    []*Judgement // whose residual is beyond doubt
}

// A cause is an explanation. Those of one kind are given once for a quantity.
type cause struct {
	kind, text string
}

// findCauses returns the explanations that the numbers support.
func (a *Audit) findCauses(ctx context.Context, trials []*trial, verdict hsb.Verdict) ([]string, error) {
	texts, seen := []string{}, map[string]bool{}
	for _, t := range trials {
		exceeding := func(list []*Judgement) []*Judgement {
			return slices.DeleteFunc(slices.Clone(list), func(j *Judgement) bool {
				return !j.exceeds(t.tolerance) || len(j.Inputs) == 0 && t.inflows == nil || verdict == hsb.Fail && j.Verdict != hsb.Fail
			})
		}
		in := &inquiry{trial: t, audit: a, others: trials, bad: exceeding(t.intervals)}
		if len(in.bad) == 0 {
			in.bad = exceeding(t.spans)
		}
		if len(in.bad) == 0 || verdict == hsb.Pass {
			continue
		}
		causes, err := in.explain(ctx)
		if err != nil {
			return nil, err
		}
		for _, c := range causes {
			if !seen[c.kind] {
				texts, seen[c.kind] = append(texts, fmt.Sprintf("%s (%s): %s", t.q, t.Name, c.text)), true
			}
		}
	}
	return texts, nil
}

// explain tries the sharpest evidence first, and stops at what fits.
func (in *inquiry) explain(ctx context.Context) ([]cause, error) {
	if c := in.missingTerms(); c != nil {
		return c, nil
	}
	if c := in.wholeTerms(); c != nil {
		return c, nil
	}
	if c, err := in.pivots(ctx); c != nil || err != nil {
		return c, err
	}
	if c := in.scaledTerms(); c != nil {
		return c, nil
	}
	if c := in.jumps(); c != nil {
		return c, nil
	}
	return append(in.linearSurface(), in.melt()...), nil
}

// size words the largest residual in question.
func (in *inquiry) size() string {
	worst := slices.MaxFunc(in.bad, func(a, b *Judgement) int { return int(math.Copysign(1, math.Abs(a.Residual)-math.Abs(b.Residual))) })
	return fmt.Sprintf("%.3g %s", worst.Residual, RateUnits[in.q])
}

func (in *inquiry) missingTerms() (causes []cause) {
	for _, g := range in.bad[0].Gaps {
		if g.Certain {
			causes = append(causes, cause{g.Term, fmt.Sprintf("%s is unaccounted for, and %s", in.size(), g.Why)})
		}
	}
	return causes
}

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

// fits reports whether k x is the residuals, but for their uncertainty and a
// share of their size.
func (in *inquiry) fits(over []*Judgement, x []float64, k, share float64) bool {
	for n, j := range over {
		if math.Abs(j.Residual-float64(k*x[n])) > j.Uncertainty+in.tolerance+float64(share*math.Abs(j.Residual)) {
			return false
		}
	}
	return true
}

// sharp reports whether the residuals are known well enough for a fit to mean
// something.
func sharp(over []*Judgement, share float64) bool {
	return slices.ContainsFunc(over, func(j *Judgement) bool { return j.Uncertainty < share*math.Abs(j.Residual) })
}

// wholeTerms looks for a residual that is a term, or twice one.
func (in *inquiry) wholeTerms() (causes []cause) {
	if !sharp(in.bad, 0.2) {
		return nil
	}
	where := ""
	if len(in.bad) < len(in.intervals) {
		where = fmt.Sprintf(" in the %d of %d intervals that fail", len(in.bad), len(in.intervals))
	}
	for _, t := range in.terms(in.bad) {
		for _, m := range []struct {
			k                 float64
			multiple, meaning string
		}{
			{-2, "-2 times ", "its sign is reversed"},
			{-1, "minus ", "it is counted but never reaches the ocean, or is counted twice"},
			{1, "", "the ocean gets it once more than is counted"},
		} {
			// A steady term equals a steady residual too easily for a loose match.
			share := 1e-2
			if t.flux.Steady {
				share = 1e-4
			}
			if in.fits(in.bad, t.rates, m.k, share) {
				causes = append(causes, cause{t.name, fmt.Sprintf("the residual is %s%s%s, so %s", m.multiple, t.name, where, m.meaning)})
			}
		}
	}
	return causes
}

// proportion fits residual = k x over all intervals, and reports whether that holds.
func (in *inquiry) proportion(x []float64) (k float64, holds bool) {
	residuals := make([]float64, len(x))
	for n, j := range in.intervals {
		residuals[n] = j.Residual
	}
	_, k = stat.LinearRegression(x, residuals, nil, true)
	return k, len(x) > 1 && sharp(in.intervals, 0.1) && !math.IsNaN(k) && in.fits(in.intervals, x, k, 1e-4)
}

// scaledTerms looks for a residual in proportion to all the inputs, or to one.
func (in *inquiry) scaledTerms() (causes []cause) {
	// Against a term that hardly varies, any steady residual is in proportion.
	telling := func(x []float64, k float64) bool {
		spread := math.Abs(k) * (floats.Max(x) - floats.Min(x))
		return slices.ContainsFunc(in.intervals, func(j *Judgement) bool {
			return spread > 4*(j.Uncertainty+in.tolerance+float64(1e-4*math.Abs(j.Residual)))
		})
	}
	total := make([]float64, len(in.intervals))
	for n, j := range in.intervals {
		total[n] = j.Input
	}
	terms := in.terms(in.intervals)
	if k, holds := in.proportion(total); holds && telling(total, k) {
		var names []string
		for _, input := range in.intervals[0].Inputs {
			names = append(names, input.Name)
		}
		text := fmt.Sprintf("the change is always %.7g times the input (%s), a constant ratio", 1+k, strings.Join(names, " + "))
		if c := in.constants; in.Sampling != model.Restart && math.Abs(k) < 0.2 && in.q == model.Heat {
			text += fmt.Sprintf("; a model whose rho0 cp is %.7g, not %.7g, would show that (--rho0 %.7g, or --cp %.7g)",
				c.Rho0*c.Cp/(1+k), c.Rho0*c.Cp, c.Rho0/(1+k), c.Cp/(1+k))
		} else if in.Sampling != model.Restart && math.Abs(k) < 0.2 {
			text += fmt.Sprintf("; a model whose rho0 is %.7g, not %.7g, would show that (--rho0)", c.Rho0/(1+k), c.Rho0)
		}
		return []cause{{"ratio", text}}
	}

	var weak []cause
	for _, t := range terms {
		k, holds := in.proportion(t.rates)
		text := fmt.Sprintf("the budget would close if %s were %.7g times as large; check its units and scale", t.name, 1+k)
		switch {
		case holds && telling(t.rates, k):
			causes = append(causes, cause{t.name, "the residual follows " + t.name + ": " + text})
		case holds && in.Sampling != model.Restart:
			weak = append(weak, cause{t.name, fmt.Sprintf("the residual is steady, as %s is: %s. Any other steady source would look the same", t.name, text)})
		}
	}
	if causes == nil {
		return weak
	}
	return causes
}

// jumps looks for residuals that come only where one file or job gives way to
// the next.
func (in *inquiry) jumps() []cause {
	seams := []struct {
		what    string
		crosses func(interval) bool
	}{
		{"job", func(i interval) bool {
			return filepath.Dir(i.from.state.Path()) != filepath.Dir(i.to.state.Path()) ||
				slices.ContainsFunc(in.audit.run.Model.JobStarts, func(step int) bool {
					return step > 0 && i.from.step != model.NoStep && i.from.step <= step && step < i.to.step
				})
		}},
		{"file", func(i interval) bool { return in.Sampling != model.Restart && i.from.state.Path() != i.to.state.Path() }},
	}
	for _, seam := range seams {
		var least, mostElsewhere = math.Inf(1), 0.0
		var at *Judgement
		elsewhere := 0
		for _, j := range in.intervals {
			switch size := math.Abs(j.Residual); {
			case !seam.crosses(j.in):
				mostElsewhere, elsewhere = max(mostElsewhere, size), elsewhere+1
			case slices.Contains(in.bad, j):
				if least = min(least, size); at == nil {
					at = j
				}
			}
		}
		// A last interval that fails may be the start of a lasting leak.
		if at != nil && elsewhere > 0 && least > 10*mostElsewhere && (seam.what == "file" || at != in.intervals[len(in.intervals)-1]) {
			return []cause{{"jump", fmt.Sprintf("the content jumps only where one %s ends and the next begins, first between %s and %s (%s to %s); "+
				"check that the next job started from the right restart, and that the files are from one run",
				seam.what, filepath.Base(at.in.from.state.Path()), filepath.Base(at.in.to.state.Path()), at.Start, at.End)}}
		}
	}
	return nil
}

// within reports whether the bad residuals, all told, are no more than a bound.
func (in *inquiry) within(bound func(j *Judgement) float64) bool {
	var residuals, bounds float64
	for _, j := range in.bad {
		residuals, bounds = residuals+math.Abs(j.Residual)-j.Uncertainty, bounds+bound(j)
	}
	return residuals <= bounds
}

// linearSurface holds if the residual is no larger than what passes through
// z = 0, which such a model does not account for.
func (in *inquiry) linearSurface() []cause {
	if !in.Linear || in.q == model.Volume || !in.within(func(j *Judgement) float64 {
		change := func(of func(*point) []mpp.DoubleDouble) float64 {
			return math.Abs(in.rate(in.q, mpp.Total(of(j.in.to)[in.q], of(j.in.from)[in.q].Neg()), j.in.to.Area.Hi, j.in.period().Seconds()))
		}
		return 3 * (change(func(p *point) []mpp.DoubleDouble { return []mpp.DoubleDouble{p.SurfaceHeat, p.SurfaceSalt} }) +
			change(func(p *point) []mpp.DoubleDouble {
				return []mpp.DoubleDouble{p.inputs.AdvectedHeat, p.inputs.AdvectedSalt}
			}))
	}) {
		return nil
	}
	return []cause{{"linssh", fmt.Sprintf("a linear free surface (linssh) does not conserve, and the residual of %s is of the size of the %s "+
		"that moves with the sea level; use a nonlinear one (key_qco)", in.size(), in.q)}}
}

// meltShare bounds the part of the melt flux that NEMO's RK3 loses. Its own
// diagnostic shows up to 3e-5 of it.
const meltShare = 2e-4

// melt holds if ice shelves melt and the residual is as small as their known
// fault: a sliver of their flux with RK3, and a step's worth with leapfrog.
func (in *inquiry) melt() []cause {
	const meltSalinity = 35 // [g kg-1]
	meltFlux := func(j *Judgement) (size float64) {
		for _, t := range in.others {
			for _, f := range t.inflows {
				if rate, known := in.ratesOf(f, []*Judgement{j}); f.IsMelt && known && f.Quantity == in.q {
					size += math.Abs(rate[0])
				} else if f.IsMelt && known && f.Quantity == model.Volume && in.q == model.Salt {
					size += math.Abs(rate[0]) / (1000 * hsb.Year) * in.constants.Rho0 * meltSalinity
				}
			}
			if size > 0 {
				return size
			}
		}
		if in.audit.run.Model.Melt { // no stream tells how much
			return math.Abs(j.Input)
		}
		return 0
	}
	share := func(*Judgement) float64 { return meltShare }
	how := "NEMO's RK3 stepping does not quite close with it"
	if in.audit.run.Scheme != model.RK3 {
		share = func(j *Judgement) float64 { return meltShare + in.StepSeconds/j.in.period().Seconds() }
		how = "leapfrog applies it half a step out of time"
	}
	// Melt water is fresh, so with leapfrog there is no salt to mistime.
	if in.q == model.Volume || in.q == model.Salt && in.audit.run.Scheme == model.Leapfrog ||
		!in.within(func(j *Judgement) float64 { return share(j) * meltFlux(j) }) {
		return nil
	}
	return []cause{{"melt", fmt.Sprintf("ice-shelf melt is on, %s, and the residual of %s is of the size that this gives; "+
		"to confirm it, run with the melt off", how, in.size())}}
}
