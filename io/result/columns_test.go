package result

import (
	"bytes"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// dyeResult has a fourth quantity, a column with no values, and a number that no column describes.
// The fixtures dye-v1.json and dye-v1.nc hold it.
func dyeResult() *audit.Result {
	record := func(time string, values map[string]float64) audit.Record {
		return audit.Record{
			Source: "1d_grid_T", Region: audit.Global, Layer: audit.AllDepths,
			Calendar: "noleap", Time: time, Values: values,
		}
	}
	return &audit.Result{
		Records: []audit.Record{
			record("0001-01-01T00:00:00", map[string]float64{"heat_J": 4e9, "dye_mol": 50, "dye_change_mol": 0}),
			record("0001-01-02T00:00:00", map[string]float64{"dye_mol": 50.1, "dye_change_mol": 0.1, "ice_days": 1}),
		},
		FurtherColumns: audit.Columns{
			{
				Key: "dye_mol", Units: "mol", Description: "dye content",
				Quantity: "dye", Kind: audit.KindContent, Tolerance: 1e-12, PerRate: 1,
			},
			{Key: "dye_change_mol", Units: "mol", Description: "its change", Quantity: "dye", Kind: audit.KindChange},
			{Key: "dye_trend_mol_yr", Units: "mol Julian_year-1", Quantity: "dye", Kind: audit.KindTrend},
		},
		Provenance: audit.Provenance{Program: "hsbdiag 1.0", Files: []string{"grid_T.nc"}, Rho0: 1026, Cp: 4000},
	}
}

func TestFurtherColumnsAndUndescribedNumbersComeBack(t *testing.T) {
	want := dyeResult()
	for _, key := range []string{"δ18O", `a "b" <c> \d`, "1st"} {
		want.Records[0].Values[key] = 5e-324
	}
	for _, name := range []string{"r.json", "r.nc"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, Save(path, want))
		expectSameResult(t, name, load(t, path), want)
	}
}

func TestAResultWithNoFurtherColumnsListsNone(t *testing.T) {
	for _, name := range []string{"r.json", "r.nc"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, Save(path, awkwardResult("noleap", "02-28")))
		if bytes.Contains(readFile(t, path), []byte("columns")) {
			t.Errorf("%s has a list of columns", name)
		}
	}
}

func TestAKeyThatNoFormatCanHoldIsRefused(t *testing.T) {
	for key, reason := range map[string]string{
		"time": "a label", "period_end": "a label", "": "empty", "\xff": "UTF-8",
		"heat_J": "another column", "dye_mol": "another column",
	} {
		r := dyeResult()
		r.FurtherColumns = append(r.FurtherColumns, audit.Column{Key: key})
		dir := t.TempDir()
		for _, name := range []string{"r.json", "r.nc", "r.csv"} {
			expectMention(t, Save(filepath.Join(dir, name), r), name, strconv.Quote(key), reason)
		}
		expectEmptyDirectory(t, dir)

		var written bytes.Buffer
		expectMention(t, WriteCSV(&written, r), reason)
		expectMention(t, WriteJSON(&written, r), reason)
		if written.Len() > 0 {
			t.Errorf("for the key %q, this was written: %s", key, &written)
		}
	}
}

func TestAKeyThatNetCDFCannotHoldIsStillSavedAsJSON(t *testing.T) {
	for reason, keys := range map[string][]string{
		"no legal name":         {"a/b", "-a", " a", "a ", "a\x00b", "a\n", "a\x7f", strings.Repeat("a", 300)},
		"variable or dimension": {"time_bounds", "record", "bounds", "source_length"},
		"composed form":         {"e\u0301"},
	} {
		for _, key := range keys {
			r := dyeResult()
			r.Records[1].Values[key] = 1
			dir := t.TempDir()
			expectMention(t, Save(filepath.Join(dir, "r.nc"), r), "r.nc", strconv.QuoteToASCII(key), reason, "JSON")
			expectEmptyDirectory(t, dir)

			path := filepath.Join(dir, "r.json")
			must(t, Save(path, r))
			expectSameResult(t, path, load(t, path), r)
		}
	}
}

func TestAMapWithAKeyThatCannotBeSavedLeavesNoFile(t *testing.T) {
	m := &audit.Map{
		Grid:   domain.Grid{Nx: 1, Ny: 1, Nz: 1},
		Area:   []float64{1},
		Fields: []audit.MapField{{Key: "cell_area", Values: []float64{1}}},
	}
	dir := t.TempDir()
	produce := func(add func(*audit.Map) error) error { return add(m) }
	_, err := SaveMaps(filepath.Join(dir, "m.nc"), "maps", audit.Provenance{}, produce)
	expectMention(t, err, "m.nc", `"cell_area"`, "rename it")
	expectEmptyDirectory(t, dir)
}

// expectWarningsOf checks that a result has one warning for each name, and no others.
func expectWarningsOf(t *testing.T, r *audit.Result, path string, names ...string) {
	t.Helper()
	if len(r.Warnings) != len(names) {
		t.Errorf("the warnings are %q, want one for each of %q", r.Warnings, names)
	}
	for _, name := range names {
		hasName := func(w string) bool { return strings.HasPrefix(w, path) && strings.Contains(w, strconv.Quote(name)) }
		if !slices.ContainsFunc(r.Warnings, hasName) {
			t.Errorf("there is no warning of %s in %q", name, r.Warnings)
		}
	}
}

func TestJSONWarnsOnceOfEachKeyThatIsNotKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "r.json")
	testfiles.Write(t, path, `{"schema": 1, "author": "x", "columns": [{"key": "heat_J"}, {"key": "time"}], "records": [
		{"age": 2, "note": "a", "list": [1], "huge": 1e999, "unknown": null, "": 1},
		{"age": 3, "note": "b"}
	]}`)
	r := load(t, path)
	expectWarningsOf(t, r, path, "author", "heat_J", "time", "note", "list", "huge", "")
	if got := r.Records[0].Values; !maps.Equal(got, map[string]float64{"age": 2}) || r.FurtherColumns != nil {
		t.Errorf("the first record has %v, and the further columns are %v", got, r.FurtherColumns)
	}
}

func TestNetCDFKeepsTheNumbersThatAnotherProgramAdded(t *testing.T) {
	r := dyeResult()
	f := newRecordFile(r.Records)
	must(t, f.addTimes())
	f.addLabels()
	add := func(name string, kind store.Type, attrs store.Attrs, dim store.Dim, values ...float64) {
		f.variables = append(f.variables, netcdf.VarSpec{Name: name, Type: kind, Dims: []store.Dim{dim}, Attrs: attrs})
		f.numbers[name] = values
	}
	packed := store.Attrs{
		"units":         store.Text("yr"),
		"long_name":     store.Text("mean age"),
		"scale_factor":  store.Numbers(store.Float64, 0.5),
		"add_offset":    store.Numbers(store.Float64, 10),
		"missing_value": store.Numbers(store.Int16, -1),
	}
	add("age", store.Int16, packed, f.dimension, -1, 3)
	add("bare", store.Float32, store.Attrs{"_FillValue": store.Numbers(store.Float32, math.NaN())}, f.dimension,
		0.25, math.NaN())
	add("elsewhere", store.Float64, nil, store.Dim{Name: "other", Len: 2}, 1, 2)
	add("period_start", store.Float64, nil, f.dimension, 1, 2)
	f.variables.addTexts("note", "a note", f.dimension, store.Dim{Name: "note_length", Len: 1})
	f.texts["note"] = []string{"a", "b"}
	attrs, err := globalAttrs("edited", r.Provenance)
	must(t, err)
	path := filepath.Join(t.TempDir(), "r.nc")
	must(t, f.write(path, attrs))

	got := load(t, path)
	expectWarningsOf(t, got, path, "elsewhere", "period_start", "note")
	for n, want := range []map[string]float64{{"bare": 0.25}, {"age": 11.5}} {
		if !maps.Equal(got.Records[n].Values, want) {
			t.Errorf("record %d has %v, want %v", n+1, got.Records[n].Values, want)
		}
	}
	want := audit.Columns{{Key: "age", Units: "yr", Description: "mean age"}}
	if !slices.Equal(got.FurtherColumns, want) {
		t.Errorf("the further columns are %+v, want %+v", got.FurtherColumns, want)
	}
}
