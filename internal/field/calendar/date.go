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
// or left out. Whether the month has such a day is for [Calendar.Time] to say.
func ParseDate(s string) (Date, error) {
	d, shift, ok := parseStamp(tidy(s))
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

var (
	stampPattern = regexp.MustCompile(`^([+-]?\d{1,9})-(\d\d?|[a-z]{3})-(\d\d?)` + // 1 to 3: the day
		`(?:[t _](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)?)?)?` + // 4 to 7: the time
		`(?: ?(?:z|utc|gmt))?(?:( ?[+-]| )(\d\d?)(:\d\d?|\d\d)?)?$`) // 8 to 10: the zone
	monthNames = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
)

// parseStamp reads a tidied time stamp. Adding shift to the date gives UTC.
func parseStamp(s string) (d Date, shift Time, ok bool) {
	m := stampPattern.FindStringSubmatch(s)
	if m == nil || m[8] == " " && m[4] == "" { // with no time before it, 0530 could be one
		return Date{}, 0, false
	}
	d = Date{number(m[1]), number(m[2]), number(m[3]), number(m[4]), number(m[5]), number(m[6]), 0}
	if i := slices.Index(monthNames, m[2]); i >= 0 {
		d.Month = i + 1
	}
	hours, minutes := number(m[9]), number(strings.TrimPrefix(m[10], ":"))
	if shift = Time(hours)*hour + Time(minutes)*minute; !strings.HasSuffix(m[8], "-") {
		shift = -shift
	}
	if d.Millisecond = (number((m[7] + "0000")[:4]) + 5) / 10; d.Millisecond == 1000 {
		d.Millisecond, shift = 0, shift+Second
	}
	return d, shift, d.plausible() && hours < 24 && minutes < 60
}

// number reads a field of stampPattern. One that is absent or a word is 0.
func number(field string) int {
	n, _ := strconv.Atoi(field)
	return n
}
