// Package launch tells from the environment how a process was started.
package launch

import (
	"os"
	"slices"
	"strconv"
	"strings"
)

// A Task is one of the processes that a launcher has started together.
type Task struct{ Rank, Size int }

// Launchers that are started by another come first. Slurm sets the size of a
// step only under srun, and not in a batch script.
var launchers = []struct{ size, rank string }{
	{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"}, // Open MPI
	{"PMI_SIZE", "PMI_RANK"},                         // MPICH, Intel MPI
	{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},
}

// Find returns this process's place. With no launcher it is the one task.
func Find() Task {
	for _, l := range launchers {
		if size, err := strconv.Atoi(os.Getenv(l.size)); err == nil && size > 0 {
			rank, _ := strconv.Atoi(os.Getenv(l.rank))
			return Task{rank, size}
		}
	}
	// PMIx gives only the rank, which shows that there are others.
	rank, _ := strconv.Atoi(os.Getenv("PMIX_RANK"))
	return Task{rank, rank + 1}
}

// OneNode reports whether all tasks are known to be on this node.
func OneNode() bool {
	if size := os.Getenv("OMPI_COMM_WORLD_SIZE"); size != "" {
		return size == os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE")
	}
	return os.Getenv("SLURM_STEP_NUM_NODES") == "1" || Find().Size == 1 && os.Getenv("PMIX_RANK") == ""
}

// BareStep reports whether this is a task of a Slurm step that offers neither PMIx
// nor PMI. Open MPI aborts there, with exit code 1, even if there is one task.
func BareStep() bool {
	return os.Getenv("SLURM_STEP_ID") != "" && !slices.ContainsFunc(os.Environ(), func(v string) bool {
		// PMIX_MCA_* are a site's settings, which any process may have.
		return strings.HasPrefix(v, "PMI_") || strings.HasPrefix(v, "PMIX_") && !strings.HasPrefix(v, "PMIX_MCA_")
	})
}
