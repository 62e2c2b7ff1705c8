package audit

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/ocean"
)

// An annualMapper turns the maps of a series' points into those of its annual means.
type annualMapper struct {
	series *ocean.Series
	years  []averaging // those that have not been handed over
	use    func(*Map) error

	next  int          // the point whose map comes next
	sums  [][]MapField // for each of the first years, once it has begun
	first [][]float64  // by field: the mean change in the first year, from which the changes count
}

// add takes the map of the next point, and hands over any year that ends with it.
func (a *annualMapper) add(m *Map) error {
	for n, year := range a.years {
		at := a.next - year.weights[0].point
		if at < 0 {
			break
		}
		if n == len(a.sums) {
			a.sums = append(a.sums, zeroedFields(m.Fields))
		}
		share := year.weights[at].seconds / year.seconds()
		for f, sum := range a.sums[n] {
			for c, x := range m.Fields[f].Values {
				sum.Values[c] += float64(share * x)
			}
		}
	}
	a.next++
	if len(a.years) == 0 || a.next < a.years[0].weights[0].point+len(a.years[0].weights) {
		return nil
	}
	mean, period := *m, a.years[0].period
	mean.Time = a.series.Date(period.Middle())
	mean.Start, mean.End = a.series.Date(period.Start), a.series.Date(period.End)
	mean.Fields = a.sums[0]
	a.years, a.sums = a.years[1:], slices.Delete(a.sums, 0, 1)
	a.countChangesFromFirstYear(mean.Fields)
	return a.use(&mean)
}

func (a *annualMapper) countChangesFromFirstYear(fields []MapField) {
	if a.first == nil {
		a.first = make([][]float64, len(fields))
	}
	for n, f := range fields {
		if f.Kind != KindChange {
			continue
		}
		if a.first[n] == nil {
			a.first[n] = slices.Clone(f.Values)
		}
		for c, x := range a.first[n] {
			f.Values[c] -= x
		}
	}
}

// zeroedFields returns fields like some others, with values of 0.
func zeroedFields(fields []MapField) []MapField {
	fields = slices.Clone(fields)
	for n := range fields {
		fields[n].Values = make([]float64, len(fields[n].Values))
	}
	return fields
}
