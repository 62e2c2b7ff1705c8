package field

import "github.com/hsbdiag/hsbdiag/internal/store"

// A Total is a variable that has one number for each time, such as the mass of the whole ocean.
type Total struct {
	Name, Path string
	Labels
	Time      *TimeAxis
	Values    []float64
	Precision Precision // as its file declares it
}

// Total reads a variable whose only long dimension is time. It returns nil for any other, and for one with no dates.
func (s *Scanner) Total(v *store.Var) (*Total, error) {
	a := axes{dim: [numAxes]int{-1, -1, -1, -1}}
	for d, dim := range v.Dims {
		if s.direction(dim) == T {
			a.dim[T] = d
		} else if dim.Len != 1 {
			return nil, nil
		}
	}
	if !a.has(T) || !v.Type.Numeric() || v.Dims[a.dim[T]].Len > maxRecords {
		return nil, nil
	}
	values, p, err := s.readUnpacked(v)
	if err != nil {
		return nil, err
	}
	attrs, _ := v.Attrs() // They were read with the values.
	labels := readLabels(attrs, v.Dims[a.dim[T]].Name, s.dialects)
	time := s.timeAxis(v, a, attrs, labels)
	if !time.Sound() || len(time.Periods) != len(values) {
		return nil, nil
	}
	return &Total{
		Name: v.Name, Path: s.dataset.Path, Labels: labels, Time: time, Values: values,
		Precision: p.precision(v.Type, 1, 0),
	}, nil
}
