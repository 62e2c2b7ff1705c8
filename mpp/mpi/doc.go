// Package mpi runs ranks that are MPI processes, behind the same
// [github.com/hsbdiag/hsbdiag/mpp.Comm] as ranks that are goroutines, and with the
// same bits in every sum. A model gives that Comm to its budget.
//
// Run starts and ends MPI. A model that does so itself, or uses only some of the
// ranks, has no need of this package: see the Ranks of
// [github.com/hsbdiag/hsbdiag/diag/hsb.Config].
//
// The functions are there only with the build tag mpi. By itself, that tag links to
// Open MPI, which pkg-config knows as ompi-c. For any library of MPI 3 or later, add
// the tag mpicc and make the library's wrapper the C compiler:
//
//	go build -tags mpi
//	CC=mpicc go build -tags mpi,mpicc
//
// Go's build cache does not see a change of mpi.h. So add -a when a wrapper of the
// same name has come to stand for another library.
package mpi
