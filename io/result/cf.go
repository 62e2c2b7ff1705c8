package result

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

// This file holds what the NetCDF files of records and of maps have in common.

// fill marks a value that is not known.
var fill = store.Float64.DefaultFill()

// globalAttrs returns the attributes of every NetCDF file that hsbdiag writes.
func globalAttrs(title string, p audit.Provenance) (store.Attrs, error) {
	provenance, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	history := fmt.Sprintf("made by %s from the %d files listed under provenance", p.Program, len(p.Files))
	return store.Attrs{
		"Conventions": store.Text("CF-1.8"),
		"title":       store.Text(title),
		"source":      store.Text(p.Program),
		"history":     store.Text(history),
		"schema":      store.Numbers(store.Int32, output.Schema),
		"rho0":        store.Numbers(store.Float64, p.Rho0),
		"cp":          store.Numbers(store.Float64, p.Cp),
		"provenance":  store.Text(string(provenance)),
	}, nil
}

// A variableList collects the definitions of a file's variables.
type variableList []netcdf.VarSpec

func (list *variableList) addNumbers(name string, attrs store.Attrs, dims ...store.Dim) {
	*list = append(*list, netcdf.VarSpec{Name: name, Type: store.Float64, Dims: dims, Attrs: attrs})
}

// addTexts adds a variable that has a text for each index of a dimension.
func (list *variableList) addTexts(name, description string, along, length store.Dim) {
	attrs := store.Attrs{"long_name": store.Text(description), "_Encoding": store.Text("utf-8")}
	*list = append(*list, netcdf.VarSpec{Name: name, Type: store.Char, Dims: []store.Dim{along, length}, Attrs: attrs})
}

// addTime adds the variables "time" and "time_bounds".
func (list *variableList) addTime(attrs store.Attrs, along store.Dim) {
	attrs["standard_name"] = store.Text("time")
	attrs["bounds"] = store.Text("time_bounds")
	list.addNumbers("time", attrs, along)
	list.addNumbers("time_bounds", nil, along, store.Dim{Name: "bounds", Len: 2})
}

// checkKey returns an error unless a key can name one more variable. The name of a
// dimension is refused too, because readers would take the variable for its coordinate.
func (list *variableList) checkKey(key string) error {
	if !isNetCDFName(key) {
		return fmt.Errorf("the key %q is no legal name in NetCDF; rename it", key)
	}
	hasName := func(d store.Dim) bool { return d.Name == key }
	for _, v := range *list {
		if v.Name == key || slices.ContainsFunc(v.Dims, hasName) {
			return fmt.Errorf("the key %q is the name of another variable or dimension of the file; rename it", key)
		}
	}
	return nil
}

// netCDFName matches a letter, a digit, "_" or a character beyond ASCII, followed by
// any characters but "/" and the controls.
var netCDFName = regexp.MustCompile(`^[\w[:^ascii:]][^/[:cntrl:]]*$`)

func isNetCDFName(name string) bool {
	const mostBytes = 255
	return netCDFName.MatchString(name) && utf8.ValidString(name) &&
		len(name) <= mostBytes && !strings.HasSuffix(name, " ")
}

// valueAttrs returns the attributes of a variable that may have unknown values.
// Units or a description that are "" are left out.
func valueAttrs(description, units string) store.Attrs {
	attrs := store.Attrs{"_FillValue": store.Numbers(store.Float64, fill)}
	if description != "" {
		attrs["long_name"] = store.Text(description)
	}
	if units != "" {
		attrs["units"] = store.Text(units)
	}
	return attrs
}

// A timeAxis turns the dates of a result into seconds since its origin.
type timeAxis struct {
	calendar calendar.Calendar
	origin   calendar.Time
}

// newTimeAxis counts from the start of the year of the first date. If that date is "",
// it counts from the year 1 of the default calendar.
func newTimeAxis(calendarName, firstDate string) (timeAxis, error) {
	var axis timeAxis
	var first calendar.Date
	var err error
	if firstDate != "" {
		axis.calendar, err = calendar.Parse(calendarName)
		if err != nil {
			return axis, err
		}
		first, err = calendar.ParseDate(firstDate)
		if err != nil {
			return axis, err
		}
	}
	axis.origin, err = axis.calendar.Time(calendar.Date{Year: max(first.Year, 1), Month: 1, Day: 1})
	return axis, err
}

// attrs returns the attributes of a variable whose values are on the axis.
func (a timeAxis) attrs(description string) store.Attrs {
	origin := strings.Replace(a.calendar.Date(a.origin).String(), "T", " ", 1)
	return store.Attrs{
		"long_name": store.Text(description),
		"calendar":  store.Text(a.calendar.String()),
		"units":     store.Text("seconds since " + origin),
	}
}

// seconds converts some dates. A date that is "" becomes 0.
func (a timeAxis) seconds(dates ...string) ([]float64, error) {
	seconds := make([]float64, len(dates))
	for n, text := range dates {
		if text == "" {
			continue
		}
		date, err := calendar.ParseDate(text)
		if err != nil {
			return nil, err
		}
		t, err := a.calendar.Time(date)
		if err != nil {
			return nil, err
		}
		seconds[n] = (t - a.origin).Seconds()
	}
	return seconds, nil
}
