//go:build !mpi

package main

const whyApart = "this binary has no MPI; use hsbdiag-mpi (make build-mpi)"

var startRanks = startAlone
