package report

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

// curvesOf returns the curve of a key in each series that has it at two times.
func (d *Document) curvesOf(key string) (curves []curve) {
	for _, s := range d.series {
		if c := s.curveOf(key); len(c.values) > 1 {
			curves = append(curves, c)
		}
	}
	return curves
}

// widthInRows returns the width of figure n of some. Narrow figures stand in pairs. If their
// number is odd, the first has a row to itself.
func widthInRows(n, figures int) vg.Length {
	if n == 0 && figures%2 == 1 {
		return wide
	}
	return narrow
}

// columnsWith returns the columns that pass a test, and of which at least some series have a curve.
func (d *Document) columnsWith(leastCurves int, passes func(audit.Column) bool) audit.Columns {
	return slices.DeleteFunc(d.allColumns(), func(c audit.Column) bool {
		return !passes(c) || len(d.curvesOf(c.Key)) < leastCurves
	})
}

// addSeriesMeans overlays the mean of each tracer in several series, or draws its annual means in one.
// It adds nothing for the stored records of one series, which the figures of the budget show.
func (d *Document) addSeriesMeans() {
	leastCurves := 2
	if slices.ContainsFunc(d.series, func(s *shownSeries) bool { return s.provenance.Annual }) {
		leastCurves = 1
	}
	means := d.columnsWith(leastCurves, func(c audit.Column) bool { return c.Kind == audit.KindMean })
	for n, mean := range means {
		tracer, curves := strings.TrimPrefix(mean.Key, "mean_"), d.curvesOf(mean.Key)
		o := newOverlay("Mean "+tracer, "of the whole ocean, by volume", curves, widthInRows(n, len(means)))
		least, most := finiteRange(valuesOf(curves)...)
		setAxisRange(&o.Y, least, most)
		o.Y.Label.Text = fmt.Sprintf("%s (%s)", tracer, typesetCF(mean.Units))
		o.addGridLines()
		o.addCurves(1)
		d.addFigure("series-"+tracer, o.chart, strings.TrimSpace(remarksOn(curves, (*shownSeries).describeRecords)))
	}
}
