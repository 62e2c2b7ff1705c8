package nemo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/namelist"
)

type namelistKey struct{ group, key string }

// A namelistReader asks the namelists of one job for values, and keeps the first error.
type namelistReader struct {
	in       *assemble.Input
	files    []*namelist.Namelist // each on its own, the one that overrides first
	list     *namelist.Namelist   // all together, or nil if there are none
	paths    []string             // in the order in which they are laid over each other
	path     string               // how a message names them
	warnings []string             // of the files that are not used
	// isWhole says that a switch which the files do not have is as in NEMO's reference namelist.
	isWhole bool

	log  logText // for the switches that the namelists do not have
	is36 bool    // whether the texts show NEMO 3.6
	err  error
}

func (n *namelistReader) keep(err error) { n.err = cmp.Or(n.err, err) }

func (n *namelistReader) has(k namelistKey) bool { return slices.Contains(n.list.Keys(k.group), k.key) }

func (n *namelistReader) integer(group, key string) (int, bool) {
	value, found, err := n.list.Int(group, key)
	n.keep(err)
	return value, found
}

// hint reads an integer that no budget needs, so that a fault in it is no reason to stop.
func (n *namelistReader) hint(group, key string) (int, bool) {
	value, found, err := n.list.Int(group, key)
	if err != nil {
		n.in.Warn("%s is not used: %v", key, err)
	}
	return value, found
}

func (n *namelistReader) real(group, key string) (float64, bool) {
	value, found, err := n.list.Float(group, key)
	n.keep(err)
	return value, found
}

func (n *namelistReader) logical(group, key string) (value, found bool) {
	value, found, err := n.list.Bool(group, key)
	n.keep(err)
	return value, found
}

// firstComponent reads the text that a derived type starts with. People give the type as a
// list, whereas Fortran writes each component under its own name.
func (n *namelistReader) firstComponent(k namelistKey, component string) (text string, found bool, err error) {
	for _, file := range n.files {
		for _, key := range []string{k.key + "%" + component, k.key} {
			if text, found, err := file.Text(k.group, key); found || err != nil {
				return text, found, err
			}
		}
	}
	return "", false, nil
}

// switchValue returns the value of a switch, for a [condition].
func (n *namelistReader) switchValue(k namelistKey) (value int, found bool) {
	isOn := false
	switch {
	case k == coupledRunoff:
		text, given, err := n.firstComponent(k, "cldes")
		n.keep(err)
		isOn, found = text == "coupled", given
	case strings.HasPrefix(k.key, "ln_"):
		isOn, found = n.logical(k.group, k.key)
	default:
		value, found = n.integer(k.group, k.key)
	}
	if !found {
		value, found = n.log.switchValue(k)
	}
	if isOn {
		return 1, true
	}
	if usual, isOnByDefault := onIn36[k]; isOnByDefault && !found && n.is36 && n.isWhole {
		return usual, true
	}
	return value, found
}

// periodicity is the key of jperio among a setup's switches.
const periodicity = "jperio"

var timeStepKeys = []string{"rn_Dt", "rn_rdt"}

func isTimeStep(seconds float64) bool { return seconds > 0 && seconds < 1e9 }

func (n *namelistReader) learnDomain(s *assemble.Setup) {
	for _, key := range timeStepKeys {
		switch dt, found := n.real("namdom", key); {
		case !found:
		case isTimeStep(dt):
			s.TimeStep.Learn(dt, key)
		default:
			n.keep(fmt.Errorf("%s: %s is %g; give the time step in seconds", n.path, key, dt))
		}
	}
	if linear, found := n.logical("namdom", "ln_linssh"); found {
		s.Linear.Learn(linear, "ln_linssh")
	}
	if jperio, found := n.integer("namcfg", "jperio"); found {
		s.Switches[periodicity] = assemble.Fact[int]{Value: jperio, Source: "jperio in the namelist"}
	}
}

func (n *namelistReader) learnJob(s *assemble.Setup, dir string) {
	if leapy, found := n.integer("namrun", "nn_leapy"); found {
		learnCalendar(s, leapy)
	}
	if last, found := n.hint("namrun", "nn_itend"); found {
		s.LastStep = last
	}
	first, found := n.integer("namrun", "nn_it000")
	if !found {
		return
	}
	restarted, _ := n.logical("namrun", "ln_rstart")
	job := assemble.Job{FirstStep: first, Restarted: restarted}
	// A job that restarts may take its date from the restart instead.
	if yyyymmdd, found := n.hint("namrun", "nn_date0"); found && !job.Restarted {
		hhmm, _, err := n.list.Int("namrun", "nn_time0")
		start := dateOf(yyyymmdd)
		start.Hour, start.Minute = hhmm/100, hhmm%100
		if err == nil {
			job.Start.Learn(start, "nn_date0")
		}
	}
	s.Jobs[dir] = job
}
