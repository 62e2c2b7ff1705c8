package namelist

import (
	"fmt"
	"strconv"
	"strings"
)

// A parser turns a file's text into groups.
type parser struct{ scanner }

// groups reads the whole file. After an error it looks for the next group from
// where the error is.
func (p *parser) groups() map[string][]*group {
	groups := map[string][]*group{}
	for p.skipSpace(); !p.done(); p.skipSpace() {
		name := p.header()
		if name == "" {
			p.pos++
		} else if name != "end" {
			if g := p.group(); groups[name] == nil {
				groups[name] = []*group{g}
			}
		}
	}
	return groups
}

// group reads what follows a group's name.
func (p *parser) group() *group {
	g := &group{}
	for p.skipSpace(); !p.atGroupEnd(); p.skipSpace() {
		if p.accept(",") {
			continue
		}
		a, err := p.assignment()
		if err != nil {
			return &group{err: err}
		}
		g.assignments = append(g.assignments, a)
	}
	return g
}

// atGroupEnd reports whether a slash, &end, another group or nothing is next.
// That group must start its line, or a template's $NAME would pass for one.
func (p *parser) atGroupEnd() bool {
	ahead := p.scanner
	if ahead.done() || ahead.at("/") {
		return true
	}
	if name := ahead.header(); name != "" {
		return name == "end" || p.startsLine()
	}
	return ahead.accept("$") && ahead.atSeparator() // the oldest form of $end
}

// assignment reads a key and its values, up to the next key.
func (p *parser) assignment() (assignment, error) {
	start := p.pos
	a := assignment{file: p.file, line: p.lineAt(start), key: p.key()}
	if a.key == "" {
		return a, p.errorAt(start, "write key = value, start a comment with !, and end the group with /")
	}
	var ok bool
	if a.base, a.section, ok = splitKey(a.key); !ok {
		return a, p.errorAt(start, fmt.Sprintf("write (index) or (first:last:step), with whole numbers up to %d", maxRepeat))
	}
	for separated := true; ; {
		if p.atSlashInValue(&a) {
			return a, p.errorAt(p.pos, "a / ends the group: put a path in quotes, and write a fraction as one number")
		}
		p.skipSpace()
		if ahead := p.scanner; p.atGroupEnd() || ahead.key() != "" {
			return a, nil
		}
		if p.accept(",") {
			if separated {
				a.length++ // a null value
			}
			separated = true
			continue
		}
		if err := p.value(&a); err != nil {
			return a, err
		}
		separated = false
	}
}

// atSlashInValue reports whether the line goes on with a slash that was not
// meant to end the group, as in 1/3, ./data or /home. To take it as the end
// would silently drop the keys after it.
func (p *parser) atSlashInValue(a *assignment) bool {
	ahead := p.scanner
	if ahead.skipBlanks(); !ahead.accept("/") {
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

// value adds to a one constant, r*constant, or r* for that many null values.
func (p *parser) value(a *assignment) error {
	start := p.pos
	v := value{offset: a.length, count: 1}
	if count := p.span(decimalDigits); count != "" && p.accept("*") {
		n, err := strconv.Atoi(count)
		if err != nil || n < 1 || n > maxRepeat {
			return p.errorAt(start, fmt.Sprintf("a repeat count must be from 1 to %d", maxRepeat))
		}
		if v.count = int64(n); p.atSeparator() {
			a.length += v.count
			return nil
		}
	} else {
		p.pos = start
	}

	var err error
	if v.quoted = p.at(`'"`); v.quoted {
		v.text, err = p.quoted()
	} else {
		// A strange word straight after the sign is that key's own trouble.
		// Anywhere else it may be another key, which has lost its sign.
		v.text, err = p.bare(a.length == 0 && p.lineAt(start) == a.line)
	}
	a.values, a.length = append(a.values, v), a.length+v.count
	return err
}

// bare reads a value that has no quotes.
func (p *parser) bare(anyWord bool) (string, error) {
	start := p.pos
	if p.accept("(") { // a complex number
		p.span(nameBytes + "+-., \t\n")
		if p.accept(")") && p.atSeparator() {
			return p.src[start:p.pos], nil
		}
		return "", p.errorAt(start, "write a plain number, or a complex one as (1.0, 2.0)")
	}
	for ; !p.atSeparator() && !p.at(`='"`); p.pos++ {
		if c := p.src[p.pos]; c < ' ' || c > '~' {
			return "", p.errorAt(p.pos, `only ASCII may stand outside quotes: retype it, with straight quotes (' or ") and plain signs`)
		}
	}
	text := p.src[start:p.pos]
	if text == "" || !p.atSeparator() || !anyWord && !isConstant(text) {
		return "", p.errorAt(start, "write key = value, put text in quotes, start a comment with !, and end the group with /")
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
	for p.pos++; !p.done(); {
		if p.accept("\n") {
			ahead := p.scanner
			if ahead.skipBlanks(); ahead.header() != "" || ahead.key() != "" {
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
	return "", p.errorAt(start, "close the text with a straight "+quote+" and then a comma or a blank, and double any "+quote+" inside it")
}
