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
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// An outcome is all that a user sees of a command.
type outcome struct {
	code           int
	stdout, stderr string
}

func outcomeOf(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), exitNotice.ReplaceAllString(stderr.String(), "")}
}

// exitNotice is what Open MPI 5 adds to an exit code, however quiet it is told to be.
var exitNotice = regexp.MustCompile(`(?s)-{70,}\nprterun detected that .*?\n-{70,}\n`)

// howMade matches the part of the provenance that ranks change.
var howMade = regexp.MustCompile(`"(mpi_ranks|threads|program)": ?("[^"]*"|\d+),?\s*`)

// mpiBinary is the path of hsbdiag-mpi.
type mpiBinary string

func (b mpiBinary) on(t *testing.T, ranks int, args ...string) *exec.Cmd {
	// mpirun otherwise waits a second or two after any exit code but 0.
	return testfiles.MPIRun(t, ranks, append([]string{"--mca", "odls_base_sigkill_timeout", "0", string(b)}, args...)...)
}

// same checks that ranks do as the plain binary does, and returns what that is.
func (b mpiBinary) same(t *testing.T, ranks []int, args ...string) outcome {
	t.Helper()
	see := func(command *exec.Cmd) (o outcome, maps []*testfiles.Var) {
		command.Dir = t.TempDir()
		o = outcomeOf(t, command)
		o.stdout = howMade.ReplaceAllString(o.stdout, "")
		left, _ := os.ReadDir(command.Dir)
		if o.stderr += fmt.Sprint(left); len(left) == 1 && left[0].Name() == "maps.nc" {
			maps = testfiles.Load(t, filepath.Join(command.Dir, "maps.nc")).Vars
		}
		return o, maps
	}
	want, wantMaps := see(exec.Command("hsbdiag", args...))
	for _, n := range ranks {
		if got, maps := see(b.on(t, n, args...)); got != want || !reflect.DeepEqual(maps, wantMaps) {
			t.Errorf("%v on %d ranks, or its maps, differ: exit %d, want %d\n%s%.500s\nwant\n%s%.500s", args, n, got.code, want.code, got.stderr, got.stdout, want.stderr, want.stdout)
		}
	}
	return want
}

func TestMPI(t *testing.T) {
	testfiles.MPIRun(t, 1) // or skip
	b := mpiBinary(filepath.Join(t.TempDir(), "hsbdiag-mpi"))
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-tags", "mpi", "-o", string(b), ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	full, leak := testfiles.Path("nemo-5.0/full_T_5rank"), testfiles.Path("nemo-5.0/gyre_leak")
	everyCommand := func(t *testing.T, dir string, ranks ...int) {
		for _, args := range [][]string{{"run", "--layers=0,100", "--region=north=0,360,30,90", "--maps=maps.nc"}, {"check"}, {"locate", "--maps=maps.nc"}} {
			if o := b.same(t, ranks, append(args, dir, "--format=json")...); o.code == exitBadInput {
				t.Error(o.stderr)
			}
		}
	}
	t.Run("tiles give the same bits", func(t *testing.T) { everyCommand(t, full, 1, 2, 3, 7) })
	t.Run("a leak gives the same bits", func(t *testing.T) { everyCommand(t, leak, 3) })
	t.Run("the corpus gives the same bits", func(t *testing.T) {
		everyCommand(t, filepath.Join(testfiles.Corpus(t), "nemo-5.0/gyre_qco"), 1, 2, 3, 7)
	})

	t.Run("more ranks than rows", func(t *testing.T) {
		o, dir := testfiles.NewOcean(domain.Grid{Nx: 8, Ny: 5, Nz: 4}, 1), t.TempDir()
		o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
		o.Output.Save(t, filepath.Join(dir, "grid_T.nc"))
		if o := b.same(t, []int{7}, "run", dir, "--format=json"); o.code != exitOK {
			t.Error(o.stderr)
		}
	})

	t.Run("only rank 0 speaks", func(t *testing.T) {
		for _, args := range [][]string{{"--help"}, {"run"}, {"inspect", full}, {"xios", leak}, {"compare", leak, leak}, {"report", leak, "-o", "r.html"}, {"run", leak, "-o", "absent/r.json"}} {
			b.same(t, []int{2}, args...)
		}
	})

	t.Run("one rank's error ends all", func(t *testing.T) {
		dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak")
		testfiles.Edit(t, dir, "*budget_T.nc", func(f *testfiles.File) { *f.Var("soce").At(3, 1, 15, 10) = math.NaN() })
		if o := b.same(t, []int{3}, "run", dir, "--maps=maps.nc"); o.code != exitBadInput || !strings.Contains(o.stderr, "i=11, j=16, k=2") {
			t.Errorf("%+v", o)
		}
	})

	t.Run("every rank exits as rank 0 does, once it has written", func(t *testing.T) {
		for path, want := range map[string]string{leak: "1 saved\n", "absent": "2\n"} {
			command := testfiles.MPIRun(t, 3, "sh", "-c", `"$@" >/dev/null; echo $? $(test -s r.json && echo saved)`, "sh", string(b), "check", "-o", "r.json", path)
			command.Dir = t.TempDir()
			if o := outcomeOf(t, command); o.stdout != strings.Repeat(want, 3) {
				t.Errorf("%+v, want %q from each", o, want)
			}
		}
	})

	t.Run("a file that one rank sees otherwise", func(t *testing.T) {
		here, there := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "mesh_mask.nc", "*36_restart.nc"), testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "mesh_mask.nc", "*36_restart.nc")
		if err := os.Chtimes(filepath.Join(there, "GYRE_00000036_restart.nc"), time.Time{}, time.Unix(1e9, 0)); err != nil {
			t.Fatal(err)
		}
		command := b.on(t, 1, "run", ".", ":", "-n", "1", "--wdir", there, string(b), "run", ".")
		command.Dir = here
		if o := outcomeOf(t, command); o.code != exitBadInput || o.stdout != "" || strings.Count(o.stderr, "do not see GYRE_00000036_restart.nc alike") != 1 {
			t.Errorf("%+v", o)
		}
	})

	t.Run("ddpdd", func(t *testing.T) {
		type result struct {
			Records []struct {
				Heat float64 `json:"heat_J"`
			}
			Provenance struct {
				Sum   string
				Ranks int `json:"mpi_ranks"`
			}
		}
		var exact, staged result
		for into, command := range map[*result]*exec.Cmd{&exact: exec.Command("hsbdiag", "run", full, "--format=json"), &staged: b.on(t, 7, "run", full, "--format=json", "--sum=ddpdd")} {
			if o := outcomeOf(t, command); json.Unmarshal([]byte(o.stdout), into) != nil {
				t.Fatalf("%+v", o)
			}
		}
		if p := staged.Provenance; p.Sum != "ddpdd" || p.Ranks != 7 || len(staged.Records) != len(exact.Records) {
			t.Fatalf("%+v", staged)
		}
		for n, r := range staged.Records {
			if !testfiles.Near(r.Heat, exact.Records[n].Heat, 1e-15) {
				t.Errorf("record %d has %v J, want %v", n+1, r.Heat, exact.Records[n].Heat)
			}
		}
	})

	t.Run("tasks that cannot meet are refused", func(t *testing.T) {
		o := outcomeOf(t, mpiBinary("hsbdiag").on(t, 3, "run", leak))
		if o.code != exitBadInput || o.stdout != "" || strings.Count(o.stderr, "use hsbdiag-mpi") != 1 {
			t.Errorf("%+v", o)
		}
		if o = outcomeOf(t, testfiles.MPIRun(t, 2, "-x", aloneVariable+"=1", "hsbdiag", "check", leak, "--heat-tol=1")); o.code != exitOK || strings.Count(o.stdout, "PASS") != 2 {
			t.Errorf("%+v", o)
		}
		foreign := exec.Command(string(b), "run", leak)
		foreign.Env = append(os.Environ(), "PMI_SIZE=2", "PMI_RANK=0")
		if o = outcomeOf(t, foreign); o.code != exitBadInput || !strings.Contains(o.stderr, "MPI does not join them") {
			t.Errorf("%+v", o)
		}
	})

	t.Run("a Slurm step with no PMI does not start MPI", func(t *testing.T) {
		for tasks, want := range map[string]int{"1": exitOK, "2": exitBadInput} {
			command := exec.Command(string(b), "inspect", leak)
			command.Env = append(os.Environ(), "SLURM_JOBID=1", "SLURM_NODELIST=localhost", "SLURM_STEP_ID=0", "SLURM_PROCID=0", "SLURM_STEP_NUM_TASKS="+tasks)
			if o := outcomeOf(t, command); o.code != want || strings.Contains(o.stderr, "--mpi=pmix") != (want != exitOK) {
				t.Errorf("%s tasks: %+v", tasks, o)
			}
		}
	})

	t.Run("a signal before MPI has started", func(t *testing.T) {
		// The second task never calls MPI, so the first waits for it.
		command := testfiles.MPIRun(t, 1, "timeout", "--foreground", "--preserve-status", "1", string(b), "inspect", leak, ":", "-n", "1", "sleep", "30")
		if o := outcomeOf(t, command); o.code != exitBadInput || !strings.Contains(o.stderr, "before MPI had started") {
			t.Errorf("%+v", o)
		}
	})

	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
		t.Run("a rank gets the signal "+signal.String(), func(t *testing.T) { b.signalRankOne(t, signal) })
	}
}

func TestATaskThatCallsTheCommandByItselfIsAnswered(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]outcome{"--help": {stdout: "Usage:"}, "--version": {stdout: "libnetcdf"}, "run .": {code: exitBadInput, stderr: "started as 4 tasks"}} {
		command := exec.Command("hsbdiag", strings.Fields(args)...)
		command.Env = append(os.Environ(), "SLURM_STEP_NUM_TASKS=4", "SLURM_PROCID=2")
		if o := outcomeOf(t, command); o.code != want.code || !strings.Contains(o.stdout, want.stdout) || !strings.Contains(o.stderr, want.stderr) {
			t.Errorf("%s: %+v", args, o)
		}
	}
}

// signalRankOne signals rank 1 while rank 0 is writing maps.
func (b mpiBinary) signalRankOne(t *testing.T, signal syscall.Signal) {
	o, in, out := testfiles.NewOcean(domain.Grid{Nx: 6, Ny: 6, Nz: 3}, 20000), t.TempDir(), t.TempDir()
	o.Mesh.Save(t, filepath.Join(in, "mesh_mask.nc"))
	o.Output.Save(t, filepath.Join(in, "grid_T.nc"))
	command := testfiles.MPIRun(t, 2, "sh", "-c", `echo $$ >pid$OMPI_COMM_WORLD_RANK; exec "$@"`, "sh", string(b), "run", ".", "--maps", filepath.Join(out, "maps.nc"))
	var printed strings.Builder
	command.Dir, command.Stdout, command.Stderr = in, &printed, &printed
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	files := func() []os.DirEntry {
		entries, _ := os.ReadDir(out)
		return entries
	}
	for start := time.Now(); !slices.ContainsFunc(files(), func(e os.DirEntry) bool {
		info, err := e.Info()
		return err == nil && info.Size() > 0
	}) && time.Since(start) < 30*time.Second; {
		time.Sleep(time.Millisecond)
	}
	text, _ := os.ReadFile(filepath.Join(in, "pid1"))
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err == nil {
		err = syscall.Kill(pid, signal)
	}
	if waitErr := command.Wait(); err != nil || waitErr == nil || len(files()) > 0 || strings.Count(printed.String(), "hsbdiag: interrupted") != 1 {
		t.Errorf("%v, %v, with the files %v and the output %.500q", err, waitErr, files(), printed.String())
	}
}
