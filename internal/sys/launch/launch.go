// Package launch tells from the environment how a process was started, and what
// part of its node it may use.
package launch

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// A Task is one of the processes that a launcher has started together. Where a launcher
// does not give a count, the Task has the least count that fits what the launcher does give.
type Task struct {
	Rank   int // counts from 0
	Size   int // how many tasks there are
	OnNode int // how many of them are on this node

	// InJobShell says that a batch script or an interactive shell has started this process by itself.
	// The variables of a Slurm step are there too, but they describe other processes.
	InJobShell bool
}

// A process holds all that this package looks at.
type process struct {
	id          int
	environment []string // as NAME=VALUE
	root        fs.FS    // the root of the file system
}

func thisProcess() process {
	return process{id: os.Getpid(), environment: os.Environ(), root: os.DirFS("/")}
}

// Find returns this process's task. A process that no launcher started is the only task.
func Find() Task { return thisProcess().task() }

// task looks for the launcher that is nearest to the process. A process inherits the
// variables of them all, so a launcher that another one may start comes before that one.
func (p process) task() Task {
	switch {
	case p.has("OMPI_COMM_WORLD_SIZE"): // Open MPI's mpirun
		return p.taskFrom("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE")
	case p.has("MPI_LOCALNRANKS") && p.has("PMI_RANK"): // Hydra, the mpiexec of MPICH and of Intel MPI
		return p.taskFrom("PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS")
	case p.has("MPI_LOCALNRANKS") && p.has("PMI_ID"): // Hydra with -pmi-port
		return p.taskFrom("PMI_ID", "PMI_SIZE", "MPI_LOCALNRANKS")
	case p.has("PALS_LOCAL_SIZE"): // PALS, the mpiexec of HPE Cray
		return p.taskFrom("PALS_RANKID", "PMI_SIZE", "PALS_LOCAL_SIZE")
	case p.hasSlurmStep():
		return p.slurmTask()
	case p.has("PMI_SIZE"): // any other launcher with PMI
		return p.taskFrom("PMI_RANK", "PMI_SIZE", "PMI_LOCAL_SIZE")
	default: // PMIx gives only the rank.
		return newTask(p.integer("PMIX_RANK"), 0, 0)
	}
}

// taskFrom reads a task from the variables that have these names.
func (p process) taskFrom(rank, size, onNode string) Task {
	return newTask(p.integer(rank), p.integer(size), p.integer(onNode))
}

// newTask takes 0 for a count that is not known.
func newTask(rank, size, onNode int) Task {
	return Task{Rank: rank, Size: max(size, rank+1, onNode), OnNode: max(onNode, 1)}
}

// OneNode reports whether all tasks are known to be on this node.
func OneNode() bool { return thisProcess().oneNode() }

func (p process) oneNode() bool {
	task := p.task()
	// Under PMIx alone, rank 0 cannot tell whether there are other tasks.
	sizeIsKnown := !p.has("PMIX_RANK") || p.has("OMPI_COMM_WORLD_SIZE") || p.hasSlurmStep()
	return sizeIsKnown && task.OnNode == task.Size
}

// Cores returns this task's equal share of the cores that its job has on this node. It also
// returns whether there is such a limit. A task may be bound to fewer cores than its share.
func Cores() (share int, limited bool) { return thisProcess().cores() }

func (p process) cores() (share int, limited bool) {
	tasks := p.task().OnNode
	cores := p.integer("SLURM_CPUS_ON_NODE")
	if cores == 0 && tasks > 1 {
		folders, _ := fs.Glob(p.root, "sys/devices/system/cpu/cpu[0-9]*") // Only Linux has them.
		cores = len(folders)
	}
	return max(1, cores/tasks), cores > 0
}

// variable returns the value of an environment variable, or "" if it is not set.
func (p process) variable(name string) string {
	for _, setting := range p.environment {
		if value, found := strings.CutPrefix(setting, name+"="); found {
			return value
		}
	}
	return ""
}

func (p process) has(name string) bool { return p.variable(name) != "" }

func (p process) integer(name string) int { return count(p.variable(name)) }

// count returns the whole number that text holds, or 0 if it holds none.
func count(text string) int {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0
	}
	return int(n)
}
