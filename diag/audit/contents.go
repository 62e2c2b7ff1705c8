package audit

import (
	"context"
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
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

// amounts holds a number for each quantity, in degC m3, psu m3 and m3.
type amounts = [model.NumQuantities]float64

// totals are what a state sums to.
type totals struct {
	hsb.Contents
	rounding rounding
	columns  *columnValues // if asked for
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
	notes   cellNotes
}

// wants is what is asked of a state beyond its contents.
type wants struct {
	rounding bool // an estimate of what storage has lost
	columns  bool
	scrutiny bool // a look, in the first and the last state, for a coast that is not the mesh's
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
			j := a.newStateJob(o, s, linear, want)
			j.want.scrutiny = want.scrutiny && (s == states[0] || s == states[len(states)-1])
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

func (a *Audit) newStateJob(o *ocean, s *model.State, linear bool, want wants) *stateJob {
	j := &stateJob{Audit: a, ocean: o, state: s, linear: linear, want: want, single: s.Single()}
	if s.Temperature.Present() {
		j.shift = s.Temperature.Precision().Shift
	}
	if want.rounding {
		j.sketch = newSketchPlan(o, s, linear)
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
	return bytes
}

func (j *stateJob) job() job {
	size := job{exact: numContentSums, pass: func(r *rank, t *tally) model.Pass {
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
		size.exact, size.integers = size.exact+numSketchSums, j.sketch.integers()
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
	result := &totals{columns: j.columns, Contents: hsb.Contents{
		Area: j.ocean.area, Volume: sum(sumVolume), Heat: sum(sumHeat), Salt: sum(sumSalt),
		SurfaceVolume: sum(sumSurfaceVolume), SurfaceHeat: sum(sumSurfaceHeat), SurfaceSalt: sum(sumSurfaceSalt),
	}}
	if j.sketch != nil {
		result.rounding = j.sketch.estimate(t.exact[numContentSums:], t.integers)
	}
	return result, j.judgeNotes(result.Contents)
}

// A band sums one box of a state, in the precision F that it is read in.
type band[F domain.Float] struct {
	*stateJob
	*workspace
	tally   *tally
	box     domain.Box
	slabber *model.Slabber
	sums    [numContentSums]mpp.Exact

	ssh     []float64
	top     [2][]F // the tracers in each column's first cell, with a linear free surface
	sampler *sampler
	stages  *stages
}

func beginBand[F domain.Float](j *stateJob, r *rank, t *tally, reader *model.Reader, box domain.Box) (model.Band, error) {
	b := &band[F]{stateJob: j, workspace: j.workspace(r, r.mask, box), tally: t, box: box}
	s, n := j.state, box.Columns()
	if s.SSH.Present() {
		b.ssh = make([]float64, n)
	}
	for sum, f := range []model.Field{sumSurfaceVolume: s.SSH, sumSurfaceHeat: s.SurfaceHeat, sumSurfaceSalt: s.SurfaceSalt} {
		if !f.Present() {
			continue
		}
		values := b.ssh
		if sum != sumSurfaceVolume {
			values = model.Buffer[float64](reader, model.Spare, n)
		}
		if err := model.Read(reader, f, box, 0, 1, values); err != nil {
			return nil, err
		}
		if peak := kernel.Integrate(&b.workspace.columns, values, &b.sums[sum]); !(peak < model.Suspect) {
			if _, c := countFill(&b.block, values); c >= 0 {
				return nil, f.FillError(box.I0+c%box.Nx(), box.J0+c/box.Nx(), 0, values[c])
			}
		}
		b.workspace.columns.Start(j.isa, &b.block)
	}
	if j.linear && b.ssh != nil && !s.SurfaceHeat.Present() {
		b.top = [2][]F{make([]F, n), make([]F, n)}
	}
	if j.sketch != nil {
		b.sampler = j.sketch.newSampler(&b.block, box, t.integers)
	}
	if j.staged() {
		b.stages = newStages(&b.block)
	}
	var err error
	b.slabber, err = j.ocean.mesh.NewSlabber(reader, s, box, b.ssh)
	return b, err
}

func (b *band[F]) Add(r *model.Reader, k0, k1 int) error {
	slab, err := model.ReadSlab[F](r, b.slabber, k0, k1)
	if err != nil {
		return err
	}
	if peaks := kernel.Add(&b.workspace.columns, slab); !(peaks.Thickness < model.Suspect && peaks.Tracers < b.tracerLimit()) {
		if err := b.examine(slab); err != nil {
			return err
		}
	}
	if b.want.scrutiny {
		b.scrutinise(slab)
	}
	if b.top[0] != nil {
		kernel.GatherTop(&b.block, b.top[0], slab.Temperature, slab.Stride, k0, k1-k0)
		kernel.GatherTop(&b.block, b.top[1], slab.Salinity, slab.Stride, k0, k1-k0)
	}
	if b.sampler != nil {
		sample(b.sampler, slab)
	}
	if b.stages != nil {
		addStaged(b.stages, slab)
	}
	return nil
}

func (b *band[F]) End(r *model.Reader) error {
	defer workspaces.Put(b.workspace)
	c := &b.workspace.columns
	depth, _ := c.Values(kernel.Volume)
	for n, h := range depth {
		if !(h > 0) && b.block.WetColumn(n) {
			i, j := b.position(n)
			return fmt.Errorf("%s starts a column whose thickness is %g m; check that the mesh is this run's (--mesh)", b.state.Thickness.Locate(i, j, b.block.Top(n)), h)
		}
	}
	if b.sampler != nil {
		b.sampler.finish(c, b.ssh)
	}
	b.keepColumns(false)
	for sum := range kernel.Salt + 1 {
		c.Reduce(sum, &b.sums[sum])
	}
	if b.top[0] != nil {
		tracers := [2][]float64{model.Buffer[float64](r, model.Spare, len(b.ssh)), model.Buffer[float64](r, model.Spare2, len(b.ssh))}
		for n := range b.ssh {
			tracers[0][n], tracers[1][n] = float64(b.top[0][n]), float64(b.top[1][n])
		}
		c.Start(b.isa, &b.block)
		kernel.AddSurface(c, b.ssh, tracers[0], tracers[1])
		b.keepColumns(true)
		c.Reduce(kernel.Heat, &b.sums[sumSurfaceHeat])
		c.Reduce(kernel.Salt, &b.sums[sumSurfaceSalt])
	}

	b.tally.mu.Lock()
	defer b.tally.mu.Unlock()
	for n := range b.sums {
		b.tally.exact[n].Merge(&b.sums[n])
	}
	if b.sampler != nil {
		b.sampler.mergeInto(b.tally.exact[numContentSums:])
	}
	if b.stages != nil {
		copy(b.tally.pairs, b.stages.sums[:])
	}
	return nil
}

func (b *band[F]) position(c int) (i, j int) { return b.box.I0 + c%b.box.Nx(), b.box.J0 + c/b.box.Nx() }

// keepColumns adds the kernel's sums, of the cells or of the ssh layer, to the
// state's column values.
func (b *band[F]) keepColumns(sshLayer bool) {
	kept := b.stateJob.columns
	if kept == nil {
		return
	}
	keep := func(dst []float64, sum kernel.Sum) {
		hi, lo := b.workspace.columns.Values(sum)
		for c := range hi {
			i, j := b.position(c)
			dst[b.ocean.mesh.Index(i, j, 0)] += hi[c] + lo[c]
		}
	}
	keep(kept.content[model.Heat], kernel.Heat)
	keep(kept.content[model.Salt], kernel.Salt)
	if sshLayer {
		return
	}
	keep(kept.depth, kernel.Volume)
	if b.ssh == nil {
		keep(kept.content[model.Volume], kernel.Volume)
	}
	for c, ssh := range b.ssh {
		if i, j := b.position(c); b.block.WetColumn(c) {
			kept.content[model.Volume][b.ocean.mesh.Index(i, j, 0)] = ssh
		}
	}
}
