package namelist

import (
	"fmt"
	"slices"
	"strings"
)

// Bool returns a logical. It fails if a syntax error may hide the key's value, if the
// value is of another type, or if the key has several values and no index is given. With
// an error, found is false.
func (n *Namelist) Bool(group, key string) (value, found bool, err error) {
	return lookUp(n, group, key, logicalType)
}

// Int returns an integer, and fails as [Namelist.Bool] does.
func (n *Namelist) Int(group, key string) (value int, found bool, err error) {
	return lookUp(n, group, key, integerType)
}

// Float returns a real or an integer, and fails as [Namelist.Bool] does. As in
// Fortran, NaN and Inf are reals.
func (n *Namelist) Float(group, key string) (value float64, found bool, err error) {
	return lookUp(n, group, key, realType)
}

// Text returns a string without its trailing blanks. Of a list, or a derived
// type given as one, it returns the first element.
func (n *Namelist) Text(group, key string) (value string, found bool, err error) {
	return lookUp(n, group, key, characterType)
}

type scalar interface{ bool | int | float64 | string }

// A fortranType says how to read values as T.
type fortranType[T scalar] struct {
	convert func(value) (T, bool)
	want    string // how to write such a value, for messages
	isText  bool   // whether it is text, of which a list may stand for its first element
}

var (
	logicalType   = fortranType[bool]{convert: value.asBool, want: ".true. or .false."}
	integerType   = fortranType[int]{convert: value.asInt, want: "a whole number such as 12"}
	realType      = fortranType[float64]{convert: value.asFloat, want: "a number such as 1800. or 1.5e-3"}
	characterType = fortranType[string]{convert: value.asText, want: "text in quotes", isText: true}
)

// lookUp converts the last value that a key was given.
func lookUp[T scalar](n *Namelist, group, key string, t fortranType[T]) (T, bool, error) {
	var zero T
	base, wanted, ok := splitKey(strings.ToLower(strings.ReplaceAll(key, " ", "")))
	if !ok || wanted.form == arraySlice {
		return zero, false, fmt.Errorf("cannot look up %q: give a name, or one element as in name(2)", key)
	}
	for _, a := range slices.Backward(n.assignmentsIn(group)) {
		if err := a.doubtAbout(base, wanted.first); err != nil {
			return zero, false, fmt.Errorf("%w (in &%s)", err, group)
		}
		if a.base != base {
			continue
		}
		v, setsElement := a.element(wanted.first)
		if wanted.form == wholeArray {
			if !t.isText && a.isList() && (setsElement || a.form == wholeArray) {
				const problem = "has several values: give one, and write decimals with a point, not a comma"
				return zero, false, a.fail(problem)
			}
			if a.mayBeSubstring() {
				return zero, false, a.fail("may set part of a string: assign the whole of " + base)
			}
		}
		if !setsElement {
			continue
		}
		v.quoted = v.quoted || t.isText && a.mayBeBare
		if result, ok := t.convert(v); ok {
			return result, true, nil
		}
		shown := fmt.Sprintf("%.*q", excerptLen, v.text)
		if v.quoted {
			shown = "the text " + shown
		}
		return zero, false, a.fail("is " + shown + ": write " + t.want)
	}
	return zero, false, nil
}

// assignmentsIn returns the assignments of a group, in the order that they take effect.
func (n *Namelist) assignmentsIn(group string) (all []*assignment) {
	if n == nil {
		return nil
	}
	for _, g := range n.groups[strings.ToLower(group)] {
		for i := range g.assignments {
			all = append(all, &g.assignments[i])
		}
	}
	return all
}
