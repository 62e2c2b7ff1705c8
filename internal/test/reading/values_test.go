package reading_test

import (
	"math"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestEveryKindOfFillIsLandOrAnError(t *testing.T) {
	variables := []string{"thetao", "so", "e3t"}
	for _, kind := range []struct {
		name       string
		declaredBy string // the attribute that gives the value, if any
		storedAs   store.Type
		value      float64
		onlyOnLand bool // whether it could be a true value in a wet cell
	}{
		{name: "NaN", storedAs: store.Float32, value: math.NaN()},
		{name: "infinity", storedAs: store.Float64, value: math.Inf(-1)},
		{name: "declared 1e20", declaredBy: "_FillValue", storedAs: store.Float32, value: 1e20},
		{name: "undeclared 1e20", storedAs: store.Float64, value: 1e20},
		{name: "default", storedAs: store.Float32, value: store.Float32.DefaultFill()},
		{name: "undeclared -9999", storedAs: store.Float32, value: -9999},
		{name: "declared and small", declaredBy: "_FillValue", storedAs: store.Float64, value: -9.99},
		{name: "missing_value of a wider type", declaredBy: "missing_value", storedAs: store.Float32, value: -9.99},
		{name: "undeclared -99", storedAs: store.Float32, value: -99, onlyOnLand: true},
		{name: "zero", storedAs: store.Float32, value: 0, onlyOnLand: true},
	} {
		fillLand := func(fx *fixture) {
			fx.SetLand(kind.value, variables...)
			for _, name := range variables {
				v := fx.Output.Var(name).Retype(kind.storedAs)
				if kind.declaredBy != "" {
					v.Set(kind.declaredBy, kind.value)
				}
			}
		}
		runCases(t, []readingCase{
			{name: kind.name + " on land", change: fillLand},
			{name: kind.name + " as the mask", change: inOrder(fillLand, dropMesh), warnings: []string{noMask}},
		})
		if kind.onlyOnLand {
			continue
		}
		for _, name := range variables {
			runCases(t, []readingCase{{
				name:   kind.name + " in wet " + name,
				change: inOrder(setWetCell(name, 2, kind.value), fillLand),
				refusal: outputName + ": variable " + name +
					": the wet cell i=9, j=7, k=2 of record 3 holds .*; check that the mesh",
			}})
		}
	}
}

// pack stores a variable as integers, with the fill value in place of 0. It writes the values that
// the integers stand for into unpacked.
func pack(v *testfiles.Var, unpacked []float64, as store.Type, scale, offset, fill float64) {
	v.Set("scale_factor", scale).Set("add_offset", offset).Set("_FillValue", fill)
	v.Type = as
	for n, x := range v.Values {
		if x == 0 {
			v.Values[n] = fill
			continue
		}
		v.Values[n] = math.Round((x - offset) / scale)
		unpacked[n] = float64(v.Values[n]*scale) + offset
	}
}

// packEachRecord puts each record in a file of its own, whose tracers have their own scale and offset.
func packEachRecord(as store.Type, fill float64) change {
	return func(fx *fixture) {
		delete(fx.files, outputName)
		for n, name := range []string{"d.nc", "c.nc", "b.nc", "a.nc"} {
			fx.files[name] = fx.Output.Slice("time", n, n+1)
			scale, offset := 0.001*float64(n+1), 20+float64(n)
			for _, tracer := range []string{"thetao", "so"} {
				unpacked := fx.Output.Var(tracer).Values[n*fx.Cells():]
				pack(fx.files[name].Var(tracer), unpacked, as, scale, offset, fill)
			}
		}
		fx.recomputeWant()
	}
}

// packSalinityUnsigned stores the salinity in signed shorts, and marks them as unsigned.
func packSalinityUnsigned(fx *fixture) {
	salinity := fx.Output.Var("so")
	salinity.Map(func(x float64) float64 { return math.Round(x*1024) / 1024 })
	fx.recomputeWant()
	salinity.Map(func(x float64) float64 { return float64(int16(uint16(x * 1024))) })
	salinity.Retype(store.Int16).Set("scale_factor", 1.0/1024).Set("_Unsigned", "true")
}

func TestPackedFilesUseTheirOwnScale(t *testing.T) {
	runCases(t, []readingCase{
		{name: "shorts", change: packEachRecord(store.Int16, -32767)},
		{
			name:     "ints whose fill is the mask",
			change:   inOrder(packEachRecord(store.Int32, -2147483647), dropMesh),
			warnings: []string{noMask},
		},
		{name: "unsigned", change: packSalinityUnsigned},
		{
			name: "fill in the water",
			change: inOrder(packEachRecord(store.Int16, -32000), func(fx *fixture) {
				*fx.files["a.nc"].Var("so").At(0, wetK, wetJ, wetI) = -32000
			}),
			refusal: "a.nc: variable so: the wet cell i=9, j=7, k=2 holds NaN or a fill",
		},
		{
			name:    "scale as text",
			change:  setAttr("so", "scale_factor", "0.01"),
			refusal: "variable so: its scale_factor is the text",
		},
		{
			name:    "scale of zero",
			change:  setAttr("so", "scale_factor", 0.0),
			refusal: "variable so: its scale_factor .* unusable",
		},
	})
}

// convert stores x*factor + shift in the wet cells of a variable, and labels it with some units.
func convert(name, label string, factor, shift float64) change {
	return func(fx *fixture) {
		fx.Output.Var(name).Set("units", label).Map(func(x float64) float64 { return x*factor + shift })
		fx.SetLand(0, name)
		fx.tolerance = 1e-14
	}
}

func TestUnitsAreConvertedOrQuestioned(t *testing.T) {
	kelvinLabelledCelsius := convert("thetao", "degC", 1, 273.15)
	runCases(t, []readingCase{
		{name: "K", change: convert("thetao", "K", 1, 273.15)},
		{name: "degrees K", change: convert("thetao", "degrees K", 1, 273.15)},
		{
			name:     "kelvin labelled Celsius",
			change:   kelvinLabelledCelsius,
			warnings: []string{`labelled "degC".* in kelvin`},
		},
		{
			name:     "Celsius labelled kelvin",
			change:   convert("thetao", "K", 1, 0),
			warnings: []string{"in Celsius, not kelvin"},
		},
		{
			name:     "kelvin by the settings",
			change:   kelvinLabelledCelsius,
			settings: "variables: {temperature: {units: K}}",
		},
		{name: "Fahrenheit", change: convert("thetao", "degF", 1.8, 32), refusal: "variable thetao: it is in degF"},
		{name: "mass fraction", change: convert("so", "kg/kg", 0.001, 0), warnings: []string{"mass fraction"}},
		{name: "practical salinity labelled 1", change: convert("so", "1", 1, 0)},
		{name: "centimetres", change: convert("e3t", "cm", 100, 0)},
		{
			name:    "pressure thickness",
			change:  convert("e3t", "Pa", 1e4, 0),
			refusal: `variable e3t: its units "Pa" .*thickness: \{units: m\}`,
		},
		{
			name: "one file in kelvin",
			change: func(fx *fixture) {
				inCelsius := fx.Output.Slice("time", 0, 2)
				kelvinLabelledCelsius(fx)
				fx.replace(outputName, map[string]*file{"a.nc": inCelsius, "b.nc": fx.Output.Slice("time", 2, 4)})
			},
			refusal: "b.nc: variable thetao: it averages",
		},
		{
			name:     "blown up",
			change:   inOrder(setWetCell("thetao", 1, 5000), recomputeWant),
			warnings: []string{"i=9, j=7, k=2 of record 2 holds 5000, which no ocean does"},
		},
		{
			name:     "small undeclared fill",
			change:   inOrder(setWetCell("thetao", 1, -99), recomputeWant),
			warnings: []string{"i=9, j=7, k=2 of record 2 holds -99, which no ocean does"},
		},
		{
			name: "a record of zeros",
			change: func(fx *fixture) {
				clear(fx.Output.Var("thetao").Values[fx.Cells():][:fx.Cells()])
				clear(fx.Output.Var("so").Values[fx.Cells():][:fx.Cells()])
				fx.recomputeWant()
			},
			warnings: []string{"are 0 all through a record"},
		},
	})
}

func TestIOIPSLTracersAreNotWeightedTwice(t *testing.T) {
	multiplyByThickness := func(fx *fixture) {
		for _, name := range []string{"thetao", "so"} {
			for n, thickness := range fx.Output.Var("e3t").Values {
				fx.Output.Var(name).Values[n] *= thickness
			}
		}
	}
	labelAsIOIPSL := func(fx *fixture) {
		for _, name := range []string{"thetao", "so", "e3t"} {
			fx.Output.Var(name).Set("online_operation", "inst(x)").Set("interval_write", 86400.0)
		}
		fx.Output.Rename("thetao", "votemper", "so", "vosaline", "e3t", "vovvle3t")
	}
	// The product of this salinity and this thickness looks like a plain salinity.
	makeBrackish := func(fx *fixture) {
		fx.Output.Var("so").Map(func(x float64) float64 { return x / 4 })
		fx.Output.Var("e3t").Map(func(float64) float64 { return 4 })
		fx.recomputeWant()
	}
	runCases(t, []readingCase{
		{name: "as written", change: inOrder(multiplyByThickness, labelAsIOIPSL)},
		{name: "divided since", change: labelAsIOIPSL, warnings: []string{"looks like a plain salinity"}},
		{
			name:     "brackish",
			change:   inOrder(makeBrackish, multiplyByThickness, labelAsIOIPSL),
			settings: "variables: {salinity: {units: psu m}}",
		},
	})
}

func TestNamesComeFromSettingsThenTableThenLabels(t *testing.T) {
	addWrongTemperature := func(name string) change {
		return func(fx *fixture) { fx.Output.Add(name, fx.Output.Var("so").Dims, 7) }
	}
	rename := func(pairs ...string) change {
		return func(fx *fixture) { fx.Output.Rename(pairs...) }
	}
	unknownNames := rename("thetao", "TT", "so", "SS", "e3t", "DZ")
	runCases(t, []readingCase{
		{name: "mapped", change: unknownNames, settings: "variables: {temperature: TT, salinity: SS, thickness: DZ}"},
		{
			name:    "unmapped",
			change:  unknownNames,
			refusal: `no output with 3-D temperature.*variables: \{temperature: NAME\}`,
		},
		{
			name:     "mapping beats the table",
			change:   inOrder(rename("thetao", "TT"), addWrongTemperature("toce")),
			settings: "variables: {temperature: TT}",
		},
		{
			name:   "conservative beats potential",
			change: inOrder(rename("thetao", "bigthetao"), addWrongTemperature("thetao")),
		},
		{
			name:   "standard name",
			change: inOrder(rename("thetao", "TT"), setAttr("TT", "standard_name", "sea_water_temperature")),
		},
		{
			name:   "a maximum is no state",
			change: inOrder(addWrongTemperature("toce"), setAttr("toce", "cell_methods", "time: maximum")),
		},
		{
			name: "mistyped tracer", change: noChange, settings: "variables: {temperature: theta}",
			refusal: `variable theta\) is missing`,
		},
		{
			name: "mistyped area", change: noChange, settings: "variables: {area: areas}",
			refusal: "variable areas, which the settings give",
		},
		{
			name: "mistyped mask", change: dropMesh, settings: "variables: {mask: lsm}",
			refusal: "variable lsm, which the settings give",
		},
		{
			name: "mistyped thickness", change: dropThickness, settings: "variables: {thickness: dz}",
			warnings: []string{"no variable dz", fixedThickness},
		},
		{
			name: "mistyped quantity", change: noChange, settings: "variables: {temprature: TT}",
			refusal: `"temprature".*temperature`,
		},
	})
}

func TestAStreamMayLackATracer(t *testing.T) {
	fx := usualFixture()
	fx.Output.Drop("so")
	for n := range fx.want {
		fx.want[n].Salt = 0
	}
	result := audittest.Run(t, "", fx.write(t))
	audittest.Holds(t, result.Records, fx.want, 0)
	audittest.Warned(t, result.Warnings, "no 3-D salinity")
	if _, given := result.Records[0].Values[audit.KeySalt]; given {
		t.Error("there is a salt content")
	}
}

// The heat of a column's first two cells nearly cancels, and all the rest is tiny. That defeats a plain sum.
func TestContentsSurviveCancellation(t *testing.T) {
	const shrink = 1e-9 / 3
	fx := usualFixture()
	mask := fx.Mesh.Var("tmask").Values
	temperature, thickness := fx.Output.Var("thetao").Values, fx.Output.Var("e3t").Values
	for n := range temperature {
		temperature[n] *= shrink
		cell, below := n%fx.Cells(), n+fx.Columns()
		if cell < fx.Columns() && mask[cell] != 0 && mask[cell+fx.Columns()] != 0 {
			temperature[n] = 20.0 / 3
			// The loop shrinks the cell below when it gets there.
			temperature[below] = -20.0 / 3 * thickness[n] / thickness[below] / shrink
		}
	}
	fx.recomputeWant()
	audittest.Holds(t, audittest.Run(t, "", fx.write(t)).Records, fx.want, 0)
}
