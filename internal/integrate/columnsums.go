package integrate

import (
	"context"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
)

// ColumnSums is a field with levels, summed down each column of the grid.
type ColumnSums struct {
	Sums []float64 // NaN where a value that counts is fill
	// Magnitudes is the sum of the magnitudes of the same terms, and Weights that of their weights.
	Magnitudes, Weights []float64
	Evidence            field.Evidence
}

// SumDown sums a field over the wet cells of each column. Unless the thickness is nil, each value is
// multiplied by it. It must not stretch.
func (s *Summer) SumDown(ctx context.Context, b *Basin, f field.Field, t *ocean.Thickness) (ColumnSums, error) {
	return s.sumDown(ctx, b, f, t, b.mask.Depth, func(c, k int, _ float64) bool { return hasWater(b.mesh, f, c, k) })
}

// sumFaces sums a transport down each face. Beside water, a face that may not exist counts if it has a value.
func (s *Summer) sumFaces(ctx context.Context, b *Basin, f field.Field, place ocean.Place) (ColumnSums, error) {
	m := b.mesh
	return s.sumDown(ctx, b, f, nil, func(domain.Box) int { return m.Nz }, func(c, k int, x float64) bool {
		if !field.IsObviousFill(x) {
			return true
		}
		other, beyond := neighbour(m, c, place, 1)
		return beyond == water && hasWater(m, f, c, k) && hasWater(m, f, other, k)
	})
}

// sumDown adds plainly and from the top down, so that the layout does not change a bit.
func (s *Summer) sumDown(
	ctx context.Context, b *Basin, f field.Field, t *ocean.Thickness,
	depth func(domain.Box) int, counts func(c, k int, x float64) bool,
) (ColumnSums, error) {
	m, sample := b.mesh, newPlaneSample(b, f)
	plane := func() []float64 { return make([]float64, m.Columns()) }
	total := ColumnSums{Sums: plane(), Magnitudes: plane(), Weights: plane()}
	fields := []field.Field{f}
	if t != nil {
		fields = append(fields, t.Fields()...)
	}
	pass := sweep.EachSlab(fields, depth, func(r *field.Reader, box domain.Box, k0, k1 int) error {
		values := field.Buffer[float64](r, field.Scratch, box.Columns()*(k1-k0))
		if err := field.Read(r, f, box, k0, k1, values); err != nil {
			return err
		}
		if k0 == 0 {
			sample.take(box, values)
		}
		weights, err := readWeights(r, m, t, box, k0, k1)
		if err != nil {
			return err
		}
		for at, x := range values {
			c := m.Index(box.I0+at%box.Nx(), box.J0+at/box.Nx()%box.Ny(), 0)
			if !counts(c, k0+at/box.Columns(), x) {
				continue
			}
			if field.IsObviousFill(x) {
				x = math.NaN()
			}
			weight := 1.0
			if weights != nil {
				weight = weights[at]
			}
			total.Sums[c] += float64(x * weight)
			total.Magnitudes[c] += math.Abs(x * weight)
			total.Weights[c] += weight
		}
		return nil
	})
	if err := s.withSweeper(func(sweeper *sweep.Sweeper) error { return sweeper.Run(ctx, m.Box(), pass) }); err != nil {
		return ColumnSums{}, err
	}
	for _, plane := range [][]float64{total.Sums, total.Magnitudes, total.Weights} {
		if err := team.Merge(s.run.Comm, plane, 0); err != nil {
			return ColumnSums{}, err
		}
	}
	evidence, err := s.examinePlanes(ctx, []*planeSample{sample})
	if err != nil {
		return ColumnSums{}, err
	}
	total.Evidence = evidence[0]
	return total, nil
}

// readWeights returns a slab of a thickness, or nil if that is nil.
func readWeights(r *field.Reader, m *ocean.Mesh, t *ocean.Thickness, box domain.Box, k0, k1 int) ([]float64, error) {
	if t == nil {
		return nil, nil
	}
	slabs, err := m.NewSlabReader(r, t, box, nil)
	if err != nil {
		return nil, err
	}
	slab, err := ocean.ReadThickness[float64](r, slabs, k0, k1)
	return slab.Thickness, err
}
