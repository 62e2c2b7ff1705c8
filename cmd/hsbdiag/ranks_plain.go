//go:build !mpi

package main

// whyUnjoined says why the tasks of a launcher are not the ranks of one job, and gives the remedy.
func whyUnjoined() string { return "this binary has no MPI; use hsbdiag-mpi (make build-mpi)" }

var startRanks = startAlone
