package result

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func expectMention(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// awkwardResult has series of snapshots, of means and with no dates, whose
// values are random bits.
func awkwardResult(calendar, leapDay string) *audit.Result {
	r := &audit.Result{
		Records: []audit.Record{
			{Source: "undated"},
			{Source: "restart", Time: "0004-" + leapDay + "T00:00:00"},
			{Source: "restart", Time: "2100-12-30T23:59:59.001", IntervalStart: "0004-" + leapDay + "T00:00:00"},
			{Source: `1d "grid", T`, Time: "0001-01-01T12:00:00", PeriodStart: "0001-01-01T00:00:00", PeriodEnd: "0001-01-02T00:00:00"},
			{Source: "Sør <&>", Time: "0001-01-01T00:00:00", IntervalStart: "0000-12-30T00:00:00"},
		},
		Warnings:   []string{" one\nof two lines ", "two"},
		Provenance: audit.Provenance{Program: "hsbdiag 1.0", Files: []string{"a.nc", "b c.nc"}, Rho0: 1026, Cp: 3991.86795711963, Threads: 2},
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for n := range r.Records {
		rec := &r.Records[n]
		if rec.Region, rec.Layer = "global", "0-700"; rec.Time != "" {
			rec.Calendar = calendar
		}
		rec.Values = map[string]float64{}
		for _, c := range keys.Columns {
			if x := math.Float64frombits(rng.Uint64() &^ (1 << 52)); rng.IntN(3) > 0 { // finite
				rec.Values[c.Key] = x
			}
		}
		rec.Values[audit.KeyHeat] = []float64{math.Copysign(0, -1), 0, 5e-324, math.MaxFloat64, 0.1}[n]
	}
	return r
}

func TestSavedResultKeepsEveryBitAndLabel(t *testing.T) {
	undated, empty := awkwardResult("", ""), awkwardResult("", "")
	undated.Records, empty.Records = undated.Records[:1], nil
	results := []*audit.Result{undated, empty}
	for calendar, leapDay := range map[string]string{
		"proleptic_gregorian": "02-29", "standard": "02-29", "julian": "02-29", "noleap": "02-28", "all_leap": "02-29", "360_day": "02-30",
	} {
		results = append(results, awkwardResult(calendar, leapDay))
	}
	for _, want := range results {
		for _, name := range []string{"r.json", "r.nc", "R.NC"} {
			path := filepath.Join(t.TempDir(), name)
			must(t, Save(path, want))
			got, err := Load(path)
			must(t, err)
			if !output.IsSaved(path) || len(got.Records) != len(want.Records) || !reflect.DeepEqual(got.Warnings, want.Warnings) || !reflect.DeepEqual(got.Provenance, want.Provenance) {
				t.Fatalf("%s: got %+v, want %+v", name, got, want)
			}
			for n, rec := range got.Records {
				if !reflect.DeepEqual(rec, want.Records[n]) || math.Signbit(rec.Values[audit.KeyHeat]) != (n == 0) {
					t.Errorf("%s: got %+v, want %+v", name, rec, want.Records[n])
				}
			}
		}
	}
}

func TestResultThatAFormatCannotHoldLeavesNoFile(t *testing.T) {
	r, dir := awkwardResult("noleap", "02-28"), t.TempDir()
	r.Records[2].Calendar, r.Records[2].Values[audit.KeySalt] = "360_day", math.NaN()
	expectMention(t, Save(filepath.Join(dir, "r.nc"), r), "r.nc", "different calendars")
	expectMention(t, Save(filepath.Join(dir, "r.json"), r), "r.json", "salt_kg")
	expectMention(t, Save(filepath.Join(dir, "r.txt"), r), "r.txt", ".json")
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}

func writeForeign(t *testing.T, path string) {
	t.Helper()
	w, err := netcdf.Create(path, netcdf.Classic, store.Attrs{"source": store.Text("NEMO")}, nil)
	must(t, err)
	must(t, w.Close())
}

func TestTargetIsNeverAnInputOrAForeignFile(t *testing.T) {
	t.Chdir(t.TempDir())
	r := awkwardResult("noleap", "02-28")
	writeForeign(t, "model.nc")
	must(t, Save("input.nc", r), Save("input.json", r), Save("old.nc", r), Save("old.csv", r),
		os.WriteFile("damaged.nc", []byte("CDF"), 0o600), os.WriteFile("empty.nc", nil, 0o600), os.WriteFile("namelist_cfg", []byte("&a /"), 0o600),
		os.Mkdir("folder.csv", 0o700), os.Symlink(".", "here"), os.Link("input.nc", "hard.nc"), os.Link("model.nc", "hard.csv"),
		os.Symlink("input.json", "soft.json"), os.Symlink("model.nc", "soft.nc"), os.Symlink("model.nc", "model.json"),
		os.Symlink("namelist_cfg", "soft.csv"), os.Symlink("old.nc", "latest.nc"))
	target := func(path string) error {
		return output.CheckTarget(path, []string{"", "input.nc", "here/input.json"}, ".nc", ".csv", ".json")
	}
	for path, want := range map[string]string{
		"input.nc": "inputs", "here/input.nc": "inputs", "input.json": "inputs", "hard.nc": "inputs", "soft.json": "inputs",
		"model.nc": "not written by", "soft.nc": "not written by", "hard.csv": "not written by", "damaged.nc": "not written by",
		"model.json": "link", "soft.csv": "link", "folder.csv": "not a regular file",
		"absent/r.nc": "no directory", "old.nc/r.nc": "no directory", "r.txt": "end its name",
	} {
		expectMention(t, target(path), path, want)
	}
	for _, path := range []string{"new.nc", "here/new.json", "old.nc", "old.csv", "empty.nc", "latest.nc"} {
		must(t, target(path))
	}
}

func TestLoadRefusesWhatIsNoResult(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		`{"schema": 2, "records": []}`:                  "later version",
		`{"schema": 1, "verdict": "pass"}`:              "no records",
		`{"schema": 1, "records": [{"heat_J": "1"}]}`:   "heat_J",
		`{"schema": 1, "records": [{"heat_J": 1e999}]}`: "heat_J",
		`{"schema": 1, "records": [{"time": 1}]}`:       "time",
		`{"schema": 1, "records": [`:                    "end of JSON",
	} {
		must(t, os.WriteFile("r.json", []byte(text), 0o600))
		_, err := Load("r.json")
		expectMention(t, err, "r.json", want)
	}
	writeForeign(t, "model.nc")
	_, err := Load("model.nc")
	expectMention(t, err, "model.nc", "not a result")
}
