package sweep

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// Where a grid is cut into many small tiles or chunks, the threads work apart. Each takes a block of them, inflates
// its chunks and sums them, for one record after another. So no thread waits for another, the values are still in the
// core's cache when they are summed, and a file is opened once for many records.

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

	plan = schedule{passes: p.passes, apart: p.passes, threads: p.threads, levels: c.wholeChunks(slabLevels)}
	if c.records == 1 {
		plan.apart, plan.passes = 1, min(len(passes), waitingRecordsTogether)
		if larger := slices.IndexFunc(passes[:plan.passes], p.isLarger); larger >= 0 {
			plan.passes = larger
		}
	}
	bytesPerColumn := c.bytesPerCell*max(plan.apart, c.records)*plan.levels + plan.apart*p.sumBytes
	for _, block := range blocks {
		if p.threads*block.Columns()*bytesPerColumn > p.target {
			return plan, false
		}
		plan.windows = append(plan.windows, strips(block, bandColumns))
	}
	return plan, !cutsChunks(p.box, blocks, passes[:plan.passes])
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

// runApart gives each window of a plan to one thread, which has a cache of its own.
func (s *Sweeper) runApart(ctx context.Context, passes []Pass, plan schedule, progressPerColumn float64) error {
	alone := make([]threadGroup, plan.threads)
	for thread := range alone {
		alone[thread] = s.group(thread, 1)
	}
	return parallel.For(ctx, plan.threads, len(plan.windows), func(thread, n int) error {
		for some := range slices.Chunk(passes, plan.apart) {
			if err := alone[thread].runWindow(ctx, some, plan.windows[n], plan, progressPerColumn); err != nil {
				return err
			}
		}
		return nil
	})
}
