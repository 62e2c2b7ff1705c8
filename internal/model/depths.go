package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// Depths are where a series' cells lie when the ocean is at rest.
type Depths struct {
	Cuts []Cut
	// Levels is the mean depth of the middle of each level's wet cells, by area [m].
	Levels []float64
	// FromFirstState is set if the mesh has no thickness, so that the first
	// state's had to stand for the ocean at rest.
	FromFirstState bool
}

// A level is the depths between which a whole cell lies [m].
type level struct{ top, bottom float64 }

// statedLevels takes them from the bounds of the depth axis, or else from a
// profile of thickness. It returns nil if there is neither.
func statedLevels(m *Mesh, c *coordinates) (levels []level) {
	if c != nil && c.depth != nil && c.depth.bounds != nil {
		for k := range m.Nz {
			a, b := c.depth.edges(k)
			levels = append(levels, level{min(a, b), max(a, b)})
		}
		return levels
	}
	if m.rest.derived {
		return nil
	}
	var top float64
	for _, e := range m.rest.profile {
		levels, top = append(levels, level{top, top + e}), top+e
	}
	return levels
}

// startsDeep reports whether the first level lies further from the surface than from the second.
func (c *coordinates) startsDeep() bool {
	return c != nil && c.depth != nil && len(c.depth.centres) > 1 && 2*c.depth.centres[0] > 1.01*c.depth.centres[1]
}

// topOf returns the depth of the top of a wet cell, given where the one above it ends.
func (m *Mesh) topOf(i, j, k int, above, thickness float64) float64 {
	switch l := m.levels[k]; {
	case k > 0 && m.Mask.Wet(i, j, k-1):
		return above + max(0, l.top-m.levels[k-1].bottom)
	case k > 0 && k+1 < m.Nz && m.Mask.Wet(i, j, k+1): // ice takes the top of a partial cell
		return max(l.top, l.bottom-thickness)
	default:
		return l.top
	}
}

// Depths finds where the given depths cut each column and, if asked, how deep
// each level is. Depth counts from sea level, so it includes any ice shelf above
// the water, and any levels that the files leave out.
func (s *Series) Depths(ctx context.Context, sweeper *Sweeper, cutAt []float64, levels bool) (*Depths, error) {
	d, err := s.measureDepths(ctx, sweeper, cutAt, levels)
	if c := s.States[0].lead().v.coordinates; errors.Is(err, errNoDepth) && len(cutAt) == 0 && c != nil && c.depth != nil {
		// A profile needs only a label for each level.
		return &Depths{Levels: c.depth.centres[:s.Mesh.Mask.Depth(s.Mesh.Box())]}, nil
	}
	return d, err
}

var errNoDepth = errors.New("its depth is not known")

func (s *Series) measureDepths(ctx context.Context, sweeper *Sweeper, cutAt []float64, levels bool) (*Depths, error) {
	m, d := s.Mesh, &Depths{}
	rest, err := m.Rest()
	first := s.States[0]
	// A depth axis does not show partial cells.
	if d.FromFirstState = err != nil || rest.Thickness.derived && first.Thickness.cells.Present(); d.FromFirstState {
		rest.Thickness = first.Thickness
	}
	if v := first.lead().v; !m.nemo && m.levels == nil && v.coordinates.startsDeep() {
		return nil, v.errorf("its first level lies at %g m and has no bounds, so %w; "+
			"give the depth axis bounds, or use the whole water column", v.coordinates.depth.centres[0], errNoDepth)
	}
	for _, depth := range cutAt {
		d.Cuts = append(d.Cuts, NewCut(depth, m.Columns()))
	}
	var mu sync.Mutex
	sums := make([]mpp.Exact, 2*m.Mask.Depth(m.Box())) // by level: of area times depth, and of area

	err = sweeper.Run(ctx, m.Box(), Pass{Fields: rest.Fields(), Depth: m.Mask.Depth, Begin: func(r *Reader, box domain.Box) (Band, error) {
		slabber, err := m.NewSlabber(r, rest, box, nil)
		tops := make([]float64, box.Columns())
		return Slabs(func(r *Reader, k0, k1 int) error {
			slab, err := ReadSlab[float64](r, slabber, k0, k1)
			for k := k0; k < k1 && err == nil; k++ {
				var sum [2]mpp.Exact
				for j := box.J0; j < box.J1; j++ {
					from, at := m.Index(box.I0, j, 0), (j-box.J0)*box.Nx()
					top, wet := tops[at:], m.Mask.Packed(k)[from:]
					for i, e := range slab.Thickness[(k-k0)*slab.Stride+at:][:box.Nx()] {
						if wet[i]&(0x80>>(k%8)) != 0 {
							if m.levels != nil {
								top[i] = m.topOf(box.I0+i, j, k, top[i], e)
							}
							if !(top[i]+e < 1e6 && e >= 0 && top[i] >= 0) {
								return fmt.Errorf("%s, or one above it, has no thickness, so %w; give a mesh with e3t_0 (--mesh), or bounds on the depth axis", rest.Thickness.Locate(box.I0+i, j, k), errNoDepth)
							}
							for n := range d.Cuts {
								d.Cuts[n].Cross(from+i, k, top[i], e)
							}
							if area := m.Area.Data[from+i]; levels {
								sum[0].Add(area * (top[i] + e/2))
								sum[1].Add(area)
							}
						} else if !(e > 0) {
							e = math.NaN() // a dry cell that was blanked
						}
						top[i] += e
					}
				}
				mu.Lock()
				sums[2*k].Merge(&sum[0])
				sums[2*k+1].Merge(&sum[1])
				mu.Unlock()
			}
			return err
		}), err
	}})
	if err == nil {
		err = mpp.GlobalSum(sweeper.Comm, sums)
	}
	for n := 0; n < len(d.Cuts) && err == nil; n++ {
		err = cmp.Or(team.Merge(sweeper.Comm, d.Cuts[n].Level, Uncut), team.Merge(sweeper.Comm, d.Cuts[n].Share, 0))
	}
	for k := 0; k < len(sums)/2 && levels; k++ {
		d.Levels = append(d.Levels, sums[2*k].Float64()/sums[2*k+1].Float64())
	}
	return d, err
}
