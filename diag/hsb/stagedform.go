package hsb

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel/terms"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// staged is the form that runs the four stages at every step.
type staged[F domain.Float] struct {
	linear bool

	area     domain.Field[float64]
	wet      *domain.Mask
	counted  *domain.Mask // 2-D: every column that is or has been wet
	initial  Initial      // empty until the first sum is done
	work     Work
	flat     []float64
	gathered sums
	totals   terms.Sums
}

func (s *staged[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	g := wet.Grid()
	if s.wet == nil {
		s.work, s.flat = NewWork(g), make([]float64, g.Cells())
	}
	s.area, s.wet = domain.Field[float64]{Grid: area.Grid, Data: slices.Clone(area.Data)}, wet
	s.counted = terms.EverWet(s.counted, wet)
	return nil
}

func (s *staged[F]) Collect() (*terms.Sums, error) {
	s.totals = terms.Sums{}
	for t, sum := range s.gathered {
		s.totals[t].Add(sum.Hi)
		s.totals[t].Add(sum.Lo)
	}
	return &s.totals, nil
}

func (s *staged[F]) Submit(in *[terms.NumInputs]terms.Input[F]) error {
	s.gathered = sums{}
	state := State[F]{Thickness: in[terms.InThickness].Field, Temperature: in[terms.InTemperature].Field, Salinity: in[terms.InSalinity].Field}
	bad := fillTerms(s.work, s.area, s.wet, state, s.initial)
	stages := func(t terms.Term, f domain.Field[float64]) {
		Filter(f, s.counted)
		s.gathered[t] = Sum(mpp.DoubleDouble{}, Flatten(s.flat[:0], f))
	}
	stages(terms.VolumeChange, s.work.VolumeChange)
	stages(terms.Heat, s.work.HeatChange)
	stages(terms.Salt, s.work.SaltChange)
	stages(terms.Volume, s.work.Volume)
	if s.addSurface(in) || bad {
		return findBadCell(s.wet, in)
	}
	if s.initial.Area.Data == nil {
		s.initial = NewInitial(s.area, s.wet, state)
	}
	return nil
}

// addSurface makes the 2-D sums, and reports whether it read an unusable value.
func (s *staged[F]) addSurface(in *[terms.NumInputs]terms.Input[F]) (bad bool) {
	read := func(n, at int) float64 {
		v := float64(in[n].Field.Data[at])
		bad = bad || unusable(v)
		return v
	}
	for c, a := range s.area.Data {
		top, bottom := s.wet.Span(c%s.area.Nx, c/s.area.Nx)
		if bottom == 0 {
			continue
		}
		add := func(t terms.Term, v float64) { s.gathered[t] = s.gathered[t].Add(mpp.DoubleDouble{Hi: float64(a * v)}) }
		atTop := func(n int) float64 { return read(n, top*len(s.area.Data)+c) }
		add(terms.Area, 1)
		for n := terms.InSSH; n < terms.NumInputs; n++ {
			if in[n].Present() {
				add(in[n].Term, read(n, c))
			}
		}
		if s.linear {
			ssh := read(terms.InSSH, c)
			add(terms.SurfaceHeat, ssh*atTop(terms.InTemperature))
			add(terms.SurfaceSalt, ssh*atTop(terms.InSalinity))
		}
		if s.linear && in[terms.InUpwelling].Present() {
			add(terms.UpwelledHeat, atTop(terms.InUpwelling)*atTop(terms.InTemperatureBefore))
			add(terms.UpwelledSalt, atTop(terms.InUpwelling)*atTop(terms.InSalinityBefore))
		}
	}
	return bad
}

func (*staged[F]) Close() error { return nil }
