package integrate

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// In a tally, the sums of the parts follow the pair's own. There are the kernel's four for
// each part, and then four for the surface layer of each region.
func (d *Division) numSums() int { return kernel.PartSums * (d.parts + len(d.Regions)) }

// placeOf returns where the sums of a part start in a tally.
func placeOf(part int) int { return firstPartSum + kernel.PartSums*part }

func (d *Division) areaOf(part int, t *tally) mpp.DoubleDouble {
	return t.exact[placeOf(part)+kernel.PartArea].DoubleDouble()
}

// sumOf returns one of the content sums of a part. Only the whole depth has a surface layer.
func (d *Division) sumOf(part, sum int, t *tally) mpp.DoubleDouble {
	switch {
	case sum < sumSurfaceVolume:
		return t.exact[placeOf(part)+sum].DoubleDouble()
	case part < len(d.Regions):
		return t.exact[placeOf(d.parts+part)+sum-sumSurfaceVolume].DoubleDouble()
	}
	return mpp.DoubleDouble{}
}

// A partBand sums the parts of one band for one pair of tracers, without touching the pair's own sums.
type partBand struct {
	division   *Division
	job        *stateJob
	quantities []*ocean.Quantity // of the pair
	work       *workspace
	tally      *tally
	groups     []columnGroup
	descents   []descent // one for each layering but the whole depth
}

// A columnGroup is the wet columns of a band that lie in the same regions.
type columnGroup struct {
	regions []int
	columns []int32
}

// A descent is a band's way down through one layering. A layer has running sums only while the
// band is within it, so a profile takes no more memory than one layer.
type descent struct {
	*Layering
	// The top of layer n runs through the levels from starts[n] up to ends[n]. Above them
	// no cell is in the layer, and from ends[n] on every cell is below its top. The last
	// entries are for the bottom of the last layer.
	starts, ends []int
	running      []*kernel.Columns // by layer
	done         int               // how many layers
}

func newPartBand(j *stateJob, quantities []*ocean.Quantity, work *workspace, t *tally, sub *subdomain) *partBand {
	p := &partBand{division: j.want.Parts, job: j, quantities: quantities, work: work, tally: t}
	p.groupColumns()
	depth := work.block.Depth
	for _, layering := range p.division.Layerings[1:] {
		d := descent{Layering: layering, running: make([]*kernel.Columns, len(layering.Layers))}
		for n := range len(layering.Layers) + 1 {
			start, end := min(n, depth), min(n, depth)
			if !layering.ByLevel && layering.edges[n] != nil {
				start, end = p.levelsCrossedBy(layering.edges[n], sub)
			} else if n == len(layering.Layers) {
				start, end = depth, depth
			}
			d.starts, d.ends = append(d.starts, start), append(d.ends, end)
		}
		p.descents = append(p.descents, d)
	}
	return p
}

func (p *partBand) groupColumns() {
	groupOf := map[int32]int{}
	class, group := int32(-1), 0 // Neighbours are mostly of one class, which saves looking it up.
	for c := range p.work.block.Len() {
		if !p.work.block.WetColumn(c) {
			continue
		}
		if next := p.division.classOf[p.globalColumn(c)]; next != class {
			class = next
			if _, known := groupOf[class]; !known {
				groupOf[class] = len(p.groups)
				p.groups = append(p.groups, columnGroup{regions: p.division.regionsOf[class]})
			}
			group = groupOf[class]
		}
		p.groups[group].columns = append(p.groups[group].columns, int32(c))
	}
}

func (p *partBand) globalColumn(c int) int {
	i, j := p.work.position(c)
	return p.division.mesh.Index(i, j, 0)
}

// levelsCrossedBy returns the levels in which some of the band's wet cells are above a cut, and some below.
func (p *partBand) levelsCrossedBy(c *cut, sub *subdomain) (start, end int) {
	box, depth := p.work.box, p.work.block.Depth
	start = depth
	for j := box.J0; j < box.J1; j++ {
		for i, level := range c.level[p.division.mesh.Index(box.I0, j, 0):][:box.Nx()] {
			if level != uncut {
				start, end = min(start, int(level)), max(end, int(level)+1)
			} else if p.work.block.WetColumn((j-box.J0)*box.Nx() + i) {
				_, bottom := sub.mask.Span(box.I0+i-sub.box.I0, j-sub.box.J0)
				end = max(end, bottom)
			}
		}
	}
	return start, min(max(start, end), depth)
}

// addToLayers adds a slab to each layer that it meets, and ends the layers that end in it.
func addToLayers[F domain.Float](p *partBand, r *field.Reader, slab kernel.Slab[F]) {
	k1 := slab.First + slab.Levels
	for n := range p.descents {
		d := &p.descents[n]
		for layer := d.done; layer < len(d.Layers) && d.starts[layer] < k1; layer++ {
			addToLayer(p, r, d, layer, slab)
			if layer != d.done || d.ends[layer+1] > k1 {
				continue
			}
			if running := d.running[layer]; running != nil {
				p.endLayer(running, d.Layering, layer)
				p.work.releaseSums(running)
			}
			d.done++
		}
	}
}

func addToLayer[F domain.Float](p *partBand, r *field.Reader, d *descent, layer int, slab kernel.Slab[F]) {
	end := min(slab.First+slab.Levels, d.ends[layer+1])
	wholeUntil := min(end, d.starts[layer+1]) // The levels above this lie wholly above the layer's bottom.
	for k := max(slab.First, d.starts[layer]); k < end; {
		if d.running[layer] == nil {
			d.running[layer] = p.work.takeSums()
		}
		if k >= d.ends[layer] && k < wholeUntil {
			kernel.Add(d.running[layer], levelsOf(slab, k, wholeUntil))
			k = wholeUntil
		} else {
			kernel.Add(d.running[layer], shareInLayer(p, r, d.edges[layer], d.edges[layer+1], levelsOf(slab, k, k+1)))
			k++
		}
	}
}

// levelsOf returns levels k0 to k1 of a slab.
func levelsOf[F domain.Float](slab kernel.Slab[F], k0, k1 int) kernel.Slab[F] {
	at := (k0 - slab.First) * slab.Stride
	slab.Thickness, slab.Temperature, slab.Salinity = slab.Thickness[at:], slab.Temperature[at:], slab.Salinity[at:]
	slab.First, slab.Levels = k0, k1-k0
	return slab
}

// shareInLayer returns the part of one level that lies between two edges. A share of 1 changes
// no bit, so it does not matter which levels come this way.
func shareInLayer[F domain.Float](
	p *partBand, r *field.Reader, top, bottom *cut, level kernel.Slab[F],
) kernel.Slab[float64] {
	box, n := p.work.box, level.Stride
	scratch := field.Buffer[float64](r, field.Scratch, 3*n)
	part := kernel.Slab[float64]{
		Thickness: scratch[:n], Temperature: scratch[n : 2*n], Salinity: scratch[2*n:],
		Stride: n, First: level.First, Levels: 1, Weighted: level.Weighted,
	}
	for j := range box.Ny() {
		firstColumn := p.division.mesh.Index(box.I0, box.J0+j, 0)
		for i := range box.Nx() {
			share := 1.0
			if bottom != nil {
				share = bottom.above(firstColumn+i, level.First)
			}
			if top != nil {
				share -= top.above(firstColumn+i, level.First)
			}
			c := j*box.Nx() + i
			part.Thickness[c] = share * float64(level.Thickness[c])
			part.Temperature[c], part.Salinity[c] = float64(level.Temperature[c]), float64(level.Salinity[c])
			if level.Weighted {
				part.Temperature[c] *= share
				part.Salinity[c] *= share
			}
		}
	}
	return part
}

// endLayer adds a finished layer to its parts, and to the maps.
func (p *partBand) endLayer(running *kernel.Columns, l *Layering, layer int) {
	if !l.IsWholeDepth() || l.regions > 1 { // The whole depth of the whole ocean is the state's own sum.
		p.addToRegions(running, l.Part(layer, 0), l.regions)
	}
	if p.job.maps == nil || !slices.Contains(p.job.want.Mapped, l) {
		return
	}
	plane := l.firstPlane + layer
	depths, _ := running.Values(kernel.Volume)
	for lane, q := range p.quantities {
		hi, lo := running.Values(tracerSums[lane])
		for c := range hi {
			if depths[c] > 0 {
				p.job.maps[q.Index][plane][p.globalColumn(c)] = hi[c] + lo[c]
			}
		}
	}
}

// endSurfaceLayer adds the layer above z = 0 to each region.
func (p *partBand) endSurfaceLayer(running *kernel.Columns) {
	p.addToRegions(running, p.division.parts, len(p.division.Regions))
}

// addToRegions adds each group of columns to those of its regions that are among the first few.
func (p *partBand) addToRegions(running *kernel.Columns, firstPart, regions int) {
	for _, group := range p.groups {
		var sums [kernel.PartSums]mpp.Exact
		running.ReducePart(group.columns, &sums)
		for _, region := range group.regions {
			if region < regions {
				p.tally.merge(placeOf(firstPart+region), sums[:])
			}
		}
	}
}
