// Package terminal writes what goes to standard error: warnings and progress.
package terminal

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Printable replaces each control character with a question mark, so that a name
// read from a file cannot send commands to the terminal.
func Printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, s)
}

// Warnings writes a line for each warning.
func Warnings(w io.Writer, warnings []string) error {
	for _, text := range warnings {
		if _, err := fmt.Fprintf(w, "warning: %s\n", Printable(text)); err != nil {
			return err
		}
	}
	return nil
}
