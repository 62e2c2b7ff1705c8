package report

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// partTables returns the contents of each region and layer of one series at its
// last time, and the budget of each region over its last interval. Each has two
// rows of headings, and two columns of names.
func partTables(records []audit.Record) (contents, budget [][]string) {
	contents = [][]string{
		{"region", "layer", "depth", "mean T", "mean S", "heat", "change", "trend", "+/-", "fresh water"},
		{"", "", "m", "degC", "psu", "J", "J", "W/m2", "", "m3"},
	}
	budget = [][]string{{"region", "quantity", "surface in", "implied transport", "transport", "residual", "+/-"}, {"", "", "", "", "", "", ""}}
	last := records[len(records)-1].Time
	for _, r := range records[slices.IndexFunc(records, func(r audit.Record) bool { return r.Time == last }):] {
		contents = append(contents, []string{
			r.Region, r.Layer, fixed(r, audit.KeyDepth, "%.1f"), fixed(r, audit.KeyMeanTemperature, "%.4f"), fixed(r, audit.KeyMeanSalinity, "%.4f"),
			fixed(r, audit.KeyHeat, "%.6e"), rounded(r, audit.ChangeKeys[model.Heat], 3),
			rounded(r, audit.KeyHeatTrendFlux, 3), rounded(r, audit.KeyHeatTrendFluxError, 2), rounded(r, audit.KeyFreshWater, 4),
		})
		for q := range model.NumQuantities {
			if input := rounded(r, audit.InputKeys[q], 4); input != "" && !isWhole(r) {
				transport := ""
				if int(q) < len(audit.TransportKeys) {
					transport = rounded(r, audit.TransportKeys[q], 4)
				}
				budget = append(budget, []string{
					r.Region, fmt.Sprintf("%s, %s", q, audit.RateUnits[q]), input, rounded(r, audit.ImpliedTransportKeys[q], 4), transport,
					rounded(r, audit.ResidualKeys[q], 3), rounded(r, audit.UncertaintyKeys[q], 2),
				})
			}
		}
	}
	return contents, budget
}

func (p *page) parts(records []audit.Record) {
	contents, budget := partTables(records)
	p.line("")
	if last := date(records[len(records)-1].Time); last != "" {
		p.line("  at %s, with the change and trend since the first record:", last)
	}
	p.table(2, 2, contents)
	if len(budget) > 2 {
		p.line("")
		p.line("  over the last interval:")
		p.table(1, 2, slices.Delete(budget, 1, 2))
	}
}

// fixed formats a value of a record, or gives "" if it has none.
func fixed(r audit.Record, key audit.Key, format string) string {
	if x, known := r.Values[key]; known {
		return fmt.Sprintf(format, x)
	}
	return ""
}

// rounded is fixed to some significant digits.
func rounded(r audit.Record, key audit.Key, digits int) string {
	if x, known := r.Values[key]; known {
		return short(x, digits)
	}
	return ""
}
