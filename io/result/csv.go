package result

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// WriteCSV writes a row for each record. It has a column for each label, and then all
// those of [audit.Result.Columns]. An unknown value is an empty cell. It leaves out any northward transport.
func WriteCSV(w io.Writer, r *audit.Result) error {
	columns, err := columnsToSave(r)
	if err != nil {
		return err
	}
	var header []string
	for _, label := range labels {
		header = append(header, label.key)
	}
	for _, c := range columns {
		header = append(header, asText(c.Key))
	}
	rows := [][]string{header}
	for n := range r.Records {
		rows = append(rows, csvRow(&r.Records[n], columns))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func csvRow(record *audit.Record, columns audit.Columns) (row []string) {
	for _, label := range labels {
		text := *label.field(record)
		if !label.isTime { // A time before the year 0 keeps its minus sign.
			text = asText(text)
		}
		row = append(row, text)
	}
	for _, c := range columns {
		cell := ""
		if x, known := record.Values[c.Key]; known {
			cell = formatNumber(c.Key, x)
		}
		row = append(row, cell)
	}
	return row
}

// asText keeps a spreadsheet from taking a name for a formula.
func asText(name string) string {
	if name != "" && strings.ContainsAny(name[:1], "=+-@\t\r") {
		return "'" + name
	}
	return name
}
