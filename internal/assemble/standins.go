package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Some fluxes equal another only in a run that lacks certain processes. See [Row.StandsFor].

// readStandIn returns the term that may take the place of a missing one, or nil. If the run has a process that
// rules that out, it says so in the gap.
func (t termFinder) readStandIn(missing *Row, gap *ocean.Gap) (*ocean.Term, error) {
	at := slices.IndexFunc(t.In.Names.rows, func(row *Row) bool { return row.StandsFor == missing.Role })
	if at < 0 {
		return nil, nil
	}
	row := t.In.Names.rows[at]
	term, _, err := t.read(row)
	if term == nil || err != nil {
		return nil, err
	}
	if why := t.whyNoStandIn(row, term.Name); why != "" {
		gap.Why += ", and " + why
		return nil, nil
	}
	for _, process := range row.Lacks {
		if source := t.In.Setup.Active[process]; source != "" {
			t.Series.Gaps.Add(term.Quantity, ocean.Gap{
				Term: gap.Term, Certain: true, Remedy: gap.Remedy,
				Why: fmt.Sprintf("%s stands in for %s, but lacks what %s (%s) brings",
					term.Name, gap.Term, process, source),
			})
		}
	}
	return term, nil
}

// whyNoStandIn returns "" unless a variable is that of a row which the run's processes rule out.
func (t termFinder) whyNoStandIn(row *Row, name string) string {
	source := t.In.Setup.Active[row.Unless]
	if source == "" || !slices.Contains(t.In.Names.modelNames(row.Role), name) {
		return ""
	}
	return fmt.Sprintf("%s is not the ocean's input in a run with %s (%s)", name, row.Unless, source)
}

// checkIsNoStandIn adds a gap if the settings name, as a term, a variable that the run's processes rule out.
func (t termFinder) checkIsNoStandIn(term *ocean.Term, gap ocean.Gap) {
	for _, row := range t.In.Names.rows {
		if why := t.whyNoStandIn(row, term.Name); why != "" && row.StandsFor == Role(term.Role) {
			gap.Why, gap.Remedy = why, "write the net flux, "+t.In.Names.modelNames(row.StandsFor)[0]
			t.Series.Gaps.Add(term.Quantity, gap)
		}
	}
}
