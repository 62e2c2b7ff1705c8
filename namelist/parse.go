package namelist

import (
	"fmt"
	"strconv"
	"strings"
)

// A parser turns a file's text into groups.
type parser struct{ scanner }

// groups reads the whole file.
func (p *parser) groups() map[string][]*group {
	groups := map[string][]*group{}
	for {
		p.skipSpace()
		if p.done() {
			return groups
		}
		switch name := p.header(); name {
		case "":
			p.pos++ // Text between groups is skipped.
		case "end": // This closes a group, and does not start one.
		default:
			g := p.group()
			if groups[name] == nil {
				groups[name] = []*group{g}
			}
		}
	}
}

// group reads what follows a group's name.
func (p *parser) group() *group {
	g := &group{}
	var earlyEnd error // of a fault at which Fortran would take the group to end
	for {
		p.skipSpace()
		if p.atGroupEnd() {
			return g
		}
		if p.accept(",") {
			continue
		}
		start := p.pos
		a, err := p.assignment()
		a.err = earlyEnd
		if err == nil {
			g.assignments = append(g.assignments, a)
			continue
		}
		// A fault on a later line than a key leaves the values that the key has by then.
		if a.values == nil || p.lineAt(p.pos) == a.line {
			a.err = err
		}
		if p.atSlashInValue(&a) && !a.mayBeBare {
			earlyEnd = err
		}
		lineStart := start + strings.LastIndexByte(p.src[start:p.pos], '\n') + 1
		a.fault = &fault{err: err}
		goesOn := p.skipFault(a.fault, lineStart)
		g.assignments = append(g.assignments, a)
		if !goesOn {
			return g
		}
	}
}

// atGroupEnd reports whether a slash, &end, another group or nothing is next.
// Another group must start its line, or a template's $NAME would be taken for one.
func (p *parser) atGroupEnd() bool {
	ahead := p.scanner
	if ahead.done() || ahead.at("/") {
		return true
	}
	if name := ahead.header(); name != "" {
		return name == "end" || p.startsLine()
	}
	return ahead.accept("$") && ahead.atSeparator() // A single $ is the oldest form of $end.
}

// assignment reads a key and its values, up to the next key.
func (p *parser) assignment() (assignment, error) {
	start := p.pos
	a := assignment{file: p.file, line: p.lineAt(start)}
	a.key = p.key()
	if a.key == "" {
		return a, p.errorAt(start, "write key = value, start a comment with !, and end the group with /")
	}
	var ok bool
	a.base, a.section, ok = splitKey(a.key)
	if !ok {
		a.section = allElements
		remedy := fmt.Sprintf("write (index) or (first:last:step), with whole numbers up to %d", maxRepeat)
		return a, p.errorAt(start, remedy)
	}
	// Fortran writes the names of keys in capitals, and some compilers then write text without quotes.
	written := p.src[start:p.pos]
	a.mayBeBare = written == strings.ToUpper(written)
	if p.acceptPath(&a) {
		return a, nil
	}
	err := p.values(&a)
	return a, err
}

// acceptPath takes a value such as ./data or /home, if that is next.
func (p *parser) acceptPath(a *assignment) bool {
	ahead := *p
	text := ahead.bareText()
	first, _, hasSlash := strings.Cut(text, "/")
	if !hasSlash || text == "/" || isConstant(first) || strings.ContainsAny(text, `='"&$*`) {
		return false
	}
	*p = ahead
	a.values, a.length = []value{{text: text, count: 1}}, 1
	return true
}

// values adds to a the values up to the next key or the end of the group.
func (p *parser) values(a *assignment) error {
	afterValue := false
	for {
		if p.atSlashInValue(a) {
			return p.errorAt(p.pos, "a / ends the group: put a path in quotes, and write a fraction as one number")
		}
		p.skipSpace()
		if p.atGroupEnd() || p.atKey() {
			return nil
		}
		if p.accept(",") {
			if !afterValue {
				a.length++ // A comma with no value before it is a null value.
			}
			afterValue = false
			continue
		}
		start := p.pos
		if err := p.value(a); err != nil {
			p.pos = start
			return err
		}
		afterValue = true
	}
}

// atKey reports whether a key and its equals sign are next.
func (p *parser) atKey() bool {
	ahead := p.scanner
	return ahead.key() != ""
}

// atKeyOrGroup reports whether a key or a group's name is next on this line.
func (p *parser) atKeyOrGroup() bool {
	ahead := p.scanner
	ahead.skipBlanks()
	return ahead.header() != "" || ahead.key() != ""
}

// atSlashInValue reports whether the line goes on with a slash that was not
// meant to end the group, as in 1/3, ./data or /home. To take it as the end
// would silently drop the keys after it.
func (p *parser) atSlashInValue(a *assignment) bool {
	ahead := p.scanner
	ahead.skipBlanks()
	if !ahead.accept("/") {
		return false
	}
	if len(a.values) == 0 {
		return !ahead.atSeparator()
	}
	last := a.values[len(a.values)-1]
	if last.quoted {
		return false
	}
	if p.at("/") && (!ahead.atSeparator() || !isConstant(last.text)) {
		return true
	}
	ahead.skipBlanks()
	return ahead.at(decimalDigits)
}

// value reads one item and adds it to a. An item is a constant, r*constant for r copies
// of a constant, or r* for r null values.
func (p *parser) value(a *assignment) error {
	start := p.pos
	count, repeated, err := p.repeatCount()
	if err != nil {
		return err
	}
	if repeated && p.atSeparator() {
		a.length += count
		return nil
	}

	v := value{offset: a.length, count: count, quoted: p.at(`'"`)}
	if v.quoted {
		v.text, err = p.quoted()
	} else {
		// An unknown word straight after the equals sign makes only this key unusable.
		// Anywhere else, the word may be another key whose equals sign is missing.
		followsEquals := a.length == 0 && p.lineAt(start) == a.line
		v.text, err = p.unquoted(followsEquals)
	}
	if err != nil {
		return err
	}
	a.values = append(a.values, v)
	a.length += count
	return nil
}

// repeatCount takes "r*", if that is next, and returns r. Otherwise the count is 1.
func (p *parser) repeatCount() (count int64, found bool, err error) {
	start := p.pos
	digits := p.acceptRun(decimalDigits)
	if digits == "" || !p.accept("*") {
		p.pos = start
		return 1, false, nil
	}
	count, err = strconv.ParseInt(digits, 10, 64)
	if err != nil || count < 1 || count > maxRepeat {
		return 0, false, p.errorAt(start, fmt.Sprintf("a repeat count must be from 1 to %d", maxRepeat))
	}
	return count, true, nil
}

// unquoted reads a value that has no quotes. Unless anyWord is set, it must be a
// logical or a number.
func (p *parser) unquoted(anyWord bool) (string, error) {
	start := p.pos
	if p.accept("(") { // This starts a complex number.
		p.acceptRun(nameBytes + "+-., \t\n")
		if p.accept(")") && p.atSeparator() {
			return p.src[start:p.pos], nil
		}
		return "", p.errorAt(start, "write a plain number, or a complex one as (1.0, 2.0)")
	}
	for ; !p.atSeparator() && !p.at(`='"`); p.pos++ {
		if c := p.src[p.pos]; c < ' ' || c > '~' {
			const remedy = `only ASCII may stand outside quotes: ` +
				`retype it, with straight quotes (' or ") and plain signs`
			return "", p.errorAt(p.pos, remedy)
		}
	}
	text := p.src[start:p.pos]
	if text == "" || !p.atSeparator() || !anyWord && !isConstant(text) {
		const remedy = "write key = value, put text in quotes, start a comment with !, and end the group with /"
		return "", p.errorAt(start, remedy)
	}
	return text, nil
}

// quoted reads a string, in which a doubled quote stands for one. It may go on
// over line ends, but a line that starts with a key or a group shows that the
// closing quote was forgotten.
func (p *parser) quoted() (string, error) {
	start := p.pos
	quote := p.src[start : start+1]
	var text strings.Builder
	p.pos++
	for !p.done() {
		if p.accept("\n") {
			if p.atKeyOrGroup() {
				break
			}
			continue
		}
		if p.accept(quote) && !p.at(quote) {
			if p.atSeparator() {
				return text.String(), nil
			}
			break
		}
		text.WriteByte(p.src[p.pos])
		p.pos++
	}
	p.pos = start
	remedy := fmt.Sprintf(
		"close the text with a straight %[1]s and then a comma or a blank, and double any %[1]s inside it", quote)
	return "", p.errorAt(start, remedy)
}
