package audit

import (
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// leakingColumns remembers the columns of a mesh that have failed, so that each is part of only one leak.
type leakingColumns struct {
	mesh      *ocean.Mesh
	positions ocean.Positions
	reserved  *reservation
	byColumn  []*LeakingColumn // nil for a column that has not failed
	count     int
}

// leakingColumnsBytes is what the caller of newLeakingColumns must reserve for each column of the mesh. The one
// byte makes room for about one column in a hundred to leak. If more do, room for all is reserved then.
const leakingColumnsBytes = pointerBytes + 1

func newLeakingColumns(m *ocean.Mesh, positions ocean.Positions, reserved *reservation) *leakingColumns {
	byColumn := make([]*LeakingColumn, m.Columns())
	return &leakingColumns{mesh: m, positions: positions, reserved: reserved, byColumn: byColumn}
}

// enter takes the verdict on column c during a leak's interval. It adds a column that first fails there to the leak.
func (l *leakingColumns) enter(leak *Leak, c int, verdict hsb.Verdict, rate, uncertainty float64) error {
	switch known := l.byColumn[c]; {
	case known != nil && math.Abs(rate) > math.Abs(known.Largest):
		known.Largest = rate
	case known == nil && verdict == hsb.Fail:
		if l.count == l.mesh.Columns()/leakBytes {
			if err := l.reserved.add(l.mesh, leakBytes, ""); err != nil {
				return err
			}
		}
		l.count++
		place := placeOf(l.positions, c%l.mesh.Nx, c/l.mesh.Nx)
		l.byColumn[c] = &LeakingColumn{Place: place, Residual: rate, Uncertainty: uncertainty, Largest: rate}
		leak.Columns = append(leak.Columns, l.byColumn[c])
	}
	return nil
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
