package demo

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

// The most that each process takes from a cell in a step, as a share of it. A cell
// has four edges for each stream function, four sides and two ends, so it loses
// less than 0.7 in all: no entry of the matrix is negative, on any grid.
const (
	gyreShare        = 0.1
	overturningShare = 0.02
	sideMixingShare  = 0.005
	endMixingShare   = 0.09 // between the thinnest levels: 1e-4 m2 s-1
)

// A flow is the water that crosses each face in a step. Advection is the curl of
// two stream functions, which are zero on every edge of a cell that is not whole.
type flow struct {
	*basin
	// On the north-east corner of each column.
	gyre       []float64 // times a level's thickness, the stream function [m2]
	gyreLevels []int     // that it reaches
	// On the bottom edge of each cell's north face, the product of:
	overturning []float64 // by column [m2]
	profile     []float64 // by level [m]
}

func newFlow(b *basin) *flow {
	n := b.Columns()
	f := &flow{b, make([]float64, n), make([]int, n), make([]float64, n), make([]float64, b.Nz)}
	for c := range n - b.Nx {
		east, north := b.eastOf(c), c+b.Nx
		x, y := b.phases(c)
		area := min(b.area[c], b.area[north])
		f.gyre[c] = gyreShare * area * steady.Sin(2*x) * steady.Sin(4*y)
		f.gyreLevels[c] = min(b.whole[c], b.whole[east], b.whole[north], b.whole[east+b.Nx])
		f.overturning[c] = overturningShare * area * steady.Sin(2*y)
	}
	for k, e := range b.levels {
		f.profile[k] = e * steady.Sin(math.Pi*float64(k+1)/float64(b.Nz))
	}
	return f
}

func (f *flow) gyreAt(c, k int) float64 {
	if k >= f.gyreLevels[c] {
		return 0
	}
	return float64(f.gyre[c] * f.levels[k])
}

func (f *flow) overturningAt(c, k int) float64 {
	if k < 0 || k+1 >= min(f.whole[c], f.whole[c+f.Nx]) {
		return 0
	}
	return float64(f.overturning[c] * f.profile[k])
}

// A face is what passes between two wet cells in a step [m3].
type face struct {
	carried float64 // east, north or down
	mixed   float64 // each way
}

func (a face) reversed() face { return face{-a.carried, a.mixed} }

func (f *flow) volume(c, k int) float64 { return f.area[c] * f.rest(c, k) }

// eastFace lies between the columns c and east.
func (f *flow) eastFace(c, east, k int) face {
	return face{f.gyreAt(c-f.Nx, k) - f.gyreAt(c, k), sideMixingShare * min(f.volume(c, k), f.volume(east, k))}
}

// northFace lies north of column c, which has west beside it.
func (f *flow) northFace(c, west, k int) face {
	return face{
		f.gyreAt(c, k) - f.gyreAt(west, k) + f.overturningAt(c, k) - f.overturningAt(c, k-1),
		sideMixingShare * min(f.volume(c, k), f.volume(c+f.Nx, k)),
	}
}

func (f *flow) bottomFace(c, k int) face {
	share := endMixingShare * thinnest * thinnest / (f.levels[k] * f.levels[k+1])
	return face{f.overturningAt(c-f.Nx, k) - f.overturningAt(c, k), share * min(f.volume(c, k), f.volume(c, k+1))}
}

// row gives a row of M, which acts on contents per unit area. With F(a, b) the
// water that goes from cell a to cell b, A the area and h0 the thickness at rest:
//
//	M[b, a] = F(a, b) / (A[b] h0[a])     M[a, a] = 1 - sum over b of F(a, b) / (A[a] h0[a])
func (f *flow) row(entries []hdiag.Entry, cell int) []hdiag.Entry {
	n := f.Columns()
	c, k := cell%n, cell/n
	if !f.wet(c, k) {
		return entries
	}
	var lost float64
	exchange := func(column, level int, outward face) {
		lost += max(outward.carried, 0) + outward.mixed
		gained := max(-outward.carried, 0) + outward.mixed
		entries = append(entries, hdiag.Entry{Column: level*n + column, Value: gained / (f.area[c] * f.rest(column, level))})
	}
	east, west := f.eastOf(c), f.westOf(c)
	if f.wet(east, k) {
		exchange(east, k, f.eastFace(c, east, k))
	}
	if f.wet(west, k) {
		exchange(west, k, f.eastFace(west, c, k).reversed())
	}
	if f.wet(c+f.Nx, k) {
		exchange(c+f.Nx, k, f.northFace(c, west, k))
	}
	if f.wet(c-f.Nx, k) {
		exchange(c-f.Nx, k, f.northFace(c-f.Nx, west-f.Nx, k).reversed())
	}
	if f.wet(c, k+1) {
		exchange(c, k+1, f.bottomFace(c, k))
	}
	if k > 0 {
		exchange(c, k-1, f.bottomFace(c, k-1).reversed())
	}
	return append(entries, hdiag.Entry{Column: cell, Value: 1 - lost/f.volume(c, k)})
}
