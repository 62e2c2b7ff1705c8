package reading_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// The archive gains 0.2 W m-2, which fails. A part of it misses far more than that, and only because it is a part.
func TestAPartOfAnOceanDoesNotFail(t *testing.T) {
	const settings = "processes: {runoff: false, geothermal: true}\nrho0: 1026\ncp: 3991.86795711963\n"
	const nco = "Mon Jan  1 00:00:00 2024: ncks -O -d %s in.nc out.nc"
	for name, c := range map[string]struct {
		dim        string
		first, end int
		history    string
		numbered   bool
		more       string // further settings
		sign       string // "" if the verdict is to stand
	}{
		"whole":                 {dim: "lev", end: 6},
		"whole, but for times":  {dim: "lev", end: 6, history: fmt.Sprintf(nco, "time,0,119")},
		"whole, by NCO":         {dim: "lev", end: 6, history: fmt.Sprintf(nco, "i,0,")},
		"shifted by CDO":        {dim: "lev", end: 6, history: "cdo sellonlatbox,-180,180,-90,90 a b"},
		"said to be whole":      {dim: "lev", end: 6, history: fmt.Sprintf(nco, "lev,0,5"), more: "whole-ocean: true"},
		"masked by CDO":         {dim: "lev", end: 6, history: "cdo masklonlatbox,0,9,0,9 a b", sign: "masklonlatbox"},
		"levels by CDO":         {dim: "lev", end: 3, history: "cdo select,levidx=1,2,3 a b", sign: "select"},
		"the deep levels":       {dim: "lev", first: 2, end: 6, sign: "its first level lies deep"},
		"the top levels by NCO": {dim: "lev", end: 1, history: fmt.Sprintf(nco, "lev,0,0"), sign: "NCO has cut lev"},
		"some rows by CDO": {
			dim: "j", first: 3, end: 8, history: "cdo selindexbox,1,8,4,8 a b", sign: "selindexbox",
		},
		"numbered rows": {dim: "j", first: 3, end: 8, numbered: true, sign: "the numbers along j"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for _, path := range testfiles.Glob(t, testfiles.Path("long/cmip"), "*/*/*/*/historical/*/*/*/gn/*/*.nc") {
				f := testfiles.Load(t, path).Set("history", c.history)
				if c.numbered {
					f.Add("j", dims{{Name: "j", Len: 8}}, 1, 2, 3, 4, 5, 6, 7, 8)
				}
				f.Slice(c.dim, c.first, c.end).Save(t, filepath.Join(dir, filepath.Base(path)))
			}
			check, _, err := checkAndRun(t, settings+c.more, dir)
			must(t, err)
			want, heat := hsb.Undecided, check.Quantities[0]
			if c.sign == "" {
				want = hsb.Fail
			}
			if check.Verdict != want || !strings.Contains(fmt.Sprint(heat.Missing), c.sign) {
				t.Errorf("the verdict is %v, with %v; want %v and %q", check.Verdict, heat.Missing, want, c.sign)
			}
		})
	}
}

// The first 16 columns of the run that leaks hold none of its leak.
func TestAPartOfNEMOsFilesNeitherFailsNorLeaks(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "*.nc", "namelist_cfg")
	testfiles.Edit(t, dir, "*.nc", func(f *file) {
		var cut []string
		for _, v := range f.Vars {
			for _, dim := range v.Dims {
				if strings.HasPrefix(dim.Name, "x") && !slices.Contains(cut, dim.Name) {
					cut = append(cut, dim.Name)
				}
			}
		}
		for _, dim := range cut {
			*f = *f.Slice(dim, 0, 16)
		}
		f.Set("history", "ncks -d "+strings.Join(cut, ",0,15 -d ")+",0,15 in.nc out.nc")
	})
	for _, series := range []string{"restart", "budget_T"} {
		a, err := audittest.Open(t, "from: "+series, dir)
		must(t, err)
		check, err := a.Check(t.Context())
		must(t, err)
		if check.Verdict != hsb.Undecided || !strings.Contains(fmt.Sprint(check.Missing()), "NCO has cut x") {
			t.Errorf("%s: the verdict is %v, with %v", series, check.Verdict, check.Missing())
		}
		location, err := a.Locate(t.Context(), nil)
		must(t, err)
		if location.Verdict != hsb.Undecided || len(location.Leaks) > 0 {
			t.Errorf("%s: locate gives %v, with %d leaks", series, location.Verdict, len(location.Leaks))
		}
	}
}

func TestTheTrendsOfSomeLayersPlaceNoLeakEvenWithoutFluxes(t *testing.T) {
	dir := testfiles.CopyRun(t, neutralRun, "ocean_snap.nc", "ocean_tend.nc", "ocean_geometry.nc", "MOM_*")
	for _, name := range []string{"ocean_snap.nc", "ocean_tend.nc"} {
		testfiles.Edit(t, dir, name, func(f *file) {
			*f = *f.Slice("zl", 0, 3)
			f.Vars = slices.DeleteFunc(f.Vars, func(v *testfiles.Var) bool { return len(v.Dims) == 3 })
		})
	}
	location := locationOf(t, dir)
	if location.Verdict != hsb.Undecided || !strings.Contains(fmt.Sprint(location.NotChecked), "only a part") {
		t.Errorf("the verdict is %v, and %v is not checked", location.Verdict, location.NotChecked)
	}
}
