package report

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// sparklines draws each quantity's running residual on one line. If that is not known, it draws the change.
func (p *textPage) sparklines(records []audit.Record, columns audit.Columns) {
	if len(records) < 3 {
		return
	}
	t := table{textColumns: 3}
	for _, quantity := range columns.Quantities() {
		label, column := quantity+" residual", driftColumn(columns, quantity)
		values := valuesOfAll(records, column.Key)
		if values == nil {
			label, column = quantity+" change", columns.Of(quantity, audit.KindChange)
			values = valuesOfAll(records, column.Key)
		}
		if values == nil {
			continue
		}
		least, most := shortNumber(slices.Min(values), 2), shortNumber(slices.Max(values), 2)
		t.addRow(label, sparkline(values), least+" to "+most+" "+column.UnitsText())
	}
	p.blankLine()
	p.table(t)
}

// valuesOfAll returns one number of every record, or nil if any record lacks it.
func valuesOfAll(records []audit.Record, key string) (values []float64) {
	for _, r := range records {
		x, known := valueOf(r, key)
		if !known {
			return nil
		}
		values = append(values, x)
	}
	return values
}

// sparkline draws values as bars, from their least to their greatest. A short series is
// stretched, and a long one averaged, to about the same width.
func sparkline(values []float64) string {
	const stretchedWidth, greatestWidth = 24, 48
	bars := []rune("▁▂▃▄▅▆▇█")
	least, most := slices.Min(values), slices.Max(values)
	repeats := max(1, stretchedWidth/len(values))
	width := min(greatestWidth, len(values)*repeats)

	line := make([]rune, width)
	for n := range line {
		from := n * len(values) / width
		to := max(from+1, (n+1)*len(values)/width)
		sum := 0.0
		for _, x := range values[from:to] {
			sum += x - least
		}
		line[n] = bars[0]
		if most > least {
			height := sum / float64(to-from) / (most - least)
			line[n] = bars[int(height*float64(len(bars)-1)+0.5)]
		}
	}
	return string(line)
}
