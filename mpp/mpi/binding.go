//go:build mpi

//nolint:misspell // MPI's names have American spelling.
package mpi

/*
#cgo !mpicc pkg-config: ompi-c
#include <mpi.h>
#include <stdint.h>
#include <time.h>

// comm is a private copy of MPI_COMM_WORLD. The collectives and the error handler
// of MPI_COMM_WORLD itself belong to the model.
static MPI_Comm comm;

static int start(int *rank, int *size) {
	int provided;
	int code = MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &provided);
	if (code) return code;
	if (provided < MPI_THREAD_SERIALIZED) return MPI_ERR_UNSUPPORTED_OPERATION;
	code = MPI_Comm_dup(MPI_COMM_WORLD, &comm);
	if (code) return code;
	code = MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
	if (code) return code;
	code = MPI_Comm_rank(comm, rank);
	if (code) return code;
	return MPI_Comm_size(comm, size);
}

// reduce_sleeping combines v over the ranks. A blocking call would spin on a core that
// a busy rank could use, so this one sleeps between tests once it has waited for a while.
static int reduce_sleeping(int64_t *v, int n, MPI_Op op) {
	const double spin_time = 200e-6; // [s]
	const struct timespec pause = {.tv_nsec = 100000};
	MPI_Request request;
	int code = MPI_Iallreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, op, comm, &request);
	if (code) return code;
	double began = MPI_Wtime();
	for (;;) {
		int done = 0;
		code = MPI_Test(&request, &done, MPI_STATUS_IGNORE);
		if (code || done) return code;
		if (MPI_Wtime() - began > spin_time) nanosleep(&pause, NULL);
	}
}

static int max_integers(int64_t *v, int n) {
	return reduce_sleeping(v, n, MPI_MAX);
}

// sum_integers sleeps only in a short sum. A long one moves in many pieces, and a sleep would hold up each.
static int sum_integers(int64_t *v, int n) {
	if (n <= 4096) return reduce_sleeping(v, n, MPI_SUM);
	return MPI_Allreduce(MPI_IN_PLACE, v, n, MPI_INT64_T, MPI_SUM, comm);
}

static int gather(void *mine, void *all, int n) {
	return MPI_Gather(mine, n, MPI_DOUBLE, all, n, MPI_DOUBLE, 0, comm);
}

static int broadcast(void *v, int n) {
	return MPI_Bcast(v, n, MPI_DOUBLE, 0, comm);
}
*/
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/mpp"
)

const (
	// maxSummed limits the integers of one reduction, so that their size in bytes fits a C int.
	maxSummed = 1 << 24
	// maxGathered limits the double-doubles that rank 0 holds for all ranks at one time.
	maxGathered = 1 << 16
)

// errFailed is a failure of MPI itself. The other ranks cannot be told of it.
var errFailed = errors.New("MPI failed")

// errorOf turns an MPI return code into an error, which is nil for success.
func errorOf(code C.int) error {
	if code == C.MPI_SUCCESS {
		return nil
	}
	var text [C.MPI_MAX_ERROR_STRING]C.char
	var n C.int
	C.MPI_Error_string(code, &text[0], &n)
	return fmt.Errorf("%w: %s", errFailed, C.GoStringN(&text[0], n))
}

// Library returns the name and version of the MPI library that the program runs with, in
// that library's own words, as in "Open MPI v4.1.4". It does not start MPI.
func Library() string {
	var text [C.MPI_MAX_LIBRARY_VERSION_STRING]C.char
	var n C.int
	C.MPI_Get_library_version(&text[0], &n)
	// Details of the build follow a comma, or the first line.
	line, _, _ := strings.Cut(C.GoString(&text[0]), "\n")
	name, _, _ := strings.Cut(line, ",")
	return strings.Join(strings.Fields(name), " ")
}

// initialised reports whether MPI has been started. It stays true after MPI has ended.
// Any thread may call it.
func initialised() bool {
	var flag C.int
	C.MPI_Initialized(&flag)
	return flag != 0
}

func start() (rank, size int, err error) {
	var cRank, cSize C.int
	err = errorOf(C.start(&cRank, &cSize))
	return int(cRank), int(cSize), err
}

func finalise() error { return errorOf(C.MPI_Finalize()) }

// maxIntegers replaces v, on every rank, with its maximum over the ranks.
func maxIntegers(v []int64) error {
	return errorOf(C.max_integers((*C.int64_t)(&v[0]), C.int(len(v))))
}

func sumIntegers(v []int64) error {
	for piece := range slices.Chunk(v, maxSummed) {
		if err := errorOf(C.sum_integers((*C.int64_t)(&piece[0]), C.int(len(piece)))); err != nil {
			return err
		}
	}
	return nil
}

// sumPairs adds on rank 0, in rank order. MPI_Reduce keeps the order but picks
// the grouping, which would make the last bits depend on the library and network.
func sumPairs(v []mpp.DoubleDouble, rank, size int) error {
	for piece := range slices.Chunk(v, max(1, maxGathered/size)) {
		var all []mpp.DoubleDouble
		if rank == 0 {
			all = make([]mpp.DoubleDouble, size*len(piece))
		}
		mine := unsafe.Pointer(&piece[0])
		doubles := C.int(2 * len(piece))
		if err := errorOf(C.gather(mine, unsafe.Pointer(unsafe.SliceData(all)), doubles)); err != nil {
			return err
		}
		for n := len(piece); n < len(all); n++ {
			i := n % len(piece)
			piece[i] = piece[i].Add(all[n])
		}
		if err := errorOf(C.broadcast(mine, doubles)); err != nil {
			return err
		}
	}
	return nil
}
