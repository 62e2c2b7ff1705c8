package launch

import (
	"strings"
	"testing"
)

// setEnvironment sets the variables of a list such as "A=1 B=2".
func setEnvironment(t *testing.T, environment string) {
	for setting := range strings.FieldsSeq(environment) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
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
		t.Run(environment, func(t *testing.T) {
			setEnvironment(t, environment)
			if BareStep() != want {
				t.Errorf("want %v", want)
			}
		})
	}
}

func TestOnlyALaunchersTasksCountAsSeveral(t *testing.T) {
	for environment, want := range map[string]Task{
		"": {0, 1},
		"OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_RANK=3": {3, 4},
		"PMI_SIZE=2 PMI_RANK=1":                         {1, 2},
		"SLURM_STEP_NUM_TASKS=8 SLURM_PROCID=5":         {5, 8},
		"SLURM_NTASKS=8 SLURM_PROCID=0":                 {0, 1}, // a batch script
		"OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=2": {0, 1}, // mpirun's daemons are a step
		"PMIX_RANK=2": {2, 3},
	} {
		t.Run(environment, func(t *testing.T) {
			for _, l := range launchers {
				t.Setenv(l.size, "")
				t.Setenv(l.rank, "")
			}
			setEnvironment(t, environment)
			if got := Find(); got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestRanksOnHostComeFromTheLauncher(t *testing.T) {
	for environment, want := range map[string]int{
		"":                     1,
		"MPI_LOCALNRANKS=3":    3,
		"MPI_LOCALNRANKS=many": 1,
		"OMPI_COMM_WORLD_LOCAL_SIZE=4 MPI_LOCALNRANKS=3": 4,
	} {
		t.Run(environment, func(t *testing.T) {
			setEnvironment(t, "OMPI_COMM_WORLD_LOCAL_SIZE= MPI_LOCALNRANKS= "+environment)
			if got := RanksOnHost(); got != want {
				t.Errorf("got %d, want %d", got, want)
			}
		})
	}
}
