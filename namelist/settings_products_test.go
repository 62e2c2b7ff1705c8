package namelist_test

import (
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/namelist"
)

func TestYearsAndDatesAreReadAsTheyAreWritten(t *testing.T) {
	for text, want := range map[string][2]int{"base: 1961-1990": {1961, 1990}, "base: 7": {7, 7}} {
		s, err := namelist.ParseSettings([]byte(text))
		if first, last, _ := s.BaseYears(); err != nil || [2]int{first, last} != want {
			t.Errorf("%s: got %d to %d, %v", text, first, last, err)
		}
	}
	for text, want := range map[string][2]string{
		"branch: 0111-01-01": {"0111-01-01", ""}, "branch: 111-2-30=1850-01-01": {"111-2-30", "1850-01-01"},
	} {
		s, err := namelist.ParseSettings([]byte(text))
		if inControl, inRun := s.BranchDates(); err != nil || [2]string{inControl, inRun} != want {
			t.Errorf("%s: got %q and %q, %v", text, inControl, inRun, err)
		}
	}
}

func TestBadProductsAreRefusedWithARemedy(t *testing.T) {
	for text, want := range map[string]string{
		"base: 1990-1961":     "as in 1961-1990",
		"base: 1961-":         "as in 1961-1990",
		"branch: 3650":        "as in 0111-01-01",
		"branch: 0111-01-01=": "as in 0111-01-01",
		"latitudes: 0":        "positive",
		"latitudes: 1e-9":     "from 0.01 to 90",
		"latitudes: .nan":     "from 0.01 to 90",
		"drift-degree: 1.5":   "whole number",
		"drift-degree: 6":     "from 0 to 5",
	} {
		if _, err := namelist.ParseSettings([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
