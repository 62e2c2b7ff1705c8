package sweep

import (
	"cmp"
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// slabLevels is the most levels that a band is given at once.
const slabLevels = 4

// A Sweeper runs passes. Its memory does not grow with the number of records
// or levels, unless a chunk does. It is not safe for concurrent use.
type Sweeper struct {
	// InOrder makes the whole box one band, so that the cells come in array order.
	InOrder bool
	// Progress may be nil. It is told of each fraction of a pass that has been done.
	Progress func(passes float64)

	comm    mpp.Comm
	memory  *memory.Account
	readers []field.Reader // one for each thread
	cache   store.Cache
	plane   []float64
}

// New returns a sweeper that works on up to some threads, within the room that an account
// has left. The ranks of comm share the work. Each must run the same passes, and is given
// its part of them. All get the same error.
func New(comm mpp.Comm, threads int, account *memory.Account) *Sweeper {
	s := &Sweeper{comm: comm, memory: account, readers: make([]field.Reader, max(threads, 1))}
	for n := range s.readers {
		s.readers[n].Store.Cache = &s.cache
	}
	return s
}

// Run runs the passes over a box.
func (s *Sweeper) Run(ctx context.Context, box domain.Box, passes ...Pass) error {
	if s.comm.Size() > 1 {
		return s.runOwnShares(ctx, box, passes)
	}
	return s.runAlone(ctx, box, passes, 1)
}

func (s *Sweeper) report(passes float64) {
	if s.Progress != nil {
		s.Progress(passes)
	}
}

// runAlone runs the whole of the passes on this rank. Each adds some progress.
func (s *Sweeper) runAlone(ctx context.Context, box domain.Box, passes []Pass, progressEach float64) error {
	for len(passes) > 0 {
		chunks := chunkingOf(passes[0].Fields)
		if err := chunks.checkRoom(s.memory); err != nil {
			return err
		}
		plan := newSchedule(box, passes, chunks, len(s.readers), s.memory.Room(), s.InOrder)
		together := passes[:plan.passes]
		err := s.runWindows(ctx, together, plan, progressEach/float64(box.Columns()))

		var fields []field.Field
		for _, pass := range together {
			fields = append(fields, pass.Fields...)
		}
		// A change to a file explains any other fault, so it is reported first.
		if err := cmp.Or(field.CheckUnchanged(box, fields, plan.threads), err); err != nil {
			return err
		}
		passes = passes[plan.passes:]
	}
	return nil
}

func (s *Sweeper) runWindows(ctx context.Context, passes []Pass, plan schedule, progressPerColumn float64) error {
	next := tasksOf(passes, plan.windows[0])
	for n, window := range plan.windows {
		tasks := next
		next = nil
		if n+1 < len(plan.windows) {
			next = tasksOf(passes, plan.windows[n+1])
		}
		var progress float64
		for _, box := range window {
			progress += float64(len(passes)*box.Columns()) * progressPerColumn
		}
		if err := s.runTasks(ctx, tasks, next, plan, progress); err != nil {
			return err
		}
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

// runTasks takes some bands from top to bottom in steps. A step first inflates the
// chunks that its levels need, and then lets every band go through those levels.
// The next tasks are those of the next window.
func (s *Sweeper) runTasks(ctx context.Context, tasks, next []task, plan schedule, progress float64) error {
	if len(tasks) == 0 {
		s.report(progress)
	}
	allLevels := 0
	for _, t := range tasks {
		allLevels += t.depth
	}
	for k0 := 0; len(tasks) > 0; k0 += plan.levels {
		k1 := k0 + plan.levels
		needed := chunksFor(tasks, k0, k1)
		missing := s.cache.Hold(needed)
		load := func(thread, n int) error { return s.readers[thread].Store.Load(missing[n]) }
		if err := parallel.For(ctx, plan.threads, len(missing), load); err != nil {
			return err
		}

		// The next step's chunks are inflated meanwhile. The shorter work comes last, and evens out the threads.
		var ahead []store.Chunk
		firstTask := 0
		if plan.readAhead {
			ahead = s.cache.Hold(append(needed, chunksFor(tasks, k1, k1+plan.levels)...))
			firstTask = len(ahead)
		} else if plan.windowAhead {
			ahead = s.cache.Hold(append(needed, chunksFor(next, 0, plan.levels)...))
		}
		work := func(thread, n int) error {
			if n < firstTask {
				return s.readers[thread].Store.Load(ahead[n])
			}
			if n >= firstTask+len(tasks) {
				return s.readers[thread].Store.Load(ahead[n-len(tasks)])
			}
			t := &tasks[n-firstTask]
			end := min(k1, t.depth)
			defer s.report(progress * float64(end-k0) / float64(allLevels))
			return t.advance(ctx, &s.readers[thread], k0, end)
		}
		if err := parallel.For(ctx, plan.threads, len(ahead)+len(tasks), work); err != nil {
			return err
		}
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.band == nil })
	}
	return nil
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
