package namelist

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// Fortran looks only at the first letter. Without a dot, that would make a
	// logical of "fifty".
	logicalPattern = regexp.MustCompile(`^(?i:\.[tf][a-z]*|t|f|true|false)\.?$`)

	// The exponent's letter may be left out before a sign, and a kind may follow.
	realPattern      = regexp.MustCompile(`^(?i)([+-]?(?:\d+\.?\d*|\.\d+))(?:[edq]([+-]?\d+)|([+-]\d+))?(?:_(?:[a-z]\w*|4|8|16))?$`)
	nonFinitePattern = regexp.MustCompile(`^(?i:[+-]?inf(?:inity)?|nan)$`)
)

// isConstant reports whether a word is a logical or a number.
func isConstant(word string) bool {
	return realPattern.MatchString(word) || logicalPattern.MatchString(word) || nonFinitePattern.MatchString(word)
}

func (v value) asBool() (b, ok bool) {
	word := strings.TrimPrefix(strings.ToLower(v.text), ".")
	return strings.HasPrefix(word, "t"), !v.quoted && logicalPattern.MatchString(v.text)
}

func (v value) asInt() (int, bool) {
	n, err := strconv.Atoi(v.text)
	return n, !v.quoted && err == nil
}

func (v value) asFloat() (float64, bool) {
	text := v.text
	if m := realPattern.FindStringSubmatch(text); m != nil {
		if text = m[1]; m[2]+m[3] != "" {
			text += "e" + m[2] + m[3]
		}
	} else if !nonFinitePattern.MatchString(text) {
		return 0, false
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, !v.quoted && err == nil
}

func (v value) asText() (string, bool) {
	return strings.TrimRight(v.text, " \x00"), v.quoted
}
