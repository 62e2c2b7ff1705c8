package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// products holds what the settings add to the records of one series. The zero value adds nothing.
type products struct {
	isLeftOut bool        // whether annual means are wanted, and the series has none
	years     []averaging // those whose means take the place of the stored records
	base      *averaging  // that anomalies are taken against
	control   *controlDrift

	givesTransport bool // whether its northward transport is wanted, and its files allow one
}

// A productPlan holds the products of each series.
type productPlan struct {
	of              map[*ocean.Series]*products
	controlFiles    []string
	controlWarnings []string
}

// planProducts settles what each series can give, and sums any control. It reads none of the run's own
// fields. A series that cannot give a product gets a warning, and it is an error if none can.
func (a *Audit) planProducts(ctx context.Context) (*productPlan, error) {
	if a.run.NoSeries != nil {
		return nil, a.run.NoSeries
	}
	plan := &productPlan{of: map[*ocean.Series]*products{}}
	for _, s := range a.run.Series {
		plan.of[s] = &products{}
	}
	for _, step := range []func(*productPlan) error{a.planYears, a.planBase, a.planTransport} {
		if err := step(plan); err != nil {
			return nil, err
		}
	}
	return plan, a.planControl(ctx, plan)
}

// errNotWanted says that a series is to do without a product, which needs no warning.
var errNotWanted = errors.New("the product is not wanted of this series")

// forSomeSeries tries something on each series that has records. The errors become warnings, unless all fail.
func (a *Audit) forSomeSeries(plan *productPlan, try func(*ocean.Series) error) error {
	var refusals []string
	anyWorked := false
	for _, s := range a.run.Series {
		if plan.of[s].isLeftOut {
			continue
		}
		if err := try(s); err == nil {
			anyWorked = true
		} else if !errors.Is(err, errNotWanted) {
			refusals = append(refusals, err.Error())
		}
	}
	if !anyWorked {
		return errors.New(strings.Join(refusals, "\n"))
	}
	for _, text := range refusals {
		a.run.Warnings.Add("%s", text)
	}
	return nil
}

func (a *Audit) planYears(plan *productPlan) error {
	if !a.settings.Annual {
		return nil
	}
	return a.forSomeSeries(plan, func(s *ocean.Series) error {
		years, leftOut := newTimeline(s).completeYears()
		plan.of[s].years, plan.of[s].isLeftOut = years, years == nil
		if years == nil {
			return fmt.Errorf("%s has no annual means, since --annual leaves out %s; "+
				"give output that covers whole calendar years, or do without --annual", s.Name, leftOut)
		}
		if leftOut != "" {
			a.run.Warnings.Add("%s: --annual leaves out %s", s.Name, leftOut)
		}
		if slices.ContainsFunc(years, func(year averaging) bool { return year.sharesRecords }) {
			a.run.Warnings.Add("%s: a mean that lies across New Year is shared between the two years by time, "+
				"so the annual means are approximate", s.Name)
		}
		return nil
	})
}

func (a *Audit) planBase(plan *productPlan) error {
	first, last, err := a.settings.BaseYears()
	if a.settings.Base == "" || err != nil {
		return err
	}
	return a.forSomeSeries(plan, func(s *ocean.Series) error {
		line := newTimeline(s)
		base, err := line.overYears(first, last)
		if err == nil {
			plan.of[s].base = &base
			return nil
		}
		remedy := "give output that covers whole calendar years"
		if years, _ := line.completeYears(); years != nil {
			numbers := make([]int, len(years))
			for n, year := range years {
				numbers[n] = s.Calendar.Date(year.period.Start).Year
			}
			remedy = "choose --base within its complete years, " + listYears(numbers)
		}
		return fmt.Errorf("%s (%s) has no anomalies against %s, where %w; %s",
			s.Name, describeSpan(s, line.span()), a.settings.Base, err, remedy)
	})
}

// resultWithProducts returns the result of some series, with all that a plan and the settings add.
func (a *Audit) resultWithProducts(ctx context.Context, all []*summedSeries, plan *productPlan) (*Result, error) {
	for _, s := range all {
		s.warnOfGaps()
		if control := plan.of[s.Series].control; control != nil {
			if err := control.checkVolume(s); err != nil {
				return nil, err
			}
		}
	}
	for _, text := range plan.controlWarnings {
		if !slices.Contains(a.run.Warnings, text) {
			a.run.Warnings.Add("the control: %s", text)
		}
	}
	transports, err := a.northwardTransports(ctx, all, plan)
	if err != nil {
		return nil, err
	}
	r := a.recordAll(all, plan.of)
	r.NorthwardTransport = transports
	r.Provenance.Annual, r.Provenance.Base = a.settings.Annual, a.settings.Base
	r.Provenance.Files = slices.Concat(r.Provenance.Files, plan.controlFiles)
	for _, s := range all {
		if control := plan.of[s.Series].control; control != nil {
			r.Provenance.Controls = append(r.Provenance.Controls, control.describe(s.Series))
		}
	}
	if a.settings.Base != "" {
		r.FurtherColumns = append(r.FurtherColumns, productColumns(a.run.Quantities, KindAnomaly)...)
	}
	if a.settings.Control != "" {
		r.FurtherColumns = append(r.FurtherColumns, productColumns(a.run.Quantities, KindDedrifted)...)
	}
	return r, nil
}

// addAnomalies gives the records of one part their contents less those of the base. The records are
// of the points that are shown, and the base is a mean of the stored ones.
func (r *recorder) addAnomalies(records []Record, shown, stored []*point) {
	base := r.base.meanPoint(stored, r.Quantities)
	for _, q := range r.Quantities {
		for n, p := range shown {
			if base.state.Has(q) && p.state.Has(q) {
				anomaly := less(p.Of(q).Cells, base.Of(q).Cells)
				records[n].Values[r.key(q, KindAnomaly)] = q.Content.Apply(r.run.Constants, anomaly)
			}
		}
	}
}
