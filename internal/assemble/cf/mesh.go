package cf

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// ReadMesh puts a mesh together for a series that has no model's mesh file. It takes
// the area, the mask and the thickness from whichever files have them, or else derives
// them from the series' own axes and values. With a nil sample it returns nil.
func ReadMesh(in *assemble.Input, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	if sample == nil {
		return nil, nil
	}
	d, err := assemble.NewMeshDraft(in, likelySources(in, sample), sample)
	if err != nil {
		return nil, err
	}
	tracer := sample.Variable()
	d.Name = tracer.Path
	d.CellsMayVanish = true // Some models have layers that empty.
	if err := d.SetGrid(tracer.Grid); err != nil {
		return nil, err
	}
	if c := tracer.Coordinates; c != nil && c.Lon != nil && !tracer.Tiled {
		d.Regular = c
	}
	if err := findArea(d); err != nil {
		return nil, explainMissingArea(d, err)
	}
	lon, lat := d.LookUp(in.Model.Longitudes...), d.LookUp(in.Model.Latitudes...)
	if lon != nil && lat != nil && d.CheckSizes(lon, lat) == nil {
		d.Lon, d.Lat = lon.Field(0), lat.Field(0)
	}
	d.RestErr = findRestThickness(d)
	d.Levels = statedLevels(d, tracer.Coordinates)
	d.StartsAtSurface = d.Levels != nil || !startsDeep(tracer.Coordinates)
	d.Wet, err = findMask(d)
	if err != nil {
		return nil, err
	}
	return d.Finish()
}

// likelySources lists the datasets that may hold a part of the mesh, the likeliest first.
func likelySources(in *assemble.Input, sample *assemble.SeriesSample) []*assemble.Dataset {
	withoutTracers := slices.DeleteFunc(in.Around(), in.HasTracer)
	found := slices.Concat([]*assemble.Dataset{sample.Set}, sample.Stream.Sets, withoutTracers)
	isBroken := func(d *assemble.Dataset) bool { return d.Err != nil }
	return slices.Concat(in.NamedMesh, slices.DeleteFunc(found, isBroken))
}

// explainMissingArea prefers to report a file that holds no ocean at all, which is the greater fault.
func explainMissingArea(d *assemble.MeshDraft, areaErr error) error {
	if d.Sample.Variable().Records > 0 && d.In.NamedMesh == nil {
		if _, err := maskFromValues(d, d.Sample.First); err != nil {
			return err
		}
	}
	return areaErr
}

// levelThicknesses is MITgcm's profile of thickness, which its hFacC scales.
const levelThicknesses = "drF"

// findRestThickness finds a thickness that holds for all time.
func findRestThickness(d *assemble.MeshDraft) error {
	names := d.In.Names
	for _, role := range []assemble.Role{assemble.Thickness, assemble.CellVolume} {
		for _, set := range d.Sets {
			v := names.Find(set.Header, role)
			if v == nil || !v.Static() || d.CheckSizes(v) != nil {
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
	// A model's own grid has partial cells, which the centres of its levels do not show.
	tracer := d.Sample.Variable()
	if c := tracer.Coordinates; c != nil && c.Depth != nil && (d.Regular != nil || c.Depth.Bounds != nil) {
		d.Rest = ocean.Thickness{
			Profile: thicknessesOf(c.Depth), ProfileSource: d.Name + ": the depth axis", FromDepthAxis: true,
		}
		d.RestName = "derived from the depth axis"
		return nil
	}
	return tracer.Errorf("there is no cell thickness for it (%s) and no mesh; "+
		"add the file that has one, give a mesh with --mesh, or, %s",
		d.In.Model.Advice.Thicknesses, assemble.Thickness.Remedy())
}

func nameAndFile(v *field.Variable) string { return v.Name + " in " + filepath.Base(v.Path) }

// thicknessesOf returns the thickness of each level. With no bounds, the first level starts at 0.
func thicknessesOf(depths *field.Scale) []float64 {
	thicknesses := make([]float64, len(depths.Centres))
	for k := range thicknesses {
		top, bottom := depths.Edges(k)
		if k == 0 && depths.Bounds == nil {
			top = 0
		}
		thicknesses[k] = math.Abs(bottom - top)
	}
	return thicknesses
}

// statedLevels takes the depths of the levels from the bounds of the depth axis, or else
// from a profile of thickness that a file gives. It returns nil if there is neither.
func statedLevels(d *assemble.MeshDraft, c *field.Coordinates) (levels []ocean.Level) {
	if c != nil && c.Depth != nil && c.Depth.Bounds != nil {
		for k := range d.Nz {
			a, b := c.Depth.Edges(k)
			levels = append(levels, ocean.Level{Top: min(a, b), Bottom: max(a, b)})
		}
		return levels
	}
	if d.Rest.FromDepthAxis {
		return nil
	}
	var top float64
	for _, thickness := range d.Rest.Profile {
		levels = append(levels, ocean.Level{Top: top, Bottom: top + thickness})
		top += thickness
	}
	return levels
}

// startsDeep reports whether the first level lies further from the surface than from the second level.
func startsDeep(c *field.Coordinates) bool {
	return c != nil && c.Depth != nil && len(c.Depth.Centres) > 1 && 2*c.Depth.Centres[0] > 1.01*c.Depth.Centres[1]
}
