package testfiles

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// MPIRun returns a command that starts some ranks, and ends them if they hang. It turns off mpirun's own messages.
// It skips the test if there is no mpirun.
func MPIRun(t testing.TB, ranks int, args ...string) *exec.Cmd {
	t.Helper()
	if _, err := exec.LookPath("mpirun"); err != nil {
		t.Skip("there is no mpirun; install Open MPI")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	options := []string{"--oversubscribe", "--bind-to", "none", "-n", strconv.Itoa(ranks)}
	command := exec.CommandContext(ctx, "mpirun", append(options, args...)...)
	command.Cancel = func() error {
		t.Errorf("%v hangs", args)
		return command.Process.Signal(syscall.SIGTERM)
	}
	command.Env = append(os.Environ(),
		"OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		// Each mpirun gets its own directory, because those that start together race to make a shared one.
		"OMPI_MCA_orte_tmpdir_base="+t.TempDir(),
		// Open MPI 5 has no --quiet.
		"OMPI_MCA_orte_execute_quiet=1",
		"PRTE_MCA_prte_execute_quiet=1",
		// Open MPI 5 may also warn about a network, which ranks on one host do not need.
		"OMPI_MCA_btl=^tcp",
	)
	return command
}
