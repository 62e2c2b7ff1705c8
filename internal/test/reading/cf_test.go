package reading_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
)

func TestWhatCFMarksAsMissingIsNotSummed(t *testing.T) {
	const refusal = "variable so: the wet cell i=9, j=7, k=2 of record 3 holds NaN or a fill"
	hole := func(x float64, attr string, value ...any) func(*scene) {
		return func(s *scene) { *s.Output.Var("so").Set(attr, value...).At(2, wetK, wetJ, wetI) = x }
	}
	unsigned := func(set func(*scene)) func(*scene) {
		return func(s *scene) {
			v := s.Output.Var("so").Map(func(x float64) float64 { return math.Round(x*1024) / 1024 })
			s.settle()
			v.Map(func(x float64) float64 { return float64(int16(uint16(x * 1024))) }).Retype(store.Int16).Set("scale_factor", 1.0/1024).Set("_Unsigned", "true")
			set(s)
		}
	}
	spring(t, []trap{
		{name: "valid_range", set: hole(50, "valid_range", 0.0, 45.0), refusal: refusal + ".*valid_range"},
		{name: "valid_min", set: hole(-1, "valid_min", 0.0), refusal: refusal},
		{name: "on the limit", set: func(s *scene) { hole(45, "valid_max", 45.0)(s); s.settle() }},
		{name: "a range never filled in", set: func(s *scene) { s.Output.Var("so").Set("valid_min", 1e20).Set("valid_max", -1e20) }},
		{name: "missing_value as text", set: hole(-1, "missing_value", "-1"), refusal: refusal},
		{name: "unsigned missing_value", set: unsigned(hole(-1, "missing_value", 65535)), refusal: refusal},
		{name: "packed range", set: unsigned(hole(-1, "valid_range", 0, -2)), refusal: refusal},
		{name: "within a packed range", set: unsigned(func(s *scene) { s.Output.Var("so").Set("valid_range", 0, -2) })},
		{name: "within an unpacked range", set: unsigned(func(s *scene) { s.Output.Var("so").Set("valid_range", 0.0, 45.0) })},
		{name: "a time that is fill", set: func(s *scene) { s.Output.Var("time").Set("_FillValue", -999.0).Values[3] = -999 }, refusal: "variable time: record 4"},
		{name: "a calendar of its own", set: func(s *scene) { s.Output.Var("time").Set("month_lengths", 34, 31) }, refusal: "month_lengths"},
	})
}

func TestCellMethodsAndMeasuresChooseTheVariables(t *testing.T) {
	decoy := func(methods string) func(*scene) {
		return func(s *scene) {
			s.Output.Add("toce", s.Output.Var("so").Dims, 7).Set("cell_methods", methods)
			s.Output.Rename("time", "t")
		}
	}
	spring(t, []trap{
		{name: "a mean of minima", set: decoy("time: minimum within years time: mean over years")},
		{name: "by the dimension's name", set: decoy("area: t: maximum")},
		{name: "with no blank", set: decoy("time:sum")},
		{name: "over part of a cell", set: decoy("area: time: mean where sea_ice")},
		{name: "a remark", set: func(s *scene) { s.Output.Var("so").Set("cell_methods", "time: point (comment: time: unknown)") }},
		{name: "an area of any name", warns: warns(noMask), set: func(s *scene) {
			s.withoutMesh()
			s.Output.Add("footprint", s.flat(), s.files["areacello.nc"].Var("areacello").Values...)
			s.Output.Add("area", s.flat(), 1)
			s.Output.Var("thetao").Set("cell_measures", "area: footprint")
			delete(s.files, "areacello.nc")
		}},
	})
}

func TestTimesAreUnpackedAndPointsKeepTheirs(t *testing.T) {
	for name, set := range map[string]func(*scene){
		"packed": func(s *scene) { s.Output.Var("time").Set("scale_factor", 0.5).Values = []float64{2, 4, 6, 8} },
		"points at the end of their bounds": func(s *scene) {
			ends := slices.Clone(s.Output.Var("time").Values)
			s.makeMeans()
			s.Output.Var("time").Values = ends
			for _, name := range []string{"thetao", "so", "e3t"} {
				s.Output.Var(name).Set("cell_methods", "time: point")
			}
		},
	} {
		s := usualScene()
		set(s)
		if got := audittest.Run(t, "", s.write(t)).Records[0].Time; got != "2001-01-02T00:00:00" {
			t.Errorf("%s: 2 January is read as %s", name, got)
		}
	}
}
