package assemble

import (
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

func TestTheBestNameWinsUnlessTheLabelsOrTheSettingsSayOtherwise(t *testing.T) {
	files := oneFile("old_warmth")
	chosen := func(settings string) string {
		return tracerOf(open(t, pond(), settings, files.save(t)).Series[0], 0, ocean.Heat).Name()
	}
	wantEqual(t, "by name", chosen(""), "warmth")
	wantEqual(t, "by the settings", chosen("variables: {temperature: old_warmth}"), "old_warmth")
	for _, method := range []string{"time: mean", "time: maximum"} {
		files["p_1d.nc"].Var("warmth").Set("cell_methods", method)
		wantEqual(t, "beside a "+method, chosen(""), "old_warmth")
	}
}

func TestAStandardNameFindsATracerOnlyWhereNoNameIsKnown(t *testing.T) {
	files := oneFile("dye bulk")
	f := files["p_1d.nc"]
	f.Var("dye").Set("standard_name", "pond_warmth")
	chosen := func(settings string) string {
		return choice(open(t, pond(), settings, files.save(t)).Series[0].Choices, ocean.Temperature)
	}
	wantEqual(t, "beside a known name", chosen(""), "warmth")
	f.Drop("warmth")
	wantEqual(t, "alone", chosen(""), "dye")
	wantEqual(t, "waived", chosen("variables: {temperature: none}"), "")
	f.Var("bulk").Set("standard_name", "pond_warmth")
	wantRefusal(t, pond(), "", files.save(t), "both dye and bulk could be the temperature")
}

func TestCellMeasuresFindTheVolume(t *testing.T) {
	files := oneFile("dye")
	files["p_1d.nc"].Var("warmth").Set("cell_measures", "volume: dye")
	dir := files.save(t)
	thickness := open(t, pond(), "", dir).Series[0].States[0].Thickness
	wantEqual(t, "variable", thickness.Cells.Name(), "dye")
	wantEqual(t, "per area", thickness.PerArea, true)
	waived := open(t, pond(), "variables: {cell-volume: none}", dir).Series[0]
	wantEqual(t, "waived", choice(waived.Choices, "thickness"), "fixed: even levels")
}

func TestAMissingTracerIsAnErrorOnlyIfItWasMeantToBeThere(t *testing.T) {
	plain := folder{"p.nc": pondFile("brine height", 1)}.save(t)
	run := open(t, pond(), "", plain)
	wantWarning(t, run, "has no 3-D temperature, so it gives no heat content")
	wantEqual(t, "gaps", gapTerms(run.Series[0], ocean.Heat), "temperature heating")
	wantRefusal(t, pond(), "variables: {temperature: glow}", plain, "(variable glow) is missing")

	withFlux := folder{"p.nc": pondFile("brine height heating", 1)}.save(t)
	wantRefusal(t, pond(), "", withFlux, "(variable warmth) is missing")
	wantEqual(t, "warnings", len(open(t, pond(), "variables: {temperature: none}", withFlux).Warnings), 0)
}

func TestTracersMustHaveTheSameTimes(t *testing.T) {
	files := folder{"p_1d_T.nc": pondFile("warmth", 1, 2), "p_1d_S.nc": pondFile("brine", 1)}
	wantRefusal(t, pond(), "", files.save(t), "brine is missing for 2001-01-03")
	files["p_1d_S.nc"] = pondFile("brine", 1, 2, 3)
	wantRefusal(t, pond(), "", files.save(t), "warmth is missing for 2001-01-04")

	// The two tracers start with the same variable, but only one goes on.
	files = folder{"p_1d_1.nc": pondFile("warmth", 1), "p_1d_2.nc": pondFile("old_warmth", 2)}
	wantRefusal(t, pond(), "variables: {salinity: warmth}", files.save(t), "warmth is missing for 2001-01-03")
}

func TestSnapshotsAndMeansMakeNoSeries(t *testing.T) {
	files := folder{"p_1d_1.nc": pondFile("warmth", 1), "p_1d_2.nc": pondFile("warmth", 2)}
	files["p_1d_2.nc"].Var("warmth").Set("cell_methods", "time: mean")
	wantRefusal(t, pond(), "", files.save(t), "it is a mean, but")
}

func TestAThicknessMayComeFromACompanionInOtherUnits(t *testing.T) {
	files := oneFile("")
	files["p_1d_cells.nc"] = pondFile("height", 1, 2)
	files["p_1d_cells.nc"].Var("height").Set("units", "cm")
	cells := open(t, pond(), "", files.save(t)).Series[0].States[1].Thickness.Cells
	wantEqual(t, "record", cells.Record, 1)
	wantEqual(t, "factor", cells.Factor, 0.01)

	files["p_1d_cells.nc"] = pondFile("height", 1)
	wantRefusal(t, pond(), "", files.save(t), "height is missing for 2001-01-03")
}

func TestAFieldOfAnotherSizeIsRefused(t *testing.T) {
	m := pond()
	m.Advice.HaloHint = "mind the halo"
	files := folder{"p.nc": pondFile("warmth", 1).Slice("x", 0, 2)}
	wantRefusal(t, m, "", files.save(t), "2x3x2, does not fit the 4x3x2 of the mesh the pond (mind the halo)")
}

func TestASuddenZeroAtTheEndSuggestsAnUnfinishedFile(t *testing.T) {
	endingInZero := func(name string) string {
		files := oneFile("heating")
		values := files["p_1d.nc"].Var(name).Values
		values[len(values)-1] = 0
		return files.save(t)
	}
	wantRefusal(t, pond(), "", endingInZero("brine"), "it may not have been written")
	wantWarning(t, open(t, pond(), "", endingInZero("heating")), "holds 0, unlike the record before")
}
