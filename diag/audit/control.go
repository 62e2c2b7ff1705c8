package audit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A controlDrift is the control of one series, and the means to fit its drift.
type controlDrift struct {
	series *ocean.Series
	summed *summedSeries // nil until the control has been read
	branch branch
	degree int
	years  []averaging // whose means are fitted, or nil if the stored records are
	fit    *polynomialFit
}

// planControl opens the control, gives each series its own series of that, and sums those.
func (a *Audit) planControl(ctx context.Context, plan *productPlan) error {
	settings := a.settings
	if settings.Control == "" {
		if settings.Branch != "" || settings.DriftDegree != nil {
			return errors.New("--branch and --drift-degree are about a control run; name one with --control PATH")
		}
		return nil
	}
	settings.From, settings.BudgetStart = "", nil
	options := Options{Settings: settings, Comm: a.run.Comm, Progress: a.progress, Beside: a}
	control, err := Open(ctx, []string{settings.Control}, options)
	if err != nil {
		return fmt.Errorf("the control: %w", err)
	}
	defer control.Close()
	if control.run.NoSeries != nil {
		return fmt.Errorf("the control: %w", control.run.NoSeries)
	}
	if err := a.matchControls(control, plan); err != nil {
		return err
	}
	return a.sumControls(ctx, control, plan)
}

// matchControls finds the control of each series. A series that is its own control
// is de-drifted only if the run has no other.
func (a *Audit) matchControls(control *Audit, plan *productPlan) error {
	finder := controlFinder{Audit: a, control: control}
	hasOthers := slices.ContainsFunc(a.run.Series, func(s *ocean.Series) bool {
		return !plan.of[s].isLeftOut && !finder.isControl(s)
	})
	return a.forSomeSeries(plan, func(s *ocean.Series) error {
		if hasOthers && finder.isControl(s) {
			return errNotWanted
		}
		found, err := finder.find(s)
		if err == nil {
			plan.of[s].control, err = a.newControlDrift(s, found, finder.descent(s))
		}
		if err != nil {
			return fmt.Errorf("%s cannot be de-drifted, as %w", s.Name, err)
		}
		return nil
	})
}

// newControlDrift takes a series, its control, and its descent as [controlFinder.descent] gives that.
func (a *Audit) newControlDrift(s, control *ocean.Series, descent []*ocean.Series) (*controlDrift, error) {
	if !s.Dated || !control.Dated {
		return nil, errors.New("it or its control has no dates; give records that have a time axis")
	}
	d := &controlDrift{series: control, degree: 1}
	if a.settings.DriftDegree != nil {
		d.degree = *a.settings.DriftDegree
	}
	var err error
	d.branch, err = a.findBranch(s, control, descent)
	if err != nil {
		return nil, err
	}
	if err := d.prepareFit(&a.run.Warnings); err != nil {
		return nil, err
	}
	if err := d.checkCoverage(s, &a.run.Warnings); err != nil {
		return nil, err
	}
	for _, q := range s.Quantities {
		if s.Has(q) && !hasThroughout(control, q) {
			lacking := q.Name
			if q.Tracer != nil {
				lacking = q.Tracer.Name
			}
			a.run.Warnings.Add("%s has no de-drifted %s, as the control %s lacks the %s; add it to the control's files",
				s.Name, q.Name, control.Name, lacking)
		}
	}
	return d, nil
}

// hasThroughout reports whether every state of a series gives a quantity, which may be of another run.
func hasThroughout(s *ocean.Series, q *ocean.Quantity) bool {
	own := s.Quantities.Named(q.Name)
	return own != nil && !slices.ContainsFunc(s.States, func(state *ocean.State) bool { return !state.Has(own) })
}

// prepareFit chooses what is fitted. A seasonal cycle has a slope of its own even over whole
// years, so that is the control's annual means if it has enough of them.
func (d *controlDrift) prepareFit(warnings *ocean.Warnings) error {
	line, needed := newTimeline(d.series), max(2, d.degree+1)
	periods := line.periods
	years, leftOut := line.completeYears()
	showsSeasons := slices.ContainsFunc(periods[1:], func(p field.Period) bool {
		return !line.isWholeYears(periods[0].Middle(), p.Middle())
	})
	switch {
	case len(periods) < needed:
		return fmt.Errorf("a polynomial of degree %d needs %d records, and the control %s has %d; "+
			"give a longer control, or a lower --drift-degree", d.degree, needed, d.series.Name, len(periods))
	case !showsSeasons:
	case len(years) >= needed:
		d.years, periods = years, nil
		for _, year := range years {
			periods = append(periods, year.period)
		}
		if leftOut != "" {
			warnings.Add("the fit to the control %s leaves out %s", d.series.Name, leftOut)
		}
	default:
		warnings.Add("the control %s has fewer than %d complete years, so its drift is fitted to its records as "+
			"they are, and any seasonal cycle counts as drift; give a control of more years", d.series.Name, needed)
	}
	d.fit = newPolynomialFit(periods, d.degree)
	return nil
}

// checkCoverage warns if a series reaches beyond what was fitted. If the dates were only
// assumed to match, and that matters, it warns of that too, or refuses dates that cannot match.
func (d *controlDrift) checkCoverage(s *ocean.Series, warnings *ocean.Warnings) error {
	line := newTimeline(s)
	used, covered := d.branch.onControlClock(line.span()), d.fit.span
	if d.years != nil { // The part of a year at either end is no extrapolation to speak of.
		const year = 366 * calendar.Day
		stored := newTimeline(d.series).span()
		covered = field.Period{Start: max(stored.Start, covered.Start-year), End: min(stored.End, covered.End+year)}
	}
	const remedy = "give the control's date at which the run left it, with --branch DATE"
	if d.branch.isAssumed && d.degree > 1 {
		if used.Start > covered.End || used.End < covered.Start {
			return fmt.Errorf("nothing says when it left the control %s (%s), and they share no dates; %s",
				d.series.Name, describeSpan(d.series, covered), remedy)
		}
		warnings.Add("%s: nothing says when it left the control %s, so their dates are taken to be the same; "+
			"if they are not, %s", s.Name, d.series.Name, remedy)
	}
	// A mean may end half a record later than the control's last snapshot.
	first, last := line.periods[0], line.periods[len(line.periods)-1]
	middles := d.branch.onControlClock(field.Period{Start: first.Middle(), End: last.Middle()})
	if middles.Start < covered.Start-line.slack || middles.End > covered.End+line.slack {
		advice := "give more of the control, or check the branch time (--branch DATE)"
		if d.branch.isAssumed {
			advice = remedy
		}
		warnings.Add("%s: the drift is extrapolated, as it needs %s of the control %s, which covers %s; %s", s.Name,
			describeSpan(d.series, used), d.series.Name, describeSpan(d.series, covered), advice)
	}
	return nil
}

// sumControls sums the states of the series that are some other's control, with the run's regions and layers.
func (a *Audit) sumControls(ctx context.Context, control *Audit, plan *productPlan) error {
	var used, unused []*ocean.Series
	for _, c := range control.run.Series {
		isItsControl := func(s *ocean.Series) bool {
			return plan.of[s].control != nil && plan.of[s].control.series == c
		}
		if slices.ContainsFunc(a.run.Series, isItsControl) {
			c.Terms = nil // Its fluxes need not be read.
			used = append(used, c)
		} else {
			unused = append(unused, c)
		}
	}
	control.run.Series = used
	all, err := control.sumAll(ctx, func(*ocean.Series) extras { return extras{parts: asksForParts(a.settings)} })
	if err != nil {
		return fmt.Errorf("the control: %w", err)
	}
	for _, s := range a.run.Series {
		if d := plan.of[s].control; d != nil {
			d.summed = all[slices.Index(used, d.series)]
		}
	}
	isRunFile := map[string]bool{}
	for _, path := range a.run.Files {
		isRunFile[path] = true
	}
	plan.controlFiles = slices.DeleteFunc(slices.Clone(control.run.Files), func(path string) bool {
		return isRunFile[path]
	})
	plan.controlWarnings = warningsOfUsed(control.run.Warnings, used, unused)
	return nil
}

// warningsOfUsed returns those of the control's warnings that name no simulation that was not used.
func warningsOfUsed(warnings []string, used, unused []*ocean.Series) []string {
	return slices.DeleteFunc(slices.Clone(warnings), func(text string) bool {
		return slices.ContainsFunc(unused, func(other *ocean.Series) bool {
			isUsed := slices.ContainsFunc(used, func(s *ocean.Series) bool { return s.Simulation == other.Simulation })
			return !isUsed && other.Simulation != "" && strings.Contains(text, other.Simulation)
		})
	})
}

// checkVolume refuses a control whose cells are not those of a series. Only the totals show their thicknesses.
func (d *controlDrift) checkVolume(s *summedSeries) error {
	const allowed = 0.05 // The tide may move a shelf sea's volume by some of this share.
	ours, theirs := s.points[0].Volume.Cells.Hi, d.summed.points[0].Volume.Cells.Hi
	if math.Abs(theirs-ours) > allowed*ours {
		return fmt.Errorf("%s holds %.4g m3 of water and the control %s holds %.4g m3, "+
			"so they are on different grids; give a control on the run's grid",
			s.Name, ours, d.series.Name, theirs)
	}
	return nil
}

func (d *controlDrift) describe(s *ocean.Series) ControlMatch {
	return ControlMatch{
		Source: s.Name, Control: d.series.Name, Degree: d.degree,
		RunDate: s.Date(d.branch.inRun), ControlDate: d.series.Date(d.branch.inControl),
	}
}

// addDedrifted gives the records of one part their change, less that of the polynomial p that fits the control:
//
//	content(t) - content(t0) - (p(t) - p(t0))
func (r *recorder) addDedrifted(records []Record, shown []*point, part int) {
	d := r.control
	fitted := d.summed.history(part)
	if d.years != nil {
		fitted = meanPoints(d.years, fitted, d.series.Quantities)
	}
	for _, q := range r.Quantities {
		if !shown[0].state.Has(q) || !hasThroughout(d.series, q) {
			continue
		}
		own, changes := d.series.Quantities.Named(q.Name), make([]float64, len(fitted))
		for n, p := range fitted {
			changes[n] = less(p.Of(own).Cells, fitted[0].Of(own).Cells).Hi
		}
		coefficients := d.fit.through(changes)
		driftAt := func(p *point) mpp.DoubleDouble {
			return mpp.DoubleDouble{Hi: d.fit.meanOver(coefficients, d.branch.onControlClock(p.state.Period))}
		}
		start := less(shown[0].Of(q).Cells, driftAt(shown[0]))
		for n, p := range shown {
			if p.state.Has(q) {
				change := less(less(p.Of(q).Cells, driftAt(p)), start)
				records[n].Values[r.key(q, KindDedrifted)] = q.Content.Apply(r.run.Constants, change)
			}
		}
	}
}
