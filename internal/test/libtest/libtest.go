// Package libtest builds the C library as a user would, and builds programs that use it.
package libtest

import (
	"context"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// Make runs make with some targets, and returns the directory that stands in for
// bin. It skips the test unless the programs that it needs are there.
func Make(t *testing.T, needs []string, targets ...string) string {
	t.Helper()
	for _, program := range append(needs, "make", "pkg-config") {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("there is no %s; make test installs it", program)
		}
	}
	bin := t.TempDir()
	root := filepath.Dir(testfiles.Path("."))
	MustRun(t, "make", append([]string{"-C", root, "BIN=" + bin}, targets...)...)
	return bin
}

// Compile builds a program with the flags that pkg-config gives for a package in bin.
func Compile(t *testing.T, bin, pkg, compiler string, args ...string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	flags := strings.Fields(MustRun(t, "pkg-config", "--cflags", "--libs", filepath.Join(bin, pkg+".pc")))
	MustRun(t, compiler, slices.Concat(args, []string{"-o", program}, flags)...)
	return program
}

// Run returns all that a command prints. If the command hangs, Run stops it and returns an error.
func Run(t *testing.T, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
	defer cancel()
	output, err := exec.CommandContext(ctx, name, args...).CombinedOutput()
	return string(output), err
}

// MustRun is Run for a command that should succeed.
func MustRun(t *testing.T, name string, args ...string) string {
	t.Helper()
	output, err := Run(t, name, args...)
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, output)
	}
	return output
}

// MustRunRanks returns all that a command prints on some MPI ranks. The command should succeed.
func MustRunRanks(t *testing.T, ranks int, name string, args ...string) string {
	t.Helper()
	output, err := testfiles.MPIRun(t, ranks, append([]string{name}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s on %d ranks: %v\n%s", name, strings.Join(args, " "), ranks, err, output)
	}
	return string(output)
}
