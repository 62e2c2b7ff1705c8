package report

import "github.com/hsbdiag/hsbdiag/diag/audit"

// addInspection adds the warnings, and tables of what was found and how it was read.
func (d *Document) addInspection() {
	r := d.review.Inspection
	d.add(block{Heading: "Warnings", Items: d.review.Warnings})
	for _, m := range allMeshes(r) {
		facts := []audit.Choice{
			{What: "size", How: describeSize(m, "×")},
			{What: "ocean area", How: shortNumber(m.Area, 7) + " m²"},
		}
		d.add(block{Width: halfWidth, Table: newHTMLTable("Mesh: "+m.Name, choiceTable(append(facts, m.Choices...)))})
	}
	if len(r.Choices) > 0 {
		d.add(block{Width: halfWidth, Table: newHTMLTable("Model", choiceTable(r.Choices))})
	}
	for _, s := range r.Series {
		d.addSeriesSummary(s)
	}
	if len(r.Skipped) > 0 {
		d.addFoldedTable("Not a series", choiceTable(r.Skipped))
	}
	d.addFileList(r.Provenance.Files)
}

func (d *Document) addFileList(names []string) {
	if len(names) == 0 {
		return
	}
	files := table{textColumns: 1}
	for _, name := range names {
		files.addRow(name)
	}
	d.addFoldedTable(plural(len(names), "file"), files)
}

// addSeriesSummary adds a table of how a series was read. It is folded unless the figures show that series.
func (d *Document) addSeriesSummary(s audit.SeriesSummary) {
	var facts []audit.Choice
	if s.First != "" {
		facts = append(facts, audit.Choice{What: "time", How: describeTimeRange(s)})
	}
	facts = append(facts, s.Choices...)
	for _, text := range describeGaps(s.Missing) {
		facts = append(facts, audit.Choice{What: missingLabel, How: text})
	}
	if len(facts) == 0 {
		return
	}
	t := newHTMLTable("Series "+describeSeries(s), choiceTable(facts))
	if s.Name != d.review.Section.Source {
		t.Folded = true
	}
	d.add(block{Table: t})
}

func choiceTable(choices []audit.Choice) table {
	t := table{textColumns: 2}
	for _, c := range choices {
		t.addRow(c.What, c.How)
	}
	return t
}
