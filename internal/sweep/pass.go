package sweep

import (
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
)

// A Pass is one visit to every wet column of some fields.
type Pass struct {
	// Fields lists what the bands will read, so that compressed chunks can be
	// inflated beforehand, each once and on all threads. Some may be absent.
	Fields []field.Field
	// FurtherSums is how many sets of running sums a band keeps, beyond one.
	FurtherSums int
	// Depth returns how many levels of a box are wanted. Land is not read. Several threads may ask at once.
	Depth func(domain.Box) int
	// Begin starts on a band. Several bands are begun and run at the same time.
	Begin func(r *field.Reader, box domain.Box) (Band, error)
}

// sumBytes returns the size of the running sums of one column.
func (p Pass) sumBytes() int { return (1 + p.FurtherSums) * sumBytesPerColumn }

// A Band takes the levels of one box, top to bottom and a few at a time.
type Band interface {
	// Add takes levels k0 to k1.
	Add(r *field.Reader, k0, k1 int) error
	// End comes after the last level.
	End(r *field.Reader) error
}

// SlabFunc is a [Band] that has nothing to do at its end.
type SlabFunc func(r *field.Reader, k0, k1 int) error

// Add calls f.
func (f SlabFunc) Add(r *field.Reader, k0, k1 int) error { return f(r, k0, k1) }

// End does nothing.
func (SlabFunc) End(*field.Reader) error { return nil }

// EachSlab returns a pass that keeps nothing between the slabs of a band.
func EachSlab(
	fields []field.Field, depth func(domain.Box) int, visit func(r *field.Reader, box domain.Box, k0, k1 int) error,
) Pass {
	begin := func(_ *field.Reader, box domain.Box) (Band, error) {
		return SlabFunc(func(r *field.Reader, k0, k1 int) error { return visit(r, box, k0, k1) }), nil
	}
	return Pass{Fields: fields, Depth: depth, Begin: begin}
}

// Surface returns a pass that hands the first level of some fields to a function, band by band.
func Surface(fields []field.Field, use func(box domain.Box, values [][]float64)) Pass {
	oneLevel := func(domain.Box) int { return 1 }
	return EachSlab(fields, oneLevel, func(r *field.Reader, box domain.Box, _, _ int) error {
		values := make([][]float64, len(fields))
		for n, f := range fields {
			values[n] = field.Buffer[float64](r, field.Slot(n), box.Columns())
			if err := field.Read(r, f, box, 0, 1, values[n]); err != nil {
				return err
			}
		}
		use(box, values)
		return nil
	})
}
