package report

import (
	"fmt"
	"io"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
)

// Comparison writes whether two results are the same, and where they part.
func Comparison(w io.Writer, c *audit.Comparison) error {
	var p page
	switch {
	case c.Same && c.Exact:
		p.line("SAME: %s, bit for bit", plural(c.Records, "record"))
	case c.Same:
		p.line("SAME: %s, within the tolerances", plural(c.Records, "record"))
	case c.First == nil:
		p.line("DIFFERENT: only one side has %s", plural(c.Unmatched, "record"))
	case c.Differing == 0:
		p.line("DIFFERENT: the totals of all %s are the same, but not the cells", plural(c.Records, "record"))
	default:
		p.line("DIFFERENT: %d of %s", c.Differing, plural(c.Records, "record"))
	}
	p.line("  A: %s", c.A)
	p.line("  B: %s", c.B)
	if c.First != nil {
		p.divergence(c.First)
	}
	p.list("not compared:", c.NotCompared)
	return p.flush(w)
}

func (p *page) divergence(d *audit.Divergence) {
	p.line("")
	where := d.Source
	if d.Region != audit.Global || d.Layer != audit.AllDepths {
		where += fmt.Sprintf(" (region %s, layer %s)", d.Region, d.Layer)
	}
	if d.Step != nil {
		p.line("first at %s (step %d), in %s", date(d.Time), *d.Step, where)
	} else {
		p.line("first at %s, in %s", date(d.Time), where)
	}
	// The other values follow from these.
	leading := slices.Concat([]string{audit.KeyStep, audit.KeyArea, audit.KeyMeanTemperature, audit.KeyMeanSalinity}, keys.Content[:], keys.Residual[:])
	values := slices.DeleteFunc(slices.Clone(d.Values), func(v audit.ValueDifference) bool { return !slices.Contains(leading, v.Key) })
	if len(values) == 0 {
		values = d.Values
	}
	rows := [][]string{{"", "A", "B", "B - A"}}
	for _, v := range values {
		rows = append(rows, []string{v.Key, short(v.A, 10), short(v.B, 10), short(v.Difference, 3)})
	}
	if len(values) > 0 {
		p.table(1, 1, rows)
	}

	for n, f := range d.Fields {
		cells := f.Largest
		if n > 0 {
			cells = cells[:1]
		}
		p.line("")
		p.line("%s (%s) differs in %s, most in:", f.Quantity, f.Variable, plural(f.Cells, "cell"))
		rows := [][]string{{"i", "j", "k", "lon", "lat", "A", "B - A"}}
		for _, c := range cells {
			level := ""
			if c.K > 0 {
				level = fmt.Sprint(c.K)
			}
			rows = append(rows, append(slices.Insert(place(c.Place), 2, level), short(c.A, 8), short(c.Difference, 3)))
		}
		p.table(1, 0, rows)
	}
}
