package nemo

import (
	"fmt"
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
	rounding, err := roundingOfAreas(in, m, d.Vars["surf_ini"])
	if err != nil {
		return err
	}
	areas := meshComparison{
		meshRow: func(j int) ([]float64, error) { return m.Area.Data[j*m.Nx:][:m.Nx], nil },
		agree:   func(theirs, ours float64) bool { return math.Abs(theirs-ours) <= (1e-5+rounding)*ours },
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
	if err := latitudes.check(in, m, assemble.LookUp([]*assemble.Dataset{d}, outputLatitudes...)); err != nil {
		return err
	}
	if !m.Lon.Present() {
		return nil
	}
	longitudes := meshComparison{
		meshRow: func(j int) ([]float64, error) { return field.ReadRow(in.Reader, m.Lon, m.Grid, j, 0) },
		agree: func(theirs, ours float64) bool {
			return math.Abs(math.Remainder(theirs-ours, field.TurnDegrees)) <= 0.01+float64(1e-5*math.Abs(ours))
		},
		mayBeBlank: true,
	}
	return longitudes.check(in, m, assemble.LookUp([]*assemble.Dataset{d}, outputLongitudes...))
}

// roundingOfAreas returns the share by which rounding may have parted the areas of a restart, which may be nil,
// from those of a mesh.
func roundingOfAreas(in *assemble.Input, m *ocean.Mesh, areas *field.Variable) (share float64, err error) {
	const mostUndeclared = 0.01 // A width such as 100 km may look as if it had only one digit.
	if areas == nil || areas.Records == 0 || !areas.FitTo(m.Grid) {
		return 0, nil
	}
	j, _ := m.DeepestRow()
	for _, f := range append(slices.Clone(m.AreaFactors), areas.Field(0)) {
		row, err := field.ReadRow(in.Reader, f, m.Grid, j, 0)
		if err != nil {
			return 0, err
		}
		if e := f.Examine(row); e.Largest > 0 {
			typical := e.Largest / 4
			share += e.Declared.Worst(1, typical)/typical + min(mostUndeclared, e.Found.Worst(1, typical)/typical)
		}
	}
	return share, nil
}

// checkSameLevels compares the depth axis of a tracer with the nominal depths of NEMO's own mesh. A domain_cfg
// has only thicknesses, so each depth must then lie within its level.
func checkSameLevels(in *assemble.Input, m *ocean.Mesh, tracer assemble.Record) error {
	depths := tracer.Var.Coordinates.Depth
	if !m.Native || depths == nil || len(depths.Centres) != m.Nz || field.CountsLevels(depths.Centres) {
		return nil
	}
	refusal := func(k int, ours string) error {
		return tracer.Var.Errorf("its depth axis %s has level %d at %.6g m, but the mesh %s has it %s, "+
			"so the file was put on other levels or the mesh is not this run's; "+
			"use the model's own output, or give its mesh with --mesh",
			depths.Name, k+1, depths.Centres[k], m.Name, ours)
	}
	sets := in.SetsOf(m)
	for _, name := range []string{"gdept_1d", "gdept_0", "nav_lev"} {
		nominal := assemble.LookUpList(sets, name)
		if len(nominal) != m.Nz || field.CountsLevels(nominal) || !slices.IsSorted(nominal) || nominal[0] <= 0 ||
			field.IsFill(nominal[m.Nz-1]) {
			continue
		}
		if k := field.FirstOtherLevel(nominal, depths.Centres); k >= 0 && !labelsMiddles(depths, nominal, sets) {
			return refusal(k, fmt.Sprintf("at %.6g m (%s)", nominal[k], name))
		}
		return nil
	}
	var err error
	profile := assemble.LookUpList(sets, "e3t_1d")
	if len(profile) != m.Nz {
		profile, err = evenLevels(in, m)
	}
	var top float64
	for k, thickness := range profile {
		if math.Abs(depths.Centres[k]-(top+thickness/2)) > 0.75*thickness {
			return refusal(k, fmt.Sprintf("from %.6g to %.6g m", top, top+thickness))
		}
		top += thickness
	}
	return err
}

// labelsMiddles reports whether a depth axis has the mesh's levels, but labels each by its middle, as archives do.
func labelsMiddles(depths *field.Scale, nominal []float64, mesh []*assemble.Dataset) bool {
	var middles []float64
	var top float64
	for _, thickness := range assemble.LookUpList(mesh, "e3t_1d") {
		middles = append(middles, top+thickness/2)
		top += thickness
	}
	if len(middles) == len(nominal) {
		return field.FirstOtherLevel(middles, depths.Centres) < 0
	}
	for k, depth := range nominal {
		if top, bottom := depths.Extent(k, 0); math.Abs(depth-depths.Centres[k]) > (bottom-top)/8 {
			return false
		}
	}
	return depths.Bounds != nil
}

// evenLevels returns the thicknesses of the first few levels, as far as each is the same all along the deepest row.
// Levels that follow the terrain give none.
func evenLevels(in *assemble.Input, m *ocean.Mesh) (profile []float64, err error) {
	const enough = 8
	j, deepest := m.DeepestRow()
	if !m.Rest.Cells.Present() {
		return m.Rest.Profile, nil
	}
	for k := range min(deepest, enough) {
		row, err := field.ReadRow(in.Reader, m.Rest.Cells, m.Grid, j, k)
		if err != nil {
			return nil, err
		}
		var whole []float64 // the cells that have water below them
		for i, thickness := range row {
			if m.Mask.Wet(i, j, 0) && m.Mask.Wet(i, j, k+1) {
				whole = append(whole, thickness)
			}
		}
		if len(whole) < 2 || slices.Min(whole) != slices.Max(whole) || !(whole[0] > 0) || field.IsFill(whole[0]) {
			break
		}
		profile = append(profile, whole[0])
	}
	return profile, nil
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
