package cf

import (
	"cmp"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// Each function here gives a mesh its area if the files have what it needs, and otherwise leaves the mesh alone.

func deriveFromAxes(d *assemble.MeshDraft) error {
	if d.Regular == nil {
		return nil
	}
	if err := cmp.Or(d.Regular.Lon.EdgesErr, d.Regular.Lat.EdgesErr); err != nil {
		return err
	}
	d.Area = areaOnSphere(d.Regular.Lon, d.Regular.Lat)
	d.Choices.Add(assemble.AreaChoice, "derived from longitude and latitude")
	d.In.Warn("%s has no cell areas, so they are derived from its longitudes and latitudes, "+
		"on a sphere of radius 6371 km; to use the model's own, add the file that has %s",
		d.Name, d.In.Model.Advice.Areas)
	return nil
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

func deriveFromCorners(d *assemble.MeshDraft) error {
	corners, err := readCorners(d)
	if corners == nil || err != nil {
		return err
	}
	centres, err := readCentres(d)
	if err != nil {
		return err
	}
	d.Area = domain.NewField(d.Grid.Surface(), 0.0)
	for c := range d.Area.Data {
		i, j := c%d.Nx, c/d.Nx
		if !d.Wet.WetColumn(i, j) {
			continue
		}
		cell := corners.of(c)
		if !cell.surrounds(centres.at(i, j)) {
			return corners.variable.Errorf("the corners of the wet column i=%d, j=%d do not surround its centre, "+
				"so they give no cell area; add the areas (%s)", i+1, j+1, d.In.Model.Advice.Areas)
		}
		d.Area.Data[c] = cell.area()
	}
	d.Choices.Add(assemble.AreaChoice, "derived from the corners in %s", nameAndFile(corners.variable))
	d.In.Warn("%s has no cell areas, so they are derived from the corners of its cells, "+
		"on a sphere of radius 6371 km; to use the model's own, add the file that has %s",
		d.Name, d.In.Model.Advice.Areas)
	return nil
}

// deriveFromVolumes serves files that have the volumes of their cells, which are all that contents need.
// The area is the volume of a column's first cell over the thickness of its level, or else
// comes from the distances between the columns.
func deriveFromVolumes(d *assemble.MeshDraft) error {
	names := d.In.Names
	volumes := d.LookUp(names.Of(assemble.CellVolume)...)
	if volumes == nil || !volumes.HasLevels() || !volumes.FitTo(d.Grid) {
		return nil
	}
	depths := d.Sample.Variable().Coordinates.Depth
	var err error
	how := "the depth axis"
	if depths != nil && (depths.Bounds != nil || d.Nz > 1) {
		err = divideVolumes(d, volumes, thicknessesOf(depths))
	} else {
		how = "the distances between the columns"
		err = measureBetweenCentres(d)
	}
	if err != nil || d.Area.Data == nil {
		return err
	}
	d.OnlyVolumes = true
	d.Choices.Add(assemble.AreaChoice, "estimated from %s, beside %s", how, nameAndFile(volumes))
	d.In.Warn("%s has no cell areas. Its contents come from %s alone, but areas, and so all figures for each square "+
		"metre, are estimated from %s; to get those right, add the file that has %s",
		d.Name, volumes.Name, how, d.In.Model.Advice.Areas)
	return nil
}

func divideVolumes(d *assemble.MeshDraft, volumes *field.Variable, thicknesses []float64) error {
	f, err := d.In.Names.InUsualUnits(assemble.CellVolume, volumes.Field(0))
	if err != nil {
		return err
	}
	d.Area = domain.NewField(d.Grid.Surface(), 0.0)
	level := make([]float64, d.Columns())
	for k, lacking := 0, d.Wet.Columns().Count(); k < d.Nz && lacking > 0; k++ {
		if err := field.Read(d.In.Reader, f, d.Box(), k, k+1, level); err != nil {
			return err
		}
		for c, volume := range level {
			if d.Area.Data[c] == 0 && d.Wet.Wet(c%d.Nx, c/d.Nx, k) && volume > 0 && !field.IsObviousFill(volume) {
				d.Area.Data[c] = volume / thicknesses[k]
				lacking--
			}
		}
	}
	return nil
}

func measureBetweenCentres(d *assemble.MeshDraft) error {
	points, err := readCentres(d)
	if points == nil || err != nil {
		return err
	}
	d.Area = domain.NewField(d.Grid.Surface(), 0.0)
	for c := range d.Area.Data {
		d.Area.Data[c] = points.roughArea(c%d.Nx, c/d.Nx)
	}
	return nil
}
