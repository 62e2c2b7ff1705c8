package assemble

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// numberSteps gives each snapshot its step, counted from a time whose step is known.
func numberSteps(o *Output) {
	series, timeStep := o.Series, o.In.Setup.TimeStep.Value
	series.StepSeconds = cmp.Or(timeStep, o.TracerRecords[0].Var.StepSeconds)
	if series.Sampling != ocean.Snapshot || !series.Dated || timeStep == 0 || o.StepOrigin == nil {
		return
	}
	for _, state := range series.States {
		steps := (state.Period.End - o.StepOrigin.Time).Seconds() / timeStep
		isWhole := math.Abs(steps-math.Round(steps)) < 1e-6
		if step := o.StepOrigin.Step + int(math.Round(steps)); isWhole && step >= 0 {
			state.Step = step
		}
	}
}

// warnOfSkippedTime warns of time that the records skip, or cover twice.
func warnOfSkippedTime(o *Output) {
	series := o.Series
	usual, known := usualSpacing(series.States, o.TracerRecords[0].Var.RecordSeconds)
	if !known {
		return
	}
	var gaps, overlaps []string
	for n := 1; n < len(series.States); n++ {
		before, after := series.States[n-1], series.States[n]
		if before.Period == after.Period {
			continue // This is reported once their values have been compared.
		}
		end, start := before.Period.End, after.Period.Start
		span := fmt.Sprintf("from %s to %s", series.Date(min(end, start)), series.Date(max(end, start)))
		allowed := 1.0 // [s]
		if before.Period.IsInstant() {
			allowed = 1.5 * usual
		}
		if apart := (start - end).Seconds(); apart > allowed {
			gaps = append(gaps, span)
		} else if apart < -1 {
			overlaps = append(overlaps, fmt.Sprintf("%s (%s and %s)", span, before.Path(), after.Path()))
		}
	}
	warn := func(kind string, spans []string) {
		if len(spans) == 1 {
			o.In.Warn("%s has %s %s", series.Name, kind, spans[0])
		} else if len(spans) > 1 {
			o.In.Warn("%s has %s %s, and %d more", series.Name, kind, spans[0], len(spans)-1)
		}
	}
	warn("a gap", gaps)
	warn("an overlap", overlaps)
}

// usualSpacing returns the median time between states [s]. With too few states for that to
// mean much, it returns the time that the labels state, if they do.
func usualSpacing(states []*ocean.State, stated float64) (seconds float64, known bool) {
	var spacings []float64
	for n := 1; n < len(states); n++ {
		if spacing := (states[n].Period.Middle() - states[n-1].Period.Middle()).Seconds(); spacing > 0 {
			spacings = append(spacings, spacing)
		}
	}
	switch {
	case spacings == nil:
		return 0, false
	case stated > 0 && len(spacings) < 3:
		return stated, true
	}
	slices.Sort(spacings)
	return spacings[(len(spacings)-1)/2], true
}
