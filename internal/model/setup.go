package model

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// A Scheme is the model's way of stepping in time.
type Scheme string

// The schemes. The empty string means that nothing tells.
const (
	RK3      Scheme = "rk3"
	Leapfrog Scheme = "leapfrog"
)

// A fact is a value and where it came from. The first source to speak is kept,
// so sources are asked in order of authority.
type fact[T comparable] struct {
	value  T
	source string // "" while unknown
}

func (f *fact[T]) learn(value T, source string) {
	if f.source == "" {
		*f = fact[T]{value, source}
	}
}

// offer is learn for a source that says nothing by giving the zero value.
func (f *fact[T]) offer(value T, source string) {
	if value != *new(T) {
		f.learn(value, source)
	}
}

func (f *fact[T]) known() bool { return f.source != "" }

const fromSettings = "the settings"

// setup is how the model was configured.
type setup struct {
	rho0, cp, timeStep fact[float64]
	scheme             fact[Scheme]
	linear             fact[bool]
	calendar           fact[calendar.Calendar]
	jperio             fact[int]
	geothermal         fact[float64] // where it is the same everywhere [W m-2]

	processesKnown bool
	active         map[process]string // by the switch that says so
	inputs         []string           // stems of the files of initial conditions
	lastStep       int                // the highest nn_itend
	legs           map[string]leg     // by directory
}

// A leg is one job of a run.
type leg struct {
	first     int  // nn_it000
	restarted bool // ln_rstart
	fresh     bool // its log says that the budget began anew
	start     fact[calendar.Date]
}

func (o *opener) readSetup(dirs []string) error {
	s, u := &o.setup, o.settings
	s.active, s.legs = map[process]string{}, map[string]leg{}
	s.rho0.offer(u.Rho0, fromSettings)
	s.cp.offer(u.Cp, fromSettings)
	s.timeStep.offer(u.TimeStep, fromSettings)
	s.scheme.offer(Scheme(u.TimeScheme), fromSettings)
	if u.FreeSurface != "" {
		s.linear.learn(u.FreeSurface == "linear", fromSettings)
	}
	if u.Calendar != "" {
		c, err := calendar.Parse(u.Calendar)
		if err != nil {
			return fmt.Errorf("settings: %w", err)
		}
		s.calendar.learn(c, fromSettings)
	}
	for _, dir := range dirs {
		if err := o.readNamelists(dir); err != nil {
			return err
		}
		o.readLog(dir)
	}
	return s.overrideProcesses(u.Processes)
}

func (o *opener) readNamelists(dir string) error {
	first := func(names ...string) []string {
		for _, name := range names {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return []string{filepath.Join(dir, name)}
			}
		}
		return nil
	}
	files := slices.Concat(first("namelist_ref", "output.namelist.dyn"), first("namelist_cfg", "namelist"))
	if files == nil {
		return nil
	}
	n, err := namelist.Load(files...)
	if err != nil {
		return err
	}
	o.Files = append(o.Files, files...)
	if !slices.ContainsFunc([]string{"namrun", "namcfg", "namdom", "namsbc", "nambbc", "namisf"}, n.HasGroup) {
		o.warn("%s has none of NEMO's groups, and is not used", strings.Join(files, " over "))
		return nil
	}
	slices.Reverse(files)
	o.choose("namelist", "%s", strings.Join(files, " over "))
	return o.setup.learnNamelist(dir, &switches{list: n, source: files[0]})
}

// switches asks a namelist for values, and keeps the first error.
type switches struct {
	list   *namelist.Namelist
	source string
	err    error
}

func ask[T bool | int | float64](q *switches, get func(group, key string) (T, bool, error), group, key string) (T, bool) {
	value, found, err := get(group, key)
	q.err = cmp.Or(q.err, err)
	return value, found
}

// on reads a logical, or an integer for which 0 is off. An absent switch is off.
func (q *switches) on(group, key string) bool {
	if strings.HasPrefix(key, "nn_") {
		n, _ := ask(q, q.list.Int, group, key)
		return n != 0
	}
	b, _ := ask(q, q.list.Bool, group, key)
	return b
}

func (s *setup) learnNamelist(dir string, q *switches) error {
	for _, key := range []string{"rn_Dt", "rn_rdt"} {
		if dt, found := ask(q, q.list.Float, "namdom", key); found && !(dt > 0 && dt < 1e9) {
			return fmt.Errorf("%s: %s is %g; give the time step in seconds", q.source, key, dt)
		} else if found {
			s.timeStep.learn(dt, key)
		}
	}
	if linear, found := ask(q, q.list.Bool, "namdom", "ln_linssh"); found {
		s.linear.learn(linear, "ln_linssh")
	}
	if n, found := ask(q, q.list.Int, "namcfg", "jperio"); found {
		s.jperio.learn(n, "jperio in the namelist")
	}
	if n, found := ask(q, q.list.Int, "namrun", "nn_leapy"); found {
		s.learnLeapy(n)
	}
	if last, found := ask(q, q.list.Int, "namrun", "nn_itend"); found {
		s.lastStep = max(s.lastStep, last)
	}
	if first, found := ask(q, q.list.Int, "namrun", "nn_it000"); found {
		l := leg{first: first, restarted: q.on("namrun", "ln_rstart")}
		if date, found := ask(q, q.list.Int, "namrun", "nn_date0"); found && !l.restarted {
			time, _ := ask(q, q.list.Int, "namrun", "nn_time0")
			l.start.learn(calendar.Date{Year: date / 10000, Month: date / 100 % 100, Day: date % 100, Hour: time / 100, Minute: time % 100}, "nn_date0")
		}
		s.legs[dir] = l
	}

	s.learnProcesses(q)
	// Only a hint, so a fault in this group is no reason to stop.
	for _, key := range []string{"sn_tem", "sn_sal", "sn_tem_ini", "sn_sal_ini", "sn_tem_dmp", "sn_sal_dmp"} {
		for _, group := range []string{"namtsd", "namtsd_drk"} {
			if name, found, _ := q.list.Text(group, key); found && name != "" {
				s.inputs = append(s.inputs, extension.ReplaceAllString(filepath.Base(name), ""))
			}
		}
	}
	return q.err
}

func (s *setup) learnLeapy(n int) {
	if c, known := map[int]calendar.Calendar{0: calendar.NoLeap, 1: calendar.Proleptic, 30: calendar.Day360}[n]; known {
		s.calendar.learn(c, "nn_leapy")
	}
}

var inputDate = regexp.MustCompile(`_(y\d{4})?(m\d\d)?(d\d\d)?$`)

func (s *setup) isInput(d *dataset) bool {
	name := strings.TrimPrefix(d.name, nest(d))
	return slices.Contains(s.inputs, name) || slices.Contains(s.inputs, inputDate.ReplaceAllString(name, ""))
}

// logBytes is how much of ocean.output is read: NEMO describes itself first.
const logBytes = 4 << 20

func (o *opener) readLog(dir string) {
	path := filepath.Join(dir, "ocean.output")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.Open(path)
	if err != nil {
		o.warn("%v", err)
		return
	}
	defer func() { _ = f.Close() }()                    // only read from
	bytes, _ := io.ReadAll(io.LimitReader(f, logBytes)) // what was read still tells
	o.Files = append(o.Files, path)
	o.setup.learnLog(dir, string(bytes))
}

func (s *setup) learnLog(dir, log string) {
	const source = "ocean.output"
	// value returns what follows the = on the first line with a phrase.
	value := func(phrase string) string {
		_, rest, _ := strings.Cut(log, phrase)
		line, _, _ := strings.Cut(rest, "\n")
		_, rest, _ = strings.Cut(line, "=")
		return append(strings.Fields(rest), "")[0]
	}
	for phrase, f := range map[string]*fact[float64]{"volumic mass of reference": &s.rho0, "ocean specific heat": &s.cp} {
		if x, err := strconv.ParseFloat(value(phrase), 64); err == nil && x > 0 && x < 1e6 {
			f.learn(x, source)
		}
	}
	if n, err := strconv.Atoi(value(" nn_leapy ")); err == nil {
		s.learnLeapy(n)
	}
	says := func(phrase string) bool { return strings.Contains(log, phrase) }
	if says("Runge Kutta 3rd order") {
		s.scheme.learn(RK3, source)
	} else if says("Leap-Frog") || says("Asselin") {
		s.scheme.learn(Leapfrog, source)
	}
	if linear := says("linear free surface: the vertical mesh"); linear || says("Variable volume activated") {
		s.linear.learn(linear, source)
	}
	if first, err := strconv.Atoi(value(" nn_it000 ")); err == nil && says("hsb at initial state") {
		l := s.legs[dir]
		if l.first != first { // the namelist is already that of another job
			l = leg{first: first, restarted: first > 1}
		}
		l.fresh = true
		s.legs[dir] = l
	}
}

// completeSetup adds what the NetCDF files tell, and the defaults.
func (o *opener) completeSetup() {
	s := &o.setup
	for _, d := range slices.Concat(o.sets, o.beside) {
		if !d.isRestart() {
			continue
		}
		name := filepath.Base(d.path)
		if d.leapfrog {
			s.scheme.learn(Leapfrog, name+", which has an earlier time level")
		} else {
			s.scheme.learn(RK3, name+", which has no earlier time level")
		}
		if linear, tells := d.freeSurface(); tells {
			s.linear.learn(linear, "the variables of "+name)
		}
		if dt := d.numbers["rdt"]; len(dt) == 1 && dt[0] > 0 {
			s.timeStep.learn(dt[0], name)
		}
	}
	for _, d := range o.sets {
		if v := d.find(o.voc, roleTemperature); v != nil && v.clock != nil && v.clock.err == nil && v.operation != unlabelled && !s.isInput(d) {
			s.calendar.learn(v.clock.calendar, filepath.Base(d.path))
		}
	}
	s.rho0.learn(hsb.NEMO().Rho0, "NEMO's value")
	s.cp.learn(hsb.NEMO().Cp, "NEMO's value")
	o.Constants, o.Scheme, o.TimeStep = hsb.Constants{Rho0: s.rho0.value, Cp: s.cp.value}, s.scheme.value, s.timeStep.value

	if ratios := [2]float64{s.rho0.value / hsb.NEMO().Rho0, s.cp.value / hsb.NEMO().Cp}; min(ratios[0], ratios[1]) < 0.9 || max(ratios[0], ratios[1]) > 1.1 {
		o.warn("rho0 is %g kg/m3 and cp %g J/kg/K, which are not sea water's; check their units", s.rho0.value, s.cp.value)
	}
	o.LastStep = s.lastStep
	o.choose("rho0", "%.15g kg/m3 (%s)", s.rho0.value, s.rho0.source)
	o.choose("cp", "%.15g J/kg/K (%s)", s.cp.value, s.cp.source)
	if s.scheme.known() {
		o.choose("time scheme", "%s (%s)", s.scheme.value, s.scheme.source)
	}
	if s.timeStep.known() {
		o.choose("time step", "%g s (%s)", s.timeStep.value, s.timeStep.source)
	}
	if s.processesKnown {
		var on []string
		for _, p := range slices.Sorted(maps.Keys(s.active)) {
			on = append(on, fmt.Sprintf("%s (%s)", p, s.active[p]))
		}
		o.choose("processes", "%s", cmp.Or(strings.Join(on, ", "), "surface fluxes only"))
	}
}
