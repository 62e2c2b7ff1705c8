package assemble

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// likelyCompanions leaves out those of other simulations, and puts those of the same frequency first.
// A fixed field may be of another experiment or member.
func likelyCompanions(s *Stream, all []*Stream) []*Stream {
	var sameFrequency, others []*Stream
	for _, c := range all {
		identity := c.Identity
		if len(periodsOf(c)) == 0 {
			identity = identity.Fixed()
		}
		isOfOneLeg := c.Experiment == s.Experiment || slices.Contains(s.LaterLegs, c.Experiment)
		switch {
		case identity.Conflict(s.Identity) != "":
		case !isOfOneLeg && c.Frequency != "" && s.Frequency != "":
		case c.Frequency == s.Frequency:
			sameFrequency = append(sameFrequency, c)
		default:
			others = append(others, c)
		}
	}
	return append(sameFrequency, others...)
}

// FirstOf returns the first variable that could have a role, in the stream or else in its companions, or nil.
func (o *Output) FirstOf(role Role) (*Dataset, *field.Variable) {
	for _, s := range append([]*Stream{o.Stream}, o.companions...) {
		for _, d := range s.Sets {
			if v := o.In.Names.Find(d.Header, role); v != nil {
				return d, v
			}
		}
	}
	return nil, nil
}

// RecordsOf returns the records of a role that goes with the tracers, such as the thickness. They
// are the stream's own, or else those of the first companion that has it at the first state's time.
func (o *Output) RecordsOf(role Role, preferences ...Preference) ([]Record, error) {
	if m := o.Series.Mesh; role == Thickness && m != nil && m.OnlyVolumes {
		return nil, nil
	}
	tracer := o.TracerRecords[0]
	isOnItsLevels := func(_ *Dataset, v *field.Variable) bool { return v.LevelsDiffer(tracer.Var) == "" }
	pickAny := o.pickerFor(role, append(slices.Clone(preferences), isOnItsLevels)...)
	pick := func(d *Dataset) *field.Variable {
		v := pickAny(d)
		if v == nil || v.Static() && (!tracer.Var.Static() || (v.Time == nil) != (tracer.Var.Time == nil)) {
			return nil
		}
		if how := v.LevelsDiffer(tracer.Var); how != "" {
			o.noteOtherLevels(v, how)
			return nil
		}
		return v
	}
	if own, err := recordsIn(o.Stream.Sets, pick); own != nil || err != nil {
		return own, err
	}
	var records []Record
	for _, companion := range o.companions {
		more, err := recordsIn(companion.Sets, pick)
		if err != nil && companion.Frequency != "" && companion.Frequency == o.Stream.Frequency {
			return nil, err
		}
		if records == nil && hasTimeOf(more, tracer) || continues(companion, more, records) {
			records = append(records, more...)
		}
	}
	return records, nil
}

// noteOtherLevels warns of a variable that is passed over, once however many files hold it.
func (o *Output) noteOtherLevels(v *field.Variable, how string) {
	if !slices.Contains(o.onOtherLevels, v.Name) {
		o.onOtherLevels = append(o.onOtherLevels, v.Name)
		o.In.Warn("%s: %s is not used with %s, as %s", v.Path, v.Name, o.Series.Name, how)
	}
}

// hasTimeOf reports whether one of some records is of the tracer's time. A mean over
// a period of another length is not, even if it has the same middle.
func hasTimeOf(records []Record, tracer Record) bool {
	match, found := newRecordIndex(records).match(tracer, ocean.WeightedMean)
	bothAreMeans := !match.Period.IsInstant() && !tracer.Period.IsInstant()
	return found && (!bothAreMeans || match.Period.Seconds() == tracer.Period.Seconds())
}

// continues reports whether a companion's records are further pieces of a variable that has been found.
func continues(companion *Stream, more, found []Record) bool {
	return len(more) > 0 && len(found) > 0 && companion.Frequency == "" && more[0].Name() == found[0].Name() &&
		more[0].Set.Identity.Conflict(found[0].Set.Identity) == ""
}
