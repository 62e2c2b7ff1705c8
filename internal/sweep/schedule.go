package sweep

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

const (
	// bandColumns makes a slab of three fields fit the second-level cache.
	bandColumns = 8192
	// Tiles and chunks that are smaller than this are taken several to a band.
	leastColumns, leastWidth = 2048, 32

	// A window's inflated chunks and running sums are kept to about this size.
	windowBytes, windowBytesPerThread = 48 << 20, 8 << 20
	// sumBytesPerColumn is the size of a column's running sums.
	sumBytesPerColumn = 72
	// slabBytesPerThread is the size of a thread's slabs.
	slabBytesPerThread = 2 << 20

	// A step should have this much to do for each thread.
	chunksPerThread, cellsPerThread = 6, 1 << 21
	// Where records hold no memory while they wait, this many go together. Threads then wait
	// for each other less often.
	waitingRecordsTogether = 16
)

// A schedule is the order in which some passes go through a box. Any schedule gives
// the same result. This one follows the way in which the files are cut.
type schedule struct {
	passes    int            // how many passes go together
	windows   [][]domain.Box // each window is the bands that are under way at the same time
	levels    int            // how many levels a step takes
	threads   int
	readAhead bool // whether there is room for the chunks of two steps

	isApart      bool // whether each window is left to one thread
	passesAtOnce int  // how many of the passes that thread takes through the window at a time
}

// A planner works out a schedule.
type planner struct {
	schedule
	box    domain.Box
	chunks chunking
	room   int // what may be used at most, beside the threads' own memory [bytes]
	// sumBytes is the size of the running sums of one column in one pass.
	sumBytes int
	target   int // what a window should take [bytes]
}

// newSchedule plans for the first few of some passes, of which the very first has the given
// chunks. It keeps to a modest target where the chunks allow, and always to the room [bytes].
// To do that it takes fewer threads, records and levels at a time. As a last resort it
// inflates a chunk once for each of several strips.
func newSchedule(box domain.Box, passes []Pass, chunks chunking, threads, room int, inOrder bool) schedule {
	p := planner{box: box, chunks: chunks, sumBytes: passes[0].sumBytes()}
	bytesPerThread := slabBytesPerThread + chunks.largestBytes
	p.threads = max(1, min(threads, room/8/bytesPerThread))
	p.room = room - p.threads*bytesPerThread
	p.target = min(windowBytes+p.threads*windowBytesPerThread, p.room/3)

	p.choosePasses(passes)
	blocks := []domain.Box{box} // No compressed chunk of the widest field lies in two blocks.
	if chunks.compressed() && !inOrder {
		if plan, suits := p.planApart(passes); suits {
			return plan
		}
		blocks = partition(box, chunks.widest, leastColumns)
	}
	p.chooseLevels(blocks)
	if inOrder {
		p.windows = [][]domain.Box{{box}}
		return p.schedule
	}
	first := &field.Variable{}
	if at := slices.IndexFunc(passes[0].Fields, field.Field.Present); at >= 0 {
		first = passes[0].Fields[at].Var
	}
	p.chooseWindows(blocks, first)
	return p.schedule
}

// choosePasses takes records together if they share chunks, or are too small to keep the threads busy.
func (p *planner) choosePasses(passes []Pass) {
	c := p.chunks
	wanted := max(c.records, p.threads*cellsPerThread/(p.box.Columns()*c.nz))
	if !c.compressed() {
		wanted = max(wanted, waitingRecordsTogether)
	}
	chunkRoom := min(max(p.target, p.threads*c.oneOfEachBytes), p.room/2)
	for p.passes = 1; p.passes < min(wanted, len(passes)); p.passes++ {
		sumsTooLarge := p.passes*max(c.widestColumns, leastColumns)*p.sumBytes > 2*p.target
		chunksTooLarge := p.passes%c.records == 0 && (p.passes/c.records+1)*c.oneOfEachBytes > chunkRoom
		if p.isLarger(passes[p.passes]) || sumsTooLarge || chunksTooLarge {
			return
		}
	}
}

// isLarger reports whether a pass needs more memory than the first, for which the plan is made.
func (p *planner) isLarger(pass Pass) bool {
	c := chunkingOf(pass.Fields)
	return c.fields > p.chunks.fields || c.nz > p.chunks.nz || pass.sumBytes() > p.sumBytes
}

// inflatedBytesPerCell is for all the passes that go together.
func (p *planner) inflatedBytesPerCell() int {
	return p.chunks.bytesPerCell * max(p.passes, p.chunks.records)
}

// chooseLevels gives a step enough chunks for all threads, as far as they fit.
func (p *planner) chooseLevels(blocks []domain.Box) {
	c := p.chunks
	if !c.compressed() {
		p.levels = field.MaxLevels
		return
	}
	bytesPerLevel := p.inflatedBytesPerCell() * blocks[0].Columns()
	furtherSums := (p.sumBytes - sumBytesPerColumn) * p.passes * blocks[0].Columns()
	chunksPerLevel := float64(p.passes*c.fields*len(blocks)) / float64(c.levels)
	levels := int(float64(p.threads*chunksPerThread) / chunksPerLevel)
	levels = min(max(levels, slabLevels), (p.target-furtherSums)/bytesPerLevel)
	levels = max(levels/slabLevels*slabLevels, slabLevels)
	if levels*bytesPerLevel > p.room/2 {
		levels = 1
	}
	p.levels = c.wholeChunks(levels)
	p.readAhead = p.levels < c.nz && 2*p.inflatedBytesPerCell()*p.levels*p.box.Columns() <= p.target-furtherSums
}

// chooseWindows fills each window with blocks up to the target, and cuts them into
// bands along the tiles and chunks of a variable.
func (p *planner) chooseWindows(blocks []domain.Box, v *field.Variable) {
	if p.chunks.compressed() && p.levels >= p.chunks.nz {
		// A window is then done in one step, and need only hold enough for all threads.
		enough := max(windowBytesPerThread, p.threads*max(slabBytesPerThread, chunksPerThread*p.chunks.largestBytes))
		p.target = min(p.target, enough)
	}
	used := p.target // The first block starts a window.
	for _, block := range blocks {
		inflated := block.Columns() * p.inflatedBytesPerCell() * min(p.levels, p.chunks.nz)
		mostColumns := block.Columns()
		if p.levels < p.chunks.nz {
			// The bands then keep their sums between steps. Layers double those sums.
			mostColumns = max(p.room-inflated, p.room/8) / (2 * p.sumBytes * p.passes)
		}
		for _, strip := range strips(block, max(mostColumns, bandColumns)) {
			cost := inflated + strip.Columns()*p.sumBytes*p.passes
			used += cost
			if used > p.target || strip != block {
				p.windows = append(p.windows, nil)
				used = cost
			}
			window := &p.windows[len(p.windows)-1]
			for _, part := range partition(strip, v, leastColumns) {
				*window = append(*window, strips(part, p.columnsInBand())...)
			}
		}
	}
}

// columnsInBand is larger for values that are not compressed, if that leaves enough bands for all threads. Each level
// of a band is then a system call, which costs more than the misses of the cache do.
func (p *planner) columnsInBand() int {
	const wideBand, bandsPerThread = 2 * bandColumns, 8
	if !p.chunks.compressed() && p.passes*p.box.Columns() >= bandsPerThread*p.threads*wideBand &&
		p.threads*(slabBytesPerThread+wideBand*p.sumBytes) <= p.target {
		return wideBand
	}
	return bandColumns
}

// strips cuts a box into strips of whole rows, with at most some columns in each if it can.
func strips(box domain.Box, columns int) (parts []domain.Box) {
	rows := max(1, columns/box.Nx())
	for j := box.J0; j < box.J1; j += rows {
		parts = append(parts, domain.Box{I0: box.I0, I1: box.I1, J0: j, J1: min(j+rows, box.J1)})
	}
	return parts
}

// partition cuts a box along the edges of a variable's tiles and chunks, into parts of at least about some columns.
// Every cut runs right across, so the parts cover the box once, however the tiles lie.
func partition(box domain.Box, v *field.Variable, columns int) (parts []domain.Box) {
	var xs, ys []int
	for tile, part := range v.Within(box) {
		xs, ys = append(xs, part.I0), append(ys, part.J0)
		chunk := tile.Array.Chunking()
		if chunk == nil {
			continue
		}
		for i := tile.I0; i < part.I1; i += tile.Length(chunk, field.X) {
			xs = append(xs, i)
		}
		for j := tile.J0; j < part.J1; j += tile.Length(chunk, field.Y) {
			ys = append(ys, j)
		}
	}
	xs = spacedCuts(xs, box.I0, box.I1, leastWidth)
	ys = spacedCuts(ys, box.J0, box.J1, columns/(xs[1]-xs[0]))
	for j := range len(ys) - 1 {
		for i := range len(xs) - 1 {
			parts = append(parts, domain.Box{I0: xs[i], I1: xs[i+1], J0: ys[j], J1: ys[j+1]})
		}
	}
	return parts
}

// spacedCuts returns first, then the cuts that lie at least a distance beyond the one before, and then last.
func spacedCuts(cuts []int, first, last, distance int) []int {
	slices.Sort(cuts)
	kept := []int{first}
	for _, cut := range cuts {
		if cut >= kept[len(kept)-1]+max(distance, 1) && cut < last {
			kept = append(kept, cut)
		}
	}
	return append(kept, last)
}
