// Package nemo has NEMO's drop-in module, and no Go but its tests. They run the module in a small model of our own,
// which has NEMO's names, macros and array shapes.
package nemo

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/libtest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// A model is the path of a program that has been built with some of NEMO's keys.
type model string

// build compiles with traps and bounds checks. The key STAND_IN_5 chooses NEMO 5.0 in place of 4.2.
func build(t *testing.T, bin, keys string) model {
	t.Helper()
	args := strings.Fields("-std=f2008 -Wall -Werror -Wno-uninitialized -ffree-line-length-none -fcheck=bounds " +
		"-finit-real=snan -ffpe-trap=invalid,zero,overflow -ffp-contract=off -Itestdata")
	for key := range strings.FieldsSeq(keys) {
		args = append(args, "-D"+key)
	}
	args = append(args, "-J", t.TempDir())
	for _, source := range []string{"testdata/modules.F90", "testdata/iom.F90", "diahsb.F90", "testdata/model.F90"} {
		if _, err := os.Stat(source); err != nil { // This also makes a cached result of the test depend on it.
			t.Fatal(err)
		}
		args = append(args, source)
	}
	compiler := "mpifort"
	if strings.Contains(keys, "key_mpi_off") {
		compiler = "gfortran"
	}
	return model(libtest.Compile(t, bin, "hsb", compiler, args...))
}

// A job is a run of the model. It takes 8 steps, and writes a restart at the fourth.
type job struct {
	ranks   int    // 0 runs it with no launcher
	model   string // the entries of the model's own namelist group
	namhsb  string
	restart string // If this is set, the job resumes from it at step 5.
}

type outcome struct {
	log, restart string
	stat         []string // the lines of budget.stat
}

func (m model) run(t *testing.T, j job) outcome {
	t.Helper()
	dir := t.TempDir()
	if j.restart != "" {
		j.model += " nit000=5 nitrst=8"
		testfiles.Write(t, filepath.Join(dir, "restart.in"), j.restart)
	}
	namelist := "&nammodel " + j.model + " /"
	if j.namhsb != "" {
		namelist += " &NAMHSB " + j.namhsb + " /"
	}
	testfiles.Write(t, filepath.Join(dir, "namelist_cfg"), namelist)
	var o outcome
	if j.ranks > 0 {
		o.log = libtest.MustRunRanks(t, j.ranks, "env", "--chdir", dir, string(m))
	} else {
		o.log = libtest.MustRun(t, "env", "--chdir", dir, string(m))
	}
	restart, _ := os.ReadFile(filepath.Join(dir, "restart.out")) // A job that fails may leave neither file.
	stat, _ := os.ReadFile(filepath.Join(dir, "budget.stat"))
	o.restart, o.stat = string(restart), slices.Collect(strings.Lines(string(stat)))
	return o
}

// numbers returns the last number that follows each name, in the lines of the log that match a pattern.
func (o outcome) numbers(t *testing.T, nameAndNumber string) map[string]float64 {
	t.Helper()
	numbers := map[string]float64{}
	for _, match := range regexp.MustCompile("(?m)"+nameAndNumber).FindAllStringSubmatch(o.log, -1) {
		x, err := strconv.ParseFloat(match[2], 64)
		if err != nil {
			t.Fatal(err)
		}
		numbers[match[1]] = x
	}
	return numbers
}

func (o outcome) outputs(t *testing.T) map[string]float64 {
	return o.numbers(t, `^iom_put (\w+) +(\S+)`)
}

// says checks that the log matches each pattern.
func (o outcome) says(t *testing.T, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(o.log) {
			t.Errorf("nothing matches %q in\n%s", pattern, without(o.log, "iom_put"))
		}
	}
}

// without returns a restart that lacks the variables whose names match a pattern.
func without(restart, names string) string {
	return regexp.MustCompile("(?m)^("+names+") .*\n").ReplaceAllString(restart, "")
}

// withVariable returns a restart in which a variable has other values.
func withVariable(restart, name, values string) string {
	return without(restart, name) + name + " " + values + "\n"
}
