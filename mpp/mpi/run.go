//go:build mpi

package mpi

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

var started atomic.Bool

// errNotStarted reports that the context ended while MPI was starting. A launcher sends
// a signal when any rank cannot start, so the cause need not be a user's interrupt.
var errNotStarted = errors.New("stopped by a signal before MPI had started; " +
	"unless you sent it, MPI could not start, and the launcher says why if it is not told to be quiet")

// Run starts MPI, calls body as this process's rank, waits for the other ranks
// and ends MPI. A process can do that once.
//
// Between sums, body may call MPI itself through cgo, as to exchange halos, from
// one goroutine at a time. MPI_COMM_WORLD is left to it, and has the same ranks.
// Run cannot free a rank that waits in such a call for one that has returned.
//
// As with [mpp.Run], once a rank has returned, sums on the others fail with
// [mpp.ErrAborted] rather than hang. Rank 0 then calls conclude with the error of
// the lowest rank that failed by itself. The error names that rank, unless it is rank 0.
// Run returns the exit code from conclude on every rank. No rank returns before conclude
// has, because a launcher ends the job when any rank fails.
//
// If MPI fails, or soon after ctx ends, a rank stops waiting, since the others may
// be dead. It calls conclude itself and leaves MPI running, so the process should exit.
func Run(ctx context.Context, body func(mpp.Comm) error, conclude func(error) (code int)) int {
	if started.Swap(true) || initialised() {
		return conclude(errors.New("mpi: MPI has been started already; leave that to one call of Run"))
	}
	setDefaults()
	w := newWorld(ctx)
	err := w.call(func() (err error) {
		w.rank, w.size, err = start()
		return err
	})
	if errors.Is(err, errFailed) {
		return conclude(err)
	}
	if err != nil {
		return conclude(errNotStarted)
	}

	bodyErr := body(w)
	agreedErr := w.agreeOnError(bodyErr)
	if w.failure != nil {
		if errors.Is(bodyErr, mpp.ErrAborted) { // That says only that another rank has left, and not why.
			return conclude(w.failure)
		}
		return conclude(cmp.Or(bodyErr, w.failure))
	}
	code := 0
	if w.rank == 0 {
		code = conclude(cmp.Or(agreedErr, bodyErr))
	}
	return w.finish(code, conclude)
}

// agreeOnError waits until every rank has returned from its body, and returns the error
// of the lowest rank that failed by itself.
func (w *world) agreeOnError(bodyErr error) error {
	if !w.outOfStep {
		// This makes the other ranks' sums fail, so it always returns an error.
		_ = w.announce(leaving, 0)
	}
	// Every rank will arrive here, so sums are safe again.
	w.outOfStep = false
	if errors.Is(bodyErr, mpp.ErrAborted) {
		bodyErr = nil
	}
	return team.Agree(w, team.Sign(w, bodyErr))
}

// finish gives rank 0's exit code to every rank, ends MPI and returns that code.
// The other ranks pass a code of 0.
func (w *world) finish(code int, conclude func(error) int) int {
	shared := []int64{int64(code)}
	if err := w.call(func() error { return maxIntegers(shared) }); err != nil {
		// Rank 0 has concluded already, and does so again only if MPI itself failed.
		if w.rank > 0 || errors.Is(err, errFailed) {
			return conclude(err)
		}
		return code
	}
	if err := w.call(finalise); errors.Is(err, errFailed) {
		return conclude(err)
	}
	return int(shared[0])
}

// setDefaults tunes the MPI library. It keeps any setting that the user has made.
// A library ignores the settings of the others.
func setDefaults() {
	defaults := map[string]string{
		// A single rank needs no daemon.
		"OMPI_MCA_ess_singleton_isolated": "1",

		// These network libraries would replace Go's signal handlers.
		"IPATH_NO_BACKTRACE": "1",
		"HFI_NO_BACKTRACE":   "1",
	}
	// UCX would replace them too. But if it was loaded with the program, as under MPICH, Go's handlers came
	// after its own. It would then only warn of an unused setting, on the standard output among the results.
	if !ucxIsLoaded() {
		defaults["UCX_ERROR_SIGNALS"] = ""
	}
	if launch.OneNode() {
		defaults["OMPI_MCA_pml"] = "ob1" // This skips the search for a fast network, which takes 0.2 s.
	}
	for name, value := range defaults {
		if _, set := os.LookupEnv(name); !set {
			_ = os.Setenv(name, value) // Setenv fails only for a malformed name.
		}
	}
}

func ucxIsLoaded() bool {
	libraries, _ := os.ReadFile("/proc/self/maps") // UCX runs only on Linux, which has this file.
	return bytes.Contains(libraries, []byte("/libucs"))
}
