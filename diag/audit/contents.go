package audit

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The exact sums of a state. The first three are in the kernel's order.
const (
	sumVolume = iota
	sumHeat
	sumSalt
	sumSurfaceVolume
	sumSurfaceHeat
	sumSurfaceSalt
	numContentSums
)

// The sums of the sketch come next, and then those of any parts.
const firstPartSum = numContentSums + numSketchSums

// amounts holds a number for each quantity, in degC m3, psu m3 and m3.
type amounts = [model.NumQuantities]float64

// totals are what a state sums to.
type totals struct {
	hsb.Contents
	// exact tells whether two states are the same. Staged sums cannot, as their
	// last bits depend on how each state was cut among the ranks.
	exact    hsb.Contents
	rounding rounding

	// If asked for.
	columns *columnValues
	parts   []hsb.Contents // as the division numbers them
	maps    *contentMaps
}

// columnValues are the contents of each column of the global grid, per unit area.
type columnValues struct {
	content [model.NumQuantities][]float64 // as the budget counts them [degC m, psu m, m]
	depth   []float64                      // the sum of the thicknesses [m]
}

const bytesPerColumnValue = 8 * 4

// A stateJob sums one state.
type stateJob struct {
	*Audit
	ocean  *basin
	state  *model.State
	linear bool
	want   wants

	single bool    // its slabs are read as float32
	shift  float64 // that reading adds to the stored temperature

	sketch *sketchPlan
	notes  cellNotes

	// Only a rank that works on the state has these before its totals are due.
	allocated sync.Once
	columns   *columnValues
	maps      *contentMaps
}

// wants is what is asked of a state beyond its contents.
type wants struct {
	rounding bool // an estimate of what storage has lost
	columns  bool
	scrutiny bool // a look, in the first and the last state, for a coast that is not the mesh's

	parts    *division
	mapped   []*layering // the first few of the division's
	endsOnly bool        // only the first and the last state are mapped
}

// sumStates calls use with the totals of each state, in order.
func (a *Audit) sumStates(ctx context.Context, base *basin, states []*model.State, linear bool, want wants, use func(n int, t *totals) error) error {
	for done := 0; done < len(states); {
		o, err := a.oceanOf(ctx, base, states[done])
		if err != nil {
			return err
		}
		var batch []*stateJob
		var jobs []job
		var notes []*cellNotes
		sharing := 0 // the jobs at the end of the batch that share chunks
		for size, together := 1, 1; len(batch) < size && done+len(batch) < len(states); {
			s := states[done+len(batch)]
			if len(batch) > 0 && (o != base || s.Mask.Present() || s.Area.Present()) {
				break
			}
			if len(batch) == 0 || !model.ShareChunks(s.Fields(), batch[len(batch)-1].state.Fields()) {
				sharing = 0
			}
			if sharing++; sharing > together {
				break
			}
			j := a.newStateJob(o, s, linear, want, s.Period == states[0].Period || s.Period == states[len(states)-1].Period)
			batch, jobs, notes = append(batch, j), append(jobs, j.job()), append(notes, &j.notes)
			size, together = a.batchSize(j.bytes())
		}
		tallies, err := a.sum(ctx, o, stateWork(o.mesh), jobs)
		if err == nil {
			err = poolNotes(a.comm, notes)
		}
		if err != nil {
			return err
		}
		for n, j := range batch {
			t, err := j.totals(&tallies[n])
			if err == nil {
				err = use(done, t)
			}
			if done++; err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *Audit) newStateJob(o *basin, s *model.State, linear bool, want wants, atAnEnd bool) *stateJob {
	want.scrutiny = want.scrutiny && atAnEnd
	if want.endsOnly && !atAnEnd {
		want.mapped = nil
	}
	j := &stateJob{Audit: a, ocean: o, state: s, linear: linear, want: want, single: s.Single()}
	if s.Temperature.Present() {
		j.shift = s.Temperature.Precision().Shift
	}
	if want.rounding {
		j.sketch = newSketchPlan(o, s, linear)
	}
	return j
}

func (j *stateJob) allocate() {
	if j.want.mapped != nil {
		j.maps = newContentMaps(j.ocean.mesh.Columns(), j.want.mapped)
	}
	if j.want.columns {
		plane := func() []float64 { return make([]float64, j.ocean.mesh.Columns()) }
		j.columns = &columnValues{[...][]float64{plane(), plane(), plane()}, plane()}
	}
}

// bytes returns the size of the job's tallies, and of its planes.
func (j *stateJob) bytes() (tallies, planes int) {
	size := j.job()
	if j.want.columns {
		planes += bytesPerColumnValue
	}
	for _, l := range j.want.mapped {
		planes += 16 * len(l.layers)
	}
	return len(j.ocean.ranks) * 8 * (size.exact*mpp.ExactWords + size.integers), planes * j.ocean.mesh.Columns()
}

// poolPlanes gives every rank the columns that the others have summed.
func (j *stateJob) poolPlanes() (err error) {
	pool := func(blank float64, planes ...[]float64) {
		for n := 0; n < len(planes) && err == nil; n++ {
			err = team.Merge(j.comm, planes[n], blank)
		}
	}
	j.allocated.Do(j.allocate)
	if c := j.columns; c != nil {
		pool(0, append(c.content[:], c.depth)...)
	}
	if m := j.maps; m != nil {
		pool(math.NaN(), slices.Concat(m.planes[:]...)...)
	}
	return err
}

func (j *stateJob) job() job {
	size := job{exact: firstPartSum, pass: func(r *rank, t *tally) model.Pass {
		return model.Pass{
			Fields: j.state.Fields(),
			Depth:  func(box domain.Box) int { return r.mask.Depth(r.local(box)) },
			Begin: func(reader *model.Reader, box domain.Box) (model.Band, error) {
				if j.allocated.Do(j.allocate); j.single {
					return beginBand[float32](j, r, t, reader, box)
				}
				return beginBand[float64](j, r, t, reader, box)
			},
		}
	}}
	if j.staged() {
		size.pairs = sumSalt + 1
	}
	if j.sketch != nil {
		size.integers = j.sketch.integers()
	}
	if j.want.parts != nil {
		size.exact += j.want.parts.sums()
	}
	return size
}

func (j *stateJob) totals(t *tally) (*totals, error) {
	if err := j.poolPlanes(); err != nil {
		return nil, err
	}
	sum := func(n int) mpp.DoubleDouble { return t.exact[n].DoubleDouble() }
	exact := hsb.Contents{
		Area: j.ocean.area, Volume: sum(sumVolume), Heat: sum(sumHeat), Salt: sum(sumSalt),
		SurfaceVolume: sum(sumSurfaceVolume), SurfaceHeat: sum(sumSurfaceHeat), SurfaceSalt: sum(sumSurfaceSalt),
	}
	result := &totals{Contents: exact, exact: exact, columns: j.columns, maps: j.maps}
	if j.staged() {
		result.Volume, result.Heat, result.Salt = t.pairs[sumVolume], t.pairs[sumHeat], t.pairs[sumSalt]
	}
	j.columns, j.maps = nil, nil // or the batch would hold on to those of all its states
	if j.sketch != nil {
		result.rounding = j.sketch.estimate(t.exact[numContentSums:], t.integers)
	}
	if j.want.parts != nil {
		result.parts = j.want.parts.contents(t.exact[firstPartSum:])
	}
	return result, j.judgeNotes(result.Contents)
}
