package calendar

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// An Axis turns the values of a time coordinate into times.
type Axis struct {
	calendar  Calendar
	unit      Time
	origin    Time
	hasOrigin bool
}

// exactUnits holds the units that have one length in every calendar.
var exactUnits = map[string]Time{
	"ms": 1, "msec": 1, "millisec": 1, "millisecond": 1,
	"s": Second, "sec": Second, "second": Second,
	"mi": minute, "mn": minute, "min": minute, "minute": minute,
	"h": hour, "hr": hour, "hour": hour,
	"d": Day, "day": Day,
	"week": 7 * Day,
}

// exactUnit looks up a singular or a plural.
func exactUnit(name string) (Time, bool) {
	unit, ok := exactUnits[name]
	if !ok && len(name) > 2 { // ds is a tenth of a second
		unit, ok = exactUnits[strings.TrimSuffix(name, "s")]
	}
	return unit, ok
}

// ParseUnits reads a units attribute, "<unit> since <date>". Months and years
// are accepted only in a calendar where all have one length. A bare unit counts
// from 0001-01-01.
func ParseUnits(units string, c Calendar) (Axis, error) {
	a, err := parseUnits(tidy(units), c)
	if err != nil {
		return Axis{}, fmt.Errorf("time units %q: %w", units, err)
	}
	return a, nil
}

// since matches that word, and those that UDUNITS takes in its place.
var since = regexp.MustCompile(` (?:since|after|from|ref) | ?@ ?`)

// HasOrigin reports whether a units attribute counts from a date, as only those
// of time do. It may still be one that [ParseUnits] refuses.
func HasOrigin(units string) bool {
	units = tidy(units)
	return strings.Contains(units, " since ") || since.MatchString(units) && day.MatchString(units)
}

var day = regexp.MustCompile(`\d-\d+-\d`)

func parseUnits(s string, c Calendar) (Axis, error) {
	name, stamp, hasOrigin := strings.Cut(since.ReplaceAllString(s, "@"), "@")
	unit, err := c.unit(name)
	if err != nil {
		return Axis{}, err
	}
	if !hasOrigin {
		stamp = "1-1-1"
	}
	date, shift, ok := parseStamp(stamp)
	if !ok {
		return Axis{}, errors.New(`cannot read the date: write it as in "seconds since 1900-01-31 00:00:00"`)
	}
	origin, err := c.Time(date)
	return Axis{c, unit, origin + shift, hasOrigin}, err
}

// unit returns the length of a unit in the calendar.
func (c Calendar) unit(name string) (Time, error) {
	if unit, ok := exactUnit(name); ok {
		return unit, nil
	}
	singular := strings.TrimSuffix(name, "s")
	switch singular {
	case "month", "mon", "mo":
		if c == Day360 {
			return 30 * Day, nil
		}
	case "year", "yr", "y":
		if n := c.fixedYear(); n != 0 {
			return Time(n) * Day, nil
		}
	default:
		return 0, errors.New(`want seconds, minutes, hours or days, as in "seconds since 1900-01-31 00:00:00"`)
	}
	return 0, fmt.Errorf("a %s has no fixed length in the %v calendar: convert the axis to days or seconds", singular, c)
}

// HasOrigin reports whether the units named a date. If not, only differences
// of the axis's times mean something.
func (a Axis) HasOrigin() bool { return a.hasOrigin }

// Count returns a duration in the axis's units.
func (a Axis) Count(duration Time) float64 { return float64(duration) / float64(a.unit) }

// fillInt is what netCDF leaves in a 32-bit integer that was never written.
// Its wider fill values are out of range in every unit.
const fillInt = -2147483647

// Time returns the time of a value, to the nearest millisecond.
func (a Axis) Time(v float64) (Time, error) {
	if a.unit == 0 {
		return 0, errors.New("the time axis has no units")
	}
	if math.Abs(v)*float64(a.unit) < 1<<60 && v != fillInt { // false for NaN
		t := a.origin + scale(v, a.unit)
		if year := a.calendar.Date(t).Year; -maxYear <= year && year <= maxYear {
			return t, nil
		}
	}
	return 0, fmt.Errorf("the time value %g is missing or out of range", v)
}

var (
	termPattern     = regexp.MustCompile(`((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?([a-z]+)`)
	durationPattern = regexp.MustCompile(`^(?:` + termPattern.String() + ` ?)+$`)
)

// ParseDuration reads an XIOS duration such as "1800 s", "5d" or "1d 12h". It
// fails on months, years and time steps, whose length the text does not give.
func ParseDuration(s string) (seconds float64, ok bool) {
	if s = tidy(s); !durationPattern.MatchString(s) {
		return 0, false
	}
	for _, m := range termPattern.FindAllStringSubmatch(s, -1) {
		v, err := strconv.ParseFloat(m[1], 64)
		unit, exact := exactUnit(m[2])
		if seconds += float64(v * unit.Seconds()); err != nil || !exact || math.IsInf(seconds, 0) {
			return 0, false
		}
	}
	return seconds, true
}
