package cf

import (
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The units in which fluxes are stored.
var (
	HeatFluxUnits = field.NewUnitTable("W m-2", map[float64]string{
		1:     "w/m2 wm-2 watt/m2 watts/m2 wattmeter-2" + field.PerAreaAndSecond("j"),
		0.001: "mw/m2 mwm-2",
	})
	SaltFluxUnits = field.NewUnitTable("g m-2 s-1", map[float64]string{
		1:    field.PerAreaAndSecond("g psu pss 1e-3 0001 kg1e-3 1e-3kg kgpsu psukg kgpss kg0001"),
		1000: field.PerAreaAndSecond("kg"),
	})
	WaterFluxUnits = field.NewUnitTable("kg m-2 s-1", map[float64]string{
		1:           field.PerAreaAndSecond("kg") + " mm/s",
		1.0 / 86400: "mm/day mm/d mmday-1 mmd-1 kg/m2/day",
	})
	HeatTransportUnits  = field.NewUnitTable("W", map[float64]string{1: "w watt watts j/s", 1e12: "tw", 1e15: "pw"})
	WaterTransportUnits = field.NewUnitTable("m3 s-1", map[float64]string{1: "m3/s m3s-1", 1e6: "sv"})
	SaltTransportUnits  = field.NewUnitTable("g s-1", map[float64]string{
		1:    "g/s gs-1 1e-3kg/s 0001kg/s psukg/s",
		1000: "kg/s kgs-1",
	})
)

// zeroCelsius is 0 degC in kelvin.
const zeroCelsius = 273.15

// These labels are in their normal spelling.
var (
	kelvinLabels       = strings.Fields("k kelvin kelvins degk degreek degreesk degreekelvin degreeskelvin")
	fahrenheitLabels   = strings.Fields("f degf degreesf")
	massFractionLabels = strings.Fields("kg/kg kgkg-1 g/g gram/gram 1")
)

// temperatureInCelsius checks the label against a sample of the values, since kelvin is not reliably labelled.
func temperatureInCelsius(o *assemble.Output, f field.Field) (field.Field, error) {
	label := o.In.Names.Units(ocean.Temperature, f.Var)
	normal := field.NormalUnits(label)
	if strings.Contains(normal, "fahr") || slices.Contains(fahrenheitLabels, normal) {
		return f, f.Var.Errorf("it is in %s; convert it to degC or K", label)
	}
	isKelvin := slices.Contains(kelvinLabels, normal)
	if o.In.Names.GivenUnits(ocean.Temperature) == "" {
		typical, err := o.TypicalValue(f)
		looksLikeKelvin := typical > 200 && typical < 350
		switch {
		case err != nil:
			return f, err
		case !looksLikeKelvin && math.Abs(typical) > 90 && !o.Series.Mesh.Native:
			return f, implausible(f, ocean.Temperature, typical, "degC")
		case !isKelvin && looksLikeKelvin:
			isKelvin = true
			o.In.Warn("%s: variable %s is labelled %q, but its values (such as %.1f) are in kelvin, and are read as "+
				"kelvin; if that is wrong, give its units in the settings (variables: {temperature: {units: degC}})",
				f.Path(), f.Name(), label, typical)
		case isKelvin && math.Abs(typical) < 100:
			isKelvin = false
			o.In.Warn("%s: variable %s is labelled %q, but its values (such as %.1f) are in Celsius, not kelvin, "+
				"and are read as Celsius; if that is wrong, give its units in the settings "+
				"(variables: {temperature: {units: K}})", f.Path(), f.Name(), label, typical)
		}
	}
	if isKelvin {
		o.Series.Choices.Add("units", "%s is in kelvin, so 273.15 is taken off", f.Name())
		f.Shift = -zeroCelsius
	}
	return f, nil
}

// implausible is the error for a tracer whose usual values no sea has.
func implausible(f field.Field, role assemble.Role, typical float64, usualUnits string) error {
	return f.Var.Errorf("its values (such as %.6g) are no %s in any known units, "+
		"so it may have lost its scale_factor; restore that or, to sum the values as they are, "+
		"give their units in the settings (variables: {%[2]s: {units: %s}})", typical, role, usualUnits)
}

// seaFraction holds the salinities of the open sea, as mass fractions.
var seaFraction = ocean.Range{Least: 0.02, Most: 0.05}

// salinityInGramsPerKilogram believes the values before the label, since archives label fractions as psu, and
// practical salinity as "1". A model's own output is only a fraction if it says so, as it may be of a lake.
func salinityInGramsPerKilogram(o *assemble.Output, f field.Field) (field.Field, error) {
	label := field.NormalUnits(o.In.Names.Units(ocean.Salinity, f.Var))
	set, saysFraction := o.TracerRecords[0].Set, slices.Contains(massFractionLabels, label)
	isModelsOwn := o.Series.Mesh.Native || set.Recognised && !set.Archived
	if isBelieved := isModelsOwn || o.In.Names.GivenUnits(ocean.Salinity) != ""; isBelieved && !saysFraction {
		return f, nil
	}
	typical, err := o.TypicalValue(f)
	const overrule = "if the water is that fresh, say so in the settings (variables: {salinity: {units: psu}})"
	switch {
	case err != nil:
		return f, err
	case math.Abs(typical) > 400:
		return f, implausible(f, ocean.Salinity, typical, "psu")
	case seaFraction.Contains(typical) || typical < seaFraction.Most && saysFraction && label != "1":
		o.In.Warn("%s: variable %s is a mass fraction (such as %.4f), and is multiplied by 1000; %s",
			f.Path(), f.Name(), typical, overrule)
		f.Factor = 1000
	case typical > 0 && typical <= seaFraction.Least:
		o.In.Warn("%s: variable %s (such as %.4f) is read as fresh water, in g/kg; "+
			"if it is a mass fraction, say so in the settings (variables: {salinity: {units: kg/kg}})",
			f.Path(), f.Name(), typical)
	}
	o.Series.Mesh.IsSalty = o.Series.Mesh.IsSalty || typical*f.Factor > 1
	return f, nil
}
