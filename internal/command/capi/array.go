package capi

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
)

// An Array is hsb_array: a model's own memory, in Fortran's order.
type Array struct {
	Values    unsafe.Pointer // nil if it is absent
	Precision int            // bytes in a value
	Shape     [5]int         // 0 for the dimensions that it lacks
}

// maxValues keeps sizes far from overflow.
const maxValues = 1 << 44

func (a Array) String() string {
	var lengths []string
	for _, n := range a.Shape[:a.rank()] {
		lengths = append(lengths, fmt.Sprint(n))
	}
	return "(" + strings.Join(lengths, ",") + ")"
}

func (a Array) rank() int {
	rank := len(a.Shape)
	for rank > 0 && a.Shape[rank-1] == 0 {
		rank--
	}
	return rank
}

// length returns the product of some dimensions.
func (a Array) length(from, to int) int {
	n := 1
	for _, length := range a.Shape[min(from, a.rank()):min(to, a.rank())] {
		if length < 1 || n > maxValues/length {
			return 0
		}
		n *= length
	}
	return n
}

func (a Array) check(name string) error {
	switch {
	case a.Values == nil:
		return fmt.Errorf("hsb: %s is missing", name)
	case a.Precision != 4 && a.Precision != 8:
		return fmt.Errorf("hsb: the precision of %s is %d; give HSB_FLOAT32 or HSB_FLOAT64", name, a.Precision)
	case a.rank() < 2 || a.length(0, len(a.Shape)) == 0:
		return fmt.Errorf("hsb: %s has the shape %v, which is no field's", name, a)
	}
	return nil
}

// A subdomain is the shape of a rank's arrays.
type subdomain struct {
	domain.Grid
	halo int
}

func (s subdomain) inner() domain.Box { return s.Box().Grow(-s.halo) }

// haloOf returns the halo of an array that has the given number of levels.
func (s subdomain) haloOf(name string, a Array, levels int) (int, error) {
	if err := a.check(name); err != nil {
		return 0, err
	}
	inner := s.inner()
	margin := a.Shape[0] - inner.Nx()
	if margin < 0 || margin%2 != 0 || a.Shape[1]-inner.Ny() != margin || a.length(2, 3) != levels || a.length(3, 5) != 1 {
		return 0, fmt.Errorf("hsb: %s has the shape %v, but must have %d level(s) of %dx%d inner points, with one width of halo all round",
			name, a, levels, inner.Nx(), inner.Ny())
	}
	return margin / 2, nil
}

// rows calls visit with each inner row of an array that has a halo of its own.
func rows[F domain.Float](s subdomain, a Array, halo int, visit func(j, k int, row []F)) {
	g, inner := domain.Grid{Nx: a.Shape[0], Ny: a.Shape[1], Nz: a.length(2, 3)}, s.inner()
	values := unsafe.Slice((*F)(a.Values), g.Cells())
	for k := range g.Nz {
		for j := range inner.Ny() {
			visit(inner.J0+j, k, values[g.Index(halo, halo+j, k):][:inner.Nx()])
		}
	}
}

// copyField copies the inner points of an array into dst, which it makes if need be.
// F must be at least as precise as the array.
func copyField[F domain.Float](s subdomain, name string, a Array, levels int, dst *domain.Field[F]) error {
	halo, err := s.haloOf(name, a, levels)
	if err != nil {
		return err
	}
	if dst.Data == nil {
		*dst = domain.NewField[F](domain.Grid{Nx: s.Nx, Ny: s.Ny, Nz: levels}, 0)
	}
	if a.Precision == precisionOf[F]() {
		rows(s, a, halo, func(j, k int, row []F) { copy(dst.Data[dst.Index(s.halo, j, k):], row) })
		return nil
	}
	rows(s, a, halo, func(j, k int, row []float32) {
		for i, x := range row {
			dst.Set(s.halo+i, j, k, F(x))
		}
	})
	return nil
}

// maskOf returns the mask that is wet at the inner points where an array is positive.
func (s subdomain) maskOf(name string, a Array, levels int) (*domain.Mask, error) {
	halo, err := s.haloOf(name, a, levels)
	if err != nil {
		return nil, err
	}
	if a.Precision == 4 {
		return markWet[float32](s, name, a, halo)
	}
	return markWet[float64](s, name, a, halo)
}

func markWet[F domain.Float](s subdomain, name string, a Array, halo int) (m *domain.Mask, err error) {
	m = domain.NewMask(domain.Grid{Nx: s.Nx, Ny: s.Ny, Nz: a.length(2, 3)})
	rows(s, a, halo, func(j, k int, row []F) {
		for i, x := range row {
			if m.Set(s.halo+i, j, k, x == 1); x != 0 && x != 1 && err == nil {
				err = fmt.Errorf("hsb: %s is %g at i=%d, j=%d, k=%d, but a mask holds only 0 and 1", name, x, halo+i+1, halo+j-s.halo+1, k+1)
			}
		}
	})
	return m, err
}

func precisionOf[F domain.Float]() int { return int(unsafe.Sizeof(F(0))) }
