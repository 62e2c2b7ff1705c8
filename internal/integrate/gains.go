package integrate

import (
	"context"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// Gains is what each column of a mesh gains during some time, for each square metre.
type Gains struct {
	Amount   []float64
	Rounding []float64 // the most that the declared precision can have moved the amount
	Doubt    []float64 // what that is more, if the values are as coarse as they look
}

// Add adds the gains of a further time.
func (g Gains) Add(more Gains) {
	for c := range g.Amount {
		g.Amount[c] += more.Amount[c]
		g.Rounding[c] += more.Rounding[c]
		g.Doubt[c] += more.Doubt[c]
	}
}

// ColumnGains returns what some terms bring to each column of a basin during a period, from above, from below
// and through its four sides. It marks the records of transports that turn out never to have been written.
func (s *Summer) ColumnGains(ctx context.Context, b *Basin, inflows []*Inflow, p field.Period) (Gains, error) {
	m := b.mesh
	plane := func() []float64 { return make([]float64, m.Columns()) }
	g := gainSum{mesh: m, columns: b.surface, period: p, Gains: Gains{plane(), plane(), plane()}}
	var fields []field.Field
	for _, in := range inflows {
		records := in.During(p)
		for n, record := range records {
			g.pending = append(g.pending, pendingRecord{in, &records[n]})
			if record.Field.Present() {
				fields = append(fields, record.Field)
			}
		}
	}
	// The fields that have one level are read together, up to the next one that has more.
	for len(fields) > 0 {
		planes := slices.IndexFunc(fields, func(f field.Field) bool { return f.Var.Grid.Nz > 1 })
		if planes < 0 {
			planes = len(fields)
		}
		err := s.withSweeper(func(sweeper *sweep.Sweeper) error {
			return sweeper.Planes(ctx, m.Grid, fields[:planes], g.addPlane)
		})
		if err == nil && planes < len(fields) {
			err = g.addLevels(ctx, s, b)
		}
		if err != nil {
			return Gains{}, err
		}
		fields = fields[min(planes+1, len(fields)):]
	}
	g.addUniform()
	return g.Gains, nil
}

// A gainSum adds records to the gains. It keeps their order, whether they are read or
// are uniform, since that decides the last bit.
type gainSum struct {
	Gains
	mesh    *ocean.Mesh
	columns *domain.Mask // those that are wanted
	period  field.Period
	pending []pendingRecord
}

type pendingRecord struct {
	inflow *Inflow
	record *InflowRecord
}

func (g *gainSum) takeNext() (term *ocean.Term, record *InflowRecord, seconds float64) {
	next := g.pending[0]
	g.pending = g.pending[1:]
	return next.inflow.Term, next.record, next.inflow.SecondsIn(next.record, g.period)
}

// addUniform adds the records that are next, as far as they have no field.
func (g *gainSum) addUniform() {
	for len(g.pending) > 0 && !g.pending[0].record.Field.Present() {
		term, _, seconds := g.takeNext()
		amount := float64(term.Uniform * seconds)
		for c := range g.Amount {
			g.Amount[c] += amount
		}
	}
}

// addPlane takes the values of the next record that has a field.
func (g *gainSum) addPlane(values []float64) error {
	g.addUniform()
	next, sums := g.pending[0], ColumnSums{Sums: values}
	if next.inflow.Term.Place != ocean.Vertical {
		sample := newSampleWithin(g.columns, next.record.Field)
		sample.take(g.mesh.Box(), values)
		sums.Evidence = sample.examine()
	}
	return g.addSums(sums)
}

// addLevels reads the next record that has a field, which is a transport with levels.
func (g *gainSum) addLevels(ctx context.Context, s *Summer, b *Basin) error {
	g.addUniform()
	next := g.pending[0]
	sums, err := s.sumFaces(ctx, b, next.record.Field, next.inflow.Term.Place)
	if err != nil {
		return err
	}
	for c, count := range sums.Weights {
		if count == 0 {
			sums.Sums[c] = math.NaN() // It is fill on every level.
		}
	}
	return g.addSums(sums)
}

// addSums adds the next record. Its magnitudes are nil if it has only one level.
func (g *gainSum) addSums(sums ColumnSums) error {
	term, record, seconds := g.takeNext()
	if term.Place != ocean.Vertical {
		record.Unwritten = g.isAllFill(sums.Sums)
	}
	if record.Unwritten {
		return nil
	}
	if term.Place != ocean.Vertical {
		record.Evidence = sums.Evidence
	}
	toAmount := record.ToAmount * seconds
	r := &recordValues{
		ColumnSums: sums, field: record.Field,
		declared: boundFor(record.Field.Precision()), doubted: boundFor(record.Doubted()),
	}
	r.declared.relative = max(r.declared.relative, 0x1p-52)
	for c, wet := range g.columns.Packed(0) {
		switch {
		case wet == 0:
		case term.Place == ocean.Vertical:
			g.add(c, r, c, toAmount)
		default:
			if err := g.addFaces(c, term.Place, r, toAmount); err != nil {
				return err
			}
		}
	}
	return nil
}

// isAllFill counts only obvious fill values, since a real transport may be as large as 1e17 W.
func (g *gainSum) isAllFill(values []float64) bool {
	for c, wet := range g.mesh.Surface.Packed(0) {
		if wet != 0 && !field.IsObviousFill(values[c]) {
			return false
		}
	}
	return true
}

// recordValues are those of one record, with their errors by its declared precision and by the one that is in doubt.
type recordValues struct {
	ColumnSums
	field             field.Field
	declared, doubted errorBound
}

// add adds the value that a record has at some place, times a factor, to column c.
func (g *gainSum) add(c int, r *recordValues, at int, factor float64) {
	size, declared, doubted := r.Sums[at], r.declared, r.doubted
	if r.Magnitudes != nil {
		size = r.Magnitudes[at]
		declared.fixed *= r.Weights[at]
		doubted.fixed *= r.Weights[at]
	}
	g.Amount[c] += float64(r.Sums[at] * factor)
	g.Rounding[c] += declared.of(size, factor)
	g.Doubt[c] += doubted.of(size, factor)
}

// addFaces lets a column lose through its own east or north face, and gain through that of the column before it.
func (g *gainSum) addFaces(c int, face ocean.Place, r *recordValues, toAmount float64) error {
	m := g.mesh
	for _, step := range []int{1, -1} {
		other, beyond := neighbour(m, c, face, step)
		owner := c // of the face
		if step < 0 {
			owner = other
		}
		switch {
		case beyond == land || beyond == unknown && (owner < 0 || field.IsObviousFill(r.Sums[owner])):
		case field.IsObviousFill(r.Sums[owner]):
			return noTransportError(r.field, owner%m.Nx, owner/m.Nx, 0)
		default:
			g.add(c, r, owner, -float64(step)*toAmount/m.Area.Data[c])
		}
	}
	return nil
}
