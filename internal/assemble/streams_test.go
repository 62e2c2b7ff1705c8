package assemble

import (
	"path/filepath"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

func TestAFileNameGivesItsExperimentFrequencyAndKind(t *testing.T) {
	for stem, want := range map[string]StreamName{
		"my_run_5d_20010101_20011231_cells": {Experiment: "my_run", Frequency: "5d", Kind: "5d_cells"},
		"run_1d_1m_2001-2002_cells":         {Experiment: "run_1d", Frequency: "1m", Kind: "1m_cells"},
		"run_y1979m01.5d_cells":             {Experiment: "run", Frequency: "5d", Kind: "5d_cells"},
		"run_1y_old_warmth_2001":            {Experiment: "run", Frequency: "1y", Kind: "1y"},
		"warmth_monthly_200101-200112":      {Kind: "monthly"},
		"2001":                              {},
	} {
		wantEqual(t, stem, parseName(stem, []string{"warmth", "old_warmth"}), want)
	}
}

func TestACommonStartMustMeanSomething(t *testing.T) {
	for _, c := range [][3]string{
		{"1d_warm", "1d_salt", "1d"}, {"ab1", "ab2", ""}, {"a", "a", "a"}, {"abcé", "abcè", "abc"},
	} {
		wantEqual(t, c[0]+" and "+c[1], commonStart(c[0], c[1]), c[2])
	}
}

func TestARenamedFileGoesByItsOriginalNameUnlessItIsArchived(t *testing.T) {
	catalog := optionsFor(t, "").Catalog
	d := &Dataset{Name: "copy", Header: &Header{OriginalNames: []string{"vague", "/scratch/run_5d_cells.nc"}}}
	wantEqual(t, "renamed", d.streamName(catalog), StreamName{Experiment: "run", Frequency: "5d", Kind: "5d_cells"})
	d.Archived = true
	wantEqual(t, "archived", d.streamName(catalog), StreamName{Kind: "copy"})
}

func TestFilesAreSortedIntoSeries(t *testing.T) {
	both := "warmth brine"
	for name, c := range map[string]struct {
		files  folder
		series string
		states int // of the first series
	}{
		"dates":       {folder{"p_1d_01.nc": pondFile(both, 1), "p_1d_02.nc": pondFile(both, 2)}, "1d", 2},
		"frequencies": {folder{"a_5d.nc": pondFile(both, 5), "b_1d.nc": pondFile(both, 1, 2)}, "1d 5d", 2},
		"experiments": {folder{"a_1d.nc": pondFile(both, 1), "b_1d.nc": pondFile(both, 2)}, "a_1d b_1d", 1},
		"pieces":      {folder{"partA.nc": pondFile(both, 1), "partB.nc": pondFile(both+" rain", 2)}, "part", 2},
		"rivals":      {folder{"partA.nc": pondFile(both, 1, 2), "partB.nc": pondFile(both, 1, 2)}, "partA partB", 2},
		"unlike":      {folder{"A.nc": pondFile(both, 1), "B.nc": pondFile("old_warmth brine", 2)}, "A B", 1},
		"tracers":     {folder{"p_1d_T.nc": pondFile("warmth", 1, 2), "p_1d_S.nc": pondFile("brine", 1, 2)}, "1d", 2},
		"strangers":   {folder{"a_1d_T.nc": pondFile("warmth", 1), "b_1d_S.nc": pondFile("brine", 1)}, "1d_S 1d_T", 1},
		"twins":       {folder{"p_1d_A.nc": pondFile("warmth", 1), "p_1d_B.nc": pondFile("warmth", 1)}, "1d_A 1d_B", 1},
		"no name":     {folder{"2001.nc": pondFile(both, 1)}, "output", 1},
	} {
		run := open(t, pond(), "", c.files.save(t))
		wantEqual(t, name, seriesNames(run), c.series)
		wantEqual(t, name+": states", len(run.Series[0].States), c.states)
	}
}

func TestStatesAreInTimeOrderWhateverTheNames(t *testing.T) {
	files := folder{"p_1d_1.nc": pondFile("warmth brine", 3), "p_1d_2.nc": pondFile("warmth brine", 1, 2)}
	s := open(t, pond(), "", files.save(t)).Series[0]
	dates := listOf(s.States, func(state *ocean.State) string { return s.Date(state.Period.End)[:10] })
	wantEqual(t, "dates", dates, "2001-01-02 2001-01-03 2001-01-04")
	wantEqual(t, "the last file", filepath.Base(s.States[2].Path()), "p_1d_1.nc")
}

func TestFromChoosesAmongTheSeries(t *testing.T) {
	dir := folder{"p_1d.nc": pondFile("warmth", 1), "p_5d.nc": pondFile("warmth", 5)}.save(t)
	wantEqual(t, "series", seriesNames(open(t, pond(), "from: 5d", dir)), "5d")
	wantRefusal(t, pond(), "from: 1y", dir, "choose --from among 1d, 5d")
}

func TestFilesThatAreNoSeriesAreListedWithTheReason(t *testing.T) {
	files := oneFile("")
	files["crash.nc"] = pondFile("warmth brine", 9)
	files["p_1d_fluxes.nc"] = pondFile("heating", 1, 2)
	files["q_1d_fluxes.nc"] = pondFile("heating", 1, 2) // The series uses only its own experiment's.
	files["p_1d_top.nc"] = pondFile("warmth brine", 1, 2).Slice("z", 0, 1)
	run := open(t, pond(), "", files.save(t))
	wantEqual(t, "series", seriesNames(run), "1d")
	describe := func(c ocean.Choice) string { return filepath.Base(c.What) + ": " + c.How + ";" }
	wantEqual(t, "reasons", listOf(run.Skipped, describe), "crash.nc: a dump of one state, not a series; "+
		"q_1d_fluxes.nc: no 3-D temperature or salinity; p_1d_top.nc: only one level of temperature or salinity;")
}

func TestSkippedAndRepeatedTimeIsReported(t *testing.T) {
	run := open(t, pond(), "", folder{"p_1d.nc": pondFile("warmth", 1, 2, 3, 7)}.save(t))
	wantWarning(t, run, "1d has a gap from 2001-01-04T00:00:00 to 2001-01-08T00:00:00")

	means := pondFile("warmth", 1, 1.5)
	means.Var("warmth").Set("cell_methods", "time: mean")
	wantWarning(t, open(t, pond(), "", folder{"p_1d.nc": means}.save(t)), "1d has an overlap")
}
