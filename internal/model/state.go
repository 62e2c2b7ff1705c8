package model

import (
	"fmt"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/field/calendar"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/kernel/recode"
)

// Sampling is how the records of a series stand for the ocean.
type Sampling string

// The kinds of record.
const (
	Restart      Sampling = "restart"
	Snapshot     Sampling = "snapshot"
	Mean         Sampling = "mean"
	WeightedMean Sampling = "weighted-mean" // of the tracers, by thickness
)

// IsMean reports whether a record covers a period rather than an instant.
func (s Sampling) IsMean() bool { return s == Mean || s == WeightedMean }

// A Series is the states of one set of restarts or one output stream.
type Series struct {
	Name     string
	Mesh     *Mesh
	Sampling Sampling
	Calendar calendar.Calendar
	Dated    bool // its one state may have no time
	Linear   bool // the free surface is

	// States are in time order. Two that are stored for one time are both here.
	States []*State
	Fluxes []*Flux
	// Gaps says, for each quantity, why its inputs may not be complete.
	Gaps [NumQuantities][]Gap

	// StepSeconds is the model's time step or a bound on it, or 0 if unknown.
	StepSeconds float64
	Files       []string
	Choices     []Choice

	findTransports func() ([]*Flux, GapsByQuantity, error)
}

func (s *Series) choose(what, format string, args ...any) {
	(*choices)(&s.Choices).add(what, format, args...)
}

// Date writes a time of the series, or "" if it has none.
func (s *Series) Date(t calendar.Time) string {
	if !s.Dated {
		return ""
	}
	return s.Calendar.Date(t).String()
}

// A Gap is a reason why a budget cannot be closed from the files.
type Gap struct {
	Term   string `json:"term"`
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	// Certain is set if something is known to be left out, and not merely not
	// known to be there.
	Certain bool `json:"certain"`
	// Open is set if no output could close it.
	Open bool `json:"-"`
}

// NoStep is the step of a state for which none is known.
const NoStep = -1

// A State is the ocean at one time, or its mean over a period.
type State struct {
	Period Period
	Step   int // kt, or NoStep

	Temperature Field // [degC]; one of the tracers may be absent
	Salinity    Field // [psu]
	Thickness   Thickness
	SSH         Field // optional [m]
	Weighted    bool  // the tracers have been multiplied by the thickness

	// These take the place of the mesh's, where the coast has moved.
	Mask, Area Field
	// These take the place of ssh times the top cell's tracers.
	SurfaceHeat, SurfaceSalt Field

	Budget *Budget // of a restart that carries one
}

// A Budget is what NEMO's own diagnostic keeps in a restart.
type Budget struct {
	Initial     *State
	Inputs      hsb.Inputs
	StepSeconds float64
	// The step whose state Initial is lies between these, inclusive.
	Earliest, Latest int
	// Assumed is set if nothing speaks for that start but its being usual.
	Assumed bool
}

// Fields lists all that is read for the state's contents.
func (s *State) Fields() []Field {
	return []Field{s.Temperature, s.Salinity, s.Thickness.cells, s.Thickness.bottom, s.SSH, s.SurfaceHeat, s.SurfaceSalt}
}

func (s *State) lead() Field {
	if s.Temperature.Present() {
		return s.Temperature
	}
	return s.Salinity
}

// Path names the file that holds the state.
func (s *State) Path() string { return s.lead().Path() }

// Single reports whether the state's slabs can be read as float32.
func (s *State) Single() bool {
	for _, f := range []Field{s.Temperature, s.Salinity} {
		if f.Present() && !f.Single() {
			return false
		}
	}
	return s.Thickness.plain() && s.Thickness.cells.Single()
}

// A Thickness is a recipe for e3t: the product of those parts that it has.
type Thickness struct {
	cells   Field
	profile []float64 // by level
	bottom  Field     // replaces the profile in each column's last cell
	perArea bool      // cells holds volumes
	stretch bool      // by 1 + ssh/depth
	varies  bool      // follows the sea level
	derived bool      // from the depth axis
	path    string    // of the profile
}

func (t *Thickness) plain() bool { return t.profile == nil && !t.perArea && !t.stretch }

// Varies reports whether the thickness follows the sea level.
func (t *Thickness) Varies() bool { return t.varies }

// Stored returns the field that a varying thickness is read from, if any.
func (t *Thickness) Stored() Field {
	if t.varies && !t.stretch {
		return t.cells
	}
	return Field{}
}

// Locate names the file and variable that a cell's thickness comes from.
func (t *Thickness) Locate(i, j, k int) string {
	if t.cells.Present() {
		return t.cells.Locate(i, j, k)
	}
	return fmt.Sprintf("%s: variable e3t_1d: the wet cell i=%d, j=%d, k=%d", t.path, i+1, j+1, k+1)
}

// FillError reports that a wet cell has no thickness.
func (t *Thickness) FillError(i, j, k int, x float64) error { return fillError(t.Locate(i, j, k), x) }

func (o *opener) storedThickness(r role, f Field) (t Thickness, err error) {
	f.factor, err = o.voc.factor(r, f.v)
	return Thickness{cells: f, perArea: r == roleCellVolume}, err
}

// A Slabber reads one band of a state, a slab at a time.
type Slabber struct {
	mesh    *Mesh
	state   *State
	box     domain.Box
	scale   []float64 // of each column's thickness, or nil
	partial []float64 // the thickness of each column's last cell, or nil
}

// NewSlabber starts on a band, given its sea level if the state has one.
func (m *Mesh) NewSlabber(r *Reader, s *State, box domain.Box, ssh []float64) (*Slabber, error) {
	b := &Slabber{mesh: m, state: s, box: box}
	if s.Thickness.stretch {
		b.scale = make([]float64, box.Columns())
		for j := range box.Ny() {
			for i, depth := range m.depth.Data[m.Index(box.I0, box.J0+j, 0):][:box.Nx()] {
				c := j*box.Nx() + i
				if b.scale[c] = 1; depth > 0 {
					b.scale[c] = 1 + float64(ssh[c]*(1/depth)) // NEMO's own roundings
				}
			}
		}
	}
	if s.Thickness.bottom.Present() {
		b.partial = make([]float64, box.Columns())
		return b, Read(r, s.Thickness.bottom, box, 0, 1, b.partial)
	}
	return b, nil
}

// ReadSlab reads levels k0 to k1 into r's buffers. F must be float64 unless the
// state is [State.Single]. An absent tracer repeats the other, or the thickness.
func ReadSlab[F domain.Float](r *Reader, b *Slabber, k0, k1 int) (s kernel.Slab[F], err error) {
	n := b.box.Columns() * (k1 - k0)
	s = kernel.Slab[F]{Stride: b.box.Columns(), First: k0, Levels: k1 - k0, Weighted: b.state.Weighted}
	if t := &b.state.Thickness; t.plain() {
		err = Read(r, t.cells, b.box, k0, k1, Buffer[F](r, slotThickness, n))
	} else {
		err = b.composeThickness(r, k0, k1, Buffer[float64](r, slotThickness, n))
	}
	s.Thickness = Buffer[F](r, slotThickness, n)
	tracer := func(f Field, slot Slot) []F {
		if !f.Present() || err != nil {
			return s.Thickness
		}
		values := Buffer[F](r, slot, n)
		err = Read(r, f, b.box, k0, k1, values)
		return values
	}
	s.Temperature, s.Salinity = tracer(b.state.Temperature, slotTemperature), tracer(b.state.Salinity, slotSalinity)
	if !b.state.Temperature.Present() {
		s.Temperature = s.Salinity
	} else if !b.state.Salinity.Present() {
		s.Salinity = s.Temperature
	}
	return s, err
}

func (b *Slabber) composeThickness(r *Reader, k0, k1 int, dst []float64) error {
	t, box := &b.state.Thickness, b.box
	if t.cells.Present() {
		if err := Read(r, t.cells, box, k0, k1, dst); err != nil {
			return err
		}
	}
	for k := k0; k < k1; k++ {
		level := dst[(k-k0)*box.Columns():][:box.Columns()]
		switch {
		case t.profile != nil && t.cells.Present():
			for c := range level {
				level[c] *= t.profile[k]
			}
		case t.profile != nil:
			level[0] = t.profile[k]
			for n := 1; n < len(level); n *= 2 {
				copy(level[n:], level[:n])
			}
		case t.perArea:
			for j := range box.Ny() {
				row := level[j*box.Nx():][:box.Nx()]
				for i, area := range b.mesh.Area.Data[b.mesh.Index(box.I0, box.J0+j, 0):][:box.Nx()] {
					if row[i] < obviousFill {
						row[i] /= area
					}
				}
			}
		}
		for c, e := range b.partial {
			if _, bottom := b.mesh.Mask.Span(box.I0+c%box.Nx(), box.J0+c/box.Nx()); k == bottom-1 {
				level[c] = e
			}
		}
		if b.scale != nil {
			recode.Multiply(level, b.scale)
		}
	}
	return nil
}
