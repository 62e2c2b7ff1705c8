package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// Inspection writes what was found and how it will be read.
func Inspection(w io.Writer, r *audit.Inspection) error {
	var p textPage
	for _, m := range allMeshes(r) {
		p.meshSummary(m)
		p.blankLine()
	}
	p.line("model:")
	p.choices(r.Choices)
	for _, s := range r.Series {
		p.blankLine()
		p.seriesSummary(s)
	}
	p.skipped(r.Skipped)
	return p.flush(w)
}

func allMeshes(r *audit.Inspection) []audit.MeshSummary {
	return append([]audit.MeshSummary{r.Mesh}, r.OtherMeshes...)
}

// describeSize gives the size of a mesh, with a sign of multiplication between its dimensions.
func describeSize(m audit.MeshSummary, times string) string {
	return fmt.Sprintf("%d %s %d %s %d, with %d wet cells in %d columns",
		m.Nx, times, m.Ny, times, m.Nz, m.WetCells, m.WetColumns)
}

// describeSeries gives a series' name and how much it holds.
func describeSeries(s audit.SeriesSummary) string {
	return fmt.Sprintf("%s: %s in %s", s.Name, plural(s.Records, "record"), plural(s.Files, "file"))
}

// missingLabel stands beside what keeps the budget of a series from closing.
const missingLabel = "budget"

func describeTimeRange(s audit.SeriesSummary) string {
	if s.First == s.Last {
		return fmt.Sprintf("%s (%s)", shortDate(s.First), s.Calendar)
	}
	return fmt.Sprintf("%s to %s (%s)", shortDate(s.First), shortDate(s.Last), s.Calendar)
}

func (p *textPage) meshSummary(m audit.MeshSummary) {
	p.line("mesh: %s", m.Name)
	p.item("size", describeSize(m, "x"))
	extent := fmt.Sprintf("%.9e m2", m.Area)
	if m.Volume != 0 {
		extent += fmt.Sprintf(", and %.9e m3 at rest", m.Volume)
	}
	p.item("ocean", extent)
	p.choices(m.Choices)
}

func (p *textPage) seriesSummary(s audit.SeriesSummary) {
	p.line("series %s", describeSeries(s))
	if s.First != "" {
		p.item("time", describeTimeRange(s))
	}
	p.choices(s.Choices)
	label := missingLabel
	if len(s.Missing) == 0 {
		p.item(label, "nothing is missing")
	}
	for _, gap := range s.Missing {
		p.item(label, describeGap(gap))
		label = ""
	}
}

// skipped adds the first few of the files that are not a series.
func (p *textPage) skipped(files []audit.Choice) {
	const mostShown = 12
	if len(files) == 0 {
		return
	}
	p.blankLine()
	p.line("files that are not a series:")
	for _, f := range files[:min(len(files), mostShown)] {
		p.line("  %s: %s", f.What, f.How)
	}
	if len(files) > mostShown {
		p.line("  and %d more", len(files)-mostShown)
	}
}

// item adds a paragraph with a label in its margin.
func (p *textPage) item(label, text string) {
	const labelWidth = 18
	p.paragraph(fmt.Sprintf("  %-*s ", labelWidth, label), strings.Repeat(" ", labelWidth+5), text)
}

func (p *textPage) choices(list []audit.Choice) {
	for _, c := range list {
		p.item(c.What, c.How)
	}
}
