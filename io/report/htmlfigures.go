package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

func (d *Document) drift() {
	drifts := d.review.Drifts
	if len(drifts) == 0 {
		d.add(block{Note: "Drift needs two times. Output two or more dated records, or restarts with NEMO's budget on."})
		return
	}
	if slices.ContainsFunc(drifts, func(x audit.Drift) bool { return !x.InputsUnknown }) {
		d.add(block{Text: "What the ocean has gained beyond its inputs. A run that conserves stays between the dashed lines, with all of its band."})
	}
	for n, x := range drifts {
		width := narrow
		if n == 0 && len(drifts) != 2 {
			width = wide
		}
		factor, units := driftUnits(x)
		last := func(values []float64, digits int) string { return short(values[len(values)-1]/factor, digits) }
		caption := fmt.Sprintf("Ends at %s %s. Some input is not known, so this is the whole change and not a leak; hsbdiag xios prints what to output.", last(x.Values, 3), units)
		if !x.InputsUnknown {
			caption = fmt.Sprintf("Ends at %s ± %s %s; the tolerance allows %s.", last(x.Values, 3), last(x.Uncertainty, 2), units, last(x.Tolerance, 2))
		}
		d.draw("drift-"+x.Quantity, driftChart(x, width), caption)
	}
}

func (d *Document) parts() {
	source := d.review.Section.Source
	records := slices.DeleteFunc(slices.Clone(d.review.Result.Records), func(r audit.Record) bool { return r.Source != source })
	if !slices.ContainsFunc(records, func(r audit.Record) bool { return !isWhole(r) }) {
		d.add(block{Note: "No regions or layers were asked for. Add --region NAME=LON0,LON1,LAT0,LAT1, --regions FILE.nc or --layers 0,700,2000."})
	}
	regions := curves(records, func(r audit.Record) (string, bool) {
		return r.Region, r.Region != audit.Global && r.Layer == audit.AllDepths
	})
	layers := curves(records, func(r audit.Record) (string, bool) {
		return r.Layer, r.Region == audit.Global && r.Layer != audit.AllDepths
	})
	width := wide
	if len(regions) > 0 && len(layers) > 0 {
		width = narrow
	}
	if len(regions) > 0 {
		d.draw("regions", curveChart("Heat change by region", records[0], regions, width), "Over the whole depth.")
	}
	if len(layers) > 0 {
		d.draw("layers", curveChart("Heat change by layer", records[0], layers, width), "Over the whole ocean; depths are in metres, at rest.")
	}
	contents, budget := partTables(records)
	title := "Contents of " + source
	if last := date(records[len(records)-1].Time); last != "" {
		title += " at " + last
	}
	g := newGrid(title, 2, 2, contents)
	if records[0].Time != records[len(records)-1].Time {
		g.Foot = "The change and the trend are since the first record. " + g.Foot
	}
	d.add(block{Table: g})
	if len(budget) > 2 {
		for _, row := range budget {
			row[1] = typeset(row[1])
		}
		d.add(block{Table: newGrid("Budget of each region over the last interval", 1, 2, slices.Delete(budget, 1, 2))})
	}
}

func (d *Document) depth() {
	s := d.review.Section
	if len(s.Depths) == 0 || !(slices.Max(s.Depths) > 0) {
		d.add(block{Note: "No level has a depth. Give a mesh with the thickness at rest (e3t_0)."})
		return
	}
	var notes []string
	if len(s.Times) == 1 {
		notes = append(notes, "There is one record, so these are its profiles. Output two or more for a section.")
	}
	for _, t := range []struct {
		name, variable, units, changeUnits string
		means                              [][]float64
	}{{"temperature", "toce", "°C", "K", s.Tracers[0].Means}, {"salinity", "soce", "psu", "psu", s.Tracers[1].Means}} {
		if len(t.means) != len(s.Times) {
			notes = append(notes, fmt.Sprintf("%s has no %s. Output it in three dimensions (%s).", s.Source, t.name, t.variable))
		} else if len(s.Times) == 1 {
			if h := profileChart(s, t.name, t.units, t.means[0]); h != nil {
				d.draw("profile-"+t.name, h, "Depth is on a square-root scale.")
			}
		} else if h := sectionChart(s, t.name, t.changeUnits, t.means); h != nil {
			d.draw("section-"+t.name, h, "Each level's mean, less that in the first record. Depth is on a square-root scale.")
		} else {
			notes = append(notes, fmt.Sprintf("No level's mean %s changes.", t.name))
		}
	}
	d.notes(notes)
}

func (d *Document) notes(notes []string) {
	if len(notes) > 0 {
		d.add(block{Note: strings.Join(notes, " ")})
	}
}

func (d *Document) maps() {
	m, times := d.review.ChangeMap, d.review.Section.Times
	var notes []string
	if len(times) == 1 {
		notes = append(notes, "There is one record, so these are its contents. Output two or more for a map of change.")
	}
	for q, units := range []string{"J/m²", "kg/m²"} {
		name, contents, changes := model.Quantity(q).String(), m.Field(keys.MapContent[q]), m.Field(keys.MapChange[q])
		const caption = "Over the whole depth of each column. Land is grey."
		switch lo, hi := extent(contents); {
		case lo > hi:
			notes = append(notes, fmt.Sprintf("%s has no %s to map.", m.Source, []string{"temperature", "salinity"}[q]))
		case len(times) == 1:
			subtitle := strings.TrimSuffix(m.Source+", "+date(m.Time), ", ")
			d.draw("content-"+name, mapChart(capital(name)+" content", subtitle, m, contents, sequential(lo, hi), units), caption)
		case magnitude(changes) <= 0x1p-50*magnitude(contents):
			notes = append(notes, fmt.Sprintf("No column's %s content changes.", name))
		default:
			subtitle := when(audit.Interval{Source: m.Source, Start: times[0], End: m.Time})
			d.draw("change-"+name, mapChart("Change in "+name+" content", subtitle, m, changes, diverging(magnitude(changes)), units), caption)
		}
	}
	d.notes(notes)
	d.residuals()
}

func (d *Document) residuals() {
	l, m := d.review.Location, d.review.ResidualMap
	for q := range model.Volume {
		at := slices.IndexFunc(l.Quantities, func(c audit.ColumnCheck) bool { return c.Quantity == q.String() })
		if at < 0 || m == nil {
			continue
		}
		c, values := l.Quantities[at], m.Field(keys.Residual[q])
		if lo, hi := extent(values); lo > hi {
			continue
		}
		// What is within the tolerance stays pale: round-off should not look like a leak.
		limit := max(magnitude(values), 2*c.Tolerance, 1e-30)
		subtitle := when(audit.Interval{Source: m.Source, Start: m.Start, End: m.End})
		title, caption := " residual of each column", "Grey is land, or has no residual."
		if c.Passed+c.Failed == 0 {
			title, caption = " residual of each column (undecided)", "These values are no proof of a leak: see below. "+caption
		}
		h := mapChart(capital(c.Quantity)+title, subtitle, m, values, diverging(limit), typeset(c.Units))
		if c.Failed > 0 && magnitude(values) > c.Tolerance {
			h.ring(m, values)
		}
		d.draw("residual-"+c.Quantity, h, fmt.Sprintf("Columns over the whole run: %d pass, %d fail, %d undecided. %s", c.Passed, c.Failed, c.Undecided, caption))
	}
	for n, leak := range l.Leaks[:min(len(l.Leaks), leaksShown)] {
		g := leakTable(leak)
		g.Folded = g.Folded || n > 0
		d.add(block{Table: g})
	}
	if later := len(l.Leaks) - leaksShown; later > 0 {
		d.add(block{Note: fmt.Sprintf("And %s; hsbdiag locate --format json has all.", plural(later, "later leak"))})
	}
	if gaps := withGaps(nil, l.Missing); m == nil && len(gaps) > 0 {
		d.add(block{Note: "There is no map of the residual, as " + strings.Join(gaps, "; ") + "."})
	} else {
		d.add(block{Heading: "What would decide every column", Items: gaps})
	}
}
