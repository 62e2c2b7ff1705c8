package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Some fluxes equal another only in a run that lacks certain processes. See [Row.StandsFor].

// addStandIn adds the first term that may take the place of a missing one, and reports whether there is any.
// If the run has a process that rules one out, it says so in the gap.
func (t termFinder) addStandIn(missing *Row, gap *ocean.Gap) (bool, error) {
	for _, row := range t.In.Names.rows {
		if row.StandsFor != missing.Role {
			continue
		}
		term, _, err := t.read(row)
		if err != nil {
			return false, err
		}
		if term == nil {
			continue
		}
		if why := t.whyNoStandIn(row, term.Name); why != "" {
			gap.Why += ", and " + why
			continue
		}
		t.Series.Terms = append(t.Series.Terms, term)
		return true, t.completeStandIn(row, term, *gap)
	}
	return false, nil
}

// completeStandIn adds, for each active process that a stand-in lacks, the term of that process or else a gap.
// It takes the gap of the term that is stood in for.
func (t termFinder) completeStandIn(standIn *Row, term *ocean.Term, missing ocean.Gap) error {
	for _, process := range standIn.Lacks {
		source := t.In.Setup.Active[process]
		if source == "" {
			continue
		}
		gap := ocean.Gap{
			Term: missing.Term, Certain: true, Remedy: missing.Remedy,
			Why: fmt.Sprintf("%s stands in for %s, but lacks what %s (%s) brings",
				term.Name, missing.Term, process, source),
		}
		completes := func(row *Row) bool { return row.Completes == standIn.Role && row.Process == process }
		if at := slices.IndexFunc(t.In.Names.rows, completes); at >= 0 {
			rest, restGap, err := t.read(t.In.Names.rows[at])
			if err != nil {
				return err
			}
			if rest != nil {
				t.Series.Terms = append(t.Series.Terms, rest)
				continue
			}
			gap.Term = restGap.Term
			gap.Why += ", which is " + restGap.Term
		}
		t.Series.Gaps.Add(term.Quantity, gap)
	}
	return nil
}

// whyNoStandIn returns "" unless a variable is that of a row which the run's processes rule out.
func (t termFinder) whyNoStandIn(row *Row, name string) string {
	source := t.In.Setup.Active[row.Unless]
	if source == "" || !slices.Contains(t.In.Names.modelNames(row.Role), name) {
		return ""
	}
	return fmt.Sprintf("%s is not the ocean's input in a run with %s (%s), as it is only %s",
		name, row.Unless, source, row.Meaning)
}

// checkIsNoStandIn takes a term and the gap that it would leave. The settings may have named a mere
// stand-in as that term. If the run's processes rule that out, or add to it, the series gets a gap.
func (t termFinder) checkIsNoStandIn(term *ocean.Term, gap ocean.Gap) error {
	for _, row := range t.In.Names.rows {
		if row.StandsFor != Role(term.Role) || !slices.Contains(t.In.Names.modelNames(row.Role), term.Name) {
			continue
		}
		gap.Term = t.In.Names.modelNames(row.StandsFor)[0]
		gap.Remedy = "write the net flux, " + gap.Term
		if why := t.whyNoStandIn(row, term.Name); why != "" {
			gap.Why = why
			gap.Remedy += ", and do not name " + term.Name + " in the settings"
			t.Series.Gaps.Add(term.Quantity, gap)
		} else if row.Unless == "" {
			return t.completeStandIn(row, term, gap)
		}
	}
	return nil
}
