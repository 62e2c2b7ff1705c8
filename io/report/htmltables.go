package report

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

const (
	mostRowsUnfolded = 24  // A longer table is folded, so that it takes a click to open it.
	mostRowsShown    = 150 // A longer table is cut.
)

// An htmlTable is a table as the page's template reads it.
type htmlTable struct {
	Title, Foot string
	Folded      bool
	Head, Body  [][]htmlCell
}

// An htmlCell is the text of a cell, and its CSS classes.
type htmlCell struct{ Text, Class string }

// newHTMLTable lays out a table for the page. It leaves out the same columns as a terminal does.
func newHTMLTable(title string, t table) *htmlTable {
	laidOut := &htmlTable{Title: title, Folded: len(t.body) > mostRowsUnfolded}
	if len(t.body) > mostRowsShown {
		laidOut.Foot = fmt.Sprintf("The first %d of %d rows. ", mostRowsShown, len(t.body)) +
			"With --format json, run, check, locate and inspect give them all."
		t.body = t.body[:mostRowsShown]
	}
	columns := t.filledColumns()
	for n, row := range t.rows() {
		inHead := n < len(t.head)
		var cells []htmlCell
		for _, c := range columns {
			cell := htmlCell{Text: row[c]}
			if inHead {
				cell.Text = typeset(cell.Text)
			}
			if c >= t.textColumns {
				cell.Class = numberClass(cell.Text)
			}
			cells = append(cells, cell)
		}
		if inHead {
			laidOut.Head = append(laidOut.Head, cells)
		} else {
			laidOut.Body = append(laidOut.Body, cells)
		}
	}
	return laidOut
}

// numberClass returns the CSS classes of a cell in a column of numbers. A verdict there gets its colour.
func numberClass(text string) string {
	switch hsb.Verdict(text) {
	case hsb.Pass, hsb.Fail, hsb.Undecided:
		return "number " + text
	default:
		return "number"
	}
}

// addTable adds a table, unless it has no rows.
func (d *Document) addTable(t *htmlTable) {
	if len(t.Body) > 0 {
		d.add(block{Table: t})
	}
}

// addFoldedTable adds a table that takes a click to open, however short it is.
func (d *Document) addFoldedTable(title string, t table) {
	laidOut := newHTMLTable(title, t)
	laidOut.Folded = true
	d.add(block{Table: laidOut})
}
