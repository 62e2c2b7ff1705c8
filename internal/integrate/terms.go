package integrate

import (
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
		for n, record := range batch {
			notes[n] = &cellNotes{}
			jobs[n] = s.termJob(term.Quantity, record.Field, notes[n])
		}
		tallies, err := s.runJobs(ctx, b, workOfTerm(b.mesh), jobs)
		if err != nil {
			return nil, err
		}
		if err := shareNotes(s.run.Comm, notes); err != nil {
			return nil, err
		}
		for n, record := range batch {
			summed, err := newInflowRecord(b, record, tallies[n][0].exact, notes[n])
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
func newInflowRecord(b *Basin, record ocean.TermRecord, sums []mpp.Exact, notes *cellNotes) (InflowRecord, error) {
	summed := InflowRecord{TermRecord: record}
	switch fillColumns := int(sums[sumFillColumns].Float64()); fillColumns {
	case 0:
		ofFloat32 := float64(sums[sumMagnitudes].Float64() * 0x1p-24)
		ofPacking := float64(record.Field.Precision().Step / 2 * b.Area.Hi)
		summed.Rate = sums[sumValues].DoubleDouble().Mul(record.ToAmount)
		summed.Rounding = math.Abs(record.ToAmount) * (ofFloat32 + ofPacking)
	case b.Columns:
		summed.Unwritten = true
	default:
		first := notes.first[fillValue]
		return summed, record.Field.FillError(int(first.I), int(first.J), 0, first.Value)
	}
	return summed, nil
}

// add appends a record, unless the last one is the same again.
func (in *Inflow) add(r InflowRecord) error {
	n := len(in.Records)
	if n == 0 || in.Records[n-1].Period != r.Period {
		in.Records = append(in.Records, r)
		return nil
	}
	if last := in.Records[n-1]; last.Rate != r.Rate || last.Unwritten != r.Unwritten {
		return fmt.Errorf("%s and %s overlap: both hold %s for one period, with different values; "+
			"move the stale file away", last.Field.Path(), r.Field.Path(), r.Field.Name())
	}
	return nil
}

func (s *Summer) termJob(q *ocean.Quantity, f field.Field, notes *cellNotes) job {
	isFloat32 := f.Precision().Single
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
			if peak := kernel.Integrate(running, values, &sums[sumValues]); !(peak < field.PossibleFill) {
				if count, c := work.countFill(values); count > 0 {
					i, j := work.position(c)
					sums[sumFillColumns].Add(float64(count))
					notes.add(newNote(fillValue, i, j, 0, q, values[c]))
				}
			}
			if isFloat32 { // The magnitudes bound its rounding.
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
