package demo

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/command/demo/hdiag"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

// These are the largest shares of a cell that each process takes from it in a step.
// A cell has four edges for each stream function, four side faces, a top and a bottom.
// It thus loses less than 0.7 in all, so no entry of the matrix is negative on any grid.
const (
	gyreShare           = 0.1
	overturningShare    = 0.02
	sideMixingShare     = 0.005
	verticalMixingShare = 0.09 // Between the thinnest levels, this is a diffusivity of 1e-4 m2 s-1.
)

// A flow is the water that crosses each face in a step. Advection is the curl of two
// stream functions, which are zero on every edge of a dry or partial cell.
type flow struct {
	*basin

	// The stream function of the gyres lies on the north-east corner of each column.
	gyre       []float64 // its value for each metre of a level's thickness [m2]
	gyreLevels []int     // the number of levels that it reaches

	// The stream function of the overturning lies on the bottom edge of each cell's
	// north face. It is the product of two factors.
	overturning []float64 // the factor of each column [m2]
	profile     []float64 // the factor of each level [m]
}

func newFlow(b *basin) *flow {
	columns := b.Columns()
	f := &flow{
		basin:       b,
		gyre:        make([]float64, columns),
		gyreLevels:  make([]int, columns),
		overturning: make([]float64, columns),
		profile:     make([]float64, b.Nz),
	}
	for c := range columns - b.Nx {
		east, north := b.eastOf(c), c+b.Nx
		x, y := b.phases(c)
		area := min(b.area[c], b.area[north])
		f.gyre[c] = gyreShare * area * steady.Sin(2*x) * steady.Sin(4*y)
		f.gyreLevels[c] = min(b.fullLevels[c], b.fullLevels[east], b.fullLevels[north], b.fullLevels[east+b.Nx])
		f.overturning[c] = overturningShare * area * steady.Sin(2*y)
	}
	for k, thickness := range b.levelThickness {
		f.profile[k] = thickness * steady.Sin(math.Pi*float64(k+1)/float64(b.Nz))
	}
	return f
}

// gyreAt returns the stream function of the gyres [m3].
func (f *flow) gyreAt(c, k int) float64 {
	if k >= f.gyreLevels[c] {
		return 0
	}
	return float64(f.gyre[c] * f.levelThickness[k])
}

// overturningAt returns the stream function of the overturning [m3].
func (f *flow) overturningAt(c, k int) float64 {
	if k < 0 || k+1 >= min(f.fullLevels[c], f.fullLevels[c+f.Nx]) {
		return 0
	}
	return float64(f.overturning[c] * f.profile[k])
}

// A faceFlow is the water that passes between two wet cells in a step.
type faceFlow struct {
	advected float64 // the volume that goes east, north or down [m3]
	mixed    float64 // the volume that goes each way [m3]
}

// reversed returns the same flow, counted westward, southward or upward.
func (face faceFlow) reversed() faceFlow {
	return faceFlow{advected: -face.advected, mixed: face.mixed}
}

// volume returns a cell's volume at rest [m3].
func (f *flow) volume(c, k int) float64 { return f.area[c] * f.restThickness(c, k) }

// eastFace returns the flow between the columns c and east, at level k.
func (f *flow) eastFace(c, east, k int) faceFlow {
	return faceFlow{
		advected: f.gyreAt(c-f.Nx, k) - f.gyreAt(c, k),
		mixed:    sideMixingShare * min(f.volume(c, k), f.volume(east, k)),
	}
}

// northFace returns the flow through a cell's north face. The column west of c is west.
func (f *flow) northFace(c, west, k int) faceFlow {
	return faceFlow{
		advected: f.gyreAt(c, k) - f.gyreAt(west, k) + f.overturningAt(c, k) - f.overturningAt(c, k-1),
		mixed:    sideMixingShare * min(f.volume(c, k), f.volume(c+f.Nx, k)),
	}
}

// bottomFace returns the flow between a cell and the one below it.
func (f *flow) bottomFace(c, k int) faceFlow {
	share := verticalMixingShare * topThickness * topThickness / (f.levelThickness[k] * f.levelThickness[k+1])
	return faceFlow{
		advected: f.overturningAt(c-f.Nx, k) - f.overturningAt(c, k),
		mixed:    share * min(f.volume(c, k), f.volume(c, k+1)),
	}
}

// row appends a row of M, which acts on contents per unit area. With F(a, b) the
// water that goes from cell a to cell b, A the area and h0 the thickness at rest:
//
//	M[b, a] = F(a, b) / (A[b] h0[a])     M[a, a] = 1 - sum over b of F(a, b) / (A[a] h0[a])
func (f *flow) row(entries []hdiag.Entry, cell int) []hdiag.Entry {
	columns := f.Columns()
	c, k := cell%columns, cell/columns
	if !f.wet(c, k) {
		return entries
	}
	var lost float64
	exchange := func(column, level int, outward faceFlow) {
		lost += max(outward.advected, 0) + outward.mixed
		gained := max(-outward.advected, 0) + outward.mixed
		value := gained / (f.area[c] * f.restThickness(column, level))
		entries = append(entries, hdiag.Entry{Column: level*columns + column, Value: value})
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
