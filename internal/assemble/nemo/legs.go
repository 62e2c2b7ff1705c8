package nemo

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// timeStepVaries is the key of a switch that is known if the jobs of a run differ in their time step.
const timeStepVaries = "time step varies"

// A leg is what the texts of one directory say of the job that ran there.
type leg struct {
	dir       string
	namelists *namelistReader
	versions  versionSet // none if the texts do not say
	setup     *assemble.Setup
}

// readLegs reads the namelists and the log of each directory, and adds what they say to the setup.
func readLegs(in *assemble.Input) error {
	var legs []leg
	var versions versionSet
	for _, dir := range in.Dirs {
		n, err := openNamelists(in, dir, in.Nest)
		if err != nil {
			return err
		}
		for _, warning := range n.warnings {
			in.Warn("%s", warning)
		}
		in.Run.Files = append(in.Run.Files, n.paths...)
		n.log = readLog(in, dir)
		l := leg{dir: dir, namelists: n, versions: n.log.versions()}
		if n.list != nil {
			in.Run.Choices.Add("namelist", "%s", n.path)
			l.versions = l.versions.narrowed(n.versions())
		}
		n.is36 = l.versions == v36
		if l.versions != allVersions {
			versions |= l.versions
		}
		legs = append(legs, l)
	}
	versions = cmp.Or(narrowByFiles(in, versions), allVersions)
	in.Setup.Switches[possibleVersions] = assemble.Fact[int]{Value: int(versions), Source: "the run's files"}

	for n := range legs {
		if err := legs[n].read(in, versions); err != nil {
			return err
		}
	}
	warnOfLegsWithoutNamelist(in, legs)
	return mergeLegs(in, legs)
}

// warnOfLegsWithoutNamelist warns of output that has no namelist beside it, where other output has.
func warnOfLegsWithoutNamelist(in *assemble.Input, legs []leg) {
	hasOutput := map[string]bool{}
	for _, d := range in.Sets {
		if in.HasTracer(d) {
			hasOutput[filepath.Dir(d.Path)] = true
		}
	}
	known := slices.IndexFunc(legs, func(l leg) bool { return hasOutput[l.dir] && l.setup.ProcessesKnown })
	unknown := slices.IndexFunc(legs, func(l leg) bool { return hasOutput[l.dir] && !l.setup.ProcessesKnown })
	if known >= 0 && unknown >= 0 {
		in.Warn("no namelist tells the processes of the job in %s, so they are taken to be as in %s; "+
			"if they differ, put that job's namelists beside its files", legs[unknown].dir, legs[known].dir)
	}
}

func (l *leg) read(in *assemble.Input, versions versionSet) error {
	n, s := l.namelists, assemble.NewSetup()
	l.setup = s
	// From NEMO 4.2, a nest takes its steps from its parent, whatever its namelist says. Its log has the true ones.
	if dt := n.log.timeStep(); dt > 0 && in.Nest != "" {
		s.TimeStep.Learn(dt, in.Nest+logName)
	}
	n.learnDomain(s)
	n.learnJob(s, l.dir)
	n.learnProcesses(s, versions)
	n.learnInputFiles(s)
	n.log.addToSetup(s, l.dir)
	s.ProcessesKnown = n.isWhole
	return n.err
}

// mergeLegs makes a setup that holds for all the jobs of a run. A process is active if any job has it on.
func mergeLegs(in *assemble.Input, legs []leg) error {
	s := in.Setup
	err := cmp.Or(
		mergeFact(&s.Linear, legs, func(s *assemble.Setup) assemble.Fact[bool] { return s.Linear }, "free-surface"),
		mergeFact(&s.Rho0, legs, func(s *assemble.Setup) assemble.Fact[float64] { return s.Rho0 }, "rho0"),
		mergeFact(&s.Cp, legs, func(s *assemble.Setup) assemble.Fact[float64] { return s.Cp }, "cp"),
	)
	for _, l := range legs {
		s.ProcessesKnown = s.ProcessesKnown || l.setup.ProcessesKnown
		s.LastStep = max(s.LastStep, l.setup.LastStep)
		s.InputFiles = append(s.InputFiles, l.setup.InputFiles...)
		maps.Copy(s.Active, l.setup.Active)
		maps.Copy(s.Jobs, l.setup.Jobs)
		s.Calendar.Learn(l.setup.Calendar.Value, l.setup.Calendar.Source)
		if jperio := l.setup.Switches[periodicity]; jperio.Known() && !s.Switches[periodicity].Known() {
			s.Switches[periodicity] = jperio
		}
		mergeStepping(s, l.setup)
	}
	mergeGeothermal(s, legs)
	return err
}

// mergeFact learns a value that all the jobs must share, unless the settings give it under some key.
func mergeFact[T comparable](
	fact *assemble.Fact[T], legs []leg, of func(*assemble.Setup) assemble.Fact[T], key string,
) error {
	if fact.Known() {
		return nil
	}
	var firstDir string
	for _, l := range legs {
		switch own := of(l.setup); {
		case !fact.Known():
			*fact, firstDir = own, l.dir
		case own.Known() && own.Value != fact.Value:
			return fmt.Errorf("the jobs in %s and %s differ in their %s (by %s and %s), so they are not one run; "+
				"give the directories of one run, or give one value for all in the settings (%s: ...)",
				firstDir, l.dir, key, fact.Source, own.Source, key)
		}
	}
	return nil
}

// mergeStepping keeps the scheme and the time step that leave the snapshots most in doubt.
func mergeStepping(s, leg *assemble.Setup) {
	s.Scheme.Learn(leg.Scheme.Value, leg.Scheme.Source)
	if leg.Scheme.Value == ocean.Leapfrog && s.Scheme.Source != assemble.FromSettings {
		s.Scheme = leg.Scheme
	}
	dt := leg.TimeStep
	s.TimeStep.Learn(dt.Value, dt.Source)
	if !dt.Known() || dt.Value == s.TimeStep.Value || s.TimeStep.Source == assemble.FromSettings {
		return
	}
	s.Switches[timeStepVaries] = assemble.Fact[int]{Value: 1, Source: dt.Source}
	s.TimeStep = assemble.Fact[float64]{Value: max(dt.Value, s.TimeStep.Value), Source: "the longest of the jobs"}
}

// mergeGeothermal keeps a constant geothermal flux only if every job that tells its processes has that one.
func mergeGeothermal(s *assemble.Setup, legs []leg) {
	var fluxes []assemble.Fact[float64]
	for _, l := range legs {
		if l.setup.ProcessesKnown {
			fluxes = append(fluxes, l.setup.Uniform[geothermalHeat])
		}
	}
	fluxes = slices.Compact(fluxes)
	if len(fluxes) == 1 && fluxes[0].Known() {
		s.Uniform[geothermalHeat] = fluxes[0]
	}
}
