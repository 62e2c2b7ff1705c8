package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

var (
	fill      = store.Float64.DefaultFill()
	fillValue = store.Numbers(store.Float64, fill)
)

// maxRecords is the most that are loaded from NetCDF, where a small file can
// claim any number.
const maxRecords = 1 << 22

// globalAttrs are those of every NetCDF file that hsbdiag writes.
func globalAttrs(title string, p audit.Provenance, warnings []string) (store.Attrs, error) {
	provenance, err := json.Marshal(p)
	attrs := store.Attrs{
		"Conventions": store.Text("CF-1.8"),
		"title":       store.Text(title),
		"source":      store.Text(p.Program),
		"history":     store.Text(fmt.Sprintf("made by %s from the %d files listed under provenance", p.Program, len(p.Files))),
		"schema":      store.Numbers(store.Int32, output.Schema),
		"rho0":        store.Numbers(store.Float64, p.Rho0),
		"cp":          store.Numbers(store.Float64, p.Cp),
		"provenance":  store.Text(string(provenance)),
	}
	if len(warnings) > 0 {
		list, listErr := json.MarshalIndent(warnings, "", "")
		attrs["warnings"], err = store.Text(string(list)), cmp.Or(err, listErr)
	}
	return attrs, err
}

// A timeAxis turns the dates of a result into numbers.
type timeAxis struct {
	calendar calendar.Calendar
	origin   calendar.Time
}

// newTimeAxis counts from the start of the year of the first record.
func newTimeAxis(records []audit.Record) (a timeAxis, err error) {
	first := slices.IndexFunc(records, func(r audit.Record) bool { return r.Time != "" })
	if first < 0 {
		a.origin, err = a.calendar.Time(calendar.Date{Year: 1, Month: 1, Day: 1})
		return a, err
	}
	if slices.ContainsFunc(records, func(r audit.Record) bool { return r.Time != "" && r.Calendar != records[first].Calendar }) {
		return a, errors.New("the series have different calendars, which one time axis cannot hold; choose one with --from, or write JSON")
	}
	date, dateErr := calendar.ParseDate(records[first].Time)
	if a.calendar, err = calendar.Parse(records[first].Calendar); err != nil || dateErr != nil {
		return a, cmp.Or(err, dateErr)
	}
	a.origin, err = a.calendar.Time(calendar.Date{Year: max(date.Year, 1), Month: 1, Day: 1})
	return a, err
}

func (a timeAxis) attrs(description string) store.Attrs {
	return store.Attrs{
		"long_name": store.Text(description), "calendar": store.Text(a.calendar.String()),
		"units": store.Text("seconds since " + strings.Replace(a.calendar.Date(a.origin).String(), "T", " ", 1)),
	}
}

// seconds converts the first of the dates that there is, and gives 0 for none.
func (a timeAxis) seconds(dates ...string) (float64, error) {
	if cmp.Or(dates...) == "" {
		return 0, nil
	}
	date, err := calendar.ParseDate(cmp.Or(dates...))
	t, timeErr := a.calendar.Time(date)
	return (t - a.origin).Seconds(), cmp.Or(err, timeErr)
}

// writeNetCDF writes the records along one dimension, as in the other formats.
// xarray cannot decode a time axis with holes in a model's calendar, so a record
// with no period or no interval has its own time there.
func writeNetCDF(path string, r *audit.Result) error {
	axis, err := newTimeAxis(r.Records)
	if err != nil {
		return err
	}
	attrs, err := globalAttrs("Heat, salt and volume budgets", r.Provenance, r.Warnings)
	if err != nil {
		return err
	}
	record := store.Dim{Name: "record", Len: len(r.Records), Unlimited: true}
	timeAttrs := axis.attrs("time of the state, or the middle of a mean's period")
	timeAttrs["standard_name"], timeAttrs["bounds"] = store.Text("time"), store.Text("time_bounds")
	if slices.ContainsFunc(r.Records, func(r audit.Record) bool { return r.Time == "" }) {
		timeAttrs["comment"] = store.Text("a record whose calendar is empty has no date, and its time of 0 means nothing")
	}
	vars := []netcdf.VarSpec{
		{Name: "time", Type: store.Float64, Dims: []store.Dim{record}, Attrs: timeAttrs},
		{Name: "time_bounds", Type: store.Float64, Dims: []store.Dim{record, {Name: "bounds", Len: 2}}},
		{Name: "interval_start", Type: store.Float64, Dims: []store.Dim{record}, Attrs: axis.attrs("start of the interval of the residuals, or the record's own time")},
	}
	numbers, texts := map[string][]float64{}, map[string][]string{}
	for _, rec := range r.Records {
		for _, t := range [][2]string{{"time", ""}, {"time_bounds", rec.PeriodStart}, {"time_bounds", rec.PeriodEnd}, {"interval_start", rec.IntervalStart}} {
			seconds, err := axis.seconds(t[1], rec.Time)
			if err != nil {
				return err
			}
			numbers[t[0]] = append(numbers[t[0]], seconds)
		}
	}
	for _, label := range labels {
		if label.isTime {
			continue
		}
		width := 1
		for _, rec := range r.Records {
			texts[label.key], width = append(texts[label.key], *label.of(&rec)), max(width, len(*label.of(&rec)))
		}
		vars = append(vars, netcdf.VarSpec{
			Name: label.key, Type: store.Char, Dims: []store.Dim{record, {Name: label.key + "_length", Len: width}},
			Attrs: store.Attrs{"long_name": store.Text(label.key + " of the record"), "_Encoding": store.Text("utf-8")},
		})
	}
	for _, c := range keys.Columns {
		values := make([]float64, len(r.Records))
		for n, rec := range r.Records {
			if x, known := rec.Values[c.Key]; known {
				values[n], numbers[c.Key] = x, values
			} else {
				values[n] = fill
			}
		}
		if numbers[c.Key] != nil {
			vars = append(vars, netcdf.VarSpec{Name: c.Key, Type: store.Float64, Dims: []store.Dim{record}, Attrs: store.Attrs{
				"long_name": store.Text(c.Description), "units": store.Text(c.Units), "_FillValue": fillValue, "coordinates": store.Text("time source region layer"),
			}})
		}
	}

	w, err := netcdf.Create(path, netcdf.Offset64, attrs, vars)
	if err != nil {
		return err
	}
	for _, v := range vars {
		if v.Type == store.Char {
			w.PutStrings(v.Name, texts[v.Name])
		} else {
			w.Put(v.Name, numbers[v.Name])
		}
	}
	return w.Close()
}

func readNetCDF(f *store.Dataset) (*audit.Result, error) {
	schema, _ := f.Attrs.Number("schema")
	r := &audit.Result{}
	if err := cmp.Or(checkSchema(int(schema)), json.Unmarshal([]byte(f.Attrs.Text("provenance")), &r.Provenance)); err != nil {
		return nil, err
	}
	if warnings := f.Attrs.Text("warnings"); warnings != "" {
		if err := json.Unmarshal([]byte(warnings), &r.Warnings); err != nil {
			return nil, err
		}
	}
	time := f.Var("time")
	if time == nil || len(time.Dims) != 1 || f.Var("source") == nil {
		return nil, errors.New("it has no records")
	}
	if time.Dims[0].Len > maxRecords {
		return nil, fmt.Errorf("its %d records are more than the limit of %d", time.Dims[0].Len, maxRecords)
	}
	r.Records = make([]audit.Record, time.Dims[0].Len)
	floats := func(name string, each int) ([]float64, error) {
		v := f.Var(name)
		if v == nil {
			return nil, fmt.Errorf("variable %s is missing", name)
		}
		values, err := v.Floats()
		if err == nil && len(values) != each*len(r.Records) {
			err = fmt.Errorf("variable %s does not have a value for each record", name)
		}
		return values, err
	}

	for _, label := range labels {
		if v := f.Var(label.key); v != nil && !label.isTime {
			rows, err := v.Strings()
			if err != nil {
				return nil, err
			}
			if len(rows) != len(r.Records) {
				return nil, fmt.Errorf("variable %s does not have a value for each record", label.key)
			}
			for n, text := range rows {
				*label.of(&r.Records[n]) = text
			}
		}
	}
	for n := range r.Records {
		r.Records[n].Values = map[string]float64{}
	}
	for _, c := range keys.Columns {
		if f.Var(c.Key) == nil {
			continue
		}
		values, err := floats(c.Key, 1)
		if err != nil {
			return nil, err
		}
		for n, x := range values {
			if x != fill {
				r.Records[n].Values[c.Key] = x
			}
		}
	}

	attrs, attrsErr := time.Attrs()
	c, calendarErr := calendar.Parse(attrs.Text("calendar"))
	units, unitsErr := calendar.ParseUnits(attrs.Text("units"), c)
	times, timesErr := floats("time", 1)
	bounds, boundsErr := floats("time_bounds", 2)
	starts, startsErr := floats("interval_start", 1)
	err := cmp.Or(attrsErr, calendarErr, unitsErr, timesErr, boundsErr, startsErr)
	date := func(x float64) string {
		t, timeErr := units.Time(x)
		err = cmp.Or(err, timeErr)
		return c.Date(t).String()
	}
	for n := 0; n < len(r.Records) && err == nil; n++ {
		rec := &r.Records[n]
		if rec.Calendar != "" {
			rec.Time = date(times[n])
		}
		if bounds[2*n] != bounds[2*n+1] {
			rec.PeriodStart, rec.PeriodEnd = date(bounds[2*n]), date(bounds[2*n+1])
		}
		if starts[n] != times[n] {
			rec.IntervalStart = date(starts[n])
		}
	}
	return r, err
}
