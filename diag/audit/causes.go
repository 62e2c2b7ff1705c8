package audit

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An inquiry looks for what explains the residuals of one trial.
type inquiry struct {
	*trial
	audit  *Audit
	others []*trial     // of the same quantity, whose fluxes may itemise a restart's
	bad    []*Judgement // whose residual is beyond doubt
	hints  []string     // what is worth a look, but too weak to be called a cause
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
		if len(causes) == 0 && in.bad[0].Verdict == hsb.Fail {
			in.hintAtEmptyTerms()
			for _, hint := range in.hints {
				a.warn("%s (%s): %s", t.q, t.Name, hint)
			}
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
	if c := in.falseStart(); c != nil {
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
	return fmt.Sprintf("%.3g %s", worst.Residual, keys.RateUnits[in.q])
}

func (in *inquiry) missingTerms() (causes []cause) {
	for _, g := range in.bad[0].Gaps {
		if g.Certain {
			causes = append(causes, cause{g.Term, fmt.Sprintf("%s is unaccounted for, and %s", in.size(), g.Why)})
		}
	}
	return causes
}

// falseStart looks for a new budget whose initial state is not the restart of
// that time, by as much as the residual.
func (in *inquiry) falseStart() []cause {
	for _, j := range in.bad {
		from, start := j.in.from, j.in.to.initial
		if start == nil || from == start || from.time != start.time {
			continue
		}
		jump := in.rate(in.q, mpp.Total(start.amount(in.q), from.amount(in.q).Neg()), j.in.to.Area.Hi, j.in.period().Seconds())
		if math.Abs(j.Residual-jump) < math.Abs(j.Residual)/10 {
			return []cause{{"jump", fmt.Sprintf("the content jumps where one job ends and the next begins: the budget in %s starts at %s, but not from the state in %s; "+
				"check that the next job started from the right restart", filepath.Base(j.in.to.state.Path()), j.Start, filepath.Base(from.state.Path()))}}
		}
	}
	return nil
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
		residuals, bounds = residuals+math.Abs(j.Residual)-j.Uncertainty, bounds+float64(bound(j))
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
		"that moves with the sea level; use a nonlinear one (key_qco or, up to NEMO 4.0, ln_linssh = .false.)", in.size(), in.q)}}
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
					size += float64(math.Abs(rate[0]) / (1000 * hsb.Year) * in.constants.Rho0 * meltSalinity)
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
