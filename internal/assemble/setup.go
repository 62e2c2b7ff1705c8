package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/internal/sys/suggest"
)

// A Fact is a value and where it came from. The first source that gives a value is
// believed, so sources are asked in order of authority.
type Fact[T comparable] struct {
	Value  T
	Source string // "" while the value is not known
}

// Learn sets the fact, unless it is known already.
func (f *Fact[T]) Learn(value T, source string) {
	if !f.Known() {
		*f = Fact[T]{value, source}
	}
}

// learnSetting is Learn for a setting, whose zero value says nothing.
func (f *Fact[T]) learnSetting(value T) {
	var unset T
	if value != unset {
		f.Learn(value, FromSettings)
	}
}

// Known reports whether any source has given a value.
func (f Fact[T]) Known() bool { return f.Source != "" }

// FromSettings is the source of what the user has said.
const FromSettings = "the settings"

// A Setup is how the model was configured for a run.
type Setup struct {
	Rho0     Fact[float64] // [kg m-3]
	Cp       Fact[float64] // [J kg-1 K-1]
	TimeStep Fact[float64] // [s]
	Scheme   Fact[ocean.Scheme]
	Linear   Fact[bool] // whether the free surface is linear
	Calendar Fact[calendar.Calendar]

	// Grid is the size of the whole ocean, as far as it is known. A size that is not known is 0.
	Grid domain.Grid

	// ProcessesKnown says whether anything has said which processes are on.
	ProcessesKnown bool
	// Active holds the processes that are on, each with the switch that says so.
	Active map[string]string
	// Uniform holds the terms that are the same everywhere and always, in their usual units.
	Uniform map[Role]Fact[float64]

	// Signs holds the sign of each variable whose convention is [BySetup], if it is known.
	Signs map[string]Sign

	// TracerUnits holds the units in which the model steps each passive tracer, and so writes it to its restarts.
	TracerUnits map[string]string

	LastStep   int            // the highest step that any job was to run to
	Jobs       map[string]Job // by directory
	InputFiles []string       // the stems of files that the model read, and did not write
	// Switches holds any further values that the model's own steps need, under names of its own.
	Switches map[string]Fact[int]
}

// NewSetup returns a setup of which nothing is known.
func NewSetup() *Setup {
	return &Setup{
		Active: map[string]string{}, Uniform: map[Role]Fact[float64]{},
		Signs: map[string]Sign{}, Jobs: map[string]Job{}, Switches: map[string]Fact[int]{},
		TracerUnits: map[string]string{},
	}
}

// LearnConstant is [Fact.Learn] for a constant of which the run can have only one value, whatever its jobs.
func LearnConstant(f *Fact[float64], name string, value float64, source string) error {
	switch {
	case !(value > 0 && value < 1e6):
		return fmt.Errorf("%s: %s is %g, which is not a possible value; correct it", source, name, value)
	case f.Known() && f.Source != FromSettings && f.Value != value:
		return fmt.Errorf("%s: %s is %g, but %s has %g; give the folder of one run",
			source, name, value, f.Source, f.Value)
	}
	f.Learn(value, source)
	return nil
}

// A Job is one leg of a run.
type Job struct {
	FirstStep int
	Restarted bool                // whether it started from a restart
	NewBudget bool                // whether the model's own budget is known to have begun anew with it
	Start     Fact[calendar.Date] // the time before its first step
}

// readSetup asks the settings, and then the model.
func readSetup(in *Input) error {
	settings := in.Settings
	s := NewSetup()
	in.Setup = s
	s.Rho0.learnSetting(settings.Rho0)
	s.Cp.learnSetting(settings.Cp)
	s.TimeStep.learnSetting(settings.TimeStep)
	s.Scheme.learnSetting(ocean.Scheme(settings.TimeScheme))
	if settings.FreeSurface != "" {
		s.Linear.Learn(settings.FreeSurface == "linear", FromSettings)
	}
	if settings.Calendar != "" {
		c, err := calendar.Parse(settings.Calendar)
		if err != nil {
			return fmt.Errorf("settings: %w", err)
		}
		s.Calendar.Learn(c, FromSettings)
	}
	if in.Model.Setup != nil {
		if err := in.Model.Setup(in); err != nil {
			return err
		}
	}
	return s.overrideProcesses(settings.Processes, in.Model.Processes)
}

// overrideProcesses applies the settings. To name any process there is to say that
// the others are as the model's files have them, or else off.
func (s *Setup) overrideProcesses(settings map[string]bool, processes []Process) error {
	var known []string
	for _, p := range processes {
		known = append(known, p.Name)
	}
	s.ProcessesKnown = s.ProcessesKnown || settings != nil
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		switch {
		case !slices.Contains(known, name):
			return fmt.Errorf("settings: processes: there is no process %q; %s", name, suggest.Among(name, known))
		case settings[name]:
			s.Active[name] = FromSettings
		default:
			delete(s.Active, name)
		}
	}
	return nil
}

// byDefault is the source of a constant that nothing of the run gives.
func byDefault(in *Input) string { return in.Model.Advice.DefaultConstant }

// completeSetup fills in the model's defaults, and records the setup in the run.
func completeSetup(in *Input) {
	s, run, defaults := in.Setup, in.Run, in.Model.Constants
	s.Rho0.Learn(defaults.Rho0, byDefault(in))
	s.Cp.Learn(defaults.Cp, byDefault(in))
	isUnlikely := func(ratio float64) bool { return ratio < 0.9 || ratio > 1.1 }
	if isUnlikely(s.Rho0.Value/defaults.Rho0) || isUnlikely(s.Cp.Value/defaults.Cp) {
		in.Warn("rho0 is %g kg/m3 and cp %g J/kg/K, which are not sea water's; "+
			"check their units, or give them with --rho0 and --cp", s.Rho0.Value, s.Cp.Value)
	}

	run.Constants = hsb.Constants{Rho0: s.Rho0.Value, Cp: s.Cp.Value}
	run.Scheme = s.Scheme.Value
	run.RoundValuesAreExact = in.Settings.RoundValues == "exact"
	run.LastStep = s.LastStep
	run.Processes = s.Active
	for _, job := range s.Jobs {
		run.JobStarts = append(run.JobStarts, job.FirstStep-1)
	}

	run.Choices.Add("rho0", "%.15g kg/m3 (%s)", s.Rho0.Value, s.Rho0.Source)
	run.Choices.Add("cp", "%.15g J/kg/K (%s)", s.Cp.Value, s.Cp.Source)
	if s.Scheme.Known() {
		run.Choices.Add("time scheme", "%s (%s)", s.Scheme.Value, s.Scheme.Source)
	}
	if s.TimeStep.Known() {
		run.Choices.Add("time step", "%g s (%s)", s.TimeStep.Value, s.TimeStep.Source)
	}
	if s.ProcessesKnown || len(s.Active) > 0 {
		run.Choices.Add("processes", "%s", s.describeProcesses())
	}
}

func (s *Setup) describeProcesses() string {
	var active []string
	for _, name := range slices.Sorted(maps.Keys(s.Active)) {
		active = append(active, fmt.Sprintf("%s (%s)", name, s.Active[name]))
	}
	if !s.ProcessesKnown {
		active = append(active, "and perhaps others")
	}
	return cmp.Or(strings.Join(active, ", "), "surface fluxes only")
}

// OpenGaps lists, for each quantity, the active processes that neither the model's output nor its own budget counts.
func OpenGaps(in *Input) ocean.Gaps { return processGaps(in, false) }

// OutputGaps lists, for each quantity, the active processes that only the model's own budget counts.
func OutputGaps(in *Input) ocean.Gaps { return processGaps(in, true) }

func processGaps(in *Input, onlyOutput bool) ocean.Gaps {
	gaps := ocean.NewGaps(in.Run.Quantities)
	for _, p := range in.Model.Processes {
		if in.Setup.Active[p.Name] == "" || p.OnlyOutput != onlyOutput {
			continue
		}
		for _, quantity := range p.Opens {
			gaps.Add(in.Run.Quantities.Named(quantity), gapOfProcess(in, p))
		}
	}
	return gaps
}

// gapOfProcess returns the gap that an active process leaves.
func gapOfProcess(in *Input, p Process) ocean.Gap {
	effect := cmp.Or(p.Effect, "for which "+in.Model.Advice.Model+" writes no budget term")
	gap := ocean.Gap{
		Term: p.Name, Certain: true, Open: !p.OnlyOutput, Lateral: p.Lateral,
		Why:    fmt.Sprintf("the run has %s (%s), %s", p.Name, in.Setup.Active[p.Name], effect),
		Remedy: "test conservation in a run without it",
	}
	if p.Lateral {
		gap.Remedy = "check judges the interior from the lateral transports; if the files lack those, " +
			in.Model.Advice.WriteTransports
	}
	if p.OnlyOutput {
		gap.Remedy = "check restarts that were written with the model's own budget on"
	}
	return gap
}
