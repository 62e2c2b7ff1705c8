package audit

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// warnOfBudgetStart says what is in doubt, or unusual, about the start of a restart's budget.
func (s *summedSeries) warnOfBudgetStart(p *point) {
	switch advice := s.run.Advice; {
	case p.initial.step == ocean.NoStep:
		s.warn("%s: nothing says when the budget in %s began, so its first interval has no residual; "+
			"set the step (budget-start: 0)", s.Name, p.state.Path())
	case p.state.Budget.Assumed:
		s.warn("%s: no %s says when the budget in %s began, so it is taken to be step 0; "+
			"if it was turned on later, set the step (budget-start: N)", s.Name, advice.Parameters, p.state.Path())
	case p.initial.step > 0:
		s.warn("%s: the budget began at step %d, but bgheatfx and bgfrchfx are divided by the time since step 0, "+
			"as in %s; the residuals are not affected", s.Name, p.initial.step, advice.Model)
	}
}

// warnOfVolumes checks that the cells gain the volume that the sea level does.
func (s *summedSeries) warnOfVolumes() {
	for _, p := range s.points {
		thickness := p.state.Thickness.Stored()
		if s.Linear || !thickness.Present() || !p.state.SSH.Present() {
			return
		}
		from := cmp.Or(p.initial, s.points[0])
		// An initial state may be round, but it was written at the precision of its restart.
		ofStorage := max(p.worstVolumeError(s.Mesh.Nz), s.points[0].worstVolumeError(s.Mesh.Nz))
		allowed := float64(1e-12*p.Volume.Cells.Hi) + float64(2*ofStorage) // [m3]
		excess := less(p.Volume.Cells, from.Volume.Cells).Hi - less(p.Volume.Surface, from.Volume.Surface).Hi
		if ssh := p.state.SSH.Name(); math.Abs(excess) > allowed {
			s.warn("%s: %s and %s give changes in volume that differ by %.3g m3 at %s; volume is judged from %s",
				s.Name, thickness.Name(), ssh, excess, s.Date(p.time), ssh)
			return
		}
	}
}

// warnOfGaps says why a series that has terms gives no residual, or a doubtful one. It is for records, which
// have no other way to say so. A check names the gaps that matter to its verdict.
func (s *summedSeries) warnOfGaps() {
	for _, q := range s.Quantities.Judged().Where(s.HasFluxesOf) {
		for _, in := range s.intervalsOf(q) {
			for _, gap := range s.balance(in, q).Gaps {
				switch {
				case !gap.Certain:
					s.warn("%s: its residuals may lack a term, because %s; %s", s.Name, gap.Why, gap.Remedy)
				case s.Has(q) && !gap.open:
					s.warn("%s gives no %s residual where %s; %s", s.Name, q.Name, gap.Why, gap.Remedy)
				}
			}
		}
	}
}

// warnOfEarlyEnd warns if every series that knows its steps was due to have another record.
func warnOfEarlyEnd(run *ocean.Run, all []*summedSeries) {
	reached := ocean.NoStep
	for _, s := range all {
		n := len(s.points) - 1
		last, spacing := s.points[n].step, 1
		if n > 0 && s.Sampling != ocean.Restart {
			spacing = last - s.points[n-1].step
		}
		if last != ocean.NoStep && last+spacing > run.LastStep {
			return
		}
		reached = max(reached, last)
	}
	if reached != ocean.NoStep {
		run.Warnings.Add("the files end at step %d, but the %s runs to %d (%s), so the verdict is on part of the run; "+
			"check that the model finished", reached, run.Advice.Parameters, run.LastStep, run.Advice.LastStep)
	}
}
