package assemble

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// Units returns the label of a variable's units, unless the settings overrule it.
func (v *Vocabulary) Units(role Role, variable *field.Variable) string {
	return cmp.Or(v.GivenUnits(role), variable.Units)
}

// InUsualUnits returns a field with the factor that converts it to the usual units of its role.
func (v *Vocabulary) InUsualUnits(role Role, f field.Field) (field.Field, error) {
	factor, err := v.unitFactor(role, f.Var)
	f.Factor = factor
	return f, err
}

func (v *Vocabulary) unitFactor(role Role, variable *field.Variable) (float64, error) {
	row, label := v.byRole[role], v.Units(role, variable)
	convention := v.model.Conventions[variable.Name]
	if label == "" || row == nil || row.Units == nil {
		return cmp.Or(convention.Factor, 1), nil
	}
	factor, known := row.Units.Factor(label)
	if !known {
		return 0, variable.Errorf("its units %q are not known for %s; "+
			"state them in the settings (variables: {%s: {units: %s}})", label, role, role, row.Units.Usual)
	}
	userHasSpoken := v.GivenUnits(role) != "" || v.Mapped(role) != ""
	if row.UnitsDoubt != "" && factor != 1 && convention.Factor == 0 && !userHasSpoken {
		return 0, variable.Errorf("it is labelled %q, but %s; say in the settings which units are right "+
			"(variables: {%s: {units: %s}}, or %s)", label, row.UnitsDoubt, role, row.Units.Usual, label)
	}
	return factor, nil
}

// signOf returns the sign that the setup, or else the model's table, gives a variable.
func (in *Input) signOf(name string) Sign {
	if sign, known := in.Setup.Signs[name]; known {
		return sign
	}
	return in.Model.Conventions[name].Sign
}

// inwardSign returns 1 for a term that is positive into the ocean, and -1 for one that is positive out of it.
// It takes the sign that the model gives the variable.
func (v *Vocabulary) inwardSign(row *Row, variable *field.Variable, sign Sign) (float64, error) {
	switch v.mappings[string(row.Role)].Positive {
	case "in":
		return 1, nil
	case "out":
		return -1, nil
	}
	var inward, outward bool
	if row.AtSurface {
		inward, outward = labelledDirections(variable.Labels)
	}
	// The table says nothing of a name that only the settings give. Such a term is
	// taken as inward if it has no label, unless it is of water, which models write either way.
	isForeign := !slices.Contains(v.modelNames(row.Role), variable.Name)
	switch {
	case sign == EitherWay || isForeign && (inward || outward || row.TermOf == ocean.Volume):
	case sign == Outward || row.Outward:
		outward = true
	default:
		inward = true
	}
	switch {
	case inward == outward:
		return 0, variable.Errorf("its name and labels do not settle whether it is positive into or out of "+
			"the ocean%s; say which in the settings (variables: {%s: {positive: in}}, or out)",
			inBrackets(v.model.Advice.SignHint), row.Role)
	case outward:
		return -1, nil
	}
	return 1, nil
}

// labelledDirections reports what the labels of a flux through the sea surface say of its sign.
func labelledDirections(l field.Labels) (inward, outward bool) {
	words := strings.ToLower(strings.ReplaceAll(l.StandardName+" "+l.LongName, "_", " "))
	inward = l.Positive == "down" || strings.Contains(words, "into") || strings.Contains(words, "downward")
	outward = l.Positive == "up" || strings.Contains(words, "out of") || strings.Contains(words, "upward")
	return inward, outward
}
