package report

import (
	"io"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Run writes, for each series, a table of its contents and one of its budget.
func Run(w io.Writer, r *audit.Result) error { return RunWith(w, r, RunOptions{AllRows: true}) }

// RunOptions say how [RunWith] shows a result.
type RunOptions struct {
	Summary []audit.Summary // comes before the tables; it may be nil
	AllRows bool            // whether a long table keeps the rows between its first and its last few
}

// RunWith is Run with a summary, and with long tables shortened.
func RunWith(w io.Writer, r *audit.Result, o RunOptions) error {
	p := textPage{shortensTables: !o.AllRows}
	p.summary(o.Summary)
	columns := r.Columns()
	for _, records := range splitBySeries(r.Records) {
		if p.Len() > 0 {
			p.blankLine()
		}
		if processes := processColumns(records, columns); processes != nil {
			p.processes(records, processes)
			continue
		}
		whole := wholeOceanRecords(records)
		if len(whole) > 0 {
			p.series(whole, columns)
		} else { // The caller has picked out some regions or layers.
			p.line("%s:", records[0].Source)
		}
		if len(whole) < len(records) {
			p.parts(records, columns)
		}
		p.products(records, r)
	}
	return p.flush(w)
}

// splitBySeries cuts a list of records wherever their source changes.
func splitBySeries(records []audit.Record) (series [][]audit.Record) {
	start := 0
	for n, r := range records {
		if n == len(records)-1 || records[n+1].Source != r.Source {
			series = append(series, records[start:n+1])
			start = n + 1
		}
	}
	return series
}

// recordsWhere returns the records that pass a test.
func recordsWhere(records []audit.Record, passes func(audit.Record) bool) []audit.Record {
	return slices.DeleteFunc(slices.Clone(records), func(r audit.Record) bool { return !passes(r) })
}

func isWholeOcean(r audit.Record) bool { return r.Region == audit.Global && r.Layer == audit.AllDepths }

func wholeOceanRecords(records []audit.Record) []audit.Record {
	return recordsWhere(records, isWholeOcean)
}

// series adds the tables of one series, given its records of the whole ocean.
func (p *textPage) series(records []audit.Record, columns audit.Columns) {
	first, last := records[0], records[len(records)-1]
	kind := "record"
	if first.PeriodStart != "" {
		kind = "time mean"
	}
	p.line("%s: %s, area %.6e m2", first.Source, plural(len(records), kind), first.Values[audit.KeyArea])
	for n, group := range columnsInGroups(records, columns) {
		if n > 0 {
			p.blankLine()
		}
		p.tableInTime(contentsTable(records, group))
		if budget := budgetTable(records, group); len(budget.body) > 0 {
			p.blankLine()
			p.tableInTime(budget)
		} else if len(records) > 1 {
			p.line("  change: %s", describeQuantities(last, group, changeColumn))
		}
		if drifts := describeQuantities(last, group, driftColumn); drifts != "" {
			p.line("  drift from the residuals: %s", drifts)
		}
	}
	p.sparklines(records, columns)
}

// columnsInGroups splits the columns of the quantities that some records have into groups, each of which fits in
// a terminal. The first has heat, salt and volume, and any one further quantity that has no others to go with.
func columnsInGroups(records []audit.Record, columns audit.Columns) (groups []audit.Columns) {
	const inAGroup = 3
	further := slices.DeleteFunc(furtherQuantities(columns), func(quantity string) bool {
		key := columns.Of(quantity, audit.KindContent).Key
		return !slices.ContainsFunc(records, func(r audit.Record) bool { _, has := r.Values[key]; return has })
	})
	if len(further) < 2 {
		return []audit.Columns{columns}
	}
	only := func(quantities []string) audit.Columns {
		return slices.DeleteFunc(slices.Clone(columns), func(c audit.Column) bool {
			return !slices.Contains(quantities, c.Quantity)
		})
	}
	groups = append(groups, only(standardColumns().Quantities()))
	for quantities := range slices.Chunk(further, inAGroup) {
		groups = append(groups, only(quantities))
	}
	return groups
}

func recordDate(r audit.Record) string { return shortDate(r.Time) }

// contentsTable has the means and contents of each record.
func contentsTable(records []audit.Record, columns audit.Columns) table {
	shown := []recordColumn{{"time", "", recordDate}, {"step", "", formatted(audit.KeyStep, "%.0f")}}
	shown = append(shown, meanColumns(columns, "%.6f")...)
	for _, quantity := range columns.Quantities() {
		content := columns.Of(quantity, audit.KindContent)
		shown = append(shown, recordColumn{quantity, content.UnitsText(), formatted(content.Key, "%.8e")})
	}
	return recordTable(records, 1, shown)
}

// budgetTable has the inputs and residuals of each record that ends an interval.
func budgetTable(records []audit.Record, columns audit.Columns) table {
	shown := []recordColumn{{"interval to", "", recordDate}}
	for _, quantity := range columns.Quantities() {
		input := columns.Of(quantity, audit.KindInput)
		shown = append(shown,
			recordColumn{quantity + " in", input.UnitsText(), rounded(input.Key, 4)},
			recordColumn{"residual", input.UnitsText(), rounded(columns.Of(quantity, audit.KindResidual).Key, 3)},
			recordColumn{"+/-", input.UnitsText(), rounded(columns.Of(quantity, audit.KindUncertainty).Key, 2)},
		)
	}
	endsInterval := func(r audit.Record) bool {
		isFilled := func(c recordColumn) bool { return c.cell(r) != "" }
		return r.IntervalStart != "" && slices.ContainsFunc(shown[1:], isFilled)
	}
	return recordTable(recordsWhere(records, endsInterval), 1, shown)
}

// describeQuantities lists one number of each quantity, where a record has it, as in "heat 0.1 K, salt 0 psu".
func describeQuantities(r audit.Record, columns audit.Columns, choose func(audit.Columns, string) audit.Column) string {
	var items []string
	for _, quantity := range columns.Quantities() {
		column := choose(columns, quantity)
		if x, known := valueOf(r, column.Key); known {
			items = append(items, quantity+" "+shortNumber(x, 3)+" "+column.UnitsText())
		}
	}
	return strings.Join(items, ", ")
}

func changeColumn(columns audit.Columns, quantity string) audit.Column {
	return columns.Of(quantity, audit.KindChange)
}

// driftColumn returns the column that shows a quantity's drift. If there is none, its key is "".
func driftColumn(columns audit.Columns, quantity string) audit.Column {
	// Heat, salt and volume each have several of the bg* outputs. One of them is shown.
	preferred := map[string]string{ocean.Heat: "bgtemper", ocean.Salt: "bgsaline", ocean.Volume: "bgvolssh"}
	for _, c := range columns {
		if c.Key == preferred[quantity] {
			return c
		}
	}
	return columns.Of(quantity, audit.KindDrift)
}
