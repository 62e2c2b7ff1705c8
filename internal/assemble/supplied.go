package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
	"github.com/hsbdiag/hsbdiag/namelist"
)

// The settings may give a term as a constant, or as a variable in a file that is no output of the model.

// mappingsOf returns what the settings say of each variable, with the terms that they supply among them.
func mappingsOf(s namelist.Settings) map[string]namelist.Mapping {
	mappings := map[string]namelist.Mapping{}
	maps.Copy(mappings, s.Variables)
	for role, term := range s.Terms {
		mappings[role] = namelist.Mapping{Name: term.Name, Units: term.Units, Positive: term.Positive}
	}
	return mappings
}

// readTermFiles reads the file that the settings name for each term that has one.
func readTermFiles(in *Input, headers *headerReader) error {
	in.termFiles = map[Role]*Dataset{}
	for _, key := range slices.Sorted(maps.Keys(in.Settings.Terms)) {
		given, role := in.Settings.Terms[key], Role(key)
		if row := in.Names.byRole[role]; row.TermOf == "" || row.Place != ocean.Vertical {
			return fmt.Errorf("settings: terms: %s is no flux into the ocean, so it takes no value or file; "+
				"remove it from terms", key)
		}
		if given.File == "" {
			continue
		}
		h, err := headers.read(given.File)
		if err != nil {
			return fmt.Errorf("settings: terms: %s: %w", key, err)
		}
		if in.Names.Find(h, role) == nil {
			return fmt.Errorf("%s: the 2-D variable %s, which the settings give as the %s, is missing; "+
				"correct its name (terms: {%[3]s: {name: NAME, file: FILE}})", h.Path, in.nameFor(role), role)
		}
		in.termFiles[role] = newDataset([]*Header{h}, nil, 1)
		in.Run.Files = append(in.Run.Files, h.Path)
	}
	return nil
}

// suppliedConstant returns the term of a row whose value the settings give, or else nil.
func (t termFinder) suppliedConstant(row *Row) (*ocean.Term, error) {
	given := t.In.Settings.Terms[string(row.Role)]
	if given.Value == nil {
		return nil, nil
	}
	factor, known := row.Units.Factor(cmp.Or(given.Units, row.Units.Usual))
	if !known {
		return nil, fmt.Errorf("settings: terms: %s: the units %q are not known; give the value in %s",
			row.Role, given.Units, row.Units.Usual)
	}
	if given.Positive == "out" {
		factor = -factor
	}
	return t.uniformTerm(row, string(row.Role), *given.Value*factor*t.In.givenFactor(row.Role)), nil
}

// uniformTerm returns a term that is the same everywhere and always. The value is in the row's usual units.
func (t termFinder) uniformTerm(row *Row, name string, value float64) *ocean.Term {
	term := t.newTerm(row, name)
	term.Steady = true
	term.Uniform = value / ocean.Conversion{Constants: row.Constants}.Factor(t.In.Run.Constants)
	return term
}

// suppliedRecords returns those of a term whose file the settings name, or else nil.
func (t termFinder) suppliedRecords(row *Row) ([]Record, error) {
	d := t.In.termFiles[row.Role]
	if d == nil {
		return nil, nil
	}
	v := t.In.Names.Find(d.Header, row.Role)
	if t.holdsForAllTime(row, v) {
		return []Record{{Field: v.Field(0), Set: d}}, nil
	}
	return recordsIn([]*Dataset{d}, func(*Dataset) *field.Variable { return v })
}

// holdsForAllTime reports whether the one record of a variable is a steady term. A model's input often has a time
// axis that means nothing, so the user's word is taken unless the record is a mean over some period.
func (t termFinder) holdsForAllTime(row *Row, v *field.Variable) bool {
	if v.Static() && row.MayBeSteady {
		return true
	}
	hasPeriod := v.Time.Sound() && v.Records > 0 && !v.Time.Periods[0].IsInstant()
	return t.In.termFiles[row.Role] != nil && v.Records == 1 && !hasPeriod
}

// isSupplied reports whether the settings give the value or the file of a role.
func (in *Input) isSupplied(role Role) bool {
	_, isGiven := in.Settings.Terms[string(role)]
	return isGiven
}

// givenFactor returns the factor that the settings put on a term, or 1.
func (in *Input) givenFactor(role Role) float64 {
	if factor := in.Settings.Terms[string(role)].Factor; factor != nil {
		return *factor
	}
	return 1
}

// warnOfUnusedTerms names the terms that the settings supply, and that are no input of the series.
func (t termFinder) warnOfUnusedTerms() {
	for _, role := range slices.Sorted(maps.Keys(t.In.Settings.Terms)) {
		q := t.budgeted.Named(t.In.Names.byRole[Role(role)].TermOf)
		isAdded := slices.ContainsFunc(t.Series.Terms, func(term *ocean.Term) bool { return term.Role == role })
		if q != nil && t.Series.HasFluxesOf(q) && !isAdded {
			t.In.Warn("%s: the term %s of the settings is not added, as another term includes it already, or the "+
				"run has no such flux; to add it all the same, give it as other-heat, other-salt or other-water",
				t.Series.Name, role)
		}
	}
}

// leaveOutForeignSettings drops the roles and the processes that only other models have, so that one file of settings
// can serve them all. It warns of any that would have added something.
func leaveOutForeignSettings(in *Input, c Catalog) {
	isForeign := func(has func(m *Model) bool) bool { return !has(in.Model) && slices.ContainsFunc(c.Models, has) }
	drops := func(key string, addsNothing bool, has func(m *Model) bool) bool {
		if isForeign(has) && !addsNothing {
			in.Warn("the settings give %s, which is not used, as %s has no such term", key, in.Model.Advice.Model)
		}
		return isForeign(has)
	}
	hasRole := func(key string) func(m *Model) bool {
		return func(m *Model) bool {
			return slices.ContainsFunc(m.Names, func(row Row) bool { return row.Role == Role(key) })
		}
	}
	s := &in.Settings
	s.Variables, s.Terms, s.Processes = maps.Clone(s.Variables), maps.Clone(s.Terms), maps.Clone(s.Processes)
	for _, key := range slices.Sorted(maps.Keys(mappingsOf(*s))) {
		if drops(key, s.Variables[key].Name == waiver, hasRole(key)) {
			delete(s.Variables, key)
			delete(s.Terms, key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(s.Processes)) {
		hasProcess := func(m *Model) bool {
			return slices.ContainsFunc(m.Processes, func(p Process) bool { return p.Name == key })
		}
		if drops(key, !s.Processes[key], hasProcess) {
			delete(s.Processes, key)
		}
	}
}
