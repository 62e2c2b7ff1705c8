package sweep

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// Where a grid is cut into many small tiles or chunks, the threads work apart. A block is a box of whole ones.
// A thread takes a block, inflates its chunks and sums them, for one record after another. So no thread waits for
// another, the values are still in a cache when they are summed, and a file is opened once for many records.

const (
	// With fewer blocks for each thread, too many threads would be idle while the last ones are done.
	leastBlocksPerThread, wantedBlocksPerThread = 8, 32
	// A block is not made smaller than this for the sake of more blocks.
	leastBlockColumns = 256
)

// planApart returns a schedule that has a window for each block, and reports whether that suits the passes.
func (p *planner) planApart(passes []Pass) (plan schedule, suits bool) {
	c := p.chunks
	columns := min(leastColumns, max(leastBlockColumns, p.box.Columns()/(p.threads*wantedBlocksPerThread)))
	blocks := partition(p.box, c.widest, columns)
	if len(blocks) < leastBlocksPerThread*p.threads {
		return plan, false
	}
	mostColumns := 0
	plan = schedule{isApart: true, threads: p.threads}
	for _, block := range blocks {
		mostColumns = max(mostColumns, block.Columns())
		plan.windows = append(plan.windows, strips(block, bandColumns))
	}
	fits := func(passes, levels int) bool {
		bytesPerColumn := c.bytesPerCell*max(passes, c.records)*levels + passes*p.sumBytes
		return p.threads*mostColumns*bytesPerColumn <= p.target
	}

	// A thread that holds all levels still has the chunks of a constant field when it comes to the next record.
	if allLevels := c.wholeChunks(c.nz); c.records == 1 && fits(1, allLevels) {
		plan.passes, plan.passesAtOnce, plan.levels = p.countLikePasses(passes), 1, allLevels
	} else {
		plan.passes, plan.passesAtOnce, plan.levels = p.passes, p.passes, c.wholeChunks(slabLevels)
	}
	return plan, fits(plan.passesAtOnce, plan.levels) && !cutsChunks(p.box, blocks, passes[:plan.passes])
}

// countLikePasses returns how many of the first passes may follow one another in a block. They need no more
// memory than the first, and have a record to a chunk.
func (p *planner) countLikePasses(passes []Pass) (count int) {
	for _, pass := range passes[:min(len(passes), waitingRecordsTogether)] {
		if c := chunkingOf(pass.Fields); p.isLarger(pass) || c.records > 1 || c.bytesPerCell > p.chunks.bytesPerCell {
			break
		}
		count++
	}
	return count
}

// cutsChunks reports whether a compressed chunk of some passes is needed in two of the blocks of a box.
func cutsChunks(box domain.Box, blocks []domain.Box, passes []Pass) bool {
	seen := map[*field.Variable]bool{}
	for _, pass := range passes {
		for _, f := range pass.Fields {
			startsInChunk := func(block domain.Box) bool { return startsWithinChunk(box, block, f.Var) }
			if f.Present() && !seen[f.Var] && slices.ContainsFunc(blocks, startsInChunk) {
				return true
			}
			seen[f.Var] = true
		}
	}
	return false
}

// startsWithinChunk reports whether the western or the southern edge of a block runs through a compressed chunk, and
// leaves a part of it elsewhere in a box.
func startsWithinChunk(box, block domain.Box, v *field.Variable) bool {
	for tile, part := range v.Within(block) {
		chunk, wanted := tile.Array.Granule(), tile.Owned.Intersect(box)
		if chunk == nil {
			continue
		}
		if part.I0 > wanted.I0 && (part.I0-tile.I0)%tile.Length(chunk, field.X) != 0 ||
			part.J0 > wanted.J0 && (part.J0-tile.J0)%tile.Length(chunk, field.Y) != 0 {
			return true
		}
	}
	return false
}

// runApart gives each window of a plan to one thread, which has a cache of its own. The user of a model that blew up
// wants to know when it did. So the error is that of the earliest pass, or of the earliest passes that go at once.
func (s *Sweeper) runApart(ctx context.Context, passes []Pass, plan schedule, progressPerColumn float64) error {
	alone := make([]threadGroup, plan.threads)
	for thread := range alone {
		alone[thread] = s.group(thread, 1)
	}
	var first firstFailure
	err := parallel.For(ctx, plan.threads, len(plan.windows), func(thread, window int) error {
		for n := 0; n < len(passes) && first.stillMatters(n, window); n += plan.passesAtOnce {
			some := passes[n:min(n+plan.passesAtOnce, len(passes))]
			first.note(n, window, alone[thread].runWindow(ctx, some, plan.windows[window], plan, progressPerColumn))
		}
		return nil
	})
	return cmp.Or(err, first.err)
}

// A firstFailure keeps the error of the earliest pass and, within that, of the earliest window. The zero value has
// none. It is safe for concurrent use.
type firstFailure struct {
	mu           sync.Mutex
	pass, window int
	err          error
}

// stillMatters reports whether a window of a pass comes before any that has failed.
func (f *firstFailure) stillMatters(pass, window int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.wouldKeep(pass, window)
}

// note takes the outcome of a window of a pass, which may be nil.
func (f *firstFailure) note(pass, window int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err != nil && f.wouldKeep(pass, window) {
		f.pass, f.window, f.err = pass, window, err
	}
}

func (f *firstFailure) wouldKeep(pass, window int) bool {
	return f.err == nil || pass < f.pass || pass == f.pass && window < f.window
}
