package netcdf

import (
	"fmt"
	"slices"

	"golang.org/x/sys/cpu"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
)

// maxChunkBytes is the size of the largest chunk, as in HDF5 before 2.0.
const maxChunkBytes = 1<<32 - 1

// Layout implements [store.Driver].
func (d *netcdf4Driver) Layout(v *store.Var) (store.Layout, error) {
	attrs, err := v.Attrs()
	if err != nil {
		return store.Layout{}, err
	}
	variable := d.vars[v.Index()]
	stored := variable.Dataset
	if err := checkExtent(v, stored.Shape); err != nil {
		return store.Layout{}, err
	}
	layout := store.Layout{Extent: stored.Shape, Fill: attrs.Fill(v.Type), Chunk: chunkShape(stored)}
	if stored.Fills {
		layout.Fill = stored.Fill
	}
	if store.Product(layout.Chunk...) > maxChunkBytes/int64(v.Type.Size()) {
		const message = "its chunks of %v values are beyond the limit of 4 GiB; rechunk it with nccopy -c"
		return layout, fmt.Errorf(message, layout.Chunk)
	}

	isFlat := stored.Storage == hdf5.Flat && stored.Address != hdf5.NoAddress
	chunks := newIndexedChunks(d.file, stored, v.Shape(), layout.Chunk)
	layout.Elsewhere = variable.external || stored.Storage == hdf5.Elsewhere
	needsLibrary := layout.Elsewhere || !stored.Type.Standard() ||
		!canUndo(stored) || isFlat && !slices.Equal(stored.Shape, v.Shape())
	if needsLibrary {
		layout.Decoder = d.newLibraryDecoder(variable, layout.Fill, chunks)
		return layout, nil
	}
	layout.Swapped = stored.Type.BigEndian != cpu.IsBigEndian
	switch {
	case isFlat:
		return store.Layout{Address: stored.Address, Swapped: layout.Swapped, Extent: stored.Shape}, nil
	case len(stored.Filters) == 0: // This includes flat storage that was never written, and so has no chunks.
		layout.Locator = chunks
	default:
		layout.Decoder = chunks
		if stacks := stackChunks(chunks, v, layout); stacks != nil {
			layout.Chunk, layout.Decoder = stacks.stack, stacks
		}
	}
	return layout, nil
}

// checkExtent checks the shape that HDF5 stores. A variable may only lag behind an unlimited dimension.
func checkExtent(v *store.Var, extent []int) error {
	for n, dim := range v.Dims {
		if extent[n] > dim.Len || extent[n] < dim.Len && !dim.Unlimited {
			return store.Corruptf("it is stored as %v, but its dimensions are %v", extent, v.Shape())
		}
	}
	return nil
}

// chunkShape returns the shape of a dataset's chunks. Storage that has no chunks is cut into pieces of a few
// megabytes, in case HDF5 has to read it.
func chunkShape(stored *hdf5.Dataset) []int {
	if stored.Storage == hdf5.Chunked {
		return stored.Chunk
	}
	chunk := make([]int, len(stored.Shape))
	room := 1 << 20 // [values]
	for n, length := range slices.Backward(stored.Shape) {
		chunk[n] = max(1, min(length, room))
		room /= chunk[n]
	}
	return chunk
}
