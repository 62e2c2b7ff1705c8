package namelist

import (
	"strings"
	"unicode"
)

// A fault is a syntax error, with the text that could not be read because of it.
type fault struct {
	err error
	// skipped is that text in lower case, without its comments and any invisible characters.
	skipped string
}

// mentions reports whether the skipped text has a word that ends in a name. It may then have been meant to set it.
func (f *fault) mentions(name string) bool {
	name, _, _ = strings.Cut(name, "(")
	for _, after, found := strings.Cut(f.skipped, name); found; _, after, found = strings.Cut(after, name) {
		if after == "" || name == "" || !strings.Contains(nameBytes, after[:1]) {
			return true
		}
	}
	return false
}

// skipFault moves from a syntax error to the next line that starts with a key, or to the end of
// the group. The fault gets the text between the position from, which lies before the error, and the
// place where it stops. It reports whether the group goes on.
func (p *parser) skipFault(f *fault, from int) (goesOn bool) {
	var skipped strings.Builder
	skipped.WriteString(p.src[from:p.pos])
	for goesOn = true; goesOn; {
		start := p.pos
		goesOn = !p.skipFaultyLine()
		skipped.WriteString(p.src[start:p.pos] + "\n")
		if goesOn {
			p.skipSpace()
		}
		if p.atGroupEnd() || p.atKey() {
			break
		}
	}
	keepVisible := func(r rune) rune {
		if r > unicode.MaxASCII || r < ' ' && !unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}
	f.skipped = strings.Map(keepVisible, skipped.String())
	return goesOn
}

// skipFaultyLine moves to the end of the line, or to its comment. It stops sooner at a slash
// that has a blank before it and no further value after it, and reports that the group ends there.
func (p *parser) skipFaultyLine() (endsGroup bool) {
	for ; !p.done() && !p.at("\n!"); p.pos++ {
		if !p.at("/") || blankLen(p.src[p.pos-1:]) == 0 {
			continue
		}
		ahead := p.scanner
		ahead.pos++
		ahead.skipBlanks()
		if ahead.done() || ahead.at("\n!&") {
			return true
		}
	}
	return false
}

// bareText takes a path or other text that has no quotes, up to a blank or a comma.
func (p *parser) bareText() string {
	p.skipBlanks()
	start := p.pos
	for !p.done() && !p.at("\n,!") && blankLen(p.src[p.pos:]) == 0 {
		p.pos++
	}
	return p.src[start:p.pos]
}
