package assemble

import (
	"fmt"
	"strings"
	"unicode"
)

// An Identity says which simulation a file is of. A part is "" if the file does not give it.
type Identity struct {
	Source     string // the model, as its centre calls it
	Experiment string
	Member     string // of an ensemble
	Grid       string
}

// parts returns the parts of an identity, each with the word for it.
func (id Identity) parts() [][2]string {
	return [][2]string{{"model", id.Source}, {"experiment", id.Experiment}, {"member", id.Member}, {"grid", id.Grid}}
}

// Conflict names a part that both identities give, and in which they differ. It returns "" if there is none.
func (id Identity) Conflict(other Identity) string {
	theirs := other.parts()
	for n, part := range id.parts() {
		if what, ours := part[0], part[1]; ours != "" && theirs[n][1] != "" && plain(ours) != plain(theirs[n][1]) {
			return fmt.Sprintf("it is of the %s %s, not %s", what, ours, theirs[n][1])
		}
	}
	return ""
}

// Fixed returns the parts on which a fixed field depends. Such a field serves every experiment and member.
func (id Identity) Fixed() Identity { return Identity{Source: id.Source, Grid: id.Grid} }

// String returns the parts that are known, with underscores between them.
func (id Identity) String() string {
	var known []string
	for _, part := range id.parts() {
		if part[1] != "" {
			known = append(known, part[1])
		}
	}
	return strings.Join(known, "_")
}

// plain drops the case and the punctuation, in which the name of a file may differ from its attributes.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
