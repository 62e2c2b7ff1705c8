package domain

// A LonLatBox is a region bounded by meridians and parallels [degrees]. It
// includes its west and south edges only, and the pole, so boxes that meet do not
// overlap. It runs eastward from West, across the date line if need be, and its
// longitudes may be in any convention.
type LonLatBox struct {
	West, East, South, North float64
}

// Contains reports whether a point is in the box.
func (b LonLatBox) Contains(lon, lat float64) bool {
	withinLatitudes := b.South <= lat && (lat < b.North || b.North >= 90)
	if !withinLatitudes {
		return false
	}
	// Count the whole turns that bring the east edge beyond the west edge.
	turns := 0.0
	for b.East+360*turns <= b.West {
		turns++
	}
	// Shift the edges by whole turns, and never the point. Then all boxes that share
	// an edge put the point on the same side of it, however the sums round.
	for turn := -3.0; turn <= 3; turn++ {
		if b.West+360*turn <= lon && lon < b.East+360*(turn+turns) {
			return true
		}
	}
	return false
}
