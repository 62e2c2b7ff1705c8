package integrate

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An Amount is how much of a quantity some water holds, as in degC m3.
type Amount struct {
	Cells mpp.DoubleDouble // sum(area thickness tracer) or, for a quantity that is held, sum(area holdings)
	// Surface is in the layer between z = 0 and the sea level. For the volume it is sum(area ssh).
	// For a tracer it is 0 unless the free surface is linear, as only then do the cells leave that layer out.
	Surface mpp.DoubleDouble
}

// Contents is what some water holds.
type Contents struct {
	Area    mpp.DoubleDouble // [m2]
	Volume  Amount           // [m3]
	Amounts []Amount         // by quantity, the volume included; 0 for one that is absent or is a sum
}

// Of returns the amount of a quantity.
func (c Contents) Of(q *ocean.Quantity) Amount {
	if q.Addends == nil {
		return c.Amounts[q.Index]
	}
	var sum Amount
	for _, a := range q.Addends {
		part := c.Of(a.Quantity)
		sum.Cells = mpp.Total(sum.Cells, part.Cells.Mul(a.Weight))
		sum.Surface = mpp.Total(sum.Surface, part.Surface.Mul(a.Weight))
	}
	return sum
}

// Equal reports whether two contents have the same bits.
func (c Contents) Equal(other Contents) bool {
	return c.Area == other.Area && slices.Equal(c.Amounts, other.Amounts)
}

// Totals is what a state sums to. Apart from its sample, it holds only numbers and no pointer into a run.
type Totals struct {
	Contents
	// Exact shows whether two states are the same. It differs from Contents only if the
	// sums are staged, since their last bits then depend on the subdomains.
	Exact Contents

	// Holdings has an entry for each of the state's.
	Holdings []HoldingTotal

	// The rest are nil unless they were asked for. See [Want].

	Storage *Storage
	Sample  *Sample // It is large, so keep it only for as long as it is needed.
	Columns *ColumnValues
	Parts   []Contents // as the [Division] numbers them
	Maps    ContentMaps
	// Covariance bounds, by quantity, what a plain mean misses of the mean content. It comes of comparing the state
	// with the first one of the time before, so it is nil if there is none, and for a state that repeats a time.
	Covariance []float64
}

// ColumnValues is the contents of each column of the global grid, for each square metre.
type ColumnValues struct {
	// Amounts is by quantity, and nil for one that is absent or is not the ocean's own. A tracer's includes the surface
	// layer, and the volume's is the sea level if there is one, as a budget counts them.
	Amounts [][]float64
	Depth   []float64 // the sum of the thicknesses [m]
}

// ContentMaps holds, for each quantity that has a tracer, its amount in the cells of each column.
// The first plane is of the whole depth, and the others are of each layer. They are NaN where there is no water.
type ContentMaps [][][]float64

// Want says how to sum some states, and what is wanted of them beyond their contents.
type Want struct {
	Linear   bool // whether the free surface is linear
	Rounding bool // asks for an estimate of what storage has lost
	Sample   bool // asks only for the sample, and the precision that it shows
	// NeedsSample says of which states the caller uses the sample. The others may have none if they come
	// from the cache. If it is nil, all are needed.
	NeedsSample func(*ocean.State) bool
	// Beside may be nil. The first state is compared with it, as each other state is with the one before.
	Beside     *Sample
	Columns    bool // asks for the contents of each column
	Covariance bool // asks for a bound on the covariance of each tracer and the thickness
	// CheckMask asks for a look, in the first and the last state, for a coast that is not the mesh's.
	CheckMask bool

	Parts       *Division
	Mapped      []*Layering // the first few of the division's
	MapEndsOnly bool        // whether only the first and the last state are mapped
}
