package report

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

func TestShortNumbersKeepTheirSize(t *testing.T) {
	for x, want := range map[float64]string{
		math.Copysign(0, -1): "0",
		0.006666:             "0.00667",
		-0.00099:             "-9.90e-04",
		12.345:               "12.3",
		999.4:                "999",
		-12345.6:             "-12346",
		1e5:                  "1.00e+05",
		2.468e22:             "2.47e+22",
		math.Inf(1):          "+Inf",
	} {
		if got := shortNumber(x, 3); got != want {
			t.Errorf("%g gives %s, want %s", x, got, want)
		}
	}
}

func TestShortDatesLoseOnlyZeros(t *testing.T) {
	for full, want := range map[string]string{
		"0001-01-07T00:00:00": "0001-01-07",
		"0001-01-07T10:00:00": "0001-01-07 10:00",
		"0001-01-07T00:00:30": "0001-01-07 00:00:30",
		"":                    "",
	} {
		if got := shortDate(full); got != want {
			t.Errorf("%s gives %s, want %s", full, got, want)
		}
	}
}

func TestTheTimeOfDayIsShownWithinOneYear(t *testing.T) {
	const start = "0001-01-07T10:00:00"
	for end, want := range map[string]string{
		"0001-12-30T00:00:00":     "0001-01-07 10:00",
		"0001-01-07T10:00:00.500": "0001-01-07 10:00",
		"0002-01-07T10:00:00":     "0001-01-07",
	} {
		if got := dateWithin(audit.Interval{Start: start, End: end}, start); got != want {
			t.Errorf("up to %s, the start is %s, want %s", end, got, want)
		}
	}
}
