package report

import (
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// A shownSeries is one series of a page, with all that the figures show of it.
type shownSeries struct {
	source string // its name in its result
	name   string // tells it from the page's other series
	label  string // the name, shortened for a legend
	colour color.NRGBA

	provenance    audit.Provenance
	columns       audit.Columns
	records       []audit.Record // with those of any regions and layers
	accumulations []audit.Accumulation
	transport     []audit.NorthwardTransport
	section       *audit.Section // may be nil
}

// seriesOf sorts a result and its curves by series.
func seriesOf(r *audit.Result, accumulations []audit.Accumulation, sections []*audit.Section) (all []*shownSeries) {
	columns := r.Columns()
	bySource := map[string]*shownSeries{}
	of := func(source string) *shownSeries {
		if bySource[source] == nil {
			bySource[source] = &shownSeries{source: source, name: source, provenance: r.Provenance, columns: columns}
			all = append(all, bySource[source])
		}
		return bySource[source]
	}
	// There may be more series than colours. Those behind the verdicts come first, and then any with curves.
	for n, a := range accumulations {
		if n == 0 || a.Quantity != accumulations[n-1].Quantity {
			of(a.Source)
		}
	}
	for _, a := range accumulations {
		s := of(a.Source)
		s.accumulations = append(s.accumulations, a)
	}
	for _, section := range sections {
		of(section.Source).section = section
	}
	for _, record := range r.Records {
		s := of(record.Source)
		s.records = append(s.records, record)
	}
	for _, transport := range r.NorthwardTransport {
		s := of(transport.Source)
		s.transport = append(s.transport, transport)
	}
	labels := distinctParts(sourcesOf(all))
	for n, s := range all {
		s.label = labels[n]
	}
	return all
}

func sourcesOf(all []*shownSeries) (sources []string) {
	for _, s := range all {
		sources = append(sources, s.source)
	}
	return sources
}

// distinctParts shortens long names by leaving out the words, between underscores, with which all of them
// start or end. So the names of two CMIP series become "historical" and "piControl".
func distinctParts(names []string) []string {
	const longestKept = 20 // [bytes]
	if len(names) < 2 || !slices.ContainsFunc(names, func(name string) bool { return len(name) > longestKept }) {
		return names
	}
	var words [][]string
	for _, name := range names {
		words = append(words, strings.Split(name, "_"))
	}
	allShare := func(word func([]string) string) bool {
		return !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || word(w) != word(words[0]) })
	}
	for allShare(func(w []string) string { return w[0] }) {
		for n := range words {
			words[n] = words[n][1:]
		}
	}
	for allShare(func(w []string) string { return w[len(w)-1] }) {
		for n := range words {
			words[n] = words[n][:len(words[n])-1]
		}
	}
	parts := make([]string, len(names))
	for n := range words {
		parts[n] = strings.Join(words[n], "_")
	}
	return parts
}

// show gives each series the colour that it has in every figure. Those for which no colour is left are not drawn.
func (d *Document) show(all []*shownSeries) {
	d.series = all[:min(len(all), len(lineColours))]
	for n, s := range d.series {
		s.colour = lineColours[n]
	}
	for _, s := range all[len(d.series):] {
		d.undrawn = append(d.undrawn, s.name)
	}
}

// noteUndrawn names the series that no figure shows.
func (d *Document) noteUndrawn() {
	if len(d.undrawn) > 0 {
		d.addNote(fmt.Sprintf("The figures show %d series, and leave out %s. Choose among them with --from.",
			len(d.series), describePaths(d.undrawn)))
	}
}

// curveOf returns one of the numbers of the whole ocean against time. It has no points if the key is "".
func (s *shownSeries) curveOf(key string) curve {
	c := curve{series: s}
	for _, r := range s.records {
		if x, known := valueOf(r, key); known && isWholeOcean(r) {
			c.calendar = r.Calendar
			c.dates = append(c.dates, r.Time)
			c.values = append(c.values, x)
		}
	}
	return c
}

// allColumns returns the columns of all the series that are drawn, each once.
func (d *Document) allColumns() (all audit.Columns) {
	seen := map[string]bool{}
	for _, s := range d.series {
		for _, c := range s.columns {
			if !seen[c.Key] {
				seen[c.Key] = true
				all = append(all, c)
			}
		}
	}
	return all
}
