package assemble

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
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

// isEitherKind reports whether a field has lost the labels that said which of its file's times are its own.
// Arithmetic in xarray does that.
func isEitherKind(f field.Field) bool {
	return f.Present() && f.Var.Time.Sound() && f.Var.Time.EitherKind
}

// placeUnlabelled makes snapshots of those records of a state that could be either kind, if the
// settings say so, or else if the rest of the state in their file is one. Otherwise they stay means.
func (o *Output) placeUnlabelled(records []Record) {
	names := o.In.Names
	roles := []Role{Thickness, SSH}
	for _, row := range names.tracers {
		roles = append(roles, row.Role)
	}
	for n, r := range records {
		if !isEitherKind(r.Field) {
			continue
		}
		isSnapshot := ocean.Sampling(o.In.Settings.Sampling) == ocean.Snapshot
		if o.In.Settings.Sampling == "" {
			isSnapshot = slices.ContainsFunc(roles, func(role Role) bool {
				v := names.Find(r.Set.Header, role)
				return v != nil && v.Operation == field.Instant && !v.SampledOncePerRecord
			})
		}
		if isSnapshot {
			records[n].Period.Start = r.Period.End
		}
	}
}

// noteTimeDoubts warns of what was assumed to date a series, and of what is wrong with the times of
// its states and terms. Those doubts are gaps too, since a flux counts for the length of its record.
func noteTimeDoubts(o *Output) {
	series := o.Series
	var fields []field.Field
	for _, state := range series.States {
		fields = append(fields, state.Fields()...)
	}
	var doubts []field.Doubt
	if at := slices.IndexFunc(fields, isEitherKind); at >= 0 && o.In.Settings.Sampling == "" {
		doubts = append(doubts, field.Doubt{
			Why: "nothing says whether " + fields[at].Name() + " is a snapshot or a mean, " +
				"and its file has times for both",
			Remedy: "restore its cell_methods, or say which it is in the settings (sampling: snapshot)",
		})
	}
	for _, term := range series.Terms {
		for _, record := range term.Records {
			fields = append(fields, record.Field)
		}
		if doubt, has := doubtOfBounds(term); has && !series.Sampling.IsMean() {
			doubts = ocean.AppendNew(doubts, doubt)
		}
	}
	seen := map[*field.TimeAxis]bool{}
	for _, f := range fields {
		if !f.Present() || f.Var.Time == nil || seen[f.Var.Time] {
			continue
		}
		seen[f.Var.Time] = true
		for _, assumption := range f.Var.Time.Assumptions {
			o.In.Warn("%s: %s", series.Name, assumption)
		}
		doubts = ocean.AppendNew(doubts, f.Var.Time.Doubts...)
	}
	for _, doubt := range doubts[:min(len(doubts), mostDoubts)] {
		if series.Terms == nil { // Otherwise the gap is reported with the residuals.
			o.In.Warn("%s: %s; %s", series.Name, doubt.Why, doubt.Remedy)
			continue
		}
		for _, q := range o.budgeted.Where(series.HasFluxesOf) {
			series.Gaps.Add(q, ocean.Gap{Term: "time-axis", Certain: true, Why: doubt.Why, Remedy: doubt.Remedy})
		}
	}
}

// doubtOfBounds returns a doubt if a tool has shortened the periods of a term. Those may then meet snapshots by chance.
func doubtOfBounds(term *ocean.Term) (doubt field.Doubt, has bool) {
	for _, r := range term.Records {
		if f := r.Field; !term.Steady && f.Present() && f.Var.Time != nil && f.Var.Time.BoundsAveragedBy != "" {
			return field.Doubt{
				Why:    f.Var.Time.BoundsAveragedBy + " has averaged the fluxes, and has lost the time that they cover",
				Remedy: "use the model's own files, or average them with cdo timmean",
			}, true
		}
	}
	return doubt, false
}

// mostDoubts limits what is said of a series, each of whose files may have a doubt of its own.
const mostDoubts = 3

// warnOfSkippedTime warns of time that the records skip, or cover twice.
func warnOfSkippedTime(o *Output) {
	series := o.Series
	usual, known := usualSpacing(series.States, o.TracerRecords[0].Var.Cadence.Seconds)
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
		slack := 1 + max(o.TracerRecords[n-1].coarseness(), o.TracerRecords[n].coarseness()).Seconds() // [s]
		allowed := slack
		if before.Period.IsInstant() {
			allowed = max(slack, 1.5*usual)
		}
		if apart := (start - end).Seconds(); apart > allowed {
			gaps = append(gaps, span)
		} else if apart < -slack {
			overlaps = append(overlaps, fmt.Sprintf("%s (%s and %s)", span, before.Path(), after.Path()))
		}
	}
	if gaps != nil {
		o.In.Warn("%s has a gap %s; if a file is missing, add it", series.Name, firstFew(gaps, 1))
	}
	if overlaps != nil {
		o.In.Warn("%s has an overlap %s; if a file is left over from an earlier job, move it away",
			series.Name, firstFew(overlaps, 1))
	}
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
