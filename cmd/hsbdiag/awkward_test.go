package main

import (
	"cmp"
	"encoding/json"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hsbdiag/hsbdiag/internal/test/testfiles"
)

// An awkwardCase is an expected.json, which testdata/README.md describes.
type awkwardCase struct {
	Args         []string           `json:"args"`
	Want         map[string]float64 `json:"want"`
	RefuseNaming string             `json:"refuse_naming"`
	Exit         []int              `json:"exit"` // the codes that a verdict may have
	MayRead      bool               `json:"may_read"`
}

func TestAwkwardFilesGiveTheRightValuesOrAreRefusedWithTheirCause(t *testing.T) {
	for _, path := range testfiles.Glob(t, testfiles.Path("awkward"), "*/expected.json") {
		dir := filepath.Dir(path)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			var c awkwardCase
			must(t, json.Unmarshal([]byte(readText(t, path)), &c))
			got := outcomeOf(t, shell(dir, "hsbdiag "+strings.Join(c.Args, " ")+" --format json"))
			word := strings.ToLower(c.RefuseNaming)
			switch {
			case slices.Contains(c.Exit, got.code):
			case got.code == 2 && word != "" && strings.Contains(strings.ToLower(got.stderr), word):
			case got.code != 0 || c.Want == nil && !c.MayRead:
				t.Errorf("got exit %d and %q", got.code, got.stderr)
			case !slices.ContainsFunc(lastRecords(t, got.stdout), c.isRight):
				t.Errorf("no series ends with %v:\n%s", c.Want, got.stdout)
			}
		})
	}
}

// A rawRecord is a record of a result, by key.
type rawRecord map[string]json.RawMessage

// lastRecords returns the last record of each series in a result.
func lastRecords(t *testing.T, result string) (last []rawRecord) {
	var parsed struct{ Records []rawRecord }
	must(t, json.Unmarshal([]byte(result), &parsed))
	for n, record := range parsed.Records {
		if n+1 == len(parsed.Records) || string(parsed.Records[n+1]["source"]) != string(record["source"]) {
			last = append(last, record)
		}
	}
	return last
}

func (c awkwardCase) isRight(record rawRecord) bool {
	for key, want := range c.Want {
		var got float64
		if json.Unmarshal(record[key], &got) != nil || math.Abs(got-want) > 1e-9*cmp.Or(math.Abs(want), 1) {
			return false
		}
	}
	return true
}
