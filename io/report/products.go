package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// products adds the tables of one series' anomalies, de-drifted changes and northward transport, if it has any.
func (p *textPage) products(records []audit.Record, r *audit.Result) {
	source, columns := records[0].Source, r.Columns()
	p.productTables(records, columns, audit.KindAnomaly,
		fmt.Sprintf("anomalies against the mean of %s:", r.Provenance.Base))
	heading := "change since the first record, less the control's drift:"
	for _, match := range r.Provenance.Controls {
		if match.Source == source {
			heading = fmt.Sprintf("change since the first record, less the drift of %s (a polynomial of degree %d; "+
				"its %s is %s here):",
				match.Control, match.Degree, shortDate(match.ControlDate), shortDate(match.RunDate))
		}
	}
	p.productTables(records, columns, audit.KindDedrifted, heading)

	isOther := func(t audit.NorthwardTransport) bool { return t.Source != source }
	if transports := slices.DeleteFunc(slices.Clone(r.NorthwardTransport), isOther); len(transports) > 0 {
		p.blankLine()
		p.paragraph("  ", "  ", fmt.Sprintf("northward transport from %s to %s, implied by the input less the storage "+
			"to the south, with the residual spread evenly:",
			shortDate(transports[0].Start), shortDate(transports[0].End)))
		p.table(northwardTable(transports))
	}
}

// productTables shows one kind of number for the whole ocean at each time, and for each part at the last time.
func (p *textPage) productTables(records []audit.Record, columns audit.Columns, kind audit.ColumnKind, heading string) {
	var numbers []recordColumn
	for _, quantity := range columns.Quantities() {
		c := columns.Of(quantity, kind)
		if _, known := valueOf(records[len(records)-1], c.Key); known {
			numbers = append(numbers, recordColumn{quantity, c.UnitsText(), rounded(c.Key, 5)})
		}
	}
	if numbers == nil {
		return
	}
	p.blankLine()
	p.paragraph("  ", "  ", heading)
	whole := wholeOceanRecords(records)
	if len(whole) > 0 {
		p.tableInTime(recordTable(whole, 1, slices.Concat([]recordColumn{{"time", "", recordDate}}, numbers)))
	}
	if len(whole) < len(records) {
		last := atLastTime(records)
		p.blankLine()
		p.line("  the same at %s:", shortDate(last[0].Time))
		p.table(recordTable(last, 2, slices.Concat(partColumns, numbers)))
	}
}

// northwardTable has a row for each latitude. Of the zeros beyond the ocean, it keeps one at each end.
func northwardTable(transports []audit.NorthwardTransport) table {
	isZero := func(t audit.NorthwardTransport) bool {
		return (t.Heat == nil || *t.Heat == 0) && (t.Salt == nil || *t.Salt == 0)
	}
	for len(transports) > 2 && isZero(transports[0]) && isZero(transports[1]) {
		transports = transports[1:]
	}
	for n := len(transports); n > 2 && isZero(transports[n-1]) && isZero(transports[n-2]); n-- {
		transports = transports[:n-1]
	}
	number := func(x *float64, digits int) string {
		if x == nil {
			return ""
		}
		return shortNumber(*x, digits)
	}
	const ofResidual = "from the residual"
	t := table{head: [][]string{
		{"latitude", ocean.Heat, ofResidual, ocean.Salt, ofResidual}, {"degN", "W", "W", "kg/s", "kg/s"},
	}}
	for _, row := range transports {
		t.addRow(strconv.FormatFloat(row.Latitude, 'f', -1, 64),
			number(row.Heat, 5), number(row.HeatResidual, 2), number(row.Salt, 5), number(row.SaltResidual, 2))
	}
	return t
}
