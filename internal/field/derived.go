package field

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/hsbdiag/hsbdiag/domain"
	"github.com/hsbdiag/hsbdiag/internal/store"
)

// A Formula fills dst with one level of one record of a variable that no file stores, within a box of whole rows.
// It may be called from any goroutine.
type Formula func(r *Reader, record, k int, box domain.Box, dst []float64) error

// A Derivation describes a variable that is worked out from others, a few rows at a time, whenever it is read.
type Derivation struct {
	Name, Path string
	// Dims holds the dimension along each axis. One with no name is left out, but X is always there.
	Dims    [numAxes]store.Dim
	Attrs   store.Attrs
	Sources []Field // If any of these was rounded, the variable counts as rounded too.
	Formula Formula
}

// cellsInDerivedChunk is about how many values a formula is asked for at once.
const cellsInDerivedChunk = 1 << 16

// Var returns the variable as if a file held it.
func (d Derivation) Var() *store.Var { return d.dataset().Vars[0] }

// Variable returns the variable on a grid, with some number of records and no times. It ignores Dims.
func (d Derivation) Variable(g domain.Grid, records int) (*Variable, error) {
	d.Dims = [numAxes]store.Dim{T: {Name: "record", Len: records}, Y: {Name: "j", Len: g.Ny}, X: {Name: "i", Len: g.Nx}}
	if g.Nz > 1 {
		d.Dims[Z] = store.Dim{Name: "k", Len: g.Nz}
	}
	dataset := d.dataset()
	return NewScanner(dataset, nil, "").Variable(dataset.Vars[0], true)
}

func (d Derivation) dataset() *store.Dataset {
	attrs := store.Attrs{}
	maps.Copy(attrs, d.Attrs)
	if slices.ContainsFunc(d.Sources, func(f Field) bool { return f.Present() && f.Precision().Rounded() }) {
		attrs["quantization_nsb"] = store.Numbers(store.Int32, float32Bits-2) // Several factors may be float32.
	}
	d.Attrs = attrs
	dims := slices.DeleteFunc(slices.Clone(d.Dims[:]), func(dim store.Dim) bool { return dim.Name == "" })
	v := &store.Var{Name: d.Name, Type: store.Float64, Dims: dims}
	return store.NewDataset(d.Path, nil, nil, []*store.Var{v}, &deriver{Derivation: d})
}

// A deriver is the [store.Driver] and the [store.ChunkDecoder] of a derivation.
type deriver struct {
	Derivation
	readers sync.Pool // of *Reader, each of which keeps the last chunk of a source
}

func (d *deriver) Attrs(*store.Var) (store.Attrs, error) { return d.Derivation.Attrs, nil }

func (d *deriver) Close() error { return nil }

func (d *deriver) Layout(*store.Var) (store.Layout, error) {
	nx := max(1, d.Dims[X].Len)
	lengths := [numAxes]int{T: 1, Z: 1, Y: max(1, min(d.Dims[Y].Len, cellsInDerivedChunk/nx)), X: nx}
	layout := store.Layout{Decoder: d}
	for axis, dim := range d.Dims {
		if dim.Name != "" {
			layout.Chunk = append(layout.Chunk, lengths[axis])
		}
	}
	return layout, nil
}

func (d *deriver) Decode(c store.Chunk, block *store.Block, _ *[]byte) error {
	start, count := c.Box()
	var first, length [numAxes]int
	stored := 0
	for axis, dim := range d.Dims {
		if dim.Name != "" {
			first[axis], length[axis] = start[stored], count[stored]
			stored++
		}
	}
	box := domain.Box{I1: length[X], J0: first[Y], J1: first[Y] + cmp.Or(length[Y], 1)}
	size := box.Columns() * store.Float64.Size()
	block.Shape, block.Data = count, slices.Grow(block.Data[:0], size)[:size]

	r, _ := d.readers.Get().(*Reader)
	r = cmp.Or(r, &Reader{})
	defer d.readers.Put(r)
	values := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(block.Data))), box.Columns())
	return d.Formula(r, first[T], first[Z], box, values)
}
