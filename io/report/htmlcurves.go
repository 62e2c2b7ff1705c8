package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// accumulationsOf returns the accumulations of a review. If it has only drifts, each gives a change or a residual.
func accumulationsOf(r *audit.Review) (list []audit.Accumulation) {
	if r.Accumulations != nil {
		return r.Accumulations
	}
	for _, d := range r.Drifts {
		a := audit.Accumulation{
			Quantity: d.Quantity, Source: d.Source, Calendar: d.Calendar, Units: d.Units, Times: d.Times,
			Uncertainty: d.Uncertainty, Tolerance: d.Tolerance,
		}
		if d.InputsUnknown {
			a.Change = d.Values
		} else {
			a.Residual = d.Values
		}
		list = append(list, a)
	}
	return list
}

// budgetGroups sorts the budgets of all series into those that can share a figure, by quantity and units.
func (d *Document) budgetGroups() (groups [][]seriesBudget) {
	for _, s := range d.series {
		for _, a := range s.accumulations {
			at := slices.IndexFunc(groups, func(group []seriesBudget) bool {
				return group[0].Quantity == a.Quantity && group[0].Units == a.Units
			})
			if at < 0 {
				at = len(groups)
				groups = append(groups, nil)
			}
			groups[at] = append(groups[at], seriesBudget{a, s})
		}
	}
	order := d.allColumns().Quantities()
	slices.SortStableFunc(groups, func(a, b []seriesBudget) int {
		return slices.Index(order, a[0].Quantity) - slices.Index(order, b[0].Quantity)
	})
	return groups
}

// addBudgetCurves adds, for each quantity, a figure of its change and its input, and one of the residual.
func (d *Document) addBudgetCurves() {
	groups := d.budgetGroups()
	if len(groups) == 0 {
		d.addNote("A change needs two times.",
			"Output two or more dated records, or restarts with the model's own budget on.")
		return
	}
	all := slices.Concat(groups...)
	if slices.ContainsFunc(all, seriesBudget.hasInput) {
		text := "What the ocean has gained, and what its inputs have brought in. The residual is the difference."
		if slices.ContainsFunc(all, func(b seriesBudget) bool { return b.Uncertainty != nil }) {
			text += " A run that conserves, with every input counted, " +
				"goes beyond the dashed lines by no more than its uncertainty. " +
				"Every shorter stretch is judged too, so a late leak can fail without reaching them."
		}
		d.add(block{Text: text})
	}
	if d.review != nil && d.review.Result.Provenance.Annual {
		d.addNote("The verdict, these curves, the sections and the maps use every stored record.",
			"The other figures of time show the annual means.")
	}
	d.noteUndrawn()
	for n, budgets := range groups {
		d.addBudgetFigures(budgets, n == 0)
	}
	if d.review == nil || len(all) > len(groups) {
		t := newHTMLTable("Mean rates over the curves", rateTable(all))
		t.Foot = "Rates per unit area of the ocean; a gain is positive. " + t.Foot
		d.addTable(t)
	}
}

// addBudgetFigures adds the figures of one quantity. They stand side by side, unless they lead the page
// and have many points. The file names that start with "drift" are of the residual, or else of the change.
func (d *Document) addBudgetFigures(budgets []seriesBudget, leads bool) {
	const mostInNarrow = 60 // points
	quantity := budgets[0].Quantity
	withInput := slices.DeleteFunc(slices.Clone(budgets), func(b seriesBudget) bool { return !b.hasInput() })
	if len(withInput) == 0 {
		d.addFigure("drift-"+quantity, budgetChart(budgets, wide).chart, budgetCaption(budgets))
		return
	}
	width := narrow
	if leads && slices.ContainsFunc(budgets, func(b seriesBudget) bool { return len(b.Times) > mostInNarrow }) {
		width = wide
	}
	if budgets[0].Change != nil {
		d.addFigure("budget-"+quantity, budgetChart(budgets, width).chart, budgetCaption(budgets))
	}
	residuals := residualChart(withInput, width)
	caption := residualCaption(withInput) + d.markFailure(residuals, quantity)
	d.addFigure("drift-"+quantity, residuals.chart, caption)
}

// caveats joins what a function says of each of some budgets.
func caveats(budgets []seriesBudget, describe func(seriesBudget) string) string {
	var remarks []remark
	for _, b := range budgets {
		remarks = append(remarks, remark{b.series.label, describe(b)})
	}
	return joinRemarks(remarks)
}

func budgetCaption(budgets []seriesBudget) string {
	var text string
	switch {
	case len(budgets) == 1:
		text = budgets[0].describeEnds()
	case slices.ContainsFunc(budgets, seriesBudget.hasInput):
		text = "Where a dark line lies on a coloured one, the input explains the change."
	default:
		text = "Each series counts from its own first record."
	}
	return text + caveats(budgets, seriesBudget.describeShortfall) + caveats(budgets, seriesBudget.describeCoverage)
}

// describeEnds gives the last change and input.
func (b seriesBudget) describeEnds() string {
	factor, units := scaledUnitsInText(magnitude(b.Change, b.Input), typesetCF(b.Units))
	end := func(values []float64) string { return shortNumber(lastOf(values)/factor, 4) + " " + units }
	text := "The change ends at " + end(b.Change)
	switch {
	case !b.hasInput():
		return text + "."
	case b.isComplete():
		text += ", and the input at " + end(b.Input) + "."
	default:
		text += ", and the known inputs at " + end(b.Input) + "."
	}
	const leastVisible = 0.01 // of the figure's height
	if least, most := finiteRange(b.Change); magnitude(b.Residual) <= leastVisible*(most-least) {
		text += " The two lines coincide."
	}
	return text
}

// describeShortfall says what the input lacks, if anything.
func (b seriesBudget) describeShortfall() string {
	switch {
	case !b.hasInput():
		return "the input is not known, so this is the whole change and not a leak; " +
			"hsbdiag inspect says what to output."
	case !b.isComplete():
		return "some input is left out: " + reasonsOf(b.Missing) + "."
	}
	return ""
}

// reasonsOf gives the reasons of some gaps, each once.
func reasonsOf(gaps []audit.Gap) string {
	var reasons []string
	for _, g := range gaps {
		if !slices.Contains(reasons, g.Why) {
			reasons = append(reasons, g.Why)
		}
	}
	return strings.Join(reasons, "; ")
}

// describeCoverage has a sentence if the series has records outside the budget's times.
func (b seriesBudget) describeCoverage() string {
	records := b.series.records
	if len(records) == 0 {
		return ""
	}
	first, last := records[0].Time, records[len(records)-1].Time
	times := newTimeAxis(b.Calendar, []string{first, b.Times[0], lastOf(b.Times), last}, 1)
	if at := times.positions; !times.dated || (at[1] <= at[0] && at[3] <= at[2]) {
		return ""
	}
	return fmt.Sprintf("the curves cover only part of the series, which runs from %s to %s, "+
		"because its inputs are broken or differ elsewhere.", shortDate(first), shortDate(last))
}

func residualCaption(budgets []seriesBudget) string {
	text := "The table below gives the mean rate of each."
	if len(budgets) == 1 {
		text = budgets[0].describeLastResidual()
	}
	text += describeIntervalUncertainty(budgets)
	return text + caveats(budgets, func(b seriesBudget) string {
		switch {
		case !b.isComplete():
			return "this holds the missing input, so it does not show a leak."
		case len(b.Doubts) > 0:
			return "a residual need not be a leak, as " + reasonsOf(b.Doubts) + "."
		}
		return ""
	})
}

// describeIntervalUncertainty gives a reader some scale for the residuals of saved results, which have no band.
func describeIntervalUncertainty(budgets []seriesBudget) string {
	largest := 0.0
	for _, b := range budgets {
		largest = max(largest, b.IntervalUncertainty)
	}
	if largest == 0 {
		return ""
	}
	factor, units := scaledUnitsInText(largest, typesetCF(budgets[0].Units))
	return fmt.Sprintf(" A single interval is uncertain by up to %s %s.", shortNumber(largest/factor, 2), units)
}

func (b seriesBudget) describeLastResidual() string {
	factor, units := scaledUnitsInText(magnitude(b.Residual, b.Uncertainty, b.Tolerance), typesetCF(b.Units))
	end := func(values []float64, digits int) string { return shortNumber(lastOf(values)/factor, digits) }
	text := "Ends at " + end(b.Residual, 3)
	if b.Uncertainty != nil {
		text += " ± " + end(b.Uncertainty, 2)
	}
	text += " " + units
	if rate, rateUnits := b.meanRate(b.Residual, 3); rate != "" {
		text += fmt.Sprintf(", a mean of %s %s", rate, rateUnits)
	}
	if b.Tolerance != nil {
		text += fmt.Sprintf("; the tolerance allows %s %s", end(b.Tolerance, 2), units)
	}
	return text + "."
}

// rateTable has a row for each budget whose mean rates are known.
func rateTable(budgets []seriesBudget) table {
	headings := []string{"quantity", "series", "from", "to", "change", "input", "residual", "+/-", "", ""}
	t := table{head: [][]string{headings}, textColumns: 4}
	for _, b := range budgets {
		change, units := b.meanRate(b.Change, 4)
		if change == "" {
			continue
		}
		input, _ := b.meanRate(b.Input, 4)
		residual, _ := b.meanRate(b.Residual, 3)
		uncertainty, _ := b.meanRate(b.Uncertainty, 2)
		if !b.isComplete() {
			residual = ""
		}
		t.addRow(b.Quantity, b.series.label, dayOf(b.Times[0]), dayOf(lastOf(b.Times)),
			change, input, residual, uncertainty, units, b.shortfall())
	}
	return t
}
