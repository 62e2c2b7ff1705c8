package reading_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestWhatEveryRunOfAKindHasIsAChoiceAndNoWarning(t *testing.T) {
	for run, phrase := range map[string]string{
		"nemo-5.0/gyre_qco_delay":        "with ln_mppdelay",
		"nemo-5.0/full_T_linssh_mlf":     "with leapfrog, each record holds the state one step before",
		"nemo-5.0/full_T_nomelt":         "thetao is labelled as a snapshot",
		"nemo-4/gyre_land_rnf_8of9ranks": "IOIPSL wrote the tracers multiplied",
		"long/cmip":                      "the cells where thetao has a value",
	} {
		found := audittest.Inspect(t, "", testfiles.Path(run))
		choices := found.Mesh.Choices
		for _, series := range found.Series {
			choices = append(choices, series.Choices...)
		}
		if !slices.ContainsFunc(choices, func(c audit.Choice) bool { return strings.Contains(c.How, phrase) }) {
			t.Errorf("%s: no choice has %q: %v", run, phrase, choices)
		}
		if warnings := strings.Join(found.Warnings, "\n"); strings.Contains(warnings, phrase) {
			t.Errorf("%s has the warnings %s", run, warnings)
		}
	}
}

func TestAnArchiveIsWarnedOfItsMaskUnlessFillMarksItsLand(t *testing.T) {
	for land, isWarned := range map[float64]bool{1e20: false, 0: true} {
		a := newArchive()
		a.thetao.Set("mip_era", "CMIP6")
		a.setColumn(3, 1, 0, land)
		warnings := audittest.Run(t, "", a.write(t)).Warnings
		if strings.Contains(strings.Join(warnings, "\n"), noMask) != isWarned {
			t.Errorf("land of %g gives the warnings %q", land, warnings)
		}
	}
}

func TestFilesThatASeriesUsesAreNotListedAsSkipped(t *testing.T) {
	for run, used := range map[string][]string{
		"long/cmip": {"hfds", "areacello"}, neutralRun: {"ocean_flux", "ocean_geometry"},
	} {
		for _, skipped := range audittest.Inspect(t, "", testfiles.Path(run)).Skipped {
			if slices.ContainsFunc(used, func(name string) bool { return strings.Contains(skipped.What, name) }) {
				t.Errorf("%s is listed, as %s", skipped.What, skipped.How)
			}
		}
	}
	wantSkipped(t, audittest.Inspect(t, "", testfiles.Path("nemo-5.0/gyre_leak")), "_U.nc", "but transports")
}
