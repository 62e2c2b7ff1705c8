package assemble

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// IceRules says how sea ice shows among a model's processes.
type IceRules struct {
	// Process is the one that a run with sea ice has.
	Process string
	// SaltSources are those by which salt enters the ocean, other than from its ice.
	SaltSources []string
	// Restoring may be by a flux of salt, which is SaltRestoring. Settings that state the first must state both.
	Restoring, SaltRestoring string
	// Files words those that hold the ice, for a message.
	Files string
}

// addIce adds the quantities of sea ice to the run, if the settings ask for them.
func addIce(in *Input, paths []string) error {
	if !in.Settings.Ice {
		return nil
	}
	rules := in.Model.Ice
	if in.Setup.Active[rules.Process] == "" {
		return fmt.Errorf("%s: nothing shows that the run has sea ice; add %s, or leave out --ice",
			strings.Join(paths, ", "), cmp.Or(rules.Files, "its files"))
	}
	in.Run.Quantities.AddIce(in.Run.Constants)
	return nil
}

func noteIceNotChecked(in *Input) {
	if source := in.Setup.Active[in.Model.Ice.Process]; source != "" && !in.Settings.Ice {
		in.Run.NotChecked = append(in.Run.NotChecked, "the sea ice ("+source+"); --ice checks it")
	}
}

// HasHoldings reports whether a dataset has any field of the sea ice.
func (in *Input) HasHoldings(d *Dataset) bool {
	return slices.ContainsFunc(in.Names.rows, func(row *Row) bool {
		return row.HeldOf != nil && in.Names.Find(d.Header, row.Role) != nil
	})
}

// attachIce gives each state of some output the holdings that the files have for its time.
func (o *Output) attachIce() error {
	if o.Series.OnlyPassive {
		return nil
	}
	for _, q := range o.Series.Quantities {
		if q.IsHeld {
			if err := o.attachHoldings(q); err != nil {
				return err
			}
		}
	}
	return nil
}

// attachHoldings gives a quantity to the states that have all its holdings. It does without one that
// belongs to a process, such as ponds, and then leaves a gap if the run may have that.
func (o *Output) attachHoldings(q *ocean.Quantity) error {
	states := o.Series.States
	byState, lacksOne := make([][]ocean.Holding, len(states)), make([]bool, len(states))
	var names, leftOut []string
	for _, row := range o.In.Names.rows {
		if !slices.Contains(row.HeldOf, q.Name) || o.In.Names.Waived(row.Role) {
			continue
		}
		holdings, err := o.holdingsOf(q, row)
		switch {
		case err != nil:
			return err
		case holdings == nil && row.Process == "":
			return nil
		case holdings == nil && (termFinder{o}).isNeeded(row):
			leftOut = append(leftOut, o.In.nameFor(row.Role))
		}
		for n, h := range holdings {
			lacksOne[n] = lacksOne[n] || !h.Field.Present()
			byState[n] = append(byState[n], h)
			if h.Field.Present() {
				names = ocean.AppendNew(names, h.Field.Name())
			}
		}
	}
	for n, state := range states {
		if !lacksOne[n] {
			state.Holdings = append(state.Holdings, byState[n]...)
		}
	}
	if !o.Series.Has(q) {
		return nil
	}
	o.Series.Choices.Add(q.Name, "%s", strings.Join(names, " + "))
	if missing := strings.Join(leftOut, " and "); missing != "" && !q.OnlyContent {
		o.In.Warn("%s: its %s leaves out %s, which the output lacks; add that to the output of the ice",
			o.Series.Name, q.Name, missing)
		o.Series.Gaps.Add(q, ocean.Gap{
			Term: missing, Certain: true, OfContent: true, Why: "the " + q.Name + " leaves out " + missing,
			Remedy: "add it to the output, at the same times as the other fields of the ice",
		})
	}
	return nil
}

// holdingsOf returns a row's holding for each state, or nil if no state has one.
func (o *Output) holdingsOf(q *ocean.Quantity, row *Row) ([]ocean.Holding, error) {
	records, err := o.recordsAtStates(o.pickerFor(row.Role, o.isLabelledLikeSeries))
	if records == nil {
		return nil, err
	}
	holdings := make([]ocean.Holding, len(records))
	for n, r := range records {
		if !r.Present() {
			continue
		}
		if err := o.MeshChecker.Check(r.Field); err != nil {
			return nil, err
		}
		f, err := o.In.Names.InUsualUnits(row.Role, o.use(r))
		if err != nil {
			return nil, err
		}
		holdings[n] = ocean.Holding{Quantity: q.Index, Part: row.Part, Field: f, Blanked: row.Blanked}
	}
	return holdings, nil
}

// holdingNames lists the variables that a quantity, or the part of it that is held, needs in the output.
func holdingNames(in *Input, q *ocean.Quantity) (names []string) {
	for _, part := range q.Parts() {
		for _, row := range in.Names.rows {
			if slices.Contains(row.HeldOf, part.Quantity.Name) && row.Process == "" {
				names = append(names, in.nameFor(row.Role))
			}
		}
	}
	return names
}

// hasNoSaltSource reports whether salt is known only to pass between the ocean of a series and its ice.
func hasNoSaltSource(in *Input, series *ocean.Series) bool {
	isActive := func(process string) bool { return in.Setup.Active[process] != "" }
	isSupplied := func(row *Row) bool {
		return row.TermOf == ocean.Salt && (in.isSupplied(row.Role) || row.OnlyIfGiven && row.Names != nil)
	}
	_, statesSalt := in.Settings.Processes[in.Model.Ice.SaltRestoring]
	mayRestoreSalt := in.Settings.Processes[in.Model.Ice.Restoring] && !statesSalt
	return in.Setup.ProcessesKnown && !series.Linear && !mayRestoreSalt &&
		!slices.ContainsFunc(in.Model.Ice.SaltSources, isActive) && !slices.ContainsFunc(in.Names.rows, isSupplied)
}
