package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// leakingColumns remembers the columns of a mesh that have failed, so that each is part of only one leak.
type leakingColumns struct {
	nx        int
	positions ocean.Positions
	byColumn  map[int]*LeakingColumn
}

func newLeakingColumns(m *ocean.Mesh, positions ocean.Positions) leakingColumns {
	return leakingColumns{nx: m.Nx, positions: positions, byColumn: map[int]*LeakingColumn{}}
}

// enter takes the verdict on column c during a leak's interval. It adds a column that first fails there to the leak.
func (l leakingColumns) enter(leak *Leak, c int, verdict hsb.Verdict, rate, uncertainty float64) {
	switch known := l.byColumn[c]; {
	case known != nil && math.Abs(rate) > math.Abs(known.Largest):
		known.Largest = rate
	case known == nil && verdict == hsb.Fail:
		l.byColumn[c] = &LeakingColumn{
			Place: placeOf(l.positions, c%l.nx, c/l.nx), Residual: rate, Uncertainty: uncertainty, Largest: rate,
		}
		leak.Columns = append(leak.Columns, l.byColumn[c])
	}
}

// conclude gives a check whose columns have been counted its verdict. It takes the residual of each column, which is
// NaN for those that are not judged.
func (check *ColumnCheck) conclude(m *ocean.Mesh, rates []float64) {
	switch {
	case check.Failed > 0:
		check.Verdict = hsb.Fail
	case check.Undecided > 0:
		check.Verdict = hsb.Undecided
	default:
		check.Verdict = hsb.Pass
	}
	magnitudes := sortedMagnitudes(rates)
	check.Mean = meanByArea(m, rates)
	check.Median, check.Largest = magnitudes[len(magnitudes)/2], slices.Max(magnitudes)
}
