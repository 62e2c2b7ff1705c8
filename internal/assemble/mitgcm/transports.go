package mitgcm

import (
	"cmp"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// moveTransports takes those of a dataset from the west and south faces to the east and north ones. A wall is a line
// of land, so both axes may be taken to wrap round.
func (g *grid) moveTransports(in *assemble.Input, d *assemble.Dataset) error {
	for _, row := range names {
		for _, name := range in.Names.Of(row.Role) {
			v := d.Vars[name]
			if v == nil || row.Place == ocean.Vertical || d.Err != nil || !v.FitTo(g.Grid) {
				continue
			}
			axis, cells, width := field.X, g.Nx, "DYG"
			if row.Place == ocean.North {
				axis, cells, width = field.Y, g.Ny, "DXG"
			}
			v = v.OnFarFaces(axis, cells)
			d.Vars[name] = v
			if row.TermOf != ocean.Volume {
				continue
			}
			delete(d.Vars, name)
			if widths := assemble.LookUp(g.sets, width); widths != nil && widths.FitTo(g.Grid) {
				flow, err := g.flowOf(v, widths.OnFarFaces(axis, cells))
				if err != nil {
					return err
				}
				d.Vars[name] = flow
			}
		}
	}
	return nil
}

// flowOf multiplies a velocity by the whole area of each face. The velocity has the share that is open in it already.
func (g *grid) flowOf(velocity, widths *field.Variable) (*field.Variable, error) {
	formula := func(r *field.Reader, record, k int, box domain.Box, flows []float64) error {
		width := field.Buffer[float64](r, field.Scratch, box.Columns())
		err := cmp.Or(
			field.Read(r, widths.Field(0), box, 0, 1, width),
			field.Read(r, velocity.Field(record), box, k, k+1, flows),
		)
		for c := range flows {
			flows[c] *= width[c] * g.thicknesses[k]
		}
		return err
	}
	flow, err := field.Derivation{
		Name: velocity.Name, Path: velocity.Path, Sources: []field.Field{velocity.Field(0), widths.Field(0)},
		Formula: formula,
	}.Variable(g.Grid, velocity.Records)
	if err == nil {
		flow.Time, flow.Operation = velocity.Time, velocity.Operation
	}
	return flow, err
}
