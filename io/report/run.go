package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// Run writes, for each series, a table of its contents and one of its budget.
func Run(w io.Writer, r *audit.Result) error {
	var p page
	for rest := r.Records; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(record audit.Record) bool { return record.Source != rest[0].Source })
		if n < 0 {
			n = len(rest)
		}
		if p.Len() > 0 {
			p.line("")
		}
		p.series(rest[:n])
		rest = rest[n:]
	}
	return p.flush(w)
}

func isWhole(r audit.Record) bool { return r.Region == audit.Global && r.Layer == audit.AllDepths }

func (p *page) series(all []audit.Record) {
	records := slices.DeleteFunc(slices.Clone(all), func(r audit.Record) bool { return !isWhole(r) })
	if len(records) == 0 { // the caller has picked out some parts
		p.line("%s:", all[0].Source)
		p.parts(all)
		return
	}
	first := records[0]
	kind := "record"
	if first.PeriodStart != "" {
		kind = "time mean"
	}
	p.line("%s: %s, area %.6e m2", first.Source, plural(len(records), kind), first.Values[audit.KeyArea])

	contents := [][]string{
		{"time", "step", "mean T", "mean S", "heat", "salt", "volume"},
		{"", "", "degC", "psu", "J", "kg", "m3"},
	}
	budget := [][]string{
		{"interval to", "heat in", "residual", "+/-", "salt in", "residual", "+/-", "volume in", "residual", "+/-"},
		{"", "W/m2", "", "", "g/m2/s", "", "", "mm/yr", "", ""},
	}
	for _, r := range records {
		contents = append(contents, []string{
			date(r.Time), fixed(r, audit.KeyStep, "%.0f"), fixed(r, audit.KeyMeanTemperature, "%.6f"), fixed(r, audit.KeyMeanSalinity, "%.6f"),
			fixed(r, audit.KeyHeat, "%.8e"), fixed(r, audit.KeySalt, "%.8e"), fixed(r, audit.KeyVolume, "%.8e"),
		})
		if r.IntervalStart != "" {
			row := []string{date(r.Time)}
			for q := range model.NumQuantities {
				row = append(row, rounded(r, keys.Input[q], 4), rounded(r, keys.Residual[q], 3), rounded(r, keys.Uncertainty[q], 2))
			}
			budget = append(budget, row)
		}
	}
	p.table(2, 1, contents)
	last := records[len(records)-1]
	if len(budget) > 2 {
		p.line("")
		p.table(2, 1, budget)
	} else if len(records) > 1 {
		p.line("  change:%s", listed(last, keys.Change[:], []string{"heat %s J", "salt %s kg", "volume %s m3"}))
	}
	if drift := listed(last, []string{"bgtemper", "bgsaline", "bgvolssh"}, []string{"%s K", "%s psu", "%s km3"}); drift != "" {
		p.line("  drift in all:%s", drift)
	}
	p.sketch(records)
	if len(all) > len(records) {
		p.parts(all)
	}
}

// listed puts those values that a record has into their formats.
func listed(r audit.Record, which, formats []string) (text string) {
	for n, key := range which {
		if x, known := r.Values[key]; known {
			text += ", " + fmt.Sprintf(formats[n], short(x, 3))
		}
	}
	return text[min(len(text), 1):]
}
