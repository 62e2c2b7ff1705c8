package hsb

import (
	"errors"
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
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
	tooDeep  bool
	gathered sums
	totals   [numTerms]mpp.Exact
	first    *Contents // of the state that initial records
}

func (s *staged[F]) remask(area domain.Field[float64], wet *domain.Mask) error {
	g := wet.Grid()
	if s.wet == nil {
		s.work, s.flat, s.counted = NewWork(g), make([]float64, g.Cells()), domain.NewMask(g.Surface())
	}
	s.area, s.wet = domain.Field[float64]{Grid: area.Grid, Data: slices.Clone(area.Data)}, wet
	s.counted = domain.MaskWhere(g.Surface(), func(i, j, _ int) bool {
		return s.counted.Wet(i, j, 0) || wet.WetColumn(i, j)
	})
	s.tooDeep = wet.Depth(g.Box()) == g.Nz
	return nil
}

func (s *staged[F]) collect() (*[numTerms]mpp.Exact, error) {
	s.totals = [numTerms]mpp.Exact{}
	for t, sum := range s.gathered {
		s.totals[t].Add(sum.Hi)
		s.totals[t].Add(sum.Lo)
	}
	return &s.totals, nil
}

func (s *staged[F]) submit(in *[numInputs]input[F]) error {
	s.gathered = sums{}
	if s.tooDeep {
		return errors.New("hsb: the staged form leaves out the last level, so it must be dry; add a dry level")
	}
	state := State[F]{Thickness: in[inThickness].field, Temperature: in[inTemperature].field, Salinity: in[inSalinity].field}
	bad := terms(s.work, s.area, s.wet, state, s.initial)
	stages := func(t term, f domain.Field[float64]) {
		Filter(f, s.counted)
		s.gathered[t] = Sum(mpp.DoubleDouble{}, Flatten(s.flat[:0], f))
	}
	stages(termVolumeChange, s.work.VolumeChange)
	stages(termHeat, s.work.HeatChange)
	stages(termSalt, s.work.SaltChange)
	stages(termVolume, s.work.Volume)
	if s.addSurface(in) || bad {
		return findBadCell(s.wet, in)
	}
	if s.initial.Area.Data == nil {
		s.initial = NewInitial(s.area, s.wet, state)
	}
	return nil
}

// addSurface makes the 2-D sums, and reports whether it read an unusable value.
func (s *staged[F]) addSurface(in *[numInputs]input[F]) (bad bool) {
	read := func(n, at int) float64 {
		v := float64(in[n].field.Data[at])
		bad = bad || unusable(v)
		return v
	}
	for c, a := range s.area.Data {
		top, bottom := s.wet.Span(c%s.area.Nx, c/s.area.Nx)
		if bottom == 0 {
			continue
		}
		add := func(t term, v float64) { s.gathered[t] = s.gathered[t].Add(mpp.DoubleDouble{Hi: float64(a * v)}) }
		atTop := func(n int) float64 { return read(n, top*len(s.area.Data)+c) }
		add(termArea, 1)
		for n := inSSH; n < numInputs; n++ {
			if in[n].present() {
				add(in[n].term, read(n, c))
			}
		}
		if s.linear {
			ssh := read(inSSH, c)
			add(termSurfaceHeat, ssh*atTop(inTemperature))
			add(termSurfaceSalt, ssh*atTop(inSalinity))
		}
		if s.linear && in[inUpwelling].present() {
			add(termUpwelledHeat, atTop(inUpwelling)*atTop(inTemperatureBefore))
			add(termUpwelledSalt, atTop(inUpwelling)*atTop(inSalinityBefore))
		}
	}
	return bad
}

// change takes the first sums as contents, and later ones as changes from those.
func (s *staged[F]) change(global *sums, initial Contents) (now, change Contents) {
	now = global.contents()
	if change = now.Sub(initial); s.first == nil {
		s.first = new(now)
		return now, change
	}
	since := func(t term, first, initial mpp.DoubleDouble) mpp.DoubleDouble {
		return mpp.Total(global[t], first, initial.Neg())
	}
	change.Volume = since(termVolumeChange, s.first.Volume, initial.Volume)
	change.Heat, change.Salt = since(termHeat, s.first.Heat, initial.Heat), since(termSalt, s.first.Salt, initial.Salt)
	now.Heat, now.Salt = mpp.Total(s.first.Heat, global[termHeat]), mpp.Total(s.first.Salt, global[termSalt])
	return now, change
}
