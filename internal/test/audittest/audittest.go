// Package audittest runs audits for tests, and checks what they say.
package audittest

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// An audit uses these constants, which are NEMO's, unless it is given others.
const (
	Rho0 = 1026             // the reference density [kg m-3]
	Cp   = 3991.86795711963 // the heat capacity [J kg-1 K-1]
)

// Open opens the run at the paths, with settings in YAML. The audit is closed when the test ends.
func Open(t testing.TB, settings string, paths ...string) (*audit.Audit, error) {
	t.Helper()
	parsed, err := namelist.ParseSettings([]byte(settings))
	if err != nil {
		t.Fatal(err)
	}
	a, err := audit.Open(t.Context(), paths, audit.Options{Settings: parsed})
	if err == nil {
		t.Cleanup(a.Close)
	}
	return a, err
}

// Try returns the results of a run, or the reason why there are none.
func Try(t testing.TB, settings string, paths ...string) (*audit.Result, error) {
	t.Helper()
	a, err := Open(t, settings, paths...)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	return a.Run(t.Context())
}

// Run returns the results of a run that must have some.
func Run(t testing.TB, settings string, paths ...string) *audit.Result {
	t.Helper()
	result, err := Try(t, settings, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Inspect describes a run that must be readable.
func Inspect(t testing.TB, settings string, paths ...string) *audit.Inspection {
	t.Helper()
	a, err := Open(t, settings, paths...)
	if err != nil {
		t.Fatal(err)
	}
	inspection, err := a.Inspect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return inspection
}

// Refused checks that a run fails, with a message that matches a pattern.
func Refused(t testing.TB, pattern, settings string, paths ...string) {
	t.Helper()
	result, err := Try(t, settings, paths...)
	if err == nil {
		t.Errorf("got %d records and the warnings %q, want an error like %q",
			len(result.Records), result.Warnings, pattern)
	} else if !regexp.MustCompile(pattern).MatchString(err.Error()) {
		t.Errorf("got the error %q, want one like %q", err, pattern)
	}
}

// Warned checks that each pattern matches a warning, and that each warning matches a pattern.
func Warned(t testing.TB, warnings []string, patterns ...string) {
	t.Helper()
	unmatched := slices.Clone(warnings)
	for _, pattern := range patterns {
		matches := regexp.MustCompile(pattern).MatchString
		unmatched = slices.DeleteFunc(unmatched, matches)
		if !slices.ContainsFunc(warnings, matches) {
			t.Errorf("no warning is like %q", pattern)
		}
	}
	for _, warning := range unmatched {
		t.Errorf("needless warning: %s", warning)
	}
}

// Same checks that two lists of records are equal to the bit, and are not empty.
func Same(t testing.TB, got, want []audit.Record) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("got %d records, want %d", len(got), len(want))
	}
	for n := range got {
		if !reflect.DeepEqual(got[n], want[n]) {
			t.Fatalf("record %d:\n got %v\nwant %v", n+1, got[n], want[n])
		}
	}
}

// Holds checks the volume, heat and salt of each record, to within a relative tolerance. It allows three
// more units in the last place, for the sum, its rounding and the constants.
func Holds(t testing.TB, records []audit.Record, want []testfiles.Integrals, tolerance float64) {
	t.Helper()
	if len(records) != len(want) {
		t.Fatalf("got %d records, want %d", len(records), len(want))
	}
	for n, integrals := range want {
		for key, content := range map[string]float64{
			audit.KeyVolume: integrals.Volume,
			audit.KeyHeat:   integrals.Heat * (Rho0 * Cp),
			audit.KeySalt:   integrals.Salt * (Rho0 * 1e-3),
		} {
			if got := records[n].Values[key]; !testfiles.Near(got, content, tolerance+3*0x1p-52) {
				t.Errorf("record %d: %s is %.17g, want %.17g", n+1, key, got, content)
			}
		}
	}
}
