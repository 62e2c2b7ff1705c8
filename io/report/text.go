package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
)

// A textPage collects text for a terminal, so that writing can fail in only one place.
type textPage struct {
	strings.Builder
	shortensTables bool // whether a table with a row for each time shows only its ends
}

// line adds a line, without its trailing spaces or any character that could control a terminal.
func (p *textPage) line(format string, args ...any) {
	text := terminal.Printable(fmt.Sprintf(format, args...))
	p.WriteString(strings.TrimRight(text, " ") + "\n")
}

func (p *textPage) blankLine() { p.WriteString("\n") }

// paragraph wraps text to a terminal's width. The first line has a prefix of its own.
func (p *textPage) paragraph(firstPrefix, laterPrefix, text string) {
	const width = 100
	line := firstPrefix
	for n, word := range strings.Fields(text) {
		if n > 0 && utf8.RuneCountInString(line+word) > width {
			p.line("%s", line)
			line = laterPrefix
		}
		line += word + " "
	}
	p.line("%s", line)
}

// list adds some items under a heading. If there are none, it adds nothing.
func (p *textPage) list(heading string, items []string) {
	if len(items) == 0 {
		return
	}
	if p.Len() > 0 {
		p.blankLine()
	}
	p.line("%s", heading)
	for _, text := range items {
		p.paragraph("  - ", "    ", text)
	}
}

// gaps adds some gaps under a heading, each with what to do. Those that have the same remedy share it.
func (p *textPage) gaps(heading string, gaps []audit.Gap) {
	if len(gaps) == 0 {
		return
	}
	var remedies []string
	reasons := map[string][]string{} // by remedy
	for _, g := range gaps {
		if reasons[g.Remedy] == nil {
			remedies = append(remedies, g.Remedy)
		}
		if !slices.Contains(reasons[g.Remedy], g.Why) {
			reasons[g.Remedy] = append(reasons[g.Remedy], g.Why)
		}
	}
	p.blankLine()
	p.line("%s", heading)
	for _, remedy := range remedies {
		for _, why := range reasons[remedy] {
			p.paragraph("  - ", "    ", why)
		}
		p.paragraph("    what to do: ", "      ", remedy)
	}
}

// table adds a table, with its text aligned to the left and its numbers to the right.
func (p *textPage) table(t table) {
	columns := t.filledColumns()
	widths := map[int]int{}
	for _, c := range columns {
		for _, row := range t.rows() {
			widths[c] = max(widths[c], utf8.RuneCountInString(row[c]))
		}
	}
	for _, row := range t.rows() {
		var text strings.Builder
		for _, c := range columns {
			if c < t.textColumns {
				fmt.Fprintf(&text, "  %-*s", widths[c], row[c])
			} else {
				fmt.Fprintf(&text, "  %*s", widths[c], row[c])
			}
		}
		p.line("%s", text.String())
	}
}

// tableInTime adds a table that has a row for each time. Of a long one, the page may show only the ends.
func (p *textPage) tableInTime(t table) {
	const mostRows, atEachEnd = 24, 4
	rows := len(t.body)
	if !p.shortensTables || rows <= mostRows {
		p.table(t)
		return
	}
	dots := make([]string, len(t.body[0]))
	dots[0] = "..."
	t.body = slices.Concat(t.body[:atEachEnd], [][]string{dots}, t.body[rows-atEachEnd:])
	p.table(t)
	p.line("  %d rows are left out; --all-rows prints them, and -o FILE.csv saves them", rows-2*atEachEnd)
}

func (p *textPage) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}
