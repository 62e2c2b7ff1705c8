package audit

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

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
	stages  *kernel.StagedSums
	parts   *partBand
}

func beginBand[F domain.Float](j *stateJob, r *rank, t *tally, reader *model.Reader, box domain.Box) (model.Band, error) {
	b := &band[F]{stateJob: j, workspace: j.backend.workspace(r, r.mask, box), tally: t, box: box}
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
		if peak := kernel.Integrate(b.workspace.columns, values, &b.sums[sum]); !(peak < model.Suspect) {
			if _, c := countFill(&b.block, values); c >= 0 {
				return nil, f.FillError(box.I0+c%box.Nx(), box.J0+c/box.Nx(), 0, values[c])
			}
		}
		b.restart(b.workspace.columns)
	}
	if j.linear && b.ssh != nil && !s.SurfaceHeat.Present() {
		b.top = [2][]F{make([]F, n), make([]F, n)}
	}
	if j.sketch != nil {
		b.sampler = j.sketch.newSampler(&b.block, box, t.integers)
	}
	if j.staged() {
		b.stages = kernel.NewStagedSums(b.workspace.columns)
	}
	if j.want.parts != nil {
		b.parts = newPartBand(j, b.workspace, t, box, r)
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
	if peaks := kernel.Add(b.workspace.columns, slab); !(peaks.Thickness < model.Suspect && peaks.Tracers < b.tracerLimit()) {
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
		kernel.AddStaged(b.stages, slab)
	}
	if b.parts != nil {
		addToLayers(b.parts, r, slab)
	}
	return nil
}

func (b *band[F]) End(r *model.Reader) error {
	defer b.release()
	c := b.workspace.columns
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
	if b.parts != nil {
		b.parts.reduce(c, b.parts.layerings[0], 0)
	}
	for sum := range kernel.Salt + 1 {
		c.Reduce(sum, &b.sums[sum])
	}
	b.addSSHLayer(r)

	b.tally.mu.Lock()
	defer b.tally.mu.Unlock()
	for n := range b.sums {
		b.tally.exact[n].Merge(&b.sums[n])
	}
	if b.sampler != nil {
		b.sampler.mergeInto(b.tally.exact[numContentSums:])
	}
	// A rank's bands come one after the other, so their order is fixed.
	for n, sum := range b.tally.pairs {
		b.tally.pairs[n] = sum.Add(b.stages.Totals[n])
	}
	return nil
}

// addSSHLayer sums the heat and salt above z = 0 under a linear free surface, and
// the sea level of each region under any.
func (b *band[F]) addSSHLayer(r *model.Reader) {
	regional := b.ssh != nil && b.parts != nil && len(b.parts.regions) > 1
	if b.top[0] == nil && !regional {
		return
	}
	c, tracers := b.workspace.columns, [2][]float64{}
	for q, slot := range []model.Slot{model.Spare, model.Spare2} {
		tracers[q] = model.Buffer[float64](r, slot, len(b.ssh))
		clear(tracers[q])
		for n, x := range b.top[q] {
			tracers[q][n] = float64(x)
		}
	}
	b.restart(c)
	kernel.AddSurface(c, b.ssh, tracers[0], tracers[1])
	if regional {
		b.parts.reduceInto(c, b.parts.parts, len(b.parts.regions))
	}
	b.keepColumns(true)
	c.Reduce(kernel.Heat, &b.sums[sumSurfaceHeat])
	c.Reduce(kernel.Salt, &b.sums[sumSurfaceSalt])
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
