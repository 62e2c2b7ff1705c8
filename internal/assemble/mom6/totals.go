package mom6

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// This file makes a series of the totals that MOM6 sums itself, and keeps in ocean.stats.nc.

// A stated quantity has three variables: its content, and that name with each of the suffixes.
type statedQuantity struct{ quantity, name string }

var statedQuantities = []statedQuantity{{ocean.Heat, "Heat"}, {ocean.Salt, "Salt"}, {ocean.Volume, "Mass"}}

const (
	changeSuffix   = "_chg"  // since the record before
	residualSuffix = "_anom" // that change, less the inputs
)

func totalNames() (names []string) {
	for _, s := range statedQuantities {
		names = append(names, s.name, s.name+changeSuffix, s.name+residualSuffix)
	}
	return names
}

func holdsTotals(d *assemble.Dataset) bool {
	return !slices.ContainsFunc(totalNames(), func(name string) bool { return d.Totals[name] == nil })
}

// findTotals is [assemble.Model.Totals].
func findTotals(in *assemble.Input) *assemble.Stream {
	sets := slices.DeleteFunc(slices.Clone(in.Sets), func(d *assemble.Dataset) bool {
		return !holdsTotals(d) || len(d.Totals["Mass"].Values) == 0
	})
	if len(sets) == 0 {
		return nil
	}
	if findGeometry(in, nil) == nil {
		in.Run.Skipped.Add(sets[0].Label(), "the model's own totals, which need the area in ocean_geometry.nc")
		return nil
	}
	start := func(d *assemble.Dataset) field.Period { return d.Totals["Mass"].Time.Periods[0] }
	slices.SortStableFunc(sets, func(a, b *assemble.Dataset) int { return start(a).Compare(start(b)) })
	read := func(s *assemble.Stream) (*ocean.Series, error) { return readTotals(in, s) }
	return &assemble.Stream{StreamName: assemble.StreamName{Kind: "ocean.stats"}, Sets: sets, Read: read}
}

func readTotals(in *assemble.Input, stream *assemble.Stream) (*ocean.Series, error) {
	series := ocean.NewSeries(stream.SeriesName, in.Run.Quantities)
	series.Sampling, series.Dated = ocean.Snapshot, true
	series.Calendar = stream.Sets[0].Totals["Mass"].Time.Calendar
	series.Choices.Add("records", "the model's own totals, and the inputs that it has counted")
	var err error
	series.Mesh, err = meshOfTotals(in)
	if err != nil {
		return nil, err
	}
	for _, s := range statedQuantities {
		q := series.Quantities.Named(s.quantity)
		series.Terms = append(series.Terms, &ocean.Term{
			Name: s.name + changeSuffix + " - " + s.name + residualSuffix, Quantity: q, IsTotal: true,
			Records: []ocean.TermRecord{},
		})
		series.Gaps.Add(q, assemble.OpenGaps(in).Of(q)...)
		if !in.Setup.ProcessesKnown {
			series.Gaps.Add(q, in.Model.Advice.UnknownProcesses)
		}
	}
	for _, d := range stream.Sets {
		series.Files = append(series.Files, d.Path)
		for n := range d.Totals["Mass"].Values {
			if err := addTotals(in, series, d, n); err != nil {
				return nil, err
			}
		}
	}
	return series, nil
}

// meshOfTotals returns that of a series on the model's layers, so that the two are compared.
func meshOfTotals(in *assemble.Input) (*ocean.Mesh, error) {
	if at := slices.IndexFunc(in.Run.Meshes, func(m *ocean.Mesh) bool { return m.Native }); at >= 0 {
		return in.Run.Meshes[at], nil
	}
	return meshOfLayers(in, nil, nil)
}

// addTotals adds record n of a file to the series. A job's first record repeats the last one of the job before, and
// has no inputs. So the next interval starts from that earlier record, and shows any jump between the jobs.
func addTotals(in *assemble.Input, series *ocean.Series, d *assemble.Dataset, n int) error {
	periods := d.Totals["Mass"].Time.Periods
	if last := len(series.States) - 1; last >= 0 && periods[n].End <= series.States[last].Period.End {
		return nil
	}
	stated := &ocean.StatedTotals{Path: d.Path, Amounts: make([]mpp.DoubleDouble, len(statedQuantities))}
	for at, s := range statedQuantities {
		var values [3]float64
		for v, suffix := range []string{"", changeSuffix, residualSuffix} {
			total := d.Totals[s.name+suffix]
			values[v] = total.Values[n]
			if !(math.Abs(values[v]) < 1e33) || total.Precision.Rounded() {
				return fmt.Errorf("%s: variable %s: record %d is %g, but a total must be a finite float64 that was "+
					"not rounded; the model may have blown up, or not finished the file",
					d.Path, total.Name, n+1, values[v])
			}
		}
		term := series.Terms[at]
		stated.Amounts[term.Quantity.Index] = amountOf(in.Run.Constants, s, mpp.DoubleDouble{Hi: values[0]})
		if n > 0 {
			input := mpp.Total(mpp.DoubleDouble{Hi: values[1]}, mpp.DoubleDouble{Hi: -values[2]})
			term.Records = append(term.Records, ocean.TermRecord{
				Period: field.Period{Start: periods[n-1].End, End: periods[n].End},
				Total:  amountOf(in.Run.Constants, s, input),
			})
		}
	}
	series.States = append(series.States, &ocean.State{
		Period: periods[n], Step: ocean.NoStep, Stated: stated, Thickness: ocean.Thickness{Varies: true},
	})
	return nil
}

// amountOf converts joules or kilograms to a tracer times a volume.
func amountOf(c hsb.Constants, s statedQuantity, content mpp.DoubleDouble) mpp.DoubleDouble {
	switch s.quantity {
	case ocean.Heat:
		content = content.Div(c.Cp)
	case ocean.Salt:
		content = content.Mul(1000)
	}
	return content.Div(c.Rho0)
}
