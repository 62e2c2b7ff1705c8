package report

import (
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
)

var failColour = rgb(0xb3261e)

// markFailure shows, on a chart of residuals, the stretch that fails first and the onset of the leak. A stretch
// can fail while the residual since the start is within the tolerance, and the chart must not then look like a pass.
// It returns a sentence for the caption, after a space, or "" if nothing fails.
func (d *Document) markFailure(o *overlay, quantity string) string {
	if d.review == nil {
		return ""
	}
	quantities := d.review.Check.Quantities
	at := slices.IndexFunc(quantities, func(q audit.QuantityCheck) bool { return q.Quantity == quantity })
	if at < 0 || quantities[at].FirstFailure == nil {
		return ""
	}
	q := quantities[at]
	failure := q.FirstFailure
	text := fmt.Sprintf(" The first stretch to fail is %s, with %s ± %s %s.", describeDates(failure.Interval),
		shortNumber(failure.Residual, 3), shortNumber(failure.Uncertainty, 2), typeset(q.Units))

	// A quantity's first accumulation is of the simulation that fails.
	all := accumulationsOf(d.review)
	source := all[slices.IndexFunc(all, func(a audit.Accumulation) bool { return a.Quantity == quantity })].Source
	n := slices.IndexFunc(o.curves, func(c curve) bool { return c.series.source == source })
	if n < 0 {
		return text
	}
	from, to := o.positionOf(n, failure.Start), o.positionOf(n, failure.End)
	if from < o.X.Max && to > o.X.Min {
		o.addBar(max(from, o.X.Min), min(to, o.X.Max))
	}
	if onset := o.positionOf(n, q.Onset); onset >= o.X.Min && onset <= o.X.Max {
		style := draw.LineStyle{Color: failColour, Width: 1.2, Dashes: []vg.Length{1.5, 2}}
		o.Add(painter(func(c draw.Canvas, x, _ transform) {
			c.StrokeLine2(style, x(onset), c.Min.Y, x(onset), c.Max.Y)
		}))
		o.addToLegend("onset", style)
	}
	return text
}

// addBar marks a stretch of the x axis, however short, as the first failure.
func (o *overlay) addBar(from, to float64) {
	const height, leastWidth = 4, 2 // [points]
	o.Add(painter(func(c draw.Canvas, x, _ transform) {
		c.FillPolygon(failColour, rectangle(x(from), c.Min.Y, max(x(to), x(from)+leastWidth), c.Min.Y+height))
	}))
	o.addToLegend("first failure", draw.LineStyle{Color: failColour, Width: height})
}
