package mpi

import "errors"

// ErrFailed is a failure of MPI itself, which the other ranks cannot be told of.
var ErrFailed = errors.New("MPI failed")
