package reading_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// asCMIP keeps only some variables. It puts each of them, and each half of the time, in a file of its own.
func asCMIP(names ...string) change {
	return func(fx *fixture) {
		fx.dropMesh()
		fx.makeMeans()
		fx.SetLand(1e20, "thetao", "so", "e3t")
		fx.Output.Set("mip_era", "CMIP6").Rename("e3t", "thkcello", "x", "i", "y", "j", "z", "lev")
		areas := fx.files["areacello.nc"]
		fx.replace("areacello.nc", map[string]*file{"areacello_Ofx_M_historical_r1i1p1f1_gn.nc": areas})
		delete(fx.files, outputName)
		for _, name := range names {
			fx.Output.Var(name).Set("_FillValue", 1e20).Set("cell_methods", "area: mean where sea time: mean")
			for n, dates := range []string{"20010101-20010102", "20010103-20010104"} {
				half := fx.Output.Slice("time", 2*n, 2*n+2).Keep(name)
				fx.files[name+"_Oday_M_historical_r1i1p1f1_gn_"+dates+".nc"] = half
			}
		}
	}
}

// addVolumes adds volcello to the output.
func addVolumes(fx *fixture) {
	e3t := fx.Output.Var("e3t")
	volumes := fx.Output.Add("volcello", e3t.Dims, e3t.Values...).Set("units", "m3").Values
	for n := range volumes {
		column := n % fx.Columns()
		volumes[n] *= fx.Mesh.Var("e1t").Values[column] * fx.Mesh.Var("e2t").Values[column]
	}
	fx.tolerance = 1e-15
}

// addBigThetao moves the right temperature to bigthetao, and makes thetao one degree warmer.
func addBigThetao(fx *fixture) {
	thetao := fx.Output.Var("thetao")
	fx.Output.Add("bigthetao", thetao.Dims, thetao.Values...)
	fx.SetLand(1e20, "bigthetao")
	thetao.Map(func(x float64) float64 { return x + 1 })
}

// asMITgcm gives the run MITgcm's names and a grid.nc, in which cells are open by a quarter up to a whole.
func asMITgcm(fx *fixture) {
	profile := fx.useProfile()
	fraction := fx.Mesh.Var("tmask").Retype(fx.Mesh.Var("e1t").Type)
	for n := range fraction.Values {
		fraction.Values[n] *= float64(1+n%4) / 4
		fx.Mesh.Var("e3t_0").Values[n] *= fraction.Values[n]
	}
	fx.dropThickness()
	fx.dropMesh()
	heights := fx.Output.Var("z").Map(func(depth float64) float64 { return -depth })
	grid := fx.files["areacello.nc"].Rename("areacello", "rA")
	grid.Add("hFacC", fraction.Dims, fraction.Values...)
	grid.Add("drF", dims{fx.Z}, profile...)
	grid.Add("z", dims{fx.Z}, heights.Values...).Set("units", "m")
	fx.Output.Rename("thetao", "THETA", "so", "SALT", "z", "Z", "x", "XC", "y", "YC")
	fx.replace("areacello.nc", map[string]*file{"grid.nc": grid.Rename("z", "Z")})
}

// asMOM6 gives the run MOM6's names, with the areas in ocean_static.nc.
func asMOM6(fx *fixture) {
	fx.dropMesh()
	static := fx.files["areacello.nc"].Rename("x", "xh", "y", "yh")
	fx.replace("areacello.nc", map[string]*file{"ocean_static.nc": static})
	fx.Output.Rename("thetao", "temp", "so", "salt", "e3t", "h", "x", "xh", "y", "yh", "z", "zl")
	fx.replace(outputName, map[string]*file{"ocean_daily.nc": fx.Output})
}

// asMOM6WithValuesOnLand makes every level of a wet column wet. Only a 2-D mask then shows the land.
func asMOM6WithValuesOnLand(fx *fixture) {
	mask := fx.Mesh.Var("tmask").Values
	wetColumns := make([]float64, fx.Columns())
	for n, wet := range mask {
		column := n % fx.Columns()
		wetColumns[column] = max(wetColumns[column], wet)
	}
	fx.SetLand(35, "thetao", "so")
	copy(mask, slices.Repeat(wetColumns, fx.Nz))
	fx.recomputeWant()
	asMOM6(fx)
	static := fx.files["ocean_static.nc"]
	static.Add("wet", static.Var("areacello").Dims, wetColumns...)
}

func TestOtherModelsGiveTheirContents(t *testing.T) {
	addFixedThickness := func(fx *fixture) {
		thickness := fx.Mesh.Copy().Drop("e1t", "e2t", "tmask").Rename("e3t_0", "thkcello")
		fx.files["thkcello_Ofx_M_historical_r1i1p1f1_gn.nc"] = thickness
	}
	runCases(t, []readingCase{
		{
			name: "CMIP6 thkcello", change: asCMIP("thetao", "so", "thkcello"),
			warnings: []string{defaultConstants},
		},
		{
			name:     "CMIP6 volcello",
			change:   inOrder(addVolumes, asCMIP("thetao", "so", "volcello")),
			warnings: []string{defaultConstants},
		},
		{
			name:     "CMIP6 bigthetao beside thetao",
			change:   inOrder(addBigThetao, asCMIP("thetao", "bigthetao", "so", "thkcello")),
			warnings: []string{defaultConstants},
		},
		{
			name:     "CMIP6 fixed thkcello",
			change:   inOrder((*fixture).useRestThickness, asCMIP("thetao", "so"), addFixedThickness),
			warnings: []string{defaultConstants, fixedThickness},
		},
		{name: "CMIP6 with no thickness", change: asCMIP("thetao", "so"), refusal: "no cell thickness .*thkcello"},
		{
			name: "CMIP6 less one file",
			change: inOrder(
				asCMIP("thetao", "so", "thkcello"),
				dropFile("thkcello_Oday_M_historical_r1i1p1f1_gn_20010103-20010104.nc"),
			),
			refusal: "variable thkcello is missing for 2001-01-03T12",
		},
		{
			name:    "a hole in the first record",
			change:  inOrder(setWetCell("thetao", 0, 1e20), setWetCell("so", 0, 1e20), dropMesh),
			refusal: "i=9, j=7, k=2 .*holds a fill value, though",
		},
		{
			name:     "MOM6",
			change:   inOrder(func(fx *fixture) { fx.SetLand(-1e34, "thetao", "so", "e3t") }, asMOM6),
			warnings: []string{defaultConstants, noMask},
		},
		{
			name: "MOM6 with values on land", change: asMOM6WithValuesOnLand,
			warnings: []string{defaultConstants, noMask},
		},
		{name: "MITgcm", change: asMITgcm, warnings: []string{defaultConstants, fixedThickness}},
		{
			name: "MITgcm upside down",
			change: inOrder(asMITgcm, func(fx *fixture) {
				fx.files["grid.nc"] = upsideDown(fx.files["grid.nc"], "Z")
				fx.files[outputName] = upsideDown(fx.Output, "Z")
			}),
			warnings: []string{defaultConstants, fixedThickness},
		},
		{
			name:    "MITgcm with no hFacC",
			change:  inOrder(asMITgcm, func(fx *fixture) { fx.files["grid.nc"].Drop("hFacC") }),
			refusal: "variable hFacC is missing",
		},
	})
}

// uniformSea returns water of 4 degC and 35 psu at the depths 5 and 25 m. The bounds of those depths may be nil.
func uniformSea(lon, lat, depthBounds []float64) *file {
	f := testfiles.New()
	axes := dims{{Name: "depth", Len: 2}, {Name: "lat", Len: len(lat)}, {Name: "lon", Len: len(lon)}}
	depth := f.Add("depth", axes[:1], 5, 25).Set("units", "m")
	if depthBounds != nil {
		f.Add("depth_bnds", dims{axes[0], {Name: "two", Len: 2}}, depthBounds...)
		depth.Set("bounds", "depth_bnds")
	}
	f.Add("lat", axes[1:2], lat...)
	f.Add("lon", axes[2:], lon...)
	f.Add("thetao", axes, 4)
	f.Add("so", axes, 35)
	return f
}

func TestRegularGridsHaveTheAreaOfTheSphere(t *testing.T) {
	const sphere = 4 * math.Pi * 6371e3 * 6371e3 // [m2]
	for _, c := range []struct {
		name                  string
		lon, lat, depthBounds []float64
		shareOfSphere         float64
		depth                 float64 // of the water [m]
		furtherWarnings       []string
	}{
		{name: "globe", lon: []float64{45, 135, 225, 315}, lat: []float64{-60, 0, 60}, shareOfSphere: 1, depth: 35},
		{
			name: "points on the poles", lon: []float64{0, 90, 180, 270}, lat: []float64{90, 0, -90},
			depthBounds: []float64{0, 10, 10, 40}, shareOfSphere: 1, depth: 40,
		},
		{
			name: "first longitude repeated", lon: []float64{0, 90, 180, 270, 360}, lat: []float64{-45, 45},
			shareOfSphere: 1, depth: 35, furtherWarnings: []string{"repeats its first longitudes"},
		},
		{
			name: "across the date line", lon: []float64{150, -150}, lat: []float64{7.5, 22.5},
			shareOfSphere: 1.0 / 3 / 4, depth: 35,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := audittest.Run(t, "", writeAlone(t, uniformSea(c.lon, c.lat, c.depthBounds)))
			area := sphere * c.shareOfSphere
			volume := area * c.depth
			want := []testfiles.Integrals{{Volume: volume, Heat: 4 * volume, Salt: 35 * volume}}
			audittest.Holds(t, result.Records, want, 1e-14)
			if got := result.Records[0].Values[audit.KeyArea]; !testfiles.Near(got, area, 1e-14) {
				t.Errorf("the area is %g, want %g", got, area)
			}
			const derived = ", so they are derived"
			warnings := []string{"areas" + derived, "thicknesses" + derived, noMask, defaultConstants}
			audittest.Warned(t, result.Warnings, append(warnings, c.furtherWarnings...)...)
		})
	}
}
