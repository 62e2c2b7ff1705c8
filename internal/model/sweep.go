package model

import (
	"cmp"
	"context"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/sys/memory"
	"github.com/hsbdiag/hsbdiag/internal/sys/parallel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A Pass is one visit to every wet column of some fields.
type Pass struct {
	// Fields lists what the bands will read, so that compressed chunks can be
	// inflated beforehand, each once and on all threads.
	Fields []Field
	// Depth returns how many levels of a box are wanted. Land is not read.
	Depth func(domain.Box) int
	// Begin starts on a band. Bands are begun and run concurrently.
	Begin func(r *Reader, box domain.Box) (Band, error)
}

// A Band takes the levels of a box, top to bottom and a few at a time.
type Band interface {
	Add(r *Reader, k0, k1 int) error
	End(r *Reader) error
}

// slabLevels is the most levels that a band is given at once.
const slabLevels = 4

// A Sweeper runs passes. Its memory does not grow with the number of records
// or levels, unless a chunk does. It is not safe for concurrent use.
type Sweeper struct {
	// InOrder makes the whole box one band, so that cells come in array order.
	InOrder bool
	// Progress, if set, is told of each share of a pass that has been done.
	Progress func(passes float64)
	// Comm joins the ranks that share the work. Each must run the same passes, and
	// is given its part of them; all get the same error.
	Comm mpp.Comm

	readers []Reader
	cache   store.Cache
	plane   []float64
}

// NewSweeper returns a sweeper that works alone, on up to the given number of threads.
func NewSweeper(threads int) *Sweeper {
	s := &Sweeper{Comm: mpp.Single{}, readers: make([]Reader, max(threads, 1))}
	for i := range s.readers {
		s.readers[i].file.Cache = &s.cache
	}
	return s
}

// Run runs the passes over a box.
func (s *Sweeper) Run(ctx context.Context, box domain.Box, passes ...Pass) error {
	if s.Comm.Size() > 1 {
		return s.runShare(ctx, box, passes)
	}
	return s.runAlone(ctx, box, passes, 1)
}

// runAlone runs all of the passes, each of which counts for some progress.
func (s *Sweeper) runAlone(ctx context.Context, box domain.Box, passes []Pass, worth float64) error {
	for len(passes) > 0 {
		if err := shapeOf(passes[0].Fields).checkRoom(); err != nil {
			return err
		}
		sched := newSchedule(box, passes, len(s.readers), memory.Room(), s.InOrder)
		var err error
		for n := 0; n < len(sched.windows) && err == nil; n++ {
			err = s.runWindow(ctx, worth/float64(box.Columns()), sched.windows[n], passes[:sched.passes], sched)
		}
		var fields []Field
		for _, p := range passes[:sched.passes] {
			fields = append(fields, p.Fields...)
		}
		// A change to a file explains any other fault.
		if err := cmp.Or(checkUnchanged(box, fields), err); err != nil {
			return err
		}
		passes = passes[sched.passes:]
	}
	return nil
}

// A task is one pass over one band.
type task struct {
	pass  *Pass
	box   domain.Box
	depth int
	band  Band
}

// runWindow takes some bands from top to bottom in steps. A step first inflates
// the chunks that its levels need, and then lets every band go through them.
func (s *Sweeper) runWindow(ctx context.Context, perColumn float64, bands []domain.Box, passes []Pass, sched schedule) error {
	var tasks []task
	var work, share float64
	for p := range passes {
		for _, box := range bands {
			share += float64(box.Columns()) * perColumn
			if depth := passes[p].Depth(box); depth > 0 {
				tasks, work = append(tasks, task{pass: &passes[p], box: box, depth: depth}), work+float64(depth)
			}
		}
	}
	report := func(done float64) {
		if s.Progress != nil {
			s.Progress(done)
		}
	}
	if len(tasks) == 0 {
		report(share)
	}
	levels := sched.levels
	for k0 := 0; len(tasks) > 0; k0 += levels {
		needed := chunksFor(tasks, k0, k0+levels)
		missing := s.cache.Hold(needed)
		if err := parallel.For(ctx, sched.threads, len(missing), func(thread, n int) error {
			return s.readers[thread].file.Load(missing[n])
		}); err != nil {
			return err
		}
		// Inflating the next step's chunks first leaves the short tasks to even out the threads.
		var ahead []store.Chunk
		if sched.readAhead {
			ahead = s.cache.Hold(append(needed, chunksFor(tasks, k0+levels, k0+2*levels)...))
		}
		if err := parallel.For(ctx, sched.threads, len(ahead)+len(tasks), func(thread, n int) error {
			if n < len(ahead) {
				return s.readers[thread].file.Load(ahead[n])
			}
			t := &tasks[n-len(ahead)]
			defer report(share * float64(min(levels, t.depth-k0)) / work)
			return t.advance(ctx, &s.readers[thread], k0, min(k0+levels, t.depth))
		}); err != nil {
			return err
		}
		tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.band == nil })
	}
	return nil
}

func chunksFor(tasks []task, k0, k1 int) (chunks []store.Chunk) {
	for _, t := range tasks {
		for _, f := range t.pass.Fields {
			if !f.Present() || !f.v.deep() && k0 > 0 || k0 >= t.depth {
				continue
			}
			for tile, part := range f.v.within(t.box) {
				chunks = slices.AppendSeq(chunks, tile.array.Granules(tile.selection(f.record, part, part, k0, min(k1, t.depth))))
			}
		}
	}
	return chunks
}

func (t *task) advance(ctx context.Context, r *Reader, k0, k1 int) (err error) {
	if k0 == 0 {
		if t.band, err = t.pass.Begin(r, t.box); err != nil {
			return err
		}
	}
	for k := k0; k < k1 && err == nil; {
		end := min(k1, (k/slabLevels+1)*slabLevels)
		if err = ctx.Err(); err == nil {
			err = t.band.Add(r, k, end)
		}
		k = end
	}
	if err == nil && k1 == t.depth {
		err, t.band = t.band.End(r), nil
	}
	return err
}

// Slabs is a [Band] that needs nothing kept between slabs.
type Slabs func(r *Reader, k0, k1 int) error

// Add calls f.
func (f Slabs) Add(r *Reader, k0, k1 int) error { return f(r, k0, k1) }

// End does nothing.
func (Slabs) End(*Reader) error { return nil }
