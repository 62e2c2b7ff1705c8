package model

import "math"

// A Cut is where one depth crosses each column of a grid. With layers bounded
// by cuts, a cell that straddles one is shared by thickness.
type Cut struct {
	Depth float64   // [m]
	Level []int16   // of the first wet cell that reaches below it, or Uncut
	Share []float64 // of that cell's thickness that lies above it
}

// Uncut is the level of a cut in a column whose water is all above it.
const Uncut = math.MaxInt16

// NewCut returns a cut that has crossed none of some columns yet.
func NewCut(depth float64, columns int) Cut {
	c := Cut{depth, make([]int16, columns), make([]float64, columns)}
	for n := range c.Level {
		c.Level[n] = Uncut
	}
	return c
}

// Cross offers a wet cell, from its top [m] down. A column's cells must come top
// to bottom.
func (c *Cut) Cross(column, k int, top, thickness float64) {
	if c.Level[column] == Uncut && c.Depth < top+thickness {
		c.Level[column], c.Share[column] = int16(k), min(max(0, (c.Depth-top)/thickness), 1)
	}
}

// Above returns the share of a cell that lies above the cut.
func (c *Cut) Above(column, k int) float64 {
	switch level := int(c.Level[column]); {
	case k < level:
		return 1
	case k > level:
		return 0
	}
	return c.Share[column]
}
