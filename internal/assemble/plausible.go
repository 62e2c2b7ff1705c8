package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// checkThicknessUnits compares a stored thickness with the depth axis, on the first level. That shows centimetres
// that are labelled as metres, and the reverse. Layers of density may be thin anywhere, so a thickness that
// seems too small is only doubted if it was converted.
func (o *Output) checkThicknessUnits() error {
	m, thickness := o.Series.Mesh, o.Series.States[0].Thickness
	depths, role := o.TracerRecords[0].Var.Coordinates.Depth, Thickness
	if thickness.PerArea {
		role = CellVolume
	}
	isKnown := depths != nil && (depths.Bounds != nil || m.Nz > 1) && !field.CountsLevels(depths.Centres)
	isStored := thickness.Cells.Present() && thickness.Profile == nil
	if m.Native || m.OnlyVolumes || !isKnown || !isStored || o.In.Names.GivenUnits(role) != "" {
		return nil
	}
	j, _ := m.DeepestRow()
	row, err := field.ReadRow(o.In.Reader, thickness.Cells, m.Grid, j, 0)
	if err != nil {
		return err
	}
	var wet []float64
	for i, x := range row {
		if thickness.PerArea {
			x /= m.Area.At(i, j, 0)
		}
		if m.Mask.Wet(i, j, 0) && !field.IsFill(x) {
			wet = append(wet, x)
		}
	}
	if len(wet) == 0 {
		return nil
	}
	slices.Sort(wet)
	top, bottom := depths.Extent(0, 0)
	typical, expected := wet[len(wet)/2], bottom-top
	v := thickness.Cells.Var
	o.firstThickness = typical
	if typical < 50*expected && (typical > expected/50 || thickness.Cells.Factor >= 1) {
		if ratio := typical / expected; thickness.PerArea && depths.Bounds != nil && (ratio < 0.8 || ratio > 1.25) {
			o.In.Warn("%s: variable %s is %.2g times the area times the thickness of the first level, "+
				"and is used as it is; a regridded volume is not the volume of the cells, so if this is one, "+
				"leave it out in the settings (variables: {%s: none})", v.Path, v.Name, ratio, role)
		}
		return nil
	}
	return v.Errorf("in its units %q it makes the first level %.4g m thick, but the depth axis %s makes it %.4g m; "+
		"correct the units of one, or state them in the settings (variables: {%s: {units: %s}})",
		v.Units, typical, depths.Name, expected, role, o.In.Names.byRole[role].Units.Usual)
}

// noteDerivedArea records that fluxes cannot be closed against cells whose areas are not the model's own.
// On a regular grid whose thicknesses are stored, the areas are right but for a factor that cancels.
func (o *Output) noteDerivedArea() {
	m := o.Series.Mesh
	if !m.AreaIsDerived || m.Regular != nil && !o.Series.States[0].Thickness.PerArea {
		return
	}
	areas := o.In.Model.Advice.Areas
	for _, q := range o.Series.Quantities {
		o.TermGaps.Add(q, ocean.Gap{
			Term: string(Area), Why: "the cell areas are derived, and not the model's own",
			Remedy: fmt.Sprintf("add the file that has them (%s)", areas),
		})
	}
}
