package netcdf

import (
	"cmp"
	"io"
	"slices"

	"github.com/hsbdiag/hsbdiag/internal/store"
)

// This file finds where a dataset's chunks lie. It follows the HDF5 file format specification. HDF5 1.10 can find
// them too, but it walks the whole index for each chunk, and it would fetch every chunk on its one thread.

// noAddress is the root of a dataset that has no chunks yet.
const noAddress = -1

// A chunkLocation is an entry of the index.
type chunkLocation struct {
	number  int64 // in row-major order
	address int64
	bytes   uint32
	skipped uint32 // Bit n is set if filter n was not applied.
}

// A chunkIndex lists the chunks that have been written, in the order of their numbers.
type chunkIndex []chunkLocation

func (x chunkIndex) find(number int64) (chunkLocation, bool) {
	compare := func(c chunkLocation, number int64) int { return cmp.Compare(c.number, number) }
	at, found := slices.BinarySearchFunc(x, number, compare)
	if !found {
		return chunkLocation{}, false
	}
	return x[at], true
}

// readChunkIndex reads the version 1 B-tree that has the given root.
func readChunkIndex(r io.ReaderAt, fileSize, root int64, shape, chunkShape []int) (chunkIndex, error) {
	walker := treeWalker{file: r, fileSize: fileSize, shape: shape, chunkShape: chunkShape}
	if root != noAddress && !walker.visitNode(root, anyLevel) {
		return nil, store.Corruptf("its index of chunks makes no sense")
	}
	return slices.Clone(walker.index), nil
}

// A treeWalker collects the chunks of a B-tree. The tree has no checksums, so the walker checks all that it can.
// Levels must fall and keys must rise, which also makes sure that the walk ends. Its methods report false for a tree
// that makes no sense.
type treeWalker struct {
	file              io.ReaderAt
	fileSize          int64
	shape, chunkShape []int

	index      chunkIndex
	started    bool                  // whether any chunk has been seen
	lastOrigin [store.MaxRank]uint64 // of the last chunk that was seen
}

// anyLevel is the level that is expected of the root.
const anyLevel = -1

// visitNode walks a node and all below it. A node holds:
//
//	"TREE", type (1 byte), level (1), number of entries (2), addresses of two siblings (16)
//	for each entry: a key, and the address of a child node or, at level 0, of a chunk (8)
func (w *treeWalker) visitNode(address int64, wantLevel int) bool {
	const headBytes = 24
	head, ok := readBytes(w.file, address, headBytes)
	if !ok || string(head[:5]) != "TREE\x01" {
		return false
	}
	level := int(head[5])
	entries := int(littleEndian.Uint16(head[6:]))
	if wantLevel != anyLevel && (level != wantLevel || entries == 0) {
		return false
	}
	keyBytes := 8 + 8*(len(w.shape)+1)
	entryBytes := keyBytes + 8
	body, ok := readBytes(w.file, address+headBytes, int64(entries*entryBytes))
	if !ok {
		return false
	}
	for entry := range slices.Chunk(body, entryBytes) {
		child := int64(littleEndian.Uint64(entry[keyBytes:]))
		if level == 0 {
			ok = w.visitChunk(entry[:keyBytes], child)
		} else {
			ok = w.visitNode(child, level-1)
		}
		if !ok {
			return false
		}
	}
	return true
}

// visitChunk adds a chunk to the index, unless the chunk lies outside the array. Its key holds:
//
//	stored size (4 bytes), skipped filters (4), origin (8 for each dimension), zero (8)
func (w *treeWalker) visitChunk(key []byte, address int64) bool {
	c := chunkLocation{address: address, bytes: littleEndian.Uint32(key), skipped: littleEndian.Uint32(key[4:])}
	if address < 0 || address > w.fileSize-int64(c.bytes) {
		return false
	}
	var origin [store.MaxRank]uint64
	inside := true
	for d, length := range w.chunkShape {
		origin[d] = littleEndian.Uint64(key[8+8*d:])
		if origin[d]%uint64(length) != 0 {
			return false
		}
		inside = inside && origin[d] < uint64(w.shape[d])
		across := (w.shape[d] + length - 1) / length
		c.number = c.number*int64(across) + int64(origin[d]/uint64(length))
	}
	if w.started && slices.Compare(origin[:], w.lastOrigin[:]) <= 0 {
		return false
	}
	w.started = true
	w.lastOrigin = origin
	if inside {
		w.index = append(w.index, c)
	}
	return true
}
