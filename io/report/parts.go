package report

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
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
			fixed(r, audit.KeyHeat, "%.6e"), rounded(r, keys.Change[model.Heat], 3),
			rounded(r, keys.HeatTrendFlux, 3), rounded(r, keys.HeatTrendFluxError, 2), rounded(r, audit.KeyFreshWater, 4),
		})
		for q := range model.NumQuantities {
			if input := rounded(r, keys.Input[q], 4); input != "" && !isWhole(r) {
				transport := ""
				if int(q) < len(keys.Transport) {
					transport = rounded(r, keys.Transport[q], 4)
				}
				budget = append(budget, []string{
					r.Region, fmt.Sprintf("%s, %s", q, keys.RateUnits[q]), input, rounded(r, keys.ImpliedTransport[q], 4), transport,
					rounded(r, keys.Residual[q], 3), rounded(r, keys.Uncertainty[q], 2),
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
func fixed(r audit.Record, key string, format string) string {
	if x, known := r.Values[key]; known {
		return fmt.Sprintf(format, x)
	}
	return ""
}

// rounded is fixed to some significant digits.
func rounded(r audit.Record, key string, digits int) string {
	if x, known := r.Values[key]; known {
		return short(x, digits)
	}
	return ""
}
