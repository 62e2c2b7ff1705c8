//go:build mpi

package mpi

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// A world is this rank's connection to all ranks. It is not safe for concurrent use.
type world struct {
	ctx        context.Context
	calls      chan func() // work for the thread that starts MPI, which must also end it
	rank, size int

	outOfStep bool  // whether a rank has returned, or the ranks have made different sums
	failure   error // the error that every later call returns
}

// newWorld starts the thread that makes every MPI call. It does not start MPI.
func newWorld(ctx context.Context) *world {
	w := &world{ctx: ctx, calls: make(chan func())}
	go func() {
		runtime.LockOSThread()
		for f := range w.calls {
			f()
		}
	}()
	return w
}

func (w *world) Rank() int { return w.rank }
func (w *world) Size() int { return w.size }

func (w *world) SumIntegers(v []int64) error {
	if err := w.announce(summingIntegers, len(v)); err != nil {
		return err
	}
	return w.call(func() error { return sumIntegers(v) })
}

func (w *world) SumDoubleDoubles(v []mpp.DoubleDouble) error {
	if err := w.announce(summingPairs, len(v)); err != nil {
		return err
	}
	return w.call(func() error { return sumPairs(v, w.rank, w.size) })
}

// An action is what a rank is about to do.
type action int64

const (
	summingIntegers action = iota
	summingPairs
	leaving
)

// announce tells the other ranks what this one is about to do. It returns nil only if
// all ranks are about to make the same kind of sum, of the same length.
func (w *world) announce(next action, length int) error {
	if w.outOfStep {
		return mpp.ErrAborted
	}
	// One reduction finds the highest action, and both extremes of a number that identifies the sum.
	id := int64(2*length) + int64(next)
	maxima := []int64{int64(next), id, -id}
	if err := w.call(func() error { return maxIntegers(maxima) }); err != nil {
		return err
	}
	if action(maxima[0]) == leaving {
		w.outOfStep = true
		return mpp.ErrAborted
	}
	if highestID, lowestID := maxima[1], -maxima[2]; highestID != lowestID {
		w.outOfStep = true
		return errors.New("mpi: the ranks are not making the same sum; give them all the same command and files")
	}
	return nil
}

// interruptWait is how long an interrupted rank waits for the others. It leaves time to
// clean up in the second between mpirun's SIGTERM and its SIGKILL.
const interruptWait = 400 * time.Millisecond

// call runs f on MPI's thread. After one call has failed, every later call returns that error.
func (w *world) call(f func() error) error {
	if w.failure != nil {
		return w.failure
	}
	done := make(chan error, 1)
	w.calls <- func() { done <- f() }
	select {
	case w.failure = <-done:
	case <-w.ctx.Done():
		select {
		case w.failure = <-done:
		case <-time.After(interruptWait):
			w.failure = w.ctx.Err()
		}
	}
	return w.failure
}
