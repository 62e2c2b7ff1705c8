package nemo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/store/netcdf"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// namelistsIn returns the reference namelist of a directory and then its configuration, as far as it has them.
func namelistsIn(dir string) (paths []string) {
	for _, choices := range [][]string{{"namelist_ref", "output.namelist.dyn"}, {"namelist_cfg", "namelist"}} {
		for _, name := range choices {
			path := filepath.Join(dir, name)
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

func readNamelists(in *assemble.Input, dir string) error {
	paths := namelistsIn(dir)
	if paths == nil {
		return nil
	}
	list, err := namelist.Load(paths...)
	if err != nil {
		return err
	}
	in.Run.Files = append(in.Run.Files, paths...)
	if !slices.ContainsFunc([]string{"namrun", "namcfg", "namdom", "namsbc", "nambbc", "namisf"}, list.HasGroup) {
		in.Warn("%s has none of NEMO's groups, and is not used", strings.Join(paths, " over "))
		return nil
	}
	slices.Reverse(paths)
	in.Run.Choices.Add("namelist", "%s", strings.Join(paths, " over "))

	n := &namelistReader{list: list, path: paths[0]}
	n.learnDomain(in.Setup)
	n.learnJob(in.Setup, dir)
	n.learnProcesses(in.Setup)
	n.learnInputFiles(in.Setup)
	return n.err
}

// A namelistReader asks a namelist for values, and keeps the first error.
type namelistReader struct {
	list *namelist.Namelist
	path string
	err  error
}

func (n *namelistReader) keep(err error) { n.err = cmp.Or(n.err, err) }

func (n *namelistReader) integer(group, key string) (int, bool) {
	value, found, err := n.list.Int(group, key)
	n.keep(err)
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

// isOn reads a logical, or an integer for which 0 is off. A switch that is absent is off.
func (n *namelistReader) isOn(group, key string) bool {
	if strings.HasPrefix(key, "nn_") {
		value, _ := n.integer(group, key)
		return value != 0
	}
	value, _ := n.logical(group, key)
	return value
}

// periodicity is the key of jperio among a setup's switches.
const periodicity = "jperio"

func (n *namelistReader) learnDomain(s *assemble.Setup) {
	for _, key := range []string{"rn_Dt", "rn_rdt"} {
		switch dt, found := n.real("namdom", key); {
		case !found:
		case dt > 0 && dt < 1e9:
			s.TimeStep.Learn(dt, key)
		default:
			n.keep(fmt.Errorf("%s: %s is %g; give the time step in seconds", n.path, key, dt))
		}
	}
	if linear, found := n.logical("namdom", "ln_linssh"); found {
		s.Linear.Learn(linear, "ln_linssh")
	}
	if jperio, found := n.integer("namcfg", "jperio"); found && !s.Switches[periodicity].Known() {
		s.Switches[periodicity] = assemble.Fact[int]{Value: jperio, Source: "jperio in the namelist"}
	}
}

func (n *namelistReader) learnJob(s *assemble.Setup, dir string) {
	if leapy, found := n.integer("namrun", "nn_leapy"); found {
		learnCalendar(s, leapy)
	}
	if last, found := n.integer("namrun", "nn_itend"); found {
		s.LastStep = max(s.LastStep, last)
	}
	first, found := n.integer("namrun", "nn_it000")
	if !found {
		return
	}
	job := assemble.Job{FirstStep: first, Restarted: n.isOn("namrun", "ln_rstart")}
	// A job that restarts may take its date from the restart instead.
	if yyyymmdd, found := n.integer("namrun", "nn_date0"); found && !job.Restarted {
		hhmm, _ := n.integer("namrun", "nn_time0")
		start := dateOf(yyyymmdd)
		start.Hour, start.Minute = hhmm/100, hhmm%100
		job.Start.Learn(start, "nn_date0")
	}
	s.Jobs[dir] = job
}

// learnInputFiles only gives a hint, so a fault in these groups is no reason to stop.
func (n *namelistReader) learnInputFiles(s *assemble.Setup) {
	for _, key := range []string{"sn_tem", "sn_sal", "sn_tem_ini", "sn_sal_ini", "sn_tem_dmp", "sn_sal_dmp"} {
		for _, group := range []string{"namtsd", "namtsd_drk"} {
			if name, found, _ := n.list.Text(group, key); found && name != "" {
				s.InputFiles = append(s.InputFiles, netcdf.Format().Stem(filepath.Base(name)))
			}
		}
	}
}
