package nemo

import (
	"bytes"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/io/result"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// leakyHistory follows a box of 12 columns for three days, with an entry at the start and after each day.
// On day n, it is given 100 n W/m2 of sunlight, and warms by n W/m2 less.
func leakyHistory(t *testing.T) History {
	t.Helper()
	const thickness, day = 10.0, 86400.0 // [m], [s]
	grid, constants := domain.Grid{Nx: 4, Ny: 3, Nz: 2}, hsb.Constants{Rho0: 1000, Cp: 4000}
	state := hsb.State[float64]{
		Thickness:   domain.NewField(grid, thickness),
		Temperature: domain.NewField(grid, 15.0),
		Salinity:    domain.NewField(grid, 35.0),
	}
	budget, err := hsb.New(hsb.Config{
		Area: domain.NewField(grid.Surface(), 1e8), Mask: domain.MaskOf(state.Thickness), Constants: constants,
	}, state)
	must(t, err)
	h := History{Calendar: "360_day", Start: "1990-02-28", Entries: []Entry{{Step: NoStep, Ledger: budget.Ledger()}}}
	for n := 1.0; n <= 3; n++ {
		for c := range grid.Columns() {
			state.Temperature.Data[c] += 99 * n * day / (constants.Rho0 * constants.Cp * thickness)
		}
		must(t, budget.Step(day, state, hsb.Forcing[float64]{Solar: domain.NewField(grid.Surface(), 100*n)}))
		h.Entries = append(h.Entries, Entry{Step: int(n), Ledger: budget.Ledger()})
	}
	return h
}

var leakyDates = []string{"1990-02-28T00:00:00", "1990-02-29T00:00:00", "1990-02-30T00:00:00", "1990-03-01T00:00:00"}

func writeAndLoad(t *testing.T, name string, h History) *audit.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, WriteHistory(path, h))
	r, err := result.Load(path)
	must(t, err)
	return r
}

func TestAHistoryHasTheBudgetOfEachInterval(t *testing.T) {
	r := writeAndLoad(t, "budget.nc", leakyHistory(t))
	if p := r.Provenance; len(r.Records) != 4 || len(r.Warnings) > 0 || p.Rho0 != 1000 || p.Cp != 4000 {
		t.Fatalf("the result is %v", r)
	}
	const area, volume = 12e8, 24e9
	for n, record := range r.Records {
		days := float64(n)
		gain := 99 * days * (days + 1) / 2 * 86400 * area // [J]
		want := map[string]float64{
			"area_m2": area, "volume_m3": volume, "salt_kg": 35 * volume, "mean_salinity": 35,
			"heat_J": 15*4e6*volume + gain, "mean_temperature": 15 + gain/4e6/volume,
			"heat_change_J": gain, "salt_change_kg": 0, "volume_change_m3": 0,
		}
		start := ""
		if n > 0 {
			start = leakyDates[n-1]
			maps.Copy(want, map[string]float64{
				"step": days, "heat_input_W_m2": 100 * days, "heat_residual_W_m2": -days,
				"salt_residual_g_m2_s": 0, "volume_residual_mm_yr": 0, "bgheatfx": -(days + 1) / 2,
			})
		}
		if record.Source != "budget" || record.Time != leakyDates[n] || record.IntervalStart != start {
			t.Errorf("record %d is %v", n, record)
		}
		for key, x := range want {
			if got, known := record.Values[key]; !known || !testfiles.Near(got, x, 1e-11) {
				t.Errorf("%s of record %d is %v (known: %t), want %v", key, n, got, known, x)
			}
		}
	}
	for _, key := range []string{"step", "heat_residual_W_m2", "bgvolssh"} {
		if x, known := r.Records[0].Values[key]; known {
			t.Errorf("the first record has %s = %g", key, x)
		}
	}
	if got, standard := len(r.Columns()), len(new(audit.Result).Columns()); got != standard {
		t.Errorf("these keys are not standard: %v", r.Columns()[standard:])
	}
}

func TestAHistoryLoadsWithTheSameBits(t *testing.T) {
	h := leakyHistory(t)
	records := writeAndLoad(t, "budget.nc", h).Records
	for n, entry := range h.Entries {
		want := maps.Collect(entry.Ledger.Drift().All())
		want[audit.KeyHeat] = entry.Ledger.Joules(entry.Ledger.Now.Heat)
		for key, x := range want {
			if got := records[n].Values[key]; math.Float64bits(got) != math.Float64bits(x) {
				t.Errorf("%s of record %d is %x, want %x", key, n, got, x)
			}
		}
	}
	if fromJSON := writeAndLoad(t, "budget.json", h).Records; !reflect.DeepEqual(fromJSON, records) {
		t.Errorf("JSON has %v, and NetCDF %v", fromJSON, records)
	}
}

func compare(t *testing.T, a, b *audit.Result) *audit.Comparison {
	t.Helper()
	c, err := audit.Compare(t.Context(), audit.Side{Result: a}, audit.Side{Result: b}, namelist.Settings{})
	must(t, err)
	return c
}

func TestAComparisonFindsWhereTwoHistoriesPart(t *testing.T) {
	h := leakyHistory(t)
	before := writeAndLoad(t, "a.nc", h)
	if c := compare(t, before, writeAndLoad(t, "b.nc", h)); !c.Same || c.Records != 4 {
		t.Errorf("the comparison is %+v", c)
	}
	h.Entries[2].Ledger.Now.Salt.Hi *= 1 + 1e-15
	if c := compare(t, before, writeAndLoad(t, "b.nc", h)); c.Same || c.First.Time != leakyDates[2] {
		t.Errorf("the comparison is %+v", c)
	}
}

func TestAResumedBudgetIsSavedAsAnAuditSavesTheRestart(t *testing.T) {
	for _, name := range []string{linearRun, "nemo-5.0/full_T_5rank"} {
		budget, _, record := resume(t, open(t, testfiles.Path(name)))
		entries := []Entry{{Step: record.Step, Ledger: budget.Ledger()}}
		saved := writeAndLoad(t, "budget.nc", History{Name: "restart", Calendar: "noleap", Entries: entries})
		expectModelsDrift(t, saved.Records[0].Values, modelNumbers(t, name, record.Step))

		options := audit.Options{Settings: namelist.Settings{From: "restart"}}
		a, err := audit.Open(t.Context(), []string{testfiles.Path(name)}, options)
		must(t, err)
		t.Cleanup(a.Close)
		audited, err := a.Run(t.Context())
		must(t, err)
		if c := compare(t, saved, audited); !c.Same || c.Records != 1 || len(c.NotCompared) > 0 {
			t.Errorf("%s: the comparison is %+v, and the first difference %+v", name, c, c.First)
		}
	}
}

const historyScript = `
import sys, warnings, xarray
warnings.simplefilter("error", xarray.SerializationWarning)
d = xarray.open_dataset(sys.argv[1])
print(d.attrs["schema"], d.heat_J.units, d.time.values[0].calendar, int(d.heat_residual_W_m2.count()))
print(*(t.isoformat() for t in d.time.values))
print(d.heat_J.values.tolist()[-1])
`

func TestXarrayOpensAHistory(t *testing.T) {
	python := testfiles.Python(t)
	h, path := leakyHistory(t), filepath.Join(t.TempDir(), "budget.nc")
	must(t, WriteHistory(path, h))
	command := exec.CommandContext(t.Context(), python, "-c", historyScript, path)
	command.Stderr = t.Output()
	printed, err := command.Output()
	must(t, err)
	lines := strings.Split(string(printed), "\n")
	if lines[0] != "1 J 360_day 3" || lines[1] != strings.Join(leakyDates, " ") {
		t.Errorf("xarray sees %q", lines)
	}
	heat, err := strconv.ParseFloat(lines[2], 64)
	must(t, err)
	last := h.Entries[3].Ledger
	expectNear(t, "the heat", heat, last.Joules(last.Now.Heat), 0)
}

func TestABadHistoryLeavesTheFileAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "budget.nc")
	must(t, WriteHistory(path, leakyHistory(t)))
	before, err := os.ReadFile(path)
	must(t, err)
	for message, spoil := range map[string]func(*History){
		"no entry":                      func(h *History) { h.Entries = nil },
		"lunar":                         func(h *History) { h.Calendar = "lunar" },
		"no date 1990-01-31":            func(h *History) { h.Start = "1990-01-31" },
		"cannot read the date":          func(h *History) { h.Start = "soon" },
		"entry 2 is at 86400 s":         func(h *History) { h.Entries[2] = h.Entries[1] },
		"entry 1: rho0 (0)":             func(h *History) { h.Entries[1].Ledger = hsb.Ledger{} },
		"entry 1: the area (0 m2)":      func(h *History) { h.Entries[1].Ledger.Now = hsb.Contents{} },
		"entry 3: its constants":        func(h *History) { h.Entries[3].Ledger.Cp++ },
		"entry 3: the elapsed time":     func(h *History) { h.Entries[3].Ledger.Elapsed = math.Inf(1) },
		"entry 2: heat_J is NaN":        func(h *History) { h.Entries[2].Ledger.Now.Heat.Hi = math.NaN() },
		"entry 2: salt_input_g_m2_s is": func(h *History) { h.Entries[2].Ledger.Inputs.Salt.Hi = math.NaN() },
	} {
		h := leakyHistory(t)
		spoil(&h)
		expectError(t, WriteHistory(path, h), path, message)
	}
	after, err := os.ReadFile(path)
	must(t, err)
	if files := testfiles.Glob(t, filepath.Dir(path), "*"); !bytes.Equal(before, after) || len(files) != 1 {
		t.Errorf("the file has changed, or there are others: %v", files)
	}
}

func TestAHistoryReplacesOnlyAResult(t *testing.T) {
	dir, h := testfiles.CopyRun(t, fullRun, "mesh_mask.nc"), leakyHistory(t)
	must(t, WriteHistory(filepath.Join(dir, "budget.nc"), h))
	must(t, WriteHistory(filepath.Join(dir, "budget.nc"), h))
	expectError(t, WriteHistory(filepath.Join(dir, "mesh_mask.nc"), h), "will not be replaced")
	expectError(t, WriteHistory(filepath.Join(dir, "missing", "budget.nc"), h), "no directory")
	expectError(t, WriteHistory(filepath.Join(dir, "budget.txt"), h), "end its name in .nc")
}
