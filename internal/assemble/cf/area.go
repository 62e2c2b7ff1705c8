package cf

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// The names under which a grid may give the widths of its cells, in place of their areas [m].
const (
	WidthX = "e1t"
	WidthY = "e2t"
)

// ReadStoredArea gives a mesh the area that its files store. That is the product of the widths of
// the cells, unless the settings name a variable, or else a variable of area. It reports false if
// the files have neither.
func ReadStoredArea(d *assemble.MeshDraft) (found bool, err error) {
	in := d.In
	widthX, widthY, area := d.LookUp(WidthX), d.LookUp(WidthY), d.LookUp(in.Names.Of(assemble.Area)...)
	if err := d.CheckSizes(widthX, widthY); err != nil {
		return false, err
	}
	switch mapped := in.Names.Mapped(assemble.Area); {
	case mapped != "" && area == nil:
		return false, fmt.Errorf("%s: variable %s, which the settings give as the area, is missing; "+
			"correct the name, or give its file with --mesh", d.Name, mapped)
	case mapped == "" && widthX != nil && widthY != nil:
		return true, multiplyWidths(d, widthX, widthY)
	case area == nil:
		return false, nil
	}
	return true, readArea(d, area)
}

// readArea reads a variable of area. On a regular grid it may be in another order than the series, or cover more.
func readArea(d *assemble.MeshDraft, area *field.Variable) error {
	f, err := d.In.Names.InUsualUnits(assemble.Area, area.Field(0))
	if err != nil {
		return err
	}
	var columns []int
	if d.Sample != nil && d.Sample.Variable().Grid.Surface() == d.Grid.Surface() {
		columns = columnsWithin(d.Sample.Variable(), area)
	}
	isInOrder := columns == nil || area.Grid.Surface() == d.Grid.Surface() && slices.IsSorted(columns)
	if isInOrder {
		if err := d.CheckSizes(area); err != nil {
			return err
		}
		d.Choices.Add(assemble.AreaChoice, "%s", nameAndFile(area))
		d.AreaFactors = []field.Field{f}
		d.Area, err = field.ReadPlane(d.In.Reader, f, d.Grid)
		return err
	}
	d.Choices.Add(assemble.AreaChoice, "%s, matched by longitude and latitude", nameAndFile(area))
	stored, err := field.ReadPlane(d.In.Reader, f, area.Grid)
	d.Area = domain.NewField(d.Grid.Surface(), 0.0)
	for c, from := range columns {
		d.Area.Data[c] = stored.Data[from]
	}
	return err
}

// columnsWithin returns, for each column of a variable, the column of another that is the same cell. It returns
// nil unless both are on regular grids, and the other has all the cells.
func columnsWithin(v, other *field.Variable) (columns []int) {
	ours, theirs := v.Coordinates, other.Coordinates
	if ours.Lon == nil || theirs.Lon == nil || v.Tiled || other.Tiled {
		return nil
	}
	is, js := cellsWithin(ours.Lon, theirs.Lon), cellsWithin(ours.Lat, theirs.Lat)
	for _, j := range js {
		for _, i := range is {
			columns = append(columns, other.Grid.Index(i, j, 0))
		}
	}
	return columns
}

// cellsWithin is columnsWithin for one axis. A cell of a finer axis is not the same, even if it has the same centre.
func cellsWithin(ours, theirs *field.Scale) (cells []int) {
	neighbours := 0
	for n, centre := range ours.Centres {
		at := n // An axis may repeat its first longitude at its end.
		if n >= len(theirs.Centres) || !field.IsSameAngle(centre, theirs.Centres[n]) {
			at = slices.IndexFunc(theirs.Centres, func(x float64) bool { return field.IsSameAngle(centre, x) })
		}
		if at < 0 {
			return nil
		}
		if last := len(theirs.Centres) - 1; n > 0 && slices.Contains([]int{1, -1, last, -last}, at-cells[n-1]) {
			neighbours++
		}
		cells = append(cells, at)
	}
	if neighbours < len(cells)/2 {
		return nil
	}
	return cells
}

func multiplyWidths(d *assemble.MeshDraft, widthX, widthY *field.Variable) error {
	d.Choices.Add(assemble.AreaChoice, "%s x %s", widthX.Name, widthY.Name)
	d.Area = domain.NewField(d.Grid.Surface(), 0.0)
	multiply := func(box domain.Box, widths [][]float64) {
		for c, x := range widths[0] {
			d.Area.Set(box.I0+c%box.Nx(), box.J0+c/box.Nx(), 0, x*widths[1][c])
		}
	}
	d.AreaFactors = []field.Field{widthX.Field(0), widthY.Field(0)}
	pass := sweep.Surface(d.AreaFactors, multiply)
	return d.In.Sweeper.FillPlane(d.In.Context, d.Area, pass)
}

// findArea takes the area that is stored, or else derives it.
func findArea(d *assemble.MeshDraft, sources *sourceFinder) error {
	unfit := sources.areaMisfit
	hasWidths := d.LookUp(WidthX) != nil && d.LookUp(WidthY) != nil
	if unfit.kind > ofAnotherRun && !hasWidths && d.LookUp(d.In.Names.Of(assemble.Area)...) == nil {
		isArea := unfit.variable.Name != WidthX && unfit.variable.Name != WidthY
		if !isArea || sources.columnsWithin(unfit.variable) == nil {
			return sources.grid.Refusal(unfit.variable, unfit.how)
		}
		return cmp.Or(readArea(d, unfit.variable), checkAreaUnits(d))
	}
	found, err := ReadStoredArea(d)
	if err != nil {
		return err
	}
	if found {
		return checkAreaUnits(d)
	}

	advice := d.In.Model.Advice
	if d.In.NamedMesh != nil && assemble.LookUp(d.In.NamedMesh, d.In.Names.Of(assemble.CellVolume)...) == nil {
		return fmt.Errorf("%s is not a mesh: it has no variable %s; give %s with --mesh",
			d.In.Settings.Mesh, advice.Areas, advice.MeshFiles)
	}
	for _, derive := range []func(*assemble.MeshDraft) error{deriveFromAxes, deriveFromCorners, deriveFromVolumes} {
		if err := derive(d); err != nil || d.Area.Data != nil {
			d.AreaIsDerived = true
			return err
		}
	}
	var passedOver string
	if unfit.kind == ofAnotherRun {
		passedOver = fmt.Sprintf(" (%s is not used, as %s)", unfit.variable.Path, unfit.how)
	}
	return fmt.Errorf("%s: variable %s: it has no cell areas, as there is no mesh beside the file "+
		"(%s, or areacello), and its longitudes and latitudes are not regular axes and have no cell corners%s; "+
		"give the mesh with --mesh, or %s",
		d.Name, d.Sample.Variable().Name, advice.MeshFiles, passedOver, advice.WriteMesh)
}

// checkAreaUnits compares stored areas with the distances between the columns. That shows square
// kilometres or centimetres that are labelled as metres, and a grid from which columns were thinned out.
func checkAreaUnits(d *assemble.MeshDraft) error {
	if d.In.Names.GivenUnits(assemble.Area) != "" || d.Sample.Variable().Coordinates.Nominal || d.Area.Data == nil {
		return nil
	}
	points, err := readCentres(d)
	if points == nil || err != nil || !points.areInDegrees {
		return err
	}
	var ratios []float64
	stride := max(1, d.Columns()/1000) | 1
	for c := 0; c < d.Columns(); c += stride {
		if i, j := c%d.Nx, c/d.Nx; d.Wet.WetColumn(i, j) {
			if ratio := d.Area.Data[c] / points.roughArea(i, j); ratio > 0 && ratio < math.Inf(1) {
				ratios = append(ratios, ratio)
			}
		}
	}
	if len(ratios) == 0 {
		return nil
	}
	slices.Sort(ratios)
	ratio := ratios[len(ratios)/2]
	fault := fmt.Sprintf("%s: its cell areas (%s) are %.2g times those that its longitudes and latitudes give",
		d.Name, d.AreaSource(), ratio)
	isNear := func(factor float64) bool { return ratio > factor/1.5 && ratio < factor*1.5 }
	if slices.ContainsFunc([]float64{1e-6, 1e-4, 1e4, 1e6}, isNear) {
		return fmt.Errorf("%s; %s", fault, assemble.AreaUnitsRemedy)
	}
	if ratio < 1/1.25 || ratio > 1.25 {
		d.In.Warn("%s, and are used as they are; check that they were not regridded, "+
			"and that no columns were left out", fault)
	}
	return nil
}
