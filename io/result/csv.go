package result

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// WriteCSV writes a row for each record. Every column is always there, and an
// unknown value is an empty cell.
func WriteCSV(w io.Writer, r *audit.Result) error {
	var header []string
	for _, label := range audit.Labels {
		header = append(header, label.Key)
	}
	for _, c := range audit.Columns {
		header = append(header, string(c.Key))
	}
	rows := [][]string{header}
	for _, record := range r.Records {
		var row []string
		for _, label := range audit.Labels {
			if text := *label.Of(&record); label.IsTime {
				row = append(row, text)
			} else {
				row = append(row, asText(text))
			}
		}
		for _, c := range audit.Columns {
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
