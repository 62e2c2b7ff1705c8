package report

import (
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// headline gives the verdict as a sentence, which names the quantities that have that verdict.
func headline(c *audit.Check) string {
	var names []string
	for _, q := range c.Quantities {
		if q.Verdict == c.Verdict {
			names = append(names, q.Quantity)
		}
	}
	var subject string
	switch last := len(names) - 1; len(names) {
	case 0:
		subject = "everything is"
	case 1:
		subject = names[0] + " is"
	default:
		subject = strings.Join(names[:last], ", ") + " and " + names[last] + " are"
	}
	switch c.Verdict {
	case hsb.Pass:
		return capitalised(subject) + " conserved"
	case hsb.Fail:
		return capitalised(subject) + " not conserved"
	default:
		return "These files cannot show whether " + subject + " conserved"
	}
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

func newVerdictTile(q audit.QuantityCheck) verdictTile {
	tile := verdictTile{Name: capitalised(q.Quantity), Verdict: q.Verdict}
	j := shownJudgement(q)
	if j == nil || !j.Known() {
		tile.Lines = []string{"These files give no residual."}
		return tile
	}
	tile.Residual = shortNumber(j.Residual, 3)
	tile.Units = typeset(q.Units)
	opening := "Over the whole span of "
	if q.FirstFailure != nil {
		opening = "First fails in "
	}
	tile.Lines = []string{
		fmt.Sprintf("uncertainty %s, tolerance %s", shortNumber(j.Uncertainty, 2), shortNumber(q.Tolerance, 2)),
		opening + j.Source + ",",
		strings.TrimPrefix(describeInterval(j.Interval), j.Source+", "),
	}
	return tile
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
