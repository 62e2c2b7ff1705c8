package result

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/test/audittest"
	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// Later versions must open the files in testdata as they are. Add others beside them,
// and never write these again.

func TestResultsOfTheFirstSchemaLoadWhole(t *testing.T) {
	fromJSON, fromNetCDF := load(t, "testdata/gyre-v1.json"), load(t, "testdata/gyre-v1.nc")
	if !reflect.DeepEqual(fromJSON, fromNetCDF) {
		t.Errorf("the JSON has\n%+v\nand the NetCDF\n%+v", fromJSON, fromNetCDF)
	}
	var again bytes.Buffer
	must(t, WriteJSON(&again, fromJSON))
	var want, got struct {
		Records    []map[string]any
		Warnings   []string
		Provenance map[string]any
	}
	must(t, json.Unmarshal(again.Bytes(), &got))
	must(t, json.Unmarshal(readFile(t, "testdata/gyre-v1.json"), &want))
	// A later version may add keys to the provenance.
	maps.DeleteFunc(got.Provenance, func(key string, _ any) bool { return want.Provenance[key] == nil })
	if !reflect.DeepEqual(got, want) {
		t.Errorf("something was lost:\n%s", &again)
	}
}

func TestResultsWithAFourthQuantityLoadWhole(t *testing.T) {
	for _, path := range []string{"testdata/dye-v1.json", "testdata/dye-v1.nc"} {
		expectSameResult(t, path, load(t, path), dyeResult())
	}
}

func TestResultsOfTheFirstSchemaEqualAFreshRun(t *testing.T) {
	const times, regions, layers = 6, 2, 3
	settings := string(readFile(t, "testdata/gyre-v1.yaml"))
	for _, path := range []string{"testdata/gyre-v1.json", "testdata/gyre-v1.nc"} {
		fresh := audittest.Run(t, settings, testfiles.Path("nemo-5.0/gyre_leak"))
		saved := load(t, path)
		a, b := audit.Side{Name: path, Result: saved}, audit.Side{Name: "the run", Result: fresh}
		c, err := audit.Compare(t.Context(), a, b, namelist.Settings{})
		must(t, err)
		if !c.Same || c.Records != times*regions*layers {
			t.Fatalf("%s: %+v, %+v", path, c, c.First)
		}
		// Compare passes over trends, which must keep their bits too. An uncertainty is an estimate that
		// may improve, so it only has to be there.
		for n, r := range fresh.Records {
			for key := range r.Values {
				if old, wasSaved := saved.Records[n].Values[key]; wasSaved && strings.Contains(key, "_uncertainty_") {
					r.Values[key] = old
				}
			}
			maps.DeleteFunc(r.Values, func(key string, _ float64) bool {
				_, wasSaved := saved.Records[n].Values[key]
				return !wasSaved
			})
		}
		audittest.Same(t, fresh.Records, saved.Records)
	}
}

func TestALaterSchemaIsRefusedAsSuch(t *testing.T) {
	t.Chdir(t.TempDir())
	writeAttrsOnly(t, "r.nc", store.Attrs{"source": store.Text("hsbdiag 9"), "schema": store.Numbers(store.Int32, 2)})
	testfiles.Write(t, "r.json", `{"records": {"heat_J": [1]}, "schema": 2}`)
	for _, path := range []string{"r.json", "r.nc"} {
		_, err := Load(path)
		expectMention(t, err, path, "later version", "schema is 2", "upgrade")
	}
	_, err := Load("r.csv")
	expectMention(t, err, "r.csv", ".json or .nc")
}

func TestAResultCutShortIsRefused(t *testing.T) {
	for _, name := range []string{"gyre-v1.json", "gyre-v1.nc"} {
		whole := readFile(t, filepath.Join("testdata", name))
		path := filepath.Join(t.TempDir(), name)
		for _, size := range []int{0, 100, len(whole) / 2, len(whole) - 8} {
			must(t, os.WriteFile(path, whole[:size], 0o600))
			_, err := Load(path)
			expectMention(t, err, name)
		}
	}
}
