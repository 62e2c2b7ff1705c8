package result

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
)

// WriteCSV writes a row for each record. Every column is always there, and an
// unknown value is an empty cell.
func WriteCSV(w io.Writer, r *audit.Result) error {
	var header []string
	for _, label := range labels {
		header = append(header, label.key)
	}
	for _, c := range keys.Columns {
		header = append(header, c.Key)
	}
	rows := [][]string{header}
	for _, record := range r.Records {
		var row []string
		for _, label := range labels {
			if text := *label.of(&record); label.isTime {
				row = append(row, text)
			} else {
				row = append(row, asText(text))
			}
		}
		for _, c := range keys.Columns {
			cell := ""
			if x, known := record.Values[c.Key]; known {
				cell = formatNumber(c.Key, x)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// asText keeps a spreadsheet from taking a name for a formula.
func asText(name string) string {
	if name != "" && strings.ContainsAny(name[:1], "=+-@\t\r") {
		return "'" + name
	}
	return name
}
