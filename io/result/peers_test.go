package result

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A savedRun is a real run's result as NetCDF, with the hours since the start
// of the run at which its records lie.
type savedRun struct {
	path    string
	records []audit.Record
	hours   []int
}

// savedRuns gives one series of means, and all three series together.
func savedRuns(t *testing.T) (runs []savedRun) {
	t.Helper()
	for from, hours := range map[string][]int{"grid_T": {3, 9, 15, 21}, "": {12, 24, 6, 12, 18, 24, 3, 9, 15, 21}} {
		a, err := audit.Open(t.Context(), []string{"../../testdata/nemo-5.0/full_T_nomelt"}, audit.Options{Settings: namelist.Settings{From: from}})
		must(t, err)
		r, err := a.Run(t.Context())
		a.Close()
		path := filepath.Join(t.TempDir(), "budget.nc")
		must(t, err)
		must(t, Save(path, r))
		runs = append(runs, savedRun{path, r.Records, hours})
	}
	return runs
}

func (r savedRun) dates() (dates []string) {
	for _, h := range r.hours {
		dates = append(dates, "0001-01-0"+strconv.Itoa(1+h/24)+"T"+strconv.Itoa(100 + h%24)[1:]+":00:00")
	}
	return dates
}

func printed(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &complaints
	text, err := cmd.Output()
	if err != nil || strings.Contains(strings.ToLower(complaints.String()), "error") {
		t.Fatalf("%s: %v\n%s", program, err, complaints.String())
	}
	return string(text)
}

func expectHeat(t *testing.T, words []string, records []audit.Record) {
	t.Helper()
	if !slices.EqualFunc(words, records, func(word string, r audit.Record) bool {
		x, err := strconv.ParseFloat(word, 64)
		return err == nil && x == r.Values[audit.KeyHeat]
	}) {
		t.Errorf("the heat is %v, in %v", words, records)
	}
}

func TestCDOReadsTheTimesAndValues(t *testing.T) {
	if _, err := exec.LookPath("cdo"); err != nil {
		t.Skip("CDO is not installed")
	}
	for _, r := range savedRuns(t) {
		if got := strings.Fields(printed(t, "cdo", "-s", "showtimestamp", r.path)); !slices.Equal(got, r.dates()) {
			t.Errorf("the times are %v, want %v", got, r.dates())
		}
		expectHeat(t, strings.Fields(printed(t, "cdo", "-s", "outputf,%.17g", "-selname,heat_J", r.path)), r.records)
	}
}

const xarrayScript = `
import sys, warnings, xarray
warnings.simplefilter("error", xarray.SerializationWarning)
for path in sys.argv[1:]:
    d = xarray.open_dataset(path)
    heat = d.heat_J
    print(heat.units, d.time.values[0].calendar, *(t.isoformat() for t in d[d.time.bounds].values[-1]))
    print(*(t.isoformat() for t in heat.time.values))
    print(*heat.values.tolist())
    print(*heat.source.values)
    print(int(d.heat_residual_W_m2.count()))
`

func TestXarrayDecodesTheTimesLabelsAndValues(t *testing.T) {
	python, err := exec.CommandContext(t.Context(), "../../scripts/install", "python").Output()
	if err != nil {
		t.Skip("xarray is not installed")
	}
	runs := savedRuns(t)
	lines := strings.Split(printed(t, strings.TrimSpace(string(python)), "-c", xarrayScript, runs[0].path, runs[1].path), "\n")
	for n, r := range runs {
		var sources []string
		var residuals int
		for _, rec := range r.records {
			sources = append(sources, rec.Source)
			if _, known := rec.Values["heat_residual_W_m2"]; known {
				residuals++
			}
		}
		got := lines[5*n:][:5]
		want := []string{"J noleap 0001-01-01T18:00:00 0001-01-02T00:00:00", strings.Join(r.dates(), " "), strings.Join(sources, " "), strconv.Itoa(residuals)}
		if labels := slices.Concat(got[:2], got[3:]); !slices.Equal(labels, want) {
			t.Errorf("got %q, want %q", labels, want)
		}
		expectHeat(t, strings.Fields(got[2]), r.records)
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
	python, err := exec.CommandContext(t.Context(), "../../scripts/install", "python").Output()
	if err != nil {
		t.Skip("xarray is not installed")
	}
	const run = "../../testdata/nemo-5.0/gyre_leak"
	a, err := audit.Open(t.Context(), []string{run}, audit.Options{Settings: namelist.Settings{From: "budget_T", Layers: namelist.Layers{Tops: []float64{0, 100}}}})
	must(t, err)
	defer a.Close()
	var r *audit.Result
	path := filepath.Join(t.TempDir(), "maps.nc")
	_, err = SaveMaps(path, "maps", a.Provenance(), func(add func(*audit.Map) error) (err error) {
		r, err = a.RunWithMaps(t.Context(), add)
		return err
	})
	must(t, err)
	lines := strings.Split(printed(t, strings.TrimSpace(string(python)), "-c", mapScript, path), "\n")
	if want := "time layer y x 0-100 100-bottom 0001-01-13T00:00:00 True"; lines[0] != want {
		t.Errorf("got %q, want %q", lines[0], want)
	}
	if !slices.EqualFunc(strings.Fields(lines[1]), r.Records[len(r.Records)-2:], func(word string, layer audit.Record) bool {
		x, err := strconv.ParseFloat(word, 64)
		return err == nil && math.Abs(x/layer.Values[audit.KeyHeat]-1) < 1e-13
	}) {
		t.Errorf("the layers hold %s J, in %v", lines[1], r.Records[len(r.Records)-2:])
	}
}
