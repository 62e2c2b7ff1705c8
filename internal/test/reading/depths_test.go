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

// regularGrid returns one record on a regular grid whose columns are all alike. Its levels lie between
// 0, 100, 300, 700 and 1200 m, and have the given thicknesses [m]. A cell whose thickness is 0 or NaN is dry.
func regularGrid(thicknesses ...float64) *file {
	const columns = 3 * 4
	f := testfiles.New()
	axes := dims{{Name: "time", Len: 1}, {Name: "lev", Len: 4}, {Name: "lat", Len: 3}, {Name: "lon", Len: 4}}
	f.Add("time", axes[:1], 15).Set("units", "days since 2000-01-01")
	f.Add("lev", axes[1:2], 50, 200, 500, 950).Set("units", "m").Set("bounds", "lev_bnds")
	f.Add("lev_bnds", dims{axes[1], {Name: "two", Len: 2}}, 0, 100, 100, 300, 300, 700, 700, 1200)
	f.Add("lat", axes[2:3], 60.1, 60.2, 60.3).Retype(store.Float32)
	f.Add("lon", axes[3:], 45, 135, 225, 315)
	var cellThicknesses, temperatures []float64
	for _, thickness := range thicknesses {
		temperature := math.NaN()
		if thickness > 0 {
			temperature = 4
		}
		cellThicknesses = append(cellThicknesses, slices.Repeat([]float64{thickness}, columns)...)
		temperatures = append(temperatures, slices.Repeat([]float64{temperature}, columns)...)
	}
	f.Add("thetao", axes, temperatures...)
	f.Add("thkcello", axes, cellThicknesses...).Set("units", "m")
	return f
}

// fixedRegularGrid is regularGrid with a thickness that has no dimension of time.
func fixedRegularGrid(thicknesses ...float64) *file {
	f := regularGrid(thicknesses...)
	thickness := f.Var("thkcello")
	thickness.Dims = thickness.Dims[1:]
	return f
}

// fullLevels are the thicknesses of a regularGrid that has no partial or dry cell [m].
var fullLevels = []float64{100, 200, 400, 500}

func TestLayersOfOtherModelsCountFromSeaLevel(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		file *file
		want [3]float64 // the water above 250 m, from there to 1000 m, and below [m]
	}{
		"partial cell":          {regularGrid(100, 200, 400, 200), [3]float64{250, 650, 0}},
		"fixed partial cell":    {fixedRegularGrid(100, 200, 400, 200), [3]float64{250, 650, 0}},
		"ice with no thickness": {fixedRegularGrid(0, 120, 400, 500), [3]float64{70, 750, 200}},
		"ice as fill":           {regularGrid(nan, nan, 400, 500), [3]float64{0, 700, 200}},
		"deep levels only":      {regularGrid(fullLevels...).Slice("lev", 2, 4), [3]float64{0, 700, 200}},
		"a level left out": {
			regularGrid(fullLevels...).Take("lev", 0, 1, 3).Drop("thkcello"), [3]float64{250, 350, 200},
		},
	} {
		t.Run(name, func(t *testing.T) {
			records := audittest.Run(t, "layers: [0, 250, 1000]", writeAlone(t, c.file)).Records
			area := records[0].Values[audit.KeyArea]
			for n, want := range c.want {
				layer := records[n+1]
				if got := layer.Values[audit.KeyVolume] / area; !testfiles.Near(got, want, 1e-14) {
					t.Errorf("%s has %g m of water, want %g", layer.Layer, got, want)
				}
			}
		})
	}
	for refusal, f := range map[string]*file{
		"first level lies at 500 m and has no bounds": regularGrid(fullLevels...).Slice("lev", 2, 4),
		"or one above it, has no thickness":           regularGrid(0, 200, 400, 500),
	} {
		dir := writeAlone(t, f.Drop("lev_bnds"))
		audittest.Refused(t, refusal, "layers: 250", dir)
		profile := audittest.Run(t, "layers: levels", dir).Records
		if deepest := profile[len(profile)-1]; deepest.Values[audit.KeyDepth] != 950 {
			t.Errorf("the last level is %v", deepest)
		}
	}
}

func TestRegionsOnARegularGrid(t *testing.T) {
	f := regularGrid(fullLevels...)
	dir := writeAlone(t, f)
	// As float32, 60.1 is a little less and 60.2 is a little more.
	records := audittest.Run(t, "region: {row: [0, 360, 60.1, 60.15]}", dir).Records
	share := records[1].Values[audit.KeyArea] / records[0].Values[audit.KeyArea]
	if !testfiles.Near(share, 1.0/3, 0.01) {
		t.Errorf("the first row has %g of the area", share)
	}

	path := filepath.Join(t.TempDir(), "masks.nc")
	masks := f.Copy().Drop("thetao", "thkcello")
	masks.Add("sea", f.Var("thetao").Dims[2:], 1)
	masks.Save(t, path)
	audittest.Run(t, "regions: "+path, dir)
	masks.Take("lon", 2, 3, 0, 1).Save(t, path)
	audittest.Refused(t, "variable lon disagrees", "regions: "+path, dir)
	masks.Take("lat", 2, 1, 0).Save(t, path)
	audittest.Refused(t, "variable lat disagrees", "regions: "+path, dir)
}
