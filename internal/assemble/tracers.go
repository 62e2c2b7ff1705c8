package assemble

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A tracerFinder makes the states of an output series from its tracers.
type tracerFinder struct{ *Output }

func (t tracerFinder) find() error {
	rows := t.In.Names.tracers
	if t.Series.OnlyPassive {
		var err error
		t.TracerRecords, err = recordsIn(t.Stream.Sets, pickPassive(t.In.firstPassive(t.Stream)))
		if err != nil {
			return err
		}
		rows = nil
	}
	byTracer := make([][]Record, len(rows))
	for n, row := range rows {
		records, err := t.recordsOfTracer(row)
		if err != nil {
			return err
		}
		byTracer[n] = records
		if t.TracerRecords == nil {
			t.TracerRecords = records
		}
	}
	if err := t.findCalendar(); err != nil {
		return err
	}
	t.findSampling()

	first := t.TracerRecords[0]
	for _, tracer := range t.TracerRecords {
		if tracer.sampling() != first.sampling() && t.In.Settings.Sampling == "" {
			return tracer.Var.Errorf("it is a %s, but %s holds a %s; name the files of one stream",
				tracer.sampling(), first.Path(), first.sampling())
		}
		t.Series.States = append(t.Series.States, &ocean.State{Period: tracer.Period, Step: ocean.NoStep})
	}
	if t.Series.OnlyPassive {
		return t.attach(t.In.firstPassive(t.Stream), t.TracerRecords)
	}
	for n, row := range rows {
		if err := t.attach(t.Series.Quantities.Named(row.TracerOf), byTracer[n]); err != nil {
			return err
		}
	}
	return nil
}

// recordsOfTracer prefers true snapshots, and then means that are weighted by the thickness.
// If separate files hold the tracer under two names, it takes the better name for each time.
func (t tracerFinder) recordsOfTracer(row *Row) ([]Record, error) {
	isTrueSnapshot := func(d *Dataset, v *field.Variable) bool {
		if thickness := t.In.Names.Find(d.Header, Thickness); thickness != nil {
			return v.Operation == field.Instant && thickness.Operation == field.Instant
		}
		return v.Operation == field.Instant && !v.SampledOncePerRecord
	}
	mayBeWeighted := func(_ *Dataset, v *field.Variable) bool { return mayBeWeightedMean(v) }
	isMean := func(_ *Dataset, v *field.Variable) bool { return v.Operation == field.Average }
	records, err := recordsIn(t.Stream.Sets, t.pickerFor(row.Role, isTrueSnapshot, mayBeWeighted, isMean))
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, t.doWithout(row)
	}
	t.placeUnlabelled(records)

	rank := func(r Record) int { return slices.Index(row.Names, r.Name()) }
	best := map[field.Period]int{}
	for _, r := range records {
		if known, seen := best[r.Period]; !seen || rank(r) < known {
			best[r.Period] = rank(r)
		}
	}
	records = slices.DeleteFunc(records, func(r Record) bool { return rank(r) != best[r.Period] })
	t.Series.Choices.Add(string(row.Role), "%s", records[0].Name())
	return records, nil
}

// doWithout lets a stream do without a tracer. That is an error if the settings name the tracer,
// or if the stream has its flux through the surface, and so was evidently meant to have it.
func (t tracerFinder) doWithout(row *Row) error {
	names := t.In.Names
	hasFlux := slices.ContainsFunc(names.rows, func(flux *Row) bool {
		return flux.TermOf == row.TracerOf && flux.AtSurface && flux.PartOf == "" && flux.StandsFor == "" &&
			t.Stream.First(names, flux.Role) != nil
	})
	switch mapped := names.Mapped(row.Role); {
	case names.Waived(row.Role):
	case mapped != "" || hasFlux:
		return fmt.Errorf("%s: the 3-D %s (variable %s) is missing; add the file that has it or, %s. "+
			"To go on without it, say none in place of NAME",
			t.Stream.Sets[0].Label(), row.Role, cmp.Or(mapped, row.Examples), row.Role.Remedy())
	default:
		t.In.Warn("%s has no 3-D %s, so it gives no %s content; %s",
			t.Series.Name, row.Role, row.TracerOf, row.Role.Remedy())
	}
	t.Series.Gaps.Add(t.Series.Quantities.Named(row.TracerOf), ocean.Gap{
		Term: string(row.Role), Certain: true, Why: "there is no 3-D " + string(row.Role),
		Remedy: "add it to the output",
	})
	return nil
}

func (t tracerFinder) findCalendar() error {
	tracer := t.TracerRecords[0].Var
	if tracer.Time == nil && len(t.TracerRecords) > 1 {
		return tracer.Errorf("it has no time coordinate, so it cannot be put in order with %s; "+
			"add one, or name one file", t.TracerRecords[1].Path())
	}
	if tracer.Time == nil {
		return nil
	}
	t.Series.Dated = true
	t.Series.Calendar = tracer.Time.Calendar
	if tracer.Time.NoOrigin {
		t.In.Warn("%s: its time axis names no date, so times are counted from 0001-01-01; "+
			"for true dates, give it units such as \"days since 2000-01-01\"", tracer.Path)
	}
	return nil
}

func (t tracerFinder) findSampling() {
	sampling, how := t.TracerRecords[0].sampling(), "as labelled"
	switch {
	case t.In.Settings.Sampling != "":
		sampling, how = ocean.Sampling(t.In.Settings.Sampling), FromSettings
	case t.TracerRecords[0].Var.Operation == field.Unlabelled:
		how = "from its time bounds, or the lack of them"
	case t.In.Model.Sampling != nil:
		if corrected, why := t.In.Model.Sampling(t.Output); corrected != "" {
			sampling, how = corrected, why
		}
	}
	t.Series.Sampling = sampling
	t.Series.Choices.Add("records", "%s (%s)", sampling, how)
}

// attach gives each state its record of a tracer, which must have the same times as the first tracer.
func (t tracerFinder) attach(q *ocean.Quantity, records []Record) error {
	if records == nil {
		return nil
	}
	if isFirst := slices.Equal(records, t.TracerRecords); isFirst {
		for n, state := range t.Series.States {
			state.Tracers.Set(q, t.use(records[n]))
		}
		return nil
	}
	index, matched := newRecordIndex(records), periodSet{}
	for n, state := range t.Series.States {
		record, found := index.match(t.TracerRecords[n], t.Series.Sampling)
		if !found {
			return t.missingAt(t.TracerRecords[n], records[0].Name())
		}
		state.Tracers.Set(q, t.use(record))
		matched[record.Period] = true
	}
	for _, record := range records {
		if !matched[record.Period] {
			return t.missingAt(record, t.TracerRecords[0].Name())
		}
	}
	return nil
}

// convertUnits gives each tracer the factor and shift that bring it to its quantity's units.
// Files with the same label are taken to be alike. If one is not, its mean shows that later.
func (t tracerFinder) convertUnits() error {
	for _, row := range t.In.Names.tracers {
		q := t.Series.Quantities.Named(row.TracerOf)
		byLabel := map[string]field.Field{}
		for _, state := range t.Series.States {
			f := state.Tracers.Of(q)
			if !f.Present() || state.Weighted {
				continue
			}
			converted, known := byLabel[f.Var.Units]
			if !known {
				var err error
				converted, err = t.convert(row, f)
				if err != nil {
					return err
				}
				byLabel[f.Var.Units] = converted
			}
			f.Factor, f.Shift = converted.Factor, converted.Shift
			state.Tracers.Set(q, f)
		}
	}
	return nil
}

func (t tracerFinder) convert(row *Row, f field.Field) (field.Field, error) {
	if row.Convert != nil {
		return row.Convert(t.Output, f)
	}
	return t.In.Names.InUsualUnits(row.Role, f)
}

// TypicalValue returns the median of a field's stored values in the deepest row of the
// series' mesh, or NaN if that row has none. It shows what units the field is really in.
func (o *Output) TypicalValue(f field.Field) (float64, error) {
	m := o.Series.Mesh
	j, k := m.DeepestRow()
	row, err := field.ReadRow(o.In.Reader, f.Unconverted(), m.Grid, j, k)
	if err != nil {
		return 0, err
	}
	var wet []float64
	for i, x := range row {
		if m.Mask.Wet(i, j, k) && !field.IsFill(x) {
			wet = append(wet, x)
		}
	}
	if len(wet) == 0 {
		return math.NaN(), nil
	}
	slices.Sort(wet)
	return wet[len(wet)/2], nil
}
