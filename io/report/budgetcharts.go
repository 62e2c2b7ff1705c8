package report

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hsbdiag/hsbdiag/diag/audit"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// A seriesBudget is the accumulation of one quantity in one of the page's series.
type seriesBudget struct {
	audit.Accumulation
	series *shownSeries
}

func (b seriesBudget) hasInput() bool { return b.Residual != nil }

// isComplete reports whether the budget has a true residual.
func (b seriesBudget) isComplete() bool { return b.hasInput() && len(b.Missing) == 0 }

func (b seriesBudget) curve(values []float64) curve {
	return curve{series: b.series, calendar: b.Calendar, dates: b.Times, values: values}
}

// elapsed returns the budget's whole time, in the unit of time of its quantity's rates, and the units of those.
// It returns 0 if the budget has no dates, or is not for each square metre.
func (b seriesBudget) elapsed() (time float64, rateUnits string) {
	rateUnits = b.series.columns.Of(b.Quantity, audit.KindResidual).Units
	brought, secondsPerUnit := ocean.Units(rateUnits).OverTime()
	times := newTimeAxis(b.Calendar, []string{b.Times[0], lastOf(b.Times)}, 1)
	if string(brought) != b.Units || !times.dated {
		return 0, ""
	}
	return calendar.Time(times.positions[1]-times.positions[0]).Seconds() / secondsPerUnit, rateUnits
}

// meanRate returns the last of some values as a rate over the budget's whole time, and the rate's units.
// Both are "" if there is no such rate.
func (b seriesBudget) meanRate(values []float64, digits int) (rate, units string) {
	time, rateUnits := b.elapsed()
	if values == nil || time <= 0 {
		return "", ""
	}
	return shortNumber(lastOf(values)/time, digits), typesetCF(rateUnits)
}

// leastRange returns values that an axis must hold, so that it does not magnify round-off into what
// looks like a leak. They are zero and, if the curves are smaller, what the default tolerance allows.
func (b seriesBudget) leastRange(curves ...[]float64) []float64 {
	time, _ := b.elapsed()
	allowed := time * b.series.columns.Of(b.Quantity, audit.KindContent).Tolerance
	if magnitude(curves...) < allowed {
		return []float64{-allowed, allowed}
	}
	return []float64{0}
}

// shortfall says, for a figure, what the budget lacks. It is "" if it lacks nothing.
func (b seriesBudget) shortfall() string {
	switch {
	case !b.hasInput():
		return "no input is known"
	case !b.isComplete():
		return "some input is missing"
	}
	return ""
}

// labelWithShortfall adds to a legend's label what the budget lacks.
func (b seriesBudget) labelWithShortfall(label string) string {
	if b.isComplete() {
		return label
	}
	return label + ": " + b.shortfall()
}

// budgetsChart returns an overlay with a curve for each of some budgets of one quantity.
func budgetsChart(title string, budgets []seriesBudget, values func(seriesBudget) []float64, width vg.Length) *overlay {
	var curves []curve
	for _, b := range budgets {
		curves = append(curves, b.curve(values(b)))
	}
	remark := "each from its own start"
	if len(budgets) == 1 {
		remark = budgets[0].shortfall()
	}
	return newOverlay(titleOf(budgets[0].Quantity)+" "+title, remark, curves, width)
}

// nameOfDifference says what the change less the input is in some budgets. It is a residual only if
// no input is missing.
func nameOfDifference(budgets []seriesBudget) string {
	if slices.ContainsFunc(budgets, func(b seriesBudget) bool { return b.hasInput() && !b.isComplete() }) {
		return "change less the known inputs"
	}
	return "residual"
}

// budgetChart draws the change in a quantity and its accumulated input, and shades what lies between them.
func budgetChart(budgets []seriesBudget, width vg.Length) *overlay {
	title, axisName := "change", "change"
	if slices.ContainsFunc(budgets, seriesBudget.hasInput) {
		title, axisName = "change and input", "gain"
	}
	o := budgetsChart(title, budgets, func(b seriesBudget) []float64 { return b.Change }, width)
	var shown [][]float64
	for _, b := range budgets {
		shown = append(shown, b.Change, b.Input, b.leastRange(b.Change, b.Input))
	}
	factor := o.scaleY(axisName, typesetCF(budgets[0].Units), shown...)

	for n, b := range budgets {
		change := divided(b.Change, factor)
		style := draw.LineStyle{Color: b.series.colour, Width: 1.8}
		if b.hasInput() { // The line is wide and light, so that the input shows on top of it.
			style = draw.LineStyle{Color: blend(b.series.colour, rgb(0xffffff), 0.3), Width: 4.6}
			o.addBand(o.positions[n], change, divided(b.Input, factor), paled(b.series.colour, bandOpacity))
		}
		o.addLine(o.positions[n], change, style)
		if len(budgets) > 1 {
			o.legend = append(o.legend, legendEntry{b.labelWithShortfall(o.label(n)), style})
		} else if b.hasInput() {
			o.addToLegend("change in content", style)
		}
	}
	inputStyle, inputName := draw.LineStyle{Color: textColour, Width: 1.2}, "accumulated input"
	if len(budgets) > 1 {
		inputName += " of each"
	} else if !budgets[0].isComplete() {
		inputName = "known inputs"
	}
	for n, b := range budgets {
		if b.hasInput() {
			o.addLine(o.positions[n], divided(b.Input, factor), inputStyle)
			o.addToLegend(inputName, inputStyle)
			o.addToLegend(nameOfDifference(budgets), o.bandStyle())
		}
	}
	return o
}

// bandOpacity is that of the shaded areas.
const bandOpacity = 0.2

// bandStyle shows a shaded area in the legend. It is grey if the areas have several colours.
func (o *overlay) bandStyle() draw.LineStyle {
	if len(o.curves) > 1 {
		return draw.LineStyle{Color: paled(mutedColour, bandOpacity)}
	}
	return draw.LineStyle{Color: paled(o.curves[0].series.colour, bandOpacity)}
}

// uncertaintyBand returns a residual less its uncertainty, and the residual plus it. Both are nil if it has none.
func (b seriesBudget) uncertaintyBand() (lower, upper []float64) {
	for n, uncertainty := range b.Uncertainty {
		lower = append(lower, b.Residual[n]-uncertainty)
		upper = append(upper, b.Residual[n]+uncertainty)
	}
	return lower, upper
}

// residualChart draws the change less the input on a scale of its own, with any uncertainty and tolerance.
// Each of the budgets must have an input.
func residualChart(budgets []seriesBudget, width vg.Length) *overlay {
	name := nameOfDifference(budgets)
	o := budgetsChart(name, budgets, func(b seriesBudget) []float64 { return b.Residual }, width)
	var shown [][]float64
	for _, b := range budgets {
		lower, upper := b.uncertaintyBand()
		shown = append(shown, b.Residual, lower, upper, b.Tolerance, divided(b.Tolerance, -1))
		if b.Tolerance == nil {
			shown = append(shown, b.leastRange(b.Residual))
		}
	}
	factor := o.scaleY("change less input", typesetCF(budgets[0].Units), shown...)

	uncertaintyStyle := o.bandStyle()
	for n, b := range budgets {
		lower, upper := b.uncertaintyBand()
		lower, upper = divided(lower, factor), divided(upper, factor)
		switch {
		case b.Uncertainty == nil:
		case len(budgets) == 1:
			o.addBand(o.positions[n], lower, upper, uncertaintyStyle.Color)
		default: // Bands that overlap would mix their colours, so only the edges are drawn.
			uncertaintyStyle = draw.LineStyle{Color: blend(mutedColour, rgb(0xffffff), 0.5), Width: 1}
			edge := draw.LineStyle{Color: blend(b.series.colour, rgb(0xffffff), 0.5), Width: 1}
			o.addLine(o.positions[n], lower, edge)
			o.addLine(o.positions[n], upper, edge)
		}
	}
	for n, b := range budgets {
		style := draw.LineStyle{Color: b.series.colour, Width: layeredWidth(n, len(budgets))}
		o.addLine(o.positions[n], divided(b.Residual, factor), style)
		if len(budgets) > 1 {
			o.legend = append(o.legend, legendEntry{b.labelWithShortfall(o.label(n)), style})
		} else {
			o.addToLegend(name, style)
		}
	}
	limitStyle := draw.LineStyle{Color: textColour, Width: 1, Dashes: []vg.Length{4, 3}}
	for n, b := range budgets {
		if b.Tolerance == nil {
			continue
		}
		// The tolerance grows evenly, so its two ends give the line.
		ends := func(values []float64) []float64 { return []float64{values[0], lastOf(values)} }
		o.addLine(ends(o.positions[n]), divided(ends(b.Tolerance), factor), limitStyle)
		o.addLine(ends(o.positions[n]), divided(ends(b.Tolerance), -factor), limitStyle)
		o.addToLegend("uncertainty", uncertaintyStyle)
		o.addToLegend("tolerance", limitStyle)
	}
	return o
}

func lastOf[T float64 | string](list []T) T { return list[len(list)-1] }
