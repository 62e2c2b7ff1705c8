package audit_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func aboutRegions(warnings []string) []string {
	return slices.DeleteFunc(warnings, func(w string) bool { return !strings.Contains(w, "region") })
}

func TestRegionsFromAFile(t *testing.T) {
	p := newPacific(0)
	dir := p.save(t)
	code := func(i, j int) float64 { return float64((i/4 + j/3) % 4) }
	settings := func(build func(f *testfiles.File, codes *testfiles.Var)) string {
		f, path := testfiles.New(), filepath.Join(t.TempDir(), "basins.nc")
		copy(f.Add("nav_lat", p.flat(), 0).Values, p.plane(p.lat))
		build(f, f.Add("basin", p.flat(), p.plane(code)...).Retype(store.Int32))
		f.Save(t, path)
		return "regions: " + path
	}
	for name, c := range map[string]struct {
		build func(f *testfiles.File, codes *testfiles.Var)
		want  []float64 // the codes of the region "north"
	}{
		"codes": {func(_ *testfiles.File, v *testfiles.Var) {
			v.Set("flag_values", 1, 3).Set("flag_meanings", "south north")
		}, []float64{3}},
		"text": {func(_ *testfiles.File, v *testfiles.Var) {
			v.Set("flag_values", "2 1").Set("flag_meanings", "south north")
		}, []float64{1}},
		"bits": {func(_ *testfiles.File, v *testfiles.Var) {
			v.Set("flag_masks", 1, 2).Set("flag_meanings", "south north")
		}, []float64{2, 3}},
		"mask with fill": {func(f *testfiles.File, v *testfiles.Var) {
			v.Retype(store.Float64).Map(func(x float64) float64 { return []float64{0, math.NaN(), 1, 1e20}[int(x)] })
			f.Rename("basin", "north")
		}, []float64{2}},
	} {
		t.Run(name, func(t *testing.T) {
			inside := func(i, j int) bool { return slices.Contains(c.want, code(i, j)) }
			audittest.Holds(t, part(audittest.Run(t, settings(c.build), dir), "north", audit.AllDepths), p.oracle(inside, strata[audit.AllDepths]), 0)
		})
	}

	audittest.Refused(t, `basins.nc has no region \(basin holds more than 0 and 1`, settings(func(*testfiles.File, *testfiles.Var) {}), dir)
	audittest.Refused(t, `2 flag_meanings but 1 flag_values`, settings(func(_ *testfiles.File, v *testfiles.Var) {
		v.Set("flag_values", 1).Set("flag_meanings", "a b")
	}), dir)
	audittest.Refused(t, `basin.*does not fit the 23x17 columns`, settings(func(f *testfiles.File, _ *testfiles.Var) { *f = *f.Slice("x", 0, 9) }), dir)
	audittest.Refused(t, `variable nav_lat disagrees with the mesh`, settings(func(f *testfiles.File, _ *testfiles.Var) { slices.Reverse(f.Var("nav_lat").Values) }), dir)
}

func TestRegionsThatOverlapMissOrCannotBe(t *testing.T) {
	p := newPacific(-180)
	p.Mesh.Var("e1t").Map(func(float64) float64 { return 1e4 })
	p.Mesh.Var("e2t").Map(func(float64) float64 { return 1e4 })
	dir := p.save(t)
	// There are 21 x 15 columns inside the rim, less 10 x 7 in the south-west and an island: 244.
	r := audittest.Run(t, "region: {a: {i: [1, 23], j: [9, 17]}, b: {i: [1, 23], j: [16, 17]}, sahara: [0, 30, 15, 30]}", dir)
	audittest.Warned(t, aboutRegions(r.Warnings), `overlap on 8.61% .*\(a and b\)`, `leave 31.1% .* uncovered`, `sahara is empty`)
	audittest.Warned(t, aboutRegions(audittest.Run(t, "region: ['west=0,180,-90,90', 'east=-180,0,-90,90']", dir).Warnings))

	audittest.Refused(t, `called "global" already`, "region: global=0,10,0,10", dir)
	audittest.Refused(t, `reaches i=24.* 23x17`, "region: {a: {i: [1, 24], j: [1, 2]}}", dir)
	p.Mesh.Drop("glamt")
	audittest.Refused(t, `glamt and gphit are missing, so the region a`, "region: a=0,10,0,10", p.save(t))
}

func TestARegionsBudget(t *testing.T) {
	// The run gains 0.01 W/m2 over 600 columns of one size, all of it within these 36.
	const settings = "from: budget_T\nregion: {leak: {i: [18, 23], j: [7, 12]}, tight: {i: [1, 15], j: [1, 22]}}"
	full := audittest.Run(t, settings, testfiles.Path(leaky))
	bare := audittest.Run(t, settings, testfiles.CopyRun(t, leaky, snapshots, "*restart.nc", "mesh_mask.nc", "namelist_cfg"))
	for region, want := range map[string]float64{"leak": 0.01 * 600 / 36, "tight": 0} {
		with, without := part(full, region, audit.AllDepths)[3].Values, part(bare, region, audit.AllDepths)[3].Values
		if got, known := with["heat_residual_W_m2"]; !known || math.Abs(got-want) > 1e-6 {
			t.Errorf("%s: the residual is %g, want %g", region, got, want)
		}
		if got := without["heat_implied_transport_W_m2"]; math.Abs(got-want-with["heat_transport_W_m2"]) > 1e-6 || math.Abs(got) < 1 {
			t.Errorf("%s: the implied transport is %g, and the true one %g", region, got, with["heat_transport_W_m2"])
		}
		if _, known := without["heat_residual_W_m2"]; known {
			t.Errorf("%s has a residual without transports", region)
		}
	}
}

func TestTransportsCloseARegionalModel(t *testing.T) {
	r := audittest.Run(t, "from: budget_T\nprocesses: {open-boundaries: true}\nregion: {inner: {i: [4, 15], j: [4, 18]}}", testfiles.Path(leaky))
	if _, known := part(r, audit.Global, audit.AllDepths)[3].Values["heat_residual_W_m2"]; known {
		t.Error("the whole of an open domain has a residual")
	}
	if got, known := part(r, "inner", audit.AllDepths)[3].Values["heat_residual_W_m2"]; !known || math.Abs(got) > 1e-6 {
		t.Errorf("the inner region's residual is %g (known: %v)", got, known)
	}
}
