package assemble

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A StreamName is what the names of a stream's files have in common.
type StreamName struct {
	Experiment string
	Frequency  string // as in "5d", or "" if the names do not give one
	Kind       string // the name less its experiment, dates and variable, as in "5d_grid_T"
	Identity   Identity
}

var (
	frequencyWord = regexp.MustCompile(`^\d+(ts|s|mi|h|d|m|mo|y)$`)
	dateWord      = regexp.MustCompile(`^([\d-]+|y\d{4}(m\d\d(d\d\d)?)?([.-]y\d{4}(m\d\d(d\d\d)?)?)?)$`)
	// dottedDate matches a date that a dot joins to the frequency, as in "_y1979m01.5d".
	dottedDate = regexp.MustCompile(`_y\d{4}(m\d\d(d\d\d)?)?\.`)
)

// parseName reads a stem such as EXPERIMENT_FREQUENCY_FROM_TO_KIND. Where each
// variable has a file of its own, the stem may also hold the name of one.
func parseName(stem string, variables []string) StreamName {
	stem = "_" + dottedDate.ReplaceAllString(stem, "_") + "_"
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) }
	for _, variable := range slices.SortedFunc(slices.Values(variables), longestFirst) {
		stem = strings.Replace(stem, "_"+variable+"_", "_", 1)
	}
	words := strings.FieldsFunc(stem, func(r rune) bool { return r == '_' })
	var name StreamName
	for at, word := range slices.Backward(words) {
		if frequencyWord.MatchString(word) {
			name = StreamName{Experiment: strings.Join(words[:at], "_"), Frequency: word}
			words = words[at:]
			break
		}
	}
	name.Kind = strings.Join(slices.DeleteFunc(words, dateWord.MatchString), "_")
	return name
}

// streamName goes by the name that the model gave a file, if it has since been given one that says less.
func (d *Dataset) streamName(c Catalog) StreamName {
	name := d.Stream
	if name.Kind == "" {
		name = d.parseBestName(c)
	}
	name.Identity = d.Identity
	return name
}

func (d *Dataset) parseBestName(c Catalog) StreamName {
	variables := slices.Collect(maps.Keys(d.Vars))
	name := parseName(d.Name, variables)
	if name.Frequency != "" || d.Archived {
		return name
	}
	for _, path := range d.OriginalNames {
		if original := parseName(c.stem(path), variables); original.Frequency != "" {
			return original
		}
	}
	return name
}

// NameStreams gives each dataset the stream of its kind, for a model whose users choose the names of their files. Kinds
// that are sampled alike get the same Frequency, and are only joined if each has tracers that the other lacks.
func NameStreams(sets []*Dataset, kindOf func(*Dataset) string) {
	for _, s := range GroupByName(sets, func(d *Dataset) StreamName { return StreamName{Kind: kindOf(d)} }) {
		periods := slices.SortedFunc(maps.Keys(periodsOf(s)), field.Period.Compare)
		switch {
		case len(periods) > 0 && !periods[0].IsInstant():
			s.Frequency = fmt.Sprint("means ", classOfLength(periods[0].Seconds()))
		case len(periods) > 1:
			s.Frequency = fmt.Sprint("snapshots ", classOfLength((periods[1].End - periods[0].End).Seconds()))
		case len(periods) == 1:
			s.Frequency = fmt.Sprint("a snapshot at ", periods[0].End)
		}
		for _, d := range s.Sets {
			d.Stream = s.StreamName
		}
	}
}

// commonStart returns what two names start with, or "" if that is too short to mean anything.
func commonStart(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	if n < 3 && a != b {
		return ""
	}
	return strings.ToValidUTF8(strings.TrimRight(a[:n], "_-."), "")
}
