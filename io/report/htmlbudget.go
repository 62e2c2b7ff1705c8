package report

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// addBudget adds the terms of each quantity's budget, and the residuals of each series.
func (d *Document) addBudget() {
	check := d.review.Check
	if !slices.ContainsFunc(check.Quantities, func(q audit.QuantityCheck) bool { return q.Span != nil }) {
		d.addNote("A budget needs an interval.",
			"Output two or more records with their surface fluxes (hsbdiag inspect says what is missing).")
		return
	}
	d.add(block{Text: "Rates per unit area of the ocean; a gain is positive. " +
		"The residual is the change less all inputs."})
	for _, q := range check.Quantities {
		if shownJudgement(q) != nil {
			d.add(block{Table: htmlTermTable(q), Width: thirdWidth})
		}
	}
	if len(check.Series) > 1 {
		d.add(block{Table: newHTMLTable("Verdict of each series", verdictTable(check))})
	}
	for _, s := range check.Series {
		d.addIntervals(s)
	}
}

// htmlTermTable has the terms of a quantity's first failure, or else of its whole span.
func htmlTermTable(q audit.QuantityCheck) *htmlTable {
	j := shownJudgement(q)
	terms := termTable(j)
	terms.head = [][]string{{"term", q.Units}}
	if j.Known() {
		terms.addRow("tolerance", shortNumber(q.Tolerance, 2))
	}
	t := newHTMLTable(titleOf(q.Quantity), terms)
	opening := "Whole span: "
	if q.FirstFailure != nil {
		opening = "First failure: "
	}
	t.Foot = opening + describeInterval(j.Interval) + "."
	if !j.Known() {
		t.Foot += " " + noResidual
		return t
	}
	residualRow := t.Body[len(t.Body)-3] // It is above the uncertainty and the tolerance.
	residualRow[0].Class = "total"
	residualRow[1].Class = "total number " + string(j.Verdict)
	if span := widerSpan(q); span != nil {
		t.Foot += fmt.Sprintf(" Whole span: %s ± %s %s in %s.", shortNumber(span.Residual, 3),
			shortNumber(span.Uncertainty, 2), typeset(q.Units), describeInterval(span.Interval))
	}
	return t
}

// addIntervals adds the residuals of every interval of a series, if it has any.
func (d *Document) addIntervals(s audit.SeriesCheck) {
	t := intervalTable(s, d.review.Check.Quantities)
	if len(t.body) == 0 {
		return
	}
	title := fmt.Sprintf("%s: the residuals of %s", s.Name, plural(len(t.body), "interval"))

	// If the first failure would be cut off, or nearly so, the table starts just before it.
	const rowsBeforeFailure = 5
	firstFailure := slices.IndexFunc(t.body, func(row []string) bool { return slices.Contains(row, string(hsb.Fail)) })
	if len(t.head)+firstFailure > mostRowsShown {
		t.body = t.body[firstFailure-rowsBeforeFailure:]
		title += ", from " + t.body[0][0]
	}
	d.addFoldedTable(title, t)
}

// intervalTable has a row for each interval, with the residual, uncertainty and verdict of each quantity.
func intervalTable(s audit.SeriesCheck, quantities []audit.QuantityCheck) table {
	headings, units := []string{"from", "to"}, []string{"", ""}
	firstColumn := map[string]int{} // by quantity
	for _, q := range quantities {
		firstColumn[q.Quantity] = len(headings)
		headings = append(headings, q.Quantity, "+/-", "")
		units = append(units, q.Units, q.Units, "")
	}
	t := table{head: [][]string{headings, units}, textColumns: 2}

	rowOfDates := map[[2]string][]string{}
	for _, j := range s.Intervals {
		column, listed := firstColumn[j.Quantity]
		if !listed || !j.Known() {
			continue
		}
		dates := [2]string{shortDate(j.Start), shortDate(j.End)}
		row := rowOfDates[dates]
		if row == nil {
			row = make([]string, len(headings))
			copy(row, dates[:])
			rowOfDates[dates] = row
			t.addRow(row...)
		}
		copy(row[column:], []string{shortNumber(j.Residual, 3), shortNumber(j.Uncertainty, 2), string(j.Verdict)})
	}
	return t
}
