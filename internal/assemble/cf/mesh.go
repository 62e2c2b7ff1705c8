package cf

import (
	"path/filepath"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// ReadMesh puts a mesh together for a series that has no model's mesh file. It takes
// the area, the mask and the thickness from whichever files belong with the series, or else
// derives them from its own axes and values. With a nil sample it returns nil.
func ReadMesh(in *assemble.Input, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	if sample == nil {
		return nil, nil
	}
	sources, err := findSources(in, sample)
	if err != nil {
		return nil, err
	}
	d, err := assemble.NewMeshDraft(in, sources.sets, sample)
	if err != nil {
		return nil, err
	}
	tracer := sample.Variable()
	d.Name = tracer.Path
	d.CellsMayVanish = true // Some models have layers that empty.
	if err := d.SetGrid(tracer.Grid); err != nil {
		return nil, err
	}
	lon, lat := in.PositionsIn(d.Grid, d.Sets...)
	d.Lon, d.Lat = lon.Field(0), lat.Field(0)

	d.Wet, err = findMask(d)
	if err != nil {
		return nil, err
	}
	if err := findRegularAxes(d); err != nil {
		return nil, err
	}
	if err := findArea(d, sources); err != nil {
		return nil, err
	}
	d.RestErr = findRestThickness(d)
	d.Levels = statedLevels(d, tracer.Coordinates.Depth)
	d.StartsAtSurface = d.Levels != nil || !startsDeep(tracer.Coordinates.Depth)
	return d.Finish()
}

func nameAndFile(v *field.Variable) string { return v.Name + " in " + filepath.Base(v.Path) }
