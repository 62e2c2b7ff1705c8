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
	unit      unit
	origin    Time
	hasOrigin bool
	// spelled is the last part of the date, if the digits of a value are one, as in 19580131.5. Otherwise it is "".
	spelled string
}

// A unit is what an axis counts.
type unit struct {
	length Time    // only a rough length, if months is set
	parts  float64 // the units in a millisecond, or 0 for a unit that is no shorter than that
	months int     // the months in the unit, or 0 if it has a fixed length
}

// shortUnits holds the number of each unit in a millisecond.
var shortUnits = map[string]float64{
	"us": 1e3, "usec": 1e3, "microsec": 1e3, "microsecond": 1e3,
	"ns": 1e6, "nsec": 1e6, "nanosec": 1e6, "nanosecond": 1e6,
}

// monthsIn holds the months in each unit that is made of them.
var monthsIn = map[string]int{"month": 1, "mon": 1, "mo": 1, "year": 12, "yr": 12, "y": 12}

// spelledUnits holds the units of CDO's absolute time axes, each with the unit of its fraction.
var spelledUnits = map[string]string{"day as %y%m%d.%f": "day", "month as %y%m.%f": "month", "year as %y.%f": "year"}

// exactUnits holds the units that have one length in every calendar.
var exactUnits = map[string]Time{
	"ms": 1, "msec": 1, "millisec": 1, "millisecond": 1,
	"s": Second, "sec": Second, "second": Second,
	"mi": minute, "mn": minute, "min": minute, "minute": minute,
	"h": hour, "hr": hour, "hour": hour,
	"d": Day, "day": Day,
	"week": 7 * Day,
}

// lookUp finds a singular or a plural in a table of units.
func lookUp[V Time | float64 | int](table map[string]V, name string) (V, bool) {
	value, ok := table[name]
	if !ok && len(name) > 2 { // "ds" is a tenth of a second, and not the plural of "d".
		value, ok = table[strings.TrimSuffix(name, "s")]
	}
	return value, ok
}

// ParseUnits reads a units attribute, "<unit> since <date>" or one like "day as %Y%m%d.%f".
// A bare unit counts from 0001-01-01.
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
	return strings.Contains(units, " as %y") || strings.Contains(units, " since ") ||
		sincePattern.MatchString(units) && datePattern.MatchString(units)
}

// datePattern matches the part of a date in which year, month and day meet.
var datePattern = regexp.MustCompile(`\d-\d+-\d`)

func parseUnits(s string, c Calendar) (Axis, error) {
	if name, isSpelled := spelledUnits[s]; isSpelled {
		unit, err := c.unit(name)
		return Axis{calendar: c, unit: unit, hasOrigin: true, spelled: name}, err
	}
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

// unit looks up a unit of the calendar.
func (c Calendar) unit(name string) (unit, error) {
	if length, ok := lookUp(exactUnits, name); ok {
		return unit{length: length}, nil
	}
	if parts, ok := lookUp(shortUnits, name); ok {
		return unit{length: 1, parts: parts}, nil
	}
	switch months, ok := lookUp(monthsIn, name); {
	case !ok:
		return unit{}, errors.New(`want seconds, minutes, hours or days, as in "seconds since 1900-01-31 00:00:00"`)
	case c == Day360:
		return unit{length: Time(months) * 30 * Day}, nil
	case months == 12 && c.daysPerYear() != 0:
		return unit{length: Time(c.daysPerYear()) * Day}, nil
	default:
		return unit{length: Time(months) * 31 * Day, months: months}, nil
	}
}

// HasOrigin reports whether the units named a date. If not, only differences
// of the axis's times mean something.
func (a Axis) HasOrigin() bool { return a.hasOrigin }

// CountsMonths reports whether the axis counts months or years that differ in length.
// Programs agree on what a whole number of those means, but not on a fraction.
func (a Axis) CountsMonths() bool { return a.unit.months > 0 }

// SpellsDates reports whether the digits of a value are a date, and no count.
func (a Axis) SpellsDates() bool { return a.spelled != "" }

// UnitSeconds returns the length of the axis's unit. A month of no fixed length is taken at its longest.
func (a Axis) UnitSeconds() float64 { return a.unit.length.Seconds() / max(a.unit.parts, 1) }

// fillInt is what netCDF leaves in a 32-bit integer that was never written.
const fillInt = -2147483647

// Time returns the time of a value, to the nearest millisecond.
func (a Axis) Time(v float64) (Time, error) {
	if a.unit.length == 0 {
		return 0, errors.New("the time axis has no units")
	}
	if a.SpellsDates() {
		return a.spelledTime(v)
	}
	count := v / max(a.unit.parts, 1)
	fitsTime := math.Abs(count)*float64(a.unit.length) < 1<<60 // This is false for NaN.
	// The fill values of 64-bit integers, and NumPy's "not a time", are at the ends of their range.
	if fitsTime && v != fillInt && math.Abs(v) < 1<<63 {
		t := a.origin + scale(count, a.unit.length)
		if a.CountsMonths() {
			t = a.afterMonths(count * float64(a.unit.months))
		}
		if year := a.calendar.Date(t).Year; -maxYear <= year && year <= maxYear {
			return t, nil
		}
	}
	return 0, fmt.Errorf("the time value %g is missing or out of range", v)
}

// afterMonths counts whole months from the origin, and then a fraction of the next.
func (a Axis) afterMonths(count float64) Time {
	whole := math.Floor(count)
	start, end := a.calendar.AddMonths(a.origin, int(whole)), a.calendar.AddMonths(a.origin, int(whole)+1)
	return start + scale(count-whole, end-start)
}

// spelledTime reads a number such as 19580131.5, which is noon on 31 January 1958.
func (a Axis) spelledTime(v float64) (Time, error) {
	if 0 <= v && v < 10000*maxYear {
		whole, part := math.Modf(v)
		digits := int(whole)
		switch a.spelled {
		case "month":
			digits = 100*digits + 1
		case "year":
			digits = 10000*digits + 101
		}
		start, err := a.calendar.Time(Date{Year: digits / 10000, Month: digits / 100 % 100, Day: digits % 100})
		length := a.unit.length
		if a.CountsMonths() {
			length = a.calendar.AddMonths(start, a.unit.months) - start
		}
		if err == nil {
			return start + scale(part, length), nil
		}
	}
	return 0, fmt.Errorf("the time value %.17g is %w", v, ErrNoDate)
}

// ErrNoDate is the error for a value whose digits should spell a date, and do not.
var ErrNoDate = errors.New("no date of the form that its units give")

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
		unit, exact := lookUp(exactUnits, term[2])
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

// ParseMonths reads a duration that is a whole number of months or years, such as "1 month" or "10y".
func ParseMonths(s string) (months int, ok bool) {
	s = normalise(s)
	term := termPattern.FindStringSubmatch(s)
	if term == nil || term[0] != s {
		return 0, false
	}
	count, err := strconv.Atoi(term[1])
	each, ok := lookUp(monthsIn, term[2])
	if err != nil || !ok || count > maxYear {
		return 0, false
	}
	return count * each, true
}
