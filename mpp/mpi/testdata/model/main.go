//go:build mpi

// Command model passes a halo round a ring with its own MPI calls, between sums.
// With an argument, it starts MPI itself.
package main

/*
#cgo !mpicc pkg-config: ompi-c
#include <mpi.h>

static void start(void) { MPI_Init(NULL, NULL); }

static int from_west(int mine, int rank, int size) {
	int east = (rank + 1) % size;
	int west = (rank + size - 1) % size;
	MPI_Sendrecv_replace(&mine, 1, MPI_INT, east, 0, west, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return mine;
}
*/
import "C"

import (
	"context"
	"fmt"
	"os"

	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/mpp/mpi"
)

func main() {
	if len(os.Args) > 1 {
		C.start()
	}
	var halos []int64
	body := func(c mpp.Comm) error {
		halos = make([]int64, c.Size())
		halos[c.Rank()] = int64(C.from_west(C.int(c.Rank()), C.int(c.Rank()), C.int(c.Size())))
		return c.SumIntegers(halos)
	}
	conclude := func(err error) int {
		if err != nil {
			fmt.Println(err)
			return 1
		}
		fmt.Println(halos)
		return 0
	}
	os.Exit(mpi.Run(context.Background(), body, conclude))
}
