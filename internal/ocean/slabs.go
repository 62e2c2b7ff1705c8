package ocean

import (
	"slices"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
	"github.com/hsbdiag/hsbdiag/internal/sweep"
)

// The buffers of a reader that hold a slab.
const (
	thicknessSlot   = field.NumScratchSlots + iota
	firstTracerSlot // The second tracer has the next.
)

// A SlabReader reads one band of a state, a few levels at a time.
type SlabReader struct {
	mesh      *Mesh
	thickness *Thickness
	box       domain.Box
	stretch   []float64 // the share by which each column is thicker than at rest, or nil
	factor    []float64 // 1 + stretch
	bottom    []float64 // the thickness of the last cell of each column, or nil
}

// NewSlabReader starts on a band. It takes the band's sea level, which may be nil
// unless the thickness stretches.
func (m *Mesh) NewSlabReader(r *field.Reader, t *Thickness, box domain.Box, ssh []float64) (*SlabReader, error) {
	s := &SlabReader{mesh: m, thickness: t, box: box}
	if t.Stretch {
		s.stretch, s.factor = make([]float64, box.Columns()), make([]float64, box.Columns())
		for j := range box.Ny() {
			for i, depth := range m.RestDepth.Data[m.Index(box.I0, box.J0+j, 0):][:box.Nx()] {
				c := j*box.Nx() + i
				if depth > 0 {
					s.stretch[c] = float64(ssh[c] * (1 / depth)) // A model multiplies by the inverse depth.
				}
				s.factor[c] = 1 + s.stretch[c]
			}
		}
	}
	if t.Bottom.Present() {
		s.bottom = make([]float64, box.Columns())
		return s, field.Read(r, t.Bottom, box, 0, 1, s.bottom)
	}
	return s, nil
}

// ReadThickness returns a slab of levels k0 to k1 that has only the thickness, in one of
// r's buffers. F must be float64, unless the state [State.FitsFloat32].
func ReadThickness[F domain.Float](r *field.Reader, s *SlabReader, k0, k1 int) (kernel.Slab[F], error) {
	cells := s.box.Columns() * (k1 - k0)
	slab := kernel.Slab[F]{
		Thickness: field.Buffer[F](r, thicknessSlot, cells), Stride: s.box.Columns(), First: k0, Levels: k1 - k0,
	}
	if s.thickness.AsRead() {
		return slab, field.Read(r, s.thickness.Cells, s.box, k0, k1, slab.Thickness)
	}
	return slab, s.compose(r, k0, k1, field.Buffer[float64](r, thicknessSlot, cells))
}

// A RestReader reads the thickness at rest, and leaves it to the kernel to stretch that.
type RestReader[F domain.Float] struct {
	*SlabReader
	stretch, profile []F
}

// NewRestReader returns nil unless the thickness is a profile or a field that stretches. F must then be float64.
func NewRestReader[F domain.Float](s *SlabReader) *RestReader[F] {
	t := s.thickness
	isProfile := !t.Cells.Present() && !slices.ContainsFunc(t.Profile, kernel.UnusableThickness)
	if !t.Stretch || t.PerArea || s.bottom != nil || t.Profile != nil && !isProfile {
		return nil
	}
	convert := func(from []float64) []F {
		to := make([]F, len(from))
		for n, x := range from {
			to[n] = F(x)
		}
		return to
	}
	return &RestReader[F]{SlabReader: s, stretch: convert(s.stretch), profile: convert(t.Profile)}
}

// Read does what [ReadThickness] does, but its slab has a Stretch.
func (s *RestReader[F]) Read(r *field.Reader, k0, k1 int) (kernel.Slab[F], error) {
	slab := kernel.Slab[F]{Stretch: s.stretch, Stride: s.box.Columns(), First: k0, Levels: k1 - k0}
	if len(s.profile) > 0 {
		slab.Thickness, slab.IsProfile = s.profile[k0:k1], true
		return slab, nil
	}
	slab.Thickness = field.Buffer[F](r, thicknessSlot, slab.Levels*slab.Stride)
	return slab, field.Read(r, s.thickness.Cells, s.box, k0, k1, slab.Thickness)
}

// ReadTracers gives a slab two tracers, in r's buffers. The kernel always takes two. So the
// first stands in for an absent second, and the thickness for an absent first.
func ReadTracers[F domain.Float](r *field.Reader, s *SlabReader, slab *kernel.Slab[F], tracers [2]field.Field) error {
	values := [2][]F{slab.Thickness, slab.Thickness}
	for n, f := range tracers {
		if !f.Present() {
			values[n] = values[0]
			continue
		}
		values[n] = field.Buffer[F](r, firstTracerSlot+field.Slot(n), slab.Levels*slab.Stride)
		end := slab.First + slab.Levels
		if f.Var.Grid.Nz < end { // The field is only of the first level.
			clear(values[n])
			end = f.Var.Grid.Nz
		}
		if end <= slab.First {
			continue
		}
		if err := field.Read(r, f, s.box, slab.First, end, values[n]); err != nil {
			return err
		}
	}
	slab.Temperature, slab.Salinity = values[0], values[1]
	return nil
}

// compose multiplies the parts of the thickness together.
func (s *SlabReader) compose(r *field.Reader, k0, k1 int, dst []float64) error {
	t, box := s.thickness, s.box
	if t.Cells.Present() {
		if err := field.Read(r, t.Cells, box, k0, k1, dst); err != nil {
			return err
		}
	}
	for k := k0; k < k1; k++ {
		level := dst[(k-k0)*box.Columns():][:box.Columns()]
		switch {
		case t.Profile != nil && t.Cells.Present():
			for c := range level {
				level[c] *= t.Profile[k]
			}
		case t.Profile != nil:
			fill(level, t.Profile[k])
		case t.PerArea:
			s.divideByArea(level)
		}
		for c, e := range s.bottom {
			if _, bottom := s.mesh.Mask.Span(box.I0+c%box.Nx(), box.J0+c/box.Nx()); k == bottom-1 {
				level[c] = e
			}
		}
		if s.stretch != nil {
			recode.Multiply(level, s.factor)
		}
	}
	return nil
}

// fill sets all values to x. It doubles the part that is done, since copy is faster than a loop.
func fill(values []float64, x float64) {
	values[0] = x
	for done := 1; done < len(values); done *= 2 {
		copy(values[done:], values[:done])
	}
}

func (s *SlabReader) divideByArea(level []float64) {
	box := s.box
	for j := range box.Ny() {
		row := level[j*box.Nx():][:box.Nx()]
		for i, area := range s.mesh.Area.Data[s.mesh.Index(box.I0, box.J0+j, 0):][:box.Nx()] {
			if row[i] < field.ObviousFill {
				row[i] /= area
			}
		}
	}
}

// EachThickness returns a pass that hands each slab of a thickness to a function. The
// thickness must not stretch. For each band, begin is called once to get that function.
func (m *Mesh) EachThickness(t *Thickness, begin func(box domain.Box) func(kernel.Slab[float64]) error) sweep.Pass {
	return sweep.Pass{
		Fields: t.Fields(),
		Depth:  m.Mask.Depth,
		Begin: func(r *field.Reader, box domain.Box) (sweep.Band, error) {
			slabs, err := m.NewSlabReader(r, t, box, nil)
			use := begin(box)
			return sweep.SlabFunc(func(r *field.Reader, k0, k1 int) error {
				slab, err := ReadThickness[float64](r, slabs, k0, k1)
				if err != nil {
					return err
				}
				return use(slab)
			}), err
		},
	}
}
