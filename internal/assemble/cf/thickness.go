package cf

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// levelThicknesses is MITgcm's profile of thickness, which its hFacC scales.
const levelThicknesses = "drF"

// findRestThickness finds a thickness that holds for all time.
func findRestThickness(d *assemble.MeshDraft) error {
	names, tracer := d.In.Names, d.Sample.Variable()
	roles := []assemble.Role{assemble.Thickness, assemble.CellVolume}
	if d.OnlyVolumes {
		roles = roles[1:]
	}
	for _, role := range roles {
		for _, set := range d.Sets {
			v := names.Find(set.Header, role)
			if v == nil || !v.Static() || v.LevelsDiffer(tracer) != "" || d.CheckSizes(v) != nil {
				continue
			}
			cells, err := names.InUsualUnits(role, v.Field(0))
			d.Rest = ocean.Thickness{Cells: cells, PerArea: role == assemble.CellVolume}
			d.RestName = nameAndFile(v)
			return err
		}
	}
	if profile := assemble.LookUpList(d.Sets, levelThicknesses); len(profile) == d.Nz {
		fraction := d.LookUp("hFacC", "HFacC")
		if fraction == nil {
			return fmt.Errorf("%s: variable hFacC is missing, and drF alone ignores partial cells; "+
				"give the grid file with --mesh", d.Name)
		}
		d.Rest = ocean.Thickness{Cells: fraction.Field(0), Profile: profile}
		d.RestName = levelThicknesses + " x " + fraction.Name
		return d.CheckSizes(fraction)
	}
	if why := whyAxisGivesNoThickness(d); why != "" {
		return tracer.Errorf("there is no cell thickness for it (%s) and no mesh, and %s; "+
			"add the file that has one, give a mesh with --mesh, or, %s",
			d.In.Model.Advice.Thicknesses, why, assemble.Thickness.Remedy())
	}
	depths := tracer.Coordinates.Depth
	d.Rest = ocean.Thickness{
		Profile: thicknessesOf(depths), ProfileSource: d.Name + ": the depth axis " + depths.Name, FromDepthAxis: true,
	}
	d.RestName = "derived from the depth axis"
	return nil
}

// whyAxisGivesNoThickness returns "" if the thicknesses can be derived from the vertical axis.
func whyAxisGivesNoThickness(d *assemble.MeshDraft) string {
	c := d.Sample.Variable().Coordinates
	if why := d.Sample.Set.Attrs.Text(whyNoThickness); why != "" {
		return why
	}
	if c.Z == nil {
		return "its levels have no depth axis"
	}
	_, isLength := field.LengthUnits.Factor(c.Z.Units)
	switch {
	case c.Z.Units == "":
		return fmt.Sprintf("its vertical axis %s has no units", c.Z.Name)
	case !isLength:
		return fmt.Sprintf("its vertical axis %s is in %s, which is no depth", c.Z.Name, c.Z.Units)
	case c.Depth == nil:
		return fmt.Sprintf("its depth axis %s does not run one way", c.Z.Name)
	case c.Depth.Centres[len(c.Depth.Centres)-1] > ocean.DeepestSea:
		return fmt.Sprintf("in its units %q the depth axis %s reaches %.6g m, which is deeper than any sea",
			c.Z.Units, c.Z.Name, c.Depth.Centres[len(c.Depth.Centres)-1])
	case c.Depth.EdgesErr != nil:
		return fmt.Sprintf("the bounds of its depth axis cannot be used (%v)", c.Depth.EdgesErr)
	case c.Depth.Bounds == nil && d.Nz == 1:
		return fmt.Sprintf("its one level of %s has no bounds", c.Z.Name)
	case c.Depth.Bounds == nil && d.Regular == nil:
		// The centres of a model's own levels need not lie half way between their edges.
		return fmt.Sprintf("its depth axis %s has no bounds, which a model's own grid needs", c.Z.Name)
	}
	return ""
}

// thicknessesOf returns the thickness of each level. With no bounds, the first level starts at 0 unless it lies deep.
func thicknessesOf(depths *field.Scale) []float64 {
	thicknesses := make([]float64, len(depths.Centres))
	for k := range thicknesses {
		top, bottom := depths.Edges(k)
		if k == 0 && depths.Bounds == nil && !startsDeep(depths) {
			top = 0
		}
		thicknesses[k] = math.Abs(bottom - top)
	}
	return thicknesses
}

// statedLevels takes the depths of the levels from the bounds of the depth axis, which may be nil, or else
// from a profile of thickness that a file gives. It returns nil if there is neither.
func statedLevels(d *assemble.MeshDraft, depths *field.Scale) (levels []ocean.Level) {
	if depths != nil && depths.Bounds != nil {
		for k := range d.Nz {
			top, bottom := depths.Extent(k, 0)
			levels = append(levels, ocean.Level{Top: top, Bottom: bottom})
		}
		return levels
	}
	if d.Rest.FromDepthAxis {
		return nil
	}
	return ocean.LevelsOf(d.Rest.Profile)
}

// startsDeep reports whether the first level lies further from the surface than from the second level. Below the
// depths at which products have their first level, three quarters of that distance is enough.
func startsDeep(depths *field.Scale) bool {
	const deepestFirstLevel = 30 // [m]
	if depths == nil || len(depths.Centres) < 2 {
		return false
	}
	first, step := depths.Centres[0], depths.Centres[1]-depths.Centres[0]
	return first > 1.02*step || first > deepestFirstLevel && first > 0.75*step
}
