package audit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// slope fits a straight line by least squares, and returns its slope and the
// standard error of that, which is NaN for two points.
func slope(x, y []float64) (b, stderr float64) {
	// With weights, gonum adds in order; without, in an order that depends on addresses.
	ones := slices.Repeat([]float64{1}, len(x))
	a, b := stat.LinearRegression(x, y, ones, false)
	if len(x) < 3 {
		return b, math.NaN()
	}
	var misfit float64
	for n := range x {
		miss := y[n] - (a + float64(b*x[n]))
		misfit += float64(miss * miss)
	}
	return b, math.Sqrt(misfit / float64(len(x)-2) / (stat.Variance(x, ones) * float64(len(x)-1)))
}

// addTrends gives the last of a part's records the trends through them all. A
// flux is per unit area of the part's region, so that layers add up.
func (b *book) addTrends(records []Record, area float64) {
	if len(records) < 2 || area == 0 {
		return
	}
	years, changes := make([]float64, len(records)), make([]float64, len(records))
	last := records[len(records)-1].Values
	for q := range model.NumQuantities {
		if _, known := last[keys.Change[q]]; !known {
			continue
		}
		for n, r := range records {
			years[n], changes[n] = (b.points[n].time-b.points[0].time).Seconds()/hsb.Year, r.Values[keys.Change[q]]
		}
		trend, stderr := slope(years, changes)
		for key, x := range map[string]float64{keys.Trend[q]: trend, keys.TrendError[q]: stderr} {
			if !math.IsNaN(x) {
				last[key] = x
			}
		}
	}
	for key, from := range map[string]string{keys.HeatTrendFlux: keys.Trend[model.Heat], keys.HeatTrendFluxError: keys.TrendError[model.Heat]} {
		if x, known := last[from]; known {
			last[key] = x / hsb.Year / area
		}
	}
}
