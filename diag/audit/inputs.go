package audit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An inflow is a flux summed over the ocean, record by record.
type inflow struct {
	*model.Flux
	records []inflowRecord // in time order, each period once
}

type inflowRecord struct {
	model.FluxRecord
	rate      mpp.DoubleDouble // [degC m3 s-1, psu m3 s-1 or m3 s-1]
	rounding  float64          // the most that storage can have moved it
	unwritten bool             // it is fill everywhere
}

// The sums of a flux record.
const (
	sumFlux = iota
	sumMagnitude
	sumFillColumns
	numFluxSums
)

// sumFlux integrates up to limit records of a flux.
func (a *Audit) sumFlux(ctx context.Context, o *basin, f *model.Flux, limit int) (*inflow, error) {
	in := &inflow{Flux: f}
	if f.Records == nil {
		in.records = []inflowRecord{{rate: o.area.Mul(f.Uniform)}}
	}
	size, _ := a.batchSize(len(o.ranks)*numFluxSums*8*mpp.ExactWords, 0)
	for batch := range slices.Chunk(f.Records[:min(limit, len(f.Records))], size) {
		jobs, holes := make([]job, len(batch)), make([]*cellNotes, len(batch))
		for n, r := range batch {
			holes[n] = new(cellNotes)
			jobs[n] = a.fluxJob(r.Field, holes[n])
		}
		tallies, err := a.sum(ctx, o, fluxWork(o.mesh), jobs)
		if err == nil {
			err = poolNotes(a.comm, holes)
		}
		if err != nil {
			return nil, err
		}
		for n, r := range batch {
			sums, record := tallies[n].exact, inflowRecord{FluxRecord: r}
			switch fill := int(sums[sumFillColumns].Float64()); fill {
			case 0:
				p := r.Precision()
				record.rate = sums[sumFlux].DoubleDouble().Mul(r.Factor)
				record.rounding = math.Abs(r.Factor) * (float64(sums[sumMagnitude].Float64()*0x1p-24) + float64(p.Step/2*o.area.Hi))
			case o.columns:
				record.unwritten = true
			default:
				c := holes[n].wild
				return nil, r.FillError(c.i, c.j, 0, c.value)
			}
			if err := in.append(record); err != nil {
				return nil, err
			}
		}
	}
	return in, nil
}

func (in *inflow) append(r inflowRecord) error {
	n := len(in.records)
	if n == 0 || in.records[n-1].Period != r.Period {
		in.records = append(in.records, r)
	} else if last := in.records[n-1]; last.rate != r.rate || last.unwritten != r.unwritten {
		return fmt.Errorf("%s and %s overlap: both hold %s for one period, with different values; move the stale file away", last.Path(), r.Path(), r.Name())
	}
	return nil
}

func (a *Audit) fluxJob(f model.Field, holes *cellNotes) job {
	single := f.Precision().Single
	return job{exact: numFluxSums, pass: func(r *rank, t *tally) model.Pass {
		return model.Pass{
			Fields: []model.Field{f},
			Depth:  func(box domain.Box) int { return r.surface.Depth(r.local(box)) },
			Begin: func(_ *model.Reader, box domain.Box) (model.Band, error) {
				return model.Slabs(func(reader *model.Reader, _, _ int) error {
					values := model.Buffer[float64](reader, model.Spare, box.Columns())
					if err := model.Read(reader, f, box, 0, 1, values); err != nil {
						return err
					}
					w := a.backend.workspace(r, r.surface, box)
					defer w.release()
					var sums [numFluxSums]mpp.Exact
					if peak := kernel.Integrate(w.columns, values, &sums[sumFlux]); !(peak < model.Suspect) {
						if count, c := countFill(&w.block, values); count > 0 {
							sums[sumFillColumns].Add(float64(count))
							holes.keep(&holes.wild, cell{i: box.I0 + c%box.Nx(), j: box.J0 + c/box.Nx(), value: values[c]})
						}
					}
					if single {
						for c, x := range values {
							values[c] = math.Abs(x)
						}
						kernel.Integrate(w.columns, values, &sums[sumMagnitude])
					}
					t.mu.Lock()
					defer t.mu.Unlock()
					for n := range sums {
						t.exact[n].Merge(&sums[n])
					}
					return nil
				}), nil
			},
		}
	}}
}

// during returns the records that share time with a period.
func (in *inflow) during(p model.Period) []inflowRecord {
	if in.Steady {
		return in.records
	}
	first := sort.Search(len(in.records), func(n int) bool { return in.records[n].Period.End > p.Start })
	end := sort.Search(len(in.records), func(n int) bool { return in.records[n].Period.Start >= p.End })
	return in.records[first:max(first, end)]
}

// seconds returns how much of a period a record of the flux stands for.
func (in *inflow) seconds(r inflowRecord, p model.Period) float64 {
	if in.Steady {
		return p.Seconds()
	}
	return r.Period.Overlap(p)
}

// slack is how far times may be apart and still meet, for axes kept in days.
const slack = calendar.Second

// over returns what the flux brings during a period and how far storage may
// have moved that, or else why it is not known. Between snapshots, the flux's
// periods must start and end with it.
func (in *inflow) over(p model.Period, exactEnds bool) (amount mpp.DoubleDouble, rounding float64, gap *Gap) {
	records := in.during(p)
	reached, joined := p.Start, true
	var total mpp.Exact
	for n, r := range records {
		if r.unwritten && !in.Off {
			unwritten := gapOf(in.Unwritten())
			return amount, 0, &unwritten
		}
		apart := r.Period.Start - reached
		joined = joined && apart <= slack && (apart >= -slack || n == 0 && !exactEnds)
		reached = r.Period.End
		part := r.rate.Mul(in.seconds(r, p))
		total.Add(part.Hi)
		total.Add(part.Lo)
		rounding += float64(r.rounding * in.seconds(r, p))
	}
	if beyond := reached - p.End; !in.Steady && !in.Off && (!joined || beyond < -slack || beyond > slack && exactEnds) {
		return amount, 0, &Gap{
			Term: in.Name, Certain: true, Why: "the records of " + in.Name + " do not cover the time between two states exactly once",
			Remedy: "add the missing files, or write states and fluxes at the same frequency",
		}
	}
	return total.DoubleDouble(), rounding, nil
}
