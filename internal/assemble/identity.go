package assemble

import (
	"cmp"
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

	// NamedExperiment and NamedMember are as the file's name has them. Files are of different simulations if
	// either their attributes or their names say so.
	NamedExperiment, NamedMember string
}

// An identityPart is one part of an identity, and the word for it.
type identityPart struct{ what, value string }

func (id Identity) parts() []identityPart {
	return []identityPart{
		{"model", id.Source}, {"experiment", id.Experiment}, {"experiment", id.NamedExperiment},
		{"member", id.Member}, {"member", id.NamedMember}, {"grid", id.Grid},
	}
}

// Conflict names a part that both identities give, and in which they differ. It returns "" if there is none.
func (id Identity) Conflict(other Identity) string {
	theirs := other.parts()
	for n, ours := range id.parts() {
		if their := theirs[n].value; ours.value != "" && their != "" && !isSameName(ours.value, their) {
			return fmt.Sprintf("it is of the %s %s, not %s", ours.what, ours.value, their)
		}
	}
	return ""
}

// Fixed returns the parts on which a fixed field depends. Such a field serves every experiment and member.
func (id Identity) Fixed() Identity { return Identity{Source: id.Source, Grid: id.Grid} }

// Distance is 0 for an identity that has all the parts of another. It is greatest if the model differs or is not
// given. The grid counts next, then the experiment, and last the member.
func (id Identity) Distance(other Identity) (distance int) {
	for _, pair := range [][2]string{
		{id.Source, other.Source}, {id.Grid, other.Grid}, {id.Experiment, other.Experiment}, {id.Member, other.Member},
	} {
		distance *= 2
		if !isSameName(pair[0], pair[1]) {
			distance++
		}
	}
	return distance
}

// String returns the parts that are known, with underscores between them.
func (id Identity) String() string {
	var known []string
	for _, part := range id.parts() {
		if part.value != "" && (known == nil || !isSameName(part.value, known[len(known)-1])) {
			known = append(known, part.value)
		}
	}
	return strings.Join(known, "_")
}

// ConflictWith is [Identity.Conflict] for the identity of a dataset, or for its fixed parts. Labels of grids
// that differ do not count if the axes are the same, since tools that regrid a file keep its label.
func (d *Dataset) ConflictWith(other *Dataset, isFixed bool) string {
	id := d.Identity
	if isFixed {
		id = id.Fixed()
	}
	conflict := id.Conflict(other.Identity)
	if conflict == "" {
		return ""
	}
	id.Grid = ""
	if another := id.Conflict(other.Identity); another != "" || !d.hasAxesOf(other) {
		return cmp.Or(another, conflict)
	}
	return ""
}

// hasAxesOf reports whether two datasets have fields on one regular grid, and none on other levels.
func (d *Dataset) hasAxesOf(other *Dataset) (same bool) {
	for _, v := range d.Vars {
		for _, theirs := range other.Vars {
			if v.LevelsDiffer(theirs) != "" {
				return false
			}
			same = same || v.HasAxesOf(theirs)
		}
	}
	return same
}

// isSameName ignores the case and the punctuation, in which the name of a file may differ from its attributes.
func isSameName(a, b string) bool {
	plain := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	return a == b || strings.Map(plain, a) == strings.Map(plain, b)
}
