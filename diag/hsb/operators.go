package hsb

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// An Operator is a part of a model's step, such as its advection. Its rates have no volume.
type Operator struct {
	Name   string
	Input  Rates // the flux that the model says it applies, as a mean over the steps that had marks
	Source Rates // the mean of what it adds beyond that flux, which is 0 if it conserves
	// Peak is its source in the step where that was farthest from 0. A source that changes sign shows only here.
	Peak Rates
}

// Unmarked is the name of the last row of an [OperatorTable]. It has what the budget gains outside the marks.
const Unmarked = "unmarked"

// An OperatorTable has the operators in the order of their first marks. Their sources add up to the residual.
type OperatorTable []Operator

// String returns the table as lines of text.
func (table OperatorTable) String() string {
	var text strings.Builder
	const columns = "own flux  mean source  peak source"
	fmt.Fprintf(&text, "%-16s %38s %38s\n", "", "heat [W/m2]", "salt [g/m2/s]")
	fmt.Fprintf(&text, "%-16s %38s %38s\n", "operator", columns, columns)
	for _, o := range table {
		fmt.Fprintf(&text, "%-16s %12.4e %12.2e %12.2e %12.4e %12.2e %12.2e\n",
			o.Name, o.Input.Heat, o.Source.Heat, o.Peak.Heat, o.Input.Salt, o.Source.Salt, o.Peak.Salt)
	}
	return text.String()
}

// MarkTendency follows an operator that has added to the tendency. It involves no other rank, and the next
// [Budget.Step] enters it. All ranks must make the same marks, and [Config.MaxOperators] must allow for them.
//
// The Temperature and Salinity of the tendency are its sums so far in this step [degC s-1, psu s-1], and its thickness
// is that by which the model weighs them. The forcing has only this operator's own fluxes of heat and salt.
// The step's forcing must still have them all.
//
// After an error the next Step fails on every rank. A step that fails drops its marks.
func (b *Budget[F]) MarkTendency(operator string, tendency State[F], forcing Forcing[F]) error {
	return b.failNextSum(b.mark(operator, &tendency, &forcing, false))
}

// MarkState is [Budget.MarkTendency] for an operator that has changed the state itself. If tendencies have been marked
// since the last state, this operator must be the one that has applied them, over the length of the step.
func (b *Budget[F]) MarkState(operator string, state State[F], forcing Forcing[F]) error {
	return b.failNextSum(b.mark(operator, &state, &forcing, true))
}

// failNextSum makes the next sum fail with an error, unless that is nil. It returns the error.
func (b *Budget[F]) failNextSum(err error) error {
	b.earlierErr = cmp.Or(b.earlierErr, err)
	return err
}

func (b *Budget[F]) mark(operator string, cells *State[F], forcing *Forcing[F], isState bool) error {
	switch {
	case b.pending:
		return errUncollected
	case !b.started || b.summer == nil:
		return errNotStarted
	case b.held.count > 0:
		return errHeldSteps
	}
	slot, err := b.operators.slotOf(operator)
	if err != nil {
		return err
	}
	if err := b.sumNamedInputs(forcing); err != nil {
		return err
	}
	cells.SSH = domain.Field[F]{}
	b.inputs = listInputs(cells, forcing, false)
	totals, err := b.sumInputs(b.summer)
	if err != nil {
		return fmt.Errorf("%w, in the mark of %s", err, operator)
	}
	b.named.addInputsTo(totals)
	b.operators.addMark(slot, totals, isState)
	return nil
}

// Operators returns the table for the steps since [New], or nil if none had a mark. It is the same on every rank.
// A checkpoint does not hold it.
func (b *Budget[F]) Operators() OperatorTable {
	o, l := &b.operators, &b.ledger
	if o.seconds == 0 {
		return nil
	}
	row := func(name string, t operatorTotal) Operator {
		input, source := t.input.rates(l, o.seconds), t.source.rates(l, o.seconds)
		return Operator{Name: name, Input: input, Source: source, Peak: t.peak}
	}
	var table OperatorTable
	for slot, name := range o.names {
		table = append(table, row(name, o.totals[slot]))
	}
	return append(table, row(Unmarked, o.unmarked))
}

// heatAndSalt holds two amounts [degC m3, psu m3].
type heatAndSalt [2]mpp.DoubleDouble

func (a heatAndSalt) plus(b heatAndSalt) heatAndSalt {
	return heatAndSalt{mpp.Total(a[0], b[0]), mpp.Total(a[1], b[1])}
}

func (a heatAndSalt) less(b heatAndSalt) heatAndSalt {
	return a.plus(heatAndSalt{b[0].Neg(), b[1].Neg()})
}

// rates spreads the amounts over the ocean of a ledger, and over some time.
func (a heatAndSalt) rates(l *Ledger, seconds float64) Rates {
	return l.Rates(a[0], a[1], mpp.DoubleDouble{}, l.Now.Area.Hi, seconds)
}

// An operatorTotal has what an operator's fluxes have brought, and what it has added beyond them.
type operatorTotal struct {
	input, source heatAndSalt
	peak          Rates
}

// addStep takes what the ocean has gained by the operator in a step of dt seconds, and what its fluxes have brought.
func (t *operatorTotal) addStep(gain, input heatAndSalt, l *Ledger, dt float64) {
	source := gain.less(input)
	t.input, t.source = t.input.plus(input), t.source.plus(source)
	rates := source.rates(l, dt)
	if math.Abs(rates.Heat) > math.Abs(t.peak.Heat) {
		t.peak.Heat = rates.Heat
	}
	if math.Abs(rates.Salt) > math.Abs(t.peak.Salt) {
		t.peak.Salt = rates.Salt
	}
}

// These are the places of one operator's sums in one step. The first two have a sum of heat, and then one of salt.
const (
	markChange       = 0 // what it adds to the contents [degC m3, psu m3]
	markTendency     = 2 // what it adds to the tendency [degC m3 s-1, psu m3 s-1]
	markHeatFlux     = 4 // [W]
	markDilutionHeat = 5 // [kg degC s-1]
	markSaltFlux     = 6 // [g s-1]
	sumsOfOperator   = 7
)

// operatorSums follows the marks.
type operatorSums struct {
	names    []string
	totals   []operatorTotal
	unmarked operatorTotal
	seconds  float64 // the length of the steps that had marks

	// These are of this rank and the present step.
	local     []mpp.Exact
	marksHash uint64       // This is 0 until the first mark, and odd after it.
	tendency  [2]mpp.Exact // at the last mark
	contents  [2]mpp.Exact // at the last mark of a state, or else at the start of the step

	// These are this rank's contents at the start of the step, and in the sum that is under way.
	atStart, atEnd [2]mpp.Exact
}

func newOperatorSums(slots int) operatorSums {
	return operatorSums{totals: make([]operatorTotal, slots), local: make([]mpp.Exact, slots*sumsOfOperator)}
}

func (o *operatorSums) hasMarks() bool { return o.marksHash != 0 }

func (o *operatorSums) slotOf(name string) (int, error) {
	if slot := slices.Index(o.names, name); slot >= 0 {
		return slot, nil
	}
	if name == "" || name == Unmarked {
		return 0, errors.New("hsb: an operator needs a name, other than " + Unmarked)
	}
	if len(o.names) == len(o.totals) {
		return 0, fmt.Errorf("hsb: %s is one operator more than the %d that the budget has room for; "+
			"raise MaxOperators (from C, max_operators)", name, len(o.totals))
	}
	o.names = append(o.names, strings.Clone(name)) // The name may lie in the memory of a C caller.
	return len(o.names) - 1, nil
}

// addMark gives an operator the difference between its mark and the one before.
func (o *operatorSums) addMark(slot int, totals *kernel.StepTotals, isState bool) {
	sums := o.local[slot*sumsOfOperator:]
	for n, term := range [2]kernel.Term{kernel.TermHeat, kernel.TermSalt} {
		sums[markTendency+n].Subtract(&o.tendency[n])
		if isState {
			sums[markChange+n].Merge(&totals[term])
			sums[markChange+n].Subtract(&o.contents[n])
			o.contents[n], o.tendency[n] = totals[term], mpp.Exact{}
		} else {
			sums[markTendency+n].Merge(&totals[term])
			o.tendency[n] = totals[term]
		}
	}
	sums[markHeatFlux].Merge(&totals[kernel.TermHeatFlux])
	sums[markDilutionHeat].Merge(&totals[kernel.TermDilutionHeat])
	sums[markSaltFlux].Merge(&totals[kernel.TermSaltFlux])
	o.marksHash = hashOf(hashOfName(o.marksHash, o.names[slot]), float64(slot), oneIf(isState)) | 1
}

// noteState takes this rank's sums of a step, and keepState makes them the start of the next one.
func (o *operatorSums) noteState(totals *kernel.StepTotals) {
	if len(o.totals) > 0 {
		o.atEnd = [2]mpp.Exact{totals[kernel.TermHeat], totals[kernel.TermSalt]}
	}
}

func (o *operatorSums) keepState() {
	if len(o.totals) > 0 {
		o.atStart, o.contents = o.atEnd, o.atEnd
	}
}

// enterStep takes the global sums of a step of dt seconds, and the ledgers at its two ends.
func (o *operatorSums) enterStep(all []mpp.DoubleDouble, before, after *Ledger, dt float64) {
	o.keepState()
	if !o.hasMarks() {
		return
	}
	changeOf := func(l *Ledger) heatAndSalt {
		return heatAndSalt{l.Change.Heat, l.Change.Salt}.plus(heatAndSalt{l.Change.SurfaceHeat, l.Change.SurfaceSalt})
	}
	inputOf := func(l *Ledger) heatAndSalt { return heatAndSalt{l.Inputs.Heat, l.Inputs.Salt} }
	otherGain, otherInput := changeOf(after).less(changeOf(before)), inputOf(after).less(inputOf(before))
	for slot := range o.names {
		sums := all[slot*sumsOfOperator:]
		byTendency := heatAndSalt{sums[markTendency].Mul(dt), sums[markTendency+1].Mul(dt)}
		heatFlux := mpp.Total(sums[markHeatFlux].Div(after.Cp), sums[markDilutionHeat])
		input := heatAndSalt{heatFlux.Div(after.Rho0).Mul(dt), sums[markSaltFlux].Div(after.Rho0).Mul(dt)}
		gain := byTendency.plus(heatAndSalt(sums[markChange:]))
		o.totals[slot].addStep(gain, input, after, dt)
		otherGain, otherInput = otherGain.less(gain), otherInput.less(input)
	}
	o.unmarked.addStep(otherGain, otherInput, after, dt)
	o.seconds += dt
}

// forgetMarks ends a step, whether it has succeeded or not.
func (o *operatorSums) forgetMarks() {
	if o.hasMarks() {
		clear(o.local)
		o.marksHash, o.tendency, o.contents = 0, [2]mpp.Exact{}, o.atStart
	}
}
