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

// Check writes the verdict and its causes, then the figures behind them, and last what to do.
func Check(w io.Writer, c *audit.Check) error {
	var p textPage
	p.paragraph("", "  ", verdictLine(c))
	if len(c.Regions) > 0 {
		p.blankLine()
		p.table(regionVerdictTable(c))
	}
	p.summary(c.Summary)
	p.list("likely causes:", c.Causes)
	p.list("not checked:", c.NotChecked)
	p.quantityChecks(c.Quantities)
	if len(c.Series) > 1 {
		verdicts := verdictTable(c)
		verdicts.textColumns = 1 + len(c.Quantities)
		p.blankLine()
		p.line("each series alone (where one is undecided, another may decide):")
		p.table(verdicts)
	}
	p.gaps(whyUndecided, c.Missing())
	p.request(c.Request)
	if c.Verdict == hsb.Fail && len(c.Causes) == 0 {
		p.list("no known cause fits; to find the leak:", []string{
			"hsbdiag locate finds the columns that leak heat, salt or volume. It needs lateral transports.",
			"hsbdiag compare finds the cells that differ from those of a run that conserves.",
		})
	}
	return p.flush(w)
}

// whyUndecided is the heading of the gaps that keep a verdict undecided.
const whyUndecided = "why it is undecided:"

// verdictLine gives the verdict, as in "FAIL: heat is not conserved (salt pass, volume pass)".
func verdictLine(c *audit.Check) string {
	text := strings.ToUpper(string(c.Verdict)) + ": " + verdictSentence(c)
	if c.Verdict == hsb.Pass {
		return text + " within the tolerances"
	}
	others := slices.DeleteFunc(slices.Clone(c.Quantities), func(q audit.QuantityCheck) bool {
		return q.Verdict == c.Verdict
	})
	if len(others) > 0 {
		text += " (" + listVerdicts(others) + ")"
	}
	return text
}

// verdictSentence names the quantities that have the verdict of the whole check. It starts in lower case.
func verdictSentence(c *audit.Check) string {
	var names []string
	for _, q := range c.Quantities {
		if q.Verdict == c.Verdict {
			names = append(names, q.Quantity)
		}
	}
	subject := "everything is"
	if len(names) == 1 {
		subject = names[0] + " is"
	} else if len(names) > 1 {
		subject = listInWords(names) + " are"
	}
	switch c.Verdict {
	case hsb.Pass:
		return subject + " conserved"
	case hsb.Fail:
		return subject + " not conserved"
	default:
		return "these files cannot show whether " + subject + " conserved"
	}
}

// listVerdicts gives those of some quantities, as in "heat fail, salt pass".
func listVerdicts(quantities []audit.QuantityCheck) string {
	var verdicts []string
	for _, q := range quantities {
		verdicts = append(verdicts, fmt.Sprintf("%s %s", q.Quantity, q.Verdict))
	}
	return strings.Join(verdicts, ", ")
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

// quantityChecks adds the verdict on each quantity. One that passes with a single input gets only a line,
// since its table would repeat the summary.
func (p *textPage) quantityChecks(quantities []audit.QuantityCheck) {
	wasBrief := false
	for _, q := range quantities {
		isBrief := q.Verdict == hsb.Pass && q.Span != nil && len(q.Span.Inputs) == 1
		if !isBrief || !wasBrief {
			p.blankLine()
		}
		if isBrief {
			p.line("%s; the input is %s in %s", describeVerdict(q), q.Span.Inputs[0].Name, q.Span.Source)
		} else {
			p.quantityCheck(q)
		}
		wasBrief = isBrief
	}
}

func describeVerdict(q audit.QuantityCheck) string {
	return fmt.Sprintf("%s: %s, at a tolerance of %s", inRegion(q.Quantity, q.Region), q.Verdict, describeTolerance(q))
}

// quantityCheck adds the verdict on one quantity, and the terms of its budget.
func (p *textPage) quantityCheck(q audit.QuantityCheck) {
	p.line("%s", describeVerdict(q))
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
		p.line("  whole span: %s", describeInterval(span.Interval))
		p.line("    residual %s +/- %s %s", residual, uncertainty, q.Units)
	}
}
