//go:build mpi

package main

import (
	"context"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/sys/launch"
	"github.com/hsbdiag/hsbdiag/mpp"
	"github.com/hsbdiag/hsbdiag/mpp/mpi"
)

// whyUnjoined says why the tasks of a launcher are not the ranks of one job, and gives the remedy.
func whyUnjoined() string {
	return "MPI does not join them; use the mpirun of this program's MPI (" + mpi.Library() + "), " +
		"or the srun --mpi=pmix or --mpi=pmi2 that suits it"
}

func startRanks(ctx context.Context, body func(mpp.Comm) error, conclude func(error) int) int {
	// In such a step Open MPI aborts, with the exit code of a failed check, even if there is one task.
	// Other libraries start each task by itself, or join the tasks through Slurm's own library.
	if launch.BareStep() && strings.HasPrefix(mpi.Library(), "Open MPI") {
		return startAlone(ctx, body, conclude)
	}
	return mpi.Run(ctx, body, conclude)
}
