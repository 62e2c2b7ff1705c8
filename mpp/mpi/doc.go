// Package mpi runs ranks that are MPI processes, behind the same
// [github.com/hsbdiag/hsbdiag/mpp.Comm] as ranks that are goroutines.
//
// Run is there only with -tags mpi, which links to the library that pkg-config
// knows as ompi-c.
package mpi
