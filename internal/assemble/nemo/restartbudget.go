package nemo

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The variables of NEMO's own budget. A linear free surface has further ones.
var (
	budgetScalars       = []string{"frc_v", "frc_t", "frc_s"}
	budgetFields        = []string{"ssh_ini", "e3t_ini", "hc_loc_ini", "sc_loc_ini"}
	linearBudgetScalars = []string{"frc_wn_t", "frc_wn_s"}
	linearBudgetFields  = []string{"ssh_hc_loc_ini", "ssh_sc_loc_ini"}
)

// budgetInputs names the scalars that hold each quantity's input, and what is carried through z = 0.
var budgetInputs = []struct{ quantity, input, advected string }{
	{ocean.Heat, "frc_t", "frc_wn_t"},
	{ocean.Salt, "frc_s", "frc_wn_s"},
	{ocean.Volume, "frc_v", ""},
}

// With ln_mppdelay, NEMO 5 keeps the global sums of the last step in a list, and adds them a step later.
const (
	delayedSums    = "DELAY_re8_ocebg"
	numDelayedSums = 17
)

func hasDelayedSums(d *assemble.Dataset) bool {
	return d.Lists[delayedSums] != nil && !d.Marks[hasDropInBudget]
}

// delayedParts says which of those sums belong to each scalar.
var delayedParts = map[string][]int{
	"frc_v": {0}, "frc_t": {1, 3, 5, 6, 7}, "frc_s": {2, 4}, "frc_wn_t": {8}, "frc_wn_s": {9},
}

// budgetVariables returns the names that the budget needs with the series' free surface.
func (r *restartReader) budgetVariables() (scalars, fields []string) {
	if r.series.Linear {
		return slices.Concat(budgetScalars, linearBudgetScalars), slices.Concat(budgetFields, linearBudgetFields)
	}
	return budgetScalars, budgetFields
}

// absentFrom returns those of the budget's variables that a restart lacks.
func (r *restartReader) absentFrom(d *assemble.Dataset) []string {
	isThere := func(name string) bool { return d.Lists[name] != nil || fieldOf(d, name).Present() }
	return slices.DeleteFunc(slices.Concat(r.budgetVariables()), isThere)
}

// addBudget gives a state its budget, unless its restart was written with the budget off.
func (r *restartReader) addBudget(state *ocean.State, checker *assemble.MeshChecker) error {
	d := r.setOf[state]
	scalars, fields := r.budgetVariables()
	if absent := r.absentFrom(d); len(absent) > 0 {
		if len(absent) < len(scalars)+len(fields) {
			r.in.Warn("%s: a file that lacks %s has no budget of NEMO's own; use the restarts as the model wrote them",
				r.series.Name, strings.Join(absent, ", "))
		}
		return nil
	}

	stepSeconds, err := r.stepSecondsOf(d)
	if err != nil {
		return err
	}
	totals, err := r.readTotals(d, scalars, stepSeconds)
	if err != nil {
		return err
	}
	budget := &ocean.Budget{
		Initial: r.initialState(d), Inputs: make([]ocean.BudgetInput, len(r.series.Quantities)),
		StepSeconds: stepSeconds,
	}
	for _, names := range budgetInputs {
		budget.Inputs[r.series.Quantities.Named(names.quantity).Index] = ocean.BudgetInput{
			Name:     names.input,
			Amount:   mpp.DoubleDouble{Hi: totals[names.input]},
			Advected: mpp.DoubleDouble{Hi: totals[names.advected]},
		}
	}
	if err := r.findBudgetStart(budget, d, state.Step); err != nil {
		return err
	}
	state.Budget = budget
	return checker.Check(append(budget.Initial.Fields(), budget.Initial.Mask, budget.Initial.Area)...)
}

func (r *restartReader) initialState(d *assemble.Dataset) *ocean.State {
	initial := &ocean.State{
		Tracers: r.heatAndSalt(d, "hc_loc_ini", "sc_loc_ini"), Weighted: true,
		Thickness: ocean.Thickness{Cells: fieldOf(d, "e3t_ini")}, SSH: fieldOf(d, "ssh_ini"),
		Mask: fieldOf(d, "tmask_ini"), Area: fieldOf(d, "surf_ini"),
	}
	if r.series.Linear {
		initial.SurfaceTracers = r.heatAndSalt(d, "ssh_hc_loc_ini", "ssh_sc_loc_ini")
	}
	return initial
}

// stepSecondsOf believes the settings, then the restart, and then the rest of the setup.
func (r *restartReader) stepSecondsOf(d *assemble.Dataset) (float64, error) {
	stored, err := scalarOf(d, "rdt")
	if seconds := cmp.Or(r.in.Settings.TimeStep, stored, r.in.Setup.TimeStep.Value); seconds > 0 {
		return seconds, nil
	}
	return 0, cmp.Or(err, missingFromRestart(d, "rdt"))
}

// readTotals returns the scalars of the budget by name, with any delayed sums added as NEMO would add them.
func (r *restartReader) readTotals(
	d *assemble.Dataset, scalars []string, stepSeconds float64,
) (map[string]float64, error) {
	delayed := d.Lists[delayedSums]
	switch {
	case !hasDelayedSums(d):
		delayed = make([]float64, numDelayedSums)
	case len(delayed) != numDelayedSums || slices.ContainsFunc(delayed, func(x float64) bool { return !isSound(x) }):
		return nil, fmt.Errorf("%s: variable %s is not the %d sums that NEMO 5.0 delays, so frc_* cannot be brought "+
			"up to date; run with ln_mppdelay off", d.Path, delayedSums, numDelayedSums)
	}
	totals := map[string]float64{}
	for _, name := range scalars {
		total, err := scalarOf(d, name)
		if err != nil {
			return nil, err
		}
		var rate float64
		for _, part := range delayedParts[name] {
			rate += delayed[part]
		}
		totals[name] = total + float64(rate*stepSeconds)
	}
	return totals, nil
}

// findBudgetStart goes by the settings, or by the job's namelist and log. A restart does not say when its budget began.
func (r *restartReader) findBudgetStart(budget *ocean.Budget, d *assemble.Dataset, step int) error {
	job, known := r.in.Setup.Jobs[filepath.Dir(d.Path)]
	switch given := r.in.Settings.BudgetStart; {
	case given != nil && *given >= step:
		return fmt.Errorf("%s is from step %d, but the settings have its budget start at step %d; correct budget-start",
			d.Label(), step, *given)
	case given != nil:
		budget.Earliest, budget.Latest = *given, *given
	case !known || job.FirstStep < 1 || step < job.FirstStep:
		budget.Assumed = true
	case job.NewBudget || !job.Restarted:
		budget.Earliest, budget.Latest = job.FirstStep-1, job.FirstStep-1
	default:
		budget.Latest = job.FirstStep - 1
	}
	return nil
}

// gapOfNoBudget says what the restarts lack, when none has the whole of a budget.
func (r *restartReader) gapOfNoBudget() ocean.Gap {
	const withFluxes = "give two restarts and the mean fluxes between them, or "
	for _, state := range r.series.States {
		if absent := r.absentFrom(r.setOf[state]); !slices.Contains(absent, budgetScalars[0]) {
			return ocean.Gap{
				Term: absent[0], Certain: true,
				Why:    "the restarts have " + budgetScalars[0] + ", but lack " + strings.Join(absent, ", "),
				Remedy: withFluxes + "use the restarts with all the variables that NEMO wrote",
			}
		}
	}
	return ocean.Gap{
		Term: "frc_*", Certain: true, Why: "the restarts have no frc_v, frc_t and frc_s",
		Remedy: withFluxes + "turn NEMO's budget on: ln_diahsb = .true. or, from 5.0, request any bg* field",
	}
}

func (r *restartReader) findGaps() {
	series := r.series
	series.Gaps = assemble.OpenGaps(r.in)
	if !slices.ContainsFunc(series.States, func(s *ocean.State) bool { return s.Budget != nil }) {
		for _, q := range series.Quantities.Of(ocean.Own) {
			series.Gaps.Add(q, r.gapOfNoBudget())
		}
		return
	}
	series.Choices.Add("inputs", "frc_v, frc_t and frc_s, against the initial state in *_ini")
	isDelayed := func(s *ocean.State) bool { return s.Budget != nil && hasDelayedSums(r.setOf[s]) }
	if slices.ContainsFunc(series.States, isDelayed) {
		series.Choices.Add("delayed sums", "with ln_mppdelay, frc_* and NEMO's own bg* output lack the last step, "+
			"so that step is added from %s", delayedSums)
	}

	showsLeapfrog := r.in.Settings.TimeScheme == "" && r.setOf[series.States[0]].Marks[hasEarlierTimeLevel]
	isNEMOsOwn := func(s *ocean.State) bool { return s.Budget != nil && !r.setOf[s].Marks[hasDropInBudget] }
	isLinearRK3 := series.Linear && r.in.Scheme() == ocean.RK3 && !showsLeapfrog
	if !isLinearRK3 || !slices.ContainsFunc(series.States, isNEMOsOwn) {
		return
	}
	const fault = "with RK3 and a linear free surface, NEMO 5.0 leaves the non-solar heat flux and the salt flux " +
		"out of frc_t and frc_s"
	r.in.Warn("%s: %s. The bg* values repeat that fault, and no heat or salt residual is given; "+
		"to get those, write snapshots and mean fluxes with XIOS", series.Name, fault)
	for _, names := range budgetInputs {
		if q := series.Quantities.Named(names.quantity); q.Tracer != nil {
			series.Gaps.Add(q, ocean.Gap{
				Term: names.input, Certain: true, Why: fault, Remedy: "write snapshots and mean fluxes with XIOS",
			})
		}
	}
}
