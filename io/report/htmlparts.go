package report

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// addParts adds the figures and tables of the regions and layers. They are of the same series as the section.
func (d *Document) addParts() {
	source := d.review.Section.Source
	records := recordsWhere(d.review.Result.Records, func(r audit.Record) bool { return r.Source == source })
	if len(wholeOceanRecords(records)) == len(records) {
		d.addNote("No regions or layers were asked for.",
			"Add --region NAME=LON0,LON1,LAT0,LAT1, --regions FILE.nc or --layers 0,700,2000.")
	}
	if len(records) == 0 {
		return
	}
	d.addPartCurves(records, ocean.Heat, "")
	for _, quantity := range furtherQuantities(d.columns) {
		d.addPartCurves(records, quantity, "-"+quantity)
	}
	d.addPartTables(records)
}

// addPartCurves adds a figure of a quantity's change by region, and one by layer. Their names end in the suffix.
func (d *Document) addPartCurves(records []audit.Record, quantity, suffix string) {
	change := d.columns.Of(quantity, audit.KindChange)
	regions := changeCurves(records, change.Key, wholeRegionName)
	layers := changeCurves(records, change.Key, wholeLayerName)
	width := wide
	if len(regions) > 0 && len(layers) > 0 {
		width = narrow
	}
	title := capitalised(quantity) + " change by "
	if len(regions) > 0 {
		ch := changeChart(title+"region", change, records[0], regions, width)
		d.addFigure("regions"+suffix, ch, "Over the whole depth.")
	}
	if len(layers) > 0 {
		ch := changeChart(title+"layer", change, records[0], layers, width)
		d.addFigure("layers"+suffix, ch, "Over the whole ocean; depths are in metres, at rest.")
	}
}

// wholeRegionName names the region of a record that covers its whole depth. For any other record it returns "".
func wholeRegionName(r audit.Record) string {
	if r.Region == audit.Global || r.Layer != audit.AllDepths {
		return ""
	}
	return r.Region
}

// wholeLayerName names the layer of a record that covers the whole ocean. For any other record it returns "".
func wholeLayerName(r audit.Record) string {
	if r.Region != audit.Global || r.Layer == audit.AllDepths {
		return ""
	}
	return r.Layer
}

func (d *Document) addPartTables(records []audit.Record) {
	first, last := records[0], records[len(records)-1]
	title := "Contents of " + last.Source
	if time := shortDate(last.Time); time != "" {
		title += " at " + time
	}
	contents := newHTMLTable(title, partContentsTable(atLastTime(records), d.columns))
	if first.Time != last.Time {
		contents.Foot = "The change and the trend are since the first record. " + contents.Foot
	}
	d.add(block{Table: contents})

	budget := regionBudgetTable(atLastTime(records), d.columns)
	if len(budget.body) == 0 {
		return
	}
	const quantityAndUnits = 1 // the index of that column
	for _, row := range budget.body {
		row[quantityAndUnits] = typeset(row[quantityAndUnits])
	}
	d.add(block{Table: newHTMLTable("Budget of each region over the last interval", budget)})
}

// addDepthFigures adds a section of each tracer against time or, if there is one record, its profile.
func (d *Document) addDepthFigures() {
	s := d.review.Section
	hasDepths := len(s.Depths) > 0 && slices.Max(s.Depths) > 0
	if !hasDepths {
		d.addNote("No level has a depth. Give a mesh with the thickness at rest.")
		return
	}
	var notes []string
	if len(s.Times) == 1 {
		notes = append(notes, "There is one record, so these are its profiles. Output two or more for a section.")
	}
	const depthScale = "Depth is on a square-root scale."
	for _, tracer := range s.Tracers {
		switch {
		case len(tracer.Means) != len(s.Times):
			notes = append(notes, fmt.Sprintf("%s has no %s. Output it in three dimensions.", s.Source, tracer.Name))
		case len(s.Times) == 1:
			if ch := profileChart(s, tracer); ch != nil {
				d.addFigure("profile-"+tracer.Name, ch, depthScale)
			}
		default:
			if ch := sectionChart(s, tracer); ch != nil {
				d.addFigure("section-"+tracer.Name, ch, "Each level's mean, less that in the first record. "+depthScale)
			} else {
				notes = append(notes, fmt.Sprintf("No level's mean %s changes.", tracer.Name))
			}
		}
	}
	d.addNote(notes...)
}
