package reading_test

import (
	"math"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// withoutMesh leaves cell areas as all that is known of the grid.
func (s *scene) withoutMesh() {
	areas := testfiles.New()
	area := areas.Add("areacello", s.flat(), s.Mesh.Var("e1t").Values...).Set("units", "m2")
	for n, e2t := range s.Mesh.Var("e2t").Values {
		area.Values[n] *= e2t
	}
	s.replace(meshName, map[string]*file{"areacello.nc": areas})
}

func TestEveryKindOfFillIsLandOrAnError(t *testing.T) {
	for _, kind := range []struct {
		name, attr string
		stored     store.Type
		value      float64
		onlyLand   bool // on a wet cell, it could be a value
	}{
		{"NaN", "", store.Float32, math.NaN(), false},
		{"infinity", "", store.Float64, math.Inf(-1), false},
		{"declared 1e20", "_FillValue", store.Float32, 1e20, false},
		{"undeclared 1e20", "", store.Float64, 1e20, false},
		{"default", "", store.Float32, store.Float32.DefaultFill(), false},
		{"undeclared -9999", "", store.Float32, -9999, false},
		{"declared and small", "_FillValue", store.Float64, -9.99, false},
		{"missing_value of a wider type", "missing_value", store.Float32, -9.99, false},
		{"undeclared -99", "", store.Float32, -99, true},
		{"zero", "", store.Float32, 0, true},
	} {
		fill := func(s *scene) {
			s.SetLand(kind.value, "thetao", "so", "e3t")
			for _, name := range []string{"thetao", "so", "e3t"} {
				if v := s.Output.Var(name).Retype(kind.stored); kind.attr != "" {
					v.Set(kind.attr, kind.value)
				}
			}
		}
		traps := []trap{
			{name: kind.name + " on land", set: fill},
			{name: kind.name + " as the mask", set: func(s *scene) { fill(s); s.withoutMesh() }, warns: warns(noMask)},
		}
		for _, name := range []string{"thetao", "so", "e3t"} {
			if !kind.onlyLand {
				traps = append(traps, trap{
					name: kind.name + " in wet " + name, set: func(s *scene) { *s.Output.Var(name).At(2, wetK, wetJ, wetI) = kind.value; fill(s) },
					refusal: outputName + ": variable " + name + ": the wet cell i=9, j=7, k=2 of record 3 holds .*; check that the mesh",
				})
			}
		}
		spring(t, traps)
	}
}

// pack stores a variable as integers. It leaves the unpacked values in plain.
func pack(v, plain *testfiles.Var, as store.Type, scale, offset, fill float64) {
	v.Set("scale_factor", scale).Set("add_offset", offset).Set("_FillValue", fill).Type = as
	for n, x := range v.Values {
		if v.Values[n] = fill; x != 0 {
			v.Values[n] = math.Round((x - offset) / scale)
			plain.Values[n] = float64(v.Values[n]*scale) + offset
		}
	}
}

func TestPackedFilesUseTheirOwnScale(t *testing.T) {
	packed := func(as store.Type, fill float64) func(*scene) {
		return func(s *scene) {
			delete(s.files, outputName)
			for n, name := range []string{"d.nc", "c.nc", "b.nc", "a.nc"} {
				s.files[name] = s.Output.Slice("time", n, n+1)
				for _, tracer := range []string{"thetao", "so"} {
					plain := &testfiles.Var{Values: s.Output.Var(tracer).Values[n*s.Cells():]}
					pack(s.files[name].Var(tracer), plain, as, 0.001*float64(n+1), 20+float64(n), fill)
				}
			}
			s.settle()
		}
	}
	spring(t, []trap{
		{name: "shorts", set: packed(store.Int16, -32767)},
		{name: "ints whose fill is the mask", set: func(s *scene) { packed(store.Int32, -2147483647)(s); s.withoutMesh() }, warns: warns(noMask)},
		{name: "unsigned", set: func(s *scene) {
			v := s.Output.Var("so").Map(func(x float64) float64 { return math.Round(x*1024) / 1024 })
			s.settle()
			v.Map(func(x float64) float64 { return float64(int16(uint16(x * 1024))) }).Retype(store.Int16).Set("scale_factor", 1.0/1024).Set("_Unsigned", "true")
		}},
		{name: "fill in the water", refusal: "a.nc: variable so: the wet cell i=9, j=7, k=2 holds NaN or a fill", set: func(s *scene) {
			packed(store.Int16, -32000)(s)
			*s.files["a.nc"].Var("so").At(0, wetK, wetJ, wetI) = -32000
		}},
		{name: "scale as text", set: func(s *scene) { s.Output.Var("so").Set("scale_factor", "0.01") }, refusal: "variable so: its scale_factor is the text"},
		{name: "scale of zero", set: func(s *scene) { s.Output.Var("so").Set("scale_factor", 0.0) }, refusal: "variable so: its scale_factor .* unusable"},
	})
}

func TestUnitsAreConvertedOrQuestioned(t *testing.T) {
	stored := func(name, units string, factor, shift float64) func(*scene) {
		return func(s *scene) {
			s.Output.Var(name).Set("units", units).Map(func(x float64) float64 { return x*factor + shift })
			s.SetLand(0, name)
			s.share = 1e-14
		}
	}
	spring(t, []trap{
		{name: "K", set: stored("thetao", "K", 1, 273.15)},
		{name: "degrees K", set: stored("thetao", "degrees K", 1, 273.15)},
		{name: "kelvin labelled Celsius", set: stored("thetao", "degC", 1, 273.15), warns: warns(`labelled "degC".* in kelvin`)},
		{name: "Celsius labelled kelvin", set: stored("thetao", "K", 1, 0), warns: warns("in Celsius, not kelvin")},
		{name: "kelvin by the settings", set: stored("thetao", "degC", 1, 273.15), settings: "variables: {temperature: {units: K}}"},
		{name: "Fahrenheit", set: stored("thetao", "degF", 1.8, 32), refusal: "variable thetao: it is in degF"},
		{name: "mass fraction", set: stored("so", "kg/kg", 0.001, 0), warns: warns("mass fraction")},
		{name: "practical salinity labelled 1", set: stored("so", "1", 1, 0)},
		{name: "centimetres", set: stored("e3t", "cm", 100, 0)},
		{name: "pressure thickness", set: stored("e3t", "Pa", 1e4, 0), refusal: `variable e3t: its units "Pa" .*thickness: \{units: m\}`},
		{name: "one file in kelvin", refusal: "b.nc: variable thetao: it averages", set: func(s *scene) {
			first := s.Output.Slice("time", 0, 2)
			stored("thetao", "degC", 1, 273.15)(s)
			s.replace(outputName, map[string]*file{"a.nc": first, "b.nc": s.Output.Slice("time", 2, 4)})
		}},
		{name: "blown up", warns: warns("i=9, j=7, k=2 of record 2 holds 5000, which no ocean does"), set: func(s *scene) {
			*s.Output.Var("thetao").At(1, wetK, wetJ, wetI) = 5000
			s.settle()
		}},
		{name: "small undeclared fill", warns: warns("i=9, j=7, k=2 of record 2 holds -99, which no ocean does"), set: func(s *scene) {
			*s.Output.Var("thetao").At(1, wetK, wetJ, wetI) = -99
			s.settle()
		}},
		{name: "a record of zeros", warns: warns("are 0 all through a record"), set: func(s *scene) {
			clear(s.Output.Var("thetao").Values[s.Cells():][:s.Cells()])
			clear(s.Output.Var("so").Values[s.Cells():][:s.Cells()])
			s.settle()
		}},
	})
}

func TestIOIPSLTracersAreNotWeightedTwice(t *testing.T) {
	ioipsl := func(weighted bool) func(*scene) {
		return func(s *scene) {
			for _, name := range []string{"thetao", "so", "e3t"} {
				v := s.Output.Var(name).Set("online_operation", "inst(x)").Set("interval_write", 86400.0)
				for n, e3t := range s.Output.Var("e3t").Values {
					if weighted && name != "e3t" {
						v.Values[n] *= e3t
					}
				}
			}
			s.Output.Rename("thetao", "votemper", "so", "vosaline", "e3t", "vovvle3t")
		}
	}
	brackish := func(s *scene) {
		s.Output.Var("so").Map(func(x float64) float64 { return x / 4 })
		s.Output.Var("e3t").Map(func(float64) float64 { return 4 })
		s.settle()
		ioipsl(true)(s)
	}
	spring(t, []trap{
		{name: "as written", set: ioipsl(true), warns: warns("multiplied by the thickness")},
		{name: "divided since", set: ioipsl(false), warns: warns("looks like a plain salinity")},
		{name: "brackish", set: brackish, settings: "variables: {salinity: {units: psu m}}", warns: warns("multiplied by the thickness")},
	})
}

func TestNamesComeFromSettingsThenTableThenLabels(t *testing.T) {
	decoy := func(name string) func(*scene) {
		return func(s *scene) { s.Output.Add(name, s.Output.Var("so").Dims, 7) }
	}
	foreign := func(s *scene) { s.Output.Rename("thetao", "TT", "so", "SS", "e3t", "DZ") }
	spring(t, []trap{
		{name: "mapped", set: foreign, settings: "variables: {temperature: TT, salinity: SS, thickness: DZ}"},
		{name: "unmapped", set: foreign, refusal: `no output with 3-D temperature.*variables: \{temperature: NAME\}`},
		{name: "mapping beats the table", set: func(s *scene) { s.Output.Rename("thetao", "TT"); decoy("toce")(s) }, settings: "variables: {temperature: TT}"},
		{name: "conservative beats potential", set: func(s *scene) { s.Output.Rename("thetao", "bigthetao"); decoy("thetao")(s) }},
		{name: "standard name", set: func(s *scene) {
			s.Output.Rename("thetao", "TT").Var("TT").Set("standard_name", "sea_water_temperature")
		}},
		{name: "a maximum is no state", set: func(s *scene) { decoy("toce")(s); s.Output.Var("toce").Set("cell_methods", "time: maximum") }},
		{name: "mistyped tracer", set: func(*scene) {}, settings: "variables: {temperature: theta}", refusal: `variable theta\) is missing`},
		{name: "mistyped area", set: func(*scene) {}, settings: "variables: {area: areas}", refusal: "variable areas, which the settings give"},
		{name: "mistyped mask", set: (*scene).withoutMesh, settings: "variables: {mask: lsm}", refusal: "variable lsm, which the settings give"},
		{name: "mistyped thickness", set: (*scene).fixThickness, settings: "variables: {thickness: dz}", warns: warns("no variable dz", fixedThickness)},
		{name: "mistyped quantity", set: func(*scene) {}, settings: "variables: {temprature: TT}", refusal: `"temprature".*temperature`},
	})
}

func TestAStreamMayLackATracer(t *testing.T) {
	s := usualScene()
	s.Output.Drop("so")
	for n := range s.want {
		s.want[n].Salt = 0
	}
	r := audittest.Run(t, "", s.write(t))
	audittest.Holds(t, r.Records, s.want, 0)
	audittest.Warned(t, r.Warnings, "no 3-D salinity")
	if _, given := r.Records[0].Values["salt_kg"]; given {
		t.Error("there is a salt content")
	}
}

func TestContentsSurviveCancellation(t *testing.T) {
	s := usualScene()
	// Each column's first two wet cells nearly cancel, which defeats a plain sum.
	mask, temperature, e3t := s.Mesh.Var("tmask").Values, s.Output.Var("thetao").Values, s.Output.Var("e3t").Values
	for n := range temperature {
		temperature[n] *= 1e-9 / 3
		if below := n + s.Columns(); n%s.Cells() < s.Columns() && !slices.Contains([]float64{mask[n%s.Cells()], mask[below%s.Cells()]}, 0) {
			temperature[n], temperature[below] = 20.0/3, -20.0/3*e3t[n]/e3t[below]/(1e-9/3)
		}
	}
	s.settle()
	audittest.Holds(t, audittest.Run(t, "", s.write(t)).Records, s.want, 0)
}
