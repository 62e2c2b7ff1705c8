package model

import (
	"context"
	"fmt"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Depths are where a series' cells lie when the ocean is at rest.
type Depths struct {
	Cuts []domain.Cut
	// Levels is the mean depth of the middle of each level's wet cells, by area [m].
	Levels []float64
	// FromFirstState is set if the mesh has no thickness, so that the first
	// state's had to stand for the ocean at rest.
	FromFirstState bool
}

// Depths finds where the given depths cut each column and, if asked, how deep
// each level is. A column's depth is summed from the top of the grid, so that it
// includes any ice shelf above the water.
func (s *Series) Depths(ctx context.Context, sweeper *Sweeper, cutAt []float64, levels bool) (*Depths, error) {
	m, d := s.Mesh, &Depths{}
	rest, err := m.Rest()
	if d.FromFirstState = err != nil; d.FromFirstState {
		rest.Thickness = s.States[0].Thickness
	}
	for _, depth := range cutAt {
		d.Cuts = append(d.Cuts, domain.NewCut(depth, m.Columns()))
	}
	var mu sync.Mutex
	sums := make([][2]mpp.Exact, m.Mask.Depth(m.Box())) // of area times depth, and of area

	err = sweeper.Run(ctx, m.Box(), Pass{Fields: rest.Fields(), Depth: m.Mask.Depth, Begin: func(r *Reader, box domain.Box) (Band, error) {
		slabber, err := m.NewSlabber(r, rest, box, nil)
		tops := make([]float64, box.Columns())
		return Slabs(func(r *Reader, k0, k1 int) error {
			slab, err := ReadSlab[float64](r, slabber, k0, k1)
			for k := k0; k < k1 && err == nil; k++ {
				var level [2]mpp.Exact
				for j := box.J0; j < box.J1; j++ {
					from, at := m.Index(box.I0, j, 0), (j-box.J0)*box.Nx()
					top, wet := tops[at:], m.Mask.Packed(k)[from:]
					for i, e := range slab.Thickness[(k-k0)*slab.Stride+at:][:box.Nx()] {
						if wet[i]&(0x80>>(k%8)) != 0 {
							if !(top[i]+e < 1e6 && e >= 0 && top[i] >= 0) {
								return fmt.Errorf("%s, or one above it, has no thickness, so its depth is not known; give a mesh with e3t_0 (--mesh)", rest.Thickness.Locate(box.I0+i, j, k))
							}
							for n := range d.Cuts {
								d.Cuts[n].Cross(from+i, k, top[i], e)
							}
							if area := m.Area.Data[from+i]; levels {
								level[0].Add(area * (top[i] + e/2))
								level[1].Add(area)
							}
						}
						top[i] += e
					}
				}
				mu.Lock()
				sums[k][0].Merge(&level[0])
				sums[k][1].Merge(&level[1])
				mu.Unlock()
			}
			return err
		}), err
	}})
	for k := 0; k < len(sums) && levels; k++ {
		d.Levels = append(d.Levels, sums[k][0].Float64()/sums[k][1].Float64())
	}
	return d, err
}
