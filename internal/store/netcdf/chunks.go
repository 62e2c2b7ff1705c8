package netcdf

import (
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/hsbdiag/hsbdiag/internal/store"
	"github.com/hsbdiag/hsbdiag/internal/store/inflate"
)

// maxDeflateRatio is the most that deflate can compress.
const maxDeflateRatio = 1032

// indexedChunks reads the chunks of a NetCDF-4 variable without libnetcdf. It is the [store.ChunkLocator] of a
// variable that has no filters, and the [store.ChunkDecoder] of one that is shuffled, deflated or both.
type indexedChunks struct {
	file       *store.File
	root       int64 // the address of the index
	chunkShape []int
	filters    []int                      // in the order in which they were applied
	index      func() (chunkIndex, error) // reads the index on the first call
}

// canUndo reports whether indexedChunks can decode chunks that went through these filters.
func canUndo(filters []int) bool {
	known := [][]int{nil, {filterDeflate}, {filterShuffle}, {filterShuffle, filterDeflate}}
	return slices.ContainsFunc(known, func(list []int) bool { return slices.Equal(list, filters) })
}

func newIndexedChunks(file *store.File, root int64, shape, chunkShape, filters []int) *indexedChunks {
	readIndex := func() (index chunkIndex, err error) {
		err = file.Use(func(f *os.File) (err error) {
			index, err = readChunkIndex(f, file.Size(), root, shape, chunkShape)
			return err
		})
		return index, err
	}
	return &indexedChunks{
		file:       file,
		root:       root,
		chunkShape: chunkShape,
		filters:    filters,
		index:      sync.OnceValues(readIndex),
	}
}

// Locate implements [store.ChunkLocator].
func (x *indexedChunks) Locate(c store.Chunk) (address int64, written bool, err error) {
	place, written, err := x.lookUp(c)
	return place.address, written, err
}

// Decode implements [store.ChunkDecoder]. It inflates the chunk, but leaves it shuffled.
func (x *indexedChunks) Decode(c store.Chunk, block *store.Block, scratch *[]byte) error {
	place, written, err := x.lookUp(c)
	if err != nil {
		return err
	}
	if !written {
		block.Absent = true
		return nil
	}
	copy(block.Shape[:], x.chunkShape)
	block.Data = resized(block.Data, c.Bytes())
	block.Shuffled = x.applied(filterShuffle, place)
	if !x.applied(filterDeflate, place) {
		return x.file.ReadData(block.Data, place.address)
	}

	if needed := int(place.bytes) + inflate.Slack; needed > cap(*scratch) {
		*scratch = make([]byte, needed+needed/8) // The next chunk may be a little larger.
	}
	deflated := (*scratch)[:place.bytes]
	if err := x.file.ReadData(deflated, place.address); err != nil {
		return err
	}
	err = inflate.Zlib(block.Data, deflated)
	if errors.Is(err, inflate.ErrCorrupt) {
		return store.Corruptf("the chunk at byte %d does not inflate", place.address)
	}
	return err
}

// lookUp finds a chunk in the index, and checks that its stored size is possible.
func (x *indexedChunks) lookUp(c store.Chunk) (place chunkLocation, written bool, err error) {
	index, err := x.index()
	if err != nil {
		return place, false, err
	}
	place, written = index.find(c.Number())
	possible := int(place.bytes) == c.Bytes()
	if x.applied(filterDeflate, place) {
		possible = int(place.bytes) >= c.Bytes()/maxDeflateRatio
	}
	if written && !possible {
		return place, false, store.Corruptf("the chunk at byte %d has the wrong size", place.address)
	}
	return place, written, nil
}

// applied reports whether a chunk went through a filter. HDF5 may skip a filter for single chunks.
func (x *indexedChunks) applied(filter int, place chunkLocation) bool {
	n := slices.Index(x.filters, filter)
	return n >= 0 && place.skipped>>n&1 == 0
}

// resized returns a buffer of the given size, with the room after it that inflating needs. It reuses the old buffer
// if that is large enough.
func resized(buffer []byte, size int) []byte {
	if cap(buffer) < size+inflate.Slack {
		return make([]byte, size, size+inflate.Slack)
	}
	return buffer[:size]
}
