package sweep

import (
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
)

// A threadGroup is the threads that work on one window, and share its chunks.
type threadGroup struct {
	readers []field.Reader // one for each thread
	cache   *store.Cache
	report  func(passes float64)
}

// runWindow takes the bands of a window from top to bottom in steps. A step first inflates the
// chunks that its levels need, and then lets every band go through those levels.
func (g threadGroup) runWindow(
	ctx context.Context, passes []Pass, window []domain.Box, plan schedule, progressPerColumn float64,
) error {
	var progress float64
	for _, box := range window {
		progress += float64(len(passes)*box.Columns()) * progressPerColumn
	}
	tasks := tasksOf(passes, window)
	if len(tasks) == 0 {
		g.report(progress)
	}
	allLevels := 0
	for _, t := range tasks {
		allLevels += t.depth
	}
	var needed []store.Chunk // by the step that comes next
	for k0 := 0; len(tasks) > 0; k0 += plan.levels {
		k1 := k0 + plan.levels
		if k0 == 0 || !plan.readAhead {
			needed = chunksFor(tasks, k0, k1)
			missing := g.cache.Hold(needed)
			load := func(thread, n int) error { return g.readers[thread].Store.Load(missing[n]) }
			if err := parallel.For(ctx, len(g.readers), len(missing), load); err != nil {
				return err
			}
		}

		// The next step's chunks are inflated meanwhile. The shorter work comes last, and evens out the threads.
		var ahead []store.Chunk
		if plan.readAhead {
			next := chunksFor(tasks, k1, k1+plan.levels)
			ahead, needed = g.cache.Hold(append(needed, next...)), next
		}
		work := func(thread, n int) error {
			if n < len(ahead) {
				return g.readers[thread].Store.Load(ahead[n])
			}
			t := &tasks[n-len(ahead)]
			end := min(k1, t.depth)
			defer g.report(progress * float64(end-k0) / float64(allLevels))
			return t.advance(ctx, &g.readers[thread], k0, end)
		}
		if err := parallel.For(ctx, len(g.readers), len(ahead)+len(tasks), work); err != nil {
			return err
		}
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.band == nil })
	}
	return nil
}

// tasksOf returns the tasks of a window, less those that are all land.
func tasksOf(passes []Pass, window []domain.Box) (tasks []task) {
	for n := range passes {
		for _, box := range window {
			if depth := passes[n].Depth(box); depth > 0 {
				tasks = append(tasks, task{pass: &passes[n], box: box, depth: depth})
			}
		}
	}
	return tasks
}

// A task is one pass over one band.
type task struct {
	pass  *Pass
	box   domain.Box
	depth int
	band  Band // nil before the first level, and after the last
}

// chunksFor lists the compressed chunks that levels k0 to k1 of the tasks lie in.
func chunksFor(tasks []task, k0, k1 int) (chunks []store.Chunk) {
	for _, t := range tasks {
		for _, f := range t.pass.Fields {
			if !f.Present() || k0 >= min(t.depth, f.Var.Grid.Nz) {
				continue
			}
			for tile, part := range f.Var.Within(t.box) {
				selection := tile.Selection(f.Record, part, part, k0, min(k1, t.depth, f.Var.Grid.Nz))
				chunks = slices.AppendSeq(chunks, tile.Array.Granules(selection))
			}
		}
	}
	return chunks
}

// advance takes the task through levels k0 to k1.
func (t *task) advance(ctx context.Context, r *field.Reader, k0, k1 int) error {
	if k0 == 0 {
		band, err := t.pass.Begin(r, t.box)
		if err != nil {
			return err
		}
		t.band = band
	}
	for k := k0; k < k1; {
		if err := ctx.Err(); err != nil {
			return err
		}
		end := min(k1, (k/slabLevels+1)*slabLevels)
		if err := t.band.Add(r, k, end); err != nil {
			return err
		}
		k = end
	}
	if k1 < t.depth {
		return nil
	}
	band := t.band
	t.band = nil
	return band.End(r)
}
