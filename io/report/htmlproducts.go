package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// columnsOfKind returns the columns of a kind of which some series has a curve.
func (d *Document) columnsOfKind(kind audit.ColumnKind) audit.Columns {
	return d.columnsWith(1, func(c audit.Column) bool { return c.Kind == kind })
}

// remarksOn joins what a function says of the series of some curves.
func remarksOn(curves []curve, describe func(*shownSeries) string) string {
	var remarks []remark
	for _, c := range curves {
		remarks = append(remarks, remark{c.series.label, describe(c.series)})
	}
	return joinRemarks(remarks)
}

// describeRecords says whether the records are annual means.
func (s *shownSeries) describeRecords() string {
	if s.provenance.Annual {
		return "each point is the mean of a calendar year."
	}
	return "each point is a stored record."
}

// addAnomalies adds a figure of each quantity's anomaly, if any series has one.
func (d *Document) addAnomalies() {
	anomalies := d.columnsOfKind(audit.KindAnomaly)
	for n, column := range anomalies {
		curves := d.curvesOf(column.Key)
		base := curves[0].series.provenance.Base
		against := "against the mean of " + base
		if slices.ContainsFunc(curves, func(c curve) bool { return c.series.provenance.Base != base }) {
			against = "each against its own base years"
		}
		o := newOverlay(titleOf(column.Quantity)+" anomaly", against, curves, widthInRows(n, len(anomalies)))
		o.addCurves(o.scaleY("anomaly", typesetCF(column.Units), append(valuesOf(curves), []float64{0})...))
		bases := remarksOn(curves, func(s *shownSeries) string {
			return "the base years are " + s.provenance.Base + "."
		})
		d.addFigure("anomaly-"+column.Quantity, o.chart,
			"Of the whole ocean."+bases+remarksOn(curves, (*shownSeries).describeRecords))
	}
}

// addDedrifted adds a figure of each quantity's change less the control's drift, if any series has one.
func (d *Document) addDedrifted() {
	dedrifted := d.columnsOfKind(audit.KindDedrifted)
	for n, column := range dedrifted {
		curves := d.curvesOf(column.Key)
		caption := "Of the whole ocean." + remarksOn(curves, (*shownSeries).describeControl) +
			remarksOn(curves, (*shownSeries).describeRecords)
		ch := dedriftedChart(column, curves, widthInRows(n, len(dedrifted)))
		d.addFigure("dedrifted-"+column.Quantity, ch, caption)
	}
}

func (s *shownSeries) describeControl() string {
	for _, match := range s.provenance.Controls {
		if match.Source == s.source {
			return fmt.Sprintf("the drift is a polynomial of degree %d, fitted to %s, whose %s is %s here.",
				match.Degree, match.Control, shortDate(match.ControlDate), shortDate(match.RunDate))
		}
	}
	return ""
}

// dedriftedChart draws some de-drifted changes, and the changes as they were.
func dedriftedChart(column audit.Column, curves []curve, width vg.Length) *chart {
	title := titleOf(column.Quantity) + " change less the control's drift"
	o := newOverlay(title, "since the first record", curves, width)
	var plain []curve
	for _, c := range curves {
		plain = append(plain, c.series.curveOf(c.series.columns.Of(column.Quantity, audit.KindChange).Key))
	}
	factor := o.scaleY("change", typesetCF(column.Units), slices.Concat(valuesOf(curves), valuesOf(plain))...)
	o.addCurves(factor)
	if len(curves) == 1 {
		o.addToLegend("de-drifted", draw.LineStyle{Color: curves[0].series.colour, Width: layeredWidth(0, 1)})
	}
	for n, c := range plain {
		if slices.Equal(c.dates, curves[n].dates) {
			style := draw.LineStyle{Color: blend(c.series.colour, rgb(0xffffff), 0.5), Width: 1.2}
			o.addLine(o.positions[n], divided(c.values, factor), style)
			if len(curves) > 1 {
				style.Color = blend(mutedColour, rgb(0xffffff), 0.5)
			}
			o.addToLegend("with the drift", style)
		}
	}
	return o.chart
}
