package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// simulationName tells a stream's simulation from others among the files, or is "" if nothing names it.
func (s *Stream) simulationName() string {
	id := s.Identity
	id.Grid = "" // One simulation may be stored on several grids.
	return cmp.Or(id.String(), s.Experiment)
}

// An experiment is the series whose files have one name.
type experiment struct {
	name       string
	isDeclared bool // whether the name is an archive's, and not one that a user may change for each leg
	series     []*ocean.Series
	span       field.Period
}

// canBeLegsOfOneRun reports whether two experiments are at different times, and only their users have named them.
func (e *experiment) canBeLegsOfOneRun(other *experiment) bool {
	isWithin := func(a, b field.Period) bool { return a.Start > b.Start && a.End < b.End }
	return !e.isDeclared && !other.isDeclared && e.span != other.span && e.span.Overlap(other.span) == 0 &&
		!isWithin(e.span, other.span) && !isWithin(other.span, e.span)
}

// tellSimulationsApart sets the Simulation of each series, which is that of the stream at the same place in a list.
// A series that nothing names belongs to the first.
func tellSimulationsApart(run *ocean.Run, streams []*Stream) {
	var experiments []*experiment
	for n, s := range run.Series {
		name := streams[n].simulationName()
		if name == "" || s.Nest != run.Series[0].Nest {
			continue
		}
		span := field.Period{Start: s.States[0].Period.Start, End: s.States[len(s.States)-1].Period.End}
		at := slices.IndexFunc(experiments, func(e *experiment) bool { return e.name == name })
		if at < 0 {
			at = len(experiments)
			isDeclared := streams[n].Identity != Identity{}
			experiments = append(experiments, &experiment{name: name, isDeclared: isDeclared, span: span})
		}
		e := experiments[at]
		e.series = append(e.series, s)
		e.span = field.Period{Start: min(e.span.Start, span.Start), End: max(e.span.End, span.End)}
	}

	var simulations [][]*experiment
	for _, e := range experiments {
		at := slices.IndexFunc(simulations, func(legs []*experiment) bool {
			return !slices.ContainsFunc(legs, func(leg *experiment) bool { return !leg.canBeLegsOfOneRun(e) })
		})
		if at < 0 {
			at = len(simulations)
			simulations = append(simulations, nil)
		}
		simulations[at] = append(simulations[at], e)
	}
	if len(simulations) < 2 {
		return
	}
	for _, s := range run.Series {
		s.Simulation = simulations[0][0].name
	}
	var names []string
	for _, legs := range simulations {
		names = append(names, legs[0].name)
		for _, leg := range legs {
			for _, s := range leg.series {
				s.Simulation = legs[0].name
			}
		}
	}
	run.Warnings.Add("the files hold %d simulations (%s), which are kept apart; "+
		"the verdict is the worst of their verdicts. To read only one, name it with --from",
		len(names), strings.Join(names, ", "))
}

// noteOtherSimulations names the simulations of which the settings choose no series.
func noteOtherSimulations(run *ocean.Run, all, chosen []*Stream) {
	for _, s := range all {
		name := s.simulationName()
		isOfIt := func(other *Stream) bool { return other.simulationName() == name }
		note := fmt.Sprintf("the simulation %s, which --from leaves out", name)
		isNamed := name != "" && chosen[0].simulationName() != "" && s.Sets[0].Nest == chosen[0].Sets[0].Nest
		if isNamed && !slices.ContainsFunc(chosen, isOfIt) {
			run.NotChecked = ocean.AppendNew(run.NotChecked, note)
		}
	}
}
