package report

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// parts adds the tables of the regions and layers of one series.
func (p *textPage) parts(records []audit.Record, columns audit.Columns) {
	records = atLastTime(records)
	p.blankLine()
	if time := shortDate(records[0].Time); time != "" {
		p.line("  at %s, with the change and trend since the first record:", time)
	}
	for n, group := range columnsInGroups(records, columns) {
		if n > 0 {
			p.blankLine()
		}
		p.table(partContentsTable(records, group))
	}
	if budget := regionBudgetTable(records, columns); len(budget.body) > 0 {
		p.blankLine()
		p.line("  over the last interval:")
		p.table(budget)
	}
}

// atLastTime returns the records of a series' last time. There is one for each region and layer.
func atLastTime(records []audit.Record) []audit.Record {
	last := records[len(records)-1].Time
	first := slices.IndexFunc(records, func(r audit.Record) bool { return r.Time == last })
	return records[first:]
}

// furtherQuantities returns the quantities beyond heat, salt and volume.
func furtherQuantities(columns audit.Columns) []string {
	standard := standardColumns().Quantities()
	return slices.DeleteFunc(columns.Quantities(), func(name string) bool { return slices.Contains(standard, name) })
}

// standardColumns returns the columns that every result has.
func standardColumns() audit.Columns { return new(audit.Result).Columns() }

// partColumns name the region and the layer of a record.
var partColumns = []recordColumn{
	{"region", "", func(r audit.Record) string { return r.Region }},
	{"layer", "", func(r audit.Record) string { return r.Layer }},
}

// partContentsTable has the contents of each region and layer. It shows salt and volume
// only through the mean salinity and the fresh water, to fit in a terminal.
func partContentsTable(records []audit.Record, columns audit.Columns) table {
	contentAndChange := func(quantity string) []recordColumn {
		content, change := columns.Of(quantity, audit.KindContent), columns.Of(quantity, audit.KindChange)
		return []recordColumn{
			{quantity, content.UnitsText(), formatted(content.Key, "%.6e")},
			{"change", change.UnitsText(), rounded(change.Key, 3)},
		}
	}
	trend := columns.Of(ocean.Heat, audit.KindTrendFlux)
	shown := slices.Concat(
		partColumns,
		[]recordColumn{{"depth", "m", formatted(audit.KeyDepth, "%.1f")}},
		meanColumns(columns, "%.4f"),
		contentAndChange(ocean.Heat),
		[]recordColumn{
			{"trend", trend.UnitsText(), rounded(trend.Key, 3)},
			{"+/-", trend.UnitsText(), rounded(columns.Of(ocean.Heat, audit.KindTrendFluxError).Key, 2)},
		},
	)
	if columns.Of(ocean.Salt, audit.KindContent).Key != "" {
		shown = append(shown, recordColumn{"fresh water", "m3", rounded(audit.KeyFreshWater, 4)})
	}
	for _, quantity := range furtherQuantities(columns) {
		shown = append(shown, contentAndChange(quantity)...)
	}
	return recordTable(records, 2, shown)
}

// regionBudgetTable has a row for each region and each quantity whose input is known.
func regionBudgetTable(records []audit.Record, columns audit.Columns) table {
	headings := []string{"region", "quantity", "surface in", "implied transport", "transport", "residual", "+/-"}
	t := table{head: [][]string{headings}, textColumns: 2}
	quantities := columns.Quantities()
	for _, r := range records {
		if isWholeOcean(r) {
			continue
		}
		for _, quantity := range quantities {
			number := func(kind audit.ColumnKind, digits int) string {
				return rounded(columns.Of(quantity, kind).Key, digits)(r)
			}
			input := number(audit.KindInput, 4)
			if input == "" {
				continue
			}
			units := columns.Of(quantity, audit.KindInput).UnitsText()
			t.addRow(r.Region, quantity+", "+units, input,
				number(audit.KindImpliedTransport, 4), number(audit.KindTransport, 4),
				number(audit.KindResidual, 3), number(audit.KindUncertainty, 2))
		}
	}
	return t
}
