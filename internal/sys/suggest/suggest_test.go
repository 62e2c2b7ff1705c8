package suggest

import "testing"

func TestOnlyANearNameIsSuggested(t *testing.T) {
	known := []string{"cp", "heat-tol", "salt-tol", "SSH"}
	const all = "choose from cp, heat-tol, salt-tol, SSH"
	for typed, want := range map[string]string{
		"heat_tol": `did you mean "heat-tol"?`,
		"slat-tol": `did you mean "salt-tol"?`,
		"HEAT-TOL": `did you mean "heat-tol"?`,
		"ssh":      `did you mean "SSH"?`,
		"cpp":      `did you mean "cp"?`,
		"xy":       all,
		"heat":     all,
		"":         all,
	} {
		if got := Among(typed, known); got != want {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}
