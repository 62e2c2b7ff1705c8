//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// expectInterrupted signals a run while it reads its settings from a pipe. That holds the command still, at a point
// where it already listens for signals. If the pipe is left open, the read never returns.
func expectInterrupted(t *testing.T, signal syscall.Signal, leavesPipeOpen bool) {
	t.Helper()
	dir := t.TempDir()
	settings, saved := filepath.Join(dir, "settings"), filepath.Join(dir, "result.json")
	must(t, syscall.Mkfifo(settings, 0o600))
	var printed strings.Builder
	command := exec.Command("hsbdiag", "run", testfiles.Path(leakyRun), "--config", settings, "-o", saved)
	command.Stdout, command.Stderr = &printed, &printed
	must(t, command.Start())
	pipe, err := os.OpenFile(settings, os.O_WRONLY, 0)
	must(t, err)
	must(t, command.Process.Signal(signal))
	if leavesPipeOpen {
		defer func() { must(t, pipe.Close()) }()
	} else {
		time.Sleep(300 * time.Millisecond) // The signal takes time to arrive.
		must(t, pipe.Close())
	}
	_ = command.Wait() // The exit code is checked next.

	const want = "hsbdiag: interrupted; nothing was written\n"
	if code := command.ProcessState.ExitCode(); code != exitInterrupted || printed.String() != want {
		t.Errorf("exit code %d, output %q", code, printed.String())
	}
	if left, err := os.ReadDir(dir); len(left) != 1 {
		t.Errorf("the files are %v (%v), want only the settings", left, err)
	}
}

func TestAnInterruptStopsTheRunAndWritesNothing(t *testing.T) {
	expectInterrupted(t, syscall.SIGINT, false)
}

func TestASignalStopsACommandThatIsStuckInARead(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			expectInterrupted(t, signal, true)
		})
	}
}

// HDF5 does not check the sizes in its global heap, where the lists of a
// variable's dimensions lie.
func TestDamageThatWouldCrashTheLibraryNamesTheFile(t *testing.T) {
	dir := testfiles.CopyRun(t, leakyRun, "mesh_mask.nc", "*budget_U.nc")
	must(t, exec.Command("hsbdiag", "inspect", dir).Run())

	const sizeOfSecondObject = 48 // its offset from the heap's signature [bytes]
	path := testfiles.Glob(t, dir, "*budget_U.nc")[0]
	content := []byte(readText(t, path))
	heap := bytes.Index(content, []byte("GCOL"))
	content[heap+sizeOfSecondObject+3] = 0x7f
	testfiles.Write(t, path, string(content))

	command := exec.Command("hsbdiag", "inspect", dir)
	printed, _ := command.CombinedOutput() // The exit code is checked next.
	text := string(printed)
	namesFileInOneLine := strings.HasPrefix(text, "hsbdiag: "+path) && strings.Count(text, "\n") == 1
	if command.ProcessState.ExitCode() != exitBadInput || !namesFileInOneLine {
		t.Errorf("%v, with the output %.300q", command.ProcessState, text)
	}
}
