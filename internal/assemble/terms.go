package assemble

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A termFinder finds the terms of an output series, and the gaps that missing terms leave.
type termFinder struct{ *Output }

// quantitiesToBudget returns those of a series that need terms, and have none yet.
func quantitiesToBudget(series *ocean.Series, withOwn bool) ocean.Quantities {
	return series.Quantities.Where(func(q *ocean.Quantity) bool {
		if q.Family == ocean.Own {
			return withOwn
		}
		return series.Has(q) && series.Quantities.NeedBudgetOf(q) && !series.HasFluxesOf(q)
	})
}

// findAll finds the terms of every quantity that a series of output has.
func (t termFinder) findAll() error {
	if t.OnlyContents != nil {
		for _, q := range t.Series.Quantities {
			t.Series.Gaps[q.Index] = []ocean.Gap{*t.OnlyContents}
		}
		return nil
	}
	t.budgeted = quantitiesToBudget(t.Series, !t.Series.OnlyPassive)
	t.preferCompanionsAtStates()
	return t.find()
}

// find finds those of the quantities that are budgeted.
func (t termFinder) find() error {
	series := t.Series
	open := OpenGaps(t.In)
	for _, q := range t.budgeted {
		series.Gaps.Add(q, open.Of(q)...)
	}
	var leftOut, standIns []Role
	if len(t.budgeted.Of(ocean.Own)) > 0 {
		var err error
		leftOut, standIns, err = t.settleRepeats()
		if err != nil {
			return err
		}
	}
	leftOut = append(leftOut, t.LeftOut...)
	isLinear := series.Linear || series.HasFixedCells
	for _, row := range t.In.Names.rows {
		isInput := row.IsInput() && t.budgeted.Named(row.TermOf) != nil
		if row.OnlyIfGiven && !t.In.isSupplied(row.Role) && t.In.Names.Mapped(row.Role) == "" {
			continue
		}
		if !isInput || row.OnlyLinear && !isLinear || slices.Contains(leftOut, row.Role) {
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
		return isOwnTerm(term) && (!term.Steady || t.In.isSupplied(role) && t.In.Names.byRole[role].AtSurface)
	}
	if !slices.ContainsFunc(series.Terms, makesABudget) {
		series.Terms = slices.DeleteFunc(series.Terms, isOwnTerm)
	}
	if len(series.Terms) == 0 {
		series.Terms = nil
		return nil
	}
	t.warnOfUnusedTerms()
	t.noteDerivedArea()
	unwritten := OutputGaps(t.In)
	for _, q := range t.budgeted.Where(series.HasFluxesOf) {
		t.describeInput(q)
		series.Gaps.Add(q, unwritten.Of(q)...)
		if !t.In.Setup.ProcessesKnown && q.Family == ocean.Own {
			series.Gaps.Add(q, t.In.Model.Advice.UnknownProcesses)
		}
		series.Gaps.Add(q, t.TermGaps.Of(q)...)
	}
	t.noteEarlySnapshots()
	return nil
}

func isOwnTerm(term *ocean.Term) bool { return term.Quantity.Family == ocean.Own }

// findTransports is [ocean.Series.Transports].
func (t termFinder) findTransports() (found []*ocean.Term, gaps ocean.Gaps, err error) {
	gaps = ocean.NewGaps(t.Series.Quantities)
	for _, row := range t.In.Names.rows {
		if row.Place == ocean.Vertical || t.In.Names.Waived(row.Role) || t.In.Setup.Active[row.Unless] != "" {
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
	for _, p := range t.In.Model.Processes {
		source := t.In.Setup.Active[p.Name]
		if source == "" {
			continue
		}
		for _, quantity := range p.SpoilsTransports {
			gaps.Add(t.Series.Quantities.Named(quantity), ocean.Gap{
				Term: p.Name, Remedy: "test this in a run without that process",
				Why: fmt.Sprintf("the run has %s (%s), "+
					"and then the transports do not account for the change in a column", p.Name, source),
			})
		}
		if p.BypassesTransports {
			for _, q := range t.Series.Quantities.WithTracers() {
				gaps.Add(q, ocean.Gap{
					Term: p.Name, Remedy: "test this in a run without that process",
					Why: fmt.Sprintf("the run has %s (%s), whose fluxes are in no transport", p.Name, source),
				})
			}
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
		return t.checkIsNoStandIn(term, gap)
	}
	if row.IsSumOfParts && !t.In.Names.Waived(row.Role) {
		return t.addEachPart(row, gap)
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
		if isAdded, err := t.addStandIn(row, &gap); isAdded || err != nil {
			return err
		}
	}
	if row.MayBeSteady {
		gap.Remedy += fmt.Sprintf(", or give its value or its map in the settings "+
			"(terms: {%s: {name: NAME, file: FILE}})", row.Role)
	}
	if parts != nil { // In some models the parts add up to the total, but in others it has more in it.
		series.Terms = append(series.Terms, parts...)
		gap.Certain = false
		gap.Why += fmt.Sprintf(", and %s stands in for it", sumOf(parts, false))
		gap.Remedy += fmt.Sprintf(", or confirm in the settings that those parts are the whole flux "+
			"(variables: {%s: none})", row.Role)
	}
	if needed && !t.In.Names.Waived(row.Role) {
		if source := setup.Active[row.Process]; source != "" {
			gap.Why += fmt.Sprintf(", though the run has %s (%s)", row.Process, source)
		}
		series.Gaps.Add(series.Quantities.Named(row.TermOf), gap)
	}
	return nil
}

// addEachPart adds those parts of a missing total that are there. It takes the total's gap, which it
// adds if any part that the run needs is missing too.
func (t termFinder) addEachPart(total *Row, gap ocean.Gap) error {
	var found, missing []string
	for _, row := range t.In.Names.rows {
		if row.PartOf != total.Role || t.In.Names.Waived(row.Role) {
			continue
		}
		part, partGap, err := t.read(row)
		switch {
		case err != nil:
			return err
		case part != nil:
			t.Series.Terms, found = append(t.Series.Terms, part), append(found, part.Name)
		case t.isNeeded(row):
			missing = append(missing, partGap.Term)
		}
	}
	if found != nil {
		gap.Why += fmt.Sprintf(", and %s is not all of it without %s",
			strings.Join(found, " + "), strings.Join(missing, " and "))
	}
	if missing != nil {
		t.Series.Gaps.Add(t.Series.Quantities.Named(total.TermOf), gap)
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
	term := &ocean.Term{
		Name: name, Role: string(row.Role), Quantity: t.Series.Quantities.Named(row.TermOf),
		Place: row.Place, Process: row.Process, Constants: row.Constants, Uncovered: row.IfUncovered,
		Unwritten: ocean.Gap{
			Term: name, Certain: true, Why: name + " is fill everywhere, so the model never wrote it",
			Remedy: "have the model write it or, if its process was off, add the " + t.In.Model.Advice.Parameters,
		},
	}
	if row.Place != ocean.Vertical {
		term.Unwritten.Remedy = fmt.Sprintf("have the model write it or, if there is no such transport, "+
			"say so in the settings (variables: {%s: none})", row.Role)
	}
	if known := row.IfUnwritten; known.Why != "" {
		term.Unwritten.Why += " (" + known.Why + ")"
		term.Unwritten.Remedy = known.Remedy
	}
	return term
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

// noteEarlySnapshots records that leapfrog writes its snapshots a step early. If the scheme is not known, it warns.
func (t termFinder) noteEarlySnapshots() {
	const early = "with leapfrog, each record holds the state one step before its time, " +
		"while the fluxes run up to that time"
	switch series := t.Series; {
	case !series.Early || series.Sampling.IsMean() || !series.HasOwnFluxes():
	case t.In.Scheme() == ocean.Leapfrog:
		series.Choices.Add("timing", "%s. The uncertainty allows for that, and only restarts close exactly", early)
	default:
		t.In.Warn("%s: nothing tells the time scheme, so the uncertainty is widened in case it is leapfrog (%s); "+
			"put a restart or %s beside the files, or give the scheme in the settings (time-scheme: rk3)",
			series.Name, early, t.In.Model.Advice.Log)
	}
}
