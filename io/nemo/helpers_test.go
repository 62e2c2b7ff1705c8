package nemo

import (
	"math"
	"math/big"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// These are real runs in testdata, and some of their files.
const (
	fullRun     = "nemo-5.0/full_T_nomelt"
	linearRun   = "nemo-5.0/full_T_linssh_mlf"
	ioipslRun   = "nemo-4/gyre_land_rnf_8of9ranks"
	haloFoldRun = "nemo-4/bench_tfold_6ranks"

	lastRestart = "FULL_00000048_restart.nc"
	snapshots   = "FULL_6h_00010101_00010101_budget_T.nc"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectError checks that there is an error, and that its text has some parts.
func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, but should say %q", err, part)
		}
	}
}

func expectNear(t *testing.T, name string, got, want, allowed float64) {
	t.Helper()
	if !(math.Abs(got-want) <= allowed) {
		t.Errorf("%s is %.17g, want %.17g to within %.2g", name, got, want, allowed)
	}
}

func open(t *testing.T, paths ...string) *Run {
	t.Helper()
	run, err := Open(t.Context(), paths, Options{})
	must(t, err)
	t.Cleanup(run.Close)
	return run
}

func readMesh(t *testing.T, run *Run) *Mesh {
	t.Helper()
	mesh, err := run.ReadMesh(t.Context(), "")
	must(t, err)
	return mesh
}

func readState(t *testing.T, run *Run, series string, record int) *State {
	t.Helper()
	state, err := run.ReadState(t.Context(), series, record)
	must(t, err)
	return state
}

func load(t *testing.T, run, name string) *testfiles.File {
	t.Helper()
	return testfiles.Load(t, filepath.Join(testfiles.Path(run), name))
}

// modelNumbers returns the model's own budget at one step of a run.
func modelNumbers(t *testing.T, run string, step int) map[string]float64 {
	t.Helper()
	return testfiles.Table(t, testfiles.Glob(t, testfiles.Path(run), "expected*.csv")[0])[strconv.Itoa(step)]
}

// expectWetValues checks that a field has some values in the wet cells, to within a share, and 0 in the others.
func expectWetValues(t *testing.T, name string, got domain.Field[float64], wet *domain.Mask, want []float64,
	share float64,
) {
	t.Helper()
	g := wet.Grid()
	if got.Grid != g || len(got.Data) != g.Cells() {
		t.Fatalf("%s is %v with %d values, want %v", name, got.Grid, len(got.Data), g)
	}
	for n, x := range got.Data {
		i, j, k := n%g.Nx, n/g.Nx%g.Ny, n/g.Columns()
		expected := 0.0
		if wet.Wet(i, j, k) {
			expected = want[n]
		}
		if !(math.Abs(x-expected) <= share*math.Abs(expected)) {
			t.Fatalf("%s is %.17g at (%d, %d, %d), want %.17g", name, x, i, j, k, expected)
		}
	}
}

// integral returns the sum over all cells of an area times some fields. It rounds only once.
func integral(area domain.Field[float64], factors ...domain.Field[float64]) float64 {
	const bits = 1024
	sum := new(big.Float).SetPrec(bits)
	for n := range factors[0].Data {
		term := big.NewFloat(area.Data[n%len(area.Data)]).SetPrec(bits)
		for _, f := range factors {
			term.Mul(term, big.NewFloat(f.Data[n]))
		}
		sum.Add(sum, term)
	}
	rounded, _ := sum.Float64()
	return rounded
}
