package launch

import "testing"

func TestAListOfTasksPerNodeIsExpanded(t *testing.T) {
	for list, counts := range map[string][]int{
		"4":               {4, 0},
		"2(x3),1":         {2, 2, 2, 1, 0},
		"128,64(x2),3(x1": {128, 64, 64, 3, 0},
		"":                {0},
		"many":            {0},
	} {
		for node, want := range counts {
			if got := tasksOnNode(list, node); got != want {
				t.Errorf("node %d of %q has %d tasks, want %d", node, list, got, want)
			}
		}
	}
}

// These cases were seen with Slurm 22.05. Each has the variables of "srun -n 4 --mpi=pmi2 --pty".
func TestAJobsShellIsOneTask(t *testing.T) {
	const step = " SLURM_STEP_NUM_TASKS=4 SLURM_STEP_TASKS_PER_NODE=4 SLURM_PROCID=0 SLURM_NODEID=0" +
		" PMI_SIZE=4 PMI_RANK=0 SLURM_PTY_PORT=46665"
	childOf := func(commandLine string) map[string]string {
		return map[string]string{"proc/90/status": "Pid:\t90\nPPid:\t80\n", "proc/80/cmdline": commandLine}
	}
	terminal := map[string]string{"dev/tty": ""}
	alone, oneOfFour := Task{Size: 1, OnNode: 1, InJobShell: true}, Task{Size: 4, OnNode: 4}
	for name, c := range map[string]struct {
		environment string
		files       map[string]string
		want        Task
	}{
		"typed in the shell":        {"SLURM_TASK_PID=90", terminal, alone},
		"in place of the shell":     {"SLURM_TASK_PID=100", terminal, oneOfFour},
		"srun in the shell":         {"SLURM_TASK_PID=90", childOf("slurmstepd: [7.1]\x00"), oneOfFour},
		"mpiexec in the shell":      {"SLURM_TASK_PID=90 MPI_LOCALNRANKS=4", terminal, oneOfFour},
		"sbatch in the shell":       {"SLURM_TASK_PID=90", childOf("slurmstepd: [7.batch]\x00"), alone},
		"a parent of a like name":   {"SLURM_TASK_PID=90", childOf("sh\x00run.batch\x00"), oneOfFour},
		"a terminal but no --pty":   {"SLURM_TASK_PID=90 SLURM_PTY_PORT=", terminal, oneOfFour},
		"processes that are hidden": {"SLURM_TASK_PID=90", nil, oneOfFour},
	} {
		if got := processWith(c.environment+step, c.files).task(); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestAStepIsBareWithoutAProcessManager(t *testing.T) {
	for environment, want := range map[string]bool{
		"SLURM_STEP_ID=":                    false,
		"SLURM_STEP_ID=0":                   true,
		"SLURM_STEP_ID=0 PMIX_MCA_gds=hash": true,
		"SLURM_STEP_ID=0 PMIX_RANK=0":       false,
		"SLURM_STEP_ID=0 PMI_FD=9":          false,
	} {
		if processWith(environment, nil).inBareStep() != want {
			t.Errorf("%q: want %v", environment, want)
		}
	}
}
