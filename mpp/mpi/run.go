//go:build mpi

package mpi

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/launch"
	"github.com/hsbdiag/hsbdiag/internal/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var started atomic.Bool

// Run starts MPI, calls body as this process's rank, waits for the other ranks
// and ends MPI. A process can do that once.
//
// As with [mpp.Run], once a rank has returned, sums on the others fail with
// [mpp.ErrAborted] rather than hang. Rank 0 then calls conclude with the error of
// the lowest that failed by itself, which is named unless it is rank 0. Run returns
// that exit code on every rank, and on none sooner, as a launcher ends the job when
// any rank fails.
//
// If MPI fails, or soon after ctx ends, a rank stops waiting, since the others may
// be dead. It calls conclude itself and leaves MPI running, so the process should exit.
func Run(ctx context.Context, body func(mpp.Comm) error, conclude func(error) (code int)) int {
	if started.Swap(true) {
		return conclude(errors.New("mpi: a process can start MPI only once"))
	}
	setDefaults()
	w := &world{ctx: ctx, calls: make(chan func())}
	go func() {
		runtime.LockOSThread()
		for f := range w.calls {
			f()
		}
	}()
	if err := w.call(func() (err error) {
		w.rank, w.size, err = start()
		return err
	}); errors.Is(err, ErrFailed) {
		return conclude(err)
	} else if err != nil {
		return conclude(ErrNotStarted)
	}

	err := body(w)
	if !w.parted {
		_ = w.meet(leaving, 0) // which always ends the sums
	}
	// Every rank is on its way here, so sums are safe again.
	w.parted = false
	own := err
	if errors.Is(err, mpp.ErrAborted) {
		own = nil
	}
	agreed := team.Agree(w, team.Sign(w, own))
	if w.broken != nil {
		return conclude(cmp.Or(err, w.broken))
	}
	code := 0
	if w.rank == 0 {
		code = conclude(cmp.Or(agreed, err))
	}
	shared := []int64{int64(code)}
	if err = w.call(func() error { return largest(shared) }); err == nil {
		code, err = int(shared[0]), w.call(finalise)
	} else if w.rank > 0 {
		return conclude(err)
	}
	if errors.Is(err, ErrFailed) {
		return conclude(err)
	}
	return code
}

// setDefaults tunes the MPI library, wherever the user has not.
func setDefaults() {
	defaults := map[string]string{
		"OMPI_MCA_ess_singleton_isolated": "1", // a lone rank needs no daemon
		// These network libraries would replace Go's signal handlers.
		"IPATH_NO_BACKTRACE": "1", "HFI_NO_BACKTRACE": "1", "UCX_ERROR_SIGNALS": "",
	}
	if launch.OneNode() {
		defaults["OMPI_MCA_pml"] = "ob1" // the search for a fast network takes 0.2 s
	}
	for name, value := range defaults {
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // it fails only for a malformed name
		}
	}
}

// A world is this rank's view of all. It is not safe for concurrent use.
type world struct {
	ctx        context.Context
	calls      chan func() // to the one thread that may call MPI
	rank, size int

	parted bool  // a rank has returned, or the ranks are out of step
	broken error // why MPI can no longer be called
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
	return w.call(func() error { return sumPairs(v, w.rank) })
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
