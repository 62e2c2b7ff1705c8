//go:build mpi

//nolint:misspell // MPI's names are its own
package mpi

/*
#cgo pkg-config: ompi-c
#include <mpi.h>
#include <stdint.h>
#include <time.h>

extern void hsbAddDoubleDoubles(void *in, void *inout, int n);

static MPI_Datatype pair;
static MPI_Op ddpdd;

static void add_pairs(void *in, void *inout, int *n, MPI_Datatype *type) { hsbAddDoubleDoubles(in, inout, *n); }

static int start(int *rank, int *size) {
	int provided, code = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
	if (!code && provided < MPI_THREAD_FUNNELED) code = MPI_ERR_UNSUPPORTED_OPERATION;
	if (!code) code = MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	if (!code) code = MPI_Comm_rank(MPI_COMM_WORLD, rank);
	if (!code) code = MPI_Comm_size(MPI_COMM_WORLD, size);
	if (!code) code = MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
	if (!code) code = MPI_Type_commit(&pair);
	if (!code) code = MPI_Op_create(add_pairs, 0, &ddpdd); // not commutative, so in rank order
	return code;
}

// largest is where ranks wait for one another. A blocking call would spin on a
// core that a busy rank could use.
static int largest(int64_t *v, int n) {
	MPI_Request request;
	int done = 0, code = MPI_Iallreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD, &request);
	for (double since = MPI_Wtime(); !code && !(code = MPI_Test(&request, &done, MPI_STATUS_IGNORE)) && !done;)
		if (MPI_Wtime() - since > 200e-6) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
	return code;
}

static int sum_integers(int64_t *v, int n) { return MPI_Allreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD); }

// One rank holds the total first, so that all get the same bits.
static int sum_pairs(void *v, int n, int rank) {
	int code = MPI_Reduce(rank ? v : MPI_IN_PLACE, rank ? NULL : v, n, pair, ddpdd, 0, MPI_COMM_WORLD);
	return code ? code : MPI_Bcast(v, n, pair, 0, MPI_COMM_WORLD);
}
*/
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

// mostAtOnce keeps a count, and its bytes, within a C int.
const mostAtOnce = 1 << 24

func status(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var n C.int
	C.MPI_Error_string(code, &text[0], &n)
	return fmt.Errorf("%w: %s", ErrFailed, C.GoStringN(&text[0], n))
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

func sumPairs(v []mpp.DoubleDouble, rank int) error {
	for piece := range slices.Chunk(v, mostAtOnce) {
		if err := status(C.sum_pairs(unsafe.Pointer(&piece[0]), C.int(len(piece)), C.int(rank))); err != nil {
			return err
		}
	}
	return nil
}
