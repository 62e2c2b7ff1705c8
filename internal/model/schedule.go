package model

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
)

const (
	// bandColumns makes a slab of three fields fit the second-level cache.
	bandColumns = 8192
	// Tiles and chunks smaller than this are taken several to a band.
	leastColumns, leastWidth = 2048, 32

	// A window's inflated chunks and running sums are kept to about this.
	windowBytes, windowBytesPerThread = 48 << 20, 8 << 20
	bytesPerColumn                    = 72

	// A step should have this much to do for each thread.
	chunksPerThread, cellsPerThread = 6, 1 << 21
)

// A schedule is the order in which a group of passes goes through a box. Any
// schedule gives the same result; this one follows the way the files are cut.
type schedule struct {
	passes  int            // how many go together
	windows [][]domain.Box // bands that are under way at the same time
	levels  int            // in a step

	readAhead bool // there is room for the chunks of two steps
}

// packedShape sums up how the fields of a pass are compressed.
type packedShape struct {
	widest          *variable // with the chunks of most columns; nil if none is compressed
	columns         int       // in one of its chunks
	levels, records int       // the most in any chunk
	bytesPerCell    int
	fields, nz      int
}

func shapeOf(p *Pass) packedShape {
	s := packedShape{levels: 1, records: 1, nz: 1}
	for _, f := range p.Fields {
		if !f.Present() {
			continue
		}
		s.nz = max(s.nz, f.v.grid.Nz)
		t := &f.v.tiles[0]
		g := t.array.Granule()
		if g == nil {
			continue
		}
		if n := t.length(g, axisX) * t.length(g, axisY); n > s.columns {
			s.widest, s.columns = f.v, n
		}
		s.levels, s.records = max(s.levels, t.length(g, axisZ)), max(s.records, min(f.v.records, t.length(g, axisT)))
		s.bytesPerCell, s.fields = s.bytesPerCell+t.array.Type.Size(), s.fields+1
	}
	return s
}

func newSchedule(box domain.Box, passes []Pass, threads int, inOrder bool) schedule {
	shape := shapeOf(&passes[0])
	lead := &variable{}
	if at := slices.IndexFunc(passes[0].Fields, Field.Present); at >= 0 {
		lead = passes[0].Fields[at].v
	}
	budget := windowBytes + threads*windowBytesPerThread

	// Records go together if they share chunks, or are too small to share out.
	s := schedule{levels: MaxLevels, passes: 1}
	wanted := max(shape.records, threads*cellsPerThread/(box.Columns()*shape.nz))
	for s.passes < min(wanted, len(passes)) {
		next := shapeOf(&passes[s.passes])
		if next.fields > shape.fields || next.nz > shape.nz || s.passes*max(shape.columns, leastColumns)*bytesPerColumn > 2*budget {
			break
		}
		s.passes++
	}

	cells := []domain.Box{box}
	if shape.widest != nil && !inOrder {
		cells = partition(box, shape.widest)
	}
	perLevel := shape.bytesPerCell * max(s.passes, shape.records)
	if shape.widest != nil {
		chunksPerLevel := float64(s.passes*shape.fields*len(cells)) / float64(shape.levels)
		levels := int(float64(threads*chunksPerThread) / chunksPerLevel)
		levels = min(max(levels, slabLevels), budget/(perLevel*cells[0].Columns()))
		levels = max(levels/slabLevels*slabLevels, slabLevels)
		s.levels = (levels + shape.levels - 1) / shape.levels * shape.levels
		s.readAhead = s.levels < shape.nz && 2*perLevel*s.levels*box.Columns() <= budget
	}

	used := budget
	for _, cell := range cells {
		cost := cell.Columns() * (perLevel*min(s.levels, shape.nz) + bytesPerColumn*s.passes)
		if used += cost; used > budget {
			s.windows, used = append(s.windows, nil), cost
		}
		window := &s.windows[len(s.windows)-1]
		if inOrder {
			*window = append(*window, cell)
			continue
		}
		for _, part := range partition(cell, lead) {
			rows := max(1, bandColumns/part.Nx())
			for j := part.J0; j < part.J1; j += rows {
				*window = append(*window, domain.Box{I0: part.I0, I1: part.I1, J0: j, J1: min(j+rows, part.J1)})
			}
		}
	}
	return s
}

// partition cuts a box along the edges of a variable's tiles and chunks. Every
// cut runs right across, so the parts cover the box once whatever the tiles do.
func partition(box domain.Box, v *variable) (parts []domain.Box) {
	var xs, ys []int
	for t, part := range v.within(box) {
		xs, ys = append(xs, part.I0), append(ys, part.J0)
		if chunk := t.array.Chunking(); chunk != nil {
			for i := t.i0; i < part.I1; i += t.length(chunk, axisX) {
				xs = append(xs, i)
			}
			for j := t.j0; j < part.J1; j += t.length(chunk, axisY) {
				ys = append(ys, j)
			}
		}
	}
	xs = thin(xs, box.I0, box.I1, leastWidth)
	ys = thin(ys, box.J0, box.J1, leastColumns/(xs[1]-xs[0]))
	for j := range len(ys) - 1 {
		for i := range len(xs) - 1 {
			parts = append(parts, domain.Box{I0: xs[i], I1: xs[i+1], J0: ys[j], J1: ys[j+1]})
		}
	}
	return parts
}

// thin returns first, the cuts that leave at least the gap before them, and last.
func thin(cuts []int, first, last, gap int) []int {
	slices.Sort(cuts)
	kept := []int{first}
	for _, c := range cuts {
		if c >= kept[len(kept)-1]+max(gap, 1) && c < last {
			kept = append(kept, c)
		}
	}
	return append(kept, last)
}
