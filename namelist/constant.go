package namelist

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	// Fortran looks only at the first letter of a logical. This pattern does so only
	// after a dot, so that a word such as "fifty" is not taken for false.
	logicalPattern = regexp.MustCompile(`^(?i:\.[tf][a-z]*|t|f|true|false)\.?$`)

	// The exponent's letter may be left out before a sign, and a kind may follow.
	realPattern = regexp.MustCompile(`^(?i)` +
		`([+-]?(?:\d+\.?\d*|\.\d+))` + // Group 1 is the mantissa.
		`(?:[edq]([+-]?\d+)|([+-]\d+))?` + // Group 2 or 3 is the exponent.
		`(?:_(?:[a-z]\w*|4|8|16))?$`) // This is the kind.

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
	if match := realPattern.FindStringSubmatch(text); match != nil {
		text = match[1]
		if exponent := match[2] + match[3]; exponent != "" {
			text += "e" + exponent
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
