package namelist

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A scanner is a position in a file's text. The text stays in its own encoding,
// so that a quoted file name keeps its bytes.
type scanner struct {
	file string
	src  string // the text, in which every line ends in \n
	pos  int    // the offset of the next byte

	// lineAt remembers its last answer: the byte at countedTo is on this line.
	line, countedTo int
}

const (
	decimalDigits = "0123456789"
	nameLetters   = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	nameBytes     = nameLetters + decimalDigits + "_"
)

// blankLen returns the length of the blank that starts s, or 0. A non-breaking
// space, in UTF-8 or Latin-1, is a blank.
func blankLen(s string) int {
	switch {
	case s == "":
		return 0
	case strings.IndexByte(" \t\f\v\x1a\xa0", s[0]) >= 0:
		return 1
	case strings.HasPrefix(s, "\u00a0"):
		return 2
	}
	return 0
}

func (s *scanner) done() bool { return s.pos == len(s.src) }

// at reports whether the next byte is in set.
func (s *scanner) at(set string) bool {
	return !s.done() && strings.IndexByte(set, s.src[s.pos]) >= 0
}

// accept takes the next byte if it is in set.
func (s *scanner) accept(set string) bool {
	ok := s.at(set)
	if ok {
		s.pos++
	}
	return ok
}

// acceptRun takes and returns the run of bytes that are in set.
func (s *scanner) acceptRun(set string) string {
	start := s.pos
	for s.at(set) {
		s.pos++
	}
	return s.src[start:s.pos]
}

// atSeparator reports whether a value or a group's name may end here.
func (s *scanner) atSeparator() bool {
	return s.done() || s.at("\n,/!&$") || blankLen(s.src[s.pos:]) > 0
}

// startsLine reports whether only blanks come before the position on its line.
func (s *scanner) startsLine() bool {
	return strings.HasSuffix(strings.TrimRight(s.src[:s.pos], " \t\u00a0"), "\n")
}

// skipBlanks moves past blanks, but not past the end of the line.
func (s *scanner) skipBlanks() {
	for {
		n := blankLen(s.src[s.pos:])
		if n == 0 {
			return
		}
		s.pos += n
	}
}

// skipSpace moves past blanks, comments and line ends.
func (s *scanner) skipSpace() {
	for {
		s.skipBlanks()
		if s.at("!") {
			for !s.done() && !s.at("\n") {
				s.pos++
			}
		}
		if !s.accept("\n") {
			return
		}
	}
}

// name takes a Fortran name, if one is next, and returns it in lower case.
func (s *scanner) name() string {
	if !s.at(nameLetters) {
		return ""
	}
	return strings.ToLower(s.acceptRun(nameBytes))
}

// header takes &name or $name, if one is next, and returns the name.
func (s *scanner) header() string {
	ahead := *s
	if !ahead.accept("&$") {
		return ""
	}
	name := ahead.name()
	// A character outside ASCII also ends the name. It may be invisible, and must not hide the group.
	nameEnds := ahead.atSeparator() || ahead.src[ahead.pos] >= utf8.RuneSelf
	if name == "" || !nameEnds {
		return ""
	}
	*s = ahead
	return name
}

// key takes "name(1)%part =", if one is next, and returns the text before the
// equals sign, in lower case and without blanks. Only that sign tells a key
// such as f_x from a logical value.
func (s *scanner) key() string {
	ahead := *s
	var key strings.Builder
	for {
		name := ahead.name()
		if name == "" {
			return ""
		}
		key.WriteString(name)
		ahead.skipBlanks()
		for ahead.accept("(") {
			inside := ahead.acceptRun(decimalDigits + "+-:, \t")
			if !ahead.accept(")") {
				return ""
			}
			key.WriteString("(" + strings.Join(strings.Fields(inside), "") + ")")
			ahead.skipBlanks()
		}
		if !ahead.accept("%") {
			break
		}
		key.WriteByte('%')
		ahead.skipBlanks()
	}
	ahead.skipSpace()
	if !ahead.accept("=") {
		return ""
	}
	*s = ahead
	return key.String()
}

// lineAt returns the line of a position. It counts from the position of the last
// call, which keeps a pass over the file linear.
func (s *scanner) lineAt(pos int) int {
	if pos >= s.countedTo {
		s.line += strings.Count(s.src[s.countedTo:pos], "\n")
	} else {
		s.line -= strings.Count(s.src[pos:s.countedTo], "\n")
	}
	s.countedTo = pos
	return s.line
}

// excerptLen bounds the text that a message quotes on each side of a position.
const excerptLen = 60

// errorAt returns an error that quotes the line around pos, and gives a remedy.
func (s *scanner) errorAt(pos int, remedy string) error {
	before := s.src[max(0, pos-excerptLen):pos]
	after, _, _ := strings.Cut(s.src[pos:min(len(s.src), pos+excerptLen)], "\n")
	lineStart := strings.LastIndexByte(before, '\n') + 1
	text := strings.TrimSpace(before[lineStart:] + after)
	return fmt.Errorf("%s:%d: cannot read %q: %s", s.file, s.lineAt(pos), text, remedy)
}
