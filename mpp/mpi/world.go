//go:build mpi

package mpi

import (
	"context"
	"errors"
	"time"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// A world is this rank's view of all. It is not safe for concurrent use.
type world struct {
	ctx        context.Context
	calls      chan func() // to the thread that started MPI, which must also end it
	rank, size int

	parted bool  // a rank has returned, or the ranks are out of step
	broken error // the failure that every later call returns
}

func (w *world) Rank() int { return w.rank }
func (w *world) Size() int { return w.size }

func (w *world) SumIntegers(v []int64) error {
	if err := w.meet(summingIntegers, len(v)); err != nil {
		return err
	}
	return w.call(func() error { return sumIntegers(v) })
}

func (w *world) SumDoubleDoubles(v []mpp.DoubleDouble) error {
	if err := w.meet(summingPairs, len(v)); err != nil {
		return err
	}
	return w.call(func() error { return sumPairs(v, w.rank, w.size) })
}

// What a rank is about to do.
const (
	summingIntegers = iota
	summingPairs
	leaving
)

// meet checks that all ranks are about to make the same sum.
func (w *world) meet(intent, length int) error {
	if w.parted {
		return mpp.ErrAborted
	}
	sum := int64(2*length + intent)
	v := []int64{int64(intent), sum, -sum}
	if err := w.call(func() error { return largest(v) }); err != nil {
		return err
	}
	switch w.parted = v[0] == leaving || v[1] != -v[2]; {
	case v[0] == leaving:
		return mpp.ErrAborted
	case w.parted:
		return errors.New("mpi: the ranks are not making the same sum; give them all the same command and files")
	}
	return nil
}

// grace is how long an interrupted rank waits for the others. It leaves time to
// tidy up in the second between mpirun's SIGTERM and its SIGKILL.
const grace = 400 * time.Millisecond

// call runs f on MPI's thread.
func (w *world) call(f func() error) error {
	if w.broken != nil {
		return w.broken
	}
	done := make(chan error, 1)
	w.calls <- func() { done <- f() }
	select {
	case w.broken = <-done:
	case <-w.ctx.Done():
		select {
		case w.broken = <-done:
		case <-time.After(grace):
			w.broken = w.ctx.Err()
		}
	}
	return w.broken
}
