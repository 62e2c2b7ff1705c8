package field

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// Coordinates are the 1-D axes of a variable. They show whether two variables lie on one
// grid, and a product that comes with no mesh can be given one from them.
type Coordinates struct {
	// X, Y and Z are the axes as they are stored. Each is nil if its dimension has no coordinate variable.
	X, Y, Z *Scale
	// Nominal says that the grid is curved, although X and Y are labelled in degrees.
	Nominal bool

	Lon, Lat *Scale // nil unless the grid is regular in degrees
	Depth    *Scale // top first, or nil if it is not known [m]
}

func (s *Scanner) readCoordinates(v *store.Var, a axes, attrs store.Attrs) *Coordinates {
	var y store.Dim // A list of cells has none.
	if a.has(Y) {
		y = v.Dims[a.dim[Y]]
	}
	x := v.Dims[a.dim[X]]
	c := &Coordinates{X: s.readScale(x), Y: s.readScale(y)}
	if a.has(Z) {
		c.Z = s.readScale(v.Dims[a.dim[Z]])
		c.Depth = s.derive(c.Z, s.depthsOf)
	}
	c.Nominal = slices.ContainsFunc(s.dialects, func(d Dialect) bool {
		return d.NominalAxes != nil && d.NominalAxes(attrs, x)
	})
	_, xAttrs := coordinateOf(s.dataset, x)
	_, yAttrs := coordinateOf(s.dataset, y)
	byName := strings.HasPrefix(strings.ToLower(x.Name), "lon") && strings.HasPrefix(strings.ToLower(y.Name), "lat")
	if !c.Nominal && (byName || IsLongitude(xAttrs) && IsLatitude(yAttrs)) {
		if lon, lat := s.derive(c.X, s.longitudesOf), s.derive(c.Y, s.latitudesOf); lon != nil && lat != nil {
			c.Lon, c.Lat = lon, lat
		}
	}
	return c
}

// derive applies a conversion to a copy of a stored axis, once for each axis. Either may give nil.
func (s *Scanner) derive(stored *Scale, convert func(*Scale) *Scale) *Scale {
	if stored == nil {
		return nil
	}
	derived, known := s.derived[stored]
	if !known {
		derived = convert(stored.clone())
		s.derived[stored] = derived
	}
	return derived
}

// dropBoundsOnError drops the bounds of a scale, and records why they cannot be used. It does nothing if err is nil.
func (s *Scanner) dropBoundsOnError(scale *Scale, err error) {
	if err != nil {
		scale.Bounds = nil
		scale.EdgesErr = fmt.Errorf("%s: variable %s: %w; correct its bounds", s.dataset.Path, scale.Name, err)
	}
}

// depthsOf returns nil unless an axis is in units of length.
func (s *Scanner) depthsOf(axis *Scale) *Scale {
	toMetres, isLength := LengthUnits.Factor(axis.Units)
	if !isLength {
		return nil
	}
	bottomFirst := axis.bottomFirst()
	inMetres := func(stored []float64, factor float64) (depths []float64) {
		for _, z := range stored {
			depths = append(depths, math.Abs(z)*factor)
		}
		if bottomFirst {
			slices.Reverse(depths)
		}
		return depths
	}
	axis.Centres = inMetres(axis.Centres, toMetres)
	if !axis.monotonic() {
		return nil
	}

	// Bounds that state their own units are in those. Others are in the axis' units, or else in those that fit.
	stored, factors := axis.Bounds, []float64{toMetres, 1, 0.01}
	if bounds := s.BoundsOf(axis.Name); bounds != nil {
		attrs, _ := bounds.Attrs() // If they cannot be read, neither could its values.
		if own, isLength := LengthUnits.Factor(attrs.Text("units")); isLength {
			factors = []float64{own}
		}
	}
	var firstErr error
	for _, factor := range factors {
		axis.Bounds = inMetres(stored, factor)
		err := axis.checkBounds(0)
		if err == nil {
			return axis
		}
		firstErr = cmp.Or(firstErr, err)
	}
	s.dropBoundsOnError(axis, fmt.Errorf("in metres, %w", firstErr))
	return axis
}

// longitudesOf returns longitudes that go on across the seam, or nil if they do not run one way.
func (s *Scanner) longitudesOf(axis *Scale) *Scale {
	lon := axis.Centres
	turn := func(i int) float64 { return math.Remainder(lon[i]-lon[i-1], TurnDegrees) }
	var eastward int // the steps to the east, less those to the west
	for i := 1; i < len(lon); i++ {
		eastward += cmp.Compare(turn(i), 0)
	}
	for i := 1; i < len(lon); i++ {
		step, wanted := lon[i]-lon[i-1], turn(i)
		if isHole := float64(eastward)*wanted < 0 && math.Abs(step) > 180; isHole {
			wanted -= math.Copysign(TurnDegrees, wanted)
		}
		lon[i] -= float64(TurnDegrees * math.Round((step-wanted)/TurnDegrees))
	}
	return s.checkAxisInDegrees(axis, TurnDegrees)
}

// latitudesOf returns nil unless the values are latitudes that run one way.
func (s *Scanner) latitudesOf(axis *Scale) *Scale {
	if slices.ContainsFunc(axis.Centres, func(lat float64) bool { return !(math.Abs(lat) <= 90) }) {
		return nil
	}
	return s.checkAxisInDegrees(axis, 0)
}

// checkAxisInDegrees returns nil unless an axis runs one way, and has bounds or at least two centres. It drops bounds
// that do not fit the centres. The period is 0 for an axis that does not wrap round [degrees].
func (s *Scanner) checkAxisInDegrees(axis *Scale, period float64) *Scale {
	if !axis.monotonic() || len(axis.Centres) < 2 && axis.Bounds == nil {
		return nil
	}
	if axis.EdgesErr == nil {
		s.dropBoundsOnError(axis, axis.checkBounds(period))
	}
	if axis.EdgesErr == nil {
		s.dropBoundsOnError(axis, axis.allowForHoles())
	}
	return axis
}

// readScale returns a dimension's coordinate as it is stored, or nil if it has no usable one.
func (s *Scanner) readScale(dim store.Dim) *Scale {
	v, attrs := coordinateOf(s.dataset, dim)
	if v == nil {
		return nil
	}
	scale, known := s.scales[v]
	if known {
		return scale
	}
	if centres, err := Values(v); err == nil {
		scale = &Scale{Name: v.Name, Units: attrs.Text("units"), Centres: centres}
		scale.Bounds, err = s.readBounds(dim)
		s.dropBoundsOnError(scale, err)
	}
	s.scales[v] = scale
	return scale
}

// BoundsOf returns the variable that holds the bounds of a coordinate, or nil.
// Tools lose the attribute that names it, so the usual names are tried too.
func (s *Scanner) BoundsOf(coordinate string) *store.Var {
	v := s.dataset.Var(coordinate)
	if v == nil {
		return nil
	}
	attrs, _ := v.Attrs() // If they cannot be read, they name nothing.
	for _, name := range []string{
		attrs.Text("bounds"), attrs.Text("edges"),
		coordinate + "_bnds", coordinate + "_bounds", "vertices_" + coordinate, "bounds_" + coordinate,
	} {
		if bounds := s.dataset.Var(name); bounds != nil {
			return bounds
		}
	}
	return nil
}

// readBounds returns two bounds for each cell along a dimension, or nil if the file has none.
func (s *Scanner) readBounds(dim store.Dim) (bounds []float64, err error) {
	v := s.BoundsOf(dim.Name)
	if v == nil {
		return nil, nil
	}
	values, err := Values(v)
	if err != nil || len(values) == 0 {
		return nil, err
	}
	cells := slices.Index(v.Dims, dim)
	if cells < 0 && len(values) == dim.Len+1 {
		for i := range dim.Len {
			bounds = append(bounds, values[i], values[i+1])
		}
		return bounds, nil
	}
	sides := -1
	for d, other := range v.Dims {
		if d != cells && other.Len == 2 && s.direction(other) != T {
			sides = d
		}
	}
	if cells < 0 || sides < 0 {
		return nil, fmt.Errorf("the shape %v of %s is not that of its bounds", v.Shape(), v.Name)
	}
	return boundsAlong(values, v.Shape(), cells, sides)
}

// boundsAlong picks the bounds out of an array, given its dimensions of cells and of their two sides.
// Tools that join files give the bounds further dimensions, along which they must not change.
func boundsAlong(values []float64, shape []int, cells, sides int) ([]float64, error) {
	indexAlong := func(d, n int) int { return n / int(store.Product(shape[d+1:]...)) % shape[d] }
	bounds := make([]float64, 2*shape[cells])
	seen := make([]bool, len(bounds))
	for n, x := range values {
		at := 2*indexAlong(cells, n) + indexAlong(sides, n)
		if seen[at] && bounds[at] != x {
			return nil, errors.New("its bounds change from one record to another")
		}
		bounds[at], seen[at] = x, true
	}
	return bounds, nil
}
