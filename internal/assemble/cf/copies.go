package cf

import (
	"cmp"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// FindCopies is an [assemble.Model.Copies] that assumes no model. It leaves out a column that lies in the
// same place as another. If the files give no positions, it leaves out edges that repeat others exactly.
func FindCopies(d *assemble.MeshDraft) (how string, err error) {
	how, err = assemble.CopiesFromSettings(d)
	switch {
	case err != nil || d.In.Settings.Topology != nil:
		return how, err
	case d.Regular != nil:
		leaveOutRepeatedLongitudes(d)
		return "a regular grid", nil
	}
	if positionsTell, err := LeaveOutRepeatedPositions(d); positionsTell || err != nil {
		return "from the positions of the columns", err
	}
	edges := NewEdgeTester(d, nil)
	return edges.Infer(), edges.Err()
}

// leaveOutRepeatedLongitudes drops the columns of a regular grid that have come round to its first longitude again.
// Two halves of a cell, each with its own bounds, both count.
func leaveOutRepeatedLongitudes(d *assemble.MeshDraft) {
	lon := d.Regular.Lon
	middle := func(i int) float64 {
		if lon.Bounds == nil {
			return lon.Centres[i]
		}
		west, east := lon.Extent(i, field.TurnDegrees)
		return (west + east) / 2
	}
	west, east := lon.Extent(0, field.TurnDegrees)
	for i := 1; i < d.Nx; i++ {
		if repeats := math.Abs(middle(i)-middle(0)) > field.TurnDegrees-(east-west)/2; !repeats {
			continue
		}
		d.In.Warn("%s repeats its first longitudes at the end, so the repeated columns are left out and each is "+
			"counted once", d.Name)
		for j := range d.Ny {
			d.Interior.Set(i, j, 0, false)
		}
	}
}

const (
	// edgeWidth is how far a copy may lie from an edge, or else from its original [columns]. Tools that roll
	// a grid, or cut a box across its seam, bring its edges together in the middle.
	edgeWidth = 8
	// samePlace is the distance within which two positions are one [radii of the Earth]. It is
	// about 10 m, which is a few times what float32 loses of a longitude.
	samePlace = 1.5e-6
)

// An edgeColumn is a wet column near an edge of the grid, or near what was one.
type edgeColumn struct {
	i, j  int
	depth int // the sum of its distances from the nearest side and from the nearest end [columns]
	place vector
}

// LeaveOutRepeatedPositions drops the wet columns that lie in the same place as one that is further from the
// edges. It reports false if the files give no positions that tell neighbouring columns apart.
func LeaveOutRepeatedPositions(d *assemble.MeshDraft) (positionsTell bool, err error) {
	points, err := readCentres(d)
	if points == nil || err != nil {
		return false, err
	}
	columns, positionsTell := edgeColumns(d, points)
	pairs := pairsInOnePlace(columns)
	if len(pairs) == 0 {
		return positionsTell, nil
	}
	outlines, err := readCorners(d)
	if err != nil {
		return false, err
	}
	count := 0
	for _, pair := range pairs {
		twin, original := pair[0], pair[1]
		if d.Interior.Wet(twin.i, twin.j, 0) && !haveOwnBounds(d, outlines, twin, original) {
			d.Interior.Set(twin.i, twin.j, 0, false)
			count++
		}
	}
	if count > 0 {
		d.In.Warn("%s has %d wet columns that lie in the same place as others, as in a halo or a fold, so each "+
			"point is counted once; if they are separate cells, say so in the settings (topology: {halo: false})",
			d.Name, count)
	}
	return true, nil
}

// edgeColumns lists the columns that may be copies. It leaves out those whose position is no more than a
// placeholder, which neighbours share. It reports whether most have a position of their own.
func edgeColumns(d *assemble.MeshDraft, points *centres) (columns []edgeColumn, mostArePlaced bool) {
	unplaced, atSeam := 0, findSeams(d, points)
	for j := range d.Ny {
		for i := range d.Nx {
			fromSide, fromEnd := min(i, d.Nx-1-i), min(j, d.Ny-1-j)
			isNearEdge := min(fromSide, fromEnd) < edgeWidth || atSeam[d.Index(i, j, 0)]
			if !isNearEdge || !d.Wet.WetColumn(i, j) || !d.Interior.Wet(i, j, 0) {
				continue
			}
			place := points.at(i, j).vector()
			differs := func(i, j int) bool {
				return d.Box().Contains(i, j) && !(points.at(i, j).vector().minus(place).length() <= 2*samePlace)
			}
			// Across a fold, one neighbour may be the column's own twin. That leaves the top row no other.
			differsAlongX := differs(i-1, j) || differs(i+1, j)
			differsAlongY := differs(i, j-1) || differs(i, j+1) || j == d.Ny-1 && differs(i, j-2)
			if points.at(i, j).isSound() && differsAlongX && differsAlongY {
				columns = append(columns, edgeColumn{i: i, j: j, depth: fromSide + fromEnd, place: place})
			} else {
				unplaced++
			}
		}
	}
	return columns, len(columns) >= unplaced
}

// findSeams marks the wet columns that have the longitude and latitude of a near one in their row or column.
func findSeams(d *assemble.MeshDraft, points *centres) (atSeam []bool) {
	const sameDegrees = 1e-4
	atSeam = make([]bool, d.Columns())
	// Each line is walked once, with the columns that came last on it kept at hand.
	walk := func(length int, column func(n int) (i, j int)) {
		var recent [edgeWidth]point
		for n := range length {
			i, j := column(n)
			here := points.at(i, j)
			for back := 1; back <= min(n, edgeWidth) && d.Wet.WetColumn(i, j); back++ {
				other := recent[(n-back)%edgeWidth]
				if east := math.Abs(here.lon - other.lon); math.Abs(here.lat-other.lat) <= sameDegrees &&
					min(east, math.Abs(east-field.TurnDegrees)) <= sameDegrees {
					otherI, otherJ := column(n - back)
					atSeam[d.Index(i, j, 0)], atSeam[d.Index(otherI, otherJ, 0)] = true, true
				}
			}
			recent[n%edgeWidth] = here
		}
	}
	for j := range d.Ny {
		walk(d.Nx, func(i int) (int, int) { return i, j })
	}
	for i := range d.Nx {
		walk(d.Ny, func(j int) (int, int) { return i, j })
	}
	return atSeam
}

// pairsInOnePlace returns each column that repeats another, followed by that other.
func pairsInOnePlace(columns []edgeColumn) (pairs [][2]edgeColumn) {
	// Columns that are close along some slanted direction are the only ones that can be close at all.
	along := func(c edgeColumn) float64 { return c.place.dot(vector{0.48, 0.6, 0.64}) }
	slices.SortStableFunc(columns, func(a, b edgeColumn) int { return cmp.Compare(along(a), along(b)) })
	for n, a := range columns {
		for _, b := range columns[n+1:] {
			if along(b)-along(a) > samePlace {
				break
			}
			if a.place.minus(b.place).length() > samePlace {
				continue
			}
			pair := [2]edgeColumn{a, b}
			if cmp.Or(cmp.Compare(b.depth, a.depth), cmp.Compare(a.j, b.j), cmp.Compare(a.i, b.i)) < 0 {
				pair = [2]edgeColumn{b, a}
			}
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// haveOwnBounds reports whether two columns with one centre are different cells, such as the halves of one. Their
// corners must lie apart and fit their areas, since archives often leave the corners of a halo wrong.
func haveOwnBounds(d *assemble.MeshDraft, outlines *corners, a, b edgeColumn) bool {
	if outlines == nil {
		return false
	}
	var middles []vector
	var size float64 // [radii of the Earth]
	for _, column := range []edgeColumn{a, b} {
		c := d.Index(column.i, column.j, 0)
		outline, area := outlines.of(c), d.Area.Data[c]
		isSound := !slices.ContainsFunc(outline[:], func(p point) bool { return !p.isSound() })
		if !isSound || !(math.Abs(outline.area()-area) < 0.1*area) {
			return false
		}
		middles = append(middles, outline.middle())
		size = math.Sqrt(area) / earthRadius
	}
	return middles[0].minus(middles[1]).length() > size/4
}
