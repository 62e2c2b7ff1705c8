package report

import (
	"fmt"
	"slices"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// addParts adds the figures and tables of the regions and layers.
func (d *Document) addParts() {
	hasParts := func(s *shownSeries) bool { return len(wholeOceanRecords(s.records)) < len(s.records) }
	if !slices.ContainsFunc(d.series, hasParts) {
		remedy := "Add"
		if d.review == nil {
			remedy = "Save the result again, and give run"
		}
		d.addNote("No regions or layers were asked for.",
			remedy+" --region NAME=LON0,LON1,LAT0,LAT1, --regions FILE.nc or --layers 0,700,2000.")
	}
	for _, s := range d.leadingSeries() {
		d.addPartCurves(s, ocean.Heat, "")
		for _, quantity := range furtherQuantities(s.columns) {
			d.addPartCurves(s, quantity, "-"+quantity)
		}
		d.addPartTables(s)
	}
}

// leadingSeries returns the series whose parts are shown. Of saved results those are all. Of a run they are
// the series of the section and, if there are several simulations, those that the budget's curves show.
func (d *Document) leadingSeries() (leading []*shownSeries) {
	isOverlaid := slices.ContainsFunc(d.budgetGroups(), func(group []seriesBudget) bool { return len(group) > 1 })
	for _, s := range d.series {
		switch {
		case len(s.records) == 0:
		case d.review != nil && s.section != nil:
			leading = slices.Insert(leading, 0, s)
		case d.review == nil || (isOverlaid && s.accumulations != nil):
			leading = append(leading, s)
		}
	}
	if leading == nil { // The series of the section has no annual means.
		return slices.DeleteFunc(slices.Clone(d.series), func(s *shownSeries) bool { return len(s.records) == 0 })
	}
	return leading
}

// addPartCurves adds figures of a quantity's change by region and by layer, and likewise of any anomaly
// and de-drifted change. Their names end in the suffix.
func (d *Document) addPartCurves(s *shownSeries, quantity, suffix string) {
	for _, shown := range []struct {
		kind                audit.ColumnKind
		name, against, stem string
	}{
		{audit.KindChange, "change", "since the first record", ""},
		{audit.KindAnomaly, "anomaly", "against the mean of " + s.provenance.Base, "-anomaly"},
		{audit.KindDedrifted, "change less the control's drift", "since the first record", "-dedrifted"},
	} {
		column := s.columns.Of(quantity, shown.kind)
		regions := changeCurves(s.records, column.Key, wholeRegionName)
		layers := changeCurves(s.records, column.Key, wholeLayerName)
		width := wide
		if len(regions) > 0 && len(layers) > 0 {
			width = narrow
		}
		title, subtitle := capitalised(quantity)+" "+shown.name+" by ", s.name+", "+shown.against
		if len(regions) > 0 {
			ch := changeChart(title+"region", subtitle, column, s.records[0].Calendar, regions, width)
			d.addFigure("regions"+shown.stem+suffix, ch, "Over the whole depth; "+s.describeRecords())
		}
		if len(layers) > 0 {
			ch := changeChart(title+"layer", subtitle, column, s.records[0].Calendar, layers, width)
			caption := "Over the whole ocean; " + s.describeRecords() + " Depths are in metres, at rest."
			d.addFigure("layers"+shown.stem+suffix, ch, caption)
		}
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

func (d *Document) addPartTables(s *shownSeries) {
	records := s.records
	first, last := records[0], records[len(records)-1]
	title := "Contents of " + s.name
	if time := shortDate(last.Time); s.provenance.Annual {
		title += " in the mean of " + yearOf(dayOf(last.Time))
	} else if time != "" {
		title += " at " + time
	}
	contents := newHTMLTable(title, partContentsTable(atLastTime(records), s.columns))
	if first.Time != last.Time {
		contents.Foot = "The change and the trend are since the first record. " + contents.Foot
	}
	d.add(block{Table: contents})

	budget := regionBudgetTable(atLastTime(records), s.columns)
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
func (d *Document) addDepthFigures(s *audit.Section) {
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
				d.addFigure("section-"+tracer.Name, ch, sectionCaption(s)+depthScale)
			} else {
				notes = append(notes, fmt.Sprintf("No level's mean %s changes.", tracer.Name))
			}
		}
	}
	d.addNote(notes...)
}

func sectionCaption(s *audit.Section) string {
	const mostResolved = 400 // about how many records fit side by side
	caption := "Each level's mean, less that in the first record. "
	if len(s.Times) > mostResolved {
		caption += "Where records share a pixel, the largest change is shown. "
	}
	return caption
}
