package calendar

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Date is a day and a time of day, in no particular calendar. Month and Day
// start at 1.
type Date struct {
	Year, Month, Day                  int
	Hour, Minute, Second, Millisecond int
}

// String returns the date as in 0001-01-07T00:00:00, with milliseconds if
// there are some.
func (d Date) String() string {
	s := fmt.Sprintf("%.4d-%02d-%02dT%02d:%02d:%02d", d.Year, d.Month, d.Day, d.Hour, d.Minute, d.Second)
	if d.Millisecond != 0 {
		s += fmt.Sprintf(".%03d", d.Millisecond)
	}
	return s
}

// ParseDate reads what [Date.String] writes. The time of day may be shortened
// or left out. [Calendar.Time] checks whether the month has such a day.
func ParseDate(s string) (Date, error) {
	d, shift, ok := parseStamp(normalise(s))
	if !ok || shift != 0 {
		return Date{}, fmt.Errorf("cannot read the date %q: write it as in 1958-01-31T12:00:00, with no time zone", s)
	}
	return d, nil
}

// plausible reports whether every field is in its widest range.
func (d Date) plausible() bool {
	in := func(v, lo, hi int) bool { return lo <= v && v <= hi }
	return in(d.Month, 1, 12) && in(d.Day, 1, 31) &&
		in(d.Hour, 0, 23) && in(d.Minute, 0, 59) && in(d.Second, 0, 59) && in(d.Millisecond, 0, 999)
}

var stampPattern = regexp.MustCompile(`^([+-]?\d{1,9})-(\d\d?|[a-z]{3})-(\d\d?)` + // the day
	`(?:[t _](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?)?)?` + // the time of day
	`(?: ?(?:z|utc|gmt))?(?:( ?[+-]| )(\d\d?)(:\d\d?|\d\d)?)?$`) // the time zone

// These are the groups of stampPattern.
const (
	groupYear = iota + 1
	groupMonth
	groupDay
	groupHour
	groupMinute
	groupSecond
	groupFraction
	groupZoneSign
	groupZoneHours
	groupZoneMinutes
)

var monthNames = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")

// parseStamp reads a normalised time stamp. Adding shift to the date gives UTC.
func parseStamp(s string) (d Date, shift Time, ok bool) {
	match := stampPattern.FindStringSubmatch(s)
	if match == nil {
		return Date{}, 0, false
	}
	if match[groupZoneSign] == " " && match[groupHour] == "" {
		// Straight after the day, 0530 could be a time of day as well as a zone.
		return Date{}, 0, false
	}
	d = Date{
		Year: number(match[groupYear]), Month: number(match[groupMonth]), Day: number(match[groupDay]),
		Hour: number(match[groupHour]), Minute: number(match[groupMinute]), Second: number(match[groupSecond]),
	}
	if i := slices.Index(monthNames, match[groupMonth]); i >= 0 {
		d.Month = i + 1
	}

	zoneHours := number(match[groupZoneHours])
	zoneMinutes := number(strings.TrimPrefix(match[groupZoneMinutes], ":"))
	shift = Time(zoneHours)*hour + Time(zoneMinutes)*minute
	if !strings.HasSuffix(match[groupZoneSign], "-") {
		shift = -shift
	}

	// Round the fraction to milliseconds. If that makes a whole second, the shift takes it.
	tenthsOfMillisecond := number((match[groupFraction] + "0000")[:4])
	d.Millisecond = (tenthsOfMillisecond + 5) / 10
	if d.Millisecond == 1000 {
		d.Millisecond = 0
		shift += Second
	}
	return d, shift, d.plausible() && zoneHours < 24 && zoneMinutes < 60
}

// number reads a group of stampPattern. It returns 0 for a group that is absent or is a word.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}
