package nemo

import (
	"cmp"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// applyIOIPSLConventions allows for what IOIPSL does without saying so. With a nonlinear free surface it
// writes T e3t and S e3t as T and S. With a linear one it writes the heat of dilution.
func applyIOIPSLConventions(o *assemble.Output) error {
	series := o.Series
	weighted, err := isWeightedByIOIPSL(o)
	if err != nil {
		return err
	}
	if !weighted {
		if v := o.Stream.First(o.In.Names, dilutionHeat); v != nil && v.Writer == ioipsl {
			o.LinearHint.Learn(true, v.Name+" is written")
		}
		return nil
	}
	for _, state := range series.States {
		state.Weighted = true
	}
	if series.Sampling == ocean.Mean {
		series.Sampling = ocean.WeightedMean
	}
	o.LinearHint.Learn(false, "IOIPSL weighted the tracers")
	series.Choices.Add("units", "IOIPSL wrote the tracers multiplied by the thickness (T x e3t), although their "+
		"label is %q, so they are not multiplied again", series.States[0].FirstTracer().Var.Units)
	return nil
}

// plainSalinity holds the salinities of the open sea.
var plainSalinity = ocean.Range{Least: 20, Most: 60}

// isWeightedByIOIPSL decides whether the tracers have been multiplied by the thickness. IOIPSL
// writes vovvle3t exactly when it does that. But files get edited, so the salinity is looked at too.
func isWeightedByIOIPSL(o *assemble.Output) (bool, error) {
	in, first := o.In, o.Series.States[0]
	salinity := first.Tracers.Of(o.Series.Quantities.Named(ocean.Salt))
	tracer := cmp.Or(salinity, first.FirstTracer())
	if tracer.Var.Writer != ioipsl || o.Series.OnlyPassive {
		return false, nil
	}
	thickness := o.TracerRecords[0].Set.Vars["vovvle3t"].Field(0)
	isNonlinear := in.Setup.Linear.Known() && !in.Setup.Linear.Value
	if !salinity.Present() && !thickness.Present() && isNonlinear && in.Names.GivenUnits(ocean.Temperature) == "" {
		return false, tracer.Var.Errorf("IOIPSL may have multiplied it by the thickness, " +
			"and without vosaline or vovvle3t nothing shows whether it did; keep those in the file or, " +
			"if it is a plain temperature, say so in the settings (variables: {temperature: {units: degC}})")
	}
	switch {
	case strings.HasSuffix(in.Names.GivenUnits(ocean.Salinity), " m"):
		return true, nil
	case !salinity.Present():
		return thickness.Present(), nil
	}
	typical, err := o.TypicalValue(salinity)
	if err != nil || !thickness.Present() {
		return typical > plainSalinity.Most, err
	}
	if fits := o.MeshChecker.Check(thickness) == nil; !fits {
		return true, nil
	}
	typicalThickness, err := o.TypicalValue(thickness)
	if looksPlain := plainSalinity.Contains(typical) && typical/typicalThickness < plainSalinity.Least; !looksPlain {
		return true, err
	}
	in.Warn("%s: IOIPSL writes the tracers multiplied by vovvle3t, but %s (such as %.1f) looks like a plain "+
		"salinity, and they are read as plain; if the sea is brackish and they are multiplied, "+
		"give their units in the settings (variables: {salinity: {units: psu m}})",
		o.Series.Name, salinity.Name(), typical)
	return false, err
}
