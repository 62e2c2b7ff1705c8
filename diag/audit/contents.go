package audit

import (
	"context"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/io/model"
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
	ocean  *ocean
	state  *model.State
	linear bool
	want   wants

	single bool    // its slabs are read as float32
	shift  float64 // that reading adds to the stored temperature

	sketch  *sketchPlan
	columns *columnValues
	maps    *contentMaps
	notes   cellNotes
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
func (a *Audit) sumStates(ctx context.Context, base *ocean, states []*model.State, linear bool, want wants, use func(n int, t *totals) error) error {
	for done := 0; done < len(states); {
		o, err := a.oceanOf(ctx, base, states[done])
		if err != nil {
			return err
		}
		var batch []*stateJob
		var jobs []job
		for size := 1; len(batch) < size && done+len(batch) < len(states); {
			s := states[done+len(batch)]
			if len(batch) > 0 && (o != base || s.Mask.Present() || s.Area.Present()) {
				break
			}
			j := a.newStateJob(o, s, linear, want, s.Period == states[0].Period || s.Period == states[len(states)-1].Period)
			batch, jobs = append(batch, j), append(jobs, j.job())
			size = batchSize(j.bytes())
		}
		tallies, err := a.sum(ctx, o, stateWork(o.mesh), jobs)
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

func (a *Audit) newStateJob(o *ocean, s *model.State, linear bool, want wants, atAnEnd bool) *stateJob {
	want.scrutiny = want.scrutiny && atAnEnd
	j := &stateJob{Audit: a, ocean: o, state: s, linear: linear, want: want, single: s.Single()}
	if s.Temperature.Present() {
		j.shift = s.Temperature.Precision().Shift
	}
	if want.rounding {
		j.sketch = newSketchPlan(o, s, linear)
	}
	if want.mapped != nil && (atAnEnd || !want.endsOnly) {
		j.maps = newContentMaps(o.mesh.Columns(), want.mapped)
	}
	if want.columns {
		plane := func() []float64 { return make([]float64, o.mesh.Columns()) }
		j.columns = &columnValues{[...][]float64{plane(), plane(), plane()}, plane()}
	}
	return j
}

func (j *stateJob) bytes() int {
	size := j.job()
	bytes := len(j.ocean.ranks) * 8 * (size.exact*mpp.ExactWords + size.integers)
	if j.columns != nil {
		bytes += bytesPerColumnValue * j.ocean.mesh.Columns()
	}
	if j.maps != nil {
		bytes += 16 * len(j.maps.planes[0]) * j.ocean.mesh.Columns()
	}
	return bytes
}

func (j *stateJob) job() job {
	size := job{exact: firstPartSum, pass: func(r *rank, t *tally) model.Pass {
		return model.Pass{
			Fields: j.state.Fields(),
			Depth:  func(box domain.Box) int { return r.mask.Depth(r.local(box)) },
			Begin: func(reader *model.Reader, box domain.Box) (model.Band, error) {
				if j.single {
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
	sum := func(n int) mpp.DoubleDouble {
		if n < len(t.pairs) {
			return t.pairs[n]
		}
		return t.exact[n].DoubleDouble()
	}
	result := &totals{columns: j.columns, maps: j.maps, Contents: hsb.Contents{
		Area: j.ocean.area, Volume: sum(sumVolume), Heat: sum(sumHeat), Salt: sum(sumSalt),
		SurfaceVolume: sum(sumSurfaceVolume), SurfaceHeat: sum(sumSurfaceHeat), SurfaceSalt: sum(sumSurfaceSalt),
	}}
	if j.sketch != nil {
		result.rounding = j.sketch.estimate(t.exact[numContentSums:], t.integers)
	}
	if j.want.parts != nil {
		result.parts = j.want.parts.contents(t.exact[firstPartSum:])
	}
	return result, j.judgeNotes(result.Contents)
}
