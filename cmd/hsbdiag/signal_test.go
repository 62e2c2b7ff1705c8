//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

func TestAnInterruptStopsTheRunAndWritesNothing(t *testing.T) {
	// Settings that come through a pipe hold the command still, past the point
	// where it starts to listen for signals.
	dir := t.TempDir()
	settings, output := filepath.Join(dir, "settings"), filepath.Join(dir, "result.json")
	if err := syscall.Mkfifo(settings, 0o600); err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	command := exec.Command("hsbdiag", "run", testfiles.Path("nemo-5.0/gyre_leak"), "--config", settings, "-o", output)
	command.Stdout, command.Stderr = &printed, &printed
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(settings, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond) // for the signal to be delivered
	if err := pipe.Close(); err != nil {
		t.Fatal(err)
	}
	_ = command.Wait() // the exit code is checked next
	left, _ := os.ReadDir(dir)
	if code := command.ProcessState.ExitCode(); code != exitInterrupted || len(left) != 1 || printed.String() != "hsbdiag: interrupted; nothing was written\n" {
		t.Errorf("exit code %d, files %v, output %q", code, left, printed.String())
	}
}

// HDF5 does not check the sizes in its global heap, where the lists of a
// variable's dimensions lie.
func TestDamageThatCrashesTheLibraryStillNamesTheFile(t *testing.T) {
	dir := testfiles.CopyRun(t, "nemo-5.0/gyre_leak", "mesh_mask.nc", "*budget_U.nc")
	path := testfiles.Glob(t, dir, "*budget_U.nc")[0]
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	sound, err := exec.Command("hsbdiag", "inspect", dir).CombinedOutput()
	if err != nil {
		t.Fatal(err)
	}
	const secondObjectSize = 48
	content[strings.Index(string(content), "GCOL")+secondObjectSize+3] = 0x7f
	testfiles.Write(t, path, string(content))

	command := exec.Command("hsbdiag", "inspect", dir)
	output, _ := command.CombinedOutput() // the exit code is checked next
	if command.ProcessState.Success() && string(output) == string(sound) {
		t.Skip("the libraries do without the damaged list, as libnetcdf 4.10 on HDF5 2 does")
	}
	if text := string(output); command.ProcessState.ExitCode() != exitBadInput || !strings.HasPrefix(text, "hsbdiag: "+path) || strings.Count(text, "\n") != 1 {
		t.Errorf("%v, with the output %.300q", command.ProcessState, text)
	}
}
