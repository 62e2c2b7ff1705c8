package integrate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A cut is where one depth crosses each column of a grid. A cell that lies across
// the cut is shared between the two layers by its thickness.
type cut struct {
	depth float64   // [m]
	level []int16   // of the first wet cell that reaches below the depth, or uncut
	share []float64 // of that cell's thickness that lies above the depth
}

// uncut is the level of a cut in a column whose water is all above it.
const uncut = math.MaxInt16

func newCut(depth float64, columns int) cut {
	return cut{depth: depth, level: slices.Repeat([]int16{uncut}, columns), share: make([]float64, columns)}
}

// offer takes a wet cell, with the depth of its top [m]. The cells of a column must come top to bottom.
func (c *cut) offer(column, k int, top, thickness float64) {
	if c.level[column] == uncut && c.depth < top+thickness {
		c.level[column] = int16(k)
		c.share[column] = min(max(0, (c.depth-top)/thickness), 1)
	}
}

// above returns the share of a cell that lies above the cut.
func (c *cut) above(column, k int) float64 {
	switch level := int(c.level[column]); {
	case k < level:
		return 1
	case k > level:
		return 0
	}
	return c.share[column]
}

// depths is where the cells of a series lie when the ocean is at rest. Depth counts from the
// sea level. So it includes any ice shelf above the water, and any levels that the files leave out.
type depths struct {
	cuts   []cut
	levels []float64 // the mean depth of the middles of each level's wet cells, by area [m]
}

var errNoDepth = errors.New("its depth is not known")

// measureDepths finds where some depths cut each column and, if asked, how deep each level is.
func (s *Summer) measureDepths(
	ctx context.Context, series *ocean.Series, cutAt []float64, byLevel bool,
) (depths, error) {
	m, first := series.Mesh, series.States[0]
	thickness := m.Rest
	// A depth axis does not show partial cells, so a stored thickness is better.
	fromFirstState := m.RestErr != nil || m.Rest.FromDepthAxis && first.Thickness.Cells.Present()
	if fromFirstState {
		thickness = first.Thickness
	}
	tracer := first.FirstTracer().Var
	var found depths
	var err error
	if m.StartsAtSurface {
		found, err = s.walkDown(ctx, m, &thickness, cutAt, byLevel)
	} else {
		err = tracer.Errorf("its first level lies at %g m and has no bounds, so %w; "+
			"give the depth axis bounds, or use the whole water column",
			tracer.Coordinates.Depth.Centres[0], errNoDepth)
	}
	if err == nil {
		if fromFirstState {
			s.warn("%s: the mesh has no thickness at rest, so depths are those of the first record", series.Name)
		}
		return found, nil
	}

	// Every rank has an error now, but only the one that met it knows its kind.
	lacksDepth, commErr := team.Any(s.run.Comm, errors.Is(err, errNoDepth))
	if c := tracer.Coordinates; lacksDepth && len(cutAt) == 0 && c != nil && c.Depth != nil {
		return depths{levels: c.Depth.Centres[:m.Mask.Depth(m.Box())]}, commErr // A profile needs only labels.
	}
	return depths{}, err
}

// A depthWalk goes down every column, and adds up the thicknesses.
type depthWalk struct {
	mesh      *ocean.Mesh
	thickness *ocean.Thickness
	remedy    string // for a cell whose depth is not known
	cuts      []cut
	byLevel   bool
	// levelSums has two sums for each level: of the area times the depth, and of the area.
	levelSums tally
}

func (s *Summer) walkDown(
	ctx context.Context, m *ocean.Mesh, thickness *ocean.Thickness, cutAt []float64, byLevel bool,
) (depths, error) {
	w := &depthWalk{
		mesh: m, thickness: thickness, byLevel: byLevel,
		remedy: "give a mesh with " + s.run.Advice.RestThickness + " (--mesh), or bounds on the depth axis",
	}
	w.levelSums.exact = make([]mpp.Exact, 2*m.Mask.Depth(m.Box()))
	for _, depth := range cutAt {
		w.cuts = append(w.cuts, newCut(depth, m.Columns()))
	}
	pass := m.EachThickness(thickness, func(box domain.Box) func(kernel.Slab[float64]) error {
		tops := make([]float64, box.Columns())
		return func(slab kernel.Slab[float64]) error { return w.addSlab(box, tops, slab) }
	})
	if err := s.withSweeper(func(sweeper *sweep.Sweeper) error { return sweeper.Run(ctx, m.Box(), pass) }); err != nil {
		return depths{}, err
	}

	comm := s.run.Comm
	if err := w.levelSums.sumOverRanks(comm); err != nil {
		return depths{}, err
	}
	for _, c := range w.cuts {
		if err := team.Merge(comm, c.level, uncut); err != nil {
			return depths{}, err
		}
		if err := team.Merge(comm, c.share, 0); err != nil {
			return depths{}, err
		}
	}
	found := depths{cuts: w.cuts}
	if byLevel {
		for sums := range slices.Chunk(w.levelSums.exact, 2) {
			found.levels = append(found.levels, sums[0].Float64()/sums[1].Float64())
		}
	}
	return found, nil
}

// addSlab takes the depths that the columns of a band have reached, and moves them down through a slab.
func (w *depthWalk) addSlab(box domain.Box, tops []float64, slab kernel.Slab[float64]) error {
	const deeperThanAnyOcean = 1e6 // [m]
	m := w.mesh
	for k := slab.First; k < slab.First+slab.Levels; k++ {
		var sums [2]mpp.Exact
		for j := box.J0; j < box.J1; j++ {
			column, at := m.Index(box.I0, j, 0), (j-box.J0)*box.Nx()
			top, wet := tops[at:], m.Mask.Packed(k)[column:]
			for i, e := range slab.Thickness[(k-slab.First)*slab.Stride+at:][:box.Nx()] {
				if wet[i]&domain.LevelBit(k) == 0 {
					if m.CellsMayEmpty && m.Levels == nil {
						continue // The layer is empty here.
					}
					if !(e > 0) {
						e = math.NaN() // The cell has been blanked, so the depth of any water below it is not known.
					}
					top[i] += e
					continue
				}
				if e < 0 {
					return w.thickness.Check(box.I0+i, j, k, e)
				}
				if m.Levels != nil {
					top[i] = statedTop(m, box.I0+i, j, k, top[i], e)
				}
				if !(top[i]+e < deeperThanAnyOcean && e >= 0 && top[i] >= 0) {
					return fmt.Errorf("%s, or one above it, has no thickness, so %w; %s",
						w.thickness.Locate(box.I0+i, j, k), errNoDepth, w.remedy)
				}
				for n := range w.cuts {
					w.cuts[n].offer(column+i, k, top[i], e)
				}
				if area := m.Area.Data[column+i]; w.byLevel {
					sums[0].Add(area * (top[i] + e/2))
					sums[1].Add(area)
				}
				top[i] += e
			}
		}
		w.levelSums.merge(2*k, sums[:])
	}
	return nil
}

// statedTop returns the depth of the top of a wet cell on a mesh that states its levels.
// It takes the depth at which the cell above ends.
func statedTop(m *ocean.Mesh, i, j, k int, above, thickness float64) float64 {
	switch level := m.Levels[k]; {
	case k > 0 && m.Mask.Wet(i, j, k-1): // The files may leave out levels in between.
		return above + max(0, level.Top-m.Levels[k-1].Bottom)
	case k > 0 && k+1 < m.Nz && m.Mask.Wet(i, j, k+1): // An ice shelf takes the top of a partial cell.
		return max(level.Top, level.Bottom-thickness)
	default:
		return level.Top
	}
}
