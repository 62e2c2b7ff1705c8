package model

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
)

const (
	// bandColumns makes a slab of three fields fit the second-level cache.
	bandColumns = 8192
	// Tiles and chunks smaller than this are taken several to a band.
	leastColumns, leastWidth = 2048, 32

	// A window's inflated chunks and running sums are kept to about this.
	windowBytes, windowBytesPerThread = 48 << 20, 8 << 20
	bytesPerColumn                    = 72

	// A thread's slabs, beside the chunk that it is inflating.
	bytesPerThread = 2 << 20

	// A step should have this much to do for each thread.
	chunksPerThread, cellsPerThread = 6, 1 << 21
	// Records that are not compressed hold no memory while they wait, and threads
	// wait for each other less often if this many go together.
	plainTogether = 16
)

// A schedule is the order in which a group of passes goes through a box. Any
// schedule gives the same result; this one follows the way the files are cut.
type schedule struct {
	passes  int            // how many go together
	windows [][]domain.Box // bands that are under way at the same time
	levels  int            // in a step
	threads int

	readAhead bool // there is room for the chunks of two steps
}

// packedShape sums up how the fields of a pass are compressed.
type packedShape struct {
	widest          *variable // with the chunks of most columns; nil if none is compressed
	columns         int       // in one of its chunks
	levels, records int       // the most in any chunk
	bytesPerCell    int
	fields, nz      int

	chunkBytes   int // of one chunk of each field, which is the least to hold
	largest      *variable
	largestBytes int // of one of its chunks
}

func shapeOf(fields []Field) packedShape {
	s := packedShape{levels: 1, records: 1, nz: 1}
	for _, f := range fields {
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
		bytes := t.array.Type.Size()
		for _, n := range g {
			bytes *= n
		}
		if s.chunkBytes += bytes; bytes > s.largestBytes {
			s.largest, s.largestBytes = f.v, bytes
		}
	}
	return s
}

// checkRoom refuses chunks that cannot be held together, with one being inflated.
func (s packedShape) checkRoom() error {
	if s.largest == nil {
		return nil
	}
	if err := memory.Check(float64(s.chunkBytes + s.largestBytes)); err != nil {
		return s.largest.errorf("inflating its chunks of %v values %w; give the job more, or make smaller chunks with nccopy -c", s.largest.tiles[0].array.Granule(), err)
	}
	return nil
}

// newSchedule keeps to a modest budget where the chunks allow, and always to the
// room [bytes]. To do that it takes fewer threads, records and levels at a time,
// and in the end inflates a chunk once for each of several strips.
func newSchedule(box domain.Box, passes []Pass, threads, room int, inOrder bool) schedule {
	shape := shapeOf(passes[0].Fields)
	lead := &variable{}
	if at := slices.IndexFunc(passes[0].Fields, Field.Present); at >= 0 {
		lead = passes[0].Fields[at].v
	}
	perThread := bytesPerThread + shape.largestBytes
	threads = max(1, min(threads, room/8/perThread))
	room -= threads * perThread
	budget := min(windowBytes+threads*windowBytesPerThread, room/3)
	chunkRoom := min(max(budget, threads*shape.chunkBytes), room/2)

	// Records go together if they share chunks, or are too small to share out.
	s := schedule{levels: maxLevels, passes: 1, threads: threads}
	wanted := max(shape.records, threads*cellsPerThread/(box.Columns()*shape.nz))
	if shape.widest == nil {
		wanted = max(wanted, plainTogether)
	}
	for s.passes < min(wanted, len(passes)) {
		next := shapeOf(passes[s.passes].Fields)
		if next.fields > shape.fields || next.nz > shape.nz || s.passes*max(shape.columns, leastColumns)*bytesPerColumn > 2*budget {
			break
		}
		if s.passes%shape.records == 0 && (s.passes/shape.records+1)*shape.chunkBytes > chunkRoom {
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
		if levels*perLevel*cells[0].Columns() > room/2 {
			levels = 1
		}
		s.levels = (levels + shape.levels - 1) / shape.levels * shape.levels
		s.readAhead = s.levels < shape.nz && 2*perLevel*s.levels*box.Columns() <= budget
	}

	if inOrder {
		s.windows = [][]domain.Box{{box}}
		return s
	}

	used := budget
	for _, cell := range cells {
		inflated, columns := cell.Columns()*perLevel*min(s.levels, shape.nz), cell.Columns()
		if s.levels < shape.nz { // the bands then keep their sums, which layers double, between steps
			columns = max(room-inflated, room/8) / (2 * bytesPerColumn * s.passes)
		}
		for _, strip := range strips(cell, max(columns, bandColumns)) {
			cost := inflated + strip.Columns()*bytesPerColumn*s.passes
			if used += cost; used > budget || strip != cell {
				s.windows, used = append(s.windows, nil), cost
			}
			window := &s.windows[len(s.windows)-1]
			for _, part := range partition(strip, lead) {
				*window = append(*window, strips(part, bandColumns)...)
			}
		}
	}
	return s
}

// strips cuts a box into whole rows, with at most some columns in each strip if it can.
func strips(box domain.Box, columns int) (parts []domain.Box) {
	rows := max(1, columns/box.Nx())
	for j := box.J0; j < box.J1; j += rows {
		parts = append(parts, domain.Box{I0: box.I0, I1: box.I1, J0: j, J1: min(j+rows, box.J1)})
	}
	return parts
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
