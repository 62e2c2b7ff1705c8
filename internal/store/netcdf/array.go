package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/cpu"
)

// MaxRank is the most dimensions that an Array may have.
const MaxRank = 6

// maxChunkBytes is the size of the largest chunk, as in HDF5 before 2.0.
const maxChunkBytes = 1<<32 - 1

// An Array is the bulk data of a numeric variable. It outlives the File that it
// came from, holds no descriptor, and is safe for concurrent use.
type Array struct {
	Path, Name string
	Type       Type
	Shape      []int

	source  *source
	id      int
	extent  []int   // what is stored: less than Shape, if it lags an unlimited dimension
	fill    float64 // of what was never written
	storage storage
	swapped bool // the stored bytes are not in this processor's order

	address     int64 // of the data, or of the root of the chunk index
	recordBytes int64 // from one index of the first dimension to the next, if not packed tight
	chunk       []int
	filters     []int
	index       func() (chunkIndex, error)
}

type storage int

const (
	viaLibrary storage = iota // chunks that libnetcdf decodes
	flat                      // one run of bytes, or one for each record
	plain                     // chunks with no filter
	filtered                  // chunks that are shuffled, deflated or both
)

// Array returns the variable's bulk data.
func (v *Var) Array() (*Array, error) {
	attrs, err := v.Attrs()
	if err != nil {
		return nil, err
	}
	f := v.file
	a := &Array{Path: f.Path, Name: v.Name, Type: v.Type, Shape: v.Shape(), source: f.source, id: int(v.id), extent: v.Shape()}
	if !v.Type.Numeric() || len(v.Dims) > MaxRank || product(a.Shape...) >= 1<<56 {
		return nil, a.wrap(fmt.Errorf("it is %v %v, but only numbers in up to %d dimensions can be read", v.Type, a.Shape, MaxRank))
	}
	a.fill = attrs.fill(v.Type)
	if f.classic != nil {
		place := f.classic.vars[v.id]
		a.storage, a.address, a.swapped = flat, place.begin, !cpu.IsBigEndian
		if place.record {
			a.recordBytes = f.classic.recordBytes
		}
		return a, nil
	}

	var d dataset
	var described bool
	if err := v.call(func() error {
		if err := a.askChunkShape(f.id); err != nil {
			return err
		}
		d, described = f.hdf5.describe(f.source.path, v.Name)
		return f.source.unchanged()
	}); err != nil {
		return nil, err
	}
	if n := product(a.chunk...); n < 1 || n > maxChunkBytes/int64(a.Type.Size()) {
		return nil, a.wrap(fmt.Errorf("its chunks of %v values are beyond the limit of 4 GiB; rechunk it with nccopy -c", a.chunk))
	}
	if !described || len(d.shape) != len(a.Shape) {
		return a, nil
	}
	for n, dim := range v.Dims {
		if d.shape[n] < 0 || d.shape[n] > dim.Len || d.shape[n] < dim.Len && !dim.Unlimited {
			return nil, a.wrap(corrupt(fmt.Sprintf("it is stored as %v, but its dimensions are %v", d.shape, a.Shape)))
		}
	}
	if a.extent = d.shape; d.fills {
		a.fill = d.fill
	}
	if err := a.readDirectly(d); err != nil {
		return nil, a.wrap(err)
	}
	return a, nil
}

// askChunkShape finds the chunks. Storage that has none is cut into pieces of
// a few megabytes, in case libnetcdf has to read it.
func (a *Array) askChunkShape(file C.int) error {
	var kind C.int
	var sizes [MaxRank]C.size_t
	if err := status(C.nc_inq_var_chunking(file, C.int(a.id), &kind, &sizes[0])); err != nil {
		return err
	}
	a.chunk = make([]int, len(a.Shape))
	room := 1 << 20
	for d := len(a.Shape) - 1; d >= 0; d-- {
		if a.chunk[d] = int(min(sizes[d], 1<<40)); kind != C.NC_CHUNKED {
			a.chunk[d] = max(1, min(a.Shape[d], room))
			room /= a.chunk[d]
		}
	}
	return nil
}

// readDirectly takes the array away from libnetcdf, if its storage allows.
func (a *Array) readDirectly(d dataset) error {
	if !d.plain || d.elementSize != a.Type.Size() {
		return nil
	}
	swapped := d.bigEndian != cpu.IsBigEndian
	if d.contiguous {
		if slices.Equal(a.extent, a.Shape) {
			a.storage, a.address, a.swapped = flat, d.address, swapped
		}
		return nil
	}
	known := [][]int{nil, {filterDeflate}, {filterShuffle}, {filterShuffle, filterDeflate}}
	if !slices.ContainsFunc(known, func(f []int) bool { return slices.Equal(f, d.filters) }) {
		return nil
	}
	return a.source.use(func(f *os.File) error {
		root, chunk, ok := findChunkTree(f, d.address)
		if !ok || !slices.Equal(chunk, slices.Concat(a.chunk, []int{a.Type.Size()})) {
			return nil
		}
		a.storage, a.address, a.swapped, a.filters = filtered, root, swapped, d.filters
		if len(d.filters) == 0 {
			a.storage = plain
		}
		a.index = sync.OnceValues(func() (index chunkIndex, err error) {
			err = a.source.use(func(f *os.File) error {
				index, err = readChunkIndex(f, a.source.info.Size(), root, a.Shape, a.chunk)
				return err
			})
			return index, err
		})
		return nil
	})
}

func (a *Array) wrap(err error) error {
	return fmt.Errorf("%s: variable %s: %w", a.Path, a.Name, err)
}

// Chunking returns the shape of a chunk, or nil if the array has none. Like
// [Array.Shape] and [Array.Granule], it must not be changed.
func (a *Array) Chunking() []int {
	if a.storage == flat {
		return nil
	}
	return a.chunk
}

// Granule returns the shape of the least that can be read: a chunk if chunks
// have to be decoded whole, and otherwise nil.
func (a *Array) Granule() []int {
	if a.storage == flat || a.storage == plain {
		return nil
	}
	return a.chunk
}

// A Selection is a box of an array, and the way to lay it out in memory: the
// value at Start + (n0, n1, ...) goes to n0 Stride[0] + n1 Stride[1] + ...
type Selection struct {
	Start, Count, Stride [MaxRank]int
}

// everything selects all n values of an array, in their stored order.
func everything(a *Array) (s Selection, n int) {
	n = 1
	for d, length := range slices.Backward(a.Shape) {
		s.Count[d], s.Stride[d], n = length, n, n*length
	}
	return s, n
}
