package integrate

import (
	"math"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// boundCovariance bounds, for two neighbouring plain means, what the product of the mean
// thickness and the mean tracer misses of the mean content. It takes a column's depth and
// mean tracer to vary within a record by no more than they do from one record to the next:
//
//	sum(A |change in depth| |change in the column's mean tracer|)
//
// The bounds are by quantity.
func boundCovariance(b *Basin, quantities ocean.Quantities, from, to *ColumnValues) []float64 {
	bounds := make([]float64, len(quantities))
	for _, q := range quantities.WithTracers() {
		before, after := from.Amounts[q.Index], to.Amounts[q.Index]
		if before == nil || after == nil {
			continue
		}
		var total mpp.Exact
		for c, wet := range b.surface.Packed(0) {
			if wet != 0 {
				tracerChange := after[c]/to.Depth[c] - before[c]/from.Depth[c]
				total.Add(b.mesh.Area.Data[c] * math.Abs(tracerChange*(to.Depth[c]-from.Depth[c])))
			}
		}
		bounds[q.Index] = total.Float64()
	}
	return bounds
}
