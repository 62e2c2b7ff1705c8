package cf

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// centres holds the position of every column of a mesh.
type centres struct {
	domain.Grid
	at func(i, j int) point
	// areInDegrees says that their labels show them to be places on the Earth, and not distances on a plane.
	areInDegrees bool
}

// readCentres returns nil if the files give no positions.
func readCentres(d *assemble.MeshDraft) (*centres, error) {
	if c := d.Regular; c != nil {
		at := func(i, j int) point { return point{c.Lon.Centres[i], c.Lat.Centres[j]} }
		return &centres{Grid: d.Grid, at: at, areInDegrees: true}, nil
	}
	if !d.Lon.Present() {
		return nil, nil
	}
	lon, err := field.ReadPlane(d.In.Reader, d.Lon, d.Grid)
	if err != nil {
		return nil, err
	}
	lat, err := field.ReadPlane(d.In.Reader, d.Lat, d.Grid)
	at := func(i, j int) point { return point{lon.At(i, j, 0), lat.At(i, j, 0)} }
	label := store.Attrs{"units": store.Text(d.Lat.Var.Units)}
	return &centres{Grid: d.Grid, at: at, areInDegrees: field.IsLatitude(label)}, err
}

// roughArea estimates the area of a column from the steps to its neighbours [m2]. It is NaN or 0 if they show none.
func (c *centres) roughArea(i, j int) float64 {
	here := c.at(i, j).vector()
	step := func(di, dj int) vector {
		for _, sign := range []int{-1, 1} {
			if otherI, otherJ := i+sign*di, j+sign*dj; c.Box().Contains(otherI, otherJ) {
				if step := c.at(otherI, otherJ).vector().minus(here); step.length() > 0 {
					return step
				}
			}
		}
		return vector{math.NaN()}
	}
	return spannedArea(step(1, 0), step(0, 1))
}

// corners holds the corners of every column of a mesh.
type corners struct {
	variable *field.Variable // of the longitudes
	lon, lat []float64       // one corner of all the columns, and then the next [degrees]
}

func (c *corners) of(column int) (outline cell) {
	for n := range outline {
		at := n*len(c.lon)/len(outline) + column
		outline[n] = point{c.lon[at], c.lat[at]}
	}
	return outline
}

// readCorners reads the bounds of the 2-D positions, from the first dataset that has them. It returns nil if none has.
func readCorners(d *assemble.MeshDraft) (*corners, error) {
	g := domain.Grid{Nx: d.Nx, Ny: d.Ny, Nz: len(cell{})}
	tried := 0
	for _, set := range d.Sets {
		lon, lat := d.In.PositionsIn(d.Grid, set)
		if isLaterFile := tried > 0 && slices.Contains(d.Sample.Stream.Sets, set); lon == nil || isLaterFile {
			continue
		}
		tried++
		bounds, err := d.In.BoundsOf(set, lon, lat)
		if err != nil {
			return nil, err
		}
		isUnfit := func(v *field.Variable) bool { return v == nil || !v.HasLevels() || !v.FitTo(g) }
		if slices.ContainsFunc(bounds, isUnfit) {
			continue
		}
		c := &corners{variable: bounds[0], lon: make([]float64, g.Cells()), lat: make([]float64, g.Cells())}
		if err := field.Read(d.In.Reader, bounds[0].Field(0), g.Box(), 0, g.Nz, c.lon); err != nil {
			return nil, err
		}
		return c, field.Read(d.In.Reader, bounds[1].Field(0), g.Box(), 0, g.Nz, c.lat)
	}
	return nil, nil
}

// findRegularAxes gives a mesh the series' axes of longitude and latitude, unless its 2-D positions show that those
// are only nominal, as they are north of 65 N on a tripolar grid.
func findRegularAxes(d *assemble.MeshDraft) error {
	tracer := d.Sample.Variable()
	axes := tracer.Coordinates
	if axes.Lon == nil || tracer.Tiled {
		return nil
	}
	points, err := readCentres(d)
	if err != nil {
		return err
	}
	for c := 0; points != nil && points.areInDegrees && c < d.Columns(); c++ {
		i, j := c%d.Nx, c/d.Nx
		south, north := axes.Lat.Extent(j, 0)
		p := points.at(i, j)
		isBlank := !p.isSound() || p.lon == p.lat && (p.lon == 0 || p.lon == -1)
		if d.Wet.WetColumn(i, j) && !isBlank && math.Abs(p.lat-axes.Lat.Centres[j]) > (north-south)/2 {
			return nil
		}
	}
	d.Regular = axes
	return nil
}
