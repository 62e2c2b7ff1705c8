package mitgcm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A grid is what the grid files say of the cells. Each has the volume RAC DRF hFacC at rest.
type grid struct {
	domain.Grid
	sets        []*assemble.Dataset
	wetShare    *field.Variable // hFacC
	levels      *assemble.Dataset
	thicknesses []float64 // DRF [m]
}

func findGrid(in *assemble.Input) (*grid, error) {
	g := &grid{}
	for _, d := range slices.Concat(in.NamedMesh, in.Around()) {
		if d.Lists[stepList] == nil && d.Lists[timesList] == nil { // The model may write hFacC at each dump too.
			g.sets = append(g.sets, d)
		}
	}
	for _, d := range g.sets {
		if d.Err != nil && len(d.Vars) > 0 {
			return nil, d.Err
		}
		if g.levels == nil && len(d.Lists[levelThicknesses]) > 0 {
			g.levels, g.thicknesses = d, d.Lists[levelThicknesses]
		}
	}
	g.sets = slices.DeleteFunc(g.sets, func(d *assemble.Dataset) bool { return len(d.Vars) == 0 })
	missing := func(name string) error {
		return fmt.Errorf("%s: the grid has no %s (%[2]s.data with %[2]s.meta, or grid.t001.nc); restore it, "+
			"or give the folder of the grid with --mesh", cmp.Or(in.Settings.Mesh, in.Dirs[0]), name)
	}
	g.wetShare = assemble.LookUp(g.sets, in.Names.Of(assemble.Mask)...)
	switch {
	case g.wetShare == nil:
		return nil, missing("hFacC")
	case assemble.LookUp(g.sets, in.Names.Of(assemble.Area)...) == nil:
		return nil, missing("RAC")
	case g.levels == nil:
		return nil, missing(levelThicknesses)
	case len(g.thicknesses) != g.wetShare.Grid.Nz:
		return nil, g.wetShare.Errorf("it has %d levels, but %s has %d; give the run's own grid with --mesh",
			g.wetShare.Grid.Nz, g.levels.Label(), len(g.thicknesses))
	}
	g.Grid = g.wetShare.Grid
	return g, nil
}

func readMesh(in *assemble.Input, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	g, err := findGrid(in)
	if err != nil {
		return nil, err
	}
	return in.SharedMesh(g.levels, func() (*ocean.Mesh, error) {
		d, err := assemble.NewMeshDraft(in, g.sets, sample)
		if err != nil {
			return nil, err
		}
		d.Name, d.Native, d.CellsStretch, d.StartsAtSurface = g.wetShare.Path, true, true, true
		if err := d.SetGrid(g.Grid); err != nil {
			return nil, err
		}
		if _, err := cf.ReadStoredArea(d); err != nil {
			return nil, err
		}
		d.Wet, err = d.ReadMask(g.wetShare, g.Grid)
		if err != nil {
			return nil, err
		}
		g.setRest(d)
		if lon, lat := d.LookUp("XC"), d.LookUp("YC"); lon != nil && lat != nil && d.CheckSizes(lon, lat) == nil {
			d.Lon, d.Lat = lon.Field(0), lat.Field(0)
		}
		return d.Finish()
	})
}

func (g *grid) setRest(d *assemble.MeshDraft) {
	d.Rest = ocean.Thickness{
		Cells: g.wetShare.Field(0), Profile: g.thicknesses, ProfilePrecision: g.levels.ListPrecisions[levelThicknesses],
	}
	d.RestName = levelThicknesses + " x " + g.wetShare.Name
	d.Levels = ocean.LevelsOf(g.thicknesses)
}

// findTopology counts every column. Nothing states how the edges join, as the model always joins them.
func findTopology(d *assemble.MeshDraft) (how string, err error) {
	how, err = assemble.CopiesFromSettings(d)
	if d.In.Settings.Topology == nil && d.In.Setup.Active[panels] == "" {
		d.Topology, how = domain.Topology{CyclicX: true, CyclicY: true}, "as always in MITgcm, whose walls are land"
	}
	return how, err
}
