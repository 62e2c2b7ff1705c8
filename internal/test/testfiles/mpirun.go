package testfiles

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// chosenLauncher is set by make test-mpi, which also makes that MPI's wrapper the C compiler.
// Without it, the tests use Open MPI, as a plain -tags mpi does.
var chosenLauncher = os.Getenv("HSBDIAG_MPIRUN")

// mpiLauncher returns the path of the launcher. It skips the test if Open MPI's is wanted and is not there.
func mpiLauncher(t testing.TB) string {
	t.Helper()
	if chosenLauncher != "" {
		return chosenLauncher
	}
	debianPath, _ := exec.LookPath("mpirun.openmpi") // On Debian, mpirun may belong to another MPI.
	path, err := exec.LookPath(cmp.Or(debianPath, "mpirun"))
	if err != nil {
		t.Skip("there is no mpirun; install Open MPI")
	}
	return path
}

// UsesOpenMPI reports whether [MPIRun] uses Open MPI's launcher.
func UsesOpenMPI(t testing.TB) bool {
	t.Helper()
	return MPIRun(t, 1, "printenv", "OMPI_COMM_WORLD_SIZE").Run() == nil
}

// BuildWithMPI builds a main package with the MPI that [MPIRun] uses, and returns the program's path.
func BuildWithMPI(t testing.TB, pkg, name string) string {
	t.Helper()
	mpiLauncher(t) // This skips the test if there is no MPI.
	tags := "mpi"
	if chosenLauncher != "" {
		tags = "mpi,mpicc"
	}
	program := filepath.Join(t.TempDir(), name)
	build := exec.Command("go", "build", "-buildvcs=false", "-tags", tags, "-o", program, pkg)
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	return program
}

// MPIRun returns a command that starts some ranks, and ends them if they hang. It gives the launcher only -n,
// which the MPI standard names. It turns off Open MPI's own messages. It skips the test if there is no MPI.
func MPIRun(t testing.TB, ranks int, args ...string) *exec.Cmd {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, mpiLauncher(t), append([]string{"-n", strconv.Itoa(ranks)}, args...)...)
	command.Cancel = func() error {
		t.Errorf("%v hangs", args)
		return command.Process.Signal(syscall.SIGTERM)
	}
	command.Env = append(os.Environ(),
		"OMPI_ALLOW_RUN_AS_ROOT=1",
		"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
		// Open MPI 4 and 5 each have their own names for --oversubscribe, --bind-to none and --quiet.
		"OMPI_MCA_rmaps_base_oversubscribe=1",
		"OMPI_MCA_hwloc_base_binding_policy=none",
		"OMPI_MCA_orte_execute_quiet=1",
		"PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
		"PRTE_MCA_hwloc_default_binding_policy=none",
		"PRTE_MCA_prte_execute_quiet=1",
		// Each mpirun gets its own directory, because those that start together race to make a shared one.
		"OMPI_MCA_orte_tmpdir_base="+t.TempDir(),
		// Open MPI 5 may also warn about a network, which ranks on one host do not need.
		"OMPI_MCA_btl=^tcp",
	)
	return command
}
