package audit

import (
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file makes the curves of a report from a result's records alone, as when the result was saved.

// Accumulations returns a curve for each quantity in each series that has it at two times.
// A curve follows the longest run of records whose inputs are known. If no input is known, it has the change alone.
func (r *Result) Accumulations() (curves []Accumulation) {
	columns := r.Columns()
	series := r.recordsBySource(func(record Record) bool { return record.Layer == AllDepths })
	for _, quantity := range columns.Quantities() {
		for _, records := range series {
			a := accumulateInputs(records, columns, quantity)
			if a.Times == nil {
				a = accumulateChange(records, columns, quantity)
			}
			if len(a.Times) > 1 {
				a.Quantity, a.Source, a.Calendar = quantity, records[0].Source, records[0].Calendar
				curves = append(curves, a)
			}
		}
	}
	return curves
}

// recordsBySource returns, for each series, those records of the global region that pass a test.
func (r *Result) recordsBySource(passes func(Record) bool) (series [][]Record) {
	places := map[string]int{}
	for _, record := range r.Records {
		if record.Region != Global || !passes(record) {
			continue
		}
		at, seen := places[record.Source]
		if !seen {
			at = len(series)
			places[record.Source] = at
			series = append(series, nil)
		}
		series[at] = append(series[at], record)
	}
	return series
}

// intervalSeconds returns the length of the interval that ends at a record, if it has one.
func (r *Record) intervalSeconds() (seconds float64, known bool) {
	c, err := calendar.Parse(r.Calendar)
	if err != nil {
		return 0, false
	}
	var ends [2]calendar.Time
	for n, text := range []string{r.IntervalStart, r.Time} {
		date, err := calendar.ParseDate(text)
		if err == nil {
			ends[n], err = c.Time(date)
		}
		if err != nil {
			return 0, false
		}
	}
	return (ends[1] - ends[0]).Seconds(), ends[1] > ends[0]
}

// accumulateInputs adds up the inputs and residuals of the longest run of intervals that join end to end.
// The change is the sum of the two, so it counts the surface layer of a linear free surface as the budget does.
func accumulateInputs(records []Record, columns Columns, quantity string) (longest Accumulation) {
	inputs, residuals := columns.Of(quantity, KindInput), columns.Of(quantity, KindResidual)
	uncertainties := columns.Of(quantity, KindUncertainty)
	units, secondsPerUnit := ocean.Units(inputs.Units).OverTime()
	var a Accumulation
	for _, r := range records {
		input, hasInput := r.Values[inputs.Key]
		residual, hasResidual := r.Values[residuals.Key]
		seconds, hasInterval := r.intervalSeconds()
		if !hasInput || !hasResidual || !hasInterval {
			continue
		}
		if a.Times == nil || a.Times[len(a.Times)-1] != r.IntervalStart {
			a = Accumulation{
				Units: string(units), Times: []string{r.IntervalStart},
				Change: []float64{0}, Input: []float64{0}, Residual: []float64{0},
			}
		}
		last, elapsed := len(a.Times)-1, seconds/secondsPerUnit
		a.Times = append(a.Times, r.Time)
		a.Input = append(a.Input, a.Input[last]+float64(input*elapsed))
		a.Residual = append(a.Residual, a.Residual[last]+float64(residual*elapsed))
		a.Change = append(a.Change, a.Input[last+1]+a.Residual[last+1])
		a.IntervalUncertainty = max(a.IntervalUncertainty, r.Values[uncertainties.Key]*elapsed)
		if len(a.Times) > len(longest.Times) {
			longest = a
		}
	}
	return longest
}

// accumulateChange follows the change in a content. It spreads that over the area, if the result says how.
func accumulateChange(records []Record, columns Columns, quantity string) Accumulation {
	changes, rateUnits := columns.Of(quantity, KindChange), columns.Of(quantity, KindResidual).Units
	a, divisor := Accumulation{Units: changes.Units}, 1.0
	perUnitRate := records[0].Values[KeyArea] * columns.Of(quantity, KindContent).PerRate
	if perUnitRate > 0 && rateUnits != "" {
		units, secondsPerUnit := ocean.Units(rateUnits).OverTime()
		a.Units, divisor = string(units), perUnitRate*secondsPerUnit
	}
	for _, r := range records {
		if change, known := r.Values[changes.Key]; known {
			a.Times = append(a.Times, r.Time)
			a.Change = append(a.Change, change/divisor)
		}
	}
	return a
}

// Sections returns a section for each series whose records give a profile, as `--layers levels` does.
func (r *Result) Sections() (sections []*Section) {
	columns := r.Columns()
	hasDepth := func(record Record) bool {
		_, known := record.Values[KeyDepth]
		return known
	}
	for _, records := range r.recordsBySource(hasDepth) {
		sections = append(sections, sectionOf(records, columns))
	}
	return sections
}

// sectionOf takes the records of the levels of one series, in the order of their times and then from the top down.
func sectionOf(records []Record, columns Columns) *Section {
	s := &Section{Source: records[0].Source, Calendar: records[0].Calendar}
	timeIndex, levelIndex := map[string]int{}, map[string]int{}
	for _, r := range records {
		if _, seen := timeIndex[r.Time]; !seen {
			timeIndex[r.Time] = len(s.Times)
			s.Times = append(s.Times, r.Time)
		}
		if _, seen := levelIndex[r.Layer]; !seen {
			levelIndex[r.Layer] = len(s.Depths)
			s.Depths = append(s.Depths, r.Values[KeyDepth])
		}
	}
	for _, column := range columns {
		if column.Kind != KindMean {
			continue
		}
		name := strings.TrimPrefix(column.Key, "mean_")
		tracer := SectionTracer{Name: name, Quantity: column.Quantity, Units: column.Units}
		for _, r := range records {
			mean, known := r.Values[column.Key]
			if !known {
				continue
			}
			for len(tracer.Means) < len(s.Times) {
				tracer.Means = append(tracer.Means, slices.Repeat([]float64{math.NaN()}, len(s.Depths)))
			}
			tracer.Means[timeIndex[r.Time]][levelIndex[r.Layer]] = mean
		}
		s.Tracers = append(s.Tracers, tracer)
	}
	return s
}
