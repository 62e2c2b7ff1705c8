package nemo

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// checkSameOcean compares what a dataset and NEMO's own mesh both say of the grid. That
// catches a mesh of the right size from another configuration.
func checkSameOcean(in *assemble.Input, m *ocean.Mesh, d *assemble.Dataset) error {
	if !m.Native {
		return nil
	}
	areas := meshComparison{
		meshRow: func(j int) ([]float64, error) { return m.Area.Data[j*m.Nx:][:m.Nx], nil },
		agree:   func(theirs, ours float64) bool { return math.Abs(theirs-ours) <= 1e-5*ours },
	}
	if err := areas.check(in, m, d.Vars["surf_ini"]); err != nil || !m.Lat.Present() {
		return err
	}
	latitudes := meshComparison{
		meshRow: func(j int) ([]float64, error) { return field.ReadRow(in.Reader, m.Lat, m.Grid, j, 0) },
		agree: func(theirs, ours float64) bool {
			return math.Abs(theirs-ours) <= 0.01+float64(1e-5*math.Abs(ours))
		},
		mayBeBlank: true,
	}
	return latitudes.check(in, m, assemble.LookUp([]*assemble.Dataset{d}, outputLatitudes...))
}

// A meshComparison compares a 2-D variable with the mesh, in some of its rows.
type meshComparison struct {
	meshRow func(j int) ([]float64, error)
	agree   func(theirs, ours float64) bool
	// mayBeBlank says that the variable may hold fill values, or one number, in place of its values.
	mayBeBlank bool
}

func (c meshComparison) check(in *assemble.Input, m *ocean.Mesh, v *field.Variable) error {
	if v == nil || v.Records == 0 || !v.FitTo(m.Grid) {
		return nil
	}
	agreeing := 0
	var theirValues, ourValues []float64 // where they disagree
	for j := m.Ny / 16; j < m.Ny; j += max(1, m.Ny/8) {
		theirs, err := field.ReadRow(in.Reader, v.Field(0), m.Grid, j, 0)
		if err != nil {
			return err
		}
		ours, err := c.meshRow(j)
		if err != nil {
			return err
		}
		for i, x := range theirs {
			switch {
			case !m.Surface.Wet(i, j, 0) || x == 0 || c.mayBeBlank && field.IsFill(x):
			case c.agree(x, ours[i]):
				agreeing++
			default:
				theirValues, ourValues = append(theirValues, x), append(ourValues, ours[i])
			}
		}
	}
	if len(theirValues) <= agreeing || c.mayBeBlank && slices.Min(theirValues) == slices.Max(theirValues) {
		return nil
	}
	last := len(theirValues) - 1
	return v.Errorf("it disagrees with the mesh %s in most columns (%.7g against %.7g), so that mesh is not this "+
		"run's; give the right one with --mesh", m.Name, theirValues[last], ourValues[last])
}
