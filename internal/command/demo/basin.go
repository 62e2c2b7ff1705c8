package demo

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

const (
	radiansPerDegree = math.Pi / 180
	earthRadius      = 6.371e6 // [m]
	southEdge        = -75.0   // the latitude of the grid's southern edge [degrees]
	latitudeRange    = 150.0   // the extent of the grid from south to north [degrees]
	topThickness     = 10.0    // the thickness of the first level, which is the thinnest [m]
	fullDepth        = 5000.0  // the depth of the wet levels, unless they are too many to fit in it [m]
)

// A basin is the shape of the ocean. It is cyclic in x, and has land in the first and
// last rows and in a third of the rest. As in NEMO, the last level is dry.
//
// Throughout the package, c is the column j*Nx + i, and k is a level.
type basin struct {
	domain.Grid
	levelThickness []float64 // the thickness of each level, which grows with depth (e3t_1d) [m]

	// These have a value for each column.
	area             []float64 // [m2]
	wetLevels        []int     // the number of wet cells
	fullLevels       []int     // the number of wet cells that are as thick as their level
	partialThickness []float64 // the thickness of the wet cell below those, if there is one [m]
}

func newBasin(g domain.Grid) *basin {
	columns := g.Columns()
	b := &basin{
		Grid:             g,
		levelThickness:   levelThicknesses(g.Nz),
		area:             make([]float64, columns),
		wetLevels:        make([]int, columns),
		fullLevels:       make([]int, columns),
		partialThickness: make([]float64, columns),
	}
	height := make([]float64, columns)
	for c := range columns {
		height[c] = relief(b.phases(c))
		b.area[c] = b.width(c) * b.length(c)
	}

	// The coast is at the height that leaves two thirds of the inner rows under water.
	innerHeights := slices.Clone(height[g.Nx : columns-g.Nx])
	slices.Sort(innerHeights)
	coast := innerHeights[2*(len(innerHeights)-1)/3]

	random := rand.New(rand.NewPCG(0, 0))
	for c := g.Nx; c < columns-g.Nx; c++ {
		if height[c] <= coast {
			wetShare := min(1, 0.6+coast-height[c])
			b.wetLevels[c] = max(1, int(float64(g.Nz-1)*wetShare))
			b.fullLevels[c] = max(1, b.wetLevels[c]-1)
			b.partialThickness[c] = b.levelThickness[b.fullLevels[c]] * (0.2 + float64(0.8*random.Float64()))
		}
	}
	return b
}

// relief returns the height of the ground, in arbitrary units, as a sum of three waves.
func relief(x, y float64) float64 {
	long := float64(steady.Sin(float64(3*x)+2*y) * steady.Cos(4*y))
	medium := 0.5 * steady.Sin(float64(7*x)-float64(5*y))
	short := float64(0.2 * steady.Cos(float64(17*x)+float64(13*y)))
	return long + medium + short
}

// levelThicknesses returns thicknesses that grow as the square of the level's number [m].
func levelThicknesses(nz int) []float64 {
	wet := float64(nz - 1)
	sumOfSquares := (wet - 1) * wet * (2*wet - 1) / 6
	growth := max(0, fullDepth-topThickness*wet) / max(1, sumOfSquares)
	thickness := make([]float64, nz)
	for k := range thickness {
		thickness[k] = topThickness + float64(growth*float64(k*k))
	}
	return thickness
}

// phases returns a column's place as angles, from 0 to 2 pi eastward and from 0 to pi northward.
func (b *basin) phases(c int) (x, y float64) {
	x = 2 * math.Pi * (float64(c%b.Nx) + 0.5) / float64(b.Nx)
	y = math.Pi * (float64(c/b.Nx) + 0.5) / float64(b.Ny)
	return x, y
}

// longitude returns the longitude of a column's centre [degrees].
func (b *basin) longitude(c int) float64 { return 360*(float64(c%b.Nx)+0.5)/float64(b.Nx) - 180 }

// latitude returns the latitude of a column's centre [degrees].
func (b *basin) latitude(c int) float64 {
	return southEdge + latitudeRange*(float64(c/b.Nx)+0.5)/float64(b.Ny)
}

// width returns the size of a column from west to east (e1t) [m].
func (b *basin) width(c int) float64 {
	return earthRadius * 360 * radiansPerDegree / float64(b.Nx) * steady.Cos(b.latitude(c)*radiansPerDegree)
}

// length returns the size of a column from south to north (e2t) [m].
func (b *basin) length(int) float64 {
	return earthRadius * latitudeRange * radiansPerDegree / float64(b.Ny)
}

func (b *basin) wet(c, k int) bool { return k < b.wetLevels[c] }

// restThickness returns a cell's thickness at rest (e3t_0) [m]. On land it is that of the level.
func (b *basin) restThickness(c, k int) float64 {
	if k == b.fullLevels[c] && b.wet(c, k) {
		return b.partialThickness[c]
	}
	return b.levelThickness[k]
}

// restDepth returns the depth of a column at rest [m].
func (b *basin) restDepth(c int) float64 {
	depth := 0.0
	for k := range b.wetLevels[c] {
		depth += b.restThickness(c, k)
	}
	return depth
}

// levelDepths returns the depth of the middle of each level [m].
func (b *basin) levelDepths() []float64 {
	depths := make([]float64, b.Nz)
	top := 0.0
	for k, thickness := range b.levelThickness {
		depths[k] = top + thickness/2
		top += thickness
	}
	return depths
}

// eastOf returns the column to the east, which may lie across the cyclic edge.
func (b *basin) eastOf(c int) int {
	if (c+1)%b.Nx == 0 {
		return c + 1 - b.Nx
	}
	return c + 1
}

// westOf returns the column to the west, which may lie across the cyclic edge.
func (b *basin) westOf(c int) int {
	if c%b.Nx == 0 {
		return c - 1 + b.Nx
	}
	return c - 1
}

// distance returns how many columns or rows apart two columns are, whichever is more.
// It does not look across the cyclic edge.
func (b *basin) distance(c, other int) int {
	di := c%b.Nx - other%b.Nx
	dj := c/b.Nx - other/b.Nx
	return max(di, -di, dj, -dj)
}

// surfaceField returns a 2-D field that holds value(c) in the ocean, and 0 on land.
func (b *basin) surfaceField(value func(c int) float64) domain.Field[float64] {
	f := domain.NewField(b.Surface(), 0.0)
	for c := range f.Data {
		if b.wet(c, 0) {
			f.Data[c] = value(c)
		}
	}
	return f
}
