package model

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// freeSurface reports whether a restart is from a run with a linear free
// surface, if its variables tell.
func (d *dataset) freeSurface() (linear, tells bool) {
	if d.numbers["frc_wn_t"] != nil || d.vars["ssh_hc_loc_ini"] != nil {
		return true, true
	}
	return false, d.numbers["frc_t"] != nil || d.vars["e3t_n"] != nil && d.vars["tmask"] == nil || d.vars["fse3t_n"] != nil
}

// number returns a scalar of the dataset.
func (d *dataset) number(name string) (float64, error) {
	n := d.numbers[name]
	if len(n) != 1 {
		return 0, d.lacks(name)
	}
	if !(math.Abs(n[0]) < 1e30) {
		return 0, fmt.Errorf("%s: variable %s is %g; the model may have blown up, or not finished the file", d.path, name, n[0])
	}
	return n[0], nil
}

func (d *dataset) lacks(name string) error {
	return fmt.Errorf("%s: variable %s is missing; use the restart as the model wrote it, once it has finished, or leave the restarts out with --from", d.label(), name)
}

// A restartTime is a restart's own account of when it was written.
type restartTime struct {
	step    int
	day     calendar.Date // in which the last step fell
	seconds calendar.Time // into that day
	elapsed float64       // [days]
}

func (d *dataset) restartTime() (t restartTime, err error) {
	kt, ktErr := d.number("kt")
	date, dateErr := d.number("ndastp")
	elapsed, elapsedErr := d.number("adatrj")
	if err := cmp.Or(ktErr, dateErr, elapsedErr); err != nil {
		return t, err
	}
	if kt < 0 || kt > 1e12 || date < 0 || date > 1e10 || math.Abs(elapsed) > 1e9 {
		return t, fmt.Errorf("%s: variables kt, ndastp and adatrj (%g, %g, %g) are no time; restore the file", d.path, kt, date, elapsed)
	}
	start, _ := d.number("ntime") // hhmm; midnight before NEMO 4
	ymd, hhmm := int(date), int(start)
	seconds := (int(math.Round(elapsed*86400)) + hhmm/100*3600 + hhmm%100*60) % 86400
	if seconds <= 0 {
		seconds += 86400
	}
	return restartTime{int(kt), calendar.Date{Year: ymd / 10000, Month: ymd / 100 % 100, Day: ymd % 100}, calendar.Time(seconds) * calendar.Second, elapsed}, nil
}

func (t restartTime) in(c calendar.Calendar) (calendar.Time, error) {
	midnight, err := c.Time(t.day)
	return midnight + t.seconds, err
}

// restartCalendar returns the run's calendar or, failing that, the first of
// NEMO's three that agrees with the dates and the days between them.
func (o *opener) restartCalendar(times []restartTime) calendar.Calendar {
	if o.setup.calendar.known() {
		return o.setup.calendar.value
	}
	dates := map[string]bool{}
	var fitting []calendar.Calendar
	for _, c := range []calendar.Calendar{calendar.NoLeap, calendar.Proleptic, calendar.Day360} {
		first, _ := times[0].in(c)
		var text strings.Builder
		if !slices.ContainsFunc(times, func(t restartTime) bool {
			at, err := t.in(c)
			text.WriteString(c.Date(at).String())
			return err != nil || math.Abs((at-first).Seconds()/86400-(t.elapsed-times[0].elapsed)) > 0.5
		}) {
			fitting, dates[text.String()] = append(fitting, c), true
		}
	}
	chosen := append(fitting, calendar.Proleptic)[0]
	if len(dates) != 1 {
		o.warn("nothing gives the calendar of the restarts, so their dates take it to be %v; add the namelist, or set it (calendar: 360_day)", chosen)
	}
	return chosen
}

func (o *opener) restartSeries(st *stream, _ streams) (*Series, error) {
	s := &Series{Name: st.source, Sampling: Restart, Dated: true, StepSeconds: o.TimeStep}
	times := make([]restartTime, len(st.sets))
	for n, d := range st.sets {
		var err error
		if times[n], err = d.restartTime(); d.err != nil || err != nil {
			return nil, cmp.Or(d.err, err)
		}
		s.Files = append(s.Files, d.paths...)
	}
	s.Calendar = o.restartCalendar(times)

	sets := map[*State]*dataset{}
	for n, d := range st.sets {
		at, err := times[n].in(s.Calendar)
		if err != nil {
			return nil, fmt.Errorf("%s: variable ndastp: %w; set the right one (calendar: 360_day)", d.path, err)
		}
		for _, name := range []string{"tn", "sn"} {
			if v := d.vars[name]; v == nil || v.records == 0 || !v.deep() {
				return nil, d.lacks(name)
			}
		}
		field := func(names ...string) Field { return lookUp([]*dataset{d}, names...).field(0) }
		state := &State{
			Period: Period{at, at}, Step: times[n].step,
			Temperature: field("tn"), Salinity: field("sn"), SSH: field("sshn"), Mask: field("tmask"),
			Thickness: Thickness{cells: field("e3t_n", "fse3t_n"), varies: true},
		}
		s.States, sets[state] = append(s.States, state), d
	}
	slices.SortStableFunc(s.States, func(a, b *State) int { return cmp.Or(comparePeriods(a.Period, b.Period), cmp.Compare(a.Step, b.Step)) })

	first := sets[s.States[0]]
	var err error
	if s.Mesh, err = o.meshFor(st, first, s.States[0], s.States[0]); err != nil {
		return nil, err
	}
	o.chooseRestartSurface(s, first)
	fits := fitter{mesh: s.Mesh, seen: map[*variable]bool{}}
	var storedName string // of the thickness in earlier restarts
	for _, state := range s.States {
		d := sets[state]
		if linear, tells := d.freeSurface(); tells && linear != s.Linear && o.settings.FreeSurface == "" {
			return nil, fmt.Errorf("%s and %s differ in their free surface, so they are not from one run; name the files of one", first.label(), d.label())
		}
		// NEMO adds a restart's variables one by one, so a valid file may be half written.
		if storedName != "" && !state.Thickness.cells.Present() {
			return nil, d.lacks(storedName)
		} else if state.Thickness.cells.Present() {
			storedName = state.Thickness.cells.Name()
		}
		if !state.SSH.Present() && (s.Linear || !state.Thickness.cells.Present() || d.numbers["frc_t"] != nil) {
			return nil, d.lacks("sshn")
		}
		if err := fits.check(append(state.Fields(), state.Mask)...); err != nil {
			return nil, err
		}
		if err := o.completeThickness(s, state); err != nil {
			return nil, err
		}
		if state.Budget, err = o.readBudget(s, d, state.Step); err != nil {
			return nil, err
		}
		if b := state.Budget; b != nil {
			if err := fits.check(append(b.Initial.Fields(), b.Initial.Mask, b.Initial.Area)...); err != nil {
				return nil, err
			}
		}
	}
	s.describeThickness()
	o.findRestartGaps(s, first)
	return s, o.checkSameOcean(s.Mesh, first)
}

func (o *opener) chooseRestartSurface(s *Series, d *dataset) {
	var linear fact[bool]
	if o.settings.FreeSurface != "" {
		linear = o.setup.linear
	}
	if value, tells := d.freeSurface(); tells {
		linear.learn(value, "the restart's variables")
	}
	if o.setup.linear.known() {
		linear.learn(o.setup.linear.value, o.setup.linear.source)
	}
	if s.Mesh.hasHalos() && d.leapfrog && d.vars["e3t_n"] == nil {
		linear.learn(true, "NEMO 3.6 and 4.0 would otherwise store e3t_n")
	}
	o.settleSurface(s, linear, true)
}

// settleSurface records the kind of free surface, warning if it had to be
// assumed and that matters.
func (o *opener) settleSurface(s *Series, linear fact[bool], matters bool) {
	if !linear.known() && matters {
		o.warn("%s: nothing says whether the free surface is linear, so the cells are taken to follow the sea level; "+
			"if the run used linssh, add its ocean.output or set it (free-surface: linear)", s.Name)
	}
	linear.learn(false, "assumed")
	s.Linear = linear.value
	s.choose("free surface", "%s (%s)", map[bool]string{true: "linear", false: "nonlinear"}[s.Linear], linear.source)
}

// completeThickness gives a state that stores no thickness the mesh's.
func (o *opener) completeThickness(s *Series, state *State) error {
	if state.Thickness.cells.Present() {
		return nil
	}
	m := s.Mesh
	if state.Thickness = m.rest; m.restErr != nil || s.Linear || !state.SSH.Present() || !m.nemo {
		return m.restErr
	}
	state.Thickness.stretch, state.Thickness.varies = true, true
	return o.measureDepth(m)
}

func (s *Series) describeThickness() {
	switch t := s.States[0].Thickness; {
	case t.stretch:
		s.choose("thickness", "rebuilt from %s, as %s x (1 + ssh/depth)", s.States[0].SSH.Name(), s.Mesh.restName)
	case t.varies:
		s.choose("thickness", "stored, in %s", t.cells.Name())
	default:
		s.choose("thickness", "fixed: %s", s.Mesh.restName)
	}
}

// pendingSums says which of the sums that NEMO 5 delays belong to which input.
var pendingSums = map[string][]int{"frc_v": {0}, "frc_t": {1, 3, 5, 6, 7}, "frc_s": {2, 4}, "frc_wn_t": {8}, "frc_wn_s": {9}}

const numPendingSums = 17

// readBudget returns nil for a restart that was written with the budget off.
func (o *opener) readBudget(s *Series, d *dataset, step int) (*Budget, error) {
	scalars, arrays := []string{"frc_v", "frc_t", "frc_s"}, []string{"ssh_ini", "e3t_ini", "hc_loc_ini", "sc_loc_ini"}
	if s.Linear {
		scalars, arrays = append(scalars, "frc_wn_t", "frc_wn_s"), append(arrays, "ssh_hc_loc_ini", "ssh_sc_loc_ini")
	}
	field := func(name string) Field { return lookUp([]*dataset{d}, name).field(0) }
	absent := slices.DeleteFunc(slices.Concat(scalars, arrays), func(name string) bool { return d.numbers[name] != nil || field(name).Present() })
	if len(absent) > 0 {
		if len(absent) < len(scalars)+len(arrays) {
			o.warn("%s: a file that lacks %s gives contents but no drift", s.Name, strings.Join(absent, ", "))
		}
		return nil, nil
	}

	b := &Budget{StepSeconds: o.settings.TimeStep}
	if b.StepSeconds == 0 {
		dt, err := d.number("rdt")
		if b.StepSeconds = cmp.Or(dt, o.TimeStep); !(b.StepSeconds > 0) {
			return nil, cmp.Or(err, d.lacks("rdt"))
		}
	}
	pending := d.numbers["DELAY_re8_ocebg"]
	if pending != nil {
		if len(pending) != numPendingSums || slices.ContainsFunc(pending, func(x float64) bool { return !(math.Abs(x) < 1e30) }) {
			return nil, fmt.Errorf("%s: variable DELAY_re8_ocebg is not the %d sums that NEMO 5.0 delays, so frc_* cannot be brought up to date; "+
				"run with ln_mppdelay off", d.path, numPendingSums)
		}
		o.warn("%s: NEMO delayed its global sums (ln_mppdelay), so its own bg* output and the restarts' frc_* are one step late; "+
			"the pending step has been added here", s.Name)
	}
	inputs := map[string]mpp.DoubleDouble{}
	for _, name := range scalars {
		total, err := d.number(name)
		if err != nil {
			return nil, err
		}
		var rate float64
		for _, n := range pendingSums[name] {
			if pending != nil {
				rate += pending[n]
			}
		}
		inputs[name] = mpp.DoubleDouble{Hi: total + float64(rate*b.StepSeconds)} // as NEMO would
	}
	b.Inputs = hsb.Inputs{Volume: inputs["frc_v"], Heat: inputs["frc_t"], Salt: inputs["frc_s"], AdvectedHeat: inputs["frc_wn_t"], AdvectedSalt: inputs["frc_wn_s"]}
	b.Initial = &State{
		Temperature: field("hc_loc_ini"), Salinity: field("sc_loc_ini"), Weighted: true,
		Thickness: Thickness{cells: field("e3t_ini")}, SSH: field("ssh_ini"),
		Mask: field("tmask_ini"), Area: field("surf_ini"),
	}
	if s.Linear {
		b.Initial.SurfaceHeat, b.Initial.SurfaceSalt = field("ssh_hc_loc_ini"), field("ssh_sc_loc_ini")
	}
	return b, o.findBudgetStart(b, d, step)
}

// findBudgetStart goes by the job's namelist and log: a restart does not say
// when its budget began.
func (o *opener) findBudgetStart(b *Budget, d *dataset, step int) error {
	switch l, known := o.setup.legs[filepath.Dir(d.path)]; {
	case o.settings.BudgetStart != nil:
		if b.Earliest, b.Latest = *o.settings.BudgetStart, *o.settings.BudgetStart; b.Latest >= step {
			return fmt.Errorf("%s is from step %d, but the settings have its budget start at step %d; correct budget-start", d.label(), step, b.Latest)
		}
	case !known || l.first < 1 || step < l.first:
		b.Assumed = true
	case l.fresh || !l.restarted:
		b.Earliest, b.Latest = l.first-1, l.first-1
	default:
		b.Latest = l.first - 1
	}
	return nil
}

func (o *opener) findRestartGaps(s *Series, d *dataset) {
	with := slices.IndexFunc(s.States, func(st *State) bool { return st.Budget != nil })
	for q := range NumQuantities {
		s.Gaps[q] = o.setup.openings(q)
		if with < 0 {
			s.Gaps[q] = append(s.Gaps[q], Gap{
				Term: "frc_*", Certain: true, Why: "the restarts have no frc_v, frc_t and frc_s",
				Remedy: "turn NEMO's budget on: ln_diahsb = .true. or, from 5.0, request any bg* field",
			})
		}
	}
	if with < 0 {
		return
	}
	s.choose("inputs", "frc_v, frc_t and frc_s, against the initial state in *_ini")
	scheme := o.Scheme
	if scheme == "" || o.settings.TimeScheme == "" && d.leapfrog {
		scheme = Leapfrog
	}
	if s.Linear && scheme == RK3 {
		const fault = "with RK3 and a linear free surface, NEMO 5.0 leaves the non-solar heat flux and the salt flux out of frc_t and frc_s"
		o.warn("%s: %s. The bg* values repeat that fault, and no heat or salt residual is given", s.Name, fault)
		for q, term := range map[Quantity]string{Heat: "frc_t", Salt: "frc_s"} {
			s.Gaps[q] = append(s.Gaps[q], Gap{Term: term, Certain: true, Why: fault, Remedy: "write snapshots and mean fluxes with XIOS"})
		}
	}
}
