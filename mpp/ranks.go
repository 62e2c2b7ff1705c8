package mpp

import (
	"errors"
	"fmt"
	"sync"
)

// ErrAborted is returned by a sum that cannot finish because another rank has
// stopped.
var ErrAborted = errors.New("mpp: another rank has stopped")

// Run calls body on n ranks, each a goroutine, and waits for them all. Once a
// rank has returned, sums on the others fail with [ErrAborted] rather than
// hang. Run returns the error of the lowest rank that failed by itself.
func Run(n int, body func(Comm) error) error {
	if n < 1 {
		return fmt.Errorf("mpp: cannot run %d ranks", n)
	}
	w := &world{ranks: make([]rank, n)}
	w.changed.L = &w.mu
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range w.ranks {
		w.ranks[i] = rank{world: w, number: i}
		wg.Go(func() {
			defer w.stop()
			errs[i] = body(&w.ranks[i])
		})
	}
	wg.Wait()
	return firstCause(errs)
}

// firstCause returns the first error that is not ErrAborted. If there is none, it
// returns an ErrAborted of the list, or nil.
func firstCause(errs []error) error {
	var aborted error
	for _, err := range errs {
		if errors.Is(err, ErrAborted) {
			aborted = err
		} else if err != nil {
			return err
		}
	}
	return aborted
}

// A world is the state that goroutine ranks share. The last rank to arrive at a sum
// does the addition for all of them.
type world struct {
	ranks []rank

	mu        sync.Mutex
	changed   sync.Cond
	arrived   int   // how many ranks have arrived at the current sum
	completed int   // how many sums have been completed
	lastErr   error // the outcome of the last completed sum
	stopped   bool  // whether any rank has returned
}

// A rank is one goroutine's Comm.
type rank struct {
	world  *world
	number int

	// These are the rank's terms of the current sum. At most one of them is set.
	integers []int64
	pairs    []DoubleDouble
}

func (r *rank) Rank() int { return r.number }
func (r *rank) Size() int { return len(r.world.ranks) }

func (r *rank) SumIntegers(v []int64) error {
	r.integers, r.pairs = v, nil
	return r.world.sum()
}

func (r *rank) SumDoubleDoubles(v []DoubleDouble) error {
	r.integers, r.pairs = nil, v
	return r.world.sum()
}

// stop records that a rank has returned, and wakes the ranks that wait for it.
func (w *world) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.changed.Broadcast()
}

// sum waits until every rank has arrived and the terms have been added.
func (w *world) sum() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return ErrAborted
	}
	completedBefore := w.completed
	w.arrived++
	if w.arrived == len(w.ranks) {
		w.lastErr = w.reduce()
		w.arrived = 0
		w.completed++
		w.changed.Broadcast()
	}
	for w.completed == completedBefore {
		if w.stopped {
			return ErrAborted
		}
		w.changed.Wait()
	}
	return w.lastErr
}

// reduce adds in rank order, so that a double-double total is repeatable.
func (w *world) reduce() error {
	root, others := &w.ranks[0], w.ranks[1:]
	for _, r := range others {
		if len(r.integers) != len(root.integers) || len(r.pairs) != len(root.pairs) {
			return fmt.Errorf("mpp: ranks 0 and %d are not making the same sum", r.number)
		}
		for i, v := range r.integers {
			root.integers[i] += v
		}
		for i, v := range r.pairs {
			root.pairs[i] = root.pairs[i].Add(v)
		}
	}
	for _, r := range others {
		copy(r.integers, root.integers)
		copy(r.pairs, root.pairs)
	}
	return nil
}
