package integrate

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/cache"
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
	records := term.Records[:min(mostRecords, len(term.Records))]
	if term.IsTotal {
		for _, r := range records {
			seconds := r.Period.Seconds()
			in.Records = append(in.Records,
				InflowRecord{TermRecord: r, Rate: r.Total.Div(seconds), Rounding: r.TotalError / seconds})
		}
		return in, nil
	}
	sums, addresses, err := lookUpRecords[termSums](s, "terms", b, records)
	if err != nil {
		return nil, err
	}
	err = readMissing(s, sums, addresses, len(b.subdomains)*numTermSums, func(first, end int) error {
		return s.readTermRecords(ctx, b, term.Quantity, records[first:end], sums[first:end])
	})
	if err != nil {
		return nil, err
	}
	for n, record := range records {
		summed, err := newInflowRecord(b, record, sums[n])
		if err != nil {
			return nil, err
		}
		if err := in.add(summed); err != nil {
			return nil, err
		}
	}
	return in, nil
}

// termSums is all that reading one record of a term has given, before any of it is judged. It holds only numbers.
// The sums are of the areas times the values as they were read.
type termSums struct {
	Values              mpp.DoubleDouble
	Magnitudes, Squares float64
	FillColumns         int
	FirstFill           note
	Evidence            field.Evidence
}

// readMissing has a function read the sums that are nil, in batches, and keeps them in any cache.
// Reading one record takes some number of exact sums.
func readMissing[T termSums | edgeSums](
	s *Summer, sums []*T, addresses []cache.Address, exactSums int, read func(first, end int) error,
) error {
	batchSize, _ := s.batchSize(tallySize{exact: exactSums}.bytes(), 0)
	for first := range sums {
		if sums[first] != nil {
			continue
		}
		end := first + 1
		for end < min(first+batchSize, len(sums)) && sums[end] == nil {
			end++
		}
		if err := read(first, end); err != nil {
			return err
		}
		for n := first; n < end && s.cache != nil; n++ {
			keep(s.cache, addresses[n], *sums[n])
		}
	}
	return nil
}

// lookUpRecords returns the sums that some kind of work gives for each record, or nil for one that must
// be read. With a cache, it also returns their addresses.
func lookUpRecords[T termSums | edgeSums](
	s *Summer, kind string, b *Basin, records []ocean.TermRecord,
) ([]*T, []cache.Address, error) {
	if s.cache == nil {
		return make([]*T, len(records)), nil, nil
	}
	work := cache.NewDigest(kind).AddKeys(s.cache.ofBasin(b)).Key()
	var addresses []cache.Address
	for _, record := range records {
		source := cache.NewDigest("record")
		s.cache.addFields(source, record.Field)
		addresses = append(addresses, s.cache.address(work, record.Field, source.Key()))
	}
	sums, err := lookUp[T](s.cache, addresses)
	for _, found := range sums {
		if found != nil {
			s.meter.add(workOfTerm(b.mesh))
		}
	}
	return sums, addresses, err
}

// readTermRecords sums some records together, and sets the sums of each.
func (s *Summer) readTermRecords(
	ctx context.Context, b *Basin, q *ocean.Quantity, records []ocean.TermRecord, sums []*termSums,
) error {
	jobs, notes := make([]job, len(records)), make([]*cellNotes, len(records))
	samples := make([]*planeSample, len(records))
	for n, record := range records {
		notes[n], samples[n] = &cellNotes{}, newPlaneSample(b, record.Field)
		jobs[n] = s.termJob(q, record.Field, notes[n], samples[n])
	}
	tallies, err := s.runJobs(ctx, b, workOfTerm(b.mesh), jobs)
	if err != nil {
		return err
	}
	if err := shareNotes(s.run.Comm, notes); err != nil {
		return err
	}
	evidence, err := s.examinePlanes(ctx, samples)
	if err != nil {
		return err
	}
	for n := range records {
		exact := tallies[n][0].exact
		sums[n] = &termSums{
			Values:     exact[sumValues].DoubleDouble(),
			Magnitudes: exact[sumMagnitudes].Float64(), Squares: exact[sumSquares].Float64(),
			FillColumns: int(exact[sumFillColumns].Float64()), Evidence: evidence[n],
		}
		if first := notes[n].first[fillValue]; first != nil {
			sums[n].FirstFill = *first
		}
	}
	return nil
}

// newInflowRecord reads the sums of a record. Fill in all wet columns shows that the
// model never wrote the term. Fill in only some is an error.
func newInflowRecord(b *Basin, record ocean.TermRecord, sums *termSums) (InflowRecord, error) {
	summed := InflowRecord{TermRecord: record}
	switch sums.FillColumns {
	case 0:
		summed.Evidence, summed.area = sums.Evidence, b.Area.Hi
		// Without a sum of its own, the magnitude has the bound of Cauchy and Schwarz.
		summed.magnitude = cmp.Or(sums.Magnitudes, math.Sqrt(b.Area.Hi*sums.Squares))
		summed.Rate = sums.Values.Mul(record.ToAmount)
		summed.Rounding = summed.RoundingAt(sums.Evidence.Declared)
	case b.Columns:
		summed.Unwritten = true
	default:
		first := sums.FirstFill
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
