package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// Check writes the verdict and its causes, and then the figures behind them.
func Check(w io.Writer, c *audit.Check) error {
	var p page
	var verdicts []string
	for _, q := range c.Quantities {
		verdicts = append(verdicts, fmt.Sprintf("%s %s", q.Quantity, q.Verdict))
	}
	p.line("%s (%s)", strings.ToUpper(string(c.Verdict)), strings.Join(verdicts, ", "))
	p.list("likely causes:", c.Causes)
	var missing []audit.Gap
	for _, q := range c.Quantities {
		p.line("")
		p.quantity(q)
		missing = append(missing, q.Missing...)
	}
	if len(c.Series) > 1 {
		rows := verdictRows(c)
		p.line("")
		p.table(1, len(rows[0]), rows)
	}
	p.gaps("to decide:", missing)
	if c.Verdict == hsb.Fail && len(c.Causes) == 0 {
		p.line("")
		p.line("No known cause fits. Given lateral transports, hsbdiag locate finds the columns; given a good run, hsbdiag compare finds the cells.")
	}
	return p.flush(w)
}

func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.line("")
		p.line("%s", heading)
	}
	for _, text := range items {
		p.paragraph("  - ", "    ", text)
	}
}

func (p *page) gaps(heading string, gaps []audit.Gap) { p.list(heading, withGaps(nil, gaps)) }

// withGaps adds the words of each gap that is not among the items yet.
func withGaps(items []string, gaps []audit.Gap) []string {
	for _, g := range gaps {
		if text := g.Why + ": " + g.Remedy; !slices.Contains(items, text) {
			items = append(items, text)
		}
	}
	return items
}

func verdictRows(c *audit.Check) [][]string {
	rows := [][]string{{"series", "heat", "salt", "volume"}}
	for _, s := range c.Series {
		rows = append(rows, []string{s.Name, string(s.Verdicts["heat"]), string(s.Verdicts["salt"]), string(s.Verdicts["volume"])})
	}
	return rows
}

// noResidual is said in place of a remainder that holds an input.
const noResidual = "Some input is not known, so there is no residual."

// termRows lists the inputs, their total, the change, and any residual with its uncertainty.
func termRows(j *audit.Judgement) (rows [][]string) {
	for _, input := range j.Inputs {
		rows = append(rows, []string{input.Name, short(input.Rate, 8)})
	}
	if len(j.Inputs) > 1 {
		rows = append(rows, []string{"all inputs", short(j.Input, 8)})
	}
	if rows = append(rows, []string{"change", short(j.Change, 8)}); j.Known() {
		rows = append(rows, []string{"residual", short(j.Residual, 3)}, []string{"uncertainty", short(j.Uncertainty, 2)})
	}
	return rows
}

// widerSpan returns the whole span, if it has a residual and is not what is shown.
func widerSpan(q audit.QuantityCheck, shown *audit.Judgement) *audit.Judgement {
	if s := q.Span; s != nil && s.Known() && (s.Start != shown.Start || s.End != shown.End) {
		return s
	}
	return nil
}

// when words an interval.
func when(in audit.Interval) string {
	text := fmt.Sprintf("%s, %s to %s", in.Source, date(in.Start), date(in.End))
	if in.StartStep != nil && in.EndStep != nil {
		text += fmt.Sprintf(" (steps %d to %d)", *in.StartStep+1, *in.EndStep)
	}
	return text
}

func (p *page) quantity(q audit.QuantityCheck) {
	p.line("%s: %s, at a tolerance of %g %s", q.Quantity, q.Verdict, q.Tolerance, q.Units)
	shown := q.Span
	if q.FirstFailure != nil {
		shown = q.FirstFailure
		p.line("  first failure: %s", when(shown.Interval))
	} else if shown != nil {
		p.line("  whole span: %s", when(shown.Interval))
	}
	if shown == nil {
		return
	}
	rows := termRows(shown)
	for _, row := range rows {
		row[0] = "  " + row[0]
	}
	p.table(0, 1, rows)
	if !shown.Known() {
		p.line("  %s", noResidual)
	}
	if s := widerSpan(q, shown); s != nil {
		p.line("  whole span: %s: residual %s +/- %s", when(s.Interval), short(s.Residual, 3), short(s.Uncertainty, 2))
	}
}
