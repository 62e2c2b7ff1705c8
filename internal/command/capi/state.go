package capi

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// A State is hsb_state. Its arrays are read where they lie.
type State struct {
	E3t, TS, Temperature, Salinity, SSH, WW Array
	R3t, TR                                 Array // These are hsb_more.

	Kmm int // the time level to sum, counted from 1
	Kbb int // the time level of the tracers that WW carries, counted from 1
}

// selectState returns the fields at Kmm. If the state has a vertical velocity, it also puts that into the forcing,
// with the tracers at Kbb. It fills in the further tracers that it is given room for.
// After an error, the state that it returns is empty.
func selectState[F domain.Float](
	from *State, g domain.Grid, forcing *hsb.Forcing[F], further []domain.Field[F],
) (hsb.State[F], error) {
	now := timeLevel{name: "Kmm", index: from.Kmm, optional: true}
	s := selector[F]{grid: g}
	state := hsb.State[F]{Thickness: s.thickness(from.E3t, now), Tracers: further}
	if from.R3t.Values != nil {
		state.Stretch = s.field("r3t", from.R3t, surfaceLayout, now)
	}
	for n := range further {
		further[n] = s.field("tr", from.TR, layout{shape: "(jpi,jpj,jpk,tracers[,jpt])", timeDim: 4, tracer: n}, now)
	}
	if count := from.TR.length(tracerDim, tracerDim+1); s.err == nil && from.TR.Values != nil && count != len(further) {
		s.err = fmt.Errorf("hsb: tr has %d tracers, but %d are wanted here; name each with hsb_add_tracer",
			count, len(further))
	}
	state.Temperature, state.Salinity = s.tracers(from, now)
	if from.SSH.Values != nil {
		state.SSH = s.field("ssh", from.SSH, surfaceLayout, now)
	}
	s.addUpwelling(from, forcing)
	if s.err != nil {
		return hsb.State[F]{}, s.err
	}
	return state, nil
}

// A timeLevel is a place along the last dimension of an array.
type timeLevel struct {
	name     string
	index    int  // counted from 1
	optional bool // whether an array with only one time level is taken, whatever the index is
}

// A layout says where a field lies in an array.
type layout struct {
	shape   string // as an error describes it
	timeDim int    // the dimension of the time levels, counted from 0
	tracer  int    // the field's place along the dimension of the tracers, counted from 0
}

const tracerDim = 3

var (
	surfaceLayout     = layout{shape: "(jpi,jpj[,jpt])", timeDim: 2}
	cellLayout        = layout{shape: "(jpi,jpj,jpk[,jpt])", timeDim: 3}
	temperatureLayout = layout{shape: "(jpi,jpj,jpk,2[,jpt])", timeDim: 4, tracer: 0}
	salinityLayout    = layout{shape: "(jpi,jpj,jpk,2[,jpt])", timeDim: 4, tracer: 1}
)

// A selector picks fields out of a State. It keeps the first error, and after that it returns only absent fields.
type selector[F domain.Float] struct {
	grid domain.Grid
	err  error
}

// thickness also takes a profile, which has one value for each level.
func (s *selector[F]) thickness(a Array, level timeLevel) domain.Field[F] {
	if a.rank() != 1 || a.Shape[0] != s.grid.Nz {
		return s.field("e3t", a, cellLayout, level)
	}
	a.Shape = [maxRank]int{1, 1, s.grid.Nz}
	column := selector[F]{grid: domain.Grid{Nx: 1, Ny: 1, Nz: s.grid.Nz}}
	profile := column.field("e3t", a, cellLayout, level)
	s.err = column.err
	return profile
}

func (s *selector[F]) addUpwelling(from *State, forcing *hsb.Forcing[F]) {
	if from.WW.Values != nil {
		forcing.Upwelling = s.field("ww", from.WW, cellLayout, timeLevel{name: "Kmm", index: from.Kmm, optional: true})
		forcing.TemperatureBefore, forcing.SalinityBefore = s.tracers(from, timeLevel{name: "Kbb", index: from.Kbb})
	}
}

func (s *selector[F]) tracers(from *State, level timeLevel) (temperature, salinity domain.Field[F]) {
	if from.TS.Values == nil && from.Temperature.Values != nil {
		temperature = s.field("temperature", from.Temperature, cellLayout, level)
		salinity = s.field("salinity", from.Salinity, cellLayout, level)
		return temperature, salinity
	}
	if s.err == nil && (from.Temperature.Values != nil || from.Salinity.Values != nil) {
		s.err = errors.New("hsb: give either ts, or both temperature and salinity")
	}
	temperature = s.field("ts", from.TS, temperatureLayout, level)
	salinity = s.field("ts", from.TS, salinityLayout, level)
	return temperature, salinity
}

func (s *selector[F]) field(name string, a Array, l layout, level timeLevel) (field domain.Field[F]) {
	if s.err == nil {
		field, s.err = selectField[F](s.grid, name, a, l, level)
	}
	return field
}

// selectField returns one time level of a field, which shares the array's memory.
func selectField[F domain.Float](
	g domain.Grid, name string, a Array, l layout, level timeLevel,
) (field domain.Field[F], err error) {
	if err := a.check(name); err != nil {
		return field, err
	}
	if a.Precision != precisionOf[F]() {
		return field, fmt.Errorf("hsb: %s is float%d, but the budget started in float%d; "+
			"give the whole state in one precision", name, 8*a.Precision, 8*precisionOf[F]())
	}

	want := g
	have := domain.Grid{Nx: a.Shape[0], Ny: a.Shape[1], Nz: a.levels()}
	if l == surfaceLayout {
		want = g.Surface()
		have = have.Surface()
	}
	tracers := 1
	if l.timeDim > tracerDim {
		tracers = a.length(tracerDim, tracerDim+1)
	}
	if have != want || l.tracer >= tracers || a.length(l.timeDim+1, maxRank) != 1 {
		return field, fmt.Errorf("hsb: %s has the shape %v, but must be %s with jpi=%d, jpj=%d, jpk=%d",
			name, a, l.shape, g.Nx, g.Ny, g.Nz)
	}

	timeLevels := a.length(l.timeDim, l.timeDim+1)
	if timeLevels == 1 && level.optional {
		level.index = 1
	}
	if level.index < 1 || level.index > timeLevels {
		return field, fmt.Errorf("hsb: %s is %d, but %s has the time levels 1 to %d",
			level.name, level.index, name, timeLevels)
	}
	fieldsBefore := (level.index-1)*tracers + l.tracer
	first := unsafe.Add(a.Values, fieldsBefore*want.Cells()*a.Precision)
	return domain.Field[F]{Grid: want, Data: unsafe.Slice((*F)(first), want.Cells())}, nil
}
