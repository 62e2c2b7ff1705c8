package calendar

import "testing"

func TestDatesAreWrittenAndReadBack(t *testing.T) {
	for text, d := range map[string]Date{
		"0001-01-07T00:00:00":       {1, 1, 7, 0, 0, 0, 0},
		"0000-02-30T01:02:03.040":   {0, 2, 30, 1, 2, 3, 40},
		"-0044-03-15T12:00:00":      {-44, 3, 15, 12, 0, 0, 0},
		"123456-12-31T23:59:59.999": {123456, 12, 31, 23, 59, 59, 999},
	} {
		if got, err := ParseDate(text); got != d || err != nil || d.String() != text {
			t.Errorf("%s is read as %v, error %v, and written as %v", text, got, err, d)
		}
	}
}

func TestMalformedDatesAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "1958", "01/02/1958", "31-01-1958", "1958-13-01", "1958-01-01T25:00", "1958-01-01T00:00+01:00",
	} {
		if d, err := ParseDate(text); err == nil {
			t.Errorf("%q is read as %v", text, d)
		}
	}
}
