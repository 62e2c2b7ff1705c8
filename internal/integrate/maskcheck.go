package integrate

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// This file notices a mesh that is not the run's own; see [Want.CheckMask]. A model writes 0 or a fill value on land,
// so the salinity shows where the run's coast is. That is compared with the mask of the mesh.

// showsLand reports whether the pair's second tracer tells sea water from land, as salinity does.
func (p *tracerPair) showsLand() bool {
	return len(p.quantities) == 2 && p.quantities[1].Tracer.SeaWater != ocean.Range{}
}

// isCheckedLevel reports whether level k is looked at. A wrong mesh shows on many levels, so a deep grid is sampled.
func isCheckedLevel(g domain.Grid, k int) bool {
	const deepGrid, sampledLevels = 32, 8
	return g.Nz <= deepGrid || k%sampledLevels == 0
}

// checkMask looks for wet cells in which both tracers are 0, as a model leaves them on land, and
// for dry cells that hold sea water.
func checkMask[F domain.Float](job *stateJob, pair *tracerPair, box domain.Box, slab kernel.Slab[F]) {
	if !pair.showsLand() {
		return
	}
	// Columns that no tile holds read as 0, but say nothing of how the model writes land.
	for _, part := range pair.fields[1].Var.Within(box) {
		checkMaskInTile(job, pair, box, part, slab)
	}
}

// checkMaskInTile is checkMask for the part of the slab's box that one tile holds.
func checkMaskInTile[F domain.Float](job *stateJob, pair *tracerPair, box, part domain.Box, slab kernel.Slab[F]) {
	m, q := job.basin.mesh, pair.quantities[1]
	least, most := F(q.Tracer.SeaWater.Least), F(q.Tracer.SeaWater.Most)
	storedZero := F(pair.fields[0].Shift) // what a stored 0 of the first tracer reads as
	var zero, onLand, blank *note
	for k := slab.First; k < slab.First+slab.Levels; k++ {
		if !isCheckedLevel(m.Grid, k) {
			continue
		}
		bit := domain.LevelBit(k)
		for j := part.J0; j < part.J1; j++ {
			column, at := m.Index(part.I0, j, 0), (k-slab.First)*slab.Stride+(j-box.J0)*box.Nx()+part.I0-box.I0
			wet, interior := job.basin.mask.Packed(k)[column:], job.basin.within.Packed(0)[column:]
			for i, x := range slab.Salinity[at:][:part.Nx()] {
				switch isSeaWater := x > least && x < most; {
				case wet[i]&bit != 0:
					if x == 0 && zero == nil && slab.Temperature[at+i] == storedZero {
						zero = newNote(zeroInWater, part.I0+i, j, k, q, 0)
					}
				case interior[i] == 0:
				case slab.Weighted || !isSeaWater:
					if blank == nil {
						blank = newNote(blankLand, part.I0+i, j, k, q, 0)
					}
				case onLand == nil:
					onLand = newNote(seaWaterOnLand, part.I0+i, j, k, q, float64(x))
				}
			}
		}
	}
	job.notes.add(zero)
	job.notes.add(onLand)
	job.notes.add(blank)
}

// withDryLevels makes a pass go on below the deepest water of each band, and through bands that are all land, down to
// the deepest water of the basin. So the mask is checked in the same cells, however the grid is cut into bands.
func withDryLevels[F domain.Float](job *stateJob, pair *tracerPair, sums sweep.Pass) sweep.Pass {
	basin, pass := job.basin, sums
	deepest := basin.mask.Depth(basin.mesh.Box())
	pass.Depth = func(box domain.Box) int {
		if isOutsideBasin := basin.within.Depth(box) == 0; isOutsideBasin {
			return 0
		}
		return deepest
	}
	pass.Begin = func(r *field.Reader, box domain.Box) (_ sweep.Band, err error) {
		b := &checkedBand[F]{job: job, pair: pair, box: box, wetLevels: sums.Depth(box)}
		if b.wetLevels > 0 {
			b.sums, err = sums.Begin(r, box)
		}
		return b, err
	}
	return pass
}

// A checkedBand leaves its wet levels to another band, and checks the mask in the dry ones below.
type checkedBand[F domain.Float] struct {
	job       *stateJob
	pair      *tracerPair
	box       domain.Box
	wetLevels int
	sums      sweep.Band // nil if there is no wet level
}

// Add takes levels k0 to k1.
func (b *checkedBand[F]) Add(r *field.Reader, k0, k1 int) error {
	if k0 < b.wetLevels {
		if err := b.sums.Add(r, k0, min(k1, b.wetLevels)); err != nil {
			return err
		}
	}
	tracer, columns := b.pair.fields[1], b.box.Columns()
	for k := max(k0, b.wetLevels); k < min(k1, tracer.Var.Grid.Nz); k++ {
		if !isCheckedLevel(b.job.basin.mesh.Grid, k) {
			continue
		}
		values := field.Buffer[F](r, field.Scratch, columns)
		if err := field.Read(r, tracer, b.box, k, k+1, values); err != nil {
			return err
		}
		checkMask(b.job, b.pair, b.box, kernel.Slab[F]{Salinity: values, Stride: columns, First: k, Levels: 1})
	}
	return nil
}

// End ends the sums.
func (b *checkedBand[F]) End(r *field.Reader) error {
	if b.sums == nil {
		return nil
	}
	return b.sums.End(r)
}
