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

// basinCode returns a number from 0 to 3, which is the same over blocks of 4x3 columns.
func basinCode(i, j int) float64 { return float64((i/4 + j/3) % 4) }

// saveBasins saves a file that has the variables nav_lat and basin, after a change to it. It returns
// the settings that take the regions from that file.
func (p pacific) saveBasins(t *testing.T, change fileChange) (settings string) {
	f := testfiles.New()
	f.Add("nav_lat", p.planeDims(), p.plane(p.lat)...)
	f.Add("basin", p.planeDims(), p.plane(basinCode)...).Retype(store.Int32)
	change(f)
	path := filepath.Join(t.TempDir(), "basins.nc")
	f.Save(t, path)
	return "regions: " + path
}

// nameBasins gives the basins their names, and an attribute that says which codes the names stand for.
func nameBasins(names, attr string, codes ...any) fileChange {
	return func(f *testfiles.File) { f.Var("basin").Set(attr, codes...).Set("flag_meanings", names) }
}

func TestRegionsFromAFile(t *testing.T) {
	p := newPacific(0)
	dir := p.save(t)
	asMaskWithFill := func(f *testfiles.File) {
		valueOfCode := []float64{0, math.NaN(), 1, 1e20}
		f.Var("basin").Retype(store.Float64).Map(func(code float64) float64 { return valueOfCode[int(code)] })
		f.Rename("basin", "north")
	}
	for name, c := range map[string]struct {
		change     fileChange
		northCodes []float64 // the codes that make up the region "north"
	}{
		"codes":          {nameBasins("south north", "flag_values", 1, 3), []float64{3}},
		"text":           {nameBasins("south north", "flag_values", "2 1"), []float64{1}},
		"bits":           {nameBasins("south north", "flag_masks", 1, 2), []float64{2, 3}},
		"mask with fill": {asMaskWithFill, []float64{2}},
	} {
		t.Run(name, func(t *testing.T) {
			result := audittest.Run(t, p.saveBasins(t, c.change), dir)
			inNorth := func(i, j int) bool { return slices.Contains(c.northCodes, basinCode(i, j)) }
			want := p.integrals(inNorth, layerShares[audit.AllDepths])
			audittest.Holds(t, recordsOf(result, "north", audit.AllDepths), want, 0)
		})
	}

	for refusal, change := range map[string]fileChange{
		`basins.nc has no region \(basin holds more than 0 and 1`: func(*testfiles.File) {},

		`2 flag_meanings but 1 flag_values`:        nameBasins("a b", "flag_values", 1),
		`basin.*does not fit the 23x17 columns`:    func(f *testfiles.File) { *f = *f.Slice("x", 0, 9) },
		`variable nav_lat disagrees with the mesh`: func(f *testfiles.File) { slices.Reverse(f.Var("nav_lat").Values) },
	} {
		audittest.Refused(t, refusal, p.saveBasins(t, change), dir)
	}
}

func TestRegionsThatOverlapMissOrCannotBe(t *testing.T) {
	p := newPacific(-180)
	setEverywhere("e1t", 1e4)(p.Mesh)
	setEverywhere("e2t", 1e4)(p.Mesh)
	dir := p.save(t)
	warningsOfRegions := func(settings string) []string {
		warnings := audittest.Run(t, settings, dir).Warnings
		return slices.DeleteFunc(warnings, func(warning string) bool { return !strings.Contains(warning, "region") })
	}

	// There are 244 wet columns: 21 x 15 inside the rim, less 10 x 7 in the south-west and an island.
	const overlapping = "region: {a: {i: [1, 23], j: [9, 17]}, b: {i: [1, 23], j: [16, 17]}, sahara: [0, 30, 15, 30]}"
	audittest.Warned(t, warningsOfRegions(overlapping),
		`overlap on 8.61% .*\(a and b\)`, `leave 31.1% .* uncovered`, `sahara is empty`)
	audittest.Warned(t, warningsOfRegions("region: ['west=0,180,-90,90', 'east=-180,0,-90,90']"))

	audittest.Refused(t, `called "global" already`, "region: global=0,10,0,10", dir)
	audittest.Refused(t, `reaches i=24.* 23x17`, "region: {a: {i: [1, 24], j: [1, 2]}}", dir)
	p.Mesh.Drop("glamt")
	audittest.Refused(t, `glamt and gphit are missing, so the region a`, "region: a=0,10,0,10", p.save(t))
}

func TestARegionsBudget(t *testing.T) {
	// The run gains 0.01 W m-2 over 600 columns of one size. All of that is within the 36 of the region "leak".
	const settings = "from: budget_T\nregion: {leak: {i: [18, 23], j: [7, 12]}, tight: {i: [1, 15], j: [1, 22]}}"
	noTransports := testfiles.CopyRun(t, leakyRun, snapshotFiles, "*restart.nc", "mesh_mask.nc", "namelist_cfg")
	withTransports := audittest.Run(t, settings, testfiles.Path(leakyRun))
	withoutTransports := audittest.Run(t, settings, noTransports)
	for region, leak := range map[string]float64{"leak": 0.01 * 600 / 36, "tight": 0} {
		with := recordsOf(withTransports, region, audit.AllDepths)[3].Values
		without := recordsOf(withoutTransports, region, audit.AllDepths)[3].Values
		if got, known := with["heat_residual_W_m2"]; !known || math.Abs(got-leak) > 1e-6 {
			t.Errorf("%s: the residual is %g, want %g", region, got, leak)
		}
		implied, transport := without["heat_implied_transport_W_m2"], with["heat_transport_W_m2"]
		if math.Abs(implied-leak-transport) > 1e-6 || math.Abs(implied) < 1 {
			t.Errorf("%s: the implied transport is %g, and the true one %g", region, implied, transport)
		}
		if _, known := without["heat_residual_W_m2"]; known {
			t.Errorf("%s has a residual without transports", region)
		}
	}
}

func TestTransportsCloseARegionalModel(t *testing.T) {
	const settings = "from: budget_T\nprocesses: {open-boundaries: true}\nregion: {inner: {i: [4, 15], j: [4, 18]}}"
	result := audittest.Run(t, settings, testfiles.Path(leakyRun))
	whole := recordsOf(result, audit.Global, audit.AllDepths)[3].Values
	if _, known := whole["heat_residual_W_m2"]; known {
		t.Error("the whole of an open domain has a residual")
	}
	inner := recordsOf(result, "inner", audit.AllDepths)[3].Values
	if got, known := inner["heat_residual_W_m2"]; !known || math.Abs(got) > 1e-6 {
		t.Errorf("the inner region's residual is %g (known: %v)", got, known)
	}
}
