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
	if !ok && len(name) > 2 { // "ds" is a tenth of a second, and not the plural of "d".
		unit, ok = exactUnits[strings.TrimSuffix(name, "s")]
	}
	return unit, ok
}

// ParseUnits reads a units attribute, "<unit> since <date>". Months and years
// are accepted only in a calendar where all have one length. A bare unit counts
// from 0001-01-01.
func ParseUnits(units string, c Calendar) (Axis, error) {
	a, err := parseUnits(normalise(units), c)
	if err != nil {
		return Axis{}, fmt.Errorf("time units %q: %w", units, err)
	}
	return a, nil
}

// sincePattern matches the word "since", and the words that UDUNITS takes in its place.
var sincePattern = regexp.MustCompile(` (?:since|after|from|ref) | ?@ ?`)

// HasOrigin reports whether a units attribute counts from a date, as only units
// of time do. It may still be one that [ParseUnits] refuses.
func HasOrigin(units string) bool {
	units = normalise(units)
	return strings.Contains(units, " since ") || sincePattern.MatchString(units) && datePattern.MatchString(units)
}

// datePattern matches the part of a date in which year, month and day meet.
var datePattern = regexp.MustCompile(`\d-\d+-\d`)

func parseUnits(s string, c Calendar) (Axis, error) {
	name, stamp, hasOrigin := strings.Cut(sincePattern.ReplaceAllString(s, "@"), "@")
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
	return Axis{calendar: c, unit: unit, origin: origin + shift, hasOrigin: hasOrigin}, err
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
		if n := c.daysPerYear(); n != 0 {
			return Time(n) * Day, nil
		}
	default:
		return 0, errors.New(`want seconds, minutes, hours or days, as in "seconds since 1900-01-31 00:00:00"`)
	}
	const remedy = "convert the axis to days or seconds"
	return 0, fmt.Errorf("a %s has no fixed length in the %v calendar: %s", singular, c, remedy)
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
	fitsTime := math.Abs(v)*float64(a.unit) < 1<<60 // This is false for NaN.
	if fitsTime && v != fillInt {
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
	s = normalise(s)
	if !durationPattern.MatchString(s) {
		return 0, false
	}
	for _, term := range termPattern.FindAllStringSubmatch(s, -1) {
		count, err := strconv.ParseFloat(term[1], 64)
		unit, exact := exactUnit(term[2])
		if err != nil || !exact {
			return 0, false
		}
		seconds += float64(count * unit.Seconds())
		if math.IsInf(seconds, 0) {
			return 0, false
		}
	}
	return seconds, true
}
