package report

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
)

// sketch draws each quantity's drift or, failing that, its change, on one line.
func (p *page) sketch(records []audit.Record) {
	if len(records) < 3 {
		return
	}
	var rows [][]string
	for q, drift := range []struct {
		name, units, changeUnits string
		key                      string
	}{{"heat", "K", "J", "bgtemper"}, {"salt", "psu", "kg", "bgsaline"}, {"volume", "km3", "m3", "bgvolssh"}} {
		label, units, values := drift.name+" drift", drift.units, column(records, drift.key)
		if values == nil {
			label, units, values = drift.name+" change", drift.changeUnits, column(records, keys.Change[q])
		}
		if values != nil {
			rows = append(rows, []string{label, sparkline(values), short(slices.Min(values), 2) + " to " + short(slices.Max(values), 2) + " " + units})
		}
	}
	p.line("")
	p.table(0, 3, rows)
}

// column returns a value of every record, or nil if any lacks it.
func column(records []audit.Record, key string) (values []float64) {
	for _, r := range records {
		x, known := r.Values[key]
		if !known {
			return nil
		}
		values = append(values, x)
	}
	return values
}

// sparkline draws values from their least to their greatest. A short series is
// stretched, and a long one averaged, to about the same width.
func sparkline(values []float64) string {
	const width = 48
	bars, least, most := []rune("▁▂▃▄▅▆▇█"), slices.Min(values), slices.Max(values)
	cells := min(width, len(values)*max(1, 24/len(values)))
	line := make([]rune, cells)
	for n := range line {
		from := n * len(values) / cells
		some, sum := values[from:max(from+1, (n+1)*len(values)/cells)], 0.0
		for _, x := range some {
			sum += x - least
		}
		if line[n] = bars[0]; most > least {
			line[n] = bars[int(sum/float64(len(some))/(most-least)*float64(len(bars)-1)+0.5)]
		}
	}
	return string(line)
}
