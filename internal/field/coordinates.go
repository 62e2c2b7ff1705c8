package field

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Coordinates are the 1-D axes of a variable that has levels. A product that comes
// with no mesh can be given one from them.
type Coordinates struct {
	Lon, Lat *Scale // nil unless the grid is regular in degrees
	Depth    *Scale // top first, or nil if it is not known [m]

	bottomFirst bool // whether the file stores its deepest level first
}

// A Scale is the centres of the cells along an axis, and their bounds if they are known.
type Scale struct {
	Centres []float64
	Bounds  []float64 // two for each cell, or nil
}

// Edges returns a cell's bounds, or else the points half way to its neighbours.
// A cell at an end is then symmetric about its centre.
func (s *Scale) Edges(i int) (before, after float64) {
	if s.Bounds != nil {
		return s.Bounds[2*i], s.Bounds[2*i+1]
	}
	c, last := s.Centres, len(s.Centres)-1
	before = (c[max(i-1, 0)] + c[i]) / 2
	after = (c[i] + c[min(i+1, last)]) / 2
	if i == 0 {
		before = c[0] - (after - c[0])
	}
	if i == last {
		after = c[last] + (c[last] - before)
	}
	return before, after
}

func (s *Scale) clone() *Scale {
	if s == nil {
		return nil
	}
	return &Scale{slices.Clone(s.Centres), slices.Clone(s.Bounds)}
}

// monotonic reports whether the centres run one way, and show how wide the cells are.
func (s *Scale) monotonic() bool {
	c := s.Centres
	for i := 1; i < len(c); i++ {
		if !((c[i]-c[i-1])*(c[1]-c[0]) > 0) {
			return false
		}
	}
	return len(c) > 1 || s.Bounds != nil
}

// bottomFirst reports whether a vertical axis has its deepest level first. It may
// hold depths, heights or the numbers of levels.
func (s *Scale) bottomFirst() bool {
	if s == nil || len(s.Centres) < 2 || !s.monotonic() {
		return false
	}
	return math.Abs(s.Centres[0]) > math.Abs(s.Centres[len(s.Centres)-1])
}

func (s *Scanner) readCoordinates(v *store.Var, a axes, attrs store.Attrs) *Coordinates {
	c := &Coordinates{}
	c.Depth, c.bottomFirst = s.readDepths(v.Dims[a.dim[Z]])
	x, y := v.Dims[a.dim[X]], v.Dims[a.dim[Y]]
	isNominal := func(d Dialect) bool { return d.NominalAxes != nil && d.NominalAxes(attrs, x) }
	if !slices.ContainsFunc(s.dialects, isNominal) {
		c.Lon, c.Lat = s.readDegrees(x, y)
	}
	return c
}

// readDepths returns nil unless the dimension has a coordinate in units of length.
func (s *Scanner) readDepths(dim store.Dim) (depths *Scale, bottomFirst bool) {
	depths, attrs := s.readScale(dim)
	bottomFirst = depths.bottomFirst()
	toMetres, isLength := LengthUnits.Factor(attrs.Text("units"))
	if depths == nil || !isLength {
		return nil, bottomFirst
	}
	for _, values := range [][]float64{depths.Centres, depths.Bounds} {
		for k, z := range values {
			values[k] = math.Abs(z) * toMetres
		}
		if bottomFirst {
			slices.Reverse(values)
		}
	}
	if !depths.monotonic() {
		return nil, bottomFirst
	}
	return depths, bottomFirst
}

// readDegrees returns nil unless the two dimensions are longitude and latitude.
func (s *Scanner) readDegrees(x, y store.Dim) (lon, lat *Scale) {
	lon, lonAttrs := s.readScale(x)
	lat, latAttrs := s.readScale(y)
	byName := strings.HasPrefix(strings.ToLower(x.Name), "lon") && strings.HasPrefix(strings.ToLower(y.Name), "lat")
	byLabel := IsLongitude(lonAttrs) && IsLatitude(latAttrs)
	if lon == nil || lat == nil || !byName && !byLabel {
		return nil, nil
	}
	for i := 1; i < len(lon.Centres); i++ { // Longitudes go on across the date line.
		if step := lon.Centres[i] - lon.Centres[i-1]; math.Abs(step) > 180 {
			lon.Centres[i] -= float64(360 * math.Round(step/360))
		}
	}
	if lon.monotonic() && lat.monotonic() && slices.Max(lat.Centres) <= 90 && slices.Min(lat.Centres) >= -90 {
		return lon, lat
	}
	return nil, nil
}

// readScale returns a copy of a dimension's coordinate, or nil if it has no usable one.
func (s *Scanner) readScale(dim store.Dim) (*Scale, store.Attrs) {
	v, attrs := coordinateOf(s.dataset, dim)
	if v == nil {
		return nil, nil
	}
	scale, known := s.scales[v]
	if !known {
		if centres, err := Values(v); err == nil {
			scale = &Scale{Centres: centres, Bounds: s.readBounds(dim, attrs)}
		}
		s.scales[v] = scale
	}
	return scale.clone(), attrs
}

// readBounds returns two bounds for each cell along a dimension, or nil.
func (s *Scanner) readBounds(dim store.Dim, attrs store.Attrs) (bounds []float64) {
	v := s.dataset.Var(cmp.Or(attrs.Text("bounds"), attrs.Text("edges")))
	if v == nil {
		return nil
	}
	values, _ := Values(v) // If they cannot be read, the bounds are put half way.
	switch {
	case len(v.Dims) == 2 && v.Dims[0] == dim && len(values) == 2*dim.Len:
		return values
	case len(v.Dims) == 1 && len(values) == dim.Len+1:
		for i := range dim.Len {
			bounds = append(bounds, values[i], values[i+1])
		}
	}
	return bounds
}
