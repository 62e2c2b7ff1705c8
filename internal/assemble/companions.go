package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// likelyCompanions leaves out those of other simulations. It puts first those that are known to be of the same
// simulation, and then those of the same frequency. A fixed field may be of another experiment or member.
func likelyCompanions(s *Stream, rivals, all []*Stream) (likely []*Stream) {
	for _, c := range all {
		isOfOneLeg := c.Experiment == s.Experiment || slices.Contains(s.LaterLegs, c.Experiment)
		isNamedAfter := func(rival *Stream) bool { return wordsInCommon(c, rival) > wordsInCommon(c, s) }
		switch {
		case c.Sets[0].ConflictWith(s.Sets[0], !c.hasTimes()) != "":
		case !isOfOneLeg && c.Frequency != "" && s.Frequency != "":
		case c.Frequency == "" && c.Identity == Identity{} && c.hasTimes() && slices.ContainsFunc(rivals, isNamedAfter):
		default:
			likely = append(likely, c)
		}
	}
	distance := func(c *Stream) int {
		distance := 2 * c.Identity.Distance(s.Identity)
		if c.Frequency != s.Frequency {
			distance++
		}
		return distance
	}
	slices.SortStableFunc(likely, func(a, b *Stream) int { return distance(a) - distance(b) })
	return likely
}

// rivalsOf returns the other series that have the same kind of records as one, and so may be other experiments.
func rivalsOf(names *Vocabulary, s *Stream, series []*Stream) []*Stream {
	own := signature(names, s.Sets[0])
	return slices.DeleteFunc(slices.Clone(series), func(other *Stream) bool {
		isRival := other != s && other.Frequency == s.Frequency &&
			(s.Frequency == "" || other.Experiment != s.Experiment)
		return !isRival || signature(names, other.Sets[0]) != own
	})
}

// wordsInCommon counts the words of a companion's name that are in that of a series.
func wordsInCommon(companion, series *Stream) (count int) {
	words := func(name string) []string {
		return strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("_.-", r) })
	}
	theirs := words(cmp.Or(series.Experiment, series.Kind))
	for _, word := range words(companion.Sets[0].Name) {
		if slices.Contains(theirs, word) {
			count++
		}
	}
	return count
}

// NoteUnlabelled warns if a stream says which simulation it is of, and a dataset that is used with it does not.
func (in *Input) NoteUnlabelled(d *Dataset, s *Stream) {
	if s.Identity.Source != "" && d.Identity == (Identity{}) && !slices.Contains(s.Sets, d) {
		in.Warn("%s does not say which simulation it is of, and is taken to belong with %s; "+
			"if it is of another, move it away", d.Label(), s.SeriesName)
	}
}

// whyNotUsed returns a remark on a file that has a variable at some time, but is of another simulation, or "".
func (o *Output) whyNotUsed(name string, period field.Period) string {
	for _, d := range o.In.Sets {
		v, conflict := d.Vars[name], d.ConflictWith(o.Stream.Sets[0], false)
		if v != nil && conflict != "" && v.Time.Sound() && slices.Contains(v.Time.Periods, period) {
			return fmt.Sprintf(" (%s has it, but %s; if the two are one series, "+
				"join the files of every variable in the same way)", d.Label(), conflict)
		}
	}
	return ""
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
		v = v.CutTo(tracer.Var)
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
		o.In.Warn("%s: variable %s is not used with %s, as %s; to have it used, put it on the levels of the tracers",
			v.Path, v.Name, o.Series.Name, how)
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

// recordsAtStates returns, for each state, the record of some variable that has its time and is sampled alike. That
// has no field where there is none. The records are from the stream, or from the companion that has most of them.
func (o *Output) recordsAtStates(pick picker) (best []Record, err error) {
	most := 0
	for _, s := range append([]*Stream{o.Stream}, o.companions...) {
		records, err := recordsIn(s.Sets, func(d *Dataset) *field.Variable {
			if v := pick(d); v != nil && (v.Time == nil) == (o.TracerRecords[0].Var.Time == nil) {
				return v
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(records) == 0 || o.Series.Dated && records[0].Var.Time.Calendar != o.Series.Calendar {
			continue
		}
		index, matched, count := newRecordIndex(records), make([]Record, len(o.Series.States)), 0
		for n, state := range o.Series.States {
			r, found := index.match(o.TracerRecords[n], o.Series.Sampling)
			if found && o.isSampledLike(r, state) {
				matched[n] = r
				count++
			}
		}
		if count > most {
			best, most = matched, count
		}
	}
	return best, nil
}

// isSampledLike reports whether a record is a snapshot if a state is one, and otherwise a mean of the same length.
func (o *Output) isSampledLike(r Record, state *ocean.State) bool {
	if mayBeWeightedMean(r.Var) { // Only the like labels of the series' own tracer show what it is.
		lead := o.TracerRecords[0].Var
		return mayBeWeightedMean(lead) && r.Var.Cadence == lead.Cadence
	}
	if !o.Series.Sampling.IsMean() {
		return !r.sampling().IsMean()
	}
	return r.sampling().IsMean() && widened(r.Period, r.Var).Seconds() == state.Period.Seconds()
}

// mayBeWeightedMean recognises a snapshot that is taken once a record. A writer may label a ratio of two means so.
func mayBeWeightedMean(v *field.Variable) bool {
	return v.Operation == field.Instant && v.SampledOncePerRecord
}
