package capi

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
)

// An Array is hsb_array. It describes a model's own memory, in Fortran's order.
type Array struct {
	Values    unsafe.Pointer // This is nil if the array is absent.
	Precision int            // the number of bytes in a value
	Shape     [maxRank]int   // A dimension that the array lacks has the length 0.
}

const (
	maxRank   = 5
	maxValues = 1 << 44 // This keeps sizes far from overflow.

	float32Bytes = 4
	float64Bytes = 8
)

func precisionOf[F domain.Float]() int { return int(unsafe.Sizeof(F(0))) }

// String returns the shape, as Fortran writes it.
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

// length returns the product of the lengths in a.Shape[from:to], where a dimension that the array lacks counts as 1.
// It returns 0 if a length is not positive, or if the product is too large.
func (a Array) length(from, to int) int {
	product := 1
	for _, length := range a.Shape[min(from, a.rank()):min(to, a.rank())] {
		if length < 1 || product > maxValues/length {
			return 0
		}
		product *= length
	}
	return product
}

// count returns the number of values, or 0 if the shape is not valid.
func (a Array) count() int { return a.length(0, maxRank) }

// levels returns the length of the third dimension, which is 1 for a 2-D array.
func (a Array) levels() int { return a.length(2, 3) }

// check returns an error unless the array is present and could be a field.
func (a Array) check(name string) error {
	switch {
	case a.Values == nil:
		return fmt.Errorf("hsb: %s is missing", name)
	case a.Precision != float32Bytes && a.Precision != float64Bytes:
		return fmt.Errorf("hsb: the precision of %s is %d; give HSB_FLOAT32 or HSB_FLOAT64", name, a.Precision)
	case a.rank() < 2 || a.count() == 0:
		return fmt.Errorf("hsb: %s has the shape %v; give at least two dimensions, each of positive length", name, a)
	}
	return nil
}

// A subdomain is the shape of a rank's arrays.
type subdomain struct {
	domain.Grid
	halo int
}

func (s subdomain) inner() domain.Box { return s.Box().Grow(-s.halo) }

// haloOf checks an array that must have some number of levels, and returns the width of its halo.
func (s subdomain) haloOf(name string, a Array, levels int) (int, error) {
	if err := a.check(name); err != nil {
		return 0, err
	}
	inner := s.inner()
	extraX := a.Shape[0] - inner.Nx()
	extraY := a.Shape[1] - inner.Ny()
	evenHalo := extraX >= 0 && extraX%2 == 0 && extraY == extraX
	if !evenHalo || a.levels() != levels || a.length(3, maxRank) != 1 {
		return 0, fmt.Errorf("hsb: %s has the shape %v, but must have %d level(s) of %dx%d inner points, "+
			"with one width of halo all round", name, a, levels, inner.Nx(), inner.Ny())
	}
	return extraX / 2, nil
}

// eachInnerRow visits the inner points of an array, a row at a time. The array has a halo of the given width, which
// may differ from the subdomain's. The index j counts in the subdomain.
func eachInnerRow[F domain.Float](s subdomain, a Array, halo int, visit func(j, k int, row []F)) {
	g := domain.Grid{Nx: a.Shape[0], Ny: a.Shape[1], Nz: a.levels()}
	inner := s.inner()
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
		eachInnerRow(s, a, halo, func(j, k int, row []F) { copy(dst.Data[dst.Index(s.halo, j, k):], row) })
		return nil
	}
	eachInnerRow(s, a, halo, func(j, k int, row []float32) {
		for i, x := range row {
			dst.Set(s.halo+i, j, k, F(x))
		}
	})
	return nil
}

// maskOf returns the mask that is wet at the inner points where an array is 1. The others must be 0.
func (s subdomain) maskOf(name string, a Array, levels int) (*domain.Mask, error) {
	halo, err := s.haloOf(name, a, levels)
	if err != nil {
		return nil, err
	}
	if a.Precision == float32Bytes {
		return readMask[float32](s, name, a, halo)
	}
	return readMask[float64](s, name, a, halo)
}

func readMask[F domain.Float](s subdomain, name string, a Array, halo int) (*domain.Mask, error) {
	mask := domain.NewMask(domain.Grid{Nx: s.Nx, Ny: s.Ny, Nz: a.levels()})
	var firstErr error
	eachInnerRow(s, a, halo, func(j, k int, row []F) {
		for i, x := range row {
			mask.Set(s.halo+i, j, k, x == 1)
			if x != 0 && x != 1 && firstErr == nil {
				// The place is given in the model's own array, and counts from 1.
				firstErr = fmt.Errorf("hsb: %s is %g at i=%d, j=%d, k=%d, but a mask holds only 0 and 1",
					name, x, halo+i+1, halo+j-s.halo+1, k+1)
			}
		}
	})
	return mask, firstErr
}
