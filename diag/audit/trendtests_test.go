package audit_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestEachProcessIsSummedByRegionAndLayer(t *testing.T) {
	dir := further("bdy_iso")
	const settings = "trends: true\nlayers: levels\nregion: {box: {i: [5, 12], j: [3, 9]}}"
	result := audittest.Run(t, settings, dir)
	mesh := testfiles.Load(t, filepath.Join(dir, "mesh_mask.nc"))
	trends := testfiles.Load(t, testfiles.Glob(t, dir, "*trend_T.nc")[0])
	thickness := mesh.Var("e3t_0") // The run has no mean thickness.
	for key, cell := range map[string]func(k, j, i int) float64{
		"heat_by_advection_W_m2": func(k, j, i int) float64 {
			return *trends.Var("ttrd_totad_e3t").At(0, k, j, i)
		},
		"heat_by_vertical_mixing_W_m2": func(k, j, i int) float64 { return *trends.Var("ttrd_zdf_e3t").At(0, k, j, i) },
		"heat_by_surface_flux_W_m2": func(k, j, i int) float64 {
			return *trends.Var("ttrd_qns").At(0, j, i) * *thickness.At(0, 0, j, i) * float64(1-min(k, 1))
		},
	} {
		for k := range 2 {
			var sum, area float64
			for c := range 8 * 7 {
				i, j := 4+c%8, 2+c/8
				own := *mesh.Var("e1t").At(0, j, i) * *mesh.Var("e2t").At(0, j, i) * *mesh.Var("tmask").At(0, 0, j, i)
				if own > 0 {
					sum, area = sum+own*cell(k, j, i), area+own
				}
			}
			records := recordsOf(result, "box", fmt.Sprint("level-", k+1))
			got, has := records[len(records)-1].Values[key]
			if want := sum / area * audittest.Rho0 * audittest.Cp; !has || !testfiles.Near(got, want, 1e-12) {
				t.Errorf("level %d: %s is %.15g, want %.15g", k+1, key, got, want)
			}
		}
	}
	expectText(t, fmt.Sprint(result.Warnings), "closes no budget")
	audittest.Refused(t, "the files hold no trends", "trends: true", further("bdy_triad"))
}

func TestVerticalMixingMustSumToZeroInEachColumn(t *testing.T) {
	dir := copyFurther(t, "bdy_iso")
	location := locateLeaks(t, dir, rk3)
	expectLeaks(t, location, hsb.Undecided, "", "udiff_heattr")
	if p := location.Processes; len(p) != 2 || p[0].Passed != 220 || p[1].Passed != 220 {
		t.Errorf("got %+v", p)
	}

	const rate = 1e-3 // [W m-2]
	testfiles.Edit(t, dir, "*trend_T.nc", func(f *testfiles.File) {
		*f.Var("ttrd_zdf_e3t").At(0, 2, 4, 9) += rate / (audittest.Rho0 * audittest.Cp)
	})
	testfiles.Remove(t, dir, "*budget_[UV].nc") // The test needs no transport.
	location = locateLeaks(t, dir, rk3)
	expectLeaks(t, location, hsb.Fail, "heat by 01T12: 10,5", "")
	leak := location.Leaks[0]
	if leak.Process != "vertical mixing" || !testfiles.Near(leak.Columns[0].Residual, rate, 1e-5) {
		t.Errorf("got %+v in %+v", leak.Columns[0], leak)
	}
}

func TestRoundedTrendsPlaceNoLeak(t *testing.T) {
	for _, change := range []fileChange{roundToFloat32("ttrd_zdf_e3t", "strd_zdf_e3t"), func(f *testfiles.File) {
		f.Var("ttrd_zdf_e3t").Retype(store.Float32)
	}} {
		dir := copyFurther(t, "bdy_iso")
		testfiles.Edit(t, dir, "*trend_T.nc", change)
		expectLeaks(t, locateLeaks(t, dir, rk3), hsb.Undecided, "", "udiff_heattr")
	}
}

// Heat is mixed down through the cut, so the trend of the top levels does not sum to 0.
func TestTrendsOfTheTopLevelsPlaceNoLeak(t *testing.T) {
	dir := copyFurther(t, "bdy_iso")
	testfiles.Edit(t, dir, "*.nc", func(f *testfiles.File) {
		const levels = 7
		for _, v := range f.Vars {
			if at := slices.IndexFunc(v.Dims, func(d store.Dim) bool { return d.Len == levels }); at >= 0 {
				dim := v.Dims[at].Name
				*f = *f.Slice(dim, 0, 2).Set("history", "ncks -d "+dim+",0,1 in.nc out.nc")
				return
			}
		}
	})
	location := locateLeaks(t, dir, rk3)
	if location.Verdict != hsb.Undecided || len(location.Leaks) > 0 {
		t.Errorf("the verdict is %v, with %d leaks", location.Verdict, len(location.Leaks))
	}
	expectText(t, fmt.Sprint(location.NotChecked), "NCO has cut")
}
