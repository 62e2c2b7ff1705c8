package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A table is rows of text, to be shown in a terminal or on the HTML page. All its rows
// have the same length.
type table struct {
	head, body [][]string
	// textColumns is how many of the first columns hold text. The rest hold numbers.
	textColumns int
}

func (t *table) addRow(cells ...string) { t.body = append(t.body, cells) }

// rows returns the rows of the head, and then those of the body.
func (t *table) rows() [][]string { return slices.Concat(t.head, t.body) }

// filledColumns lists the columns that have something in the body. Only they are shown.
func (t *table) filledColumns() (columns []int) {
	if len(t.body) == 0 {
		return nil
	}
	for c := range t.body[0] {
		if slices.ContainsFunc(t.body, func(row []string) bool { return row[c] != "" }) {
			columns = append(columns, c)
		}
	}
	return columns
}

// A recordColumn is a column of a table that has a row for each record.
type recordColumn struct {
	heading, units string
	cell           func(audit.Record) string
}

// recordTable lays out a row for each record, under a row of headings and one of units.
func recordTable(records []audit.Record, textColumns int, columns []recordColumn) table {
	var headings, units []string
	for _, c := range columns {
		headings = append(headings, c.heading)
		units = append(units, c.units)
	}
	t := table{head: [][]string{headings, units}, textColumns: textColumns}
	for _, r := range records {
		var row []string
		for _, c := range columns {
			row = append(row, c.cell(r))
		}
		t.addRow(row...)
	}
	return t
}

// valueOf returns a number of a record. The key "" stands for a column that does not exist.
func valueOf(r audit.Record, key string) (x float64, known bool) {
	x, known = r.Values[key]
	return x, known && key != ""
}

// formatted returns a function that prints one number of a record, or "" if the record lacks it.
func formatted(key, format string) func(audit.Record) string {
	return func(r audit.Record) string {
		if x, known := valueOf(r, key); known {
			return fmt.Sprintf(format, x)
		}
		return ""
	}
}

// rounded is like [formatted], but prints the number to some significant digits.
func rounded(key string, digits int) func(audit.Record) string {
	return func(r audit.Record) string {
		if x, known := valueOf(r, key); known {
			return shortNumber(x, digits)
		}
		return ""
	}
}

// meanColumns returns a column for the mean of each quantity's tracer.
func meanColumns(columns audit.Columns, format string) (list []recordColumn) {
	symbols := map[string]string{ocean.Temperature: "T", ocean.Salinity: "S"}
	for _, quantity := range columns.Quantities() {
		mean := columns.Of(quantity, audit.KindMean)
		if mean.Key == "" {
			continue
		}
		tracer := strings.TrimPrefix(mean.Key, "mean_")
		heading := "mean " + cmp.Or(symbols[tracer], tracer)
		cell := formatted(mean.Key, format)
		if symbols[tracer] == "" { // A further tracer may be of any size.
			cell = rounded(mean.Key, 6)
		}
		list = append(list, recordColumn{heading, mean.UnitsText(), cell})
	}
	return list
}
