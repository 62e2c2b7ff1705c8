package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// Comparison writes whether two results are the same, and where they part.
func Comparison(w io.Writer, c *audit.Comparison) error {
	var p textPage
	records := plural(c.Records, "record")
	switch {
	case c.Same && c.Exact:
		p.line("SAME: %s, bit for bit", records)
	case c.Same:
		p.line("SAME: %s, within the tolerances", records)
	case c.First == nil:
		p.line("DIFFERENT: only one side has %s", plural(c.Unmatched, "record"))
	case c.Differing == 0:
		p.line("DIFFERENT: the totals of all %s are the same, but not the cells", records)
	default:
		p.line("DIFFERENT: the totals differ in %d of %s", c.Differing, records)
	}
	p.line("  A: %s", c.A)
	p.line("  B: %s", c.B)
	if c.First != nil {
		p.divergence(c.First)
	}
	p.list("not compared:", c.NotCompared)
	p.list("not checked:", c.NotChecked)
	return p.flush(w)
}

// divergence adds the first record that differs.
func (p *textPage) divergence(d *audit.Divergence) {
	when := shortDate(d.Time)
	if d.Step != nil {
		when += fmt.Sprintf(" (step %d)", *d.Step)
	}
	where := d.Source
	if d.Region != audit.Global || d.Layer != audit.AllDepths {
		where += fmt.Sprintf(" (region %s, layer %s)", d.Region, d.Layer)
	}
	p.blankLine()
	p.line("first difference: %s, in the series %s", when, where)
	if len(d.Values) > 0 {
		p.table(valueDifferenceTable(d.Values))
	}
	for n, f := range d.Fields {
		cells := f.Largest
		if n > 0 {
			cells = cells[:1]
		}
		p.blankLine()
		p.line("%s (%s) differs in %s, and most here:", f.Quantity, f.Variable, plural(f.Cells, "cell"))
		p.table(cellDifferenceTable(cells))
		if f.BeyondRounding != nil {
			p.line("  It was rounded %s; beyond that it differs in %s.", f.Rounding, plural(*f.BeyondRounding, "cell"))
		}
	}
}

// valueDifferenceTable leaves out the derived values, unless only they differ.
func valueDifferenceTable(values []audit.ValueDifference) table {
	derived := derivedKeys()
	shown := slices.DeleteFunc(slices.Clone(values), func(v audit.ValueDifference) bool { return derived[v.Key] })
	if len(shown) == 0 {
		shown = values
	}
	t := table{head: [][]string{{"", "A", "B", "B - A"}}, textColumns: 1}
	for _, v := range shown {
		t.addRow(v.Key, shortNumber(v.A, 10), shortNumber(v.B, 10), shortNumber(v.Difference, 3))
	}
	return t
}

// derivedKeys returns the standard numbers that follow from the others. A comparison
// does not describe its further numbers, so none of those counts as derived.
func derivedKeys() map[string]bool {
	primaryKinds := []audit.ColumnKind{audit.KindContent, audit.KindMean, audit.KindResidual}
	derived := map[string]bool{}
	for _, c := range standardColumns() {
		primary := slices.Contains(primaryKinds, c.Kind) || c.Key == audit.KeyStep || c.Key == audit.KeyArea
		derived[c.Key] = !primary
	}
	return derived
}

func cellDifferenceTable(cells []audit.CellDifference) table {
	t := table{head: [][]string{{"i", "j", "k", "lon", "lat", "A", "B - A"}}}
	for _, c := range cells {
		level := ""
		if c.K > 0 {
			level = strconv.Itoa(c.K)
		}
		i, j, lon, lat := describePlace(c.Place)
		t.addRow(i, j, level, lon, lat, shortNumber(c.A, 8), shortNumber(c.Difference, 3))
	}
	return t
}
