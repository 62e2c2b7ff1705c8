package netcdf

// #include <netcdf.h>
import "C"

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// maxChunkBytes is the size of the largest chunk, as in HDF5 before 2.0.
const maxChunkBytes = 1<<32 - 1

// Layout implements [store.Driver].
func (d *driver) Layout(v *store.Var) (store.Layout, error) {
	attrs, err := v.Attrs()
	if err != nil {
		return store.Layout{}, err
	}
	if d.classic != nil {
		return d.classicLayout(v), nil
	}
	return d.hdf5Layout(v, attrs.Fill(v.Type))
}

// classicLayout returns the layout of a variable in a classic file, which is always flat and big-endian.
func (d *driver) classicLayout(v *store.Var) store.Layout {
	place := d.classic.vars[v.Index()]
	layout := store.Layout{Address: place.begin, Swapped: !cpu.IsBigEndian}
	if place.record {
		layout.RecordBytes = d.classic.recordBytes
	}
	return layout
}

// hdf5Layout returns the layout of a variable in a NetCDF-4 file. It starts from a layout in which libnetcdf reads
// every chunk, and replaces that with direct reading if the storage allows.
func (d *driver) hdf5Layout(v *store.Var, fill float64) (store.Layout, error) {
	layout := store.Layout{Fill: fill, Decoder: d.newLibraryDecoder(v, fill)}
	var stored hdf5Dataset
	var described bool
	err := callOn(d.path, func() (err error) {
		layout.Chunk, err = d.chunkShape(v)
		if err != nil {
			return err
		}
		stored, described = d.hdf5.describe(d.file.Path(), v.Name)
		return d.file.CheckSame()
	})
	if err != nil {
		return layout, err
	}
	if values := store.Product(layout.Chunk...); values < 1 || values > maxChunkBytes/int64(v.Type.Size()) {
		const message = "its chunks of %v values are beyond the limit of 4 GiB; rechunk it with nccopy -c"
		return layout, fmt.Errorf(message, layout.Chunk)
	}
	if !described || len(stored.shape) != len(v.Dims) {
		return layout, nil
	}
	if err := checkExtent(v, stored.shape); err != nil {
		return layout, err
	}
	layout.Extent = stored.shape
	if stored.fills {
		layout.Fill = stored.fill
	}
	return d.directLayout(v, stored, layout)
}

// checkExtent checks the shape that HDF5 stores. A variable may only lag behind an unlimited dimension.
func checkExtent(v *store.Var, extent []int) error {
	for n, dim := range v.Dims {
		if extent[n] < 0 || extent[n] > dim.Len || extent[n] < dim.Len && !dim.Unlimited {
			return store.Corruptf("it is stored as %v, but its dimensions are %v", extent, v.Shape())
		}
	}
	return nil
}

// chunkShape asks libnetcdf for the shape of a variable's chunks. Storage that has no chunks is cut into pieces of a
// few megabytes, in case libnetcdf has to read it. It runs on the library's thread.
func (d *driver) chunkShape(v *store.Var) ([]int, error) {
	var storage C.int
	var lengths [store.MaxRank]C.size_t
	if err := status(C.nc_inq_var_chunking(d.id, C.int(v.Index()), &storage, &lengths[0])); err != nil {
		return nil, err
	}
	chunk := make([]int, len(v.Dims))
	room := 1 << 20 // [values]
	for n, dim := range slices.Backward(v.Dims) {
		if storage == C.NC_CHUNKED {
			chunk[n] = int(min(lengths[n], 1<<40))
		} else {
			chunk[n] = max(1, min(dim.Len, room))
			room /= chunk[n]
		}
	}
	return chunk, nil
}

// directLayout returns a layout that does without libnetcdf. If the storage does not allow that, it returns the
// layout that it was given.
func (d *driver) directLayout(v *store.Var, stored hdf5Dataset, layout store.Layout) (store.Layout, error) {
	if !stored.ordinary || stored.elementSize != v.Type.Size() {
		return layout, nil
	}
	swapped := stored.bigEndian != cpu.IsBigEndian
	if stored.contiguous {
		if !slices.Equal(stored.shape, v.Shape()) {
			return layout, nil
		}
		return store.Layout{Address: stored.address, Swapped: swapped, Extent: stored.shape}, nil
	}
	if !canUndo(stored.filters) {
		return layout, nil
	}

	var root int64
	var treeChunk []int
	var found bool
	err := d.file.Use(func(f *os.File) error {
		root, treeChunk, found = findChunkTree(f, stored.address)
		return nil
	})
	if err != nil || !found || !slices.Equal(treeChunk, slices.Concat(layout.Chunk, []int{v.Type.Size()})) {
		return layout, err
	}
	chunks := newIndexedChunks(d.file, root, v.Shape(), layout.Chunk, stored.filters)
	layout.Swapped = swapped
	if len(stored.filters) == 0 {
		layout.Locator = chunks
		layout.Decoder = nil
	} else {
		layout.Decoder = chunks
	}
	return layout, nil
}
