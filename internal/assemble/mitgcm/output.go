package mitgcm

import "github.com/hsbdiag/hsbdiag/internal/assemble"

// adjustOutput chooses the terms of a series.
func adjustOutput(o *assemble.Output) error {
	in, series := o.In, o.Series
	o.NoteDefaultConstants()
	series.IsUnasked = o.Stream.Kind == dumps || o.Stream.Kind == pickups
	first := o.TracerRecords[0]
	steps := first.Set.Lists[stepList]
	if first.Set.Marks[isFromMNC] {
		steps = first.Set.Lists[recordStepsList]
	}
	if first.Record < len(steps) {
		o.StepOrigin = &assemble.StepOrigin{Time: first.Period.End, Step: int(steps[first.Record])}
	}
	if !in.Setup.Linear.Known() {
		o.LinearHint.Learn(true, "MITgcm's default")
		in.Warn("nothing says whether the cells follow the sea level, so they are taken as fixed; "+
			"if they follow it, put the %s beside the files, or say so in the settings (free-surface: nonlinear)",
			in.Model.Advice.Log)
	}
	if source := in.Setup.Active[movingTop]; source != "" {
		in.Warn("only the top cells follow the sea level (%s), and the contents leave out their change", source)
	}

	// These terms may be written although the run does not have them.
	for role, process := range map[assemble.Role]string{
		waterFlux: realFreshWater, carriedHeat: heatExtrapolation, carriedSalt: saltExtrapolation,
	} {
		if in.Setup.Active[process] == "" {
			o.LeftOut = append(o.LeftOut, role)
		}
	}
	if in.Setup.Active[surfaceCorrection] != "" {
		o.LeftOut = append(o.LeftOut, risingHeat, risingSalt)
	}
	return nil
}
