package integrate

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A stateBand sums one box of a state, in the precision F in which it is read.
type stateBand[F domain.Float] struct {
	job    *stateJob
	work   *workspace
	slabs  *ocean.SlabReader
	atRest *ocean.RestReader[F] // nil unless the kernel forms the thickness
	ssh    []float64            // nil if the state has no sea level
	pairs  []pairBand[F]
}

// A pairBand is what a band keeps for one pair of tracers.
type pairBand[F domain.Float] struct {
	*tracerPair
	isFirst bool // The first pair also gives the volume.
	tally   *tally
	running *kernel.Columns
	sums    [numContentSums]mpp.Exact

	// Each of these is nil unless it is needed.
	top     [2][]F // each tracer in the first wet cell of each column
	sampler *sampler
	staged  *kernel.StagedSums
	parts   *partBand
}

// beginStateBand takes a tally for each of the job's pairs, from a first one on.
func beginStateBand[F domain.Float](
	j *stateJob, first int, sub *subdomain, tallies []tally, r *field.Reader, box domain.Box,
) (sweep.Band, error) {
	b := &stateBand[F]{
		job: j, work: j.summer.workspaces.take(sub, sub.mask, box), pairs: make([]pairBand[F], len(tallies)),
	}
	for n := range b.pairs {
		b.pairs[n] = pairBand[F]{
			tracerPair: &j.pairs[first+n], isFirst: first+n == 0, tally: &tallies[n], running: b.work.takeSums(),
		}
	}
	if j.state.SSH.Present() {
		b.ssh = make([]float64, box.Columns())
		if err := b.sumPlane(r, &b.pairs[0], j.state.SSH, b.ssh, sumSurfaceVolume); err != nil {
			return nil, err
		}
	}
	for n := range b.pairs {
		if err := b.beginPair(r, &b.pairs[n], sub); err != nil {
			return nil, err
		}
	}
	var err error
	b.slabs, err = j.basin.mesh.NewSlabReader(r, &j.state.Thickness, box, b.ssh)
	needsThickness := func(p pairBand[F]) bool {
		return !p.fields[0].Present() || !p.running.FormsThickness() || p.staged != nil || p.parts != nil
	}
	if !j.state.Weighted && !slices.ContainsFunc(b.pairs, needsThickness) {
		b.atRest = ocean.NewRestReader[F](b.slabs)
	}
	return b, err
}

func (b *stateBand[F]) beginPair(r *field.Reader, p *pairBand[F], sub *subdomain) error {
	j, columns := b.job, b.work.box.Columns()
	for lane, q := range p.quantities {
		if f := j.state.SurfaceTracers.Of(q); f.Present() {
			values := field.Buffer[float64](r, field.Scratch, columns)
			if err := b.sumPlane(r, p, f, values, sumSurfaceFirst+lane); err != nil {
				return err
			}
		} else if j.want.Linear && b.ssh != nil {
			p.top[lane] = make([]F, columns)
		}
	}
	if j.sites != nil {
		p.sampler = newSampler(j, b.work, p.tally, b.ssh)
	}
	if j.summer.staged() {
		p.staged = kernel.NewStagedSums(p.running)
	}
	if j.want.Parts != nil {
		p.parts = newPartBand(j, p.quantities, b.work, p.tally, sub)
	}
	return nil
}

// sumPlane reads a 2-D field into values, and adds its integral to one of a pair's sums. It must
// come before the first slab, since it uses the pair's running sums.
func (b *stateBand[F]) sumPlane(r *field.Reader, p *pairBand[F], f field.Field, values []float64, sum int) error {
	if err := field.Read(r, f, b.work.box, 0, 1, values); err != nil {
		return err
	}
	if peak := kernel.Integrate(p.running, values, &p.sums[sum]); !(peak < field.PossibleFill) {
		if count, c := b.work.countFill(values); count > 0 {
			i, j := b.work.position(c)
			return f.FillError(i, j, 0, values[c])
		}
	}
	p.running.Start(&b.work.block)
	return nil
}

// Add sums levels k0 to k1.
func (b *stateBand[F]) Add(r *field.Reader, k0, k1 int) error {
	slab, err := b.readThickness(r, k0, k1)
	if err != nil {
		return err
	}
	slab.Weighted = b.job.state.Weighted
	for n := range b.pairs {
		p := &b.pairs[n]
		if err := ocean.ReadTracers(r, b.slabs, &slab, p.fields); err != nil {
			return err
		}
		if err := b.addToPair(r, p, slab); err != nil {
			return err
		}
	}
	return nil
}

func (b *stateBand[F]) readThickness(r *field.Reader, k0, k1 int) (kernel.Slab[F], error) {
	if b.atRest != nil {
		return b.atRest.Read(r, k0, k1)
	}
	return ocean.ReadThickness[F](r, b.slabs, k0, k1)
}

func (b *stateBand[F]) addToPair(r *field.Reader, p *pairBand[F], slab kernel.Slab[F]) error {
	peaks := kernel.Add(p.running, slab)
	if !(peaks.Thickness < field.PossibleFill && peaks.Tracers < p.usualLimit(slab.Weighted)) {
		if err := explainPeak(b.job, p.tracerPair, b.work, slab.Filled()); err != nil {
			return err
		}
	}
	if peaks.Negative {
		return explainNegative(b.job, b.work, slab.Filled(), b.ssh)
	}
	if b.job.want.CheckMask {
		checkMask(b.job, p.tracerPair, b.work.box, slab)
	}
	for lane, values := range [2][]F{slab.Temperature, slab.Salinity} {
		if p.top[lane] != nil {
			kernel.GatherTop(&b.work.block, p.top[lane], values, slab.Stride, slab.First, slab.Levels)
		}
	}
	if p.sampler != nil {
		sampleCells(p.sampler, slab)
	}
	if p.staged != nil {
		kernel.AddStaged(p.staged, slab)
	}
	if p.parts != nil {
		addToLayers(p.parts, r, slab)
	}
	return nil
}

// End multiplies the sums of the columns by their areas, and adds them to the tallies.
func (b *stateBand[F]) End(r *field.Reader) error {
	defer b.work.release()
	if err := b.checkDepths(); err != nil {
		return err
	}
	for n := range b.pairs {
		p := &b.pairs[n]
		b.endCells(p)
		b.addSurfaceLayer(r, p)
		b.work.releaseSums(p.running)
		p.tally.merge(0, p.sums[:])
		for sum := range p.tally.staged { // The bands of a subdomain then come one after the other, in order.
			p.tally.staged[sum] = p.tally.staged[sum].Add(p.staged.Totals[sum])
		}
	}
	return nil
}

func (b *stateBand[F]) checkDepths() error {
	depths, _ := b.pairs[0].running.Values(kernel.Volume)
	for c, depth := range depths {
		if !(depth > 0) && b.work.block.WetColumn(c) {
			i, j := b.work.position(c)
			return fmt.Errorf("%s starts a column whose thickness is %g m; check that the mesh is this run's (--mesh)",
				b.job.state.Thickness.Locate(i, j, b.work.block.Top(c)), depth)
		}
	}
	return nil
}

// endCells hands the running sums to all that want them. Reducing them comes last, since it uses them up.
func (b *stateBand[F]) endCells(p *pairBand[F]) {
	if p.sampler != nil {
		sampleColumns(p.sampler, p.running, p.top)
	}
	b.keepTracerColumns(p)
	if p.isFirst {
		b.keepVolumeColumns(p.running)
	}
	if p.parts != nil {
		p.parts.endLayer(p.running, p.parts.division.Layerings[0], 0)
	}
	p.running.Reduce(kernel.Volume, &p.sums[sumVolume])
	for lane, sum := range tracerSums {
		p.running.Reduce(sum, &p.sums[sumFirst+lane])
	}
}

// addSurfaceLayer sums the tracers above z = 0 under a linear free surface, and the sea level
// of each region under any.
func (b *stateBand[F]) addSurfaceLayer(r *field.Reader, p *pairBand[F]) {
	byRegion := b.ssh != nil && p.parts != nil && len(p.parts.division.Regions) > 1
	if p.top[0] == nil && p.top[1] == nil && !byRegion {
		return
	}
	var tracers [2][]float64
	for lane, slot := range []field.Slot{field.Scratch, field.SecondScratch} {
		tracers[lane] = field.Buffer[float64](r, slot, len(b.ssh))
		clear(tracers[lane])
		for c, x := range p.top[lane] {
			tracers[lane][c] = float64(x)
		}
	}
	p.running.Start(&b.work.block)
	kernel.AddSurface(p.running, b.ssh, tracers[0], tracers[1])
	if byRegion {
		p.parts.endSurfaceLayer(p.running)
	}
	b.keepTracerColumns(p)
	for lane, sum := range tracerSums {
		p.running.Reduce(sum, &p.sums[sumSurfaceFirst+lane])
	}
}

// keepTracerColumns adds a pair's running sums to the state's column values, if those are wanted.
func (b *stateBand[F]) keepTracerColumns(p *pairBand[F]) {
	if kept := b.job.columns; kept != nil {
		for lane, q := range p.quantities {
			if plane := kept.Amounts[q.Index]; plane != nil {
				b.addColumns(plane, p.running, tracerSums[lane])
			}
		}
	}
}

// keepVolumeColumns does the same for the depth and the volume.
func (b *stateBand[F]) keepVolumeColumns(running *kernel.Columns) {
	kept := b.job.columns
	if kept == nil {
		return
	}
	b.addColumns(kept.Depth, running, kernel.Volume)
	volumes := kept.Amounts[b.job.volume().Index]
	if b.ssh == nil {
		b.addColumns(volumes, running, kernel.Volume)
	}
	for c, ssh := range b.ssh {
		if i, j := b.work.position(c); b.work.block.WetColumn(c) {
			volumes[b.job.basin.mesh.Index(i, j, 0)] = ssh
		}
	}
}

func (b *stateBand[F]) addColumns(plane []float64, running *kernel.Columns, sum kernel.Sum) {
	hi, lo := running.Values(sum)
	box := b.work.box
	for j := range box.Ny() {
		row, first := plane[b.job.basin.mesh.Index(box.I0, box.J0+j, 0):][:box.Nx()], j*box.Nx()
		for i := range row {
			row[i] += hi[first+i] + lo[first+i]
		}
	}
}
