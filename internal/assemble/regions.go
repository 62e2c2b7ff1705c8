package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A regionFinder lays the regions of the settings on a mesh.
type regionFinder struct {
	in      *Input
	headers *headerReader
}

// find is [ocean.Run.Regions].
func (f *regionFinder) find(m *ocean.Mesh) (regions []ocean.Region, err error) {
	for _, box := range f.in.Settings.Region {
		columns, err := f.columnsIn(m, box)
		if err != nil {
			return nil, err
		}
		regions = append(regions, ocean.Region{Name: box.Name, Columns: columns})
	}
	if path := f.in.Settings.Regions; path != "" {
		masks, err := readRegionFile(f.in, f.headers, m, path)
		if err != nil {
			return nil, err
		}
		for _, region := range masks {
			if region.Name == ocean.Global {
				region.Name = "global-mask"
				f.in.Warn("%s: its region %s is called %s here, as the whole ocean has that name",
					path, ocean.Global, region.Name)
			}
			regions = append(regions, region)
		}
	}
	taken := map[string]bool{ocean.Global: true}
	for _, region := range regions {
		if taken[region.Name] {
			return nil, fmt.Errorf("there is a region called %q already; give each its own name", region.Name)
		}
		taken[region.Name] = true
	}
	return regions, nil
}

// columnsIn returns the columns whose indices, or whose centres, lie in a box.
func (f *regionFinder) columnsIn(m *ocean.Mesh, r namelist.Region) (*domain.Mask, error) {
	if r.LonLat == nil {
		if r.Index.Intersect(m.Box()) != r.Index {
			return nil, fmt.Errorf("the region %s reaches i=%d, j=%d, but the mesh %s has %dx%d columns; "+
				"keep its indices within the mesh", r.Name, r.Index.I1, r.Index.J1, m.Name, m.Nx, m.Ny)
		}
		return domain.MaskWhere(m.Grid.Surface(), func(i, j, _ int) bool { return r.Index.Contains(i, j) }), nil
	}
	positions, err := m.Positions(f.in.Run.NewReader())
	if err != nil {
		return nil, err
	}
	if !positions.Known() {
		return nil, fmt.Errorf("%s: variables %s are missing, so the region %s cannot be placed; "+
			"give it by index in the settings, or as a mask with --regions",
			m.Name, f.in.Model.Advice.Positions, r.Name)
	}
	box := *r.LonLat
	box.West, box.East = roundedLike(positions.Lon.Data, box.West, box.East)
	box.South, box.North = roundedLike(positions.Lat.Data, box.South, box.North)
	return domain.MaskWhere(m.Grid.Surface(), func(i, j, _ int) bool {
		return m.Surface.Wet(i, j, 0) && box.Contains(positions.Lon.At(i, j, 0), positions.Lat.At(i, j, 0))
	}), nil
}

// roundedLike rounds two edges to float32 if the coordinates are float32, so that a
// point at 60.1 lies on the edge 60.1. It does not if the edges would then be one.
func roundedLike(coordinates []float64, a, b float64) (float64, float64) {
	needsFloat64 := func(x float64) bool { return float64(float32(x)) != x }
	if float32(a) == float32(b) || slices.ContainsFunc(coordinates, needsFloat64) {
		return a, b
	}
	return float64(float32(a)), float64(float32(b))
}
