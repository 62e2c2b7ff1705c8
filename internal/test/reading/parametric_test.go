package reading_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// parametricOcean has two levels, a flat floor at 100 m, a sea level of 2 m and an area of 6 m2. Only its upper
// level is warm, by 1 degC. The axis takes the bounds of each term that has levels, and the value of each scalar.
func parametricOcean(form, terms string, values map[string][]float64) *testfiles.File {
	z, y, x := store.Dim{Name: "lev", Len: 2}, store.Dim{Name: "y", Len: 2}, store.Dim{Name: "x", Len: 3}
	f := testfiles.New()
	f.Add("lev", []store.Dim{z}, -0.2, -0.7).Set("standard_name", form).Set("formula_terms", terms)
	f.Add("lev_bnds", []store.Dim{z, {Name: "nv", Len: 2}}, 0, -0.4, -0.4, -1)
	for name, list := range values {
		if len(list) == 1 {
			f.Add(name, nil, list...)
			continue
		}
		f.Add(name, []store.Dim{z}, 0)
		f.Add(name+"_bnds", []store.Dim{z, {Name: "nv", Len: 2}}, list...)
	}
	f.Add("floor", []store.Dim{y, x}, 100)
	f.Add("sea", []store.Dim{y, x}, 200).Set("units", "cm")
	f.Add("areacello", []store.Dim{y, x}, 1)
	f.Add("thetao", []store.Dim{z, y, x}, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0)
	f.Add("so", []store.Dim{z, y, x}, 35)
	return f
}

func TestEveryParametricCoordinateGivesItsThickness(t *testing.T) {
	const fields = " eta: sea depth: floor"
	stretched := 0.7*math.Sinh(-1.2)/math.Sinh(3) + 0.3*(math.Tanh(0.3)/(2*math.Tanh(1.5))-0.5)
	ofROMS := map[string][]float64{"C": {0, -0.1, -0.1, -1}, "hc": {20}}
	divide := 30 - 10*math.Tanh(2*0.05/-20*(100-60))
	for _, c := range []struct {
		form, terms  string
		values       map[string][]float64
		upper, whole float64 // [m]
	}{
		{"ocean_sigma_coordinate", "sigma: lev" + fields, nil, 0.4 * 102, 102},
		{
			"ocean_s_coordinate", "s: lev a: a b: b depth_c: hc" + fields,
			map[string][]float64{"a": {3}, "b": {0.3}, "hc": {20}}, 0.4*2 + 0.4*20 - 80*stretched, 102,
		},
		{"ocean_s_coordinate_g1", "s: lev C: C depth_c: hc" + fields, ofROMS, 16 * 1.02, 102},
		{"ocean_s_coordinate_g2", "s: lev C: C depth_c: hc" + fields, ofROMS, 102 * 18.0 / 120, 102},
		{
			"ocean_sigma_z_coordinate", "sigma: s zlev: z depth_c: hc" + fields,
			map[string][]float64{"s": {0, -1, 1e20, 1e20}, "z": {1e20, 1e20, -20, -500}, "hc": {20}}, 22, 102,
		},
		{
			"ocean_double_sigma_coordinate", "sigma: s z1: z1 z2: z2 a: a href: href k_c: k depth: floor",
			map[string][]float64{"s": {0, 1, 1, 2}, "z1": {20}, "z2": {40}, "a": {0.05}, "href": {60}, "k": {1}},
			divide, 100,
		},
	} {
		path := filepath.Join(t.TempDir(), "ocean.nc")
		f := parametricOcean(c.form, c.terms, c.values)
		f.Save(t, path)
		want := testfiles.Integrals{Volume: 6 * c.whole, Heat: 6 * c.upper, Salt: 35 * 6 * c.whole}
		audittest.Holds(t, audittest.Run(t, "", path).Records, []testfiles.Integrals{want}, 1e-14)

		f.Drop("floor").Save(t, path)
		audittest.Refused(t, "lev is an "+c.form+`, but its term depth \(floor\) is not in the file`, "", path)
	}
}

func TestGridsThatGiveOnlyContentsSaySo(t *testing.T) {
	for name, grid := range map[string]string{
		"pop_history": "POP", "roms_history": "ROMS or CROCO", "cf_sigma_coordinate": "ocean_sigma_coordinate",
		"ecco_tile_dimension": "several tiles", "unstructured_cells": "unstructured",
	} {
		dir := testfiles.Path("awkward/" + name)
		c := checkOf(t, "", dir)
		if gaps := c.Quantities[0].Missing; c.Verdict != hsb.Undecided || !strings.Contains(gaps[0].Why, grid) {
			t.Errorf("%s gives %s, with the gaps %v", name, c.Verdict, gaps)
		}
		audittest.Same(t, audittest.Run(t, "ranks: 2x1", dir).Records, audittest.Run(t, "", dir).Records)
	}
}

func TestTheLevelsOfROMSFindTheirSurfaces(t *testing.T) {
	dir := testfiles.CopyRun(t, "awkward/roms_history")
	stretch := func(s float64) float64 { return -s * s }
	testfiles.Edit(t, dir, "ocean_his.nc", func(f *testfiles.File) { f.Var("Cs_w").Map(stretch) })
	want := audittest.Run(t, "", dir).Records
	testfiles.Edit(t, dir, "ocean_his.nc", func(f *testfiles.File) {
		slices.Reverse(f.Var("s_w").Values)
		slices.Reverse(f.Var("Cs_w").Values)
	})
	audittest.Same(t, audittest.Run(t, "", dir).Records, want)

	testfiles.Edit(t, dir, "ocean_his.nc", func(f *testfiles.File) { f.Var("s_w").Map(stretch) })
	audittest.Refused(t, "has no surfaces of its own in s_w", "", dir)
}

func TestJoiningFilesDoesNotHideAGrid(t *testing.T) {
	for run, names := range map[string][]string{
		"awkward/roms_history": {"ocean_time", "Cs_w", "hc", "Vtransform"}, "awkward/pop_history": {"time", "dz"},
	} {
		dir := testfiles.CopyRun(t, run)
		for _, path := range testfiles.Glob(t, dir, "*.nc") {
			f := testfiles.Load(t, path)
			time := f.Var(names[0]).Dims[0]
			for _, name := range names[1:] {
				v := f.Var(name)
				v.Dims, v.Values = append([]store.Dim{time}, v.Dims...), slices.Repeat(v.Values, time.Len)
			}
			f.Save(t, path)
		}
		audittest.Same(t, audittest.Run(t, "", dir).Records, audittest.Run(t, "", testfiles.Path(run)).Records)
	}
}

func TestLayersThatEmptyCanBeCutByDepth(t *testing.T) {
	volumes := map[string]float64{}
	dir := testfiles.Path("awkward/density_layers_empty")
	for _, r := range audittest.Run(t, "layers: [0, 50]", dir).Records {
		volumes[r.Layer] += r.Values[audit.KeyVolume]
	}
	whole := volumes["all"]
	delete(volumes, "all")
	var parts float64
	for _, volume := range volumes {
		parts += volume
	}
	if len(volumes) != 2 || !testfiles.Near(parts, whole, 1e-14) {
		t.Errorf("the layers %v do not add up to %v", volumes, whole)
	}
}
