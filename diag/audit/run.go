package audit

import (
	"context"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Run returns the contents and the budget of every series, region and layer.
func (a *Audit) Run(ctx context.Context) (*Result, error) { return a.RunWithMaps(ctx, nil) }

// RunWithMaps is Run that also hands the map of each record in turn to a function,
// unless that is nil. An error from the function ends the work.
func (a *Audit) RunWithMaps(ctx context.Context, each func(*Map) error) (*Result, error) {
	if each != nil {
		release, err := a.summer.ReserveMaps(1, true)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	hasParts := asksForParts(a.settings)
	all, err := a.sumAll(ctx, func(*ocean.Series) extras { return extras{parts: hasParts, eachMap: each} })
	if err != nil {
		return nil, err
	}
	return a.result(all), nil
}

func asksForParts(s namelist.Settings) bool {
	return s.Region != nil || s.Regions != "" || s.Layers.Tops != nil || s.Layers.Levels
}

func (a *Audit) result(all []*summedSeries) *Result {
	r := &Result{Provenance: a.Provenance(), Warnings: a.Warnings()}
	for _, q := range a.run.Quantities.Further() {
		r.FurtherColumns = append(r.FurtherColumns, columnsOf(q, a.run.Constants)...)
	}
	for _, s := range all {
		r.Records = append(r.Records, newRecorder(s, a.referenceSalinity()).allRecords()...)
	}
	return r
}
