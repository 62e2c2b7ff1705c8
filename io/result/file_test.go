package result

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/output"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// awkwardResult has series of snapshots, of means and with no dates. Their values are
// random bits. The leap day is the last of February in the year 4.
func awkwardResult(calendar, leapDay string) *audit.Result {
	leapTime := "0004-" + leapDay + "T00:00:00"
	r := &audit.Result{
		Records: []audit.Record{
			{Source: "undated"},
			{Source: "restart", Time: leapTime},
			{Source: "restart", Time: "2100-12-30T23:59:59.001", IntervalStart: leapTime},
			{
				Source: `1d "grid", T`, Time: "0001-01-01T12:00:00",
				PeriodStart: "0001-01-01T00:00:00", PeriodEnd: "0001-01-02T00:00:00",
			},
			{Source: "Sør <&>", Time: "0001-01-01T00:00:00", IntervalStart: "0000-12-30T00:00:00"},
		},
		Warnings: []string{" one\nof two lines ", "two"},
		Provenance: audit.Provenance{
			Program: "hsbdiag 1.0", Files: []string{"a.nc", "b c.nc"}, Rho0: 1026, Cp: 3991.86795711963, Threads: 2,
		},
	}
	columns := r.Columns()
	heats := []float64{math.Copysign(0, -1), 0, 5e-324, math.MaxFloat64, 0.1}
	random := rand.New(rand.NewPCG(1, 2))
	for n := range r.Records {
		record := &r.Records[n]
		record.Region, record.Layer = "global", "0-700"
		if record.Time != "" {
			record.Calendar = calendar
		}
		record.Values = map[string]float64{}
		for _, c := range columns {
			const lowestExponentBit = 1 << 52 // Without it, a number is finite.
			x := math.Float64frombits(random.Uint64() &^ lowestExponentBit)
			if random.IntN(3) > 0 {
				record.Values[c.Key] = x
			}
		}
		record.Values[audit.KeyHeat] = heats[n]
	}
	return r
}

func TestSavedResultKeepsEveryBitAndLabel(t *testing.T) {
	undated, empty := awkwardResult("", ""), awkwardResult("", "")
	undated.Records = undated.Records[:1]
	empty.Records = nil
	results := []*audit.Result{undated, empty}
	for calendar, leapDay := range map[string]string{
		"proleptic_gregorian": "02-29", "standard": "02-29", "julian": "02-29",
		"noleap": "02-28", "all_leap": "02-29", "360_day": "02-30",
	} {
		results = append(results, awkwardResult(calendar, leapDay))
	}
	for _, want := range results {
		for _, name := range []string{"r.json", "r.nc", "R.NC"} {
			path := filepath.Join(t.TempDir(), name)
			must(t, Save(path, want))
			if !output.IsSaved(path) {
				t.Errorf("%s is not known for a saved result", name)
			}
			got := load(t, path)
			expectSameResult(t, name, got, want)
			for n, record := range got.Records {
				if heat := record.Values[audit.KeyHeat]; math.Signbit(heat) != (n == 0) {
					t.Errorf("%s: the heat of record %d has the wrong sign: %g", name, n+1, heat)
				}
			}
		}
	}
}

func expectSameResult(t *testing.T, name string, got, want *audit.Result) {
	t.Helper()
	sameRecord := func(a, b audit.Record) bool { return reflect.DeepEqual(a, b) }
	if !slices.EqualFunc(got.Records, want.Records, sameRecord) {
		t.Errorf("%s has the records\n%+v\nwant\n%+v", name, got.Records, want.Records)
	}
	if !slices.Equal(got.FurtherColumns, want.FurtherColumns) {
		t.Errorf("%s has the further columns %+v, want %+v", name, got.FurtherColumns, want.FurtherColumns)
	}
	if !slices.Equal(got.Warnings, want.Warnings) {
		t.Errorf("%s has the warnings %q, want %q", name, got.Warnings, want.Warnings)
	}
	if !reflect.DeepEqual(got.Provenance, want.Provenance) {
		t.Errorf("%s has the provenance %+v, want %+v", name, got.Provenance, want.Provenance)
	}
}

func TestResultThatAFormatCannotHoldLeavesNoFile(t *testing.T) {
	r := awkwardResult("noleap", "02-28")
	r.Records[2].Calendar = "360_day"
	r.Records[2].Values[audit.KeySalt] = math.NaN()
	dir := t.TempDir()
	expectMention(t, Save(filepath.Join(dir, "r.nc"), r), "r.nc", "different calendars")
	expectMention(t, Save(filepath.Join(dir, "r.json"), r), "r.json", "salt_kg")
	expectMention(t, Save(filepath.Join(dir, "r.txt"), r), "r.txt", ".json")
	expectEmptyDirectory(t, dir)
}

func TestTargetIsNeverAnInputOrAForeignFile(t *testing.T) {
	t.Chdir(t.TempDir())
	writeForeign(t, "model.nc")
	for _, path := range []string{"input.nc", "input.json", "old.nc", "old.csv"} {
		must(t, Save(path, awkwardResult("noleap", "02-28")))
	}
	for path, content := range map[string]string{"damaged.nc": "CDF", "empty.nc": "", "namelist_cfg": "&a /"} {
		testfiles.Write(t, path, content)
	}
	must(t, os.Mkdir("folder.csv", 0o700))
	must(t, os.Link("input.nc", "hard.nc"))
	must(t, os.Link("model.nc", "hard.csv"))
	for link, linked := range map[string]string{
		"here": ".", "soft.json": "input.json", "soft.nc": "model.nc",
		"model.json": "model.nc", "soft.csv": "namelist_cfg", "latest.nc": "old.nc",
	} {
		must(t, os.Symlink(linked, link))
	}

	check := func(path string) error {
		return output.CheckTarget(path, []string{"", "input.nc", "here/input.json"}, ".nc", ".csv", ".json")
	}
	for reason, paths := range map[string][]string{
		"inputs":             {"input.nc", "here/input.nc", "input.json", "hard.nc", "soft.json"},
		"not written by":     {"model.nc", "soft.nc", "hard.csv", "damaged.nc"},
		"link":               {"model.json", "soft.csv"},
		"not a regular file": {"folder.csv"},
		"no directory":       {"absent/r.nc", "old.nc/r.nc"},
		"end its name":       {"r.txt"},
	} {
		for _, path := range paths {
			expectMention(t, check(path), path, reason)
		}
	}
	for _, path := range []string{"new.nc", "here/new.json", "old.nc", "old.csv", "empty.nc", "latest.nc"} {
		must(t, check(path))
	}
}

func TestLoadRefusesWhatIsNoResult(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		`{"schema": 2, "records": []}`:                  "later version",
		`{"schema": "1", "records": []}`:                "schema",
		`{"schema": 1, "verdict": "pass"}`:              "no records",
		`{"schema": 1, "records": [1]}`:                 "not an object",
		`{"schema": 1, "records": [{"heat_J": "1"}]}`:   "heat_J",
		`{"schema": 1, "records": [{"heat_J": 1e999}]}`: "heat_J",
		`{"schema": 1, "records": [{"time": 1}]}`:       "time",
		`{"schema": 1, "records": [`:                    "end of JSON",
		`{"schema": 1, "records": [], "columns": 1}`:    "columns",

		`{"schema": 1, "records": [{"dye": "1"}], "columns": [{"key": "dye"}]}`: "dye is not a number",
	} {
		testfiles.Write(t, "r.json", text)
		_, err := Load("r.json")
		expectMention(t, err, "r.json", want)
	}
	writeForeign(t, "model.nc")
	_, err := Load("model.nc")
	expectMention(t, err, "model.nc", "not a result")
}
