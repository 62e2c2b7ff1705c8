package calendar

import (
	"math"
	"strings"
	"testing"
)

func expectDate(t *testing.T, c Calendar, units string, v float64, want string) {
	t.Helper()
	a, err := ParseUnits(units, c)
	if err != nil {
		t.Error(err)
		return
	}
	if at, err := a.Time(v); err != nil || c.Date(at).String() != want {
		t.Errorf("%v %s (%v) is %v, error %v; want %s", v, units, c, c.Date(at), err, want)
	}
}

// The dates are from num2date of cftime 1.6.2, with has_year_zero, in the
// order of calendars.
func TestAxesAgreeWithCftime(t *testing.T) {
	for _, c := range []struct {
		units       string
		value       float64
		days, clock string
	}{
		{
			"seconds since 1900-01-01 00:00:00", -59926001400,
			"0001-01-08 0001-01-10 0001-01-22 -0001-10-05 0004-12-14 -0027-05-13", "00:30:00",
		},
		{
			"days since 0001-01-01", 730119.25,
			"2000-01-01 1999-12-30 1999-12-17 2001-04-30 1995-11-11 2029-02-10", "06:00:00",
		},
		{
			"hours since 1582-10-04 12:00:00", 36,
			"1582-10-06 1582-10-16 1582-10-06 1582-10-06 1582-10-06 1582-10-06", "00:00:00",
		},
		{
			"days since 0000-01-01", -36525.5,
			"-0101-12-30 -0101-12-31 -0101-12-31 -0101-12-06 -0100-03-15 -0102-07-15", "12:00:00",
		},
		{
			"minutes since 1999-12-30 23:00:00 -03:30", 87000,
			"2000-02-29 2000-02-29 2000-02-29 2000-03-01 2000-02-29 2000-03-01", "12:30:00",
		},
	} {
		for i, day := range strings.Fields(c.days) {
			expectDate(t, calendars[i], c.units, c.value, day+"T"+c.clock)
		}
	}
}

// spellings holds the date of the value 2, in the 360-day calendar.
var spellings = map[string]string{
	"s since 1-1-1": "0001-01-01T00:00:02",
	"  SECONDS  Since 0001-01-01 00:00:0.0\x00": "0001-01-01T00:00:02",
	"secs since  0001-JAN-01 00:00:00":          "0001-01-01T00:00:02",
	"sec since 1958-Oct-30":                     "1958-10-30T00:00:02",
	"ms since 1970-01-01T00:00:00.25Z":          "1970-01-01T00:00:00.252",
	"msecs since 1970-01-01 0:0:0.9999":         "1970-01-01T00:00:01.002",
	"min since 1970-01-01 06:30 UTC":            "1970-01-01T06:32:00",
	"Hour since 1970-01-01 06":                  "1970-01-01T08:00:00",
	"hrs since 1970-01-01 00:00:00 +00:00":      "1970-01-01T02:00:00",
	"h since 1970-01-01 00:00:00 0:00":          "1970-01-01T02:00:00",
	"h since 1970-01-01T00:00:00+0530":          "1969-12-30T20:30:00",
	"h since 1970-01-01 00:00:00 -6":            "1970-01-01T08:00:00",
	"h since 1970-01-01 12:00:00 5:30":          "1970-01-01T08:30:00",
	"h since 1970-01-01 12:00:00 530":           "1970-01-01T08:30:00",
	"h since 1970-01-01 12:00:00 2":             "1970-01-01T12:00:00",
	"h since 1970-01-01 12:00 -3:5":             "1970-01-01T17:05:00",
	"days after 1970-01-01":                     "1970-01-03T00:00:00",
	"days@1970-01-01":                           "1970-01-03T00:00:00",
	"d since 0-1-1":                             "0000-01-03T00:00:00",
	"days since -4712-02-29":                    "-4712-03-01T00:00:00",
	"months since 1850-12-16":                   "1851-02-16T00:00:00",
	"years since 1850-01-01":                    "1852-01-01T00:00:00",
	"seconds":                                   "0001-01-01T00:00:02",
}

func TestUnitsAreReadHoweverSpelled(t *testing.T) {
	for units, want := range spellings {
		expectDate(t, Day360, units, 2, want)
		if a, _ := ParseUnits(units, Day360); a.HasOrigin() != (units != "seconds") {
			t.Errorf("%q: HasOrigin is %v", units, a.HasOrigin())
		}
	}
	expectDate(t, NoLeap, "yr since 2000-03-01", 5, "2005-03-01T00:00:00")
	expectDate(t, AllLeap, "yr since 2000-03-01", 5, "2005-03-01T00:00:00")
}

func TestUnusableUnitsAreRefusedWithARemedy(t *testing.T) {
	for _, c := range []struct {
		calendar      Calendar
		units, remedy string
	}{
		{Standard, "", "seconds since"},
		{Standard, "m since 1900-01-01", "seconds since"},
		{Standard, "day as %j", "seconds since"},
		{Standard, "days since", "seconds since"},
		{Standard, "days since 0000-00-00", "write it as"},
		{Standard, "days since 1900-01-01 00:00:00 CET", "write it as"},
		{Standard, "days since 1900-01-01 00:00:00 +25", "write it as"},
		{NoLeap, "days since 2000-02-29", "no date 2000-02-29"},
	} {
		if _, err := ParseUnits(c.units, c.calendar); err == nil || !strings.Contains(err.Error(), c.remedy) {
			t.Errorf("%q: error %v; want %q", c.units, err, c.remedy)
		}
	}
}

func TestValuesRoundToTheNearestMillisecond(t *testing.T) {
	expectDate(t, NoLeap, "days", 0.4999999999999998, "0001-01-01T12:00:00")
	expectDate(t, NoLeap, "s", -0.0006, "0000-12-31T23:59:59.999")
	// 2^-20 days are 82.4 ms, and the product in float64 would be a multiple of 4.
	expectDate(t, NoLeap, "days", 365*900000+0x1p-20, "900001-01-01T00:00:00.082")
}

func TestMissingValuesAreRefused(t *testing.T) {
	missing := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e20, 9.969209968386869e36, -2147483647, -1e17}
	for _, units := range []string{"ms", "seconds", "days"} {
		a, err := ParseUnits(units, Standard)
		if err != nil {
			t.Fatal(err)
		}
		for _, v := range missing {
			if at, err := a.Time(v); err == nil {
				t.Errorf("%g %s is taken for %v", v, units, Standard.Date(at))
			}
		}
	}
	if _, err := (Axis{}).Time(1); err == nil {
		t.Error("the zero Axis gave a time")
	}
}

func TestOnlyDurationsOfKnownLengthAreRead(t *testing.T) {
	for text, want := range map[string]float64{
		"1800 s": 1800, "6 h": 21600, "3 d": 259200, "5d": 432000, "30 mi": 1800,
		" 1.5H ": 5400, "1d 12h": 129600, "1e+06 s": 1e6,
	} {
		if got, ok := ParseDuration(text); got != want || !ok {
			t.Errorf("%q is %v s, %v; want %v", text, got, ok, want)
		}
	}
	for _, text := range []string{
		"1 month", "1mo", "1m", "1 yr", "1y", "1 ts", "1mo 1d", "", "s", "1800", "-1 d", "1e308 d", "1,5 h",
	} {
		if got, ok := ParseDuration(text); ok {
			t.Errorf("%q is read as %v s", text, got)
		}
	}
}

// FuzzAcceptedTimesSurviveBeingWritten also checks that no text panics.
func FuzzAcceptedTimesSurviveBeingWritten(f *testing.F) {
	for units := range spellings {
		f.Add(units, uint8(len(units)), -1234.5678)
	}
	f.Add("days since 1000000-12-30", uint8(1), 2.0)
	f.Add("1d 12h", uint8(0), 0.0)
	f.Fuzz(func(t *testing.T, units string, which uint8, v float64) {
		if s, ok := ParseDuration(units); ok && (s < 0 || math.IsNaN(s) || math.IsInf(s, 0)) {
			t.Errorf("the duration is %v s", s)
		}
		c := calendars[int(which)%len(calendars)]
		a, err := ParseUnits(units, c)
		if err != nil {
			return
		}
		at, err := a.Time(v)
		if err != nil {
			return
		}
		d, err := ParseDate(c.Date(at).String())
		if err != nil {
			t.Fatal(err)
		}
		if back, err := c.Time(d); back != at || err != nil {
			t.Errorf("%d came back as %d, error %v", at, back, err)
		}
	})
}
