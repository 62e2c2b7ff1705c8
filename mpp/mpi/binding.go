//go:build mpi

//nolint:misspell // MPI's names are its own
package mpi

/*
#cgo pkg-config: ompi-c
#include <mpi.h>
#include <stdint.h>
#include <time.h>

// ours is a copy of MPI_COMM_WORLD, whose collectives and error handler are the model's.
static MPI_Comm ours;

static int start(int *rank, int *size) {
	int provided, code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (!code && provided < MPI_THREAD_SERIALIZED) code = MPI_ERR_UNSUPPORTED_OPERATION;
	if (!code) code = MPI_Comm_dup(MPI_COMM_WORLD, &ours);
	if (!code) code = MPI_Comm_set_errhandler(ours, MPI_ERRORS_RETURN);
	if (!code) code = MPI_Comm_rank(ours, rank);
	if (!code) code = MPI_Comm_size(ours, size);
	return code;
}

// largest is where ranks wait for one another. A blocking call would spin on a
// core that a busy rank could use.
static int largest(int64_t *v, int n) {
	MPI_Request request;
	int done = 0, code = MPI_Iallreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, MPI_MAX, ours, &request);
	for (double since = MPI_Wtime(); !code && !(code = MPI_Test(&request, &done, MPI_STATUS_IGNORE)) && !done;)
		if (MPI_Wtime() - since > 200e-6) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
	return code;
}

static int sum_integers(int64_t *v, int n) { return MPI_Allreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, MPI_SUM, ours); }

static int gather(void *mine, void *all, int n) { return MPI_Gather(mine, n, MPI_DOUBLE, all, n, MPI_DOUBLE, 0, ours); }
static int broadcast(void *v, int n) { return MPI_Bcast(v, n, MPI_DOUBLE, 0, ours); }
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

const (
	mostAtOnce   = 1 << 24 // integers in a sum, so that their bytes are within a C int
	mostGathered = 1 << 16 // double-doubles that rank 0 holds for the others
)

// errFailed is a failure of MPI itself, which the other ranks cannot be told of.
var errFailed = errors.New("MPI failed")

func status(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var n C.int
	C.MPI_Error_string(code, &text[0], &n)
	return fmt.Errorf("%w: %s", errFailed, C.GoStringN(&text[0], n))
}

// initialised stays true after MPI has ended. Any thread may ask.
func initialised() bool {
	var flag C.int
	C.MPI_Initialized(&flag)
	return flag != 0
}

func start() (rank, size int, err error) {
	var r, n C.int
	err = status(C.start(&r, &n))
	return int(r), int(n), err
}

func finalise() error { return status(C.MPI_Finalize()) }

func largest(v []int64) error { return status(C.largest((*C.int64_t)(&v[0]), C.int(len(v)))) }

func sumIntegers(v []int64) error {
	for piece := range slices.Chunk(v, mostAtOnce) {
		if err := status(C.sum_integers((*C.int64_t)(&piece[0]), C.int(len(piece)))); err != nil {
			return err
		}
	}
	return nil
}

// sumPairs adds on rank 0, in rank order. MPI_Reduce keeps the order but picks
// the grouping, which would make the last bits depend on the library and network.
func sumPairs(v []mpp.DoubleDouble, rank, size int) error {
	for piece := range slices.Chunk(v, max(1, mostGathered/size)) {
		var all []mpp.DoubleDouble
		if rank == 0 {
			all = make([]mpp.DoubleDouble, size*len(piece))
		}
		mine, doubles := unsafe.Pointer(&piece[0]), C.int(2*len(piece))
		if err := status(C.gather(mine, unsafe.Pointer(unsafe.SliceData(all)), doubles)); err != nil {
			return err
		}
		for n := len(piece); n < len(all); n++ {
			piece[n%len(piece)] = piece[n%len(piece)].Add(all[n])
		}
		if err := status(C.broadcast(mine, doubles)); err != nil {
			return err
		}
	}
	return nil
}
