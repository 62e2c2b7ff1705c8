package integrate

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// leastWeightedFill is beyond any tracer times a thickness.
const leastWeightedFill = 1e6

// limitOf returns the magnitude from which a tracer's values need a closer look.
func limitOf(t *ocean.Tracer, weighted bool) float64 {
	switch {
	case t.AnySize:
		return field.ObviousFill
	case weighted:
		return leastWeightedFill
	case t.Limit > 0:
		return min(t.Limit, field.PossibleFill)
	}
	return field.PossibleFill
}

// usualLimit is the lower limit of the pair's two. A pair with no tracer has the thickness in their place.
func (p *tracerPair) usualLimit(weighted bool) float64 {
	if len(p.quantities) == 0 {
		return field.PossibleFill
	}
	last := len(p.quantities) - 1
	return min(limitOf(p.quantities[0].Tracer, weighted), limitOf(p.quantities[last].Tracer, weighted))
}

// explainPeak finds the cause of a large value in a slab. A fill value in a wet cell is an error,
// and a tracer beyond its limit is noted. A thick cell is no fault.
func explainPeak[F domain.Float](job *stateJob, pair *tracerPair, work *workspace, slab kernel.Slab[F]) error {
	// wetBeyond yields the wet cells whose magnitude is not below a limit.
	wetBeyond := func(values []F, limit float64) iter.Seq2[[3]int, float64] {
		return func(yield func([3]int, float64) bool) {
			for at, value := range values[:slab.Levels*slab.Stride] {
				if math.Abs(float64(value)) < limit {
					continue
				}
				c, k := at%slab.Stride, slab.First+at/slab.Stride
				if i, j := work.position(c); work.block.Wet(c, k) && !yield([3]int{i, j, k}, float64(value)) {
					return
				}
			}
		}
	}
	for cell, e := range wetBeyond(slab.Thickness, field.PossibleFill) {
		if field.IsFill(e) {
			return job.state.Thickness.FillError(cell[0], cell[1], cell[2], e)
		}
	}
	values := [2][]F{slab.Temperature, slab.Salinity}
	for lane, q := range pair.quantities {
		var extreme *note
		for cell, x := range wetBeyond(values[lane], limitOf(q.Tracer, slab.Weighted)) {
			if field.IsFill(x) {
				return pair.fields[lane].FillError(cell[0], cell[1], cell[2], x)
			}
			if limit := q.Tracer.Limit; extreme == nil && !slab.Weighted && limit > 0 && math.Abs(x) >= limit {
				extreme = newNote(extremeValue, cell[0], cell[1], cell[2], q, x)
			}
		}
		job.notes.add(extreme)
	}
	return nil
}

// explainNegative names the first wet cell of a slab whose thickness is negative. The sea level may be nil.
func explainNegative[F domain.Float](job *stateJob, work *workspace, slab kernel.Slab[F], ssh []float64) error {
	state := job.state
	for at, e := range slab.Thickness[:slab.Levels*slab.Stride] {
		c, k := at%slab.Stride, slab.First+at/slab.Stride
		if isNegative := e < 0; !isNegative || !work.block.Wet(c, k) {
			continue
		}
		i, j := work.position(c)
		if state.Thickness.Stretch { // The thickness at rest has been checked.
			return fmt.Errorf("%s holds %.6g m, which is below the sea floor, so the cell k=%d has a negative "+
				"thickness, of %.6g m; check that the mesh is this run's (--mesh), and that the model did not blow up",
				state.SSH.Locate(i, j, 0), ssh[c], k+1, float64(e))
		}
		return state.Thickness.Check(i, j, k, float64(e))
	}
	return nil
}

// judgeNotes turns what has been noted of a state into an error or warnings, in the light of its contents.
func (j *stateJob) judgeNotes(c Contents) error {
	s, notes, mesh := j.summer, &j.notes.first, j.basin.mesh.Name
	tracerOf := func(n *note) field.Field { return j.state.Tracers[n.Quantity] }
	locate := func(n *note) string { return tracerOf(n).Locate(int(n.I), int(n.J), int(n.K)) }
	mean := func(q *ocean.Quantity) float64 { return c.Of(q).Cells.Hi / c.Volume.Cells.Hi }
	isZero := func(q *ocean.Quantity) bool { return c.Of(q).Cells.Hi == 0 }
	first := j.pairs[0]

	// In a lake, 0 may be a real value of both.
	if zero := notes[zeroInWater]; zero != nil {
		if q := s.run.Quantities[zero.Quantity]; mean(q) > q.Tracer.SeaWater.Least {
			tracers := j.tracers()
			partner := tracers[slices.Index(tracers, q)-1] // Only the second tracer of a pair is noted.
			return fmt.Errorf("%s holds 0, as does the %s, which is how %s writes land; "+
				"so the mesh %s does not fit it. Give this run's with --mesh",
				locate(zero), partner.Tracer.Name, s.run.Advice.Model, mesh)
		}
	}
	if onLand := notes[seaWaterOnLand]; onLand != nil && notes[blankLand] != nil {
		s.warn("%s: variable %s has sea water in cells that the mesh %s has as land, and they are left out; "+
			"check that the mesh is this run's (--mesh)", tracerOf(onLand).Path(), tracerOf(onLand).Name(), mesh)
	}
	if len(first.quantities) == 2 && first.quantities[1].Family == ocean.Own &&
		isZero(first.quantities[0]) && isZero(first.quantities[1]) {
		s.warn("%s: variables %s and %s are 0 all through a record; check that the model finished writing the file",
			j.state.Path(), first.fields[0].Name(), first.fields[1].Name())
	}
	for _, q := range j.tracers() {
		if t := q.Tracer; t.OtherUnits.Contains(math.Abs(mean(q))) {
			return j.state.Tracers.Of(q).Var.Errorf("it averages %.1f %s, so it is not in the units that it was read "+
				"in (%s); give each file the right units attribute", mean(q), t.Units.Text(), t.UnitChoice)
		}
	}
	if err := j.checkPlausible(c); err != nil {
		return err
	}
	if extreme := notes[extremeValue]; extreme != nil && !s.warnedOfExtremeValue {
		s.warn("%s holds %.6g, which no ocean does; it is summed as it is", locate(extreme), extreme.Value)
		s.warnedOfExtremeValue = true
	}
	return nil
}
