package integrate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A FieldPair is one variable in two runs on grids of the same size.
type FieldPair struct {
	A, B      field.Field
	HasLevels bool
	// OfA and OfB are their precisions. They may be left at that of float64.
	OfA, OfB field.Precision
}

// A Difference says where two fields differ, among the cells that are wet in both meshes.
type Difference struct {
	Cells   int
	Beyond  int              // how many of those differ by more than their precisions explain
	Largest []CellDifference // the few that differ most, the largest first
}

// A CellDifference is a cell in which two fields differ. Its indices count from 0.
type CellDifference struct {
	I, J, K int32
	A, B    float64
}

// largestKept is the most cells that a Difference names.
const largestKept = 5

// compareCells puts larger differences first, and equal ones in array order.
func compareCells(x, y CellDifference) int {
	return cmp.Or(
		cmp.Compare(math.Abs(y.B-y.A), math.Abs(x.B-x.A)),
		cmp.Compare(x.K, y.K), cmp.Compare(x.J, y.J), cmp.Compare(x.I, y.I),
	)
}

// keep enters a cell if it is among the largest.
func (d *Difference) keep(cell CellDifference) {
	if len(d.Largest) == largestKept && compareCells(cell, d.Largest[largestKept-1]) > 0 {
		return
	}
	at, _ := slices.BinarySearchFunc(d.Largest, cell, compareCells)
	d.Largest = slices.Insert(d.Largest, at, cell)
	d.Largest = d.Largest[:min(len(d.Largest), largestKept)]
}

// Differences compares pairs of fields cell by cell. The first of each pair lies on mesh a, and the second on mesh b.
func (s *Summer) Differences(ctx context.Context, a, b *ocean.Mesh, pairs []FieldPair) ([]Difference, error) {
	differences, passes := make([]Difference, len(pairs)), make([]sweep.Pass, len(pairs))
	for n, pair := range pairs {
		passes[n] = differencePass(pair, a, b, &differences[n])
	}
	err := s.withSweeper(func(sweeper *sweep.Sweeper) error { return sweeper.Run(ctx, a.Box(), passes...) })
	if err != nil {
		return nil, err
	}
	for n := range differences {
		if err := differences[n].shareAmong(s.run.Comm); err != nil {
			return nil, err
		}
	}
	return differences, nil
}

func differencePass(pair FieldPair, meshA, meshB *ocean.Mesh, total *Difference) sweep.Pass {
	wetA, wetB := meshA.Surface, meshB.Surface
	if pair.HasLevels {
		wetA, wetB = meshA.Mask, meshB.Mask
	}
	var mu sync.Mutex
	ofA, ofB := boundFor(pair.OfA), boundFor(pair.OfB)
	compare := func(r *field.Reader, box domain.Box, k0, k1 int) error {
		cells := box.Columns() * (k1 - k0)
		a, b := field.Buffer[float64](r, field.Scratch, cells), field.Buffer[float64](r, field.SecondScratch, cells)
		if err := field.Read(r, pair.A, box, k0, k1, a); err != nil {
			return err
		}
		if err := field.Read(r, pair.B, box, k0, k1, b); err != nil {
			return err
		}
		var found Difference
		for at := range a {
			if a[at] == b[at] {
				continue
			}
			i, j, k := box.I0+at%box.Nx(), box.J0+at/box.Nx()%box.Ny(), k0+at/box.Columns()
			// Only a term that was never written can be fill in a wet cell here.
			if wetA.Wet(i, j, k) && wetB.Wet(i, j, k) && !field.IsObviousFill(math.Abs(a[at])+math.Abs(b[at])) {
				found.Cells++
				if math.Abs(b[at]-a[at]) > ofA.of(a[at], 1)+ofB.of(b[at], 1) {
					found.Beyond++
				}
				found.keep(CellDifference{I: int32(i), J: int32(j), K: int32(k), A: a[at], B: b[at]})
			}
		}
		mu.Lock()
		defer mu.Unlock()
		total.Cells += found.Cells
		total.Beyond += found.Beyond
		for _, cell := range found.Largest {
			total.keep(cell)
		}
		return nil
	}
	return sweep.EachSlab([]field.Field{pair.A, pair.B}, wetA.Depth, compare)
}

// shareAmong gives every MPI rank what all have found.
func (d *Difference) shareAmong(comm mpp.Comm) error {
	all, err := team.Gather(comm, d.Largest)
	if err != nil {
		return err
	}
	d.Largest = nil
	for _, cell := range slices.Concat(all...) {
		d.keep(cell)
	}
	cells := []int64{int64(d.Cells), int64(d.Beyond)}
	err = comm.SumIntegers(cells)
	d.Cells, d.Beyond = int(cells[0]), int(cells[1])
	return err
}
