package field

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// An Axis is a direction in which a dimension can run.
type Axis int

// The axes, in the order in which most files store them.
const (
	T Axis = iota
	Z
	Y
	X
	numAxes

	// NoAxis is the direction of a dimension that says nothing of itself.
	NoAxis = numAxes
)

// axes says which dimension of a variable runs along each axis.
type axes struct {
	dim     [numAxes]int  // -1 if the variable has no such axis
	guessed [numAxes]bool // whether only its position showed which axis a dimension is

	hasPanels bool // whether a further dimension counts the panels of the grid
	panelDim  int
}

// axisNames matches the usual names of the dimensions along each axis, in lower case.
var axisNames = [numAxes]*regexp.Regexp{
	T: regexp.MustCompile(`^t$|^time|^record$|_time$`),
	Z: regexp.MustCompile(`^(z[a-z]?|k|nz|nk)(_|$)|depth|lev|layer|^grid_t_3d|^st_ocean`),
	Y: regexp.MustCompile(`^(y[a-z]?|j|ny|nj|n?lat|latitude)(_|$)`),
	X: regexp.MustCompile(`^(x[a-z]?|i|nx|ni|n?lon|longitude)(_|$)`),
}

// These match the names of a dimension that counts the panels of a grid, and of one that lists its cells.
var (
	panelsName = regexp.MustCompile(`(?i)^(tile|face)s?$`)
	cellsName  = regexp.MustCompile(`(?i)^(n_?)?(cells?|nodes?|nod2d?)$|^ncol$`)
)

// coordinateOf returns the 1-D variable that has a dimension's name, and its
// attributes. Both are nil if there is no such variable.
func coordinateOf(dataset *store.Dataset, dim store.Dim) (*store.Var, store.Attrs) {
	v := dataset.Var(dim.Name)
	if v == nil || len(v.Dims) != 1 || v.Dims[0].Name != dim.Name {
		return nil, nil
	}
	attrs, _ := v.Attrs() // If they cannot be read, the name may still show the axis.
	return v, attrs
}

// IsLongitude reports whether a variable's attributes say that it holds longitudes.
func IsLongitude(attrs store.Attrs) bool { return isInDegrees(attrs, "e", "longitude") }

// IsLatitude reports whether a variable's attributes say that it holds latitudes.
func IsLatitude(attrs store.Attrs) bool { return isInDegrees(attrs, "n", "latitude") }

func isInDegrees(attrs store.Attrs, compassLetter, standardName string) bool {
	units := NormalUnits(attrs.Text("units"))
	return strings.HasPrefix(units, "degrees"+compassLetter) || strings.HasPrefix(units, "degree"+compassLetter) ||
		attrs.Text("standard_name") == standardName
}

// axisOf finds the direction of a dimension from its CF attributes, or else from its name.
func axisOf(dataset *store.Dataset, dim store.Dim) Axis {
	_, attrs := coordinateOf(dataset, dim)
	letter := strings.ToUpper(cmp.Or(attrs.Text("axis"), attrs.Text("cartesian_axis")))
	switch declared := slices.Index([]string{"T", "Z", "Y", "X"}, letter); {
	case declared >= 0:
		return Axis(declared)
	case calendar.HasOrigin(attrs.Text("units")):
		return T
	case attrs.Text("positive") != "" || attrs.Text("standard_name") == "depth":
		return Z
	case IsLatitude(attrs):
		return Y
	case IsLongitude(attrs):
		return X
	}
	for axis, pattern := range axisNames {
		if pattern.MatchString(strings.ToLower(dim.Name)) {
			return Axis(axis)
		}
	}
	if dim.Unlimited {
		return T
	}
	return NoAxis
}

// assignAxes gives each dimension an axis, starting from the directions that are known.
// The other dimensions take the free axes in the order T, Z, Y, X, counted from the
// end. They take Z only if the variable should have levels. It reports false for a
// variable that is no horizontal field.
func assignAxes(known []Axis, dims []store.Dim, hasLevels bool) (axes, bool) {
	a := axes{dim: [numAxes]int{-1, -1, -1, -1}}
	var unassigned []int
	isList, hasPlane := false, slices.Contains(known, X) || slices.Contains(known, Y)
	for d, axis := range known {
		switch {
		case axis != NoAxis && !a.has(axis):
			a.dim[axis] = d
		case !a.hasPanels && len(dims) >= 3 && dims[d].Len > 1 && panelsName.MatchString(dims[d].Name):
			a.hasPanels, a.panelDim = true, d
		case !a.has(X) && !hasPlane && cellsName.MatchString(dims[d].Name):
			a.dim[X], isList = d, true
		default:
			unassigned = append(unassigned, d)
		}
	}
	for _, axis := range []Axis{X, Y, Z, T} {
		if a.has(axis) || len(unassigned) == 0 || axis == Z && !hasLevels || axis == Y && isList {
			continue
		}
		last := len(unassigned) - 1
		a.dim[axis] = unassigned[last]
		a.guessed[axis] = true
		unassigned = unassigned[:last]
	}
	hasFurtherAxis := slices.ContainsFunc(unassigned, func(d int) bool { return dims[d].Len != 1 })
	return a, !hasFurtherAxis && a.has(X) && (a.has(Y) || isList)
}

func (a axes) has(axis Axis) bool { return a.dim[axis] >= 0 }

// length returns the size of a shape along an axis, or 1 if there is no such axis.
func (a axes) length(shape []int, axis Axis) int {
	if !a.has(axis) {
		return 1
	}
	return shape[a.dim[axis]]
}

// grid returns the size of a shape in space.
func (a axes) grid(shape []int) domain.Grid {
	return domain.Grid{Nx: a.length(shape, X), Ny: a.length(shape, Y), Nz: a.length(shape, Z)}
}

// rearranged swaps the guessed axes so that a shape has the size of a grid. It
// reports false unless there is exactly one way to do that.
func (a axes) rearranged(shape []int, g domain.Grid) (axes, bool) {
	wanted := [numAxes]int{Z: g.Nz, Y: g.Ny, X: g.Nx}
	swapped := a
	for _, axis := range []Axis{Z, Y, X} {
		if !a.guessed[axis] {
			continue
		}
		matches := 0
		for _, other := range []Axis{Z, Y, X} {
			if a.guessed[other] && a.length(shape, other) == wanted[axis] {
				swapped.dim[axis] = a.dim[other]
				matches++
			}
		}
		if matches != 1 {
			return a, false
		}
	}
	d := swapped.dim
	return swapped, d[X] != d[Y] && d[X] != d[Z] && d[Y] != d[Z] && swapped.grid(shape) == g
}
