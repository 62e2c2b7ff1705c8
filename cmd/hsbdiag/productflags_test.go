package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestBadProductsAreRefusedWithARemedy(t *testing.T) {
	for flags, message := range map[string]string{
		"--annual":                  "do without --annual",
		"--base 1":                  "covers whole calendar years",
		"--base 1990-1961":          "as in 1961-1990",
		"--latitudes 0":             "give a positive number",
		"--latitudes 91":            "from 0.01 to 90",
		"--drift-degree 2":          "name one with --control",
		"--control nowhere":         "the control: ",
		"--control $RUN --branch 7": "as in 0111-01-01",
		"--layers 700-0":            "top first",
	} {
		expectExit(t, shell(t.TempDir(), "hsbdiag run $RUN "+flags), exitBadInput, message)
	}
}

func TestSavedProductsCompareAsTheSame(t *testing.T) {
	dir := t.TempDir()
	const layers = " --from budget_T --layers 0-100,0-50"
	const flags = layers + " --latitudes 5 --control $RUN"
	for _, saved := range []string{"saved.json", "saved.nc"} {
		expectExit(t, shell(dir, "hsbdiag run $RUN --maps maps.nc -o "+saved+flags), 0, "")
		got := expectExit(t, shell(dir, "hsbdiag compare $RUN "+saved+flags), 0, "")
		if strings.Contains(got, "northward") {
			t.Errorf("the transports were not compared:\n%s", got)
		}
		expectExit(t, shell(dir, "hsbdiag compare $RUN "+saved+layers), 0, "")
	}
	// Two layers with one top cannot make a coordinate.
	maps := testfiles.Load(t, filepath.Join(dir, "maps.nc"))
	if maps.Has("layer") || !slices.Equal(maps.Var("layer_depth").Values, []float64{0, 0}) {
		t.Error("the maps do not have their depths in layer_depth")
	}
	expectExit(t, shell(dir, "hsbdiag run $RUN --format csv"+flags), 0, "CSV cannot hold the northward transport")
}
