package result

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// A recordFile is the variables of a result's NetCDF file, with their values. The records
// lie along one dimension, as they do in the other formats.
type recordFile struct {
	records   []audit.Record
	dimension store.Dim
	variables variableList
	numbers   map[string][]float64 // by the variable's name
	texts     map[string][]string  // by the variable's name
}

func newRecordFile(records []audit.Record) *recordFile {
	return &recordFile{
		records:   records,
		dimension: store.Dim{Name: "record", Len: len(records), Unlimited: true},
		numbers:   map[string][]float64{},
		texts:     map[string][]string{},
	}
}

func writeNetCDF(path string, r *audit.Result) error {
	columns, err := columnsToSave(r)
	if err != nil {
		return err
	}
	attrs, err := resultAttrs(r)
	if err != nil {
		return err
	}
	f := newRecordFile(r.Records)
	if err := f.addTimes(); err != nil {
		return err
	}
	f.addLabels()
	f.addTransports(r.NorthwardTransport)
	for _, c := range columns {
		if err := f.addColumn(c); err != nil {
			return err
		}
	}
	if err := f.write(path, attrs); err != nil {
		return err
	}
	return f.checkNamesKept(path)
}

// resultAttrs returns the global attributes. The warnings and the further columns are lists in JSON.
func resultAttrs(r *audit.Result) (store.Attrs, error) {
	attrs, err := globalAttrs("Heat, salt and volume budgets", r.Provenance)
	if err != nil {
		return nil, err
	}
	if len(r.Warnings) > 0 {
		list, err := json.MarshalIndent(r.Warnings, "", "")
		if err != nil {
			return nil, err
		}
		attrs["warnings"] = store.Text(string(list))
	}
	if len(r.FurtherColumns) > 0 {
		list, err := json.Marshal(r.FurtherColumns)
		if err != nil {
			return nil, err
		}
		attrs["columns"] = store.Text(string(list))
	}
	return attrs, nil
}

// timeAxisOf returns an axis for all the records that have a date.
func timeAxisOf(records []audit.Record) (timeAxis, error) {
	var first audit.Record
	for _, r := range records {
		switch {
		case r.Time == "":
		case first.Time == "":
			first = r
		case r.Calendar != first.Calendar:
			return timeAxis{}, errors.New("the series have different calendars, which one time axis cannot hold; " +
				"choose one with --from, or write JSON")
		}
	}
	return newTimeAxis(first.Calendar, first.Time)
}

// addTimes adds the labels that are times. xarray cannot decode times with holes in a
// model's calendar, so a record with no period or no interval has its own time there.
func (f *recordFile) addTimes() error {
	axis, err := timeAxisOf(f.records)
	if err != nil {
		return err
	}
	timeAttrs := axis.attrs("time of the state, or the middle of a mean's period")
	var times, bounds, starts []string
	for _, r := range f.records {
		times = append(times, r.Time)
		bounds = append(bounds, cmp.Or(r.PeriodStart, r.Time), cmp.Or(r.PeriodEnd, r.Time))
		starts = append(starts, cmp.Or(r.IntervalStart, r.Time))
	}
	if slices.Contains(times, "") {
		const comment = "a record whose calendar is empty has no date, and its time of 0 means nothing"
		timeAttrs["comment"] = store.Text(comment)
	}
	f.variables.addTime(timeAttrs, f.dimension)
	startAttrs := axis.attrs("start of the interval of the residuals, or the record's own time")
	f.variables.addNumbers("interval_start", startAttrs, f.dimension)

	for name, dates := range map[string][]string{"time": times, "time_bounds": bounds, "interval_start": starts} {
		f.numbers[name], err = axis.seconds(dates...)
		if err != nil {
			return err
		}
	}
	return nil
}

// addLabels adds the labels that are not times.
func (f *recordFile) addLabels() {
	for _, label := range labels {
		if label.isTime {
			continue
		}
		length := store.Dim{Name: label.key + "_length", Len: 1}
		for n := range f.records {
			text := *label.field(&f.records[n])
			f.texts[label.key] = append(f.texts[label.key], text)
			length.Len = max(length.Len, len(text))
		}
		f.variables.addTexts(label.key, label.key+" of the record", f.dimension, length)
	}
}

// addColumn adds a variable for a column, unless no record has a value of it.
func (f *recordFile) addColumn(c audit.Column) error {
	if err := f.variables.checkKey(c.Key); err != nil {
		return fmt.Errorf("%w, or write JSON", err)
	}
	values := slices.Repeat([]float64{fill}, len(f.records))
	anyKnown := false
	for n, r := range f.records {
		if x, known := r.Values[c.Key]; known {
			values[n] = x
			anyKnown = true
		}
	}
	if !anyKnown {
		return nil
	}
	attrs := valueAttrs(c.Description, c.Units)
	attrs["coordinates"] = store.Text("time source region layer")
	f.variables.addNumbers(c.Key, attrs, f.dimension)
	f.numbers[c.Key] = values
	return nil
}

func (f *recordFile) write(path string, attrs store.Attrs) error {
	w, err := netcdf.Create(path, netcdf.Offset64, attrs, f.variables)
	if err != nil {
		return err
	}
	for _, v := range f.variables {
		if v.Type == store.Char {
			w.PutStrings(v.Name, f.texts[v.Name])
		} else {
			w.Put(v.Name, f.numbers[v.Name])
		}
	}
	return w.Close()
}

// checkNamesKept reads back the names of the variables, if any goes beyond ASCII.
// libnetcdf turns such a name into its composed form, which would load as another key.
func (f *recordFile) checkNamesKept(path string) error {
	beyondASCII := func(v netcdf.VarSpec) bool { return utf8.RuneCountInString(v.Name) != len(v.Name) }
	if !slices.ContainsFunc(f.variables, beyondASCII) {
		return nil
	}
	written, err := netcdf.Open(path)
	if err != nil {
		return err
	}
	changed := slices.IndexFunc(f.variables, func(v netcdf.VarSpec) bool { return written.Var(v.Name) == nil })
	closeErr := written.Close()
	if changed >= 0 {
		const remedy = "give it in Unicode's composed form (NFC), or write JSON"
		return fmt.Errorf("the key %+q is no legal name in NetCDF; %s", f.variables[changed].Name, remedy)
	}
	return closeErr
}
