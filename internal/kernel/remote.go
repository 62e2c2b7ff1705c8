package kernel

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Remote keeps the running sums of a [Columns] on a device, and gives the same bits.
type Remote interface {
	Start(b *Block)
	// Add32 and Add64 are [Add] or, for the surface, [AddSurface].
	Add32(s Slab[float32], surface bool) Peaks
	Add64(s Slab[float64], surface bool) Peaks
	// Fetch copies hi and lo of each sum into rows that are a stride apart.
	Fetch(rows []float64, stride int)
	// Reduce is [Columns.ReducePart], for all the columns if chosen is nil.
	Reduce(chosen []int32, totals *[PartSums]mpp.Exact)
}

// mirror is what has been brought back from a Remote since its sums last changed.
type mirror struct {
	fetched bool
	totals  *[PartSums]mpp.Exact
}

func addRemotely[F domain.Float](c *Columns, s Slab[F], surface bool) Peaks {
	c.mirror = mirror{}
	if single, ok := any(s).(Slab[float32]); ok {
		return c.Remote.Add32(single, surface)
	}
	return c.Remote.Add64(any(s).(Slab[float64]), surface)
}

func (c *Columns) fetch() {
	if c.Remote != nil && !c.fetched {
		c.Remote.Fetch(c.rows, c.stride)
		c.fetched = true
	}
}

func (c *Columns) reduceRemotely(s Sum, total *mpp.Exact) {
	if c.totals == nil {
		c.totals = new([PartSums]mpp.Exact)
		c.Remote.Reduce(nil, c.totals)
	}
	total.Merge(&c.totals[s])
}
