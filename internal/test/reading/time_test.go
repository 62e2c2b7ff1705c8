package reading_test

import (
	"maps"
	"path/filepath"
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
		s := usualScene()
		s.files[outputName] = s.Output.Slice("time", 0, 1)
		s.files[outputName].Var("time").Set("calendar", c.calendar).Set("units", c.units).Values[0] = c.value
		if got := audittest.Run(t, c.settings, s.write(t)).Records[0].Time; got != c.want {
			t.Errorf("%g %s in %q is %s, want %s", c.value, c.units, c.calendar, got, c.want)
		}
	}
}

func TestSnapshotsDoNotTakeTheTimeOfMeansBesideThem(t *testing.T) {
	s := usualScene()
	f := s.Output.Slice("time", 0, 1)
	for _, v := range f.Vars {
		v.Set("online_operation", "instant")
	}
	axis := f.Var("time").Set("units", "days since 2000-01-01")
	axis.Values[0] = 4
	f.Add("time_centered", axis.Dims, 2).Set("units", "days since 2000-01-01")
	s.files[outputName] = f
	if got := audittest.Run(t, "", s.write(t)).Records[0].Time; got != "2000-01-05T00:00:00" {
		t.Errorf("the snapshot of 5 January is dated %s", got)
	}
}

// deal shares the records out among files, whose names say nothing of time.
func (s *scene) deal(records map[string][]int) {
	delete(s.files, outputName)
	for name, indices := range records {
		s.files[name] = s.Output.Take("time", indices...)
	}
}

func TestPiecesOfASeriesAreJoinedByTime(t *testing.T) {
	skipThird := func(s *scene) {
		s.deal(map[string][]int{"a.nc": {0, 1}, "b.nc": {3}})
		s.want = append(s.want[:2], s.want[3])
	}
	overlap := func(s *scene) { s.deal(map[string][]int{"a.nc": {0, 1}, "b.nc": {1, 2}, "c.nc": {2, 3}}) }
	spring(t, []trap{
		{name: "names against time", set: func(s *scene) { s.deal(map[string][]int{"a.nc": {3}, "b.nc": {2, 0}, "c.nc": {1}}) }},
		{name: "each with its own origin", set: func(s *scene) {
			s.deal(map[string][]int{"a.nc": {0, 1}, "b.nc": {2, 3}})
			s.files["b.nc"].Var("time").Set("units", "hours since 2001-01-04").Values = []float64{0, 24}
		}},
		{name: "by time and by variable", set: func(s *scene) {
			delete(s.files, outputName)
			for name, variable := range map[string]string{"heat": "thetao", "salt": "so", "cells": "e3t"} {
				s.files[name+"A.nc"], s.files[name+"B.nc"] = s.Output.Slice("time", 2, 4).Keep(variable), s.Output.Slice("time", 0, 2).Keep(variable)
			}
		}},
		{name: "DRAKKAR", set: func(s *scene) {
			s.deal(map[string][]int{"SEA-A_y2001m01d02.1d_gridT.nc": {0, 1}, "SEA-A_y2001m01d04.1d_gridT.nc": {2, 3}})
		}},
		{name: "XIOS files numbered by year", set: func(s *scene) {
			s.Output.Set("ibegin", 0).Set("jbegin", 0).Set("ni", s.Nx).Set("nj", s.Ny)
			s.deal(map[string][]int{"grid_T_2001.nc": {0, 1}, "grid_T_2002.nc": {2, 3}})
		}},
		{name: "one level is no series", set: func(s *scene) { s.files["SEA_1d_1_4_surface.nc"] = s.Output.Slice("z", 0, 1) }},
		{name: "initial conditions are no series", set: func(s *scene) {
			s.files["levitus.nc"], s.files["output.init.nc"] = s.Output.Copy().Drop("time"), s.Output
			s.texts["namelist_cfg"] = "&namrun /\n&namtsd sn_tem = 'levitus', -1, 'thetao' /"
		}},
		{name: "a gap between snapshots", set: skipThird, warns: warns("a gap from 2001-01-03T00:00:00 to 2001-01-05T00:00:00")},
		{name: "a gap between means", set: func(s *scene) { s.makeMeans(); skipThird(s) }, warns: warns("a gap from 2001-01-03T00:00:00 to 2001-01-04T00:00:00")},
		{name: "means that overlap", warns: warns("an overlap from 2001-01-01T18:00:00 to 2001-01-02T00:00:00"), set: func(s *scene) {
			s.makeMeans()
			*s.Output.Var("time_bnds").At(1, 0) = 0.75
		}},
		{name: "records stored twice", set: overlap, warns: warns(`a.nc and .*b.nc overlap, with the same values`)},
		{name: "rival records", refusal: "a.nc and .*b.nc overlap: .*2001-01-03T00:00:00.*different values", set: func(s *scene) {
			overlap(s)
			*s.files["b.nc"].Var("so").At(0, wetK, wetJ, wetI)++
		}},
		{name: "two calendars", set: func(s *scene) { overlap(s); s.files["c.nc"].Var("time").Set("calendar", "360_day") }, refusal: "c.nc: .*its calendar is not"},
		{name: "unknown calendar", set: func(s *scene) { s.Output.Var("time").Set("calendar", "martian") }, refusal: "variable time: .*martian.*calendar: noleap"},
		{name: "unwritten time", set: func(s *scene) { s.Output.Var("time").Values[3] = 9.96921e36 }, refusal: "variable time: record 4"},
		{name: "no time", set: func(s *scene) { s.Output.Drop("time") }, refusal: "4 records have no time coordinate"},
		{name: "no records", set: func(s *scene) { s.files[outputName] = s.Output.Take("time") }, refusal: "variable thetao: it has no records"},
		{name: "bounds left behind", set: func(s *scene) { s.makeMeans(); s.Output.Var("time").Values[3] += 9 }, refusal: "not within its bounds"},
		{name: "salinity for half the time", refusal: "variable so is missing for 2001-01-04T00:00:00", set: func(s *scene) {
			s.replace(outputName, map[string]*file{"SEA_1d_1_so.nc": s.Output.Slice("time", 0, 2).Keep("so"), "SEA_1d_1_thetao.nc": s.Output.Drop("so")})
		}},
		{name: "a thickness of other periods is not borrowed", warns: warns(fixedThickness), set: func(s *scene) {
			s.makeMeans()
			other := s.Output.Copy().Keep("e3t")
			for n := range s.T.Len {
				*other.Var("time_bnds").At(n, 0) += 0.375
				*other.Var("time_bnds").At(n, 1) -= 0.375
			}
			s.files["SEA_6h_20010101_20010104_cells.nc"] = other
			s.fixThickness()
		}},
	})
}

func TestMeansOfDifferentLengthsAreSeparateSeries(t *testing.T) {
	s := usualScene()
	s.makeMeans()
	long := s.Output.Slice("time", 0, 1)
	long.Var("time").Values, long.Var("time_bnds").Values = []float64{2}, []float64{0, 4}
	s.replace(outputName, map[string]*file{"daily.nc": s.Output, "whole.nc": long})
	r := audittest.Run(t, "", s.write(t))
	audittest.Holds(t, r.Records, append(s.want, s.want[0]), 0)
	audittest.Warned(t, r.Warnings)
}

func TestPathsMayComeInAnyOrderAndForm(t *testing.T) {
	s := usualScene()
	s.deal(map[string][]int{"one/SEA_1d_1_2_grid_T.nc": {0, 1}, "two/SEA_1d_3_4_grid_T.nc": {2, 3}})
	s.replace(meshName, map[string]*file{"one/" + meshName: s.Mesh, "two/" + meshName: s.Mesh})
	maps.Copy(s.texts, map[string]string{"one/notes.txt": "no NetCDF", "one/output.abort.nc": "CDF"})
	dir := s.write(t)
	for _, paths := range [][]string{{"one", "two"}, {"two", "one", "two/"}, {"*"}, {"*/*"}, {"two/SEA_1d_3_4_grid_T.nc", "one/SEA*"}} {
		for n := range paths {
			paths[n] = filepath.Join(dir, paths[n])
		}
		audittest.Holds(t, audittest.Run(t, "", paths...).Records, s.want, 0)
	}
	audittest.Refused(t, "three: no such file", "", filepath.Join(dir, "three"))
	audittest.Refused(t, "no NetCDF file", "", dir)
	audittest.Refused(t, `"5d".*1d_grid_T`, "from: 5d", filepath.Join(dir, "one"))

	testfiles.Remove(t, dir, "one/"+meshName)
	audittest.Holds(t, audittest.Run(t, "mesh: "+filepath.Join(dir, "two", meshName), filepath.Join(dir, "one")).Records, s.want[:2], 0)
}
