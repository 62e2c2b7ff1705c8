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
			defer w.leave()
			errs[i] = body(&w.ranks[i])
		})
	}
	wg.Wait()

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

// A world is where goroutine ranks meet. The last to arrive adds for all.
type world struct {
	ranks []rank

	mu      sync.Mutex
	changed sync.Cond
	waiting int   // ranks that have arrived at the current sum
	round   int   // sums completed
	outcome error // of the last completed sum
	left    bool  // a rank has returned
}

type rank struct {
	world    *world
	number   int
	integers []int64
	pairs    []DoubleDouble
}

func (r *rank) Rank() int { return r.number }
func (r *rank) Size() int { return len(r.world.ranks) }

func (r *rank) SumIntegers(v []int64) error {
	r.integers, r.pairs = v, nil
	return r.world.meet()
}

func (r *rank) SumDoubleDoubles(v []DoubleDouble) error {
	r.integers, r.pairs = nil, v
	return r.world.meet()
}

func (w *world) leave() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.left = true
	w.changed.Broadcast()
}

func (w *world) meet() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.left {
		return ErrAborted
	}
	round := w.round
	if w.waiting++; w.waiting == len(w.ranks) {
		w.outcome = w.reduce()
		w.waiting = 0
		w.round++
		w.changed.Broadcast()
	}
	for w.round == round {
		if w.left {
			return ErrAborted
		}
		w.changed.Wait()
	}
	return w.outcome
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
