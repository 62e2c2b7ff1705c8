//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// tiledRun is a real run whose files are split by rank.
const tiledRun = "nemo-5.0/full_T_5rank"

// An mpiBinary is the path of hsbdiag-mpi.
type mpiBinary string

// TestMPI builds hsbdiag-mpi once, for all the tests that need it.
func TestMPI(t *testing.T) {
	b := mpiBinary(testfiles.BuildWithMPI(t, ".", "hsbdiag-mpi"))

	t.Run("tiles give the same bits", func(t *testing.T) {
		b.expectSameResults(t, testfiles.Path(tiledRun), 1, 2)
	})
	t.Run("a leak gives the same bits", func(t *testing.T) {
		b.expectSameResults(t, testfiles.Path(leakyRun), 3)
	})
	t.Run("only rank 0 prints", b.testOnlyRankZeroPrints)
	t.Run("one rank's error ends all", b.testOneErrorEndsAll)
	t.Run("every rank exits as rank 0 does, once it has written", b.testAllExitAlike)
	t.Run("a file that one rank sees otherwise", b.testFileSeenOtherwise)
	t.Run("tasks that MPI does not join are refused", b.testUnjoinedTasks)
	t.Run("a Slurm step with no PMI runs one task, and refuses more", b.testSlurmStepWithNoPMI)
	t.Run("a shell of srun --pty is one task", b.testInteractiveShell)
	t.Run("a signal before MPI has started", b.testSignalBeforeStart)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run("a rank gets the signal "+signal.String(), func(t *testing.T) { b.testSignalToRankOne(t, signal) })
	}

	// The rest test how work is shared, which no MPI changes. They are slow where ranks spin on too few cores.
	if testing.Short() {
		return
	}
	t.Run("tiles give the same bits on more ranks", func(t *testing.T) {
		b.expectSameResults(t, testfiles.Path(tiledRun), 3, 7)
	})
	t.Run("the corpus gives the same bits", func(t *testing.T) {
		b.expectSameResults(t, filepath.Join(testfiles.Corpus(t), "nemo-5.0/gyre_qco"), 1, 2, 3, 7)
	})
	t.Run("further budgets give the same bits", b.testFurtherBudgets)
	t.Run("more ranks than rows", b.testMoreRanksThanRows)
	t.Run("ddpdd", b.testStagedSum)
}

// onRanks prepares a command that runs on some number of ranks.
func (b mpiBinary) onRanks(t *testing.T, ranks int, args ...string) *exec.Cmd {
	command := testfiles.MPIRun(t, ranks, append([]string{string(b)}, args...)...)
	// Without this setting, Open MPI waits a second or two after any exit code but 0.
	command.Env = append(command.Env, "OMPI_MCA_odls_base_sigkill_timeout=0")
	return command
}

// rankProvenance matches the part of the provenance that ranks change.
var rankProvenance = regexp.MustCompile(`"(mpi_ranks|threads|program)": ?("[^"]*"|\d+),?\s*`)

// effectsOf runs a command in a new directory. It adds the list of the files that are left to
// the standard error, and it returns the variables of maps.nc if that is the only file.
func effectsOf(t *testing.T, command *exec.Cmd) (o outcome, mapVariables []*testfiles.Var) {
	t.Helper()
	command.Dir = t.TempDir()
	o = outcomeOf(t, command)
	o.stdout = rankProvenance.ReplaceAllString(o.stdout, "")
	left, err := os.ReadDir(command.Dir)
	must(t, err)
	o.stderr += fmt.Sprint(left)
	if len(left) == 1 && left[0].Name() == "maps.nc" {
		mapVariables = testfiles.Load(t, filepath.Join(command.Dir, "maps.nc")).Vars
	}
	return o, mapVariables
}

// expectSameAsPlain checks that each number of ranks does as the plain binary does, and returns what that is.
func (b mpiBinary) expectSameAsPlain(t *testing.T, ranks []int, args ...string) outcome {
	t.Helper()
	want, wantMaps := effectsOf(t, exec.Command("hsbdiag", args...))
	for _, n := range ranks {
		got, gotMaps := effectsOf(t, b.onRanks(t, n, args...))
		if got != want {
			t.Errorf("%v on %d ranks: exit %d, want %d\n%s%.500s\nwant\n%s%.500s",
				args, n, got.code, want.code, got.stderr, got.stdout, want.stderr, want.stdout)
		}
		if !reflect.DeepEqual(gotMaps, wantMaps) {
			t.Errorf("%v on %d ranks gives other maps", args, n)
		}
	}
	return want
}

// expectSameResults checks that run, check and locate succeed, and do not depend on the number of ranks.
func (b mpiBinary) expectSameResults(t *testing.T, dir string, ranks ...int) {
	t.Helper()
	for _, args := range [][]string{
		{"run", "--layers=0,100", "--region=north=0,360,30,90", "--maps=maps.nc"},
		{"check"},
		{"locate", "--maps=maps.nc"},
	} {
		if o := b.expectSameAsPlain(t, ranks, append(args, dir, "--format=json")...); o.code == exitBadInput {
			t.Error(o.stderr)
		}
	}
}

func (b mpiBinary) testFurtherBudgets(t *testing.T) {
	for _, c := range [][]string{
		{"ice_budget", "check", "--ice"}, {"top_dye", "run", "--conserved=all"},
		{"bdy_triad", "check"}, {"bdy_iso", "run", "--trends"}, {"bdy_iso", "locate"},
	} {
		args := slices.Concat(c[1:], []string{testfiles.Path("further/" + c[0]), "--format=json"})
		if o := b.expectSameAsPlain(t, []int{3}, args...); o.code == exitBadInput {
			t.Error(o.stderr)
		}
	}
}

func (b mpiBinary) testMoreRanksThanRows(t *testing.T) {
	dir := saveOcean(t, testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 5, Nz: 4}, 1))
	if o := b.expectSameAsPlain(t, []int{7}, "run", dir, "--format=json"); o.code != exitOK {
		t.Error(o.stderr)
	}
}

func (b mpiBinary) testOnlyRankZeroPrints(t *testing.T) {
	leaky := testfiles.Path(leakyRun)
	for _, args := range [][]string{
		{"--help"},
		{"run"},
		{"inspect", testfiles.Path(tiledRun)},
		{"xios", leaky},
		{"compare", leaky, leaky},
		{"report", leaky, "-o", "r.html"},
		{"run", leaky, "-o", "absent/r.json"},
	} {
		b.expectSameAsPlain(t, []int{2}, args...)
	}
}

func (b mpiBinary) testOneErrorEndsAll(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun)
	testfiles.Edit(t, dir, "*budget_T.nc", func(f *testfiles.File) { *f.Var("soce").At(3, 1, 15, 10) = math.NaN() })
	o := b.expectSameAsPlain(t, []int{3}, "run", dir, "--maps=maps.nc")
	if o.code != exitBadInput || !strings.Contains(o.stderr, "i=11, j=16, k=2") {
		t.Errorf("%+v", o)
	}
}

func (b mpiBinary) testAllExitAlike(t *testing.T) {
	const ranks = 3
	const printCodeAndFile = `"$@" >/dev/null; echo $? $(test -s r.json && echo saved)`
	for path, want := range map[string]string{testfiles.Path(leakyRun): "1 saved\n", "absent": "2\n"} {
		args := []string{"sh", "-c", printCodeAndFile, "sh", string(b), "check", "-o", "r.json", path}
		command := testfiles.MPIRun(t, ranks, args...)
		command.Dir = t.TempDir()
		if o := outcomeOf(t, command); o.stdout != strings.Repeat(want, ranks) {
			t.Errorf("%+v, want %q from each", o, want)
		}
	}
}

// expectOneRefusal checks that a command fails, and that it prints a message once and nothing else.
func expectOneRefusal(t *testing.T, command *exec.Cmd, message string) {
	t.Helper()
	if o := outcomeOf(t, command); o.code != exitBadInput || o.stdout != "" || strings.Count(o.stderr, message) != 1 {
		t.Errorf("got %+v, want %q once", o, message)
	}
}

func (b mpiBinary) testFileSeenOtherwise(t *testing.T) {
	const restart = "GYRE_00000036_restart.nc"
	here := testfiles.CopyRun(t, leakyRun, "mesh_mask.nc", restart)
	there := testfiles.CopyRun(t, leakyRun, "mesh_mask.nc", restart)
	must(t, os.Chtimes(filepath.Join(there, restart), time.Time{}, time.Unix(1e9, 0)))
	command := b.onRanks(t, 1, "run", ".", ":", "-n", "1", "-wdir", there, string(b), "run", ".")
	command.Dir = here
	expectOneRefusal(t, command, "do not see "+restart+" alike")
}

// A printedRun is some of what run prints as JSON.
type printedRun struct {
	Records []struct {
		Heat float64 `json:"heat_J"`
	}
	Provenance struct {
		Sum   string
		Ranks int `json:"mpi_ranks"`
	}
}

func runPrintedBy(t *testing.T, command *exec.Cmd) (r printedRun) {
	t.Helper()
	o := outcomeOf(t, command)
	if err := json.Unmarshal([]byte(o.stdout), &r); err != nil {
		t.Fatalf("%v: %+v", err, o)
	}
	return r
}

func (b mpiBinary) testStagedSum(t *testing.T) {
	dir := testfiles.Path(tiledRun)
	exact := runPrintedBy(t, exec.Command("hsbdiag", "run", dir, "--format=json"))
	staged := runPrintedBy(t, b.onRanks(t, 7, "run", dir, "--format=json", "--sum=ddpdd"))
	if p := staged.Provenance; p.Sum != "ddpdd" || p.Ranks != 7 || len(staged.Records) != len(exact.Records) {
		t.Fatalf("%+v", staged)
	}
	for n, r := range staged.Records {
		if !testfiles.Near(r.Heat, exact.Records[n].Heat, 1e-15) {
			t.Errorf("record %d has %v J, want %v", n+1, r.Heat, exact.Records[n].Heat)
		}
	}
}

func (b mpiBinary) testUnjoinedTasks(t *testing.T) {
	leaky := testfiles.Path(leakyRun)
	if serial := mpiBinary("hsbdiag").onRanks(t, 3, "run", leaky); testfiles.UsesOpenMPI(t) {
		expectOneRefusal(t, serial, "use hsbdiag-mpi")
	} else if stdout := expectExit(t, serial, exitBadInput, "use hsbdiag-mpi"); stdout != "" {
		// Hydra does not end the other tasks, so each of them refuses too.
		t.Errorf("a task printed %q", stdout)
	}

	eachAlone := testfiles.MPIRun(t, 2, "env", aloneVariable+"=1", "hsbdiag", "check", leaky, "--heat-tol=1")
	if o := outcomeOf(t, eachAlone); o.code != exitOK || strings.Count(o.stdout, "PASS") != 2 {
		t.Errorf("%+v", o)
	}

	underAnotherMPI := exec.Command(string(b), "run", leaky)
	underAnotherMPI.Env = append(os.Environ(), "PMI_SIZE=2", "PMI_RANK=0")
	expectOneRefusal(t, underAnotherMPI, "MPI does not join them")
}

func (b mpiBinary) testSlurmStepWithNoPMI(t *testing.T) {
	step := []string{"SLURM_JOBID=1", "SLURM_NODELIST=localhost", "SLURM_STEP_ID=0", "SLURM_PROCID=0"}
	for tasks, wantCode := range map[string]int{"1": exitOK, "2": exitBadInput} {
		command := exec.Command(string(b), "inspect", testfiles.Path(leakyRun))
		command.Env = slices.Concat(os.Environ(), step, []string{"SLURM_STEP_NUM_TASKS=" + tasks})
		o := outcomeOf(t, command)
		givesRemedy := strings.Contains(o.stderr, "--mpi=pmix")
		if o.code != wantCode || givesRemedy != (wantCode != exitOK) {
			t.Errorf("%s tasks: %+v", tasks, o)
		}
	}
}

// testInteractiveShell gives each command a terminal, and the variables of task 0 of "srun -n 4 --mpi=pmi2 --pty".
func (b mpiBinary) testInteractiveShell(t *testing.T) {
	if _, err := exec.LookPath("script"); err != nil || runtime.GOOS != "linux" {
		t.Skip("there is no script command of Linux, which makes a terminal")
	}
	step := []string{
		"SLURM_STEP_ID=0", "SLURM_STEP_NUM_TASKS=4", "SLURM_STEP_TASKS_PER_NODE=4", "SLURM_PROCID=0",
		"SLURM_PTY_PORT=46665", "SLURM_TASK_PID=1", "PMI_SIZE=4", "PMI_RANK=0", "PMI_FD=99",
	}
	for _, program := range []string{"hsbdiag", string(b)} {
		command := shell(t.TempDir(), `script -qec '"$PROGRAM" check "$RUN"' /dev/null`)
		command.Env = slices.Concat(command.Env, step, []string{"PROGRAM=" + program})
		if o := outcomeOf(t, command); o.code != exitFail || !strings.Contains(o.stdout, "FAIL: heat is not") {
			t.Errorf("%s: %+v", program, o)
		}
	}
}

func (b mpiBinary) testSignalBeforeStart(t *testing.T) {
	// The second task never calls MPI, so the first waits for it until the signal comes.
	leaky := testfiles.Path(leakyRun)
	first := []string{"timeout", "--foreground", "--preserve-status", "1", string(b), "inspect", leaky}
	second := []string{":", "-n", "1", "sleep", "30"}
	o := outcomeOf(t, testfiles.MPIRun(t, 1, slices.Concat(first, second)...))
	if o.code != exitBadInput || !strings.Contains(o.stderr, "before MPI had started") {
		t.Errorf("%+v", o)
	}
}

// testSignalToRankOne signals rank 1 while rank 0 is writing maps.
func (b mpiBinary) testSignalToRankOne(t *testing.T, signal syscall.Signal) {
	const savePID = `echo $$ >pid${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; exec "$@"`
	runDir := saveOcean(t, testfiles.NewOcean(domain.Grid{Nx: 6, Ny: 6, Nz: 3}, 20000))
	outputDir := t.TempDir()
	mapFile := filepath.Join(outputDir, "maps.nc")
	command := testfiles.MPIRun(t, 2, "sh", "-c", savePID, "sh", string(b), "run", ".", "--maps", mapFile)
	command.Dir = runDir
	// When a rank has ended, Open MPI sends the others SIGTERM, and then SIGKILL after so many seconds.
	// On a busy machine, rank 0 may not get to clean up in the usual one second.
	command.Env = append(command.Env, "OMPI_MCA_odls_base_sigkill_timeout=3")
	var printed strings.Builder
	command.Stdout, command.Stderr = &printed, &printed
	must(t, command.Start())

	deadline := time.Now().Add(30 * time.Second)
	for !hasBytes(filepath.Join(outputDir, "*")) && time.Now().Before(deadline) {
		time.Sleep(time.Millisecond)
	}
	if err := signalProcessIn(filepath.Join(runDir, "pid1"), signal); err != nil {
		t.Error(err)
	}
	err := command.Wait()
	if signal == syscall.SIGKILL && !testfiles.UsesOpenMPI(t) {
		// Hydra then kills rank 0 too, which has no time to explain or to remove its temporary file.
		if err == nil || hasBytes(mapFile) {
			t.Errorf("the job has written its maps, or has not failed: %v", err)
		}
		return
	}
	if err == nil || strings.Count(printed.String(), "hsbdiag: interrupted") != 1 {
		t.Errorf("%v, with the output %.500q", err, printed.String())
	}
	if left, err := os.ReadDir(outputDir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

// signalProcessIn signals the process whose number is in a file.
func signalProcessIn(path string, signal syscall.Signal) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return err
	}
	return syscall.Kill(pid, signal)
}

func TestATaskThatCallsTheCommandByItselfIsAnswered(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]outcome{
		"--help":    {stdout: "Usage:"},
		"--version": {stdout: "libnetcdf"},
		"run .":     {code: exitBadInput, stderr: "started as 4 tasks"},
	} {
		command := exec.Command("hsbdiag", strings.Fields(args)...)
		command.Env = append(os.Environ(), "SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=2")
		o := outcomeOf(t, command)
		if o.code != want.code || !strings.Contains(o.stdout, want.stdout) || !strings.Contains(o.stderr, want.stderr) {
			t.Errorf("%s: %+v", args, o)
		}
	}
}
