package namelist

import (
	"fmt"
	"testing"
)

func TestTracersAreAListOrWhatTheFlagTakes(t *testing.T) {
	for text, want := range map[string]string{
		"tracers: DIC, O2": "[DIC O2]",
		"tracers: [DIC, NO]\nconserved: [NO, Alkalini]": "[DIC NO Alkalini]",
		"tracers: []": "[]",
		"conserved: [carbon]\nsums: {carbon: {DOC: 1, DIC: 2}}": "[DIC DOC]",
	} {
		s, err := ParseSettings([]byte(text))
		if got := fmt.Sprint(s.WantedTracers()); err != nil || got != want {
			t.Errorf("%q gives %s and %v, want %s", text, got, err, want)
		}
	}
}

func TestBadTracersAreRefusedWithTheRemedy(t *testing.T) {
	for text, want := range map[string]string{
		"tracers: DIC,,O2":               "a tracer has no name",
		"conserved: {DIC: 1}":            "a weighted sum goes under sums",
		"sums: {total C: {DIC: 1}}":      `"total C" is no sum`,
		"sums: {carbon: {}}":             `"carbon" is no sum`,
		"sums: {a: {DIC: 1}, b: {a: 2}}": "b holds a, which is no single tracer",
		"sums: {carbon: {DIC: 0}}":       "gives DIC the weight 0",
		"sums: {carbon: {DIC: .nan}}":    "gives DIC the weight NaN",
		"conserved: DIC\ntracer-tol: -1": "tracer-tol",
	} {
		_, err := ParseSettings([]byte(text))
		expectMention(t, err, want)
	}
}
