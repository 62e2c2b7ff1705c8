package model

import (
	"cmp"
	"math"
	"strings"
)

// zeroCelsius is 0 degC in kelvin.
const zeroCelsius = 273.15

// findUnits checks the tracers' labels against a sample of their values, since
// neither kelvin nor IOIPSL's weighting is reliably labelled.
func (a *assembler) findUnits() error {
	if err := a.findWeighting(); err != nil {
		return err
	}
	// Files with the same label are taken to be alike. If one is not, its mean
	// temperature gives it away later.
	shifts, factors := map[string]float64{}, map[string]float64{}
	for _, s := range a.States {
		for _, tracer := range []struct {
			field  *Field
			into   *float64
			known  map[string]float64
			decide func(Field) (float64, error)
		}{
			{&s.Temperature, &s.Temperature.shift, shifts, a.temperatureShift},
			{&s.Salinity, &s.Salinity.factor, factors, a.salinityFactor},
		} {
			if !tracer.field.Present() || s.Weighted {
				continue
			}
			label := tracer.field.v.units
			if _, seen := tracer.known[label]; !seen {
				x, err := tracer.decide(*tracer.field)
				if err != nil {
					return err
				}
				tracer.known[label] = x
			}
			*tracer.into = tracer.known[label]
		}
	}
	return nil
}

func (a *assembler) temperatureShift(f Field) (float64, error) {
	label := a.voc.units(roleTemperature, f.v)
	_, kelvin := kelvinUnits[squeeze(label)]
	if u := squeeze(label); strings.Contains(u, "fahr") || u == "degf" || u == "f" || u == "degreesf" {
		return 0, f.v.errorf("it is in %s; convert it to degC or K", label)
	}
	if a.settings.Variables[string(roleTemperature)].Units == "" {
		typical, err := a.typical(a.Mesh, f)
		if err != nil {
			return 0, err
		}
		switch looksKelvin := typical > 200 && typical < 350; {
		case looksKelvin && !kelvin:
			kelvin = true
			a.warn("%s: variable %s is labelled %q, but its values (such as %.1f) are in kelvin, and are read as kelvin; "+
				"to overrule that, set its units (variables: {temperature: {units: degC}})", f.Path(), f.Name(), label, typical)
		case kelvin && math.Abs(typical) < 100:
			kelvin = false
			a.warn("%s: variable %s is labelled %q, but its values (such as %.1f) are in Celsius, not kelvin, and are read as Celsius", f.Path(), f.Name(), label, typical)
		}
	}
	if !kelvin {
		return 0, nil
	}
	a.choose("units", "%s is in kelvin, so 273.15 is taken off", f.Name())
	return -zeroCelsius, nil
}

// salinityFactor looks at the values only if the label could mean a mass fraction.
func (a *assembler) salinityFactor(f Field) (float64, error) {
	label := squeeze(a.voc.units(roleSalinity, f.v))
	if label != "kg/kg" && label != "kgkg-1" && label != "g/g" && label != "gram/gram" && label != "1" {
		return 1, nil
	}
	typical, err := a.typical(a.Mesh, f)
	if err != nil || !(typical < 0.05) || label == "1" && typical < 0.02 {
		return 1, err
	}
	a.warn("%s: variable %s is a mass fraction (such as %.4f), and is multiplied by 1000", f.Path(), f.Name(), typical)
	return 1000, nil
}

// findWeighting detects IOIPSL's habit of writing T e3t and S e3t as T and S.
func (a *assembler) findWeighting() error {
	first := a.States[0]
	tracer := cmp.Or(first.Salinity, first.Temperature)
	if !tracer.v.ioipsl {
		return nil
	}
	value, err := a.typical(a.Mesh, tracer)
	if err != nil {
		return err
	}
	// It writes the thickness exactly when it weights, but files get edited.
	const leastSalinity, mostSalinity = 20, 60
	e3t := a.leads[0].set.vars["vovvle3t"]
	weighted := e3t != nil || first.Salinity.Present() && value > mostSalinity
	if strings.HasSuffix(a.settings.Variables[string(roleSalinity)].Units, " m") {
		weighted = true
	} else if e3t != nil && first.Salinity.Present() && a.fits.check(e3t.field(0)) == nil {
		thickness, err := a.typical(a.Mesh, e3t.field(0))
		if err != nil {
			return err
		}
		weighted = !(value > leastSalinity && value < mostSalinity && value/thickness < leastSalinity)
		if !weighted {
			a.warn("%s: IOIPSL writes the tracers multiplied by vovvle3t, but %s (such as %.1f) looks like a plain salinity, and they are read as plain; "+
				"if the sea is brackish and they are multiplied, give their units (variables: {salinity: {units: psu m}})", a.Name, tracer.Name(), value)
		}
	}
	if nonlinear := a.setup.linear.known() && !a.setup.linear.value; !first.Salinity.Present() && e3t == nil && nonlinear && a.settings.Variables[string(roleTemperature)].Units == "" {
		return tracer.v.errorf("IOIPSL may have multiplied it by the thickness, and without vosaline or vovvle3t nothing tells; " +
			"keep those in the file or, if it is a plain temperature, say so (variables: {temperature: {units: degC}})")
	}
	if !weighted {
		return nil
	}
	for _, s := range a.States {
		s.Weighted = true
	}
	if a.Sampling == Mean {
		a.Sampling = WeightedMean
	}
	a.choose("units", "the tracers are already multiplied by the thickness")
	a.warn("%s: IOIPSL wrote the tracers multiplied by the thickness (T x e3t), though labelled %q, and they are read so", a.Name, first.lead().v.units)
	return nil
}
