package sweep

import (
	"cmp"
	"context"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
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
	caches  []store.Cache  // one for each thread
	plane   []float64
}

// New returns a sweeper that works on up to some threads, within the room that an account
// has left. The ranks of comm share the work. Each must run the same passes, and is given
// its part of them. All get the same error.
func New(comm mpp.Comm, threads int, account *memory.Account) *Sweeper {
	threads = max(threads, 1)
	return &Sweeper{
		comm: comm, memory: account, readers: make([]field.Reader, threads), caches: make([]store.Cache, threads),
	}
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
		together, runWindows := passes[:plan.passes], s.runTogether
		if plan.isApart {
			runWindows = s.runApart
		}
		err := runWindows(ctx, together, plan, progressEach/float64(box.Columns()))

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

// runTogether takes the windows of a plan in turn, each on all threads.
func (s *Sweeper) runTogether(ctx context.Context, passes []Pass, plan schedule, progressPerColumn float64) error {
	all := s.group(0, plan.threads)
	clear(s.caches[1:]) // The plan has not counted on their memory.
	for _, window := range plan.windows {
		if err := all.runWindow(ctx, passes, window, plan, progressPerColumn); err != nil {
			return err
		}
	}
	return nil
}

// group makes some consecutive threads share the cache of the first.
func (s *Sweeper) group(first, threads int) threadGroup {
	g := threadGroup{readers: s.readers[first : first+threads], cache: &s.caches[first], report: s.report}
	for n := range g.readers {
		g.readers[n].Store.Cache = g.cache
	}
	return g
}
