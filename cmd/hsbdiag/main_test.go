package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// TestMain puts the test's own binary on the PATH as hsbdiag.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"hsbdiag": main})
}

// scriptCommands are the commands that the scripts in testdata have besides the usual ones.
var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){"exits": exits}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("RUNS", testfiles.Path("nemo-5.0"))
			return os.CopyFS(filepath.Join(env.WorkDir, "leak"), os.DirFS(testfiles.Path(leakyRun)))
		},
		Cmds: scriptCommands,
	})
}

// exits runs a command and checks its exit code. A script calls it as
//
//	exits CODE COMMAND ARGS...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, command, commandArgs := args[0], args[1], args[2:]
	code := 0
	var exitErr *exec.ExitError
	if err := ts.Exec(command, commandArgs...); errors.As(err, &exitErr) {
		code = exitErr.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != want {
		ts.Fatalf("exit code %d, want %s", code, want)
	}
}
