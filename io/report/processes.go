package report

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// processColumns returns those of the model's trends that the records of a series have, or nil.
func processColumns(records []audit.Record, columns audit.Columns) (processes audit.Columns) {
	for _, c := range columns {
		if _, has := records[0].Values[c.Key]; has && c.Kind == audit.KindProcess {
			processes = append(processes, c)
		}
	}
	return processes
}

// processes adds, for each quantity, a table of what each process brings to each region and layer.
func (p *textPage) processes(records []audit.Record, processes audit.Columns) {
	var quantities []string
	for _, c := range processes {
		if !slices.Contains(quantities, c.Quantity) {
			quantities = append(quantities, c.Quantity)
		}
	}
	for n, quantity := range quantities {
		if n > 0 {
			p.blankLine()
		}
		shown := slices.Concat([]recordColumn{{"time", "", recordDate}}, partColumns)
		for _, c := range processes {
			if c.Quantity == quantity {
				shown = append(shown, recordColumn{c.Description, c.UnitsText(), rounded(c.Key, 4)})
			}
		}
		p.line("%s: %s by process, for each square metre of the region", records[0].Source, quantity)
		p.tableInTime(recordTable(records, 3, shown))
	}
}
