package capi

import (
	"fmt"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
)

// A State is hsb_state: the arrays that are read where they lie.
type State struct {
	E3t, TS, Temperature, Salinity, SSH, WW Array
	Kmm, Kbb                                int // from 1
}

// A selector picks fields out of a State, and keeps the first error.
type selector[F domain.Float] struct {
	grid domain.Grid
	err  error
}

// field returns one time level of a field. If tracer is not 0, the array has
// several of them.
func (s *selector[F]) field(name string, a Array, g domain.Grid, tracer int, levelName string, level int) domain.Field[F] {
	if s.err == nil {
		s.err = a.check(name)
	}
	if s.err != nil {
		return domain.Field[F]{}
	}
	lead, tracers, want := 3, 1, "(jpi,jpj,jpk[,jpt])"
	if tracer > 0 {
		lead, tracers, want = 4, a.length(3, 4), "(jpi,jpj,jpk,2[,jpt])"
	} else if name == "ssh" {
		lead, want = 2, "(jpi,jpj[,jpt])"
	}
	levels := a.length(lead, lead+1)
	if levels == 1 && levelName == "Kmm" {
		level = 1
	}
	switch {
	case a.Precision != precisionOf[F]():
		s.err = fmt.Errorf("hsb: %s is float%d, but the budget started in float%d; give the whole state in one precision", name, 8*a.Precision, 8*precisionOf[F]())
	case a.Shape[0] != g.Nx || a.Shape[1] != g.Ny || a.length(2, min(lead, 3)) != g.Nz || tracers < tracer || a.length(lead+1, 5) != 1:
		s.err = fmt.Errorf("hsb: %s has the shape %v, but must be %s with jpi=%d, jpj=%d, jpk=%d", name, a, want, s.grid.Nx, s.grid.Ny, s.grid.Nz)
	case level < 1 || level > levels:
		s.err = fmt.Errorf("hsb: %s is %d, but %s has the time levels 1 to %d", levelName, level, name, levels)
	default:
		before := ((level-1)*tracers + max(tracer-1, 0)) * g.Cells()
		return domain.Field[F]{Grid: g, Data: unsafe.Slice((*F)(unsafe.Add(a.Values, before*a.Precision)), g.Cells())}
	}
	return domain.Field[F]{}
}

func (s *selector[F]) tracers(from *State, levelName string, level int) (temperature, salinity domain.Field[F]) {
	if from.TS.Values == nil && from.Temperature.Values != nil {
		return s.field("temperature", from.Temperature, s.grid, 0, levelName, level), s.field("salinity", from.Salinity, s.grid, 0, levelName, level)
	}
	if s.err == nil && (from.Temperature.Values != nil || from.Salinity.Values != nil) {
		s.err = fmt.Errorf("hsb: give either ts, or both temperature and salinity")
	}
	return s.field("ts", from.TS, s.grid, 1, levelName, level), s.field("ts", from.TS, s.grid, 2, levelName, level)
}

// selectState returns the fields at Kmm, and puts any upwelling into the forcing.
func selectState[F domain.Float](from *State, g domain.Grid, forcing *hsb.Forcing[F]) (hsb.State[F], error) {
	s := selector[F]{grid: g}
	state := hsb.State[F]{Thickness: s.field("e3t", from.E3t, g, 0, "Kmm", from.Kmm)}
	state.Temperature, state.Salinity = s.tracers(from, "Kmm", from.Kmm)
	if from.SSH.Values != nil {
		state.SSH = s.field("ssh", from.SSH, g.Surface(), 0, "Kmm", from.Kmm)
	}
	if from.WW.Values != nil {
		forcing.Upwelling = s.field("ww", from.WW, g, 0, "Kmm", from.Kmm)
		forcing.TemperatureBefore, forcing.SalinityBefore = s.tracers(from, "Kbb", from.Kbb)
	}
	if s.err != nil {
		return hsb.State[F]{}, s.err
	}
	return state, nil
}
