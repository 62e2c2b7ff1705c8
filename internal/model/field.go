package model

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"sort"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/kernel"
	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/mpp"
)

// obviousFill is the magnitude from which a fill value needs no marking.
const obviousFill = kernel.FillMagnitude

// A variable is a named array on the global grid, in one file or in many tiles.
type variable struct {
	name, path string
	labels
	grid        domain.Grid
	records     int
	clock       *clock       // nil if it has no time coordinate
	coordinates *coordinates // nil if it has no levels
	xName       string       // of the dimension

	tiles     []tile // from south to north
	tallest   int    // no tile has more rows
	tiled     bool   // it may leave gaps
	unbounded bool   // the files do not give the global size
}

// A tile is one file's part of a variable.
type tile struct {
	array *store.Array
	axes
	packing
	box        domain.Box // the global columns that it owns
	i0, j0     int        // the global position of its first stored column
	upsideDown bool
}

func (v *variable) deep() bool { return v.tiles[0].dim[axisZ] >= 0 }

// static reports whether one record stands for all time.
func (v *variable) static() bool { return v.clock == nil && v.records == 1 }

func (v *variable) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: variable %s: %w", v.path, v.name, fmt.Errorf(format, args...))
}

// within yields the tiles that meet a box, with the part of it that each holds.
func (v *variable) within(box domain.Box) iter.Seq2[*tile, domain.Box] {
	return func(yield func(*tile, domain.Box) bool) {
		first := sort.Search(len(v.tiles), func(n int) bool { return v.tiles[n].box.J0+v.tallest > box.J0 })
		for n := first; n < len(v.tiles) && v.tiles[n].box.J0 < box.J1; n++ {
			if part := v.tiles[n].box.Intersect(box); !part.Empty() && !yield(&v.tiles[n], part) {
				return
			}
		}
	}
}

// selection picks levels k0 to k1 of part, to be laid out as in box.
func (t *tile) selection(record int, part, box domain.Box, k0, k1 int) (s store.Selection) {
	for d := range t.array.Shape {
		s.Count[d] = 1
	}
	set := func(ax axis, start, count, stride int) {
		if d := t.dim[ax]; d >= 0 {
			s.Start[d], s.Count[d], s.Stride[d] = start, count, stride
		}
	}
	if t.upsideDown {
		nz := t.length(t.array.Shape, axisZ)
		k0, k1 = nz-k1, nz-k0
	}
	set(axisT, record, 1, 0)
	set(axisZ, k0, k1-k0, box.Columns())
	set(axisY, part.J0-t.j0, part.Ny(), box.Nx())
	set(axisX, part.I0-t.i0, part.Nx(), 1)
	return s
}

// A Field is one record of a variable, in the budget's units. The zero Field is
// one that is absent.
type Field struct {
	v             *variable
	record        int
	factor, shift float64
}

func (v *variable) field(record int) Field {
	if v == nil {
		return Field{}
	}
	return Field{v, record, 1, 0}
}

// stored returns the field in its file's own units.
func (f Field) stored() Field { return f.v.field(f.record) }

// Present reports whether there is such a field.
func (f Field) Present() bool { return f.v != nil }

// Name returns the variable's name.
func (f Field) Name() string { return f.v.name }

// Path returns the file, or a pattern for the per-rank files.
func (f Field) Path() string { return f.v.path }

// Single reports whether float32 holds the field's values exactly.
func (f Field) Single() bool {
	return f.factor == 1 && f.shift == 0 && !slices.ContainsFunc(f.v.tiles, func(t tile) bool {
		return t.scaled() || t.array.Type != store.Float32
	})
}

// Read fills dst with levels k0 to k1 of a box, a level after the other. A fill
// value becomes NaN, unless it is as large as [kernel.FillMagnitude]. Columns
// that no file holds become 0.
func Read[F domain.Float](r *Reader, f Field, box domain.Box, k0, k1 int, dst []F) error {
	if dst = dst[:box.Columns()*(k1-k0)]; r.comm != nil && r.comm.Size() > 1 {
		return readOnce(r, f, box, k0, k1, dst)
	}
	return readAlone(r, f, box, k0, k1, dst)
}

func readAlone[F domain.Float](r *Reader, f Field, box domain.Box, k0, k1 int, dst []F) error {
	if f.v.tiled {
		clear(dst)
	}
	for t, part := range f.v.within(box) {
		into := dst[(part.J0-box.J0)*box.Nx()+part.I0-box.I0:]
		levels := k1 - k0
		if t.upsideDown {
			levels = 1
		}
		for k := k0; k < k1; k += levels {
			if err := store.Read(&r.file, t.array, t.selection(f.record, part, box, k, k+levels), into[(k-k0)*box.Columns():]); err != nil {
				return err
			}
		}
		if t.plain() && f.factor == 1 && f.shift == 0 {
			continue
		}
		for k := range k1 - k0 {
			for j := range part.Ny() {
				unpack(into[k*box.Columns()+j*box.Nx():][:part.Nx()], &t.packing, f.factor, f.shift)
			}
		}
	}
	return nil
}

// plane returns the first level of a field over the whole grid.
func plane(r *Reader, f Field, g domain.Grid) (domain.Field[float64], error) {
	p := domain.NewField(g.Surface(), 0.0)
	return p, Read(r, f, g.Box(), 0, 1, p.Data)
}

// undeclaredFills are values that files use for "missing" without saying so.
var undeclaredFills = []float64{-999, -9999, -99999, -999999, 9999, 99999, -32767, -32768, 32767, -1e10, 1e10}

// Suspect is the magnitude from which a value may be a fill value.
const Suspect = 900

// IsFill reports whether a value that Read gave stands for no value at all.
func IsFill(x float64) bool {
	return !(math.Abs(x) < Suspect) && (!(math.Abs(x) < obviousFill) || slices.Contains(undeclaredFills, x))
}

// Locate names the file, variable and record that hold a cell, and the cell.
func (f Field) Locate(i, j, k int) string {
	path := f.v.path
	for t := range f.v.within(domain.Box{I0: i, I1: i + 1, J0: j, J1: j + 1}) {
		path = t.array.Path
	}
	cell := fmt.Sprintf("i=%d, j=%d", i+1, j+1)
	if f.v.deep() {
		cell += fmt.Sprintf(", k=%d", k+1)
	}
	if f.v.records > 1 {
		cell += fmt.Sprintf(" of record %d", f.record+1)
	}
	return fmt.Sprintf("%s: variable %s: the wet cell %s", path, f.v.name, cell)
}

// FillError reports that a wet cell holds no value.
func (f Field) FillError(i, j, k int, x float64) error {
	err := fillError(f.Locate(i, j, k), x)
	if math.IsNaN(x) && f.v.tiles[0].ranged() {
		return fmt.Errorf("%w. A value outside its valid_range, valid_min or valid_max counts as fill; remove those if they are wrong", err)
	}
	return err
}

func fillError(place string, x float64) error {
	what := fmt.Sprintf("the fill value %.6g", x)
	if math.IsNaN(x) {
		what = "NaN or a fill value"
	} else if math.IsInf(x, 0) {
		what = "an infinity"
	}
	return fmt.Errorf("%s holds %s; check that the mesh is this run's, that the model has finished the file and did not blow up, "+
		"and that the output was not masked (ln_mskland blanks cavities), or leave the series out with --from", place, what)
}

// A Reader is one goroutine's scratch space. The zero value works.
type Reader struct {
	comm    mpp.Comm // if set, the ranks all make the same reads, and one does them for all
	file    store.Reader
	buffers [numBuffers][]float64
}

// A Slot names one of a Reader's buffers.
type Slot int

// The buffers. A slab uses the first three.
const (
	slotThickness Slot = iota
	slotTemperature
	slotSalinity
	Spare
	Spare2
	numBuffers
)

// Buffer returns n values of scratch space, good until the slot is next used.
func Buffer[F domain.Float](r *Reader, slot Slot, n int) []F {
	if len(r.buffers[slot]) < n {
		r.buffers[slot] = make([]float64, n)
	}
	return unsafe.Slice((*F)(unsafe.Pointer(unsafe.SliceData(r.buffers[slot]))), n)
}

// A Precision says how finely a field's values were stored.
type Precision struct {
	Single bool    // as float32
	Step   float64 // between packed values, or 0
	Shift  float64 // that reading added to the stored values
}

// Precision returns the coarsest precision among the field's files.
func (f Field) Precision() Precision {
	p := Precision{Shift: f.shift}
	for n := range f.v.tiles {
		switch t := &f.v.tiles[n]; t.array.Type {
		case store.Float64:
		case store.Float32:
			p.Single = true
		default:
			p.Step = max(p.Step, math.Abs(t.scale*f.factor))
		}
	}
	return p
}
