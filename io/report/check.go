package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// Check writes the verdict and its causes, and then the figures behind them.
func Check(w io.Writer, c *audit.Check) error {
	var p textPage
	p.line("%s (%s)", strings.ToUpper(string(c.Verdict)), listVerdicts(c.Quantities))
	if len(c.Regions) > 0 {
		p.blankLine()
		p.table(regionVerdictTable(c))
	}
	p.summary(c.Summary)
	p.list("likely causes:", c.Causes)
	p.list("not checked:", c.NotChecked)
	for _, q := range c.Quantities {
		p.blankLine()
		p.quantityCheck(q)
	}
	if len(c.Series) > 1 {
		verdicts := verdictTable(c)
		verdicts.textColumns = 1 + len(c.Quantities)
		p.blankLine()
		p.table(verdicts)
	}
	p.list("to decide:", describeGaps(allGaps(c)))
	p.request(c.Request)
	if c.Verdict == hsb.Fail && len(c.Causes) == 0 {
		p.blankLine()
		p.line("No known cause fits. For the ocean's own budgets, hsbdiag locate finds the columns, given lateral " +
			"transports; and hsbdiag compare finds the cells, given a good run.")
	}
	return p.flush(w)
}

// listVerdicts gives those of some quantities, as in "heat fail, salt pass".
func listVerdicts(quantities []audit.QuantityCheck) string {
	var verdicts []string
	for _, q := range quantities {
		verdicts = append(verdicts, fmt.Sprintf("%s %s", q.Quantity, q.Verdict))
	}
	return strings.Join(verdicts, ", ")
}

// allGaps returns what would decide each undecided quantity.
func allGaps(c *audit.Check) (gaps []audit.Gap) {
	for _, q := range c.Quantities {
		gaps = append(gaps, q.Missing...)
	}
	return gaps
}

// verdictTable has the verdict of each series on each quantity.
func verdictTable(c *audit.Check) table {
	headings := []string{"series"}
	for _, q := range c.Quantities {
		headings = append(headings, q.Quantity)
	}
	t := table{head: [][]string{headings}, textColumns: 1}
	for _, s := range c.Series {
		row := []string{inRegion(s.Name, s.Region)}
		for _, q := range c.Quantities {
			row = append(row, string(s.Verdicts[q.Quantity]))
		}
		t.addRow(row...)
	}
	return t
}

// regionVerdictTable has the verdict of each region on each quantity that was judged there.
func regionVerdictTable(c *audit.Check) table {
	t := table{head: [][]string{{"region"}}, textColumns: 1 + len(c.Quantities)}
	for _, q := range c.Quantities {
		t.head[0] = append(t.head[0], q.Quantity)
	}
	for _, region := range c.Regions {
		row := append([]string{region.Name}, make([]string, len(c.Quantities))...)
		for _, q := range region.Quantities {
			row[1+slices.Index(t.head[0][1:], q.Quantity)] = string(q.Verdict)
		}
		t.addRow(row...)
	}
	return t
}

// describeTolerance gives that of a quantity as the user sets it.
func describeTolerance(q audit.QuantityCheck) string {
	if q.YearlyShare != nil {
		return fmt.Sprintf("%g of its inventory a year (%s %s)", *q.YearlyShare, shortNumber(q.Tolerance, 2), q.Units)
	}
	return fmt.Sprintf("%.12g %s", q.Tolerance, q.Units)
}

// noResidual is shown in place of a residual that would hold an unknown input.
const noResidual = "Some input is not known, so there is no residual."

// shownJudgement returns a quantity's first failure, or else its whole span. It may return nil.
func shownJudgement(q audit.QuantityCheck) *audit.Judgement { return cmp.Or(q.FirstFailure, q.Span) }

// widerSpan returns the whole span, if it has a residual and is not what is shown already.
func widerSpan(q audit.QuantityCheck) *audit.Judgement {
	span, shown := q.Span, shownJudgement(q)
	if span == nil || !span.Known() || (span.Start == shown.Start && span.End == shown.End) {
		return nil
	}
	return span
}

// termTable lists the inputs, their total, the change, and any residual with its uncertainty.
func termTable(j *audit.Judgement) table {
	t := table{textColumns: 1}
	for _, input := range j.Inputs {
		t.addRow(input.Name, shortNumber(input.Rate, 8))
	}
	if len(j.Inputs) > 1 {
		t.addRow("all inputs", shortNumber(j.Input, 8))
	}
	t.addRow("change", shortNumber(j.Change, 8))
	if j.Known() {
		t.addRow("residual", shortNumber(j.Residual, 3))
		t.addRow("uncertainty", shortNumber(j.Uncertainty, 2))
	} else if len(j.Inputs) > 0 {
		t.addRow("unexplained", shortNumber(j.Residual, 3))
	}
	return t
}

// quantityCheck adds the verdict on one quantity, and the terms of its budget.
func (p *textPage) quantityCheck(q audit.QuantityCheck) {
	p.line("%s: %s, at a tolerance of %s", inRegion(q.Quantity, q.Region), q.Verdict, describeTolerance(q))
	shown := shownJudgement(q)
	if shown == nil {
		return
	}
	if q.FirstFailure != nil {
		p.line("  first failure: %s", describeInterval(shown.Interval))
	} else {
		p.line("  whole span: %s", describeInterval(shown.Interval))
	}
	terms := termTable(shown)
	for n, row := range terms.body {
		row[0] = "  " + row[0]
		terms.body[n] = append(row, q.Units)
	}
	p.table(terms)
	if span := widerSpan(q); span != nil {
		residual, uncertainty := shortNumber(span.Residual, 3), shortNumber(span.Uncertainty, 2)
		p.line("  whole span: %s: residual %s +/- %s %s",
			describeInterval(span.Interval), residual, uncertainty, q.Units)
	}
}
