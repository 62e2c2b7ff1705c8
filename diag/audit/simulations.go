package audit

import (
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// bySimulation groups some series by their simulation, in the order in which those first come.
// The intervals that pass in one simulation say nothing of another's.
func bySimulation(all []*judgedSeries) (groups [][]*judgedSeries) {
	for _, s := range all {
		at := slices.IndexFunc(groups, func(group []*judgedSeries) bool { return group[0].Simulation == s.Simulation })
		if at < 0 {
			at = len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], s)
	}
	return groups
}

// concludeWorst gives the verdict on one quantity in the first simulation that has the worst, and its series.
func concludeWorst(all []*judgedSeries) (worst QuantityCheck, series []*judgedSeries) {
	for n, group := range bySimulation(all) {
		c := conclude(group)
		if n == 0 || worst.Verdict.Worse(c.Verdict) != worst.Verdict {
			worst, series = c, group
		}
	}
	return worst, series
}

// unjudgedSimulations names those of several simulations in which no series decides anything.
func unjudgedSimulations(all []*summedSeries, checks []SeriesCheck) (notes []string) {
	isDecided := func(j *Judgement) bool { return j.Verdict != hsb.Undecided }
	judged := map[string]bool{"": true} // The only simulation has no name.
	for n, s := range all {
		if slices.ContainsFunc(slices.Concat(checks[n].Intervals, checks[n].Spans), isDecided) {
			judged[s.Simulation] = true
		}
	}
	for _, s := range all {
		if !judged[s.Simulation] {
			notes = ocean.AppendNew(notes, fmt.Sprintf("the simulation %s, where no interval is decided", s.Simulation))
		}
	}
	return notes
}

// constantsSpread bounds how far one model's rho0 cp may be from another's, as a share.
const constantsSpread = 0.08

// couldBeTheConstants reports whether a residual is no more than default constants may make of the inputs.
func (s *judgedSeries) couldBeTheConstants(j *Judgement) bool {
	return s.DefaultConstants != nil && math.Abs(j.Residual) <= j.Uncertainty+float64(constantsSpread*math.Abs(j.Input))
}
