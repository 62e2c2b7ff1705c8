package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// describeRegions gives a line for each region that was judged by itself.
func describeRegions(c *audit.Check) (lines []string) {
	for _, region := range c.Regions {
		lines = append(lines, region.Name+": "+listVerdicts(region.Quantities))
	}
	return lines
}

// describePaths names the first few of some paths.
func describePaths(paths []string) string {
	const mostShown = 3
	if len(paths) > mostShown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:mostShown], ", "), len(paths)-mostShown)
	}
	return strings.Join(paths, ", ")
}

// A verdictTile is the box at the top of the page that gives the verdict on one quantity.
type verdictTile struct {
	Name            string
	Verdict         hsb.Verdict
	Residual, Units string
	Lines           []string
}

func newVerdictTile(q audit.QuantityCheck, summaries []audit.Summary) verdictTile {
	tile := verdictTile{Name: inRegion(titleOf(q.Quantity), q.Region), Verdict: q.Verdict}
	j := shownJudgement(q)
	switch {
	case j == nil:
		tile.Lines = []string{"These files give no residual."}
		return tile
	case !j.Known():
		tile.Lines = []string{j.Source + " gives no residual, as some input is missing."}
		return tile
	}
	units := typeset(q.Units)
	tile.Residual = shortNumber(j.Residual, 3) + " ± " + shortNumber(j.Uncertainty, 2)
	tile.Units = units
	opening := "The residual of "
	if q.FirstFailure != nil {
		opening = "The residual where it first fails: "
	}
	tile.Lines = []string{
		opening + describeDates(j.Interval) + ".",
		fmt.Sprintf("Tolerance: %s %s", shortNumber(q.Tolerance, 2), units),
	}
	if q.Bound != nil {
		tile.Lines = append(tile.Lines, describeBound(q, j.Interval, summaries))
	}
	if q.Onset != "" && q.Span != nil {
		tile.Lines = append(tile.Lines, "Most likely onset: "+dateWithin(q.Span.Interval, q.Onset))
	}
	return tile
}

// describeBound gives a quantity's bound. It says what the bound is of, if that is not the interval that is shown.
func describeBound(q audit.QuantityCheck, shown audit.Interval, summaries []audit.Summary) string {
	text := fmt.Sprintf("Bound on the mean leak: %s %s", shortNumber(*q.Bound, 3), typeset(q.Units))
	at := slices.IndexFunc(summaries, func(s audit.Summary) bool {
		return s.Quantity == q.Quantity && s.Bound != nil && *s.Bound == *q.Bound
	})
	if at < 0 {
		return text
	}
	if dates := describeDates(summaries[at].Interval); dates != describeDates(shown) {
		text += ", in " + dates
	}
	if summaries[at].MayLack {
		text += ", if no flux is missing"
	}
	return text
}

// summaryLists gives the summary of each simulation in plain words, with its units as they are in print.
func summaryLists(summaries []audit.Summary) (lists []block) {
	summaries = slices.Clone(summaries)
	for n := range summaries {
		summaries[n].Units = typeset(summaries[n].Units)
	}
	const mostUnfolded = 3 // simulations
	for n, group := range summaryGroups(summaries) {
		list := block{Heading: "Summary of the series " + group.Heading, Folded: n >= mostUnfolded}
		for _, text := range group.Paragraphs {
			list.Items = append(list.Items, strings.ReplaceAll(text, " +/- ", " ± "))
		}
		lists = append(lists, list)
	}
	return lists
}

// causesList gives the place of the first leak, if it is known, and then the likely causes.
func causesList(c *audit.Check, l *audit.Location) block {
	list := block{Heading: "Likely causes"}
	if len(l.Leaks) > 0 {
		list.Items = append(list.Items, capitalised(describeLeak(l.Leaks[0]))+".")
		if c.Verdict != hsb.Fail {
			list.Heading = "The totals do not fail, but some columns do"
		}
	}
	list.Items = append(list.Items, c.Causes...)
	if c.Verdict == hsb.Fail && len(c.Causes) == 0 {
		list.Items = append(list.Items, "The residual matches no flux term or known fault. "+
			"hsbdiag compare, against a good run, finds the cells that differ.")
	}
	return list
}
