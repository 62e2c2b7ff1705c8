package nemo

import (
	"context"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A Mesh is the grid of a run.
type Mesh struct {
	Grid     domain.Grid
	Topology domain.Topology

	// Area is that of each column (e1t e2t), and is 2-D. It is 0 on land for which the files give none [m2].
	Area domain.Field[float64]
	// Interior is 2-D, and holds the columns that are no halo and no copy on a fold. It includes land.
	Interior *domain.Mask
	// Wet holds the wet cells (tmask) of the Interior.
	Wet *domain.Mask
	// Thickness is that of the ocean at rest (e3t_0), and is 0 in dry cells. It is absent if the mesh has none [m].
	Thickness domain.Field[float64]

	// Lon and Lat are the positions of the columns (glamt, gphit), and are 2-D. They are absent if the mesh
	// has none, and NaN where it has a fill value. Land that no rank wrote has the position of a column nearby
	// [degrees east and north].
	Lon, Lat domain.Field[float64]
}

// ReadMesh reads the mesh of a series. The name may fit several series if they share
// their mesh. So "" gives the mesh of a run that has one, with or without any series.
func (r *Run) ReadMesh(ctx context.Context, series string) (*Mesh, error) {
	m, err := r.findMesh(series)
	if err != nil {
		return nil, err
	}
	const planes = 5 // the area, and the positions as the run keeps them and as they are returned
	reader, err := r.newArrayReader(m, 1, planes)
	if err != nil {
		return nil, err
	}
	defer reader.close()

	mesh := &Mesh{
		Grid: m.Grid, Topology: m.Topology, Area: copyPlane(m.Area, 0),
		Interior: m.Interior.Sub(m.Box()), Wet: m.Mask.Sub(m.Box()),
	}
	if m.RestErr == nil {
		rest, err := reader.readCells(ctx, mesh.Wet, &m.Rest, domain.Field[float64]{}, tracerFields{})
		if err != nil {
			return nil, err
		}
		mesh.Thickness = rest.thickness
	}
	positions, err := m.Positions(r.run.NewReader())
	if err != nil {
		return nil, err
	}
	if positions.Known() {
		mesh.Lon = copyPlane(positions.Lon, math.NaN())
		mesh.Lat = copyPlane(positions.Lat, math.NaN())
	}
	return mesh, nil
}

// findMesh returns the mesh of all the series that a name fits.
func (r *Run) findMesh(name string) (*ocean.Mesh, error) {
	if r.closed {
		return nil, errClosed
	}
	if name == "" && len(r.run.Series) == 0 {
		return r.run.Meshes[0], nil // A run is opened only if it has a series or a mesh.
	}
	matches, err := r.matchSeries(name)
	if err != nil {
		return nil, err
	}
	for _, s := range matches {
		if s.Mesh != matches[0].Mesh {
			return nil, fmt.Errorf("nemo: the series have different meshes; choose among %s", namesOf(matches))
		}
	}
	return matches[0].Mesh, nil
}

// copyPlane returns a copy of a 2-D field, with some value in place of each fill value.
func copyPlane(plane domain.Field[float64], missing float64) domain.Field[float64] {
	plane = plane.Sub(plane.Box())
	for c, x := range plane.Data {
		if field.IsObviousFill(x) {
			plane.Data[c] = missing
		}
	}
	return plane
}
