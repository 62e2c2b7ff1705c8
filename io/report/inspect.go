package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// Inspection writes what was found and how it will be read.
func Inspection(w io.Writer, r *audit.Inspection) error {
	var p page
	for _, m := range append([]audit.MeshSummary{r.Mesh}, r.OtherMeshes...) {
		p.line("mesh: %s", m.Name)
		p.item("size", fmt.Sprintf("%d x %d x %d, with %d wet cells in %d columns", m.Nx, m.Ny, m.Nz, m.WetCells, m.WetColumns))
		ocean := fmt.Sprintf("%.9e m2", m.Area)
		if m.Volume != 0 {
			ocean += fmt.Sprintf(", and %.9e m3 at rest", m.Volume)
		}
		p.item("ocean", ocean)
		p.choices(m.Choices)
		p.line("")
	}
	p.line("model:")
	p.choices(r.Choices)
	for _, s := range r.Series {
		p.line("")
		p.line("series %s: %s in %s", s.Name, plural(s.Records, "record"), plural(s.Files, "file"))
		if s.First != "" {
			p.item("time", fmt.Sprintf("%s to %s (%s)", date(s.First), date(s.Last), s.Calendar))
		}
		p.choices(s.Choices)
		if len(s.Missing) == 0 {
			p.item("for closure", "nothing is missing")
		}
		for n, gap := range s.Missing {
			p.item(map[bool]string{true: "for closure"}[n == 0], gap.Why+": "+gap.Remedy)
		}
	}
	if len(r.Skipped) > 0 {
		p.line("")
		p.line("not a series:")
	}
	const shown = 12
	for _, s := range r.Skipped[:min(len(r.Skipped), shown)] {
		p.line("  %s: %s", s.What, s.How)
	}
	if len(r.Skipped) > shown {
		p.line("  and %d more", len(r.Skipped)-shown)
	}
	return p.flush(w)
}

func (p *page) item(what, text string) {
	const width = 18
	p.paragraph(fmt.Sprintf("  %-*s ", width, what), strings.Repeat(" ", width+5), text)
}

func (p *page) choices(list []audit.Choice) {
	for _, c := range list {
		p.item(c.What, c.How)
	}
}
