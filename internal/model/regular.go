package model

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// earthRadius is that of the sphere on which areas are derived [m].
const earthRadius = 6371000

// coordinates are a variable's 1-D axes, from which a product that comes with
// no mesh can still be given one.
type coordinates struct {
	lon, lat   *scale // nil unless the grid is regular in degrees
	depth      *scale // in metres, top first; nil if unknown
	upsideDown bool   // the file has its deepest level first
}

// A scale is the centres of cells along an axis, and their bounds if known.
type scale struct {
	centres []float64
	bounds  []float64 // two for each cell, or nil
}

func (s *scanner) readCoordinates(v *store.Var, a axes, attrs store.Attrs) *coordinates {
	c := &coordinates{}
	if z, zAttrs := s.readScale(v.Dims[a.dim[axisZ]]); z != nil {
		metres, inMetres := lengthUnits.factors[squeeze(zAttrs.Text("units"))]
		c.upsideDown = z.rises()
		for _, values := range [][]float64{z.centres, z.bounds} {
			for i, x := range values {
				values[i] = math.Abs(x) * metres
			}
		}
		if c.upsideDown {
			slices.Reverse(z.centres)
			slices.Reverse(z.bounds)
		}
		if inMetres && z.monotonic() {
			c.depth = z
		}
	}

	// MOM labels the axes of its tripolar grid in degrees too.
	x, y := v.Dims[a.dim[axisX]], v.Dims[a.dim[axisY]]
	if strings.Contains(attrs.Text("coordinates"), "geolon") || strings.Contains(attrs.Text("cell_measures"), "area") && (x.Name == "xh" || x.Name == "xt_ocean") {
		return c
	}
	lon, lonAttrs := s.readScale(x)
	lat, latAttrs := s.readScale(y)
	named := strings.HasPrefix(strings.ToLower(x.Name), "lon") && strings.HasPrefix(strings.ToLower(y.Name), "lat")
	if lon == nil || lat == nil || !named && (!eastward(lonAttrs) || !northward(latAttrs)) {
		return c
	}
	for i := 1; i < len(lon.centres); i++ { // across the date line
		if step := lon.centres[i] - lon.centres[i-1]; math.Abs(step) > 180 {
			lon.centres[i] -= float64(360 * math.Round(step/360))
		}
	}
	if lon.monotonic() && lat.monotonic() && slices.Max(lat.centres) <= 90 && slices.Min(lat.centres) >= -90 {
		c.lon, c.lat = lon, lat
	}
	return c
}

// readScale returns nil if the dimension has no usable coordinate.
func (s *scanner) readScale(d store.Dim) (*scale, store.Attrs) {
	v, attrs := coordinate(s.file, d)
	if known, seen := s.scales[v]; v == nil || seen {
		return known.clone(), attrs
	}
	s.scales[v] = nil
	centres, err := valuesOf(v)
	if err != nil {
		return nil, attrs
	}
	sc := &scale{centres: centres}
	if b := s.file.Var(cmp.Or(attrs.Text("bounds"), attrs.Text("edges"))); b != nil {
		values, _ := valuesOf(b) // without them, bounds are put half way
		switch {
		case len(b.Dims) == 2 && b.Dims[0] == d && len(values) == 2*len(centres):
			sc.bounds = values
		case len(b.Dims) == 1 && len(values) == len(centres)+1:
			for i := range centres {
				sc.bounds = append(sc.bounds, values[i], values[i+1])
			}
		}
	}
	s.scales[v] = sc
	return sc.clone(), attrs
}

func (s *scale) clone() *scale {
	if s == nil {
		return nil
	}
	return &scale{slices.Clone(s.centres), slices.Clone(s.bounds)}
}

func (s *scale) monotonic() bool {
	for i := 1; i < len(s.centres); i++ {
		if !((s.centres[i]-s.centres[i-1])*(s.centres[1]-s.centres[0]) > 0) {
			return false
		}
	}
	return len(s.centres) > 1 || s.bounds != nil
}

// rises reports whether a vertical axis has its deepest level first, be it in
// depths, heights or level numbers.
func (s *scale) rises() bool {
	return s != nil && len(s.centres) > 1 && s.monotonic() && math.Abs(s.centres[0]) > math.Abs(s.centres[len(s.centres)-1])
}

// edges returns a cell's bounds, or else the points half way to its neighbours.
// An end cell is symmetric about its centre.
func (s *scale) edges(i int) (a, b float64) {
	if s.bounds != nil {
		return s.bounds[2*i], s.bounds[2*i+1]
	}
	c, last := s.centres, len(s.centres)-1
	a, b = (c[max(i-1, 0)]+c[i])/2, (c[i]+c[min(i+1, last)])/2
	if i == 0 {
		a = c[0] - (b - c[0])
	}
	if i == last {
		b = c[last] + (c[last] - a)
	}
	return a, b
}

const radians = math.Pi / 180 // in a degree

// sine returns that of a latitude in degrees.
func sine(latitude float64) float64 { return steady.Sin(max(-90, min(latitude, 90)) * radians) }

// area returns the area of each cell on the sphere:
//
//	R^2 (lon1 - lon0) (sin lat1 - sin lat0)
func (c *coordinates) area(g domain.Grid) domain.Field[float64] {
	area := domain.NewField(g.Surface(), 0.0)
	for j := range g.Ny {
		south, north := c.lat.edges(j)
		band := math.Abs(sine(north) - sine(south))
		for i := range g.Nx {
			west, east := c.lon.edges(i)
			width := math.Abs(east - west)
			if width > 180 && g.Nx > 1 {
				width = 360 - width
			}
			area.Set(i, j, 0, earthRadius*earthRadius*radians*width*band)
		}
	}
	return area
}

// thicknesses returns that of each level. With no bounds, the first starts at 0.
func (c *coordinates) thicknesses() []float64 {
	e := make([]float64, len(c.depth.centres))
	for k := range e {
		top, bottom := c.depth.edges(k)
		if k == 0 && c.depth.bounds == nil {
			top = 0
		}
		e[k] = math.Abs(bottom - top)
	}
	return e
}

// repeats reports whether column i has come round to the first longitude again.
func (c *coordinates) repeats(i int) bool {
	lon := c.lon.centres
	return i > 0 && math.Abs(lon[i]-lon[0]) > 360-math.Abs(lon[1]-lon[0])/2
}
