package hsb

import (
	"cmp"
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
}

func (s *staged[F]) remask(area domain.Field[float64], wet *domain.Mask) {
	g := wet.Grid()
	if s.wet == nil {
		s.work, s.flat, s.counted = NewWork(g), make([]float64, g.Cells()), domain.NewMask(g.Surface())
	}
	s.area, s.wet = domain.Field[float64]{Grid: area.Grid, Data: slices.Clone(area.Data)}, wet
	s.counted = domain.MaskWhere(g.Surface(), func(i, j, _ int) bool {
		return s.counted.Wet(i, j, 0) || wet.WetColumn(i, j)
	})
	s.tooDeep = wet.Depth(g.Box()) == g.Nz
}

func (s *staged[F]) sum(comm mpp.Comm, in *[numInputs]input[F], refused bool) (*sums, error) {
	s.gathered = sums{}
	var bad error
	if !refused {
		bad = s.add(in)
	}
	if refused || bad != nil {
		s.gathered[termFailures].Hi = 1
	}
	return &s.gathered, cmp.Or(bad, comm.SumDoubleDoubles(s.gathered[:]))
}

func (s *staged[F]) add(in *[numInputs]input[F]) error {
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

func (*staged[F]) change(s *sums, initial Contents) (now, change Contents) {
	now = s.contents()
	change = now.Sub(initial)
	change.Volume, change.Heat, change.Salt = s[termVolumeChange], s[termHeat], s[termSalt]
	now.Heat, now.Salt = mpp.Total(initial.Heat, change.Heat), mpp.Total(initial.Salt, change.Salt)
	return now, change
}
