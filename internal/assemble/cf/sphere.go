package cf

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

const (
	earthRadius      = 6371000 // [m]
	radiansPerDegree = math.Pi / 180
)

// sine returns the sine of a latitude [degrees]. A latitude beyond a pole counts as that pole.
func sine(latitude float64) float64 {
	return steady.Sin(max(-90, min(latitude, 90)) * radiansPerDegree)
}

// tangent takes an angle [rad].
func tangent(angle float64) float64 { return steady.Sin(angle) / steady.Cos(angle) }

// A point is a place on the Earth [degrees].
type point struct{ lon, lat float64 }

func (p point) isSound() bool {
	return math.Abs(p.lat) <= 90.001 && math.Abs(p.lon) <= 2*field.TurnDegrees
}

// A vector is in three dimensions, and in radii of the Earth.
type vector [3]float64

func (p point) vector() vector {
	if !p.isSound() {
		return vector{math.NaN()}
	}
	lon, radius := p.lon*radiansPerDegree, steady.Cos(p.lat*radiansPerDegree)
	return vector{radius * steady.Cos(lon), radius * steady.Sin(lon), sine(p.lat)}
}

func (v vector) minus(w vector) vector { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

func (v vector) dot(w vector) float64 {
	return float64(v[0]*w[0]) + float64(v[1]*w[1]) + float64(v[2]*w[2])
}

func (v vector) length() float64 { return math.Sqrt(v.dot(v)) }

// spannedArea returns the area of the parallelogram between two vectors [m2].
func spannedArea(v, w vector) float64 {
	squared := float64(v.dot(v)*w.dot(w)) - float64(v.dot(w)*v.dot(w))
	return earthRadius * earthRadius * math.Sqrt(max(squared, 0))
}

// A cell is the four corners of a column, in any order.
type cell [4]point

// middle returns the mean of the corners.
func (c cell) middle() (mean vector) {
	for _, corner := range c {
		for d, x := range corner.vector() {
			mean[d] += x / 4
		}
	}
	return mean
}

// surrounds reports whether a point is no further from the middle of the cell than its corners are.
func (c cell) surrounds(p point) bool {
	middle := c.middle()
	var radius float64
	for _, corner := range c {
		radius = max(radius, corner.vector().minus(middle).length())
	}
	return p.vector().minus(middle).length() <= 1.01*radius
}

// area returns the area of the cell [m2]. The order of corners that encloses most is the one that goes round it.
func (c cell) area() float64 {
	var largest float64
	for _, order := range [][4]int{{0, 1, 2, 3}, {0, 1, 3, 2}, {0, 2, 1, 3}} {
		var strips, turned float64 // [sr], [degrees]
		for n, corner := range order {
			from, to := c[corner], c[order[(n+1)%4]]
			east := math.Remainder(to.lon-from.lon, field.TurnDegrees)
			strips += stripArea(from.lat, to.lat, east)
			turned += east
		}
		enclosed := math.Abs(strips)
		if holdsPole := math.Abs(turned) > field.TurnDegrees/2; holdsPole {
			enclosed = 2*math.Pi - enclosed
		}
		if enclosed < math.Pi { // Otherwise the outline is that of the rest of the Earth.
			largest = max(largest, enclosed)
		}
	}
	return earthRadius * earthRadius * largest
}

// stripArea returns the signed area between the equator and an edge that goes some way east [degrees], on a
// sphere of radius 1. An edge whose ends have one latitude follows that parallel, so that the cells of a
// regular grid come out exactly. Any other follows a great circle:
//
//	tan(area/2) = tan(east/2) (a + b) / (1 + a b),   a = tan(fromLat/2),   b = tan(toLat/2)
func stripArea(fromLat, toLat, east float64) float64 {
	if fromLat == toLat {
		return float64(east * radiansPerDegree * sine(fromLat))
	}
	const halfRadians = radiansPerDegree / 2
	a, b := tangent(fromLat*halfRadians), tangent(toLat*halfRadians)
	return float64(2 * steady.Atan(tangent(east*halfRadians)*(a+b)/(1+float64(a*b))))
}
