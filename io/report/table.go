package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hsbdiag/hsbdiag/internal/sys/terminal"
)

// A page collects text, so that writing can fail in one place.
type page struct {
	strings.Builder
}

func (p *page) line(format string, args ...any) {
	p.WriteString(strings.TrimRight(terminal.Printable(fmt.Sprintf(format, args...)), " ") + "\n")
}

// paragraph wraps text to a terminal's width, with a hanging indent.
func (p *page) paragraph(first, rest, text string) {
	const width = 100
	line, empty := first, true
	for _, word := range strings.Fields(text) {
		if !empty && utf8.RuneCountInString(line+word) > width {
			p.line("%s", line)
			line = rest
		}
		line, empty = line+word+" ", false
	}
	p.line("%s", line)
}

// table writes rows under some rows of headings. The first columns are text and
// the rest numbers; a column with nothing under its headings is left out.
func (p *page) table(headings, textColumns int, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for c := range widths {
		if slices.ContainsFunc(rows[headings:], func(row []string) bool { return row[c] != "" }) {
			for _, row := range rows {
				widths[c] = max(widths[c], utf8.RuneCountInString(row[c]))
			}
		}
	}
	for _, row := range rows {
		var text string
		for c, width := range widths {
			if c < textColumns && width > 0 {
				text += fmt.Sprintf("  %-*s", width, row[c])
			} else if width > 0 {
				text += fmt.Sprintf("  %*s", width, row[c])
			}
		}
		p.line("%s", text)
	}
}

func (p *page) flush(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

// short gives a number to a few significant digits.
func short(x float64, digits int) string {
	if size := math.Abs(x); size != 0 && (size < 1e-3 || size >= 1e5) {
		return fmt.Sprintf("%.*e", digits-1, x)
	}
	return fmt.Sprintf("%.*g", max(digits, len(fmt.Sprint(int(math.Abs(x)+0.5)))), x+0)
}

// date shortens a time for reading: to the day, if it is midnight.
func date(time string) string {
	return strings.Replace(strings.TrimSuffix(strings.TrimSuffix(time, "T00:00:00"), ":00"), "T", " ", 1)
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
