// Package calendar reads the time axes of CF files and converts between their
// values and dates.
//
// Years are astronomical in every calendar: year 0 exists, and precedes year 1.
// There are no leap seconds, and times are whole milliseconds.
package calendar

import (
	"fmt"
	"slices"
	"strings"
)

// A Calendar says which dates exist.
type Calendar int

// The calendars of the CF conventions.
const (
	Proleptic Calendar = iota // Gregorian leap years at all times
	Standard                  // Julian up to 1582-10-04, Gregorian from the next day, 1582-10-15
	Julian                    // a leap year every four years
	NoLeap                    // 365 days
	AllLeap                   // 366 days
	Day360                    // twelve months of 30 days
)

// names holds each calendar's CF name, then its aliases.
var names = [...][]string{
	Proleptic: {"proleptic_gregorian", "proleptic", "tai"},
	Standard:  {"standard", "gregorian"},
	Julian:    {"julian"},
	NoLeap:    {"noleap", "no_leap", "365_day", "365_days", "365day", "365d"},
	AllLeap:   {"all_leap", "allleap", "366_day", "366_days", "366day", "366d"},
	Day360:    {"360_day", "360_days", "360day", "360d", "d360", "thirty_day_months"},
}

// Parse returns the calendar with a CF name or a common alias, in any case.
func Parse(name string) (Calendar, error) {
	key := strings.NewReplacer("-", "_", " ", "_").Replace(normalise(name))
	var valid []string
	for c, aliases := range names {
		if slices.Contains(aliases, key) {
			return Calendar(c), nil
		}
		valid = append(valid, aliases[0])
	}
	return 0, fmt.Errorf("unknown calendar %q: use one of %s", name, strings.Join(valid, ", "))
}

// String returns the CF name.
func (c Calendar) String() string {
	if c < 0 || int(c) >= len(names) {
		return fmt.Sprintf("Calendar(%d)", int(c))
	}
	return names[c][0]
}

// normalise puts an attribute in lower case, with single blanks between its words
// and none of the padding that Fortran and C leave.
func normalise(s string) string {
	s = strings.ReplaceAll(s, "\x00", " ")
	return strings.Join(strings.Fields(strings.ToLower(s)), " ")
}
