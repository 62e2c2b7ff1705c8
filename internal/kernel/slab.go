package kernel

import "github.com/hsbdiag/hsbdiag/domain"

// A Slab is consecutive levels of a block's columns. Level First+l of column c
// is at l*Stride+c in each array. Dry cells may hold anything.
type Slab[F domain.Float] struct {
	Thickness, Temperature, Salinity []F

	Stride        int
	First, Levels int

	// Weighted is set if the tracers have been multiplied by the thickness
	// already, so that each array is summed as it is.
	Weighted bool

	// Stretch may have a value for each column, unless the slab is Weighted. Thickness is then that at rest, and
	// the kernel forms each cell's as [Stretched] does.
	Stretch []F
	// IsProfile is set if Thickness has only one value for each level. Those must all be finite, and need a Stretch.
	IsProfile bool
}

// Stretched returns the thickness of a cell, given that at rest and the share by which its column has grown.
// The sum and the product are each rounded to F, as they are when a model fills an array.
func Stretched[F domain.Float](atRest, stretch F) F {
	return F(atRest * (1 + stretch)) //nolint:unconvert // The conversion keeps the product from being fused.
}

// ThicknessAt returns the thickness of level First+l of column c.
func (s *Slab[F]) ThicknessAt(l, c int) F {
	switch {
	case s.IsProfile:
		return Stretched(s.Thickness[l], s.Stretch[c])
	case s.Stretch != nil:
		return Stretched(s.Thickness[l*s.Stride+c], s.Stretch[c])
	}
	return s.Thickness[l*s.Stride+c]
}

// Filled returns the same slab with no Stretch, and with the thickness of every cell.
func (s Slab[F]) Filled() Slab[F] {
	if s.Stretch == nil {
		return s
	}
	cells := make([]F, s.Levels*s.Stride)
	for l := range s.Levels {
		for c := range s.Stretch {
			cells[l*s.Stride+c] = s.ThicknessAt(l, c)
		}
	}
	s.Thickness, s.Stretch, s.IsProfile = cells, nil, false
	return s
}

// part returns some levels of the first columns. Its arrays end where those do, so one that is too short panics here.
func (s Slab[F]) part(skipped, levels, columns int) Slab[F] {
	from := skipped * s.Stride
	to := from + (levels-1)*s.Stride + columns
	s.Temperature, s.Salinity = s.Temperature[from:to], s.Salinity[from:to]
	if s.IsProfile {
		from, to = skipped, skipped+levels
	}
	s.Thickness = s.Thickness[from:to]
	if s.Stretch != nil {
		s.Stretch = s.Stretch[:columns]
	}
	s.First, s.Levels = s.First+skipped, levels
	return s
}
