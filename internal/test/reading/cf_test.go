package reading_test

import (
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
)

func TestWhatCFMarksAsMissingIsNotSummed(t *testing.T) {
	const refusal = "variable so: the wet cell i=9, j=7, k=2 of record 3 holds NaN or a fill"
	// withCell stores a salinity in the wet cell, and sets an attribute that may mark it as missing.
	withCell := func(stored float64, attr string, value ...any) change {
		return inOrder(setAttr("so", attr, value...), setWetCell("so", 2, stored))
	}
	runCases(t, []readingCase{
		{name: "valid_range", change: withCell(50, "valid_range", 0.0, 45.0), refusal: refusal + ".*valid_range"},
		{name: "valid_min", change: withCell(-1, "valid_min", 0.0), refusal: refusal},
		{name: "on the limit", change: inOrder(withCell(45, "valid_max", 45.0), recomputeWant)},
		{
			name:   "a range never filled in",
			change: inOrder(setAttr("so", "valid_min", 1e20), setAttr("so", "valid_max", -1e20)),
		},
		{name: "missing_value as text", change: withCell(-1, "missing_value", "-1"), refusal: refusal},
		{
			name:    "unsigned missing_value",
			change:  inOrder(packSalinityUnsigned, withCell(-1, "missing_value", 65535)),
			refusal: refusal,
		},
		{
			name:    "packed range",
			change:  inOrder(packSalinityUnsigned, withCell(-1, "valid_range", 0, -2)),
			refusal: refusal,
		},
		{name: "within a packed range", change: inOrder(packSalinityUnsigned, setAttr("so", "valid_range", 0, -2))},
		{
			name:   "within an unpacked range",
			change: inOrder(packSalinityUnsigned, setAttr("so", "valid_range", 0.0, 45.0)),
		},
		{
			name:    "a time that is fill",
			change:  func(fx *fixture) { fx.Output.Var("time").Set("_FillValue", -999.0).Values[3] = -999 },
			refusal: "variable time: record 4",
		},
		{name: "a calendar of its own", change: setAttr("time", "month_lengths", 34, 31), refusal: "month_lengths"},
	})
}

func TestCellMethodsAndMeasuresChooseTheVariables(t *testing.T) {
	// The name toce would be preferred, so only its cell methods can show that it is not the temperature.
	addWrongTemperature := func(methods string) change {
		return func(fx *fixture) {
			fx.Output.Add("toce", fx.Output.Var("so").Dims, 7).Set("cell_methods", methods)
			fx.Output.Rename("time", "t")
		}
	}
	runCases(t, []readingCase{
		{name: "a mean of minima", change: addWrongTemperature("time: minimum within years time: mean over years")},
		{name: "by the dimension's name", change: addWrongTemperature("area: t: maximum")},
		{name: "with no blank", change: addWrongTemperature("time:sum")},
		{name: "over part of a cell", change: addWrongTemperature("area: time: mean where sea_ice")},
		{name: "a remark", change: setAttr("so", "cell_methods", "time: point (comment: time: unknown)")},
		{
			name: "an area of any name",
			change: func(fx *fixture) {
				fx.dropMesh()
				fx.Output.Add("footprint", fx.planeDims(), fx.files["areacello.nc"].Var("areacello").Values...)
				fx.Output.Add("area", fx.planeDims(), 1)
				fx.Output.Var("thetao").Set("cell_measures", "area: footprint")
				delete(fx.files, "areacello.nc")
			},
			warnings: []string{noMask},
		},
	})
}

func TestTimesAreUnpackedAndPointsKeepTheirs(t *testing.T) {
	for name, change := range map[string]change{
		"packed": func(fx *fixture) {
			fx.Output.Var("time").Set("scale_factor", 0.5).Values = []float64{2, 4, 6, 8}
		},
		"points at the end of their bounds": func(fx *fixture) {
			ends := slices.Clone(fx.Output.Var("time").Values)
			fx.makeMeans()
			fx.Output.Var("time").Values = ends
			for _, name := range []string{"thetao", "so", "e3t"} {
				fx.Output.Var(name).Set("cell_methods", "time: point")
			}
		},
	} {
		fx := usualFixture()
		change(fx)
		if got := audittest.Run(t, "", fx.write(t)).Records[0].Time; got != "2001-01-02T00:00:00" {
			t.Errorf("%s: 2 January is read as %s", name, got)
		}
	}
}
