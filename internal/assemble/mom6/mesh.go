package mom6

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/assemble/cf"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// wetColumns is the mask of the columns. Every layer of a wet column holds water, if only a millimetre.
const wetColumns = "wet"

// isOnLayers reports whether a variable is on the model's own layers, and has not been remapped to other levels.
func isOnLayers(v *field.Variable) bool {
	z := v.Coordinates.Z
	return z != nil && slices.Contains([]string{"zl", "Layer"}, z.Name)
}

// findGeometry returns the dataset with the most precise areas, of those that are whole, have the mask and fit a
// variable. It returns nil if there is none. The variable may be nil.
func findGeometry(in *assemble.Input, fitting *field.Variable) (best *assemble.Dataset) {
	isRounded := func(d *assemble.Dataset) bool {
		return in.Names.Find(d.Header, assemble.Area).Field(0).Precision().Rounded()
	}
	sets := in.NamedMesh
	if sets == nil {
		sets = in.Around()
	}
	for _, d := range sets {
		area, wet := in.Names.Find(d.Header, assemble.Area), d.Vars[wetColumns]
		if area == nil || wet == nil || !d.Marks[hasOwnAxes] || isPart(in, area) {
			continue
		}
		if fitting != nil && !area.FitTo(fitting.Grid) {
			continue
		}
		if best == nil || isRounded(best) && !isRounded(d) {
			best = d
		}
	}
	return best
}

// readMesh gives all the series on the model's layers one mesh, if there is a geometry for it.
func readMesh(in *assemble.Input, sample *assemble.SeriesSample) (*ocean.Mesh, error) {
	if sample == nil {
		return meshOfLayers(in, nil, nil)
	}
	tracer := sample.Variable()
	if isOnLayers(tracer) && !isPart(in, tracer) && in.Names.Mapped(assemble.Mask) == "" {
		if m, err := meshOfLayers(in, sample, tracer); m != nil || err != nil {
			return m, err
		}
	}
	m, err := cf.ReadMesh(in, sample)
	if err == nil && !isOnLayers(tracer) {
		m.CellsMayEmpty = true
	}
	return m, err
}

// meshOfLayers returns nil if no geometry fits a tracer. With no tracer, the mesh has one layer.
func meshOfLayers(in *assemble.Input, sample *assemble.SeriesSample, tracer *field.Variable) (*ocean.Mesh, error) {
	geometry := findGeometry(in, tracer)
	if geometry == nil {
		return nil, nil
	}
	return in.SharedMesh(geometry, func() (*ocean.Mesh, error) {
		d, err := assemble.NewMeshDraft(in, []*assemble.Dataset{geometry}, sample)
		if err != nil {
			return nil, err
		}
		wet := geometry.Vars[wetColumns]
		g := wet.Grid
		if tracer != nil {
			g.Nz = tracer.Grid.Nz
		}
		d.Name, d.Native, d.CellsMayVanish, d.StartsAtSurface = geometry.Label(), true, true, true
		if err := d.SetGrid(g); err != nil {
			return nil, err
		}
		if _, err := cf.ReadStoredArea(d); err != nil {
			return nil, err
		}
		columns, err := d.ReadMask(wet, g.Surface())
		if err != nil {
			return nil, err
		}
		d.Wet = domain.MaskWhere(g, func(i, j, _ int) bool { return columns.Wet(i, j, 0) })
		d.Choices.Add("mask", "every layer of the columns in %s", wetColumns)
		lon, lat := in.PositionsIn(g, geometry)
		d.Lon, d.Lat = lon.Field(0), lat.Field(0)
		d.RestErr = fmt.Errorf("%s: the layers of MOM6 have no fixed thickness; add the file that has %s",
			d.Name, in.Model.Advice.Thicknesses)
		return d.Finish()
	})
}

// findTopology counts every column, since MOM6 stores no halo.
func findTopology(d *assemble.MeshDraft) (how string, err error) {
	how, err = assemble.CopiesFromSettings(d)
	if setup := d.In.Setup; d.In.Settings.Topology == nil && setup.Switches[parametersRead].Known() && d.Native {
		d.Topology.CyclicX = setup.Switches["REENTRANT_X"].Known()
		d.Topology.CyclicY = setup.Switches["REENTRANT_Y"].Known()
		if setup.Switches["TRIPOLAR_N"].Known() {
			d.Topology.Fold = domain.FoldF
		}
		how = "from the parameters"
	}
	return how, err
}
