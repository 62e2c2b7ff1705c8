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
	key  string // in lower case, without blanks
	base string // the key less its section
	section
	values []value // null ones are left out
	length int64   // of the list, with repeats and nulls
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

type sectionForm int

const (
	wholeArray sectionForm = iota // a
	oneElement                    // a(2)
	arraySlice                    // a(2:6:2)
)

// splitKey parts a key from its last subscript. Where that has several
// dimensions it stays in the base, because the array's shape is unknown.
func splitKey(key string) (base string, s section, ok bool) {
	s = section{wholeArray, 1, math.MaxInt32, 1}
	open := strings.LastIndexByte(key, '(')
	if open < 0 || !strings.HasSuffix(key, ")") || strings.Contains(key[open:], ",") {
		return key, s, true
	}
	fields := strings.SplitN(key[open+1:len(key)-1], ":", 3)
	if s.form = arraySlice; len(fields) == 1 {
		s.form = oneElement
	}
	bounds := []*int64{&s.first, &s.last, &s.step}
	for i, field := range fields {
		if field == "" && s.form == arraySlice {
			continue
		}
		n, err := strconv.ParseInt(field, 10, 64)
		if err != nil || n < -maxRepeat || n > maxRepeat {
			return "", s, false
		}
		*bounds[i] = n
	}
	return key[:open], s, s.step > 0 || s.step < 0 && fields[0] != "" && fields[1] != ""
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

func (a *assignment) hasText() bool {
	return slices.ContainsFunc(a.values, func(v value) bool { return v.quoted })
}

// isList reports whether there is a value beyond the first place.
func (a *assignment) isList() bool {
	return slices.ContainsFunc(a.values, func(v value) bool { return v.offset+v.count > 1 })
}

// mayBeSubstring reports whether it is like a(1:3) = 'abc', which sets three
// characters of a string or one element of an array, as a is declared.
func (a *assignment) mayBeSubstring() bool {
	return a.form == arraySlice && a.hasText() && !a.isList()
}

// fail returns an error that says where the assignment is.
func (a *assignment) fail(problem string) error {
	return fmt.Errorf("%s:%d: %s %s", a.file, a.line, a.key, problem)
}
