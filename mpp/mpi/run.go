//go:build mpi

package mpi

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var started atomic.Bool

// errNotStarted is the end of the context while MPI is starting. A launcher sends
// its signal when any rank cannot start, so no user need have interrupted.
var errNotStarted = errors.New("stopped by a signal before MPI had started; unless you sent it, MPI could not start, and mpirun without -q says why")

// Run starts MPI, calls body as this process's rank, waits for the other ranks
// and ends MPI. A process can do that once.
//
// Between sums, body may call MPI itself through cgo, as to exchange halos, from
// one goroutine at a time. MPI_COMM_WORLD is left to it, and has the same ranks.
// Run cannot free a rank that waits in such a call for one that has returned.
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
	if started.Swap(true) || initialised() {
		return conclude(errors.New("mpi: MPI has been started already; leave that to one call of Run"))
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
	}); errors.Is(err, errFailed) {
		return conclude(err)
	} else if err != nil {
		return conclude(errNotStarted)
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
	if errors.Is(err, errFailed) {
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
