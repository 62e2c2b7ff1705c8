package model

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// An axis is a direction that a dimension can run in.
type axis int

const (
	axisT axis = iota
	axisZ
	axisY
	axisX
	numAxes

	unknownAxis = numAxes
)

// axes says which dimension of a variable runs along each axis, or -1.
type axes struct {
	dim [numAxes]int
	// guessed is set for an axis that only its position gave away.
	guessed [numAxes]bool
}

var axisNames = [numAxes]*regexp.Regexp{
	axisT: regexp.MustCompile(`^t$|^time|^record$|_time$`),
	axisZ: regexp.MustCompile(`^(z[a-z]?|k|nz|nk)(_|$)|depth|lev|layer|^grid_t_3d|^st_ocean`),
	axisY: regexp.MustCompile(`^(y[a-z]?|j|ny|nj|n?lat|latitude)(_|$)`),
	axisX: regexp.MustCompile(`^(x[a-z]?|i|nx|ni|n?lon|longitude)(_|$)`),
}

// coordinate returns the attributes of a dimension's own 1-D variable, if any.
func coordinate(f *store.Dataset, d store.Dim) (*store.Var, store.Attrs) {
	v := f.Var(d.Name)
	if v == nil || len(v.Dims) != 1 || v.Dims[0].Name != d.Name {
		return nil, nil
	}
	attrs, _ := v.Attrs() // without them, the name still tells
	return v, attrs
}

func eastward(a store.Attrs) bool  { return degrees(a, "e", "longitude") }
func northward(a store.Attrs) bool { return degrees(a, "n", "latitude") }

func degrees(a store.Attrs, initial, standardName string) bool {
	units := squeeze(a.Text("units"))
	return strings.HasPrefix(units, "degrees"+initial) || strings.HasPrefix(units, "degree"+initial) || a.Text("standard_name") == standardName
}

// axisOf goes by the CF attributes of a dimension, and then by its name.
func axisOf(f *store.Dataset, d store.Dim) axis {
	_, a := coordinate(f, d)
	letter := strings.ToUpper(cmp.Or(a.Text("axis"), a.Text("cartesian_axis")))
	switch declared := slices.Index([]string{"T", "Z", "Y", "X"}, letter); {
	case declared >= 0:
		return axis(declared)
	case calendar.HasOrigin(a.Text("units")):
		return axisT
	case a.Text("positive") != "" || a.Text("standard_name") == "depth":
		return axisZ
	case northward(a):
		return axisY
	case eastward(a):
		return axisX
	}
	for ax, pattern := range axisNames {
		if pattern.MatchString(strings.ToLower(d.Name)) {
			return axis(ax)
		}
	}
	if d.Unlimited {
		return axisT
	}
	return unknownAxis
}

// findAxes reports false for a variable that is no horizontal field. Dimensions
// that say nothing of themselves take the free axes in NEMO's order.
func findAxes(known []axis, dims []store.Dim, deep bool) (axes, bool) {
	a := axes{dim: [numAxes]int{-1, -1, -1, -1}}
	var open []int
	for d, ax := range known {
		if ax != unknownAxis && a.dim[ax] < 0 {
			a.dim[ax] = d
		} else {
			open = append(open, d)
		}
	}
	for _, ax := range []axis{axisX, axisY, axisZ, axisT} {
		if a.dim[ax] < 0 && len(open) > 0 && (ax != axisZ || deep) {
			a.dim[ax], a.guessed[ax], open = open[len(open)-1], true, open[:len(open)-1]
		}
	}
	spare := slices.ContainsFunc(open, func(d int) bool { return dims[d].Len != 1 })
	return a, !spare && a.dim[axisX] >= 0 && a.dim[axisY] >= 0
}

// length returns the size of an array along an axis, or 1 if it has no such.
func (a axes) length(shape []int, ax axis) int {
	if a.dim[ax] < 0 {
		return 1
	}
	return shape[a.dim[ax]]
}

// rearranged returns the one way to swap the guessed axes that gives the wanted
// lengths along z, y and x. A length of 0 is free.
func (a axes) rearranged(shape []int, want [numAxes]int) (axes, bool) {
	found := a
	for _, ax := range []axis{axisZ, axisY, axisX} {
		if !a.guessed[ax] || want[ax] == 0 {
			continue
		}
		matches := 0
		for _, other := range []axis{axisZ, axisY, axisX} {
			if a.guessed[other] && a.length(shape, other) == want[ax] {
				found.dim[ax], matches = a.dim[other], matches+1
			}
		}
		if matches != 1 {
			return a, false
		}
	}
	d := found.dim
	return found, d[axisX] != d[axisY] && d[axisX] != d[axisZ] && d[axisY] != d[axisZ]
}
