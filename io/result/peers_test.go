package result

import (
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// These tests have other programs read what is saved as NetCDF.

// A savedRun is a real run's result as NetCDF.
type savedRun struct {
	path    string
	records []audit.Record
	hours   []int // of each record, since the start of the run
}

func openRun(t *testing.T, name string, s namelist.Settings) *audit.Audit {
	t.Helper()
	a, err := audit.Open(t.Context(), []string{testfiles.Path(name)}, audit.Options{Settings: s})
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

// savedRuns saves one series of means, and all three series together.
func savedRuns(t *testing.T) (runs []savedRun) {
	t.Helper()
	for from, hours := range map[string][]int{"grid_T": {3, 9, 15, 21}, "": {12, 24, 6, 12, 18, 24, 3, 9, 15, 21}} {
		r, err := openRun(t, "nemo-5.0/full_T_nomelt", namelist.Settings{From: from}).Run(t.Context())
		must(t, err)
		path := filepath.Join(t.TempDir(), "budget.nc")
		must(t, Save(path, r))
		runs = append(runs, savedRun{path, r.Records, hours})
	}
	return runs
}

func (r savedRun) dates() (dates []string) {
	for _, hours := range r.hours {
		dates = append(dates, fmt.Sprintf("0001-01-%02dT%02d:00:00", 1+hours/24, hours%24))
	}
	return dates
}

// printedBy runs a program, which must report no error, and returns its standard output.
func printedBy(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	text, err := command.Output()
	if err != nil || strings.Contains(strings.ToLower(stderr.String()), "error") {
		t.Fatalf("%s: %v\n%s", program, err, stderr.String())
	}
	return string(text)
}

// expectHeat checks that some text lists the heat of each record, to within a share of it.
func expectHeat(t *testing.T, text string, records []audit.Record, share float64) {
	t.Helper()
	isHeatOf := func(word string, r audit.Record) bool {
		x, err := strconv.ParseFloat(word, 64)
		heat := r.Values[audit.KeyHeat]
		return err == nil && math.Abs(x-heat) <= share*math.Abs(heat)
	}
	if !slices.EqualFunc(strings.Fields(text), records, isHeatOf) {
		t.Errorf("the heat is %s J, in %v", text, records)
	}
}

func TestCDOReadsTheTimesAndValues(t *testing.T) {
	if _, err := exec.LookPath("cdo"); err != nil {
		t.Skip("CDO is not installed")
	}
	for _, r := range savedRuns(t) {
		times := strings.Fields(printedBy(t, "cdo", "-s", "showtimestamp", r.path))
		if !slices.Equal(times, r.dates()) {
			t.Errorf("the times are %v, want %v", times, r.dates())
		}
		expectHeat(t, printedBy(t, "cdo", "-s", "outputf,%.17g", "-selname,heat_J", r.path), r.records, 0)
	}
}

// recordScript prints five lines for each file.
const recordScript = `
import sys, warnings, xarray
warnings.simplefilter("error", xarray.SerializationWarning)
for path in sys.argv[1:]:
    d = xarray.open_dataset(path)
    heat = d.heat_J
    print(*heat.values.tolist())
    print(heat.units, d.time.values[0].calendar, *(t.isoformat() for t in d[d.time.bounds].values[-1]))
    print(*(t.isoformat() for t in heat.time.values))
    print(*heat.source.values)
    print(int(d.heat_residual_W_m2.count()))
`

func TestXarrayDecodesTheTimesLabelsAndValues(t *testing.T) {
	python := testfiles.Python(t)
	runs := savedRuns(t)
	lines := strings.Split(printedBy(t, python, "-c", recordScript, runs[0].path, runs[1].path), "\n")
	for n, r := range runs {
		var sources []string
		var residuals int
		for _, record := range r.records {
			sources = append(sources, record.Source)
			if _, known := record.Values["heat_residual_W_m2"]; known {
				residuals++
			}
		}
		got := lines[5*n : 5*(n+1)]
		expectHeat(t, got[0], r.records, 0)
		want := []string{
			"J noleap 0001-01-01T18:00:00 0001-01-02T00:00:00",
			strings.Join(r.dates(), " "),
			strings.Join(sources, " "),
			strconv.Itoa(residuals),
		}
		if !slices.Equal(got[1:], want) {
			t.Errorf("got %q, want %q", got[1:], want)
		}
	}
}

const mapScript = `
import sys, warnings, xarray
warnings.simplefilter("error", xarray.SerializationWarning)
d = xarray.open_dataset(sys.argv[1])
print(*d.layer_heat_J_m2.dims, *d.layer_name.values, d.time.values[-1].isoformat(), "lon" in d.heat_J_m2.coords)
print(*(d.layer_heat_J_m2[-1] * d.cell_area).sum(["y", "x"]).values.tolist())
`

func TestXarraySumsTheMapsToTheRecords(t *testing.T) {
	python := testfiles.Python(t)
	settings := namelist.Settings{From: "budget_T", Layers: namelist.Layers{Tops: []float64{0, 100}}}
	a := openRun(t, "nemo-5.0/gyre_leak", settings)
	var r *audit.Result
	path := filepath.Join(t.TempDir(), "maps.nc")
	_, err := SaveMaps(path, "maps", a.Provenance(), func(add func(*audit.Map) error) (err error) {
		r, err = a.RunWithMaps(t.Context(), add)
		return err
	})
	must(t, err)
	lines := strings.Split(printedBy(t, python, "-c", mapScript, path), "\n")
	if want := "time layer y x 0-100 100-bottom 0001-01-13T00:00:00 True"; lines[0] != want {
		t.Errorf("got %q, want %q", lines[0], want)
	}
	lastLayers := r.Records[len(r.Records)-2:]
	expectHeat(t, lines[1], lastLayers, 1e-13)
}
