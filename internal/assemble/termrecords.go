package assemble

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// This file finds the records of one term, and checks their units, their signs and their periods.

// read returns the term of a row. If the files have none that can be used, it returns nil and the reason.
func (t termFinder) read(row *Row) (*ocean.Term, ocean.Gap, error) {
	name := t.In.nameFor(row.Role)
	gap := ocean.Gap{
		Term: name, Certain: true, Why: name + " is missing", Remedy: fmt.Sprintf(t.In.Model.Advice.AddToOutput, name),
	}
	if row.Meaning != "" {
		gap.Why = name + " (" + row.Meaning + ") is missing"
	}
	records, err := t.recordsOfTerm(row)
	if err != nil {
		return nil, gap, err
	}
	if records == nil {
		gap.Why, gap.Remedy = cmp.Or(row.IfMissing.Why, gap.Why), cmp.Or(row.IfMissing.Remedy, gap.Remedy)
		if t.In.Names.Mapped(row.Role) != "" {
			t.warnOfMissingMapping(row.Role)
		}
		return nil, gap, nil
	}

	first := records[0].Var
	if t.In.signOf(first.Name) == BySetup && t.In.Names.mappings[string(row.Role)].Positive == "" {
		gap.Why = "the sign of " + first.Name + " depends on the version of the model, which nothing gives"
		gap.Remedy = fmt.Sprintf("put the %s beside the files, or give the sign in the settings "+
			"(variables: {%s: {positive: in}}, or out)", t.In.Model.Advice.Log, row.Role)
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
	perUsualUnit := cmp.Or(row.Factor, 1)
	for _, constant := range row.Constants.Values(t.In.Run.Constants) {
		perUsualUnit /= constant // One division by their product would change the last bit of a result.
	}
	return sign * toUsualUnits * perUsualUnit * t.In.givenFactor(row.Role), err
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
