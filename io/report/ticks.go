package report

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
)

// slack keeps a round number from being missed through its rounding.
const slack = 1e-9

// roundStep returns the least of 1, 2 or 5 times a power of ten that reaches x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range []float64{1, 2, 5} {
		if digit*power >= x*(1-slack) {
			return digit * power
		}
	}
	return 10 * power
}

// roundTicks marks round numbers on an axis.
type roundTicks struct{ leastStep float64 }

var wholeNumberTicks = roundTicks{leastStep: 1}

// Ticks divides a range into at most seven steps.
func (r roundTicks) Ticks(least, most float64) (ticks []plot.Tick) {
	const mostSteps, mostTicks = 7, 10
	step := roundStep(max((most-least)/mostSteps, r.leastStep))
	decimals := max(0, -int(math.Floor(math.Log10(step)+slack)))
	for n := math.Ceil(least/step - slack); n <= most/step+slack && len(ticks) < mostTicks; n++ {
		label := "0"
		if n != 0 {
			label = strconv.FormatFloat(n*step, 'f', decimals, 64)
			label = strings.Replace(label, "-", "−", 1) // The second is the minus sign of print.
		}
		ticks = append(ticks, plot.Tick{Value: min(max(n*step, least), most), Label: label})
	}
	return ticks
}

// depthAxis runs downwards with the square root of depth, which gives the thin
// upper levels room.
type depthAxis struct{}

// The plot calls this to learn how far up the axis a depth is, from 0 to 1.
func (depthAxis) Normalize(_, bottom, depth float64) float64 {
	return 1 - math.Sqrt(max(depth, 0)/bottom)
}

// Ticks marks the roundest depths that there is room for.
func (depthAxis) Ticks(_, bottom float64) []plot.Tick {
	const leastGap = 0.08 // as a fraction of the axis
	ticks := []plot.Tick{{Value: 0, Label: "0"}}
	for _, digit := range []float64{1, 5, 2, 3, 4} {
		for power := 4; power >= -2; power-- {
			depth := digit * math.Pow10(power)
			tooClose := func(t plot.Tick) bool {
				return math.Abs(math.Sqrt(depth/bottom)-math.Sqrt(t.Value/bottom)) < leastGap
			}
			if depth <= bottom && !slices.ContainsFunc(ticks, tooClose) {
				ticks = append(ticks, plot.Tick{Value: depth, Label: shortNumber(depth, 3)})
			}
		}
	}
	return ticks
}

// apply makes an axis run from the surface to a depth [m].
func (d depthAxis) apply(y *plot.Axis, bottom float64) {
	y.Min, y.Max = 0, bottom
	y.Scale = d
	y.Tick.Marker = d
	y.Label.Text = "depth (m)"
}
