package reading_test

import (
	"math"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// product is a regular grid with levels between 0, 100, 300, 700 and 1200 m, whose
// columns are all alike. A cell with no thickness is dry.
func product(timed bool, thickness ...float64) *testfiles.File {
	f, axes := testfiles.New(), dims{{Name: "time", Len: 1}, {Name: "lev", Len: 4}, {Name: "lat", Len: 3}, {Name: "lon", Len: 4}}
	f.Add("time", axes[:1], 15).Set("units", "days since 2000-01-01")
	f.Add("lev", axes[1:2], 50, 200, 500, 950).Set("units", "m").Set("bounds", "lev_bnds")
	f.Add("lev_bnds", dims{axes[1], {Name: "two", Len: 2}}, 0, 100, 100, 300, 300, 700, 700, 1200)
	f.Add("lat", axes[2:3], 60.1, 60.2, 60.3).Retype(store.Float32)
	f.Add("lon", axes[3:], 45, 135, 225, 315)
	var e, tracer []float64
	for _, x := range thickness {
		e, tracer = append(e, slices.Repeat([]float64{x}, 12)...), append(tracer, slices.Repeat([]float64{4 + 0*(1/x)}, 12)...)
	}
	f.Add("thetao", axes, tracer...)
	if !timed {
		axes = axes[1:]
	}
	f.Add("thkcello", axes, e...).Set("units", "m")
	return f
}

func TestLayersOfOtherModelsCountFromSeaLevel(t *testing.T) {
	nan, whole := math.NaN(), []float64{100, 200, 400, 500}
	for name, c := range map[string]struct {
		file *testfiles.File
		want [3]float64 // metres of water above 250, down to 1000, and below
	}{
		"partial cell":          {product(true, 100, 200, 400, 200), [3]float64{250, 650, 0}},
		"fixed partial cell":    {product(false, 100, 200, 400, 200), [3]float64{250, 650, 0}},
		"ice with no thickness": {product(false, 0, 120, 400, 500), [3]float64{70, 750, 200}},
		"ice as fill":           {product(true, nan, nan, 400, 500), [3]float64{0, 700, 200}},
		"deep levels only":      {product(true, whole...).Slice("lev", 2, 4), [3]float64{0, 700, 200}},
		"a level left out":      {product(true, whole...).Take("lev", 0, 1, 3).Drop("thkcello"), [3]float64{250, 350, 200}},
	} {
		t.Run(name, func(t *testing.T) {
			records := audittest.Run(t, "layers: [0, 250, 1000]", (&scene{files: map[string]*file{"product.nc": c.file}}).write(t)).Records
			for n, want := range c.want {
				if got := records[n+1].Values[audit.KeyVolume] / records[0].Values[audit.KeyArea]; !testfiles.Near(got, want, 1e-14) {
					t.Errorf("%s has %g m of water, want %g", records[n+1].Layer, got, want)
				}
			}
		})
	}
	for pattern, f := range map[string]*file{
		"first level lies at 500 m and has no bounds": product(true, whole...).Slice("lev", 2, 4),
		"or one above it, has no thickness":           product(true, 0, 200, 400, 500),
	} {
		dir := (&scene{files: map[string]*file{"product.nc": f.Drop("lev_bnds")}}).write(t)
		audittest.Refused(t, pattern, "layers: 250", dir)
		if profile := audittest.Run(t, "layers: levels", dir).Records; profile[len(profile)-1].Values[audit.KeyDepth] != 950 {
			t.Errorf("the last level is %v", profile[len(profile)-1])
		}
	}
}

func TestRegionsOnARegularGrid(t *testing.T) {
	f := product(true, 100, 200, 400, 500)
	dir := (&scene{files: map[string]*file{"product.nc": f}}).write(t)
	// As float32, 60.1 is a little less and 60.2 a little more.
	records := audittest.Run(t, "region: {row: [0, 360, 60.1, 60.15]}", dir).Records
	if share := records[1].Values[audit.KeyArea] / records[0].Values[audit.KeyArea]; !testfiles.Near(share, 1.0/3, 0.01) {
		t.Errorf("the first row has %g of the area", share)
	}

	masks, path := f.Copy().Drop("thetao", "thkcello"), filepath.Join(t.TempDir(), "masks.nc")
	masks.Add("sea", f.Var("thetao").Dims[2:], 1)
	masks.Save(t, path)
	audittest.Run(t, "regions: "+path, dir)
	masks.Take("lon", 2, 3, 0, 1).Save(t, path)
	audittest.Refused(t, "variable lon disagrees", "regions: "+path, dir)
	masks.Take("lat", 2, 1, 0).Save(t, path)
	audittest.Refused(t, "variable lat disagrees", "regions: "+path, dir)
}
