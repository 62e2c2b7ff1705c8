package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// leakyRun is a real run that has a known leak of heat.
const leakyRun = "nemo-5.0/gyre_leak"

// shell prepares a line of sh in a directory, with the path of the leaky run as $RUN.
func shell(dir, line string) *exec.Cmd {
	command := exec.Command("sh", "-c", line)
	command.Dir = dir
	command.Env = append(os.Environ(), "RUN="+testfiles.Path(leakyRun))
	return command
}

// An outcome is all that a user sees of a command.
type outcome struct {
	code           int
	stdout, stderr string
}

// exitNotice is what Open MPI 5 adds to an exit code, however quiet it is told to be.
var exitNotice = regexp.MustCompile(`(?s)-{70,}\nprterun detected that .*?\n-{70,}\n`)

// outcomeOf runs a command.
func outcomeOf(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), exitNotice.ReplaceAllString(stderr.String(), "")}
}

// expectExit runs a command, checks its exit code and a part of its standard error,
// and returns its standard output. No message may name a temporary file.
func expectExit(t *testing.T, command *exec.Cmd, code int, message string) string {
	t.Helper()
	got := outcomeOf(t, command)
	if got.code != code || !strings.Contains(got.stderr, message) || strings.Contains(got.stderr, ".tmp") {
		line := command.Args[len(command.Args)-1]
		t.Errorf("%s: got exit %d and %q, want exit %d and %q", line, got.code, got.stderr, code, message)
	}
	return got.stdout
}

// must ends the test if there is an error.
func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// saveOcean writes a made-up run into a new directory.
func saveOcean(t *testing.T, o *testfiles.Ocean) (dir string) {
	t.Helper()
	dir = t.TempDir()
	o.Mesh.Save(t, filepath.Join(dir, "mesh_mask.nc"))
	o.Output.Save(t, filepath.Join(dir, "grid_T.nc"))
	return dir
}

// hasBytes reports whether a file that matches a pattern has begun to be written.
func hasBytes(pattern string) bool {
	paths, _ := filepath.Glob(pattern) // A bad pattern matches nothing.
	return slices.ContainsFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	})
}
