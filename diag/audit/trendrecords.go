package audit

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/integrate"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file sums the model's trends by region and layer. Each trend goes through the sums as if it were a tracer.

// addTrendRecords adds a record for each period, region and layer of each stream of trends.
func (a *Audit) addTrendRecords(ctx context.Context, r *Result) error {
	sets, err := a.run.Trends()
	if err != nil {
		return err
	}
	if sets == nil {
		return errors.New("the files hold no trends of the tracers; " + a.run.Advice.WriteTrends)
	}
	for _, set := range sets {
		records, err := a.sumTrends(ctx, set)
		if err != nil {
			return err
		}
		r.Records = append(r.Records, records...)
		for _, trend := range set.Trends {
			r.FurtherColumns = ocean.AppendNew(r.FurtherColumns, processColumn(trend))
			for _, f := range trend.Fields {
				r.Provenance.Files = ocean.AppendNew(r.Provenance.Files, f.Path())
			}
		}
		if advice := a.run.Advice; advice.TrendsCaveat != "" {
			a.run.Warnings.Add("%s: %s %s", set.Name, advice.Model, advice.TrendsCaveat)
		}
	}
	r.Warnings = a.Warnings()
	return nil
}

func processColumn(t *ocean.Trend) Column {
	q := t.Quantity
	return Column{
		Key:   q.Name + "_by_" + strings.ReplaceAll(t.Process, " ", "_") + "_" + q.Rate.Units.Key(),
		Units: string(q.Rate.Units), Quantity: q.Name, Kind: KindProcess, Description: t.Process,
	}
}

// sumTrends returns the records of one set. Their rates are for each square metre of the region, so that layers add up.
func (a *Audit) sumTrends(ctx context.Context, set *ocean.TrendSet) (records []Record, err error) {
	division, err := a.summer.Divide(ctx, set.Beside, false)
	if err != nil {
		return nil, err
	}
	byPeriod := make([][]Record, len(set.Periods))
	for n, period := range set.Periods {
		byPeriod[n] = emptyRecords(set, division, period)
	}
	for _, isWeighted := range []bool{true, false} {
		isOther := func(t *ocean.Trend) bool { return t.Weighted != isWeighted }
		trends := slices.DeleteFunc(slices.Clone(set.Trends), isOther)
		if len(trends) == 0 {
			continue
		}
		if err := a.sumAsTracers(ctx, set, trends, division, byPeriod); err != nil {
			return nil, err
		}
	}
	return slices.Concat(byPeriod...), nil
}

// An askedPart is one layer of one region that the settings ask for.
type askedPart struct {
	number, wholeDepth int // of the part, and of all its region
	region, layer      string
}

func askedParts(d *integrate.Division) (parts []askedPart) {
	for region, name := range d.Regions {
		for _, layering := range d.Asked {
			for n, layer := range layering.Layers {
				parts = append(parts, askedPart{layering.Part(n, region), region, name, layer.Name})
			}
		}
	}
	return parts
}

func emptyRecords(set *ocean.TrendSet, d *integrate.Division, p field.Period) (records []Record) {
	s := set.Beside
	for _, part := range askedParts(d) {
		records = append(records, Record{
			Source: set.Name, Region: part.region, Layer: part.layer, Calendar: s.CalendarName(),
			Time: s.Date(p.Middle()), PeriodStart: s.Date(p.Start), PeriodEnd: s.Date(p.End),
			Values: map[string]float64{},
		})
	}
	return records
}

// sumAsTracers fills in the records of each period with some trends, of which all or none are weighted.
func (a *Audit) sumAsTracers(
	ctx context.Context, set *ocean.TrendSet, trends []*ocean.Trend, d *integrate.Division, byPeriod [][]Record,
) error {
	run := *a.run
	run.Quantities, run.Meshes, run.Series = ocean.NewQuantities(), nil, nil
	var asTracers ocean.Quantities
	for _, trend := range trends {
		name := processColumn(trend).Key
		asTracers = append(asTracers, run.Quantities.Add(ocean.Quantity{
			Name: name, Family: ocean.Passive, Tracer: &ocean.Tracer{Name: name, AnySize: true},
		}))
	}
	var states []*ocean.State
	for n, cells := range set.Cells {
		state := *cells
		state.Weighted = trends[0].Weighted
		for at, trend := range trends {
			state.Tracers.Set(asTracers[at], trend.Fields[n])
		}
		states = append(states, &state)
	}
	settings := a.settings
	settings.Cache = ""
	summer, err := integrate.New(&run, a.device, settings, nil)
	if err != nil {
		return err
	}
	basin, err := summer.WholeBasin(set.Beside.Mesh)
	if err != nil {
		return err
	}
	return summer.States(ctx, basin, states, integrate.Want{Parts: d}, func(n int, totals *integrate.Totals) error {
		totals.Parts[0] = totals.Contents
		for at, part := range askedParts(d) {
			contents, values := totals.Parts[part.number], byPeriod[n][at].Values
			area := totals.Parts[part.wholeDepth].Area.Hi
			values[KeyArea] = contents.Area.Hi
			for t, trend := range trends {
				if area > 0 {
					sum := contents.Of(asTracers[t]).Cells
					values[asTracers[t].Name] = trend.Quantity.RateOf(run.Constants, sum, area, 1)
				}
			}
		}
		return nil
	})
}
