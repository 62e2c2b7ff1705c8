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

// The sums of a column are named for the usual inputs: the thickness e, the temperature T and the salinity S.
const (
	Volume Sum = iota // the sum of e [m]
	Heat              // the sum of e T [degC m]
	Salt              // the sum of e S [psu m]
	NumSums
)

// Columns holds the running sums of a block. Take one from [Device.NewColumns], and call Start before anything else.
type Columns struct {
	block  *Block
	rows   []float64 // Sum s has its hi in row 2s, and its lo in row 2s+1.
	stride int       // the distance between rows
	// depthBound is at least the largest Volume sum, as long as those are known to be exact. Then it is +Inf [m].
	depthBound float64

	isa    ISA        // The processor uses this if device is nil.
	device DeviceSums // If this is set, it keeps the sums, and rows is only a copy.
	copied hostCopy
}

// Start sets the sums to zero for a block. It reuses their memory.
func (c *Columns) Start(b *Block) {
	c.block, c.depthBound = b, 0
	c.stride = b.padded + lanes // One more cache line keeps the rows out of each other's cache sets.
	c.rows = zeroed(c.rows, 2*int(NumSums)*c.stride)
	if c.device != nil {
		c.copied = hostCopy{}
		c.device.Start(b)
	}
}

// Values returns one sum for every column, as hi + lo. It has not been multiplied by the area.
func (c *Columns) Values(s Sum) (hi, lo []float64) {
	c.fetchRows()
	n := c.block.columns
	return c.rows[2*int(s)*c.stride:][:n], c.rows[(2*int(s)+1)*c.stride:][:n]
}

// FormsThickness reports whether [Add] takes a slab that has a Stretch.
func (c *Columns) FormsThickness() bool { return c.device == nil }

// levelsPerPass is how many levels are added while the sums of a vector of columns stay in registers.
// Each level gives the prefetcher three streams to follow.
const levelsPerPass = 4

// Peaks are the largest magnitudes in some wet cells. They reveal a finite fill value.
// If a sum is not finite, Tracers is NaN and the rest is undefined.
type Peaks struct {
	Thickness, Tracers float64
	Negative           bool // whether some thickness is below 0, which -0 is not
}

// Max returns the larger of the two peaks, or NaN.
func (p Peaks) Max() float64 { return max(p.Thickness, p.Tracers) }

// with returns the peaks of two sets of cells together.
func (p Peaks) with(other Peaks) Peaks {
	return Peaks{max(p.Thickness, other.Thickness), max(p.Tracers, other.Tracers), p.Negative || other.Negative}
}

// Add adds the wet cells of a slab. Slabs must come from top to bottom.
func Add[F domain.Float](c *Columns, s Slab[F]) Peaks {
	if c.device != nil {
		return addOnDevice(c, s, false)
	}
	var peaks Peaks
	b := c.block
	end := min(s.First+s.Levels, b.Depth)
	for k := s.First; k < end; {
		// A pass stays within one plane of the mask.
		firstInPlane := k % domain.LevelsPerByte
		levels := min(end-k, levelsPerPass, domain.LevelsPerByte-firstInPlane)
		part := s.part(k-s.First, levels, b.columns)
		part.First = firstInPlane
		peaks = peaks.with(addPass(c, b.plane(k), part))
		k += levels
	}
	return peaks
}

// AddSurface adds weight, weight x and weight y to the three sums of every wet column. Each array has a value for
// each column. It returns the largest magnitude among the values that it reads, or NaN.
func AddSurface[F domain.Float](c *Columns, weight, x, y []F) (peak float64) {
	n := c.block.columns
	s := Slab[F]{Thickness: weight[:n], Temperature: x[:n], Salinity: y[:n], Levels: 1}
	if c.device != nil {
		return addOnDevice(c, s, true).Max()
	}
	return addPass(c, c.block.surface, s).Max()
}

// Integrate adds the area integral of a 2-D field over the wet columns to
// total. It overwrites the sums of c, and returns what AddSurface does.
func Integrate[F domain.Float](c *Columns, x []F, total *mpp.Exact) (peak float64) {
	c.Start(c.block)
	peak = AddSurface(c, x, x, x)
	c.Reduce(Volume, total)
	return peak
}

// GatherTop copies each column's first wet cell into dst, if that cell is among the given levels.
// The array src holds those levels, laid out as in a [Slab].
func GatherTop[F domain.Float](b *Block, dst, src []F, stride, first, levels int) {
	for c := range b.columns {
		if l := b.Top(c) - first; l >= 0 && l < levels {
			dst[c] = src[l*stride+c]
		}
	}
}

// Reduce multiplies one sum of each column by the column's area, and adds the products to total.
// It destroys that running sum.
func (c *Columns) Reduce(s Sum, total *mpp.Exact) {
	if c.device != nil {
		c.reduceOnDevice(s, total)
		return
	}
	b := c.block
	hi, lo := c.Values(s)
	reduce(c.isa, hi[:b.padded], lo[:b.padded], b.area, total)
}

// The totals of a part of a block are the three sums, and then the part's area.
const (
	PartArea = int(NumSums)
	PartSums = PartArea + 1
)

// ReducePart does what Reduce does, for some of the columns and for all the sums. It leaves the running sums as they
// are. It also adds up the area of those columns whose Volume sum is positive.
func (c *Columns) ReducePart(columns []int32, totals *[PartSums]mpp.Exact) {
	if c.device != nil && len(columns) > 0 {
		c.device.Reduce(columns, totals)
		return
	}
	const batchColumns = 512
	var hi, lo, area [batchColumns]float64
	volume, _ := c.Values(Volume)
	for batch := range slices.Chunk(columns, batchColumns) {
		padded := padToLanes(len(batch))
		clear(area[len(batch):padded])
		for n, column := range batch {
			area[n] = c.block.area[column]
			hi[n], lo[n] = 0, 0
			if volume[column] > 0 {
				hi[n] = 1
			}
		}
		reduce(c.isa, hi[:padded], lo[:padded], area[:padded], &totals[PartArea])
		for s := range NumSums {
			allHi, allLo := c.Values(s)
			for n, column := range batch {
				hi[n], lo[n] = allHi[column], allLo[column]
			}
			reduce(c.isa, hi[:padded], lo[:padded], area[:padded], &totals[s])
		}
	}
}
