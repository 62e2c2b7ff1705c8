package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// DeviceSums are the running sums of a block, in a device's own memory. Only the code of a [Device] uses this
// interface: its NewColumns passes them to [ColumnsOf].
type DeviceSums interface {
	// Start sets the sums to zero for a block.
	Start(b *Block)
	// Add32 and Add64 do the work of [Add]. If surface is set, they do the work of [AddSurface].
	Add32(s Slab[float32], surface bool) Peaks
	Add64(s Slab[float64], surface bool) Peaks
	// Fetch copies hi and lo of each sum to the host, into rows that are a stride apart.
	Fetch(rows []float64, stride int)
	// Reduce does the work of [Columns.ReducePart]. It takes all the columns if chosen is nil.
	Reduce(chosen []int32, totals *[PartSums]mpp.Exact)
	// StageLastSlab returns the sums of the staged form over the slab that was added last.
	StageLastSlab() [NumSums]mpp.DoubleDouble
}

// ColumnsOf returns Columns whose sums are kept on a device.
func ColumnsOf(sums DeviceSums) *Columns { return &Columns{device: sums} }

// A hostCopy records what has been brought back from a device since its sums last changed.
type hostCopy struct {
	hasRows bool
	totals  *[PartSums]mpp.Exact // These are nil until a sum has been reduced.
}

func addOnDevice[F domain.Float](c *Columns, s Slab[F], surface bool) Peaks {
	c.copied = hostCopy{}
	if single, isFloat32 := any(s).(Slab[float32]); isFloat32 {
		return c.device.Add32(single, surface)
	}
	return c.device.Add64(any(s).(Slab[float64]), surface)
}

// fetchRows brings the host's rows up to date, if the sums are kept on a device.
func (c *Columns) fetchRows() {
	if c.device != nil && !c.copied.hasRows {
		c.device.Fetch(c.rows, c.stride)
		c.copied.hasRows = true
	}
}

// reduceOnDevice does the work of [Columns.Reduce]. A device reduces all the sums at once.
func (c *Columns) reduceOnDevice(s Sum, total *mpp.Exact) {
	if c.copied.totals == nil {
		c.copied.totals = new([PartSums]mpp.Exact)
		c.device.Reduce(nil, c.copied.totals)
	}
	total.Merge(&c.copied.totals[s])
}
