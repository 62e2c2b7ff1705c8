package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// A process is something in a model that adds to its budget.
type process string

const (
	runoff     process = "runoff"
	runoffSalt process = "runoff-salt"
	geothermal process = "geothermal"
	cavityMelt process = "cavity-melt"
	shelfMelt  process = "shelf-melt"
	iceShelf   process = "ice-shelf" // both kinds, up to NEMO 4.0
	dilution   process = "dilution"  // follows from the free surface, not from a switch
)

// OpenBoundaries is the term of the gap that open boundaries leave.
const OpenBoundaries = "open-boundaries"

type switchName struct{ group, key string }

// processSwitches lists the switches that, all together, turn a process on.
var processSwitches = []struct {
	process process
	all     []switchName
	opens   []Quantity // budgets for which the process has no term
}{
	{runoff, []switchName{{"namsbc", "ln_rnf"}}, nil},
	{runoffSalt, []switchName{{"namsbc", "ln_rnf"}, {"namsbc_rnf", "ln_rnf_sal"}}, nil},
	{geothermal, []switchName{{"nambbc", "ln_trabbc"}}, nil},
	{cavityMelt, []switchName{{"namisf", "ln_isf"}, {"namisf", "ln_isfcav_mlt"}}, nil},
	{shelfMelt, []switchName{{"namisf", "ln_isf"}, {"namisf", "ln_isfpar_mlt"}}, nil},
	{iceShelf, []switchName{{"namsbc", "ln_isf"}}, nil},
	{iceShelf, []switchName{{"namsbc", "nn_isf"}}, nil},
	{OpenBoundaries, []switchName{{"nambdy", "ln_bdy"}}, []Quantity{Heat, Salt, Volume}},
	{"damping", []switchName{{"namtra_dmp", "ln_tradmp"}}, []Quantity{Heat, Salt}},
	{"assimilation", []switchName{{"nam_asminc", "ln_asmiau"}}, []Quantity{Heat, Salt, Volume}},
}

// learnProcesses takes a process as active if any leg has it on.
func (s *setup) learnProcesses(q *switches) {
	s.processesKnown = true
	for _, p := range processSwitches {
		if !slices.ContainsFunc(p.all, func(n switchName) bool { return !q.on(n.group, n.key) }) {
			s.active[p.process] = p.all[len(p.all)-1].key
		}
	}
	if !q.on("nambbc", "ln_trabbc") {
		return
	}
	switch kind, found := ask(q, q.list.Int, "nambbc", "nn_geoflx"); {
	case found && kind == 0:
		delete(s.active, geothermal)
	case kind == 1:
		if flux, found := ask(q, q.list.Float, "nambbc", "rn_geoflx_cst"); found {
			s.geothermal.learn(flux, "rn_geoflx_cst")
		}
	}
}

// overrideProcesses applies the settings. To name any process there is to say
// that those not named are as the namelist has them, or else off.
func (s *setup) overrideProcesses(settings map[string]bool) error {
	var known []string
	for _, p := range processSwitches {
		known = append(known, string(p.process))
	}
	s.processesKnown = s.processesKnown || settings != nil
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("settings: processes: there is no process %q; %s", name, suggest.Among(name, slices.Compact(known)))
		}
		if delete(s.active, process(name)); settings[name] {
			s.active[process(name)] = fromSettings
		}
	}
	return nil
}

// openings lists the active processes that leave a quantity's budget open.
func (s *setup) openings(q Quantity) (gaps []Gap) {
	for _, p := range processSwitches {
		if why := s.active[p.process]; why != "" && slices.Contains(p.opens, q) {
			gaps = append(gaps, Gap{
				Term: string(p.process), Certain: true, Open: true,
				Why:    fmt.Sprintf("the run has %s (%s), for which NEMO writes no budget term", p.process, why),
				Remedy: "test conservation in a run without it",
			})
		}
	}
	return gaps
}

func (o *opener) warnOfOpenBudget() {
	for _, gap := range o.setup.openings(Heat) {
		o.warn("the budget is open: %s, so drifts (bg*) include what it brings and no residual is given", gap.Why)
	}
}
