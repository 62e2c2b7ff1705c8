package field

import (
	"fmt"
	"math"
	"slices"
)

// A Scale is the centres of the cells along an axis, and their bounds if they are known.
// Variables that have the same axis share its scale, so nothing may change it.
type Scale struct {
	Name, Units string // of the coordinate variable, as its file has them
	Centres     []float64
	Bounds      []float64 // two for each cell, or nil
	// EdgesErr says why the edges of the cells are in doubt. Only work that needs them fails.
	EdgesErr error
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
	copied := *s
	copied.Centres, copied.Bounds = slices.Clone(s.Centres), slices.Clone(s.Bounds)
	return &copied
}

// monotonic reports whether the centres run one way.
func (s *Scale) monotonic() bool {
	c := s.Centres
	for i := 1; i < len(c); i++ {
		if !((c[i]-c[i-1])*(c[1]-c[0]) > 0) {
			return false
		}
	}
	return true
}

// RunsAgainst reports whether two scales, which may be nil, are known to run in opposite directions.
func (s *Scale) RunsAgainst(other *Scale) bool {
	hasDirection := func(s *Scale) bool { return s != nil && len(s.Centres) > 1 && s.monotonic() }
	rises := func(s *Scale) bool { return s.Centres[1] > s.Centres[0] }
	return hasDirection(s) && hasDirection(other) && rises(s) != rises(other)
}

// bottomFirst reports whether a vertical axis has its deepest level first. It may
// hold depths, heights or the numbers of levels.
func (s *Scale) bottomFirst() bool {
	if s == nil || len(s.Centres) < 2 || !s.monotonic() {
		return false
	}
	return math.Abs(s.Centres[0]) > math.Abs(s.Centres[len(s.Centres)-1])
}

// TurnDegrees is the period of longitudes [degrees].
const TurnDegrees = 360

// Extent returns the lower and the upper edge of a cell. On an axis that has a period other than 0, bounds on
// either side of the seam are joined, and both are then moved by whole periods to lie round the centre.
func (s *Scale) Extent(i int, period float64) (lower, upper float64) {
	a, b := s.Edges(i)
	lower, upper = min(a, b), max(a, b)
	if period == 0 {
		return lower, upper
	}
	if upper-lower > period/2 && len(s.Centres) > 1 {
		lower, upper = upper, lower+period
	}
	shift := float64(period * math.Round((s.Centres[i]-(lower+upper)/2)/period))
	return lower + shift, upper + shift
}

// checkBounds returns an error unless each cell's bounds enclose its centre, and no two neighbours overlap.
func (s *Scale) checkBounds(period float64) error {
	var lastLower, lastUpper float64
	for i := range len(s.Bounds) / 2 {
		lower, upper := s.Extent(i, period)
		centre := s.Centres[i]
		slack := float64(0.02*(upper-lower)) + float64(1e-6*math.Abs(centre)) // for rounding
		if !(centre >= lower-slack && centre <= upper+slack) || IsObviousFill(upper-lower) {
			return fmt.Errorf("its bounds of cell %d, %g to %g, do not enclose its value %g",
				i+1, s.Bounds[2*i], s.Bounds[2*i+1], centre)
		}
		if i > 0 && min(upper, lastUpper)-max(lower, lastLower) > slack {
			return fmt.Errorf("its bounds of cells %d and %d overlap", i, i+1)
		}
		lastLower, lastUpper = lower, upper
	}
	return nil
}

// allowForHoles looks for steps that leave out a part of an axis that has no bounds, as in a box
// across the seam of the longitudes. If the other steps are even, it gives each cell that width.
// Otherwise the widths beside a hole are not known.
func (s *Scale) allowForHoles() error {
	var steps []float64
	for i := 1; i < len(s.Centres); i++ {
		steps = append(steps, math.Abs(s.Centres[i]-s.Centres[i-1]))
	}
	if s.Bounds != nil || len(steps) < 2 {
		return nil
	}
	usual := slices.Sorted(slices.Values(steps))[(len(steps)-1)/2]
	isUsual := func(step float64) bool { return math.Abs(step-usual) <= 0.01*usual }
	var holes, evenSteps int
	var evenTotal float64
	var jump error
	for i, step := range steps {
		var beside float64 // the larger of the steps on either side
		if i > 0 {
			beside = steps[i-1]
		}
		if i+1 < len(steps) {
			beside = max(beside, steps[i+1])
		}
		if isUsual(step) {
			evenSteps++
			evenTotal += step
		} else if step > 1.9*usual && isUsual(beside) {
			holes++
		}
		if step > 5*beside {
			jump = fmt.Errorf("it jumps from %g to %g, and has no bounds", s.Centres[i], s.Centres[i+1])
		}
	}
	if holes == 0 || holes+evenSteps < len(steps) || evenSteps < 2 {
		return jump
	}
	half := evenTotal / float64(evenSteps) / 2
	for _, centre := range s.Centres {
		s.Bounds = append(s.Bounds, centre-half, centre+half)
	}
	return nil
}
