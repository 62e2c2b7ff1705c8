package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A transported is a quantity that a northward transport may have.
type transported struct {
	quantity, units string
	// parts returns the transport, and how much of it comes of spreading the residual.
	parts func(audit.NorthwardTransport) (whole, ofResidual *float64)
}

var transportedQuantities = []transported{
	{ocean.Heat, "W", func(t audit.NorthwardTransport) (*float64, *float64) { return t.Heat, t.HeatResidual }},
	{ocean.Salt, "kg/s", func(t audit.NorthwardTransport) (*float64, *float64) { return t.Salt, t.SaltResidual }},
}

// A transportCurve is the northward transport of one quantity in one series.
type transportCurve struct {
	series            *shownSeries
	latitudes, values []float64
	residual          float64 // the largest part of any value that comes of spreading the residual
}

func (q transported) curves(all []*shownSeries) (curves []transportCurve) {
	for _, s := range all {
		c := transportCurve{series: s}
		for _, t := range s.transport {
			value, ofResidual := q.parts(t)
			if value != nil {
				c.latitudes, c.values = append(c.latitudes, t.Latitude), append(c.values, *value)
			}
			if ofResidual != nil {
				c.residual = max(c.residual, math.Abs(*ofResidual))
			}
		}
		if c.values != nil {
			curves = append(curves, c)
		}
	}
	return curves
}

// addNorthwardTransport adds a figure of each quantity's transport by latitude, if any series has a transport.
func (d *Document) addNorthwardTransport() {
	if !slices.ContainsFunc(d.series, func(s *shownSeries) bool { return s.transport != nil }) {
		return
	}
	d.add(block{Text: "What must cross each latitude, in the mean over a series, to balance the ocean to its south: " +
		"the input there, less what is stored. It is implied by the budget, and not summed from the currents. " +
		"Any residual of the whole ocean is spread evenly over its area, so that the curve ends at zero."})
	var notes []string
	for _, q := range transportedQuantities {
		if curves := q.curves(d.series); curves != nil {
			d.addFigure("transport-"+q.quantity, transportChart(q, curves), transportCaption(q, curves))
		} else {
			notes = append(notes, "No series has "+q.quantity+" with all of its inputs, so it has no transport.")
		}
	}
	d.addNote(notes...)
}

func transportCaption(q transported, curves []transportCurve) string {
	var periods, doubts []remark
	residual := 0.0
	for _, c := range curves {
		period, doubt := remark{label: c.series.label}, remark{label: c.series.label}
		if t := c.series.transport[0]; t.Start != "" {
			period.text = fmt.Sprintf("the mean is from %s to %s.", dayOf(t.Start), dayOf(t.End))
		}
		if c.residual > magnitude(c.values) {
			doubt.text = "that is more than the transport itself, so the curve's shape is not to be trusted."
		}
		periods, doubts = append(periods, period), append(doubts, doubt)
		residual = max(residual, c.residual)
	}
	caption := "Northward is positive." + joinRemarks(periods)
	if residual > 0 {
		factor, units := scaledUnitsInText(residual, q.units)
		caption += fmt.Sprintf(" The residual that is spread is %s %s at most.", shortNumber(residual/factor, 2), units)
	}
	return caption + joinRemarks(doubts)
}

func transportChart(q transported, curves []transportCurve) *chart {
	subtitle := "implied by the budget"
	if len(curves) == 1 {
		subtitle = curves[0].series.name + "; " + subtitle
	}
	ch := newChart("Northward "+q.quantity+" transport", subtitle, narrow, 290)
	shown, latitudes := [][]float64{{0}}, [][]float64{}
	for _, c := range curves {
		shown, latitudes = append(shown, c.values), append(latitudes, c.latitudes)
	}
	south, north := finiteRange(latitudes...)
	setAxisRange(&ch.X, south, north)
	ch.X.Label.Text, ch.X.Tick.Marker = "latitude", latitudeTicks{}
	factor := ch.scaleY("transport", q.units, shown...)
	ch.Add(painter(func(c draw.Canvas, _, y transform) {
		c.StrokeLine2(draw.LineStyle{Color: mutedColour, Width: 0.7}, c.Min.X, y(0), c.Max.X, y(0))
	}))
	for n, c := range curves {
		style := draw.LineStyle{Color: c.series.colour, Width: layeredWidth(n, len(curves))}
		ch.addLine(c.latitudes, divided(c.values, factor), style)
		if len(curves) > 1 {
			ch.legend = append(ch.legend, legendEntry{c.series.label, style})
		}
	}
	return ch
}

// latitudeTicks marks round latitudes, as in 30°S.
type latitudeTicks struct{}

// Ticks marks every 30 degrees of a wide range, and round numbers of a narrower one.
func (latitudeTicks) Ticks(south, north float64) []plot.Tick {
	const wideRange, wideStep = 100, 30 // [degrees]
	ticks := roundTicks{}.Ticks(south, north)
	if north-south > wideRange {
		ticks = nil
		for n := math.Ceil(south / wideStep); n*wideStep <= north; n++ {
			ticks = append(ticks, plot.Tick{Value: n * wideStep})
		}
	}
	for n, tick := range ticks {
		ticks[n].Label = strconv.FormatFloat(math.Abs(tick.Value), 'g', 6, 64) + "°"
		if tick.Value < 0 {
			ticks[n].Label += "S"
		} else if tick.Value > 0 {
			ticks[n].Label += "N"
		}
	}
	return ticks
}
