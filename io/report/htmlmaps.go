package report

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// fieldOf returns a map's field of a kind for a quantity, over the whole depth. If there is none, it has no values.
func fieldOf(m *audit.Map, quantity string, kind audit.ColumnKind) audit.MapField {
	for _, f := range m.Fields {
		if f.Quantity == quantity && f.Kind == kind && !f.Layered {
			return f
		}
	}
	return audit.MapField{}
}

// addContentMaps adds a map of the change in each tracer's content or, if there is one record, of the content.
func (d *Document) addContentMaps() {
	const extent = "Over the whole depth of each column. Land is grey."
	m, times := d.review.ChangeMap, d.review.Section.Times
	changes, interval := m, audit.Interval{Source: m.Source, Start: times[0], End: m.Time}
	seasons := "No earlier record is of the same time of year as the last, so the seasons differ " +
		"and the map holds part of the seasonal cycle."
	if like := d.review.SeasonMap; like != nil {
		changes, interval.Start = like, like.Start
		seasons = "The two are of the same time of year."
	}
	caption := fmt.Sprintf("The record of %s less that of %s. %s %s",
		shortDate(interval.End), shortDate(interval.Start), seasons, extent)

	var notes []string
	if len(times) == 1 {
		notes = append(notes, "There is one record, so these are its contents. Output two or more for a map of change.")
	}
	for _, tracer := range d.review.Section.Tracers {
		quantity := tracer.Quantity
		content, change := fieldOf(m, quantity, audit.KindContent), fieldOf(changes, quantity, audit.KindChange)
		switch {
		case !anyFinite(content.Values):
			notes = append(notes, fmt.Sprintf("%s has no %s to map.", m.Source, tracer.Name))
		case len(times) == 1:
			ch := mapChart(capitalised(quantity)+" content", seriesAndDate(m.Source, m.Time), m.Grid)
			ch.addMap(m.Grid, content.Values, sequential(finiteRange(content.Values)), typesetCF(content.Units))
			d.addFigure("content-"+quantity, ch, extent)
		case magnitude(change.Values) <= roundOff*magnitude(content.Values):
			notes = append(notes, fmt.Sprintf("No column's %s content changes from %s to %s.",
				quantity, shortDate(interval.Start), shortDate(interval.End)))
		default:
			ch := mapChart("Change in "+quantity+" content", describeInterval(interval), m.Grid)
			ch.addMap(m.Grid, change.Values, diverging(magnitude(change.Values)), typesetCF(change.Units))
			d.addFigure("change-"+quantity, ch, caption)
		}
	}
	d.addNote(notes...)
}

// addResidualMaps adds a map of the residual of each quantity whose columns could be closed.
func (d *Document) addResidualMaps() {
	m := d.review.ResidualMap
	if m == nil {
		return
	}
	subtitle := describeInterval(audit.Interval{Source: m.Source, Start: m.Start, End: m.End})
	for _, check := range d.review.Location.Quantities {
		values := fieldOf(m, check.Quantity, audit.KindResidual).Values
		if !anyFinite(values) {
			continue
		}
		title := titleOf(check.Quantity) + " residual of each column"
		caption := fmt.Sprintf("Columns over the whole run: %d pass, %d fail, %d undecided. ",
			check.Passed, check.Failed, check.Undecided)
		if check.Passed+check.Failed == 0 {
			title += " (undecided)"
			caption += "These values are no proof of a leak: see below. "
		}
		caption += "Grey is land, or has no residual."

		// What is within the tolerance stays pale, so that round-off does not look like a leak.
		limit := max(magnitude(values), 2*check.Tolerance, 1e-30)
		ch := mapChart(title, subtitle, m.Grid)
		ch.addMap(m.Grid, values, diverging(limit), typeset(check.Units))
		if check.Failed > 0 && magnitude(values) > check.Tolerance {
			ch.circleLargest(m.Grid, values)
		}
		d.addFigure("residual-"+check.Quantity, ch, caption)
	}
}

// addLeaks adds a table for each of the first leaks, and says what keeps columns undecided.
func (d *Document) addLeaks() {
	leaks := d.review.Location.Leaks
	for n, leak := range leaks[:min(len(leaks), leaksShown)] {
		t := htmlLeakTable(leak)
		if n > 0 {
			t.Folded = true
		}
		d.add(block{Table: t})
	}
	if later := len(leaks) - leaksShown; later > 0 {
		d.addNote(fmt.Sprintf("And %s; hsbdiag locate --format json lists them all.", plural(later, "later leak")))
	}
	heading := "What would decide every column"
	if d.review.ResidualMap == nil {
		heading = "Why there is no map of the residual"
	}
	d.add(block{Heading: heading, Items: describeGaps(d.review.Location.Missing)})
}

func htmlLeakTable(l *audit.Leak) *htmlTable {
	t := table{head: [][]string{
		{"i", "j", "lon", "lat", "first residual", "+/-", "largest"},
		{"", "", "°E", "°N", l.Units, l.Units, l.Units},
	}}
	for _, c := range columnsInOrderShown(l, mostRowsUnfolded) {
		i, j, lon, lat := describePlace(c.Place)
		t.addRow(i, j, lon, lat, shortNumber(c.Residual, 3), shortNumber(c.Uncertainty, 2), shortNumber(c.Largest, 3))
	}
	laidOut := newHTMLTable(capitalised(describeLeak(l)), t)
	laidOut.Foot = "First seen in " + describeInterval(l.Interval) + ". " + laidOut.Foot
	return laidOut
}
