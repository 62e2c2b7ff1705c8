package cf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

const (
	// wetColumns is the 2-D mask of MOM6, whose restarts have values on land.
	wetColumns = "wet"
	// seaShare is CMIP's share of each column that is sea. It may be 0 over the water under an
	// ice shelf, so it serves only for tracers whose land has been flooded with sea values.
	seaShare = "sftof"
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
	if name := names.Mapped(assemble.Mask); name != "" && d.LookUp(name) == nil {
		return nil, fmt.Errorf("%s: the variable %s, which the settings give as the mask, is missing; "+
			"correct the name, or give its file with --mesh", d.Name, name)
	}
	first, err := findWater(d, d.Sample.First)
	if err != nil {
		return nil, err
	}
	wet, err := maskFromValues(d, first)
	if err != nil {
		return nil, err
	}
	tracer := d.Sample.Variable().Name
	how := "the cells where " + tracer + " has a value"
	// CMIP and MOM6 have no 3-D mask. Fill values are their usual way to mark land.
	if set := d.Sample.Set; !first.landIsFill || !set.Archived && !set.Marks[isFromMOM6] {
		d.In.Warn("%s has no land mask, so a cell counts as wet where %s has a value; "+
			"to use the model's own mask, give its mesh with --mesh", d.Name, tracer)
	}
	if flat := columnMaskOf(d, wet); flat != nil {
		columns, err := d.ReadMask(flat, d.Grid.Surface())
		if err != nil {
			return nil, err
		}
		wet = wet.Within(columns)
		how += ", in the columns of " + nameAndFile(flat)
	}
	d.Choices.Add("mask", "%s", how)
	return wet, nil
}

// columnMaskOf returns the 2-D mask that narrows the cells in which the tracers have values, or nil.
func columnMaskOf(d *assemble.MeshDraft, valued *domain.Mask) *field.Variable {
	flat := d.LookUp(d.In.Names.Mapped(assemble.Mask), wetColumns)
	if flat == nil && valued.Columns().Count() == d.Columns() {
		flat = d.LookUp(seaShare)
	}
	if flat == nil || !flat.FitTo(d.Grid) {
		return nil
	}
	return flat
}

// hasLayersOfDensity reports whether a series is on such layers, and some file has their thickness in time.
func hasLayersOfDensity(d *assemble.MeshDraft) bool {
	tracer := d.Sample.Variable()
	z := tracer.Coordinates.Z
	if z == nil || !slices.Contains(densityUnits, field.NormalUnits(z.Units)) {
		return false
	}
	return slices.ContainsFunc(d.In.Sets, func(set *assemble.Dataset) bool {
		v := cmp.Or(d.In.Names.Find(set.Header, assemble.Thickness), d.In.Names.Find(set.Header, assemble.CellVolume))
		return v != nil && !v.Static() && v.FitTo(d.Grid) && v.LevelsDiffer(tracer) == ""
	})
}

// densityUnits are in their normal spelling.
var densityUnits = []string{"kgm-3", "kg/m3", "sigma"}

// maskFromValues takes the water of the first state. The last state is a check on it: a cell that has no value
// is refused if there is water above and below it, or if it is wet in the last state.
func maskFromValues(d *assemble.MeshDraft, first water) (*domain.Mask, error) {
	if hasLayersOfDensity(d) {
		d.CellsMayEmpty = true
		return first.certain, nil
	}
	last := first
	if d.Sample.Last != d.Sample.First {
		var err error
		last, err = findWater(d, d.Sample.Last)
		if err != nil {
			return nil, err
		}
	}
	wet := first.certain
	for j := range d.Ny {
		for i := range d.Nx {
			top, bottom := wet.Span(i, j)
			if laterTop, laterBottom := last.certain.Span(i, j); laterBottom > 0 {
				top, bottom = laterTop, max(bottom, laterBottom)
			}
			if firstTop, _ := wet.Span(i, j); wet.WetColumn(i, j) {
				top = min(top, firstTop)
			}
			for k := top; k < bottom; k++ {
				if !first.possible.Wet(i, j, k) {
					tracer := d.Sample.First.FirstTracer()
					return nil, fmt.Errorf("%s holds a fill value, though there is water above and below it or at a "+
						"later time%s; give the land mask with --mesh", tracer.Locate(i, j, k), hintOnPacking(tracer))
				}
				if first.possible != wet {
					wet.Set(i, j, k, true)
				}
			}
		}
	}
	return wet, nil
}
