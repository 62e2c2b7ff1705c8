package launch

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// processWith returns process 100, with an environment such as "A=1 B=2" and some files.
func processWith(environment string, files map[string]string) process {
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return process{id: 100, environment: strings.Fields(environment), root: root}
}

// daemonStep is the step in which mpirun starts its daemons on two nodes. Their ranks inherit it.
const daemonStep = " SLURM_STEP_NUM_TASKS=2 SLURM_STEP_TASKS_PER_NODE=1(x2) SLURM_PROCID=1 SLURM_NODEID=1"

func TestTheNearestLauncherGivesTheTask(t *testing.T) {
	const (
		openMPI = "OMPI_COMM_WORLD_SIZE=6 OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_LOCAL_SIZE=4 PMIX_RANK=3"
		hydra   = "PMI_SIZE=6 PMI_RANK=5 MPI_LOCALNRANKS=2"
		step    = "SLURM_STEP_NUM_TASKS=7 SLURM_STEP_TASKS_PER_NODE=4,2,1 SLURM_PROCID=5 SLURM_NODEID=1"
	)
	for name, c := range map[string]struct {
		environment        string
		rank, size, onNode int
	}{
		"no launcher":            {"", 0, 1, 1},
		"Open MPI":               {openMPI, 3, 6, 4},
		"Open MPI within Slurm":  {openMPI + daemonStep, 3, 6, 4},
		"Hydra":                  {hydra, 5, 6, 2},
		"Hydra within Slurm":     {hydra + daemonStep, 5, 6, 2},
		"Hydra with a port":      {"PMI_ID=0 PMI_PORT=node:1 MPI_LOCALNRANKS=2", 0, 2, 2},
		"Hydra less its PMI":     {"MPI_LOCALNRANKS=2", 0, 1, 1},
		"PALS with PMI":          {"PALS_RANKID=9 PALS_LOCAL_SIZE=4 PMI_RANK=9 PMI_SIZE=12", 9, 12, 4},
		"PALS with PMIx":         {"PALS_RANKID=0 PALS_LOCAL_SIZE=4 PMIX_RANK=0", 0, 4, 4},
		"srun":                   {step, 5, 7, 2},
		"srun with PMI":          {step + " PMI_SIZE=7 PMI_RANK=5", 5, 7, 2},
		"srun with PMIx":         {step + " PMIX_RANK=5", 5, 7, 2},
		"srun on a Cray":         {step + " PALS_RANKID=5 PMI_SIZE=7 PMI_RANK=5 PMI_LOCAL_SIZE=2", 5, 7, 2},
		"a batch script":         {"SLURM_NTASKS=8 SLURM_TASKS_PER_NODE=4(x2) SLURM_PROCID=0", 0, 1, 1},
		"other PMI within Slurm": {"PMI_SIZE=8 PMI_RANK=6 PMI_LOCAL_SIZE=4" + daemonStep, 6, 8, 4},
		"PMIx":                   {"PMIX_RANK=2", 2, 3, 1},
		"counts that are wrong":  {"PMI_SIZE=many PMI_RANK=-1 MPI_LOCALNRANKS=99999999999", 0, 1, 1},
	} {
		want := Task{Rank: c.rank, Size: c.size, OnNode: c.onNode}
		if got := processWith(c.environment, nil).task(); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestOneNodeNeedsEvidence(t *testing.T) {
	for environment, want := range map[string]bool{
		"":            true,
		"PMIX_RANK=0": false,
		"PMIX_RANK=0 PALS_RANKID=0 PALS_LOCAL_SIZE=2":                     false,
		"PMIX_RANK=0 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_SIZE=2": true,
		"PMIX_RANK=0 OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_LOCAL_SIZE=2": false,
		"PMIX_RANK=0 SLURM_STEP_NUM_TASKS=2 SLURM_STEP_TASKS_PER_NODE=2":  true,
		"PMIX_RANK=0" + daemonStep:                                        false,
	} {
		if processWith(environment, nil).oneNode() != want {
			t.Errorf("%q: want %v", environment, want)
		}
	}
}

func TestTasksShareTheCoresOfTheirJob(t *testing.T) {
	node := map[string]string{"sys/devices/system/cpu/cpufreq": ""}
	for core := range 12 {
		node[fmt.Sprintf("sys/devices/system/cpu/cpu%d", core)] = ""
	}
	for environment, want := range map[string]int{
		"SLURM_CPUS_ON_NODE=8": 8,
		"SLURM_CPUS_ON_NODE=8 SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=2(x2)": 4,
		"SLURM_CPUS_ON_NODE=8 PMI_RANK=0 MPI_LOCALNRANKS=4" + daemonStep:              2,
		"PMI_RANK=0 MPI_LOCALNRANKS=4":                                                3,
		"PMI_RANK=0 MPI_LOCALNRANKS=13":                                               1,
	} {
		if got, limited := processWith(environment, node).cores(); got != want || !limited {
			t.Errorf("%q: got %d and %v, want %d", environment, got, limited, want)
		}
	}
	if _, limited := processWith("", node).cores(); limited {
		t.Error("a process with no launcher has a limit")
	}
	if _, limited := processWith("PMI_RANK=0 MPI_LOCALNRANKS=4", nil).cores(); limited {
		t.Error("there is a limit where the cores cannot be counted")
	}
}
