package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A causeSearch looks for what explains the residuals of one quantity in one series.
type causeSearch struct {
	*judgedSeries
	summer    *integrate.Summer
	allSeries []*judgedSeries // for the same quantity; their terms may itemise the input of a restart
	failing   []*Judgement    // whose residuals are beyond doubt
	// stretch is the intervals that a cause must explain. They are those that fail, and those that
	// are too blurred to tell, within a window or a span that fails.
	stretch []*Judgement
	hints   []string // what is worth a look, but too weak to be called a cause
}

// A cause is an explanation. Those of one kind are given once for each quantity.
type cause struct {
	kind, text string
}

// findCauses returns the explanations that the numbers support, for one quantity.
func findCauses(
	ctx context.Context, summer *integrate.Summer, all []*judgedSeries, verdict hsb.Verdict,
) ([]string, error) {
	texts := []string{}
	if verdict == hsb.Pass || verdict == hsb.Undecided && all[0].quantity.Addends != nil { // Its parts have them.
		return texts, nil
	}
	given := map[string]bool{} // by kind
	for _, s := range all {
		search := &causeSearch{
			judgedSeries: s, summer: summer, allSeries: all, failing: s.beyondDoubt(s.byInterval, verdict),
		}
		longer := s.beyondDoubt(slices.Concat(s.byWindow, s.bySpan), verdict)
		if len(search.failing) == 0 {
			search.failing = longer
		}
		if len(search.failing) == 0 {
			continue
		}
		search.stretch = search.failingStretch(longer)
		causes, err := search.explain(ctx)
		if err != nil {
			return nil, err
		}
		subject := fmt.Sprintf("%s (%s): ", s.quantity.Name, s.label())
		if len(causes) == 0 && search.failing[0].Verdict == hsb.Fail {
			for _, hint := range append(search.hints, search.emptyTerms()...) {
				s.warn("%s", subject+hint)
			}
		}
		for _, c := range causes {
			if !given[c.kind] {
				texts = append(texts, subject+c.text)
			}
			given[c.kind] = true
		}
	}
	return texts, nil
}

// beyondDoubt returns the judgements that call for a cause. If the quantity fails, those are the
// ones that fail. If it is undecided, they are the ones that would fail if their inputs were complete.
func (s *judgedSeries) beyondDoubt(judgements []*Judgement, verdict hsb.Verdict) (failing []*Judgement) {
	for _, j := range judgements {
		hasInputs := len(j.Inputs) > 0 || s.HasFluxesOf(s.quantity)
		// A hole in the files, or a change that they cannot show, is no fault of the model.
		isSeen := j.ends.to.showsChangeIn(s.quantity) &&
			!slices.ContainsFunc(j.Gaps, func(g Gap) bool { return g.isHole })
		if hasInputs && isSeen && s.verdictIfComplete(j) == hsb.Fail && (verdict != hsb.Fail || j.Verdict == hsb.Fail) {
			failing = append(failing, j)
		}
	}
	return failing
}

// failingStretch takes the windows and spans that fail. An interval within one may be spared if it is sharp enough
// to show that it has no such residual, or if it comes before the leak began.
func (s *causeSearch) failingStretch(longer []*Judgement) (stretch []*Judgement) {
	onset, _ := onsetOf(slices.MinFunc(s.failing, compareFailures))
	for _, j := range s.byInterval {
		mayHaveLeak := func(window *Judgement) bool {
			return window.covers(j) && j.ends.to.time > onset &&
				math.Abs(j.Residual)+j.Uncertainty > math.Abs(window.Residual)/2
		}
		isBlurred := s.verdictIfComplete(j) == hsb.Undecided && slices.ContainsFunc(longer, mayHaveLeak)
		if isBlurred || slices.Contains(s.failing, j) {
			stretch = append(stretch, j)
		}
	}
	return stretch
}

// explain tries the sharpest evidence first, and stops at what fits.
func (s *causeSearch) explain(ctx context.Context) ([]cause, error) {
	for _, test := range []func() []cause{s.missingTerms, s.falseStart, s.wholeTerms} {
		if causes := test(); causes != nil {
			return causes, nil
		}
	}
	if causes, err := s.knownFaults(ctx, true); causes != nil || err != nil {
		return causes, err
	}
	for _, test := range []func() []cause{s.scaledTerms, s.jumps} {
		if causes := test(); causes != nil {
			return causes, nil
		}
	}
	faults, err := s.knownFaults(ctx, false)
	return append(s.linearSurface(), faults...), err
}

// largestResidual words the largest of the failing residuals. Of equal ones, it takes the last.
func (s *causeSearch) largestResidual() string {
	var largest float64
	for _, j := range s.failing {
		if math.Abs(j.Residual) >= math.Abs(largest) {
			largest = j.Residual
		}
	}
	return fmt.Sprintf("%.3g %s", largest, s.quantity.Rate.Units.Text())
}

func (s *causeSearch) missingTerms() (causes []cause) {
	span := s.failing[0].span
	remainder := fmt.Sprintf("%.3g %s", span.Residual, s.quantity.Rate.Units.Text())
	if s.verdictIfComplete(span) != hsb.Fail {
		remainder = "at times " + s.largestResidual()
	}
	for _, gap := range s.failing[0].Gaps {
		if gap.Certain {
			causes = append(causes, cause{gap.Term, remainder + " is unaccounted for, and " + gap.Why})
		}
	}
	return causes
}

// falseStart looks for a new budget whose initial state differs from the restart of that time,
// by as much as the residual.
func (s *causeSearch) falseStart() []cause {
	for _, j := range s.failing {
		restart, initial := j.ends.from, j.ends.to.initial
		if initial == nil || !initial.state.Has(s.quantity) || restart == initial || restart.time != initial.time {
			continue
		}
		jump := s.rateOver(j.ends, s.quantity, interval{restart, initial}.change(s.quantity))
		if math.Abs(j.Residual-jump) < math.Abs(j.Residual)/10 {
			return []cause{{"jump", fmt.Sprintf("the content jumps where one job ends and the next begins: "+
				"the budget in %s starts at %s, but not from the state in %s; "+
				"check that the next job started from the right restart", fileOf(j.ends.to), j.Start, fileOf(restart))}}
		}
	}
	return nil
}

func fileOf(p *point) string { return filepath.Base(p.state.Path()) }

// jumps looks for residuals that come only where one job, or one file, gives way to the next.
func (s *causeSearch) jumps() []cause {
	changesJob := func(in interval) bool {
		startsWithin := func(step int) bool {
			return step > 0 && in.from.step != ocean.NoStep && in.from.step <= step && step < in.to.step
		}
		return filepath.Dir(in.from.state.Path()) != filepath.Dir(in.to.state.Path()) ||
			slices.ContainsFunc(s.run.JobStarts, startsWithin)
	}
	changesFile := func(in interval) bool {
		return s.Sampling != ocean.Restart && in.from.state.Path() != in.to.state.Path()
	}
	// A last interval that fails may be the start of a lasting leak in the new job.
	what, first := "job", s.firstJump(changesJob)
	if first == nil || first == s.byInterval[len(s.byInterval)-1] {
		what, first = "file", s.firstJump(changesFile)
	}
	if first == nil {
		return nil
	}
	return []cause{{"jump", fmt.Sprintf("the content jumps only where one %s ends and the next begins, "+
		"first between %s and %s (%s to %s); check that the next job started from the right restart, "+
		"and that the files are from one run",
		what, fileOf(first.ends.from), fileOf(first.ends.to), first.Start, first.End)}}
}

// firstJump returns the first failing interval that crosses a join. It returns nil unless all such
// have residuals of ten times those of the intervals that cross none.
func (s *causeSearch) firstJump(crossesJoin func(interval) bool) (first *Judgement) {
	leastAtJoins, mostElsewhere := math.Inf(1), 0.0
	hasOthers := false
	for _, j := range s.byInterval {
		switch size := math.Abs(j.Residual); {
		case !crossesJoin(j.ends):
			mostElsewhere = max(mostElsewhere, size)
			hasOthers = true
		case slices.Contains(s.failing, j):
			leastAtJoins = min(leastAtJoins, size)
			first = cmp.Or(first, j)
		}
	}
	if hasOthers && leastAtJoins > 10*mostElsewhere {
		return first
	}
	return nil
}

// linearSurface holds if the residuals are no larger than what passes through z = 0,
// which a model with a linear free surface does not account for.
func (s *causeSearch) linearSurface() []cause {
	q := s.quantity
	if !s.Linear || q.Tracer == nil {
		return nil
	}
	bound := func(n int, _ ocean.Residual) float64 {
		in := s.failing[n].ends
		inLayer := s.rateOver(in, q, less(in.to.Of(q).Surface, in.from.Of(q).Surface))
		advected := s.rateOver(in, q, less(in.to.input(q).Advected, in.from.input(q).Advected))
		return 3 * (math.Abs(inLayer) + math.Abs(advected))
	}
	if !s.evidence().Within(bound) {
		return nil
	}
	advice := s.run.Advice
	return []cause{{"linear free surface", fmt.Sprintf("a linear free surface (%s) does not conserve, "+
		"and the residual of %s is of the size of the %s that moves with the sea level; %s",
		advice.LinearSurface, s.largestResidual(), q.Name, advice.UseNonlinearSurface)}}
}
