package assemble

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// settleRepeats goes through the rows that repeat others (see [Row.Repeats]), so that no flux is added twice.
// It returns the roles that are to be left out, and those that are needed because they stand for others.
func (t termFinder) settleRepeats() (leftOut, standIns []Role, err error) {
	for _, total := range t.In.Names.rows {
		if total.Repeats == nil {
			continue
		}
		switch useTotal, err := t.prefersTotal(total); {
		case err != nil:
			return nil, nil, err
		case useTotal:
			leftOut = append(leftOut, total.Repeats...)
			if t.neededProcesses(total.Repeats) != nil {
				standIns = append(standIns, total.Role)
			}
		case !t.isNeeded(total):
			leftOut = append(leftOut, total.Role)
		}
	}
	return leftOut, standIns, nil
}

func (t termFinder) isNeeded(row *Row) bool {
	return row.Process == "" || t.In.Setup.Active[row.Process] != ""
}

// neededProcesses returns the active processes that make some terms.
func (t termFinder) neededProcesses(roles []Role) (processes []string) {
	for _, role := range roles {
		if row := t.In.Names.byRole[role]; t.isNeeded(row) {
			processes = ocean.AppendNew(processes, row.Process)
		}
	}
	return processes
}

// prefersTotal reports whether a total is in the files, and is to be used in place of the terms that it repeats.
// That is so if the run is known to need the total itself, or if none of the terms that matter is there.
func (t termFinder) prefersTotal(total *Row) (bool, error) {
	someAreNeeded := t.neededProcesses(total.Repeats) != nil
	for _, role := range total.Repeats {
		part := t.In.Names.byRole[role]
		if t.isNeeded(total) || someAreNeeded && !t.isNeeded(part) {
			continue
		}
		if records, err := t.recordsOfTerm(part); records != nil || err != nil {
			return false, err
		}
	}
	term, _, err := t.read(total)
	return term != nil, err
}

// markStandIn makes the term of a total one that the run needs. If it stands for several
// processes, nothing shows that it holds them all.
func (t termFinder) markStandIn(total *Row) {
	isTotal := func(term *ocean.Term) bool { return term.Role == string(total.Role) }
	term := t.Series.Terms[slices.IndexFunc(t.Series.Terms, isTotal)]
	term.Off = false
	if processes := t.neededProcesses(total.Repeats); len(processes) > 1 && !t.isNeeded(total) {
		t.Series.Gaps.Add(term.Quantity, ocean.Gap{
			Term: term.Name,
			Why:  fmt.Sprintf("%s may not hold both %s and %s", term.Name, processes[0], processes[1]),
			Remedy: fmt.Sprintf("write the term of each, or confirm in the settings that it holds both "+
				"(processes: {%s: true})", total.Process),
		})
	}
}
