package reading_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestDatesFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		calendar, units string
		value           float64
		settings, want  string
	}{
		{"noleap", "days since 2000-01-01", 59, "", "2000-03-01T00:00:00"},
		{"NOLEAP", "hours since 0001-01-01", 36, "", "0001-01-02T12:00:00"},
		{"365_day", "seconds since 1900-01-01 00:00:00", -1899 * 365 * 86400, "", "0001-01-01T00:00:00"},
		{"all_leap", "days since 2001-01-01", 59, "", "2001-02-29T00:00:00"},
		{"360d", "days since 2001-01-01", 59, "", "2001-02-30T00:00:00"},
		{"julian", "days since 1900-01-01", 59, "", "1900-02-29T00:00:00"},
		{"proleptic_gregorian", "days since 1582-10-04", 1, "", "1582-10-05T00:00:00"},
		{"", "days since 1582-10-04", 1, "", "1582-10-15T00:00:00"},
		{"martian", "days since 2001-01-01", 59, "calendar: 360_day", "2001-02-30T00:00:00"},
	} {
		fx := usualFixture()
		first := fx.Output.Slice("time", 0, 1)
		first.Var("time").Set("calendar", c.calendar).Set("units", c.units).Values[0] = c.value
		fx.files[outputName] = first
		if got := audittest.Run(t, c.settings, fx.write(t)).Records[0].Time; got != c.want {
			t.Errorf("%g %s in %q is %s, want %s", c.value, c.units, c.calendar, got, c.want)
		}
	}
}

func TestSnapshotsDoNotTakeTheTimeOfMeansBesideThem(t *testing.T) {
	fx := usualFixture()
	first := fx.Output.Slice("time", 0, 1)
	for _, v := range first.Vars {
		v.Set("online_operation", "instant")
	}
	axis := first.Var("time").Set("units", "days since 2000-01-01")
	axis.Values[0] = 4
	first.Add("time_centered", axis.Dims, 2).Set("units", "days since 2000-01-01")
	fx.files[outputName] = first
	if got := audittest.Run(t, "", fx.write(t)).Records[0].Time; got != "2000-01-05T00:00:00" {
		t.Errorf("the snapshot of 5 January is dated %s", got)
	}
}

func TestPiecesOfASeriesAreJoinedByTime(t *testing.T) {
	split := func(records map[string][]int) change {
		return func(fx *fixture) { fx.splitRecords(records) }
	}
	skipThirdRecord := func(fx *fixture) {
		fx.splitRecords(map[string][]int{"a.nc": {0, 1}, "b.nc": {3}})
		fx.want = slices.Delete(fx.want, 2, 3)
	}
	overlap := split(map[string][]int{"a.nc": {0, 1}, "b.nc": {1, 2}, "c.nc": {2, 3}})
	runCases(t, []readingCase{
		{name: "names against time", change: split(map[string][]int{"a.nc": {3}, "b.nc": {2, 0}, "c.nc": {1}})},
		{
			name: "each with its own origin",
			change: func(fx *fixture) {
				fx.splitRecords(map[string][]int{"a.nc": {0, 1}, "b.nc": {2, 3}})
				fx.files["b.nc"].Var("time").Set("units", "hours since 2001-01-04").Values = []float64{0, 24}
			},
		},
		{
			name: "by time and by variable",
			change: func(fx *fixture) {
				delete(fx.files, outputName)
				for name, variable := range map[string]string{"heat": "thetao", "salt": "so", "cells": "e3t"} {
					fx.files[name+"A.nc"] = fx.Output.Slice("time", 2, 4).Keep(variable)
					fx.files[name+"B.nc"] = fx.Output.Slice("time", 0, 2).Keep(variable)
				}
			},
		},
		{
			name: "DRAKKAR",
			change: split(map[string][]int{
				"SEA-A_y2001m01d02.1d_gridT.nc": {0, 1},
				"SEA-A_y2001m01d04.1d_gridT.nc": {2, 3},
			}),
		},
		{
			name: "XIOS files numbered by year",
			change: func(fx *fixture) {
				fx.Output.Set("ibegin", 0).Set("jbegin", 0).Set("ni", fx.Nx).Set("nj", fx.Ny)
				fx.splitRecords(map[string][]int{"grid_T_2001.nc": {0, 1}, "grid_T_2002.nc": {2, 3}})
			},
		},
		{
			name:   "one level is no series",
			change: func(fx *fixture) { fx.files["SEA_1d_1_4_surface.nc"] = fx.Output.Slice("z", 0, 1) },
		},
		{
			name: "initial conditions are no series",
			change: func(fx *fixture) {
				fx.files["levitus.nc"] = fx.Output.Copy().Drop("time")
				fx.files["output.init.nc"] = fx.Output
				fx.texts["namelist_cfg"] = "&namrun /\n&namtsd sn_tem = 'levitus', -1, 'thetao' /"
			},
		},
		{
			name:     "a gap between snapshots",
			change:   skipThirdRecord,
			warnings: []string{"a gap from 2001-01-03T00:00:00 to 2001-01-05T00:00:00"},
		},
		{
			name:     "a gap between means",
			change:   inOrder(makeMeans, skipThirdRecord),
			warnings: []string{"a gap from 2001-01-03T00:00:00 to 2001-01-04T00:00:00"},
		},
		{
			name:     "means that overlap",
			change:   inOrder(makeMeans, func(fx *fixture) { *fx.Output.Var("time_bnds").At(1, 0) = 0.75 }),
			warnings: []string{"an overlap from 2001-01-01T18:00:00 to 2001-01-02T00:00:00"},
		},
		{
			name:     "records stored twice",
			change:   overlap,
			warnings: []string{`a.nc and .*b.nc overlap, with the same values`},
		},
		{
			name:    "records stored twice that differ",
			change:  inOrder(overlap, func(fx *fixture) { *fx.files["b.nc"].Var("so").At(0, wetK, wetJ, wetI)++ }),
			refusal: "a.nc and .*b.nc overlap: .*2001-01-03T00:00:00.*different values",
		},
		{
			name:    "two calendars",
			change:  inOrder(overlap, func(fx *fixture) { fx.files["c.nc"].Var("time").Set("calendar", "360_day") }),
			refusal: "c.nc: .*its calendar is not",
		},
		{
			name:    "unknown calendar",
			change:  setAttr("time", "calendar", "martian"),
			refusal: "variable time: .*martian.*calendar: noleap",
		},
		{
			name:    "unwritten time",
			change:  func(fx *fixture) { fx.Output.Var("time").Values[3] = 9.96921e36 },
			refusal: "variable time: record 4",
		},
		{
			name:    "no time",
			change:  func(fx *fixture) { fx.Output.Drop("time") },
			refusal: "4 records have no time coordinate",
		},
		{
			name:    "no records",
			change:  func(fx *fixture) { fx.files[outputName] = fx.Output.Take("time") },
			refusal: "variable thetao: it has no records",
		},
		{
			name:    "bounds left behind",
			change:  inOrder(makeMeans, func(fx *fixture) { fx.Output.Var("time").Values[3] += 9 }),
			refusal: "not within its bounds",
		},
		{
			name: "salinity for half the time",
			change: func(fx *fixture) {
				salinity := fx.Output.Slice("time", 0, 2).Keep("so")
				fx.Output.Drop("so")
				fx.replace(outputName, map[string]*file{"SEA_1d_1_so.nc": salinity, "SEA_1d_1_thetao.nc": fx.Output})
			},
			refusal: "variable so is missing for 2001-01-04T00:00:00",
		},
		{
			name: "a thickness of other periods is not borrowed",
			change: func(fx *fixture) {
				fx.makeMeans()
				shorterMeans := fx.Output.Copy().Keep("e3t")
				for n := range fx.T.Len {
					*shorterMeans.Var("time_bnds").At(n, 0) += 0.375
					*shorterMeans.Var("time_bnds").At(n, 1) -= 0.375
				}
				fx.files["SEA_6h_20010101_20010104_cells.nc"] = shorterMeans
				fx.dropThickness()
			},
			warnings: []string{fixedThickness},
		},
	})
}

func TestMeansOfDifferentLengthsAreSeparateSeries(t *testing.T) {
	fx := usualFixture()
	fx.makeMeans()
	fourDays := fx.Output.Slice("time", 0, 1)
	fourDays.Var("time").Values = []float64{2}
	fourDays.Var("time_bnds").Values = []float64{0, 4}
	fx.replace(outputName, map[string]*file{"daily.nc": fx.Output, "whole.nc": fourDays})
	result := audittest.Run(t, "", fx.write(t))
	audittest.Holds(t, result.Records, append(fx.want, fx.want[0]), 0)
	audittest.Warned(t, result.Warnings)
}

func TestPathsMayComeInAnyOrderAndForm(t *testing.T) {
	fx := usualFixture()
	fx.splitRecords(map[string][]int{"one/SEA_1d_1_2_grid_T.nc": {0, 1}, "two/SEA_1d_3_4_grid_T.nc": {2, 3}})
	fx.replace(meshName, map[string]*file{"one/" + meshName: fx.Mesh, "two/" + meshName: fx.Mesh})
	fx.texts["one/notes.txt"] = "no NetCDF"
	fx.texts["one/output.abort.nc"] = "CDF"
	dir := fx.write(t)
	for _, paths := range [][]string{
		{"one", "two"},
		{"two", "one", "two/"},
		{"*"},
		{"*/*"},
		{"two/SEA_1d_3_4_grid_T.nc", "one/SEA*"},
	} {
		for n := range paths {
			paths[n] = dir + "/" + paths[n] // filepath.Join would drop a slash at the end.
		}
		audittest.Holds(t, audittest.Run(t, "", paths...).Records, fx.want, 0)
	}
	audittest.Refused(t, "three: no such file", "", filepath.Join(dir, "three"))
	audittest.Refused(t, "no NetCDF file", "", t.TempDir())
	audittest.Refused(t, `"5d".*1d_grid_T`, "from: 5d", filepath.Join(dir, "one"))

	testfiles.Remove(t, dir, "one/"+meshName)
	otherMesh := "mesh: " + filepath.Join(dir, "two", meshName)
	audittest.Holds(t, audittest.Run(t, otherMesh, filepath.Join(dir, "one")).Records, fx.want[:2], 0)
}
