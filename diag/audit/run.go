package audit

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Run returns the contents and the budget of every series, region and layer. The settings may ask for
// annual means, anomalies, the change less a control's drift, and the northward transport.
func (a *Audit) Run(ctx context.Context) (*Result, error) { return a.RunWithMaps(ctx, nil) }

// RunWithMaps is Run that also hands the map of each record in turn to a function,
// unless that is nil. An error from the function ends the work.
func (a *Audit) RunWithMaps(ctx context.Context, each func(*Map) error) (*Result, error) {
	result, _, err := a.RunWithSummary(ctx, each)
	return result, err
}

// RunWithSummary is RunWithMaps that also returns a summary of the whole ocean, as [Audit.Check] gives one.
func (a *Audit) RunWithSummary(ctx context.Context, each func(*Map) error) (*Result, []Summary, error) {
	plan, err := a.planProducts(ctx)
	if err != nil {
		return nil, nil, err
	}
	if each != nil {
		maps := 1
		if a.settings.Annual {
			maps = 3 // The sums of two years may be under way.
		}
		release, err := a.summer.ReserveMaps(maps, true)
		if err != nil {
			return nil, nil, err
		}
		defer release()
	}
	all, err := a.sumAll(ctx, func(s *ocean.Series) extras {
		wanted := extras{parts: asksForParts(a.settings), eachMap: each}
		if each != nil && a.settings.Annual {
			wanted.eachMap = (&annualMapper{series: s, years: plan.of[s].years, use: each}).add
		}
		return wanted
	})
	if err != nil {
		return nil, nil, err
	}
	result, err := a.resultWithProducts(ctx, all, plan)
	if err == nil && a.settings.Trends {
		err = a.addTrendRecords(ctx, result)
	}
	return result, a.summaryOf(all), err
}

func asksForParts(s namelist.Settings) bool {
	return s.Region != nil || s.Regions != "" || s.Layers.Count() > 0 || s.Layers.Levels
}

func (a *Audit) recordAll(all []*summedSeries, productsOf map[*ocean.Series]*products) *Result {
	r := &Result{Provenance: a.Provenance(), Warnings: a.Warnings()}
	for _, q := range a.run.Quantities.Further() {
		r.FurtherColumns = append(r.FurtherColumns, columnsOf(q, a.run.Constants)...)
	}
	if a.run.ConservesMass {
		r.FurtherColumns = append(r.FurtherColumns, massColumn)
	}
	for _, s := range all {
		wanted := cmp.Or(productsOf[s.Series], &products{})
		r.Records = append(r.Records, newRecorder(s, *wanted, a.referenceSalinity()).allRecords()...)
	}
	return r
}
