package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hsbdiag/hsbdiag/internal/test/libtest"
)

func TestLibrary(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the test programs use the GNU C library")
	}
	const strictFortran = "FFLAGS=-O2 -fPIC -std=f2008 -Wall -Werror -fcheck=bounds"
	bin := libtest.Make(t, []string{"cc", "gfortran", "nm"}, "lib", strictFortran)
	library := filepath.Join(bin, "libhsb.so")

	t.Run("serves C", func(t *testing.T) {
		args := []string{"-std=c99", "-Wall", "-Werror", "testdata/user.c", "-lm", "-pthread"}
		program := libtest.Compile(t, bin, "hsb", "cc", args...)
		libtest.MustRun(t, program)
	})
	t.Run("can be opened while running", func(t *testing.T) {
		program := filepath.Join(t.TempDir(), "plugin")
		libtest.MustRun(t, "cc", "testdata/plugin.c", "-o", program, "-ldl")
		if version := libtest.MustRun(t, program, library); !strings.HasPrefix(version, "hsbdiag ") {
			t.Error(version)
		}
	})
	// If Go's runtime starts its threads in another order than monitor_linux.c expects, the monitor wakes at each step.
	t.Run("leaves a busy core to the model", func(t *testing.T) {
		program := libtest.Compile(t, bin, "hsb", "cc", "-std=c99", "-Wall", "-Werror", "testdata/monitor.c")
		start := time.Now()
		var wakings, steps int
		if _, err := fmt.Sscan(libtest.MustRun(t, program), &wakings, &steps); err != nil {
			t.Fatal(err)
		}
		const period = 100 * time.Millisecond // of the monitor, if all is well
		if took := time.Since(start); wakings > int(took/period)+steps/4 {
			t.Errorf("the library's threads woke %d times in %d steps, which took %v", wakings, steps, took)
		}
	})
	t.Run("serves Fortran", func(t *testing.T) {
		args := []string{"-std=f2008", "-ffpe-trap=invalid,zero,overflow", "testdata/user.f90"}
		program := libtest.Compile(t, bin, "hsb-fortran", "gfortran", args...)
		output, err := libtest.Run(t, program)
		if want := `hsb: there is no array "qsn"; did you mean "qns"?`; err == nil || !strings.HasPrefix(output, want) {
			t.Errorf("it ends with %v and\n%s\nbut should stop at its last call, with %s", err, output, want)
		}
	})
	t.Run("needs no NetCDF or MPI", func(t *testing.T) {
		needed := libtest.MustRun(t, "ldd", library)
		if regexp.MustCompile(`netcdf|hdf5|libmpi|deflate`).MatchString(needed) {
			t.Error(needed)
		}
	})
	t.Run("exports its header and no more", func(t *testing.T) {
		header, err := os.ReadFile("hsb.h")
		if err != nil {
			t.Fatal(err)
		}
		var declared []string
		for _, m := range regexp.MustCompile(`(?m)^\w[^(\n]*\b(hsb_\w+)\(`).FindAllStringSubmatch(string(header), -1) {
			declared = append(declared, m[1])
		}
		exported := strings.Fields(libtest.MustRun(t, "nm", "-D", "--defined-only", "--format=just-symbols", library))
		slices.Sort(declared)
		slices.Sort(exported)
		if !slices.Equal(exported, declared) {
			t.Errorf("it exports %v, but declares %v", exported, declared)
		}
	})
}
