package cf

import (
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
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
	f, err := in.Names.InUsualUnits(assemble.Area, area.Field(0))
	if err != nil {
		return false, err
	}
	if err := d.CheckSizes(area); err != nil {
		return false, err
	}
	d.Choices.Add(assemble.AreaChoice, "%s", nameAndFile(area))
	d.AreaFactors = []field.Field{f}
	d.Area, err = field.ReadPlane(in.Reader, f, d.Grid)
	return true, err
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

// findArea takes the area that is stored, or else derives that of a regular grid.
func findArea(d *assemble.MeshDraft) error {
	advice := d.In.Model.Advice
	switch found, err := ReadStoredArea(d); {
	case found || err != nil:
		return err
	case d.In.NamedMesh != nil:
		return fmt.Errorf("%s is not a mesh: it has no variable %s; give %s with --mesh",
			d.In.Settings.Mesh, advice.Areas, advice.MeshFiles)
	case d.Regular == nil:
		return fmt.Errorf("%s: variable %s: there is no mesh beside the file (%s, or areacello), "+
			"so no cell areas; give one with --mesh, or %s",
			d.Name, d.Sample.Variable().Name, advice.MeshFiles, advice.WriteMesh)
	}
	d.Area = areaOnSphere(d.Regular.Lon, d.Regular.Lat)
	d.Choices.Add(assemble.AreaChoice, "derived from longitude and latitude")
	d.In.Warn("%s has no cell areas, so they are derived from its longitudes and latitudes, "+
		"on a sphere of radius 6371 km", d.Name)
	return nil
}

const (
	earthRadius      = 6371000 // [m]
	radiansPerDegree = math.Pi / 180
)

// sine returns the sine of a latitude [degrees]. A latitude beyond a pole counts as that pole.
func sine(latitude float64) float64 {
	return steady.Sin(max(-90, min(latitude, 90)) * radiansPerDegree)
}

// areaOnSphere returns the area of each cell of a regular grid [m2]:
//
//	R^2 (lon1 - lon0) (sin lat1 - sin lat0)
func areaOnSphere(lon, lat *field.Scale) domain.Field[float64] {
	area := domain.NewField(domain.Grid{Nx: len(lon.Centres), Ny: len(lat.Centres), Nz: 1}, 0.0)
	for j := range area.Ny {
		south, north := lat.Edges(j)
		height := math.Abs(sine(north) - sine(south))
		for i := range area.Nx {
			west, east := lon.Edges(i)
			width := math.Abs(east - west)
			if width > 180 && area.Nx > 1 { // The bounds lie on either side of the date line.
				width = 360 - width
			}
			area.Set(i, j, 0, earthRadius*earthRadius*radiansPerDegree*width*height)
		}
	}
	return area
}
