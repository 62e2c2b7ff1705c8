package reading_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// asCMIP puts each variable, and each half of the time, in a file of its own.
func (s *scene) asCMIP(names ...string) {
	s.withoutMesh()
	s.makeMeans()
	s.SetLand(1e20, "thetao", "so", "e3t")
	s.Output.Set("mip_era", "CMIP6").Rename("e3t", "thkcello", "x", "i", "y", "j", "z", "lev")
	s.replace("areacello.nc", map[string]*file{"areacello_Ofx_M_historical_r1i1p1f1_gn.nc": s.files["areacello.nc"]})
	delete(s.files, outputName)
	for _, name := range names {
		s.Output.Var(name).Set("_FillValue", 1e20).Set("cell_methods", "area: mean where sea time: mean")
		for n, dates := range []string{"20010101-20010102", "20010103-20010104"} {
			s.files[name+"_Oday_M_historical_r1i1p1f1_gn_"+dates+".nc"] = s.Output.Slice("time", 2*n, 2*n+2).Keep(name)
		}
	}
}

// addVolumes adds volcello to the output.
func (s *scene) addVolumes() {
	e3t := s.Output.Var("e3t")
	for n, v := 0, s.Output.Add("volcello", e3t.Dims, e3t.Values...).Set("units", "m3"); n < len(v.Values); n++ {
		v.Values[n] *= s.Mesh.Var("e1t").Values[n%s.Columns()] * s.Mesh.Var("e2t").Values[n%s.Columns()]
	}
	s.share = 1e-15
}

func TestOtherModelsGiveTheirContents(t *testing.T) {
	mitgcm := func(s *scene) *file {
		profile, fraction := s.useProfile(), s.Mesh.Var("tmask").Retype(s.Mesh.Var("e1t").Type)
		for n := range fraction.Values {
			fraction.Values[n] *= float64(1+n%4) / 4
			s.Mesh.Var("e3t_0").Values[n] *= fraction.Values[n]
		}
		s.fixThickness()
		s.withoutMesh()
		grid := s.files["areacello.nc"].Rename("areacello", "rA")
		grid.Add("hFacC", fraction.Dims, fraction.Values...)
		grid.Add("drF", dims{s.Z}, profile...)
		grid.Add("z", dims{s.Z}, s.Output.Var("z").Map(func(z float64) float64 { return -z }).Values...).Set("units", "m")
		s.Output.Rename("thetao", "THETA", "so", "SALT", "z", "Z", "x", "XC", "y", "YC")
		s.replace("areacello.nc", map[string]*file{"grid.nc": grid.Rename("z", "Z")})
		return grid
	}
	mom6 := func(s *scene) {
		s.withoutMesh()
		s.replace("areacello.nc", map[string]*file{"ocean_static.nc": s.files["areacello.nc"].Rename("x", "xh", "y", "yh")})
		s.replace(outputName, map[string]*file{"ocean_daily.nc": s.Output.Rename("thetao", "temp", "so", "salt", "e3t", "h", "x", "xh", "y", "yh", "z", "zl")})
	}
	spring(t, []trap{
		{name: "CMIP6 thkcello", set: func(s *scene) { s.asCMIP("thetao", "so", "thkcello") }, warns: warns(noMask)},
		{name: "CMIP6 volcello", set: func(s *scene) { s.addVolumes(); s.asCMIP("thetao", "so", "volcello") }, warns: warns(noMask)},
		{name: "CMIP6 bigthetao beside thetao", warns: warns(noMask), set: func(s *scene) {
			v := s.Output.Var("thetao")
			s.Output.Add("bigthetao", v.Dims, v.Values...)
			s.SetLand(1e20, "bigthetao")
			v.Map(func(x float64) float64 { return x + 1 })
			s.asCMIP("thetao", "bigthetao", "so", "thkcello")
		}},
		{name: "CMIP6 fixed thkcello", warns: warns(noMask, fixedThickness), set: func(s *scene) {
			s.Output.Var("e3t").Values = slices.Repeat(s.Mesh.Var("e3t_0").Values, s.T.Len)
			s.settle()
			s.asCMIP("thetao", "so")
			s.files["thkcello_Ofx_M_historical_r1i1p1f1_gn.nc"] = s.Mesh.Copy().Drop("e1t", "e2t", "tmask").Rename("e3t_0", "thkcello")
		}},
		{name: "CMIP6 with no thickness", set: func(s *scene) { s.asCMIP("thetao", "so") }, refusal: "no cell thickness .*thkcello"},
		{name: "CMIP6 less one file", refusal: "variable thkcello is missing for 2001-01-03T12", set: func(s *scene) {
			s.asCMIP("thetao", "so", "thkcello")
			delete(s.files, "thkcello_Oday_M_historical_r1i1p1f1_gn_20010103-20010104.nc")
		}},
		{name: "a hole in the first record", refusal: "i=9, j=7, k=2 .*holds a fill value, though", set: func(s *scene) {
			*s.Output.Var("thetao").At(0, wetK, wetJ, wetI), *s.Output.Var("so").At(0, wetK, wetJ, wetI) = 1e20, 1e20
			s.withoutMesh()
		}},
		{name: "MOM6", set: func(s *scene) { s.SetLand(-1e34, "thetao", "so", "e3t"); mom6(s) }, warns: warns(noMask)},
		{name: "MOM6 with values on land", warns: warns(noMask), set: func(s *scene) {
			wet, mask := make([]float64, s.Columns()), s.Mesh.Var("tmask").Values
			for n := range mask {
				wet[n%s.Columns()] = max(wet[n%s.Columns()], mask[n])
			}
			s.SetLand(35, "thetao", "so")
			copy(mask, slices.Repeat(wet, s.Nz))
			s.settle()
			mom6(s)
			s.files["ocean_static.nc"].Add("wet", s.files["ocean_static.nc"].Var("areacello").Dims, wet...)
		}},
		{name: "MITgcm", set: func(s *scene) { mitgcm(s) }, warns: warns(fixedThickness)},
		{name: "MITgcm upside down", warns: warns(fixedThickness), set: func(s *scene) {
			s.files["grid.nc"] = mitgcm(s).Take("Z", 5, 4, 3, 2, 1, 0)
			s.files[outputName] = s.Output.Take("Z", 5, 4, 3, 2, 1, 0)
		}},
		{name: "MITgcm with no hFacC", set: func(s *scene) { mitgcm(s).Drop("hFacC") }, refusal: "variable hFacC is missing"},
	})
}

func TestRegularGridsHaveTheAreaOfTheSphere(t *testing.T) {
	const sphere = 4 * math.Pi * 6371e3 * 6371e3
	for _, c := range []struct {
		name     string
		lon, lat []float64
		bounds   []float64 // of the depths 5 and 25
		share    float64   // of the sphere
		depth    float64
	}{
		{"globe", []float64{45, 135, 225, 315}, []float64{-60, 0, 60}, nil, 1, 35},
		{"points on the poles", []float64{0, 90, 180, 270}, []float64{90, 0, -90}, []float64{0, 10, 10, 40}, 1, 40},
		{"first longitude repeated", []float64{0, 90, 180, 270, 360}, []float64{-45, 45}, nil, 1, 35},
		{"across the date line", []float64{150, -150}, []float64{7.5, 22.5}, nil, 1.0 / 3 / 4, 35},
	} {
		t.Run(c.name, func(t *testing.T) {
			f, axes := testfiles.New(), dims{{Name: "depth", Len: 2}, {Name: "lat", Len: len(c.lat)}, {Name: "lon", Len: len(c.lon)}}
			if depth := f.Add("depth", axes[:1], 5, 25).Set("units", "m"); c.bounds != nil {
				f.Add("depth_bnds", dims{axes[0], {Name: "two", Len: 2}}, c.bounds...)
				depth.Set("bounds", "depth_bnds")
			}
			f.Add("lat", axes[1:2], c.lat...)
			f.Add("lon", axes[2:], c.lon...)
			f.Add("thetao", axes, 4)
			f.Add("so", axes, 35)
			r := audittest.Run(t, "", (&scene{files: map[string]*file{"product.nc": f}}).write(t))
			volume := sphere * c.share * c.depth
			audittest.Holds(t, r.Records, []testfiles.Integrals{{Volume: volume, Heat: 4 * volume, Salt: 35 * volume}}, 1e-14)
			if got := r.Records[0].Values[audit.KeyArea]; !testfiles.Near(got, sphere*c.share, 1e-14) {
				t.Errorf("the area is %g, want %g", got, sphere*c.share)
			}
			expected := warns("areas, so they are derived", "thicknesses, so they are derived", noMask)
			if len(c.lon) == 5 {
				expected = append(expected, "repeats its first longitudes")
			}
			audittest.Warned(t, r.Warnings, expected...)
		})
	}
}
