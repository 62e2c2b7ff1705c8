package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hsbdiag/hsbdiag/diag/hsb"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/model"
	"github.com/hsbdiag/hsbdiag/internal/sys/team"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// A cell is a place on the global grid and the value there.
type cell struct {
	i, j, k int
	value   float64
	tracer  model.Quantity
}

// cellNotes are oddities that only the state's totals can put in proportion.
// Each keeps its first cell in array order, so that messages do not depend on
// the layout.
type cellNotes struct {
	mu                   sync.Mutex
	wild, zero, stranded *cell
	blank                atomic.Bool // some land is not flooded with the sea's values
}

func (n *cellNotes) keep(first **cell, c cell) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if f := *first; f == nil || cmp.Or(cmp.Compare(c.k, f.k), cmp.Compare(c.j, f.j), cmp.Compare(c.i, f.i)) < 0 {
		*first = &c
	}
}

// A note is one of a list of cellNotes, as it goes between ranks.
type note struct {
	Owner, Kind, I, J, K, Tracer int32
	Value                        float64
}

func (n *cellNotes) cells() []**cell { return []**cell{&n.wild, &n.zero, &n.stranded} }

// poolNotes gives every rank what all have noted.
func poolNotes(comm mpp.Comm, notes []*cellNotes) error {
	const blank = -1
	var mine []note
	for owner, n := range notes {
		for kind, first := range n.cells() {
			if c := *first; c != nil {
				mine = append(mine, note{int32(owner), int32(kind), int32(c.i), int32(c.j), int32(c.k), int32(c.tracer), c.value})
			}
		}
		if n.blank.Load() {
			mine = append(mine, note{Owner: int32(owner), Kind: blank})
		}
	}
	all, err := team.Gather(comm, mine)
	for _, x := range slices.Concat(all...) {
		if n := notes[x.Owner]; x.Kind == blank {
			n.blank.Store(true)
		} else {
			n.keep(n.cells()[x.Kind], cell{int(x.I), int(x.J), int(x.K), x.Value, model.Quantity(x.Tracer)})
		}
	}
	return err
}

func (j *stateJob) field(c *cell) model.Field {
	return [...]model.Field{model.Heat: j.state.Temperature, model.Salt: j.state.Salinity}[c.tracer]
}

// wildTracer is a temperature or salinity that no ocean has, but that files use
// for "missing", as in -99.
const wildTracer = 90

// tracerLimit returns the magnitude from which a tracer needs a closer look.
func (j *stateJob) tracerLimit() float64 {
	switch {
	case j.state.Weighted:
		return leastWeightedFill
	case j.state.Temperature.Present() || j.state.Salinity.Present():
		return wildTracer
	}
	return model.Suspect // the thickness stands in for the tracers
}

// leastWeightedFill is beyond any tracer times a thickness.
const leastWeightedFill = 1e6

// examine finds the cause of a slab's large peak. A thick cell is no fault.
func (b *band[F]) examine(s kernel.Slab[F]) error {
	for n, values := range [][]F{s.Thickness, s.Temperature, s.Salinity} {
		field := []model.Field{{}, b.state.Temperature, b.state.Salinity}[n]
		if n > 0 && !field.Present() {
			continue
		}
		noted, limit := n == 0 || s.Weighted, b.tracerLimit()
		if n == 0 {
			limit = model.Suspect
		}
		for at, v := range values[:s.Levels*s.Stride] {
			x := float64(v)
			if math.Abs(x) < limit || noted && !model.IsFill(x) || !b.block.Wet(at%s.Stride, s.First+at/s.Stride) {
				continue
			}
			i, j := b.position(at % s.Stride)
			switch k := s.First + at/s.Stride; {
			case !model.IsFill(x):
				b.notes.keep(&b.notes.wild, cell{i, j, k, x, model.Quantity(n - 1)})
				noted = true
			case n == 0:
				return b.state.Thickness.FillError(i, j, k, x)
			default:
				return field.FillError(i, j, k, x)
			}
		}
	}
	return nil
}

// Salinities between these, on land, look like the sea's.
const leastSalinity, mostSalinity = 1, 50

// scrutinise looks for wet cells in which both tracers are 0, as NEMO leaves
// them on land, and for dry cells that hold sea water. A wrong mesh shows on
// many levels, so a deep grid is sampled.
func (b *band[F]) scrutinise(s kernel.Slab[F]) {
	if !b.state.Salinity.Present() || !b.state.Temperature.Present() {
		return
	}
	m := b.ocean.mesh
	var zero, stranded *cell
	var blank bool
	for k := s.First; k < s.First+s.Levels; k++ {
		if k%8 != 0 && m.Nz > 32 {
			continue
		}
		for j := b.box.J0; j < b.box.J1; j++ {
			from, at := m.Index(b.box.I0, j, 0), (k-s.First)*s.Stride+(j-b.box.J0)*b.box.Nx()
			wet, interior := b.ocean.mask.Packed(k)[from:], m.Interior.Packed(0)[from:]
			for i, salinity := range s.Salinity[at:][:b.box.Nx()] {
				switch salty := salinity > leastSalinity && salinity < mostSalinity; {
				case wet[i]&(0x80>>(k%8)) != 0:
					if salinity == 0 && zero == nil && s.Temperature[at+i] == F(b.shift) {
						zero = &cell{b.box.I0 + i, j, k, 0, model.Salt}
					}
				case interior[i] == 0:
				case !salty || s.Weighted:
					blank = true
				case stranded == nil:
					stranded = &cell{b.box.I0 + i, j, k, float64(salinity), model.Salt}
				}
			}
		}
	}
	if zero != nil {
		b.notes.keep(&b.notes.zero, *zero)
	}
	if stranded != nil {
		b.notes.keep(&b.notes.stranded, *stranded)
	}
	if blank {
		b.notes.blank.Store(true)
	}
}

func (j *stateJob) judgeNotes(c hsb.Contents) error {
	if z := j.notes.zero; z != nil && c.Salt.Hi > c.Volume.Hi {
		return fmt.Errorf("%s holds 0, as does the temperature, which is how NEMO writes land; so the mesh %s does not fit it. Give this run's with --mesh",
			j.field(z).Locate(z.i, z.j, z.k), j.ocean.mesh.Name)
	}
	if s := j.notes.stranded; s != nil && j.notes.blank.Load() {
		j.warn("%s: variable %s has sea water in cells that the mesh %s has as land, and they are left out; check that the mesh is this run's (--mesh)",
			j.field(s).Path(), j.field(s).Name(), j.ocean.mesh.Name)
	}
	if s := j.state; s.Temperature.Present() && s.Salinity.Present() && c.Heat.Hi == 0 && c.Salt.Hi == 0 {
		j.warn("%s: variables %s and %s are 0 all through a record; check that the model finished writing the file", s.Path(), s.Temperature.Name(), s.Salinity.Name())
	}
	if mean := c.Heat.Hi / c.Volume.Hi; j.state.Temperature.Present() && math.Abs(mean) > 200 && math.Abs(mean) < 350 {
		return fmt.Errorf("%s: variable %s: it averages %.1f degC, so it is not in the units that it was read in (kelvin or Celsius); "+
			"give each file the right units attribute", j.state.Temperature.Path(), j.state.Temperature.Name(), mean)
	}
	if w := j.notes.wild; w != nil && !j.warnedOfWild {
		j.warn("%s holds %.6g, which no ocean does; it is summed as it is", j.field(w).Locate(w.i, w.j, w.k), w.value)
		j.warnedOfWild = true
	}
	return nil
}

// countFill returns how many wet columns of a 2-D field have no value, and the
// first of them or -1.
func countFill(b *kernel.Block, values []float64) (count, first int) {
	first = -1
	for c, x := range values {
		if model.IsFill(x) && b.WetColumn(c) {
			if count++; first < 0 {
				first = c
			}
		}
	}
	return count, first
}
