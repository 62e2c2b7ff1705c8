package field

import (
	"math"
	"slices"
)

// This file is for runs in which some levels or a box were cut out of the tracers, but the thicknesses are whole.

// CutTo returns the part of a variable that holds the cells of another. It returns the variable itself unless
// the axes show the other to be a part of it, with neighbouring cells in the same order.
func (v *Variable) CutTo(part *Variable) *Variable {
	if v.Tiled || part.Tiled || v.Grid == part.Grid || !v.HasLevels() || !part.HasLevels() {
		return v
	}
	whole, wanted := v.Coordinates, part.Coordinates
	cut, coordinates, tile := *v, *whole, v.Tiles[0]
	if v.Grid.Nz != part.Grid.Nz {
		k := firstLevelOf(wanted.Depth, whole.Depth)
		if k < 0 {
			return v
		}
		tile.skippedLevels = k
		coordinates.Z, coordinates.Depth = wanted.Z, wanted.Depth
	}
	if v.Grid.Surface() != part.Grid.Surface() {
		i, j := firstCellOf(wanted.Lon, whole.Lon), firstCellOf(wanted.Lat, whole.Lat)
		if i < 0 || j < 0 {
			return v
		}
		tile.I0, tile.J0, tile.Owned = -i, -j, part.Grid.Box()
		coordinates.X, coordinates.Y, coordinates.Lon, coordinates.Lat = wanted.X, wanted.Y, wanted.Lon, wanted.Lat
	}
	cut.Grid, cut.Coordinates, cut.Tiles, cut.IsCut = part.Grid, &coordinates, []Tile{tile}, true
	return &cut
}

// firstLevelOf returns the level of a depth axis at which a part of it starts, or -1. Either may be nil.
func firstLevelOf(part, whole *Scale) int {
	if part == nil || whole == nil || CountsLevels(part.Centres) {
		return -1
	}
	return findStretch(whole.Centres, part.Centres, func(a, b float64) bool { return math.Abs(a-b) <= 1e-5*a })
}

// firstCellOf does the same for an axis in degrees.
func firstCellOf(part, whole *Scale) int {
	if part == nil || whole == nil {
		return -1
	}
	return findStretch(whole.Centres, part.Centres, IsSameAngle)
}

// IsSameAngle reports whether two longitudes or latitudes are the same, but for the rounding of float32 [degrees].
func IsSameAngle(a, b float64) bool { return math.Abs(math.Remainder(a-b, TurnDegrees)) <= 1e-4 }

// findStretch returns the index of whole at which part starts, or -1.
func findStretch(whole, part []float64, isSame func(a, b float64) bool) int {
	for first := 0; first+len(part) <= len(whole); first++ {
		if slices.EqualFunc(whole[first:first+len(part)], part, isSame) {
			return first
		}
	}
	return -1
}
