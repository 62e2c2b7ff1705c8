package mpi

import "errors"

// ErrFailed is a failure of MPI itself, which the other ranks cannot be told of.
var ErrFailed = errors.New("MPI failed")

// ErrNotStarted is the end of the context while MPI is starting. A launcher sends
// its signal when any rank cannot start, so no user need have interrupted.
var ErrNotStarted = errors.New("stopped by a signal before MPI had started; unless you sent it, MPI could not start, and mpirun without -q says why")
