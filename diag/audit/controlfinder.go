package audit

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A controlFinder chooses, among the series at the control's path, the control of each series of a run.
type controlFinder struct {
	*Audit
	control *Audit
}

// isControlExperiment recognises CMIP's names of controls, such as piControl and control-1950.
func isControlExperiment(l ocean.Lineage) bool {
	return strings.Contains(strings.ToLower(l.Experiment), "control")
}

// isSameExperiment reports whether two lineages name one member of one model's experiment.
func isSameExperiment(a, b ocean.Lineage) bool {
	return a.Experiment != "" && a.Experiment == b.Experiment && a.Model == b.Model && a.Member == b.Member
}

// mayBeSame reports whether two names are the same, or one is not known.
func mayBeSame(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }

// isParentOf reports whether a series is of the experiment that another names as its parent.
func isParentOf(parent, child *ocean.Series) bool {
	p, c := parent.Lineage, child.Lineage
	return c.ParentExperiment != "" && strings.EqualFold(p.Experiment, c.ParentExperiment) &&
		mayBeSame(p.Model, c.Model) && mayBeSame(p.Member, c.ParentMember)
}

// descent returns a series, its parent, and so on, as far as the files hold them. It stops at a control.
func (f controlFinder) descent(s *ocean.Series) []*ocean.Series {
	known, line := slices.Concat(f.control.run.Series, f.run.Series), []*ocean.Series{s}
	for !isControlExperiment(s.Lineage) {
		at := slices.IndexFunc(known, func(other *ocean.Series) bool { return isParentOf(other, s) })
		if at < 0 || slices.Contains(line, known[at]) {
			break
		}
		s = known[at]
		line = append(line, s)
	}
	return line
}

// simulationOf returns the series of the one simulation at the control's path that is the control of a series.
func (f controlFinder) simulationOf(s *ocean.Series) ([]*ocean.Series, error) {
	where := func(holds func(c *ocean.Series) bool) []*ocean.Series {
		return slices.DeleteFunc(slices.Clone(f.control.run.Series), func(c *ocean.Series) bool { return !holds(c) })
	}
	descent := f.descent(s)
	eldest := descent[len(descent)-1].Lineage
	// These are tried in order, and the first that leaves one simulation decides.
	choices := []func(c *ocean.Series) bool{
		func(*ocean.Series) bool { return true },
		func(c *ocean.Series) bool {
			return isControlExperiment(eldest) && isSameExperiment(c.Lineage, eldest)
		},
		func(c *ocean.Series) bool {
			return isControlExperiment(c.Lineage) && mayBeSame(c.Lineage.Model, s.Lineage.Model)
		},
		func(c *ocean.Series) bool { return isParentOf(c, s) },
		func(c *ocean.Series) bool { // The series is the parent of another.
			isChild := func(other *ocean.Series) bool { return isParentOf(s, other) }
			return slices.ContainsFunc(f.run.Series, isChild) && isSameFile(c, s)
		},
		func(c *ocean.Series) bool { // Nothing names the experiments, and the run holds all of them but one.
			return c.Lineage.Model == "" && !f.isOfRun(c)
		},
	}
	for _, choice := range choices {
		if chosen := where(choice); len(simulationNames(chosen)) == 1 {
			return chosen, nil
		}
	}
	return nil, fmt.Errorf("%s holds several simulations (%s), and nothing says which is its control; "+
		"give --control the files of only one", f.settings.Control,
		strings.Join(simulationNames(f.control.run.Series), ", "))
}

// isOfRun reports whether the run has any series of the simulation of a series at the control's path.
func (f controlFinder) isOfRun(c *ocean.Series) bool {
	return slices.ContainsFunc(f.control.run.Series, func(other *ocean.Series) bool {
		isOther := func(s *ocean.Series) bool { return isSameFile(s, other) }
		return other.Simulation == c.Simulation && slices.ContainsFunc(f.run.Series, isOther)
	})
}

func simulationNames(series []*ocean.Series) (names []string) {
	for _, s := range series {
		names = ocean.AppendNew(names, s.Simulation)
	}
	return names
}

// isControl reports whether a series of the run is among those that would be its control.
func (f controlFinder) isControl(s *ocean.Series) bool {
	chosen, _ := f.simulationOf(s)
	return slices.ContainsFunc(chosen, func(c *ocean.Series) bool { return isSameFile(c, s) })
}

// isSameFile reports whether two series start with one file, by whatever paths.
func isSameFile(a, b *ocean.Series) bool {
	x, y := a.States[0].Path(), b.States[0].Path()
	first, firstErr := os.Stat(x)
	second, secondErr := os.Stat(y)
	return x == y || firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// find returns the control of a series. It warns if that is not the control that the series' files name.
func (f controlFinder) find(s *ocean.Series) (*ocean.Series, error) {
	simulation, err := f.simulationOf(s)
	if err != nil {
		return nil, err
	}
	var fitting []*ocean.Series
	var refusal error
	for _, c := range simulation {
		if err := f.checkAlike(s, c); err != nil {
			refusal = cmp.Or(refusal, err)
		} else {
			fitting = append(fitting, c)
		}
	}
	if fitting == nil {
		return nil, refusal
	}
	best := slices.MaxFunc(fitting, func(a, b *ocean.Series) int { return slices.Compare(merits(a, s), merits(b, s)) })
	if l := best.Lineage; l.Model != "" && l.Experiment != "" && !isControlExperiment(l) {
		f.run.Warnings.Add("%s: its drift is taken from the experiment %s, which by its name is no control, so any "+
			"forced change in that is removed too; check --control", s.Name, l.Experiment)
	}
	return best, nil
}

// merits ranks a control for a series: by the quantities that it gives, by being
// of the same stream, by its length in years, and by being sampled alike.
func merits(control, s *ocean.Series) []int {
	count := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	quantities := 0
	for _, q := range s.Quantities {
		quantities += count(s.Has(q) && hasThroughout(control, q))
	}
	years := int(math.Round(newTimeline(control).span().Seconds() / hsb.Year))
	return []int{quantities, count(control.Name == s.Name), years, count(control.Sampling == s.Sampling)}
}

// checkAlike refuses a control of another model or on another grid, or one whose contents mean something else.
func (f controlFinder) checkAlike(s, control *ocean.Series) error {
	if !mayBeSame(s.Lineage.Model, control.Lineage.Model) {
		return fmt.Errorf("it is of the model %s, and the control %s is of %s; give the control of its own model",
			s.Lineage.Model, control.Name, control.Lineage.Model)
	}
	difference, err := f.gridDifference(s, control)
	if err != nil {
		return err
	}
	if difference != "" {
		return fmt.Errorf("the control %s is on another grid: %s; give a control on the run's grid",
			control.Name, difference)
	}
	if s.States[0].Thickness.Varies != control.States[0].Thickness.Varies {
		return fmt.Errorf("only one of it and the control %s has cells whose thickness changes, so their contents "+
			"do not drift alike; give both the same thickness or sea level", control.Name)
	}
	return nil
}

// gridDifference says how the grid of a control differs from that of a series, or returns "".
func (f controlFinder) gridDifference(s, control *ocean.Series) (string, error) {
	ours, theirs := s.Mesh, control.Mesh
	if ours.Grid != theirs.Grid {
		return fmt.Sprintf("it has %v cells, against %v", theirs.Grid, ours.Grid), nil
	}
	for k := 0; k < ours.Nz; k += domain.LevelsPerByte {
		if !slices.Equal(ours.Mask.Packed(k), theirs.Mask.Packed(k)) {
			return "its wet cells are not the same", nil
		}
	}
	a, b := control.States[0].FirstTracer().Var, s.States[0].FirstTracer().Var
	if a.Coordinates != nil && b.Coordinates != nil && a.LevelsDiffer(b) != "" {
		return a.LevelsDiffer(b), nil
	}
	here, err := f.positionsOf(ours)
	if err != nil {
		return "", err
	}
	there, err := f.control.positionsOf(theirs)
	if err != nil {
		return "", err
	}
	const areaShare, degrees = 1e-3, 1e-2 // Rounding, or another radius of the Earth, makes less of a difference.
	for c, wet := range ours.Surface.Packed(0) {
		where := func() string { return fmt.Sprintf("column i=%d, j=%d", c%ours.Nx+1, c/ours.Nx+1) }
		switch {
		case wet == 0:
		case math.Abs(theirs.Area.Data[c]-ours.Area.Data[c]) > areaShare*ours.Area.Data[c]:
			return fmt.Sprintf("its %s has %.6g m2, against %.6g", where(), theirs.Area.Data[c], ours.Area.Data[c]), nil
		case here.Known() && there.Known() && (math.Abs(there.Lat.Data[c]-here.Lat.Data[c]) > degrees ||
			math.Abs(math.Remainder(there.Lon.Data[c]-here.Lon.Data[c], 360)) > degrees):
			return "its " + where() + " lies elsewhere", nil
		}
	}
	return "", nil
}
