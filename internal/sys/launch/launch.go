// Package launch tells from the environment how a process was started.
package launch

import (
	"cmp"
	"os"
	"strconv"
	"strings"
)

// A Task is one of the processes that a launcher has started together.
type Task struct{ Rank, Size int }

// launchers lists the environment variables in which each launcher gives the
// size and the rank. A launcher that another one may start comes before that one.
// Slurm sets the size of a step only under srun, and not in a batch script.
var launchers = []struct{ size, rank string }{
	{"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"}, // Open MPI
	{"PMI_SIZE", "PMI_RANK"},                         // MPICH, Intel MPI
	{"SLURM_STEP_NUM_TASKS", "SLURM_PROCID"},         // Slurm
}

// Find returns this process's rank and the number of tasks. A process that no
// launcher started is the only task.
func Find() Task {
	for _, launcher := range launchers {
		if size := integer(os.Getenv(launcher.size)); size > 0 {
			return Task{Rank: integer(os.Getenv(launcher.rank)), Size: size}
		}
	}
	// PMIx gives only the rank. A rank above zero shows that there are other tasks.
	rank := integer(os.Getenv("PMIX_RANK"))
	return Task{Rank: rank, Size: rank + 1}
}

// RanksOnHost returns the number of ranks that Open MPI's or MPICH's launcher has
// started on this host. It returns 1 if neither launcher gives that number.
func RanksOnHost() int {
	ranks := cmp.Or(os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE"), os.Getenv("MPI_LOCALNRANKS"))
	return max(integer(ranks), 1)
}

// OneNode reports whether all tasks are known to be on this node.
func OneNode() bool {
	if size := os.Getenv("OMPI_COMM_WORLD_SIZE"); size != "" {
		return size == os.Getenv("OMPI_COMM_WORLD_LOCAL_SIZE")
	}
	if os.Getenv("SLURM_STEP_NUM_NODES") == "1" {
		return true
	}
	return Find().Size == 1 && os.Getenv("PMIX_RANK") == ""
}

// BareStep reports whether this is a task of a Slurm step that offers neither PMIx
// nor PMI. Open MPI aborts there, with exit code 1, even if there is one task.
func BareStep() bool {
	return os.Getenv("SLURM_STEP_ID") != "" && !hasProcessManager()
}

// hasProcessManager reports whether PMI or PMIx has set a variable for this process.
func hasProcessManager() bool {
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "PMIX_MCA_") {
			continue // These are a site's settings, which any process may have.
		}
		if strings.HasPrefix(variable, "PMI_") || strings.HasPrefix(variable, "PMIX_") {
			return true
		}
	}
	return false
}

// integer returns the number that text holds, or 0 if it holds none.
func integer(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return 0
	}
	return n
}
