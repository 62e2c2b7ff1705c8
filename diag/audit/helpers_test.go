package audit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Most tests start from one of these two runs in testdata.
const (
	leakyRun = "nemo-5.0/gyre_leak"     // gains 0.01 W m-2 from step 25 on, in nine of its 600 columns
	cleanRun = "nemo-5.0/full_T_nomelt" // closes to round-off
)

// snapshotFiles is the pattern of the files that hold a run's snapshots and surface fluxes.
const snapshotFiles = "*budget_T.nc"

// These are the positions of the quantities in a check, and in a review's drifts.
const (
	heatIndex = iota
	saltIndex
	volumeIndex
)

// rk3 gives the time scheme, for a test that leaves out the restarts and the log that would show it.
var rk3 = namelist.Settings{TimeScheme: "rk3"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// openRun returns an audit that is closed when the test ends.
func openRun(t *testing.T, path string, s namelist.Settings) *audit.Audit {
	t.Helper()
	a, err := audit.Open(t.Context(), []string{path}, audit.Options{Settings: s})
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

func checkRun(t *testing.T, path string, s namelist.Settings) *audit.Check {
	t.Helper()
	check, err := openRun(t, path, s).Check(t.Context())
	must(t, err)
	return check
}

// recordsOf returns the records of one layer of one region.
func recordsOf(result *audit.Result, region, layer string) []audit.Record {
	isOther := func(r audit.Record) bool { return r.Region != region || r.Layer != layer }
	return slices.DeleteFunc(slices.Clone(result.Records), isOther)
}

// A fileChange edits a NetCDF file that has been loaded.
type fileChange = func(f *testfiles.File)

// copyCleanSnapshots is editSnapshots for the clean run, with no change.
func copyCleanSnapshots(t *testing.T) (dir string) {
	t.Helper()
	return editSnapshots(t, cleanRun)
}

// editSnapshots copies a run's snapshots, transports, mesh and namelist to a new directory. It then
// makes some changes, in order, to the file of snapshots.
func editSnapshots(t *testing.T, run string, changes ...fileChange) (dir string) {
	t.Helper()
	dir = testfiles.CopyRun(t, run, "*budget_*", "mesh_mask.nc", "namelist_cfg")
	testfiles.Edit(t, dir, snapshotFiles, func(f *testfiles.File) {
		for _, change := range changes {
			change(f)
		}
	})
	return dir
}

// toFloat32 stores every field that XIOS wrote as float32.
func toFloat32(f *testfiles.File) {
	for _, v := range f.Vars {
		if v.Attrs.Text("online_operation") != "" {
			v.Retype(store.Float32)
		}
	}
}

// roundToFloat32 rounds some variables to float32, but still stores them as float64.
func roundToFloat32(names ...string) fileChange {
	return func(f *testfiles.File) {
		for _, name := range names {
			f.Var(name).Retype(store.Float32).Retype(store.Float64)
		}
	}
}

func drop(name string) fileChange {
	return func(f *testfiles.File) { f.Drop(name) }
}

func multiplyBy(name string, factor float64) fileChange {
	return func(f *testfiles.File) { f.Var(name).Map(func(x float64) float64 { return x * factor }) }
}

func addEverywhere(name string, amount float64) fileChange {
	return func(f *testfiles.File) { f.Var(name).Map(func(x float64) float64 { return x + amount }) }
}

func setEverywhere(name string, value float64) fileChange {
	return func(f *testfiles.File) { f.Var(name).Map(func(float64) float64 { return value }) }
}

func setAt(name string, value float64, index ...int) fileChange {
	return func(f *testfiles.File) { *f.Var(name).At(index...) = value }
}

// addToCell adds to one wet cell of the clean run, in some records, which count from 0. Messages call
// the cell i=5, j=12, k=2. In a 2-D field it adds to that column.
func addToCell(name string, amount float64, records ...int) fileChange {
	return func(f *testfiles.File) {
		v := f.Var(name)
		for _, record := range records {
			if len(v.Dims) == 4 {
				*v.At(record, 1, 11, 4) += amount
			} else {
				*v.At(record, 11, 4) += amount
			}
		}
	}
}

// verdictLetters returns the first letters of the verdicts on heat, salt and volume, as in "fpp".
func verdictLetters(check *audit.Check) (letters string) {
	for _, q := range check.Quantities {
		letters += string(q.Verdict[0])
	}
	return letters
}

// explanations returns the causes of a check, and what it says is missing.
func explanations(check *audit.Check) string {
	text := strings.Join(check.Causes, "\n")
	for _, q := range check.Quantities {
		text += fmt.Sprint(q.Missing)
	}
	return text
}

// expectVerdicts compares the verdicts with letters like those of verdictLetters, in which "?" matches any.
// The explanations must hold the mention. If that is "", there must be no cause.
func expectVerdicts(t *testing.T, check *audit.Check, want, mention string) {
	t.Helper()
	overall := hsb.Pass
	if strings.Contains(want, "f") {
		overall = hsb.Fail
	} else if strings.Contains(want, "u") {
		overall = hsb.Undecided
	}
	got := verdictLetters(check)
	if matched, _ := filepath.Match(want, got); !matched || check.Verdict != overall {
		t.Errorf("the verdict is %s (%s), want %s (%s)", check.Verdict, got, overall, want)
	}
	hasNeedlessCause := mention == "" && len(check.Causes) > 0
	if hasNeedlessCause || !strings.Contains(explanations(check), mention) {
		t.Errorf("want %q among the explanations, got %s", mention, explanations(check))
	}
}
