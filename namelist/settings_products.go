package namelist

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// validateProducts checks the settings that ask for further numbers from a long run.
func (s *Settings) validateProducts() error {
	const highestDegree = 5
	_, _, baseErr := s.BaseYears()
	return cmp.Or(baseErr, s.validateBranch(), s.validateLatitudes(),
		withinIfSet("drift-degree", s.DriftDegree, highestDegree))
}

var yearsPattern = regexp.MustCompile(`^\s*(\d{1,6})\s*(?:-\s*(\d{1,6})\s*)?$`)

// BaseYears reads the base setting. Both years are part of the base. They are 0 if there is none.
func (s *Settings) BaseYears() (first, last int, err error) {
	if s.Base == "" {
		return 0, 0, nil
	}
	match := yearsPattern.FindStringSubmatch(s.Base)
	if match != nil {
		first, _ = strconv.Atoi(match[1]) // Each has at most six digits.
		last, _ = strconv.Atoi(cmp.Or(match[2], match[1]))
	}
	if match == nil || last < first {
		return 0, 0, fmt.Errorf("base is %q; give its first year and then its last, as in 1961-1990", s.Base)
	}
	return first, last, nil
}

// BranchDates splits the branch setting into the control's date and the run's, as in 0111-01-01=1850-01-01.
// A date that is not given is "".
func (s *Settings) BranchDates() (inControl, inRun string) {
	inControl, inRun, _ = strings.Cut(s.Branch, "=")
	return inControl, inRun
}

func (s *Settings) validateBranch() error {
	if s.Branch == "" {
		return nil
	}
	for _, date := range strings.SplitN(s.Branch, "=", 2) {
		if _, err := calendar.ParseDate(date); err != nil {
			return fmt.Errorf("branch is %q; give the control's date at which the run left it, as in 0111-01-01, "+
				"or that and the run's own, as in 0111-01-01=1850-01-01", s.Branch)
		}
	}
	return nil
}

func (s *Settings) validateLatitudes() error {
	const finest, widest = 0.01, 90 // [degrees]
	if s.Latitudes == 0 || s.Latitudes >= finest && s.Latitudes <= widest {
		return nil
	}
	return fmt.Errorf("latitudes is %g; give a step from %g to %d degrees", s.Latitudes, finest, widest)
}
