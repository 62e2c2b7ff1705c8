package assemble

import (
	"cmp"
	"fmt"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// An Output is a stream of output while it is being made a series.
type Output struct {
	In            *Input
	Stream        *Stream
	Series        *ocean.Series
	TracerRecords []Record     // the records of the first tracer, one for each state
	MeshChecker   *MeshChecker // for the series' mesh, once it has one

	// [Model.Output] may set the next three.

	// LinearHint says whether the free surface is linear, if nothing better does.
	LinearHint Fact[bool]
	// StepOrigin is a time whose step is known, from which snapshots are numbered.
	StepOrigin *StepOrigin
	// TermGaps are further gaps, which the series gets if it has any terms.
	TermGaps ocean.Gaps

	companions []*Stream // that may belong to it, the likeliest first
	used       map[*Dataset]bool
}

// A StepOrigin is the time at the end of one step.
type StepOrigin struct {
	Time calendar.Time
	Step int
}

func readOutput(in *Input, stream *Stream, companions []*Stream) (*ocean.Series, error) {
	o := &Output{
		In: in, Stream: stream, Series: ocean.NewSeries(stream.SeriesName, in.Run.Quantities),
		TermGaps: ocean.NewGaps(in.Run.Quantities), companions: likelyCompanions(stream, companions),
		used: map[*Dataset]bool{},
	}
	terms := termFinder{o}
	steps := []func() error{
		tracerFinder{o}.find,
		o.findMesh,
		tracerFinder{o}.convertUnits,
		thicknessFinder{o}.find,
		terms.find,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	o.Series.FindTransports = terms.findTransports
	numberSteps(o)
	noteTimeDoubts(o)
	warnOfSkippedTime(o)
	return o.Series, nil
}

// likelyCompanions leaves out those of other experiments, and puts those of the same frequency first.
func likelyCompanions(s *Stream, all []*Stream) []*Stream {
	var sameFrequency, others []*Stream
	for _, c := range all {
		switch {
		case c.Experiment != s.Experiment && c.Frequency != "" && s.Frequency != "":
		case c.Frequency == s.Frequency:
			sameFrequency = append(sameFrequency, c)
		default:
			others = append(others, c)
		}
	}
	return append(sameFrequency, others...)
}

func (o *Output) findMesh() error {
	states := o.Series.States
	sample := &SeriesSample{
		Stream: o.Stream, Set: o.TracerRecords[0].Set, First: states[0], Last: states[len(states)-1],
	}
	m, err := o.In.Model.Mesh(o.In, sample)
	if err != nil {
		return err
	}
	if m == nil {
		return fmt.Errorf("%s: there is no mesh for it; give one with --mesh", sample.Set.Label())
	}
	o.Series.Mesh = m
	o.MeshChecker = NewMeshChecker(o.In, m)
	for _, state := range states {
		if err := o.MeshChecker.Check(state.Tracers...); err != nil {
			return err
		}
	}
	if o.In.Model.Output == nil {
		return nil
	}
	return o.In.Model.Output(o)
}

// use notes that a record's files are part of the series, and returns its field.
func (o *Output) use(r Record) field.Field {
	if !o.used[r.Set] {
		o.Series.Files = append(o.Series.Files, r.Set.Paths...)
		o.used[r.Set] = true
	}
	return r.Field
}

// A Preference is a test of a variable, for choosing among several that could have a role.
type Preference func(*Dataset, *field.Variable) bool

// pickerFor chooses the variable that passes the earliest preference, or else the one with the best name.
func (o *Output) pickerFor(role Role, preferences ...Preference) picker {
	return func(d *Dataset) *field.Variable {
		all := o.In.Names.findAll(d.Header, role)
		for _, prefer := range preferences {
			for _, v := range all {
				if prefer(d, v) {
					return v
				}
			}
		}
		if len(all) == 0 {
			return nil
		}
		return all[0]
	}
}

// RecordsOf returns the records of a role that goes with the tracers, such as the thickness. They
// are the stream's own, or else those of the first companion that has it at the first state's time.
func (o *Output) RecordsOf(role Role, preferences ...Preference) ([]Record, error) {
	tracer, pickAny := o.TracerRecords[0], o.pickerFor(role, preferences...)
	pick := func(d *Dataset) *field.Variable {
		v := pickAny(d)
		if v != nil && (!v.Static() || tracer.Var.Static() && (v.Time == nil) == (tracer.Var.Time == nil)) {
			return v
		}
		return nil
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

// hasTimeOf reports whether one of some records is of the tracer's time. A mean over
// a period of another length is not, even if it has the same middle.
func hasTimeOf(records []Record, tracer Record) bool {
	match, found := newRecordIndex(records).match(tracer, ocean.WeightedMean)
	bothAreMeans := !match.Period.IsInstant() && !tracer.Period.IsInstant()
	return found && (!bothAreMeans || match.Period.Seconds() == tracer.Period.Seconds())
}

// continues reports whether a companion's records are further pieces of a variable that has been found.
func continues(companion *Stream, more, found []Record) bool {
	return len(more) > 0 && len(found) > 0 && companion.Frequency == "" && more[0].Name() == found[0].Name()
}

// missingAt is the error for a variable that has no record at the time of another's.
func (o *Output) missingAt(r Record, name string) error {
	return fmt.Errorf("%s: variable %s is missing for %s, though %s is there; "+
		"add the file that has it, or leave that time out",
		r.Path(), name, cmp.Or(o.Series.Date(r.Period.Middle()), "its one record"), r.Name())
}

func (o *Output) warnOfMissingMapping(role Role) {
	o.In.Warn("%s has no variable %s, which the settings give as the %s", o.Series.Name, o.In.Names.Mapped(role), role)
}
