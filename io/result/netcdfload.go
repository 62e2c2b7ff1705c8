package result

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// maxRecords is the most records that are loaded from NetCDF, where a small file can
// claim any number.
const maxRecords = 1 << 22

func (l *loader) readNetCDF(f *store.Dataset) error {
	if err := l.readGlobalAttrs(f.Attrs); err != nil {
		return err
	}
	time := f.Var("time")
	if time == nil || len(time.Dims) != 1 || f.Var("source") == nil {
		return errNoRecords
	}
	dimension := time.Dims[0]
	if dimension.Len > maxRecords {
		return fmt.Errorf("its %d records are more than the limit of %d", dimension.Len, maxRecords)
	}
	l.result.Records = make([]audit.Record, dimension.Len)
	for n := range l.result.Records {
		l.result.Records[n].Values = map[string]float64{}
	}
	others, err := l.readTransports(f)
	if err != nil {
		return err
	}
	for _, v := range others {
		if err := l.readVariable(v, dimension); err != nil {
			return err
		}
	}
	return l.readTimes(f) // This needs the calendars, which are labels.
}

func (l *loader) readGlobalAttrs(attrs store.Attrs) error {
	schema, _ := attrs.Number("schema")
	if err := checkSchema(int(schema)); err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(attrs.Text("provenance")), &l.result.Provenance); err != nil {
		return fmt.Errorf("attribute provenance: %w", err)
	}
	if list := attrs.Text("warnings"); list != "" {
		if err := json.Unmarshal([]byte(list), &l.result.Warnings); err != nil {
			return fmt.Errorf("attribute warnings: %w", err)
		}
	}
	if list := attrs.Text("columns"); list != "" {
		var columns audit.Columns
		if err := json.Unmarshal([]byte(list), &columns); err != nil {
			return fmt.Errorf("attribute columns: %w", err)
		}
		l.addColumns(columns...)
	}
	return nil
}

// readVariable puts a label or a number into every record. It leaves the times to [loader.readTimes].
func (l *loader) readVariable(v *store.Var, records store.Dim) error {
	if v.Name == "time" || v.Name == "time_bounds" || v.Name == "interval_start" {
		return nil
	}
	for _, label := range labels {
		if label.key == v.Name && !label.isTime {
			return l.readLabel(v, label)
		}
	}
	if l.described[v.Name] {
		return l.readNumbers(v)
	}

	if err := checkKey(v.Name); err != nil {
		l.leaveOut("the variable", v.Name, err.Error())
		return nil
	}
	if !v.Type.Numeric() || len(v.Dims) != 1 || v.Dims[0].Name != records.Name {
		l.leaveOut("the variable", v.Name, "it is not one number for each record")
		return nil
	}
	attrs, err := v.Attrs()
	if err != nil {
		return err
	}
	c := audit.Column{Key: v.Name, Units: attrs.Text("units"), Description: attrs.Text("long_name")}
	if c.Units != "" || c.Description != "" {
		l.addColumns(c)
	}
	return l.readNumbers(v)
}

func errWrongLength(v *store.Var) error {
	return fmt.Errorf("variable %s does not have a value for each record", v.Name)
}

func (l *loader) readLabel(v *store.Var, label label) error {
	texts, err := v.Strings()
	if err != nil {
		return err
	}
	if len(texts) != len(l.result.Records) {
		return errWrongLength(v)
	}
	for n, text := range texts {
		*label.field(&l.result.Records[n]) = text
	}
	return nil
}

// readNumbers puts a variable's values into the records.
func (l *loader) readNumbers(v *store.Var) error {
	records := l.result.Records
	return eachKnown(v, len(records), func(n int, x float64) { records[n].Values[v.Name] = x })
}

// eachKnown hands over the known values of a variable that must have some number of them. Another program
// may have written the variable, so it may be packed, and may mark unknown values in its own way.
func eachKnown(v *store.Var, count int, use func(n int, x float64)) error {
	values, err := v.Floats()
	if err != nil {
		return err
	}
	if len(values) != count {
		return errWrongLength(v)
	}
	attrs, err := v.Attrs()
	if err != nil {
		return err
	}
	unknown := append([]float64{attrs.Fill(v.Type)}, attrs["missing_value"].Numbers...)
	nanIsUnknown := slices.ContainsFunc(unknown, math.IsNaN)
	scale, scaled := attrs.Number("scale_factor")
	offset, shifted := attrs.Number("add_offset")
	for n, x := range values {
		if slices.Contains(unknown, x) || (nanIsUnknown && math.IsNaN(x)) {
			continue
		}
		if scaled {
			x = float64(x * scale)
		}
		if shifted {
			x += offset
		}
		use(n, x)
	}
	return nil
}

// storedValues reads a variable that must have some number of values for each record.
func (l *loader) storedValues(v *store.Var, perRecord int) ([]float64, error) {
	values, err := v.Floats()
	if err != nil {
		return nil, err
	}
	if len(values) != perRecord*len(l.result.Records) {
		return nil, errWrongLength(v)
	}
	return values, nil
}

// readTimes gives each record its dates. A record with no calendar has no time. One whose
// bounds are equal has no period, and one whose interval starts at its own time has no interval.
func (l *loader) readTimes(f *store.Dataset) error {
	times, err := l.readDates(f, "time", 1)
	if err != nil {
		return err
	}
	bounds, err := l.readDates(f, "time_bounds", 2)
	if err != nil {
		return err
	}
	starts, err := l.readDates(f, "interval_start", 1)
	if err != nil {
		return err
	}
	for n := range l.result.Records {
		r := &l.result.Records[n]
		if r.Calendar != "" {
			r.Time = times[n]
		}
		if start, end := bounds[2*n], bounds[2*n+1]; start != end {
			r.PeriodStart, r.PeriodEnd = start, end
		}
		if starts[n] != times[n] {
			r.IntervalStart = starts[n]
		}
	}
	return nil
}

// readDates reads a variable of times, in the units and calendar of the variable "time".
func (l *loader) readDates(f *store.Dataset, name string, perRecord int) ([]string, error) {
	attrs, err := f.Var("time").Attrs()
	if err != nil {
		return nil, err
	}
	c, err := calendar.Parse(attrs.Text("calendar"))
	if err != nil {
		return nil, err
	}
	units, err := calendar.ParseUnits(attrs.Text("units"), c)
	if err != nil {
		return nil, err
	}
	v := f.Var(name)
	if v == nil {
		return nil, fmt.Errorf("variable %s is missing", name)
	}
	values, err := l.storedValues(v, perRecord)
	if err != nil {
		return nil, err
	}
	dates := make([]string, len(values))
	for n, x := range values {
		t, err := units.Time(x)
		if err != nil {
			return nil, fmt.Errorf("variable %s: %w", name, err)
		}
		dates[n] = c.Date(t).String()
	}
	return dates, nil
}
