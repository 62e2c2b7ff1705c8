package result

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

func TestCSVHasEveryDigitAndNoFormula(t *testing.T) {
	var text bytes.Buffer
	must(t, WriteCSV(&text, &audit.Result{Records: []audit.Record{
		{Source: `a, "b"`, Time: "-0001-01-01T00:00:00", Values: map[string]float64{"step": 3e7, "heat_J": 0.30000000000000004}},
		{Source: "=1+1", Values: map[string]float64{"heat_J": -2.5e22, "salt_kg": 0}},
	}}))
	rows, err := csv.NewReader(&text).ReadAll()
	must(t, err)
	for key, want := range map[string][]string{
		"source": {`a, "b"`, "'=1+1"}, "time": {"-0001-01-01T00:00:00", ""}, "step": {"30000000", ""},
		"heat_J": {"0.30000000000000004", "-2.5e+22"}, "salt_kg": {"", "0"}, "bgtemper": {"", ""},
	} {
		if c := slices.Index(rows[0], key); c < 0 || len(rows) != 3 || rows[1][c] != want[0] || rows[2][c] != want[1] {
			t.Errorf("%s is not %q in %q", key, want, rows)
		}
	}
}
