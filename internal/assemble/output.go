package assemble

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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

	// [Model.Output] may set the next five.

	// LinearHint says whether the free surface is linear, if nothing better does.
	LinearHint Fact[bool]
	// StepOrigin is a time whose step is known, from which snapshots are numbered.
	StepOrigin *StepOrigin
	// TermGaps are further gaps, which the series gets if it has any terms.
	TermGaps ocean.Gaps
	// LeftOut lists the terms that are not to be added, as another term of this series holds them already.
	LeftOut []Role

	// OnlyContents is nil unless no budget is known for such files. It then says why, and no term is looked for.
	OnlyContents *ocean.Gap

	// budgeted are the quantities whose terms are looked for.
	budgeted ocean.Quantities

	companions    []*Stream // that may belong to it, the likeliest first
	used          map[*Dataset]bool
	grid          *GridReference
	listed        map[axesInFile]bool
	unplaced      []Record // one for each pair of axes that is used, but has not been compared with the grid
	onOtherLevels []string // the variables that were passed over for that reason
	// firstThickness is the usual stored thickness of the first level, or 0 if there is no depth axis to compare [m].
	firstThickness float64
}

// axesInFile are the horizontal axes that some variables of a dataset share.
type axesInFile struct {
	set  *Dataset
	x, y *field.Scale
}

// A StepOrigin is the time at the end of one step.
type StepOrigin struct {
	Time calendar.Time
	Step int
}

func newOutput(in *Input, stream *Stream, series *ocean.Series, companions []*Stream) *Output {
	return &Output{
		In: in, Stream: stream, Series: series, TermGaps: ocean.NewGaps(in.Run.Quantities),
		companions: companions, used: map[*Dataset]bool{}, listed: map[axesInFile]bool{},
	}
}

func readOutput(in *Input, stream *Stream, companions []*Stream) (*ocean.Series, error) {
	o := newOutput(in, stream, ocean.NewSeries(stream.SeriesName, in.Run.Quantities), companions)
	o.Series.OnlyPassive = !slices.ContainsFunc(stream.Sets, in.HasTracer)
	terms := termFinder{o}
	steps := []func() error{
		tracerFinder{o}.find,
		o.findMesh,
		tracerFinder{o}.convertUnits,
		thicknessFinder{o}.find,
		o.checkThicknessUnits,
		o.notePartOfOcean,
		o.attachPassive,
		o.attachIce,
		terms.findAll,
		func() error { return o.checkPlaces(in.Context, false) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}

	o.offerTransports()
	o.Series.Lineage = o.TracerRecords[0].Set.Lineage
	numberSteps(o)
	noteTimeDoubts(o)
	warnOfSkippedTime(o)
	if in.Model.Complete != nil {
		if err := in.Model.Complete(o); err != nil {
			return nil, err
		}
	}
	o.markStatesBetweenEdges()
	completeSeries(in, o.Series)
	return o.Series, nil
}

// offerTransports lets the series find its transports, when it is first asked for them.
func (o *Output) offerTransports() {
	o.Series.FindTransports = func() ([]*ocean.Term, ocean.Gaps, error) {
		found, gaps, err := termFinder{o}.findTransports()
		if err == nil {
			err = o.checkPlaces(context.WithoutCancel(o.In.Context), true)
		}
		return found, gaps, err
	}
}

func (o *Output) findMesh() error {
	states := o.Series.States
	sample := &SeriesSample{
		Stream: o.Stream, Set: o.TracerRecords[0].Set, First: states[0], Last: states[len(states)-1],
	}
	m, err := o.In.Model.Mesh(o.In, sample)
	if err != nil {
		return cmp.Or(o.misplacedTracer(sample), err)
	}
	if m == nil {
		return fmt.Errorf("%s: there is no mesh for it; give one with --mesh", sample.Set.Label())
	}
	o.Series.Mesh = m
	o.MeshChecker = NewMeshChecker(o.In, m)
	o.MeshChecker.levels = sample.Variable()
	for _, state := range states {
		if err := o.MeshChecker.Check(state.Tracers...); err != nil {
			return err
		}
	}
	o.grid, err = NewGridReference(o.In, sample.Set, sample.Variable(), m)
	if err != nil || o.In.Model.Output == nil {
		return err
	}
	return o.In.Model.Output(o)
}

// misplacedTracer returns the error for a tracer whose columns are not those of the first, if there is one. Such a
// tracer has its land elsewhere, and is then the true cause of a fault in finding the mesh.
func (o *Output) misplacedTracer(sample *SeriesSample) error {
	first := sample.Variable()
	grid, err := NewGridReference(o.In, sample.Set, first, nil)
	if err != nil {
		return err
	}
	isOfAnotherSize := func(r Record) bool { return r.Var.Grid != first.Grid }
	return grid.checkAll(o.In.Context, slices.DeleteFunc(slices.Clone(o.unplaced), isOfAnotherSize), false)
}

// checkPlaces compares the coordinates of the datasets that have come into use with those of the first tracer.
func (o *Output) checkPlaces(ctx context.Context, onFaces bool) error {
	if err := o.grid.checkAll(ctx, o.unplaced, onFaces); err != nil {
		return err
	}
	o.unplaced = nil
	return nil
}

// NoteDefaultConstants says that nothing shows the default density and heat capacity to be those of the series' model.
func (o *Output) NoteDefaultConstants() {
	var defaults, flags []string
	setup := o.In.Setup
	if setup.Rho0.Source == byDefault(o.In) {
		defaults, flags = append(defaults, fmt.Sprintf("rho0 = %g kg/m3", setup.Rho0.Value)), append(flags, "--rho0")
	}
	if setup.Cp.Source == byDefault(o.In) {
		defaults, flags = append(defaults, fmt.Sprintf("cp = %.6g J/kg/K", setup.Cp.Value)), append(flags, "--cp")
	}
	if defaults == nil {
		return
	}
	gap := ocean.Gap{
		Term: "constants", Remedy: "give them with " + strings.Join(flags, " and "),
		Why: "the files do not give the model's constants, so defaults are used (" + strings.Join(defaults, ", ") + ")",
	}
	o.In.Warn("%s; %s", gap.Why, gap.Remedy)
	o.Series.DefaultConstants = &gap
}

// use notes that a record's files are part of the series, and returns its field.
func (o *Output) use(r Record) field.Field {
	if !o.used[r.Set] {
		o.Series.Files = append(o.Series.Files, r.Set.Paths...)
		o.used[r.Set] = true
		o.In.NoteUnlabelled(r.Set, o.Stream)
	}
	if axes := (axesInFile{r.Set, r.Var.Coordinates.X, r.Var.Coordinates.Y}); !o.listed[axes] {
		o.listed[axes] = true
		o.unplaced = append(o.unplaced, r)
	}
	return r.Field
}

// A Preference is a test of a variable, for choosing among several that could have a role.
type Preference func(*Dataset, *field.Variable) bool

// isLabelledLikeSeries is a [Preference] for means in a series of means, and for other records in any other series.
func (o *Output) isLabelledLikeSeries(_ *Dataset, v *field.Variable) bool {
	return (v.Operation == field.Average) == o.Series.Sampling.IsMean()
}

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

// missingAt is the error for a variable that has no record at the time of another's.
func (o *Output) missingAt(r Record, name string) error {
	return fmt.Errorf("%s: variable %s is missing for %s, though %s is there%s; "+
		"add the file that has it, or leave that time out",
		r.Path(), name, cmp.Or(o.Series.Date(r.Period.Middle()), "its one record"), r.Name(),
		o.whyNotUsed(name, r.Period))
}

func (o *Output) warnOfMissingMapping(role Role) {
	o.In.Warn("%s has no variable %s, which the settings give as the %s; "+
		"correct the name, or add the file that has it", o.Series.Name, o.In.Names.Mapped(role), role)
}
