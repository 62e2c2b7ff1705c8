package nemo

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// The names of NEMO's processes, which are also their keys in the settings.
const (
	runoff         = "runoff"
	runoffSalt     = "runoff-salt"
	geothermal     = "geothermal"
	cavityMelt     = "cavity-melt"
	shelfMelt      = "shelf-melt"
	iceShelf       = "ice-shelf" // both kinds of melt, up to NEMO 4.0
	openBoundaries = "open-boundaries"
	damping        = "damping"
	assimilation   = "assimilation"
)

var processes = []assemble.Process{
	{Name: runoff},
	{Name: runoffSalt},
	{Name: geothermal},
	{Name: cavityMelt},
	{Name: shelfMelt},
	{Name: iceShelf},
	{Name: openBoundaries, Opens: []string{ocean.Heat, ocean.Salt, ocean.Volume}, Lateral: true},
	{Name: damping, Opens: []string{ocean.Heat, ocean.Salt}},
	{Name: assimilation, Opens: []string{ocean.Heat, ocean.Salt, ocean.Volume}},
}

// meltProcesses are those of ice shelves.
var meltProcesses = []string{cavityMelt, shelfMelt, iceShelf}

// oldIceShelfSwitch turns ice shelves on in NEMO 3.6.
const oldIceShelfSwitch = "nn_isf"

type namelistKey struct{ group, key string }

// processSwitches lists the switches that, if they are all on, turn a process on.
var processSwitches = []struct {
	process string
	all     []namelistKey
}{
	{runoff, []namelistKey{{"namsbc", "ln_rnf"}}},
	{runoffSalt, []namelistKey{{"namsbc", "ln_rnf"}, {"namsbc_rnf", "ln_rnf_sal"}}},
	{geothermal, []namelistKey{{"nambbc", "ln_trabbc"}}},
	{cavityMelt, []namelistKey{{"namisf", "ln_isf"}, {"namisf", "ln_isfcav_mlt"}}},
	{shelfMelt, []namelistKey{{"namisf", "ln_isf"}, {"namisf", "ln_isfpar_mlt"}}},
	{iceShelf, []namelistKey{{"namsbc", "ln_isf"}}},
	{iceShelf, []namelistKey{{"namsbc", oldIceShelfSwitch}}},
	{openBoundaries, []namelistKey{{"nambdy", "ln_bdy"}}},
	{damping, []namelistKey{{"namtra_dmp", "ln_tradmp"}}},
	{assimilation, []namelistKey{{"nam_asminc", "ln_asmiau"}}},
}

// learnProcesses takes a process as active if any job has it on.
func (n *namelistReader) learnProcesses(s *assemble.Setup) {
	s.ProcessesKnown = true
	isOff := func(k namelistKey) bool { return !n.isOn(k.group, k.key) }
	for _, switches := range processSwitches {
		if !slices.ContainsFunc(switches.all, isOff) {
			s.Active[switches.process] = switches.all[len(switches.all)-1].key
		}
	}
	if !n.isOn("nambbc", "ln_trabbc") {
		return
	}
	const none, constant = 0, 1 // values of nn_geoflx
	switch kind, found := n.integer("nambbc", "nn_geoflx"); {
	case found && kind == none:
		delete(s.Active, geothermal)
	case kind == constant:
		if flux, found := n.real("nambbc", "rn_geoflx_cst"); found && !s.Uniform[geothermalHeat].Known() {
			s.Uniform[geothermalHeat] = assemble.Fact[float64]{Value: flux, Source: "rn_geoflx_cst"}
		}
	}
}
