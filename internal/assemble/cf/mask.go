package cf

import (
	"fmt"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// findMask reads a 3-D mask if the files have one. Otherwise the tracers show where the water is.
func findMask(d *assemble.MeshDraft) (*domain.Mask, error) {
	names := d.In.Names
	if mask := d.LookUp(names.Of(assemble.Mask)...); mask != nil && mask.HasLevels() {
		if err := d.CheckSizes(mask); err != nil {
			return nil, err
		}
		d.Choices.Add("mask", "%s", nameAndFile(mask))
		return d.ReadMask(mask, d.Grid)
	}
	if name := names.Mapped(assemble.Mask); name != "" {
		return nil, fmt.Errorf("%s: the 3-D variable %s, which the settings give as the mask, is missing; "+
			"correct the name, or give its file with --mesh", d.Name, name)
	}
	wet, err := maskFromValues(d, d.Sample.First)
	if err != nil {
		return nil, err
	}
	tracer := d.Sample.Variable().Name
	d.Choices.Add("mask", "the cells where %s has a value", tracer)
	d.In.Warn("%s has no land mask, so a cell counts as wet where %s has a value; "+
		"give a mesh with --mesh to check that", d.Name, tracer)
	return wet, checkNoHoles(d, wet)
}

// leastTracer is far below any temperature or salinity, and above fill values such as -99.
const leastTracer = -90

// maskFromValues takes a cell as wet unless each of the first two tracers is a fill value or 0.
// With only one tracer, 0 may be a real value. It then marks land only if no fill value does.
func maskFromValues(d *assemble.MeshDraft, state *ocean.State) (*domain.Mask, error) {
	tracers := state.Tracers.Present()
	tracers = tracers[:min(len(tracers), 2)]
	wet, hasFill, err := scanTracers(d, tracers, len(tracers) == 2)
	if err == nil && len(tracers) == 1 && !hasFill {
		wet, _, err = scanTracers(d, tracers, true)
	}
	if err == nil && wet.Count() == 0 {
		return nil, tracers[0].Var.Errorf("every value of record %d is fill, so there is no ocean in it; "+
			"check how the file was made", tracers[0].Record+1)
	}
	return wet, err
}

// scanTracers returns the cells in which any tracer has a value, and whether any cell holds a fill value.
func scanTracers(
	d *assemble.MeshDraft, tracers []field.Field, zeroIsLand bool,
) (wet *domain.Mask, hasFill bool, err error) {
	var sawFill atomic.Bool
	markWet := func(r *field.Reader, box domain.Box, k0, k1 int) ([]float32, error) {
		cells := box.Columns() * (k1 - k0)
		marks := field.Buffer[float32](r, field.Scratch, cells)
		values := field.Buffer[float32](r, field.SecondScratch, cells)
		clear(marks)
		for _, f := range tracers {
			if err := field.Read(r, f.Unconverted(), box, k0, k1, values); err != nil {
				return nil, err
			}
			slabHasFill := false
			for c, x := range values {
				if !(x > leastTracer && x < field.PossibleFill) {
					slabHasFill = true
				} else if x != 0 || !zeroIsLand {
					marks[c] = 1
				}
			}
			if slabHasFill {
				sawFill.Store(true)
			}
		}
		return marks, nil
	}
	wet, err = d.In.Sweeper.BuildMask(d.In.Context, d.Grid, tracers, markWet)
	if err != nil {
		return nil, false, err
	}
	hasFill, err = team.Any(d.In.Run.Comm, sawFill.Load())
	return wet, hasFill, err
}

// checkNoHoles looks for signs that a fill value stands in the water: there is water
// above and below it, or the same cell is wet in the last state.
func checkNoHoles(d *assemble.MeshDraft, wet *domain.Mask) error {
	later := wet
	if d.Sample.Last != d.Sample.First {
		var err error
		later, err = maskFromValues(d, d.Sample.Last)
		if err != nil {
			return err
		}
	}
	for j := range d.Ny {
		for i := range d.Nx {
			top, bottom := wet.Span(i, j)
			if laterTop, laterBottom := later.Span(i, j); laterBottom > 0 {
				top, bottom = laterTop, max(bottom, laterBottom)
			}
			for k := top; k < bottom; k++ {
				if !wet.Wet(i, j, k) {
					return fmt.Errorf("%s holds a fill value, though there is water above and below it or at a "+
						"later time; give the land mask with --mesh", d.Sample.First.FirstTracer().Locate(i, j, k))
				}
			}
		}
	}
	return nil
}
