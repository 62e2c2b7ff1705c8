package mitgcm

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// switches lists the parameters that turn a process on. Each is off by default.
var switches = []struct{ parameter, process string }{
	{"useRealFreshWaterFlux", realFreshWater},
	{"linFSConserveTr", surfaceCorrection},
	{"useOBCS", openBoundaries},
	{"useRBCS", damping},
	{"useSHELFICE", iceShelf},
	{"useICEFRONT", iceShelf},
	{"useFRAZIL", freezing},
	{"allowFreezing", freezing},
	{"useSHAP_FILT", filters},
	{"useZONAL_FILT", filters},
	{"useBBL", boundaryLayer},
	{"useDOWN_SLOPE", boundaryLayer},
	{"useOffLine", frozenTracers},
	{"deepAtmosphere", otherCells},
}

// outsideVerdict words what some packages add to a run, which is not checked.
var outsideVerdict = []struct{ parameter, what string }{
	{"useSEAICE", "the sea ice"}, {"useThSIce", "the sea ice"}, {"usePTRACERS", "the passive tracers"},
}

// jobsOf returns the parameters of each folder that has whole ones.
func jobsOf(in *assemble.Input) (jobs []*parameters, err error) {
	for _, folder := range in.ParameterFolders(holdsParameters) {
		p, err := readParameters(folder)
		if err != nil {
			return nil, err
		}
		if p.isWhole() {
			jobs = append(jobs, p)
		} else {
			in.Warn("%s has neither a complete file named data nor a complete standard output, "+
				"so its parameters are not used; restore one of them", folder)
		}
	}
	return jobs, nil
}

func readSetup(in *assemble.Input) error {
	jobs, err := jobsOf(in)
	if err != nil {
		return err
	}
	s := in.Setup
	for _, p := range jobs {
		in.Run.Files = append(in.Run.Files, p.paths...)
		if relation := cmp.Or(p.text("data", "buoyancyRelation"), "OCEANIC"); relation != "OCEANIC" {
			return fmt.Errorf("%s: buoyancyRelation is %s, but hsbdiag reads only an ocean in z coordinates (OCEANIC)",
				p.sourceOf("buoyancyRelation"), relation)
		}
		rho0 := p.number("rhoConst", p.number("rhoNil", defaultConstants.Rho0))
		cp := p.number("HeatCapacity_Cp", defaultConstants.Cp)
		learnProcesses(s, p)
		if err := cmp.Or(p.err,
			assemble.LearnConstant(&s.Rho0, "rhoConst", rho0, p.sourceOf("rhoConst")),
			assemble.LearnConstant(&s.Cp, "HeatCapacity_Cp", cp, p.sourceOf("HeatCapacity_Cp")),
		); err != nil {
			return err
		}
		for _, part := range outsideVerdict {
			note := part.what + " (" + part.parameter + "), of which MITgcm's files are not read"
			if p.isOn(part.parameter, false) {
				in.Run.NotChecked = ocean.AppendNew(in.Run.NotChecked, note)
			}
		}
	}
	return nil
}

// clockStep returns the time from one step to the next [s], or 0 if no parameter gives it.
func (p *parameters) clockStep() float64 {
	step := cmp.Or(p.number("deltaT", 0), p.number("deltaTtracer", 0), p.number("deltaTMom", 0))
	return cmp.Or(p.number("deltaTClock", 0), step)
}

func learnProcesses(s *assemble.Setup, p *parameters) {
	// A run has a data.pkg, though it may be empty. Without that, any package may have been on.
	s.ProcessesKnown = p.logPath != "" || p.files["data.pkg"].HasGroup("PACKAGES")
	turnOn := func(process, source string, isOn bool) {
		if isOn {
			s.Active[process] = source
		}
	}
	for _, sw := range switches {
		turnOn(sw.process, sw.parameter, p.isOn(sw.parameter, false))
	}
	turnOn(geothermal, geothermalFlux, p.text("data", geothermalFlux) != "")
	turnOn(innerWater, "selectAddFluid", p.number("selectAddFluid", 0) != 0)
	turnOn(otherCells, "selectSigmaCoord", p.number("selectSigmaCoord", 0) != 0)
	turnOn(otherCells, "rhoRefFile", p.text("data", "rhoRefFile") != "")
	turnOn(panels, "usingCurvilinearGrid", p.isOn("usingCurvilinearGrid", false))
	turnOn(frozenTracers, "tempStepping", !p.isOn("tempStepping", true))
	turnOn(frozenTracers, "saltStepping", !p.isOn("saltStepping", true))
	turnOn(heatExtrapolation, "tempAdvScheme", extrapolates(p, "tempAdvScheme"))
	turnOn(saltExtrapolation, "saltAdvScheme", extrapolates(p, "saltAdvScheme"))

	step := p.clockStep()
	if step > 0 {
		s.TimeStep.Learn(step, "deltaTClock")
	}
	tracerStep := cmp.Or(p.number("deltaTtracer", 0), p.number("deltaT", 0), step)
	_, variesByLevel := lookUp(p, "data", "dTtracerLev(1)", (*namelist.Namelist).Float)
	turnOn(acceleration, "deltaTtracer or dTtracerLev", tracerStep != step || variesByLevel)
	learnFreeSurface(s, p, turnOn)
}

// extrapolates reports whether a scheme of advection is stepped by Adams-Bashforth, as are the centred
// ones and the third-order upwind one.
func extrapolates(p *parameters, scheme string) bool {
	return slices.Contains([]float64{2, 3, 4}, p.number(scheme, 2))
}

func learnFreeSurface(s *assemble.Setup, p *parameters, turnOn func(process, source string, isOn bool)) {
	isLinear, stretches := p.number("nonlinFreeSurf", 0) == 0, p.number("select_rStar", 0) != 0
	s.Linear.Learn(isLinear || !stretches, "nonlinFreeSurf and select_rStar")
	turnOn(movingTop, "select_rStar = 0", !isLinear && !stretches)

	// Only with both of these does the sea level that is written move in step with the tracers.
	isInStep := p.isOn("staggerTimeStep", false) && p.number("implicDiv2DFlow", 1) == 1
	const source = "staggerTimeStep or implicDiv2DFlow"
	turnOn(unstaggered, source, !isInStep)
	turnOn(laggingCells, source, !isInStep && !isLinear)
	turnOn(laggingWater, source, !isInStep && s.Active[realFreshWater] != "")

	surfaceStep := cmp.Or(p.number("deltaTFreeSurf", 0), p.number("deltaTMom", 0), p.clockStep())
	levelMatters := !isLinear || s.Active[realFreshWater] != ""
	turnOn(acceleration, "deltaTFreeSurf", surfaceStep != p.clockStep() && levelMatters)
	turnOn(unstaggered, "deltaTFreeSurf", surfaceStep != p.clockStep())
}
