package integrate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The exact sums of one record of a term.
const (
	sumValues = iota
	sumMagnitudes
	sumSquares
	sumFillColumns
	numTermSums
)

// Terms sums every record of some terms over a basin.
func (s *Summer) Terms(ctx context.Context, b *Basin, terms []*ocean.Term) (inflows []*Inflow, err error) {
	for _, term := range terms {
		in, err := s.Term(ctx, b, term, len(term.Records))
		if err != nil {
			return nil, err
		}
		inflows = append(inflows, in)
	}
	return inflows, nil
}

// Term sums up to some number of the first records of a term over a basin.
func (s *Summer) Term(ctx context.Context, b *Basin, term *ocean.Term, mostRecords int) (*Inflow, error) {
	in := &Inflow{Term: term}
	if term.Records == nil {
		in.Records = []InflowRecord{{Rate: b.Area.Mul(term.Uniform)}}
		return in, nil
	}
	size, _ := s.batchSize(len(b.subdomains)*tallySize{exact: numTermSums}.bytes(), 0)
	for batch := range slices.Chunk(term.Records[:min(mostRecords, len(term.Records))], size) {
		jobs, notes := make([]job, len(batch)), make([]*cellNotes, len(batch))
		samples := make([]*planeSample, len(batch))
		for n, record := range batch {
			notes[n], samples[n] = &cellNotes{}, newPlaneSample(b.mesh, record.Field)
			jobs[n] = s.termJob(term.Quantity, record.Field, notes[n], samples[n])
		}
		tallies, err := s.runJobs(ctx, b, workOfTerm(b.mesh), jobs)
		if err != nil {
			return nil, err
		}
		if err := shareNotes(s.run.Comm, notes); err != nil {
			return nil, err
		}
		evidence, err := s.examinePlanes(ctx, samples)
		if err != nil {
			return nil, err
		}
		for n, record := range batch {
			summed, err := newInflowRecord(b, record, tallies[n][0].exact, notes[n], evidence[n])
			if err != nil {
				return nil, err
			}
			if err := in.add(summed); err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

// newInflowRecord reads the sums of a record. Fill in all wet columns shows that the
// model never wrote the term. Fill in only some is an error.
func newInflowRecord(
	b *Basin, record ocean.TermRecord, sums []mpp.Exact, notes *cellNotes, evidence field.Evidence,
) (InflowRecord, error) {
	summed := InflowRecord{TermRecord: record}
	switch fillColumns := int(sums[sumFillColumns].Float64()); fillColumns {
	case 0:
		summed.Evidence, summed.area = evidence, b.Area.Hi
		// Without a sum of its own, the magnitude has the bound of Cauchy and Schwarz.
		summed.magnitude = cmp.Or(sums[sumMagnitudes].Float64(), math.Sqrt(b.Area.Hi*sums[sumSquares].Float64()))
		summed.Rate = sums[sumValues].DoubleDouble().Mul(record.ToAmount)
		summed.Rounding = summed.RoundingAt(evidence.Declared)
	case b.Columns:
		summed.Unwritten = true
	default:
		first := notes.first[fillValue]
		return summed, record.Field.FillError(int(first.I), int(first.J), 0, first.Value)
	}
	return summed, nil
}

// add appends a record, unless the last one is the same again. Of two that differ only in
// precision, it keeps the finer.
func (in *Inflow) add(r InflowRecord) error {
	n := len(in.Records)
	if n == 0 || in.Records[n-1].Period != r.Period {
		in.Records = append(in.Records, r)
		return nil
	}
	last := in.Records[n-1]
	a, b := last.Evidence.Precision(), r.Evidence.Precision()
	agree := last.Rate == r.Rate || a != b && math.Abs(last.Rate.Hi-r.Rate.Hi) <= last.RoundingAt(a)+r.RoundingAt(b)
	if !agree || last.Unwritten != r.Unwritten {
		return fmt.Errorf("%s and %s overlap: both hold %s for one period, with different values; "+
			"move the stale file away", last.Field.Path(), r.Field.Path(), r.Field.Name())
	}
	if r.RoundingAt(b) < last.RoundingAt(a) {
		in.Records[n-1] = r
	}
	return nil
}

func (s *Summer) termJob(q *ocean.Quantity, f field.Field, notes *cellNotes, sample *planeSample) job {
	needsMagnitudes := f.Precision().Relative() > 0
	pass := func(sub *subdomain, tallies []tally) sweep.Pass {
		depth := func(box domain.Box) int { return sub.surface.Depth(sub.local(box)) }
		return sweep.EachSlab([]field.Field{f}, depth, func(r *field.Reader, box domain.Box, _, _ int) error {
			values := field.Buffer[float64](r, field.Scratch, box.Columns())
			if err := field.Read(r, f, box, 0, 1, values); err != nil {
				return err
			}
			work := s.workspaces.take(sub, sub.surface, box)
			defer work.release()
			running := work.takeSums()
			defer work.releaseSums(running)

			var sums [numTermSums]mpp.Exact
			peak := kernel.Integrate(running, values, &sums[sumValues])
			if peak != 0 {
				running.Reduce(kernel.Heat, &sums[sumSquares]) // The kernel has had the values as a tracer too.
				sample.take(box, values)
			}
			if !(peak < field.PossibleFill) {
				if count, c := work.countFill(values); count > 0 {
					i, j := work.position(c)
					sums[sumFillColumns].Add(float64(count))
					notes.add(newNote(fillValue, i, j, 0, q, values[c]))
				}
			}
			if needsMagnitudes { // They bound its rounding.
				for c, x := range values {
					values[c] = math.Abs(x)
				}
				kernel.Integrate(running, values, &sums[sumMagnitudes])
			}
			tallies[0].merge(0, sums[:])
			return nil
		})
	}
	return job{sizes: []tallySize{{exact: numTermSums}}, pass: pass}
}
