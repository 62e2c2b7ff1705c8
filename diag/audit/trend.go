package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/keys"
	"github.com/hsbdiag/hsbdiag/internal/model"
)

// dot is sum(x y). It adds in order and fuses nothing, unlike gonum's, whose bits
// depend on the processor.
func dot(x, y []float64) (sum float64) {
	for n := range x {
		sum += float64(x[n] * y[n])
	}
	return sum
}

// centred returns values less their mean.
func centred(values []float64) []float64 {
	var sum float64
	for _, x := range values {
		sum += x
	}
	deviations := make([]float64, len(values))
	for n, x := range values {
		deviations[n] = x - sum/float64(len(values))
	}
	return deviations
}

// slope fits a straight line by least squares, and returns its slope and the
// standard error of that, which is NaN for two points. About the means,
//
//	b = sum(x y) / sum(x x)     stderr^2 = sum((y - b x)^2) / (n - 2) / sum(x x)
func slope(x, y []float64) (b, stderr float64) {
	x, y = centred(x), centred(y)
	b = dot(x, y) / dot(x, x)
	if len(x) < 3 {
		return b, math.NaN()
	}
	for n := range y {
		y[n] -= float64(b * x[n])
	}
	return b, math.Sqrt(dot(y, y) / float64(len(x)-2) / dot(x, x))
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
