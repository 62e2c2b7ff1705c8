package kernel

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A stagedSummer is the processor's [Summer] in the staged form. It runs the four stages at every step.
type stagedSummer[F domain.Float] struct {
	linearSurface bool

	area    domain.Field[float64] // [m2]
	wet     *domain.Mask
	everWet *domain.Mask // the 2-D mask of the columns that are wet or have been
	initial Initial      // This is empty until the first step has been summed.

	work   Work
	flat   []float64
	sums   [NumTerms]mpp.DoubleDouble
	totals StepTotals // Collect returns the sums in this form.
}

func (s *stagedSummer[F]) Remask(area domain.Field[float64], wet *domain.Mask) error {
	if s.wet == nil {
		s.work = NewWork(wet.Grid())
		s.flat = make([]float64, wet.Grid().Cells())
	}
	s.area = domain.Field[float64]{Grid: area.Grid, Data: slices.Clone(area.Data)}
	s.wet = wet
	s.everWet = EverWet(s.everWet, wet)
	return nil
}

func (s *stagedSummer[F]) Submit(in *Inputs[F]) error {
	clear(s.sums[:])
	cells := Cells[F]{
		Thickness: in[InThickness].Field, Temperature: in[InTemperature].Field, Salinity: in[InSalinity].Field,
	}
	badCell := FillTerms(s.work, s.area, s.wet, cells, s.initial)
	s.sums[TermVolumeChange] = s.sumOf(s.work.VolumeChange)
	s.sums[TermHeat] = s.sumOf(s.work.HeatChange)
	s.sums[TermSalt] = s.sumOf(s.work.SaltChange)
	s.sums[TermVolume] = s.sumOf(s.work.Volume)
	badSurface := s.addSurface(in)
	if badCell || badSurface {
		return findBadCell(s.wet, in)
	}
	if s.initial.Area.Data == nil {
		s.initial = NewInitial(s.area, s.wet, cells)
	}
	return nil
}

// sumOf runs the last three stages on a work array.
func (s *stagedSummer[F]) sumOf(terms domain.Field[float64]) mpp.DoubleDouble {
	Filter(terms, s.everWet)
	return SumInOrder(mpp.DoubleDouble{}, Flatten(s.flat[:0], terms))
}

// addSurface makes the 2-D sums, and reports whether it read an unusable value.
func (s *stagedSummer[F]) addSurface(in *Inputs[F]) (foundUnusable bool) {
	read := func(input, at int) float64 {
		value := float64(in[input].Field.Data[at])
		foundUnusable = foundUnusable || unusable(value)
		return value
	}
	for c, area := range s.area.Data {
		top, bottom := s.wet.Span(c%s.area.Nx, c/s.area.Nx)
		if bottom == 0 {
			continue
		}
		add := func(t Term, value float64) { s.sums[t] = s.sums[t].Add(mpp.DoubleDouble{Hi: float64(area * value)}) }
		atTop := func(input int) float64 { return read(input, top*len(s.area.Data)+c) }

		add(TermArea, 1)
		for n := InSSH; n < NumInputs; n++ {
			if in[n].Present() {
				add(in[n].Term, read(n, c))
			}
		}
		if s.linearSurface {
			ssh := read(InSSH, c)
			add(TermSurfaceHeat, ssh*atTop(InTemperature))
			add(TermSurfaceSalt, ssh*atTop(InSalinity))
		}
		if s.linearSurface && in[InUpwelling].Present() {
			add(TermUpwelledHeat, atTop(InUpwelling)*atTop(InTemperatureBefore))
			add(TermUpwelledSalt, atTop(InUpwelling)*atTop(InSalinityBefore))
		}
	}
	return foundUnusable
}

func (s *stagedSummer[F]) Collect() (*StepTotals, error) {
	s.totals = StepTotals{}
	for t, sum := range s.sums {
		s.totals[t].Add(sum.Hi)
		s.totals[t].Add(sum.Lo)
	}
	return &s.totals, nil
}
