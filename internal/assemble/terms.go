package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A termFinder finds the terms of an output series, and the gaps that missing terms leave.
type termFinder struct{ *Output }

func (t termFinder) find() error {
	series := t.Series
	open := OpenGaps(t.In)
	for _, q := range series.Quantities {
		series.Gaps.Add(q, open.Of(q)...)
	}
	leftOut, standIns, err := t.settleRepeats()
	if err != nil {
		return err
	}
	leftOut = append(leftOut, t.LeftOut...)
	for _, row := range t.In.Names.rows {
		isInput := row.TermOf != "" && row.Place == ocean.Vertical && row.PartOf == "" && row.StandsFor == ""
		if row.OnlyIfGiven && !t.In.Names.isSupplied(row.Role) && t.In.Names.Mapped(row.Role) == "" {
			continue
		}
		if !isInput || row.OnlyLinear && !series.Linear || slices.Contains(leftOut, row.Role) {
			continue
		}
		if err := t.add(row); err != nil {
			return err
		}
		if slices.Contains(standIns, row.Role) {
			t.markStandIn(row)
		}
	}
	makesABudget := func(term *ocean.Term) bool {
		role := Role(term.Role)
		return !term.Steady || t.In.Names.isSupplied(role) && t.In.Names.byRole[role].AtSurface
	}
	if !slices.ContainsFunc(series.Terms, makesABudget) {
		series.Terms = nil
		return nil
	}
	t.noteDerivedArea()
	unwritten := OutputGaps(t.In)
	for _, q := range series.Quantities {
		t.describeInput(q)
		series.Gaps.Add(q, unwritten.Of(q)...)
		if !t.In.Setup.ProcessesKnown {
			series.Gaps.Add(q, t.In.Model.Advice.UnknownProcesses)
		}
		series.Gaps.Add(q, t.TermGaps.Of(q)...)
	}
	t.warnOfEarlySnapshots()
	return nil
}

// findTransports is [ocean.Series.Transports].
func (t termFinder) findTransports() (found []*ocean.Term, gaps ocean.Gaps, err error) {
	gaps = ocean.NewGaps(t.Series.Quantities)
	for _, row := range t.In.Names.rows {
		if row.Place == ocean.Vertical || t.In.Names.Waived(row.Role) {
			continue
		}
		switch term, gap, err := t.read(row); {
		case err != nil:
			return nil, gaps, err
		case term == nil:
			gaps.Add(t.Series.Quantities.Named(row.TermOf), gap)
		default:
			found = append(found, term)
		}
	}
	return found, gaps, nil
}

// add adds the term of a row to the series. If the files lack it, it adds what stands in for it, or a gap.
func (t termFinder) add(row *Row) error {
	series, setup := t.Series, t.In.Setup
	if constant, err := t.suppliedConstant(row); constant != nil || err != nil {
		series.Terms = append(series.Terms, constant)
		return err
	}
	term, gap, err := t.read(row)
	if err != nil {
		return err
	}
	needed := t.isNeeded(row)
	if term != nil {
		term.Off = setup.ProcessesKnown && !needed
		series.Terms = append(series.Terms, term)
		t.warnIfPartsDiffer(row, term)
		t.checkIsNoStandIn(term, gap)
		return nil
	}
	if uniform := setup.Uniform[row.Role]; needed && uniform.Known() {
		series.Terms = append(series.Terms, t.uniformTerm(row, uniform.Source, uniform.Value))
		return nil
	}

	parts, err := t.readParts(row)
	if err != nil {
		return err
	}
	if parts == nil && !t.In.Names.Waived(row.Role) {
		if standIn, err := t.readStandIn(row, &gap); standIn != nil || err != nil {
			series.Terms = append(series.Terms, standIn)
			return err
		}
	}
	if row.MayBeSteady {
		gap.Remedy += fmt.Sprintf(", or give its value or its map (variables: {%s: {name: NAME, file: FILE}})", row.Role)
	}
	if parts != nil { // In some models the parts add up to the total, but in others it has more in it.
		series.Terms = append(series.Terms, parts...)
		gap.Certain = false
		gap.Why += fmt.Sprintf(", and %s stands in for it", sumOf(parts, false))
		gap.Remedy += fmt.Sprintf(", or confirm that the two are all of it (variables: {%s: none})", row.Role)
	}
	if needed && !t.In.Names.Waived(row.Role) {
		if source := setup.Active[row.Process]; source != "" {
			gap.Why += fmt.Sprintf(", though the run has %s (%s)", row.Process, source)
		}
		series.Gaps.Add(series.Quantities.Named(row.TermOf), gap)
	}
	return nil
}

// readParts returns the terms that are parts of a total, or nil unless they are all there.
func (t termFinder) readParts(total *Row) (parts []*ocean.Term, err error) {
	for _, row := range t.In.Names.rows {
		if row.PartOf != total.Role {
			continue
		}
		part, _, err := t.read(row)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	if slices.Contains(parts, nil) {
		return nil, nil
	}
	return parts, nil
}

func (t termFinder) newTerm(row *Row, name string) *ocean.Term {
	return &ocean.Term{
		Name: name, Role: string(row.Role), Quantity: t.Series.Quantities.Named(row.TermOf),
		Place: row.Place, Process: row.Process, Constants: row.Constants,
		Unwritten: ocean.Gap{
			Term: name, Certain: true, Why: name + " is fill everywhere, so the model never wrote it",
			Remedy: "have the model write it or, if its process was off, add the " + t.In.Model.Advice.Parameters,
		},
	}
}

// read returns the term of a row. If the files have none that can be used, it returns nil and the reason.
func (t termFinder) read(row *Row) (*ocean.Term, ocean.Gap, error) {
	name := t.In.nameFor(row.Role)
	gap := ocean.Gap{
		Term: name, Certain: true, Why: name + " is missing", Remedy: fmt.Sprintf(t.In.Model.Advice.AddToOutput, name),
	}
	records, err := t.recordsOfTerm(row)
	if err != nil {
		return nil, gap, err
	}
	if records == nil {
		if t.In.Names.Mapped(row.Role) != "" {
			t.warnOfMissingMapping(row.Role)
		}
		return nil, gap, nil
	}

	first := records[0].Var
	if t.In.signOf(first.Name) == BySetup && t.In.Names.mappings[string(row.Role)].Positive == "" {
		gap.Why = "the sign of " + first.Name + " depends on the version of the model, which nothing gives"
		gap.Remedy = fmt.Sprintf("add the %s, or say which it is (variables: {%s: {positive: in}}, or out)",
			t.In.Model.Advice.Log, row.Role)
		return nil, gap, nil
	}
	term := t.newTerm(row, first.Name)
	for _, r := range records {
		toAmount, err := t.toAmount(row, r)
		if err != nil {
			return nil, gap, err
		}
		term.Records = append(term.Records, ocean.TermRecord{Field: t.use(r), Period: r.Period, ToAmount: toAmount})
	}
	if t.holdsForAllTime(row, first) {
		term.Steady = true
		term.Records = term.Records[:1]
		return term, gap, nil
	}

	// A snapshot of every step is the mean over that step.
	isSnapshot := first.Operation == field.Instant
	isEveryStep := first.Cadence.Seconds > 0 && first.Cadence.Seconds == t.In.Setup.TimeStep.Value
	if isSnapshot && !isEveryStep {
		gap.Why = first.Name + " is a snapshot, not a time mean"
		return nil, gap, nil
	}
	for n := range term.Records {
		period := &term.Records[n].Period
		if isSnapshot || t.Series.Sampling.IsMean() {
			*period = widened(*period, first)
		}
		if period.IsInstant() {
			gap.Why = first.Name + " has no time bounds to say what it is a mean over"
			gap.Remedy = "keep the time bounds in the file"
			return nil, gap, nil
		}
	}
	return term, gap, nil
}

// toAmount checks a record of a term, and returns its [ocean.TermRecord.ToAmount].
func (t termFinder) toAmount(row *Row, r Record) (float64, error) {
	if err := t.MeshChecker.Check(r.Field); err != nil {
		return 0, err
	}
	toUsualUnits, err := t.In.Names.unitFactor(row.Role, r.Var)
	if err != nil {
		return 0, err
	}
	sign, err := t.In.Names.inwardSign(row, r.Var, t.In.signOf(r.Name()))
	perUsualUnit := 1.0
	if row.Constants >= ocean.Density {
		perUsualUnit /= t.In.Run.Constants.Rho0
	}
	if row.Constants == ocean.DensityAndHeatCapacity {
		perUsualUnit /= t.In.Run.Constants.Cp
	}
	return sign * toUsualUnits * perUsualUnit, err
}

// recordsOfTerm looks in the stream, and then in its companions.
func (t termFinder) recordsOfTerm(row *Row) ([]Record, error) {
	if supplied, err := t.suppliedRecords(row); supplied != nil || err != nil {
		return supplied, err
	}
	pick := t.pickerFor(row.Role, func(_ *Dataset, v *field.Variable) bool { return v.Operation != field.Instant })
	if own, err := recordsIn(t.Stream.Sets, pick); own != nil || err != nil {
		return own, err
	}
	var records []Record
	for _, companion := range t.companions {
		// The model's forcing files lie in the same directory, and their variables have like names.
		// They show themselves by having no frequency in their names, and no labels.
		mayBeForcing := companion.Frequency == "" && t.Stream.Frequency != "" && !row.MayBeSteady
		more, err := recordsIn(companion.Sets, func(d *Dataset) *field.Variable {
			if v := pick(d); v != nil && (!mayBeForcing || v.Operation != field.Unlabelled) {
				return v
			}
			return nil
		})
		if err != nil && companion.Frequency != "" {
			return nil, err
		}
		if t.belongToSeries(more) && (records == nil || continues(companion, more, records)) {
			records = append(records, more...)
		}
	}
	slices.SortStableFunc(records, compareRecords)
	return records, nil
}

// belongToSeries reports whether some records lie on the series' grid, and within its time.
func (t termFinder) belongToSeries(records []Record) bool {
	if len(records) == 0 {
		return false
	}
	series, v := t.Series, records[0].Var
	if !v.FitTo(series.Mesh.Grid) || v.Time != nil && !v.Static() && v.Time.Calendar != series.Calendar {
		return false
	}
	start, end := series.States[0].Period.Start, series.States[len(series.States)-1].Period.End
	return v.Static() || records[0].Period.Start <= end && records[len(records)-1].Period.End >= start
}

// describeInput records the sum of terms that is a quantity's input.
func (t termFinder) describeInput(q *ocean.Quantity) {
	terms := slices.DeleteFunc(slices.Clone(t.Series.Terms), func(term *ocean.Term) bool { return term.Quantity != q })
	if len(terms) > 0 {
		t.Series.Choices.Add(q.Name+" input", "%s", sumOf(terms, true))
	}
}

// sumOf writes the names of some terms as a sum. If it is signed, those that are positive outward are subtracted.
func sumOf(terms []*ocean.Term, signed bool) string {
	var words []string
	for _, term := range terms {
		sign := "+"
		if signed && len(term.Records) > 0 && term.Records[0].ToAmount < 0 {
			sign = "-"
		}
		words = append(words, sign, term.Name)
	}
	return strings.TrimPrefix(strings.Join(words, " "), "+ ")
}

func (t termFinder) warnOfEarlySnapshots() {
	const early = "each record holds the state one step before its time, while the fluxes run up to that time; " +
		"the uncertainty allows for it"
	switch series := t.Series; {
	case !series.Early || series.Sampling.IsMean():
	case t.In.Run.Scheme == ocean.Leapfrog:
		t.In.Warn("%s: with leapfrog, %s, and only restarts close exactly", series.Name, early)
	default:
		t.In.Warn("%s: nothing tells the time scheme. With leapfrog, %s; add a restart or %s, "+
			"or set it (time-scheme: rk3)",
			series.Name, early, t.In.Model.Advice.Log)
	}
}
