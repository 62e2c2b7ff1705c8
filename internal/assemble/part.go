package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file notices tracers that hold only a part of an ocean. Water crosses the cut, so no budget of theirs closes.

// notePartOfOcean records that the tracers were cut out of the grid of their thickness, or seem to lack its top.
func (o *Output) notePartOfOcean() error {
	const shallow = 10 // The nominal depth of a thin first layer may be this far off [m].
	tracer, cells := o.TracerRecords[0].Var, o.Series.States[0].Thickness.Cells
	if cells.Present() && cells.Var.IsCut {
		o.Series.Choices.Add("part", "%s is cut to the cells of %s", cells.Name(), tracer.Name)
		o.NoteCut(tracer.Name + " has only some of the cells of " + cells.Name())
	} else if o.firstThickness > 0 && tracer.Coordinates.Depth.Centres[0] > max(shallow, 0.75*o.firstThickness) {
		doubtWholeness(o.In, o.Series, startsDeep)
	}
	return nil
}

// NoteCut records that the tracers are known to be a part of the ocean, given what shows that.
func (o *Output) NoteCut(why string) {
	o.Series.WhyCut = why
	for _, q := range o.Series.Quantities {
		o.TermGaps.Add(q, ocean.GapOfPart(why))
	}
}

const startsDeep = "its first level lies deep"

// noteSignsOfCut looks for the signs that any series may have, be it of output or of restarts.
func noteSignsOfCut(in *Input, series *ocean.Series) {
	if len(series.States) > 0 && slices.ContainsFunc(series.States[0].Tracers, field.Field.Present) {
		doubtWholeness(in, series, signOfCutWater(series.States[0].FirstTracer().Var, series.Mesh))
	}
}

// doubtWholeness records a sign that a series is only a part of the ocean. The sign may be "".
func doubtWholeness(in *Input, series *ocean.Series, sign string) {
	if sign == "" || in.Settings.WholeOcean || series.MayBeCut != nil {
		return
	}
	tracer := series.States[0].FirstTracer()
	gap := ocean.GapOfPart(tracer.Name() + " seems to hold only a part of the ocean, as " + sign)
	gap.Certain = false
	gap.Remedy += " or, if these are whole, say so in the settings (whole-ocean: true)"
	series.MayBeCut = &gap
}

// signOfCutWater returns "" unless a tracer was cut, and there is water where the cut may have been.
func signOfCutWater(tracer *field.Variable, m *ocean.Mesh) string {
	switch {
	case m.Levels != nil && m.Levels[0].Top > (m.Levels[0].Bottom-m.Levels[0].Top)/2:
		return fmt.Sprintf("its first level starts at %.4g m", m.Levels[0].Top)
	case !m.StartsAtSurface:
		return startsDeep
	case tracer.Tiled: // Each tile is a part, and together they are whole.
		return ""
	case tracer.CutSigns.Levels != "" && m.Mask.Depth(m.Box()) == m.Nz:
		return tracer.CutSigns.Levels
	case tracer.CutSigns.Columns != "" && hasWaterAtOpenEdge(m):
		return tracer.CutSigns.Columns
	}
	return tracer.CutSigns.Mask
}

// hasWaterAtOpenEdge reports whether an outermost row or column is wet, on a side that is not known to join another.
func hasWaterAtOpenEdge(m *ocean.Mesh) bool {
	isWet := func(i0, i1, j0, j1 int) bool { return m.Mask.Depth(domain.Box{I0: i0, I1: i1, J0: j0, J1: j1}) > 0 }
	west, east := isWet(0, 1, 0, m.Ny), isWet(m.Nx-1, m.Nx, 0, m.Ny)
	south, north := isWet(0, m.Nx, 0, 1), isWet(0, m.Nx, m.Ny-1, m.Ny)
	t := m.Topology
	return (west || east) && !t.CyclicX || (south || north && t.Fold == domain.NoFold) && !t.CyclicY
}
