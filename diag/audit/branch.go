package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A branch is one instant on the clock of a run and on that of its control. Other times
// match if they are as long after it, whatever the two calendars.
type branch struct {
	inRun, inControl calendar.Time
	isAssumed        bool // whether nothing says when the run left the control
}

func (b branch) onControlClock(p field.Period) field.Period {
	shift := b.inControl - b.inRun
	return field.Period{Start: p.Start + shift, End: p.End + shift}
}

// findBranch matches the dates by the settings, or else by the files' attributes. With neither, it takes the
// dates to be the same. The descent is the series, its parent, and so on.
func (a *Audit) findBranch(s, control *ocean.Series, descent []*ocean.Series) (b branch, err error) {
	inControl, inRun := a.settings.BranchDates()
	if inControl == "" {
		if isSameFile(s, control) || isSameExperiment(s.Lineage, control.Lineage) {
			start := s.States[0].Period.Start
			return branch{inRun: start, inControl: start}, nil
		}
		return a.statedBranch(control, descent)
	}
	b.inControl, err = timeOfBranch(control, inControl)
	if err != nil {
		return b, err
	}
	if inRun == "" {
		b.inRun = a.startOf(s)
		return b, nil
	}
	b.inRun, err = timeOfBranch(s, inRun)
	return b, err
}

func timeOfBranch(s *ocean.Series, text string) (calendar.Time, error) {
	date, _ := calendar.ParseDate(text) // The settings have been checked.
	t, err := s.Calendar.Time(date)
	if err != nil {
		return 0, fmt.Errorf("--branch is no date of %s: %w; correct it", s.Name, err)
	}
	return t, nil
}

// startOf returns when a series' experiment began, on its own clock. That is the branch
// time that its files state, or else the earliest time of any series of its simulation.
func (a *Audit) startOf(s *ocean.Series) calendar.Time {
	start := s.States[0].Period.Start
	for _, other := range a.run.Series {
		isAlike := other.Dated && other.Calendar == s.Calendar && other.Simulation == s.Simulation
		if isAlike && other.Lineage.Experiment == s.Lineage.Experiment {
			start = min(start, other.States[0].Period.Start)
		}
	}
	if s.Lineage.InChild == nil {
		return start
	}
	stated, err := timeIn(s, s.Lineage.InChild)
	if err != nil || stated > start+31*calendar.Day {
		a.run.Warnings.Add("%s: its branch_time_in_child is no time at or before its first record, so it is taken to "+
			"begin at %s; if it did not, give both dates (--branch CONTROL-DATE=RUN-DATE)", s.Name, briefDate(s, start))
		return start
	}
	return stated
}

// timeIn reads a stated time on the clock of a series.
func timeIn(s *ocean.Series, stated *ocean.BranchTime) (calendar.Time, error) {
	units := cmp.Or(stated.Units, s.Lineage.TimeUnits)
	if !calendar.HasOrigin(units) {
		return 0, fmt.Errorf("its units, %q, name no date", units)
	}
	axis, err := calendar.ParseUnits(units, s.Calendar)
	if err != nil {
		return 0, err
	}
	return axis.Time(stated.Value)
}

// statedBranch follows the branch times from a series through its parents to the control.
func (a *Audit) statedBranch(control *ocean.Series, descent []*ocean.Series) (branch, error) {
	s := descent[0]
	var shift calendar.Time // from the clock of s to that of the parent that has been reached
	for n, child := range descent {
		parent := control
		if !isParentOf(control, child) {
			if n+1 == len(descent) {
				break
			}
			parent = descent[n+1]
		}
		if child.Lineage.InParent == nil {
			break
		}
		inParent, err := timeIn(parent, child.Lineage.InParent)
		if err != nil {
			return branch{}, fmt.Errorf("the branch time of %s in its parent cannot be read: %w; "+
				"give the control's date with --branch DATE", child.Name, err)
		}
		shift += inParent - a.startOf(child)
		if parent == control {
			start := a.startOf(s)
			return branch{inRun: start, inControl: start + shift}, nil
		}
	}
	if l := s.Lineage; l.ParentExperiment != "" && !isParentOf(control, s) {
		a.run.Warnings.Add("%s: its parent is %s, and the files do not trace that to the control %s; "+
			"check --control, and give --branch DATE", s.Name, strings.TrimSpace(l.ParentExperiment+" "+l.ParentMember),
			control.Name)
	}
	start := s.States[0].Period.Start
	same, err := control.Calendar.Time(s.Calendar.Date(start))
	if err != nil {
		return branch{}, fmt.Errorf("the control's dates cannot be its own: %w; give --branch DATE", err)
	}
	return branch{inRun: start, inControl: same, isAssumed: true}, nil
}
