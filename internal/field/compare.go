package field

import (
	"fmt"
	"math"
	"slices"
)

// countingUnits are the normal spellings of the units of an axis that only numbers its levels.
var countingUnits = []string{"", "1", "-", "none", "level", "levels", "layer", "layers", "index", "modellevels"}

// CountsLevels reports whether some values are 0, 1, 2 and so on, or 1, 2, 3. They then say nothing of depth.
func CountsLevels(values []float64) bool {
	for k, z := range values {
		if z != values[0]+float64(k) {
			return false
		}
	}
	return len(values) == 0 || values[0] == 0 || values[0] == 1
}

// topFirst returns the magnitudes of a vertical axis, in the order in which its levels are read.
func (s *Scale) topFirst() (values []float64) {
	for _, z := range s.Centres {
		values = append(values, math.Abs(z))
	}
	if s.bottomFirst() {
		slices.Reverse(values)
	}
	return values
}

// FirstOtherLevel returns the first level at which two vertical axes differ by more than rounding, or else -1.
func FirstOtherLevel(a, b []float64) int {
	for k := range min(len(a), len(b)) {
		spacing := math.Abs(a[min(k+1, len(a)-1)]-a[max(k-1, 0)]) / 2
		if math.Abs(a[k]-b[k]) > float64(0.05*spacing)+float64(1e-5*math.Abs(a[k])) {
			return k
		}
	}
	return -1
}

// Middles returns the points half way between the bounds of each cell, or nil if there are no bounds.
func (s *Scale) Middles() (middles []float64) {
	for pair := range slices.Chunk(s.Bounds, 2) {
		middles = append(middles, (pair[0]+pair[1])/2)
	}
	return middles
}

// labelsSameCells reports whether one of two depth axes labels each cell of the other by its middle, as archives do
// where the model has a depth of its own.
func labelsSameCells(a, b *Scale) bool {
	isMiddles := func(labels, cells *Scale) bool {
		return cells.Bounds != nil && FirstOtherLevel(cells.Middles(), labels.Centres) < 0
	}
	return isMiddles(a, b) || isMiddles(b, a)
}

// LevelsDiffer says how the vertical axis of a variable is known to differ from another's, or returns "".
func (v *Variable) LevelsDiffer(other *Variable) string {
	isLabelled := func(z *Scale) bool { return z != nil && !slices.Contains(countingUnits, NormalUnits(z.Units)) }
	ours, theirs := v.Coordinates, other.Coordinates
	if !isLabelled(ours.Z) || !isLabelled(theirs.Z) {
		return ""
	}
	a, b, units := ours.Z.topFirst(), theirs.Z.topFirst(), ours.Z.Units
	if CountsLevels(a) || CountsLevels(b) {
		return ""
	}
	if ours.Depth != nil && theirs.Depth != nil {
		if labelsSameCells(ours.Depth, theirs.Depth) {
			return ""
		}
		a, b, units = ours.Depth.Centres, theirs.Depth.Centres, "m"
	} else if ours.Depth != nil || theirs.Depth != nil {
		return fmt.Sprintf("its vertical axis %s is in %s, but %s is in %s",
			ours.Z.Name, ours.Z.Units, theirs.Z.Name, theirs.Z.Units)
	}
	if k := FirstOtherLevel(a, b); k >= 0 {
		return fmt.Sprintf("its depth axis %s has level %d at %.6g %s, against %.6g",
			ours.Z.Name, k+1, a[k], units, b[k])
	}
	return ""
}

// AxesDiffer says how the horizontal axes of a variable are known to differ from another's, or returns "".
// Indices may start anywhere, so of those only the direction is compared.
func (v *Variable) AxesDiffer(other *Variable) string {
	ours, theirs := v.Coordinates, other.Coordinates
	if v.Tiled || other.Tiled || ours.Lon != nil && theirs.Lon != nil {
		return ""
	}
	for _, pair := range [][2]*Scale{{ours.X, theirs.X}, {ours.Y, theirs.Y}} {
		if pair[0].RunsAgainst(pair[1]) {
			return fmt.Sprintf("its axis %s runs the other way", pair[0].Name)
		}
	}
	return ""
}

// HasAxesOf reports whether two variables are on one regular grid of longitudes and latitudes.
func (v *Variable) HasAxesOf(other *Variable) bool {
	ours, theirs := v.Coordinates, other.Coordinates
	return ours.Lon != nil && theirs.Lon != nil &&
		slices.EqualFunc(ours.Lon.Centres, theirs.Lon.Centres, IsSameAngle) &&
		slices.EqualFunc(ours.Lat.Centres, theirs.Lat.Centres, IsSameAngle)
}
