package audit

import (
	"math"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
)

// dot returns sum(x y). It adds in order and fuses nothing. The bits of gonum's depend on the processor.
func dot(x, y []float64) (sum float64) {
	for n := range x {
		sum += float64(x[n] * y[n])
	}
	return sum
}

// centred returns some values less their mean.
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

// fitLine fits a straight line by least squares. It returns the slope b and its standard
// error, which is NaN for two points. With x and y taken about their means,
//
//	b = sum(x y) / sum(x x)     stderr^2 = sum((y - b x)^2) / (n - 2) / sum(x x)
func fitLine(x, y []float64) (slope, stderr float64) {
	x, y = centred(x), centred(y)
	slope = dot(x, y) / dot(x, x)
	if len(x) < 3 {
		return slope, math.NaN()
	}
	for n := range y {
		y[n] -= float64(slope * x[n])
	}
	return slope, math.Sqrt(dot(y, y) / float64(len(x)-2) / dot(x, x))
}

// addTrends gives the last of a part's records the trends through them all. They are of some points.
// A trend as a flux is spread over the area of the part's region [m2], so that the layers add up.
func (r *recorder) addTrends(records []Record, points []*point, area float64) {
	if len(records) < 2 || area == 0 {
		return
	}
	last := records[len(records)-1].Values
	for _, q := range r.Quantities {
		var years, changes []float64
		for n, p := range points {
			if p.state.Has(q) {
				years = append(years, (p.time-points[0].time).Seconds()/hsb.Year)
				changes = append(changes, records[n].Values[r.key(q, KindChange)])
			}
		}
		if len(years) < 2 || !points[len(points)-1].state.Has(q) {
			continue
		}
		set := func(kind, asFlux ColumnKind, perYear float64) {
			if math.IsNaN(perYear) {
				return
			}
			last[r.key(q, kind)] = perYear
			if key := r.key(q, asFlux); key != "" {
				last[key] = perYear / hsb.Year / area
			}
		}
		trend, stderr := fitLine(years, changes)
		set(KindTrend, KindTrendFlux, trend)
		set(KindTrendError, KindTrendFluxError, stderr)
	}
}
