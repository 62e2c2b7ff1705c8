package hdf5

import (
	"cmp"
	"io"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file finds where a dataset's chunks lie. HDF5 1.10 can find them too, but it walks the whole index for each
// chunk, and it would fetch every chunk on its one thread.

// A ChunkPlace says where a chunk is stored.
type ChunkPlace struct {
	Number  int64 // in row-major order
	Address int64
	Bytes   uint32
	Skipped uint32 // Bit n is set if filter n was not applied.
}

// A ChunkIndex lists the chunks that have been written, in the order of their numbers.
type ChunkIndex []ChunkPlace

// Find returns the place of a chunk, and whether the chunk has been written.
func (x ChunkIndex) Find(number int64) (ChunkPlace, bool) {
	if number < int64(len(x)) && x[number].Number == number { // This holds if all chunks have been written.
		return x[number], true
	}
	compare := func(c ChunkPlace, number int64) int { return cmp.Compare(c.Number, number) }
	at, found := slices.BinarySearchFunc(x, number, compare)
	if !found {
		return ChunkPlace{}, false
	}
	return x[at], true
}

// These are the kinds of index. libnetcdf writes only the first, and h5py writes the others when it is asked to.
const (
	indexOldTree = iota
	indexSingleChunk
	indexImplicit // All chunks follow one another.
	indexFixedArray
	indexExtensibleArray
	indexTree
)

// These are the flags of an indexLayout.
const (
	flagRawEdges       = 1 << 0 // Chunks that reach beyond the dataset are not filtered.
	flagFilteredSingle = 1 << 1
)

// An indexLayout is what the layout message says of the index.
type indexLayout struct {
	kind, flags int
	// These are set for a single chunk that is filtered.
	singleBytes, singleSkipped int
}

func (l *indexLayout) parse(b *block) {
	l.kind = b.number(1)
	b.require(l.kind >= indexSingleChunk && l.kind <= indexTree)
	if l.kind == indexSingleChunk && l.flags&flagFilteredSingle != 0 {
		l.singleBytes, l.singleSkipped = b.length(), b.number(4)
	}
	// The index itself repeats the other parameters.
	b.skip(map[int]int{indexFixedArray: 1, indexExtensibleArray: 5, indexTree: 6}[l.kind])
}

// An indexReader collects the chunks of a dataset.
type indexReader struct {
	*reader
	dataset    *Dataset
	shape      []int // in which the chunks are numbered
	chunkBytes int   // before any filter
	index      ChunkIndex
}

const indexName = "index of chunks"

// ReadIndex reads the index of a dataset in chunks. It numbers them as the chunks of an array of the given shape, which
// must be no smaller than the dataset's. It leaves out those that lie outside the dataset.
func (d *Dataset) ReadIndex(input io.ReaderAt, shape []int) (ChunkIndex, error) {
	if d.Address == NoAddress {
		return nil, nil
	}
	x := indexReader{
		reader: &reader{geometry: d.geometry, input: input}, dataset: d, shape: shape,
		chunkBytes: int(store.Product(store.Product(d.Chunk...), int64(d.Type.Size))),
	}
	defer x.close()
	// Usually all chunks have been written. But a large dataset may have only a few.
	const mostExpected = 1 << 12
	expected := int64(1)
	for n, length := range d.Chunk {
		expected = min(store.Product(expected, int64(chunksAlong(d.Shape[n], length))), mostExpected)
	}
	x.index = make(ChunkIndex, 0, expected)
	switch d.index.kind {
	case indexOldTree:
		x.readOldTree()
	case indexSingleChunk:
		size := cmp.Or(d.index.singleBytes, x.chunkBytes)
		x.add(x.read(indexName, d.Address, 0), make([]int, len(shape)), d.Address, size, d.index.singleSkipped)
	case indexImplicit:
		x.readImplicit()
	case indexFixedArray:
		x.readFixedArray()
	case indexExtensibleArray:
		x.readExtensibleArray()
	case indexTree:
		x.readTree()
	}
	x.checkNoOverlap()
	if x.err != nil {
		return nil, x.err
	}
	slices.SortFunc(x.index, func(a, b ChunkPlace) int { return cmp.Compare(a.Number, b.Number) })
	if len(x.index) < cap(x.index) {
		return slices.Clone(x.index), nil // The index is kept for the whole run.
	}
	return x.index, nil
}

// checkNoOverlap finds most changes to an address, because chunks usually lie end to end.
func (x *indexReader) checkNoOverlap() {
	whole := &block{reader: x.reader, what: indexName, start: x.dataset.Address}
	slices.SortFunc(x.index, func(a, b ChunkPlace) int { return cmp.Compare(a.Address, b.Address) })
	var end int64
	for _, c := range x.index {
		whole.require(c.Address >= end)
		end = c.Address + int64(c.Bytes)
	}
}

// add adds the chunk that an entry describes. The position counts chunks along each dimension.
func (x *indexReader) add(entry *block, position []int, address int64, size, skipped int) {
	entry.require(address > x.base && size > 0 && size < 1<<32 && address <= x.size-int64(size))
	c := ChunkPlace{Address: address, Bytes: uint32(size), Skipped: uint32(skipped)}
	d := x.dataset
	for n, length := range d.Chunk {
		if position[n] >= chunksAlong(d.Shape[n], length) {
			return
		}
		if d.index.flags&flagRawEdges != 0 && (position[n]+1)*length > d.Shape[n] {
			c.Skipped = 1<<32 - 1
		}
		c.Number = c.Number*int64(chunksAlong(x.shape[n], length)) + int64(position[n])
	}
	x.index = append(x.index, c)
}

func chunksAlong(length, chunkLength int) int { return (length + chunkLength - 1) / chunkLength }

// readOldTree reads a version 1 B-tree, whose keys must rise. A key holds:
//
//	stored size (4 bytes), skipped filters (4), origin (8 for each dimension), zero (8)
func (x *indexReader) readOldTree() {
	chunk := x.dataset.Chunk
	position := make([]int, len(chunk))
	var previous []int
	visitChunk := func(key *block, address int64) {
		size, skipped := key.number(4), key.number(4)
		for n, length := range chunk {
			origin := key.number(8)
			key.require(origin%length == 0)
			position[n] = origin / length
		}
		key.require(slices.Compare(position, previous) > 0)
		previous = append(previous[:0], position...)
		x.add(key, position, address, size, skipped)
	}
	keyBytes := 8 + 8*(len(chunk)+1)
	tree := oldTree{reader: x.reader, what: indexName, kind: oldTreeChunks, keyBytes: keyBytes, visitLeaf: visitChunk}
	tree.walk(x.dataset.Address)
}

// readTree reads a version 2 B-tree. Each record is an entry, followed by the position of its chunk.
func (x *indexReader) readTree() {
	kind := treeRawChunks
	if len(x.dataset.Filters) > 0 {
		kind = treeFilteredChunks
	}
	position := make([]int, len(x.shape))
	for _, record := range x.readRecords(x.dataset.Address, kind) {
		entry := record.part(indexName, record.left()-8*len(position))
		for n := range position {
			position[n] = record.number(8)
		}
		x.addEntry(entry, position)
	}
}

// addEntry adds a chunk from one of the newer indexes. An entry holds an address and, if there are filters, the stored
// size and the skipped filters.
func (x *indexReader) addEntry(entry *block, position []int) {
	address, size, skipped := entry.address(), x.chunkBytes, 0
	if len(x.dataset.Filters) > 0 {
		size, skipped = entry.number(entry.left()-4), entry.number(4)
	}
	if address != NoAddress {
		x.add(entry, position, address, size, skipped)
	}
}
