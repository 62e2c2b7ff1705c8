package demo

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

const (
	radian      = math.Pi / 180 // in a degree
	earthRadius = 6.371e6       // [m]
	south, span = -75.0, 150.0  // of the grid [degrees]
	thinnest    = 10.0          // level [m]
	deepest     = 5000.0        // [m], unless the levels are too many
)

// A basin is the shape of the ocean: cyclic in x, with land in the first and last
// rows and in a third of the rest. As in NEMO, the last level is dry.
type basin struct {
	domain.Grid
	levels []float64 // thicknesses, growing with depth (e3t_1d) [m]

	// By column.
	area    []float64 // [m2]
	bottom  []int     // wet cells
	whole   []int     // wet cells as thick as their level
	partial []float64 // the thickness of the wet cell below those, if any [m]
}

func newBasin(g domain.Grid) *basin {
	n := g.Columns()
	b := &basin{g, levelThicknesses(g.Nz), make([]float64, n), make([]int, n), make([]int, n), make([]float64, n)}
	height := make([]float64, n)
	for c := range height {
		x, y := b.phases(c)
		height[c] = float64(steady.Sin(float64(3*x)+2*y)*steady.Cos(4*y)) + 0.5*steady.Sin(float64(7*x)-float64(5*y)) +
			float64(0.2*steady.Cos(float64(17*x)+float64(13*y)))
		b.area[c] = b.width(c) * b.length(c)
	}
	inner := slices.Clone(height[g.Nx : n-g.Nx])
	slices.Sort(inner)
	coast := inner[2*(len(inner)-1)/3]

	random := rand.New(rand.NewPCG(0, 0))
	for c := g.Nx; c < n-g.Nx; c++ {
		if height[c] <= coast {
			b.bottom[c] = max(1, int(float64(g.Nz-1)*min(1, 0.6+coast-height[c])))
			b.whole[c] = max(1, b.bottom[c]-1)
			b.partial[c] = b.levels[b.whole[c]] * (0.2 + float64(0.8*random.Float64()))
		}
	}
	return b
}

// levelThicknesses grow as the square of the level's number.
func levelThicknesses(nz int) []float64 {
	levels, wet := make([]float64, nz), float64(nz-1)
	growth := max(0, deepest-thinnest*wet) / max(1, (wet-1)*wet*(2*wet-1)/6)
	for k := range levels {
		levels[k] = thinnest + float64(growth*float64(k*k))
	}
	return levels
}

// phases gives a column's place, from 0 to 2 pi eastward and from 0 to pi northward.
func (b *basin) phases(c int) (x, y float64) {
	return 2 * math.Pi * (float64(c%b.Nx) + 0.5) / float64(b.Nx), math.Pi * (float64(c/b.Nx) + 0.5) / float64(b.Ny)
}

func (b *basin) longitude(c int) float64 { return 360*(float64(c%b.Nx)+0.5)/float64(b.Nx) - 180 }
func (b *basin) latitude(c int) float64  { return south + span*(float64(c/b.Nx)+0.5)/float64(b.Ny) }

// width is e1t [m].
func (b *basin) width(c int) float64 {
	return earthRadius * 360 * radian / float64(b.Nx) * steady.Cos(b.latitude(c)*radian)
}

// length is e2t [m].
func (b *basin) length(int) float64 { return earthRadius * span * radian / float64(b.Ny) }

func (b *basin) wet(c, k int) bool { return k < b.bottom[c] }

// rest is the thickness at rest (e3t_0) [m]. On land it is that of the level.
func (b *basin) rest(c, k int) float64 {
	if k == b.whole[c] && b.wet(c, k) {
		return b.partial[c]
	}
	return b.levels[k]
}

// depths returns the depth of the middle of each level [m].
func (b *basin) depths() []float64 {
	depths, top := make([]float64, b.Nz), 0.0
	for k, e := range b.levels {
		depths[k], top = top+e/2, top+e
	}
	return depths
}

// eastOf returns the column to the east, across the edge if need be.
func (b *basin) eastOf(c int) int {
	if (c+1)%b.Nx == 0 {
		return c + 1 - b.Nx
	}
	return c + 1
}

func (b *basin) westOf(c int) int {
	if c%b.Nx == 0 {
		return c - 1 + b.Nx
	}
	return c - 1
}
