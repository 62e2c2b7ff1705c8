package result

import (
	"bytes"
	"encoding/csv"
	"slices"
	"testing"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// expectCSVColumns checks that a result's CSV has some columns, and returns its header.
func expectCSVColumns(t *testing.T, r *audit.Result, want map[string][]string) (header []string) {
	t.Helper()
	var text bytes.Buffer
	must(t, WriteCSV(&text, r))
	rows, err := csv.NewReader(&text).ReadAll()
	must(t, err)
	for key, wantCells := range want {
		column := slices.Index(rows[0], key)
		if column < 0 {
			t.Fatalf("there is no %s in %q", key, rows[0])
		}
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row[column])
		}
		if !slices.Equal(cells, wantCells) {
			t.Errorf("%s is %q, want %q", key, cells, wantCells)
		}
	}
	return rows[0]
}

func TestCSVHasEveryDigitAndNoFormula(t *testing.T) {
	r := &audit.Result{Records: []audit.Record{
		{
			Source: `a, "b"`, Time: "-0001-01-01T00:00:00",
			Values: map[string]float64{"step": 3e7, "heat_J": 0.30000000000000004},
		},
		{Source: "=1+1", Values: map[string]float64{"heat_J": -2.5e22, "salt_kg": 0}},
	}}
	expectCSVColumns(t, r, map[string][]string{
		"source":   {`a, "b"`, "'=1+1"},
		"time":     {"-0001-01-01T00:00:00", ""},
		"step":     {"30000000", ""},
		"heat_J":   {"0.30000000000000004", "-2.5e+22"},
		"salt_kg":  {"", "0"},
		"bgtemper": {"", ""},
	})
}

func TestCSVHasFurtherColumnsLastAndNoFormulaInItsHeader(t *testing.T) {
	standard := expectCSVColumns(t, &audit.Result{}, nil)
	r := dyeResult()
	r.Records[0].Values["=SUM(A1,B1)"] = -1
	header := expectCSVColumns(t, r, map[string][]string{"dye_mol": {"50", "50.1"}, "'=SUM(A1,B1)": {"-1", ""}})
	further := []string{"dye_mol", "dye_change_mol", "dye_trend_mol_yr", "'=SUM(A1,B1)", "ice_days"}
	if want := slices.Concat(standard, further); !slices.Equal(header, want) {
		t.Errorf("the header is %q, want %q", header, want)
	}
}
