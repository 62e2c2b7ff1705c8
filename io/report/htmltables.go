package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// A table is folded if it has more rows than rowsOpen, and cut at rowsShown.
const rowsOpen, rowsShown = 24, 150

// A grid is a table of the page.
type grid struct {
	Title, Foot string
	Folded      bool
	Head, Body  [][]cell
}

type cell struct{ Text, Class string }

// newGrid takes rows as [page.table] does, and leaves out the same columns.
func newGrid(title string, headings, textColumns int, rows [][]string) *grid {
	g := &grid{Title: title, Folded: len(rows)-headings > rowsOpen}
	if n := len(rows) - headings; n > rowsShown {
		rows, g.Foot = rows[:headings+rowsShown], fmt.Sprintf("The first %d of %d rows. With --format json, run, check, locate and inspect give them all.", rowsShown, n)
	}
	all := make([][]cell, len(rows))
	for c := range rows[0] {
		if !slices.ContainsFunc(rows[headings:], func(row []string) bool { return row[c] != "" }) {
			continue
		}
		for n, row := range rows {
			entry := cell{Text: row[c]}
			if n < headings {
				entry.Text = typeset(entry.Text)
			}
			if c >= textColumns {
				entry.Class = "number"
				if slices.Contains([]hsb.Verdict{hsb.Pass, hsb.Fail, hsb.Undecided}, hsb.Verdict(entry.Text)) {
					entry.Class += " " + entry.Text
				}
			}
			all[n] = append(all[n], entry)
		}
	}
	g.Head, g.Body = all[:headings], all[headings:]
	return g
}

func (g *grid) folded() *grid {
	g.Folded = true
	return g
}

func (d *Document) budget() {
	c := d.review.Check
	if !slices.ContainsFunc(c.Quantities, func(q audit.QuantityCheck) bool { return q.Span != nil }) {
		d.add(block{Note: "A budget needs an interval. Output two or more records with their surface fluxes (hsbdiag xios prints the request)."})
		return
	}
	d.add(block{Text: "Rates per unit area of the ocean; a gain is positive. The residual is the change less all inputs."})
	for _, q := range c.Quantities {
		if j := cmp.Or(q.FirstFailure, q.Span); j != nil {
			d.add(block{Table: itemised(q, j), Span: "third"})
		}
	}
	if len(c.Series) > 1 {
		d.add(block{Table: newGrid("Verdict of each series", 1, 1, verdictRows(c))})
	}
	for _, s := range c.Series {
		rows := intervalRows(s)
		title := fmt.Sprintf("%s: the residuals of %s", s.Name, plural(len(rows)-2, "interval"))
		// A table that will be cut starts just before its first failure.
		fails := func(row []string) bool { return slices.Contains(row, string(hsb.Fail)) }
		if first := slices.IndexFunc(rows, fails); first > rowsShown {
			rows = slices.Delete(rows, 2, first-5)
			title += ", from " + rows[2][0]
		}
		if len(rows) > 2 {
			d.add(block{Table: newGrid(title, 2, 2, rows).folded()})
		}
	}
}

func itemised(q audit.QuantityCheck, j *audit.Judgement) *grid {
	rows := append([][]string{{"term", q.Units}}, termRows(j)...)
	if j.Known() {
		rows = append(rows, []string{"tolerance", short(q.Tolerance, 2)})
	}
	g := newGrid(capital(q.Quantity), 1, 1, rows)
	g.Foot = map[bool]string{true: "First failure: ", false: "Whole span: "}[q.FirstFailure != nil] + when(j.Interval) + "."
	if !j.Known() {
		g.Foot += " " + noResidual
		return g
	}
	residual := len(g.Body) - 3 // above the uncertainty and the tolerance
	g.Body[residual][0].Class, g.Body[residual][1].Class = "total", "total number "+string(j.Verdict)
	if s := widerSpan(q, j); s != nil {
		g.Foot += fmt.Sprintf(" Whole span: %s ± %s in %s.", short(s.Residual, 3), short(s.Uncertainty, 2), when(s.Interval))
	}
	return g
}

func intervalRows(s audit.SeriesCheck) [][]string {
	rows := [][]string{{"from", "to"}, {"", ""}}
	first := map[string]int{} // column, by quantity
	for q := range model.NumQuantities {
		first[q.String()] = len(rows[0])
		rows[0], rows[1] = append(rows[0], q.String(), "+/-", ""), append(rows[1], keys.RateUnits[q], "", "")
	}
	at := map[[2]string]int{}
	for _, j := range s.Intervals {
		if !j.Known() {
			continue
		}
		ends := [2]string{date(j.Start), date(j.End)}
		if at[ends] == 0 {
			at[ends], rows = len(rows), append(rows, slices.Concat(ends[:], make([]string, len(rows[0])-2)))
		}
		copy(rows[at[ends]][first[j.Quantity]:], []string{short(j.Residual, 3), short(j.Uncertainty, 2), string(j.Verdict)})
	}
	return rows
}

func leakTable(l *audit.Leak) *grid {
	rows := [][]string{{"i", "j", "lon", "lat", "first residual", "+/-", "largest"}, {"", "", "°E", "°N", l.Units, "", l.Units}}
	for _, c := range listedColumns(l, rowsOpen) {
		rows = append(rows, append(place(c.Place), short(c.Residual, 3), short(c.Uncertainty, 2), short(c.Largest, 3)))
	}
	g := newGrid(capital(describeLeak(l)), 2, 0, rows)
	g.Foot = "First in " + when(l.Interval) + ". " + g.Foot
	return g
}

func (d *Document) files() {
	r := d.review.Inspection
	d.add(block{Heading: "Warnings", Items: d.review.Warnings})
	table := func(title string, lists ...[]audit.Choice) *grid {
		var rows [][]string
		for _, c := range slices.Concat(lists...) {
			rows = append(rows, []string{c.What, c.How})
		}
		if rows == nil {
			return nil
		}
		return newGrid(title, 0, 2, rows)
	}
	for _, m := range append([]audit.MeshSummary{r.Mesh}, r.OtherMeshes...) {
		d.add(block{Span: "half", Table: table("Mesh: "+m.Name, []audit.Choice{
			{What: "size", How: fmt.Sprintf("%d × %d × %d, with %d wet cells in %d columns", m.Nx, m.Ny, m.Nz, m.WetCells, m.WetColumns)},
			{What: "ocean area", How: short(m.Area, 7) + " m²"},
		}, m.Choices)})
	}
	d.add(block{Span: "half", Table: table("Model", r.Choices)})
	for _, s := range r.Series {
		var times, closure []audit.Choice
		if s.First != "" {
			times = []audit.Choice{{What: "time", How: fmt.Sprintf("%s to %s (%s)", date(s.First), date(s.Last), s.Calendar)}}
		}
		for _, text := range withGaps(nil, s.Missing) {
			closure = append(closure, audit.Choice{What: "for closure", How: text})
		}
		if g := table(fmt.Sprintf("Series %s: %s in %s", s.Name, plural(s.Records, "record"), plural(s.Files, "file")), times, s.Choices, closure); g != nil {
			g.Folded = g.Folded || s.Name != d.review.Section.Source
			d.add(block{Table: g})
		}
	}
	if g := table("Not a series", r.Skipped); g != nil {
		d.add(block{Table: g.folded()})
	}
	var rows [][]string
	for _, name := range r.Provenance.Files {
		rows = append(rows, []string{name})
	}
	if rows != nil {
		d.add(block{Table: newGrid(plural(len(rows), "file"), 0, 1, rows).folded()})
	}
}
