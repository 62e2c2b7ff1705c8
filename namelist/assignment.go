package namelist

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An assignment is one "key = values".
type assignment struct {
	file string
	line int
	key  string // the key in lower case, without blanks
	base string // the key without its last subscript
	section
	values []value // the values that are not null
	length int64   // the length of the list, counting repeats and null values
	// mayBeBare says that a program may have written it, so that text may lack its quotes.
	mayBeBare bool

	err   error  // why its values cannot be used, if they cannot
	fault *fault // the syntax error that ends it, if one does
}

// A value fills places [offset, offset+count) of a list.
type value struct {
	text          string
	quoted        bool
	offset, count int64
}

// A section is the elements first, first+step, ... up to last.
type section struct {
	form              sectionForm
	first, last, step int64
}

// A sectionForm says how a key's subscript is written.
type sectionForm int

const (
	wholeArray sectionForm = iota // a
	oneElement                    // a(2)
	arraySlice                    // a(2:6:2)
)

// splitKey separates a key from its last subscript. A subscript with several
// dimensions stays in the base, because the array's shape is unknown.
func splitKey(key string) (base string, s section, ok bool) {
	open := strings.LastIndexByte(key, '(')
	if open < 0 || !strings.HasSuffix(key, ")") || strings.Contains(key[open:], ",") {
		return key, allElements, true
	}
	s, ok = parseSection(key[open+1 : len(key)-1])
	return key[:open], s, ok
}

// allElements is the section of a key that has no subscript.
var allElements = section{form: wholeArray, first: 1, last: math.MaxInt32, step: 1}

// parseSection reads "index" or "first:last:step". A slice may leave out any of its numbers.
func parseSection(subscript string) (s section, ok bool) {
	fields := strings.SplitN(subscript, ":", 3)
	s = allElements
	s.form = arraySlice
	if len(fields) == 1 {
		s.form = oneElement
	}
	bounds := []*int64{&s.first, &s.last, &s.step}
	for i, field := range fields {
		if field == "" && s.form == arraySlice {
			continue
		}
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil || n < -maxRepeat || n > maxRepeat {
			return s, false
		}
		*bounds[i] = n
	}
	if s.step < 0 { // A slice that runs backward must give both of its ends.
		return s, fields[0] != "" && fields[1] != ""
	}
	return s, s.step > 0
}

// element returns the value that the assignment gives to an index, if it does.
func (a *assignment) element(index int64) (value, bool) {
	place := (index - a.first) / a.step
	if (index-a.first)%a.step != 0 || (a.last-index)*a.step < 0 {
		return value{}, false
	}
	// Numbers after a(2) run on into a(3). A list with text in it is taken for
	// the components of a derived type.
	if a.form == oneElement && place != 0 && a.hasText() {
		return value{}, false
	}
	for _, v := range a.values {
		if v.offset <= place && place < v.offset+v.count {
			return v, true
		}
	}
	return value{}, false
}

// doubtAbout returns the syntax error that may hide the value of a variable's element, or nil.
func (a *assignment) doubtAbout(base string, index int64) error {
	switch {
	case a.fault != nil && a.fault.mentions(base):
		return a.fault.err
	case a.base != base:
		return nil
	case a.err != nil || a.fault == nil:
		return a.err
	}
	if _, isSet := a.element(index); !isSet {
		return a.fault.err
	}
	return nil
}

func (a *assignment) hasText() bool {
	return slices.ContainsFunc(a.values, func(v value) bool { return v.quoted })
}

// isList reports whether there is a value beyond the first place.
func (a *assignment) isList() bool {
	return slices.ContainsFunc(a.values, func(v value) bool { return v.offset+v.count > 1 })
}

// mayBeSubstring reports whether the assignment is like a(1:3) = 'abc'. That sets three
// characters of a string, or one element of an array, depending on how a is declared.
func (a *assignment) mayBeSubstring() bool {
	return a.form == arraySlice && a.hasText() && !a.isList()
}

// fail returns an error that says where the assignment is.
func (a *assignment) fail(problem string) error {
	return fmt.Errorf("%s:%d: %s %s", a.file, a.line, a.key, problem)
}
