package result

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	return content
}

func TestResultsOfTheFirstSchemaLoadWhole(t *testing.T) {
	fromJSON, jsonErr := Load("testdata/gyre-v1.json")
	fromNetCDF, netcdfErr := Load("testdata/gyre-v1.nc")
	if must(t, jsonErr, netcdfErr); !reflect.DeepEqual(fromJSON, fromNetCDF) {
		t.Errorf("the JSON has\n%+v\nand the NetCDF\n%+v", fromJSON, fromNetCDF)
	}
	var again bytes.Buffer
	var want, got struct {
		Records    []map[string]any
		Warnings   []string
		Provenance map[string]any
	}
	must(t, WriteJSON(&again, fromJSON), json.Unmarshal(again.Bytes(), &got), json.Unmarshal(fixture(t, "gyre-v1.json"), &want))
	maps.DeleteFunc(got.Provenance, func(key string, _ any) bool { return want.Provenance[key] == nil }) // keys may be added
	if !reflect.DeepEqual(got, want) {
		t.Errorf("something was lost:\n%s", &again)
	}
}

func TestResultsOfTheFirstSchemaEqualAFreshRun(t *testing.T) {
	const times, regions, layers = 6, 2, 3
	for _, path := range []string{"testdata/gyre-v1.json", "testdata/gyre-v1.nc"} {
		fresh := audittest.Run(t, string(fixture(t, "gyre-v1.yaml")), testfiles.Path("nemo-5.0/gyre_leak"))
		saved, err := Load(path)
		must(t, err)
		c, err := audit.Compare(t.Context(), audit.Side{Name: path, Result: saved}, audit.Side{Name: "the run", Result: fresh}, namelist.Settings{})
		if must(t, err); !c.Same || c.Records != times*regions*layers {
			t.Fatalf("%s: %+v, %+v", path, c, c.First)
		}
		// Compare passes over trends and uncertainties, which must keep their bits too.
		for n, r := range fresh.Records {
			maps.DeleteFunc(r.Values, func(key string, _ float64) bool {
				_, had := saved.Records[n].Values[key]
				return !had
			})
		}
		audittest.Same(t, fresh.Records, saved.Records)
	}
}

func TestALaterSchemaIsRefusedAsSuch(t *testing.T) {
	t.Chdir(t.TempDir())
	w, err := netcdf.Create("r.nc", netcdf.Offset64, store.Attrs{"source": store.Text("hsbdiag 9"), "schema": store.Numbers(store.Int32, 2)}, nil)
	must(t, err)
	must(t, w.Close(), os.WriteFile("r.json", []byte(`{"records": {"heat_J": [1]}, "schema": 2}`), 0o600))
	for _, path := range []string{"r.json", "r.nc"} {
		_, err := Load(path)
		expectMention(t, err, path, "later version", "schema is 2", "upgrade")
	}
	_, err = Load("r.csv")
	expectMention(t, err, "r.csv", ".json or .nc")
}

func TestAResultCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"gyre-v1.json", "gyre-v1.nc"} {
		whole, path := fixture(t, name), filepath.Join(t.TempDir(), name)
		for _, size := range []int{0, 100, len(whole) / 2, len(whole) - 8} {
			must(t, os.WriteFile(path, whole[:size], 0o600))
			_, err := Load(path)
			expectMention(t, err, name)
		}
	}
}
