package kernel

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// FillMagnitude is the magnitude from which a value can only be a fill value.
const FillMagnitude = 1e19

// A Sum names one of the three running sums of a column.
type Sum int

// The sums of a column, named for the usual inputs.
const (
	Volume Sum = iota // of e
	Heat              // of e T
	Salt              // of e S
	numSums
)

// Columns holds the running sums of a block. Call Start before anything else.
type Columns struct {
	Remote Remote // does the work in place of the processor, if it is set
	mirror

	isa    ISA
	block  *Block
	rows   []float64 // hi and lo of each sum, a row of length stride for each
	stride int
}

// Start sets the sums to zero for a block, reusing memory.
func (c *Columns) Start(isa ISA, b *Block) {
	// The extra line keeps the six rows out of each other's cache sets.
	c.isa, c.block, c.stride = isa, b, b.padded+lanes
	c.rows = zeroed(c.rows, 2*int(numSums)*c.stride)
	if c.Remote != nil {
		c.mirror = mirror{}
		c.Remote.Start(b)
	}
}

// Values returns one sum for every column, as hi + lo, before the area.
func (c *Columns) Values(s Sum) (hi, lo []float64) {
	c.fetch()
	n := c.block.n
	return c.rows[2*int(s)*c.stride:][:n], c.rows[(2*int(s)+1)*c.stride:][:n]
}

// A Slab is consecutive levels of a block's columns. Level First+l of column c
// is at l*Stride+c in each array. Dry cells may hold anything.
type Slab[F domain.Float] struct {
	Thickness, Temperature, Salinity []F

	Stride        int
	First, Levels int

	// Weighted is set if the tracers have been multiplied by the thickness
	// already, so that each array is summed as it is.
	Weighted bool
}

// levelsPerPass is how many levels are added while the sums of a vector of
// columns stay in registers. Each is three streams for the prefetcher.
const levelsPerPass = 4

// Peaks are the largest magnitudes in some wet cells, which give away a finite
// fill value. If a sum is not finite, Tracers is NaN and Thickness is undefined.
type Peaks struct {
	Thickness, Tracers float64
}

// Max returns the larger of the two, or NaN.
func (p Peaks) Max() float64 { return max(p.Thickness, p.Tracers) }

// Add adds the wet cells of a slab; slabs must come top to bottom.
func Add[F domain.Float](c *Columns, s Slab[F]) (peaks Peaks) {
	if c.Remote != nil {
		return addRemotely(c, s, false)
	}
	b := c.block
	for k, end := s.First, min(s.First+s.Levels, b.Depth); k < end; {
		levels := min(end-k, levelsPerPass, 8-k%8)
		from := (k - s.First) * s.Stride
		to := from + (levels-1)*s.Stride + b.n
		thickness, tracers := addPass(c, b.plane(k), Slab[F]{
			Thickness: s.Thickness[from:to], Temperature: s.Temperature[from:to], Salinity: s.Salinity[from:to],
			Stride: s.Stride, First: k % 8, Levels: levels, Weighted: s.Weighted,
		})
		peaks = Peaks{max(peaks.Thickness, thickness), max(peaks.Tracers, tracers)}
		k += levels
	}
	return peaks
}

// AddSurface adds a, a x and a y, given for each column, in every wet column.
// It returns their largest magnitude, or NaN.
func AddSurface[F domain.Float](c *Columns, a, x, y []F) (peak float64) {
	n := c.block.n
	s := Slab[F]{Thickness: a[:n], Temperature: x[:n], Salinity: y[:n], Levels: 1}
	if c.Remote != nil {
		return addRemotely(c, s, true).Max()
	}
	first, others := addPass(c, c.block.surface, s)
	return max(first, others)
}

// Integrate adds the area integral of a 2-D field over the wet columns to
// total. It overwrites the sums of c, and returns what AddSurface does.
func Integrate[F domain.Float](c *Columns, x []F, total *mpp.Exact) (peak float64) {
	c.Start(c.isa, c.block)
	peak = AddSurface(c, x, x, x)
	c.Reduce(Volume, total)
	return peak
}

// GatherTop copies each column's first wet cell into dst, if it is among the
// given levels of src, which is laid out as a slab is.
func GatherTop[F domain.Float](b *Block, dst, src []F, stride, first, levels int) {
	for c := range b.n {
		if l := b.Top(c) - first; l >= 0 && l < levels {
			dst[c] = src[l*stride+c]
		}
	}
}

// Reduce multiplies one sum of each column by the column's area and adds the
// products to total. It uses that sum up.
func (c *Columns) Reduce(s Sum, total *mpp.Exact) {
	if c.Remote != nil {
		c.reduceRemotely(s, total)
		return
	}
	b := c.block
	hi, lo := c.Values(s)
	reduce(c.isa, hi[:b.padded], lo[:b.padded], b.area, total)
}

// A part has the three sums and then its area.
const (
	PartArea = int(numSums)
	PartSums = PartArea + 1
)

// ReducePart is Reduce for some of the columns and all the sums, which it leaves
// as they are. It also adds up the area of those whose first sum is positive.
func (c *Columns) ReducePart(columns []int32, totals *[PartSums]mpp.Exact) {
	if c.Remote != nil && len(columns) > 0 {
		c.Remote.Reduce(columns, totals)
		return
	}
	const batch = 512
	var hi, lo, area [batch]float64
	volume, _ := c.Values(Volume)
	for some := range slices.Chunk(columns, batch) {
		padded := (len(some) + lanes - 1) / lanes * lanes
		clear(area[len(some):padded])
		for n, column := range some {
			if area[n], hi[n], lo[n] = c.block.area[column], 0, 0; volume[column] > 0 {
				hi[n] = 1
			}
		}
		reduce(c.isa, hi[:padded], lo[:padded], area[:padded], &totals[PartArea])
		for s := range numSums {
			highs, lows := c.Values(s)
			for n, column := range some {
				hi[n], lo[n] = highs[column], lows[column]
			}
			reduce(c.isa, hi[:padded], lo[:padded], area[:padded], &totals[s])
		}
	}
}
