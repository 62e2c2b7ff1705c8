// Package mpi runs ranks that are MPI processes, behind the same
// [github.com/hsbdiag/hsbdiag/mpp.Comm] as ranks that are goroutines, and with the
// same bits in every sum. A model gives that Comm to its budget.
//
// Its one function, Run, is there only with -tags mpi, which links to the library
// that pkg-config knows as ompi-c. Run starts and ends MPI. A model that does so
// itself, or uses only some of the ranks, has no need of this package: see the
// Ranks of [github.com/hsbdiag/hsbdiag/diag/hsb.Config].
package mpi
