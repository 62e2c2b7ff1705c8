//go:build mpi

package mpi

import "C"

import (
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// hsbAddDoubleDoubles is the MPI_Op. The lower ranks' terms are the first.
//
//export hsbAddDoubleDoubles
func hsbAddDoubleDoubles(in, inout unsafe.Pointer, n C.int) {
	totals := unsafe.Slice((*mpp.DoubleDouble)(inout), n)
	for i, lower := range unsafe.Slice((*mpp.DoubleDouble)(in), n) {
		totals[i] = lower.Add(totals[i])
	}
}
