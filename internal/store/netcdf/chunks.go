package netcdf

import (
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/hdf5"
	"github.com/hsbdiag/hsbdiag/internal/store/inflate"
)

// indexedChunks reads the chunks of a NetCDF-4 variable without HDF5. It is the [store.ChunkLocator] of a variable
// that has no filters, and the [store.ChunkDecoder] of one whose filters can be undone here.
type indexedChunks struct {
	file       *store.File
	stored     *hdf5.Dataset
	chunkShape []int
	chunkBytes int                             // before any filter
	index      func() (hdf5.ChunkIndex, error) // reads the index on the first call
}

func newIndexedChunks(file *store.File, stored *hdf5.Dataset, shape, chunkShape []int) *indexedChunks {
	readIndex := func() (index hdf5.ChunkIndex, err error) {
		err = file.Use(func(f *os.File) (err error) {
			index, err = stored.ReadIndex(f, shape)
			return err
		})
		return index, err
	}
	return &indexedChunks{
		file: file, stored: stored, chunkShape: chunkShape, index: sync.OnceValues(readIndex),
		chunkBytes: int(store.Product(chunkShape...)) * stored.Type.Size,
	}
}

// Locate implements [store.ChunkLocator].
func (x *indexedChunks) Locate(c store.Chunk) (address int64, written bool, err error) {
	place, written, err := x.lookUp(c.Number())
	return place.Address, written, err
}

// Decode implements [store.ChunkDecoder].
func (x *indexedChunks) Decode(c store.Chunk, block *store.Block, scratch *[]byte) error {
	place, written, err := x.lookUp(c.Number())
	if err != nil {
		return err
	}
	if !written {
		block.Absent = true
		return nil
	}
	copy(block.Shape[:], x.chunkShape)
	return x.decode(place, x.file.ReadData, block, scratch)
}

// decode fetches a chunk's bytes, and undoes the filters from the last to the first. If the first is the shuffle, it
// leaves the chunk shuffled.
func (x *indexedChunks) decode(
	place hdf5.ChunkPlace, fetch func(dst []byte, address int64) error, block *store.Block, scratch *[]byte,
) (err error) {
	filters := x.applied(place)
	block.Shuffled = len(filters) > 0 && filters[0].ID == filterShuffle
	if block.Shuffled {
		filters = filters[1:]
	}

	// Each filter but the checksum moves the data to the other buffer. The last move is to the block.
	from, to := &block.Data, scratch
	for _, f := range filters {
		if f.ID != filterChecksum {
			from, to = to, from
		}
	}
	if needed := int(place.Bytes) + inflate.Slack; from == scratch && needed > cap(*scratch) {
		*scratch = make([]byte, needed+needed/8) // The next chunk may be a little larger.
	}
	*from = resized(*from, int(place.Bytes))
	if err := fetch(*from, place.Address); err != nil {
		return err
	}
	for n, f := range slices.Backward(filters) {
		if f.ID == filterChecksum {
			*from, err = removeChecksum(*from)
		} else {
			size, exact := sizeAfter(filters[:n], x.chunkBytes)
			*to, err = undo(f, *to, *from, size, exact)
			from, to = to, from
		}
		if errors.Is(err, errUndecodable) {
			return store.Corruptf("the chunk at byte %d fails in %s", place.Address, describeFilter(f))
		}
		if err != nil {
			return err
		}
	}
	if len(block.Data) != x.chunkBytes {
		return wrongSizeError(place)
	}
	return nil
}

// lookUp finds a chunk in the index, and checks that its stored size is possible.
func (x *indexedChunks) lookUp(number int64) (place hdf5.ChunkPlace, written bool, err error) {
	index, err := x.index()
	if err != nil {
		return place, false, err
	}
	place, written = index.Find(number)
	if written && !isPossibleSize(int(place.Bytes), x.applied(place), x.chunkBytes) {
		return place, false, wrongSizeError(place)
	}
	return place, written, nil
}

func wrongSizeError(place hdf5.ChunkPlace) error {
	return store.Corruptf("the chunk at byte %d has the wrong size", place.Address)
}

// applied returns the filters that a chunk went through. HDF5 may skip a filter for single chunks.
func (x *indexedChunks) applied(place hdf5.ChunkPlace) (filters []hdf5.Filter) {
	if place.Skipped == 0 {
		return x.stored.Filters
	}
	for n, f := range x.stored.Filters {
		if place.Skipped>>n&1 == 0 {
			filters = append(filters, f)
		}
	}
	return filters
}

// resized returns a buffer of the given size, with the room after it that inflating needs. It reuses the old buffer
// if that is large enough.
func resized(buffer []byte, size int) []byte {
	if cap(buffer) < size+inflate.Slack {
		return make([]byte, size, size+inflate.Slack)
	}
	return buffer[:size]
}
