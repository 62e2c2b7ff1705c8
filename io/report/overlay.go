package report

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
)

// A curve is one number of a series against time. It has two points or more by the time it is drawn.
type curve struct {
	series   *shownSeries
	calendar string
	dates    []string
	values   []float64
}

// An overlay is a chart of some curves against time, which may be of several series.
type overlay struct {
	*chart
	curves    []curve
	positions [][]float64 // of each curve's points, along the x axis
	byDate    bool        // whether the x axis has dates, and not the time since each curve's start
}

// newOverlay returns a chart that has its x axis, but no lines yet. The subtitle names the series if there is
// only one, and then has the remark.
func newOverlay(title, remark string, curves []curve, width vg.Length) *overlay {
	var subtitle []string
	if len(curves) == 1 {
		subtitle = append(subtitle, curves[0].series.name)
	}
	if remark != "" {
		subtitle = append(subtitle, remark)
	}
	o := &overlay{chart: newChart(title, strings.Join(subtitle, "; "), width, 290), curves: curves}
	var axes []timeAxis
	for _, c := range curves {
		axis := newTimeAxis(c.calendar, c.dates, mostDateTicks(width))
		axes = append(axes, axis)
		o.positions = append(o.positions, axis.positions)
	}
	o.byDate = shareDates(axes)
	switch {
	case o.byDate:
		axes[0].apply(&o.X)
	case slices.ContainsFunc(axes, func(a timeAxis) bool { return !a.dated }):
		o.placeByNumber()
	default:
		o.placeByElapsedTime()
	}
	o.X.Min, o.X.Max = finiteRange(o.positions...)
	return o
}

// shareDates reports whether some curves can stand on one axis of dates. They must have one calendar, and
// together must fill half of the axis. A control run in the years 101 to 140 and a run from 1850 do not.
func shareDates(axes []timeAxis) bool {
	var filled float64
	var ends []float64
	for _, a := range axes {
		if !a.dated || a.Calendar != axes[0].Calendar {
			return false
		}
		first, last := finiteRange(a.positions)
		filled += last - first
		ends = append(ends, first, last)
	}
	return 2*filled >= slices.Max(ends)-slices.Min(ends)
}

func (o *overlay) placeByNumber() {
	for _, positions := range o.positions {
		for n := range positions {
			positions[n] = float64(n + 1)
		}
	}
	o.X.Label.Text, o.X.Tick.Marker = "record", wholeNumberTicks
}

func (o *overlay) placeByElapsedTime() {
	longest := 0.0 // [s]
	for _, positions := range o.positions {
		first := positions[0]
		for n := range positions {
			positions[n] = (positions[n] - first) / float64(calendar.Second)
		}
		longest = max(longest, slices.Max(positions))
	}
	unit, seconds := "days", float64(day)
	if longest > 2*hsb.Year {
		unit = "years"
	}
	for n, c := range o.curves {
		if unit == "years" {
			seconds = yearSeconds(c.calendar)
		}
		o.positions[n] = divided(o.positions[n], seconds)
	}
	o.X.Label.Text = unit + " since the start of each curve"
}

// yearSeconds returns the mean length of a calendar's year [s].
func yearSeconds(calendarName string) float64 {
	c, err := calendar.Parse(calendarName)
	if err != nil {
		return hsb.Year
	}
	const years = 400 // Every calendar repeats in that time.
	return c.AddMonths(0, 12*years).Seconds() / years
}

// label names a curve in the legend. Where the axis has no dates, it gives the curve's own.
func (o *overlay) label(n int) string {
	c := o.curves[n]
	first, last := dayOf(c.dates[0]), dayOf(c.dates[len(c.dates)-1])
	if o.byDate || first == "" {
		return c.series.label
	}
	if yearOf(first) != yearOf(last) {
		first, last = yearOf(first), yearOf(last)
	}
	return fmt.Sprintf("%s (%s to %s)", c.series.label, first, last)
}

// positionOf returns where a date of curve n lies along the x axis, or NaN if it is no date.
func (o *overlay) positionOf(n int, date string) float64 {
	c, positions := o.curves[n], o.positions[n]
	times := newTimeAxis(c.calendar, []string{c.dates[0], date, lastOf(c.dates)}, 1)
	if !times.dated {
		return math.NaN()
	}
	first, wanted, last := times.positions[0], times.positions[1], times.positions[2]
	return positions[0] + (wanted-first)/(last-first)*(lastOf(positions)-positions[0])
}

// scaleY makes the y axis hold some lists of values, and names it. It returns what to divide values by.
func (ch *chart) scaleY(name, units string, lists ...[]float64) (factor float64) {
	least, most := finiteRange(lists...)
	factor, units = scaledUnits(magnitude(lists...), units)
	setAxisRange(&ch.Y, least/factor, most/factor)
	ch.Y.Label.Text = fmt.Sprintf("%s (%s)", name, units)
	ch.addGridLines()
	return factor
}

// addToLegend adds an entry, unless one has that name.
func (ch *chart) addToLegend(name string, style draw.LineStyle) {
	if !slices.ContainsFunc(ch.legend, func(e legendEntry) bool { return e.name == name }) {
		ch.legend = append(ch.legend, legendEntry{name, style})
	}
}

// paled returns a colour that is partly transparent. The opacity is from 0 to 1.
func paled(c color.NRGBA, opacity float64) color.NRGBA {
	c.A = uint8(opacity * 0xff)
	return c
}

// valuesOf returns the values of each curve.
func valuesOf(curves []curve) (lists [][]float64) {
	for _, c := range curves {
		lists = append(lists, c.values)
	}
	return lists
}

// addCurves draws each curve in the colour of its series, after dividing it by a factor.
func (o *overlay) addCurves(factor float64) {
	for n, c := range o.curves {
		style := draw.LineStyle{Color: c.series.colour, Width: layeredWidth(n, len(o.curves))}
		o.addLine(o.positions[n], divided(c.values, factor), style)
		if len(o.curves) > 1 {
			o.legend = append(o.legend, legendEntry{o.label(n), style})
		}
	}
}
