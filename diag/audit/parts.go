package audit

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The sums of the parts follow a state's own in its tally: the kernel's four for
// each part, and four more for the ssh layer of each region.
func (d *division) sums() int { return kernel.PartSums * (d.parts + len(d.regions)) }

func (d *division) contents(sums []mpp.Exact) []hsb.Contents {
	parts := make([]hsb.Contents, d.parts)
	for n := range parts {
		s := sums[kernel.PartSums*n:]
		parts[n] = hsb.Contents{Volume: s[kernel.Volume].DoubleDouble(), Heat: s[kernel.Heat].DoubleDouble(), Salt: s[kernel.Salt].DoubleDouble(), Area: s[kernel.PartArea].DoubleDouble()}
		if n < len(d.regions) {
			s = sums[kernel.PartSums*(d.parts+n):]
			parts[n].SurfaceVolume, parts[n].SurfaceHeat, parts[n].SurfaceSalt = s[kernel.Volume].DoubleDouble(), s[kernel.Heat].DoubleDouble(), s[kernel.Salt].DoubleDouble()
		}
	}
	return parts
}

// A group is the wet columns of a band that are of one class.
type group struct {
	regions []int
	columns []int32
}

// A partBand sums the parts of one band, beside the band's own sums and without
// touching them. A layer has running sums only while the band is within it.
type partBand struct {
	*division
	job    *stateJob
	work   *workspace
	tally  *tally
	box    domain.Box
	groups []group
	walks  []walk
}

// A walk is a band's way down through one layering.
type walk struct {
	*layering
	// Layer n has levels from starts[n] up to ends[n+1]. Every column is below cut
	// n from ends[n] on, and above it before starts[n].
	starts, ends []int
	running      []*kernel.Columns
	done         int // layers
}

func newPartBand(j *stateJob, w *workspace, t *tally, box domain.Box, r *rank) *partBand {
	p := &partBand{division: j.want.parts, job: j, work: w, tally: t, box: box}
	place := map[int32]int{}
	var class, at = int32(-1), 0
	for c := range w.block.Len() {
		if !w.block.WetColumn(c) {
			continue
		}
		if next := p.classOf[p.global(c)]; next != class {
			var seen bool
			if at, seen = place[next]; !seen {
				at, place[next], p.groups = len(p.groups), len(p.groups), append(p.groups, group{regions: p.members[next]})
			}
			class = next
		}
		p.groups[at].columns = append(p.groups[at].columns, int32(c))
	}

	depth := w.block.Depth
	for _, l := range p.layerings[1:] {
		walk := walk{layering: l, starts: []int{0}, ends: []int{0}, running: make([]*kernel.Columns, len(l.layers))}
		for n := 1; n < len(l.layers); n++ {
			start, end := min(n, depth), min(n, depth)
			if !l.byLevel {
				start, end = p.levelsCut(&l.cuts[n-1], r)
			}
			walk.starts, walk.ends = append(walk.starts, start), append(walk.ends, end)
		}
		walk.starts, walk.ends = append(walk.starts, depth), append(walk.ends, depth)
		p.walks = append(p.walks, walk)
	}
	return p
}

func (p *partBand) global(c int) int {
	return p.job.ocean.mesh.Index(p.box.I0+c%p.box.Nx(), p.box.J0+c/p.box.Nx(), 0)
}

// levelsCut returns the levels in which some wet cells are above a cut and some below.
func (p *partBand) levelsCut(cut *model.Cut, r *rank) (start, end int) {
	start = p.work.block.Depth
	for j := p.box.J0; j < p.box.J1; j++ {
		for i, level := range cut.Level[p.job.ocean.mesh.Index(p.box.I0, j, 0):][:p.box.Nx()] {
			if level != model.Uncut {
				start, end = min(start, int(level)), max(end, int(level)+1)
			} else if p.work.block.WetColumn((j-p.box.J0)*p.box.Nx() + i) {
				_, bottom := r.mask.Span(p.box.I0+i-r.box.I0, j-r.box.J0)
				end = max(end, bottom)
			}
		}
	}
	return start, min(max(start, end), p.work.block.Depth)
}

func addToLayers[F domain.Float](p *partBand, r *model.Reader, s kernel.Slab[F]) {
	k0, k1 := s.First, s.First+s.Levels
	levels := func(from, to int) kernel.Slab[F] {
		at, part := (from-k0)*s.Stride, s
		part.Thickness, part.Temperature, part.Salinity, part.First, part.Levels = s.Thickness[at:], s.Temperature[at:], s.Salinity[at:], from, to-from
		return part
	}
	for n := range p.walks {
		w := &p.walks[n]
		for layer := w.done; layer < len(w.layers) && w.starts[layer] < k1; layer++ {
			for k, end := max(k0, w.starts[layer]), min(k1, w.ends[layer+1]); k < end; {
				if w.running[layer] == nil {
					w.running[layer] = p.work.borrow()
				}
				whole := min(end, w.starts[layer+1])
				if k >= w.ends[layer] && k < whole {
					kernel.Add(w.running[layer], levels(k, whole))
					k = whole
				} else {
					kernel.Add(w.running[layer], shareOf(p, r, w.layering, layer, levels(k, k+1)))
					k++
				}
			}
			if w.ends[layer+1] <= k1 && layer == w.done {
				if sums := w.running[layer]; sums != nil {
					p.reduce(sums, w.layering, layer)
					p.work.giveBack(sums)
				}
				w.done++
			}
		}
	}
}

// shareOf returns the part of one level that lies in a layer. A share of 1
// changes no bit, so it does not matter which levels come this way.
func shareOf[F domain.Float](p *partBand, r *model.Reader, l *layering, layer int, s kernel.Slab[F]) kernel.Slab[float64] {
	n := s.Stride
	scratch := model.Buffer[float64](r, model.Spare, 3*n)
	part := kernel.Slab[float64]{Thickness: scratch[:n], Temperature: scratch[n : 2*n], Salinity: scratch[2*n:], Stride: n, First: s.First, Levels: 1, Weighted: s.Weighted}
	for j := range p.box.Ny() {
		column := p.job.ocean.mesh.Index(p.box.I0, p.box.J0+j, 0)
		for c := j * p.box.Nx(); c < (j+1)*p.box.Nx(); c, column = c+1, column+1 {
			share := 1.0
			if layer < len(l.cuts) {
				share = l.cuts[layer].Above(column, s.First)
			}
			if layer > 0 {
				share -= l.cuts[layer-1].Above(column, s.First)
			}
			part.Thickness[c], part.Temperature[c], part.Salinity[c] = share*float64(s.Thickness[c]), float64(s.Temperature[c]), float64(s.Salinity[c])
			if s.Weighted {
				part.Temperature[c] *= share
				part.Salinity[c] *= share
			}
		}
	}
	return part
}

// reduce adds a finished layer to its parts, and to the maps.
func (p *partBand) reduce(sums *kernel.Columns, l *layering, layer int) {
	if l.first > 0 || l.regions > 1 { // the globe's whole depth is the state's own sum
		p.reduceInto(sums, l.part(layer, 0), l.regions)
	}
	if m := p.job.maps; m != nil && l.part(layer, 0) < m.parts {
		// The whole depth comes first, and then the layers.
		plane := min(l.first, 1) + layer
		for q, sum := range []kernel.Sum{model.Heat: kernel.Heat, model.Salt: kernel.Salt} {
			hi, lo := sums.Values(sum)
			depth, _ := sums.Values(kernel.Volume)
			for c := range hi {
				if depth[c] > 0 {
					m.planes[q][plane][p.global(c)] = hi[c] + lo[c]
				}
			}
		}
	}
}

// reduceInto adds each group to those of its regions that are among the first few.
func (p *partBand) reduceInto(sums *kernel.Columns, firstPart, regions int) {
	for _, g := range p.groups {
		var totals [kernel.PartSums]mpp.Exact
		sums.ReducePart(g.columns, &totals)
		beyond, _ := slices.BinarySearch(g.regions, regions)
		p.tally.mu.Lock()
		for _, r := range g.regions[:beyond] {
			for n := range totals {
				p.tally.exact[firstPartSum+kernel.PartSums*(firstPart+r)+n].Merge(&totals[n])
			}
		}
		p.tally.mu.Unlock()
	}
}
