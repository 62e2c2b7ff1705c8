package calendar

import (
	"strings"
	"testing"
)

var calendars = []Calendar{Proleptic, Standard, Julian, NoLeap, AllLeap, Day360}

func TestAliasesLeadToTheCFName(t *testing.T) {
	for want, aliases := range map[string][]string{
		"proleptic_gregorian": {"Proleptic Gregorian"},
		"standard":            {"gregorian", " GREGORIAN\x00"},
		"julian":              {"Julian "},
		"noleap":              {"no_leap", "365_day", "365d", "365_days", "NoLeap"},
		"all_leap":            {"366_day", "366d"},
		"360_day":             {"360d", "360-day", "thirty_day_months"},
	} {
		for _, name := range append(aliases, want) {
			if c, err := Parse(name); err != nil || c.String() != want {
				t.Errorf("Parse(%q) = %v, %v; want %s", name, c, err, want)
			}
		}
	}
}

func TestUnknownCalendarListsTheValidOnes(t *testing.T) {
	for _, name := range []string{"", "none", "lunar"} {
		_, err := Parse(name)
		if err == nil || !strings.Contains(err.Error(), "standard, julian, noleap, all_leap, 360_day") {
			t.Errorf("Parse(%q): error %v", name, err)
		}
	}
}
