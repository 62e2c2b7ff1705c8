package assemble

import (
	"fmt"
	"testing"
)

func TestARankSuffixIsAnUnderscoreAndUpToEightDigits(t *testing.T) {
	for stem, want := range map[string]string{
		"restart_0003":      "restart 3 true",
		"run_2001_0":        "run_2001 0 true",
		"restart_12345678":  "restart 12345678 true",
		"restart_123456789": "restart_123456789 0 false",
		"restart":           "restart 0 false",
		"restart_":          "restart_ 0 false",
		"restart0003":       "restart0003 0 false",
		"0003":              "0003 0 false",
	} {
		name, number, found := CutRankSuffix(stem)
		wantEqual(t, stem, fmt.Sprint(name, " ", number, found), want)
	}
}
