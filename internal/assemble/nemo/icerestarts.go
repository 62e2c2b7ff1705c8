package nemo

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/assemble"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// The variables of SI3's restarts. Each field has a level for each class of thickness.
const (
	iceStep        = "kt_ice"
	stepsInIceStep = "nn_fsbc"
	bulkSalt       = "sv_i"
	layeredSalt    = "szv_i"
	iceBudgetStart = "tem_loc_ini"
	// With ln_mppdelay, the first five of these sums are the rates of the last ice step, which frc_* still lack.
	delayedIceSums    = "DELAY_re8_icebg"
	numDelayedIceSums = 16
)

// An iceField is a field of the restart, or one for each layer of the ice or the snow.
type iceField struct {
	name      string
	isLayered bool
	quantity  string
	part      string
	factor    float64 // gives an amount for each square metre
}

var iceFields = []iceField{
	{"e_i", true, ocean.IceHeat, inIce, -1},
	{"e_s", true, ocean.IceHeat, inSnow, -1},
	{bulkSalt, false, ocean.IceSalt, inIce, iceDensity},
	{layeredSalt, true, ocean.IceSalt, inIce, iceDensity},
	{"v_i", false, ocean.IceMass, inIce, iceDensity},
	{"v_s", false, ocean.IceMass, inSnow, snowDensity},
	{"v_ip", false, ocean.IceMass, inPonds, pondDensity},
	{"v_il", false, ocean.IceMass, inPonds, pondDensity},
	{"v_ip", false, ocean.PondMass, inPonds, pondDensity},
	{"v_il", false, ocean.PondMass, inPonds, pondDensity},
}

// names returns all that the field may have.
func (f iceField) names() (names []string) {
	const mostLayers = 99 // Their numbers have two digits.
	if !f.isLayered {
		return []string{f.name}
	}
	for layer := range mostLayers {
		names = append(names, fmt.Sprintf("%s_l%02d", f.name, layer+1))
	}
	return names
}

func iceRestartNames() []string {
	names := []string{iceBudgetStart}
	for _, f := range iceFields {
		names = append(names, f.names()...)
	}
	return names
}

// iceCounters are the sums that SI3's own budget keeps of its inputs, in the order of the delayed sums.
var iceCounters = []struct {
	name, quantity string
	unit           float64 // the amount that 1 stands for; it is negative for a loss
	byDensity      bool    // whether that is to be multiplied by rho0
}{
	{"frc_voltop", ocean.IceMass, 1e9, true},
	{"frc_volbot", ocean.IceMass, 1e9, true},
	{"frc_sal", ocean.IceSalt, 1e9, true},
	{"frc_temtop", ocean.IceHeat, 1e20, false},
	{"frc_tembot", ocean.IceHeat, -1e20, false},
}

func iceLists() []string {
	lists := []string{iceStep, stepsInIceStep, delayedIceSums}
	for _, counter := range iceCounters {
		lists = append(lists, counter.name)
	}
	return lists
}

func isIceRestart(d *assemble.Dataset) bool { return d.Lists[iceStep] != nil }

// An iceRestart is the ice of one of the ocean's restarts.
type iceRestart struct {
	*assemble.Dataset
	state *ocean.State
}

// addIce gives each state the ice of its step, if the settings ask for that and the files have it.
func (r *restartReader) addIce(checker *assemble.MeshChecker) error {
	if !r.in.Settings.Ice {
		return nil
	}
	var restarts []iceRestart
	for _, state := range r.series.States {
		d, err := r.partOf(state, "ice", iceStep, isIceRestart)
		if err != nil {
			return err
		}
		if d != nil {
			restarts = append(restarts, iceRestart{d, state})
		}
	}
	if restarts == nil {
		return nil
	}
	hasBudget := !slices.ContainsFunc(restarts, func(d iceRestart) bool { return d.Lists[iceCounters[0].name] == nil })
	saltName := r.chooseIceSalt(restarts[0])
	for _, d := range restarts {
		for _, f := range iceFields {
			isStale := f.quantity == ocean.IceSalt && f.name != saltName
			isOutsideBudget := hasBudget && f.quantity == ocean.IceMass && f.part == inPonds
			if isStale || isOutsideBudget {
				continue
			}
			if err := r.addHoldings(d, restarts[0], f, checker); err != nil {
				return err
			}
		}
	}
	r.series.Choices.Add("ice", "e_i_l*, e_s_l*, %s, v_i and v_s, over all classes", saltName)
	if !hasBudget {
		return nil
	}
	r.series.Choices.Add("ice inputs", "frc_* of SI3, from one restart to the next. They leave out the ponds, "+
		"and so does %s here", ocean.IceMass)
	if r.in.Setup.Active[meltPonds] != "" && restarts[0].Vars["v_ip"] != nil {
		r.in.Run.NotChecked = append(r.in.Run.NotChecked,
			"the melt ponds in the restarts, as SI3's frc_* leave them out; hsbdiag xios asks for output that has them")
	}
	return r.addIceInputs(restarts)
}

// chooseIceSalt names the field that holds the salt. From NEMO 5.0 a restart has two, and one of them is stale.
func (r *restartReader) chooseIceSalt(d iceRestart) string {
	setup := r.in.Setup
	if d.Vars[layeredSalt+"_l01"] == nil || setup.Active[bulkIceSalinity] != "" {
		return bulkSalt
	}
	if _, isGiven := r.in.Settings.Processes[bulkIceSalinity]; !isGiven && !setup.Switches[iceSalinityKey].Known() {
		gap := ocean.Gap{
			Term: iceSalinityKey, OfContent: true,
			Why: "nothing gives nn_icesal, so the ice's salt is read from szv_i_l*, " +
				"which NEMO updates only if nn_icesal is 4",
			Remedy: "put namelist_ice_cfg beside the files, or say which it is in the settings " +
				"(processes: {" + bulkIceSalinity + ": false} if it is 4, and otherwise true)",
		}
		r.in.Warn("%s: %s; %s", r.series.Name, gap.Why, gap.Remedy)
		r.series.Gaps.Add(r.series.Quantities.Named(ocean.IceSalt), gap)
	}
	return layeredSalt
}

// addHoldings adds one field of a restart, in all its layers. Those must be the layers of the first restart.
func (r *restartReader) addHoldings(d, first iceRestart, f iceField, checker *assemble.MeshChecker) error {
	names := f.names()
	isThere := func(name string) bool { return d.Vars[name] != nil || first.Vars[name] != nil }
	for len(names) > 1 && !isThere(names[len(names)-1]) {
		names = names[:len(names)-1]
	}
	for _, name := range names {
		stored := fieldOf(d.Dataset, name)
		if !isThere(name) && f.part == inPonds {
			continue
		}
		if !stored.Present() || first.Vars[name] == nil {
			lacking := d
			if stored.Present() {
				lacking = first
			}
			return missingFromRestart(lacking.Dataset, name)
		}
		if err := checker.CheckColumns(stored); err != nil {
			return err
		}
		stored.Factor = f.factor
		quantity := r.series.Quantities.Named(f.quantity).Index
		d.state.Holdings = append(d.state.Holdings, ocean.Holding{Quantity: quantity, Part: f.part, Field: stored})
	}
	return nil
}

// addIceInputs makes a term of each of SI3's sums, from their differences. The initial state of that budget is of
// no use, as it is taken a step after the sums begin.
func (r *restartReader) addIceInputs(restarts []iceRestart) error {
	restarts = slices.CompactFunc(restarts, func(a, b iceRestart) bool { return a.state.Period == b.state.Period })
	goesOn, err := r.iceBudgetGoesOn(restarts)
	if err != nil {
		return err
	}
	for n, counter := range iceCounters {
		term := &ocean.Term{
			Name: counter.name, Quantity: r.series.Quantities.Named(counter.quantity), IsTotal: true,
			Records: []ocean.TermRecord{},
		}
		var before ocean.TermRecord
		for at, d := range restarts {
			now, err := r.readIceCounter(d, n)
			if err != nil {
				return err
			}
			if goesOn[at] {
				term.Records = append(term.Records, ocean.TermRecord{
					Period: field.Period{Start: before.Period.End, End: now.Period.End},
					Total:  mpp.Total(now.Total, before.Total.Neg()), TotalError: now.TotalError + before.TotalError,
				})
			}
			before = now
		}
		r.series.Terms = append(r.series.Terms, term)
	}
	return nil
}

// readIceCounter returns the amount that counter n has reached in a restart, with any delayed step.
func (r *restartReader) readIceCounter(d iceRestart, n int) (ocean.TermRecord, error) {
	counter := iceCounters[n]
	value, err := scalarOf(d.Dataset, counter.name)
	if err != nil {
		return ocean.TermRecord{}, err
	}
	total := mpp.DoubleDouble{Hi: value}.Mul(counter.unit)
	perUnit := math.Abs(counter.unit)
	if counter.byDensity {
		total, perUnit = total.Mul(r.in.Run.Constants.Rho0), perUnit*r.in.Run.Constants.Rho0
	}
	lost := max(d.ListPrecisions[counter.name].Worst(1, math.Abs(value)), 0x1p-52*math.Abs(value))
	record := ocean.TermRecord{Period: d.state.Period, Total: total, TotalError: lost * perUnit}
	delayed := d.Lists[delayedIceSums]
	if delayed == nil {
		return record, nil
	}
	if len(delayed) != numDelayedIceSums || !isSound(delayed[n]) {
		return record, fmt.Errorf("%s: variable %s is not the %d sums that SI3 delays, so frc_* cannot be brought "+
			"up to date; run with ln_mppdelay off", d.Path, delayedIceSums, numDelayedIceSums)
	}
	steps, stepsErr := scalarOf(d.Dataset, stepsInIceStep)
	stepSeconds, err := r.stepSecondsOf(r.setOf[d.state])
	pending := mpp.DoubleDouble{Hi: delayed[n]}.Mul(math.Copysign(steps*stepSeconds, counter.unit))
	record.Total = mpp.Total(total, pending)
	return record, cmp.Or(stepsErr, err)
}

// iceBudgetGoesOn reports, for each restart, whether its budget has the initial state of the one before.
func (r *restartReader) iceBudgetGoesOn(restarts []iceRestart) ([]bool, error) {
	m, goesOn := r.series.Mesh, make([]bool, len(restarts))
	var before []float64
	for n, d := range restarts {
		var now []float64 // in the wet columns
		if start := fieldOf(d.Dataset, iceBudgetStart); start.Present() && start.Var.FitTo(m.Grid) {
			plane, err := field.ReadPlane(r.in.Reader, start, m.Grid)
			if err != nil {
				return nil, err
			}
			for c, wet := range m.Surface.Packed(0) {
				if wet != 0 {
					now = append(now, plane.Data[c])
				}
			}
		}
		goesOn[n], before = n > 0 && slices.Equal(now, before), now
		if n > 0 && !goesOn[n] {
			r.in.Warn("%s: the ice's budget began anew between %s and %s, so their frc_* do not give the input "+
				"between them, and that interval has no residual", r.series.Name, restarts[n-1].Label(), d.Label())
		}
	}
	return goesOn, nil
}
