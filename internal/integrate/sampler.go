package integrate

import (
	"math"
	"math/bits"
	"sort"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/steady"
)

// This file copies the values of some cells and columns out of a state, while it is being summed.
// They are chosen by their position alone, so the sample does not depend on the layout.

// A site is a cell or a column of the global grid.
type site struct{ i, j, k int32 }

// sites are some of the wet cells of a mask, in the order of their columns.
type sites struct {
	list []site
	each float64 // how many wet cells one stands for
}

// sampleSites are the cells and the columns of a basin that are sampled.
type sampleSites struct{ cells, columns sites }

// thinningOf returns how many of a grid's cells one site stands for. A small grid is taken whole. A larger one gives
// one cell in 192, so that the sample costs little beside the sums, but no more than are of use.
func thinningOf(cells int) int {
	const whole, usual, fewest, most = 16384, 192, 2048, 8192
	if cells <= whole {
		return 1
	}
	return cells / min(max(cells/usual, fewest), most)
}

// sitesFor returns nil unless a sample is wanted.
func (s *Summer) sitesFor(b *Basin, want Want) *sampleSites {
	if !want.Rounding && !want.Sample {
		return nil
	}
	if s.sites[b.mask] == nil {
		const fewestColumns = 1024
		s.sites[b.mask] = &sampleSites{
			cells:   drawSites(b.mask, thinningOf(b.mask.Count())),
			columns: drawSites(b.mask.Columns(), max(1, b.Columns/fewestColumns)),
		}
	}
	return s.sites[b.mask]
}

// drawSites takes every so many cells of each column, from a level that a hash of its position picks.
func drawSites(mask *domain.Mask, thinning int) sites {
	g := mask.Grid()
	drawn := sites{each: float64(thinning)}
	for j := range g.Ny {
		for i := range g.Nx {
			first, _ := bits.Mul64(steady.Mix(uint64(j)<<32|uint64(i)), uint64(thinning))
			for k := int(first); k < g.Nz; k += thinning {
				if mask.Wet(i, j, k) {
					drawn.list = append(drawn.list, site{int32(i), int32(j), int32(k)})
				}
			}
		}
	}
	return drawn
}

// A sample is a table of the cells, followed by a table of the columns. Each row has one value for each site.
// Rows 0 and 1 hold the two tracers of a pair. For a column, those are the tracers that the sea level carries.
const (
	thicknessRow = 2
	storedRow    = 3 // the stored number that a cell's thickness was made from
	numCellRows  = 4

	sshRow        = 2
	numColumnRows = 3
)

// integers returns how many integers a tally needs to hold the bits of a sample. Only one rank sets each of them,
// so their sum over the ranks is the whole sample.
func (s *sampleSites) integers() int {
	return numCellRows*len(s.cells.list) + numColumnRows*len(s.columns.list)
}

// A bandSite is a site within a band.
type bandSite struct {
	number int32 // in the list of all sites
	column int32 // of the band
	k      int32
}

// within returns the sites in a box, level by level.
func (s *sites) within(box domain.Box, levels int) (found []bandSite) {
	first := sort.Search(len(s.list), func(n int) bool { return int(s.list[n].j) >= box.J0 })
	end := sort.Search(len(s.list), func(n int) bool { return int(s.list[n].j) >= box.J1 })
	starts := make([]int, levels+1)
	for _, at := range s.list[first:end] {
		if box.Contains(int(at.i), int(at.j)) {
			starts[at.k+1]++
		}
	}
	for k := range levels {
		starts[k+1] += starts[k]
	}
	found = make([]bandSite, starts[levels])
	for n, at := range s.list[first:end] {
		if i, j := int(at.i), int(at.j); box.Contains(i, j) {
			found[starts[at.k]] = bandSite{int32(first + n), int32((j-box.J0)*box.Nx() + i - box.I0), at.k}
			starts[at.k]++
		}
	}
	return found
}

// A sampler copies the sites of one band into a tally.
type sampler struct {
	job     *stateJob
	work    *workspace
	tally   *tally
	ssh     []float64  // of the band, or nil
	pending []bandSite // the cells that are still to come
}

func newSampler(j *stateJob, work *workspace, t *tally, ssh []float64) *sampler {
	return &sampler{job: j, work: work, tally: t, ssh: ssh, pending: j.sites.cells.within(work.box, j.basin.mesh.Nz)}
}

// sampleCells copies the sites of a slab. Slabs must come from top to bottom. A site that is dry in this state stays 0.
func sampleCells[F domain.Float](s *sampler, slab kernel.Slab[F]) {
	count, isAsRead := len(s.job.sites.cells.list), s.job.state.Thickness.AsRead()
	for ; len(s.pending) > 0 && int(s.pending[0].k) < slab.First+slab.Levels; s.pending = s.pending[1:] {
		c, k := int(s.pending[0].column), int(s.pending[0].k)
		if !s.work.block.Wet(c, k) {
			continue
		}
		at, into := (k-slab.First)*slab.Stride+c, s.tally.integers[s.pending[0].number:]
		thickness := float64(slab.ThicknessAt(k-slab.First, c))
		into[0] = int64(math.Float64bits(float64(slab.Temperature[at])))
		into[count] = int64(math.Float64bits(float64(slab.Salinity[at])))
		into[thicknessRow*count] = int64(math.Float64bits(thickness))
		if !isAsRead {
			thickness = s.storedThickness(thickness, c, k)
		}
		into[storedRow*count] = int64(math.Float64bits(thickness))
	}
}

// storedThickness undoes what reading has done to the number that gives a cell's thickness, but for the last bit.
func (s *sampler) storedThickness(thickness float64, c, k int) float64 {
	t := &s.job.state.Thickness
	if t.Stretch {
		i, j := s.work.position(c)
		if depth := s.job.basin.mesh.RestDepth.At(i, j, 0); depth > 0 {
			thickness /= 1 + float64(s.ssh[c]*(1/depth))
		}
	}
	switch {
	case t.Profile != nil && t.Cells.Present():
		return thickness / t.Profile[k]
	case t.PerArea:
		return thickness * s.work.block.Area()[c]
	}
	return thickness
}

// sampleColumns copies the sea level, and the tracers that it carries. Those are the top cell's, if they are
// given, and otherwise the means of the column. It takes the running sums before they are reduced.
func sampleColumns[F domain.Float](s *sampler, running *kernel.Columns, top [2][]F) {
	if s.ssh == nil {
		return
	}
	all := s.job.sites
	count := len(all.columns.list)
	for _, at := range all.columns.within(s.work.box, 1) {
		c, into := int(at.column), s.tally.integers[numCellRows*len(all.cells.list)+int(at.number):]
		if !s.work.block.WetColumn(c) {
			continue
		}
		into[sshRow*count] = int64(math.Float64bits(s.ssh[c]))
		for row, sum := range tracerSums {
			var carried float64
			if top[row] != nil {
				carried = float64(top[row][c])
			} else if s.job.state.Thickness.Stretch {
				amounts, _ := running.Values(sum)
				depths, _ := running.Values(kernel.Volume)
				carried = amounts[c] / depths[c]
			}
			into[row*count] = int64(math.Float64bits(carried))
		}
	}
}
